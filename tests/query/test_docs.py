"""The examples of docs/queries.md, run on the sample tree."""

import re

import pytest

from tests.support import CORPUS
from xref.query.parser import FILTER_NAMES

MANUAL = (CORPUS.parent / "docs" / "queries.md").read_text()


def rows_with(column):
    for table in re.findall(r"(?m)(?:^\|.*\n)+", MANUAL):
        header, _, *rows = (
            [cell.strip().strip("`").replace("\\|", "|") for cell in re.split(r"(?<!\\)\|", line)[1:-1]]
            for line in table.splitlines()
        )
        yield from (dict(zip(header, row, strict=True)) for row in rows if column in header)


@pytest.mark.parametrize("row", list(rows_with("Example")), ids=lambda row: row["Example"])
def test_example(corpus_index, row):
    found = corpus_index.search(row["Example"], limit=None, lines=None)
    lines = "\n".join(hit.text for file in found.files for hit in file.hits)
    assert row["Finds"] in lines
    if row["Skips"]:
        assert corpus_index.search(row["Skips"], literal=True).files, "the sample tree has no such line"
        assert row["Skips"] not in lines


@pytest.mark.parametrize("row", list(rows_with("Read as")), ids=lambda row: row["Typed"])
def test_reading(corpus_index, row):
    assert corpus_index.search(row["Typed"]).read_as == row["Read as"]


def test_every_filter_is_documented():
    assert [name for name in FILTER_NAMES if f"`{name}:" not in MANUAL] == []
    assert len(list(rows_with("Example"))) > 25
