"""Turns tree-sitter's names, types and expressions into nodes. `declarations` adds the statements."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable
from typing import Any, ClassVar

from tree_sitter import Node as Syntax

from xref.languages.cfamily.keywords import word_set
from xref.languages.cfamily.trees import nodes
from xref.languages.cfamily.trees.nodes import LocalScope, Name, Node, Tree, Word

DEEPEST_SYNTAX = 200
"""What is nested deeper is not read as a tree: its names are looked up by scope."""

Hole = Callable[[LocalScope], list[Node]]
"""Reads what was blanked out of a bracket or a word before the grammar saw it."""

_NAMES = word_set(
    """identifier type_identifier field_identifier namespace_identifier qualified_identifier template_type
    template_function template_method dependent_name operator_name destructor_name
    nested_namespace_specifier operator_cast"""
)
_SIMPLE_NAMES = frozenset({"identifier", "type_identifier", "field_identifier", "namespace_identifier"})
_CASTS = frozenset({"static_cast", "dynamic_cast", "reinterpret_cast", "const_cast"})
_SPELLED_OPERATORS = {"and": "&&", "or": "||", "not": "!", "not_eq": "!=", "xor": "^", "compl": "~"}
_BOOL = nodes.Builtin("bool")
_INTEGER = re.compile(r"(-?)(0x[0-9a-f]+|0b[01]+|\d+)([ulz]*)")


class Builder:
    """Reads one parse. `shift` leads from the parse's offsets to those of `code`."""

    readers: ClassVar[dict[str, Callable[[Any, Syntax, LocalScope], Node]]]
    """By the type of node. A method `_kind` reads those of the type `kind`."""

    def __init_subclass__(cls) -> None:
        cls.readers = {name[1:]: getattr(cls, name) for name in dir(cls) if name[0] == "_"}
        cls.readers |= dict.fromkeys(_NAMES, cls.name)

    def __init__(
        self, code: bytes, shift: int, tree: Tree, holes: dict[int, Hole], site: int | None, depth: int
    ) -> None:
        self.code = code
        self.shift = shift
        self.tree = tree
        self.holes = holes
        self.site = site
        self.depth = depth

    def read(self, syntax: Syntax | None, scope: LocalScope) -> Node:
        if syntax is None or self.depth >= DEEPEST_SYNTAX:
            return nodes.Unread()
        kind = syntax.type
        if kind in _SIMPLE_NAMES:
            if self.holes and (hole := self.holes.pop(syntax.start_byte + self.shift, None)):
                return next(iter(hole(scope)), None) or nodes.Unread()
            return self._simple_name(syntax, scope)
        self.depth += 1
        node: Node = self.readers.get(kind, Builder.children)(self, syntax, scope)
        self.depth -= 1
        return node

    def children(self, syntax: Syntax, scope: LocalScope) -> Node:
        unread = nodes.Unread()
        for child in syntax.named_children:
            self.read(child, scope).parent = unread
        return unread

    def field(self, syntax: Syntax, name: str, scope: LocalScope) -> Node:
        return self.read(syntax.child_by_field_name(name), scope)

    def text(self, syntax: Syntax) -> str:
        start, end = syntax.byte_range
        return self.code[start + self.shift : end + self.shift].decode("utf-8", "replace")

    def offset(self, syntax: Syntax) -> int:
        return syntax.start_byte + self.shift

    def items(self, syntax: Syntax | None, scope: LocalScope) -> list[Node]:
        """What stands between a pair of brackets."""
        if syntax is None:
            return []
        if self.holes and (hole := self.holes.pop(self.offset(syntax), None)):
            return hole(scope)
        return [self.read(child, scope) for child in syntax.named_children]

    # Names

    def _simple_name(self, syntax: Syntax, scope: LocalScope) -> Name:
        start, end = syntax.byte_range
        start += self.shift
        text = self.code[start : end + self.shift].decode("utf-8", "replace")
        word = Word(text, start)
        name = word.parent = Name([word], scope, start if self.site is None else self.site)
        if text:
            self.tree.words[start] = word
        return name

    def name(self, syntax: Syntax, scope: LocalScope) -> Name:
        if syntax.type in _SIMPLE_NAMES:
            return self._simple_name(syntax, scope)
        name = Name([], scope, syntax.start_byte + self.shift if self.site is None else self.site)
        self._add_words(syntax, name, scope)
        if not name.words:
            name.words.append(Word("", name.at, parent=name))
        return name

    def word(self, syntax: Syntax, parent: Node) -> Word:
        word = Word(self.text(syntax), syntax.start_byte + self.shift)
        word.parent = parent
        if word.text:
            self.tree.words[word.offset] = word
        return word

    def _add_words(self, syntax: Syntax | None, name: Name, scope: LocalScope) -> None:
        while syntax is not None:
            kind = syntax.type
            if kind in _SIMPLE_NAMES or kind == "primitive_type":
                name.words.append(self.word(syntax, name))
            elif kind == "qualified_identifier":
                qualifier = syntax.child_by_field_name("scope")
                name.rooted |= qualifier is None and not name.words and name.base is None
                self._add_words(qualifier, name, scope)
                syntax = syntax.children[-1]
                continue
            elif kind.startswith("template_"):
                self._add_words(syntax.child_by_field_name("name"), name, scope)
                if name.words:
                    word = name.words[-1]
                    word.arguments = self.items(syntax.child_by_field_name("arguments"), scope)
                    word.adopt(*word.arguments)
            elif kind in ("dependent_name", "nested_namespace_specifier"):
                for child in syntax.named_children:
                    self._add_words(child, name, scope)
            elif kind in ("operator_name", "destructor_name", "operator_cast"):
                name.words.append(word := self.word(syntax, name))
                keyword, rest = word.text[:8], "".join(word.text[8:].split())
                word.text = (
                    f"operator {rest}" if keyword == "operator" and rest[:1].isalpha() else keyword + rest
                )
                word.text = word.text.replace("~ ", "~")
                if kind == "operator_cast":
                    self.children(syntax, scope)
            elif kind == "decltype":
                name.base = self.read(syntax, scope)
            else:
                self.read(syntax, scope)
            return

    # Types

    def _primitive_type(self, syntax: Syntax, scope: LocalScope) -> Node:
        return nodes.Builtin(self.text(syntax))

    def _sized_type_specifier(self, syntax: Syntax, scope: LocalScope) -> Node:
        return nodes.Builtin(builtin_name(self.text(syntax).split()))

    def _placeholder_type_specifier(self, syntax: Syntax, scope: LocalScope) -> Node:
        self.children(syntax, scope)
        return nodes.Auto()

    def _decltype(self, syntax: Syntax, scope: LocalScope) -> Node:
        return (
            nodes.Decltype(self.read(syntax.named_child(0), scope)) if syntax.named_children else nodes.Auto()
        )

    def _dependent_type(self, syntax: Syntax, scope: LocalScope) -> Node:
        return self.read(syntax.named_children[-1], scope) if syntax.named_children else nodes.Unread()

    # Expressions

    def _number_literal(self, syntax: Syntax, scope: LocalScope) -> Node:
        kind, value = _number(self.text(syntax))
        return nodes.Literal(kind, value, 0 if value is None else syntax.start_byte + self.shift)

    def _string_literal(self, syntax: Syntax, scope: LocalScope) -> Node:
        return nodes.Literal("string", None, self.offset(syntax))

    _raw_string_literal = _string_literal

    def _concatenated_string(self, syntax: Syntax, scope: LocalScope) -> Node:
        self.children(syntax, scope)
        return nodes.Literal("string", None, self.offset(syntax))

    def _char_literal(self, syntax: Syntax, scope: LocalScope) -> Node:
        return nodes.Literal("char")

    def _true(self, syntax: Syntax, scope: LocalScope) -> Node:
        return nodes.Literal("bool", 1)

    def _false(self, syntax: Syntax, scope: LocalScope) -> Node:
        return nodes.Literal("bool", 0)

    def _null(self, syntax: Syntax, scope: LocalScope) -> Node:
        return nodes.Literal("nullptr")

    def _this(self, syntax: Syntax, scope: LocalScope) -> Node:
        return nodes.This()

    def _user_defined_literal(self, syntax: Syntax, scope: LocalScope) -> Node:
        value, suffix = syntax.children[0], syntax.children[-1]
        return self.operation('""' + self.text(suffix), [self.read(value, scope)], self.offset(suffix), scope)

    def _parenthesized_expression(self, syntax: Syntax, scope: LocalScope) -> Node:
        inside = self.items(syntax, scope)
        return inside[-1] if inside else nodes.Unread()

    def _field_expression(self, syntax: Syntax, scope: LocalScope) -> Node:
        target = self.field(syntax, "argument", scope)
        operator, field = syntax.child_by_field_name("operator"), syntax.child_by_field_name("field")
        if operator is None or field is None or operator.type not in (".", "->"):
            self.read(field, scope)
            return nodes.Unread()
        member = nodes.Member(target, operator.type == "->", self.name(field, scope), self.offset(operator))
        target.parent = member.name.parent = member
        if member.through_pointer:
            self.tree.actions.append(member)
        return member

    def _call_expression(self, syntax: Syntax, scope: LocalScope) -> Node:
        callee = self.field(syntax, "function", scope)
        brackets = syntax.child_by_field_name("arguments") or syntax
        if syntax.child_count > 2:
            self.read(syntax.child(1), scope)  # the configuration of a launch
        arguments = self.items(brackets, scope) if brackets is not syntax else []
        if isinstance(callee, Name) and callee.words[0].text in _CASTS and callee.words[0].arguments:
            operand = arguments[0] if arguments else nodes.Unread()
            return self._cast(callee.words[0].arguments[0], operand, syntax)
        return self.call(callee, arguments, self.offset(brackets), brackets.end_byte + self.shift)

    def call(self, callee: Node, arguments: list[Node], opening: int, end: int) -> nodes.Call:
        call = nodes.Call(callee, arguments, opening, end, self.code)
        callee.parent = call
        follows_tag = isinstance(callee, Name) and callee.words[0].text in nodes.QT_MEMBER_MACROS
        for argument in arguments:
            argument.parent = call
            if follows_tag and isinstance(first := _first_operand(argument), Name):
                first.may_be_member = True
            follows_tag = follows_tag or (isinstance(argument, Name) and argument.tagged)
        self.tree.actions.append(call)
        return call

    def operation(self, symbol: str, operands: list[Node], offset: int, scope: LocalScope) -> Node:
        operation = nodes.Operation(_SPELLED_OPERATORS.get(symbol, symbol), operands, offset, scope)
        for operand in operands:
            operand.parent = operation
        self.tree.actions.append(operation)
        return operation

    def _binary_expression(self, syntax: Syntax, scope: LocalScope) -> Node:
        operator = syntax.child_by_field_name("operator")
        if operator is None:
            return self.children(syntax, scope)
        operands = [self.read(child, scope) for child in syntax.named_children]
        symbol = operator.type
        if symbol in ("++", "--") and operator.start_byte > syntax.start_byte:
            operands.append(nodes.Literal("int", 0))  # The language's way to tell `a++` from `++a`.
        return self.operation(symbol, operands, operator.start_byte + self.shift, scope)

    _unary_expression = _update_expression = _pointer_expression = _binary_expression
    _assignment_expression = _co_await_expression = _binary_expression

    def _comma_expression(self, syntax: Syntax, scope: LocalScope) -> Node:
        parts = syntax.named_children
        last, at = [self.read(child, scope) for child in parts][-1], self.offset(parts[-1])
        return nodes.Message(at) if self.code.startswith((b"$,", b"$ ", b"$)", b"$\n"), at) else last

    def _subscript_expression(self, syntax: Syntax, scope: LocalScope) -> Node:
        target, indices = self.field(syntax, "argument", scope), syntax.children[-1]
        return self.operation("[]", [target, *self.items(indices, scope)], self.offset(indices), scope)

    def _delete_expression(self, syntax: Syntax, scope: LocalScope) -> Node:
        return self.operation("delete", [self.read(syntax.children[-1], scope)], self.offset(syntax), scope)

    def _conditional_expression(self, syntax: Syntax, scope: LocalScope) -> Node:
        test, *options = [self.read(child, scope) for child in syntax.named_children]
        choice = nodes.Choice(test, options)
        choice.adopt(test, *options)
        self.tested(test, syntax)
        return choice

    def tested(self, condition: Node, syntax: Syntax) -> None:
        is_truth = isinstance(condition, nodes.Operation) and condition.symbol in nodes.TESTS
        if not is_truth:
            self.tree.actions.append(nodes.Conversion(condition, _BOOL, syntax.start_byte + self.shift))

    def _condition_clause(self, syntax: Syntax, scope: LocalScope) -> Node:
        for child in syntax.named_children:
            condition = self.read(child, scope)
            if child.type == "declaration" and scope.locals:  # as in `if (auto box = find())`
                local = [*scope.locals.values()][-1][-1]
                condition = Name([Word(local.name, local.offset)], scope, max(local.offset, self.site or 0))
                condition.words[0].parent = condition
            if child.type != "init_statement":
                self.tested(condition, syntax)
        return nodes.Unread()

    def _do_statement(self, syntax: Syntax, scope: LocalScope) -> Node:
        self.field(syntax, "body", scope)
        self.tested(self.field(syntax, "condition", scope), syntax)
        return nodes.Unread()

    def _generic_expression(self, syntax: Syntax, scope: LocalScope) -> Node:
        parts = [(child.type, self.read(child, scope)) for child in syntax.named_children]
        choice = nodes.Choice(nodes.Unread(), [node for kind, node in parts[1:] if kind != "type_descriptor"])
        choice.adopt(*choice.options)
        return choice

    def _cast_expression(self, syntax: Syntax, scope: LocalScope) -> Node:
        return self._cast(self.field(syntax, "type", scope), self.field(syntax, "value", scope), syntax)

    def _cast(self, to: Node, operand: Node, syntax: Syntax) -> Node:
        cast = nodes.Cast(to, operand)
        cast.adopt(to, operand)
        self.tree.actions.append(nodes.Conversion(operand, to, syntax.start_byte + self.shift))
        return cast

    def _sizeof_expression(self, syntax: Syntax, scope: LocalScope) -> Node:
        operand = self.read(syntax.named_children[-1], scope) if syntax.named_children else nodes.Unread()
        return nodes.Sizeof(nodes.PackExpansion(operand) if syntax.child_count > 4 else operand)

    def _alignof_expression(self, syntax: Syntax, scope: LocalScope) -> Node:
        return nodes.Sizeof(self.children(syntax, scope))

    def _offsetof_expression(self, syntax: Syntax, scope: LocalScope) -> Node:
        owner, member = self.field(syntax, "type", scope), syntax.child_by_field_name("member")
        if member is not None:
            access = nodes.Member(nodes.Cast(owner, nodes.Unread()), False, self.name(member, scope), 0)
            access.name.parent = access
        return nodes.Sizeof(nodes.Unread())

    def _parameter_pack_expansion(self, syntax: Syntax, scope: LocalScope) -> Node:
        return nodes.PackExpansion(self.field(syntax, "pattern", scope))

    def _initializer_list(self, syntax: Syntax, scope: LocalScope) -> nodes.Braces:
        braces = nodes.Braces(self.items(syntax, scope), self.offset(syntax))
        braces.adopt(*braces.items)
        self.tree.actions.append(braces)
        return braces

    def _initializer_pair(self, syntax: Syntax, scope: LocalScope) -> Node:
        designated = nodes.Designated([], self.field(syntax, "value", scope))
        designated.value.parent = designated
        for step in syntax.children_by_field_name("designator"):
            if step.type in ("field_designator", "field_identifier"):
                designated.path.append(
                    self.word(step.named_child(0) if step.child_count else step, designated)
                )
            else:
                designated.path.append(None)
                self.children(step, scope)
        return designated

    def _new_expression(self, syntax: Syntax, scope: LocalScope) -> Node:
        self.field(syntax, "placement", scope)
        self.field(syntax, "declarator", scope)
        made = self.field(syntax, "type", scope)
        brackets = syntax.child_by_field_name("arguments")
        return self.construct(made, brackets, start_of(made, self.offset(syntax)), "new", scope)

    def _compound_literal_expression(self, syntax: Syntax, scope: LocalScope) -> Node:
        made, braces = self.field(syntax, "type", scope), syntax.child_by_field_name("value")
        return self.construct(made, braces, start_of(made, self.offset(syntax)), "temporary", scope)

    def construct(
        self, made: Node, brackets: Syntax | None, offset: int, form: str, scope: LocalScope
    ) -> nodes.Construct:
        if brackets is not None and brackets.type == "initializer_list":
            braces = self._initializer_list(brackets, scope)
            return self.constructed(nodes.Construct(made, braces.items, offset, form, braces))
        return self.constructed(nodes.Construct(made, self.items(brackets, scope), offset, form))

    def constructed(self, construct: nodes.Construct) -> nodes.Construct:
        construct.adopt(*[construct.braces] if construct.braces else construct.arguments)
        construct.type.parent = construct.type.parent or construct
        self.tree.actions.append(construct)
        return construct


