"""What other files add to the facts of a C-family file: macros, the homes of classes, and its includers.

A file's first extraction notes its `Needs`. They are answered here from one commit of the index, and the file
is extracted again with the answer, its `Surroundings`. The indexer stores that answer, so that a later parse
gives the same facts.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from msgspec.structs import replace

from xref.languages import reading
from xref.model.facts import LOCAL_KINDS, NO_SURROUNDINGS, FileFacts, Local, Surroundings
from xref.store import needs
from xref.store.records import FileRecord
from xref.store.snapshot import Snapshot

if TYPE_CHECKING:
    from xref.languages.parsing import ParsedFile

MOST_ROUNDS = 6
"""Macros give the namespaces, those the homes, and those the scopes of inclusions. So three are needed."""


def parse_saved(snapshot: Snapshot, record: FileRecord) -> ParsedFile:
    """A file of the index, with the facts that the index holds."""
    text, settings = snapshot.text(record.key), snapshot.meta.syntax
    return reading.parse(text, record.language, record.path, settings, _surroundings_of(snapshot, record))


def restore_saved(snapshot: Snapshot, record: FileRecord) -> tuple[ParsedFile, Callable[[], list[Local]]]:
    """A C-family file from what the index holds, and a way to get its locals, which takes a whole parse."""
    from xref.languages.cfamily import items

    chunks = snapshot.chunks([record.key])[record.key]
    text = b"".join(chunk.text for chunk in chunks)
    facts = FileFacts(decls=snapshot.decls(record.key))
    scopes = {(one.start, -one.end, one.qualified_name): one for chunk in chunks for one in chunk.scopes}
    facts.scopes = [scopes[key] for key in sorted(scopes)]
    facts.conditions = list({one.start: one for chunk in chunks for one in chunk.conditions}.values())
    marks = (mark for chunk in chunks for mark in chunk.marks(chunk.start, chunk.end))
    facts.local_marks = [(offset, kind) for offset, kind, _ in marks if kind in LOCAL_KINDS]
    # The result outlives the commit, so it must not keep hold of the snapshot.
    settings, around = snapshot.meta.syntax, _surroundings_of(snapshot, record)

    def read_locals() -> list[Local]:
        return reading.parse(text, record.language, record.path, settings, around).locals

    return items.restore(text, record.language, facts), read_locals


def _surroundings_of(snapshot: Snapshot, record: FileRecord) -> Surroundings:
    stored = needs.of_paths(snapshot, [record.path]) if record.surroundings else []
    return stored[0].surroundings if stored else NO_SURROUNDINGS


def parse_unsaved(snapshot: Snapshot, text: bytes, language: str, path: str) -> ParsedFile:
    """Some text, with the facts that the index would hold if it were saved under this path."""
    settings = snapshot.meta.syntax
    parsed = reading.parse(text, language, path, settings)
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
        parsed = reading.parse(text, language, path, settings, answered.surroundings)
        entry = replace(answered, needs=needs.carried_on(first, parsed.facts.needs))
    return parsed
