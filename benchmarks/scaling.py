"""Compares OpenSearch with the embedded store on one tree, also while nodes are stopped.

First comes one node with the default settings.
Then the cluster has two data nodes and one that only votes; the index has four shards and one replica.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import mean

import xref
from benchmarks import accuracy, parity
from benchmarks.harness import XREF, Client, seconds, serving, side_by_side
from benchmarks.nodes import DATA_NODE, VOTING_NODE, Node, cluster
from benchmarks.speed import timed_row

_SETTINGS = "[opensearch]\nshards = 4\nreplicas = 1\n"
_WARMING_SEARCHES = 500


def _index(root: Path, location: str, *flags: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        [XREF, "index", root, "--index", location, "--no-link", *flags], capture_output=True, text=True
    )


def _build(label: str, root: Path, location: str, *flags: str | Path) -> None:
    started = time.perf_counter()
    _index(root, location, *flags).check_returncode()
    print(f"{label}: indexed in {time.perf_counter() - started:.1f} s", flush=True)


def _figures(
    label: str, root: Path, location: str, cases: list[accuracy.Case], queries: int
) -> dict[str, float]:
    index, files = xref.Index(location), parity.plain_files(root)
    scores = accuracy.score(accuracy.Judge(index), cases, (), misses=False)
    scores["queries that agree with ripgrep"] = [
        not (outcome.missed or outcome.made_up)
        for form in parity.FORMS.values()
        for outcome in islice(parity.compare(index, root, files, form, seed=1), queries)
    ]
    figures = {figure: 100 * mean(values) for figure, values in sorted(scores.items())}
    print(f"{label}:")
    for figure, percent in figures.items():
        print(f"  {figure:38}{percent:6.1f} %  of {len(scores[figure])}", flush=True)
    return figures


def _compare_pages(label: str, location: str, embedded: str) -> None:
    """Java compiles the engine's code only once it has run often, so other words are sought first."""
    ours, peer = xref.Index(location), xref.Index(embedded)
    for path in peer.find_files("", limit=_WARMING_SEARCHES).paths:
        ours.search(f'"{Path(path).stem}"')
    there, here = side_by_side(partial(ours.search, "contiguous"), partial(peer.search, "contiguous"), 21)
    timed_row(f"{label}: first page for `contiguous`", there, "embedded", here)


def _survives_an_outage(root: Path, location: str, nodes: list[Node], config: Path) -> bool:
    """Stops every node in the middle of a rebuild, then starts them again."""
    with serving(None, location, "--no-index") as server:
        command = [
            XREF,
            "index",
            str(root),
            "--index",
            location,
            "--config",
            str(config),
            "--rebuild",
            "--no-link",
        ]
        with subprocess.Popen(
            command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
        ) as rebuild:
            time.sleep(5)
            for node in nodes:
                node.stop()
            started = time.perf_counter()
            status, _ = Client(server.url).fetch("/api/search", q="contiguous")
            print(f"engine down: {status} in {(time.perf_counter() - started) * 1000:.0f} ms")
            print(f"  the indexer: {rebuild.communicate()[1].strip()} (exit {rebuild.returncode})")
        for node in nodes:
            node.start()
        nodes[0].wait_for(wait_for_nodes=len(nodes), wait_for_status="green")
        _build("a later run", root, location, "--config", config, "--rebuild")
        found = Client(server.url).get("search", q="contiguous")["total_files"]
        print(f"  the same server then finds {found} files")
    return bool(status == 503 and rebuild.returncode == 2 and found)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("opensearch", type=Path, help="a conda prefix that holds conda-forge's opensearch")
    parser.add_argument("root", type=Path)
    parser.add_argument("truth", type=Path)
    parser.add_argument(
        "--every", type=int, default=1, metavar="N", help="take only every Nth case of the truth"
    )
    parser.add_argument("--queries", type=int, default=15, help="of each form, to compare with ripgrep")
    parser.add_argument("--only-one-node", action="store_true")
    given = parser.parse_args()
    root, cases = given.root.resolve(), accuracy.read_cases(given.truth)[:: given.every]
    with tempfile.TemporaryDirectory(prefix="xref-scaling-") as scratch:
        embedded, config = f"{scratch}/index", Path(scratch, "xref.toml")
        config.write_text(_SETTINGS)
        _build("embedded", root, embedded)
        with cluster(given.opensearch, [DATA_NODE], heap="2g") as (node,):
            _build("one node", root, f"http://{node.address}/tree")
            _compare_pages("One node, one shard", f"http://{node.address}/tree", embedded)
        if given.only_one_node:
            return 0
        expected = _figures("embedded", root, embedded, cases, given.queries)
        with cluster(given.opensearch, [DATA_NODE, DATA_NODE, VOTING_NODE], heap="2g") as nodes:
            location = f"http://{nodes[0].address},{nodes[1].address}/tree"
            _build("OpenSearch", root, location, "--config", config)
            nodes[0].wait_for(wait_for_status="green")
            engine = Client(f"http://{nodes[0].address}")
            print(f"  each copy holds {_stored_bytes(engine) / 1e6:.0f} MB")
            same = _figures("OpenSearch", root, location, cases, given.queries) == expected
            _compare_pages("Three nodes, four shards", location, embedded)
            nodes[0].stop()
            failover = seconds(partial(nodes[1].wait_for, wait_for_nodes=2, wait_for_status="yellow"))
            print(f"one node stopped; the cluster settled in {failover:.1f} s")
            same &= _figures("one node stopped", root, location, cases, given.queries) == expected
            print(f"the same figures as embedded: {'yes' if same else 'NO'}")
            return 0 if _survives_an_outage(root, location, nodes, config) and same else 1


def _stored_bytes(engine: Client) -> int:
    _, body = engine.fetch("/tree/_stats/store")
    return int(json.loads(body)["_all"]["primaries"]["store"]["size_in_bytes"])


if __name__ == "__main__":
    sys.exit(main())
