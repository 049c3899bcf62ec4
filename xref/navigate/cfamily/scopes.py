"""Finds a name as a compiler would: outwards through classes and namespaces, or inside a given one."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from xref.facts import FUNCTION_KINDS, Decl
from xref.navigate.binding import Site, site_of
from xref.navigate.cfamily.linkage import Linker, is_constructor, is_definition, is_tag, is_type, signature_of
from xref.navigate.cfamily.types import (
    Context,
    Deferred,
    Part,
    Type,
    context_of,
    read_type,
)
from xref.navigate.exposure import is_header, is_visible
from xref.navigate.workspace import Workspace, family_of
from xref.store.records import Located

_MAX_DEPTH = 24
_MAX_STEPS = 2000

Accept = Callable[[Decl], bool]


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


class Hits(NamedTuple):
    """What one scope holds under a name. No declarations at all means a `using` of something outside."""

    found: list[Located]
    owner: Type | None = None


def outwards(container: str) -> Iterator[str]:
    while container:
        yield container
        container = container.rpartition("::")[0]


def nested_name(container: str, name: str) -> str:
    return f"{container}::{name}" if container else name


class Scopes(ABC):
    def __init__(self, workspace: Workspace, linker: Linker) -> None:
        self._workspace = workspace
        self._linker = linker
        self.effort = Effort()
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
        for level in self._levels(context):
            if isinstance(level, str):
                namespaces.append(level)
            elif members := self.members(level, name, accept, context.path):
                # Only a function's own local types can lie nearer than its class.
                nearer = self._in_namespaces(name, [[one] for one in namespaces], context, accept, major)
                return nearer or [members]
        groups = [[namespace] for namespace in namespaces] + [["", *self._used_namespaces(context)]]
        return self._in_namespaces(name, groups, context, accept, major)

    def lookup_loosely(
        self, name: str, context: Context, accept: Accept, major: bool = False
    ) -> list[Located]:
        """What `lookup` cannot see: through the directives of headers, or else in any namespace."""
        for namespace in outwards(context.container) if context.language != "c" else ():
            hits = self._through_directives(namespace, name, context, accept)
            if hits and (not major or any(map(is_definition, hits.found))):
                return hits.found
        found = (one for one in self.declared(name, major=major) if is_visible(one, context.path))
        return [
            one for one in found if one.decl.is_symbol and accept(one.decl) and not is_constructor(one.decl)
        ]

    def enclosing_class(self, context: Context) -> Type | None:
        return next((level for level in self._levels(context) if isinstance(level, Type)), None)

    def _levels(self, context: Context) -> Iterator[str | Type]:
        if context.language == "c" and not is_header(context.path):
            yield from outwards(context.container)
            return
        seen: set[str] = set()
        for container in outwards(context.container):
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
            if source and decl.container == outer:
                if is_type(decl) and decl.start <= context.offset < decl.end:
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
                self._classes[key] = self.resolve(name, replace(context, container=outer))
            elif found:
                self._classes[key] = self._chosen_type(Hits(found), Part(name), context)
        owner = self._classes[key]
        return owner if owner and owner.decl else None

    def _used_namespaces(self, context: Context) -> list[str]:
        source = context.source
        if source is None:
            return []
        around = {"", *outwards(context.container)}
        directives = [decl for decl in source.decls_by_name.get("*", ()) if decl.offset < context.offset]
        targets = [decl.type for decl in directives if decl.container in around]
        for local in source.locals_by_name.get("*", ()):
            if local.visible_from <= context.offset < local.visible_to:
                targets.append(local.decl.type)
        used: list[str] = []
        for target in targets:
            used += [nested_name(start, target.lstrip(":")) for start in (*around, *used[:8])]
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
            if decl.is_symbol and accept(decl) and not is_constructor(decl) and not _is_plain_field(decl):
                usable.append(located)
            elif decl.role == "alias" and decl.kind != "namespace" and decl.type not in followed:
                followed.add(decl.type)
                named = self.follow(decl.type, replace(context_of(located), path=path), accept)
                usable += named.found if named else ()
                is_sure = located.path == path or (bool(decl.container) and "std::" in decl.type)
                leads_outside |= is_sure and named is not None and not named.found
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
        if scope.partition("::")[0] == "std" or (scope and not self._workspace.namespace(scope)):
            return Hits([])
        return self._through_directives(scope, name, context, accept)

    def _through_directives(self, namespace: str, name: str, context: Context, accept: Accept) -> Hits | None:
        seen, waiting = {namespace}, [namespace] if namespace else []
        while waiting:
            directives = [one for one in self.declared("*", waiting) if is_visible(one, context.path)]
            targets = {
                nested_name(start, one.decl.type.lstrip(":"))
                for one in directives
                for start in ("", *outwards(one.decl.container))
            }
            waiting = sorted(targets - seen)
            seen |= targets
            if hits := self._in_namespaces(name, [waiting] if waiting else [], context, accept):
                return hits[0]
        return None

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
                    hidden = {signature_of(one) for one in usable}
                    brought_in = [one for one in inherited.found if signature_of(one) not in hidden]
                    return Hits(usable + brought_in, owner) if usable else inherited
            return Hits(usable, owner) if usable else None

    def _own_members(self, owner: Type, home: Located, name: str) -> list[Located]:
        if owner.is_enum and "scoped" not in home.decl.specifiers:
            return [one for one in self.declared(name, [home.decl.container]) if _within(one, home)]
        found = self.declared(name, [owner.name])
        inner = [one for one in found if _within(one, home)]
        outer = [one for one in found if _is_out_of_line(one, inner)]
        if not inner:  # A macro may have declared it, or a specialisation of the template.
            return found if home.decl.template_params or not is_tag(home.decl) else outer
        is_private = "internal" in home.decl.specifiers or not is_header(home.path)
        return inner + [one for one in outer if not is_private or one.path == home.path]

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

    # What lookup needs of types, which in turn are found by lookup. See `TypeFinder`.

    @abstractmethod
    def resolve(self, text: str, context: Context) -> Type | None:
        """The type that a text names at a place."""

    @abstractmethod
    def scope_named(self, parts: Sequence[Part], rooted: bool, context: Context) -> str | Type | None:
        """The namespace or type that a qualifier names; None if that depends on a template argument."""

    @abstractmethod
    def instance(self, located: Located, arguments: tuple[Deferred, ...], outer: Type | None) -> Type | None:
        """The type that a declaration names, given its template arguments."""

    @abstractmethod
    def _chosen_type(self, hits: Hits, part: Part, context: Context) -> Type | None:
        """The type meant, of those that a scope holds under one name."""

    def first_seen(self, levels: Sequence[Hits], context: Context) -> Hits:
        """The innermost scope's hits, unless only those of an outer scope are included."""
        source = context.source
        if len(levels) == 1 or source is None:
            return levels[0]
        seen = (hits for hits in levels if not hits.found or self._linker.reached(source.path, hits.found))
        return next(seen, levels[0])


def _spans(located: Located, offset: int) -> bool:
    return located.decl.start <= offset < located.decl.end


def _within(member: Located, home: Located) -> bool:
    return member.path == home.path and _spans(home, member.decl.offset)


def _is_plain_field(decl: Decl) -> bool:
    return decl.kind == "field" and "qualified" not in decl.specifiers


def _is_out_of_line(member: Located, in_class: list[Located]) -> bool:
    if member in in_class:
        return False
    is_announced = is_tag(member.decl) and bool(in_class) and not any(map(is_definition, in_class))
    return is_announced or "qualified" in member.decl.specifiers
