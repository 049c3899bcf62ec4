"""Finds a name as a compiler would: outwards through classes and namespaces, or inside a given one."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from xref.facts import FUNCTION_KINDS, Decl
from xref.navigate.binding import Site, qualified_name, site_of
from xref.navigate.cfamily.linkage import TAG_KINDS, Linker, is_definition, is_header, is_visible
from xref.navigate.cfamily.types import (
    Context,
    Deferred,
    Part,
    Type,
    Written,
    bind_parameters,
    context_of,
    read_type,
)
from xref.navigate.nearness import nearest_first
from xref.navigate.source import Source
from xref.navigate.workspace import Workspace, family_of
from xref.store.records import Located

TYPE_KINDS = TAG_KINDS | {"typedef"}
_MAX_DEPTH = 24
_MAX_STEPS = 2000

Accept = Callable[[Decl], bool]


class Hits(NamedTuple):
    """What one scope holds under a name. No declarations at all means a `using` of something outside."""

    found: list[Located]
    owner: Type | None = None


def is_type(decl: Decl) -> bool:
    return decl.kind in TYPE_KINDS


def is_tag(decl: Decl) -> bool:
    return decl.kind in TAG_KINDS


def is_constructor(decl: Decl) -> bool:
    return decl.kind in FUNCTION_KINDS and decl.container.rpartition("::")[2] == decl.name and not decl.type


def _outwards(container: str) -> Iterator[str]:
    while container:
        yield container
        container = container.rpartition("::")[0]


def _inside(container: str, name: str) -> str:
    return f"{container}::{name}" if container else name


class Effort:
    """Bounds the work on one name, so that types which refer to each other cannot hang a question."""

    def __init__(self) -> None:
        self._depth = self._steps = 0

    def __enter__(self) -> bool:
        self._steps = self._steps + 1 if self._depth else 0
        self._depth += 1
        return self._depth <= _MAX_DEPTH and self._steps <= _MAX_STEPS

    def __exit__(self, *_: object) -> None:
        self._depth -= 1


class Scopes:
    def __init__(self, workspace: Workspace, linker: Linker) -> None:
        self._workspace = workspace
        self._linker = linker
        self.effort = Effort()
        self.type_of_operand: Callable[[str, Context], Type | None] = lambda _text, _context: None
        self._classes: dict[tuple[str, str], Type | None] = {}
        self._bases_being_read: set[Site] = set()
        self._bases: dict[Site, list[Type | None]] = {}

    def declared(
        self, name: str, containers: Iterable[str] | None = None, major: bool = False
    ) -> list[Located]:
        found = self._workspace.symbols(name, None if containers is None else list(containers), major)
        return [located for located in found if family_of(located.language) == "c"]

    # Unqualified names

    def lookup(self, name: str, context: Context, accept: Accept, major: bool = False) -> list[Hits]:
        """The scopes around a place that hold a name, innermost first. A class hides all beyond it.

        With `major`, only the definitions of types and functions are read, which is far cheaper.
        """
        namespaces: list[str] = []
        found: list[Hits] = []
        for level in self._levels(context):
            if isinstance(level, str):
                namespaces.append(level)
            elif members := self.members(level, name, accept, context.path):
                # Only a function's own local types can lie nearer than its class.
                nearer = self._in_namespaces(name, [[one] for one in namespaces], context, accept, major)
                return nearer or [members]
        groups = [[namespace] for namespace in namespaces] + [["", *self._used_namespaces(context)]]
        return found + self._in_namespaces(name, groups, context, accept, major)

    def lookup_loosely(self, name: str, context: Context, accept: Accept) -> list[Located]:
        """What `lookup` cannot see: through the directives of headers, or else in any namespace."""
        for namespace in _outwards(context.container):
            if hits := self._through_directives(namespace, name, context, accept):
                return hits.found
        return [
            located
            for located in self.declared(name)
            if located.decl.is_symbol and accept(located.decl) and not is_constructor(located.decl)
            if is_visible(located, context.path)
        ]

    def enclosing_class(self, context: Context) -> Type | None:
        return next((level for level in self._levels(context) if isinstance(level, Type)), None)

    def _levels(self, context: Context) -> Iterator[str | Type]:
        if context.language == "c" and not is_header(context.path):
            yield from _outwards(context.container)
            return
        seen: set[str] = set()
        for container in _outwards(context.container):
            owner = context.owner
            if owner is None or owner.name != container:
                owner = self.class_named(container, context)
            yield owner or container
            if owner is not None and owner.name != container:
                # The definition names its class through a `using`: the class's own scopes count too.
                outer = replace(context, container=owner.name.rpartition("::")[0], source=None)
                yield from (level for level in self._levels(outer) if level not in seen)
            seen.add(container)

    def class_named(self, container: str, context: Context) -> Type | None:
        """The class that a container stands for. None if it is a namespace or a function."""
        outer, _, name = container.rpartition("::")
        source = context.source
        for decl in source.decls_by_name.get(name, ()) if source else ():
            if source and decl.container == outer and not is_constructor(decl):
                if decl.kind in TYPE_KINDS and decl.start <= context.offset < decl.end:
                    return self.instance(source.locate(decl), (), None)
                if decl.kind == "namespace" or decl.kind in FUNCTION_KINDS:
                    return None
        key = container, context.path
        if key not in self._classes:
            self._classes[key] = None
            found = [one for one in self.declared(name, [outer], major=True) if is_type(one.decl)]
            around = [one for one in found if one.path == context.path and _spans(one, context.offset)]
            if around:
                del self._classes[key]
                return self.instance(around[-1], (), None)
            if not found and source is not None:
                self._classes[key] = self._type_named(Part(name), replace(context, container=outer), False)
            elif found:
                self._classes[key] = self._chosen_type(Hits(found), Part(name), context)
        owner = self._classes[key]
        return owner if owner and owner.decl else None

    def _used_namespaces(self, context: Context) -> list[str]:
        source = context.source
        if source is None:
            return []
        around = {"", *_outwards(context.container)}
        directives = [decl for decl in source.decls_by_name.get("*", ()) if decl.offset < context.offset]
        targets = [decl.type for decl in directives if decl.container in around]
        for local in source.locals_by_name.get("*", ()):
            if local.visible_from <= context.offset < local.visible_to:
                targets.append(local.decl.type)
        used: list[str] = []
        for target in targets:
            used += [_inside(start, target.lstrip(":")) for start in (*around, *used[:8])]
        return used

    def _in_namespaces(
        self, name: str, groups: list[list[str]], context: Context, accept: Accept, major: bool = False
    ) -> list[Hits]:
        if not groups:
            return []
        found = self.declared(name, {container for group in groups for container in group}, major)
        levels = (
            self._usable([one for one in found if one.decl.container in group], context.path, accept)
            for group in groups
        )
        return [hits for hits in levels if hits is not None]

    def _usable(self, found: list[Located], path: str, accept: Accept) -> Hits | None:
        """The accepted declarations that a file can see, with each `using` replaced by what it names."""
        usable: list[Located] = []
        leads_outside = False
        followed: set[str] = set()
        for located in found:
            decl = located.decl
            if not is_visible(located, path):
                continue
            if decl.is_symbol and accept(decl) and not is_constructor(decl):
                usable.append(located)
            elif decl.role == "alias" and decl.kind != "namespace" and decl.type not in followed:
                followed.add(decl.type)
                named = self.follow(decl.type, replace(context_of(located), path=path), accept)
                usable += named.found if named else ()
                leads_outside |= located.path == path and named is not None and not named.found
        return Hits(usable) if usable or leads_outside else None

    def follow(self, target: str, context: Context, accept: Accept) -> Hits | None:
        """What the qualified name in a `using` declaration means."""
        written = read_type(target)
        with self.effort as allowed:
            if not allowed or not written.parts:
                return None
            scope = self.scope_named(written.parts[:-1], written.rooted, context)
            return None if scope is None else self.inside(scope, written.name, context, accept)

    # Qualified names

    def inside(self, scope: str | Type, name: str, context: Context, accept: Accept) -> Hits | None:
        """A name in a given class or namespace. Empty hits if that scope lies outside the tree."""
        if isinstance(scope, Type):
            return self.members(scope, name, accept, context.path) if scope.decl else Hits([])
        direct = self._in_namespaces(name, [[scope]], context, accept)
        if direct:
            return direct[0]
        if scope.partition("::")[0] == "std" or (scope and not self._workspace.is_container(scope)):
            return Hits([])
        return self._through_directives(scope, name, context, accept)

    def _through_directives(self, namespace: str, name: str, context: Context, accept: Accept) -> Hits | None:
        seen, waiting = {namespace}, [namespace] if namespace else []
        while waiting:
            directives = [one for one in self.declared("*", waiting) if is_visible(one, context.path)]
            targets = {
                _inside(start, one.decl.type.lstrip(":"))
                for one in directives
                for start in ("", *_outwards(one.decl.container))
            }
            waiting = sorted(targets - seen)
            seen |= targets
            if hits := self._in_namespaces(name, [waiting] if waiting else [], context, accept):
                return hits[0]
        return None

    def scope_named(self, parts: Sequence[Part], rooted: bool, context: Context) -> str | Type | None:
        """The namespace or type that a qualifier names; None if that depends on a template argument."""
        scope: str | Type | None = "" if rooted or not parts else None
        for position, part in enumerate(parts):
            if position == 0 and not rooted:
                scope = self._first_scope(part, context)
            elif scope is not None:
                scope = self._next_scope(scope, part, context)
        return scope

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
        starts = [*_outwards(context.container), "", *self._used_namespaces(context)]
        named = (_inside(start, name) for start in starts)
        container = next(filter(self._workspace.is_container, named), None)
        if container is not None and not self.lookup(name, context, is_type, major=True):
            return container
        return self._type_named(part, context, False) or self._namespace_elsewhere(name, starts, context)

    def _next_scope(self, scope: str | Type, part: Part, context: Context) -> str | Type | None:
        if isinstance(scope, str):
            nested = _inside(scope, part.name)
            is_class = any(is_type(one.decl) for one in self.declared(part.name, [scope], major=True))
            if not is_class and self._workspace.is_container(nested):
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

    # Classes

    def members(self, owner: Type, name: str, accept: Accept, path: str) -> Hits | None:
        """A name in a class or, failing that, in its bases."""
        with self.effort as allowed:
            if not allowed or owner.decl is None:
                return None
            own = self._own_members(owner, owner.decl, name)
            usable = [one for one in own if one.decl.is_symbol and accept(one.decl)]
            usable = [one for one in usable if not is_constructor(one.decl)]
            if usable and not any(one.decl.role == "alias" for one in own):
                return Hits(usable, owner)
            if name == owner.last_name and accept(owner.decl.decl):
                return Hits([owner.decl], replace(owner, name=owner.decl.decl.container, decl=None))
            for base in filter(None, self.bases(owner)):
                if inherited := self.members(replace(base, const=owner.const), name, accept, path):
                    return Hits(usable + inherited.found, owner if usable else inherited.owner)
            return Hits(usable, owner) if usable else None

    def _own_members(self, owner: Type, home: Located, name: str) -> list[Located]:
        if owner.is_enum and "scoped" not in home.decl.specifiers:
            return [one for one in self.declared(name, [home.decl.container]) if _within(one, home)]
        found = self.declared(name, [owner.name])
        inner = [one for one in found if _within(one, home)]
        outer = [one for one in found if "qualified" in one.decl.specifiers]
        if not inner:  # A macro may have declared it, or a specialisation of the template.
            return found if home.decl.template_params or "anonymous" in home.decl.specifiers else outer
        is_private = "internal" in home.decl.specifiers or not is_header(home.path)
        return inner + [
            one for one in outer if one not in inner and (not is_private or one.path == home.path)
        ]

    def bases(self, owner: Type) -> list[Type | None]:
        home = owner.decl
        if home is None or not home.decl.bases or (site := site_of(home)) in self._bases_being_read:
            return []
        if not owner.arguments and site in self._bases:
            return self._bases[site]
        self._bases_being_read.add(site)
        context = context_of(home, None, owner.bindings)
        bases = [self.resolve(text, context) for text in home.decl.bases]
        self._bases_being_read.remove(site)
        if not owner.arguments:
            self._bases[site] = bases
        return bases

    def lineage(self, owner: Type) -> list[Type]:
        """A class and all that it derives from, nearest first."""
        found = [owner]
        for one in found:
            found += (base for base in self.bases(one) if base and all(base.name != o.name for o in found))
        return found

    # Types

    def resolve(self, text: str, context: Context) -> Type | None:
        """The type that a text names at a place."""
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
            return None if written.parts else self.type_of_operand(written.expression, context)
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
            hits = Hits(self.lookup_loosely(last.name, context, is_type))
        return None if hits is None or scope is None else self._type_among(hits, scope, last, context)

    def _type_among(self, hits: Hits, scope: str | Type, part: Part, context: Context) -> Type | None:
        if hits.found:
            return self._chosen_type(hits, part, context)
        if isinstance(scope, str):
            return Type(_inside(scope, part.name), None, self.defer(part.arguments, context))
        from xref.navigate.cfamily.standard import nested_type

        return nested_type(scope, part.name)

    def _type_named(self, part: Part, context: Context, tagged: bool) -> Type | None:
        name, source = part.name, context.source
        if name in context.bindings:
            return context.bindings[name].get()
        if source and (local := source.local_at(name, context.offset)) and not tagged:
            there = replace(context, offset=local.decl.start - 1)
            if local.decl.kind == "typedef" or local.decl.role == "alias":
                return self.resolve(local.decl.type, there)
            if local.decl.kind == "template_parameter" or not local.decl.type:
                return None
        accept = is_tag if tagged else is_type
        levels = self.lookup(name, context, accept, major=context.language == "c")
        if levels:
            hits = self.first_seen(levels, context)
        elif Type(name).number_kind:
            hits = Hits([])
        else:
            hits = Hits(self.lookup_loosely(name, context, accept))
        return self._type_among(hits, "", part, context)

    def first_seen(self, levels: Sequence[Hits], context: Context) -> Hits:
        """The innermost scope's hits, unless only those of an outer scope are included."""
        source = context.source
        if len(levels) == 1 or source is None:
            return levels[0]
        seen = (hits for hits in levels if not hits.found or self._linker.reached(source.path, hits.found))
        return next(seen, levels[0])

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
        """The type that a declaration names, given its template arguments."""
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


def _spans(located: Located, offset: int) -> bool:
    return located.decl.start <= offset < located.decl.end


def _within(member: Located, home: Located) -> bool:
    return member.path == home.path and _spans(home, member.decl.offset)


def context_at(source: Source, offset: int) -> Context:
    """The place of an offset in a parsed file."""
    container, innermost = "", -1
    for decl in source.containers:
        if decl.start > offset:
            break
        # A return type or a base class is still looked up outside.
        if decl.offset < offset < decl.end and decl.offset > innermost:
            is_transparent = decl.kind == "namespace" and "inline" in decl.specifiers
            container = decl.container if is_transparent else _inside(decl.container, decl.name)
            innermost = decl.offset
    return Context(source.path, source.language, container, offset, source)
