"""Finds the uses of a symbol: each place that spells its name is bound, and kept if it may mean the symbol.

Everything is lazy and in a stable order, so a page parses only the files that it shows.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from itertools import chain
from typing import NamedTuple

from xref.budget import Budget
from xref.languages.binding import OUTSIDE, Binding, Site, site_of
from xref.languages.cfamily.meaning.symbols import is_constructor
from xref.languages.roles import role_at
from xref.languages.source import NAME, Source
from xref.languages.table import LANGUAGES
from xref.model.facts import FUNCTION_KINDS, SYMBOL_ROLES, TYPE_KINDS
from xref.model.search import Scope
from xref.model.symbols import Reference
from xref.navigate.hierarchy import Hierarchy
from xref.navigate.navigator import Navigator, Subject, has_grammar, may_cross
from xref.navigate.nearness import is_under
from xref.navigate.present import confidence
from xref.navigate.unspelled import is_run_unspelled, unspelled_uses
from xref.navigate.workspace import family_of
from xref.store.filters import AllOf, Field
from xref.store.records import FileRecord
from xref.store.snapshot import key_in
from xref.store.terms import has, last_name

ROLES = ("definition", "declaration", "call", "write", "address", "launch", "register", "use")
CALL_ROLES = frozenset({"call", "launch"})

_FILES_PER_FETCH = 64
_LONGEST_TEXT = 400
_INCLUDE = re.compile(rb"[ \t]*#[ \t]*(?:include|import)\w*[ \t]*<")
_QUALIFIER_BEFORE = re.compile(rb"(\w+)\s*(?:<[^;{}]*>\s*)?(?:::|\.)\s*\Z")


class Use(NamedTuple):
    source: Source
    offset: int
    role: str
    certain: bool

    def reference(self) -> Reference:
        source, offset = self.source, self.offset
        start, end = source.line_bounds(offset)
        if end - start > _LONGEST_TEXT:
            start = max(start, offset - _LONGEST_TEXT // 2)
            end = min(end, start + _LONGEST_TEXT)
        scope = None
        if around := source.scope_at(offset):
            line = around.line + source.first_line - 1
            scope = Scope(around.name, around.qualified_name, line, around.is_function)
        return Reference(
            path=source.path,
            line=source.line_at(offset),
            column=source.column_at(offset),
            text=source.text[start:end].decode(errors="ignore"),
            role=self.role,
            scope=scope,
            confidence=confidence(self.certain),
        )


def role_of(navigator: Navigator, source: Source, name: str, offset: int) -> str:
    """What a name does where it stands."""
    for decl in source.decls_at(offset):
        if decl.name == name and (decl.is_symbol or decl.role == "register"):
            return decl.role
    if offset in source.local_marks(name):
        return "definition"
    if any(
        decl.start <= offset < decl.end and last_name(decl.target) == name for decl in source.registrations
    ):
        return "register"
    if offset in source.launches:
        return "launch"
    role = role_at(source.masked, offset, offset + len(name.encode()), source.language)
    if family_of(source.language) == "c" and role in ("call", "use"):
        is_called = navigator.cfamily.is_called(source, offset)  # The tokens alone can mislead.
        return role if is_called is None else "call" if is_called else "use"
    return role


class UseFinder:
    def __init__(self, navigator: Navigator, budget: Budget) -> None:
        self._navigator = navigator
        self._workspace = navigator.workspace
        self._budget = budget
        self._hierarchy = Hierarchy(navigator, budget)

    def uses(self, subject: Subject, within: str = "", roles: Collection[str] = ROLES) -> Iterator[Use]:
        """Uses by name; then, as possible, calls through a field or a registered name that holds it."""
        if subject.binding.found and subject.binding.found[0].decl.kind == "file":
            yield from self._include_lines(subject, within) if "use" in roles else ()
            return
        seen = set()
        found = subject.binding.found
        is_made = bool(found) and all(
            is_constructor(one.decl) and family_of(one.language) == "c" for one in found
        )
        spelled = (
            self._declarations(subject, within, roles) if is_made else self._spelled(subject, within, roles)
        )
        for use in chain(spelled, self._unspelled(subject, within, roles)):
            if (place := (use.source.path, use.source.base + use.offset)) not in seen:
                seen.add(place)
                yield use
        for sibling in subject.siblings:
            yield from self._spelled(sibling, within, set(roles) - SYMBOL_ROLES)
        if "call" in roles:
            for slot in self._hierarchy.reached_through(subject):
                calls = (
                    use for use in self._spelled(slot, within, ["call"]) if not self._leaves_tree(slot, use)
                )
                yield from (use._replace(certain=False) for use in calls)

    def _declarations(self, subject: Subject, within: str, roles: Collection[str]) -> Iterator[Use]:
        """Only its declarations spell a constructor: anywhere else, the name is that of its class."""
        for one in subject.binding.found:
            if one.decl.role in roles and is_under(one.path, within):
                source = self._workspace.source(one.path, one.decl.line)
                yield Use(
                    source,
                    one.decl.offset - source.base,
                    one.decl.role,
                    subject.binding.certain or not subject.language,
                )

    def _unspelled(self, subject: Subject, within: str, roles: Collection[str]) -> Iterator[Use]:
        functions = list(filter(is_run_unspelled, subject.binding.found))
        if not functions or "call" not in roles:
            return
        sites = set(map(site_of, functions))
        overridden = list(self._hierarchy.overridden(subject)) if subject.binding.certain else []
        also = set(map(site_of, overridden))
        for source, offset, binding in unspelled_uses(
            self._navigator, self._budget, functions + overridden, within
        ):
            meant = set(map(site_of, binding.found))
            if not meant.isdisjoint(sites):
                yield Use(
                    source,
                    offset,
                    "call",
                    binding.certain and (subject.binding.certain or not subject.language),
                )
            elif not meant.isdisjoint(also):
                yield Use(source, offset, "call", False)

    def _leaves_tree(self, slot: Subject, use: Use) -> bool:
        """A registered name is matched by spelling, which another library's function may share."""
        if slot.language:
            return False
        return self._navigator.bind(use.source, use.offset, use.offset + len(slot.name.encode())) == OUTSIDE

    def _include_lines(self, subject: Subject, within: str) -> Iterator[Use]:
        for includer in self._navigator.includes.includers(subject.binding.found[0].path):
            if self._budget.spent():
                return
            if is_under(includer.path, within):
                source = self._workspace.source(includer.path, includer.line)
                yield Use(source, source.offset_of(includer.line, 1), "use", subject.binding.certain)

    def _spelled(self, subject: Subject, within: str, roles: Collection[str]) -> Iterator[Use]:
        sites = set(map(site_of, subject.binding.found))
        stand_ins: set[Site] = set()  # A call of one of these may be a call of the subject.
        if subject.binding.certain:
            stand_ins.update(map(site_of, self._hierarchy.overridden(subject)))
        only_launches = set(roles) == {"launch"}
        for source in self._sources(subject, within, _shape_of_use(subject, roles)):
            if only_launches and not source.launches:
                continue
            for offset in _spellings(source, subject.name):
                if self._budget.spent():
                    return
                role = role_of(self._navigator, source, subject.name, offset)
                if role in roles:
                    is_virtual = role == "call" and not _is_qualified(source, offset)
                    also = stand_ins if is_virtual else set()
                    certain = self._judge(subject, sites, also, source, offset)
                    if certain is not None:
                        yield Use(source, offset, role, certain)

    def _judge(
        self, subject: Subject, sites: set[Site], also: set[Site], source: Source, offset: int
    ) -> bool | None:
        """True if the name at an offset means the subject, False if it may, None if it does not."""
        if _declares_namesake(subject, source, offset):
            return None
        binding = self._navigator.bind(source, offset, offset + len(subject.name.encode()))
        meant = set(map(site_of, binding.found))
        if not meant.isdisjoint(sites):
            if not subject.language:  # Asked by name, the subject is all the symbols of that name.
                return binding.certain or (bool(subject.qualifier) and meant <= sites)
            return (binding.certain or _names_template(binding, sites)) and subject.binding.certain
        specialisations = (
            site_of(one) for one in binding.runners_up if one.decl.pattern and one.decl.kind in TYPE_KINDS
        )
        if not meant.isdisjoint(also) or not sites.isdisjoint(specialisations):
            return False
        if not sites or (not subject.language and not subject.qualifier and not meant):
            # No declaration in the tree decides it, as for a name that the standard library has too.
            fits = not (meant and binding.certain) and _agrees_with_qualifier(subject, source, offset)
            return False if fits else None
        return None if meant or binding.certain or subject.is_local else False

    def _sources(self, subject: Subject, within: str, shape: re.Pattern[bytes] | None) -> Iterator[Source]:
        if subject.source is not None and (subject.is_local or _is_private_to_file(subject)):
            if is_under(subject.source.path, within):
                yield subject.source
            return
        buffer = self._workspace.buffer
        if buffer is not None and is_under(buffer.path, within):
            yield buffer
        for record in self._records(subject, within):
            if self._budget.spent():
                return
            if is_under(record.path, within) and (buffer is None or record.path != buffer.path):
                yield from self._workspace.sources_with(record, subject.name, shape)

    def _records(self, subject: Subject, within: str) -> Iterator[FileRecord]:
        snapshot = self._workspace.snapshot
        if within and (only := snapshot.find_file(within)):
            yield only
            return
        keys = self._keys(subject)
        for first in range(0, len(keys), _FILES_PER_FETCH):
            batch = keys[first : first + _FILES_PER_FETCH]
            by_key = {record.key: record for record in snapshot.files(key_in(batch))}
            yield from (by_key[key] for key in batch if key in by_key)

    def _keys(self, subject: Subject) -> list[int]:
        """The files that may use the subject: those that declare it, then its own language, then others."""
        snapshot, found = self._workspace.snapshot, subject.binding.found
        word = NAME.search(subject.name.encode())
        spelling = has(Field.CODE, word[0].decode() if word else subject.name)
        keys = [located.key for located in found] if subject.language or subject.qualifier else []
        spelling_it = snapshot.keys(spelling)
        owner = (
            last_name(found[0].decl.container) if keys and found[0].decl.kind in ("field", "method") else ""
        )
        if owner:  # A member's uses are mostly in the files that name its class, and a page fills sooner.
            spelling_it = snapshot.keys(AllOf((spelling, has(Field.CODE, owner)))) + spelling_it
        for languages in _languages_to_search(subject):
            keys += filter(self._workspace.keys_in(languages).__contains__, spelling_it)
        if not subject.language or all(located.decl.kind not in ("field", "method") for located in found):
            self._workspace.preload(subject.name)
            # A file's own macros are not among its words of code, nor are names that a rule has made up.
            keys += (
                located.key
                for located in self._workspace.symbols(subject.name)
                if not subject.language or located.decl.kind == "macro" or located.decl.role == "register"
            )
        if found and not all(has_grammar(family_of(located.language)) for located in found):
            keys += (located.key for located in found)
        stores = snapshot.symbols_where(has(Field.RELATED, subject.name)) if _is_function(subject) else ()
        keys += (one.key for one in stores if one.decl.role == "register" and subject.name in one.decl.target)
        return list(dict.fromkeys(keys))


