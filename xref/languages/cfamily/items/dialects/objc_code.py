"""Respells Objective-C's expressions and statements as C++.

    [box scale:2 by:x]      (box,$,    2 ,  x)
    @"text", @(x), @[a]     $, $(x), ${a}
    ^(int a) { ... }        [](int a) { ... }

`$` stands for a value of unknown type. The tree's builder knows a message by the `$` after its receiver.
"""

import re
from typing import NamedTuple

from xref.languages.brackets import WORD, WORD_BYTES, skip_space, skip_space_back, word_before, word_start
from xref.languages.cfamily.items.dialects.respelling import Respelling
from xref.languages.cfamily.items.shapes import PARENS, Code, find_words
from xref.patterns import compile_possessive

QUALIFIER = re.compile(
    rb"\b(?:_Nullable(?:_result)?|_Nonnull|_Null_unspecified|IBOutlet|IBInspectable|IB_DESIGNABLE|NS_NOESCAPE"
    rb"|NS_ASSUME_NONNULL_(?:BEGIN|END)|__(?:nullable|nonnull|null_unspecified|weak|strong|block|kindof|unused"
    rb"|autoreleasing|unsafe_unretained|bridge(?:_transfer|_retained)?))\b|\bIBOutletCollection\(\w*+\)"
)
_find_enums = re.compile(
    rb"(?:\btypedef\s++)?\b(?:NS|CF)_(?:CLOSED_|ERROR_)?(?:ENUM|OPTIONS)\s*+\([\w\s]++(?:,\s*+(\w++)\s*+)?\)"
).finditer
_find_marked = compile_possessive(
    rb'@(?:(?P<string>"[^"]*+"(?:\s*+@?"[^"]*+")*+)|(?P<dropped>(?:finally|autoreleasepool)\b)'
    rb"|(?P<kept>(?:try|catch|throw)\b)|(?P<lock>synchronized\b)"
    rb"|(?P<query>selector|protocol|encode|available)\s*+(?P<inside>" + PARENS + rb"))?"
).finditer
_find_loops = re.compile(
    rb"\bfor\s*+\([^;(){}]{1,300}?[\s*]\w++\s++(in)\b|\bfor\s*+\(\s*+\w++\s++(in)\b"
).finditer
_find_blocks = re.compile(
    rb"\^\s*+(?P<result>[A-Za-z_][\w\s*<>,]{0,200}+)?(?P<parameters>" + PARENS + rb")?\s*+\{"
).finditer
_find_block_pointers = re.compile(rb"\(\s*+(\^)(?=[\w\s]*+\)\s*+\()").finditer
_find_marks = re.compile(rb"::|[\[\](){}?:]").finditer
_is_bracketed = re.compile(rb"\s*+" + PARENS + rb"\s*+").fullmatch
_match_word = re.compile(WORD).match
_OPENERS = {ord("]"): ord("["), ord(")"): ord("("), ord("}"): ord("{")}
_OPERAND_ENDS = frozenset(WORD_BYTES + b")]}\"'")
_OPERATOR_WORDS = frozenset(b"sizeof new return else in do case".split())
_MOST_UNCLOSED = 4


class Message(NamedTuple):
    selector: str
    offset: int
    """That of the selector's first word."""
    receiver: tuple[int, int] | None
    """None in `@selector(...)`."""


class _Bracket:
    def __init__(self, start: int) -> None:
        self.start = start
        self.colons: list[int] = []
        self.questions = 0


