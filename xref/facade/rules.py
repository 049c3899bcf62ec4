"""The `readers` that hold now. They come from the settings file, so that new ones wait for no indexer."""

import logging
import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import msgspec

from xref.errors import BadInput
from xref.model.access import Rules, User, hidden_from
from xref.settings import load_settings
from xref.store import is_url
from xref.store.engine import Engine
from xref.store.records import Meta

_LAST_GOOD = "readers"
_UNREAD = b"\0"  # No settings file is so, and the next request therefore reads it again.
_LONGEST_FILE = 2**20 + 1

_log = logging.getLogger(__name__)


class _Reading(NamedTuple):
    file: str
    content: bytes | None
    rules: Rules
    settled: frozenset[str] = frozenset()
    """The projects that have a table in the file. None do if it cannot be used."""


class CurrentRules:
    """Threads may share it."""

    def __init__(self, engine: Engine, config: str) -> None:
        """Without `config`, it follows the file that the index was made with, if this machine has that."""
        self._engine, self._config = engine, config
        self._last = _Reading("", None, {})

    def hidden_from(self, user: User, meta: Meta) -> frozenset[str]:
        """What either the file or the index closes. Only the index's own file can overrule the index, and
        only on its own machine, since a copy may be out of date."""
        file = self._config or meta.config
        committed = hidden_from(user, meta.readers)
        if not file:
            return committed
        reading = self._read(file)
        if file == meta.config and not is_url(self._engine.location):
            committed -= reading.settled
        return committed | hidden_from(user, reading.rules)

    def _read(self, file: str) -> _Reading:
        content, last = _content_of(file), self._last
        if (file, content) == last[:2]:
            return last
        try:  # A file is empty for a moment while it is saved.
            settings = None if content == b"" else load_settings(Path(file).parent, file)
        except BadInput as error:
            settings = None
            if content is not None or last.content is not None:
                _log.warning("warning: keeping the earlier readers: %s", error)
        if _content_of(file) != content:  # What was loaded may be of either version.
            content, settings = _UNREAD, None
        noted = self._noted(file)
        if settings is None:
            reading = _Reading(file, content, noted or last.rules)
        else:
            reading = _Reading(file, content, settings.readers, frozenset(settings.projects))
            if settings.readers != noted:
                # For the processes that meet this file only after its next edit has spoilt it.
                self._engine.write_note(_LAST_GOOD, msgspec.json.encode((file, settings.readers)))
        self._last = reading
        return reading

    def _noted(self, file: str) -> Rules:
        with suppress(msgspec.DecodeError, UnicodeDecodeError):
            noted = self._engine.note(_LAST_GOOD)
            noted_file, rules = msgspec.json.decode(noted, type=tuple[str, dict[str, tuple[str, ...]]])
            return rules if noted_file == file else {}
        return {}


def _content_of(file: str) -> bytes | None:
    if os.path.isfile(file):
        with suppress(OSError), open(file, "rb") as opened:
            return opened.read(_LONGEST_FILE)
    return None
