"""Keeps the docs true to the program, and the packages to their layers."""

import ast
import collections
import functools
import graphlib
import itertools
import re
import subprocess
import sys
from pathlib import Path
from typing import Literal, NamedTuple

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


def test_regexes_mean_the_same_in_every_python_that_xref_runs_on():
    done = subprocess.run(
        [sys.executable, "-m", "tests.possessive"], cwd=PROJECT, capture_output=True, text=True
    )
    assert (done.returncode, done.stderr) == (0, "")
    assert not done.stdout, "compile these with `compile_possessive`"


# From the bottom up. A package imports only those of earlier rows.
LAYERS = [
    "errors cache cores patterns spelling text",
    "budget model",
    "languages",
    "store",
    "declarations freshness location mirrors surroundings symlinks",
    "selection tokens",
    "navigate",
    "history",
    "query settings",
    "timeline trace",
    "facade",
    "routes",
    "remote",
    "xref",
    "cli",
    "editors indexer __main__",
    "web",
]
HEIGHT = {name: height for height, row in enumerate(LAYERS) for name in row.split()}

# The parts of the C-family resolver call one another through their session, so they name its type.
MUTUAL = "xref.languages.cfamily.meaning.session"

# These modules load others of xref inside functions, so that a command loads only what it uses.
LOADERS = {
    "xref": "__main__ surroundings settings.checks",
    "xref.cli": "asking completion pasting",
    "xref.editors": "backend lsp mcp",
    "xref.facade": "base explaining hints history kernels navigation pasted search timeline traces",
    "xref.languages": "reading",
    "xref.navigate": "binder links.lookup targets",
    "xref.query": "plan",
    "xref.store": "__init__ embedded embedded.reader opensearch.reader",
    "indexer": "background command following ledger linking update",
    "web": "serve",
}
# These are optional, or slow to load and seldom needed. Any module may import them inside a function.
LATE_LIBRARIES = {
    *("chardet", "click.shell_completion", "distributed", "numpy", "pathspec", "platformdirs", "pyroaring"),
    *("rapidfuzz.distance", "re2", "rich", "rich.console"),
    *("difflib", "hashlib", "json", "shlex", "shutil", "tempfile", "tomllib", "unicodedata"),
}


class Import(NamedTuple):
    importer: str
    module: str
    where: Literal["top", "function", "types"]


@functools.cache
def sources():
    paths = (path for top in ("xref", "indexer", "web") for path in (PROJECT / top).rglob("*.py"))
    return {
        ".".join(path.relative_to(PROJECT).with_suffix("").parts).removesuffix(".__init__"): path
        for path in paths
    }


@functools.cache
def imports():
    """Every import of the product, wherever it stands."""

    def within(node, where):
        if isinstance(node, ast.Import):
            yield from ((alias.name, where) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            named = (f"{node.module}.{alias.name}" for alias in node.names)
            yield from ((name if name in sources() else node.module, where) for name in named)
        elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            where = "function"
        elif isinstance(node, ast.If) and getattr(node.test, "id", "") == "TYPE_CHECKING":
            where = "types"
        for block in ("body", "orelse", "finalbody", "handlers", "cases"):
            for child in getattr(node, block, ()):
                yield from within(child, where)

    return {
        Import(name, *found)
        for name, path in sources().items()
        for found in within(ast.parse(path.read_bytes()), "top")
    }


def own_imports():
    return {each for each in imports() if each.module in sources()}


def is_in(module, *packages):
    return f"{module}.".startswith(tuple(f"{package}." for package in packages))


def layer_of(module):
    return module.removeprefix("xref.").partition(".")[0]


def test_imports_lead_only_downwards():
    crossing = (each for each in own_imports() if layer_of(each.importer) != layer_of(each.module))
    assert [one for one in crossing if HEIGHT[layer_of(one.module)] >= HEIGHT[layer_of(one.importer)]] == []
    assert HEIGHT.keys() == set(map(layer_of, sources()))


def test_text_search_does_not_know_navigation():
    asked = {each.module for each in own_imports() if is_in(each.importer, "xref.query")}
    assert asked and [module for module in asked if is_in(module, "xref.navigate")] == []


def test_the_server_knows_only_the_facade():
    """Apart from the command, which finds the index and starts the indexer."""
    allowed = {"web", "xref", "facade", "routes", *LAYERS[0].split(), *LAYERS[1].split()}
    asking = [each for each in own_imports() if is_in(each.importer, "web") and each.importer != "web.serve"]
    assert asking and [each for each in asking if layer_of(each.module) not in allowed] == []


@pytest.mark.parametrize(
    ("library", "home"),
    [
        ("flask", "web"),
        ("tantivy", "xref.store.embedded"),
        ("opensearchpy", "xref.store.opensearch"),
        ("tree_sitter", "xref.languages"),
    ],
)
def test_a_library_stays_in_its_package(library, home):
    importers = {each.importer for each in imports() if is_in(each.module, library)}
    assert importers and [name for name in importers if not is_in(name, home)] == []


def test_there_is_no_cycle_among_modules_or_among_packages():
    needs = collections.defaultdict(set)
    for importer, module, where in own_imports():
        if (module, where) != (MUTUAL, "types"):
            needs[importer].add(module)
            # The same between the two children of the nearest package that holds both.
            for one, other in zip(*map(packages_down_to, (importer, module)), strict=False):
                if one != other:
                    needs[f"{one}.*"].add(f"{other}.*")
                    break
    graphlib.TopologicalSorter(needs).prepare()  # Its error names the cycle.


def packages_down_to(module):
    return itertools.accumulate(module.split("."), "{}.{}".format)


def test_imports_stand_inside_functions_only_where_start_up_needs_it():
    late = [each for each in imports() if each.where == "function"]
    listed = (f"{package}.{name}" for package, names in LOADERS.items() for name in names.split())
    loaders = {each.importer for each in late if each.module in sources()}
    assert loaders == {name.removesuffix(".__init__") for name in listed}
    assert {each.module for each in late if each.module not in sources()} <= LATE_LIBRARIES


def test_extraction_reads_no_clock():
    clocks = {each.importer for each in imports() if each.module in ("time", "datetime", "xref.budget")}
    assert clocks and [name for name in clocks if is_in(name, "xref.languages")] == []
