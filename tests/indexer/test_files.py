"""Files and trees that are awkward to index."""

import os
import random

import pytest

import xref
from indexer import sources, update_index
from tests.indexer.helpers import contents, function, git, skipped
from tests.support import make_index, run_xref, write_tree
from xref.settings import Limits, Settings


def found(index, query):
    return sorted(file.path for file in index.search(query, limit=None).files)


def test_one_source_in_many_encodings(tmp_path):
    source = "// {}\nint first(void) {{ return 1; }}\n\nint second;"
    files = {
        "bom.c": source.format("größe").encode("utf-8-sig"),
        "utf16.c": source.format("привет 张量计算").replace("\n", "\r\n").encode("utf-16"),
        "latin.c": source.format("größe").encode("latin-1"),
        "gbk.c": source.format("张量计算").encode("gbk"),
        "sjis.c": source.format("表示する").encode("shift_jis"),
        "cr.c": source.format("old").replace("\n", "\r").encode(),
        "mixed.c": source.format("mixed").replace("\n", "\r\n", 1).encode(),
    }
    index = make_index(tmp_path, files)
    for path, raw in files.items():
        assert [(s.name, s.line) for s in index.outline(path).symbols] == [("first", 2), ("second", 4)]
        assert index.original(path) == raw
    assert found(index, "ПРИВЕТ") == ["utf16.c"]
    assert found(index, "张量") == ["gbk.c", "utf16.c"]
    assert found(index, "größe") == ["bom.c", "latin.c"]


def test_languages(tmp_path):
    languages = {
        "A.CPP": "cpp",
        "K.CU": "cuda",
        "k.hip": "hip",
        "vector": "cpp",
        "run": "python",
        "t.x": "cuda",
    }
    files = dict.fromkeys(languages, "#pragma once\n#include <new>\nnamespace a { class B {}; }\n")
    files |= {"run": "#!/usr/bin/env python3\n", "xref.toml": '[languages]\n".x" = "cuda"\n'}
    index = make_index(tmp_path, files)
    assert {path: index.file(path).language for path in languages} == languages


def test_odd_names(tmp_path):
    names = [
        "a b.c",
        "a#b.c",
        "100%.c",
        "why?.c",
        "'q\".c",
        "é.c",
        "-rf.c",
        ":(top).c",
        "new\nline.c",
        "[x]*.c",
    ]
    files = {name: function("f") for name in names}
    files |= {os.fsdecode(b"d\xff/caf\xe9.c"): function("latin"), "d\\xff/caf\\xe9.c": function("literal")}
    root = write_tree(tmp_path / "tree", files)
    git(root, "init")
    update_index(root, tmp_path / "index", jobs=0)
    index = xref.Index(tmp_path / "index")
    assert found(index, "f") == sorted(names)
    assert (found(index, "literal"), found(index, "latin")) == (["d\\xff/caf\\xe9.c"], ["d\\xff/caf\\xe9.c~"])
    assert update_index(root, tmp_path / "index", jobs=0).work == ""


def test_outside_git_all_but_version_control_and_binaries_is_taken(tmp_path):
    taken = ["bin/a.c", "build/gen.h", ".github/ci.yml", ".gitignore", "empty"]
    files = dict.fromkeys([*taken, ".hg/store", "x/.svn/entries"], "build/\n") | {"a.o": b"\0\1", "empty": ""}
    summary = update_index(write_tree(tmp_path / "tree", files), tmp_path / "index", jobs=0)
    assert set(contents(tmp_path / "index")) == set(taken)
    assert summary.skipped == {"a.o": "binary"}


def test_in_git_tracked_and_unignored_files_are_taken(tmp_path):
    names = [
        "new.c",
        "build/tracked.h",
        "build/gen.h",
        "build/gen.o",
        "out/x.c",
        "lib/a.c",
        "lib/a.tmp",
        "lib/a.o",
    ]
    ignores = {".gitignore": "build/\nout/\n*.o\n", "lib/.gitignore": "*.tmp\n"}
    root = write_tree(tmp_path / "tree", dict.fromkeys(names, "int a;\n") | ignores)
    git(root, "init")
    git(root / "lib", "init")
    git(root, "add", "-f", "build/tracked.h")
    taken = {*ignores, "new.c", "build/tracked.h", "lib/a.c", "lib/a.o"}
    update_index(root, tmp_path / "index", jobs=0)
    assert set(contents(tmp_path / "index")) == taken

    settings = Settings(include=("build/**/*.h", "out/", ".git/"), exclude=("lib/", "out/x.c"))
    update_index(root, tmp_path / "index", jobs=0, settings=settings)
    assert set(contents(tmp_path / "index")) == {".gitignore", "new.c", "build/tracked.h", "build/gen.h"}

    update_index(root / "out", tmp_path / "ignored-root", jobs=0)
    assert set(contents(tmp_path / "ignored-root")) == {"x.c"}


def test_a_repository_cannot_make_git_run_a_program(tmp_path):
    root = write_tree(tmp_path / "tree", {"a.c": "int a;\n"})
    git(root, "init")
    git(root, "add", ".")
    git(root, "config", "core.fsmonitor", f"touch {tmp_path / 'ran'}")
    assert update_index(root, tmp_path / "index", jobs=0).files == 1
    assert not (tmp_path / "ran").exists()


