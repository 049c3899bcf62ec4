"""The index folder: what it may touch, and what happens when it is damaged."""

import os
import random

import pytest

import xref
from tests.support import rewrite, run_xref, write_tree
from xref.store import open_engine
from xref.store.engine import Document
from xref.store.filters import AllOf
from xref.store.grams import gram_terms, grams
from xref.store.rank import GENERATED, ORDINARY, PROSE, TEST, VENDORED, file_key, penalty
from xref.store.terms import last_name


@pytest.fixture
def folder(tmp_path):
    from indexer import update_index

    root = write_tree(tmp_path / "tree", {f"f{n}.c": f"int value{n} = {n};\n" * 50 for n in range(20)})
    update_index(root, str(tmp_path / "index"), jobs=0)
    return tmp_path / "index"


def largest(folder, suffix):
    return max(folder.glob(f"generation-*/*{suffix}"), key=lambda path: path.stat().st_size)


def cut(path, size):
    rewrite(path, path.read_bytes()[:size])


def overwrite_middle(path):
    data = bytearray(path.read_bytes())
    data[len(data) // 3] ^= 0xFF
    rewrite(path, data)


DAMAGE = {
    "flipped text": lambda folder: overwrite_middle(largest(folder, ".store")),
    "flipped postings": lambda folder: overwrite_middle(largest(folder, ".idx")),
    "cut short": lambda folder: cut(largest(folder, ".term"), 40),
    "emptied": lambda folder: cut(largest(folder, ".fast"), 0),
    "missing": lambda folder: largest(folder, ".store").unlink(),
    "commit": lambda folder: largest(folder, "meta.json").write_text("{"),
    "pointer": lambda folder: (folder / "current").write_text("../tree"),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_check_finds_damage_and_a_rebuild_mends_it(folder, damage):
    from indexer import update_index

    assert xref.Index(folder).check() == []
    DAMAGE[damage](folder)
    assert xref.Index(folder).check()
    update_index(folder.parent / "tree", str(folder), jobs=0, rebuild=True)
    assert xref.Index(folder).check() == []
    assert xref.Index(folder).search("value7").total_files == 1
    assert len(list(folder.glob("generation-*"))) == 1


def test_the_commands_name_the_mend_for_a_damaged_index(folder):
    assert run_xref("check", "--index", folder).stdout == "The index is sound.\n"
    DAMAGE["cut short"](folder)
    for command in (["check"], ["search", "value7"]):
        done = run_xref(*command, "--index", folder)
        assert done.returncode == 2
        assert done.stderr.endswith("run `xref index --rebuild`\n") and done.stderr.count("\n") == 1


def test_a_folder_with_other_files_is_refused_and_left_alone(tmp_path):
    write_tree(tmp_path, {"notes.txt": "mine", "generation-1/data": "mine too"})
    for open_writer in (open_engine(str(tmp_path)).writer, lambda: open_engine(str(tmp_path)).rebuilder("x")):
        with pytest.raises(xref.BadInput, match="not an xref index"):
            open_writer()
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["data", "generation-1", "notes.txt"]


def test_a_writer_that_has_failed_commits_no_deletes(tmp_path):
    engine = open_engine(str(tmp_path))
    writer = engine.writer()
    writer.replace([], [Document("file", "a", 1, b"kept")])
    writer.commit()
    with pytest.raises(OverflowError):
        writer.replace(["a"], [Document("file", "a", 2**70, b"never")])
    with pytest.raises(xref.Unavailable, match="earlier write"):
        writer.commit()
    writer.close()
    assert engine.reader().fetch(AllOf(())) == [b"kept"]


def test_the_quick_grams_equal_the_plain_ones():
    rng = random.Random(3)
    for _ in range(300):
        text = "".join(rng.choices("aAb___< \n\t\x01éÉß张ς\x85\xa0", k=rng.randint(0, 30))).encode()
        assert set(gram_terms(text).split(" ")) - {""} == set(grams(text))


def test_a_joint_tells_a_name_from_its_parts(monkeypatch):
    monkeypatch.setattr("xref.store.grams._STEP", 5)  # Some terms then lie across two windows.
    for shift in range(5):
        assert set(grams(b"read_status")) <= set(gram_terms(b"x" * shift + b"READ_STATUS").split(" "))
    assert set(grams(b"read_status")) - set(gram_terms(b"read_size end_status").split(" ")) == {"adst"}


@pytest.mark.parametrize(
    ("path", "level"),
    [
        ("src/latest/contest.cpp", ORDINARY),
        ("src/attests/extension.cpp", ORDINARY),
        ("Tests/a.cpp", TEST),
        ("src/pool_test.cc", TEST),
        ("src/PoolTest.java", TEST),
        ("pkg/test_pool.py", TEST),
        ("third_party/zlib/test/a.c", VENDORED),
    ],
)
def test_static_rank(path, level):
    assert penalty(file_key(path, is_code=True, generated=False)) == level
    assert penalty(file_key(path, is_code=False, generated=False)) == (level or PROSE)
    assert penalty(file_key(path, is_code=True, generated=True)) == GENERATED


def test_last_name():
    written = ["Base", "public ns::Base<a::T, B<c>>", "pkg.Base[T]", "&run", "Outer<T>::Inner"]
    assert list(map(last_name, written)) == ["Base", "Base", "Base", "run", "Inner"]


def test_arguments_that_are_not_utf8_are_no_damage(tmp_path):
    name = os.fsdecode(b"caf\xe9.c")
    root = write_tree(tmp_path, {name: "int cups;\n"})
    assert run_xref("index", "--jobs", "0", cwd=root).returncode == 0
    assert "cups" in run_xref("outline", name, cwd=root).stdout
    for command in ("def", "refs", "search"):
        done = run_xref(command, os.fsdecode(b"cups\xe9cups"), cwd=root)
        assert (done.returncode, done.stderr.count("damaged"), done.stderr.count("Traceback")) == (1, 0, 0)
