"""Records the functions, variables, fields and typedefs of a file, namespace or class."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable

from msgspec import Struct, structs

from xref.languages.brackets import skip_space
from xref.languages.cfamily.items.bodies import BodyScanner
from xref.languages.cfamily.items.collector import Collector, Enclosure, Invocation, qualify, shown_name
from xref.languages.cfamily.items.declarators import Declarator, has_known_value
from xref.languages.cfamily.items.objects import Declared, read_declarators
from xref.languages.cfamily.items.oldstyle import read_old_style
from xref.languages.cfamily.items.parameters import Parameter, Parameters, read_parameters
from xref.languages.cfamily.items.shapes import Code, is_macro_word, tidy
from xref.languages.cfamily.items.sharing import read_declarator
from xref.languages.cfamily.items.templates import TemplateHead, match_heads
from xref.model.facts import Decl, ScopeRange

_NO_PARAMETERS = Parameters((), 0, ())
_LONGEST_SCOPE_NAME = 120

_match_ending = re.compile(rb"=\s*+(0|default|delete)\b").match
_ENDINGS = {b"0": "pure", b"default": "default", b"delete": "deleted"}
_match_after_initializer = re.compile(rb"[\s.]*+[,{]").match
_match_handler = re.compile(rb"\s*+catch\s*+\([^{};]*+\{").match
_match_constant = re.compile(rb"[(\s~-]*+[\d\"']").match
_is_constant_name = re.compile(
    r"[A-Z]\w*_[A-Z0-9]+(?<!_T)(?<!_TYPE)(?<!_PTR)(?<!_ARGS)(?<!_PARAMS)"
).fullmatch
_is_class_name = re.compile(r"(?:\w+::)+\w+(?:<.*>)?|[A-Z]\w*[a-z]\w*(?:<.*>)?").fullmatch
_search_owner = re.compile(r"(\w+(?:::\w+)*(?:\[\])*)\Z").search


class Statement(Struct, gc=False):
    """What comes before the head of a declaration."""

    start: int
    templates: tuple[TemplateHead, ...] = ()
    is_instantiation: bool = False
    is_exported: bool = False

    def describe(self, decl: Decl, qualifier: str, arguments: tuple[str, ...], scope: Enclosure) -> None:
        """Gives a declaration that has its container all that templates add."""
        decl.shown_container = qualify(scope.shown, qualifier) if scope.shown else ""
        if not self.templates and not arguments:
            return
        templated = match_heads(self.templates, qualifier, arguments[:-1])
        decl.template_params = templated.parameters
        if templated.shown_qualifier != qualifier:
            around = scope.shown or decl.container.removesuffix(qualifier).removesuffix("::")
            decl.shown_container = qualify(around, templated.shown_qualifier)
        if arguments and self.templates:
            decl.pattern = arguments[-1]


class MemberReader:
    def __init__(
        self,
        code: Code,
        found: Collector,
        attribute_macros: frozenset[bytes],
        is_c: bool,
        ruled: list[Decl],
        wanted: list[tuple[int, int]] | None,
        read_local_type: Callable[[int, int, Enclosure], int | None],
    ) -> None:
        self._code = code
        self._text = code.text
        self._found = found
        self._macros = attribute_macros
        self._ruled = [decl for decl in ruled if decl.kind in ("function", "method") and decl.is_symbol]
        self._is_c = is_c
        self._wanted = wanted
        self._read_local_type = read_local_type
        self._bodies = BodyScanner(code, found, attribute_macros)
        self.namespaces: set[str] = set()
        """The namespaces opened so far, which tell `void ns::f()` from a method."""

    def read(self, first: Declarator, at: int, stop: int, statement: Statement, scope: Enclosure) -> int:
        """Reads a statement, given its first head between `at` and `stop`, and returns an offset past it."""
        if first.is_function and first.name and "typedef" not in first.specifiers:
            brace = self._body_start(stop)
            if brace is not None:
                return self._definition(first, at, stop, self._body_end(brace), statement, scope)
        declared, end = read_declarators(self._code, first, at, stop, self._macros)
        if "friend" in first.specifiers and not first.is_function:
            return max(end, at + 1)
        if self._is_declaration(first, at, scope):
            self.add_all(declared if first.name else declared[1:], statement, scope)
        else:
            self._note_invocation(first, at, scope)
            self.initializer(at, end, "", scope)
        return max(end, at + 1)

    def _is_declaration(self, first: Declarator, at: int, scope: Enclosure) -> bool:
        """False for a macro call, be it bare or after an attribute, as in `__aligned DEFINE_LOCK(name)`."""
        if not first.is_function or not first.name:
            return bool(first.type)
        if first.type.startswith("__") and first.name.isupper() and is_macro_word(first.type.encode()):
            return bool(self._parameters(at + first.parameters_at).named)
        return bool(first.type) or _is_special(first, scope)

    def read_unterminated(
        self, first: Declarator, at: int, stop: int, statement: Statement, scope: Enclosure
    ) -> int:
        """Reads a head that ends without `;` or a body, as in `auto size() RETURNS(count)`."""
        is_typed = first.type and (statement.templates or not is_macro_word(first.name.encode()))
        if first.is_function and first.name and (is_typed or _is_special(first, scope)):
            closed = self._code.after(at + first.parameters_at) or stop
            body = self._text.find(b"(", closed, stop)
            if body >= 0:
                end = at + len(self._text[at:stop].rstrip())
                self._definition(first, at, body, end, statement, scope)
            else:
                self._add(Declared(first, at, stop, stop), statement, scope)
        else:
            self._note_invocation(first, at, scope)
        return max(stop, at + 1)

    def _note_invocation(
        self, call: Declarator, at: int, scope: Enclosure, body: ScopeRange | None = None
    ) -> None:
        if call.is_function:
            invocation = Invocation(call.name, at + call.offset, at + call.parameters_at, scope, at)
            self._found.invocations.setdefault(invocation.start, invocation).body = body

    def add_all(self, declared: list[Declared], statement: Statement, scope: Enclosure) -> list[Decl]:
        """Records declarators that have no body."""
        if scope.is_function and declared:
            visible_to = self._code.block_end(statement.start) if self._found.describes_locals else 0
            self._bodies.add_locals(declared, statement.start, visible_to, set())
            return []
        return [self._add(each, statement, scope) for each in declared]

    def _add(self, declared: Declared, statement: Statement, scope: Enclosure) -> Decl:
        declarator, end = declared.declarator, declared.end
        specifiers = declarator.specifiers
        parameters, opening = _NO_PARAMETERS, declared.base + declarator.parameters_at
        if declarator.parameters_at >= 0:
            parameters = self._parameters(opening)
        is_function = declarator.is_function and (
            scope.type_name is not None
            or not (
                _is_initialized(declarator, parameters) or self._takes_constant(declarator, parameters, end)
            )
        )
        decl = self._new(declarator, declared.base, end, end, statement, scope)
        if is_function or (declarator.parameters_at >= 0 and not declarator.is_function):
            decl.params, decl.required = parameters.types, parameters.required
            self._found.add_parameters(parameters.named, "argument", opening, declared.head_end)

        if "typedef" in specifiers:
            decl.kind = "typedef"
        elif is_function:
            self._mark_function(decl, declarator, scope)
            decl.role = "declaration"
            if ending := _match_ending(self._text, declared.head_end):
                decl.specifiers += (_ENDINGS[ending[1]],)
                decl.role = "definition" if ending[1] == b"default" else "declaration"
        else:
            is_member = scope.type_name is not None
            if is_member or (declarator.qualifier and not self._names_namespace(declarator.qualifier)):
                decl.kind = "field"
            elif declarator.type == "concept":
                decl.kind, decl.type = "concept", ""
            if has_known_value(declarator) and (not is_member or "static" in specifiers):
                decl.value = self._found.value(self._text, declared.head_end, end)
            if end > declared.head_end or declarator.is_function:
                start = opening if declarator.is_function else declared.head_end
                self.initializer(start, end, declarator.type, scope)
            elif "extern" in specifiers or (
                is_member and "static" in specifiers and "inline" not in specifiers
            ):
                decl.role = "declaration"
        return decl

    def _takes_constant(self, declarator: Declarator, parameters: Parameters, at: int) -> bool:
        """Whether `Pool shared(MAX_SIZE);` is a variable: by the macro's body, or else by its spelling."""
        if parameters.named or declarator.type == "void" or "typedef" in declarator.specifiers:
            return False
        for written in filter(str.isupper, parameters.types):
            if macro := self._found.own_macro(written, at):
                if macro.params is None and _match_constant(macro.body):
                    return True
            elif not self._is_c and _is_constant_name(written) and _is_class_name(declarator.type):
                return "extern" not in declarator.specifiers
        return False

    def _new(
        self,
        declarator: Declarator,
        base: int,
        head_end: int,
        end: int,
        statement: Statement,
        scope: Enclosure,
    ) -> Decl:
        offset = base + declarator.offset
        decl = self._found.add(declarator.name, "variable", offset, statement.start, head_end, end)
        specifiers = declarator.specifiers
        container = scope.namespace if "friend" in specifiers else scope.container
        if declarator.qualifier:
            if scope.type_name is None:
                container = self._found.homes.of(container, declarator.qualifier, self._found.decls)
            container = _join_overlapping(container, declarator.qualifier)
            specifiers += ("qualified",)
        decl.container = container
        arguments = declarator.arguments
        if arguments and declarator.is_function and _is_special(declarator, scope):
            arguments = (*arguments[:-1], "")  # `Box<T>()` is the constructor
        statement.describe(
            decl, declarator.qualifier, arguments, Enclosure() if "friend" in specifiers else scope
        )
        if statement.templates:
            is_special = decl.pattern or not statement.templates[-1][1]
            specifiers += ("template", "specialization") if is_special else ("template",)
        if scope.internal or (scope.type_name is None and "static" in specifiers):
            specifiers += ("internal",)
        decl.type, decl.specifiers = declarator.type, specifiers
        return decl

    def _mark_function(self, decl: Decl, declarator: Declarator, scope: Enclosure) -> None:
        if declarator.qualifier:
            is_method = not self._names_namespace(declarator.qualifier)
        else:
            is_method = scope.type_name is not None and "friend" not in declarator.specifiers
        decl.kind = "method" if is_method else "function"
        if decl.type and is_method and _is_special(declarator, scope):
            # A constructor has no type, so the word before it was a macro.
            decl.specifiers, decl.type = (decl.type, *decl.specifiers), ""

    def _names_namespace(self, qualifier: str) -> bool:
        return qualifier.rpartition("::")[2] in self.namespaces

    def _parameters(self, opening: int) -> Parameters:
        closed = self._code.after(opening)
        return read_parameters(self._text[opening:closed], self._macros) if closed else _NO_PARAMETERS

    def _body_start(self, stop: int) -> int | None:
        """The brace that opens the body of the function whose head stops here, past any initialisers."""
        code = self._code
        mark = code.byte(stop)
        if mark != b":":
            return stop if mark == b"{" else None
        while mark in (b":", b","):
            stop = code.head_end(stop + 1)
            mark = code.byte(stop)
            if mark == b"{" and (following := _match_after_initializer(self._text, code.after_block(stop))):
                stop = following.end() - 1
                mark = code.byte(stop)
        return stop if mark == b"{" else None

    def _body_end(self, brace: int) -> int:
        end = self._code.after_block(brace)
        while handler := _match_handler(self._text, end):
            end = self._code.after_block(handler.end() - 1)
        return end

    def _definition(
        self, function: Declarator, at: int, stop: int, end: int, statement: Statement, scope: Enclosure
    ) -> int:
        """Records a function whose head lies between `at` and `stop`, and whose body reaches to `end`."""
        opening = at + function.parameters_at
        ruled = self._ruled_between(at, opening)
        is_macro = (ruled is not None and ruled.end > opening) or (
            not function.type
            and not _is_special(function, scope)
            and self._is_macro_head(function, opening, stop)
        )
        if is_macro:
            following = skip_space(self._text, self._code.after(opening) or opening)
            if following < stop and self._code.byte(following) == b"(":
                opening, is_macro = following, False  # `IMPLEMENT(op, variant)(int a)`
            extent = self._macro_scope(function, at, end, statement, scope) if ruled is None else None
        else:
            extent = None
        parameters = self._parameters(opening)
        named = (
            self._macro_parameters(opening, function.name, parameters.named) if is_macro else parameters.named
        )

        if extent is not None:
            inner = _inside(qualify(scope.container, extent.name), extent.qualified_name, scope)
        else:
            if ruled is not None:
                decl = ruled
                decl.start, decl.head_end, decl.end = statement.start, stop, end
                decl.container, decl.end_line = scope.container, self._found.line_at(end - 1)
                decl.shown_container = scope.shown
            else:
                decl = self._new(function, at, stop, end, statement, scope)
                self._mark_function(decl, function, scope)
            if not is_macro:
                decl.params, decl.required = parameters.types, parameters.required
            self._found.add_scope(decl, is_function=True)
            inner = _inside(qualify(decl.container, decl.name), shown_name(decl), scope)
        self._found.add_parameters(named, "argument", opening, end)
        self._scan_body(stop, end, inner, [parameter.name for parameter in named])
        return end

    def _is_macro_head(self, function: Declarator, opening: int, stop: int) -> bool:
        """Whether a head without a type is a macro call, and not an old C function that returns `int`."""
        if is_macro_word(function.name.encode()):
            return True
        parameters = self._parameters(opening)
        return bool(parameters.types) and not parameters.named and b";" not in self._text[opening:stop]

    def _ruled_between(self, start: int, end: int) -> Decl | None:
        index = bisect_left(self._ruled, start, key=lambda decl: decl.offset) if self._ruled else 0
        return self._ruled[index] if index < len(self._ruled) and self._ruled[index].start <= end else None

    def _macro_scope(
        self, call: Declarator, at: int, end: int, statement: Statement, scope: Enclosure
    ) -> ScopeRange:
        """A macro with a body defines a function whose name is unknown, so the invocation names it."""
        offset, opening = at + call.offset, at + call.parameters_at
        written = self._found.text[offset : self._code.after(opening) or opening]
        name = tidy(written) if len(written) <= _LONGEST_SCOPE_NAME else f"{call.name}(...)"
        line = self._found.line_at(offset)
        extent = ScopeRange(
            statement.start, end, name, qualify(scope.shown or scope.container, name), line, True
        )
        self._found.scopes.append(extent)
        self._note_invocation(call, at, scope, extent)
        return extent

    def _macro_parameters(
        self, opening: int, macro: str, named: tuple[Parameter, ...]
    ) -> tuple[Parameter, ...]:
        """A macro such as `HANDLER2(name, int, a, char *, b)` counts the pairs of type and name it takes."""
        items = self._code.items(opening + 1, (self._code.after(opening) or opening) - 1)
        if not macro[-1].isdecimal() or len(items) != 2 * int(macro[-1]) + 1:
            return named
        pairs = []
        for (start, written), (offset, name) in zip(items[1::2], items[2::2], strict=True):
            if (pair := read_declarator(written + b" " + name, self._macros)) and pair.name == tidy(name):
                at = offset - opening
                pairs.append(Parameter(pair.name, at, start - opening, at + len(name), pair.type))
        return tuple(pairs)

    def old_style_definition(self, at: int, stop: int, statement: Statement, scope: Enclosure) -> int | None:
        """Reads a function whose parameters are declared after their list, if one starts at `at`."""
        head = read_old_style(self._code, at, stop, self._macros)
        if head is None:
            return None
        end = self._body_end(head.brace)
        function = structs.replace(head.function, type=head.function.type or "int")
        decl = self._new(function, at, head.brace, end, statement, scope)
        self._mark_function(decl, function, scope)
        decl.params, decl.required = tuple(each.type for each in head.parameters), len(head.parameters)
        self._found.add_scope(decl, is_function=True)
        self._found.add_parameters(head.parameters, "argument", 0, end)
        inner = _inside(qualify(decl.container, decl.name), "", scope)
        self._scan_body(head.brace, end, inner, [each.name for each in head.parameters])
        return end

    def requirements(self, start: int, end: int) -> None:
        self._bodies.scan_requirements(start, end)

    def unnamed_body(self, brace: int, scope: Enclosure) -> int:
        """Reads braces whose head could not be read, and returns the offset past them."""
        end = self._code.after_block(brace)
        self._scan_body(brace, end, _inside(scope.container, scope.shown, scope), [])
        return end

    def initializer(self, start: int, end: int, type_name: str, scope: Enclosure) -> None:
        """Reads what an initialiser or the arguments of a macro may hold: lambdas, and stores into fields."""
        brace = self._text.find(b"{", start, end)
        if brace < 0:
            return
        if self._text.find(b";", brace, end) >= 0:
            self._scan_body(start, end, _inside(scope.container, scope.shown, scope), [])
        elif self._text.find(b"=", brace, end) >= 0:
            owner = _search_owner(type_name[-200:])
            self._bodies.scan_stores(brace, end, owner[1] if owner else "", set())

    def _scan_body(self, start: int, end: int, inner: Enclosure, arguments: list[str]) -> None:
        if self._wanted is not None:
            index = bisect_right(self._wanted, start, key=lambda span: span[1])
            if index == len(self._wanted) or self._wanted[index][0] >= end:
                return
        self._bodies.scan(start, end, lambda at, stop: self._read_local_type(at, stop, inner), arguments)


