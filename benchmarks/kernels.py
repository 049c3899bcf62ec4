"""Times the question for an operator's kernels, against one ripgrep search of the tree.

usage: python -m benchmarks.kernels TREE INDEX NAME...
"""

import statistics
import sys
from functools import partial
from pathlib import Path

from benchmarks.harness import Client, percentile, ripgrep, seconds, serving


def main(root: Path, index: Path, names: list[str]) -> None:
    with serving(root, index, "--no-watch") as server:
        client = Client(server.url)
        ripgrep(root)
        for label in ("first time", "again"):
            ours, theirs = [], []
            for name in names:  # They take turns, so that a slow spell of the machine falls on both.
                ours.append(seconds(partial(client.get, "kernels", name=name, limit="all")))
                theirs.append(seconds(partial(ripgrep, root)))
            peer = statistics.median(theirs)
            figures = {
                "median": statistics.median(ours),
                "90th percentile": percentile(ours, 90),
                "worst": max(ours),
            }
            shown = ", ".join(f"{name} {value / peer:.2f}x" for name, value in figures.items())
            print(f"{label}: {shown} of ripgrep's {peer * 1000:.0f} ms")


if __name__ == "__main__":
    if len(sys.argv) < 4:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:])
