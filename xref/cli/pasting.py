"""Lets `xref search` take pasted output. An ordinary query pays two quick tests for it, and loads no more."""

import copy
import functools
import sys
from collections.abc import Callable
from typing import Any

import click

from xref.cli.asking import EXIT_NOTHING_FOUND, Asker
from xref.errors import BadInput, TooLarge
from xref.facade.pasted import is_output, may_be_output
from xref.location import find_index


def reads_output_too(search: Callable[..., None]) -> Callable[..., None]:
    """What is surely output is read as that first. What may be is read so if the search finds nothing."""

    @functools.wraps(search)
    def run(asker: Asker[Any], query: tuple[str, ...], **options: Any) -> None:
        text = " ".join(query)
        is_open = not (asker.as_json or options["literal"] or options["names_only"] or options["offset"])
        if is_open and is_output(text):
            _answer_as_output(asker, text)
            is_open = False
        if not (is_open and may_be_output(text)):
            return search(asker, query=query, **options)
        try:
            search(asker, query=query, **options)
        except (BadInput, TooLarge):
            _answer_as_output(asker, text)
            raise
        except SystemExit as end:
            if end.code == EXIT_NOTHING_FOUND:
                _answer_as_output(asker, text)
            raise
        if asker.out.is_interactive:
            _answer_as_output(asker, text, is_afterthought=True)
        return None

    return run


def _answer_as_output(asker: Asker[Any], text: str, is_afterthought: bool = False) -> None:
    """Ends the command if the text points into the tree."""
    from xref.cli.traces import FRAMES_ON_A_PAGE, show_trace
    from xref.facade.traces import TraceQuestions

    tracing = copy.copy(asker)
    if asker.local:
        given = click.get_current_context().params["index"]
        tracing.index = TraceQuestions(find_index(None, given, to_read=True)).at(asker.revision)
    trace = tracing.index.trace(text, context=0, limit=asker.limit(None, FRAMES_ON_A_PAGE))
    if trace.has_places:
        asker.out.remark(
            "Read as output:" if is_afterthought else "Read as output; -F searches for the text."
        )
        show_trace(tracing, text, trace)
        sys.exit(0)
