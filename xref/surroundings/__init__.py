"""What other files add to the facts of a C-family file: macros, the homes of classes, and its includers.

A file's first extraction notes its `Needs`. They are answered here from one commit of the index, and the file
is extracted again with the answer, its `Surroundings`. The indexer stores that answer, so that a later parse
gives the same facts.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from msgspec.structs import replace

from xref import syntax
from xref.facts import NO_SURROUNDINGS
from xref.store import needs
from xref.store.records import FileRecord
from xref.store.snapshot import Snapshot

if TYPE_CHECKING:
    from xref.syntax.parsing import ParsedFile

MOST_ROUNDS = 6
"""Macros give the namespaces, those the homes, and those the scopes of inclusions. So three are needed."""


def parse_saved(snapshot: Snapshot, record: FileRecord) -> ParsedFile:
    """A file of the index, with the facts that the index holds."""
    stored = needs.of_paths(snapshot, [record.path]) if record.surroundings else []
    surroundings = stored[0].surroundings if stored else NO_SURROUNDINGS
    text, settings = snapshot.text(record.key), snapshot.meta.syntax
    return syntax.parse(text, record.language, record.path, settings, surroundings)


def parse_unsaved(snapshot: Snapshot, text: bytes, language: str, path: str) -> ParsedFile:
    """Some text, with the facts that the index would hold if it were saved under this path."""
    settings = snapshot.meta.syntax
    parsed = syntax.parse(text, language, path, settings)
    first = parsed.facts.needs
    if first is None:
        return parsed
    from xref.surroundings.answers import Answers

    answers = snapshot.memo("surroundings", lambda: Answers(snapshot))
    entry = needs.entry_of(path, 0, language, parsed.facts)
    for _ in range(MOST_ROUNDS):
        answered = answers.settle(entry)
        if answered.surroundings == entry.surroundings:
            break
        parsed = syntax.parse(text, language, path, settings, answered.surroundings)
        entry = replace(answered, needs=needs.carried_on(first, parsed.facts.needs))
    return parsed
