"""The type of an expression, read from masked text: backwards for a receiver, forwards for an argument."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from xref.facts import FUNCTION_KINDS, LOCAL_KINDS
from xref.navigate.binding import Binding
from xref.navigate.cfamily import standard, tokens
from xref.navigate.cfamily.linkage import is_type
from xref.navigate.cfamily.macros import Macros
from xref.navigate.cfamily.operands import after_cast, binary_operators, is_number, number_type
from xref.navigate.cfamily.operators import Operators
from xref.navigate.cfamily.overloads import BRACED_LIST, LAMBDA, NULL_POINTER, CallSite
from xref.navigate.cfamily.tokens import text_of
from xref.navigate.cfamily.typefinder import TypeFinder
from xref.navigate.cfamily.types import (
    Context,
    Deferred,
    Type,
    bind_parameters,
    context_at,
    context_of,
    read_type,
    unnamed_type,
)
from xref.navigate.source import Source
from xref.navigate.workspace import Workspace
from xref.store.records import Located
from xref.syntax import brackets
from xref.syntax.brackets import Span, skip_space, skip_space_back

_COMPARISONS = frozenset({b"&&", b"||", b"<", b">", b"<=", b">=", b"==", b"!="})
_BOUND_NAMES = re.compile(rb"[\w\s,]*\]")
_RETURN = re.compile(rb"\breturn\b([^;]*);")
_TRAILING_RESULT = re.compile(rb"\s*=\s*\[[^\]]*\]\s*\([^{;]*?\)[\w\s]*->([^{;]+)\{")
_CONSTANTS = {"true": standard.BOOL, "false": standard.BOOL, "nullptr": NULL_POINTER, "NULL": NULL_POINTER}
_TYPE_OF_REACH = 40
_LONGEST_EXPRESSION = 4000


class Meaning(NamedTuple):
    binding: Binding
    owner: Type | None = None
    """The class in which the name was found, with its template arguments; or the one outside the tree."""


class Expressions:
    def __init__(
        self,
        workspace: Workspace,
        scopes: TypeFinder,
        macros: Macros,
        meaning: Callable[[Source, int, int], Meaning],
    ) -> None:
        self._workspace = workspace
        self._scopes = scopes
        self._meaning = meaning
        self._macros = macros
        self._operators = Operators(scopes, self._result)

    def call_at(self, source: Source, suffix: tokens.Suffix, context: Context) -> CallSite:
        """The arguments after a name. Their types are worked out only when asked for."""

        def deferred(span: Span) -> Deferred:
            return Deferred("", lambda: self.between(source, *span))

        masked = source.masked
        spans = None if suffix.call is None else tokens.arguments_at(masked, suffix.call)
        if spans and any(mark in masked[slice(*spans[-1])][-24:] for mark in (b"...", b"__VA_ARGS__")):
            spans = None
        explicit = None
        if suffix.template_arguments is not None:
            explicit = self._scopes.defer(
                [text_of(masked, *one) for one in suffix.template_arguments], context
            )
        return CallSite(None if spans is None else list(map(deferred, spans)), explicit)

    # Forwards

    def between(self, source: Source, start: int, end: int) -> Type | None:
        """The type of the whole expression between two offsets."""
        masked = source.masked
        start, end = skip_space(masked, start), skip_space_back(masked, end)
        with self._scopes.effort as allowed:
            if not allowed or not 0 < end - start < _LONGEST_EXPRESSION:
                return None
            if masked[start] in b"[{":
                is_called = masked[end - 1] == ord(")")
                return None if is_called else LAMBDA if masked[start] == ord("[") else BRACED_LIST
            if is_number(masked[start:end]):
                return number_type(masked[start:end])
            if masked.startswith((b"new ", b"new("), start):
                return self._allocated(source, start + len(b"new"), end)
            operators = binary_operators(masked, start, end)
            return (
                self._binary(source, start, end, operators) if operators else self._unary(source, start, end)
            )

    def _binary(self, source: Source, start: int, end: int, operators: list[Span]) -> Type | None:
        masked = source.masked
        spelled = [masked[first:last] for first, last in operators]
        if b"=" in spelled:
            return self.between(source, start, operators[spelled.index(b"=")][0])
        if b"?" in spelled:
            after = operators[spelled.index(b"?")][1]
            colon = re.compile(rb"(?<!:):(?!:)").search(masked, after, end)
            chosen = colon and self.between(source, after, colon.start())
            if colon and chosen in (None, NULL_POINTER):
                return self.between(source, colon.end(), end)
            return chosen
        if not _COMPARISONS.isdisjoint(spelled):
            return standard.BOOL
        left = self.between(source, start, operators[0][0])
        if left is not None and left.number_kind and not left.pointers:
            right = self.between(source, operators[0][1], end)
            if right is not None and (right.pointers or right.number_kind in ("floating", "")):
                return right
        return left and replace(left, temporary=True, const=left.const and left.pointers > 0)

    def _unary(self, source: Source, start: int, end: int) -> Type | None:
        masked, first = source.masked, source.masked[start : start + 1]
        if first == b"!":
            return standard.BOOL
        if first in (b"*", b"&", b"-", b"+", b"~"):
            operand = self.between(source, start + 1, end)
            if operand is None or first not in b"*&":
                return operand
            return operand.pointing(1) if first == b"&" else self._operators.dereferenced(operand)
        if first == b"(" and (closed := after_cast(masked, start, end)):
            return self._written(source, start + 1, closed - 1)
        return self.ending_at(source, end)

    def _allocated(self, source: Source, start: int, end: int) -> Type | None:
        masked = source.masked
        start = skip_space(masked, start)
        if masked.startswith(b"(", start):
            start = brackets.after_brackets(masked, start) or end
        if masked[end - 1] in b")}]":
            end = brackets.before_brackets(masked, end) or end
        made = self._written(source, start, end)
        return made and made.pointing(1)

    def _written(self, source: Source, start: int, end: int) -> Type | None:
        return self._scopes.resolve(text_of(source.masked, start, end), context_at(source, start))

    def operand(self, text: str, context: Context) -> Type | None:
        """The type of the expression in a `decltype` that is written just before or at a place."""
        if context.source is None:
            return None
        masked, written = context.source.masked, f"({text})".encode()
        reach = len(written) + _TYPE_OF_REACH
        start = masked.rfind(written, max(context.offset - reach, 0), context.offset + 1)
        start = masked.find(written, context.offset, context.offset + reach) if start < 0 else start
        return None if start < 0 else self.between(context.source, start + 1, start + len(written) - 1)

    # Backwards

    def ending_at(self, source: Source, end: int) -> Type | None:
        """The type of the name, call, subscript or bracket that ends at an offset."""
        masked = source.masked
        with self._scopes.effort as allowed:
            last = masked[end - 1 : end] if allowed else b""
            if last in (b'"', b"'"):
                return Type("char", pointers=last == b'"', const=True)
            if masked.endswith((b"++", b"--"), 0, end) and allowed:
                return self.ending_at(source, skip_space_back(masked, end - 2))
            if last and last in b")]}":
                opening = brackets.before_brackets(masked, end)
                return None if opening is None else self._bracketed(source, opening, end)
            name = tokens.name_ending_at(masked, end) if last else None
            return name and self._named(source, *name, call=None)

    def _bracketed(self, source: Source, opening: int, end: int) -> Type | None:
        masked = source.masked
        head = skip_space_back(masked, opening)
        if masked[opening] == ord("["):
            container = self.ending_at(source, head)
            return container and self._operators.subscripted(container)
        if name := tokens.name_ending_at(masked, head):
            word = text_of(masked, *name)
            if word in tokens.CASTS:
                cast = self._written(source, masked.index(b"<", name[1]) + 1, head - 1)
                return cast and replace(cast, temporary=masked.endswith(b"&&>", 0, head))
            if word in tokens.BUILTIN_WORDS or word == "sizeof":
                return standard.SIZE if word == "sizeof" else Type(word)
            if word not in tokens.KEYWORDS:
                return self._named(source, *name, call=opening)
        elif masked[head - 1 : head] in (b")", b"]"):
            callee = self.ending_at(source, head)
            if result := callee and self._operators.called(callee):
                return result
        return self.between(source, opening + 1, end - 1) if masked[opening] == ord("(") else None

    def _named(self, source: Source, start: int, end: int, call: int | None) -> Type | None:
        name = text_of(source.masked, start, end)
        if name in _CONSTANTS:
            return _CONSTANTS[name]
        if name == "this":
            own = self.own_class(context_at(source, start))
            return own and own.pointing(1)
        binding, owner = self._meaning(source, start, end)
        if not binding.found:
            return self._outside(source, start, end, owner, call)
        first = binding.found[0]
        if first.decl.kind == "macro":
            found = self._expansion(first, source, start, call)
        elif call is None:
            found = self.type_of(first, owner, source)
        elif is_type(first.decl):
            made = self._written(source, tokens.qualified_start(source.masked, start), call)
            found = made and replace(made, temporary=True)
        elif first.decl.kind in FUNCTION_KINDS:
            site = self.call_at(source, tokens.suffix_after(source.masked, end), context_at(source, start))
            found = self._result(first, owner, site) or self._outside(source, start, end, None, call)
        else:
            callee = self.type_of(first, owner, source)
            found = (
                self._lambda_result(source, first)
                if callee is LAMBDA
                else callee and self._operators.called(callee)
            )
        is_sure = binding.certain or len({one.decl.type for one in binding.found}) == 1
        return found if found is None or is_sure else replace(found, guessed=True)

    def _outside(
        self, source: Source, start: int, end: int, owner: Type | None, call: int | None
    ) -> Type | None:
        masked, name = source.masked, text_of(source.masked, start, end)
        if owner is not None:
            return standard.member_of(owner, name)
        if call is None or tokens.accessor_before(masked, start)[0] in (b".", b"->"):
            return None
        site = self.call_at(source, tokens.suffix_after(masked, end), context_at(source, start))
        given = site.arguments or ()
        result = standard.result_of(name, site.explicit or (), lambda at: _nth(given, at))
        if result is None and (
            name in ("string", "vector", "pair", "tuple") or name.endswith(("_ptr", "_t"))
        ):
            result = self._written(source, tokens.qualified_start(masked, start), call)
        return result

    # Declarations

    def own_class(self, context: Context) -> Type | None:
        """The type of `*this`."""
        owner, source = self._scopes.enclosing_class(context), context.source
        if owner is None or source is None:
            return owner
        site = source.site_of(context.offset)
        around = [decl for decl in source.containers if decl.offset < site < decl.end]
        return replace(owner, const=bool(around) and "const" in around[-1].specifiers)

    def type_of(self, located: Located, owner: Type | None, source: Source) -> Type | None:
        """The type of a variable, field or enumerator."""
        decl = located.decl
        if decl.kind in FUNCTION_KINDS:
            return Type("function", callable=True)
        if "anonymous" in decl.specifiers:
            unnamed = self._scopes.instance(located, (), owner)
            return unnamed and unnamed.pointing(read_type(decl.type).pointers)
        if decl.kind == "local" and not decl.type.strip("*[]") and "binding" not in decl.specifiers:
            return unnamed_type(source, decl).pointing(read_type(decl.type).pointers)
        written = read_type(decl.type)
        if written.name == "auto" or "binding" in decl.specifiers:
            home = source if located.path == source.path else self._workspace.source(located.path, decl.line)
            found = self._initialiser(home, located)
            if found is None or found in (LAMBDA, BRACED_LIST, NULL_POINTER):
                return found
            keeps_const = bool(written.reference or found.pointers or "binding" in decl.specifiers)
            const = (found.const and keeps_const) or (written.const and written.pointers >= found.pointers)
            return replace(found, const=const, temporary=False)
        if decl.kind in LOCAL_KINDS:
            context = context_at(source, decl.offset - source.base - 1)
        else:
            context = context_of(located, owner)
        found = self._scopes.resolve(decl.type, context)
        if found and owner and owner.const and not found.pointers and not written.reference:
            return replace(found, const=found.const or "mutable" not in decl.specifiers)
        return found

    def _initialiser(self, source: Source, located: Located) -> Type | None:
        decl, masked = located.decl, source.masked
        start, end = decl.offset - source.base + len(decl.name.encode()), decl.end - source.base
        position = None
        if "binding" in decl.specifiers and (rest := _BOUND_NAMES.match(masked, start)):
            position, start = masked.count(b",", masked.rfind(b"[", 0, start), start), rest.end()
        start = skip_space(masked, start)
        mark = masked[start : start + 1]
        found = self.between(source, start + 1, end if mark in (b"=", b":") else end - 1) if mark else None
        if found is not None and mark == b":":
            found = self._operators.element(found)
        return found if found is None or position is None else found.argument(position)

    def _expansion(self, macro: Located, source: Source, start: int, call: int | None) -> Type | None:
        if is_number(macro.decl.type.encode()):
            return number_type(macro.decl.type.encode())
        code = self._macros.value(macro, source, call)
        expanded = source.with_expansion(code, start)
        found = self.between(expanded, len(expanded.masked) - len(code), len(expanded.masked))
        return (
            found
            if found is None or call is None or macro.decl.params is not None
            else self._operators.called(found)
        )

    def _result(self, function: Located, owner: Type | None, call: CallSite) -> Type | None:
        decl = function.decl
        written = read_type(decl.type)
        if written.name == "auto" or written.expression:
            return self._returned(function)
        bindings = bind_parameters(function, call.explicit or ())
        deducible = decl.template_params[len(call.explicit or ()) :]
        for parameter, argument in zip(decl.params or (), call.arguments or (), strict=False):
            for name, deduced in _deductions(parameter, argument, deducible):
                bindings[name] = deduced
        found = self._scopes.resolve(decl.type, context_of(function, owner, bindings))
        return found and replace(found, temporary=written.reference != "&" and not found.pointers)

    def _returned(self, function: Located) -> Type | None:
        decl = function.decl
        home = self._workspace.source(function.path, decl.line)
        statement = _RETURN.search(home.masked, decl.head_end - home.base, decl.end - home.base)
        return statement and self.between(home, *statement.span(1))

    def _lambda_result(self, source: Source, variable: Located) -> Type | None:
        if variable.path != source.path:
            return None
        after = variable.decl.offset - source.base + len(variable.decl.name.encode())
        trailing = _TRAILING_RESULT.match(source.masked, after)
        if trailing:
            return self._written(source, *trailing.span(1))
        statement = _RETURN.search(source.masked, after, variable.decl.end - source.base)
        return statement and self.between(source, *statement.span(1))

    def behind_arrow(self, pointer: Type) -> Type | None:
        return self._operators.behind_arrow(pointer)


def _nth(arguments: Sequence[Deferred], position: int) -> Type | None:
    return arguments[position].get() if position < len(arguments) else None


def _deductions(parameter: str, argument: Deferred, names: Sequence[str]) -> list[tuple[str, Deferred]]:
    """What an argument says of the template parameters in `T`, `T*` or `Holder<T>`."""
    written = read_type(parameter)

    def whole() -> Type | None:
        given = argument.get()
        return given and replace(given.pointing(-written.pointers), const=False)

    def part(position: int) -> Deferred:
        return Deferred("", lambda: (given := argument.get()) and given.argument(position))

    if written.name in names:
        return [(written.name, Deferred("", whole))]
    inside = written.parts[-1].arguments if written.parts else None
    return [(text, part(position)) for position, text in enumerate(inside or ()) if text in names]
