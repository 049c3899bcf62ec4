"""Finds the declarations that are one symbol in several languages: see `xref.languages.joined`.

Each language binds its uses to its own declaration. A question adds the counterparts, which it finds from
declarations alone, so no link depends on them.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from xref.languages.binding import is_header, site_of
from xref.languages.joined import jni
from xref.languages.joined.generated import is_generated_from, is_stand_in, stand_in
from xref.model.facts import FUNCTION_KINDS, LOCAL_KINDS, TYPE_KINDS, Located
from xref.model.languages import C_FAMILY
from xref.navigate.workspace import Workspace
from xref.store.filters import Field
from xref.store.terms import has, has_prefix, last_name

_NEVER_JOINED = LOCAL_KINDS | {"namespace", "label", "file"}


class Join(NamedTuple):
    located: Located
    is_sure: bool


def counterparts(workspace: Workspace, found: Sequence[Located]) -> list[Join]:
    """What other languages declare of the same symbol, and what generated code would."""
    joiner = _Joiner(workspace)
    seen = {(site_of(one), one.language) for one in found}
    waiting, joins = [Join(one, True) for one in found], []
    for start, is_sure in waiting:
        for other, is_certain in joiner.next_to(start):
            if (key := (site_of(other), other.language)) not in seen:
                seen.add(key)
                joins.append(Join(other, is_sure and is_certain))
                # An accessor belongs to its field, but is not the same as the field's other accessors.
                if not (other.language == "protobuf" and start.decl.kind in FUNCTION_KINDS):
                    waiting.append(joins[-1])
    return joins


def undeclared_names(workspace: Workspace, found: Sequence[Located]) -> list[str]:
    """The names by which C may use a symbol although the tree holds no header for it."""
    joiner = _Joiner(workspace)
    natives = (native for one in found if one.language not in C_FAMILY for native in joiner.natives_of(one))
    return sorted({one.decl.name for one in natives if not one.decl.container and not joiner.in_c(one)})


def known_to_c_as(workspace: Workspace, name: str) -> list[Located]:
    """What other languages declare under a name for C."""
    joiner = _Joiner(workspace)
    return [one for native in joiner.named(name, "") for one in joiner.origins(native)]


class _Joiner:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        # A common name has thousands of declarations, which all ask the same.
        self._natives_called = cache(self._read_natives_called)
        self._natives_made_for = cache(self._read_natives_made_for)
        self._methods_listed_for = cache(self._read_methods_listed_for)

    def _read_natives_called(self, name: str) -> dict[str, list[Located]]:
        by_container: dict[str, list[Located]] = {}
        for one in self._workspace.natives(has(Field.NAME, name)):
            if one.decl.name == name:
                by_container.setdefault(one.decl.container, []).append(one)
        return by_container

    def _read_natives_made_for(self, name: str) -> dict[tuple[str, int], list[Located]]:
        by_place: dict[tuple[str, int], list[Located]] = {}
        for one in self._workspace.natives(has(Field.RELATED, last_name(name))):
            if one.decl.target == name:
                by_place.setdefault((one.path, one.decl.offset), []).append(one)
        return by_place

    def _read_methods_listed_for(self, function: str) -> list[Located]:
        """The native methods whose names a table gives to functions of a name."""
        snapshot, is_jni = self._workspace.snapshot, has_prefix(Field.NAME, jni.PREFIX)
        if not snapshot.memo("has native methods", lambda: snapshot.count(is_jni)):
            return []
        listed = (
            jni.split_row(one.decl.name)
            for one in self._workspace.symbols_matching(has(Field.RELATED, function))
            if one.decl.role == "register" and last_name(one.decl.target) == function
        )
        return [one for method, _ in filter(None, listed) for one in self._native_methods(method)]

    def next_to(self, start: Located) -> Iterator[Join]:
        if not start.decl.is_symbol or start.decl.kind in _NEVER_JOINED:
            return
        if start.language not in C_FAMILY:
            for native in self.natives_of(start):
                yield from self.in_c(native)
                is_plain = set(native.decl.specifiers) <= {"assumed"} and not native.decl.container
                if is_plain:  # An interface and its procedure are one, even where C does not declare it.
                    rivals = self._rivals(native)
                    is_sure = self._is_one(native, [])
                    yield from (Join(one, is_sure) for rival in rivals for one in self.origins(rival))
            return
        for native in self._natives_for(start):
            for one, is_sure in self.in_c(native):
                if site_of(one) == site_of(start):
                    yield from (Join(origin, is_sure) for origin in self.origins(native))

    def natives_of(self, origin: Located) -> list[Located]:
        return self._natives_made_for(origin.decl.name).get((origin.path, origin.decl.offset), [])

    def origins(self, native: Located) -> list[Located]:
        decl = native.decl
        return [
            one
            for one in self._workspace.symbols_in(native, has(Field.NAME, decl.target))
            if one.decl.offset == decl.offset and one.decl.is_symbol and one.language not in C_FAMILY
        ]

    def named(self, name: str, container: str) -> list[Located]:
        return self._natives_called(name).get(container, [])

    def _rivals(self, native: Located) -> list[Located]:
        return self.named(native.decl.name, native.decl.container)

    def _natives_for(self, declared: Located) -> Iterator[Located]:
        """At least those that mean a declaration of the C family."""
        decl = declared.decl
        yield from self.named(jni.split_function_name(decl.name)[0], decl.container)
        yield from self._methods_listed_for(decl.name) if decl.kind in FUNCTION_KINDS else ()

    def in_c(self, native: Located) -> list[Join]:
        """The declarations of the C family that a native name means."""
        decl = native.decl
        if "jni" in decl.specifiers:
            return [*self._jni_functions(native), *self._registered(native)]
        found = self._declared(decl.name, decl.container)
        if "generated" in decl.specifiers:
            own = [one for one in found if is_generated_from(one.path, native.path)]
            return [Join(one, True) for one in own or [stand_in(native)]]
        found = [
            one
            for one in found
            if (one.decl.kind in TYPE_KINDS) == (decl.kind in TYPE_KINDS)
            and (is_header(one.path) or "internal" not in one.decl.specifiers)
        ]
        if decl.params is not None:
            found = [one for one in found if len(one.decl.params or ()) == len(decl.params)] or found
        is_sure = "assumed" not in decl.specifiers and self._is_one(native, found)
        return [Join(one, is_sure) for one in found]

    def _declared(self, name: str, container: str) -> list[Located]:
        return [
            one
            for one in self._workspace.symbols(name, [container])
            if one.language in C_FAMILY
            and one.decl.is_symbol
            and one.decl.kind not in _NEVER_JOINED
            and not is_stand_in(one)
        ]

    def _is_one(self, native: Located, in_c: list[Located]) -> bool:
        """Whether there is no choice among overloads, or among files that define the name."""
        origins = (one for rival in self._rivals(native) for one in self.origins(rival))
        defining = {one.path for one in (*origins, *in_c) if one.decl.role == "definition"}
        overloads = {(one.decl.role, one.decl.params) for one in in_c if one.language != "c"}
        is_overloaded = len(overloads) > len({role for role, _ in overloads})
        return len(defining) <= 1 and not is_overloaded

    # The JVM

    def _native_methods(self, name: str) -> list[Located]:
        found = self._natives_made_for(name).values()
        return [one for same in found for one in same if "jni" in one.decl.specifiers]

    def _jni_functions(self, native: Located) -> Iterator[Join]:
        name = native.decl.name
        overloads = [one.decl for one in self._rivals(native) if one.path == native.path]
        longer = self._workspace.symbols_matching(has_prefix(Field.NAME, name + "__"))
        for spelled in [name, *sorted({one.decl.name for one in longer} - {name})]:
            short, parameters = jni.split_function_name(spelled)
            meant = overloads if parameters is None else jni.fitting(overloads, parameters)
            if short == name and native.decl in meant:
                found = self._declared(spelled, "")
                is_sure = len(meant) == 1 and _is_defined_once(found)
                yield from (Join(one, is_sure) for one in found)

    def _registered(self, native: Located) -> Iterator[Join]:
        """A table does not say whose methods it lists, but its file mostly spells the class."""
        method = native.decl.target
        for row in self._workspace.symbols_matching(has_prefix(Field.NAME, method + "(")):
            name, parameters = jni.split_row(row.decl.name) or ("", "")
            if name != method:
                continue
            text, methods = self._workspace.source(row.path).text, self._native_methods(method)
            spelled = [one for one in methods if f'"{one.decl.value}"'.encode() in text]
            meant = jni.fitting([one.decl for one in spelled or methods], parameters)
            if native.decl in meant:
                found = [
                    one
                    for one in self._workspace.symbols(last_name(row.decl.target))
                    if one.language in C_FAMILY and one.decl.is_symbol and one.decl.kind in FUNCTION_KINDS
                ]
                found = [one for one in found if one.path == row.path] or found
                is_sure = bool(spelled) and len(meant) == 1 and _is_defined_once(found)
                yield from (Join(one, is_sure) for one in found)


def _is_defined_once(found: list[Located]) -> bool:
    return sum(one.decl.role == "definition" for one in found) <= 1
