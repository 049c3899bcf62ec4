"""What a search offers beside its hits: files by name, the line that a place points at, other queries."""

import re

from xref.model.search import Alternative, NamedPlace
from xref.query import tree
from xref.query.clauses import AllClauses, Clause
from xref.query.file_filters import within_clause
from xref.query.finders import Literal, fixed_parts
from xref.query.keys import EVERYTHING, all_of, needed_text
from xref.query.plan import Plan
from xref.query.terms import TextTerm, is_word
from xref.store.filters import Field, Filter
from xref.store.records import FileRecord
from xref.store.snapshot import Snapshot, key_in
from xref.store.terms import has, has_prefix

MOST_NAMED_FILES = 10
_NAMED_FILES_READ = 60
_MOST_SPELLINGS = 3
_FILES_TRIED_FOR_SUBSTRING = 3
_CHUNKS_TRIED_FOR_SUBSTRING = 500


def named_files(plan: Plan) -> list[str]:
    """Files whose name holds the query's terms, under the query's file filters. Whole names come first."""
    terms = [part for part in tree.conjuncts(plan.node) if not _only_filters_files(part)]
    filters = [_name_filter(term) for term in terms]
    if not terms or None in filters:
        return []
    found = _filtered(plan, all_of(where for where in filters if where))
    typed = [term.text.casefold() for term in terms if isinstance(term, tree.Text)]
    found = [each for each in found if all(text.lstrip("./") in each.path.casefold() for text in typed)]

    def is_in_part(record: FileRecord) -> bool:
        name = record.path.rpartition("/")[2].casefold()
        return name not in typed and name.partition(".")[0] not in typed

    return [record.path for record in sorted(found, key=is_in_part)[:MOST_NAMED_FILES]]


def _name_filter(term: tree.Node) -> Filter | None:
    match term:
        case tree.Text(text) if name := text.rpartition("/")[2]:
            return has(Field.FILENAME, name)
        case tree.Wildcard(pattern) if fixed_parts(pattern) == [pattern.rstrip("*")]:
            return has_prefix(Field.FILENAME, pattern.rstrip("*"))
    return None


def _only_filters_files(node: tree.Node) -> bool:
    return all(isinstance(leaf, tree.FileFilter | tree.Case) for leaf in tree.leaves(node))


def _filtered(plan: Plan, where: Filter) -> list[FileRecord]:
    """The best few files that pass a filter, and the file filters of the query."""
    snapshot = plan.snapshot
    parts = [part for part in tree.conjuncts(plan.node) if _only_filters_files(part)]
    clauses: list[Clause] = [plan.compile(part) for part in parts]
    if plan.within:
        clauses.append(within_clause(snapshot, plan.within))
    if not clauses:
        return snapshot.files(where, _NAMED_FILES_READ)
    keys = AllClauses(snapshot, clauses).narrow(set(snapshot.keys(where))).certain
    return snapshot.files(key_in(sorted(keys)[:_NAMED_FILES_READ])) if keys else []


def places(plan: Plan) -> list[NamedPlace]:
    """The lines that terms such as `norm.cu:45` or `/home/me/ops/norm.cu(45):` point at."""
    found: list[NamedPlace] = []
    for term in tree.conjuncts(plan.node):
        if isinstance(term, tree.Text) and (place := _as_place(term.text)):
            written, line = place
            records = _filtered(plan, has(Field.FILENAME, written[-1]))
            shared = {record.path: _shared_ending(written, record.path) for record in records}
            most = max(shared.values(), default=0)
            found += [
                NamedPlace(r.path, line) for r in records if 0 < shared[r.path] == most and line <= r.lines
            ]
    return found[:MOST_NAMED_FILES]


def _as_place(text: str) -> tuple[list[str], int] | None:
    if not any(map(str.isdigit, text)) or is_word(text):
        return None
    place = re.fullmatch(r"[\[(\"']?(.+?)(?::|\(|#L?)([1-9]\d{0,8})(?:[:,]\d+)?[\])\"':,.;]*", text)
    return (place[1].replace("\\", "/").casefold().split("/"), int(place[2])) if place else None


def _shared_ending(written: list[str], path: str) -> int:
    """How many of the last components agree."""
    pairs = list(zip(reversed(written), reversed(path.casefold().split("/")), strict=False))
    return next((count for count, (one, other) in enumerate(pairs) if one != other), len(pairs))


def alternatives(plan: Plan, total_files: int) -> list[Alternative]:
    found: list[Alternative] = []
    for node in tree.conjuncts(plan.node):
        if isinstance(node, tree.Text) and is_word(node.text):
            if plan.node == node or not total_files:
                found += _as_substring(plan, node)
            if not total_files:
                found += _respelled(plan, node, node.text)
        elif isinstance(node, tree.Symbol) and not total_files and is_word(node.name):
            if plan.snapshot.reader.count(has(Field.WORD, node.name)):
                found.append(
                    _offer(plan, node, tree.Text(node.name), "the word occurs, but not in that role")
                )
            found += _respelled(plan, node, node.name)
    return found


def _offer(plan: Plan, old: tree.Node, new: tree.Node, reason: str) -> Alternative:
    return Alternative(tree.to_text(tree.replaced(plan.node, old, new), " "), reason)


def _as_substring(plan: Plan, node: tree.Text) -> list[Alternative]:
    """Offered only once a longer word has been seen: on the page, or in a few files without the word."""
    term = plan.terms[node]
    assert isinstance(term, TextTerm) and isinstance(term.finder, Literal)
    if not term.finder.longer_word and term.text != EVERYTHING:
        _look_for_longer_word(plan, term, node.text)
    if longer := term.finder.longer_word[:80]:
        return [_offer(plan, node, tree.Wildcard(f"*{node.text}*"), f"also finds {longer}")]
    return []


def _look_for_longer_word(plan: Plan, term: TextTerm, word: str) -> None:
    snapshot = plan.snapshot
    keys = dict.fromkeys(snapshot.reader.numbers(needed_text(word), limit=_CHUNKS_TRIED_FOR_SUBSTRING))
    others = [key for key in keys if key not in term.candidates.possible][:_FILES_TRIED_FOR_SUBSTRING]
    for file in plan.load(others, lambda _: term.text):
        next(term.finder.spans(file), None)


def _respelled(plan: Plan, node: tree.Text | tree.Symbol, word: str) -> list[Alternative]:
    reader = plan.snapshot.reader
    if reader.count(has(Field.WORD, word)):
        return []
    offers = []
    for near in reader.near_terms(Field.WORD, word.casefold(), _MOST_SPELLINGS):
        spelled = spelling_of(plan.snapshot, near)
        new = tree.Text(spelled) if isinstance(node, tree.Text) else tree.Symbol(node.role, spelled)
        offers.append(_offer(plan, node, new, "a near spelling"))
    return offers


def spelling_of(snapshot: Snapshot, folded: str) -> str:
    """A folded word in the case in which a symbol of that name is written, if there is one."""
    found = snapshot.symbols_where(has(Field.NAME, folded), lambda name: name.casefold() == folded, limit=1)
    return found[0].decl.name if found else folded
