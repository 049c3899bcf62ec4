"""Preprocessor expressions, evaluated in three-valued logic: None stands for unknown."""

import functools
import itertools
import math
import operator
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

Node = tuple[Any, ...]
"""`("number", n)`, `("name", X)`, `("defined", X)`, `("opaque", text, macro)`, or `(operator, *operands)`."""
Macros = Mapping[str, str | None]

_TOKEN = re.compile(r"""\w+|'[^']*'|"[^"]*"|\.\.\.|&&|\|\||<<|>>|[<>=!]=|\S""")
_NUMBER = re.compile(r"(0[xX][0-9a-fA-F]{1,16}|0[bB][01]{1,64}|\d{1,20})[uUlL]*")
_LEVELS = ["||", "&&", "|", "^", "&", "== !=", "< > <= >=", "<< >>", "+ -", "* / %"]
_PRECEDENCE = {symbol: level for level, symbols in enumerate(_LEVELS, 1) for symbol in symbols.split()}
_SPELLINGS = {"and": "&&", "or": "||", "not": "!", "true": "1", "false": "0"}
_COMPARISONS: dict[str, Callable[[int, int], int]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    ">": operator.gt,
    "<=": operator.le,
    ">=": operator.ge,
}
_BINARY: dict[str, Callable[[int, int], int | None]] = {
    **_COMPARISONS,
    "|": operator.or_,
    "^": operator.xor,
    "&": operator.and_,
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "<<": lambda a, b: a << b if 0 <= b < 64 else None,
    ">>": lambda a, b: a >> b if 0 <= b < 64 else None,
    "/": lambda a, b: _quotient(a, b) if b else None,
    "%": lambda a, b: a - b * _quotient(a, b) if b else None,
}
_UNARY: dict[str, Callable[[int], int]] = {
    "!": operator.not_,
    "~": operator.invert,
    "-": operator.neg,
    "+": operator.pos,
}
# Kconfig's tests of an option. The first is true when the option is set; all are false when it is not.
_OPTION_TESTS = ("IS_ENABLED", "IS_BUILTIN", "IS_MODULE", "IS_REACHABLE")
_MOST_TOKENS = 4000
_DEEPEST = 40
_MOST_WORLDS = 1024
_unique = itertools.count()


@functools.lru_cache(maxsize=8192)
def parse(text: str) -> Node:
    """An expression's tree. What cannot be read is opaque, and evaluates as unknown."""
    tokens = [_SPELLINGS.get(token, token) for token in _TOKEN.findall(text)]
    if len(tokens) <= _MOST_TOKENS:
        parser = _Parser(tokens)
        try:
            tree = parser.expression(0)
        except (IndexError, ValueError):
            return ("opaque", text, "")
        if not parser.rest:
            return tree
    return ("opaque", text, "")


class _Parser:
    def __init__(self, tokens: list[str]) -> None:
        self.rest = tokens[::-1]

    def expression(self, depth: int) -> Node:
        test = self._binary(1, depth)
        if not self._accept("?"):
            return test
        chosen = self.expression(depth + 1)
        self._expect(":")
        return ("?", test, chosen, self.expression(depth + 1))

    def _binary(self, lowest: int, depth: int) -> Node:
        left = self._operand(depth)
        while self.rest and _PRECEDENCE.get(self.rest[-1], 0) >= lowest:
            symbol = self.rest.pop()
            right = self._binary(_PRECEDENCE[symbol] + 1, depth + 1)
            if left[0] == symbol and symbol in ("&&", "||"):
                left = (*left, right)
            else:
                left, depth = (symbol, left, right), depth + 1
        return left

    def _operand(self, depth: int) -> Node:
        if depth > _DEEPEST:
            raise ValueError("nested too deeply")
        token = self.rest.pop()
        if token in _UNARY:
            return (token, self._operand(depth + 1))
        if token == "(":
            inner = self.expression(depth + 1)
            self._expect(")")
            return inner
        if token == "defined":
            return ("defined", self._bracketed() if self._accept("(") else self.rest.pop())
        if number := _NUMBER.fullmatch(token):
            return ("number", int(number[1], 8) if re.fullmatch(r"0\d+", number[1]) else int(number[1], 0))
        if token == "...":
            return ("opaque", next(_unique), "")
        if token.startswith("'"):
            return ("number", ord(token[1])) if len(token) == 3 else ("opaque", token, "")
        if not token.isidentifier():
            raise ValueError(token)
        return self._call(token) if self._accept("(") else ("name", token)

    def _call(self, macro: str) -> Node:
        arguments = self._bracketed()
        if not arguments:
            return ("name", macro)
        if macro == _OPTION_TESTS[0]:
            return ("defined", arguments)
        call = ("opaque", f"{macro}({arguments})", macro)
        return ("&&", ("defined", arguments), call) if macro in _OPTION_TESTS else call

    def _bracketed(self) -> str:
        """The text up to the bracket that closes the one just read."""
        tokens, depth = [], 1
        while depth := depth + (self.rest[-1] == "(") - (self.rest[-1] == ")"):
            tokens.append(self.rest.pop())
        self.rest.pop()
        return "".join(tokens)

    def _accept(self, token: str) -> bool:
        return bool(self.rest) and self.rest[-1] == token and bool(self.rest.pop())

    def _expect(self, token: str) -> None:
        if not self._accept(token):
            raise ValueError(token)


