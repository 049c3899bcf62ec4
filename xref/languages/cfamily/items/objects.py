"""Splits one statement into the names it declares: `int a = 1, *b, c[2];` has three."""

import re

from msgspec import Struct, structs

from xref.languages.brackets import WORD, skip_space
from xref.languages.cfamily.items.declarators import Declarator
from xref.languages.cfamily.items.shapes import Code, tidy
from xref.languages.cfamily.items.sharing import read_declarator
from xref.model.facts import Decl

# Stands in for the type in a later declarator, which is then read like any other head.
_STAND_IN = b"int "

_match_using = re.compile(
    rb"using\s++(?:(namespace|enum)\s++|typename\s++)?"
    rb"((?:\s*+[^\s;={}]|(?<=operator)\s*+=++|(?<=operator[^\w\s])=)+?)"
    rb"(?:\s*+\[\[[^;={}]*+)?(?:(?<!operator)\s*+=([^;]++))?\s*+;"
    rb"|namespace\s++(" + WORD + rb")\s*+=([^;{}]*+);"
).match
_search_last_name = re.compile(rb"(?:operator\b.*|" + WORD + rb")(?=(?:\.\.\.)?\Z)").search
_match_word = re.compile(WORD).match
_LONGEST_USING = 4000


class Declared(Struct, gc=False):
    """A declarator in its place in the file."""

    declarator: Declarator
    base: int
    """The offset in the file that the declarator's offsets count from."""
    head_end: int
    end: int
    """Past the initialiser, if there is one."""


class Using(Struct, gc=False):
    name: str
    offset: int
    kind: str
    role: str
    target: str
    end: int

    def describe(self, decl: Decl) -> None:
        decl.role = self.role
        if self.role == "alias":
            decl.target = self.target
        else:
            decl.type = self.target


def read_declarators(
    code: Code, first: Declarator, start: int, stop: int, attribute_macros: frozenset[bytes]
) -> tuple[list[Declared], int]:
    """All that a statement declares, given its first head from `start` to `stop`; and where it stops."""
    text = code.text
    end = stop if text[stop : stop + 1] in b";," else code.item_end(stop)
    found = [Declared(first, start, stop, end)]
    if text[end : end + 1] == b",":
        more, end = read_later_declarators(code, end + 1, first.base_type, first.specifiers, attribute_macros)
        found += more
    return found, end


def read_later_declarators(
    code: Code, start: int, base_type: str, specifiers: tuple[str, ...], attribute_macros: frozenset[bytes]
) -> tuple[list[Declared], int]:
    """The declarators from `start` on, which share a type given earlier; and where they stop."""
    found: list[Declared] = []
    while True:
        start = skip_space(code.text, start)
        stop = code.head_end(start)
        head = code.text[start:stop].rstrip()
        later = read_declarator(_STAND_IN + head, attribute_macros) if head else None
        if head and (later is None or later.base_type.removeprefix("const ") != "int"):
            return found, start
        end = code.item_end(stop)
        if later and later.name:
            later = structs.replace(
                later,
                base_type=base_type,
                type=base_type + later.type.partition("int")[2],
                specifiers=specifiers + later.specifiers,
            )
            found.append(Declared(later, start - len(_STAND_IN), stop, end))
        if code.byte(end) != b",":
            return found, end
        start = end + 1


def read_using(code: Code, start: int) -> Using | None:
    """Reads any form of `using`, or a namespace alias."""
    match = _match_using(code.text, start, start + _LONGEST_USING)
    if match is None:
        return None
    end = match.end()
    if match[4]:
        return Using(tidy(match[4]), match.start(4), "namespace", "alias", tidy(match[5]), end)
    if match[1]:
        return Using("*", match.start(2), match[1].decode(), "alias", tidy(match[2]), end)
    if match[3] is not None:
        name = _match_word(code.text, match.start(2))
        target = tidy(match[3]).removeprefix("typename ")
        if b"{" in match[3]:
            end = min(code.item_end(match.start(3)) + 1, len(code.text))
            target = tidy(code.text[match.start(3) : end - 1]) if end < match.end() + 2 else ""
        return name and Using(tidy(name[0]), name.start(), "typedef", "definition", target, end)
    name = _search_last_name(code.text, max(match.start(2), match.end(2) - 200), match.end(2))
    return name and Using(tidy(name[0]), name.start(), "typedef", "alias", tidy(match[2]), end)
