import pytest

from tests.explain.tree import FILES
from tests.support import make_index


@pytest.fixture(scope="session")
def scratch(tmp_path_factory):
    return tmp_path_factory.mktemp("explain").resolve()


@pytest.fixture(scope="session")
def index(scratch):
    return make_index(scratch, FILES)
