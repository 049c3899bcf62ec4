"""Prints the commits that `hist:` finds."""

from xref.cli.terminal import NOTE, NUMBER, Terminal
from xref.model import querytree as tree
from xref.model.search import SearchResult
from xref.query.parser import parse


def show_commits(out: Terminal, result: SearchResult) -> None:
    """Where a pipe gets hits, which programs read as places, the commits go to standard error."""
    if not result.commits:
        return
    has_hits = any(
        isinstance(leaf, tree.Term | tree.HitFilter) for leaf in tree.leaves(parse(result.read_as))
    )
    for commit in result.commits:
        subject = commit.message.partition("\n")[0]
        revision, day = commit.revision[:10], commit.date[:10]
        if has_hits and not out.is_interactive:
            out.remark(f"{revision} {day} {subject}")
        else:
            out.write(f"{out.paint(revision, NUMBER)} {out.paint(day, NOTE)} {out.paint(subject)}")
    if result.total_commits > len(result.commits):
        out.remark(
            f"The newest {len(result.commits)} of {result.total_commits:,} commits; --limit all lists all."
        )
    elif out.is_interactive:
        out.remark(f"{result.total_commits:,} {'commit' if result.total_commits == 1 else 'commits'}.")
