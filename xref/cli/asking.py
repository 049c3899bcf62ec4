"""What the query commands share: their options, the index they ask, and paths as the user sees them."""

import functools
import os
import sys
from collections.abc import Callable, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any, Generic, TypeVar

import click
import msgspec

import xref
from xref.budget import Listener, listening
from xref.cli.options import config_option, index_option, server_option
from xref.cli.terminal import Terminal
from xref.errors import NotFound
from xref.facade.base import IndexBase
from xref.freshness import is_current
from xref.location import find_index, is_url
from xref.model.answer import Answer
from xref.store import open_engine

EXIT_NOTHING_FOUND, EXIT_INCOMPLETE = 1, 2

_REV_HELP = "Answer for this indexed branch or tag, and not for the working tree."

A = TypeVar("A", bound=Answer)
T = TypeVar("T")

Questions = TypeVar("Questions", bound=IndexBase)
"""The part of the facade that a command needs. Loading no more than that shortens its start."""


class Asker(Generic[Questions]):
    """One run of a query command."""

    def __init__(
        self,
        questions: type[Questions],
        index: str | None,
        server: str | None,
        as_json: bool = False,
        color: str = "auto",
    ) -> None:
        self.as_json = as_json
        self.out = Terminal(color)
        self._behind = ""
        self._folder: str | None = None
        self.local: Questions | None = None
        self.index: Questions | xref.RemoteIndex
        if server:
            self.index = xref.RemoteIndex(server)
        else:
            location = find_index(None, index, to_read=True)
            self.index = self.local = questions(location)
            # An index on OpenSearch is shared, and this machine's checkout need not be the one that it holds.
            self._folder = None if is_url(location) else location
        self.revision = ""
        """The one that places are in."""
        self.on_disk = functools.cache(self._from_here)

    def enter(self, revision: str) -> None:
        """From now on, ask about an indexed revision."""
        self.revision, self.index = revision, self.index.at(revision)
        self.local = self.local and self.local.at(revision)

    def may_be_behind(self) -> bool:
        return self._folder is not None and not is_current(open_engine(self._folder))

    def catch_up(self, index: str | None) -> None:
        if self._folder and self.may_be_behind():
            # By name, because the library does not depend on the write side.
            self._behind = import_module("indexer.catchup").catch_up(open_engine(self._folder), index)

    def shown(self, path: str, revision: str = "") -> str:
        """A path of the index, spelled so that it opens from the working folder. One in a revision is not on
        disk, and is spelled as `git show` takes it."""
        revision = revision or self.revision
        return f"{revision}:{path}" if revision else self.on_disk(path)

    def _from_here(self, path: str) -> str:
        here = Path.cwd()
        if self.local and not self.local.is_on_disk(path):
            return path
        if self.local:
            on_disk = self.local.disk_path(path)
        else:  # The server's root is unknown here, so look for the checkout that the user is in.
            on_disk = next(
                (top / path for top in (here, *here.parents) if (top / path).exists()), here / path
            )
        is_near = os.path.commonpath([here, on_disk]) != here.anchor or here == here.parent
        return os.path.relpath(on_disk, here) if is_near else str(on_disk)

    def index_path(self, given: str) -> str:
        """The index's name for a path given from the working folder, or else from the root."""
        if self.revision and given.startswith(f"{self.revision}:"):
            return given.removeprefix(f"{self.revision}:")
        if not os.path.exists(given):
            return self._gone_from_here(given) or given
        if isinstance(self.index, IndexBase):
            return self.index.index_path(given) or given
        parts = Path(os.path.abspath(given)).parts
        for path in ("/".join(parts[start:]) for start in range(1, len(parts))):
            try:
                return self.index.file(path).path
            except NotFound:
                continue
        return given

    def _gone_from_here(self, given: str) -> str | None:
        """The revision may have a file in the working folder that the disk no longer has."""
        path = self.local.index_path(given) if self.revision and self.local else None
        return path if self.local and path and self.local.holds(path) else None

    def limit(self, given: str | None, page: int) -> int | None:
        """A page for a person or for JSON, and everything for a pipe, unless the user said otherwise."""
        if given is None:
            return page if self.as_json or self.out.is_interactive else None
        if given != "all" and not (given.isascii() and given.isdigit() and len(given) < 10):
            raise click.BadParameter(f"{given!r} is neither a number nor `all`.", param_hint="--limit")
        return None if given == "all" else int(given)

    def answer(
        self,
        ask: Callable[[], A],
        items_of: Callable[[A], Sequence[T]],
        show_item: Callable[[T], None],
        show_rest: Callable[[A, int], None] = lambda answer, shown: None,
    ) -> None:
        """Ask, print, and exit with the status that says whether the answer is whole and holds anything.

        Items are printed as they are found. `show_rest` follows them, and is told how many they were.
        """
        shown = 0

        def take(item: T) -> None:
            nonlocal shown
            shown += 1
            show_item(item)
            sys.stdout.flush()

        with listening(Listener(take=None if self.as_json else take)):
            answer = ask()
        if self._behind not in answer.caveat:
            answer = answer.with_caveat(f"the index may be behind the tree: {self._behind}")
        if self.as_json:
            self.write_json(answer)
        else:
            for item in items_of(answer):
                take(item)
            show_rest(answer, shown)
        if answer.truncated:
            self.out.remark(
                f"xref: the answer may be incomplete: {answer.caveat or 'the server cut it short'}"
            )
            sys.exit(EXIT_INCOMPLETE)
        if not (shown or items_of(answer) or getattr(answer, "commits", None)):
            sys.exit(EXIT_NOTHING_FOUND)

    def write_json(self, answer: object) -> None:
        import json

        # ASCII only: JSON leaves some characters as they are that a terminal would obey.
        self.out.write(json.dumps(msgspec.to_builtins(answer)))


