"""The clauses that look for a name in a role: `def:`, `ref:`, `call:`, `write:` and `launch:`."""

from collections.abc import Collection, Iterator

from xref.budget import PAGE_SECONDS, Budget
from xref.languages.launches import find_launches
from xref.languages.qualifiers import is_named
from xref.languages.roles import role_at
from xref.model import querytree as tree
from xref.model.facts import LOCAL_KINDS, Located
from xref.model.languages import LANGUAGES
from xref.model.links import CALL_ROLES, ROLES
from xref.query import finders
from xref.query.asked import SymbolUses, UseLookup
from xref.query.clauses import BY_TERM, BY_TRIGRAM
from xref.query.haystack import PROSE_LANGUAGES, Haystack, Span, whole_word
from xref.query.keys import EVERYTHING, Candidates, Domain, Signal, any_of
from xref.query.names import NamePattern
from xref.query.ranking import NAMES_OWNER
from xref.query.terms import Term, TextTerm, is_word, regex_term, text_term, wildcard_term
from xref.store import records
from xref.store.filesets import NO_FILES, Listed, having, select
from xref.store.filters import AllOf, Field, Filter
from xref.store.grams import has_text
from xref.store.snapshot import Snapshot, key_in
from xref.store.terms import has, has_prefix

_LINK_ROLES = {
    "ref": frozenset(ROLES),
    "call": CALL_ROLES,
    "write": frozenset({"write"}),
    "launch": frozenset({"launch"}),
}
_MOST_STRETCHES = 200
_FEW_FILES = 100  # Their symbols are read at once, for an exact total.


def symbol_term(snapshot: Snapshot, node: tree.NameInRole, find_uses: UseLookup) -> Term:
    # Some names hold a separator, as the overloads in a table of operators do.
    is_one_name = "." in node.name and bool(snapshot.count(has(Field.NAME, node.name)))
    name = NamePattern(node, is_one_name=is_one_name)
    return (
        DefinitionsTerm(snapshot, name)
        if node.role == "def"
        else UsesTerm(snapshot, name, node.role, find_uses)
    )


def _as_written(snapshot: Snapshot, name: NamePattern) -> TextTerm:
    """The term that finds the name in the text, whatever its role."""
    if name.is_regex:
        return regex_term(snapshot, tree.Regex(name.last, whole_word=True), True)
    return (text_term if name.is_exact else wildcard_term)(snapshot, name.last, True)


class DefinitionsTerm(Term):
    """Symbols come from the index, so a name that a macro puts together is found too. Locals are stored
    only as marks on the text; they count where one exact, unqualified name is asked for."""

    def __init__(self, snapshot: Snapshot, name: NamePattern) -> None:
        super().__init__(snapshot)
        self._name = name
        self._has_locals = name.is_exact and not name.is_qualified and is_word(name.last)
        self._found: dict[int, list[Located]] = {}
        self.cost = BY_TERM if name.prefix else BY_TRIGRAM

    def _blocks(self) -> Filter:
        name = self._name
        if name.is_exact:
            return has(Field.NAME, name.last)
        return has_prefix(Field.NAME, name.prefix) if name.prefix else EVERYTHING

    def _select(self, domain: Domain) -> Candidates:
        snapshot, name = self.snapshot, self._name
        if self._blocks() == EVERYTHING:
            written = select(snapshot, name.needed_text(), domain)
            return Candidates(
                written | select(snapshot, has(Field.SYMBOL_KIND, records.COMPOSED), domain), NO_FILES
            )
        possible = select(snapshot, self._blocks(), domain)
        if not name.is_exact:
            return Candidates(possible, NO_FILES)
        if name.is_qualified or possible.at_most(_FEW_FILES):
            namesakes = snapshot.symbols_where(self._blocks(), self._may_fit)
            possible = certain = possible & Listed(each.key for each in namesakes if self._fits(each))
        else:
            certain = select(snapshot, has(Field.MAJOR, name.last), domain)
        with_locals = select(snapshot, has(Field.LOCAL, name.last), domain) if self._has_locals else NO_FILES
        return Candidates(possible | with_locals, certain | with_locals)

    def _may_fit(self, declared: str) -> bool:
        """A language that ignores case has its names in lower case."""
        return bool(self._name.fits(declared)) or (
            self._name.is_exact and declared == self._name.last.lower()
        )

    def _fits(self, found: Located) -> bool:
        name = self._name
        is_spelled = name.fits(found.decl.name) or LANGUAGES[found.language].ignores_case
        if found.decl.role != "definition" or not is_spelled:
            return False
        if name.fits_container(found.decl.container):
            return True
        # A module or an enum may qualify a name without being its container.
        return not name.is_from_top and is_named(found, "::".join(name.qualifiers))

    def _chunks(self, keys: Collection[int]) -> Filter:
        self._found.update({key: [] for key in keys})
        stretches = set()
        for found in self.snapshot.symbols_where(AllOf((self._blocks(), key_in(keys))), self._may_fit):
            if self._fits(found):
                self._found[found.key].append(found)
                stretches.update(records.stretches(found.decl.offset, found.decl.offset))
        if len(stretches) > _MOST_STRETCHES:
            return EVERYTHING
        wanted: list[Filter] = [has(Field.STRETCH, *sorted(stretches))] if stretches else []
        return any_of([*wanted, has_text(self._name.last.encode())] if self._has_locals else wanted)

    def _spans(self, file: Haystack, position: int) -> Iterator[Span]:
        spans = {span for found in self._found.get(file.record.key, ()) if (span := _name_span(file, found))}
        if self._has_locals:
            written = finders.Literal(self._name.last, True).spans(file)
            spans.update(span for span in written if any(m[1] in LOCAL_KINDS for m in file.marks(span)))
        return (span for span in sorted(spans) if span[0] >= position)


