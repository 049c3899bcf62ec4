"""Which `#if` condition is in force where, and what can be said about it without a build."""

import functools
import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from xref.languages import expressions
from xref.languages.brackets import one_line, skip_space
from xref.model.facts import ConditionRange
from xref.patterns import compile_possessive

# Terms past this many characters become `...`, which evaluates as unknown. Without a bound, a long chain
# of `#elif` would take quadratic space.
LONGEST_CONDITION = 1000
_ELIDED = "..."

# It starts at the `#`, not at the line: a pattern with a literal first byte is searched many times faster.
_DIRECTIVE = compile_possessive(rb"#[ \t]*(if(?:n?def)?|elif(?:n?def)?|else|endif)\b((?:[^\n\\]+|\\\n?)*+)")
_BARE_DEFINED = re.compile(r"\bdefined(?: (\w+)| ?\( ?(\w+) ?\))")
_SIMPLE = re.compile(r"!?\w*(\(\))?")
_BRACKET = re.compile(r"([()])")
_GUARD_TEST = re.compile(r"!defined\((\w+)\)(?: \|\| defined\(\w+\))?")
_GUARD_DEFINE = re.compile(rb"(?:#[ \t]*pragma[ \t]+once\s+)?#[ \t]*define[ \t]+(\w+)[ \t]*(1?[ \t]*\n)?")


class _Directive(NamedTuple):
    start: int
    end: int
    keyword: bytes
    test: str


@dataclass(slots=True)
class _Group:
    """An open `#if`."""

    outer: list[str]
    failed: list[str] = field(default_factory=list)
    """The negated tests of the arms so far."""


def scan(text: bytes, masked: bytes) -> list[ConditionRange]:
    """The conditional stretches of a file. A directive's own line belongs to the condition around it."""
    directives = list(_directives(text, masked))
    guards = _include_guards(directives, masked)
    ranges: list[ConditionRange] = []
    groups: list[_Group] = []
    terms: list[str] = []
    at = 0
    for directive in directives:
        if directive.keyword.startswith(b"if"):
            groups.append(_Group(terms))
        elif not groups:
            continue
        group = groups[-1]
        _add_range(ranges, at, directive.start, terms)
        _add_range(ranges, directive.start, directive.end, group.outer)
        at = directive.end
        if directive.keyword == b"endif" or directive.start in guards:
            terms = group.outer
        elif directive.keyword == b"else":
            terms = _bounded(group.outer + group.failed)
        else:
            terms = _bounded([*group.outer, *group.failed, directive.test])
            group.failed = _bounded([*group.failed, _negated(directive.test)])
        if directive.keyword == b"endif":
            groups.pop()
    _add_range(ranges, at, len(text), terms)
    return ranges


def condition_at(ranges: Sequence[ConditionRange], offset: int) -> str | None:
    at = bisect_right(ranges, offset, key=lambda stretch: stretch.start) - 1
    return ranges[at].condition if at >= 0 and offset < ranges[at].end else None


def evaluate(condition: str | None, macros: Mapping[str, str | None]) -> bool | None:
    """True, false, or None for unknown. A macro given as None is undefined; one not given is unknown."""
    if not condition:
        return True
    value = expressions.value_of(expressions.parse(condition), macros)
    return None if value is None else bool(value)


def failing_terms(condition: str | None, macros: Mapping[str, str | None]) -> int:
    """How many of the terms that `&&` joins are false."""
    failing, waiting = 0, [expressions.parse(condition or "1")]
    while waiting:
        node = waiting.pop()
        if node[0] == "&&":
            waiting += node[1:]
        else:
            failing += expressions.value_of(node, macros) == 0
    return failing


@functools.lru_cache(maxsize=8192)
def only_when_defined(condition: str | None, macro: str) -> bool:
    """Whether the code can be compiled, but never with `macro` undefined."""
    if not condition or macro not in condition:
        return False
    tree = expressions.parse(condition)
    return expressions.can_hold([tree], {}) and not expressions.can_hold([tree], {macro: None})


