"""Turns the commands of Doxygen and Javadoc into plain text. What is no known command stays as written."""

import re

_LISTS = {
    "param": "Parameters",
    "tparam": "Template parameters",
    "retval": "Return values",
    **dict.fromkeys(("throw", "throws", "exception"), "Throws"),
}
_LABELS = {
    **dict.fromkeys(("return", "returns", "result"), "Returns"),
    **dict.fromkeys(("see", "sa"), "See also"),
    **dict.fromkeys(("remark", "remarks"), "Remark"),
    "pre": "Precondition",
    "post": "Postcondition",
    "todo": "To do",
    **{
        word: word.capitalize()
        for word in [
            "note",
            "warning",
            "attention",
            "deprecated",
            "since",
            "author",
            "bug",
            "invariant",
            "version",
            "example",
        ]
    },
}
_UNLABELLED = ("brief", "short", "details", "par")
_STRUCTURAL = [
    "file",
    "ingroup",
    "addtogroup",
    "defgroup",
    "name",
    "class",
    "struct",
    "fn",
    "def",
    "enum",
    "typedef",
    "var",
    "internal",
]

_COMMANDS = "|".join([*_LISTS, *_LABELS, *_UNLABELLED])
_COMMAND = re.compile(rf"\s*[@\\]({_COMMANDS})\b(?:\s*\[([inout, ]+)\])?:?\s*(.*)")
_BEFORE_COMMAND = re.compile(rf"(?<=\S)[ \t]++(?=[@\\](?:{_COMMANDS})\b)")
_STRUCTURE = re.compile(rf"\s*[@\\](?:[{{}}]\s*$|(?:{'|'.join(_STRUCTURAL)})\b)")
_OPENS_CODE = re.compile(r"\s*[@\\](?:code(?:\{[.\w]*\})?|verbatim)(?!\w)\s*")
_CLOSES_CODE = re.compile(r"[@\\]end(?:code|verbatim)\b")
_STYLE = re.compile(r"(?<![^\s(])[@\\](?:[abcep]|em|ref) +(?=\S)")
_BRACED = re.compile(r"\{@(?:code|link|linkplain|literal) +([^{}]*)\}")
_ITEM = re.compile(r"(\{[^{}]*\} +)?([^\s:]*):?\s*(?:- +)?(.*)")


def as_text(comment: str) -> str:
    if "@" not in comment and "\\" not in comment:
        return comment
    lines: list[str] = []
    open_list, margin, in_code = "", None, False
    for written in comment.split("\n"):
        opening = None if in_code else _OPENS_CODE.match(written)
        if in_code or opening:
            code, closings = _CLOSES_CODE.subn("", written[opening.end() if opening else 0 :])
            lines += [f"  {code}".rstrip()] if code.strip() or not (opening or closings) else []
            open_list, margin, in_code = "", None, not closings
            continue
        for line in _BEFORE_COMMAND.split(_STYLE.sub("", _BRACED.sub(r"\1", written))):
            command = _COMMAND.fullmatch(line)
            if command and command[1] in _LISTS:
                if open_list != _LISTS[command[1]]:
                    open_list = _LISTS[command[1]]
                    lines.append(f"{open_list}:")
                lines.append(_item(command[3], command[2]))
                margin = "    "
            elif command:
                label = _LABELS.get(command[1])
                lines.append(f"{label}: {command[3]}".rstrip() if label else command[3])
                open_list, margin = "", "  " if label else ""
            elif not line.strip():
                lines += [""] if lines and lines[-1] else []
                margin = None
            elif not _STRUCTURE.match(line):
                # A command's paragraph was indented to clear the command, which is gone.
                lines.append(line if margin is None else margin + line.strip())
                open_list = "" if margin is None else open_list
    return "\n".join(lines).strip()


def _item(text: str, direction: str | None) -> str:
    parts = _ITEM.match(text)
    assert parts is not None
    notes = ", ".join(filter(None, ((parts[1] or "").strip("{} "), direction)))
    name = f"{parts[2]} ({notes})" if notes else parts[2]
    return f"  {name}: {parts[3]}" if parts[3] else f"  {name}"
