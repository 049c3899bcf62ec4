"""The commands that ask git: changes, log, blame and diff."""

import os
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from xref.budget import Listener, listening
from xref.cli.asking import Asker, limit_option, offset_option, query_command
from xref.cli.completion import complete_query
from xref.cli.navigation import parse_target
from xref.cli.review import markdown_lines, text_lines
from xref.cli.terminal import KIND, NOTE, NUMBER, PATH, harmless
from xref.errors import NotFound
from xref.facade.history import MOST_SECONDS
from xref.facade.index import Index
from xref.history.ranges import parse_range
from xref.model.changes import Changes
from xref.model.history import Blame, Commit, History, Patch
from xref.model.symbols import Place

Asking = Asker[Index]

_COMMITS_ON_A_PAGE = 50
_AFFECTED_IN_A_GROUP = 20
_SYMBOLS_TO_READ = 200
_AUTHOR_WIDTH = 20
_PATCH_STYLES = {"+": "32", "-": "31", "@": KIND, "d": "1"}

_FROM_REVISION = "Start from this branch, tag or commit instead of the head."


def _comparing_command(name: str) -> Callable[[Callable[..., None]], click.Command]:
    """Its function gets the sides and the path as the facade takes them."""

    def decorate(function: Callable[..., None]) -> click.Command:
        def run(asker: Asking, revisions: str | None, path: str | None, **options: Any) -> None:
            if revisions and path is None and os.path.exists(revisions):
                revisions, path = None, revisions
            sides = parse_range(revisions)._asdict()
            function(asker, {**sides, "path": _path(asker, path)}, **options)

        run.__dict__.update(function.__dict__)
        run.__doc__ = f"""{function.__doc__}

    Alone, it takes what is not committed. REV is one commit, OLD..NEW compares two, and OLD...NEW starts
    where they branched. PATH keeps to a file or folder."""
        command = query_command(name, Index)(run)
        click.argument("revisions", required=False, metavar="[REV|OLD..NEW]")(command)
        return click.argument("path", required=False, type=click.Path())(command)

    return decorate


def _path(asker: Asking, given: str | None) -> str:
    """Without one, the whole repository that the user is in."""
    if given is not None:
        return _index_path(asker, given)
    here = asker.local.index_path(os.curdir) if asker.local else None
    return asker.local.repository_of(here) if asker.local and here else ""


def _index_path(asker: Asking, given: str) -> str:
    """Unlike other commands, these also take the root, a folder, and a file that is gone."""
    if asker.revision and given.startswith(f"{asker.revision}:"):
        return asker.index_path(given)
    if asker.local is None:
        return _servers_folder(asker, given) if os.path.isdir(given) else asker.index_path(given)
    from_here = asker.local.index_path(given)
    if from_here is None:
        return given
    if os.path.lexists(given) or given.startswith(("./", "../")):
        return from_here
    is_beside = os.path.isdir(os.path.dirname(given) or os.curdir)
    return from_here if is_beside and not asker.local.has_history(given) else given


def _servers_folder(asker: Asking, given: str) -> str:
    """The server's root is unknown here, so it is the longest end of the path that the server has."""
    on_disk = Path(os.path.abspath(given))
    for start in range(1, len(on_disk.parts)):
        with suppress(NotFound):
            return asker.index.folder("/".join(on_disk.parts[start:])).path
    return "" if Path.cwd().is_relative_to(on_disk) else given


@_comparing_command("changes")
@click.option(
    "--depth",
    type=click.IntRange(0),
    default=2,
    metavar="N",
    help="Levels of callers to list; 2 by default. With 0, nothing affected is sought.",
)
@click.option(
    "--seconds",
    type=click.IntRange(1, MOST_SECONDS),
    default=10,
    metavar="N",
    help="How long to look for what is affected; 10 by default.",
)
@click.option(
    "--affected-limit", metavar="N|all", help="How many places to list in each group; 20 by default."
)
@click.option(
    "--format", "style", type=click.Choice(["text", "markdown"]), default="text", help="How to print."
)
@limit_option
@offset_option
def changes_command(
    asker: Asking,
    sides: dict[str, Any],
    style: str,
    limit: str | None,
    affected_limit: str | None,
    **options: Any,
) -> None:
    """List the functions, types and macros that changed, and what that affects."""
    if asker.as_json and style != "text":
        raise click.UsageError("Give either --json or --format.")
    options["affected_limit"] = asker.limit(affected_limit or str(_AFFECTED_IN_A_GROUP), 0)
    options["limit"] = asker.limit(limit or "all", 0)
    is_read = limit is None and (style == "markdown" or asker.out.is_interactive)
    most = _SYMBOLS_TO_READ if is_read else None

    def show(changes: Changes, shown: int) -> None:
        for line in (
            markdown_lines(changes, most) if style == "markdown" else text_lines(asker, changes, most)
        ):
            asker.out.write(line)

    asker.answer(
        lambda: asker.index.changes(**sides, **options), lambda found: found.symbols, lambda _: None, show
    )


