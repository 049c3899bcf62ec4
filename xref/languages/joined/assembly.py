"""The labels of GNU as, NASM, MASM and armasm. The macros that make a label are rules."""

import re
from bisect import bisect_right

from xref.languages.joined.operands import may_add_underscores
from xref.languages.joined.spellings import UNDERSCORED
from xref.languages.roles import CALL_INSTRUCTIONS
from xref.languages.rules.common import set_positions
from xref.model.facts import JOINED, Decl, FileFacts, ScopeRange
from xref.patterns import compile_possessive

_NAME = rb"[A-Za-z_]\w*+"
_DATA = (
    rb"\.(?:byte|short|hword|word|long|int|quad|xword|octa|[248]byte|float|double|ascii|asciz|string|space"
    rb"|skip|zero|fill|incbin)|(?i:d[bwdq]|res[bwdq]|dc[bwdq]|times)"
)
_find_labels = re.compile(
    rb"(?m)^[ \t]*+[.$]?(" + _NAME + rb")(?:[ \t]*+::?(?![\w\[%(:])|[ \t]++(?i:(proc|function)|d[bwdq])\b)"
).finditer
_find_exports = re.compile(
    rb"(?m)(?:^|;)[ \t]*+(?:\.(?:globa?l|weak|weak_definition|private_extern)|(?i:global|public|export))"
    rb"[ \t]++([\w \t,]++)"
).finditer
_find_types = re.compile(rb"\.type[ \t]++(" + _NAME + rb")[ \t,]++[@%#]?(?i:(?:stt_)?(func|obj))").finditer
_find_common = re.compile(rb"(?m)^[ \t]*+\.comm[ \t]++(" + _NAME + rb")").finditer
_find_called = re.compile(rb"\b(?i:%b)[ \t]++(%b)" % (b"|".join(sorted(CALL_INSTRUCTIONS)), _NAME)).finditer
_find_ends = re.compile(
    rb"(?m)^[ \t]*+(?:\.size[ \t]++(\w++)|\w{0,40}END\w{0,40}+\([ \t]*+(\w++)|(\w++)[ \t]++(?i:endp)\b).*+"
).finditer
_match_joined_lines = compile_possessive(rb"(?:[^\n\\]++|\\.)++", re.DOTALL).match
_match_data = re.compile(rb":*+\s*+(?:" + _DATA + rb")\b").match


def add_labels(facts: FileFacts, text: bytes, masked: bytes) -> None:
    for decl in facts.decls:  # A rule's entry takes in the indented lines below it, which here are code.
        is_one_line = decl.kind in ("macro", "constant") and b"macro" not in text[decl.start : decl.offset]
        if is_one_line and (line := _match_joined_lines(text, decl.offset)):
            decl.end = line.end()
    ruled = [decl for decl in facts.decls if decl.kind in ("function", "variable") and decl.is_symbol]
    exported = {name for line in _find_exports(masked) for name in line[1].replace(b",", b" ").split()}
    exported.update(common[1] for common in _find_common(masked))
    exported.update(decl.name.encode() for decl in ruled if b"LOCAL" not in text[decl.start : decl.offset])
    labels = _labels(masked, exported, {decl.name.encode() for decl in ruled})
    is_underscored = may_add_underscores(masked)
    for decl in (*ruled, *labels):
        if _is_private(decl, masked):
            decl.specifiers = ("internal",)
            continue
        is_global = decl.name.encode() in exported and b"_L_LOCAL" not in text[decl.start : decl.head_end]
        # A label that seems internal is joined too, since an unknown macro may export it.
        decl.specifiers += (JOINED,) if is_global else (JOINED, "internal")
        if is_underscored and decl.name.startswith("_") and len(decl.name) > 1:
            decl.specifiers += (UNDERSCORED,)
    _extend(sorted((*ruled, *labels), key=lambda decl: decl.start), masked)
    facts.decls = set_positions(facts.decls + labels, text)
    facts.scopes = [
        ScopeRange(decl.start, decl.end, decl.name, decl.name, decl.line, True)
        for decl in facts.decls
        if decl.kind == "function" and decl.is_symbol and decl.end > decl.head_end
    ]


def _is_private(label: Decl, masked: bytes) -> bool:
    """The assembler keeps such a label as `.Lloop` to itself."""
    return masked.endswith((b".", b"$"), 0, label.offset)


def _labels(masked: bytes, exported: set[bytes], ruled: set[bytes]) -> list[Decl]:
    """Each is as long as its name and colon. One that is only jumped to has the kind `label`."""
    types = {typed[1]: typed[2].lower() for typed in _find_types(masked)}
    entered = exported | {call[1] for call in _find_called(masked)}
    labels = []
    for label in _find_labels(masked):
        name, (offset, name_end) = label[1], label.span(1)
        if types.get(name) == b"obj" or (name not in types and _match_data(masked, name_end)):
            kind = "variable"
        else:
            kind = "function" if name in entered or name in types or label[2] else "label"
        if masked.endswith((b".", b"$"), 0, offset):
            kind = "variable" if kind == "variable" else "label"
            labels.append(Decl(name.decode(), kind, 0, 0, 0, offset, offset - 1, label.end(), label.end()))
        elif name not in ruled:
            labels.append(Decl(name.decode(), kind, 0, 0, 0, offset, offset, label.end(), label.end()))
    for common in _find_common(masked):
        start, end = common.span()
        labels.append(Decl(common[1].decode(), "variable", 0, 0, 0, common.start(1), start, end, end))
    return labels


def _extend(decls: list[Decl], masked: bytes) -> None:
    """A function runs to the line that ends it, or else to the next function or variable."""
    ends: dict[str, list[int]] = {}
    for line in _find_ends(masked):
        ends.setdefault((line[1] or line[2] or line[3]).decode(), []).append(line.end())
    starts = [decl.start for decl in decls if decl.kind != "label" and not _is_private(decl, masked)]
    reach = ended = 0
    for decl in decls:
        if decl.kind == "label" and decl.start >= reach and not _is_private(decl, masked):
            decl.kind = "function"  # It stands in no function, so it starts one.
        if decl.kind == "function":
            own, following = ends.get(decl.name, []), bisect_right(starts, decl.start)
            if (at := bisect_right(own, decl.head_end)) < len(own):
                decl.end = ended = own[at]
            elif decl.start < ended:  # A further way into a function.
                decl.end = decl.head_end
            else:
                limit = starts[following] if following < len(starts) else len(masked)
                decl.end = decl.head_end + len(masked[decl.head_end : limit].rstrip())
            reach = max(reach, decl.end)
