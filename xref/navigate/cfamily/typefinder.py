"""From the text of a type to the class it names, through typedefs, aliases and template arguments."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from xref.facts import Decl
from xref.navigate.binding import qualified_name
from xref.navigate.cfamily.linkage import Linker, is_definition, is_tag, is_type
from xref.navigate.cfamily.scopes import Hits, Scopes, nested_name, outwards
from xref.navigate.cfamily.standard import TYPE_NAMES, nested_type
from xref.navigate.cfamily.types import (
    Context,
    Deferred,
    Part,
    Type,
    Written,
    bind_parameters,
    context_of,
    read_type,
    unnamed_type,
)
from xref.navigate.exposure import is_visible
from xref.navigate.nearness import nearest_first
from xref.navigate.workspace import Workspace
from xref.store.records import Located


class TypeFinder(Scopes):
    def __init__(
        self, workspace: Workspace, linker: Linker, type_of_operand: Callable[[str, Context], Type | None]
    ) -> None:
        """`type_of_operand` gives the type of the expression in a `decltype`."""
        super().__init__(workspace, linker)
        self._type_of_operand = type_of_operand

    def resolve(self, text: str, context: Context) -> Type | None:
        written = read_type(text)
        with self.effort as allowed:
            named = self._resolve_name(written, context) if allowed else None
        if named is None:
            return None
        return replace(
            named,
            pointers=named.pointers + written.pointers,
            const=named.const or (written.const and not named.pointers),
            callable=named.callable or written.callable,
            temporary=False,
        )

    def _resolve_name(self, written: Written, context: Context) -> Type | None:
        if written.expression:
            return None if written.parts else self._type_of_operand(written.expression, context)
        if not written.parts or written.name == "auto":
            return None
        if written.builtin:
            return Type(written.name)
        last = written.parts[-1]
        if len(written.parts) == 1 and not written.rooted:
            return self._type_named(last, context, written.tagged)
        scope = self.scope_named(written.parts[:-1], written.rooted, context)
        hits = None if scope is None else self.inside(scope, last.name, context, is_type)
        if hits is None and isinstance(scope, str):
            hits = Hits(self.lookup_loosely(last.name, context, is_type, major=True))
        return None if hits is None or scope is None else self._type_among(hits, scope, last, context)

    def _type_among(self, hits: Hits, scope: str | Type, part: Part, context: Context) -> Type | None:
        if hits.found:
            return self._chosen_type(hits, part, context)
        if isinstance(scope, str):
            return Type(nested_name(scope, part.name), None, self.defer(part.arguments, context))
        return nested_type(scope, part.name)

    def _type_named(self, part: Part, context: Context, tagged: bool) -> Type | None:
        name, source = part.name, context.source
        if name in context.bindings:
            return context.bindings[name].get()
        if source and (local := source.local_at(name, context.offset)) and not tagged:
            decl = local.decl
            if decl.kind == "typedef" and not decl.type:
                return unnamed_type(source, decl)
            if decl.kind == "typedef" or decl.role == "alias":
                return self.resolve(decl.type, replace(context, offset=decl.start - 1))
            if decl.kind == "template_parameter" or not decl.type:
                return None
        if Type(name).number_kind:
            return Type(name)  # Whatever stand-ins for <stdint.h> the tree may hold.
        accept = is_tag if tagged else is_type
        levels = self.lookup(name, context, accept, major=tagged or context.language == "c")
        hits = self.first_seen(levels, context) if levels else Hits([])
        is_standard = name in TYPE_NAMES and context.language != "c"  # By way of `using namespace std`.
        if (not levels and not is_standard) or (hits.found and not any(map(is_definition, hits.found))):
            hits = Hits(self.lookup_loosely(name, context, accept, major=True) or hits.found)
        if (tagged or hits.found) and not any(map(is_definition, hits.found)):
            # An opaque struct, which only some source file defines.
            opaque = [
                one for one in self.declared(name, major=True) if is_tag(one.decl) and is_definition(one)
            ]
            hits = Hits(opaque or hits.found)
        return self._type_among(hits, "std" if is_standard else "", part, context)

    def _chosen_type(self, hits: Hits, part: Part, context: Context) -> Type | None:
        found = [one for one in hits.found if is_definition(one)]
        # In `typedef struct a a`, the name leads on to the struct.
        found = [
            one for one in found if read_type(one.decl.type).name != part.name or is_tag(one.decl)
        ] or found
        if not found:
            return None
        if len(found) > 1:
            found = self._closest(specialised_for(found, part.arguments), context)
        return self.instance(found[0], self.defer(part.arguments, context), hits.owner)

    def _closest(self, found: list[Located], context: Context) -> list[Located]:
        if len({one.path for one in found}) == 1:
            return found
        found = nearest_first(self._workspace, context.path, found)
        if found[0].path == context.path:
            return found
        reached = self._linker.reached(context.path, found)
        return [one for one in found if one.path in reached] or found

    def instance(self, located: Located, arguments: tuple[Deferred, ...], outer: Type | None) -> Type | None:
        decl = located.decl
        if outer is not None and outer.decl is None and not arguments and is_tag(decl):
            arguments = outer.arguments  # Inside a template, its bare name stands for the instance.
        bindings = {**(outer.bindings if outer else {}), **bind_parameters(located, arguments)}
        if decl.kind != "typedef" or "anonymous" in decl.specifiers:
            return Type(qualified_name(located), located, arguments, bindings)
        context = context_of(located, outer, bindings)
        return self.resolve(decl.type, context)

    def defer(self, arguments: Iterable[str] | None, context: Context) -> tuple[Deferred, ...]:
        def deferred(text: str) -> Deferred:
            return Deferred(text, lambda: self.resolve(text, context))

        return tuple(map(deferred, arguments or ()))

    def scope_named(self, parts: Sequence[Part], rooted: bool, context: Context) -> str | Type | None:
        if parts and (meant := self.stands_for(parts[0].name)):
            parts, rooted = [*meant.parts, *parts[1:]], rooted or meant.rooted
        scope: str | Type | None = "" if rooted or not parts else None
        for position, part in enumerate(parts):
            if position == 0 and not rooted:
                scope = self._first_scope(part, context)
            elif scope is not None:
                scope = self._next_scope(scope, part, context)
        return scope

    def stands_for(self, name: str) -> Written | None:
        """What a macro such as `#define LIB_NS ::lib::v2` makes of a qualifier. None for any other name,
        and for a macro with which namespaces are opened, since their contents are filed under its name."""
        if not name.isupper():
            return None
        bodies = [macro.decl.type for macro in self._workspace.macros(name) if macro.decl.params is None]
        if not any(bodies) or self._workspace.namespace(name):
            return None
        meant = read_type(max(bodies, key=len).split()[-1])
        return meant if meant.parts else None

    def _first_scope(self, part: Part, context: Context) -> str | Type | None:
        name, source = part.name, context.source
        if name == "std":
            return name
        local = source.local_at(name, context.offset) if source else None
        aliases = [local.decl] if local else source.decls_by_name.get(name, ()) if source else ()
        for decl in aliases:
            if decl.role == "alias" and decl.kind == "namespace":
                return self._aliased_namespace(decl, replace(context, source=None))
        if name in context.bindings or (local and local.decl.kind not in ("local", "argument")):
            return self._type_named(part, context, False)
        starts = [*outwards(context.container), "", *self._used_namespaces(context)]
        container = next(filter(self._workspace.namespace, (nested_name(s, name) for s in starts)), None)
        if container is not None and not self.lookup(name, context, is_type, major=True):
            return container
        named = self._type_named(part, context, False)
        is_unknown = named is None or (named.decl is None and named.name == name)
        return (self._namespace_elsewhere(name, starts, context) if is_unknown else None) or named

    def _next_scope(self, scope: str | Type, part: Part, context: Context) -> str | Type | None:
        if isinstance(scope, str) and self._workspace.namespace(nested := nested_name(scope, part.name)):
            return nested
        hits = self.inside(scope, part.name, context, is_type)
        if hits is None and isinstance(scope, str):
            return self._namespace_elsewhere(part.name, [scope], context)
        return None if hits is None else self._type_among(hits, scope, part, context)

    def _namespace_elsewhere(self, name: str, starts: list[str], context: Context) -> str | None:
        """A namespace that is named through an alias or a directive in some header."""
        found = [one for one in self.declared(name) if one.decl.kind == "namespace"]
        for one in found:
            if one.decl.role == "alias" and one.decl.container in starts and is_visible(one, context.path):
                return str(self._aliased_namespace(one.decl, context_of(one)))
        opened = nearest_first(self._workspace, context.path, (one for one in found if one.decl.is_symbol))
        return qualified_name(opened[0]) if opened else None

    def _aliased_namespace(self, alias: Decl, context: Context) -> str:
        written = read_type(alias.type)
        with self.effort as allowed:
            scope = self.scope_named(written.parts, written.rooted, context) if allowed else None
        return scope if isinstance(scope, str) else alias.type.lstrip(":")


def specialised_for(found: list[Located], arguments: Sequence[str] | None) -> list[Located]:
    """The specialisation that is written with these very arguments, or else the primary template."""
    primary = [one for one in found if "specialization" not in one.decl.specifiers]
    if len(primary) == len(found):
        return found

    def spelling(texts: Sequence[str] | None) -> list[tuple[str, int]]:
        return [(read_type(text).name or text, read_type(text).pointers) for text in texts or ()]

    exact = [
        one
        for one in found
        if one not in primary and is_tag(one.decl) and not one.decl.template_params
        if spelling(read_type("T" + one.decl.type).parts[0].arguments) == spelling(arguments)
    ]
    return exact or primary or found
