"""Each sample's facts are compared with the listing beside it. UPDATE_SNAPSHOTS=1 writes them anew."""

import os
from pathlib import Path

import pytest

from xref.languages import tagged
from xref.languages.detection import detect
from xref.model.facts import SyntaxSettings
from xref.model.languages import LANGUAGES

SAMPLES = {
    detect(path.stem, b"", {}): path for path in sorted((Path(__file__).parent / "samples").glob("*.txt"))
}
TAGGED = [language.name for language in LANGUAGES.values() if language.family == "tags"]


def listing(parsed):
    def line_of(offset):
        return parsed.text.count(b"\n", 0, offset) + 1

    def describe(decl):
        parts = [f"{decl.line}:{decl.column}-{decl.end_line}", decl.kind, decl.name]
        parts += [f"in {decl.container}"] * bool(decl.container)
        parts += [decl.role] * (decl.role != "definition")
        parts += [f"type {decl.type}"] * bool(decl.type)
        parts += [f"takes {list(decl.params or ())} needs {decl.required}"] * (decl.params is not None)
        parts += [f"for {decl.target}"] * bool(decl.target)
        parts += [f"bases {list(decl.bases)}"] * bool(decl.bases)
        return " ".join([*parts, *decl.specifiers])

    rows = [(decl.offset, describe(decl)) for decl in parsed.facts.decls]
    for local in parsed.locals:
        visible = f"{line_of(local.visible_from)}-{line_of(local.visible_to - 1)}"
        rows.append((local.decl.offset, f"  {describe(local.decl)} visible {visible}"))
    scopes = [
        f"scope {line_of(scope.start)}-{line_of(scope.end - 1)} {scope.qualified_name}"
        + "()" * scope.is_function
        for scope in parsed.facts.scopes
    ]
    return "".join(f"{row}\n" for row in [*(row for _, row in sorted(rows)), *scopes])


@pytest.mark.parametrize("language", TAGGED)
def test_facts_match_the_snapshot(language):
    sample = SAMPLES[language]
    found = listing(tagged.parse(sample.read_bytes(), language, sample.stem, SyntaxSettings()))
    snapshot = sample.with_suffix(".facts")
    if os.environ.get("UPDATE_SNAPSHOTS"):
        snapshot.write_text(found, encoding="utf-8")
    assert found == snapshot.read_text(encoding="utf-8")


@pytest.mark.parametrize("language", TAGGED)
def test_indexing_and_parsing_agree_wherever_the_file_is_cut_off(language):
    whole = SAMPLES[language].read_text(encoding="utf-8")
    for length in [*range(0, len(whole), 37), len(whole)]:
        text = whole[:length].encode()
        parsed = tagged.parse(text, language, "sample", SyntaxSettings())
        assert tagged.extract(text, language, "sample", SyntaxSettings()) == parsed.facts
        assert parsed.facts.local_marks == [(local.decl.offset, local.decl.kind) for local in parsed.locals]
        for decl in [*parsed.facts.decls, *(local.decl for local in parsed.locals)]:
            assert decl.start <= decl.offset < decl.end <= len(text)
            if decl.is_symbol:
                written = whole.split("\n")[decl.line - 1][decl.column - 1 :]
                assert (written.lower() if LANGUAGES[language].ignores_case else written).startswith(
                    decl.name
                )
