import pytest


@pytest.fixture(autouse=True)
def own_home(monkeypatch, tmp_path):
    """Git's personal settings and ignore file, and xref's cache, are the test's own."""
    (tmp_path / "home").mkdir()
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    for name in ("XDG_CONFIG_HOME", "XDG_CACHE_HOME", "GIT_CONFIG_GLOBAL"):
        monkeypatch.delenv(name, raising=False)
