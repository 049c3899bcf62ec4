"""Finds the uses of a symbol: the links that may mean it, and the calls that may reach it."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

from xref.budget import Budget
from xref.declarations import marks
from xref.languages.binding import UNKNOWN, Binding
from xref.languages.joined.generated import is_stand_in
from xref.model.facts import FUNCTION_KINDS, JOINED, SYMBOL_ROLES, TYPE_KINDS, Located
from xref.model.languages import LANGUAGES, family_of, has_grammar
from xref.model.links import CALL_ROLES, ROLES, Link, Meaning, Way
from xref.model.symbols import Reference
from xref.navigate.counterparts import counterparts, undeclared_names
from xref.navigate.excerpts import Excerpts
from xref.navigate.hierarchy import Hierarchy
from xref.navigate.links.search import LinkSearch, Use
from xref.navigate.links.wanted import SPELLED_WAYS, LinkClause, Wanted
from xref.navigate.navigator import Navigator, Subject, is_constructor, may_cross
from xref.navigate.nearness import is_under
from xref.navigate.present import confidence
from xref.navigate.spellings import other_spellings
from xref.store.terms import last_name

_SPECIAL_NAME = re.compile(r"operator\b|~")
_CALL = frozenset({"call"})


@dataclass(frozen=True, slots=True)
class Narrowing:
    within: str = ""
    """A file or folder."""
    roles: Collection[str] = ROLES
    certain: bool | None = None
    overrides: bool = False
    """The uses of the methods that override a method count as its own."""

    def keeps(self, found: Sequence[Located], certain: bool) -> bool:
        is_inside = not self.within or any(is_under(one.path, self.within) for one in found)
        return is_inside and self.certain in (None, certain)


EVERY_USE = Narrowing()


class UseFinder:
    """The uses of one symbol. Those through a field or a registered name that holds it are only possible."""

    def __init__(
        self,
        navigator: Navigator,
        budget: Budget,
        subject: Subject,
        narrowing: Narrowing = EVERY_USE,
        excerpts: Excerpts | None = None,
    ) -> None:
        self._navigator, self._budget = navigator, budget
        self._subject, self._narrowing = subject, narrowing
        self._hierarchy = Hierarchy(navigator, budget)
        self._excerpts = excerpts or Excerpts(navigator.workspace)
        found = subject.binding.found
        self._is_file = bool(found) and found[0].decl.kind == "file"
        self._direct: LinkSearch | None = None
        self._with_indirect: LinkSearch | None = None
        if not (self._is_file or _is_private_to_file(subject)):
            self._direct = self._search_of(list(self._clauses()))

    def uses(self) -> Iterator[Use]:
        if self._direct is None:
            uses, narrowing = self._include_lines() if self._is_file else self._in_own_file(), self._narrowing
            for use in uses:
                is_wanted = use.role in narrowing.roles and narrowing.certain in (None, use.certain)
                yield from [use] if is_wanted and is_under(use.path, narrowing.within) else ()
            return
        for run in self._runs(self._direct):
            if len(run) > 1:
                self._excerpts.expect((use.key, use.link.offset) for use in run)
            yield from run

    def count(self) -> Counter[tuple[str, bool]] | None:
        """By role and certainty. None where that would take about as long as listing them."""
        return self._whole(self._direct).count() if self._direct and self._direct.reads_little else None

    def judge(self, link: Link, family: str) -> bool | None:
        """True if a link is sure to be one of the uses, False if it may be."""
        return _verdict(self._whole(self._direct), link, family) if self._direct else None

    def reference(self, use: Use) -> Reference:
        line, column, text, scope = self._excerpts.at(use.path, use.key, use.link.offset)
        return Reference(use.path, line, column, text, use.link.role, scope, confidence(use.certain))

    def _search_of(self, clauses: list[LinkClause]) -> LinkSearch:
        return _search_for(self._navigator, self._budget, self._subject, clauses, self._narrowing)

    def _whole(self, direct: LinkSearch) -> LinkSearch:
        if self._with_indirect is None:
            more = self._indirect_clauses()
            self._with_indirect = self._search_of([*direct.wanted.clauses, *more]) if more else direct
        return self._with_indirect

    def _runs(self, direct: LinkSearch) -> Iterator[list[Use]]:
        if direct.reads_little:
            yield from self._whole(direct).runs()
            return
        # To learn where a function is stored, every unlinked file that names it is read. So that comes last.
        yield from direct.runs()
        for run in self._search_of(more).runs() if (more := self._indirect_clauses()) else ():
            yield [use for use in run if _verdict(direct, use.link, family_of(use.language)) is None]

    def _clauses(self) -> Iterator[LinkClause]:
        subject, roles = self._subject, frozenset(self._narrowing.roles)
        yield from _own_clauses(subject, roles)
        for name, found, is_declared_twice in other_spellings(self._navigator.workspace, subject):
            spelled = replace(subject, name=name, binding=subject.binding._replace(found=found))
            yield next(_own_clauses(spelled, roles - SYMBOL_ROLES if is_declared_twice else roles))
        if self._narrowing.overrides:
            for method in self._hierarchy.overrides(subject):
                yield from _own_clauses(self._navigator.subject_of(method), roles)
        for sibling in subject.siblings:
            yield from _own_clauses(sibling, roles - SYMBOL_ROLES)
        yield from _joined_clauses(self._navigator, subject, roles)
        if "call" in roles:
            yield from _virtual_clauses(self._hierarchy, subject)

    def _indirect_clauses(self) -> list[LinkClause]:
        slots = self._hierarchy.reached_through(self._subject) if "call" in self._narrowing.roles else ()
        return [
            clause._replace(is_sure=False)
            for slot in slots
            # A registered name is matched by spelling, which another library's function may share.
            for clause in _own_clauses(slot, _CALL, with_outside=bool(slot.language))
        ]

    def _include_lines(self) -> Iterator[Use]:
        binding = self._subject.binding
        for includer in self._navigator.includes.includers(binding.found[0].path):
            if self._budget.spent():
                return
            source = self._navigator.workspace.source(includer.path, includer.line)
            link = Link(source.base + source.offset_of(includer.line, 1), "", "use", Way.SPELLED, Meaning())
            yield Use(source.path, source.key, source.language, link, binding.certain)

    def _in_own_file(self) -> Iterator[Use]:
        """Locals have no links."""
        subject, source = self._subject, self._subject.source
        assert source is not None
        reader = self._navigator.links.reader(source, self._budget.spent)
        for link, certain in reader.uses_of_local(subject.name, subject.binding.found):
            yield Use(source.path, source.key, source.language, link, certain)


def _verdict(search: LinkSearch, link: Link, family: str) -> bool | None:
    return search.wanted.judge(link.name, link.role, link.way, link.meaning, family)


def _search_for(
    navigator: Navigator, budget: Budget, subject: Subject, clauses: list[LinkClause], narrowing: Narrowing
) -> LinkSearch:
    first = tuple(one.key for one in subject.binding.found) if subject.language or subject.qualifier else ()
    wanted = Wanted(clauses, narrowing.certain)
    return LinkSearch(navigator.workspace, navigator.links, budget, wanted, narrowing.within, first)


def spellings_of(navigator: Navigator, budget: Budget, subject: Subject, roles: frozenset[str]) -> LinkSearch:
    """Those of a symbol's uses that spell its name, as a text search wants them."""
    clauses = [
        *_own_clauses(subject, roles),
        *(_virtual_clauses(Hierarchy(navigator, budget), subject) if "call" in roles else ()),
    ]
    if subject.binding.found and all(map(is_constructor, subject.binding.found)):
        clauses = [clause._replace(ways=clause.ways | {Way.SHADOWED}) for clause in clauses]
    spelled = [
        clause._replace(ways=clause.ways - {Way.IMPLIED}) for clause in clauses if clause.name == subject.name
    ]
    return _search_for(navigator, budget, subject, [clause for clause in spelled if clause.ways], EVERY_USE)


