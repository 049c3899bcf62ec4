import pytest

from tests.chain.tree import FILES
from tests.support import make_index


@pytest.fixture(scope="session")
def index(tmp_path_factory):
    return make_index(tmp_path_factory.mktemp("chain"), FILES)
