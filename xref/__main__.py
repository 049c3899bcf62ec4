"""The start and end of the `xref` process."""

import atexit
import gc
import os
import sys
from contextlib import suppress

# Commands make many objects and few cycles. The default of 700 costs a search 7 % of its time.
_OBJECTS_BETWEEN_COLLECTIONS = 100_000


def run() -> None:
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    statuses: list[int] = []
    atexit.register(_leave_at_once, statuses)  # The first to be registered is the last to run.
    from xref.cli import main

    try:
        main(prog_name="xref")
    except SystemExit as end:
        if isinstance(end.code, int):
            statuses.append(end.code)
        raise


def _leave_at_once(statuses: list[int]) -> None:
    """By now threads have ended and other handlers have run. All that Python has left to do is to take each
    module apart, which costs a search 5 % of its time."""
    if statuses:
        with suppress(OSError, ValueError, AttributeError):  # Python then reports it in its own way.
            sys.stdout.flush()
            sys.stderr.flush()
            os._exit(statuses[0])


if __name__ == "__main__":
    run()
