"""The signature and the doc comment of a declaration, cut from the text around it when they are asked for."""

import inspect
import re

from xref.facts import Decl
from xref.syntax.lexical import regions

_LONGEST_SIGNATURE = 600
_LONGEST_VALUE = 120
_LONGEST_DOC = 4000

_WITH_VALUE = frozenset({"variable", "field", "local", "enumerator", "constant", "macro"})
# Attributes and decorators may stand between a declaration and its comment.
_ATTRIBUTE_LINES = re.compile(rb"(?:\s*+(?:@|#\[)[^\n]*+)*+[ \t]*+\n?[ \t]*+(?:(?:export|default|pub)\s++)*+")
_DOCSTRING = re.compile(rb"""(?s)[\s:]*+(?:#[^\n]*+\s*+)*+[rRuU]?(\"\"\"|'''|"|')(.*?)(?:(?<!\\)\1|\Z)""")
_BLOCK_MARKS = re.compile(r"\A/\*+[!<]?<?|\*+/\Z")
_LINE_MARK = re.compile(r"\A\s*(?://+[!<]?<?|#+|--+)")
_STAR_MARGIN = re.compile(r"(?m)^[ \t]*\*+(?= |$)")
_RULER = re.compile(r"(?m)^[ \t]*[-=*~/#_]{4,}[ \t]*$")

Span = tuple[int, int]


def describe(window: bytes, base: int, decl: Decl, language: str) -> tuple[str, str]:
    """The signature, on one line, and the doc comment without its marks. Either may be empty.

    `window` is the file's text from offset `base` on, and should hold a few KB on each side of `decl.start`.
    """
    start = max(decl.start - base, 0)
    return _signature(window, start, base, decl, language), _doc(window, start, base, decl, language)


def _comments(text: bytes, language: str) -> list[Span]:
    return [(start, end) for start, end, kind in regions(text, language) if kind == "comment"]


def _signature(window: bytes, start: int, base: int, decl: Decl, language: str) -> str:
    end = decl.end if decl.kind == "macro" else decl.head_end
    written = bytearray(window[start : max(end - base, start)][: 8 * _LONGEST_SIGNATURE])
    for first, last in _comments(bytes(written), language):
        written[first:last] = b" " * (last - first)
    name_end = max(decl.offset - base - start, 0) + len(decl.name)
    if decl.kind in _WITH_VALUE or decl.kind == "typedef":
        written = _without_type_body(written, decl.offset - base - start)
    signature = _one_line(written)
    if decl.kind in _WITH_VALUE and len(_one_line(written[name_end:])) > _LONGEST_VALUE:
        head_end = decl.head_end - base - start if decl.kind == "macro" else written.find(b"=", name_end) + 1
        if head_end > 0:
            signature = _one_line(written[:head_end]) + " …"
    return signature if len(signature) <= _LONGEST_SIGNATURE else signature[:_LONGEST_SIGNATURE] + "…"


def _without_type_body(written: bytearray, name_at: int) -> bytearray:
    """Shortens `typedef struct { ... } Name`, keeping offsets."""
    opening, closing = written.find(b"{", 0, name_at), written.rfind(b"}", 0, name_at)
    if 0 <= opening < closing - 3:
        written[opening + 1 : closing] = "…".encode().ljust(closing - opening - 1, b"\0")
    return written


def _one_line(written: bytearray) -> str:
    text = " ".join(written.replace(b"\\\n", b" ").replace(b"\0", b"").decode(errors="replace").split())
    return text.replace("( ", "(").replace(" )", ")").replace(" ,", ",").rstrip("; ")


def _doc(window: bytes, start: int, base: int, decl: Decl, language: str) -> str:
    doc = ""
    if language == "python" and decl.kind not in _WITH_VALUE and decl.head_end < decl.end:
        docstring = _DOCSTRING.match(window, max(decl.head_end - base, 0), max(decl.end - base, 0))
        doc = inspect.cleandoc(docstring[2].decode(errors="replace")) if docstring else ""
    if decl.kind not in ("argument", "template_parameter"):
        doc = (
            doc
            or _comment_above(window[:start], language)
            or _comment_beside(window, decl.end - base, language)
        )
    return doc[:_LONGEST_DOC].strip()


def _comment_above(before: bytes, language: str) -> str:
    """The run of comments that have their lines to themselves and end right above the declaration."""
    run: list[bytes] = []
    following = len(before)
    for start, end in reversed(_comments(before, language)):
        between = before[end:following]
        is_adjacent = _ATTRIBUTE_LINES.fullmatch(between) and b"\n\n" not in between
        if not is_adjacent or before[before.rfind(b"\n", 0, start) + 1 : start].strip():
            break
        run.insert(0, before[start:end])
        following = start
        if run[0].startswith(b"/*"):
            break
    return _without_marks(run)


def _comment_beside(window: bytes, end: int, language: str) -> str:
    """The comment after a declaration on its last line, as fields and enumerators often have."""
    rest = window[max(end, 0) : max(end, 0) + _LONGEST_DOC]
    for start, stop in _comments(rest, language)[:1]:
        if not rest[:start].strip(b" \t;,"):
            return _without_marks([rest[start:stop]])
    return ""


def _without_marks(comments: list[bytes]) -> str:
    lines = []
    for comment in comments:
        text = comment.decode(errors="replace").rstrip()
        if text.startswith("/*"):
            lines.append(inspect.cleandoc(_STAR_MARGIN.sub("", _BLOCK_MARKS.sub("", text))))
        else:
            lines += [_LINE_MARK.sub("", line).removeprefix(" ") for line in text.split("\n")]
    return _RULER.sub("", "\n".join(line.rstrip() for line in lines)).strip()
