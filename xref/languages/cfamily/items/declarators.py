"""Reads the head of a variable, function, typedef or parameter from its syntax tree."""

import re

from msgspec import Struct
from tree_sitter import Node

from xref.languages.brackets import skip_space
from xref.languages.cfamily.items.blanking import blank_declaration
from xref.languages.cfamily.items.grammar import parse_fragment, remembered
from xref.languages.cfamily.items.shapes import match_angles, tidy
from xref.languages.cfamily.items.tokens import Token, tokenize

# A parameter list is the one place that takes every form of declarator, named or not. `extern` rules out
# reading it as an expression, and `int` stands in for the type that constructors lack.
_BEFORE_TYPED = b"void f(extern "
_BEFORE_UNTYPED = b"void f(extern int "

_NAME_NODES = frozenset({"identifier", "qualified_identifier"})
_match_atomic = re.compile(r"((?:const |volatile )*)_Atomic\((.*)\)").fullmatch


class Declarator(Struct, frozen=True, gc=False):
    """What one head declares. Offsets count from the start of the head."""

    name: str
    """Empty if there is none, as in the parameter `const char *`."""
    offset: int
    qualifier: str
    type: str
    """Empty for a constructor, or for a macro call that only looks like a function."""
    base_type: str
    """The part of the type that further declarators share: `char` in `char *a, b`."""
    specifiers: tuple[str, ...]
    is_function: bool
    parameters_at: int
    """The opening parenthesis, for a function or a pointer to one; else -1."""
    arguments: tuple[str, ...] = ()
    """The template arguments after each part of the qualifier and after the name, if any part has some."""


def has_known_value(variable: Declarator) -> bool:
    """Whether the initialiser tells what the variable always holds, or what its type is."""
    return (
        "constexpr" in variable.specifiers
        or variable.base_type.startswith("const ")
        or variable.base_type.endswith(("auto", "decltype(auto)", "__auto_type"))
    )


@remembered
def parse_declarator(head: bytes, attribute_macros: frozenset[bytes]) -> Declarator | None:
    """What `head` declares, or None if it is no declaration."""
    tokens = tokenize(head, attribute_macros)
    if not tokens:
        return None
    blanked = blank_declaration(head, tokens)
    before = _BEFORE_TYPED if blanked.has_type else _BEFORE_UNTYPED
    parameter = _only_parameter(parse_fragment(before + blanked.source + b");"))
    type_node = parameter and parameter.child_by_field_name("type")
    if parameter is None or type_node is None:
        return None
    shift = len(before)

    base_type = ""
    if blanked.has_type:
        start, end = type_node.start_byte - shift, type_node.end_byte - shift
        # Whole tokens bring back the template arguments. Macros between the words of the type stay out.
        words = [
            head[token.start : token.end]
            for token in tokens
            if token.end > start and token.start < end and blanked.source[token.start : token.end].strip()
        ]
        qualifiers = [
            head[child.start_byte - shift : child.end_byte - shift]
            for child in parameter.children
            if child.type == "type_qualifier"
        ]
        base_type = tidy(b" ".join(dict.fromkeys(qualifiers)) + b" " + b" ".join(words))

        if atomic := _match_atomic(base_type):
            base_type = atomic[1] + atomic[2]

    name_node, marks, parameters_at, is_function = _follow(parameter.child_by_field_name("declarator"))
    full_type = base_type + marks if base_type else ""
    if blanked.returns and "auto" not in base_type and tidy(blanked.returns).endswith(">"):
        return Declarator("", 0, "", "", "", (), True, -1)  # a deduction guide
    if blanked.returns and base_type:
        full_type = tidy(blanked.returns)
    qualifier, name, offset = read_name(name_node, head, shift) if name_node else ("", "", 0)
    parameters_at = max(parameters_at - shift, -1)
    token = next((each for each in tokens if name and each.parts and each.parts[-1][0] == offset), None)
    return Declarator(
        name,
        offset,
        qualifier,
        full_type,
        base_type,
        blanked.specifiers,
        is_function,
        parameters_at,
        template_arguments(token, head) if token else (),
    )


def template_arguments(name: Token, head: bytes) -> tuple[str, ...]:
    """What follows each word of a name in angle brackets; nothing at all for a plain name."""
    if b"<" not in name.text:
        return ()
    matches = [match_angles(head, skip_space(head, end)) for _, end in name.parts]
    return tuple(tidy(match[0]) if match else "" for match in matches)


def _only_parameter(declaration: Node | None) -> Node | None:
    function = declaration and declaration.child_by_field_name("declarator")
    parameters = function and function.child_by_field_name("parameters")
    return parameters.named_child(0) if parameters and parameters.named_child_count == 1 else None


def _follow(node: Node | None) -> tuple[Node | None, str, int, bool]:
    """The name, the marks to add to the type, where the parameters open, and whether it is a function."""
    marks = indexes = ""
    parameters_at, is_function = -1, False
    while node is not None and node.type not in _NAME_NODES:
        form = node.type.removeprefix("abstract_")
        inner = node.child_by_field_name("declarator")
        if form == "function_declarator":
            parameters = node.child_by_field_name("parameters")
            parameters_at, is_function = parameters.start_byte if parameters else -1, True
        elif form == "array_declarator":
            indexes += "[]"
        elif form == "parenthesized_declarator":
            inner = node.named_child(0)
        else:
            mark = node.children[0].type
            marks += f"({mark})" if is_function else mark
            is_function = False
            if form != "pointer_declarator" and node.named_child_count:
                inner = node.named_child(0)
        node = inner
    return node, marks + indexes, parameters_at, is_function


def read_name(node: Node, head: bytes, shift: int) -> tuple[str, str, int]:
    """The qualifier, the last word and its offset, for a name that lies `shift` bytes earlier in `head`."""
    scopes = []
    while node.type == "qualified_identifier":
        if scope := node.child_by_field_name("scope"):
            scopes.append(tidy(head[scope.start_byte - shift : scope.end_byte - shift]))
        node = node.children[-1]
    offset = node.start_byte - shift
    name = tidy(head[offset : node.end_byte - shift])
    if name.startswith(("~", "operator ", 'operator"')) and not (
        name[0] == "o" and name[8] == " " and name[9].isidentifier()
    ):
        name = name.replace(" ", "")
    return "::".join(scopes), name, offset
