"""Reading brackets, arguments and names in masked text, where no parse tree is at hand.

Every scan gives up after `REACH` bytes, so that unbalanced source cannot make a file cost quadratic time.
"""

import re
from collections.abc import Iterable, Iterator

Span = tuple[int, int]

REACH = 16 * 1024
_TEMPLATE_REACH = 2048
_MOST_UNCLOSED = 8
_SPACE = b" \t\n\r\f\\"
WORD_BYTES = b"$0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ_abcdefghijklmnopqrstuvwxyz" + bytes(range(128, 256))
WORD = rb"[A-Za-z_$\x80-\xff][\w$\x80-\xff]*+"
"""A name as C compilers take it."""

_match_blank = re.compile(rb"[\s\\]*+").match
_BRACKET = re.compile(rb"[()\[\]{}]")
_ARGUMENT_MARK = re.compile(rb"[()\[\]{},<]")
_TEMPLATE_MARK = re.compile(rb"->|&&(?!\s*[>,.])|\|\||<[<=]|[<>()\[\];{}]")
_QUALIFIED = re.compile(rb"(?:::\s*)?(?:template\s+)?((?!\d)[\w\x80-\xff]+(?:\s*##\s*\w+)*)")
_NULLS = (b"nullptr", b"NULL")


def skip_space(masked: bytes, at: int) -> int:
    """The first offset from `at` that holds neither white space nor a line continuation."""
    blank = _match_blank(masked, at)
    return blank.end() if blank else at


def skip_space_back(masked: bytes, at: int) -> int:
    """Where the last token before `at` ends."""
    while at > 0 and masked[at - 1] in _SPACE:
        at -= 1
    return at


def word_start(masked: bytes, end: int) -> int:
    """Where the word that ends at `end` starts; `end` itself if there is none."""
    while end > 0 and masked[end - 1] in WORD_BYTES:
        end -= 1
    return end


def word_before(masked: bytes, at: int) -> bytes:
    end = skip_space_back(masked, at)
    return masked[word_start(masked, end) : end]


def after_brackets(masked: bytes, opening: int) -> int | None:
    """The offset past the bracket that closes the one at `opening`."""
    depth = 0
    for mark in _BRACKET.finditer(masked, opening, opening + REACH):
        depth += 1 if mark[0] in b"([{" else -1
        if depth == 0:
            return mark.end()
    return None


def before_brackets(masked: bytes, end: int) -> int | None:
    """The offset of the bracket that opens the one just before `end`."""
    depth = 0
    for at in range(end - 1, max(end - _TEMPLATE_REACH, 0) - 1, -1):
        if masked[at] in b")]}":
            depth += 1
        elif masked[at] in b"([{":
            depth -= 1
            if depth == 0:
                return at
    return None


def enclosing_bracket(masked: bytes, at: int) -> int | None:
    """The offset of the innermost `(` that is open at `at`, within one statement."""
    limit = max(at - _TEMPLATE_REACH, 0)
    while (at := at - 1) >= limit and masked[at] not in b";[{":
        if masked[at] == ord("("):
            return at
        if masked[at] in b")]}":
            at = before_brackets(masked, at + 1) or 0
    return None


def after_template_arguments(masked: bytes, opening: int) -> int | None:
    """The offset past the `>` that closes the `<` at `opening`; None if that reads as a comparison."""
    depth, at = 0, opening
    while mark := _TEMPLATE_MARK.search(masked, at, opening + _TEMPLATE_REACH):
        token, at = mark[0], mark.end()
        if token == b"<":
            depth += 1
        elif token == b">":
            depth -= 1
            if depth == 0:
                return at
        elif token in (b"(", b"["):
            if (closed := after_brackets(masked, mark.start())) is None:
                return None
            at = closed
        elif depth == 0 or token not in (b"->", b"<<"):
            return None
    return None


def before_template_arguments(masked: bytes, end: int) -> int | None:
    """The offset of the `<` that opens the `>` just before `end`."""
    depth, at = 0, end
    while at > max(end - _TEMPLATE_REACH, 0):
        at -= 1
        char = masked[at : at + 1]
        if char in b")]}":
            if (opened := before_brackets(masked, at + 1)) is None:
                return None
            at = opened
        elif char in b"([{;":
            return None
        elif masked[at - 1 : at + 1] in (b"->", b"<<", b"<="):
            at -= 1
        elif char == b">":
            depth += 1
        elif char == b"<":
            depth -= 1
            if depth == 0:
                return at
    return None