def _own_clauses(subject: Subject, roles: frozenset[str], with_outside: bool = True) -> Iterator[LinkClause]:
    name, found = subject.name, subject.binding.found
    prefix, family = marks.prefix_of(name), _family_of(subject)
    families = _families_using(subject, family)
    own = {prefix + each for one in found for each in marks.ids_standing_for(one)}
    if subject.qualifier:  # Asked by name, the subject is all the symbols of that name.
        own.update(marks.scope_mark(name, container) for container in {one.decl.container for one in found})
    is_member = (
        bool(found) and found[0].decl.kind in ("field", "method") and (subject.language or subject.qualifier)
    )
    owner = last_name(found[0].decl.container) if is_member else ""
    is_sure = subject.binding.certain or not subject.language
    written = [one for one in found if not is_stand_in(one)]
    clause = LinkClause(name, frozenset(own), roles, SPELLED_WAYS, is_sure, families, family, owner, written)
    special = list(filter(_is_run_unspelled, found))
    if special and len(special) == len(found) and all(map(is_constructor, found)):
        # Only its declarations spell a constructor: anywhere else, the name is that of its class.
        yield clause._replace(roles=roles & SYMBOL_ROLES)
        yield clause._replace(roles=roles & _CALL, ways=frozenset({Way.IMPLIED, Way.SHADOWED}))
        return
    yield clause
    # The references of a class already have the place of each of its objects.
    if special and (len(special) == len(found) or roles <= CALL_ROLES):
        yield clause._replace(roles=roles & _CALL, ways=frozenset({Way.IMPLIED}))
    yield clause._replace(marks=frozenset(_undecided_marks(subject, families, with_outside)), is_sure=False)


