"""OpenSearch nodes on 127.0.0.1, from conda-forge's package, for the tests and the scaling benchmark.

    python -m benchmarks.nodes CONDA_PREFIX make test

runs a command beside one node, whose URL it finds in $XREF_TEST_OPENSEARCH.
"""

import contextlib
import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.harness import Client

DATA_NODE, VOTING_NODE = ("cluster_manager", "data"), ("cluster_manager",)
_NOBODY = 65534  # OpenSearch refuses to run as root.
_START_SECONDS = 240


def _free_ports(count: int) -> list[int]:
    with contextlib.ExitStack() as held:
        return [
            held.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)
        ]


class Node:
    def __init__(self, prefix: Path, folder: Path, heap: str, settings: dict[str, object]) -> None:
        self.address = f"127.0.0.1:{settings['http.port']}"
        self._home, self._folder = prefix / "libexec/opensearch", folder
        self._process: subprocess.Popen[bytes] | None = None
        self._environment = {
            "PATH": os.environ["PATH"],
            "OPENSEARCH_JAVA_HOME": str(prefix / "lib/jvm"),
            "OPENSEARCH_PATH_CONF": str(folder / "config"),
            "OPENSEARCH_TMPDIR": str(folder),
        }
        for required in ("plugins", "extensions"):
            (self._home / required).mkdir(exist_ok=True)
        shutil.copytree(self._home / "config", folder / "config")
        places = {"path.data": str(folder / "data"), "path.logs": str(folder / "logs")}
        (folder / "config/opensearch.yml").write_text(json.dumps(settings | places))
        # The stock options log to the folder of the package, which may be read-only.
        stock = (folder / "config/jvm.options").read_text().splitlines()
        kept = [line for line in stock if not any(part in line for part in ("logs/", "-Xms", "-Xmx"))]
        (folder / "config/jvm.options").write_text("\n".join([*kept, f"-Xms{heap}", f"-Xmx{heap}", ""]))
        if os.geteuid() == 0:
            for path in (folder, *folder.rglob("*")):
                os.chown(path, _NOBODY, _NOBODY)

    def start(self) -> None:
        user = _NOBODY if os.geteuid() == 0 else None
        with (self._folder / "output.log").open("ab") as log:
            self._process = subprocess.Popen(
                [self._home / "bin/opensearch"],
                env=self._environment,
                cwd=self._folder,
                stdout=log,
                stderr=log,
                user=user,
                group=user,
            )

    def stop(self) -> None:
        if self._process:
            self._process.kill()
            self._process.wait()

    def wait_for(self, **health: object) -> None:
        """Wait until this node reports the cluster in a state, such as `wait_for_status="green"`."""
        deadline = time.monotonic() + _START_SECONDS
        while self._process and self._process.poll() is None and time.monotonic() < deadline:
            with contextlib.suppress(OSError):
                if (
                    Client(f"http://{self.address}").fetch("/_cluster/health", timeout="5s", **health)[0]
                    == 200
                ):
                    return
            time.sleep(0.5)
        raise RuntimeError(f"OpenSearch is not up:\n{(self._folder / 'output.log').read_text()[-3000:]}")


@contextlib.contextmanager
def cluster(prefix: Path, roles: Sequence[Sequence[str]], heap: str = "1g") -> Iterator[list[Node]]:
    """One node for each entry of `roles`. They and their data are gone afterwards."""
    ports = _free_ports(2 * len(roles))
    http_ports, transport_ports = ports[::2], ports[1::2]
    names = [f"node{number}" for number in range(len(roles))]
    with tempfile.TemporaryDirectory(prefix="xref-nodes-") as scratch, contextlib.ExitStack() as running:
        os.chmod(scratch, 0o755)
        nodes = []
        for name, its_roles, http_port, transport_port in zip(
            names, roles, http_ports, transport_ports, strict=True
        ):
            settings = {
                "cluster.name": Path(scratch).name,
                "cluster.initial_cluster_manager_nodes": names,
                "cluster.routing.allocation.disk.threshold_enabled": False,
                "discovery.seed_hosts": [f"127.0.0.1:{port}" for port in transport_ports],
                "network.host": "127.0.0.1",
                "node.name": name,
                "node.roles": list(its_roles),
                "http.port": http_port,
                "transport.port": transport_port,
            }
            nodes.append(Node(prefix.resolve(), Path(scratch, name), heap, settings))
            running.callback(nodes[-1].stop)
            nodes[-1].start()
        for node in nodes:
            node.wait_for(wait_for_nodes=len(nodes))
        yield nodes


def main(prefix: str, *command: str) -> int:
    with cluster(Path(prefix), [DATA_NODE]) as (node,):
        return subprocess.call(command, env=os.environ | {"XREF_TEST_OPENSEARCH": f"http://{node.address}"})


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) > 2 else __doc__)