def test_links_pipes_and_large_files_are_listed_as_skipped(tmp_path):
    root = write_tree(tmp_path / "tree", {"a/a.c": "int a;\n", "b/b.c": "int b;\n", "big.txt": "x" * 2000})
    write_tree(tmp_path / "outside", {"key": "secret\n"})
    links = {"a/x": "../b", "b/y": "../a", "dangling": "nowhere", "loop": "loop", "out": "../outside"}
    for link, target in links.items():
        (root / link).symlink_to(target)
    os.mkfifo(root / "pipe")
    update_index(root, tmp_path / "index", jobs=0, settings=Settings(limits=Limits(text_megabytes=0.001)))
    assert set(contents(tmp_path / "index")) == {"a/a.c", "b/b.c"}
    assert skipped(tmp_path / "index") == {
        "a/x": "symbolic link to b",
        "b/y": "symbolic link to a",
        "big.txt": "larger than 0.001 MB (limits.text_megabytes)",
        "dangling": "symbolic link that leads nowhere",
        "loop": "symbolic link that leads nowhere",
        "out": "symbolic link out of the tree",
        "pipe": "not a regular file",
    }
    assert update_index(root, tmp_path / "index", jobs=0, settings=Settings()).added == 1


def test_what_cannot_be_read_is_listed_and_tried_again(tmp_path, monkeypatch):
    root = write_tree(
        tmp_path / "tree", {"a.c": "int a;\n", "closed.c": "int b;\n", "closed/c.c": "int c;\n"}
    )

    def refusing(real):  # Permissions would not stop a test that runs as root.
        def call(path, *arguments, **options):
            if str(path).startswith(str(root / "closed")):
                raise PermissionError(13, "Permission denied")
            return real(path, *arguments, **options)

        return call

    with monkeypatch.context() as patch:
        patch.setattr(os, "open", refusing(os.open))
        patch.setattr(os, "scandir", refusing(os.scandir))
        assert update_index(root, tmp_path / "index", jobs=0).skipped == {
            "closed": "unreadable folder: Permission denied",
            "closed.c": "unreadable: Permission denied",
        }
    summary = update_index(root, tmp_path / "index", jobs=0)
    assert (summary.files, summary.skipped) == (3, {})


@pytest.mark.parametrize("successor", ["nothing", "link", "pipe", "folder"])
def test_a_file_that_is_replaced_between_listing_and_reading(tmp_path, monkeypatch, successor):
    root = write_tree(tmp_path / "tree", {"a.c": "int a;\n", "b.c": "int b;\n"})
    (tmp_path / "key").write_text("secret\n")
    make = {"link": lambda path: path.symlink_to(tmp_path / "key"), "pipe": os.mkfifo, "folder": os.mkdir}

    def read_source(file, path, *arguments):
        if path == "b.c":
            (root / path).unlink()
            make.get(successor, str)(root / path)
        return sources.read_source(file, path, *arguments)

    monkeypatch.setattr("indexer.intake.read_source", read_source)
    update_index(root, tmp_path / "index", jobs=0)
    assert set(contents(tmp_path / "index")) == {"a.c"}


def test_a_folder_that_becomes_a_link_between_listing_and_reading(tmp_path, monkeypatch):
    outside = write_tree(tmp_path / "outside", {"b.c": "a secret\n"})
    root = write_tree(tmp_path / "tree", {"a.c": "int a;\n", "lib/b.c": "int b;\n"})

    def read_source(file, path, *arguments):
        if path == "lib/b.c":
            (root / "lib").rename(tmp_path / "away")
            (root / "lib").symlink_to(outside)
        return sources.read_source(file, path, *arguments)

    monkeypatch.setattr("indexer.intake.read_source", read_source)
    update_index(root, tmp_path / "index", jobs=0)
    assert set(contents(tmp_path / "index")) == {"a.c"}


def test_hostile_files_stay_searchable(tmp_path):
    indented = "".join(" " * depth + "if x:\n" for depth in range(600)) + " " * 600 + '"needle"\n'
    numbers = ",".join(map(str, random.Random(1).choices(range(256), k=800_000)))
    files = {
        "line.txt": "ab " * 1_700_000 + "needle",
        "array.c": f"#define needle 1\nint table[] = {{{numbers}}};\n",
        "deep.py": indented,
        "nested.cpp": "int needle = " + "(" * 100_000,
        "plain.c": function("needle"),
    }
    index = make_index(tmp_path, files, jobs=1)
    result = index.search("needle")
    assert {file.path for file in result.files} == set(files)
    assert max(len(hit.text) for file in result.files for hit in file.hits) < 2000
    assert {"array.c", "plain.c"} <= set(found(index, "def:needle"))


def test_the_command_says_what_was_skipped_and_why(tmp_path):
    root = write_tree(tmp_path / "tree", {"a.c": "int a;\n", "\x1b[2Jlogo.png": b"\x89PNG\0"})
    # The working folder is not on a worker's import path.
    write_tree(root, {"struct.py": "raise SystemExit('imported from the tree')\n"})
    done = run_xref("index", root, env=os.environ | {"PYTHONSAFEPATH": "1"}, cwd=root)
    assert (done.returncode, done.stderr) == (0, "")
    assert "2 added" in done.stdout and "binary: \\x1b[2Jlogo.png" in done.stdout