@_comparing_command("diff")
@click.option(
    "-U", "--context", type=click.IntRange(0, 10**6), default=3, metavar="N", help="Lines around a change."
)
@click.option("--raw", is_flag=True, help="Write control characters as they are, so that any patch applies.")
def diff_command(asker: Asking, sides: dict[str, Any], context: int, raw: bool) -> None:
    """Print a patch. With --json, a file's hunks or a folder's changed files."""
    if asker.as_json:
        asker.answer(
            lambda: asker.index.diff(**sides, context=context),
            lambda diff: diff.changes or diff.hunks or diff.notes or [diff] * diff.is_binary,
            lambda _: None,
        )
        return

    def show(patch: Patch) -> None:
        if not raw and asker.out.is_interactive:
            for line in patch.content.decode(errors="replace").removesuffix("\n").split("\n"):
                asker.out.write(asker.out.paint(line, _PATCH_STYLES.get(line[:1], "")))
            return
        content = patch.content if raw else _without_controls(patch.content)
        sys.stdout.buffer.write(content)
        if content != patch.content:
            asker.out.remark("xref: control characters were replaced, so the patch will not apply; add --raw")

    asker.answer(
        lambda: asker.index.patch(**sides, context=context),
        lambda patch: [patch] if patch.content else [],
        show,
    )


def _without_controls(patch: bytes) -> bytes:
    """Line ends, page breaks and legacy encodings stay, since `git apply` needs them."""
    pieces = re.split(r"(\r?\n|\f)", patch.decode(errors="surrogateescape"))
    pieces[::2] = map(harmless, pieces[::2])
    return "".join(pieces).encode(errors="surrogateescape")


@query_command("log", Index, any_revision=_FROM_REVISION)
@click.argument("target", required=False, metavar="[PATH|TARGET]", shell_complete=complete_query)
@limit_option
@offset_option
def log_command(asker: Asking, target: str | None, rev: str | None, limit: str | None, offset: int) -> None:
    """List the commits that changed a file, a folder, or one function, type or macro.

    Each is followed through moves and renames. TARGET is a name, such as Tensor::sizes, or PATH:LINE:COLUMN.
    """
    if rev and asker.index.has_revision(rev):
        asker.enter(rev)  # A name is then looked up there.
    options: dict[str, Any] = {
        "revision": rev,
        "limit": asker.limit(limit, _COMMITS_ON_A_PAGE),
        "offset": offset,
    }
    asked = ""

    def ask() -> History:
        nonlocal asked
        with listening(Listener()):  # What is looked up on the way is not the list to print.
            subject = _subject(asker, target)
        try:
            history = asker.index.history(**subject, **options)
        except NotFound as error:
            may_be_name = (
                target and list(subject) == ["path"] and "/" not in target and not os.path.lexists(target)
            )
            raise NotFound(f"no symbol is called {target}, and {error}") if may_be_name else error from None
        asked = history.path
        return history

    def show_commit(commit: Commit) -> None:
        out, place = asker.out, ""
        if commit.line or commit.path != asked:
            place = out.place(commit.path if rev else asker.shown(commit.path), *filter(None, [commit.line]))
        tags = ", ".join(commit.tags)
        head = (
            f"{out.paint(commit.revision[:10], NUMBER)} {commit.date[:10]} {out.paint(commit.author, NOTE)}"
        )
        details = [
            out.paint(commit.summary),
            out.paint(tags and f"({tags})", PATH),
            out.paint(commit.change, KIND),
            place,
        ]
        out.write("  ".join(filter(None, [head, *details])))

    def show_rest(history: History, shown: int) -> None:
        if history.more:
            asker.out.remark("There are more; --limit all shows them.")

    asker.answer(ask, lambda history: history.commits, show_commit, show_rest)


def _subject(asker: Asking, target: str | None) -> dict[str, Any]:
    """What is on disk or in the index is a path. Else a symbol goes before a file that is gone."""
    if target is None or os.path.lexists(target):
        return {"path": _path(asker, target)}
    parsed = parse_target(asker, target)
    if isinstance(parsed, Place):
        return {"path": parsed.path, "line": parsed.line, "column": parsed.column}
    for is_there in (asker.index.file, asker.index.folder):
        with suppress(NotFound):
            return {"path": is_there(parsed).path}
    is_name = (
        "/" not in parsed.partition("operator")[0] and asker.index.definition(parsed, limit=1).definitions
    )
    return {"name": parsed} if is_name else {"path": _path(asker, target)}


@query_command("blame", Index, any_revision=_FROM_REVISION)
@click.argument("path", type=click.Path())
@click.option("--no-ignore-revs", is_flag=True, help="Also name the commits in .git-blame-ignore-revs.")
def blame_command(asker: Asking, path: str, rev: str | None, no_ignore_revs: bool) -> None:
    """Show which commit wrote each line of a file."""

    def ask() -> Blame:
        return asker.index.blame(_index_path(asker, path), revision=rev, ignore_revs=not no_ignore_revs)

    def show(blame: Blame, shown: int) -> None:
        out, digits = asker.out, len(str(len(blame.lines)))
        for run in blame.ranges:
            commit = blame.commits[run.revision] if run.revision else None
            name = f"{'^' * commit.is_boundary}{commit.revision}" if commit else "0" * 10
            day, author = (commit.date[:10], commit.author) if commit else ("", "Not committed yet")
            who = out.paint(f"{day:10} {author:{_AUTHOR_WIDTH}.{_AUTHOR_WIDTH}}", NOTE)
            for line in range(run.first_line, run.last_line + 1):
                text = out.paint(blame.lines[line - 1])
                out.write(f"{out.paint(name[:10], NUMBER)} {who} {line:{digits}}: {text}")

    asker.answer(ask, lambda blame: blame.ranges, lambda _: None, show)