def query_command(
    name: str, questions: type[IndexBase], updates: bool = True, any_revision: str = "", **settings: Any
) -> Callable[[Callable[..., None]], click.Command]:
    """Makes a command of a function whose first argument is an `Asker`. `any_revision` is the help for a
    `--rev` that need not be indexed; the function then gets that as `rev`."""

    def decorate(function: Callable[..., None]) -> click.Command:
        @functools.wraps(function)
        def run(
            index: str | None,
            config: str | None,
            server: str | None,
            as_json: bool,
            color: str,
            no_update: bool,
            rev: str | None,
            **rest: Any,
        ) -> None:
            if config:  # Questions use the settings stored in the index, but a wrong file should not pass.
                from xref.settings import load_settings

                load_settings(Path.cwd(), config)
            asker = Asker(questions, index, server, as_json, color)
            if updates and not no_update:
                asker.catch_up(index)
            if any_revision:
                asker.revision, rest["rev"] = rev or "", rev
            elif rev:
                asker.enter(rev)
            function(asker, **rest)

        command: click.Command = click.command(name, **settings)(run)
        for option in (
            click.option("--rev", metavar="NAME", help=any_revision or _REV_HELP),
            _json_option,
            _no_update_option,
            _color_option,
            index_option,
            server_option,
            config_option,
        ):
            option(command)
        return command

    return decorate


_json_option = click.option(
    "--json", "as_json", is_flag=True, help="Print the object that the HTTP API gives."
)
_no_update_option = click.option(
    "--no-update", is_flag=True, help="Answer from the index as it is, without first taking in what changed."
)
_color_option = click.option(
    "--color",
    type=click.Choice(["auto", "always", "never"]),
    default="auto",
    help="When to use colour. `auto`: on a terminal, unless $NO_COLOR is set.",
)
limit_option = click.option(
    "--limit",
    metavar="N|all",
    help="How many to show. Default: one page on a terminal and with --json, all in a pipe.",
)
offset_option = click.option(
    "--offset", type=click.IntRange(0, 10**9), default=0, metavar="N", help="How many to pass over."
)
