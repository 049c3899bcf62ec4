"""Works out the links of one file. The linker stores all of them, and a question reads those of one name."""

import re
from bisect import bisect_left
from collections.abc import Callable, Collection, Iterable, Iterator
from heapq import merge

from xref.declarations.marks import meaning_of, needs_no_link
from xref.languages import brackets
from xref.languages.binding import UNKNOWN, Binding, site_of
from xref.languages.cfamily.trees.units import units_of
from xref.languages.python_launches import is_python_launch
from xref.languages.roles import role_at
from xref.languages.source import NAME, Source, names_of
from xref.model.facts import FUNCTION_KINDS, LOCAL_KINDS, TYPE_KINDS, Decl, Located
from xref.model.languages import LANGUAGES, family_of, is_all_code
from xref.model.links import Link, Meaning, Store, Way
from xref.navigate.binder import Binder, bind_unread
from xref.navigate.links.keywords import keywords_of
from xref.navigate.nearness import nearest_first
from xref.store.links import in_order
from xref.store.terms import last_name

_FUNCTION_WIDE_KINDS = LOCAL_KINDS | {"label"}
_NEVER_CALLED = LOCAL_KINDS | {"variable", "field"}
_C_NAME = re.compile(rb"(?<![\w$\x80-\xff])[A-Za-z_$\x80-\xff][\w$\x80-\xff]*")
_SPECIAL_NAME = re.compile(rb"\boperator(?:\(\)|\[\]|[-+*/%^&|~!=<>]+| \w+)|(?:(?<=[.:])|(?<=->))~\w+")
_DIRECTIVE = re.compile(rb"(?m)^[ \t]*#[ \t]*(?:(?:include|import)\w*[ \t]*<.*|\w+)")
_LISTED = re.compile(rb"[{,]\s*+&?([A-Za-z_\x80-\xff][\w\x80-\xff]*+)(?=\s*+[,}])")
_WORD_BEFORE = re.compile(rb"(\w+)\s*(?:<[^;{}]*>\s*)?(?:::|\.)\s*\Z")
_QUALIFIER_BYTES = 120


def _places(source: Source) -> dict[str, list[int]]:
    """Where each name is written or declared."""
    is_c, code = family_of(source.language) == "c", source.masked
    found: dict[bytes, list[int]] = {}
    if is_c:
        code = _DIRECTIVE.sub(lambda directive: b" " * len(directive[0]), code)
        for special in _SPECIAL_NAME.finditer(code) if source.language != "c" else ():
            if not source.decls_at(special.start()):
                found.setdefault(special[0], []).append(special.start())
    if is_all_code(family_of(source.language)):
        for word in (_C_NAME if is_c else names_of(source.language)).finditer(code):
            found.setdefault(word[0], []).append(word.start())
    else:
        for decl in source.registrations:
            for word in NAME.finditer(code, decl.start, decl.end):
                if word[0] == last_name(decl.target).encode():
                    found.setdefault(word[0], []).append(word.start())
    places = {word.decode(errors="replace"): offsets for word, offsets in found.items()}
    for name, decls in source.decls_by_name.items():
        if name not in ("", "*") and (own := [decl.offset for decl in decls if decl.role != "native"]):
            places[name] = sorted({*places.get(name, ()), *own})
    return places


def _all_places(source: Source) -> dict[str, list[int]]:
    return source.memo("places", lambda: _places(source))


def places_of(source: Source, name: str) -> list[int]:
    """As `_places` has them. Finding all names of a file would be a fifth of a question's time."""
    word, code = name.encode(), source.masked
    if family_of(source.language) != "c" or not (name.isascii() and _C_NAME.fullmatch(word)):
        return _all_places(source).get(name, [])
    found = {decl.offset for decl in source.decls_by_name.get(name, ()) if decl.role != "native"}
    directives = source.memo("directives", lambda: [each.span() for each in _DIRECTIVE.finditer(code)])
    at = -1
    while (at := code.find(word, at + 1)) >= 0:
        if (spelled := _C_NAME.match(code, at)) and spelled[0] == word:
            before = bisect_left(directives, (at + 1,))
            if not before or directives[before - 1][1] <= at:
                found.add(at)
    return sorted(found)


