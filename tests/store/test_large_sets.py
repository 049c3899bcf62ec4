"""What the engine works out for many files equals what a pass over their records gives."""

import dataclasses
import random
import re
from collections import Counter

import pytest

import xref
from indexer.update import update_index
from tests import support
from xref.query import parser
from xref.query.file_filters import path_test
from xref.query.keys import united
from xref.store import open_engine
from xref.store.filesets import having
from xref.store.filters import AnyOf, Field
from xref.store.rank import penalty
from xref.store.snapshot import Snapshot
from xref.store.terms import has

FOLDERS = ["", "a/", "a/b/", "A b/", "a.b/", "ab/net/", "net/", "test/", "größe/ß/", "third_party/a/"]
STEMS = ["net", "Net", "ab", "a b", "net_ab", "tenet", "ban", "straße", "pool"]
ENDINGS = [".c", ".h", ".cpp", ".py", ".txt", ".h.in"]
LINES = [
    "int pool(int size) { return size; }",
    "struct Pool { int size; };",
    "int size;",
    "int use() { int size = 1; return pool(size); }",
    "// the size of a pool",
    'void say() { puts("the pool has no size left"); }',
    "#define POOL 1",
]
QUERIES = [
    *(
        "size",
        "Pool",
        "pool size",
        "size AND NOT pool",
        "NOT size",
        "(use OR say) size lang:cpp",
        '"size of"',
        "*oo*",
    ),
    *("poo*", "/s.ze/ -(use OR path:net)", "case:yes Pool", "def:pool", "def:size", "ref:pool", "call:pool"),
    *(
        "size path:*.h",
        "path:/n.t/ OR say",
        "path:a/**/*.c",
        "kind:struct",
        "size in:comment",
        "ref:Pool::size",
    ),
    'msg:"the pool has no size left"',
]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """After some edits, so that the first of some copies is gone."""
    rng, scratch = random.Random(3), tmp_path_factory.mktemp("large")
    location = support.new_location(scratch, support.default_store)

    def some_files(count):
        names = (rng.choice(FOLDERS) + rng.choice(STEMS) + rng.choice(ENDINGS) for _ in range(count))
        return {name: "".join(f"{line}\n" for line in rng.sample(LINES, rng.randrange(3))) for name in names}

    files = some_files(110)
    update_index(root := support.write_tree(scratch / "tree", files), location, jobs=0, link=False)
    for path in rng.sample(sorted(files), 25):
        (root / path).unlink()
    update_index(support.write_tree(root, some_files(30)), location, jobs=0, link=False)
    records = Snapshot.of(open_engine(str(location)).reader()).each_file()
    return location, sorted(records, key=lambda record: record.path)


def take_all_for_many(monkeypatch, few):
    for name, value in {
        "store.filesets.FEW": few,
        "store.filesets._FIRST_BATCH": 3,
        "store.filesets._MOST_REMEMBERED": 40,
        "store.snapshot._FIRST_WINDOW": 4,
        "store.sorting._FIRST_FROM_ENGINE": (2, 5),
        "store.sorting._FIRST_FROM_RECORDS": 8,
        "store.copies._CONTENTS_AT_ONCE": 5,
        "store.folders._TERMS_AT_ONCE": 12,
        "store.folders._FEW_TIED": 1,
        "store.finder._FEW_PATHS": few,
        "query.facets._FEW_RECORDS": 0,
    }.items():
        monkeypatch.setattr(f"xref.{name}", value)


def answers(index):
    found = {}
    for number, query in enumerate(QUERIES):
        sort, within = ["relevance", "path", "modified"][number % 3], [None, "a"][number % 5 == 0]
        found[query] = index.search(query, limit=None, lines=1)
        found[query, "page"] = index.search(
            query, limit=3, offset=2, sort=sort, within=within, fold_copies=True
        )
        found[query, "facets"] = index.facets(query, fold_copies=bool(number % 2))
    found["references"] = index.references("Pool::size")
    return {key: {**dataclasses.asdict(answer), "elapsed_ms": 0} for key, answer in found.items()}