def _joined_clauses(navigator: Navigator, subject: Subject, roles: frozenset[str]) -> Iterator[LinkClause]:
    """The uses of the symbol in other languages, and under the names that it has there."""
    workspace, found = navigator.workspace, subject.binding.found
    is_one = subject.binding.certain or not subject.language
    symbols: dict[tuple[str, str, bool], list[Located]] = {}
    for one, is_sure in counterparts(workspace, found):
        symbols.setdefault((one.decl.name, family_of(one.language), is_sure and is_one), []).append(one)
    for (name, _, is_sure), same in symbols.items():
        yield from _own_clauses(Subject(name, Binding(same, is_sure), same[0].language), roles)
    for name in undeclared_names(workspace, found):
        yield from _own_clauses(Subject(name, UNKNOWN, "c"), roles)


def _virtual_clauses(hierarchy: Hierarchy, subject: Subject) -> Iterator[LinkClause]:
    """A call of a method that the subject overrides may be a call of the subject."""
    for base in hierarchy.overridden(subject) if subject.binding.certain else ():
        name, family = base.decl.name, family_of(base.language)
        ways = {Way.SPELLED, Way.IMPLIED} if _is_run_unspelled(base) else {Way.SPELLED}
        own = frozenset(marks.prefix_of(name) + each for each in marks.ids_standing_for(base))
        yield LinkClause(name, own, _CALL, frozenset(ways), False, frozenset({family}), family)


def _undecided_marks(subject: Subject, families: Collection[str], with_outside: bool) -> Iterator[str]:
    """Those of the spellings that no declaration decides, as for a name that the standard library has too."""
    name, is_declared = subject.name, bool(subject.binding.found)
    states = [marks.UNKNOWN]
    if with_outside and not (is_declared and (subject.language or subject.qualifier)):
        states.append(marks.OUTSIDE)
    if not is_declared:
        states.append(marks.UNDECIDED)
    for family in (*families, marks.UNREAD):
        if subject.qualifier and not is_declared:
            yield marks.qualifier_mark(name, family, subject.qualifier.rpartition("::")[2])
        else:
            yield from (marks.open_mark(name, family, state) for state in states)


def _family_of(subject: Subject) -> str:
    families = Counter(family_of(located.language) for located in subject.binding.found)
    return families.most_common(1)[0][0] if families else family_of(subject.language or "c")


def _families_using(subject: Subject, owner: str) -> frozenset[str]:
    found = subject.binding.found
    is_joined = any(JOINED in one.decl.specifiers or one.decl.kind == "option" for one in found)
    crosses = (
        not found or is_joined or owner == "protobuf" or found[0].decl.kind in FUNCTION_KINDS | TYPE_KINDS
    )
    code = {family_of(name) for name in LANGUAGES if has_grammar(name)}
    return frozenset(
        family
        for family in code
        if family == owner
        or not subject.language
        or (crosses and may_cross(family, owner))
        or (is_joined and family == "c")
    )


def _is_run_unspelled(located: Located) -> bool:
    is_special = _SPECIAL_NAME.match(located.decl.name) is not None or is_constructor(located)
    return is_special and located.decl.kind in FUNCTION_KINDS and family_of(located.language) == "c"


def _is_private_to_file(subject: Subject) -> bool:
    """Other files cannot name it: it is a local, or belongs to a function as a local type does."""
    found, source = subject.binding.found, subject.source
    if source is None or not subject.binding.certain or not found:
        return False
    if subject.is_local:
        return True
    is_own = len(found) == 1 and found[0].path == source.path
    return is_own and found[0].decl.offset - source.base in source.local_marks(subject.name)
