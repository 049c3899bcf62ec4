"""Finds and counts wanted links across the tree.

Everything is lazy and in an order that does not depend on what is linked, so a page reads only its own files.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from heapq import merge
from itertools import groupby, islice
from typing import TYPE_CHECKING, NamedTuple

from xref.budget import Budget
from xref.declarations.marks import needs_no_link, own_link, prefixes_covering
from xref.languages.roles import BRANCH_INSTRUCTIONS
from xref.languages.source import NAME
from xref.model.languages import LANGUAGES, family_of, has_grammar, is_all_code
from xref.model.links import CALL_ROLES, FILLED, STORED, Link, Store, Way
from xref.navigate.links.keywords import keywords_of
from xref.navigate.links.lookup import Links
from xref.navigate.links.wanted import SPELLED_WAYS, Count, LinkClause, Wanted
from xref.navigate.nearness import is_under
from xref.navigate.workspace import Workspace
from xref.store import links as stored_links
from xref.store.filesets import NO_FILES, FileSet, Listed, having, select
from xref.store.filters import AllOf, AnyOf, Field, Filter
from xref.store.links import StoredLinks, in_order
from xref.store.paths import under
from xref.store.records import FileRecord
from xref.store.snapshot import key_in
from xref.store.terms import has

if TYPE_CHECKING:
    from xref.navigate.links.reading import LinkReader

_FIRST_BATCH, _LARGEST_BATCH = 8, 128
_MOST_COUNTED_ON_DEMAND = 16
"""Files that are read only to give a page its total, as those just edited are."""
_UNREAD_LANGUAGES = [name for name in LANGUAGES if is_all_code(name) and not has_grammar(name)]
_BRANCH = rb"\b(?i:%b)[\s\\]+" % b"|".join(sorted(BRANCH_INSTRUCTIONS))


class Use(NamedTuple):
    path: str
    key: int
    language: str
    link: Link
    certain: bool

    @property
    def offset(self) -> int:
        return self.link.offset

    @property
    def role(self) -> str:
        return self.link.role


class LinkSearch:
    def __init__(
        self,
        workspace: Workspace,
        links: Links,
        budget: Budget,
        wanted: Wanted,
        within: str = "",
        first: tuple[int, ...] = (),
    ) -> None:
        """`first` are the keys of the files to start with."""
        self._workspace, self._snapshot = workspace, workspace.snapshot
        self._links, self._budget = links, budget
        self.wanted, self._within, self._first = wanted, within, first
        buffer = workspace.buffer
        self._buffer = buffer if buffer is not None and is_under(buffer.path, within) else None

    def runs(self) -> Iterator[list[Use]]:
        """The uses: many at once where they are looked up, and one by one where each takes time."""
        for files in self._files(self._in_order()):
            if isinstance(files, list):
                yield [use for file in files for use in self._uses_in(file)]
            else:
                yield from ([use] for use in self._uses_read_by(files))

    def offsets_in(self, record: FileRecord, budget: Budget) -> Iterator[int]:
        return (use.offset for use in self._uses_of(record, budget))

    def _uses_of(self, record: FileRecord, budget: Budget) -> Iterator[Use]:
        if record.key in self._unlinked:
            for reader in self._links.readers(record, *self._narrowing, budget.spent):
                yield from self._uses_read_by(reader)
        elif record.key in self._linked_keys:
            yield from self._uses_in(self._links.stored([record.key])[record.key])

    def stores(self) -> Iterator[Store]:
        """Those whose function is wanted as `STORED`, or whose slot as `FILLED`."""
        for files in self._files(self._in_order()):
            if isinstance(files, list):
                found = ((file.language, store) for file in files for store in file.stores)
            else:
                found = ((files.source.language, store) for store in self._stores_read_by(files))
            yield from (store for language, store in found if self._wants(store, family_of(language)))

    def count(self) -> Counter[tuple[str, bool]] | None:
        """By role and certainty. None where that would take about as long as listing them."""
        if not self.reads_little or self._workspace.prefer:
            return None
        total, unlinked = Counter(self._count.uses), set(self._unlinked)
        if unusable := self._linked_keys & (unlinked | self._not_saved):
            total -= self._counted(key_in(unusable)).uses
        for file in self._links.stored(self._own.keys() - unlinked - self._not_saved).values():
            stored = set(map(in_order, self._links_in(file)))
            own = (link for link in self._own[file.key] if in_order(link) not in stored)
            total.update(
                (use.role, use.certain) for use in self._judged(file.path, file.key, file.language, own)
            )
        for reader in self._files(sorted(unlinked)):
            if not isinstance(reader, list):
                total.update((use.role, use.certain) for use in self._uses_read_by(reader))
        return None if self._budget.ran_out else total

    @property
    def reads_little(self) -> bool:
        return self._unlinked.at_most(_MOST_COUNTED_ON_DEMAND)

    @property
    def files(self) -> tuple[FileSet, FileSet]:
        """The files that have a wanted link, and those that have to be read to tell."""
        return Listed(self._linked_keys) - self._unlinked, self._unlinked

    # Which files

    @cached_property
    def _where(self) -> list[Filter]:
        place = self._within
        return [AnyOf((has(Field.OWNER, place), self._snapshot.all_below(place)))] if place else []

    def _counted(self, *where: Filter) -> Count:
        wanted = self.wanted
        if self._workspace.prefer:  # It may make sure what the index has as possible.
            wanted = Wanted(wanted.clauses)
        prefixes = prefixes_covering(wanted.marks)
        return wanted.count(stored_links.tallies(self._snapshot, prefixes, *self._where, *where))

    @cached_property
    def _count(self) -> Count:
        return self._counted()

    @cached_property
    def _linked_keys(self) -> set[int]:
        return stored_links.using(self._snapshot, self._count.tallies, *self._where) | self._own.keys()

    @property
    def _not_saved(self) -> set[int]:
        buffer = self._workspace.buffer
        return {buffer.key} if buffer is not None else set()

    @cached_property
    def _unlinked(self) -> FileSet:
        """The files that may hold a wanted link, and whose stored links do not tell."""
        reader, unlinked, files = self._snapshot.reader, stored_links.unlinked(self._snapshot), NO_FILES
        unlinked = unlinked | Listed(self._links.outdated) if self._workspace.buffer else unlinked
        for clause in self.wanted.clauses:
            dropping = [name for name in LANGUAGES if clause.name in keywords_of(name)]
            is_contested = self._links.is_contested(clause.name) and not clause.ways.isdisjoint(SPELLED_WAYS)
            if is_contested and clause.roles.isdisjoint((STORED, FILLED)):
                files |= self._candidates(clause)
            elif dropping:
                files |= self._candidates(clause) & (
                    unlinked | having(reader, has(Field.LANGUAGE, *dropping))
                )
            elif unlinked is not NO_FILES:
                files |= self._candidates(clause) & unlinked
        if self._within:
            files &= having(reader, AnyOf((has(Field.OWNER, self._within), under(self._within))))
        return ((files | (Listed(self._linked_keys) & unlinked)) - Listed(self._not_saved)).settled()

    def _candidates(self, clause: LinkClause) -> FileSet:
        snapshot, word = self._snapshot, NAME.search(clause.name.encode())
        own = [name for name in LANGUAGES if family_of(name) in clause.families]
        # Source files that are not parsed may use any symbol.
        searched = AnyOf((has(Field.LANGUAGE, *own, *_UNREAD_LANGUAGES), has(Field.FLAG, "partial")))
        files = select(
            snapshot, AllOf((has(Field.CODE, word[0].decode() if word else clause.name), searched))
        )
        # A file's own macros are not among its words of code, nor are names that a rule has made up.
        files |= select(snapshot, AnyOf((has(Field.NAME, clause.name), has(Field.RELATED, clause.name))))
        if clause.by_position or Way.IMPLIED in clause.ways:  # These need not spell the name.
            skipped = () if clause.by_position else ("c",)
            names = [name for name in LANGUAGES if family_of(name) == "c" and name not in skipped]
            files |= having(snapshot.reader, has(Field.LANGUAGE, *names))
        return files

    def _in_order(self) -> Iterator[int]:
        """Those asked for first; then the symbol's own language, and in it the files that name its owner."""
        reader, files = self._snapshot.reader, Listed(self._linked_keys - self._not_saved) | self._unlinked
        yield from filter(files.among(self._first).__contains__, dict.fromkeys(self._first))
        rest = files - Listed(self._first)
        if rest.at_most(1):
            yield from rest
            return
        main = self.wanted.clauses[0]
        own = having(
            reader, has(Field.LANGUAGE, *(name for name in LANGUAGES if family_of(name) == main.family))
        )
        likely = having(reader, has(Field.CODE, main.owner)) if main.owner else NO_FILES
        for some in rest & own, rest - own:
            yield from some & likely
            yield from some - likely

    def _files(self, keys: Iterable[int]) -> Iterator[list[StoredLinks] | LinkReader]:
        if self._buffer is not None:
            yield self._links.reader(self._buffer, self._budget.spent)
        rest, size = iter(keys), _FIRST_BATCH
        while (batch := list(islice(rest, size))) and not self._budget.spent():
            size, others = min(2 * size, _LARGEST_BATCH), self._unlinked.among(batch)
            stored = self._links.stored([key for key in batch if key not in others])
            records = (
                {record.key: record for record in self._snapshot.files(key_in(others))} if others else {}
            )
            run: list[StoredLinks] = []
            for key in batch:
                if key in stored:
                    run.append(stored[key])
                elif key in records and not self._budget.spent():
                    yield run
                    run = []
                    yield from self._links.readers(records[key], *self._narrowing, self._budget.spent)
            yield run

    @cached_property
    def _narrowing(self) -> tuple[str, re.Pattern[bytes] | None]:
        """A name and a pattern that a file's text must hold. Parsing costs far more than looking."""
        clauses = self.wanted.clauses
        if any(FILLED in clause.roles or Way.IMPLIED in clause.ways for clause in clauses):
            return "", None
        names = b"|".join(re.escape(name.encode()) for name in self.wanted.names)
        shape = None
        if all(clause.roles <= CALL_ROLES for clause in clauses):
            shape = re.compile(
                rb"(?:%b)[\s\\]*[(<!/):#\[\]]|_Generic|[lL]aunch|%b(?:%b)" % (names, _BRANCH, names)
            )
        return self.wanted.names[0] if len(self.wanted.names) == 1 else "", shape

    # In one file

    def _uses_in(self, file: StoredLinks) -> Iterator[Use]:
        links = self._with_own(self._links_in(file), self._own.get(file.key, []))
        return self._judged(file.path, file.key, file.language, links)

    def _links_in(self, file: StoredLinks) -> list[Link]:
        roles = self._roles
        return sorted(
            (link for name in roles for link in file.named(name) if link.role in roles[name]), key=in_order
        )

    def _uses_read_by(self, reader: LinkReader) -> Iterator[Use]:
        source, each = reader.source, []
        for name, roles in self._roles.items():
            is_implied = any(
                clause.ways - SPELLED_WAYS for clause in self.wanted.clauses if clause.name == name
            )
            each.append(reader.named(name, roles, is_implied))
        own = [
            link
            for link in self._own.get(source.key, ())
            if 0 <= link.offset - source.base < len(source.text)
        ]
        return self._judged(
            source.path, source.key, source.language, self._with_own(merge(*each, key=in_order), own)
        )

    @cached_property
    def _roles(self) -> dict[str, set[str]]:
        roles: dict[str, set[str]] = {}
        for clause in self.wanted.clauses:
            roles.setdefault(clause.name, set()).update(clause.roles)
        return roles

    @cached_property
    def _own(self) -> dict[int, list[Link]]:
        """By file, the links that stand in for those that `needs_no_link` leaves out."""
        own: dict[int, dict[tuple[int, str], Link]] = {}
        declarations = {id(clause.declarations): clause for clause in self.wanted.clauses}
        for clause in declarations.values():
            for one in filter(needs_no_link, clause.declarations):
                decl = one.decl
                if (
                    decl.name == clause.name
                    and decl.role in self._roles[decl.name]
                    and is_under(one.path, self._within)
                ):
                    own.setdefault(one.key, {}).setdefault((decl.offset, decl.name), own_link(one))
        return {key: sorted(links.values(), key=in_order) for key, links in own.items()}

    @staticmethod
    def _with_own(links: Iterable[Link], own: list[Link]) -> Iterator[Link]:
        if not own:
            return iter(links)
        return (next(alike) for _, alike in groupby(merge(links, own, key=in_order), key=in_order))

    def _judged(self, path: str, key: int, language: str, links: Iterator[Link]) -> Iterator[Use]:
        family, wanted = family_of(language), self.wanted
        for link in links:
            verdict = wanted.judge(link.name, link.role, link.way, link.meaning, family)
            if self._workspace.prefer and (verdict is False or self._links.is_contested(link.name)):
                link = self._links.preferred(path, link)
                verdict = wanted.judge(link.name, link.role, link.way, link.meaning, family)
            if wanted.admits(verdict):
                yield Use(path, key, language, link, bool(verdict))

    def _stores_read_by(self, reader: LinkReader) -> Iterator[Store]:
        for clause in self.wanted.clauses:
            yield from reader.stores(**{"slot" if FILLED in clause.roles else "function": clause.name})

    def _wants(self, store: Store, family: str) -> bool:
        sides = (store.function_name, STORED, store.function), (store.slot_name, FILLED, store.slot)
        return any(
            self.wanted.judge(name, role, Way.SPELLED, meaning, family) is not None
            for name, role, meaning in sides
            if meaning is not None and name in self.wanted.names
        )
