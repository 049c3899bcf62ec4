"""The grammar of OpenGrok's search boxes: Lucene's classic syntax, with AND as the default operator."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import NoReturn

from xref.errors import BadInput, TooLarge
from xref.model.querytree import MAX_DEPTH, MAX_LENGTH, And, Node, Not, Or, conjuncts
from xref.patterns import compile_possessive

FIELDS = ("full", "defs", "refs", "path", "hist", "type")
FIELD_ALIASES = {"def": "defs", "symbol": "refs"}

_OPERATOR = re.compile(r"(AND|OR|NOT|&&|\|\|)(?![^\s(\"])")
_MODIFIER = re.compile(r"[-+!](?=\S)")
_FIELD = re.compile(r"([^\s\\()\"/:]+):(?!:)\s*")
_PHRASE = compile_possessive(r'"((?:[^"\\]|\\.)*+)"', re.DOTALL)
_REGEX = compile_possessive(r"/((?:[^/\\]|\\.)++)/(?![^\s)^])", re.DOTALL)
_TERM = compile_possessive(r'(?:[^\s!()^\[\]"{}~\\]|\\.)++|!(?!\S)', re.DOTALL)
_SUFFIX = re.compile(r"([~^])([0-9]{1,9}(?:\.[0-9]{1,9})?)?")
_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|(.))", re.DOTALL)
_SPELLED_OUT = {"&&": "AND", "||": "OR"}


@dataclass(frozen=True, slots=True)
class Term:
    field: str
    form: str
    """`word`, `phrase` or `regex`."""
    raw: str
    """As typed, with its backslashes but without its quotes or slashes."""
    tilde: float | None = None
    """The number after `~`: edits for a word, distance for a phrase."""

    @property
    def text(self) -> str:
        return unescape(self.raw)

    @property
    def has_wildcard(self) -> bool:
        return self.form == "word" and re.search(r"[*?]", _ESCAPE.sub("", self.raw)) is not None


def unescape(raw: str) -> str:
    text = _ESCAPE.sub(lambda found: chr(int(found[1], 16)) if found[1] else found[2], raw)
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def all_of(parts: list[Node]) -> Node:
    flat = tuple(dict.fromkeys(part for node in parts for part in conjuncts(node)))
    return flat[0] if len(flat) == 1 else And(flat)


def any_of(parts: list[Node]) -> Node:
    distinct = tuple(dict.fromkeys(parts))
    return distinct[0] if len(distinct) == 1 else Or(distinct)


def parse(box: str, text: str, translate: Callable[[Term], Node]) -> Node:
    """The query in one of FIELDS. `translate` gives each term its meaning."""
    if len(text) > MAX_LENGTH:
        raise TooLarge(f"{box} has {len(text)} characters, and the limit is {MAX_LENGTH}; shorten it")
    parser = _Parser(box, text, translate)
    node = parser.clauses(box, 0)
    if parser.at < len(text):
        parser.refuse("this `)` closes nothing; write \\) to search for it")
    return node


class _Parser:
    def __init__(self, box: str, text: str, translate: Callable[[Term], Node]) -> None:
        self.box, self.text, self.translate = box, text, translate
        self.at = 0

    def refuse(self, why: str) -> NoReturn:
        raise BadInput(f"in {self.box}, at column {self.at + 1}: {why}")

    def clauses(self, field: str, depth: int) -> Node:
        """Lucene has no precedence: OR makes both of its neighbours optional, and AND requires both."""
        clauses: list[tuple[str, Node]] = []
        while self._next_char() not in ("", ")"):
            joiner = self._operator("AND", "OR") if clauses else None
            need = "optional" if joiner == "OR" else "required"
            if joiner and clauses[-1][0] != "excluded":
                clauses[-1] = need, clauses[-1][1]
            if self._is_negated():
                need = "excluded"
            clauses.append((need, self._clause(field, depth)))
        if not clauses:
            self.refuse("a term is missing; put code with brackets in quotes")
        return _combine(clauses)

    def _next_char(self) -> str:
        while self.text[self.at : self.at + 1].isspace():
            self.at += 1
        return self.text[self.at : self.at + 1]

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        found = pattern.match(self.text, self.at)
        self.at = found.end() if found else self.at
        return found

    def _operator(self, *wanted: str) -> str | None:
        self._next_char()
        found = _OPERATOR.match(self.text, self.at)
        if not found or (name := _SPELLED_OUT.get(found[1], found[1])) not in wanted:
            return None
        self.at = found.end()
        return name

    def _is_negated(self) -> bool:
        if self._operator("NOT"):
            return True
        sign = self._take(_MODIFIER)
        return sign is not None and sign[0] != "+"

    def _clause(self, field: str, depth: int) -> Node:
        if self._next_char() in ("", ")") or _OPERATOR.match(self.text, self.at):
            self.refuse("an operator lacks its term; add one, or put the operator in quotes")
        if _MODIFIER.match(self.text, self.at):
            self.refuse("two signs stand before one term; put the term in quotes")
        field = self._field() or field
        if self._next_char() != "(":
            return self._term(field)
        if depth == MAX_DEPTH:
            raise TooLarge(f"{self.box} is nested over {MAX_DEPTH} deep; use fewer brackets")
        self.at += 1
        node = self.clauses(field, depth + 1)
        if self._next_char() != ")":
            self.refuse("a `(` is not closed; write \\( to search for it")
        self.at += 1
        if self._tilde() is not None:
            self.refuse("`~` cannot follow a group; put it on a word or a phrase")
        return node

    def _field(self) -> str | None:
        """Only the full box names other fields. In the rest, a colon is text."""
        found = _FIELD.match(self.text, self.at) if self.box == "full" else None
        if found is None:
            return None
        name = "full" if found[1] == "*" else FIELD_ALIASES.get(found[1], found[1])
        if name not in FIELDS:
            self.refuse(f"the field `{name[:40]}` is not supported; use {', '.join(FIELDS)}, or write \\:")
        self.at = found.end()
        return name

    def _term(self, field: str) -> Node:
        if found := self._take(_PHRASE):
            form, raw = "phrase", found[1]
        elif found := self._take(_REGEX):
            form, raw = "regex", found[1]
        elif found := self._take(_TERM):
            form, raw = "word", found[0]
        else:
            self._refuse_character()
        return self.translate(Term(field, form, raw, self._tilde()))

    def _tilde(self) -> float | None:
        """A boost is read and dropped: it changes the order of results, never which they are."""
        tilde = None
        while found := self._take(_SUFFIX):
            if found[1] == "~":
                tilde = float(found[2] or 2)
            elif not found[2]:
                self.refuse("`^` needs a number; write \\^ to search for it")
        return tilde

    def _refuse_character(self) -> NoReturn:
        char = self._next_char()
        if char in ("[", "{") and " TO " in self.text[self.at :]:
            self.refuse("range queries ([a TO b]) are not supported; use a wildcard or a /regex/")
        if char == '"':
            self.refuse('this quote is not closed; write \\" to search for it')
        self.refuse(
            f"`{char}` is out of place; write \\{char} to search for it" if char else "a term is missing"
        )


def _combine(clauses: list[tuple[str, Node]]) -> Node:
    required, optional, excluded = (
        [node for need, node in clauses if need == wanted] for wanted in ("required", "optional", "excluded")
    )
    if optional:
        # Beside a required clause, optional ones select no file, but their lines are still shown.
        required.append(any_of(optional + required[:1]))
    return all_of([*required, *map(Not, excluded)])
