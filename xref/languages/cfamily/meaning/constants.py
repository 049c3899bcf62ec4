"""Works out the small constant expressions on which the choice of a specialisation turns."""

from __future__ import annotations

from xref.languages.cfamily.meaning import standard
from xref.languages.cfamily.meaning.part import Part, once
from xref.languages.cfamily.meaning.symbols import is_type
from xref.languages.cfamily.meaning.types import NAMED, REST, Found, Frame, Kind, Type, constant
from xref.languages.cfamily.trees import nodes
from xref.languages.cfamily.trees.fragments import value_tree
from xref.languages.cfamily.trees.nodes import Name, Node
from xref.languages.expressions import apply_operator

_LARGEST = 2**64
_DEEPEST_LAYOUT = 3
_PLAIN_SPECIFIERS = frozenset({"template", "specialization", "internal", "final"})


class Constants(Part):
    def names_value(self, name: Name, frame: Frame) -> bool:
        found = self.session.names.found(name.words[-1], frame)
        if found is None:
            return False
        if found.parameter is not None:
            return True  # Whatever it is bound to is given as it is.
        if found.local is not None:
            return found.local.kind == "local"
        if found.is_outside:
            return name.words[-1].text == "value" or name.words[-1].text.endswith("_v")
        return bool(found.decls) and not any(
            is_type(one.decl) or one.decl.kind == "macro" for one in found.decls
        )

    @once
    def value_of(self, node: Node, frame: Frame) -> Type | None:
        """A constant, or the template parameter that the expression comes down to."""
        if isinstance(node, nodes.Literal):
            return None if node.value is None else constant(node.value)
        if isinstance(node, Name):
            found = self.session.names.found(node.words[-1], frame)
            value = self._named(node, found, frame) if found else None
            return value and value.provided(found is not None and found.sure)
        if isinstance(node, nodes.Operation):
            return self._operation(node, frame)
        if isinstance(node, nodes.Choice) and len(node.options) == 2:
            test = self.number(node.test, frame)
            return None if test is None else self.value_of(node.options[not test], frame)
        if isinstance(node, nodes.Cast):
            return self.value_of(node.operand, frame)
        if isinstance(node, nodes.Construct) and len(node.arguments) == 1:
            return self.value_of(node.arguments[0], frame)
        if (
            isinstance(node, nodes.Call)
            and isinstance(node.callee, nodes.Builtin)
            and len(node.arguments) == 1
        ):
            return self.value_of(node.arguments[0], frame)
        return self._size(node.operand, frame) if isinstance(node, nodes.Sizeof) else None

    def number(self, node: Node, frame: Frame) -> int | None:
        value = self.value_of(node, frame)
        is_usable = value is not None and (value.sure or self.session.guess is not None)
        return (
            value.core.value
            if value and is_usable and value.core.kind == Kind.VALUE and isinstance(value.core.value, int)
            else None
        )

    def _operation(self, node: nodes.Operation, frame: Frame) -> Type | None:
        if node.symbol in ("==", "!=") and len(node.operands) == 2:
            same = self.session.templates.same(*(self.value_of(one, frame) for one in node.operands))
            is_settled = all(
                (one := self.value_of(operand, frame)) and one.core.kind != Kind.VARIABLE
                for operand in node.operands
            )
            return None if same is None or not is_settled else constant(int(same == (node.symbol == "==")))
        result = apply_operator(node.symbol, [self.number(one, frame) for one in node.operands])
        return None if result is None or abs(result) > _LARGEST else constant(int(result))

    def _size(self, operand: Node, frame: Frame) -> Type | None:
        if isinstance(operand, nodes.PackExpansion):
            given = self.session.templates.arguments([operand], frame)
            is_open = REST in given or any(
                (one := lazy.get()) and one.core.kind == Kind.REST for lazy in given
            )
            return None if is_open else constant(len(given))
        layout = self._layout(self.session.expressions.type_of(operand, frame), 0)
        return constant(layout[0]) if layout else None

    def _layout(self, measured: Type | None, depth: int) -> tuple[int, int] | None:
        """The size and alignment of a number, or of a class that holds nothing but numbers."""
        if measured is None or measured.pointers or not measured.sure or depth > _DEEPEST_LAYOUT:
            return None
        if measured.core.kind == Kind.BUILTIN:
            size = standard.SIZES.get(measured.core.name)
            return (size, size) if size else None
        bodies = self.session.classes.bodies(measured.core) if measured.core.kind == Kind.CLASS else []
        if len(bodies) != 1 or bodies[0].home.decl.bases:
            return None
        home = bodies[0].home.decl
        members = [one.decl for named in self.catalog.inside(bodies[0].home).values() for one in named]
        fields = [decl for decl in members if decl.kind == "field" and "static" not in decl.specifiers]
        # A width, an attribute or a second name follows the name of a field that does not end with it.
        is_plain = (
            home.kind != "union"
            and _PLAIN_SPECIFIERS.issuperset(home.specifiers)
            and all(decl.end <= decl.offset + len(decl.name) + 1 and not decl.specifiers for decl in fields)
        )
        if (
            not fields
            or (len(fields) > 1 and not is_plain)
            or any("virtual" in decl.specifiers for decl in members)
        ):
            return None
        size, widest = 0, 1
        for position in range(len(fields)):
            part = self._layout(self.session.initializers.part_of(measured, position), depth + 1)
            if part is None:
                return None
            size, widest = size + -size % part[1] + part[0], max(widest, part[1])
        return size + -size % widest, widest

    def _named(self, name: Name, found: Found, frame: Frame) -> Type | None:
        word, templates = name.words[-1], self.session.templates
        if found.parameter is not None:
            return (
                found.parameter.get()
                if word.arguments is None
                else self.session.expressions.type_of(name, frame)
            )
        if found.local is not None:
            written = found.local.type
            is_constant = isinstance(written, nodes.Derived) and written.const and found.local.kind == "local"
            return self.value_of(found.local.value, frame) if is_constant and found.local.value else None
        if found.is_outside:
            meant = self.session.expressions.type_of(name, frame)
            return meant if meant and meant.core.kind == Kind.VALUE and meant.category == NAMED else None
        if not found.decls:
            return None
        if found.decls[0].decl.kind == "macro":
            expanded = self.session.preprocessor.expanded(name, frame, word)
            is_one = len(found.decls) == 1  # Otherwise the build chooses.
            return self.value_of(expanded, frame) if expanded and is_one else None
        item = next((one for one in found.decls if not one.decl.pattern), found.decls[0])
        home = self.session.frames.around(item, found.body)
        if item.decl.template_params and word.arguments is not None:
            given = templates.arguments(word.arguments, frame)
            fitting = self.session.specialisations.choose(item, found.decls, found.body, given)
            if len(fitting) != 1:
                return None
            item, home = fitting[0].home, fitting[0].frame
        elif len({one.decl.value for one in found.decls if one.decl.value}) > 1:
            return None
        decl = item.decl
        if decl.value:
            return self.value_of(value_tree(decl.value), home)
        return constant(f"{decl.container}::{decl.name}") if decl.kind == "enumerator" else None
