"""Other queries that may be what the user meant. None is offered that was not seen to find something."""

import re
from collections.abc import Iterator
from itertools import islice

from xref.budget import Budget
from xref.errors import BadInput
from xref.model import querytree as tree
from xref.model.search import Alternative
from xref.query.asked import Asked
from xref.query.finders import Literal
from xref.query.keys import EVERYTHING, needed_text
from xref.query.names import NamePattern
from xref.query.plan import Plan
from xref.query.readings import is_qualified
from xref.query.terms import TextTerm, is_word
from xref.store.filters import Field
from xref.store.snapshot import Snapshot
from xref.store.terms import has

_MOST_ALTERNATIVES = 4
_MOST_SPELLINGS = 3
_MOST_TRIALS = 8
_BLOCKS_TRIED_FOR_DEFINITION = 50
_SECONDS_A_TRIAL = 0.25
_FILES_TRIED_FOR_SUBSTRING = 3
_CHUNKS_TRIED_FOR_SUBSTRING = 500

Offer = tuple[tree.Node, str]
"""A query, and the reason for it."""


def alternatives(plan: Plan, asked: Asked, total_files: int) -> list[Alternative]:
    offers = [*_as_substring(plan), *_as_definition(plan, asked)] if total_files else []
    rewritten = _whole_as_regex(plan.node, asked.typed) if total_files else _rewritten(plan, asked)
    trials = islice(rewritten, _MOST_TRIALS)
    offers += islice((each for each in trials if _finds(plan, each[0])), _MOST_ALTERNATIVES)
    return [Alternative(tree.to_text(node, " "), reason) for node, reason in offers]


def _as_definition(plan: Plan, asked: Asked) -> Iterator[Offer]:
    """For a lone qualified name of a type or function, whose definition need not spell it so."""
    if plan.node != tree.Text(asked.typed) or plan.within or "::" not in asked.typed:
        return
    if is_qualified(asked.typed):
        definition = tree.NameInRole("def", asked.typed)
        name = NamePattern(definition)
        found = plan.snapshot.symbols(
            name.last, has(Field.MAJOR, name.last), limit=_BLOCKS_TRIED_FOR_DEFINITION
        )
        if any(each.decl.role == "definition" and name.fits_container(each.decl.container) for each in found):
            yield definition, "its definition"


def _as_substring(plan: Plan) -> Iterator[Offer]:
    """For a lone word, once a longer word has been seen: on the page, or in a few files without the word."""
    words = [part for part in tree.conjuncts(plan.node) if isinstance(part, tree.Term)]
    if len(words) != 1 or not isinstance(word := words[0], tree.Text) or not is_word(word.text):
        return
    term = plan.terms[word]
    assert isinstance(term, TextTerm) and isinstance(term.finder, Literal)
    if not term.finder.longer_word and term.text != EVERYTHING and plan.node == word and not plan.within:
        chunks = plan.snapshot.reader.numbers(term.text, limit=_CHUNKS_TRIED_FOR_SUBSTRING)
        others = sorted(set(chunks) - term.candidates.possible.among(chunks))
        for file in plan.load(others[:_FILES_TRIED_FOR_SUBSTRING], lambda _: term.text):
            next(term.finder.spans(file), None)
    if term.test is None and (longer := term.finder.longer_word[:80]):
        yield tree.replaced(plan.node, word, tree.Wildcard(f"*{word.text}*")), f"also finds {longer}"


def _rewritten(plan: Plan, asked: Asked) -> Iterator[Offer]:
    """For a query that found nothing: each with one part changed or dropped."""
    parts = tree.conjuncts(plan.node)
    if "NOT" in asked.typed.split():
        yield tree.Text(asked.typed), "as a phrase"
    if len(parts) > 1:
        yield from _whole_as_regex(plan.node, asked.typed)
    for part in parts:
        for new, reason in _as_other_syntax(part.text) if isinstance(part, tree.Text) else ():
            yield tree.replaced(plan.node, part, new), reason
    for part in parts:
        for new, reason in _replacements(plan.snapshot, part):
            yield tree.replaced(plan.node, part, new), reason
    for part in parts:
        rest = tuple(other for other in parts if other != part)
        if not isinstance(part, tree.Term) and any(isinstance(other, tree.Term) for other in rest):
            yield tree.And(rest), f"without {tree.to_text(part)}"


