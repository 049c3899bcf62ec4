"""Expands macros by the preprocessor's rules, and keeps the place where each token is spelled.

It is given code without directives and a way to find a macro by name, and knows nothing else. Tokens wait on
one stack, with a mark where each macro's replacement ends: a macro is switched off until its mark is passed.
"""

import functools
import re
from bisect import bisect_right
from collections.abc import Callable

from msgspec import Struct

from xref.languages.brackets import WORD
from xref.patterns import compile_possessive

DEEPEST_NESTING = 100
"""Macros within the replacements and the arguments of others."""
MOST_STEPS = 100_000
"""A step reads or writes one token. Each token of the code adds `_STEPS_PER_TOKEN` to the allowance."""
_STEPS_PER_TOKEN = 16
_BYTES_PER_STEP = 16
_LONGEST_REMEMBERED = 4096
_LONGEST_REMEMBERED_CODE = 200

_GAP = rb"(?:\s++|\\[ \t]*+\n|/\*(?s:.*?)(?:\*/|\Z)|//(?:[^\n\\]++|\\\n?)*+)*+"
_LITERAL = (
    rb'(?:u8|[uUL])?(?:R"(?P<delimiter>[^\s()\\"]{0,16}+)\((?s:.*?)(?:\)(?P=delimiter)"|\Z)'
    rb'|R?"\s*+"'  # A masked literal may span lines.
    rb'|"(?:[^"\\\n]++|\\(?s:.))*+"?'
    rb"|'(?:[^'\\\n]|\\.){1,16}?')"
)
_find_tokens = compile_possessive(
    rb"(?P<gap>" + _GAP + rb")(?:" + _LITERAL + rb"|(?P<word>" + WORD + rb")"
    rb"|\.?\d(?:[eEpP][+-]|'\w|[\w.$])*+"
    rb"|\#\#|::|\.\.\.|<=>|<<[<=]?|>>[>=]?|->\*?|\+\+|--|&&|\|\||[-+*/%^&|!=<>]=|\S|\Z)"
).finditer
_match_word = re.compile(WORD).match
_is_word = re.compile(WORD).fullmatch
# The last byte of one token and the first of the next, where they would be read as one.
_would_join = re.compile(
    rb"[\w$\x80-\xff][\w$\x80-\xff]|([-+&|<>:#./])\1|[-+*/%^&|!=<>]=|->|/\*|\.\d"
).fullmatch


class Macro(Struct, frozen=True, gc=False, cache_hash=True):
    name: str
    params: tuple[str, ...] | None
    """None without brackets. The last is `...` or `name...` if the macro is variadic."""
    body: bytes
    """As written, with comments and the ends of continued lines turned to as many spaces."""


FindMacro = Callable[[str], Macro | None]
InBody = tuple[Macro, int]
"""A macro, and an offset in its body."""


class _Token(Struct, gc=False):
    text: bytes
    gap: bytes
    """The white space before it."""
    source: int | InBody | None
    may_expand: bool


class Expansion:
    def __init__(self, tokens: list[_Token], cut: bool) -> None:
        self.cut = cut
        """A limit was reached, so some macros were left as they stand."""
        self._tokens = tokens
        self._starts: list[int] = []
        text = bytearray()
        follows = None
        for token in tokens:
            if token.gap:
                text += token.gap
            elif token.source != follows and _would_join(text[-1:] + token.text[:1]):
                text += b" "
            self._starts.append(len(text))
            text += token.text
            follows = token.source + len(token.text) if isinstance(token.source, int) else -1
        self.text = bytes(text)

    def origin(self, offset: int) -> int | None:
        """Where in the code the token at this offset of `text` starts; None for one of a macro's body.

        A pasted token stands at its first part that comes from the code.
        """
        source = self._source(offset)
        return source if isinstance(source, int) else None

    def origin_in_body(self, offset: int) -> InBody | None:
        """Where a token that has no `origin` is spelled. A pasted one stands at its first argument."""
        source = self._source(offset)
        return source if isinstance(source, tuple) else None

    def _source(self, offset: int) -> int | InBody | None:
        index = bisect_right(self._starts, offset) - 1
        if index < 0 or offset >= self._starts[index] + len(self._tokens[index].text):
            return None
        return self._tokens[index].source


def read_macro(definition: bytes) -> Macro:
    """Reads a definition from its name on, that is, without `#define`."""
    clean = b"".join(b" " * len(token.gap) + token.text for token in _lex(definition + b"\n")).strip()
    word = _match_word(clean)
    name, rest = (word[0], clean[word.end() :]) if word else (b"", clean)
    params = None
    if rest.startswith(b"("):
        listed, _, rest = rest[1:].partition(b")")
        params = tuple(filter(None, listed.replace(b" ", b"").decode(errors="replace").split(",")))
    return Macro(name.decode(errors="replace"), params, rest.lstrip())


