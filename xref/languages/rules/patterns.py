"""Names found by a pattern in files chosen by path: operator tables, Kconfig, assembly, bindings."""

import functools
import re
from bisect import bisect_right
from collections.abc import Iterator
from fnmatch import translate
from itertools import islice

from xref.languages.rules.common import LONGEST_NAME, compile_re2, fill, set_positions
from xref.languages.rules.shipped import shipped_rules
from xref.model.facts import Decl, PatternRule, SyntaxSettings

MOST_MATCHES = 50_000
"""For one rule in one file."""

_CHOICE = re.compile(r"\{([^{}]*)\}")
_IN_COMMENT = re.compile(rb"[ \t]*(?://|/\*|\* |# )")
_INDENT = re.compile(rb"[ \t]*")


def pattern_decls(text: bytes, path: str, settings: SyntaxSettings) -> list[Decl]:
    """What the pattern rules for this path find, in file order."""
    decls = [
        decl
        for rule, paths in _rules(settings.patterns)
        if paths.match("/" + path)
        for decl in _matches(rule, text)
    ]
    if not decls:
        return decls
    decls.sort(key=lambda decl: decl.offset)
    _extend_entries(decls, text)
    return set_positions([decl for decl in decls if decl.name], text)


@functools.lru_cache(maxsize=8)
def _rules(own: tuple[PatternRule, ...]) -> list[tuple[PatternRule, re.Pattern[str]]]:
    return [(rule, path_pattern(rule.path)) for rule in dict.fromkeys((*shipped_rules().patterns, *own))]


def path_pattern(glob: str) -> re.Pattern[str]:
    """Matches `/` and a path that ends in the glob, from any folder on. One `{a,b}` gives a choice."""
    return re.compile("|".join(map(translate, path_globs(glob))))


def path_globs(glob: str) -> list[str]:
    """What `path_pattern` matches, as globs for `fnmatch`, whose stars take slashes too."""
    glob = glob.replace("**/", "*").removeprefix("./").lstrip("/")
    return [one if one.startswith("*") else f"*/{one}" for one in choices(glob)]


def choices(glob: str) -> list[str]:
    """One glob for each option of the first `{a,b}`."""
    if choice := _CHOICE.search(glob):
        return [glob[: choice.start()] + option + glob[choice.end() :] for option in choice[1].split(",")]
    return [glob]


@functools.lru_cache(maxsize=256)
def text_pattern(pattern: str) -> re.Pattern[bytes]:
    compiled: re.Pattern[bytes] = compile_re2(f"(?m){pattern}")
    return compiled


def group_numbers(pattern: re.Pattern[bytes]) -> dict[str, int]:
    """RE2 gives the group names of a pattern for bytes as bytes."""
    return {
        name.decode() if isinstance(name, bytes) else name: number
        for name, number in pattern.groupindex.items()
    }


def _matches(rule: PatternRule, text: bytes) -> Iterator[Decl]:
    pattern = text_pattern(rule.pattern)
    if not pattern.search(text):
        return
    groups = group_numbers(pattern)
    for found in islice(pattern.finditer(text), MOST_MATCHES):
        offset = found.start(groups.get("name") or groups["target"])
        start, end = found.span()
        if offset < 0 or _is_commented_out(text, start):
            continue
        fields = {name: (found[number] or b"").decode(errors="replace") for name, number in groups.items()}
        name = fill(rule.name, fields) if rule.name else fields.get("name", "")
        if len(name) <= LONGEST_NAME and "\n" not in name and (name or "name" not in groups):
            start = min(end - len(text[start:end].lstrip()), offset)
            target = fields.get("target", "")
            yield Decl(name, rule.kind, 0, 0, 0, offset, start, end, end, role=rule.role, target=target)


def _is_commented_out(text: bytes, start: int) -> bool:
    line = _line_start(text, start)
    return line is not None and _IN_COMMENT.match(text, line, start) is not None


def _line_start(text: bytes, at: int) -> int | None:
    """None in a line too long to be written by hand."""
    limit = max(at - 1000, 0)
    start = text.rfind(b"\n", limit, at) + 1
    return start if start or not limit else None


def _extend_entries(decls: list[Decl], text: bytes) -> None:
    """Lets each definition cover its entry, and names each nameless registration after the entry it is in."""
    entries = [decl for decl in decls if decl.role == "definition"]
    starts = [entry.start for entry in entries]
    for entry in entries:
        following = bisect_right(starts, entry.start)
        limit = starts[following] if following < len(starts) else len(text)
        entry.head_end = _line_end(text, max(entry.end - 1, entry.offset), limit)
        entry.end = _entry_end(text, entry, limit)
    for decl in decls:
        if not decl.name and (before := bisect_right(starts, decl.offset)):
            entry = entries[before - 1]
            decl.name = entry.name if decl.offset < entry.end else ""


def _line_end(text: bytes, at: int, limit: int) -> int:
    end = text.find(b"\n", at, limit)
    return max(limit, at + 1) if end < 0 else end


def _entry_end(text: bytes, entry: Decl, limit: int) -> int:
    """An entry runs on through the lines that are indented further than its first."""
    line = _line_start(text, entry.start)
    end = at = entry.head_end
    if line is None:
        return end
    depth = _indent(text, line)
    while at + 1 < limit:
        start, at = at + 1, _line_end(text, at + 1, limit)
        content = text[start:at].strip()
        if content and not content.startswith(b"#"):
            if _indent(text, start) <= depth:
                break
            end = at
    return end


def _indent(text: bytes, line: int) -> int:
    found = _INDENT.match(text, line)
    return len(found[0].expandtabs()) if found else 0
