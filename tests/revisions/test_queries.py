"""`rev:` in a query."""

import pytest
from msgspec.structs import replace

import xref
from tests.revisions.releases import STEPS
from tests.revisions.support import assert_glob_is_each_revision
from xref.query import across


def listed(index, query, **options):
    return [(file.path, file.ranges) for file in index.search(query, sort="path", **options).files]


def test_each_distinct_file_is_listed_once_with_its_releases(index):
    assert listed(index, "needle rev:v1.*") == [
        ("lib/geo.cpp", "v1.1"),
        ("lib/gone.cpp", "v1.0 to v1.2"),
        ("lib/more.cpp", "v1.10"),
    ]
    assert listed(index, "needle rev:v1.* -rev:v1.1") == listed(index, "needle rev:v1.0|v1.2|v1.10")
    assert listed(index, "kind:kernel rev:*") == [("gpu/fill.cu", "v1.0, v1.1")]
    assert listed(index, "helper rev:*", within="lib/gone.cpp") == [("lib/gone.cpp", "v1.0 to v1.2")]


def test_a_name_goes_before_the_revision_that_is_asked(index, releases):
    found = index.at("v1.10").search("legacy rev:v1.0")
    assert (found.read_as, found.revisions, found.total_files) == ("legacy AND rev:v1.0", ["v1.0"], 1)
    assert listed(index, f"legacy rev:{releases.commits['v1.1'][:9]}") == [("lib/geo.cpp", "v1.1")]
    assert index.search("legaci rev:v1.0").alternatives[0].query == "legacy rev:v1.0"


@pytest.mark.parametrize(
    "query", ["scale", "size NOT legacy", "/s.ze/", "def:scale", "call:geo::scale", "path:lib", "hist:v1.2"]
)
def test_a_glob_finds_what_each_revision_does(index, query):
    assert_glob_is_each_revision(index, query, list(STEPS))


@pytest.mark.parametrize("sort", ["relevance", "path", "modified"])
def test_pages_add_up_and_totals_are_exact(index, sort):
    whole = index.search("/s.ze/ rev:*", limit=None, sort=sort)
    pages = [index.search("/s.ze/ rev:*", limit=3, offset=at, sort=sort) for at in (0, 3, 6)]
    assert [file for page in pages for file in page.files] == whole.files
    assert [(p.total_files, p.total_is_exact, p.more) for p in pages] == [(8, True, m) for m in (1, 1, 0)]
    assert index.facets("/s.ze/ rev:*").total_files == 8


def test_the_newest_file_is_that_which_came_last(index):
    found = index.search("needle rev:*", sort="modified").files
    assert [file.ranges for file in found] == ["v1.10", "v1.1", "v1.0 to v1.2"]


def test_time_that_runs_out_is_told(index, monkeypatch):
    monkeypatch.setattr("xref.budget.PAGE_SECONDS", -1)
    found = index.search("scale rev:*")
    assert found.out_of_time and found.truncated and not found.total_is_exact


def test_all_revisions_get_one_reading(index):
    assert index.search("geo::legacy rev:*").read_as == "def:geo::legacy AND rev:*"
    assert {path for path, _ in listed(index, "geo::scale rev:*")} == {"app/main.cpp", "app/old.cpp"}


def test_each_stored_file_is_searched_once(index, monkeypatch):
    searched, planned = [], across.planned

    def watched(snapshot, *arguments, **options):
        searched.extend(snapshot.slots)
        return planned(snapshot, *arguments, **options)

    monkeypatch.setattr(across, "planned", watched)
    assert index.search("scale rev:*").files
    assert len(searched) == len(set(searched)) > 10


def test_a_revision_that_is_still_to_come_is_told(index, monkeypatch):
    views = index._snapshot().views
    monkeypatch.setattr(views, "meta", replace(views.meta, missing_revisions={"v1.11": {"": ""}}))
    assert "(v1.11)" in index.search("scale rev:v1.1*").caveat
    assert "(v1.11)" in index.timeline("scale").caveat
    assert not index.search("scale rev:v1.?").truncated


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("a rev:old", "--revisions old"),
        ("a rev:v1.0|old", "--revisions old"),
        ("a rev:v7*", "no indexed revision fits"),
        ("a rev:v1.0 rev:v1.1", r"rev:A\|B"),
        ("rev:v1.0", "add a word"),
        ("a OR rev:v1.0", "whole query"),
        ("rev:v1.* (a OR rev:v1.0)", "whole query"),
    ],
)
def test_mistakes(index, query, message):
    with pytest.raises(xref.XrefError, match=message):
        index.search(query)


def test_suggestions(index):
    def offered(query):
        return [one.text for one in index.suggest(query).suggestions]

    assert offered("legacy rev:v1") == ["rev:v1.1", "rev:v1.0"]
    assert offered("rev:v1.1") == ["rev:v1.10", "rev:v1.1"]
    assert (offered("rev:v1.0 leg"), offered("leg"), offered("rev")) == (["legacy"], [], ["rev:"])


def test_commit_messages_are_those_that_the_revision_reaches(index):
    found = index.at("v1.1").search("hist:release")
    assert [commit.message.strip() for commit in found.commits] == ["Release v1.1", "Release v1.0"]
    assert found.files and not found.truncated
    assert index.commits("hist:release rev:v1.0|v1.2").total == 3
