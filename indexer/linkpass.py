"""Chooses where linking runs: on the cluster if its workers can open the index, and else on this machine."""

from collections.abc import Callable, Iterator

from indexer.executors import Executor, open_executor
from indexer.ledger import Ledger
from indexer.linker import Linker, Unreachable
from indexer.summary import Progress
from xref.errors import Unavailable


class LinkPass:
    """Local workers are others than those that extract, so that a save never waits for them."""

    def __init__(self, location: str, jobs: int | None, cluster: Executor | None) -> None:
        self._location, self._jobs = location, jobs
        self._has_cluster = cluster is not None
        self._local: Executor | None = None
        self._linker = Linker(location, cluster) if cluster else self._local_linker()

    def run(self, ledger: Ledger, should_stop: Callable[[], bool], progress: Progress | None) -> bool:
        """True if nothing is left to link."""
        try:
            is_done = self._linker.run(ledger, should_stop, progress)
        except Unreachable:
            if self._local:
                raise Unavailable("a worker cannot read the index in order to link it; run again") from None
            self._linker = self._local_linker()
            return self.run(ledger, should_stop, progress)
        if is_done and self._local:
            self._local.rest()
        return is_done

    def warnings(self) -> Iterator[str]:
        if self._has_cluster and self._local:
            yield "the Dask workers cannot open the index, so it was linked on this machine"
        for path, cause in sorted(self._linker.failures.values()):
            yield f"{path} is not linked, so questions read it anew: the linker {cause}"

    def close(self) -> None:
        if self._local:
            self._local.close()

    def _local_linker(self) -> Linker:
        self._local = open_executor(self._jobs, None, gives_way=True)
        return Linker(self._location, self._local)
