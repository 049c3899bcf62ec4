"""Reads the parts of a declaration from its syntax nodes, by conventions that the grammars share."""

from collections.abc import Iterator

from tree_sitter import Node

from xref.languages.regexes import compile_possessive

_BOUND_NAMES = frozenset(
    {"identifier", "shorthand_field_identifier", "shorthand_property_identifier_pattern"}
)
_PATTERN_GROUPS = frozenset({"pattern_list", "expression_list", "as_pattern_target", "tuple", "list"})
_NOT_BINDING_FIELDS = frozenset({"type", "key", "right", "condition"})

_NO_VALUES = frozenset(b"None True False null nil undefined true false func function lambda".split())

_LONGEST_TYPE = 200
_LONGEST_VALUE = 4000


def bracketed(depth: int) -> bytes:
    """A regex for a pair of brackets with up to `depth` more levels inside."""
    inner = b"|" + bracketed(depth - 1) if depth else b""
    return rb"[(\[{](?:[^()\[\]{}]++" + inner + rb")*+[)\]}]"


_NAME = rb"[A-Za-z_$\x80-\xff][\w$\x80-\xff]*+"
_VALUE_START = compile_possessive(rb"(?:(?:await|new|mut)\s++|[&*])*+(?!\$)(" + _NAME + rb")")
_VALUE_STEP = compile_possessive(
    rb"\s*+(?:(?:\??\.|::)\s*+(" + _NAME + rb")|(" + bracketed(5) + rb")|[?!]|(?:::)?<[\w\s,.:<&]*+>++)"
)
_TYPE_NAME = compile_possessive(rb"(?:[&*(\s]++|'\w++|(?:mut|dyn|const)\b)*+(?:\w++::)*+(" + _NAME + rb")")


def bound_names(pattern: Node) -> Iterator[Node]:
    """The names that a pattern such as `(a, [b, *rest])` binds, in order."""
    pending = [pattern]
    while pending:
        node = pending.pop()
        node_type = node.type
        if node_type in _BOUND_NAMES:
            yield node
        elif node_type.endswith("_pattern") or node_type in _PATTERN_GROUPS:
            children = list(enumerate(node.named_children[:1000]))
            pending.extend(
                child
                for number, child in reversed(children)
                if node.field_name_for_named_child(number) not in _NOT_BINDING_FIELDS
            )


def type_text(text: bytes, node: Node | None) -> str:
    """A type on one line, without the colon of an annotation."""
    if node is None:
        return ""
    start = node.start_byte
    written = text[start : min(node.end_byte, start + _LONGEST_TYPE)].decode(errors="replace")
    return " ".join(written.removeprefix(": ").split())


def bare_type_name(text: bytes, node: Node) -> tuple[int, int]:
    """Where `Pool` is in `&'a mut mem::Pool<T>`."""
    found = _TYPE_NAME.match(text, node.start_byte, node.end_byte)
    return found.span(1) if found else node.byte_range


def value_chain(masked: bytes, node: Node) -> str:
    """An initialiser without its arguments, such as `=pools[].take()`, or nothing if it is no such chain.

    It stands in for the type of a name that is declared without one. Resolution follows it when asked.
    """
    start, end = node.byte_range
    first = _VALUE_START.match(masked, start, end) if end - start <= _LONGEST_VALUE else None
    if first is None or first[1] in _NO_VALUES:
        return ""
    steps, offset = [b"=", first[1]], first.end()
    while offset < end:
        step = _VALUE_STEP.match(masked, offset, end)
        if step is None:
            return ""
        if step[1]:
            steps.append(b"." + step[1])
        elif step[2]:
            steps.append(b"[]" if step[2].startswith(b"[") else b"()")
        offset = step.end()
    return b"".join(steps).decode(errors="replace")


def use_path(text: bytes, leaf: Node) -> str:
    """The whole path of a name inside Rust's nested `use a::{b::{c}}`."""
    parts = [type_text(text, leaf)]
    outer = leaf.parent
    while outer is not None and outer.type != "use_declaration" and len(parts) < 32:
        if outer.type == "scoped_use_list":
            parts.append(type_text(text, outer.child_by_field_name("path")))
        outer = outer.parent
    path = "::".join(part for part in reversed(parts) if part)
    return path.removesuffix("::self").removesuffix("::*")
