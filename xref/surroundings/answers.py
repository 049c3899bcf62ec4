"""Answers the needs of files from one commit, and notes what each answer rests on."""

from msgspec.structs import replace

from xref.languages.cfamily.items.homes import SCOPE_KINDS
from xref.model.facts import NO_SURROUNDINGS, Inclusion, Located, Qualifier, Surroundings
from xref.model.languages import C_FAMILY
from xref.store import needs
from xref.store.filters import Field
from xref.store.needs import Entry, file_name
from xref.store.snapshot import Snapshot, key_in
from xref.store.terms import has
from xref.surroundings.definitions import MacroDefinitions
from xref.surroundings.lending import may_lend
from xref.surroundings.nearest import Viewpoint, may_mean

_MOST_INCLUSIONS = 8
_KEYS_AT_ONCE = 100
_MOST_REMEMBERED = 100_000

_Lent = tuple[str, Inclusion]
"""A file, and a place in it."""


class Answers:
    def __init__(self, snapshot: Snapshot, macros: MacroDefinitions | None = None) -> None:
        self._snapshot = snapshot
        self._macros = macros or MacroDefinitions(snapshot)
        self._scopes: dict[tuple[str, str], list[Located]] = {}
        self._lent: dict[str, list[_Lent]] = {}

    def preload(self, entries: list[Entry]) -> None:
        """Reads at once what these files will ask for."""
        self._macros.make_room()
        if len(self._scopes) + len(self._lent) > _MOST_REMEMBERED:
            self._scopes, self._lent = {}, {}
        self._macros.preload(use.name for entry in entries for use in entry.needs.uses)
        self._load_lenders({name for entry in entries for name in _called_at_top_level(entry)})

    def settle(self, entry: Entry) -> Entry:
        """The entry with the surroundings that this commit gives it."""
        viewpoint = Viewpoint(entry.path, entry.includes)
        definitions: dict[str, bytes] = {}
        names = set(entry.needs.own_calls)
        paths: set[str] = set()
        for use in entry.needs.uses:
            for supply in self._macros.supplies(use, viewpoint, entry.language == "c"):
                definitions = supply.definitions | definitions if supply.definitions else definitions
                names |= supply.names
                paths |= supply.paths
        homes = []
        for qualifier in entry.needs.qualifiers:
            names.add(qualifier.name)
            if home := self._home(qualifier, viewpoint):
                paths.add(home.path)
                if home.decl.container != qualifier.containers[0]:
                    homes.append((qualifier, home.decl.container))
        inclusions = self._inclusions(entry)
        paths.update(inclusions.values())
        macros = tuple(definitions[name] for name in sorted(definitions))
        surroundings = Surroundings(macros, tuple(homes), tuple(inclusions))
        project_of = self._snapshot.project_of
        lenders = set(map(project_of, () if surroundings == NO_SURROUNDINGS else paths)) - {
            project_of(entry.path)
        }
        return replace(
            entry,
            surroundings=surroundings,
            names=sorted(names),
            paths=sorted(paths),
            lenders=sorted(lenders),
        )

    def _home(self, qualifier: Qualifier, viewpoint: Viewpoint) -> Located | None:
        found = [
            one
            for container in qualifier.containers
            for one in self._scopes_named(qualifier.name, container)
            if one.path != viewpoint.path and may_lend(self._snapshot, one.path, viewpoint.path)
        ]
        return min(found, key=lambda one: viewpoint.distance(one.path, one.key), default=None)

    def _scopes_named(self, name: str, container: str) -> list[Located]:
        if (name, container) not in self._scopes:
            found = self._snapshot.symbols(name, has(Field.SYMBOL_KIND, *SCOPE_KINDS), containers=[container])
            self._scopes[name, container] = [
                one
                for one in found
                if one.decl.kind in SCOPE_KINDS and one.decl.is_symbol and one.language in C_FAMILY
            ]
        return self._scopes[name, container]

    def _load_lenders(self, names: set[str]) -> None:
        found: dict[str, list[_Lent]] = {name: [] for name in names if name not in self._lent}
        for entry in sorted(needs.lending(self._snapshot, found), key=lambda entry: entry.path):
            for inclusion in entry.needs.inclusions:
                for name in filter(found.__contains__, needs.lent_names(inclusion)):
                    found[name].append((entry.path, inclusion))
        self._lent |= found

    def _inclusions(self, entry: Entry) -> dict[Inclusion, str]:
        """The places that include a file and define a macro that it calls, each with its own file."""
        called = _called_at_top_level(entry)
        self._load_lenders(called)
        name = file_name(entry.path)
        found: dict[Inclusion, str] = {}
        for lender, inclusion in (lent for macro in sorted(called) for lent in self._lent[macro]):
            target = inclusion.target
            if target.endswith(name) and lender != entry.path and self._means(lender, target, entry.path):
                found.setdefault(replace(inclusion, target=""), lender)
        # Where a list is included often, its enumerators matter most.
        return dict(sorted(found.items(), key=lambda item: item[0].place != "enum")[:_MOST_INCLUSIONS])

    def _means(self, origin: str, target: str, path: str) -> bool:
        snapshot = self._snapshot
        if not (may_mean(origin, target, path) and may_lend(snapshot, origin, path)):
            return False
        named = snapshot.files(has(Field.FILENAME, file_name(path)))
        namesakes = (one for one in named if may_lend(snapshot, one.path, path))
        rivals = [one for one in namesakes if one.language in C_FAMILY and may_mean(origin, target, one.path)]
        viewpoint = Viewpoint(origin)
        nearest = min(rivals, key=lambda one: viewpoint.distance(one.path, one.key), default=None)
        return nearest is None or nearest.path == path


def _called_at_top_level(entry: Entry) -> set[str]:
    foreign = (use.name for use in entry.needs.uses if use.place == "file" and use.arguments is not None)
    return {*foreign, *entry.needs.own_calls}


def offered_names(snapshot: Snapshot, keys: list[int]) -> set[str]:
    """The names for which these files could be the answer."""
    names: set[str] = set()
    for first in range(0, len(keys), _KEYS_AT_ONCE):
        found = snapshot.symbols_where(key_in(keys[first : first + _KEYS_AT_ONCE]))
        names.update(
            one.decl.name for one in found if one.decl.kind == "macro" or one.decl.kind in SCOPE_KINDS
        )
    return names
