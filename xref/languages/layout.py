"""Lays out C and C++ that has no lines of its own, such as a macro's expansion. Only white space changes."""

import re
from dataclasses import dataclass

from xref.patterns import compile_possessive

_INDENT = "  "
_DEEPEST_INDENT = 24
_TOKEN = compile_possessive(
    r"""(\s*+)((?:u8|[uUL])?R"([^\s()\\"]{0,16}+)\(.*?(?:\)\3"|\Z)"""
    r"""|"(?:[^"\\\n]|\\.)*+"?|\d(?:'\w|[\w.])*+|'(?:[^'\\\n]|\\.){1,16}+'|[\w$]++|::|\S)""",
    re.DOTALL,
)
_LABELS = frozenset({"case", "default", "public", "protected", "private"})
_TYPE_HEADS = frozenset({"struct", "class", "union", "enum"})
_AFTER_BLOCK = frozenset({";", ",", ")", "(", "]", ".", "else", "catch"})
_BEFORE_BODY = frozenset({")", "const", "noexcept", "override", "final", "else", "do", "try"})


@dataclass(slots=True)
class _Block:
    closed_by: int
    """The position of its closing brace."""
    head: list[str]
    """The statement that it is a part of, so far."""
    open_brackets: int


def laid_out(code: str) -> str:
    """A line for each statement, indented by its blocks. Braced lists stay on their line."""
    tokens = [(bool(found[1]), found[2]) for found in _TOKEN.finditer(code.rstrip())]
    texts = [text for _, text in tokens]
    block_ends, body_ends = _braces(texts)
    lines: list[list[str]] = []
    blocks: list[_Block] = []
    statement: list[str] = []
    open_brackets, starts_line = 0, True
    for position, (is_spaced, text) in enumerate(tokens):
        following = texts[position + 1] if position + 1 < len(texts) else ""
        closed = blocks.pop() if blocks and blocks[-1].closed_by == position else None
        if starts_line or closed:
            lines.append([_INDENT * min(len(blocks), _DEEPEST_INDENT)])
        elif (is_spaced and text not in ";,") or position in block_ends:
            lines[-1].append(" ")
        lines[-1].append(text)
        statement.append(text)
        if position in block_ends:
            blocks.append(_Block(block_ends[position], statement, open_brackets))
            open_brackets, starts_line = 0, True
        elif closed:
            statement, open_brackets = closed.head, closed.open_brackets
            starts_line = not open_brackets and not _goes_on(statement, following)
        else:
            open_brackets = max(open_brackets + (text in "([") - (text in ")]"), 0)
            is_last = text == ";" or (text == ":" and statement[0] in _LABELS and following != "{")
            is_last = is_last or (position in body_ends and not _goes_on(statement, following))
            starts_line = is_last and not open_brackets and following != ";"
        if starts_line:
            statement = []
    return "\n".join(map("".join, lines))


def _braces(texts: list[str]) -> tuple[dict[int, int], set[int]]:
    """Where each pair of braces that holds statements opens and closes, and where empty bodies close."""
    block_ends, body_ends = {}, set()
    opened: list[int] = []
    last_statement = -1
    for position, text in enumerate(texts):
        if text == "{":
            opened.append(position)
        elif text == ";":
            last_statement = position
        elif text == "}" and opened:
            start = opened.pop()
            if last_statement > start:
                block_ends[start] = position
            elif start and texts[start - 1] in _BEFORE_BODY:
                body_ends.add(position)
    # A macro may open a block that another one closes.
    return block_ends | dict.fromkeys(opened, len(texts)), body_ends


def _goes_on(statement: list[str], following: str) -> bool:
    """Whether what follows a closing brace belongs to the same statement."""
    if following == "while":
        return "do" in statement[-3:]
    is_type = "(" not in statement[:32] and not _TYPE_HEADS.isdisjoint(statement[:2])
    return following in _AFTER_BLOCK or is_type