def _inside(function: str, shown: str, outer: Enclosure) -> Enclosure:
    """The scope of a function's body."""
    return Enclosure(
        function, function, None, True, outer.depth + 1, True, shown if shown != function else ""
    )


def _is_special(function: Declarator, scope: Enclosure) -> bool:
    """Whether this is a constructor, a destructor or a conversion, which are written without a type."""
    name = function.name
    owner = function.qualifier.rpartition("::")[2] or scope.type_name
    return name == owner or name[0] == "~" or (name.startswith("operator ") and not _is_allocation(name))


def _is_initialized(declarator: Declarator, parameters: Parameters) -> bool:
    """Whether `Type name(...);` is a variable. Only a compiler could tell `Name n(other)` from a function."""
    if "typedef" in declarator.specifiers or declarator.type == "void":
        return False
    is_constant = declarator.type.startswith("const ") and declarator.type[-1] not in "*&"
    return (
        parameters.could_be_values
        or "thread_local" in declarator.specifiers
        or (is_constant and bool(parameters.types) and not parameters.named)
    )


def _is_allocation(name: str) -> bool:
    return name.removesuffix("[]") in ("operator new", "operator delete", "operator co_await")


def _join_overlapping(container: str, qualifier: str) -> str:
    """`a::B` written inside namespace `a` means `a::B`, not `a::a::B`."""
    outer = container.split("::")
    first = qualifier.partition("::")[0]
    if first in outer and "::" in qualifier:
        container = "::".join(outer[: len(outer) - 1 - outer[::-1].index(first)])
    return qualify(container, qualifier)