def test_answers_do_not_depend_on_what_counts_as_few(built, monkeypatch):
    expected = answers(xref.Index(built[0]))
    assert [query for query in QUERIES if not expected[query]["files"]] == []
    for few in 1, 12:
        take_all_for_many(monkeypatch, few)
        for key, answer in answers(xref.Index(built[0])).items():
            assert answer == expected[key], (few, key)


def test_copies_are_counted(built):
    location, records = built
    distinct = {record.sha256 if record.text_size else record.path for record in records}
    found = xref.Index(location).search("NOT nowhere", fold_copies=True)
    assert (found.total_files, found.total_copies) == (len(distinct), len(records) - len(distinct))


def test_path_filters(built):
    location, records = built
    index = xref.Index(location)
    values = [
        "a",
        "/a/",
        "./a",
        "T.",
        "SS",
        '"a b/"',
        "net/net",
        "*.h",
        "*.H.in",
        "/*.c",
        "a/**/n?t.*",
        "*e[ß]*",
    ]
    for value in [*values, r"/^(net|ab)\.c/", "/straße|TENET/", "/e.$/"]:
        for case in "no", "yes":
            fits = path_test(parser.parse(f"path:{value}"), case == "yes")
            found = index.search(f"path:{value} case:{case}", limit=None, sort="path").files
            assert [file.path for file in found] == [one.path for one in records if fits(one.path)], value


@pytest.mark.parametrize("few", [300, 2])
def test_the_finder(built, monkeypatch, few):
    location, records = built
    take_all_for_many(monkeypatch, few)
    index = xref.Index(location)
    for wanted in "", "a", "net", "ab", "net.h", "a/net", "nt", "anb.c", "b/ab.", "sse", "ö/p", ".c", "zz":
        in_order = re.compile(".*".join(map(re.escape, wanted))).search

        def closeness(record, wanted=wanted, in_order=in_order):
            path = record.path.casefold()
            name, stem = path.rpartition("/")[2], wanted.rpartition("/")[2].partition(".")[0]
            is_named = f"/{path}".endswith(f"/{wanted}") or name.partition(".")[0] == wanted
            tests = (
                is_named,
                name.startswith(wanted),
                wanted in name,
                wanted in path,
                stem in name,
                in_order(name),
            )
            return [not passed for passed in tests], penalty(record.key), len(path)

        fitting = [record for record in records if in_order(record.path.casefold())]
        expected = [record.path for record in (sorted(fitting, key=closeness) if wanted else fitting)]
        for limit in 1, 7, 30, None:
            assert index.find_files(wanted, limit=limit).paths == expected[:limit], (wanted, limit)


@pytest.mark.parametrize("is_split", [False, True])
def test_folders_and_status(built, monkeypatch, is_split):
    location, records = built
    if is_split:
        take_all_for_many(monkeypatch, 1)
    index = xref.Index(location)

    def languages(some):
        return [language for language, _ in Counter(one.language for one in some).most_common()]

    for folder in FOLDERS:
        entries = index.folder(folder).entries
        names = {one.path[len(folder) :].partition("/")[0] for one in records if one.path.startswith(folder)}
        assert sorted(entry.name for entry in entries) == sorted(names)
        for entry in entries:
            own = [one for one in records if f"{one.path}/".startswith(f"{entry.path}/")]
            sums = len(own), sum(one.disk.size for one in own), sum(one.lines for one in own)
            assert (entry.files, entry.size, entry.lines) == sums
            assert (entry.modified, entry.languages) == (
                max(one.disk.mtime_ns for one in own) / 1e9,
                languages(own),
            )
    status = index.status()
    assert (status.files, list(status.languages)) == (len(records), languages(records))


def test_a_union_of_very_many_sets_does_not_nest(built):
    """As for the words of a long `msg:`."""
    reader = open_engine(str(built[0])).reader()
    words = ["size", *(f"absent{number}" for number in range(600)), "pool"]
    each = [having(reader, has(Field.WORD, word)) for word in words]
    union = united(each)
    assert union.where == AnyOf(tuple(one.where for one in each))
    assert list(union) == sorted({*each[0], *each[-1]}) != []
