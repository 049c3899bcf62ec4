"""What stored references cost and give, beside the parse floor and ripgrep.

    python -m benchmarks.links pytorch TREE --index DIR [--only linking lookups saves]

`saves` edits files of the tree and puts them back, so give it a copy.
"""

import argparse
import subprocess
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import xref
from benchmarks.floor import parse_tree
from benchmarks.harness import XREF, Client, resident_bytes, ripgrep, seconds, serving, side_by_side
from benchmarks.speed import row, shown, timed_row


class Mix(NamedTuple):
    targets: tuple[str, ...]
    source: str
    """A file with a function, into whose body goes a `use` of the first target."""
    opening: str
    use: str
    header: str
    """A central one, to one of whose types a `member` is added."""
    type_opening: str
    member: str


_MIXES = {
    "pytorch": Mix(
        ("TensorBase::numel", "c10::IValue"),
        "aten/src/ATen/native/TensorShape.cpp",
        "Tensor alias(const Tensor& self) {",
        "self.numel();",
        "aten/src/ATen/core/TensorBase.h",
        "  int64_t dim() const {",
        "int64_t added_NUMBER() const { return numel(); }",
    ),
    "linux": Mix(
        ("mutex_lock", "sk_buff::len", "file_operations::read"),
        "net/core/sock.c",
        "void sk_set_memalloc(struct sock *sk)\n{",
        "mutex_lock(&proto_list_mutex);",
        "include/linux/skbuff.h",
        "static inline bool skb_pfmemalloc(",
        "static inline void added_NUMBER(struct mutex *m) { mutex_lock(m); }",
    ),
}
_SAVES = 5


def measure_linking(root: Path, index: Path) -> None:
    floor = seconds(partial(parse_tree, root))
    started, peak = time.perf_counter(), 0
    with subprocess.Popen(
        [XREF, "index", root, "--index", index, "--rebuild"], stdout=subprocess.DEVNULL
    ) as process:
        while process.poll() is None:
            peak = max(peak, resident_bytes(process.pid, with_mapped_files=True))
            time.sleep(0.5)
    taken, status = time.perf_counter() - started, xref.Index(index).status()
    if process.returncode or not status.linked:
        raise SystemExit("xref index failed, or left files unlinked")
    timed_row("Index and link", taken, "parse floor", (floor + seconds(partial(parse_tree, root))) / 2)
    row("Peak memory, all processes", f"{peak / 1e6:.0f} MB")
    size = sum(path.stat().st_size for path in index.rglob("*"))
    row(
        "Index size",
        f"{size / 1e6:.0f} MB",
        f"text, {status.text_bytes / 1e6:.0f} MB",
        size / status.text_bytes,
    )


def measure_lookups(root: Path, client: Client, mix: Mix) -> None:
    for target in mix.targets:
        page, whole = (client.get("references", name=target, limit=limit) for limit in (100, "all"))
        if not page["total_is_exact"] or page["total"] != len(whole["references"]):
            raise SystemExit(f"the total for {target} is not that of its whole list")
        scan = partial(ripgrep, root, "-w", target.rpartition("::")[2])
        for what, limit in (
            ("Exact total and first page", 100),
            (f"The whole list, {page['total']:,}", "all"),
        ):
            ours, theirs = side_by_side(
                partial(client.fetch, "/api/references", name=target, limit=limit), scan
            )
            timed_row(f"{what}: `{target}`", ours, "ripgrep", theirs)


def measure_saves(root: Path, client: Client, mix: Mix) -> None:
    def in_body(text: str, number: int) -> str:
        return text.replace(mix.opening, mix.opening + mix.use * number, 1)

    def in_header(text: str, number: int) -> str:
        members = "".join(mix.member.replace("NUMBER", str(each)) + "\n" for each in range(number))
        return text.replace(mix.type_opening, members + mix.type_opening, 1)

    _time_saves("From saving a function's body", client, root / mix.source, in_body, mix.targets[0])
    _time_saves("From adding to a central header", client, root / mix.header, in_header, mix.targets[0])


def _time_saves(what: str, client: Client, file: Path, edit: Callable[[str, int], str], target: str) -> None:
    """Each save adds one use of the target."""
    original, before = file.read_text(), client.get("references", name=target)["total"]
    to_current, to_linked = [], []
    try:
        for number in range(1, _SAVES + 1):
            started = time.perf_counter()
            file.write_text(edit(original, number))
            _wait(partial(_has_total, client, target, before + number))
            to_current.append(time.perf_counter() - started)
            _wait(lambda: client.get("status")["linked"])
            to_linked.append(time.perf_counter() - started)
    finally:
        file.write_text(original)
    _wait(lambda: _has_total(client, target, before) and client.get("status")["linked"])
    for goal, times in (("current references", to_current), ("every file linked", to_linked)):
        row(f"{what} to {goal}", f"median {shown(sorted(times)[_SAVES // 2])}, slowest {shown(max(times))}")


def _has_total(client: Client, target: str, total: int) -> bool:
    answer = client.get("references", name=target)
    return bool(answer["total_is_exact"] and answer["total"] == total)


def _wait(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + 600
    while not condition():
        if time.monotonic() > deadline:
            raise SystemExit("a save never reached the references")
        time.sleep(0.02)


def main() -> None:
    steps = ["linking", "lookups", "saves"]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("mix", choices=_MIXES, help="whose names to use")
    parser.add_argument("root", type=Path)
    parser.add_argument("--index", type=Path, required=True)
    parser.add_argument("--only", nargs="+", choices=steps, default=steps)
    given = parser.parse_args()
    root, mix = given.root.resolve(), _MIXES[given.mix]
    print("| Measure | xref | Peer | Ratio |\n|---|---|---|---|")
    ripgrep(root)  # Warms the file cache.
    if "linking" in given.only:
        measure_linking(root, given.index)
    with serving(root, given.index) as server:
        client = Client(server.url)
        _wait(lambda: client.get("status")["linked"])
        for step, measure in (("lookups", measure_lookups), ("saves", measure_saves)):
            if step in given.only:
                measure(root, client, mix)


if __name__ == "__main__":
    main()
