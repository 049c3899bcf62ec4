"""The files of one family of languages as modules, with the file being bound laid over the catalog."""

from collections.abc import Iterable
from posixpath import basename

from xref.languages.tagged.resolvers.catalog import Catalog
from xref.languages.tagged.resolvers.views import FileView
from xref.model.facts import Decl, Located

NATIVE = Located("", 0, "", Decl("", "package", 1, 1, 1, 0, 0, 0, 0))
"""An extension module or a loaded library, and all that it holds. Another language defines it."""


class Files:
    def __init__(self, catalog: Catalog, own: FileView, language: str = "") -> None:
        self.catalog = catalog
        self.own = own
        self.language = language or own.language

    def of(self, language: str) -> "Files":
        """The files of another language, as the same file sees them."""
        return Files(self.catalog.of(language), self.own, language)

    def namespace(self, qualified_name: str) -> Located:
        """One that is known only by its name. It is nothing to jump to."""
        return Located(
            "", 0, self.language, Decl(qualified_name, "package", 1, 1, 1, 0, 0, 0, 0, role="alias")
        )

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
        return Located(folder, 0, self.language, Decl(basename(folder), "package", 1, 1, 1, 0, 0, 0, 0))
