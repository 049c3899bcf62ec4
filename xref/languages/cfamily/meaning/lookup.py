"""Finds a name as a compiler would: outwards through classes and namespaces, or inside a given namespace."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import TYPE_CHECKING

from xref.languages.binding import is_header, is_visible, site_of
from xref.languages.cfamily.meaning import standard
from xref.languages.cfamily.meaning.part import MISSING, WAITING, Part
from xref.languages.cfamily.meaning.symbols import is_constructor, is_tag, is_type
from xref.languages.cfamily.meaning.types import Found, Frame, Wanted
from xref.languages.cfamily.trees.fragments import type_tree
from xref.languages.cfamily.trees.nodes import Name
from xref.model.facts import FUNCTION_KINDS, TYPE_KINDS, Decl, Located

if TYPE_CHECKING:
    from xref.languages.cfamily.meaning.session import Session

_MOST_NOMINATED = 48
_PLAIN_KINDS = TYPE_KINDS | {"function", "variable", "enumerator", "macro"}
_NEVER_LOOKED_UP = frozenset({"macro", "module", "interface", "impl", "category"})
_MODULE_EXTENSIONS = (".cppm", ".ixx", ".mpp", ".cxxm", ".ccm")


class Levels:
    """Groups of namespaces, in the order in which they are searched."""

    __slots__ = ("containers", "groups")

    def __init__(self, groups: list[list[str]]) -> None:
        self.groups = groups
        self.containers = frozenset(chain(*groups))


def outwards(container: str) -> Iterator[str]:
    while container:
        yield container
        container = container.rpartition("::")[0]
    yield ""


def nested_name(container: str, name: str) -> str:
    return f"{container}::{name}" if container else name


def accepts(wanted: int, decl: Decl) -> bool:
    if wanted == Wanted.ANYTHING:
        return decl.kind not in _NEVER_LOOKED_UP and not is_constructor(decl)
    if wanted == Wanted.MEMBER:
        return not is_type(decl) and not is_constructor(decl)
    return is_tag(decl) if wanted == Wanted.TAG else is_type(decl) or decl.kind == "namespace"


def is_undeclared_variable(found: Found, path: str) -> bool:
    """Whether all that was found are other source files' variables, which no header lets this file see."""
    for one in found.decls:
        if one.decl.kind != "variable" or one.path == path or is_header(one.path):
            return False
    return bool(found.decls)


