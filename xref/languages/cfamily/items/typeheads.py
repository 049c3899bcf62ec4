"""Reads the head of a class, struct, union or enum."""

import re

from msgspec import Struct

from xref.languages.cfamily.items.blanking import macro_likeness, specifier_names, write_name
from xref.languages.cfamily.items.declarators import read_name, template_arguments
from xref.languages.cfamily.items.grammar import parse_fragment, remembered
from xref.languages.cfamily.items.shapes import PARENS, Code, any_run, tidy
from xref.languages.cfamily.items.tokens import Kind, Token, tokenize

# A quick test that rules out most heads: the keyword is outside parentheses, and no declarator follows.
may_introduce_type = re.compile(
    any_run(rb"[^\w(]++", rb"(?!(?:struct|class|union|enum)\b)\w++", PARENS)
    + rb"\w++(?!\s++\w++\s*+[*&]|\s++(?!class|struct)[a-z][a-z0-9_]*+\s++(?!final)[a-z])"
).match
_ACCESS = re.compile(rb"\b(?:public|protected|private|virtual|typename)\b|\.\.\.\s*\Z")


class TypeHead(Struct, frozen=True, gc=False):
    kind: str
    name: str
    """Empty if the type is anonymous."""
    offset: int
    qualifier: str
    specifiers: tuple[str, ...]
    """Those of the type itself."""
    outer_specifiers: tuple[str, ...]
    """Those before the keyword, such as `static` and `typedef`, which belong to the names after the body."""
    arguments: tuple[str, ...] = ()
    """As for a `Declarator`."""
    may_be_object: bool = False
    """As `struct MeshExport Grid` may, or a function as `enum Kind NAME(int)` may. What follows tells."""


@remembered
def read_type_head(head: bytes, attribute_macros: frozenset[bytes]) -> TypeHead | None:
    """The type that `head` introduces, or None if it only mentions one, as `struct node *next` does."""
    tokens = tokenize(head, attribute_macros) or []
    tag = next((i for i, token in enumerate(tokens) if token.kind == Kind.TAG), None)
    if tag is None or any(token.kind not in _BEFORE_TAG for token in tokens[:tag]):
        return None
    keyword, rest = tokens[tag], tokens[tag + 1 :]
    specifiers = []
    if rest and rest[0].kind == Kind.TAG:
        specifiers.append(b"scoped")
        rest = rest[1:]
    if len(rest) > 1 and rest[-1].text == b"final":
        specifiers.append(rest.pop().text)
    # In `enum Kind OF_TYPE(int)` the macro stands for the underlying type, unless this is a function's head.
    has_trailer = keyword.text == b"enum" and [token.kind for token in rest] == _WITH_TRAILER
    has_trailer = has_trailer and bool(macro_likeness(rest[1].text))
    names = rest[:1] if has_trailer else _candidate_names(rest)
    if names is None:
        return None
    name = min(reversed(names), key=lambda token: macro_likeness(token.text), default=None)
    specifiers += [t.text for t in rest if t is not name and t.kind != Kind.ARGUMENTS]
    outer = specifier_names([t.text for t in tokens[:tag] if t.kind != Kind.ARGUMENTS])
    kind = keyword.text.decode()
    if name is None:
        return TypeHead(kind, "", keyword.start, "", specifier_names(specifiers), outer)

    if name.text.endswith(b">"):
        specifiers.append(b"specialization")
    source = bytearray(b" " * len(head))
    source[keyword.start : keyword.end] = keyword.text
    write_name(source, head, name)
    node = parse_fragment(bytes(source) + b"{};")
    name_node = node and node.child_by_field_name("name")
    if name_node is None:
        return None
    qualifier, word, offset = read_name(name_node, head, 0)
    may_be_object = has_trailer or sum(not macro_likeness(each.text) for each in names) > 1
    arguments = template_arguments(name, head)
    return TypeHead(
        kind, word, offset, qualifier, specifier_names(specifiers), outer, arguments, may_be_object
    )


_WITH_TRAILER = [Kind.NAME, Kind.NAME, Kind.ARGUMENTS]
_BEFORE_TAG = (Kind.SPECIFIER, Kind.QUALIFIER, Kind.NAME, Kind.ARGUMENTS)


def _candidate_names(tokens: list[Token]) -> list[Token] | None:
    """The words after the keyword that could be the name, or None if they hold a declarator as well."""
    names: list[Token] = []
    for token in tokens:
        if token.kind == Kind.NAME:
            names.append(token)
        elif token.kind == Kind.ARGUMENTS:
            # Only an attribute may be called here, and `struct tag NAME(...)` is a function.
            if not names or not all(macro_likeness(name.text) for name in names):
                return None
            names.pop()
        elif token.kind != Kind.SPECIFIER:
            return None
    ordinary = [name for name in names if not macro_likeness(name.text)]
    return names if len(ordinary) < 2 or (len(ordinary) == 2 and ordinary[0].text.isalnum()) else None


def read_bases(code: Code, start: int, end: int) -> tuple[str, ...]:
    """The base classes listed between two offsets, with their template arguments."""
    bases = []
    while start < end:
        stop = min(code.head_end(start), end)
        if base := tidy(_ACCESS.sub(b"", code.text[start:stop])):
            bases.append(base)
        start = stop + 1
    return tuple(bases)
