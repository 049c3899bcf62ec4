"""Keeps an index current in a child process, for a server to answer from."""

import contextlib
import json
import os
import sys
import threading
from collections.abc import Iterator, Sequence
from typing import Any

from indexer.processes import cause_of_death, start_child, stop_child
from indexer.tree import PathLike, Request, published
from xref.errors import XrefError
from xref.freshness import is_current, note_lag
from xref.store import is_url, open_engine

_RESTART_SECONDS = 2.0
_REFUSED = 3  # The status of a child that has already said why it ended.


@contextlib.contextmanager
def keep_current(
    root: PathLike | None,
    index: PathLike | None,
    config: PathLike | None = None,
    *,
    watch: bool = True,
    projects: bool | None = None,
    jobs: int | None = None,
    link: bool = True,
    revisions: Sequence[str] | None = None,
) -> Iterator[str]:
    """Run the watcher for as long as the block lasts, and give the index's location.

    A missing root, an index of another root and wrong settings raise `XrefError` here. The child logs to
    standard error, never uses standard input or output, is started again if it crashes, and ends with this
    process however that ends.
    """
    tree = Request(root, index, config, folder_projects=projects).resolve()
    engine = tree.open_engine()
    if published(engine) is None:
        tree.check_index_is_writable()
    elif any(p.identity for p in tree.projects) and not (is_url(tree.location) or is_current(engine)):
        note_lag(engine)  # Questions can come before the child has looked at the tree.
    supervisor = _Supervisor(
        {
            "root": str(tree.root),
            "index": tree.location,
            "config": config and os.path.abspath(config),
            "watch": watch,
            "projects": tree.meta.folder_projects,
            "jobs": jobs,
            "link": link,
            "revisions": revisions,
        }
    )
    try:
        yield tree.location
    finally:
        supervisor.stop()


class _Supervisor:
    def __init__(self, arguments: dict[str, Any]) -> None:
        self._request = json.dumps(arguments).encode() + b"\n"
        self._location = arguments["index"]
        self._lock = threading.Lock()
        self._is_stopped = threading.Event()
        self._start()
        threading.Thread(target=self._restart_on_failure, daemon=True).start()

    def stop(self) -> None:
        # The index survives a kill at any moment, so there is nothing to wait for.
        with self._lock:
            self._is_stopped.set()
            stop_child(self._child)

    def _start(self) -> None:
        self._child = start_child(__name__)
        assert self._child.stdin
        # Not on the command line, where other users could read a URL's password.
        with contextlib.suppress(BrokenPipeError):
            self._child.stdin.write(self._request)
            self._child.stdin.flush()

    def _restart_on_failure(self) -> None:
        pause = _RESTART_SECONDS
        while self._child.wait() != 0 and not self._is_stopped.is_set():
            with contextlib.suppress(XrefError):
                if self._child.returncode != _REFUSED:
                    note_lag(
                        open_engine(self._location), f"the indexer ended ({cause_of_death(self._child)})"
                    )
            self._is_stopped.wait(pause)
            pause = min(2 * pause, 300)
            with self._lock:
                if not self._is_stopped.is_set():
                    print("warning: the indexer has ended; starting it again", file=sys.stderr)
                    stop_child(self._child)
                    self._start()


def main() -> None:
    """The child's life. Its arguments are the first line of its input."""
    from indexer.watch import log_to_stderr, run_watcher

    os.dup2(2, 1)
    arguments = json.loads(sys.stdin.buffer.readline())
    threading.Thread(target=_exit_when_input_ends, daemon=True).start()
    log_to_stderr()
    try:
        run_watcher(**arguments)
    except XrefError as error:
        note_lag(open_engine(arguments["index"]), str(error))
        print(f"warning: the index is not being updated: {error}", file=sys.stderr, flush=True)
        os._exit(_REFUSED)


def _exit_when_input_ends() -> None:
    os.read(0, 1)
    os._exit(1)
