"""What the extractors share: the result of an on-demand parse, and parsing under a deadline."""

import threading
import time
from dataclasses import dataclass, field

from tree_sitter import Language, Parser, Tree

from xref.facts import FileFacts, Local

_CHUNK_BYTES = 65536

# A parser may serve one thread only.
_per_thread = threading.local()


@dataclass(slots=True)
class ParsedFile:
    """One file, understood well enough to resolve any name in it."""

    text: bytes
    masked: bytes
    """The text with comments and the insides of literals turned to spaces. Offsets are the same."""
    facts: FileFacts
    locals: list[Local] = field(default_factory=list)
    """Locals, arguments and template parameters, in file order."""
    tree: Tree | None = None
    """None if the file was not parsed. Slice `text` by a node's offsets: `node.text` is slow."""


def parse_with_deadline(grammar: Language, source: bytes, seconds: float) -> Tree | None:
    """The syntax tree of `source`, or None if it takes longer than `seconds`."""
    parser: Parser | None = getattr(_per_thread, "parser", None)
    if parser is None:
        parser = _per_thread.parser = Parser()
    parser.language = grammar
    deadline = time.monotonic() + seconds
    try:
        # The progress callback is ignored unless the source, too, comes through a callback.
        return parser.parse(
            lambda offset, _point: source[offset : offset + _CHUNK_BYTES],
            progress_callback=lambda _offset, _has_error: time.monotonic() > deadline,
        )
    except ValueError:
        parser.reset()  # Or the next parse would resume this one.
        return None


def too_large_note(limit: int) -> str:
    return f"larger than the parse limit of {limit:,} bytes"


def too_slow_note(seconds: float) -> str:
    return f"parsing took longer than {seconds:g} s"
