import socket

import psutil
import pytest
from msgspec.structs import replace

import xref
from indexer import cluster, update_index
from indexer.executors import InProcessExecutor
from tests.indexer.helpers import contents, functions
from tests.support import write_tree
from xref.errors import Unavailable

distributed = pytest.importorskip("distributed", reason="the extra `cluster` is not installed")


def local_cluster(workers):
    return distributed.LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
        silence_logs=50,
    )


def test_a_worker_killed_mid_run_loses_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr("indexer.pipeline.BATCH_FILES", 2)
    root = write_tree(tmp_path / "tree", functions(120))
    killed_at = []
    with local_cluster(2) as dask:

        def kill_a_busy_worker(done, total):
            busy = [address for address, worker in list(dask.scheduler.workers.items()) if worker.processing]
            if done and busy and not killed_at:
                (nanny,) = (nanny for nanny in dask.workers.values() if nanny.worker_address == busy[0])
                psutil.Process(nanny.pid).kill()
                killed_at.append(done)

        summary = update_index(
            root, tmp_path / "index", scheduler=dask.scheduler_address, progress=kill_a_busy_worker
        )
    assert killed_at[0] < 120
    assert xref.Index(tmp_path / "index").status().linked and not summary.warnings
    assert (summary.added, summary.partial, summary.skipped) == (120, {}, {})
    update_index(root, tmp_path / "local", jobs=0)
    assert contents(tmp_path / "index") == functions(120)
    assert xref.Index(tmp_path / "index").search("def:f*") == xref.Index(tmp_path / "local").search("def:f*")


def test_workers_that_cannot_open_the_index_leave_linking_to_this_machine(tmp_path, monkeypatch):
    class Elsewhere(InProcessExecutor):
        def __init__(self, address):
            super().__init__()

        def submit(self, batch):
            return super().submit(
                replace(batch, location=str(tmp_path / "none")) if hasattr(batch, "keys") else batch
            )

    monkeypatch.setattr("indexer.executors.DaskExecutor", Elsewhere)
    summary = update_index(write_tree(tmp_path / "tree", functions(2)), jobs=0, scheduler="elsewhere")
    assert summary.unlinked == 0 and "linked on this machine" in summary.warnings[0]


def test_a_cluster_without_workers_is_an_error(tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "NO_WORKERS_SECONDS", 0)
    root = write_tree(tmp_path / "tree", functions(1))
    with local_cluster(0) as dask, pytest.raises(Unavailable, match="has no workers"):
        update_index(root, scheduler=dask.scheduler_address)


def test_a_scheduler_lost_mid_run_is_an_error_and_a_later_run_completes(tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 1)
    root = write_tree(tmp_path / "tree", functions(3))
    with local_cluster(0) as dask, pytest.raises(Unavailable, match="cannot extract on the Dask cluster"):
        update_index(root, scheduler=dask.scheduler_address, progress=lambda *_: dask.close())
    assert update_index(root, jobs=0).files == 3


def test_a_wrong_address_is_an_error_before_anything_is_written(tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.3)
    root = write_tree(tmp_path / "tree", functions(1))
    with socket.socket() as deaf, pytest.raises(Unavailable, match="check the address"):
        deaf.bind(("127.0.0.1", 0))
        update_index(root, scheduler=f"tcp://127.0.0.1:{deaf.getsockname()[1]}")
    assert not (root / ".xref").exists()


def test_a_worker_of_another_version_refuses():
    with pytest.raises(Unavailable, match="another version"):
        cluster.extract_remotely(b"", 1, (0, 0))
