"""Writes out the braces of the namespaces that macros open and close, before a file is cut."""

import re
from collections.abc import Iterator

from msgspec import Struct

from xref.languages import rules
from xref.languages.cfamily.items.collector import ANONYMOUS
from xref.languages.cfamily.items.known import KnownMacros, brace_surplus
from xref.languages.cfamily.items.shapes import MACRO_WORD, PARENS
from xref.languages.cfamily.macros import expand
from xref.languages.lexical import mask
from xref.model.facts import Decl, SyntaxSettings

_STEPS_PER_USE = 5000
_MOST_EXPANSIONS = 500
_LONGEST_ARGUMENTS = 400
_KEYWORD = b"namespace"

_match_arguments = re.compile(rb"[ \t]*+" + PARENS).match
_search_opener = re.compile(rb'\bnamespace\b|\bextern\s*+"').search
_match_head = re.compile(rb'(?s).*?(?:(\binline\s++)?\bnamespace\b(.*)|\bextern\s*+"[^"]*+"\s*+\Z)').match
_match_name = re.compile(rb"\s*+(?:\[\[.*?\]\]\s*+)?((?:\w++\s*+::\s*+(?:inline\s++)?)*\w++)?").match
_INLINE_PART = re.compile(rb"::\s*+inline\s++\w++|\s++")


class Effect(Struct, frozen=True, gc=False):
    """What the expansion of a macro does to the nesting of braces."""

    closes: int
    opens: tuple[str | None, ...]
    """For each brace left open, the namespace's name; "" if it adds none, and None if it is no namespace."""


def effect_of(expanded: bytes) -> Effect:
    code = mask(expanded, "cpp")
    closes, start = 0, 0
    heads: list[bytes] = []
    for mark in re.finditer(rb"[{};]", code):
        if mark[0] == b"{":
            heads.append(code[start : mark.start()][-_LONGEST_ARGUMENTS:])
        elif mark[0] == b"}" and heads:
            heads.pop()
        elif mark[0] == b"}":
            closes += 1
        start = mark.end()
    return Effect(closes, tuple(map(_namespace_name, heads)))


def _namespace_name(head: bytes) -> str | None:
    found = _match_head(head)
    if found is None:
        return None
    if found[1] or found[2] is None:
        return ""
    name = _match_name(found[2])
    return _INLINE_PART.sub(b"", name[1]).decode() if name and name[1] else ANONYMOUS


class _Use(Struct):
    start: int
    end: int
    effect: Effect
    ruled_by: str = ""
    """The macro that ends the namespace, if a rule describes this one."""
    closed: int = 0
    """How many of the braces that it closes are written."""
    opened: list[str] = []
    """The namespaces whose braces are written, innermost first."""


def spell_out_namespaces(
    code: bytes, own: list[Decl], masked: bytes, known: KnownMacros, settings: SyntaxSettings
) -> tuple[bytes, dict[int, str]]:
    """The code with braces in the place of such macros, and each namespace's name by the offset of its brace.

    A macro whose partner is missing stays, so that the braces of the file still balance.
    """
    bodies = [macro.body for macro in known.supplied.values()]
    if b"namespace" in masked or b"extern" in masked:
        bodies += [
            masked[each.head_end : each.end] for each in own if each.end - each.head_end > len(_KEYWORD)
        ]
    may_open = any(brace_surplus(body) > 0 and _search_opener(body) for body in bodies)
    if not may_open and not settings.namespaces:
        return code, {}
    uses = list(_uses(code, known, settings))
    _pair(uses, brace_surplus(code))
    spelled = bytearray(code)
    names: dict[int, str] = {}
    for use in uses:
        if use.closed or use.opened:
            room = use.end - use.start - use.closed - len(use.opened)
            keyword = b"" if not use.opened else _KEYWORD if room >= len(_KEYWORD) else b";"[:room]
            spelled[use.start : use.end] = b"}" * use.closed + keyword.ljust(room) + b"{" * len(use.opened)
            names |= {use.end - number: name for number, name in enumerate(use.opened, 1)}
    return bytes(spelled), names


def _uses(code: bytes, known: KnownMacros, settings: SyntaxSettings) -> Iterator[_Use]:
    by_opener = {rule.macro: rule for rule in settings.namespaces}
    closers = {rule.end for rule in settings.namespaces}
    effects: dict[bytes, Effect] = {}
    end = 0
    spellings = b"|".join([MACRO_WORD, *(name.encode() for name in sorted({*by_opener, *closers}))])
    for word in re.finditer(rb"\b(?:" + spellings + rb")\b", code):
        start, name = word.start(), word[0].decode(errors="replace")
        is_ruled = name in by_opener or name in closers
        if start < end or not (is_ruled or known.may_have(name)):
            continue
        macro = known.finder(start)(name)
        given = _match_arguments(code, word.end(), word.end() + _LONGEST_ARGUMENTS)
        stop = given.end() if given and (is_ruled or (macro and macro.params is not None)) else word.end()
        if name in by_opener:
            opened = rules.namespace_name(by_opener[name], code[word.end() : stop].strip(b"() \t"))
            use = _Use(start, stop, Effect(0, (opened,)), by_opener[name].end)
        elif is_ruled:
            use = _Use(start, stop, Effect(1, ()), name)
        elif macro is not None and _starts_statement(code, start):
            written = code[start:stop]
            if written not in effects and len(effects) < _MOST_EXPANSIONS:
                effects[written] = effect_of(expand(written, known.finder(start), _STEPS_PER_USE).text)
            use = _Use(start, stop, effects.get(written, Effect(0, ())))
        else:
            continue
        if 0 < use.effect.closes + len(use.effect.opens) <= stop - start:
            end = stop
            yield use


def _starts_statement(code: bytes, start: int) -> bool:
    before = code[max(start - 80, 0) : start].rstrip(b" \t")
    return not before or before[-1] in b"\n;{})" or before[-1:].isupper()


def _pair(uses: list[_Use], surplus: int) -> None:
    """Marks the braces that are to be written. `surplus` is that of the braces that the file spells."""
    waiting: list[tuple[_Use, str | None]] = []
    unmatched: list[_Use] = []
    for use in uses:
        for _ in range(use.effect.closes):
            if not waiting:
                unmatched.append(use)
            elif waiting[-1][0].ruled_by == use.ruled_by:
                opener, name = waiting.pop()
                if name is not None:
                    opener.opened.append(name)
                    use.closed += 1
        waiting += [(use, name) for name in use.effect.opens]
    # The partners of the rest may be plain braces.
    names = [(opener, name) for opener, name in reversed(waiting) if name is not None and not opener.ruled_by]
    if len(names) == len(waiting) and surplus + len(waiting) == len(unmatched):
        for opener, name in names:
            opener.opened.append(name)
        for use in unmatched:
            use.closed += 1
