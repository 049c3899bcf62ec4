"""`xref trace`, and its two forms of output."""

import sys
from typing import BinaryIO

import click

from xref.cli.asking import EXIT_NOTHING_FOUND, Asker, limit_option, offset_option, query_command
from xref.cli.terminal import MATCH, NOTE
from xref.errors import BadInput
from xref.facade.pasted import MAX_BYTES, check_size, pasted_lines
from xref.facade.traces import TraceQuestions
from xref.languages.decoding import decode
from xref.model.traces import Frame, FramePlace, Trace

Tracing = Asker[TraceQuestions]

FRAMES_ON_A_PAGE = 1000
_BYTES_OF_A_CHARACTER = 4  # At most, in any encoding that a log is saved in.


@query_command("trace", TraceQuestions, any_revision="Read it at this git revision: the one that printed it.")
@click.argument("file", type=click.File("rb"), default="-")
@click.option(
    "-C", "--context", type=click.IntRange(0), default=0, metavar="N", help="Lines around each place."
)
@limit_option
@offset_option
def trace_command(
    asker: Tracing, file: BinaryIO, rev: str | None, context: int, limit: str | None, offset: int
) -> None:
    """Find the source of a stack trace, a build log, a profile or a message, from FILE or standard input.

    On a terminal the text is shown with each frame's place below it. In a pipe each place is printed as
    path:line:column: code. --limit counts frames.

    \b
    ./demo 2>&1 | xref trace
    xref trace crash.log --rev v2.1
    """
    if file.isatty():
        asker.out.remark("Paste the text, then press Ctrl-D.")
    text = _read(file)
    trace = asker.index.trace(
        text, rev=rev, context=context, limit=asker.limit(limit, FRAMES_ON_A_PAGE), offset=offset
    )
    show_trace(asker, text, trace)


def _read(file: BinaryIO) -> str:
    data = file.read(_BYTES_OF_A_CHARACTER * MAX_BYTES + 1)
    check_size((len(data) + _BYTES_OF_A_CHARACTER - 1) // _BYTES_OF_A_CHARACTER)
    # A log may hold the stray zeros of a crash, which would make a source file binary.
    decoded = decode(data) or decode(data.replace(b"\0", b""))
    if decoded is None:
        raise BadInput("the input is not text; give a trace or a log")
    return decoded.text.decode(errors="replace")


def show_trace(asker: Tracing, text: str, trace: Trace) -> None:
    """Print it, and exit with the status that it calls for."""
    out, lines, done = asker.out, pasted_lines(text), 0

    def show_frame(frame: Frame) -> None:
        nonlocal done
        if out.is_interactive:
            for line in lines[done : frame.line - 1]:
                out.write(out.paint(line, NOTE))
            done = frame.line
            _show_pasted(asker, frame)
        for at, place in enumerate(frame.places):
            _show_place(asker, place, "" if at else frame.note, "    → " * out.is_interactive)

    def show_rest(trace: Trace, shown: int) -> None:
        if trace.more:
            out.remark("There are more; --limit all shows them.")
        elif out.is_interactive:
            for line in lines[done:]:
                out.write(out.paint(line, NOTE))
            if not trace.has_places:
                out.remark("Nothing in it points into this tree.")

    asker.answer(lambda: trace, lambda trace: trace.frames, show_frame, show_rest)
    if not trace.has_places:
        sys.exit(EXIT_NOTHING_FOUND)


def _show_pasted(asker: Tracing, frame: Frame) -> None:
    out, text, (start, end) = asker.out, frame.text, (column - 1 for column in frame.span)
    if frame.places:
        out.write(out.paint(text[:start]) + out.paint(text[start:end], MATCH) + out.paint(text[end:]))
    else:
        out.write(out.paint(text, NOTE))
    if frame.demangled:
        out.write(f"      {out.paint(frame.demangled, '' if frame.places else NOTE)}")


def _show_place(asker: Tracing, place: FramePlace, note: str, lead: str) -> None:
    out, path = asker.out, asker.shown(place.path)
    notes = (place.function and f"in {place.function}", "(possible)" * (place.confidence == "possible"), note)
    details = "".join(f"  {out.paint(text, NOTE)}" for text in notes if text)
    for number, code in enumerate(place.code, place.first_line):
        if number == place.line:
            out.write(f"{lead}{out.place(path, number, place.column)}: {out.paint(code.strip())}{details}")
        else:
            out.write(f"{' ' * len(lead)}{out.paint(f'{path}-{number}-', NOTE)}{out.paint(code)}")
