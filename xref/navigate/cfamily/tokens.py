"""Reads what stands around a name in masked text."""

import re
from typing import NamedTuple

from xref.syntax import brackets
from xref.syntax.brackets import Span, skip_space, skip_space_back, word_start


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


INTEGER_WORDS = word_set("char short int long signed unsigned wchar_t char8_t char16_t char32_t")
BUILTIN_WORDS = INTEGER_WORDS | {"void", "bool", "_Bool", "float", "double", "auto", "__auto_type"}
CASTS = word_set("static_cast dynamic_cast const_cast reinterpret_cast")
TAG_WORDS = frozenset({"struct", "class", "union", "enum"})
TYPE_OF = frozenset({"decltype", "typeof", "__typeof", "__typeof__"})
_STATEMENT_WORDS = word_set(
    """if else for while do switch case default return goto break continue catch try throw new delete
    sizeof alignof alignas _Alignof _Generic typeid noexcept static_assert _Static_assert requires
    const constexpr volatile mutable static extern inline typedef using namespace template typename
    operator struct union enum co_return co_await co_yield and or not asm __asm __asm__ __volatile__
    __attribute__ __declspec __launch_bounds__"""
)
KEYWORDS = BUILTIN_WORDS | CASTS | TYPE_OF | _STATEMENT_WORDS
# Without those of later standards, such as `bool` and `inline`, which C code defines for itself.
C_KEYWORDS = word_set(
    """auto break case char const continue default do double else enum extern float for goto if int long
    register return short signed sizeof static struct switch typedef union unsigned void volatile while"""
)

_LAUNCH = re.compile(rb"<<[ \t]?<[^;]{0,600}?>>[ \t]?>\s*(?=\()")
_OPENER_OR_CLOSER = re.compile(rb"[()\[\]{}]")
_LONGEST_INITIALISER = 64 * 1024


class Suffix(NamedTuple):
    """What follows a name."""

    template_arguments: list[Span] | None
    call: int | None
    """The offset of the bracket that opens the arguments."""
    is_qualifier: bool


def text_of(masked: bytes, start: int, end: int) -> str:
    return masked[start:end].decode(errors="replace").replace("\\\n", " ").strip()


def suffix_after(masked: bytes, end: int) -> Suffix:
    at, written = skip_space(masked, end), None
    if masked.startswith(b"<", at) and not masked.startswith((b"<<", b"<="), at):
        closed = brackets.after_template_arguments(masked, at)
        if closed is not None:
            written, at = split_list(masked, at + 1, closed - 1), skip_space(masked, closed)
    if launch := _LAUNCH.match(masked, at):
        at = launch.end()
    return Suffix(written, at if masked.startswith(b"(", at) else None, masked.startswith(b"::", at))


def split_list(masked: bytes, start: int, end: int) -> list[Span]:
    """The items between two offsets that commas separate."""
    spans = brackets.arguments(b"(" + masked[start:end] + b")", 0)
    return _without_blank(masked, [(start + first - 1, start + last - 1) for first, last in spans])


def arguments_at(masked: bytes, opening: int) -> list[Span] | None:
    """None if the brackets do not close."""
    spans = brackets.arguments(masked, opening)
    return _without_blank(masked, spans) if spans else None


def _without_blank(masked: bytes, spans: list[Span]) -> list[Span]:
    return [] if len(spans) == 1 and skip_space(masked, spans[0][0]) >= spans[0][1] else spans


def name_ending_at(masked: bytes, end: int) -> Span | None:
    """The name in a `name` or `name<arguments>` that ends at an offset."""
    if masked.endswith(b">", 0, end) and not masked.endswith(b"->", 0, end):
        opening = brackets.before_template_arguments(masked, end)
        if opening is None:
            return None
        end = skip_space_back(masked, opening)
    start = word_start(masked, end)
    return (start, end) if start < end and not masked[start : start + 1].isdigit() else None


def accessor_before(masked: bytes, start: int) -> tuple[bytes, int]:
    """The `.`, `->` or `::` before a name, if any, and where the token before that ends."""
    end = skip_space_back(masked, start)
    if masked.endswith(b"~", 0, end):
        end = skip_space_back(masked, end - 1)
    elif masked.endswith(b"template", 0, end):
        end = skip_space_back(masked, end - len(b"template"))
    for accessor in (b"::", b"->", b"."):
        if masked.endswith(accessor, 0, end) and not masked.endswith((b"..", b"-->"), 0, end):
            return accessor, skip_space_back(masked, end - len(accessor))
    return b"", end


def qualified_start(masked: bytes, start: int) -> int:
    """Where the `a::b<T>::c` starts whose last name starts at an offset."""
    while (before := accessor_before(masked, start))[0] == b"::":
        name = qualifier_ending_at(masked, before[1])
        if name is None:
            return masked.rfind(b"::", 0, start)
        start = name[0]
    return start


def qualifier_ending_at(masked: bytes, end: int) -> Span | None:
    """The name before a `::`. None where the `::` starts from the top level."""
    name = name_ending_at(masked, end)
    return None if name is None or text_of(masked, *name) in KEYWORDS else name


def enclosing_bracket(masked: bytes, offset: int) -> int | None:
    """The offset of the innermost bracket that is open at an offset."""
    depth, end = 0, offset
    while end > max(offset - _LONGEST_INITIALISER, 0):
        start = max(end - 512, 0)
        for mark in _OPENER_OR_CLOSER.finditer(masked[start:end][::-1]):
            depth += 1 if mark[0] in b")]}" else -1
            if depth < 0:
                return end - 1 - mark.start()
        end = start
    return None


def starts_member_initialiser(masked: bytes, start: int) -> bool:
    """Whether a name is the `a` or `b` in a constructor's `: a(x), b{y}`."""
    while masked.endswith(b",", 0, before := skip_space_back(masked, start)):
        before = skip_space_back(masked, before - 1)
        opening = (
            brackets.before_brackets(masked, before) if masked.endswith((b")", b"}"), 0, before) else None
        )
        name = None if opening is None else name_ending_at(masked, skip_space_back(masked, opening))
        if name is None:
            return False
        start = qualified_start(masked, name[0])
    return masked.endswith(b":", 0, before) and masked.endswith(
        (b")", b"noexcept"), 0, skip_space_back(masked, before - 1)
    )
