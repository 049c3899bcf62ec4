"""Turns tree-sitter's declarations and statements into scopes and locals, in one forward walk."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import NamedTuple

from tree_sitter import Node as Syntax

from xref.languages.cfamily.trees import nodes
from xref.languages.cfamily.trees.builder import Builder
from xref.languages.cfamily.trees.nodes import Local, LocalScope, Name, Node

_match_return = re.compile(rb"return\b").match
_WRAPPERS = frozenset({"parenthesized_declarator", "attributed_declarator", "variadic_declarator"})
_TYPE_PARAMETERS = frozenset(
    {
        "type_parameter_declaration",
        "optional_type_parameter_declaration",
        "variadic_type_parameter_declaration",
    }
)


class _Declarator(NamedTuple):
    name: Syntax | None
    type: Node
    function: Syntax | None
    """Holds the parameters, if what is declared is a function."""


class DeclarationBuilder(Builder):
    read_arguments: Callable[[int, int, LocalScope], list[Node]]
    """Reads a stretch of the code again, as the arguments of a call."""
    declares_functions = False
    """`T f(a);` is a function, and not an object."""
    body_scope: LocalScope | None = None
    """The scope that holds the parameters of the last function read."""

    def enter(self, syntax: Syntax, outer: LocalScope, function: nodes.Function | None = None) -> LocalScope:
        scope = LocalScope(
            outer, function or outer.function, self.offset(syntax), syntax.end_byte + self.shift
        )
        self.tree.scopes.append(scope)
        return scope

    def declare(self, name: Syntax, kind: str, whole: Syntax, scope: LocalScope) -> Local:
        local = Local(
            self.text(name), kind, self.offset(name), self.offset(whole), whole.end_byte + self.shift
        )
        if self.site is not None:
            local.offset = -1 - local.offset  # In an expansion, everything is seen from one place.
        # Outside a function, what is declared is an item of the file.
        if local.name and (scope.function is not None or kind not in ("local", "typedef")):
            scope.locals.setdefault(local.name, []).append(local)
            self.tree.locals[local.offset] = local
        return local

    # Types and declarators

    def _specified_type(self, syntax: Syntax, scope: LocalScope) -> Node:
        written = self.field(syntax, "type", scope)
        qualifiers = {self.text(child) for child in syntax.named_children if child.type == "type_qualifier"}
        if not qualifiers:
            return written
        const, is_volatile = not qualifiers.isdisjoint(("const", "constexpr")), "volatile" in qualifiers
        return nodes.Derived(written, const, is_volatile=is_volatile) if const or is_volatile else written

    def _declarator(self, syntax: Syntax | None, declared: Node, scope: LocalScope) -> _Declarator:
        function = None
        while syntax is not None:
            kind = syntax.type.removeprefix("abstract_")
            inner = syntax.child_by_field_name("declarator")
            if kind == "function_declarator":
                if function is not None:
                    self._parameters(function, self.enter(function, scope))
                function = syntax
            elif kind in _WRAPPERS:
                inner = next((one for one in syntax.named_children if "modifier" not in one.type), None)
            elif kind in ("pointer_declarator", "pointer_type_declarator", "array_declarator"):
                declared, function = self._pointed_at(declared, function, scope), None
                declared = nodes.Derived(declared, pointers=1, is_array=kind == "array_declarator")
                self.field(syntax, "size", scope)
            elif kind == "reference_declarator":
                declared, function = self._pointed_at(declared, function, scope), None
                declared = nodes.Derived(declared, reference=syntax.children[0].type)
                inner = syntax.named_child(0) if syntax.named_child_count else None
            else:
                break
            syntax = inner
        return _Declarator(syntax, declared, function)

    def _pointed_at(self, result: Node, function: Syntax | None, scope: LocalScope) -> Node:
        if function is None:
            return result
        self._parameters(function, self.enter(function, scope))
        return nodes.Signature(result)

    def _type_descriptor(self, syntax: Syntax, scope: LocalScope) -> Node:
        if syntax.child_count == 1:
            return self.read(syntax.child(0), scope)
        written = self._specified_type(syntax, scope)
        declarator = self._declarator(syntax.child_by_field_name("declarator"), written, scope)
        if declarator.function is not None and isinstance(written, Name) and declarator.type is written:
            # In `array<T, size()>` the grammar takes the call for the type of a function.
            brackets = declarator.function.child_by_field_name("parameters") or declarator.function
            given = [
                self._parameter(one, "argument", self.enter(one, scope)) for one in brackets.named_children
            ]
            return self.call(written, given, self.offset(brackets), brackets.end_byte + self.shift)
        return self._pointed_at(declarator.type, declarator.function, scope)

    def _struct_specifier(self, syntax: Syntax, scope: LocalScope) -> Node:
        written, body = syntax.child_by_field_name("name"), syntax.child_by_field_name("body")
        for child in syntax.named_children:
            if child.type == "base_class_clause":
                self.children(child, scope)
        self.field(syntax, "base", scope)
        if body is None:
            if written is None:
                return nodes.Unread()
            name = self.name(written, scope)
            name.tagged = True
            return name
        offset = self.name(written, scope).words[-1].offset if written else None
        record = nodes.Record(self.offset(syntax), syntax.end_byte + self.shift, offset)
        if written is not None and scope.function is not None and written.type == "type_identifier":
            self.declare(written, "record", syntax, scope).type = record
        return record

    _class_specifier = _union_specifier = _enum_specifier = _struct_specifier

    # Declarations

    def _declaration(self, syntax: Syntax, scope: LocalScope) -> Node:
        written = self._specified_type(syntax, scope)
        if isinstance(named := nodes.bare(written), Name):
            named.is_type = True
        for declarator in syntax.children_by_field_name("declarator"):
            value = syntax.child_by_field_name("default_value") or syntax.child_by_field_name("value")
            if declarator.type == "init_declarator":
                value = declarator.child_by_field_name("value")
                declarator = declarator.child_by_field_name("declarator") or declarator
            self._object(syntax, self._declarator(declarator, written, scope), value, scope)
        for child in syntax.named_children:
            if child.type in ("bitfield_clause", "explicit_function_specifier", "ERROR"):
                self.children(child, scope)
        return nodes.Unread()

    _field_declaration = _template_instantiation = _declaration

    def _object(
        self, whole: Syntax, declarator: _Declarator, value: Syntax | None, scope: LocalScope
    ) -> None:
        name, declared, function = declarator
        if name is None:
            return
        if name.type == "structured_binding_declarator":
            self._bindings(whole, name, declared, self._initial_value(value, scope), scope)
            return
        brackets = function and function.child_by_field_name("parameters")
        if function is not None and (
            brackets is None or self._is_prototype(whole, declared, brackets, scope)
        ):
            self._function_head(declarator, self.enter(whole, scope, nodes.Function(declared)))
            return
        is_reference = isinstance(declared, nodes.Derived) and bool(declared.reference)
        if is_reference and value is None and function is None and scope.function is not None:
            self._as_expression(declared, name, scope)
            return
        if name.type not in ("identifier", "field_identifier"):
            local = Local("", "local", self.name(name, scope).words[-1].offset, 0, 0)
        else:
            local = self.declare(name, "local", whole, scope)
        local.type, offset = declared, self.offset(name)
        if brackets is not None:
            arguments = self.read_arguments(self.offset(brackets), brackets.end_byte + self.shift, scope)
            made = self.constructed(nodes.Construct(declared, arguments, offset, "variable"))
        elif value is None or value.type in ("argument_list", "initializer_list"):
            if value is None and whole.type == "field_declaration":
                return
            made = self.construct(declared, value, offset, "variable", scope)
        else:
            made = self.constructed(nodes.Construct(declared, [self.read(value, scope)], offset, "copy"))
        local.value = made

    def _is_prototype(self, whole: Syntax, result: Node, brackets: Syntax, scope: LocalScope) -> bool:
        if scope.function is None:
            return self.declares_functions or whole.type == "template_instantiation"
        is_void = isinstance(result, nodes.Builtin) and result.name == "void"
        return is_void or not brackets.named_child_count or self.text(whole.children[0]) == "extern"

    def _as_expression(self, declared: Node, name: Syntax, scope: LocalScope) -> None:
        """`archive & x;` declares nothing, since a reference has an initialiser."""
        if isinstance(left := nodes.bare(declared), Name):
            left.is_type = False
        self.read(name, scope)

    def _initial_value(self, value: Syntax | None, scope: LocalScope) -> Node:
        if value is not None and value.type in ("argument_list", "initializer_list"):
            return next(iter(self.items(value, scope)), None) or nodes.Unread()
        return self.read(value, scope)

    def _bindings(
        self, whole: Syntax, names: Syntax, declared: Node, value: Node, scope: LocalScope
    ) -> list[Local]:
        found = [self.declare(name, "local", whole, scope) for name in names.named_children]
        for position, local in enumerate(found):
            local.type, local.value, local.position = declared, value, position
        return found

    def _type_definition(self, syntax: Syntax, scope: LocalScope) -> Node:
        written = self._specified_type(syntax, scope)
        for each in syntax.children_by_field_name("declarator"):
            name, declared, function = self._declarator(each, written, scope)
            if name is not None:
                self.declare(name, "typedef", syntax, scope).type = self._pointed_at(
                    declared, function, scope
                )
        return nodes.Unread()

    def _alias_declaration(self, syntax: Syntax, scope: LocalScope) -> Node:
        # In `using T = typename Base::T;` and `using T = T;` the right side does not yet see the left.
        inner = LocalScope(scope.outer, scope.function, locals={k: v[:] for k, v in scope.locals.items()})
        name = syntax.child_by_field_name("name")
        shadows = name is not None and self.text(syntax).count(self.text(name)) > 1
        inner.directives = scope.directives
        target = self.field(syntax, "type", inner if shadows else scope)
        if name is not None:
            self.declare(name, "typedef", syntax, scope).type = target
        return nodes.Unread()

    def _using_declaration(self, syntax: Syntax, scope: LocalScope) -> Node:
        if not syntax.named_child_count:
            return nodes.Unread()
        written = syntax.named_children[-1]
        target = self.name(written, scope)
        if any(child.type in ("namespace", "enum") for child in syntax.children):
            target.parent = nodes.Unread()
            scope.directives.append(target)
            self.tree.has_directives = True
        elif scope.function is not None:
            last = target.words[-1]
            end = syntax.end_byte + self.shift
            scope.locals.setdefault(last.text, []).append(Local(last.text, "alias", end, end, end, target))
        return nodes.Unread()

    def _namespace_alias_definition(self, syntax: Syntax, scope: LocalScope) -> Node:
        if syntax.named_child_count > 1:
            target = self.name(syntax.named_children[-1], scope)
            self.declare(syntax.named_children[0], "alias", syntax, scope).type = target
        return nodes.Unread()

    # Functions and templates

    def _function_definition(self, syntax: Syntax, scope: LocalScope) -> Node:
        written = self._specified_type(syntax, scope)
        if isinstance(named := nodes.bare(written), Name):
            named.is_type = True
        declarator = self._declarator(syntax.child_by_field_name("declarator"), written, scope)
        inner = self.enter(syntax, scope, nodes.Function(declarator.type))
        self._function_head(declarator, inner)
        for child in syntax.named_children:
            if child.type in ("field_initializer_list", "compound_statement", "try_statement", "ERROR"):
                self.read(child, inner)
        self.body_scope = inner
        return nodes.Unread()

    def _function_head(self, declarator: _Declarator, inner: LocalScope) -> None:
        if declarator.name is not None:
            self.tree.declared.append(self.name(declarator.name, inner))
        if declarator.function is not None:
            self._parameters(declarator.function, inner)

    def _parameters(self, function: Syntax, scope: LocalScope) -> None:
        for child in function.named_children:
            if child.type == "parameter_list":
                self._parameter_list(child, scope)
            elif child.type == "trailing_return_type" and child.named_child_count:
                result = self.read(child.named_child(0), scope)
                if scope.function is not None and scope.outer and scope.function is not scope.outer.function:
                    scope.function.result = result
            elif child.type in ("noexcept", "requires_clause", "throw_specifier"):
                self.children(child, scope)

    def _parameter_list(self, syntax: Syntax, scope: LocalScope) -> Node:
        for child in syntax.named_children:
            self._parameter(child, "argument", scope)
        return nodes.Unread()

    def _parameter(self, syntax: Syntax, kind: str, scope: LocalScope) -> Node:
        if not syntax.type.endswith("parameter_declaration"):
            return self.read(syntax, scope)
        if _match_return(self.code, start := self.offset(syntax)):
            # These are a macro's brackets, and the grammar took the keyword for a type.
            self.read_arguments(start - 1, syntax.end_byte + self.shift + 1, scope)
            return nodes.Unread()
        written = self._specified_type(syntax, scope)
        name, declared, function = self._declarator(syntax.child_by_field_name("declarator"), written, scope)
        declared = self._pointed_at(declared, function, scope)
        if default := syntax.child_by_field_name("default_value"):
            value = self.read(default, scope)
            self.constructed(nodes.Construct(declared, [value], self.offset(name or default), "copy"))
        if name is not None and name.type == "identifier":
            if isinstance(named := nodes.bare(written), Name):
                named.is_type = True
            self.declare(name, kind, syntax, scope).type = declared
        elif name is not None:
            self.read(name, scope)
        elif (
            isinstance(declared, Name) and (nodes.plain_name(declared) or "").isupper() and kind == "argument"
        ):
            declared.is_type = True
            scope.add_bare_call(declared)
        return declared

    def _template_parameter_list(self, syntax: Syntax, scope: LocalScope) -> Node:
        for child in syntax.named_children:
            if child.type == "template_template_parameter_declaration":
                child = child.named_children[-1]
            if child.type not in _TYPE_PARAMETERS:
                self._parameter(child, "template_parameter", scope)
                continue
            default = child.child_by_field_name("default_type")
            value = self.read(default, scope) if default else None
            if child.named_child_count > (default is not None):
                self.declare(child.named_children[0], "template_parameter", child, scope).value = value
        return nodes.Unread()

    def _field_initializer(self, syntax: Syntax, scope: LocalScope) -> Node:
        if syntax.named_child_count < 2:
            return self.children(syntax, scope)
        target = self.name(syntax.named_children[0], scope)
        return self.construct(target, syntax.named_children[1], target.words[-1].offset, "initializer", scope)

    def _lambda_expression(self, syntax: Syntax, scope: LocalScope) -> Node:
        function = nodes.Function(is_lambda=True)
        inner = self.enter(syntax, scope, function)
        for child in syntax.named_children:
            if child.type == "lambda_capture_specifier":
                self._captures(child, scope, inner)
            elif child.type in ("lambda_declarator", "abstract_function_declarator"):
                self._parameters(child, inner)
            else:
                self.read(child, inner)
        return function

    def _captures(self, syntax: Syntax, outer: LocalScope, inner: LocalScope) -> None:
        for capture in syntax.named_children:
            if capture.type == "lambda_capture_initializer" and (name := capture.child_by_field_name("left")):
                local = self.declare(name, "local", capture, inner)
                local.type, local.value = nodes.Auto(), self.field(capture, "right", outer)
            else:
                self.read(capture, outer)

    # Statements

    def _compound_statement(self, syntax: Syntax, scope: LocalScope) -> Node:
        """Its value is that of its last statement, as in `({ a; b; })`."""
        statements = self.items(syntax, self.enter(syntax, scope))
        return statements[-1] if statements else nodes.Unread()

    def _if_statement(self, syntax: Syntax, scope: LocalScope) -> Node:
        inner = self.body_scope = self.enter(syntax, scope)
        following: Syntax | None = syntax
        test = syntax.child_by_field_name("condition") if syntax.type == "for_statement" else None
        while following is not None:  # A long chain of `else if` would be too deep to follow by recursion.
            children, following = following.named_children, None
            for child in children:
                if child.type == "else_clause" and child.children[-1].type == "if_statement":
                    following = child.children[-1]
                    inner = self.enter(following, inner) if inner.locals else inner
                elif test is not None and child == test:
                    self.tested(self.read(child, inner), child)
                elif child.type == "condition_clause" and syntax.type == "switch_statement":
                    self.children(child, inner)
                else:
                    self.read(child, inner)
        return nodes.Unread()

    _for_statement = _while_statement = _switch_statement = _catch_clause = _if_statement

    def _requires_expression(self, syntax: Syntax, scope: LocalScope) -> Node:
        return self.children(syntax, self.enter(syntax, scope))

    def _for_range_loop(self, syntax: Syntax, scope: LocalScope) -> Node:
        outer = self.enter(syntax, scope)
        self.field(syntax, "initializer", outer)
        written, elements = self._specified_type(syntax, outer), self.field(syntax, "right", outer)
        inner = self.body_scope = self.enter(syntax, outer)
        name, declared, _ = self._declarator(syntax.child_by_field_name("declarator"), written, outer)
        if name is not None:
            whole = syntax.child_by_field_name("declarator") or name
            is_binding = name.type == "structured_binding_declarator"
            found = self._bindings(whole, name, declared, elements, inner) if is_binding else []
            for local in found or [self.declare(name, "local", whole, inner)]:
                local.type, local.value, local.iterates = declared, elements, True
                local.start = self.offset(syntax.child_by_field_name("type") or whole)
        return self.field(syntax, "body", inner)

    def _expression_statement(self, syntax: Syntax, scope: LocalScope) -> Node:
        if not syntax.named_child_count:
            return nodes.Unread()
        children = syntax.named_children
        for child in children:
            value = self.read(child, scope)
        if len(children) == 1 and nodes.plain_name(value.callee if isinstance(value, nodes.Call) else value):
            scope.add_bare_call(value)
        return value

    def _return_statement(self, syntax: Syntax, scope: LocalScope) -> Node:
        for child in syntax.named_children:
            value = self.read(child, scope)
            if function := scope.function:
                function.returned.append(value)
                if function.result is not None:
                    self.constructed(nodes.Construct(function.result, [value], self.offset(child), "copy"))
        return nodes.Unread()

    def _statement_identifier(self, syntax: Syntax, scope: LocalScope) -> Node:
        self.word(syntax, nodes.Label(is_target=syntax.parent is not None and syntax.parent.type[0] == "l"))
        return nodes.Unread()