class Lookup(Part):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._found: dict[tuple[str, str, str, int, bool, tuple[str, ...]], Found | None] = {}
        self._nominated: dict[tuple[str, str, bool], list[str]] = {}
        self._levels: dict[tuple[str, str, tuple[str, ...], bool], Levels] = {}
        self._following = 0
        """Directives whose namespace is being looked up."""

    def unqualified(
        self, name: str, frame: Frame, wanted: int, used: tuple[str, ...] = (), may_be_namespace: bool = False
    ) -> Found | None:
        """`used` are the namespaces that directives in the function bring in."""
        level: Frame | None = frame
        while level is not None:
            if name in level.parameters:
                return Found(parameter=level.parameters[name])
            if level.body and (member := self.session.classes.member(level.body, name, wanted, False)):
                return member
            if (
                level.function
                and name in self.session.origin.decls_by_name
                and (own := self._in_function(name, level.function, level.path, wanted))
            ):
                return Found(own)
            level = level.outer
        key = name, frame.path, frame.namespace, wanted, may_be_namespace, used
        found = self._found.get(key, MISSING)
        if found is WAITING:
            self.circular()
            return None
        if found is MISSING:
            self._found[key] = WAITING
            found = self._found[key] = self._outside_classes(name, frame, wanted, used, may_be_namespace)
        return found

    def _in_function(self, name: str, function: Decl, path: str, wanted: int) -> list[Located]:
        """The enumerators and classes that a function holds."""
        source = self.session.origin
        named = source.decls_by_name.get(name, ()) if source.path == path else ()
        container = nested_name(function.container, function.name)
        inside = (
            one for one in named if one.container == container and function.start < one.offset < function.end
        )
        return [source.locate(one) for one in inside if one.is_symbol and accepts(wanted, one)]

    def _outside_classes(
        self, name: str, frame: Frame, wanted: int, used: tuple[str, ...], may_be_namespace: bool
    ) -> Found | None:
        if frame.is_c and (own := self._static_in_c(name, frame, wanted)):
            return Found(own)
        if name == "std" and may_be_namespace and not self._has_own_std(frame):
            return Found(namespace=name)
        for in_headers in (False, True):
            levels = self._levels_around(frame, used, in_headers)
            found = self._among(name, levels, frame, wanted, may_be_namespace)
            is_far = found is not None and bool(found.decls) and not self._is_seen(found.decls, frame, name)
            if (found is not None and not is_far) or frame.is_c:
                return found
        if name in standard.TYPE_NAMES and "std" in levels.containers:
            return Found(outside_name=f"std::{name}")
        return found

    def _levels_around(self, frame: Frame, used: tuple[str, ...], in_headers: bool) -> Levels:
        key = frame.path, frame.namespace, used, in_headers
        if key in self._levels:
            return self._levels[key]
        namespaces = [""] if frame.is_c else list(outwards(frame.namespace))
        # A directive's names appear in the nearest namespace that holds both it and what it names.
        groups = {namespace: [namespace] for namespace in namespaces}
        for holder in () if frame.is_c else namespaces:
            extra = [*used, *self._closure(used, frame.path)] if used and holder == namespaces[0] else []
            for target in (*extra, *self.nominated(holder, frame.path, in_headers)):
                common = next(one for one in outwards(holder) if f"{target}::".startswith(one and f"{one}::"))
                groups[common].append(target)
        levels = Levels(list(groups.values()))
        if not self._following:
            self._levels[key] = levels
        return levels

    def _is_seen(self, decls: Sequence[Located], frame: Frame, name: str) -> bool:
        """False where the standard library may have the name, and the tree's namesake is not included."""
        return name not in standard.TYPE_NAMES or bool(self.catalog.reached(frame.path, decls))

    def _has_own_std(self, frame: Frame) -> bool:
        return any(one and self.catalog.namespace(f"{one}::std") for one in outwards(frame.namespace))

    def _static_in_c(self, name: str, frame: Frame, wanted: int) -> list[Located]:
        """A name such as `init` is in thousands of files, but a static one hides them all."""
        source = self.session.origin
        if frame.path != source.path or name not in source.decls_by_name:
            return []
        named = source.decls_by_name[name]
        own = [decl for decl in named if decl.is_symbol and not decl.container and accepts(wanted, decl)]
        is_static = any("static" in decl.specifiers and decl.role == "definition" for decl in own)
        return list(map(source.locate, own)) if is_static else []

    def _among(
        self, name: str, searched: Levels, frame: Frame, wanted: int, may_be_namespace: bool
    ) -> Found | None:
        """What the first of some groups of namespaces holds, unless only a later one's is included."""
        namespace, groups, containers = None, searched.groups, searched.containers
        for number, group in enumerate(groups if may_be_namespace else ()):
            if meant := [one for one in group if self.catalog.namespace(nested_name(one, name))]:
                namespace, groups = Found(namespace=nested_name(meant[0], name)), groups[:number]
                containers = frozenset(chain(*groups))
                break
        # A namespace is opened, and a common struct declared ahead, in thousands of files.
        is_major = namespace is not None or wanted == Wanted.TAG
        declared = self.catalog.declared(name, containers, is_major) if containers else []
        if namespace is not None:
            origin = self.session.origin
            aliases = (one for one in origin.decls_by_name.get(name, ()) if one.role == "alias")
            declared = declared + list(map(origin.locate, aliases))
        elif is_major and not any(is_tag(one.decl) and self.sees(one, frame) for one in declared):
            declared = self.catalog.declared(name, containers)
        if not declared:
            return namespace
        if namespace is None and (len(declared) == 1 or len(containers) == 1):
            return self._usable(declared, frame, wanted)
        by_container: dict[str, list[Located]] = {}
        for one in declared:
            by_container.setdefault(one.decl.container, []).append(one)
        levels = []
        for group in groups:
            inside = [one for container in dict.fromkeys(group) for one in by_container.get(container, ())]
            if inside and (found := self._usable(inside, frame, wanted)):
                levels.append(found)
        levels += [namespace] if namespace else []
        if len(levels) < 2:
            return levels[0] if levels else None
        seen = (one for one in levels if not one.decls or self._is_included(one.decls, frame))
        return next(seen, None) or levels[0]

    def _is_included(self, decls: Sequence[Located], frame: Frame) -> bool:
        if all(one.path == frame.path and one.decl.offset > frame.offset > 0 for one in decls):
            return True
        origin = self.session.origin.path
        return bool(self.catalog.reached(frame.path, decls) or self.catalog.reached(origin, decls))

    def sees(self, located: Located, frame: Frame) -> bool:
        if located.path.endswith(_MODULE_EXTENSIONS) and "exported" not in located.decl.specifiers:
            return self.catalog.module_of(located.path) in ("", self.catalog.module_of(frame.path))
        return is_visible(located, frame.path) or located.path == self.session.origin.path

    def _usable(self, declared: list[Located], frame: Frame, wanted: int) -> Found | None:
        """The accepted declarations that a file can see, with each `using` replaced by what it names."""
        decl = declared[0].decl
        if (
            len(declared) == 1
            and decl.kind in _PLAIN_KINDS
            and decl.is_symbol
            and "friend" not in decl.specifiers
        ):
            return Found(declared) if self.sees(declared[0], frame) and accepts(wanted, decl) else None
        if all("friend" in one.decl.specifiers and one.decl.role == "definition" for one in declared):
            return None  # Only their arguments lead to friends that are declared nowhere else.
        if any(one.decl.kind == "variable" for one in declared):  # Nor can they stand beside a functor.
            declared = [one for one in declared if "friend" not in one.decl.specifiers]
        usable: list[Located] = []
        elsewhere = None
        followed: set[str] = set()
        for located in declared:
            decl = located.decl
            if not self.sees(located, frame):
                continue
            if decl.is_symbol:
                if accepts(wanted, decl) and (
                    decl.kind not in ("field", "method") or "qualified" in decl.specifiers
                ):
                    usable.append(located)
            elif decl.role == "alias" and decl.target not in followed:
                followed.add(decl.target)
                target = self.follow(located, self.session.frames.around(located, None))
                if target is None or target.body is not None and not target.decls:
                    continue
                if target.decls:
                    usable += (one for one in target.decls if accepts(wanted, one.decl))
                elif located.path == frame.path or decl.container or self._is_included([located], frame):
                    elsewhere = target
        if usable and usable[0].decl.kind == "namespace":
            return Found(namespace=nested_name(usable[0].decl.container, usable[0].decl.name))
        if usable and elsewhere is not None and elsewhere.is_outside:
            is_function = usable[0].decl.kind in FUNCTION_KINDS
            return Found(usable, sure=not is_function) if self._is_included(usable, frame) else elsewhere
        if followed:
            usable = list({(*site_of(one), one.decl.params, one.decl.type): one for one in usable}.values())
        return Found(usable) if usable else elsewhere

    def follow(self, alias: Located, frame: Frame) -> Found | None:
        """What a `using` or a namespace alias names."""
        target = type_tree(alias.decl.target.partition("::operator")[0])
        if not isinstance(target, Name):
            return None
        names = self.session.names
        if "::operator" in alias.decl.target:
            return names.within(
                names.scope_of(target.words[-1], frame), alias.decl.name, frame, Wanted.ANYTHING
            )
        if alias.decl.kind == "namespace":
            scope = names.scope_of(target.words[-1], frame)
            return Found(namespace=scope) if isinstance(scope, str) else None
        return names.found(target.words[-1], frame)

    def qualified(
        self, namespace: str, name: str, frame: Frame, wanted: int, may_be_namespace: bool
    ) -> Found | None:
        """A name in a namespace or, failing that, in those that its directives name."""
        key = name, frame.path, f"{namespace}::", wanted, may_be_namespace, ()
        if key not in self._found:
            self._found[key] = WAITING
            found = self._among(name, Levels([[namespace]]), frame, wanted, may_be_namespace)
            is_foreign = namespace.partition("::")[0] == "std" or not (
                namespace and self.catalog.namespace(namespace)
            )
            if found is None and not (namespace and is_foreign):
                nominated = self.nominated(namespace, frame.path, True)
                found = (
                    self._among(name, Levels([nominated]), frame, wanted, may_be_namespace)
                    if nominated
                    else None
                )
            elif found is None:
                found = Found(outside_name=nested_name(namespace, name))
            elif namespace == "std" and all(
                one.decl.pattern or one.decl.kind in FUNCTION_KINDS or one.decl.role == "declaration"
                for one in found.decls
            ):
                found = Found(outside_name=f"std::{name}", rivals=found.decls)  # The tree does not define it.
            self._found[key] = found
        elif self._found[key] is WAITING:
            self.circular()
            return None
        return self._found[key]

    def nominated(self, namespace: str, path: str, in_headers: bool) -> list[str]:
        """The namespaces that the directives in a namespace bring in: a file's own, or also any header's."""
        key = namespace, path, in_headers
        if key not in self._nominated:
            self._nominated[key] = []
            lines = [one for one in self.catalog.directives(path) if one.decl.container == namespace]
            if in_headers:
                others = [one for one in self.catalog.declared("*", [namespace]) if is_header(one.path)]
                lines += [one for one in others if namespace or self.catalog.reached(path, [one])]
            targets = self._nominated[key]
            for line in {one.decl.target: one for one in lines if one.decl.kind == "namespace"}.values():
                targets += self._target_of(line, targets)
            targets += self._closure(targets, path) if in_headers else ()
        return self._nominated[key]

    def _closure(self, namespaces: Sequence[str], path: str) -> list[str]:
        found = list(namespaces)
        for namespace in found:
            lines = self.catalog.declared("*", [namespace]) if namespace != "std" else []
            for line in {one.decl.target: one for one in lines if is_visible(one, path)}.values():
                if len(found) < _MOST_NOMINATED and line.decl.kind == "namespace":
                    found += [target for target in self._target_of(line, []) if target not in found]
        return found[len(namespaces) :]

    def _target_of(self, directive: Located, earlier: list[str]) -> list[str]:
        written = directive.decl.target
        starts = [""] if written.startswith("::") else [*outwards(directive.decl.container), *earlier]
        for start in starts:
            if self.catalog.namespace(name := nested_name(start, written.removeprefix("::"))):
                return [name]
        if written.removeprefix("::").partition("::")[0] == "std":
            return ["std"]
        self._following += 1
        found = self.follow(directive, self.session.frames.around(directive, None))
        self._following -= 1
        return [found.namespace] if found and found.namespace else []
