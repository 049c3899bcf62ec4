"""All that is extracted from each sample. UPDATE_SNAPSHOTS=1 records it anew."""

import os
from pathlib import Path

import pytest

from xref.languages.cfamily.items import restore
from xref.languages.detection import detect
from xref.languages.reading import extract, parse
from xref.model.facts import SyntaxSettings

SAMPLES = [path for path in sorted((Path(__file__).parent / "samples").iterdir()) if path.suffix != ".txt"]
DETAILS = (
    "container",
    "selector",
    "type",
    "specifiers",
    "params",
    "bases",
    "template_params",
    "target",
    "pattern",
    "value",
)


def dump(decl):
    details = [f"{field}={value!r}" for field in DETAILS if (value := getattr(decl, field))]
    return " ".join([f"{decl.line}:{decl.column}-{decl.end_line}", decl.role, decl.kind, decl.name, *details])


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: path.name)
def test_a_sample_gives_the_recorded_facts(sample):
    compare_with_snapshot(sample)


def compare_with_snapshot(sample):
    parsed = parse(sample.read_bytes(), detect(sample.name, b"", {}), sample.name, SyntaxSettings())
    decls = sorted(parsed.facts.decls + [local.decl for local in parsed.locals], key=lambda decl: decl.offset)
    scopes = [f"{scope.line} scope {scope.qualified_name}" for scope in parsed.facts.scopes]
    actual = "\n".join([*map(dump, decls), *scopes, ""])
    snapshot = sample.with_name(sample.name + ".txt")
    if os.environ.get("UPDATE_SNAPSHOTS"):
        snapshot.write_text(actual, encoding="utf-8")
    assert actual == snapshot.read_text(encoding="utf-8")


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: path.name)
def test_offsets_hold_wherever_a_sample_is_cut(sample):
    whole, language = sample.read_bytes(), detect(sample.name, b"", {})
    for at in range(0, len(whole), 31):
        for text in (whole[:at], whole[at:]):
            facts = extract(text, language, sample.name, SyntaxSettings())
            assert all(decl.start <= decl.offset < decl.end <= len(text) for decl in facts.decls), text
            assert {len(view) for view in restore(text, language, facts).views} == {len(text)}