def _name_span(file: Haystack, found: Located) -> Span | None:
    start, name = file.position_of(found.decl.offset), found.decl.name.encode()
    if start is None:
        return None
    if file.text.startswith(name, start):
        return start, start + len(name)
    return start, max(whole_word(file.text, start, start)[1], start + 1)


class UsesTerm(Term):
    """A name outside comments and strings. Roles are told from the tokens around it, as for references."""

    def __init__(self, snapshot: Snapshot, name: NamePattern, role: str, find_uses: UseLookup) -> None:
        super().__init__(snapshot)
        self._name, self._role, self._find_uses = name, role, find_uses
        self._written = _as_written(snapshot, name)
        self.cost = self._written.cost
        self._searches_by_name: dict[str, list[SymbolUses]] = {}
        self._references: dict[tuple[int, str], set[int]] = {}

    def _select(self, domain: Domain) -> Candidates:
        snapshot, name = self.snapshot, self._name
        if self._role == "launch":
            launching = select(snapshot, any_of(map(has_text, (b"<<<", b">>>", b"launch"))), domain)
            domain = launching | select(snapshot, has(Field.LANGUAGE, "cuda", "hip"), domain)
        possible = self._written.narrow(domain).possible
        possible = possible - having(snapshot.reader, has(Field.LANGUAGE, *PROSE_LANGUAGES))
        if not (name.is_exact and is_word(name.last)):
            return Candidates(possible, NO_FILES)
        in_code = select(snapshot, has(Field.CODE, name.last), possible)
        own_macros = select(snapshot, has(Field.NAME, name.last), possible)
        is_decided = self._role == "ref"
        if not name.is_qualified:
            return Candidates(in_code | own_macros, in_code if is_decided else NO_FILES)
        using, unread = NO_FILES, NO_FILES
        for search in self._searches(name.last, Budget(PAGE_SECONDS)):
            linked, unlinked = search.files
            using, unread = using | linked, unread | unlinked
        spelling = in_code | own_macros
        return Candidates(
            spelling & (using | unread), in_code & using if self._role in ("call", "write") else NO_FILES
        )

    def signals(self) -> list[Signal]:
        owners = [has(Field.WORD, owner) for owner in self._name.qualifiers[-1:]]
        return [Signal(NAMES_OWNER, select(self.snapshot, each, self.candidates.possible)) for each in owners]

    def _chunks(self, keys: Collection[int]) -> Filter:
        return EVERYTHING

    def _spans(self, file: Haystack, position: int) -> Iterator[Span]:
        if self._role == "launch":
            yield from (span for span in self._launches(file) if span[0] >= position)
            return
        for span in self._written.finder.spans(file, position):
            file.check_time()
            in_code = file.masked[span[0]] == file.text[span[0]]
            if in_code and self._has_role(file, span) and self._may_be_meant(file, span):
                yield span

    def _launches(self, file: Haystack) -> Iterator[Span]:
        if file.record.language in LANGUAGES and LANGUAGES[file.record.language].family == "c":
            for site in find_launches(file.text, file.masked):
                span = whole_word(file.text, site.offset, site.offset)
                if self._name.fits(site.name) and not file.marks(span) and self._may_be_meant(file, span):
                    yield span

    def _has_role(self, file: Haystack, span: Span) -> bool:
        if self._role == "ref" or self._name.is_qualified:  # The links tell the role of a qualified name.
            return True
        if file.marks(span):
            return False
        role = role_at(file.masked, *span, file.record.language)
        return role == self._role or (role, self._role) == ("launch", "call")

    def _may_be_meant(self, file: Haystack, span: Span) -> bool:
        """Only name resolution can tell whose `size` is used, so a qualified name goes by its references."""
        if not self._name.is_qualified:
            return True
        name = file.text[span[0] : span[1]].decode(errors="replace")
        if (file.record.key, name) not in self._references:
            searches = self._searches(name, file.budget)
            offsets = {
                offset for search in searches for offset in search.offsets_in(file.record, file.budget)
            }
            self._references[file.record.key, name] = offsets
        return span[0] in self._references[file.record.key, name]

    def _searches(self, name: str, budget: Budget) -> list[SymbolUses]:
        if name not in self._searches_by_name:
            names, roles = self._qualified_names(name), _LINK_ROLES[self._role]
            self._searches_by_name[name] = list(self._find_uses(self.snapshot, names, roles, budget))
        return self._searches_by_name[name]

    def _qualified_names(self, name: str) -> set[str]:
        if not any("*" in part or "?" in part for part in self._name.qualifiers):
            return {"::".join([*[""] * self._name.is_from_top, *self._name.qualifiers, name])}
        containers = {found.decl.container for found in self.snapshot.symbols(name)}
        return {f"{container}::{name}" for container in containers if self._name.fits_container(container)}