def _shape_of_use(subject: Subject, roles: Collection[str]) -> re.Pattern[bytes] | None:
    """What the raw text of a file must match if it holds a call or launch. Parsing costs far more."""
    if not CALL_ROLES.issuperset(roles):
        return None
    name = re.escape(subject.name.encode())
    return re.compile(rb"%b(?<!\w%b)[\s\\]*[(<!/):#\[]|_Generic|[lL]aunch" % (name, name))


def _spellings(source: Source, name: str) -> list[int]:
    declared = [decl.offset for decl in source.decls_by_name.get(name, ())]
    written = list(source.occurrences(name))
    if not has_grammar(family_of(source.language)) and source.language != "asm":
        # Only what a rule has marked is known to be code.
        marked = [decl for decl in source.registrations if last_name(decl.target) == name]
        written = [at for at in written if any(decl.start <= at < decl.end for decl in marked)]
    elif source.facts.includes and family_of(source.language) == "c":
        written = [
            at for at in written if not _INCLUDE.match(source.masked, source.masked.rfind(b"\n", 0, at) + 1)
        ]
    return sorted({*declared, *written})


def _languages_to_search(subject: Subject) -> list[list[str]]:
    found = subject.binding.found
    families = Counter(family_of(located.language) for located in found)
    owner = families.most_common(1)[0][0] if found else family_of(subject.language or "c")
    crosses = not found or found[0].decl.kind in FUNCTION_KINDS | TYPE_KINDS
    code = [name for name, language in LANGUAGES.items() if language.family or name == "asm"]
    own = [name for name in code if family_of(name) == owner]
    others = [
        name
        for name in code
        if name not in own and (not subject.language or (crosses and may_cross(family_of(name), owner)))
    ]
    return [own, others]