class ObjectiveCode(Respelling):
    def __init__(self, written: bytes) -> None:
        super().__init__(written)
        self.messages: dict[int, Message] = {}
        """By the offset of each word of the selector."""
        self.markers: dict[int, Message] = {}
        """By the offset of the `$` that stands for the selector."""

    def respell_code(self) -> None:
        """It reads the draft, from which the heads of classes and methods are gone."""
        for qualifier in QUALIFIER.finditer(self.written):
            self.put(*qualifier.span())
        for enum in _find_enums(self.written):
            name = enum.span(1) if enum[1] else (enum.end(), enum.end())
            self.put(enum.start(), name[0], b"enum")
            self.put(name[1], enum.end())
        for loop in _find_loops(bytes(self.draft)):
            self.put(*loop.span(loop.lastindex or 0), b":")
        before = bytes(self.draft)
        for marked in _find_marked(before):
            self._marked(marked)
        self._brackets(bytes(self.draft), before)
        self._blocks(bytes(self.draft))

    def _marked(self, marked: re.Match[bytes]) -> None:
        start, end = marked.span()
        if marked["kept"]:
            self.put(start, start + 1)
        else:
            self.put(start, end, b"" if marked["dropped"] else b"if" if marked["lock"] else b"$")
        if marked["query"] == b"selector" and (
            words := list(find_words(marked.string, *marked.span("inside")))
        ):
            selector = b"".join(marked["inside"][1:-1].split()).decode(errors="replace")
            message = Message(selector, words[0].start(), None)
            self.messages.update((word.start(), message) for word in words)

    def _brackets(self, code: bytes, before: bytes) -> None:
        """`before` still has each `@`."""
        waiting: list[_Bracket] = []
        for mark in _find_marks(code):
            at, byte = mark.start(), code[mark.start()]
            if byte in b"[({":
                waiting.append(_Bracket(at))
            elif byte in _OPENERS:
                near = range(len(waiting) - 1, max(len(waiting) - _MOST_UNCLOSED, 0) - 1, -1)
                depth = next((n for n in near if code[waiting[n].start] == _OPENERS[byte]), None)
                if depth is not None:
                    self._close(code, waiting[depth], at, before.endswith(b"@", 0, waiting[depth].start))
                    del waiting[depth:]
            elif waiting and byte == ord("?"):
                waiting[-1].questions += 1
            elif waiting and mark[0] == b":":
                if waiting[-1].questions:
                    waiting[-1].questions -= 1
                else:
                    waiting[-1].colons.append(at)

    def _close(self, code: bytes, bracket: _Bracket, end: int, is_literal: bool) -> None:
        if is_literal and code[end] != ord(")"):
            self.draft[bracket.start], self.draft[end] = b"{}"
            for colon in bracket.colons:
                self.draft[colon] = ord(",")
        elif code[end] == ord("]"):
            self._message(code, bracket.start, bracket.colons, end)

    def _message(self, code: bytes, start: int, colons: list[int], end: int) -> None:
        words = [_selector_word(code, at) for at in colons or [end]]
        first, first_end = words[0]
        is_cast = _is_bracketed(code, start + 1, first) and _follows_operand(code, start)  # `a[(int)b]`
        if first == first_end or is_cast:
            return
        selector = b"".join(code[slice(*word)] + b":" * bool(colons) for word in words)
        message = Message(selector.decode(errors="replace"), first, (start + 1, first))
        self.messages.update((at, message) for at, after in words if at < after)
        self.draft[start], self.draft[end] = b"()"
        for (at, _), colon in zip(words[1:], colons[1:], strict=True):
            self.put(at, colon + 1, b",")
        comma = first - code[first - 1 : first].isspace()
        stop, marker = (colons[0] + 1, b",$,") if colons else (end, b",$")
        self.put(comma, stop, marker if len(marker) <= stop - comma else marker[2:])
        self.markers[comma + 1] = message

    def _blocks(self, code: bytes) -> None:
        for pointer in _find_block_pointers(code):
            self.put(*pointer.span(1), b"*")
        for block in _find_blocks(code):
            start, brace = block.start(), block.end() - 1
            if _follows_operand(code, start) and not code.endswith(b")", 0, skip_space_back(code, start)):
                continue
            head_end = block.start("parameters") if block["parameters"] else brace
            start -= head_end - start < 2 and code[start - 1 : start].isspace()
            self.put(start, head_end, b"[]")
            if head_end - start < 2 and block["parameters"]:  # With no room, they become the body's locals.
                end = block.end("parameters")
                for at, item in Code(block["parameters"]).items(1, end - head_end - 1):
                    self.draft[min(skip_space(code, head_end + at + len(item)), end - 1)] = ord(";")
                self.draft[head_end], self.draft[brace] = b"{ "


def _follows_operand(code: bytes, at: int) -> bool:
    before = skip_space_back(code, at)
    return before > 0 and code[before - 1] in _OPERAND_ENDS and word_before(code, at) not in _OPERATOR_WORDS


def _selector_word(code: bytes, stop: int) -> tuple[int, int]:
    """The word before a colon or the closing bracket, if it follows an operand. Else nothing, at `stop`."""
    end = skip_space_back(code, stop)
    start = word_start(code, end)
    is_word = _match_word(code, start, end) is not None
    is_generic = code.endswith(b"*>", 0, skip_space_back(code, start))  # `[NSArray<Box *> new]`
    return (start, end) if is_word and (_follows_operand(code, start) or is_generic) else (stop, stop)
