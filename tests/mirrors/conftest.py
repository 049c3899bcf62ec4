import os

import pytest

from tests.mirrors.support import Forge, Site


@pytest.fixture(scope="session")
def daemon(tmp_path_factory):
    with Forge.running(tmp_path_factory.mktemp("forge")) as forge:
        yield forge


@pytest.fixture
def forge(daemon, tmp_path):
    """Each test has a folder of its own on the one daemon."""
    return Forge(daemon.folder / tmp_path.name, daemon.port, f"{tmp_path.name}/")


@pytest.fixture
def site(tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    (tmp_path / "site").mkdir()
    monkeypatch.chdir(tmp_path / "site")
    return Site(tmp_path)