def arguments(masked: bytes, opening: int, most: int | None = None) -> list[Span]:
    """The arguments in the brackets that open at `opening`, untrimmed; none if the brackets stay open.

    Commas between template arguments do not split. With `most`, reading stops after that many.
    """
    spans: list[Span] = []
    if opening < 0:
        return spans
    depth, start, at = 0, opening + 1, opening + 1
    while mark := _ARGUMENT_MARK.search(masked, at, opening + REACH):
        token, at = mark[0], mark.end()
        if token == b"<":
            if (
                depth == 0
                and masked[at - 2] in WORD_BYTES
                and masked.find(b">", at, at + _TEMPLATE_REACH) >= 0
            ):
                at = after_template_arguments(masked, mark.start()) or at
        elif token in b"([{":
            depth += 1
        elif depth:
            depth -= token != b","
        else:
            spans.append((start, mark.start()))
            if token != b"," or len(spans) == most:
                return spans
            start = at
    return []


def calls(masked: bytes, heads: Iterable[Span]) -> Iterator[tuple[int, int, list[Span]]]:
    """Adds the arguments to each call, given in file order by its start and its opening bracket.

    To read no text twice, it skips calls inside another's arguments, and stops after a few unclosed ones.
    """
    read_to = unclosed = 0
    for start, opening in heads:
        if start < read_to:
            continue
        if given := arguments(masked, opening):
            read_to = given[-1][1]
            yield start, opening, given
        elif (unclosed := unclosed + 1) == _MOST_UNCLOSED:
            return


def named_function(masked: bytes, start: int, end: int) -> tuple[int, Span] | None:
    """The function that an expression stands for: where its qualifier starts, and the span of its name.

    It sees through `&`, brackets, casts, template arguments and wrappers such as `HIP_KERNEL_NAME(...)`.
    """
    for _ in range(16):
        start, end = skip_space(masked, start), skip_space_back(masked, end)
        if start >= end:
            return None
        if masked[start] in b"&*":
            start += 1
        elif masked[start] == ord("("):
            closed = after_brackets(masked, start) or end
            start, end = (start + 1, end - 1) if closed >= end else (closed, end)
        elif (read := _qualified_name(masked, start, end)) is None:
            return None
        else:
            name, after = read
            if after >= end:
                return None if masked[name[0] : name[1]] in _NULLS else (start, name)
            if masked[after] != ord("(") or after_brackets(masked, after) != end:
                return None
            start = after
    return None


def _qualified_name(masked: bytes, at: int, end: int) -> tuple[Span, int] | None:
    """The span of the last name in `a::b<T>::c<U>`, and where the next token starts."""
    while part := _QUALIFIED.match(masked, at, end):
        at = skip_space(masked, part.end())
        if masked.startswith(b"<", at):
            at = skip_space(masked, after_template_arguments(masked, at) or at)
        if not masked.startswith(b"::", at):
            return part.span(1), at
    return None


def in_directive(masked: bytes, at: int) -> bool:
    """Whether an offset lies in a preprocessor directive, continued lines included."""
    limit = max(at - REACH, 0)
    start = masked.rfind(b"\n", limit, at) + 1
    while start > limit + 1 and masked[start - 2] == ord("\\"):
        start = masked.rfind(b"\n", limit, start - 1) + 1
    if start <= limit and limit:
        return masked.find(b"\\\n", limit, at) >= 0
    return masked[start : min(at, start + 200)].lstrip().startswith(b"#")


def one_line(text: bytes, masked: bytes, start: int, end: int) -> str:
    """A stretch of code on one line, with its literals and without its comments."""
    pieces = re.split(rb"""("[^"]*"|'[^']*')""", masked[start:end])
    for number, piece in enumerate(pieces):
        if number % 2 and not piece[1:-1].strip():
            pieces[number] = text[start : start + len(piece)]
        start += len(piece)
    return " ".join(b"".join(pieces).replace(b"\\\n", b" ").decode(errors="replace").split())
