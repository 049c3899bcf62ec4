"""The signature and the doc comment of a declaration, cut from the text around it when they are asked for."""

import inspect
import re

from xref.languages.doxygen import as_text
from xref.languages.lexical import regions
from xref.model.facts import Decl
from xref.model.languages import C_FAMILY

_LONGEST_SIGNATURE = 600
_LONGEST_VALUE = 120
_LONGEST_DOC = 4000

_WITH_VALUE = frozenset({"variable", "field", "local", "enumerator", "constant", "macro"})
_WITH_DOC_COMMANDS = C_FAMILY | {"java", "javascript", "typescript", "tsx", "kotlin", "scala", "php"}
# Attributes and decorators may stand between a declaration and its comment.
_ATTRIBUTE_MARKS = (b"@", b"#[")
_LEADING_WORDS = re.compile(rb"\s*+(?:(?:export|default|pub|const|let|var|type)\s++)*")
_DOCSTRING = re.compile(rb"""(?s)[\s:]*+(?:#[^\n]*+\s*+)*[rRuU]?(\"\"\"|'''|"|')(.*?)(?:(?<!\\)\1|\Z)""")
_BLOCK_MARKS = re.compile(r"\A/\*+[!<]?<?|\*+/\Z")
_LINE_MARK = re.compile(r"\A\s*(?://+[!<]?<?|#+|--+|![!<>]*)")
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
    name_at = max(decl.offset - base, start)
    is_spelled = window.startswith((decl.name.encode(), b"{"), name_at)
    if decl.kind == "namespace" and decl.role == "definition" and not is_spelled:
        return f"namespace {decl.name}"  # A macro opens it.
    is_define = decl.kind == "macro" and window[start:name_at].lstrip().startswith(b"#")
    end = max((decl.end if is_define else decl.head_end) - base, name_at)
    before = _code(window[start:name_at], language)
    rest = _code(window[name_at:end], language)
    if decl.kind in _WITH_VALUE or decl.kind == "typedef":
        opening = before.find(b"{")
        if opening >= 0:  # `typedef struct { ... } Name`, whose name may lie past the window
            is_whole = name_at - start == len(before) and b"}" in before
            after = before[before.rfind(b"}") + 1 :] if is_whole else b" "
            before = before[:opening] + "{…}".encode() + after
            rest = rest or decl.name.encode()
    if decl.kind in _WITH_VALUE and len(_one_line(rest)) > _LONGEST_VALUE + len(decl.name):
        value_at = decl.head_end - base - name_at if decl.kind == "macro" else rest.find(b"=") + 1
        if value_at > 0:
            rest = rest[:value_at] + " …".encode()
    signature = _one_line(before + rest)
    return signature if len(signature) <= _LONGEST_SIGNATURE else signature[:_LONGEST_SIGNATURE] + "…"


def _code(text: bytes, language: str) -> bytes:
    """The start of the text, with its comments turned to spaces."""
    code = bytearray(text[: 8 * _LONGEST_SIGNATURE])
    for start, end in _comments(bytes(code), language):
        code[start:end] = b" " * (end - start)
    return bytes(code)


def _one_line(written: bytes) -> str:
    text = " ".join(written.replace(b"\\\n", b" ").decode(errors="replace").split())
    return text.replace("( ", "(").replace(" )", ")").replace(" ,", ",").rstrip("; ")


def _doc(window: bytes, start: int, base: int, decl: Decl, language: str) -> str:
    doc = ""
    if (
        language in ("python", "cython", "starlark")
        and decl.kind not in _WITH_VALUE
        and decl.head_end < decl.end
    ):
        docstring = _DOCSTRING.match(window, max(decl.head_end - base, 0), max(decl.end - base, 0))
        doc = inspect.cleandoc(docstring[2].decode(errors="replace")) if docstring else ""
    if not doc and decl.kind not in ("argument", "template_parameter"):
        doc = _comment_above(window[:start], language)
        if not doc and decl.line == decl.end_line:
            doc = _comment_beside(window, decl.end - base, language)
    doc = doc[:_LONGEST_DOC]
    return (as_text(doc) if language in _WITH_DOC_COMMANDS else doc).strip()


def _comment_above(before: bytes, language: str) -> str:
    """The comments that have their lines to themselves and end right above the declaration.

    It reads backwards, since the window may start in the middle of a comment or a string.
    """
    *lines, indent = before.split(b"\n")
    if not _LEADING_WORDS.fullmatch(indent):
        return ""
    while lines and language != "objc" and lines[-1].lstrip().startswith(_ATTRIBUTE_MARKS):
        lines.pop()
    run: list[bytes] = []
    if lines and lines[-1].rstrip().endswith(b"*/") and not lines[-1].lstrip().startswith(b"//"):
        while lines and b"/*" not in b"".join(run[-1:]):
            run.append(lines.pop())
        block = b"\n".join(reversed(run)).strip()
        return _without_marks([block]) if _comments(block, language) == [(0, len(block))] else ""
    while lines and _comments(line := lines.pop().strip(), language) == [(0, len(line))]:
        if line.startswith((b"/*", b"#!")):
            break
        run.append(line)
    return _without_marks(run[::-1])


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