@functools.lru_cache(1024)
def _number(written: str) -> tuple[str, int | None]:
    """The type of a literal, and an integer's value."""
    text = written.lower().replace("'", "")
    if integer := _INTEGER.fullmatch(text[:80]):
        sign, digits, suffix = integer.groups()
        is_octal = digits[0] == "0" and digits.isdigit() and max(digits) < "8"
        value = int(sign + digits, 8 if is_octal else 10 if digits.isdigit() else 0)
        words = ["long"] * max(suffix.count("l"), abs(value) >= 2**32) + ["unsigned"] * ("u" in suffix)
        return builtin_name(words), value
    return "float" if text.endswith("f") else "double", None


def _first_operand(node: Node) -> Node:
    while isinstance(node, nodes.Member | nodes.Call) or (
        isinstance(node, nodes.Operation) and node.operands
    ):
        node = (
            node.object
            if isinstance(node, nodes.Member)
            else node.callee
            if isinstance(node, nodes.Call)
            else node.operands[0]
        )
    return node


def start_of(made: Node, otherwise: int) -> int:
    """Where the last word of a type stands."""
    named = nodes.bare(made)
    return named.words[-1].offset if isinstance(named, Name) else otherwise


def builtin_name(words: list[str]) -> str:
    """One spelling for each arithmetic type: `unsigned long` for `long unsigned int`."""
    sizes = [word for word in words if word in ("short", "long")]
    rest = [word for word in words if word in ("char", "double", "__int128")]
    sign = ["unsigned"] if "unsigned" in words else ["signed"] if "signed" in words and "char" in rest else []
    return " ".join(sign + sizes + rest) or "int"
