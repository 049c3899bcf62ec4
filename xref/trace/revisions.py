"""A trace's files as they were in a git revision. Today's index says which files to read."""

import functools
from collections.abc import Callable, Collection

from xref.budget import Budget
from xref.errors import NotFound
from xref.languages.reading import extract
from xref.model.facts import FileFacts, Located
from xref.store.snapshot import Snapshot
from xref.trace.sources import FileText, Sources

_MOST_FILES_FOR_A_NAME = 12


class SourcesAtRevision(Sources):
    """`declared` still gives today's declarations, which do for the aliases of types."""

    blind_spot = "not found among the files, functions and messages that are still in the tree"

    def __init__(self, snapshot: Snapshot, text_then: Callable[[str], bytes | None], budget: Budget) -> None:
        super().__init__(snapshot)
        self._text_then, self._budget = text_then, budget
        self._then = functools.cache(self._read_then)

    def current(self, today: list[Located], name: str) -> list[Located]:
        paths = list(dict.fromkeys(found.path for found in today))
        if len(paths) > _MOST_FILES_FOR_A_NAME:
            self._budget.skipped = f"only {_MOST_FILES_FOR_A_NAME} of the files that declare {name} were read"
        return [found for path in paths[:_MOST_FILES_FOR_A_NAME] for found in self.declared_in(path, name)]

    def declared_within(self, name: str, containers: Collection[str]) -> list[Located]:
        then = self.current(super().declared_within(name, containers), name)
        return [found for found in then if found.decl.container in containers]

    def declared_in(self, path: str, name: str) -> list[Located]:
        facts, record = self._then(path)[1], self.record(path)
        if facts is None:
            return super().declared_in(path, name)
        return [Located(path, record.key, record.language, decl) for decl in facts.decls if decl.name == name]

    def _read(self, path: str) -> FileText:
        return self._then(path)[0]

    def _read_then(self, path: str) -> tuple[FileText, FileFacts | None]:
        """No facts where the index's own hold."""
        today = super()._read(path)
        try:
            text = self._text_then(path) or b""
        except NotFound:
            text = b""
        if text == today.text:
            return today, None
        facts = extract(text, today.language, path, self.snapshot.meta.syntax)
        return FileText(path, today.language, text, lambda _: facts.scopes), facts
