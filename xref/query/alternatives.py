"""Other queries that may be what the user meant. None is offered that was not seen to find something."""

from collections.abc import Iterator
from itertools import islice

from xref.budget import Budget
from xref.errors import BadInput
from xref.model.search import Alternative
from xref.query import tree
from xref.query.finders import Literal
from xref.query.keys import EVERYTHING, needed_text
from xref.query.plan import Plan
from xref.query.terms import TextTerm, is_word
from xref.store.filters import Field
from xref.store.snapshot import Snapshot
from xref.store.terms import has

_MOST_ALTERNATIVES = 4
_MOST_SPELLINGS = 3
_MOST_TRIALS = 8
_SECONDS_A_TRIAL = 0.25
_FILES_A_TRIAL = 20
_FILES_TRIED_FOR_SUBSTRING = 3
_CHUNKS_TRIED_FOR_SUBSTRING = 500

Offer = tuple[tree.Node, str]
"""A query, and the reason for it."""


def alternatives(plan: Plan, total_files: int) -> list[Alternative]:
    if total_files:
        offers = list(_as_substring(plan))
    else:
        trials = islice(_rewritten(plan), _MOST_TRIALS)
        offers = list(islice((each for each in trials if _finds(plan, each[0])), _MOST_ALTERNATIVES))
    return [Alternative(tree.to_text(node, " "), reason) for node, reason in offers]


def _as_substring(plan: Plan) -> Iterator[Offer]:
    """For a lone word, once a longer word has been seen: on the page, or in a few files without the word."""
    words = [part for part in tree.conjuncts(plan.node) if isinstance(part, tree.Term)]
    if len(words) != 1 or not isinstance(word := words[0], tree.Text) or not is_word(word.text):
        return
    term = plan.terms[word]
    assert isinstance(term, TextTerm) and isinstance(term.finder, Literal)
    if not term.finder.longer_word and term.text != EVERYTHING and plan.node == word and not plan.within:
        chunks = plan.snapshot.reader.numbers(term.text, limit=_CHUNKS_TRIED_FOR_SUBSTRING)
        others = [key for key in dict.fromkeys(chunks) if key not in term.candidates.possible]
        for file in plan.load(others[:_FILES_TRIED_FOR_SUBSTRING], lambda _: term.text):
            next(term.finder.spans(file), None)
    if term.test is None and (longer := term.finder.longer_word[:80]):
        yield tree.replaced(plan.node, word, tree.Wildcard(f"*{word.text}*")), f"also finds {longer}"


def _rewritten(plan: Plan) -> Iterator[Offer]:
    """For a query that found nothing: each with one part changed or dropped."""
    parts = tree.conjuncts(plan.node)
    for part in parts:
        for new, reason in _replacements(plan.snapshot, part):
            yield tree.replaced(plan.node, part, new), reason
    for part in parts:
        rest = tuple(other for other in parts if other != part)
        if not isinstance(part, tree.Term) and any(isinstance(other, tree.Term) for other in rest):
            yield tree.And(rest), f"without {tree.to_text(part)}"


def _replacements(snapshot: Snapshot, part: tree.Node) -> Iterator[Offer]:
    word = part.text if isinstance(part, tree.Text) else part.name if isinstance(part, tree.Symbol) else ""
    if not is_word(word):
        return
    is_known = snapshot.reader.count(has(Field.WORD, word)) > 0
    if isinstance(part, tree.Text) and needed_text(word) != EVERYTHING:
        yield tree.Wildcard(f"*{word}*"), "as a part of longer words"
    if isinstance(part, tree.Symbol) and is_known:
        if (spelled := _spelling_of(snapshot, word.casefold())) != word:
            yield tree.Symbol(part.role, spelled), "in another case"
        yield tree.Text(word), "the word in any role"
    for near in () if is_known else snapshot.reader.near_terms(Field.WORD, word.casefold(), _MOST_SPELLINGS):
        spelled = _spelling_of(snapshot, near)
        yield (
            tree.Symbol(part.role, spelled) if isinstance(part, tree.Symbol) else tree.Text(spelled),
            "a near spelling",
        )


def _finds(plan: Plan, node: tree.Node) -> bool:
    try:
        trial = Plan(plan.snapshot, node, plan.within, Budget(_SECONDS_A_TRIAL))
    except BadInput:
        return False
    possible, certain = trial.root.narrow(None)
    return bool(certain) or any(match for _, match in trial.read(sorted(possible)[:_FILES_A_TRIAL], 4))


def _spelling_of(snapshot: Snapshot, folded: str) -> str:
    """A folded word in the case in which a symbol of that name is written, if there is one."""
    if snapshot.reader.count(has(Field.MAJOR, folded)):
        return folded
    found = snapshot.symbols_where(has(Field.NAME, folded), lambda name: name.casefold() == folded, limit=1)
    return found[0].decl.name if found else folded
