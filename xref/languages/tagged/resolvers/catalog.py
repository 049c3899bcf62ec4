"""What a resolver asks of the tree around a file. `xref.navigate.scripting` answers from the index."""

from collections.abc import Collection, Iterable
from typing import Protocol

from xref.languages.source import Source
from xref.languages.tagged.resolvers.views import FileView
from xref.model.facts import Located


class Catalog(Protocol):
    """Serves one family of languages. What it gives is shared, and must not be changed.

    A resolver forgets all answers when it turns to another file, so it asks for all that each depends on.
    """

    def of(self, language: str) -> "Catalog":
        """The catalog for the family of a language."""

    def declared(self, name: str, containers: Collection[str] | None = None) -> list[Located]:
        """The definitions and declarations of a name; with `containers`, those directly inside one."""

    def is_native_module(self, name: str) -> bool:
        """Whether code of another language defines an extension module of this name."""

    def view(self, located: Located) -> FileView:
        """The file that holds a declaration."""

    def source_of(self, located: Located) -> Source: ...

    def file(self, path: str) -> tuple[int, str] | None:
        """The key and language of a file of this family."""

    def is_folder(self, path: str) -> bool:
        """Whether files of this family lie below a path."""

    def stems(self, name: str) -> Collection[str]:
        """The folders, and the files without their extension, whose last part is a name."""

    def manifest(self, path: str) -> bytes:
        """The text of a file of any language; empty if there is none."""

    def nearest_first(self, origin: str, found: Iterable[Located]) -> list[Located]: ...
