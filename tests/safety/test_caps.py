"""A cap either cuts nothing, or the answer names it."""

import itertools

import pytest

import xref
from indexer import update_index
from tests.repositories import Repo
from tests.safety.breakages import not_installed, too_old
from tests.support import index_tree, make_index
from xref.query import messages

MESSAGE = 'msg:"disk sda is full after 3 writes"'
PRINTS = 'void f() { printf("disk %s is full after %d writes", a, b); }\n'


@pytest.fixture(autouse=True)
def low_cap(monkeypatch):
    monkeypatch.setattr(messages, "_MOST_OTHERS_ON_A_PAGE", 40)


def paths(result):
    return {file.path for file in result.files}


@pytest.mark.parametrize(("count", "is_cut"), [(60, False), (90, True)])
def test_msg_finds_every_file_or_says_how_many_it_left(tmp_path, count, is_cut):
    index = make_index(tmp_path, {f"{number}.c": PRINTS for number in range(count)})
    page, whole = index.search(MESSAGE), index.search(MESSAGE, limit=None)
    assert (page.total_files, page.truncated) == (40 if is_cut else count, is_cut)
    assert ("msg: left 50 less likely files unread" in page.caveat) == is_cut
    assert (len(whole.files), whole.truncated) == (count, False)


def test_msg_is_not_hidden_by_files_that_only_quote_the_line(tmp_path):
    quotes = {f"{number}.c": "// disk sda is full after 3 writes\n" for number in range(310)}
    index = make_index(tmp_path, {**quotes, "prints.c": PRINTS})
    assert "msg: left" in index.search(MESSAGE).caveat
    assert paths(index.search(MESSAGE, limit=None)) == {"prints.c"}


def test_files_that_share_only_a_word_with_a_message_do_not_cut_it(tmp_path):
    others = {f"{number}.c": 'char *s = "the disk";\n' for number in range(100)}
    found = make_index(tmp_path, {**others, "prints.c": PRINTS}).search(MESSAGE)
    assert (paths(found), found.truncated) == ({"prints.c"}, False)


def test_fuzzy_tries_every_word_or_says_so(tmp_path):
    words = [f"counter{a}{b}" for a, b in itertools.product("abcdefgh", repeat=2)]
    index = make_index(tmp_path, {f"{word}.txt": word for word in words})
    assert "fuzzy: tried only the 50 words nearest to counter" in index.search("fuzzy:counter").caveat
    assert not index.search("fuzzy:counter~1").truncated
    whole = index.search("fuzzy:counter", limit=None)
    assert (len(whole.files), whole.truncated) == (64, False)


def test_hist_lists_every_commit_or_says_how_many_there_are(tmp_path):
    repo = Repo(tmp_path / "tree")
    repo.commit("Fix the first", {"a.c": "int a;\n"})
    commit = "commit refs/heads/main\ncommitter A <a@example.org> {} +0000\ndata 3\nFix\n"
    stream = "".join(commit.format(repo.time + number) for number in range(1, 105))
    repo.git("fast-import", stdin=stream.replace("Fix\n", "Fix\nfrom main^0\n", 1).encode())
    index = index_tree(repo.root, tmp_path)
    page, whole = index.search("hist:fix"), index.search("hist:fix", limit=None)
    assert (len(page.commits), paths(page)) == (100, {"a.c"})
    assert page.total_commits == 105
    assert (len(whole.commits), whole.truncated) == (105, False)
    assert not index.search("int -hist:fix").truncated and not index.facets("hist:fix").truncated


def test_hist_reads_a_long_message_and_follows_many_renames(tmp_path):
    repo = Repo(tmp_path / "tree")
    repo.commit("filler " * 10_000 + "overflow", {"0.c": "int a;\n"})
    for number in range(34):
        repo.move(f"{number}.c", f"{number + 1}.c")
    assert paths(index_tree(repo.root, tmp_path).search("hist:overflow")) == {"34.c"}


@pytest.mark.parametrize("breakage", [not_installed, too_old])
@pytest.mark.parametrize("was_indexed", [False, True])
def test_hist_says_so_when_git_could_not_give_the_commits(tmp_path, monkeypatch, breakage, was_indexed):
    repo = Repo(tmp_path / "tree")
    repo.commit("Start", {"a.c": "int a;\n"})
    if was_indexed:
        update_index(repo.root, jobs=0)
    repo.commit("Fix an overflow", {"a.c": "long a;\n"})
    breakage(repo.root, monkeypatch)
    update_index(repo.root, jobs=0)
    index = xref.Index(repo.root / ".xref")
    assert "not all commit messages" in index.search("hist:overflow").caveat
    assert not index.search("long").truncated


def test_a_kernel_is_found_behind_any_number_of_macros(tmp_path):
    macros = "".join(f"#define MARK{number} __global__\n" for number in range(210))
    files = {
        "marks.h": f"{macros}#define KERNEL MARK7\n",
        "a.cu": '#include "marks.h"\nKERNEL void fill() {}\n',
    }
    assert paths(make_index(tmp_path, files).search("kind:kernel")) == {"a.cu"}


def test_a_whole_function_is_whole_however_long(tmp_path):
    index = make_index(tmp_path, {"a.c": "void f() {\n  needle();\n" + "  g();\n" * 5100 + "}\n"})
    assert index.search("needle", whole_function=True).files[0].context[-1].text == "}"


def test_suggestions_say_when_there_are_more_than_were_given(tmp_path):
    index = make_index(tmp_path, {"a.c": "".join(f"int name{number};\n" for number in range(120))})
    found = index.suggest("name", limit=None)
    assert (len(found.suggestions), "at most 100 suggestions" in found.caveat) == (100, True)
    assert not index.suggest("name").truncated and not index.suggest("name11", limit=None).truncated
