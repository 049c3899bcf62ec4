"""In which release a symbol changed."""

import pytest

import xref
from tests.revisions.support import Indexed, commit
from tests.support import make_index
from xref import budget


def story(index, target, **options):
    found = index.timeline(target, **options)
    return [[f"{one.revision} {one.change}" for one in events] for _, events in found.by_symbol()]


@pytest.mark.parametrize(
    ("target", "expected"),
    [
        (
            "geo::scale",
            [["v1.0 added", "v1.2 body", "v1.10 signature", " body"], ["v1.0 added", "v1.10 moved"]],
        ),
        (xref.Place("app/main.cpp", 2, 12), [["v1.0 added", "v1.10 moved"]]),
        ("helper", [["v1.0 added", "v1.10 moved"], ["v1.0 added", "v1.10 removed"]]),
        ("legacy", [["v1.0 added", "v1.2 removed"]]),
        ("Box", [["v1.0 added", "v1.2 body"]]),
        ("Box::Box", [["v1.0 added"]]),
        ("Box::area", [["v1.2 added"]]),
        ("LIMIT", [["v1.0 added", "v1.2 body"]]),
        ("HD", [["v1.0 added", "v1.2 body"]]),
        ("tool", [["v1.0 added", "v1.2 signature"]]),
        ("other::scale", []),
    ],
)
def test_events(index, monkeypatch, target, expected):
    monkeypatch.setenv("PATH", "")  # It needs no git.
    assert story(index, target) == expected


def test_an_event_has_its_diff_with_the_lines_of_the_files(index):
    first, _, body, *_ = index.timeline("scale").events
    assert (first.previous, first.note, body.previous, body.line) == (None, "or earlier", "v1.1", 3)
    changed = [(one.old_line, one.new_line, one.text) for one in body.hunks[0].lines if one.kind != "same"]
    assert (6, None, "  return size*2; // needle") in changed and (None, 4, "  return size * 3;") in changed
    removed = index.timeline("legacy").events[-1]
    assert (removed.found_in, removed.line) == ("v1.1", 9)


def test_a_glob_pages_and_a_place_in_a_revision(index):
    assert story(index, "legacy", revisions="v1.1*") == [["v1.1 added", "v1.10 removed"]]
    assert story(index.at("v1.0"), xref.Place("lib/geo.cpp", 6, 5)) == [["v1.0 added", "v1.10 moved"]]
    assert story(index, xref.Place("lib/more.cpp", 3, 5), revisions="v1.?") == [["v1.0 added"]]
    whole, page = index.timeline("scale"), index.timeline("scale", limit=2, offset=1)
    assert (page.events, page.more, page.total, page.unreleased) == (whole.events[1:3], True, 5, [])


def test_a_new_scope_a_default_argument_and_a_return(tmp_path):
    body = "int f(int a) { return a + 1; }"
    for tag, head, code in [
        ("v1", "namespace a { int f(int a); }", f"namespace a {{ {body} }}"),
        ("v2", "namespace b { int f(int a); }", f"namespace b {{ {body} }}"),
        ("v3", "namespace b { int f(int a = 1); }", f"namespace b {{ {body} }}"),
        ("v4", "", ""),
        ("v5", "", f"namespace b {{ {body} }}"),
    ]:
        repository = commit(tmp_path / "tree", {"f.h": head, "f.cpp": code}, tag)
    index = Indexed(repository, tmp_path, revisions=["v*"]).index
    expected = [["v1 added", "v2 moved", "v3 signature", "v4 removed", "v5 added"]]
    assert story(index, "a::f") == story(index, "b::f") == expected


def test_what_cannot_be_told_is_said(index, tmp_path, monkeypatch):
    with pytest.raises(xref.NotFound, match="--revisions"):
        make_index(tmp_path, {"a.c": "int a;"}).timeline("a")
    with pytest.raises(xref.NotFound, match="no indexed revision fits"):
        index.timeline("scale", revisions="v7*")
    with pytest.raises(xref.BadInput, match="has no timeline"):
        index.at("v1.0").timeline(xref.Place("lib/geo.cpp", 3, 15))
    monkeypatch.setattr(budget.Budget, "spent", lambda self: setattr(self, "ran_out", True) or True)
    assert "ran out before v1.0" in index.timeline("scale").caveat
