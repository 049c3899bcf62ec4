import os

import pytest

from tests.history.story import tell_story


@pytest.fixture(autouse=True)
def no_personal_git_config(monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")


@pytest.fixture
def story(tmp_path_factory):
    return tell_story(tmp_path_factory.getbasetemp())
