"""Loads a language's grammar and query, and turns the query's matches into marks."""

import ctypes
import re
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from importlib.resources import files
from importlib.util import find_spec
from operator import itemgetter

from tree_sitter import Language, Node, Query, QueryCursor, Tree

from xref.languages.parsing import Allowance
from xref.model.languages import LANGUAGES

# Queries stall on trees tens of thousands of levels deep, and no person's code comes near this.
_DEEPEST_MATCH = 1000
_PROGRESS_STEPS = 200
_CAPSULE_NAME = b"tree_sitter.Language"  # A capsule points to its name, and does not copy it.


@dataclass(frozen=True, slots=True)
class Rule:
    """What one pattern of a query means. The fields after `kind` are its `#set!` properties."""

    capture: str
    """The main capture, such as `definition.class`."""
    action: str
    """`definition`, `declaration`, `alias`, `base`, `scope`, `outer`, `mention` or `ignore`."""
    kind: str
    reach: str = ""
    """Which scope gets the name: the innermost, the `outer` one, or the nearest of a sort."""
    visible: str = ""
    """Where a local is known: from its name, `after` its declaration or `value`, or in all its `scope`
    or `node`."""
    once: str = ""
    """Binding the name again is an assignment: in the same `scope` or `function`, or as a `field`."""
    lowercase: bool = False
    """In a pattern, capitalised names are constants to compare with."""
    element: bool = False
    """The name stands for each element of the value."""
    variadic: bool = False
    imported: str = ""
    """What an alias names in its module, if no capture says so."""
    all: bool = False
    """An alias takes in all the names of its module."""
    each: bool = False
    """The node lists several bases or imported names."""
    specifiers: tuple[str, ...] = ()
    sort: str = ""
    """The sort of scope that a declaration opens, if its kind does not tell."""
    extent: str = ""
    """With `rest`, a declaration reaches to the next of its like, or to the end of its scope."""
    rooted: bool = False
    """What qualifies the name is not relative to the scope."""
    type: str = ""
    """The sign after a function's parameters that its result type follows."""


Captures = dict[str, list[Node]]
Mark = tuple[int, int, int, Rule, Node, Captures]
"""Start, negated end, pattern number, rule, main node and all captures. Marks sort outer before inner."""

_ACTIONS = ("definition", "declaration", "alias", "base", "scope", "outer", "mention", "ignore")
_POSITION = itemgetter(0, 1, 2)


@dataclass(frozen=True, slots=True)
class Grammar:
    language: Language
    query: Query
    rules: list[Rule]

    def marks(self, tree: Tree, allowance: Allowance) -> list[Mark]:
        """The marks found within the allowance. Some queries take quadratic time on long lists."""
        cursor = QueryCursor(self.query)
        cursor.set_max_start_depth(_DEEPEST_MATCH)
        rules = self.rules
        marks = []
        matches = cursor.matches(tree.root_node, progress_callback=lambda _: allowance.spend(_PROGRESS_STEPS))
        for number, captures in matches:
            rule = rules[number]
            node = captures[rule.capture][0]
            marks.append((node.start_byte, -node.end_byte, number, rule, node, captures))
        marks.sort(key=_POSITION)
        return marks


@cache
def is_installed(name: str) -> bool:
    """One grammar has no wheel for one platform: see pyproject.toml."""
    return find_spec(LANGUAGES[name].grammar.partition(":")[0]) is not None


@cache
def load_grammar(name: str) -> Grammar:
    module, _, function = LANGUAGES[name].grammar.partition(":")
    given = getattr(import_module(module), function)()
    language = Language(_capsule_of(given) if isinstance(given, int) else given)
    source = _query_source(name)
    query = Query(language, source)
    return Grammar(language, query, [_rule(query, source, number) for number in range(query.pattern_count)])


def _capsule_of(address: int) -> object:
    """Perl's binding gives a bare address, which tree-sitter has deprecated."""
    shape = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_void_p, ctypes.c_char_p, ctypes.c_void_p)
    return shape(("PyCapsule_New", ctypes.pythonapi))(address, _CAPSULE_NAME, None)


def _query_source(name: str) -> str:
    """The query file, with each line `; include OTHER` replaced by that file."""
    source = files(__package__).joinpath("queries", f"{name}.scm").read_text(encoding="utf-8")
    return re.sub(r"(?m)^; include (\w+)$", lambda line: _query_source(line[1]), source)


def _rule(query: Query, source: str, number: int) -> Rule:
    pattern = source.encode()[
        query.start_byte_for_pattern(number) : query.end_byte_for_pattern(number)
    ].decode()
    captures = re.findall(r"@([\w.]+)", re.sub(r'(?m)^\s*;.*|"[^"\n]*"', "", pattern))
    main = {capture for capture in captures if capture.partition(".")[0] in _ACTIONS}
    if len(main) != 1:
        raise ValueError(f"a pattern needs exactly one capture out of {', '.join(_ACTIONS)}: {pattern}")
    capture = main.pop()
    action, _, kind = capture.partition(".")
    properties = query.pattern_settings(number)
    return Rule(
        capture,
        action,
        kind,
        reach=properties.get("reach") or "",
        visible=properties.get("visible") or "",
        once=(properties["once"] or "scope") if "once" in properties else "",
        lowercase="lowercase" in properties,
        element="element" in properties,
        variadic="variadic" in properties,
        imported=properties.get("imported") or "",
        all="all" in properties,
        each="each" in properties,
        specifiers=tuple((properties.get("specifiers") or "").split()),
        sort=properties.get("sort") or "",
        extent=properties.get("extent") or "",
        rooted="rooted" in properties,
        type=properties.get("type") or "",
    )
