"""`xref search`, and its two forms of output."""

import functools

import click

from xref.budget import listener
from xref.cli.asking import Asker, limit_option, offset_option, query_command
from xref.cli.commits import show_commits
from xref.cli.completion import complete_query
from xref.cli.labels import scope_label
from xref.cli.pasting import reads_output_too
from xref.cli.terminal import KIND, MATCH, NOTE, NUMBER, PATH, Terminal
from xref.facade.search import SearchQuestions
from xref.model.search import ContextLine, FileHits, Hit, NamedPlace, SearchResult

_FILES_ON_A_PAGE, _HITS_OF_A_FILE = 25, 10


class _SearchCommand(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """A negated filter, phrase or group starts with `-` but is no flag: hide it from the flag parser."""
        flags_end = args.index("--") if "--" in args else len(args)
        return super().parse_args(
            ctx, [f" {a}" if _is_negation(a) else a for a in args[:flags_end]] + args[flags_end:]
        )


def _is_negation(argument: str) -> bool:
    name, colon, _ = argument[1:].partition(":")
    return argument.startswith(('-"', "-(")) or (argument.startswith("-") and bool(colon) and name.isalnum())


@query_command("search", SearchQuestions, cls=_SearchCommand)
@click.argument("query", nargs=-1, required=True, shell_complete=complete_query)
@click.option("-l", "--files-with-matches", "names_only", is_flag=True, help="Print only the files' paths.")
@click.option("-F", "--fixed-strings", "literal", is_flag=True, help="Take the query as literal text.")
@click.option(
    "-C", "--context", type=click.IntRange(0), default=0, metavar="N", help="Lines around each hit."
)
@click.option(
    "-W", "--function-context", "whole_function", is_flag=True, help="Show each hit's whole function."
)
@click.option("--sort", type=click.Choice(["relevance", "path", "modified"]), default="relevance")
@click.option(
    "--all-lines", is_flag=True, help=f"Show all of a file's hits, not {_HITS_OF_A_FILE}, as in a pipe."
)
@limit_option
@offset_option
@reads_output_too
def search_command(
    asker: Asker[SearchQuestions],
    query: tuple[str, ...],
    names_only: bool,
    literal: bool,
    context: int,
    whole_function: bool,
    sort: str,
    all_lines: bool,
    limit: str | None,
    offset: int,
) -> None:
    """Search the tree. --limit counts files.

    On a terminal the best files come first, each hit with its function. In a pipe every hit is printed
    as path:line:column:text. Put `--` before a query that starts with a dash.

    \b
    xref search contiguous lang:cuda -path:test
    xref search 'def:Tensor::sizes'
    xref search -- -EINVAL
    """
    is_page = asker.out.is_interactive and not asker.as_json
    wants_all_lines = all_lines or not (is_page or asker.as_json or names_only)
    most_files = asker.limit(limit, _FILES_ON_A_PAGE)
    search = functools.partial(
        asker.index.search,
        " ".join(part[1:] if part[:1] == " " and _is_negation(part[1:]) else part for part in query),
        limit=most_files,
        lines=None if wants_all_lines else _HITS_OF_A_FILE,
        context=context,
        sort=sort,
        literal=literal,
        whole_function=whole_function,
        fold_copies=is_page and not names_only,
    )

    def ask() -> SearchResult:
        at, result = offset, search(offset=offset)
        # A server sends a whole list in parts of bounded size.
        while most_files is None and result.more and result.files and (take := listener().take):
            for file in result.files:
                take(file)
            at += len(result.files)
            result = search(offset=at)
        return result

    paths: list[str] = []

    def show(item: FileHits | NamedPlace) -> None:
        if isinstance(item, FileHits):
            paths.append(item.path)
        elif names_only and item.path in paths:
            return
        if names_only:
            asker.out.write(asker.out.paint(_path_of(asker, item), PATH))
        elif isinstance(item, NamedPlace):
            place = asker.out.place(_path_of(asker, item), item.line, item.column)
            asker.out.write(f"{place}:{asker.out.paint(item.text)}")
        else:
            (_show_group if is_page else _show_for_pipe)(asker, item)

    def items_of(result: SearchResult) -> list[FileHits | NamedPlace]:
        return [*result.files, *result.places]

    def show_rest(result: SearchResult, shown: int) -> None:
        if is_page or not names_only:
            show_commits(asker.out, result)
        if is_page:
            _show_summary(asker, result, offset, len(paths))
        elif not shown:
            for alternative in result.alternatives:
                asker.out.remark(f"xref: try {alternative.query} ({alternative.reason})")

    asker.answer(ask, items_of, show, show_rest)


def _path_of(asker: Asker[SearchQuestions], item: FileHits | NamedPlace) -> str:
    """A file that several revisions have is named by the last of them."""
    return asker.shown(item.path, *item.revisions[-1:])


def _in_order(file: FileHits) -> list[Hit | ContextLine]:
    lines: list[Hit | ContextLine] = [*file.hits, *file.context]
    return sorted(lines, key=lambda line: line.line)


def _marked(out: Terminal, hit: Hit) -> str:
    pieces, done = [], 0
    for start, end in hit.spans:
        start = max(start - 1, done)
        pieces += [out.paint(hit.text[done:start]), out.paint(hit.text[start : end - 1], MATCH)]
        done = max(end - 1, done)
    return "".join(pieces) + out.paint(hit.text[done:])


def _show_for_pipe(asker: Asker[SearchQuestions], file: FileHits) -> None:
    out, path = asker.out, _path_of(asker, file)
    if not file.hits:
        out.write(out.paint(path, PATH))
    for line in _in_order(file):
        if isinstance(line, Hit):
            column = line.text_column + (line.spans[0][0] - 1 if line.spans else 0)
            out.write(f"{out.place(path, line.line, column)}:{_marked(out, line)}")
        else:
            out.write(f"{out.paint(path, PATH)}-{out.paint(line.line, NUMBER)}-{out.paint(line.text)}")


def _show_group(asker: Asker[SearchQuestions], file: FileHits) -> None:
    out, lines = asker.out, _in_order(file)
    held_by = out.paint(f"  in {file.ranges}", KIND) if len(file.revisions) > 1 else ""
    out.write(out.paint(_path_of(asker, file), PATH) + held_by)
    for copy in file.copies:
        out.write(out.paint(f"  also at {asker.shown(copy, *file.revisions[-1:])}", NOTE))
    width = len(str(lines[-1].line)) if lines else 0
    for at, line in enumerate(lines):
        if file.context and at and line.line > lines[at - 1].line + 1:
            out.write(out.paint("--", NOTE))
        number = out.paint(f"{line.line:>{width}}", NUMBER)
        if isinstance(line, Hit):
            text = "\u2026" * (line.text_column > 1) + _marked(out, line) + "\u2026" * line.is_cut
            out.write(f"{number}: {text if file.context else text.strip()}{_labels(out, line)}")
        else:
            out.write(f"{number}- {out.paint(line.text)}")
    if file.total_hits > len(file.hits):
        out.write(out.paint(f"  {file.total_hits - len(file.hits)} more (--all-lines)", NOTE))
    if lines:
        out.write()


def _labels(out: Terminal, hit: Hit) -> str:
    labels = [
        (scope_label(hit.scope), NOTE),
        (hit.kind, KIND),
        (hit.condition and f"#if {hit.condition}", NOTE),
    ]
    return "".join(f"  {out.paint(text, style)}" for text, style in labels if text)


def _show_summary(asker: Asker[SearchQuestions], result: SearchResult, offset: int, files: int) -> None:
    out = asker.out
    for path in result.named_files:
        out.write(
            f"{out.paint('Named so:', NOTE)} {out.paint(asker.shown(path, *result.revisions[-1:]), PATH)}"
        )
    total = f"{'' if result.total_is_exact else 'at least '}{result.total_files:,}"
    if result.more:
        of_total = f" of {total}" if result.total_files > offset + files else ""
        shown = f"Files {offset + 1} to {offset + files}{of_total} (--limit all shows the rest)"
    else:
        shown = f"{total.capitalize()} {'file' if result.total_files == 1 else 'files'}"
        shown += " (--limit all searches on)" if result.out_of_time else ""
    shown += f", in {len(result.revisions):,} revisions" if len(result.revisions) > 1 else ""
    out.write(out.paint(f"{shown}. Read as: {result.read_as}", NOTE))
    for alternative in result.alternatives:
        out.write(out.paint(f"Try {alternative.query} ({alternative.reason})", NOTE))