def value_of(node: Node, macros: Macros) -> int | None:
    kind = node[0]
    if kind == "number":
        return int(node[1])
    if kind == "defined":
        return macros[node[1]] is not None if node[1] in macros else None
    if kind == "opaque":
        return 0 if macros.get(node[2], "") is None else None
    if kind == "name":
        text = macros.get(node[1], "")
        others = {name: value for name, value in macros.items() if name != node[1]} if text else {}
        return 0 if text is None else value_of(parse(text), others)
    return apply_operator(kind, [value_of(operand, macros) for operand in node[1:]])


def apply_operator(symbol: str, values: list[int | None]) -> int | None:
    if symbol in ("&&", "||"):
        decisive = symbol == "||"
        if any(value is not None and bool(value) == decisive for value in values):
            return decisive
        return None if None in values else not decisive
    if symbol == "?":
        test, chosen, other = values
        return None if test is None and chosen != other else chosen if test else other
    known = [value for value in values if value is not None]
    if len(known) < len(values):
        return None
    function = (_UNARY if len(known) == 1 else _BINARY).get(symbol)
    return function(*known) if function and len(known) in (1, 2) else None


def _quotient(a: int, b: int) -> int:
    """C rounds towards zero."""
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def can_hold(nodes: Sequence[Node], macros: Macros) -> bool:
    """False only if no setting of the other macros makes all the expressions true.

    It tries each macro undefined and around every number that it is compared with, and any other test both
    ways. Where that makes too many cases, it answers true.
    """
    tree: Node = ("&&", *nodes)
    if (value := value_of(tree, macros)) is not None:
        return bool(value)
    tests = list(_tests(tree))
    choices: dict[Any, set[int | None]] = {}
    for test in tests:
        if value_of(test, macros) is None:
            subject, values = _choices(test)
            choices.setdefault(subject, set()).update(values)
    if math.prod(map(len, choices.values())) > _MOST_WORLDS:
        return True
    worlds = (dict(zip(choices, chosen, strict=True)) for chosen in itertools.product(*choices.values()))
    return any(_value_in(world, tree, macros) != 0 for world in worlds)


def _tests(node: Node) -> Iterator[Node]:
    """The parts that `&&`, `||` and `!` combine."""
    if node[0] in ("&&", "||", "!"):
        for operand in node[1:]:
            yield from _tests(operand)
    else:
        yield node


def _choices(test: Node) -> tuple[str | Node, list[int | None]]:
    """What a test turns on, a macro or else the test itself, and the values that tell its cases apart."""
    if test[0] == "defined":
        return test[1], [None, 1]
    if test[0] == "name":
        return test[1], [None, 0, 1]
    if test[0] in _COMPARISONS and (test[1][0], test[2][0]) == ("name", "number"):
        return test[1][1], [None, test[2][1] - 1, test[2][1], test[2][1] + 1]
    return test, [0, 1]


def _value_in(world: Mapping[Any, int | None], node: Node, macros: Macros) -> int | None:
    if node[0] in ("&&", "||", "!"):
        return apply_operator(node[0], [_value_in(world, operand, macros) for operand in node[1:]])
    subject, _ = _choices(node)
    if subject not in world:
        return value_of(node, macros)
    chosen = world[subject]
    if isinstance(subject, tuple):
        return chosen
    return value_of(node, {subject: None if chosen is None else str(chosen)})
