"""Reads the parts of a declaration from its syntax nodes, by conventions that the grammars share."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from xref.patterns import compile_possessive

_BOUND_NAMES = frozenset(
    {"identifier", "shorthand_field_identifier", "shorthand_property_identifier_pattern"}
)
_PATTERN_GROUPS = frozenset({"pattern_list", "expression_list", "as_pattern_target", "tuple", "list"})
_NOT_BINDING_FIELDS = frozenset({"type", "key", "right", "condition"})

_NO_VALUES = frozenset(b"None True False null nil undefined true false func function lambda".split())

_PATH_BEFORE = re.compile(rb"(?<![\w:.\\])([\w:.\\]+?)(?:::|[.\\])\s*\Z")

_DEEPEST_IMPORT = 64
_LONGEST_TYPE = 200
_LONGEST_VALUE = 4000


def bracketed(depth: int) -> bytes:
    """A regex for a pair of brackets with up to `depth` more levels inside."""
    inner = b"|" + bracketed(depth - 1) if depth else b""
    return rb"[(\[{](?:[^()\[\]{}]++" + inner + rb")*+[)\]}]"


_NAME = rb"[A-Za-z_$\x80-\xff][\w$\x80-\xff]*+"
_VALUE_START = compile_possessive(rb"(?:(?:await|new|mut|try[?!]?)\s++|[&*])*+(?!\$)(#?" + _NAME + rb")")
_VALUE_STEP = compile_possessive(
    rb"\s*+(?:(?:\??\.|::)\s*+(" + _NAME + rb")|(" + bracketed(5) + rb")|[?!]|(?:::)?<[\w\s,.:<&]*+>++)"
)
_TYPE_NAME = compile_possessive(
    rb"(?:[&*(\s]++|'\w++|(?:mut|dyn|const)\b)*+(?:\w++(?:::|\.)(?=\w))*+(" + _NAME + rb")"
)
_WORD = re.compile(_NAME + rb"(?:(?<=[a-z\d_])[?!])?")
_BRACKETS = compile_possessive(rb"[^(]*+" + bracketed(5))
_RESULT_END = re.compile(rb"\{|=|\bwhere\b")
_BODY_TYPES = ("body", "block")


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
    return " ".join(written.removeprefix(": ").replace("\\\n", " ").replace("\\", "::").split())


def result_type(masked: bytes, start: int, end: int, sign: str) -> str:
    """What follows the parameters and a sign, in the head of a function whose name ends at `start`."""
    parameters = _BRACKETS.match(masked, start, min(end, start + _LONGEST_VALUE))
    rest = masked[parameters.end() : min(end, parameters.end() + _LONGEST_TYPE)] if parameters else b""
    written = _RESULT_END.split(rest, 1)[0].partition(sign.encode())[2]
    return " ".join(written.decode(errors="replace").split())


def words_in(text: bytes, node: Node) -> list[tuple[int, int]]:
    """Where the names are in `Kit::Pool`, `@size` or `:empty?`."""
    start, end = node.byte_range
    spans = [word.span() for word in _WORD.finditer(text, start, min(end, start + _LONGEST_VALUE))]
    return [(first + text.startswith(b"$", first), last) for first, last in spans]


def body_of(node: Node) -> Node | None:
    """The field `body`, or else a last child that is called like one."""
    body = node.child_by_field_name("body")
    last = node.child(node.child_count - 1) if body is None and node.child_count else None
    return last if last is not None and last.type.endswith(_BODY_TYPES) else body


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


def use_path(text: bytes, leaf: Node, separator: str) -> str:
    """The whole path of a name inside an import that nests, as `use a::{b::{c}}` and `import a.{b, c}` do."""
    parts, inner = [type_text(text, leaf)], leaf
    for _ in range(_DEEPEST_IMPORT):
        if (outer := inner.parent) is None or inner.type.endswith("_declaration"):
            break
        if outer.type == "scoped_use_list" or outer.type.endswith("_declaration"):
            prefix = _PATH_BEFORE.search(
                text[max(outer.start_byte, inner.start_byte - 400) : inner.start_byte]
            )
            parts += [prefix[1].decode().replace("\\", separator)] if prefix else []
        inner = outer
    path = separator.join(reversed(parts))
    return re.sub(r"(?:::|\.)(?:self|\*|_)$", "", path)