def expand(code: bytes, find: FindMacro, most_steps: int = MOST_STEPS) -> Expansion:
    """The code with its macros replaced. A call with the wrong number of arguments is left as it stands."""
    tokens = _lex(code)
    expander = _Expander(find, most_steps + _STEPS_PER_TOKEN * len(tokens))
    return Expansion(expander.expand(tokens, 0), expander.cut)


class _Outcome(Struct, frozen=True, gc=False):
    text: bytes
    asked: tuple[tuple[str, Macro | None], ...]
    """All that was looked up, in order."""


def expanded_text(code: bytes, find: FindMacro, most_steps: int) -> bytes:
    """The text alone, or nothing if a limit was reached. An earlier expansion of the same code serves if
    `find` still gives the same macros, so it is asked just what it would be asked anew."""
    earlier = _outcomes(code, most_steps) if len(code) <= _LONGEST_REMEMBERED_CODE else []
    for outcome in earlier:
        if all(find(name) == macro for name, macro in outcome.asked):
            return outcome.text
    asked: dict[str, Macro | None] = {}
    expansion = expand(code, lambda name: asked.setdefault(name, find(name)), most_steps)
    text = b"" if expansion.cut else expansion.text
    earlier[:] = (
        [_Outcome(text, tuple(asked.items())), *earlier[:1]]
        if len(text) <= 4 * _LONGEST_REMEMBERED
        else earlier
    )
    return text


@functools.lru_cache(2048)
def _outcomes(code: bytes, most_steps: int) -> list[_Outcome]:
    return []


def _lex(code: bytes) -> list[_Token]:
    """The tokens. The last may be empty, to carry the white space at the end."""
    tokens = []
    for match in _find_tokens(code):
        gap, start = match["gap"], match.end("gap")
        if gap and not gap.isspace():
            gap = re.sub(rb"[^\n]", b" ", gap)
        if match[0]:
            tokens.append(_Token(code[start : match.end()], gap, start, match["word"] is not None))
    return tokens


class _Body(Struct, gc=False):
    tokens: list[_Token]
    positions: dict[bytes, int]
    """Of each parameter, by its name."""
    is_variadic: bool


def _read_body(macro: Macro) -> _Body:
    tokens = [
        _Token(token.text, token.gap[:1], (macro, token.source), token.may_expand)
        for token in _lex(macro.body)
        if token.text and isinstance(token.source, int)
    ]
    params = macro.params or ()
    names = [name.removesuffix("...").encode() or b"__VA_ARGS__" for name in params]
    is_variadic = bool(params) and params[-1].endswith("...")
    return _Body(tokens, {name: position for position, name in enumerate(names)}, is_variadic)


_remembered_body = functools.lru_cache(1024)(_read_body)


class _Call(Struct):
    body: _Body
    arguments: list[list[_Token]]
    depth: int
    expanded: dict[int, list[_Token]] = {}


