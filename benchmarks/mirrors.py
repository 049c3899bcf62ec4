"""A round of fetches over many small mirrors, against plain `git fetch`, and what a server of them costs.

python -m benchmarks.mirrors --projects 200
"""

import argparse
import contextlib
import socket
import subprocess
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.harness import XREF, Client, process_family, seconds, serving, side_by_side
from xref.mirrors.settings import MirrorSettings

_FILES = 5
_IDLE_SECONDS = 10


def _git(*arguments: str | Path, stdin: bytes = b"") -> None:
    subprocess.run(["git", *arguments], input=stdin, check=True, capture_output=True)


def _commit(remote: Path, files: dict[str, str], *, is_first: bool) -> None:
    lines = ["commit refs/heads/main", "committer Someone <someone@example.org> 1700000000 +0000", "data 0"]
    lines += [] if is_first else ["from refs/heads/main^0"]
    lines += [f"M 644 inline {path}\ndata {len(text)}\n{text}" for path, text in files.items()]
    _git("-C", remote, "fast-import", stdin="\n".join([*lines, ""]).encode())


@contextlib.contextmanager
def _daemon(folder: Path) -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    program = Path(subprocess.check_output(["git", "--exec-path"], text=True).strip(), "git-daemon")
    flags = "--listen=127.0.0.1", f"--port={port}", "--export-all", f"--base-path={folder}"
    with subprocess.Popen([program, *flags]) as daemon:
        try:
            yield f"git://127.0.0.1:{port}"
        finally:
            daemon.terminate()


def _cpu_seconds(pid: int) -> float:
    return sum(sum(process.cpu_times()[:4]) for process in process_family(pid))


def measure(scratch: Path, url: str, names: list[str], rounds: int) -> None:
    for name in names:
        _git("init", "--bare", "--template=", "-b", "main", scratch / "remotes" / name)
        files = {f"f{n}.c": f"int {name}_{n}(void) {{ return {n}; }}\n" for n in range(_FILES)}
        _commit(scratch / "remotes" / name, files, is_first=True)
    for name in names:
        _git("clone", "--mirror", "--template=", f"{url}/{name}", scratch / "plain" / name)
    config, index = scratch / "site.toml", scratch / "index"
    config.write_text("".join(f'projects.{name}.url = "{url}/{name}"\n' for name in names))
    (scratch / "root").mkdir()

    def sync() -> None:
        command = [XREF, "sync", "--config", str(config), "--index", str(index), "--no-link"]
        subprocess.run(command, cwd=scratch / "root", check=True, capture_output=True)

    def plain(at_once: int) -> None:
        with ThreadPoolExecutor(at_once) as pool:
            list(pool.map(lambda name: _git("-C", scratch / "plain" / name, "fetch"), names))

    print(f"The first `xref sync` of {len(names)} projects, with indexing: {seconds(sync):.1f} s")
    for at_once in 1, MirrorSettings().at_once:
        ours, theirs = side_by_side(sync, lambda: plain(at_once), rounds)  # noqa: B023
        print(
            f"Nothing new: {ours:.2f} s; `git fetch`, {at_once} at once: {theirs:.2f} s; {ours / theirs:.2f}x"
        )

    started = time.time()
    with serving(None, index, "--config", str(config), "--no-link", "--workers", "1") as server:
        client = Client(server.url)
        while min(project["fetched"] for project in client.get("status")["project_statuses"]) < started:
            time.sleep(0.5)
        time.sleep(_IDLE_SECONDS / 2)
        before = _cpu_seconds(server.pid)
        time.sleep(_IDLE_SECONDS)
        print(f"An idle server: {100 * (_cpu_seconds(server.pid) - before) / _IDLE_SECONDS:.1f} % of a core")
        _commit(scratch / "remotes" / names[-1], {"new.c": "int just_pushed;\n"}, is_first=False)
        pushed = time.perf_counter()
        urllib.request.urlopen(f"{server.url}/api/sync?project={names[-1]}", b"").close()
        while not client.get("search", q="just_pushed")["total_files"]:
            time.sleep(0.05)
        print(f"From the hook until a push is searchable: {time.perf_counter() - pushed:.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--projects", type=int, default=200)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "remotes").mkdir()
        with _daemon(Path(folder) / "remotes") as url:
            measure(Path(folder), url, [f"p{n}" for n in range(options.projects)], options.rounds)


if __name__ == "__main__":
    main()
