"""The query commands, as a person at a terminal and a script behind a pipe see them."""

import json
import os
import re
import subprocess
import sys

import pytest
from click.testing import CliRunner

from tests.support import make_client, make_index, run_xref
from xref.cli import main
from xref.cli.terminal import Terminal

KERNEL = """\
struct Base { virtual void run(); };
struct Fast : Base { void run() override; };
__global__ void fill(float* p) {}
void Fast::run() {
  int größe = 1, warp = 2;
#ifdef USE_ROCM
  fill<<<warp, 64>>>(nullptr);
#endif
}
"""
FILES = {
    "gpu/cuda/fill.cu": '#include "util.h"\n' + KERNEL,
    "gpu/util.h": "int warp_size();\nint fail() { return -EINVAL; }\n",
    "test/warp.py": "warp = 1\n",
    "notes/bell.txt": "ring \x1b]0;title\x07 \x9b \u202e twice\n",
    "notes/many.txt": "again\n" * 30,
    "a/same.txt": "duplicate\n",
    "b/same.txt": "duplicate\n",
}


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    scratch = tmp_path_factory.mktemp("cli")
    make_index(scratch, FILES)
    return scratch


@pytest.fixture
def xref(scratch, monkeypatch):
    monkeypatch.chdir(scratch / "tree")
    monkeypatch.setenv("XREF_INDEX", str(scratch / "index"))
    return lambda *arguments: CliRunner().invoke(main, arguments, catch_exceptions=False)


