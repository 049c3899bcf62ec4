"""Links whole files, and notes all that their resolvers ask about others."""

from collections import Counter
from collections.abc import Callable, Collection, ItemsView, Iterator, Mapping, Sequence, ValuesView

from xref.declarations.marks import marks_of
from xref.languages.binding import Binding, Resolver, is_header, qualified_name
from xref.languages.cfamily.macros import Macro
from xref.languages.cfamily.meaning.resolver import CFamilyResolver
from xref.languages.source import Source
from xref.languages.tagged.resolvers.resolver import ScriptingResolver
from xref.languages.tagged.resolvers.views import FileView
from xref.model.facts import Located
from xref.model.languages import family_of, is_all_code
from xref.model.links import FILLED, STORED, Link, Meaning, Store, Way
from xref.navigate.binder import Binder
from xref.navigate.catalog import IndexCatalog
from xref.navigate.links import needs
from xref.navigate.links.answering import Answering, AnsweringCatalog
from xref.navigate.links.reading import LinkReader
from xref.navigate.rules import rules_of
from xref.navigate.scripting import ScriptingCatalog
from xref.navigate.workspace import Workspace
from xref.store import links as stored_links
from xref.store.engine import Document
from xref.store.links import Marks
from xref.store.records import SYMBOLS, FileRecord
from xref.store.snapshot import key_in, of_kind
from xref.symlinks import Symlinks


class FileLinker:
    """What it reads for one file serves the next, so it grows: make another now and then."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._shared = Binder(workspace)
        snapshot, includes = workspace.snapshot, self._shared.includes
        has_closed = snapshot.meta.readers and not snapshot.view.hidden
        self.answering = answering = Answering(workspace, includes) if has_closed else None
        self._catalog = (
            AnsweringCatalog(workspace, includes, answering)
            if answering
            else IndexCatalog(workspace, includes)
        )
        self._of_headers: dict[str, list[str]] = {}

    def document_of(self, record: FileRecord) -> Document:
        binder, family = (
            _NotingBinder(self._workspace, self._catalog, self.answering),
            family_of(record.language),
        )
        links: list[Link] = []
        stores: list[Store] = []
        if is_all_code(family) or self._workspace.snapshot.count(of_kind(SYMBOLS, key_in([record.key]))):
            for source in self._workspace.sources_with(record, ""):
                reader = LinkReader(binder, source)
                links += reader.between(source.base, source.base + len(source.text))
                stores += reader.stores()
        for header in filter(is_header, binder.noted.choosing):  # It may rely on what its includer includes.
            binder.needs.update(self._includer_needs(header))
        return stored_links.document_of(record, links, stores, _counts(links, stores, family), binder.needs)

    def _includer_needs(self, header: str) -> list[str]:
        if header not in self._of_headers:
            includer, names = (
                self._shared.includes.first_includer(header),
                Symlinks.of(self._workspace.snapshot).names_of(header),
            )
            self._of_headers[header] = [
                *map(needs.includers, names),
                *map(needs.walk, filter(None, [includer])),
            ]
        return self._of_headers[header]


def _counts(links: list[Link], stores: list[Store], family: str) -> Counter[tuple[Marks, str, Way]]:
    alike: Counter[tuple[str, Meaning, str, Way]] = Counter(
        (one.name, one.meaning, one.role, one.way) for one in links
    )
    alike.update((one.function_name, one.function, STORED, Way.SPELLED) for one in stores)
    alike.update((one.slot_name, one.slot, FILLED, Way.SPELLED) for one in stores if one.slot is not None)
    counts: Counter[tuple[Marks, str, Way]] = Counter()
    for (name, meaning, role, way), uses in alike.items():
        counts[marks_of(name, meaning, family), role, way] += uses
    return counts


class _NotingBinder(Binder):
    def __init__(self, workspace: Workspace, catalog: IndexCatalog, answering: Answering | None) -> None:
        super().__init__(workspace)
        self._answering = answering
        self.needs: set[str] = set()
        self.noted = _NotingCatalog(catalog, self.needs)
        self.cfamily = CFamilyResolver(self.noted)

    def _tagged(self, family: str) -> Resolver:
        return ScriptingResolver(
            _NotingScriptingCatalog(self.workspace, family, self.needs, self._answering),
            rules_of(self.workspace),
        )


class _NotingCatalog:
    """See `xref.languages.cfamily.meaning.catalog.Catalog`. Whatever has a declaration in hand has asked for
    its name, and that covers the declaration's text and condition too."""

    def __init__(self, catalog: IndexCatalog, noted: set[str]) -> None:
        self._catalog, self._note = catalog, noted.add
        self.choosing: set[str] = set()
        """The files as seen from which it was chosen among declarations in several."""
        self.is_rare, self.distance, self.are_guesses = catalog.is_rare, catalog.distance, catalog.are_guesses

    def declared(
        self, name: str, containers: Collection[str] | None = None, major: bool = False
    ) -> list[Located]:
        if name == "*":
            for container in containers or ():
                self._note(needs.directives_in(container))
        else:
            self._note(needs.declarations("c", name))
        return self._catalog.declared(name, containers, major)

    def in_shaders(self, name: str) -> list[Located]:
        self._note(needs.declarations("c", name))
        return self._catalog.in_shaders(name)

    def inside(self, home: Located) -> Mapping[str, list[Located]]:
        return _NotingMembers(self._catalog.inside(home), home, self._note)

    def directives(self, path: str) -> list[Located]:
        self._note(needs.head(path))
        return self._catalog.directives(path)

    def module_of(self, path: str) -> str:
        self._note(needs.head(path))
        return self._catalog.module_of(path)

    def macros(self, name: str) -> list[Located]:
        self._note(needs.declarations("c", name))
        return self._catalog.macros(name)

    def joined(self, name: str) -> list[Located]:
        self._note(needs.declarations("c", name))
        return self._catalog.joined(name)

    def macro(self, located: Located) -> Macro | None:
        return self._catalog.macro(located)

    def namespace(self, qualified_name: str) -> Located | None:
        self._note(needs.declarations("c", qualified_name.rpartition("::")[2]))
        return self._catalog.namespace(qualified_name)

    def source_of(self, located: Located) -> Source:
        return self._catalog.source_of(located)

    def spelling(self, name: str, origin: str) -> Iterator[tuple[str, Callable[[], Source]]]:
        raise AssertionError("only a jump guesses from the uses of a template")

    def link(self, origin: str, symbol: Sequence[Located]) -> Binding:
        if len({one.path for one in symbol}) > 1:
            self.choosing.add(origin)
            self._note_walk(origin)
        return self._catalog.link(origin, symbol)

    def reached(self, origin: str, found: Collection[Located]) -> set[str]:
        self._note_walk(origin)
        return self._catalog.reached(origin, found)

    def _note_walk(self, origin: str) -> None:
        self._note(needs.EVERY_WALK)
        self._note(needs.walk(origin))


