"""Keeps the docs true to the program, and the packages to their layers."""

import ast
import functools
import re
from pathlib import Path

import click
import pytest

import xref
from xref.cli import main
from xref.routes import METHOD_OF_ROUTE

PROJECT = Path(__file__).parent.parent
DOCS = [PROJECT / "README.md", PROJECT / "CHANGELOG.md", *sorted((PROJECT / "docs").glob("*.md"))]


def test_every_command_has_help_and_is_documented():
    context = click.Context(main)
    for name in main.list_commands(context):
        assert main.get_command(context, name).help
        assert f"`xref {name}" in (PROJECT / "docs/cli.md").read_text()


def test_every_route_is_documented():
    documented = set(re.findall(r"`/api/(\w+)`", (PROJECT / "docs/api.md").read_text()))
    assert documented == {*METHOD_OF_ROUTE, "health", "sync"}


def test_the_python_example_runs(corpus_index, monkeypatch, capsys):
    (example,) = re.findall(r"```python\n(.*?)```", (PROJECT / "docs/api.md").read_text(), re.DOTALL)
    monkeypatch.setattr(xref, "Index", lambda location: corpus_index)
    names = {}
    exec(example, names)
    assert capsys.readouterr().out and names["uses"]


def test_every_export_resolves():
    assert [getattr(xref, name).__name__ for name in xref.__all__] == xref.__all__


@pytest.mark.parametrize("doc", DOCS, ids=lambda path: path.name)
def test_links_lead_somewhere(doc):
    prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", doc.read_text())
    for target, _, anchor in (link.partition("#") for link in re.findall(r"\]\(([^):]+)\)", prose)):
        linked = doc.parent / target if target else doc
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", linked.read_text())
            assert anchor in [
                re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings
            ]


@functools.cache
def imports():
    """Each source file with each module that it imports, anywhere in it."""
    found = set()
    for path in (path for top in ("xref", "indexer", "web") for path in (PROJECT / top).rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_bytes())):
            modules = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
            modules += [node.module] if isinstance(node, ast.ImportFrom) else []
            found.update((path.relative_to(PROJECT).as_posix(), module) for module in modules)
    return found


@pytest.mark.parametrize(
    ("package", "allowed"),
    [
        ("web", ("web/",)),
        ("flask", ("web/",)),
        ("indexer", ("indexer/", "web/serve.py")),
        ("tantivy", ("xref/store/embedded/",)),
        ("opensearchpy", ("xref/store/opensearch/",)),
        ("tree_sitter", ("xref/languages/",)),
        ("xref.store", ("xref/", "indexer/")),
    ],
)
def test_layers(package, allowed):
    importers = {path for path, module in imports() if f"{module}.".startswith(f"{package}.")}
    assert importers and [path for path in importers if not path.startswith(allowed)] == []


def test_extraction_reads_no_clock():
    clocks = {path for path, module in imports() if module in ("time", "datetime", "xref.budget")}
    assert clocks and [path for path in clocks if path.startswith("xref/languages/")] == []
