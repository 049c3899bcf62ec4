"""Takes in what has changed before a query command asks, where no watcher does."""

import os
import time
from contextlib import closing

import click

from indexer.command import progress_bar
from indexer.summary import for_terminal
from indexer.tree import SPARE_META, Request, published
from indexer.update import Updater
from xref.errors import XrefError
from xref.freshness import is_current
from xref.store.engine import Engine, Locked
from xref.store.records import FORMAT_VERSION

_WAIT_SECONDS = 5.0
_HISTORY_SECONDS = _LINK_SECONDS = 2.0


def catch_up(engine: Engine, index: str | None) -> str:
    """Why the index could not be updated, or nothing. `index` is as the user gave it."""
    give_up = time.monotonic() + _WAIT_SECONDS
    while not is_current(engine):
        try:
            return _update(engine, index)
        except Locked:  # Most likely by another query, for a moment.
            if time.monotonic() > give_up:
                return "another xref is still updating it"
            time.sleep(0.1)
        except XrefError as error:
            return str(error)
    return ""


def _update(engine: Engine, index: str | None) -> str:
    snapshot = published(engine)
    if snapshot is None and not engine.note(SPARE_META):
        return ""  # There is no index, and the question will say so.
    is_old = snapshot is not None and snapshot.meta.format_version < FORMAT_VERSION
    if snapshot and not is_old and not os.path.exists(os.path.join(engine.location, snapshot.meta.root)):
        return ""  # An index answers without its source.
    if hasattr(os, "geteuid") and os.stat(engine.location).st_uid != os.geteuid():
        return "only its owner updates it"  # Files that root wrote would lock the owner out.
    if not os.access(engine.location, os.W_OK):
        return f"{engine.location} cannot be written"
    tree = Request(None, index).resolve()
    if not is_old and not any(project.identity for project in tree.projects):
        return ""
    with closing(Updater(tree, retry_lost=False)) as updater, progress_bar() as progress:
        summary = updater.update(progress=progress)
        updater.update_revisions(summary, lambda: False, progress)
        enough = time.monotonic() + _HISTORY_SECONDS
        updater.update_history(lambda: time.monotonic() > enough)
        if updater.lacks_few_links:
            enough = time.monotonic() + _LINK_SECONDS
            updater.link(lambda: time.monotonic() > enough)
    for warning in summary.warnings:
        click.echo(f"warning: {for_terminal(warning)}", err=True)
    return ""
