"""Cuts the head of a declaration into the few kinds of piece that blanking reasons about."""

import re
from itertools import pairwise

from msgspec import Struct

from xref.languages.brackets import WORD, skip_space
from xref.languages.cfamily.items.shapes import match_angles, match_parens, match_squares
from xref.patterns import compile_possessive

MOST_TOKENS = 100


class Kind:
    """Plain numbers, since looking up a member of an `Enum` is slow before Python 3.12."""

    NAME = 0  # with its qualifier and template arguments; it may yet turn out to be a type or a macro
    BUILTIN = 1
    TYPEOF = 2  # `decltype(x)` and its kin
    QUALIFIER = 3
    SPECIFIER = 4  # a keyword or attribute that says nothing about the type
    TAG = 5
    MARK = 6  # `*`, `&`, `&&`, `...` or `Class::*`
    OPEN = 7  # parentheses around a declarator, as in `(*handler)`
    CLOSE = 8
    ARGUMENTS = 9
    INDEX = 10
    RETURNS = 11  # `-> type`


class Token(Struct, gc=False):
    kind: int
    start: int
    end: int
    text: bytes
    parts: tuple[tuple[int, int], ...] = ()
    """For a name: where each word of it lies, without template arguments."""


def _kinds(kind: int, words: bytes) -> dict[bytes, int]:
    return dict.fromkeys(words.split(), kind)


KEYWORDS = {
    **_kinds(Kind.BUILTIN, b"void char short int long float double signed unsigned auto"),
    **_kinds(Kind.QUALIFIER, b"const volatile"),
    **_kinds(Kind.TAG, b"struct union enum class"),
    **_kinds(Kind.TYPEOF, b"decltype typeof __typeof __typeof__ typeof_unqual _Atomic _BitInt"),
    **_kinds(
        Kind.SPECIFIER,
        b"""static extern inline register typedef thread_local _Thread_local __thread _Noreturn _Complex
        constexpr consteval constinit virtual explicit friend mutable typename noexcept
        restrict __restrict __restrict__ __inline __inline__ __forceinline __extension__ __signed__
        __attribute__ __attribute __declspec alignas _Alignas _Pragma __pragma asm __asm __asm__
        __global__ __device__ __host__ __shared__ __constant__ __managed__ __forceinline__ __noinline__
        __grid_constant__ __launch_bounds__ __cluster_dims__ __maxnreg__ __align__""",
    ),
}
STATEMENT_WORDS = frozenset(
    b"if else for while do switch case default return goto break continue sizeof static_assert "
    b"_Static_assert co_return co_yield co_await".split()
)
_TAKES_ARGUMENTS = frozenset(
    b"__attribute__ __attribute __declspec alignas _Alignas _Pragma __pragma asm __asm __asm__ noexcept "
    b"throw explicit __launch_bounds__ __cluster_dims__ __maxnreg__ __align__".split()
)
_ONLY_AFTER_PARAMETERS = frozenset({b"override", b"final", b"throw", b"try"})
# C programs may use these as names.
_ONLY_IN_CPP = frozenset(b"class virtual explicit friend mutable typename".split())

_match_token = re.compile(
    rb"\s*+(?:((?:::\s*|~\s*)?)(" + WORD + rb')|(&&|[*&^]|\.\.\.)|("[^"]*")|(\S))'
).match
_match_next_part = re.compile(
    rb"(?:::|(?<=>)\s+::|\s+::(?=\s)|[ \t]*\n\s*::)\s*(?:template\s+)?(?:(\*)|((?:~\s*)?" + WORD + rb"))"
).match
_match_operator = re.compile(
    rb'\s*(?:\(\s*\)|\[\s*\]|[-+*/%^&|~!=<>,]+?(?=\s*(?:<[^()]*>\s*)?\()|""\s*\w+|(?<=\s)[\w:][^()]*?(?=\s*\())'
).match
_match_inner_declarator = compile_possessive(
    rb"\(\s*(?:(?:\(\s*+)*+[*&^]|[\w:<>, ]+::\s*\*|(?:\w+\s*\*?\s*)?(?<!\w)" + WORD + rb"\s*\)\s*\()"
).match
match_suffix = re.compile(rb"\s*+(?:\(|\[(?!\[))").match
_match_returned = re.compile(rb"(?s).*?(?=\s+(?:override|final|requires|try)\b|\s*\Z)").match
_match_name_ending = re.compile(rb"\s*(?:[\[),]|\Z)").match