class _NotingMembers(Mapping[str, list[Located]]):
    """Who goes through all the members of a class looks only at its shape."""

    def __init__(
        self, members: Mapping[str, list[Located]], home: Located, note: Callable[[str], None]
    ) -> None:
        self._members, self._home, self._note = members, home, note

    def __getitem__(self, name: str) -> list[Located]:
        self._note(needs.head(self._home.path) if name == "*" else needs.declarations("c", name))
        return self._members[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._whole)

    def __len__(self) -> int:
        return len(self._whole)

    def items(self) -> ItemsView[str, list[Located]]:
        return self._whole.items()

    def values(self) -> ValuesView[list[Located]]:
        return self._whole.values()

    @property
    def _whole(self) -> Mapping[str, list[Located]]:
        self._note(needs.shape(qualified_name(self._home)))
        if self._home.decl.kind == "enum" or "anonymous" in self._home.decl.specifiers:
            self._note(needs.shape(self._home.decl.container))  # Its members may be filed under that.
        return self._members


class _NotingScriptingCatalog(ScriptingCatalog):
    def __init__(
        self, workspace: Workspace, family: str, noted: set[str], answering: Answering | None
    ) -> None:
        super().__init__(workspace, family)
        self._note = noted.add
        self._note_answer = answering.note_paths if answering else lambda paths: None

    def declared(self, name: str, containers: Collection[str] | None = None) -> list[Located]:
        self._note(needs.declarations(self._family, name))
        found = super().declared(name, containers)
        self._note_answer(one.path for one in found)
        return found

    def is_native_module(self, name: str) -> bool:
        for symbol in rules_of(self._workspace).module_symbols(name):
            self._note(needs.declarations("c", symbol))
            self._note(needs.declarations(self._family, symbol))
            self._note_answer(one.path for one in self._workspace.symbols(symbol))
        return super().is_native_module(name)

    def view(self, located: Located) -> FileView:
        self._note(needs.outline(located.path))
        return super().view(located)

    def source_of(self, located: Located) -> Source:
        self._note(needs.text(located.path))
        return super().source_of(located)

    def file(self, path: str) -> tuple[int, str] | None:
        self._note(needs.stem(self._family, path))
        found = super().file(path)
        self._note_answer([path] if found else ())
        return found

    def is_folder(self, path: str) -> bool:
        self._note(needs.stem(self._family, path))
        is_folder = super().is_folder(path)
        self._note_answer([path] if is_folder else ())
        return is_folder

    def stems(self, name: str) -> Collection[str]:
        self._note(needs.stem(self._family, name))
        found = super().stems(name)
        self._note_answer(found)
        return found

    def manifest(self, path: str) -> bytes:
        self._note(needs.text(path))
        text = super().manifest(path)
        self._note_answer([path] if text else ())
        return text
