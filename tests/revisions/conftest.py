import pytest

from tests.revisions import releases as story


@pytest.fixture(scope="session")
def releases(tmp_path_factory):
    return story.releases(tmp_path_factory.getbasetemp())


@pytest.fixture
def index(releases):
    return releases.index
