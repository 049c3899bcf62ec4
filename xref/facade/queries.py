"""Checks and edits of a query's text, for a front end that builds queries. They need no index."""

from xref.errors import BadInput, TooLarge
from xref.model.querytree import And, conjuncts, is_about_revisions, quoted, to_text
from xref.query.parser import parse
from xref.query.places import read_place
from xref.query.regexes import compile_regex
from xref.query.revisions import apart_from_revisions


def is_well_formed(query: str) -> bool:
    try:
        parse(query)
    except (BadInput, TooLarge):
        return False
    return True


def check_regex(pattern: str) -> None:
    """Raises what a search for it would."""
    compile_regex(pattern)


def names_revisions(query: str) -> bool:
    return is_about_revisions(parse(query))


def query_with_filter(query: str, term: str, *, literal: bool = False) -> str:
    """The query with one more filter, as text that is read the usual way."""
    if literal:
        return f"{quoted(query)} {term}"
    wanted, appended = (*conjuncts(parse(query)), parse(term)), f"{query} {term}"
    # What ends in an operator's word, or within a quote or a bracket, would swallow the filter.
    return appended if conjuncts(parse(appended)) == wanted else to_text(And(wanted), joiner=" ")


def query_without_revisions(query: str) -> str:
    """As it was typed, where that can be kept. Empty if nothing else is asked."""
    if (rest := apart_from_revisions(parse(query), query)) is None:
        return ""
    node, typed = rest
    return typed or to_text(node, " ")


def lines_named_by(query: str) -> tuple[int | None, int | None]:
    """The first and the last line of a pasted place, such as `ops/norm.cu:45-50`."""
    place = read_place(query)
    return place.line, place.last_line
