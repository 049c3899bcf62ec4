"""One file's declarations, arranged for lookup without a parse."""

from bisect import bisect_right
from collections.abc import Iterator

from xref.model.facts import FUNCTION_KINDS, JOINED, TYPE_KINDS, Decl, Located
from xref.model.languages import LANGUAGES

OWNER_KINDS = TYPE_KINDS | {"impl"}
MODULE_KINDS = frozenset({"module", "namespace"})
_ENCLOSING_KINDS = FUNCTION_KINDS | OWNER_KINDS | MODULE_KINDS | {"enumerator"}


class FileView:
    """One file's declarations, by name and by what encloses them."""

    def __init__(self, path: str, key: int, language: str, decls: list[Decl]) -> None:
        self.path, self.key, self.language = path, key, language
        self.size = len(decls)
        self.last_offset = max((decl.offset for decl in decls), default=0)
        self._enclosing = sorted(
            (decl for decl in decls if decl.kind in _ENCLOSING_KINDS and decl.role != "native"),
            key=lambda decl: (decl.start, -decl.end),
        )
        self._starts = [decl.start for decl in self._enclosing]
        self._parents: list[int] = []
        for at, decl in enumerate(self._enclosing):
            self._parents.append(self._innermost(at - 1, decl.start))
        self._by_name: dict[str, list[Decl]] = {}
        for decl in decls:
            if decl.role not in ("register", "native") and not is_for_c(decl):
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
        separator = LANGUAGES[self.language].separator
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


def is_for_c(decl: Decl) -> bool:
    """A macro that a build file gives the compiler is no name of that file's language."""
    return decl.kind == "macro" and JOINED in decl.specifiers


def is_file(located: Located) -> bool:
    return located.decl.kind == "module" and located.decl.end == 0