@functools.lru_cache(maxsize=8192)
def agreement(a: str | None, b: str | None) -> int:
    """-1 if the conditions cannot both hold, 1 if `a` implies `b`, and 0 otherwise. None always holds."""
    if not b or a == b:
        return 1
    first, second = expressions.parse(a or "1"), expressions.parse(b)
    if not expressions.can_hold([first], {}):
        return 0
    if not expressions.can_hold([first, second], {}):
        return -1
    return 0 if expressions.can_hold([first, ("!", second)], {}) else 1


def _directives(text: bytes, masked: bytes) -> Iterator[_Directive]:
    at = 0
    for found in _DIRECTIVE.finditer(masked):
        start = max(masked.rfind(b"\n", at, found.start()) + 1, at)
        at = min(found.end() + 1, len(masked))
        if masked[start : found.start()].strip():
            continue
        keyword = found[1]
        if keyword in (b"else", b"endif"):
            test = ""
        elif keyword.endswith(b"def"):
            name = (found[2].replace(b"\\", b" ").split() or [b""])[0].decode(errors="replace")
            test = f"!defined({name})" if keyword.endswith(b"ndef") else f"defined({name})"
        else:
            test = _BARE_DEFINED.sub(_bracketed, one_line(text, masked, *found.span(2)))
        yield _Directive(start, at, keyword, test if len(test) <= LONGEST_CONDITION else _ELIDED)


def _bracketed(defined: re.Match[str]) -> str:
    return f"defined({defined[1] or defined[2]})"


def _include_guards(directives: list[_Directive], masked: bytes) -> set[int]:
    """The starts of the `#ifndef`s that only keep their text from being read twice."""
    guards: set[int] = set()
    opened: list[_Directive | None] = []
    for directive in directives:
        if directive.keyword.startswith(b"if"):
            opened.append(directive)
        elif opened and directive.keyword != b"endif":
            opened[-1] = None
        elif opened and (opening := opened.pop()) and _is_guard(opening, directive, masked):
            guards.add(opening.start)
    return guards


def _is_guard(opening: _Directive, closing: _Directive, masked: bytes) -> bool:
    tested = _GUARD_TEST.fullmatch(opening.test)
    if tested is None:
        return False
    name = tested[1].encode()
    define = _GUARD_DEFINE.match(masked, skip_space(masked, opening.end))
    if define and define[1] == name:
        # A default such as `#ifndef N / #define N 4 / #endif` gives a value, or holds nothing else.
        return define[2] is not None and skip_space(masked, define.end()) < closing.start
    spans_file = skip_space(masked, 0) >= opening.start and skip_space(masked, closing.end) == len(masked)
    return spans_file and b"define " + name + b"\n" in masked


def _outline(test: str) -> str:
    """A test with its bracketed parts emptied, so that only the outermost operators remain."""
    depth, outside = 0, []
    for piece in _BRACKET.split(test):
        depth -= piece == ")"
        if depth <= 0:
            outside.append(piece)
        depth += piece == "("
    return "".join(outside)


def _negated(test: str) -> str:
    if test in ("0", "1"):
        return "1" if test == "0" else "0"
    if not _SIMPLE.fullmatch(_outline(test)):
        return f"!({test})"
    return test[1:] if test.startswith("!") else f"!{test}"


def _bounded(terms: list[str]) -> list[str]:
    """Terms without repeats and within the limit. The outermost and the innermost say most, and stay."""
    terms = [term for term in dict.fromkeys(terms) if term and term != "1"]
    while len(terms) > 3 and sum(map(len, terms)) > LONGEST_CONDITION:
        terms[1:3] = [_ELIDED]
    return terms


def _add_range(ranges: list[ConditionRange], start: int, end: int, terms: list[str]) -> None:
    if not terms or start >= end:
        return
    condition = terms[0] if len(terms) == 1 else " && ".join(map(_as_operand, terms))
    if ranges and ranges[-1].end == start and ranges[-1].condition == condition:
        ranges[-1].end = end
    else:
        ranges.append(ConditionRange(start, end, condition))


@functools.lru_cache(maxsize=1024)
def _as_operand(term: str) -> str:
    binds_loosely = ("||" in term or "?" in term) and re.search(r"\|\||\?", _outline(term))
    return f"({term})" if binds_loosely else term
