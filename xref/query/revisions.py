"""`rev:` in a query: which revisions it names, and what is left to look for in them."""

import re
from collections.abc import Callable, Iterable, Mapping
from fnmatch import fnmatchcase
from itertools import groupby
from typing import NamedTuple

from xref.errors import BadInput, NotFound, XrefError
from xref.model import querytree as tree
from xref.query import parser
from xref.query.asked import Asked
from xref.store.snapshot import Snapshot

_WRITTEN = re.compile(r"(?<!\S)(?:NOT\s+|-)?rev:\S+\s*")
_NAMES_IN_A_MESSAGE = 3


class ChosenRevisions(NamedTuple):
    """The revisions of a query."""

    base: Snapshot
    """The view that was asked, whose hidden projects stay so."""
    names: list[str]
    """In their natural order."""
    terms: tuple[tree.Node, ...]
    """Those that chose them."""
    asked: Asked
    """The rest of the query."""
    open: Callable[[str], Snapshot]
    caveat: str

    def written(self, rest: str, joiner: str) -> str:
        """A query for these revisions."""
        return tree.to_text(tree.And((*tree.conjuncts(parser.parse(rest)), *self.terms)), joiner)


def choose(snapshot: Snapshot, asked: Asked, open_revision: Callable[[str], Snapshot]) -> ChosenRevisions:
    terms, rest = _terms(asked.node), without_revisions(asked)
    if not terms:
        raise BadInput("rev: holds for the whole query; write it beside the other terms, as in `a rev:v1|v2`")
    names, caveat = fitting(snapshot, tree.And(terms))
    return ChosenRevisions(snapshot, names, terms, rest, open_revision, caveat)


def fitting(snapshot: Snapshot, node: tree.Node) -> tuple[list[str], str]:
    """The indexed revisions that some `rev:` terms choose, and a caveat if others are still to come."""
    views, hidden = snapshot.views, snapshot.view.hidden
    indexed, missing = views.revisions(hidden), views.missing_revisions(hidden)
    values = [
        leaf.value for leaf in tree.leaves(node, negated_too=False) if isinstance(leaf, tree.FileFilter)
    ]
    # A name that is not indexed is a mistake, also among others that are. It may be a commit's hash.
    names = {value: views.find_revision(value, hidden).name for value in values if not _is_glob(value)}
    found, waiting = ([name for name in each if _fits(node, name, names)] for each in (indexed, missing))
    some = ", ".join(waiting[:_NAMES_IN_A_MESSAGE]) + (", ..." if len(waiting) > _NAMES_IN_A_MESSAGE else "")
    caveat = f"not all of these revisions are indexed as they are now ({some})" if waiting else ""
    if not found:
        mend = "`xref revisions` lists them, and `xref index --revisions GLOB` adds some"
        mend = "rev:A|B takes either of two" if len(values) > 1 and not _has_choice(node) else mend
        raise NotFound(f"no indexed revision fits {tree.to_text(node, ' ')[:200]}; {caveat or mend}")
    return found, caveat


def without_revisions(asked: Asked) -> Asked:
    if not _terms(asked.node):
        return asked
    if (rest := apart_from_revisions(asked.node, asked.typed)) is None:
        raise BadInput("rev: only chooses where to look; add a word or a filter such as path:NAME")
    return asked.with_node(*rest)


def apart_from_revisions(node: tree.Node, typed: str) -> tuple[tree.Node, str] | None:
    """What else a query asks, if anything; with its text as it was typed, where that can be kept."""
    if not (terms := _terms(node)):
        return node, typed
    rest = tuple(part for part in tree.conjuncts(node) if part not in terms)
    if not rest:
        return None
    node, typed = rest[0] if len(rest) == 1 else tree.And(rest), _WRITTEN.sub("", typed).strip()
    return node, typed if typed and parser.parse(typed) == node else ""


def for_suggestions(snapshot: Snapshot, query: str) -> Snapshot:
    """The last of the revisions that a query chooses so far, or else the view that was asked."""
    try:
        terms = _terms(parser.parse(query)) if "rev:" in query else ()
        return snapshot.at(fitting(snapshot, tree.And(terms))[0][-1]) if terms else snapshot
    except XrefError:
        return snapshot


def names_starting(snapshot: Snapshot, start: str) -> list[str]:
    """The newest first."""
    return [
        name for name in reversed(snapshot.views.revisions(snapshot.view.hidden)) if name.startswith(start)
    ]


def as_ranges(names: Iterable[str], places: Mapping[str, int]) -> str:
    """Names in their order, with each run of three or more neighbours given by its ends."""
    runs = groupby(enumerate(names), key=lambda each: places[each[1]] - each[0])
    listed = ([name for _, name in run] for _, run in runs)
    return ", ".join(f"{run[0]} to {run[-1]}" if len(run) > 2 else ", ".join(run) for run in listed)


def _terms(node: tree.Node) -> tuple[tree.Node, ...]:
    return tuple(part for part in tree.conjuncts(node) if all(map(tree.is_revision, tree.leaves(part))))


def _is_glob(value: str) -> bool:
    return any(sign in value for sign in "*?[")


def _has_choice(node: tree.Node) -> bool:
    return any(isinstance(part, tree.Or) for part in tree.conjuncts(node))


def _fits(node: tree.Node, name: str, names: Mapping[str, str]) -> bool:
    if isinstance(node, tree.And | tree.Or):
        return (all if isinstance(node, tree.And) else any)(_fits(part, name, names) for part in node.parts)
    if isinstance(node, tree.Not):
        return not _fits(node.part, name, names)
    assert isinstance(node, tree.FileFilter)
    return fnmatchcase(name, names.get(node.value, node.value))