def _whole_as_regex(node: tree.Node, typed: str) -> Iterator[Offer]:
    is_all_code = '"' not in typed and all(isinstance(part, tree.Text) for part in tree.conjuncts(node))
    if is_all_code and not typed.replace("_", "").isalnum() and _looks_like_regex(typed):
        yield tree.Regex(typed), "as a regular expression"


def _as_other_syntax(text: str) -> Iterator[Offer]:
    """What the term would mean to grep, a shell or a search engine."""
    if flagged := re.fullmatch(r"/(.+)/([gimsu]+)", text):
        yield tree.Regex(("(?s)" if "s" in flagged[2] else "") + flagged[1]), "as a regular expression"
    elif signed := re.fullmatch(r"([-+!])(\w+)", text):
        word = tree.Text(signed[2])
        yield (word, "without the sign") if signed[1] == "+" else (tree.Not(word), "files without the word")
    elif _looks_like_regex(text):
        yield tree.Regex(text), "as a regular expression"
    if re.fullmatch(r"[\w*?]+(?:::[\w*?~]+)+", text) and not is_qualified(text):
        yield tree.NameInRole("def", text), "the definitions of such names"
    if re.search(r"\w[*?]|[*?]\w", text) and not _looks_like_regex(text):
        signs = {"*": r"\w*", "?": r"\w"}
        yield tree.Regex("".join(signs.get(char) or re.escape(char) for char in text)), "with wildcards"


def _looks_like_regex(text: str) -> bool:
    return re.search(r"\.[*+?]|\\[^\s]|\w\|\w|^\^|\$$|\[\w-\w|\[\w+\][\w*+?]|\)[*+?]", text) is not None


def _replacements(snapshot: Snapshot, part: tree.Node) -> Iterator[Offer]:
    word = (
        part.text if isinstance(part, tree.Text) else part.name if isinstance(part, tree.NameInRole) else ""
    )
    if not is_word(word):
        return
    is_known = snapshot.count(has(Field.WORD, word)) > 0
    if isinstance(part, tree.Text) and needed_text(word) != EVERYTHING:
        yield tree.Wildcard(f"*{word}*"), "as a part of longer words"
    if isinstance(part, tree.NameInRole) and is_known:
        if (spelled := _spelling_of(snapshot, word.casefold())) != word:
            yield tree.NameInRole(part.role, spelled), "in another case"
        yield tree.Text(word), "the word in any role"
    for near in () if is_known else snapshot.reader.near_terms(Field.WORD, word.casefold(), _MOST_SPELLINGS):
        spelled = _spelling_of(snapshot, near)
        yield (
            tree.NameInRole(part.role, spelled) if isinstance(part, tree.NameInRole) else tree.Text(spelled),
            "a near spelling",
        )


def _finds(plan: Plan, node: tree.Node) -> bool:
    try:
        trial = Plan(plan.snapshot, plan.asked.with_node(node), Budget(_SECONDS_A_TRIAL))
    except BadInput:
        return False
    trial.root.narrow(None)
    return trial.finds_something()


def _spelling_of(snapshot: Snapshot, folded: str) -> str:
    """A folded word in the case in which a symbol of that name is written, if there is one."""
    if snapshot.count(has(Field.MAJOR, folded)):
        return folded
    found = snapshot.symbols_where(has(Field.NAME, folded), lambda name: name.casefold() == folded, limit=1)
    return found[0].decl.name if found else folded
