"""Finds names by their qualified container, for the languages whose scopes span files."""

from collections.abc import Sequence

from xref.languages.tagged.plain import ROOT
from xref.languages.tagged.resolvers.files import Files
from xref.languages.tagged.resolvers.views import FileView
from xref.model.facts import Decl, Located
from xref.model.languages import LANGUAGES


class Containers:
    def __init__(self, files: Files) -> None:
        self._files = files
        self._separator = LANGUAGES[files.language].separator
        self._by_name: dict[str, dict[str, list[Located]]] = {}

    def inside(self, container: str, name: str) -> list[Located]:
        """What any file declares there, and the file being bound may see. A namespace is only a prefix."""
        if name not in self._by_name:
            by_container = self._by_name[name] = {}
            for one in self._files.catalog.declared(name):
                is_seen = "internal" not in one.decl.specifiers or one.path == self._files.own.path
                is_loose = one.decl.kind == "method" and not one.decl.container
                if is_seen and not is_loose and one.decl.kind not in ("namespace", "impl"):
                    by_container.setdefault(one.decl.container, []).append(one)
        return self._by_name[name].get(container, [])

    def name_of(self, decl: Decl) -> str:
        return self._joined([decl.container, decl.name])

    def outwards(self, container: str) -> list[str]:
        """`a.b` and `a`, for `a.b`."""
        names = container.split(self._separator) if container else []
        return [self._joined(names[:length]) for length in range(len(names), 0, -1)]

    def around(self, view: FileView, offset: int, *, with_outer: bool) -> list[str]:
        """The containers from which a qualified name may start, innermost first."""
        written = [self.name_of(decl) for decl in view.around(offset)]
        return [
            *dict.fromkeys(
                each for one in written for each in self.outwards(one)[: None if with_outer else 1]
            ),
            "",
        ]

    def along(self, starts: Sequence[str], names: Sequence[str]) -> list[Located]:
        """What a qualified name means, from the first container in which it means anything."""
        if names[0].startswith(ROOT):
            starts, names = [""], [names[0].removeprefix(ROOT), *names[1:]]
        found = (self.inside(self._joined([start, *names[:-1]]), names[-1]) for start in starts)
        return next(filter(None, found), [])

    def _joined(self, names: Sequence[str]) -> str:
        return self._separator.join(filter(None, names))