def tokenize(head: bytes, attribute_macros: frozenset[bytes]) -> list[Token] | None:
    """The pieces of a head, or None if it holds something that no declaration can."""
    tokens: list[Token] = []
    at = 0
    while match := _match_token(head, at):
        at = match.end()
        token: Token | None
        if match[2]:
            if match[2] == b"requires" and _follows_parameters(tokens):
                break
            token = _word(head, match, tokens, attribute_macros)
        elif match[3]:
            token = Token(Kind.MARK, match.start(3), at, match[3])
        elif match[4]:
            continue  # the language in `extern "C"`
        else:
            token = _punctuation(head, match.start(5), tokens)
        if token is None or len(tokens) == MOST_TOKENS:
            return None
        tokens.append(token)
        at = token.end
    return tokens


def _follows_parameters(tokens: list[Token]) -> bool:
    return any(
        token.kind == Kind.ARGUMENTS and (previous.kind != Kind.NAME or not _is_attribute(previous.text))
        for previous, token in pairwise(tokens)
    )


def _is_attribute(word: bytes) -> bool:
    return word.isupper() and b"_" in word


def _word(
    head: bytes, match: re.Match[bytes], before: list[Token], attribute_macros: frozenset[bytes]
) -> Token | None:
    word = match[2]
    start, end = match.span(2)
    if word in STATEMENT_WORDS:
        return None
    kind = KEYWORDS.get(word)
    if word in attribute_macros or (word in _ONLY_AFTER_PARAMETERS and _follows_parameters(before)):
        kind = Kind.SPECIFIER
    elif word in _ONLY_IN_CPP and before:
        previous = before[-1].text
        if previous in (b"struct", b"union") or (previous != b"enum" and _match_name_ending(head, end)):
            kind = None
    if kind is None:
        return _name(head, match.start(1), start if b":" in match[1] else match.start(1), end)
    if kind == Kind.TYPEOF or word in _TAKES_ARGUMENTS or word in attribute_macros:
        arguments = match_parens(head, end if word in attribute_macros else skip_space(head, end))
        if arguments:
            end = arguments.end()
            if kind == Kind.TYPEOF:
                end = _name(head, start, start, end).end
        elif kind == Kind.TYPEOF:
            kind = Kind.SPECIFIER  # `_Atomic int`
    return Token(kind, start, end, word)


def _name(head: bytes, start: int, part_start: int, end: int) -> Token:
    """Extends a first word over template arguments, further words and an operator's symbol."""
    parts = []
    while True:
        if head[part_start:end] == b"operator" and (symbol := _match_operator(head, end)):
            end = symbol.end()
        parts.append((part_start, end))
        if arguments := match_angles(head, skip_space(head, end)):
            end = arguments.end()
        following = _match_next_part(head, end)
        if following is None:
            return Token(Kind.NAME, start, end, head[start:end], tuple(parts))
        if following[1]:
            return Token(Kind.MARK, start, following.end(), b"*")
        part_start, end = following.span(2)


def _punctuation(head: bytes, at: int, before: list[Token]) -> Token | None:
    mark = head[at : at + 1]
    if mark == b"(":
        group = match_parens(head, at)
        if group and _holds_declarator(head, at, group.end(), before):
            return Token(Kind.OPEN, at, at + 1, mark)
        return Token(Kind.ARGUMENTS, at, group.end(), group[0]) if group else None
    if mark == b")":
        return Token(Kind.CLOSE, at, at + 1, mark)
    if mark == b"[" and (group := match_squares(head, at)):
        if group[0].startswith(b"[["):
            return Token(Kind.SPECIFIER, at, group.end(), b"")
        return Token(Kind.INDEX, at, group.end(), group[0])
    if (
        head.startswith(b"->", at)
        and _follows_parameters(before)
        and (returned := _match_returned(head, at + 2))
    ):
        return Token(Kind.RETURNS, at, returned.end(), returned[0])
    return None


def _holds_declarator(head: bytes, start: int, end: int, before: list[Token]) -> bool:
    """`Handler (*on_read)(int)` declares `on_read`, but `Guard lock(*mutex)` declares `lock`."""
    if not _match_inner_declarator(head, start):
        return False
    if not before or before[-1].kind not in (Kind.NAME, Kind.CLOSE):
        return True
    is_trailing_macro = before[-1].end == start and _follows_parameters(before)
    return not is_trailing_macro and match_suffix(head, end) is not None