class LinkReader:
    """Offsets in what it gives are the file's, also where `source` is only a part of that."""

    def __init__(self, binder: Binder, source: Source, is_late: Callable[[], bool] = lambda: False) -> None:
        self._binder = binder
        self.source = source
        self._is_late = is_late
        self._is_c = family_of(source.language) == "c" and not source.is_unread

    def between(self, start: int, end: int) -> Iterator[Link]:
        """All but those of keywords, in order."""
        start, end = start - self.source.base, end - self.source.base
        keywords = keywords_of(self.source.language)
        places = sorted(
            (offset, name)
            for name, offsets in _all_places(self.source).items()
            if name not in keywords
            for offset in offsets
            if start <= offset < end
        )
        if not self._has_implied:
            yield from self._spelled(places, None)
            return
        # Unit by unit, since only so many of their trees are kept.
        implied: dict[tuple[int, str], Link] = {}
        spelled: list[Link] = []
        taken = 0
        for unit in units_of(self.source).covering(start, end):
            first = taken
            while taken < len(places) and places[taken][0] < unit.end:
                taken += 1
            spelled += self._spelled(places[first:taken], None)
            self._add_implied(implied, self._binder.cfamily.implied(self.source, unit))
            if self._is_late():
                break
        spelled += self._spelled(places[taken:], None)
        inside = (link for link in implied.values() if start <= link.offset - self.source.base < end)
        yield from sorted([*spelled, *inside], key=in_order)

    def named(self, name: str, roles: Collection[str], with_implied: bool = False) -> Iterator[Link]:
        """Those of one name, in order. Each is bound only when it is taken."""
        spelled = self._spelled([(offset, name) for offset in places_of(self.source, name)], roles)
        if not (with_implied and self._has_implied and "call" in roles):
            return spelled
        implied: dict[tuple[int, str], Link] = {}
        for unit in units_of(self.source).covering(0, len(self.source.text)):
            if self._is_late():
                break
            self._add_implied(implied, self._binder.cfamily.implied(self.source, unit, name))
        own = sorted((link for link in implied.values() if link.name == name), key=in_order)
        return merge(spelled, own, key=in_order)

    def at(self, name: str, offset: int) -> Link | None:
        offset -= self.source.base
        return next(self._spelled([(offset, name)], None), None)

    def offsets(self, name: str) -> list[int]:
        return [self.source.base + offset for offset in places_of(self.source, name)]

    def stores(self, slot: str = "", function: str = "") -> Iterator[Store]:
        """All, or those with a slot or a function of a name."""
        decls = self.source.decls_by_name.get(slot, ()) if slot else self.source.facts.decls
        yield from self.declared_stores(decls, function)
        for listed in _LISTED.finditer(self.source.masked) if self._is_c else ():
            if function in ("", listed[1].decode(errors="replace")) and not self._is_late():
                yield from (one for one in self._listed_store(listed) if slot in ("", one.slot_name))

    def declared_stores(self, decls: Iterable[Decl], function: str = "") -> Iterator[Store]:
        for decl in decls:
            is_store = decl.role in ("assign", "register") and not self._is_late()
            if is_store and (target := last_name(decl.target)) and function in ("", target):
                yield from self._declared_store(decl, target)

    def uses_of_local(self, name: str, found: Iterable[Located]) -> Iterator[tuple[Link, bool]]:
        """Each with whether it is sure. Their meaning is left empty, since a local has no id."""
        sites = set(map(site_of, found))
        for offset in places_of(self.source, name):
            if self._is_late():
                return
            binding = self._binder.bind(self.source, offset, offset + len(name.encode()))
            if not sites.isdisjoint(map(site_of, binding.found)):
                link = Link(self.source.base + offset, name, self._role(name, offset), Way.SPELLED, Meaning())
                yield link, binding.certain

    @property
    def _has_implied(self) -> bool:
        return self._is_c and self.source.language != "c"

    def _spelled(self, places: list[tuple[int, str]], roles: Collection[str] | None) -> Iterator[Link]:
        source = self.source
        for offset, name in places:
            if self._is_late():
                return
            if roles is not None and (role := self._role(name, offset)) not in roles:
                continue
            binding = self._bind(name, offset)
            if binding.found and binding.found[0].decl.kind in _FUNCTION_WIDE_KINDS:
                continue
            if len(binding.found) == 1 and binding.certain and self._declares(binding.found[0], name, offset):
                continue
            role = self._role(name, offset) if roles is None else role
            is_decided = binding.certain and binding.found
            meaning = meaning_of(binding, name, source.path, "" if is_decided else self._qualifier(offset))
            if source.is_unread and not binding.found:
                meaning = Meaning(qualifier=meaning.qualifier, is_unread=True)
            is_qualified = role == "call" and self._is_c and source.masked.endswith(b"::", 0, offset)
            yield Link(
                source.base + offset, name, role, Way.QUALIFIED if is_qualified else Way.SPELLED, meaning
            )

    def _bind(self, name: str, offset: int) -> Binding:
        if self.source.is_unread:
            return bind_unread(self.source, offset)
        binding = self._binder.bind(self.source, offset, offset + len(name.encode()))
        declared = self.source.decls_at(offset)
        if len(declared) > 1 and binding.certain:  # A macro may declare a type and its object by one name.
            own = [self.source.locate(decl) for decl in declared if decl.name == name and decl.is_symbol]
            return binding._replace(found=[*binding.found, *(one for one in own if one not in binding.found)])
        return binding

    def _declares(self, located: Located, name: str, offset: int) -> bool:
        is_here = located.decl.offset == self.source.base + offset and located.path == self.source.path
        return is_here and located.decl.name == name and needs_no_link(located)

    def _role(self, name: str, offset: int) -> str:
        return role_of(self._binder, self.source, name, offset)

    def _qualifier(self, offset: int) -> str:
        """For a name that the tree does not define, it is all there is to go by."""
        code = self.source.masked
        if not code.endswith(
            b"::" if self._is_c else (b"::", b"."), 0, brackets.skip_space_back(code, offset)
        ):
            return ""
        written = _WORD_BEFORE.search(code[max(offset - _QUALIFIER_BYTES, 0) : offset])
        return written[1].decode() if written else ""

    def _add_implied(self, links: dict[tuple[int, str], Link], runs: Iterator[tuple[int, Binding]]) -> None:
        """What one place runs under one name is one link. Only a macro's use can run several."""
        for offset, binding in runs:
            for name in dict.fromkeys(one.decl.name for one in binding.found):
                named = Binding([one for one in binding.found if one.decl.name == name], binding.certain)
                meaning = meaning_of(named, name, self.source.path)
                if earlier := links.get((offset, name)):
                    meaning = _joined(earlier.meaning, meaning)
                way = Way.SHADOWED if self.source.masked.startswith(name.encode(), offset) else Way.IMPLIED
                links[offset, name] = Link(self.source.base + offset, name, "call", way, meaning)

    def _declared_store(self, decl: Decl, target: str) -> Iterator[Store]:
        path = self.source.path
        others = [offset for offset in self.source.occurrences(target) if offset != decl.offset]
        offset = next((offset for offset in others if offset > decl.offset), others[-1] if others else None)
        binding = UNKNOWN if offset is None else self._bind(target, offset)
        if not binding.found and not binding.certain:
            namesakes = (one for one in self._binder.cfamily.catalog.declared(target) if one.decl.is_symbol)
            found = nearest_first(self._binder.workspace, path, namesakes)
            binding = Binding(found, sum(one.decl.role == "definition" for one in found) == 1)
        kinds = FUNCTION_KINDS | TYPE_KINDS if decl.role == "register" else FUNCTION_KINDS
        if functions := [one for one in binding.found if one.decl.kind in kinds]:
            slot = None
            if decl.role == "assign":
                slot = meaning_of(self._bind(decl.name, decl.offset), decl.name, path)
            function = meaning_of(Binding(functions, binding.certain), target, path)
            yield Store(self.source.base + decl.offset, decl.name, slot, target, function)

    def _listed_store(self, listed: re.Match[bytes]) -> Iterator[Store]:
        """A function that a braced list stores by position, as in `{ my_read, my_write }`."""
        source, name, offset = self.source, listed[1].decode(errors="replace"), listed.start(1)
        if source.decls_at(offset) or brackets.enclosing_bracket(source.masked, offset) is not None:
            return
        binding = self._bind(name, offset)
        is_function = bool(binding.found) and binding.found[0].decl.kind in FUNCTION_KINDS
        if is_function and (field := self._binder.cfamily.slot_of(source, offset)):
            slot = meaning_of(Binding([field], True), field.decl.name, source.path)
            yield Store(
                source.base + offset, field.decl.name, slot, name, meaning_of(binding, name, source.path)
            )


