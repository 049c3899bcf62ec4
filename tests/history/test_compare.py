"""Diffs, patches, old folders and blame agree with git."""

import pytest

from tests.repositories import Repo
from tests.support import make_client
from xref import NotFound
from xref.model.history import Change


def test_patches_apply_whatever_the_files_are(story, tmp_path):
    index, at = story.index, story.at
    story.repo.git("clone", ".", tmp_path / "copy")
    copy = Repo(tmp_path / "copy")
    one_by_one = b"".join(index.patch(c.path, None, at.odd).content for c in index.commit("", at.odd).changes)
    for start, patch, end in (
        (at.format, one_by_one, at.odd),
        (at.start, index.patch("", at.start, at.last).content, at.last),
    ):
        copy.git("reset", "--hard", start)
        copy.git("apply", "--index", stdin=patch)
        assert copy.git("write-tree") == copy.git("rev-parse", f"{end}^{{tree}}")
    copy.git("apply", stdin=index.patch().content)
    assert "plan(2)" in (copy.root / "src/main.cc").read_text()


@pytest.mark.parametrize(
    ("path", "note"),
    [
        ("odd/ends.txt", "the line ends changed from LF to CRLF"),
        ("odd/run.sh", "the mode changed from a plain file to an executable"),
        ("odd/latin.txt", "the encoding changed from"),
    ],
)
def test_a_change_that_no_line_shows_is_told(story, path, note):
    diff = story.index.diff(path, None, story.at.odd)
    assert diff.hunks == [] and len(diff.notes) == 1 and diff.notes[0].startswith(note)


def test_a_file_is_compared_with_itself_and_not_with_an_earlier_owner_of_its_path(story):
    index, at = story.index, story.at
    assert [commit.path for commit in index.history("odd/impl.cc").commits] == [
        "odd/impl.cc",
        "odd/impl_v2.cc",
    ]
    forwards, backwards = (
        index.diff("odd/impl.cc", at.start, at.move),
        index.diff("odd/impl.cc", "HEAD", at.start),
    )
    assert (forwards.old_path, forwards.hunks) == (backwards.path, backwards.hunks) == ("odd/impl_v2.cc", [])
    assert index.diff("odd/impl.cc", at.start, at.move, old_path="odd/impl.cc").removed == 1
    assert index.revision_bytes("odd/impl.cc", at.start) == b"int first_try;\n"


def test_folders_of_old_revisions_and_those_that_are_gone(story):
    index, at = story.index, story.at
    assert [entry.name for entry in index.old_folder("", "rel@2").entries] == [
        "gone",
        "odd",
        "src",
        "tests",
        "tool.py",
    ]
    assert index.old_folder("gone").revision == at.format
    assert index.history("gone").is_folder
    assert index.diff("gone", at.start, "HEAD").changes == [Change("gone/old.c", "deleted")]
    with pytest.raises(NotFound, match="not a folder in"):
        index.old_folder("gone", "HEAD")


def test_blame_passes_over_the_ignore_list_unless_told_not_to(story):
    index, at = story.index, story.at
    heeding, plain = (index.blame("tool.py", revision=at.format, ignore_revs=each) for each in (True, False))
    assert (at.format in plain.commits, heeding.listed_as_ignored) == (True, 1)
    assert [run.revision for run in heeding.ranges if run.first_line <= 3 <= run.last_line] == [at.start]


def test_the_place_of_a_line_before_a_commit(story):
    def before(line):
        return story.index.line_before("src/bounds.cc", "HEAD", line, "src/bounds.cc", "HEAD~1").line

    assert [before(line) for line in (1, 40, 41, 44, 45)] == [1, 1, 1, 4, 5]


def test_any_name_of_a_ref_and_old_encodings(story, tmp_path, monkeypatch):
    (tmp_path / "config").write_text("[log]\nexcludeDecoration = refs/tags\n")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "config"))
    assert story.index.commit("", "fix/#12").tags == ["rel@2"]
    reply = make_client(story.index).get("/raw/odd/latin.txt?r=rel@2")
    assert reply.data.decode(reply.mimetype_params["charset"]).startswith("Grüße")
