"""Answers the resolvers of the languages outside the C family from the index."""

from collections.abc import Collection, Iterable, Iterator
from copy import copy
from functools import cached_property, lru_cache
from posixpath import basename, dirname

from xref.cache import BoundedCache
from xref.languages.binding import Binding, Resolver
from xref.languages.source import Source
from xref.languages.tagged.resolvers.resolver import ScriptingResolver, imported
from xref.languages.tagged.resolvers.views import FileView, is_for_c
from xref.model.facts import Located
from xref.model.languages import LANGUAGES, family_of
from xref.navigate.nearness import nearest_first
from xref.navigate.rules import rules_of
from xref.navigate.workspace import Workspace
from xref.store.filesets import records_of
from xref.store.filters import AllOf, AnyOf, Field, HasPrefix
from xref.store.folders import contents_of
from xref.store.paths import END, holding, prefix_for, under
from xref.store.snapshot import Snapshot
from xref.store.terms import has

_CACHED_DECLS = 60_000
_CACHED_PLACES = 20_000
_CACHED_MANIFEST_BYTES = 8 * 2**20


def resolver_for(workspace: Workspace, language: str) -> Resolver:
    return ScriptingResolver(ScriptingCatalog(workspace, family_of(language)), rules_of(workspace))


def python_import(workspace: Workspace, dotted: str) -> Binding:
    """What a name such as `torch.nn.Linear` means to a script at the root of the tree."""
    return imported(ScriptingCatalog(workspace, "python"), "python", rules_of(workspace), dotted)


class _Tree:
    """Where the files of one family lie. It keeps the answers that were used last."""

    def __init__(self, snapshot: Snapshot, family: str) -> None:
        self._snapshot = snapshot
        self._own = has(Field.LANGUAGE, *(name for name in LANGUAGES if family_of(name) == family))
        self.file = lru_cache(_CACHED_PLACES)(self._file)
        self.is_folder = lru_cache(_CACHED_PLACES)(self._is_folder)
        self._stems: BoundedCache[frozenset[str]] = BoundedCache(_CACHED_PLACES, lambda found: len(found) + 1)

    def stems(self, name: str) -> frozenset[str]:
        """Files without their extension, and folders, whose last part is this."""
        return self._stems.get(name, lambda: frozenset(self._stems_named(name)))

    def _file(self, path: str) -> tuple[int, str] | None:
        found = self._snapshot.files(AllOf((has(Field.OWNER, path), self._own)), 1)
        return (found[0].key, found[0].language) if found else None

    def _is_folder(self, path: str) -> bool:
        return bool(path and self._snapshot.keys(AllOf((under(path), self._own)), 1))

    def _stems_named(self, name: str) -> Iterator[str]:
        snapshot = self._snapshot
        named = AnyOf((holding(Field.NAME_TEXT, f"/{name}."), holding(Field.NAME_TEXT, f"/{name}{END}")))
        for record in records_of(snapshot, snapshot.keys(AllOf((named, self._own)))):
            if basename(record.path).partition(".")[0] == name:
                yield f"{folder}/{name}" if (folder := dirname(record.path)) else name
        below = AllOf((HasPrefix(Field.FOLDER_NAME, prefix_for(name)), self._own))
        yield from (one.name for one in contents_of(snapshot.reader, below, Field.FOLDER_NAME, name))


class ScriptingCatalog:
    """See `xref.languages.tagged.resolvers.catalog.Catalog`."""

    def __init__(self, workspace: Workspace, family: str) -> None:
        self._workspace = workspace
        self._family = family
        self._views: BoundedCache[FileView] = workspace.snapshot.memo(
            "file views", lambda: BoundedCache(_CACHED_DECLS, lambda view: view.size + 10)
        )
        self._manifests: BoundedCache[bytes] = workspace.snapshot.memo(
            "manifests", lambda: BoundedCache(_CACHED_MANIFEST_BYTES, lambda text: len(text) + 100)
        )

    @cached_property
    def _tree(self) -> _Tree:
        snapshot = self._workspace.snapshot
        return snapshot.memo(f"{self._family} files", lambda: _Tree(snapshot, self._family))

    def of(self, language: str) -> "ScriptingCatalog":
        if (family := family_of(language)) == self._family:
            return self
        other = copy(self)
        other._family = family
        vars(other).pop("_tree", None)
        return other

    def declared(self, name: str, containers: Collection[str] | None = None) -> list[Located]:
        return [
            located
            for located in self._workspace.symbols(name, containers)
            if located.decl.is_symbol and family_of(located.language) == self._family
            if not is_for_c(located.decl)
        ]

    def is_native_module(self, name: str) -> bool:
        return any(map(self._workspace.symbols, rules_of(self._workspace).module_symbols(name)))

    def view(self, located: Located) -> FileView:
        path, key, workspace = located.path, located.key, self._workspace
        if workspace.buffer is not None and workspace.buffer.path == path:
            return FileView(path, key, located.language, workspace.buffer.facts.decls)
        return self._views.get(
            key, lambda: FileView(path, key, located.language, workspace.snapshot.decls(key))
        )

    def source_of(self, located: Located) -> Source:
        return self._workspace.source(located.path, located.decl.line)

    def file(self, path: str) -> tuple[int, str] | None:
        return self._tree.file(path)

    def is_folder(self, path: str) -> bool:
        return self._tree.is_folder(path)

    def stems(self, name: str) -> Collection[str]:
        return self._tree.stems(name)

    def manifest(self, path: str) -> bytes:
        snapshot = self._workspace.snapshot

        def read() -> bytes:
            record = snapshot.find_file(path)
            return snapshot.text(record.key) if record else b""

        return self._manifests.get(path, read)

    def nearest_first(self, origin: str, found: Iterable[Located]) -> list[Located]:
        return nearest_first(self._workspace, origin, found)
