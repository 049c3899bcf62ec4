import gc
import os
import sys
import time
from types import SimpleNamespace

import pytest

from tests import support
from xref import budget

# Containers often set this. Each of the hundreds of processes that the tests start would compile xref again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False


def pytest_addoption(parser):
    parser.addoption("--store", choices=["embedded", "opensearch"], default="embedded")


def pytest_configure(config):
    support.default_store = config.getoption("--store")
    gc.set_threshold(100_000)  # As the `xref` command does.
    if "TMPDIR" not in os.environ and _is_roomy("/dev/shm"):
        # The tests commit thousands of small indexes, and on a disk each commit waits for it.
        os.environ.setdefault("PYTEST_DEBUG_TEMPROOT", "/dev/shm")


def _is_roomy(folder):
    """Containers often have a small one, in which no script may run."""
    if sys.platform != "linux" or not os.access(folder, os.W_OK):
        return False
    disk = os.statvfs(folder)
    return disk.f_bavail * disk.f_frsize > 4 * 2**30 and not disk.f_flag & os.ST_NOEXEC


def pytest_collection_finish():
    gc.freeze()  # Or each full collection walks all that the tests have imported.


def _drop_opensearch_indexes(is_done_with):
    for scratch in list(filter(is_done_with, support.opensearch_locations)):
        from xref.store.opensearch.connection import Connection

        connection = Connection(support.opensearch_locations.pop(scratch))
        connection.ask("DELETE", f"/{connection.alias}*")


def pytest_sessionfinish():
    _drop_opensearch_indexes(lambda scratch: True)


@pytest.fixture
def tmp_path(tmp_path):
    """A node holds only so many shards, so a test's indexes go when it ends."""
    yield tmp_path
    _drop_opensearch_indexes(lambda scratch: scratch.is_relative_to(tmp_path))


@pytest.fixture(autouse=True)
def plain_environment(monkeypatch):
    """The user's own settings must not reach a test."""
    for name in ("XREF_INDEX", "XREF_TOKEN", "NO_COLOR"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(scope="session", autouse=True)
def slow_clock():
    """A busy machine must not cut an answer short. The tests of time limits set their own."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(budget, "time", SimpleNamespace(monotonic=lambda: time.monotonic() / 100))
        yield


@pytest.fixture(scope="session")
def corpus_index(tmp_path_factory):
    return support.index_tree(support.CORPUS, tmp_path_factory.mktemp("corpus"), link=True)
