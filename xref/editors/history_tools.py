"""The tools about the past. Like the others, they answer in plain lines and say how to go on."""

from collections.abc import Callable, Sequence
from typing import Annotated, Any

from pydantic import Field

from xref.editors.backend import OpenIndex
from xref.errors import BadInput
from xref.history.ranges import parse_range
from xref.model.answer import Answer
from xref.model.changes import ChangedSymbol
from xref.model.history import Blame, BlameRange
from xref.model.symbols import Place, Target

_MOST_CHARACTERS = 11_000
_LONGEST_LINE = 360

Revisions = Annotated[
    str | None,
    Field(
        description="One commit, `OLD..NEW`, or `OLD...NEW` to start where they branched. "
        "Without it: what is not committed."
    ),
]
Offset = Annotated[int, Field(ge=0, description="How many lines of the answer to skip.")]
Line = Annotated[int, Field(ge=1)]


class HistoryTools:
    """Each public method is a tool, and its docstring is what the agent reads."""

    def __init__(
        self, connection: OpenIndex, read_path: Callable[[str], str], read_target: Callable[[str], Target]
    ) -> None:
        self._index, self._path, self._target = connection.index, read_path, read_target

    def changes(
        self,
        revisions: Revisions = None,
        path: str = "",
        depth: Annotated[int, Field(ge=0, le=5)] = 2,
        offset: Offset = 0,
    ) -> str:
        """The functions, types and macros that were added, removed, moved, or changed in signature or body.
        Then what that affects: callers to `depth`, overrides, kernels, Python names, tests, and remaining
        uses of what was removed. Layout and comments are no change."""
        found = self._index.changes(**parse_range(revisions)._asdict(), path=self._path(path), depth=depth)
        rows = [_changed(symbol) for symbol in found.symbols] or ["no function, type or macro changed"]
        rows += [f"{other} changed elsewhere" for other in found.other_files]
        for title, count, places in found.by_relation():
            rows.append(f"{title} ({count}):")
            rows += [
                f"  {one.path}:{one.line}:{one.column}{' (possible)' * (one.confidence != 'resolved')} "
                f"{one.name} {one.verb} {', '.join(one.causes)}"
                for one in places
            ]
        return _page([*rows, *filter(None, [found.note])][offset:], found, offset)

    def log(
        self,
        path: str = "",
        target: Annotated[str | None, Field(description="A name, or `PATH:LINE:NAME`.")] = None,
        revision: str | None = None,
        limit: Annotated[int, Field(ge=1, le=200)] = 20,
        offset: Offset = 0,
    ) -> str:
        """The commits that changed a file or folder, or with `target` one function, type or macro, newest
        first. Each is followed through moves and renames."""
        subject: dict[str, Any] = {"path": self._path(path)}
        if target and isinstance(parsed := self._target(target), Place):
            subject = {"path": parsed.path, "line": parsed.line, "column": parsed.column}
        elif target:
            subject["name"] = target
        history = self._index.history(**subject, revision=revision, limit=limit, offset=offset)
        rows = [
            f"{one.revision[:10]} {one.date[:10]} {one.author}"
            + (f" ({one.change} at {one.path}:{one.line})" if one.change else "")
            + (f" (as {one.path})" if one.path != history.path and not one.change else "")
            + f": {one.summary}"
            for one in history.commits
        ]
        return _page(rows, history, offset, more=history.more)

    def blame(
        self,
        path: str,
        first_line: Line = 1,
        last_line: Line | None = None,
        revision: str | None = None,
        offset: Offset = 0,
    ) -> str:
        """Which commit wrote each run of a file's lines. It heeds `.git-blame-ignore-revs`."""
        found = self._index.blame(self._path(path), revision=revision)
        if first_line > (last := min(last_line or len(found.lines), len(found.lines))) and found.lines:
            raise BadInput(f"{found.path} has no such lines; give a range within 1 to {len(found.lines)}")
        rows = [
            f"{max(run.first_line, first_line)}-{min(run.last_line, last)} {_author(found, run)}"
            for run in found.ranges
            if run.first_line <= last and run.last_line >= first_line
        ]
        return _page(rows[offset:], found, offset)

    def diff(self, revisions: Revisions = None, path: str = "", offset: Offset = 0) -> str:
        """The patch of a commit, a range or uncommitted work, for everything or for one file or folder."""
        patch = self._index.patch(self._path(path), **parse_range(revisions)._asdict())
        rows = patch.content.decode(errors="replace").split("\n")[:-1]
        return _page(rows[offset:], patch, offset)

    def revisions(self, offset: Offset = 0) -> str:
        """The indexed branches and tags, the newest version last. Other tools take one of them as `rev`."""
        found = self._index.revisions()
        rows = [f"{one.name} {one.commit[:10]} {one.date[:10]}" for one in found.revisions]
        return _page(rows[offset:], found, offset)

    def timeline(
        self,
        target: Annotated[str, Field(description="A name, or `PATH:LINE:NAME` for one of its overloads.")],
        revisions: Annotated[str | None, Field(description="A glob of those to compare.")] = None,
        diffs: bool = True,
        offset: Offset = 0,
    ) -> str:
        """In which indexed release a symbol was added, changed its signature or body, moved and was removed,
        oldest first, each with its diff. Layout and comments are no change."""
        found, rows = self._index.timeline(self._target(target), revisions=revisions, limit=None), []
        for symbol, events in found.by_symbol():
            rows.append(f"{symbol.kind} {symbol.qualified_name}: {' '.join(symbol.signature.split())}")
            for event in events:
                note = f" ({event.note})" if event.note else ""
                place = f"{event.path}:{event.line}" + f" of {event.previous}" * (event.change == "removed")
                rows.append(f"  {event.revision or 'working tree'}: {event.change}{note} at {place}")
                lines = (line for hunk in event.hunks for line in hunk.lines) if diffs else ()
                rows += (f"    {line.sign}{line.text}" for line in lines)
        return _page(rows[offset:], found, offset)


def _changed(symbol: ChangedSymbol) -> str:
    origin = f" from {symbol.origin}" if symbol.origin else ""
    was = f" (was: {symbol.old_signature})" if symbol.change == "signature" else ""
    what = f"{symbol.change} {symbol.kind} {symbol.qualified_name}{origin}"
    return f"{symbol.path}:{symbol.line}:{symbol.column} {what}: {symbol.signature}{was}"


def _author(blame: Blame, run: BlameRange) -> str:
    if run.revision is None:
        return "not committed"
    commit = blame.commits[run.revision]
    earlier = " or earlier" * commit.is_boundary
    return f"{commit.revision[:10]}{earlier} {commit.date[:10]} {commit.author}: {commit.summary}"


def _page(rows: Sequence[str], answer: Answer, offset: int, *, more: bool = False) -> str:
    shown, room = [], _MOST_CHARACTERS
    for row in rows:
        cut = row if len(row) <= _LONGEST_LINE else row[:_LONGEST_LINE] + "…"
        if (room := room - len(cut) - 1) < 0:
            break
        shown.append(cut)
    going_on = [f"(more: go on with offset={offset + len(shown)})"] if more or len(shown) < len(rows) else []
    caveat = [f"(this may be incomplete: {answer.caveat[:800]})"] if answer.truncated else []
    return "\n".join([*(shown or ["nothing found"]), *going_on, *caveat])
