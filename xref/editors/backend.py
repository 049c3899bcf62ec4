"""Opens the index that an editor or agent works on, and keeps a local one current."""

from __future__ import annotations

import copy
import os
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import click

from xref.cli.options import config_option, index_option, server_option
from xref.errors import BadInput, Unavailable
from xref.location import find_index

if TYPE_CHECKING:
    from xref.facade.index import Index
    from xref.model.files import Status
    from xref.remote import RemoteIndex

F = TypeVar("F", bound=Callable[..., None])

# A small tree is indexed in this time, so its first question gets a whole answer.
_FIRST_INDEX_SECONDS = 20.0


def backend_options(command: F) -> F:
    """The arguments that make a `Backend`."""
    for option in (
        click.option("--no-index", is_flag=True, help="Only read the index: neither build nor update it."),
        click.option("--rev", metavar="NAME", help="Answer for this indexed branch or tag."),
        server_option,
        config_option,
        index_option,
        click.argument("root", required=False, type=click.Path(exists=True, file_okay=False, path_type=Path)),
    ):
        command = option(command)
    return command


@dataclass(frozen=True)
class Backend:
    root: Path | None
    index: str | None
    config: str | None
    server: str | None
    no_index: bool
    rev: str | None = None

    @contextmanager
    def open(self, folder: Path | None) -> Iterator[OpenIndex]:
        """`folder` is where the user works. It is indexed if no index lies at or above it."""
        if self.server:
            from xref.remote import RemoteIndex

            yield OpenIndex(RemoteIndex(self.server), 0, self.rev)
            return
        from xref.facade.index import Index

        root = self.root or self._root_for(folder)
        if self.no_index:
            writer = nullcontext(find_index(root, self.index, to_read=True))
        else:
            # By name, because the library does not depend on the write side.
            keep_current = import_module("indexer.background").keep_current
            writer = keep_current(root, self.index, Path(self.config) if self.config else None)
        with writer as location:
            yield OpenIndex(Index(location), 0 if self.no_index else _FIRST_INDEX_SECONDS, self.rev)

    @property
    def names_a_tree(self) -> bool:
        return bool(self.root or self.index or self.server)

    def tree_of(self, folder: Path | None) -> Path | None:
        """Equal for the folders that one connection serves."""
        if self.root or self.index:
            return None
        return folder if self.server else self._root_for(folder)

    def _root_for(self, folder: Path | None) -> Path | None:
        """None where the index names its own root."""
        if self.index:
            from xref.facade.index import Index

            if Index(find_index(None, self.index)).is_readable():
                return None
        else:
            start = Path(os.path.realpath(folder or os.curdir))
            for above in (start, *start.parents):
                if os.path.isdir(find_index(above, None)):
                    return above
        # An editor opened on one file names no folder, or the home folder. Nobody wants all of that indexed.
        if folder is None or folder.resolve() in (Path.home().resolve(), Path(folder.resolve().anchor)):
            raise BadInput(
                "no source tree is open; open its folder, name it as ROOT, or run `xref index` in it"
            )
        return folder


class OpenIndex:
    """An index, local or remote, that may still be in the making."""

    def __init__(self, index: Index | RemoteIndex, patience: float, revision: str | None = None) -> None:
        self._today, self.revision = index, revision or ""
        self.index = index.at(revision)
        self._impatient_at = time.monotonic() + patience
        self._is_being_built = patience > 0

    def at(self, revision: str) -> OpenIndex:
        """With "", the working tree."""
        other = copy.copy(self)
        other.revision, other.index = revision, self._today.at(revision)
        return other

    def state(self) -> Status:
        """A local index has a quicker way to tell."""
        return getattr(self._today, "summary", self._today.status)()

    def one_commit(self) -> AbstractContextManager[None]:
        """A server cannot be held to one."""
        return getattr(self.index, "one_commit", nullcontext)()

    def wait(self) -> None:
        """Give the first update some time. After that, answers come from the part that is done."""
        if not self._is_being_built:
            return
        while (state := self.state()).caveat and time.monotonic() < self._impatient_at:
            if state.lag and state.lag.failure:
                break
            time.sleep(0.05)
        if not state.ready and not self._today.status().files:
            raise Unavailable(f"{state.caveat}; ask again shortly")
        awaits = getattr(self._today, "awaits_revision", lambda name: False)
        while self.revision and awaits(self.revision) and time.monotonic() < self._impatient_at:
            time.sleep(0.05)  # Revisions are indexed after the working tree.
