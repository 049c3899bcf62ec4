"""The macros that a file can expand: its own, as they come and go, and those that other files supply."""

import functools
import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence

from xref.languages import rules
from xref.languages.cfamily.items.directives import Directives
from xref.languages.cfamily.items.shapes import Code
from xref.languages.cfamily.macros import FindMacro, Macro, read_macro
from xref.languages.lexical import mask
from xref.model.facts import Decl, SyntaxSettings
from xref.patterns import compile_possessive

LONGEST_DEFINITION = 64 * 1024
MOST_ARMS = 8
_LONGEST_HEAD = 2000

_TEMPLATE_HEAD = re.compile(rb"template\s*+<[^<>]*+>")
_search_boundary = re.compile(rb"[{};]").search
_search_ending = compile_possessive(rb"\)(?:\s|const|noexcept|override|final|&)*+\Z").search
_search_scope_word = re.compile(rb"\b(?:struct|class|union|enum|namespace)\b[^<>(*]*+\(").search
_read_supplied = functools.lru_cache(2048)(read_macro)


def brace_surplus(code: bytes) -> int:
    return code.count(b"{") - code.count(b"}")


def choose_arm(arms: Sequence[Macro]) -> Macro:
    """Of the definitions in the arms of an `#if`, the last, since that is the default. But a stub that
    switches a feature off gives way to the real thing, unless that needs a partner to close its braces."""
    last = arms[-1]
    if last.body or last.params is None:
        return last
    return next((arm for arm in reversed(arms) if arm.body and not brace_surplus(arm.body)), last)


def for_declarations(definition: bytes) -> Macro:
    """A macro with the bodies of the functions in it blanked. They declare nothing that is kept, and are most
    of the work of expanding."""
    macro = read_macro(definition)
    if b"{" not in macro.body:
        return macro
    code, body = Code(mask(macro.body, "cpp")), bytearray(macro.body)
    start = at = 0
    while mark := _search_boundary(code.text, at):
        at = mark.end()
        if (
            mark[0] == b"{"
            and _is_function_head(code.text[start : mark.start()])
            and (end := code.after(at - 1))
        ):
            body[at : end - 1] = b" " * (end - 1 - at)
            at = end
        start = at
    return Macro(macro.name, macro.params, bytes(body))


def _is_function_head(head: bytes) -> bool:
    """A lone call does not count, since it may be a macro for the head of a class."""
    if len(head) > _LONGEST_HEAD or not _search_ending(head):
        return False
    before = _TEMPLATE_HEAD.sub(b"", head).partition(b"(")[0]
    return len(before.replace(b"##", b" ").split()) > 1 + before.count(b"##") and not _search_scope_word(head)


def definition_of(macro: Macro) -> bytes:
    """The text that `read_macro` reads, spelled so that layout and comments make no difference."""
    params = "" if macro.params is None else f"({','.join(macro.params)})"
    return b" ".join([f"{macro.name}{params}".encode(), *macro.body.split()])


def by_name(definitions: Iterable[bytes]) -> dict[str, Macro]:
    return {macro.name: macro for macro in map(_read_supplied, definitions)}


class KnownMacros:
    def __init__(
        self, text: bytes, directives: Directives, supplied: Iterable[bytes], settings: SyntaxSettings
    ) -> None:
        self.supplied = by_name(supplied)
        self._text = text
        self._directives = directives
        self._settings = settings
        self._read: dict[int, Macro] = {}
        self._places: dict[Macro, int] = {}

    @functools.cached_property
    def _own(self) -> dict[str, list[Decl]]:
        own: dict[str, list[Decl]] = {}
        for macro in self._directives.macros:
            own.setdefault(macro.name, []).append(macro)
        return own

    def finder(self, offset: int, overriding: dict[str, Macro] | None = None) -> FindMacro:
        """Finds the macros in force at an offset. One that a rule describes is left to the rule."""

        def find(name: str) -> Macro | None:
            macro = (overriding or {}).get(name) or self.own(name, offset) or self.supplied.get(name)
            return None if macro is None or rules.describes(name, self._settings) else macro

        return find

    def may_have(self, name: str) -> bool:
        return name in self.supplied or name in self._own

    def own(self, name: str, offset: int) -> Macro | None:
        decls = self._own.get(name)
        if decls is None:
            return None
        index = bisect_right(decls, offset, key=lambda decl: decl.offset)
        undefined = self._directives.undefined_at
        arms = [
            self._macro(decl)
            for decl in decls[max(index - MOST_ARMS, 0) : index]
            if undefined.get(decl.offset, offset) >= offset and decl.end - decl.offset <= LONGEST_DEFINITION
        ]
        return choose_arm(arms) if arms else None

    def body_offset(self, macro: Macro) -> int | None:
        """Where the body of a macro starts in this file; None for one of another file."""
        return self._places.get(macro)

    def _macro(self, decl: Decl) -> Macro:
        if decl.offset not in self._read:
            self._read[decl.offset] = for_declarations(self._text[decl.offset : decl.end])
        macro = self._read[decl.offset]
        end = decl.offset + len(self._text[decl.offset : decl.end].rstrip(b" \t\n\\"))
        self._places[macro] = max(end - len(macro.body), decl.offset)
        return macro
