"""The files of one family of languages as modules, with the file being bound laid over the catalog."""

from collections.abc import Iterable
from posixpath import basename

from xref.languages.source import Source
from xref.languages.tagged.resolvers.catalog import Catalog
from xref.languages.tagged.resolvers.views import FileView
from xref.model.facts import Decl, Located


class Files:
    def __init__(self, catalog: Catalog, source: Source) -> None:
        self.catalog = catalog
        decls = [source.locate(decl).decl for decl in source.facts.decls]
        self.own = FileView(source.path, source.key, source.language, decls)

    def view(self, located: Located) -> FileView:
        """The file that holds a declaration."""
        return self.own if located.path == self.own.path else self.catalog.view(located)

    def modules(self, name: str, paths: Iterable[str]) -> list[Located]:
        """Those of these files that exist, as modules."""
        return [
            Located(path, *file, Decl(name, "module", 1, 1, 1, 0, 0, 0, 0))
            for path in paths
            if (file := self.catalog.file(path))
        ]

    def package(self, folder: str) -> Located:
        """A folder that acts as a module. It is nothing to jump to."""
        return Located(folder, 0, self.own.language, Decl(basename(folder), "package", 1, 1, 1, 0, 0, 0, 0))