def _joined(one: Meaning, other: Meaning) -> Meaning:
    scope = one.scope if one.scope == other.scope else None
    return Meaning(tuple(dict.fromkeys(one.meant + other.meant)), one.is_certain and other.is_certain, scope)


def role_of(binder: Binder, source: Source, name: str, offset: int) -> str:
    """What a name does where it stands."""
    for decl in source.decls_at(offset):
        if decl.name == name and (decl.is_symbol or decl.role == "register"):
            return decl.role
    if offset in source.local_marks(name):
        return "definition"
    registered = source.memo("registered", lambda: _registered(source))
    if any(decl.start <= offset < decl.end for decl in registered.get(name, ())):
        return "register"
    if offset in source.launches:
        return "launch"
    may_launch = source.language == "python" and not source.is_unread
    if may_launch and is_python_launch(binder, source, offset, offset + len(name.encode())):
        return "launch"
    role = role_at(source.masked, offset, offset + len(name.encode()), source.language)
    if family_of(source.language) == "c" and not source.is_unread and role in ("call", "use"):
        is_called = binder.cfamily.is_called(source, offset)  # The tokens alone can mislead.
        return role if is_called is None else "call" if is_called else "use"
    bare_calls = LANGUAGES[source.language].bare_calls if source.language in LANGUAGES else ""
    if bare_calls and not source.is_unread and role in ("call", "use"):
        may_call = re.compile(bare_calls.encode()).match(source.masked, offset)
        if may_call and not any(start <= offset < end for start, end in _imports(source)):
            found = binder.bind(source, offset, offset + len(name.encode())).found
            if any(one.decl.kind in FUNCTION_KINDS or "accessor" in one.decl.specifiers for one in found):
                return "call"
            return "use" if found and all(one.decl.kind in _NEVER_CALLED for one in found) else role
    return role


def _imports(source: Source) -> list[tuple[int, int]]:
    return source.memo(
        "imports", lambda: [(decl.start, decl.end) for decl in source.facts.decls if decl.role == "alias"]
    )


def _registered(source: Source) -> dict[str, list[Decl]]:
    by_target: dict[str, list[Decl]] = {}
    for decl in source.registrations:
        by_target.setdefault(last_name(decl.target), []).append(decl)
    return by_target
