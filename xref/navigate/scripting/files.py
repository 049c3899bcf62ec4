"""The files of one family of languages and their declarations, read from the index without parsing."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cached_property
from posixpath import basename, dirname

from xref.languages.source import Source
from xref.languages.table import LANGUAGES
from xref.model.facts import FUNCTION_KINDS, TYPE_KINDS, Decl, Located
from xref.navigate.cache import BoundedCache
from xref.navigate.workspace import Workspace, family_of, separator_of
from xref.store.filters import Field
from xref.store.records import FileRecord
from xref.store.terms import has

OWNER_KINDS = TYPE_KINDS | {"impl"}
MODULE_KINDS = frozenset({"module", "namespace"})
_ENCLOSING_KINDS = FUNCTION_KINDS | OWNER_KINDS | MODULE_KINDS | {"enumerator"}
_CACHED_DECLS = 60_000


class FileView:
    """One file's declarations, by name and by what encloses them."""

    def __init__(self, path: str, key: int, language: str, decls: list[Decl]) -> None:
        self.path, self.key, self.language = path, key, language
        self.size = len(decls)
        self._enclosing = sorted(
            (decl for decl in decls if decl.kind in _ENCLOSING_KINDS),
            key=lambda decl: (decl.start, -decl.end),
        )
        self._starts = [decl.start for decl in self._enclosing]
        self._parents: list[int] = []
        for at, decl in enumerate(self._enclosing):
            self._parents.append(self._innermost(at - 1, decl.start))
        self._by_name: dict[str, list[Decl]] = {}
        for decl in decls:
            self._by_name.setdefault(decl.name, []).append(decl)
        self.aliases = [decl for decl in decls if decl.role == "alias"]

    def locate(self, decl: Decl) -> Located:
        return Located(self.path, self.key, self.language, decl)

    def around(self, offset: int) -> Iterator[Decl]:
        """The functions, types and modules that hold an offset, innermost first."""
        at = self._innermost(bisect_right(self._starts, offset) - 1, offset)
        while at >= 0:
            yield self._enclosing[at]
            at = self._parents[at]

    def inside(self, owner: Decl | None, name: str) -> list[Decl]:
        """The declarations of a name that belong to a function, type or module; or, for None, to the file."""
        named = self._by_name.get(name, ())
        if owner is None:
            return [decl for decl in named if not decl.container]
        separator = separator_of(self.language)
        container = f"{owner.container}{separator}{owner.name}" if owner.container else owner.name
        return [
            decl for decl in named if decl.container == container and owner.start <= decl.offset < owner.end
        ]

    def owner_of(self, decl: Decl) -> Decl | None:
        """What a declaration stands directly in."""
        return next((outer for outer in self.around(decl.offset) if outer.offset != decl.offset), None)

    def _innermost(self, at: int, offset: int) -> int:
        while at >= 0 and self._enclosing[at].end <= offset:
            at = self._parents[at]
        return at


class _Tree:
    """Where the files of one family lie."""

    def __init__(self, records: Iterable[FileRecord]) -> None:
        self.records = {record.path: record for record in records}
        self.folders: set[str] = set()
        # Files without their extension, and folders, under their last part.
        self.stems: dict[str, set[str]] = {}
        for path in self.records:
            folder, name = dirname(path), basename(path).partition(".")[0]
            self.stems.setdefault(name, set()).add(f"{folder}/{name}" if folder else name)
            while folder and folder not in self.folders:
                self.folders.add(folder)
                self.stems.setdefault(basename(folder), set()).add(folder)
                folder = dirname(folder)


class Files:
    def __init__(self, workspace: Workspace, family: str) -> None:
        self.workspace = workspace
        self.family = family
        self._parsed: dict[str, tuple[Source, FileView]] = {}
        self._views: BoundedCache[FileView] = workspace.snapshot.memo(
            "file views", lambda: BoundedCache(_CACHED_DECLS, lambda view: view.size + 10)
        )

    @cached_property
    def tree(self) -> _Tree:
        snapshot = self.workspace.snapshot
        languages = [name for name in LANGUAGES if family_of(name) == self.family]
        return snapshot.memo(
            f"{self.family} files", lambda: _Tree(snapshot.files(has(Field.LANGUAGE, *languages)))
        )

    def view_of_source(self, source: Source) -> FileView:
        known = self._parsed.get(source.path)
        if known is None or known[0] is not source:
            decls = [source.locate(decl).decl for decl in source.facts.decls]
            known = source, FileView(source.path, source.key, source.language, decls)
            self._parsed = {source.path: known}  # Questions go file by file, so one is enough.
        return known[1]

    def view(self, located: Located) -> FileView:
        """The file that holds a declaration."""
        path, key, workspace = located.path, located.key, self.workspace
        if path in self._parsed:
            return self._parsed[path][1]
        if workspace.buffer is not None and workspace.buffer.path == path:
            return FileView(path, key, located.language, workspace.buffer.facts.decls)
        return self._views.get(
            key, lambda: FileView(path, key, located.language, workspace.snapshot.decls(key))
        )

    def modules(self, name: str, paths: Iterable[str]) -> list[Located]:
        """Those of these files that exist, as modules."""
        records = [self.tree.records[path] for path in paths if path in self.tree.records]
        return [
            Located(record.path, record.key, record.language, Decl(name, "module", 1, 1, 1, 0, 0, 0, 0))
            for record in records
        ]

    def package(self, folder: str) -> Located:
        """A folder that acts as a module. It is nothing to jump to."""
        return Located(folder, 0, self.family, Decl(basename(folder), "package", 1, 1, 1, 0, 0, 0, 0))

    def symbols(self, name: str, containers: list[str] | None = None) -> list[Located]:
        """The definitions and declarations of a name in this family."""
        return [
            located
            for located in self.workspace.symbols(name, containers)
            if located.decl.is_symbol and family_of(located.language) == self.family
        ]


def is_file(located: Located) -> bool:
    return located.decl.kind == "module" and located.decl.end == 0