@pytest.fixture
def on_terminal(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("NO_COLOR", "1")
    monkeypatch.setattr(Terminal, "is_interactive", True)


def test_a_pipe_gets_every_hit_with_its_column_in_code_points(xref):
    assert xref("search", "warp", "lang:cuda").stdout.splitlines() == [
        "gpu/cuda/fill.cu:6:18:  int größe = 1, warp = 2;",
        "gpu/cuda/fill.cu:8:10:  fill<<<warp, 64>>>(nullptr);",
    ]
    assert len(xref("search", "again").stdout.splitlines()) == 30
    assert sorted(xref("search", "-l", "duplicate").stdout.split()) == ["a/same.txt", "b/same.txt"]


def test_a_terminal_gets_groups_functions_and_how_many_more(xref, on_terminal):
    assert xref("search", "warp", "lang:cuda").stdout.splitlines()[:3] == [
        "gpu/cuda/fill.cu",
        "6: int größe = 1, warp = 2;  in Fast::run()  local",
        "8: fill<<<warp, 64>>>(nullptr);  in Fast::run()  #if defined(USE_ROCM)",
    ]
    assert "  20 more (--all-lines)" in xref("search", "again").stdout
    assert "Files 1 to 1 of 2" in xref("search", "warp", "--limit", "1").stdout
    assert xref("search", "duplicate").stdout.count("also at") == 1


def test_colour_only_on_a_terminal_without_no_color(xref, monkeypatch):
    assert "\x1b" not in xref("search", "warp").stdout
    monkeypatch.setattr(Terminal, "is_interactive", True)
    monkeypatch.setenv("TERM", "xterm")
    assert "\x1b[1;31mwarp\x1b[0m" in xref("search", "warp").stdout
    monkeypatch.setenv("NO_COLOR", "1")
    assert "\x1b" not in xref("search", "warp").stdout


def test_control_characters_never_reach_the_terminal(xref):
    assert xref("search", "twice").stdout == "notes/bell.txt:1:21:ring ␛]0;title␇ \ufffd \ufffd twice\n"
    as_json = xref("search", "twice", "--json").stdout
    assert as_json.strip().isascii() and as_json.strip().isprintable()
    assert "\x1b" not in xref("outline", "no\x1b[2Jfile").stderr


def test_context_and_whole_functions(xref):
    assert xref("search", "-C1", "-F", "<<<warp").stdout.splitlines()[::2] == [
        "gpu/cuda/fill.cu-7-#ifdef USE_ROCM",
        "gpu/cuda/fill.cu-9-#endif",
    ]
    assert len(xref("search", "-W", "nullptr").stdout.splitlines()) == 6


def test_dashes_in_queries(xref):
    assert xref("search", "-l", "warp", "-path:test").stdout == "gpu/cuda/fill.cu\n"
    assert xref("search", "-l", "--", "-EINVAL").stdout == "gpu/util.h\n"


def test_paths_are_taken_and_printed_from_the_working_folder(xref, monkeypatch):
    monkeypatch.chdir("gpu/cuda")
    assert xref("search", "-l", "warp_size").stdout == "../util.h\n"
    assert xref("def", "fill.cu:8:3").stdout.startswith(
        "fill.cu:4:17: __global__ void fill(float* p)  global"
    )
    assert xref("outline", "gpu/util.h").stdout == xref("outline", "../util.h").stdout != ""


@pytest.mark.parametrize(
    ("arguments", "first_line"),
    [
        ("def Fast::run", "gpu/cuda/fill.cu:5:12: void Fast::run()  method  Fast::run"),
        ("refs gpu/cuda/fill.cu:6:18 --role use", "gpu/cuda/fill.cu:8:10: fill<<<warp, 64>>>(nullptr);  use"),
        ("callers fill", "gpu/cuda/fill.cu:8:3: Fast::run -> fill"),
        ("callees Fast::run --to-kernel", "gpu/cuda/fill.cu:8:3: Fast::run -> fill"),
        ("impls Base", "gpu/cuda/fill.cu:3:8: struct Fast : Base  struct"),
        ("bases Fast", "gpu/cuda/fill.cu:2:8: struct Base  struct"),
        ("launches fill", "gpu/cuda/fill.cu:8:3: fill<<<warp, 64>>>(nullptr);  launch  <<<warp, 64>>>"),
        ("outline gpu/util.h", "gpu/util.h:1:5: int warp_size()  function declaration"),
        ("includers gpu/util.h", "gpu/cuda/fill.cu:1"),
        ("twin gpu/cuda/fill.cu", "gpu/hip/fill.hip  (not in the tree)"),
    ],
)
def test_navigation_commands(xref, arguments, first_line):
    assert xref(*arguments.split()).stdout.startswith(first_line)


@pytest.mark.parametrize(
    ("arguments", "address"),
    [("search warp", "search?q=warp"), ("refs fill", "references?name=fill"), ("status", "status")],
)
def test_json_is_the_routes_object(xref, scratch, arguments, address):
    from xref import Index

    over_http = make_client(Index(scratch / "index")).get(f"/api/{address}").json
    assert json.loads(xref(*arguments.split(), "--json").stdout) == over_http


@pytest.mark.parametrize("arguments", ["search absent_word", "def absent_word", "includers test/warp.py"])
def test_nothing_found_is_status_one(xref, arguments):
    done = xref(*arguments.split())
    assert (done.exit_code, done.stdout) == (1, "")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("search warp --index nowhere", "there is no index"),
        ("status --index nowhere", "there is no index"),
        ("check --index nowhere", "there is no index"),
        ("search /(/", "regex"),
        ("search warp --limit many", "--limit"),
        ("search warp --limit 0", "limit"),
        ("search warp -C x", "--context"),
        ("search warp --config absent.toml", "absent.toml"),
        ("search warp --server localhost", "http://HOST:PORT"),
        ("search", "QUERY"),
        ("outline absent.c", "not in the index"),
        ("def gpu/util.h:99:1", "99"),
        ("def gpu/util.h:1", "PATH:LINE:COLUMN"),
        ("refs fill --role nonsense", "nonsense"),
        ("index absent", "absent"),
        ("serve absent --port 0", "absent"),
        ("frobnicate", "frobnicate"),
    ],
)
def test_bad_input_is_one_line_and_status_two(xref, arguments, cause):
    done = xref(*arguments.split())
    assert (done.exit_code, done.stdout) == (2, "")
    assert re.fullmatch(rf"xref: .*{re.escape(cause)}.*\n", done.stderr)


def test_a_closed_pipe_ends_quietly(xref):
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run(
        [sys.executable, "-m", "xref", "search", "again"], stdout=writing, stderr=subprocess.PIPE
    )
    os.close(writing)
    assert (done.returncode, done.stderr) == (0, b"")


def test_completion_offers_symbols(xref):
    assert "_XREF_COMPLETE=bash_complete" in xref("completion", "bash").stdout
    asking = {"_XREF_COMPLETE": "bash_complete", "COMP_WORDS": "xref def warp_s", "COMP_CWORD": "2"}
    assert run_xref(env=os.environ | asking).stdout == "plain,warp_size\n"


def test_a_search_loads_nothing_heavy(xref):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "xref", "search", "warp"], capture_output=True
    )
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.decode().splitlines()}
    assert "tantivy" in loaded
    assert not loaded & {"tree_sitter", "numpy", "flask", "rich", "pygments", "indexer", "web"}
    assert not loaded & {"re2", "pyroaring", "rapidfuzz", "subprocess", "tomllib", "xref.settings"}
    assert not loaded & {"xref.navigate", "xref.trace", "xref.languages.cfamily", "xref.languages.tagged"}
    assert not loaded & {"xref.model.files", "xref.model.symbols", "xref.model.history"}
