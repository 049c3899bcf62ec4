"""An index of each released format opens whole, both before and after `xref index` has converted it.

An archive holds the index of FILES, and no source. Never remake one. For a new format, add one with
`python -m tests.store.test_released`.
"""

import shutil
import tempfile
from pathlib import Path

import pytest

import xref
from indexer import update_index
from tests.support import run_xref, write_tree
from xref.store.records import FORMAT_VERSION

ARCHIVES = Path(__file__).parent / "released"
FILES = {
    "pool.h": b"struct Pool { int free_count() const; };\n",
    "src/pool.cu": b'#include "pool.h"\r\n#ifdef FAST\r\nint Pool::free_count() const {}\r\n#endif\r\n',
    "notes.txt": "größe\r\nof mixed line ends\n".encode("latin-1"),
    "table.x": b"int rows;\n",
    "xref.toml": b'exclude = ["*.tmp"]\nfallback_encoding = "latin-1"\nlanguages = {".x" = "c"}\n',
}
BINARY = {"logo.bin": b"\0\1"}


def test_the_current_format_has_an_archive():
    assert (ARCHIVES / f"format-{FORMAT_VERSION}.zip").is_file()


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
@pytest.mark.parametrize("has_source", [True, False])
def test_a_released_index_opens_whole(tmp_path, version, has_source):
    location = tmp_path / "tree/.xref"
    shutil.unpack_archive(ARCHIVES / f"format-{version}.zip", location)
    if has_source:
        write_tree(tmp_path / "tree", FILES | BINARY)
    index = xref.Index(location)
    answers_all(index)
    assert index.search("Pool").truncated == (version < FORMAT_VERSION)
    if has_source or version < FORMAT_VERSION:
        update_index(None, location, jobs=0)
    answers_all(index)
    assert index.status().linked and not index.search("Pool").truncated


def test_a_query_command_converts_a_released_index_whose_source_is_gone(tmp_path):
    location = tmp_path / "tree/.xref"
    shutil.unpack_archive(ARCHIVES / "format-1.zip", location)
    asked = run_xref("refs", "free_count", "--index", location)
    assert (asked.returncode, len(asked.stdout.splitlines())) == (0, 2)
    assert xref.Index(location).status().format_version == FORMAT_VERSION


def answers_all(index):
    assert index.check() == []
    assert {path: index.original(path) for path in index.find_files("").paths} == FILES
    assert [skipped.path for skipped in index.status().skipped] == ["logo.bin"]
    assert {file.path for file in index.search("*ree_cou*").files} == {"src/pool.cu", "pool.h"}
    assert [file.path for file in index.search("GRÖSSE").files] == ["notes.txt"]
    best = index.definition(xref.Place("pool.h", 1, 19)).definitions[0]
    assert (best.path, best.line, best.condition) == ("src/pool.cu", 3, "defined(FAST)")
    assert index.references("Pool::free_count").total == 2
    assert [includer.path for includer in index.includers("pool.h").includers] == ["src/pool.cu"]
    assert [symbol.name for symbol in index.outline("table.x").symbols] == ["rows"]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        root = write_tree(Path(scratch), FILES | BINARY)
        update_index(root, root / ".xref", jobs=0)
        shutil.make_archive(str(ARCHIVES / f"format-{FORMAT_VERSION}"), "zip", root / ".xref")