class _Expander:
    def __init__(self, find: FindMacro, steps: int) -> None:
        self.cut = False
        self._find = find
        self._steps = steps
        self._macros: dict[bytes, Macro | None] = {}
        self._switched_off: set[bytes] = set()

    def expand(self, tokens: list[_Token], depth: int) -> list[_Token]:
        done: list[_Token] = []
        waiting: list[_Token | bytes] = [*reversed(tokens)]
        while waiting:
            token = waiting.pop()
            if isinstance(token, bytes):
                self._switched_off.discard(token)
            elif not token.may_expand or (macro := self._macro(token.text)) is None:
                done.append(token)
            elif token.text in self._switched_off:
                done.append(_Token(token.text, token.gap, token.source, False))
            elif not self._replace(token, macro, waiting, depth):
                done.append(token)
        return done

    def _macro(self, name: bytes) -> Macro | None:
        if name not in self._macros:
            self._macros[name] = self._find(name.decode(errors="replace"))
        return self._macros[name]

    def _replace(self, name: _Token, macro: Macro, waiting: list[_Token | bytes], depth: int) -> bool:
        """Puts a macro's replacement in the place of its arguments, if it can be expanded."""
        opening = len(waiting) - 1
        if macro.params is not None:
            while opening >= 0 and isinstance(waiting[opening], bytes):
                opening -= 1
            following = waiting[opening] if opening >= 0 else None
            if not isinstance(following, _Token) or following.text != b"(":
                return False
        if self._steps <= 0 or depth + len(self._switched_off) >= DEEPEST_NESTING:
            self.cut = True
            return False
        body = (_remembered_body if len(macro.body) <= _LONGEST_REMEMBERED else _read_body)(macro)
        arguments = [] if macro.params is None else self._take_arguments(waiting, len(macro.params), body)
        if arguments is None:
            return False
        replacement = self._substitute(body.tokens, _Call(body, arguments, depth))
        self._steps -= 1 + len(body.tokens)
        self._switched_off.add(name.text)
        waiting.append(name.text)
        waiting += reversed(_with_gap(replacement, name.gap))
        if not replacement and name.gap:
            waiting.append(_Token(b"", name.gap, None, False))
        return True

    def _take_arguments(
        self, waiting: list[_Token | bytes], count: int, body: _Body
    ) -> list[list[_Token]] | None:
        """Takes a call's brackets off the stack, unless they stay open or hold the wrong number."""
        arguments: list[list[_Token]] = [[]]
        ended: set[bytes] = set()
        depth = 0
        for index in range(len(waiting) - 1, -1, -1):
            self._steps -= 1
            token = waiting[index]
            if isinstance(token, bytes):
                ended.add(token)
                continue
            text = token.text
            depth += (text == b"(") - (text == b")")
            if depth == 0:
                break
            if depth == 1 and text == b"," and not (body.is_variadic and len(arguments) == count):
                arguments.append([])
            elif text and (depth > 1 or text != b"("):
                may_expand = token.may_expand and (text not in self._switched_off or text in ended)
                gap = b"\n" if b"\n" in token.gap else token.gap[:1]
                arguments[-1].append(_Token(text, gap, token.source, may_expand))
        else:
            return None
        if body.is_variadic and len(arguments) == count - 1:
            arguments.append([])
        if len(arguments) != count and (count or arguments != [[]]):
            return None
        del waiting[index:]
        self._switched_off -= ended
        return arguments

    def _substitute(self, tokens: list[_Token], call: _Call) -> list[_Token]:
        """A body with the arguments put in, and `#` and `##` applied."""
        done: list[_Token] = []
        at = 0
        pastes = left_is_empty = False
        while at < len(tokens):
            token = tokens[at]
            if token.text == b"##" and 0 < at < len(tokens) - 1:
                pastes, at = True, at + 1
                continue
            operand, at = self._operand(tokens, at, call, pastes)
            self._steps -= len(operand) + sum([len(each.text) for each in operand]) // _BYTES_PER_STEP
            if not pastes or left_is_empty or not done:
                done += _with_gap(operand, token.gap)
            elif done[-1].text == b"," and _is_rest(token, call):
                done[-1:] = [done[-1], *operand] if operand else []
            elif operand:
                done[-1:] = [_pasted(done[-1], operand[0], call.body), *operand[1:]]
                self._steps -= len(done[-len(operand)].text) // _BYTES_PER_STEP
            left_is_empty = not operand and (left_is_empty or not pastes)
            pastes = False
            if self._steps < -MOST_STEPS:
                self.cut = True  # One body may repeat a long argument without bound.
                break
        return done

    def _operand(self, tokens: list[_Token], at: int, call: _Call, pastes: bool) -> tuple[list[_Token], int]:
        """What the piece of a body that starts at `at` stands for, and where the next one starts."""
        token, body = tokens[at], call.body
        following = tokens[at + 1].text if at + 1 < len(tokens) else b""
        if token.text == b"#" and (following in body.positions or following == b"__VA_OPT__"):
            quoted, at = self._operand(tokens, at + 1, call, True)
            return [_quoted(quoted)], at
        if token.text == b"__VA_OPT__" and following == b"(" and body.is_variadic:
            closing = _closing(tokens, at + 1)
            inner = [each for each in tokens[at + 2 : closing] if each.text != b"__VA_OPT__"]
            is_given = self._expanded(call, len(call.arguments) - 1)
            return self._substitute(inner, call) if is_given else [], closing + 1
        position = body.positions.get(token.text)
        if position is None:
            return [token], at + 1
        is_verbatim = pastes or following == b"##"
        return call.arguments[position] if is_verbatim else self._expanded(call, position), at + 1

    def _expanded(self, call: _Call, position: int) -> list[_Token]:
        if position not in call.expanded:
            tokens = self.expand(call.arguments[position], call.depth + 1)
            call.expanded[position] = [token for token in tokens if token.text]
        return call.expanded[position]


def _is_rest(token: _Token, call: _Call) -> bool:
    return call.body.is_variadic and call.body.positions.get(token.text) == len(call.arguments) - 1


def _closing(tokens: list[_Token], opening: int) -> int:
    depth = 0
    for at in range(opening, len(tokens)):
        depth += (tokens[at].text == b"(") - (tokens[at].text == b")")
        if depth == 0:
            return at
    return len(tokens)


def _with_gap(tokens: list[_Token], gap: bytes) -> list[_Token]:
    if not tokens or tokens[0].gap == gap:
        return tokens
    first = tokens[0]
    return [_Token(first.text, gap, first.source, first.may_expand), *tokens[1:]]


def _pasted(left: _Token, right: _Token, body: _Body) -> _Token:
    def rank(source: int | InBody | None) -> int:
        if source is None or isinstance(source, int):
            return 3 if source is None else 0
        own = body.tokens[0].source
        return 2 if isinstance(own, tuple) and source[0] == own[0] else 1

    text = left.text + right.text
    return _Token(text, left.gap, min(left.source, right.source, key=rank), _is_word(text) is not None)


def _quoted(tokens: list[_Token]) -> _Token:
    written = b"".join(b" " * bool(token.gap) + token.text for token in tokens).strip()
    return _Token(b'"' + written.replace(b"\\", b"\\\\").replace(b'"', b'\\"') + b'"', b"", None, False)
