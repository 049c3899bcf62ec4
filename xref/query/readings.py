"""Typed text that can be read in two ways, where only the tree tells which was meant.

The answer's `read_as` shows the choice, and quotes or `AND NOT` make it for good.
"""

from collections.abc import Iterator

from xref.budget import Budget
from xref.model import querytree as tree
from xref.patterns import compile_possessive
from xref.query import parser
from xref.query.asked import Asked
from xref.query.names import NamePattern
from xref.query.plan import Plan
from xref.query.terms import is_word
from xref.store.filters import Field
from xref.store.snapshot import Snapshot
from xref.store.terms import has

_FILES_TRIED_FOR_SENTENCE = 200
_MOST_NAMES_TRIED = 3

_QUALIFIED_NAME = r"(?:::)?(?:\w++(?:<[^<>]*+>)?(?:::|\.))++(?:operator\W+|~?\w+)"


def planned(snapshot: Snapshot, asked: Asked, budget: Budget, *, wants_all: bool = False) -> Plan:
    """The plan of the reading that was meant, with its candidates narrowed."""

    def narrowed(node: tree.Node) -> Plan:
        plan = Plan(snapshot, asked.with_node(node), budget, wants_all=wants_all)
        plan.root.narrow(None)
        return plan

    node = _as_sentence(snapshot, asked, budget) or asked.node
    plan, names = narrowed(node), _symbol_names(node, asked.typed)
    if not names or plan.finds_something():
        return plan
    others = map(narrowed, _with_symbols(snapshot, node, names))
    return next((other for other in others if other.finds_something()), plan)


def _as_sentence(snapshot: Snapshot, asked: Asked, budget: Budget) -> tree.Node | None:
    """`DO NOT EDIT` is a phrase in a tree that holds it, in those capitals."""
    if (found := parser.sentence(asked.typed)) is None:
        return None
    phrase, filters = found
    trial = Plan(snapshot, Asked(tree.And((phrase, tree.Case(True))), asked.find_uses), budget)
    trial.root.narrow(None)
    if not trial.finds_something(_FILES_TRIED_FOR_SENTENCE):
        return None
    return tree.And((phrase, *filters)) if filters else phrase


def _symbol_names(node: tree.Node, typed: str) -> list[tree.Text]:
    """The terms that were typed without quotes, and have the form of a name."""
    bare = typed.split()
    texts = (part for part in tree.conjuncts(node) if isinstance(part, tree.Text) and part.text in bare)
    return [part for part in texts if is_word(part.text) or is_qualified(part.text)][:_MOST_NAMES_TRIED]


def is_qualified(text: str) -> bool:
    has_separator = "::" in text or "." in text
    return has_separator and bool(compile_possessive(_QUALIFIED_NAME).fullmatch(text))


def _with_symbols(snapshot: Snapshot, node: tree.Node, names: list[tree.Text]) -> Iterator[tree.Node]:
    """No line need spell a qualified name, nor one that a macro puts together."""
    for name in names:
        if not is_word(name.text):
            yield from (
                tree.replaced(node, name, tree.NameInRole(role, name.text)) for role in _roles(snapshot, name)
            )
        elif not snapshot.count(has(Field.WORD, name.text)) and snapshot.symbols(name.text, limit=1):
            yield tree.replaced(node, name, tree.NameInRole("def", name.text))


def _roles(snapshot: Snapshot, name: tree.Text) -> Iterator[str]:
    """What is only declared, as a pure virtual method is, has no definition to show."""
    yield "def"
    pattern = NamePattern(tree.NameInRole("def", name.text))
    if any(pattern.fits_container(found.decl.container) for found in snapshot.symbols(pattern.last)):
        yield "ref"
