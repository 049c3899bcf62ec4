"""Helpers that tests of every area share."""

import os
from pathlib import Path

import pytest

import xref

CORPUS = Path(__file__).parent.parent / "corpus"


def write_tree(root, files):
    """Write {path: text or bytes} below root, byte for byte."""
    root.mkdir(parents=True, exist_ok=True)
    for path, content in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(content if isinstance(content, bytes) else content.encode())
    return root


def index_tree(root, scratch, **options):
    """Index a tree in this process, into the store under test."""
    from indexer import update_index

    location = str(scratch / "index")
    update_index(root, location, **{"jobs": 0, **options})
    return xref.Index(location)


def make_index(tmp_path, files, **options):
    """Write the files to tmp_path/tree and index them."""
    return index_tree(write_tree(tmp_path / "tree", files), tmp_path, **options)


def missing(why):
    """Skip a test that lacks an outside program. In CI, which installs them all, fail it."""
    if os.environ.get("XREF_TEST_NO_SKIPS"):
        pytest.fail(why)
    pytest.skip(why)
