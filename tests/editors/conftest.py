import pytest

from benchmarks.harness import serving
from tests.editors.tree import FILES
from tests.support import write_tree


@pytest.fixture(scope="session")
def team_server(tmp_path_factory):
    """The URL of a server that has the tree in its folder `engine`."""
    scratch = tmp_path_factory.mktemp("team")
    root = write_tree(scratch / "tree", {f"engine/{path}": text for path, text in FILES.items()})
    with serving(root, scratch / "index", "--no-watch") as server:
        yield server.url
