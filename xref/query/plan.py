"""Compiles a query tree to clauses, and reads files through them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import count, islice
from typing import NamedTuple

from xref.budget import Budget
from xref.errors import BadInput
from xref.model import querytree as tree
from xref.query import file_filters, terms
from xref.query.asked import Asked
from xref.query.clauses import AllClauses, AnyClause, Clause, Hits, Without
from xref.query.commits import CommitFinder
from xref.query.cuts import Cuts
from xref.query.haystack import Haystack, OutOfTime
from xref.query.keys import EVERYTHING, NOTHING
from xref.store.filters import Filter
from xref.store.records import Chunk, FileRecord
from xref.store.snapshot import Snapshot, key_in

_SECOND_BATCH = 8
_LARGEST_BATCH = 128
_BATCH_BYTES = 8 * 2**20

_EVERY_DEFINITION = tree.NameInRole("def", "*")
_EVERY_LINE = tree.Regex(r"\S.*")


class Match(NamedTuple):
    file: Haystack
    hits: Hits


Verdict = tuple[int, Match | None]
"""A file's key, and its match if it has one."""


class Plan:
    """One query on one snapshot. It serves one request."""

    def __init__(self, snapshot: Snapshot, asked: Asked, budget: Budget, *, wants_all: bool = False) -> None:
        self.snapshot, self.asked = snapshot, asked
        self.node = node = asked.node
        self.budget = budget
        self.look_ahead = Budget(budget.seconds / 2)
        """For what comes before the first result, so that time is left to show some."""
        self.within = asked.within
        self.case_sensitive = any(leaf == tree.Case(True) for leaf in tree.leaves(node))
        self.commits = CommitFinder(snapshot, node, self.within, self.look_ahead)
        self._cuts = Cuts(wants_all=wants_all)
        self.terms: dict[tree.Node, terms.Term] = {}
        self.verdicts: dict[int, bool] = {}
        """Whether each file that has been read so far matched, unless the index could tell of all."""
        if all(isinstance(leaf, tree.Case) for leaf in tree.leaves(node)):
            raise BadInput("the query has nothing to look for; add a word or a filter such as path:NAME")
        self.root = self.compile(node)
        if self.within:
            self.root = AllClauses(snapshot, [file_filters.within_clause(snapshot, self.within), self.root])

    @property
    def caveat(self) -> str:
        """Why matches may be missing, if so."""
        time = self.budget.caveat or self.look_ahead.caveat
        return "; and ".join(filter(None, (time, *self._cuts.causes)))

    def compile(self, node: tree.Node, filters: tuple[tree.Node, ...] = ()) -> Clause:
        """`filters` are the hit filters of the groups around the node."""
        snapshot = self.snapshot
        if isinstance(node, tree.And) or _filters_hits(node):
            return self._compile_all(tree.conjuncts(node), filters)
        match node:
            case tree.Or(parts):
                choices = [part for part in parts if not isinstance(part, tree.Case)]
                return AnyClause(snapshot, [self.compile(part, filters) for part in choices])
            case tree.Case() | tree.Not(tree.Case()):
                return AllClauses(snapshot, [])
            case tree.Not(part):
                return Without(snapshot, self.compile(part, filters))
            case tree.FileFilter():
                return file_filters.file_clause(snapshot, node, self.case_sensitive)
            case tree.InHistory():
                self._cuts.note(self.commits.caveat)
                return file_filters.KeysClause(snapshot, self.commits.touched(node))
        term = self.terms[node] = self._term(node)
        if filters:
            from xref.query.hit_filters import hit_test

            term.test = hit_test(snapshot, tree.And(filters), self.case_sensitive)
        return term

    def _compile_all(self, parts: Sequence[tree.Node], outer: tuple[tree.Node, ...]) -> Clause:
        own = [each for part in parts if _filters_hits(part) for each in tree.conjuncts(part)]
        rest: list[tree.Node] = [
            part for part in parts if not _filters_hits(part) and not isinstance(part, tree.Case)
        ]
        leaves = (leaf for part in rest for leaf in tree.leaves(part, negated_too=False))
        if own and not any(isinstance(leaf, tree.Term) for leaf in leaves):
            rest.append(_implied_term(tree.And(tuple(own))))
        clauses = [self.compile(part, (*outer, *own)) for part in dict.fromkeys(rest)]
        return clauses[0] if len(clauses) == 1 else AllClauses(self.snapshot, clauses)

    def _term(self, node: tree.Node) -> terms.Term:
        snapshot, case_sensitive = self.snapshot, self.case_sensitive
        match node:
            case tree.Text(text) if text.strip():
                return terms.text_term(snapshot, text, case_sensitive)
            case tree.Wildcard(pattern) if pattern:
                return terms.wildcard_term(snapshot, pattern, case_sensitive)
            case tree.Regex():
                return terms.regex_term(snapshot, node, case_sensitive)
            case tree.Fuzzy(word) if word:
                return terms.fuzzy_term(snapshot, node, self._cuts)
            case tree.Near(words) if words and all(words):
                return terms.near_term(snapshot, node, case_sensitive)
            case tree.NameInRole(_, name) if name.strip():
                from xref.query.symbols import symbol_term

                return symbol_term(snapshot, node, self.asked.find_uses)
            case tree.Message(text) if text.strip():
                from xref.query.messages import MessageTerm

                return MessageTerm(
                    snapshot,
                    text,
                    lambda keys: self.load(keys, lambda _: EVERYTHING),
                    self.look_ahead,
                    self._cuts,
                )
        raise BadInput("a term of the query is empty; give it some text")

    def finds_something(self, most_files: int | None = None) -> bool:
        """Whether a match is seen in time. The root must have been narrowed."""
        possible, certain = self.root.candidates
        if certain or any(self.verdicts.values()):
            return True
        return any(matches for _, matches in self.decide(islice(possible, most_files), first_batch=1))

    def decide(self, keys: Iterable[int], first_batch: int = _LARGEST_BATCH) -> Iterator[tuple[int, bool]]:
        """Like `read`, but it spares finding all of a file's hits."""
        return ((key, match is not None) for key, match in self.read(keys, first_batch, wants_hits=False))

    def read(
        self, keys: Iterable[int], first_batch: int = _LARGEST_BATCH, *, wants_hits: bool = True
    ) -> Iterator[Verdict]:
        """Each file's verdict, in the order given. It ends early if the budget runs out."""
        for file in self.load(keys, self.root.chunks_wanted, first_batch):
            file.wants_hits = wants_hits
            try:
                hits = self.root.match(file)
            except OutOfTime:
                return
            if not self.root.candidates.is_exact:
                self.verdicts[file.record.key] = hits is not None
            yield file.record.key, None if hits is None else Match(file, hits)

    def load(
        self,
        keys: Iterable[int],
        chunks_wanted: Callable[[list[int]], Filter],
        first_batch: int = _LARGEST_BATCH,
    ) -> Iterator[Haystack]:
        """Files are loaded on demand, in growing batches, for as long as the budget lasts."""
        pending, size = iter(keys), min(first_batch, _LARGEST_BATCH)
        for number in count(1):
            if not (batch := list(islice(pending, size))):
                return
            found = {record.key: record for record in self.snapshot.files(key_in(batch))}
            for records in _within_memory([found[key] for key in batch if key in found]):
                chunks = self._chunks(records, chunks_wanted([record.key for record in records]))
                for record in records:
                    if self.budget.spent():
                        return
                    yield Haystack(record, chunks.get(record.key, []), self.budget)
            # Where the first batch did not fill the page, it mostly lacks only a few files.
            size = min(_SECOND_BATCH << number - 1, _LARGEST_BATCH) if size < _LARGEST_BATCH else size

    def _chunks(self, records: list[FileRecord], wanted: Filter) -> dict[int, list[Chunk]]:
        if wanted == NOTHING:
            return {}
        keys = [record.key for record in records]
        if wanted == EVERYTHING or all(record.chunks < 2 for record in records):
            return self.snapshot.chunks(keys)
        return self.snapshot.chunks(keys, wanted)


def _within_memory(records: list[FileRecord]) -> Iterator[list[FileRecord]]:
    start = size = 0
    for at, record in enumerate(records, 1):
        size += record.text_size
        if size > _BATCH_BYTES or at == len(records):
            yield records[start:at]
            start, size = at, 0


def _filters_hits(node: tree.Node) -> bool:
    return all(isinstance(leaf, tree.HitFilter) for leaf in tree.leaves(node))


def _implied_term(filters: tree.And) -> tree.Node:
    """What hit filters apply to where the query gives them no term."""
    names = {
        leaf.name for leaf in tree.leaves(filters, negated_too=False) if isinstance(leaf, tree.HitFilter)
    }
    if "kind" in names:
        return _EVERY_DEFINITION
    if names & {"scope", "only"}:
        return _EVERY_LINE
    raise BadInput(f"{tree.to_text(filters)} only narrows hits; add a word or a regex to look for")