def _declares_namesake(subject: Subject, source: Source, offset: int) -> bool:
    """A declaration in another scope is another symbol, and need not be bound to tell."""
    found = subject.binding.found
    if family_of(source.language) != "c" or not (subject.language and subject.binding.certain and found):
        return False
    scopes = {
        decl.container for decl in source.decls_at(offset) if decl.is_symbol and decl.name == subject.name
    }
    return bool(scopes) and all(one.decl.container not in scopes for one in found)


def _names_template(binding: Binding, sites: set[Site]) -> bool:
    """Whichever specialisation a use means, it is sure to name their template."""
    general = [one for one in binding.found if not one.decl.pattern]
    is_family = all(one.decl.kind in TYPE_KINDS for one in binding.found) and len(general) < len(
        binding.found
    )
    return is_family and bool(general) and sites.issuperset(map(site_of, general))


def _is_qualified(source: Source, offset: int) -> bool:
    """`Base::run()` calls that very method, even a virtual one."""
    return family_of(source.language) == "c" and source.masked.endswith(b"::", 0, offset)


def _is_function(subject: Subject) -> bool:
    return any(located.decl.kind in FUNCTION_KINDS for located in subject.binding.found)


def _is_private_to_file(subject: Subject) -> bool:
    """Other files cannot name it: it belongs to a function, as a local type does."""
    found, source = subject.binding.found, subject.source
    if not subject.binding.certain or len(found) != 1 or source is None or found[0].path != source.path:
        return False
    return found[0].decl.offset - source.base in source.local_marks(subject.name)


def _agrees_with_qualifier(subject: Subject, source: Source, offset: int) -> bool:
    """For a name that the tree does not define, the written qualifier is all there is to go by."""
    if not subject.qualifier:
        return True
    written = _QUALIFIER_BEFORE.search(source.masked[max(offset - 120, 0) : offset])
    return written is not None and written[1].decode() == subject.qualifier.rpartition("::")[2]
