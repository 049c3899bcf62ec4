"""Query text to a tree. Where code and syntax look alike, code wins: pasted code is never a syntax error."""

import re
from collections.abc import Iterator
from typing import NoReturn

from xref.errors import BadInput, TooLarge
from xref.model import querytree as tree
from xref.model.querytree import MAX_DEPTH, MAX_LENGTH, MAX_TERMS, And, Node, Not, Or, Text
from xref.patterns import compile_possessive
from xref.query.regexes import compile_regex
from xref.query.values import choices_in, filter_node, is_path_regex

_ALIASES = {"defs": "def", "refs": "ref"}
_TAKE_A_REGEX = frozenset({*tree.SYMBOL_ROLES, "path", "word", "full"})
FILTER_NAMES = (
    *tree.SYMBOL_ROLES,
    *tree.FILE_FILTERS,
    *tree.HIT_FILTERS,
    *("case", "msg", "hist", "word", "fuzzy", "near", "full", *_ALIASES),
)

_FILTERS = tree.FileFilter | tree.HitFilter | tree.Case
_TAKE_CHOICES = frozenset(
    {*tree.SYMBOL_ROLES, *tree.FILE_FILTERS, "kind", "in", "scope", "only", "hist", "word"}
)

Token = Node | str  # A string is an operator.


def parse(query: str, *, literal: bool = False) -> Node:
    """With `literal`, the whole query is one piece of text."""
    if len(query) > MAX_LENGTH:
        raise TooLarge(f"the query has {len(query)} characters, and the limit is {MAX_LENGTH}; shorten it")
    if not query.strip():
        raise BadInput("the query is empty; give a word, a piece of code or a filter such as path:NAME")
    query = query.encode(errors="replace").decode()
    node = Text(query.strip()) if literal else _combine(_Scanner(query, 0, len(query), 0).tokens())
    check_size(node)
    return node


def sentence(query: str) -> tuple[Text, list[Node]] | None:
    """The phrase and the filters after it, where a query could be pasted prose that holds `NOT`."""
    if "NOT" not in query or re.search(r"\bAND\s+NOT\b", query):
        return None
    scanner, end = _Scanner(query, 0, len(query), 0), 0
    filters: list[Node] = []
    for token in scanner.each_token():
        if not isinstance(token, str) and all(isinstance(leaf, _FILTERS) for leaf in tree.leaves(token)):
            filters.append(token)
        elif filters:
            return None
        else:
            end = scanner.at
    words = query[:end].split()
    return (Text(" ".join(words)), filters) if "NOT" in words[:-1] else None


def check_size(node: Node) -> None:
    """Refuse a tree that is too deep or too wide, however it was built."""
    level, terms = [node], 0
    for _ in range(2 * MAX_DEPTH + 2):  # A pair of brackets can hold an Or of Ands.
        terms += sum(not isinstance(each, And | Or | Not) for each in level)
        if terms > MAX_TERMS:
            raise TooLarge(f"the query has over {MAX_TERMS} terms; put pasted code in quotes, or shorten it")
        level = [part for each in level for part in _children(each)]
        if not level:
            return
    _refuse_depth()


def _children(node: Node) -> tuple[Node, ...]:
    if isinstance(node, Not):
        return (node.part,)
    return node.parts if isinstance(node, And | Or) else ()


def _refuse_depth() -> NoReturn:
    raise TooLarge(f"the query is nested over {MAX_DEPTH} deep; use fewer brackets and negations")


def _combine(tokens: list[Token]) -> Node:
    """Apply the operators. One that lacks an operand is an ordinary word."""
    operands: list[Token] = []
    for token in reversed(tokens):
        has_operand = bool(operands) and not isinstance(operands[-1], str)
        if token == "NOT" and has_operand:
            negated = operands.pop()
            assert not isinstance(negated, str)
            operands.append(Not(negated))
        else:
            operands.append(Text(token) if isinstance(token, str) and not has_operand else token)
    choices: list[list[Node]] = [[]]
    for token in reversed(operands):
        if not isinstance(token, str):
            choices[-1].append(token)
        elif not choices[-1]:
            choices[-1].append(Text(token))
        elif token == "OR":
            choices.append([])
    joined = [parts[0] if len(parts) == 1 else And(tuple(parts)) for parts in choices]
    return joined[0] if len(joined) == 1 else Or(tuple(joined))


