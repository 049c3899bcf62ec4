"""Helpers that tests of every area share."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from jinja2 import BytecodeCache

import xref

CORPUS = Path(__file__).parent.parent / "corpus"

STORES = ["embedded", pytest.param("opensearch", marks=pytest.mark.opensearch)]

default_store = "embedded"  # Set by --store.
opensearch_locations = {}


def opensearch_url():
    url = os.environ.get("XREF_TEST_OPENSEARCH")
    return url or missing("no OpenSearch node: set $XREF_TEST_OPENSEARCH, as .ci/run does")


def new_location(scratch, store=None):
    """Where the index that belongs to a scratch folder goes."""
    if (store or default_store) == "embedded":
        return str(scratch / "index")
    return opensearch_locations.setdefault(scratch, f"{opensearch_url()}/xref-test-{os.urandom(6).hex()}")


def write_tree(root, files):
    """Write {path: text or bytes} below root, byte for byte."""
    root.mkdir(parents=True, exist_ok=True)
    for path, content in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(content if isinstance(content, bytes) else content.encode())
    return root


def rewrite(path, data):
    """As a new file. tantivy's threads may still map the old one, and shortening that is a bus error."""
    draft = path.with_name("draft")
    draft.write_bytes(data)
    draft.replace(path)


def index_tree(root, scratch, store=None, **options):
    """Index a tree in this process, into the store under test. A test asks few names, so it is quicker not to
    link; tests/links shows that the answers are the same."""
    from indexer import update_index

    location = new_location(scratch, store)
    update_index(root, location, **{"jobs": 0, "link": False, **options})
    return xref.Index(location)


def make_index(tmp_path, files, **options):
    """Write the files to tmp_path/tree and index them."""
    return index_tree(write_tree(tmp_path / "tree", files), tmp_path, **options)


def missing(why):
    """Skip a test that lacks an outside program. In CI, which installs them all, fail it."""
    if os.environ.get("XREF_TEST_NO_SKIPS"):
        pytest.fail(why)
    pytest.skip(why)


def run_xref(*arguments, launcher=(), **options):
    """Run the real command, and give its exit status and output as text."""
    command = [*launcher, sys.executable, "-m", "xref", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=120, **options)


class CompiledTemplates(BytecodeCache):
    """Each test has its own application, and compiling the templates would be most of its time."""

    code = {}

    def load_bytecode(self, bucket):
        bucket.code = self.code.get((bucket.key, bucket.checksum))

    def dump_bytecode(self, bucket):
        self.code[bucket.key, bucket.checksum] = bucket.code


def make_app(index, **options):
    from web.app import create_app

    app = create_app(index, **options)
    app.jinja_env.bytecode_cache = CompiledTemplates()
    return app


def make_client(index, **options):
    """A Flask test client of the whole web application."""
    return make_app(index, **options).test_client()


def other_user():
    """Options for `subprocess` that run a program as a user who owns nothing."""
    if os.geteuid() != 0:
        missing("only root can run a program as another user")
    return {"user": 65534, "group": 65534, "extra_groups": [], "cwd": "/"}


def run_xref_unprivileged(*arguments, **options):
    """`run_xref`, held to files' permissions even if the tests run as root."""
    drop = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] if os.geteuid() == 0 else []
    return run_xref(*arguments, launcher=drop, **options)


def bytes_below(folder):
    """All that a folder holds, names included, to search for what must not be there."""
    return b"\n".join(
        os.fsencode(path.name) + (path.read_bytes() if path.is_file() else b"") for path in folder.rglob("*")
    )
