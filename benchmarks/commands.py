"""Times `xref search RARE_WORD` as a whole process: beside a watcher, and with none.

The commands take turns, so that a slow spell of the machine falls on all.
"""

import argparse
import statistics
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks.harness import XREF, run, seconds, serving, walk
from xref.freshness import is_followed


def _medians(actions: dict[str, Callable[[], object]], rounds: int) -> dict[str, float]:
    times = [{name: seconds(action) for name, action in actions.items()} for _ in range(rounds + 1)]
    return {name: statistics.median(each[name] for each in times[1:]) for name in actions}


def _row(what: str, duration: float, peer: str, peer_duration: float) -> None:
    shown = f"{duration * 1000:.0f} ms | {peer}, {peer_duration * 1000:.0f} ms"
    print(f"| {what} | {shown} | {duration / peer_duration:.2f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path)
    parser.add_argument("word")
    parser.add_argument("--index", type=Path, required=True, help="it is built if need be")
    parser.add_argument(
        "--against", nargs=2, metavar=("XREF", "INDEX"), help="another release, and its index"
    )
    parser.add_argument("--rounds", type=int, default=21)
    given = parser.parse_args()
    search = partial(run, XREF, "search", given.word, "--index", given.index)
    name, peer = "`--no-update`", partial(search, "--no-update")
    if given.against:
        name, peer = (
            "the other release",
            partial(run, given.against[0], "search", given.word, "--index", given.against[1]),
        )
    run(XREF, "index", given.root, "--index", given.index, "--no-link")
    print("| Measure | xref | Peer | Ratio |\n|---|---|---|---|")
    alone = _medians({"search": search, "peer": peer, "walk": partial(walk, given.root)}, given.rounds)
    _row(f"With no watcher, beyond {name}", alone["search"] - alone["peer"], "walk", alone["walk"])
    with serving(given.root, given.index, "--no-link", "--workers", "1"):
        while not is_followed(str(given.index)):
            time.sleep(0.2)
        watched = _medians({"search": search, "peer": peer}, given.rounds)
    _row("Beside a watcher", watched["search"], name, watched["peer"])


if __name__ == "__main__":
    main()