class _Scanner:
    """Cuts one stretch of the query into terms. A group is read by a scanner of its own."""

    def __init__(self, query: str, start: int, end: int, depth: int) -> None:
        self.query = query[:end]
        self.at = start
        self.depth = depth
        self.saw_syntax = False

    def tokens(self) -> list[Token]:
        return list(self.each_token())

    def each_token(self) -> Iterator[Token]:
        token: Token = ""
        while self.at < len(self.query):
            if self.query[self.at].isspace():
                self.at += 1
            else:
                yield (token := self._token(after_not=token == "NOT"))

    def _token(self, after_not: bool) -> Token:
        at = self.at
        if self.query[at] == "-":
            if negated := self._group(at + 1, True) or self._filter(at + 1) or self._phrase(at + 1):
                self.saw_syntax = True
                return Not(negated)
        elif node := self._group(at, after_not) or self._filter(at) or self._phrase(at) or self._regex(at):
            return node
        term = self._code(at)
        if term in tree.OPERATORS:
            self.saw_syntax = True
            return term
        return _word_or_wildcard(term)

    def _group(self, at: int, is_negated: bool) -> Node | None:
        if not self.query.startswith("(", at):
            return None
        close = self._closing_bracket(at)
        if close is None or not self._ends_term(close + 1):
            return None
        inside = self.query[at + 1 : close]
        if not is_negated and not any(sign in inside for sign in (":", "-", *tree.OPERATORS)):
            return None
        if self.depth == MAX_DEPTH:
            _refuse_depth()
        inner = _Scanner(self.query, at + 1, close, self.depth + 1)
        tokens = inner.tokens()
        if all(isinstance(token, str) for token in tokens) or not (is_negated or inner.saw_syntax):
            return None
        self.at, self.saw_syntax = close + 1, True
        return _combine(tokens)

    def _phrase(self, at: int) -> Text | None:
        end = self._quote_end(at)
        if end is None or not self._ends_term(end) or not self.query[at + 1 : end - 1].strip():
            return None
        self.at = end
        body = self.query[at + 1 : end - 1]
        return Text(re.sub(r'\\(["\\])', r"\1", body) if "\\" in body else body)

    def _regex(self, at: int, takes_flag: bool = True) -> tree.Regex | None:
        end = self._regex_end(at)
        if end is None:
            return None
        has_flag = takes_flag and self.query.startswith("i", end)
        if not self._ends_term(end + has_flag):
            return None
        pattern = self.query[at + 1 : end - 1]
        compile_regex(pattern, column=at + 2)
        self.at = end + has_flag
        return tree.Regex("(?i)" * has_flag + pattern)

    def _code(self, at: int) -> str:
        """Up to the next space that lies outside the quotes and round brackets that the term opens."""
        end = (self._quote_end(at) or at + 1) if self.query[at] == '"' else at
        while not self._ends_term(end):
            close = self._closing_bracket(end) if self.query[end] == "(" else None
            end = (close or end) + 1
        self.at = end
        return self.query[at:end]

    def _filter(self, at: int) -> Node | None:
        name = self._filter_name(at)
        if name is None:
            return None
        start = at + len(name) + 1
        name = _ALIASES.get(name, name)
        self.saw_syntax = True
        if name in _TAKE_A_REGEX and (regex := self._regex(start, takes_flag=name != "path")):
            if name in ("word", "full"):
                return tree.Regex(regex.pattern, whole_word=name == "word")
            return (tree.FileFilter if name == "path" else tree.NameInRole)(name, regex.pattern, True)
        phrase = self._phrase(start)
        value = phrase.text if phrase else self._code(start)
        if name == "full":
            return phrase or _word_or_wildcard(value)
        try:
            if phrase:
                return filter_node(name, value)
            if name == "path" and is_path_regex(value):
                return tree.FileFilter(name, value, is_regex=True)
            nodes = [
                filter_node(name, each) for each in (choices_in(value) if name in _TAKE_CHOICES else [value])
            ]
            return Or(tuple(nodes)) if len(nodes) > 1 else nodes[0]
        except BadInput as error:
            raise BadInput(f"at column {start + 1}, {error}") from None

    def _filter_name(self, at: int) -> str | None:
        name, colon, _ = self.query[at : at + 10].partition(":")
        start = at + len(name) + 1
        is_filter = colon and name in FILTER_NAMES and not self._ends_term(start) and self.query[start] != ":"
        return name if is_filter else None

    def _ends_term(self, at: int) -> bool:
        return at >= len(self.query) or self.query[at].isspace()

    def _quote_end(self, at: int) -> int | None:
        """Just past the quote that closes the one here."""
        if not self.query.startswith('"', at):
            return None
        closed = compile_possessive(r'(?s)"(?:[^"\\]|\\.)*+"').match(self.query, at)
        return closed.end() if closed else None

    def _regex_end(self, at: int) -> int | None:
        """Just past the slash that closes the one here. Comments and paths are no regexes."""
        if not self.query.startswith("/", at) or self._ends_term(at + 1) or self.query[at + 1] in "/*":
            return None
        closed = compile_possessive(r"(?s)/(?:\\.|\[\^?\]?(?:\\.|[^\]\\])*+\]|[^/\\])++/").match(
            self.query, at
        )
        if closed and re.compile(r"i?(?:[\s)]|\Z)").match(self.query, closed.end()):
            return closed.end()
        # A slash inside needs no backslash where the rest shows that this is no path.
        whole = re.compile(r"/\S*[\\|^$+?*(\[]\S*/(?=i?(?!\S))").match(self.query, at)
        return whole.end() if whole else None

    def _closing_bracket(self, opening: int) -> int | None:
        query, depth, at = self.query, 0, opening
        if query.find(")", opening) < 0:
            return None
        while at < len(query):
            char = query[at]
            depth += (char == "(") - (char == ")")
            if depth == 0:
                return at
            if char == '"':
                at = self._quote_end(at) or at + 1
            elif char == "/" and (query[at - 1] in "(:" or query[at - 1].isspace()):
                at = self._regex_end(at) or at + 1
            else:
                at += 3 if query.startswith(("'('", "')'", "'\"'"), at) else 1
        return None


def _word_or_wildcard(term: str) -> Node:
    return tree.Wildcard(term) if tree.is_bare_wildcard(term) else Text(term)
