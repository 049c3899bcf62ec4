"""Notes which closed projects answer a file's resolver. Its links hold for whoever may read all of those."""

from collections.abc import Callable, Collection, Iterable, Sequence

from xref.languages.binding import Binding, is_header
from xref.model.facts import Located
from xref.navigate.catalog import IndexCatalog
from xref.navigate.includes import IncludeGraph
from xref.navigate.workspace import Workspace
from xref.store.filters import Field
from xref.store.terms import has
from xref.symlinks import Symlinks


class Answering:
    """Serves one file after another. What it has learnt of names and includes holds for them all."""

    def __init__(self, workspace: Workspace, includes: IncludeGraph) -> None:
        self._snapshot, self._includes = workspace.snapshot, includes
        self._closed = frozenset(workspace.snapshot.meta.readers)
        self._known: dict[tuple[str, str], set[str]] = {}
        self._projects: set[str] = set()
        self._lists: dict[int, Sequence[Located]] = {}

    def take(self) -> set[str]:
        """Those since the last call."""
        answering, self._projects, self._lists = self._projects, set(), {}
        return answering

    def note_paths(self, paths: Iterable[str]) -> None:
        if self._projects != self._closed:
            self._projects |= self._closed_among(paths)

    def note(self, found: list[Located]) -> list[Located]:
        if found and id(found) not in self._lists:  # A catalog gives the same long list again and again.
            self._lists[id(found)] = found
            self.note_paths(one.path for one in found)
        return found

    def note_declaring(self, name: str) -> None:
        def declaring() -> Iterable[str]:
            views = self._snapshot.views
            slots = self._snapshot.reader.numbers(has(Field.NAME, name), "slot")
            return (
                one for one in self._closed if any(map(views.slots_of_projects([one]).__contains__, slots))
            )

        self._note_once("name", name, declaring)

    def note_walk(self, origin: str) -> None:
        self._note_once("walk", origin, lambda: [*self._includes.met_from(origin), *self._across_links()])

    def note_includer(self, header: str) -> None:
        self._note_once("includer", header, lambda: self._includes.met_for_includer(header))
        if includer := self._includes.first_includer(header):
            self.note_walk(includer)

    def _across_links(self) -> list[str]:
        """Any `#include` may lead through a symbolic link."""

        def read() -> list[str]:
            project_of = self._snapshot.project_of
            pairs = Symlinks.of(self._snapshot).targets.items()
            return [end for pair in pairs if project_of(pair[0]) != project_of(pair[1]) for end in pair]

        return self._snapshot.memo("links across projects", read)

    def _note_once(self, kind: str, key: str, paths: Callable[[], Iterable[str]]) -> None:
        if self._projects != self._closed:
            if (kind, key) not in self._known:
                self._known[kind, key] = self._closed_among(paths())
            self._projects |= self._known[kind, key]

    def _closed_among(self, paths: Iterable[str]) -> set[str]:
        return {path.partition("/")[0] for path in paths} & self._closed


class AnsweringCatalog(IndexCatalog):
    """Whoever has a declaration in hand got it from one of these methods."""

    def __init__(self, workspace: Workspace, includes: IncludeGraph, answering: Answering) -> None:
        super().__init__(workspace, includes)
        self._answering = answering
        self._plain = IndexCatalog(workspace, includes)

    def declared(
        self, name: str, containers: Collection[str] | None = None, major: bool = False
    ) -> list[Located]:
        return self._answering.note(self._plain.declared(name, containers, major))

    def in_shaders(self, name: str) -> list[Located]:
        return self._answering.note(self._plain.in_shaders(name))

    def macros(self, name: str) -> list[Located]:
        return self._answering.note(self._plain.macros(name))

    def joined(self, name: str) -> list[Located]:
        return self._answering.note(self._plain.joined(name))

    def is_rare(self, name: str) -> bool:
        is_rare = self._plain.is_rare(name)
        if not is_rare:
            self._answering.note_declaring(name)
        return is_rare

    def namespace(self, qualified_name: str) -> Located | None:
        opening = self._plain.namespace(qualified_name)
        self._answering.note_paths([opening.path] if opening else ())
        return opening

    def inside(self, home: Located) -> dict[str, list[Located]]:
        members = self._plain.inside(home)
        if home.decl.kind == "enum":  # Other members lie in the same file.
            self._answering.note_paths(one.path for found in members.values() for one in found)
        return members

    def link(self, origin: str, symbol: Sequence[Located]) -> Binding:
        if len({one.path for one in symbol}) > 1:
            self._answering.note_walk(origin)
            if is_header(origin):
                self._answering.note_includer(origin)
        return self._plain.link(origin, symbol)

    def reached(self, origin: str, found: Collection[Located]) -> set[str]:
        if found:
            self._answering.note_walk(origin)
        return self._plain.reached(origin, found)
