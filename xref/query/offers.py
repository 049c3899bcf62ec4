"""What a search offers beside its hits: files by name, and the line that a place points at."""

from itertools import islice

from xref.model import querytree as tree
from xref.model.search import NamedPlace
from xref.query.clauses import AllClauses, Clause
from xref.query.file_filters import within_clause
from xref.query.finders import fixed_parts
from xref.query.keys import all_of
from xref.query.places import read_place
from xref.query.plan import Plan
from xref.query.snippets import LONGEST_LINE
from xref.query.terms import is_word
from xref.store.filesets import select
from xref.store.filters import Field, Filter
from xref.store.records import FileRecord
from xref.store.snapshot import Snapshot, key_in
from xref.store.terms import has, has_prefix

MOST_NAMED_FILES = 10
_NAMED_FILES_READ = 30
_NAMESAKES_READ = 5000


def named_files(plan: Plan) -> list[str]:
    """Files whose name holds the query's terms, under the query's file filters. Whole names come first."""
    terms = [part for part in tree.conjuncts(plan.node) if not _only_filters_files(part)]
    filters = [_name_filter(term) for term in terms]
    if not terms or None in filters:
        return []
    typed = [term.text.casefold() for term in terms if isinstance(term, tree.Text)]
    named = all_of(where for where in filters if where)
    found = _filtered(plan, named, _NAMESAKES_READ if "/" in "".join(typed) else _NAMED_FILES_READ)
    if len(found) == _NAMED_FILES_READ and len(typed) == 1:  # The whole names may lie beyond those read.
        whole = _filtered(plan, has_prefix(Field.FILENAME, f"{typed[0]}."), MOST_NAMED_FILES)
        found = list(dict.fromkeys([*whole, *found]))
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


def _filtered(plan: Plan, where: Filter, limit: int) -> list[FileRecord]:
    """The best few files that pass a filter, and the file filters of the query."""
    snapshot = plan.snapshot
    parts = [part for part in tree.conjuncts(plan.node) if _only_filters_files(part)]
    clauses: list[Clause] = [plan.compile(part) for part in parts]
    if plan.within:
        clauses.append(within_clause(snapshot, plan.within))
    if not clauses:
        return snapshot.files(where, limit)
    keys = list(islice(AllClauses(snapshot, clauses).narrow(select(snapshot, where)).certain, limit))
    return snapshot.files(key_in(keys)) if keys else []


def places(plan: Plan) -> list[NamedPlace]:
    """The lines that terms such as `norm.cu:45` or `/home/me/ops/norm.cu(45):` point at."""
    found: list[NamedPlace] = []
    for term in tree.conjuncts(plan.node):
        if not isinstance(term, tree.Text) or is_word(term.text):
            continue
        place = read_place(term.text)
        if place.line is None:
            continue
        namesakes = {
            each.path: each for each in _filtered(plan, has(Field.FILENAME, place.name), _NAMESAKES_READ)
        }
        meant = [
            namesakes[path] for path in place.meant_among(namesakes) if place.line <= namesakes[path].lines
        ]
        for record in meant[: MOST_NAMED_FILES - len(found)]:
            text = _text_of_line(plan.snapshot, record, place.line)
            found.append(NamedPlace(record.path, place.line, place.last_line, place.column or 1, text))
    return found


def _text_of_line(snapshot: Snapshot, record: FileRecord, line: int) -> str:
    chunk = [each for each in snapshot.chunks_of_lines(record.key, line, line) if each.first_line <= line][-1]
    return chunk.text.split(b"\n")[line - chunk.first_line][:LONGEST_LINE].decode(errors="ignore")
