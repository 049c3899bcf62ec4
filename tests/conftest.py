import pytest

from tests import support


@pytest.fixture(autouse=True)
def plain_environment(monkeypatch):
    """The user's own settings must not reach a test."""
    for name in ("XREF_INDEX", "XREF_TOKEN", "NO_COLOR"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(scope="session")
def corpus_index(tmp_path_factory):
    return support.index_tree(support.CORPUS, tmp_path_factory.mktemp("corpus"))
