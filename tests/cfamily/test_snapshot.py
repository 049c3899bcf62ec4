"""All that is extracted from one sample. UPDATE_SNAPSHOTS=1 records it anew."""

import os
from pathlib import Path

from xref.languages.reading import parse
from xref.model.facts import SyntaxSettings

SAMPLE = Path(__file__).parent / "samples" / "kernels.cu"
DETAILS = (
    "container",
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


def test_the_sample_gives_the_recorded_facts():
    parsed = parse(SAMPLE.read_bytes(), "cuda", SAMPLE.name, SyntaxSettings())
    decls = sorted(parsed.facts.decls + [local.decl for local in parsed.locals], key=lambda decl: decl.offset)
    scopes = [f"{scope.line} scope {scope.qualified_name}" for scope in parsed.facts.scopes]
    actual = "\n".join([*map(dump, decls), *scopes, ""])
    snapshot = SAMPLE.with_suffix(".cu.txt")
    if os.environ.get("UPDATE_SNAPSHOTS"):
        snapshot.write_text(actual, encoding="utf-8")
    assert actual == snapshot.read_text(encoding="utf-8")
