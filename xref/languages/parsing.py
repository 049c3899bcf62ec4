"""What the extractors share: the result of an on-demand parse, and a bound on the work for one file."""

import threading
from dataclasses import dataclass, field

from tree_sitter import Language, Parser, Range, Tree

from xref.model.facts import FileFacts, Local, SyntaxSettings

TOO_INTRICATE_NOTE = "parsing needs more work than limits.parse_seconds allows"

_CHUNK_BYTES = 4096
# tree-sitter reports progress after a fixed number of operations, and reads again whenever it looks back.
_PROGRESS_STEPS, _READ_STEPS = 50, 40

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
    views: list[bytes] = field(default_factory=list)
    """For the C family, the code as it was cut: masked, and without directives. The main view comes first,
    and then those that show the other arms of a split `#if`. There is none past a limit."""
    closures: list[tuple[int, int]] = field(default_factory=list)
    """Outside the C family, the extents of the functions and classes that have no name."""


class Allowance:
    """The work that one file may cost. It is counted and never timed, so the same bytes always give the
    same facts. A step stands for about a microsecond of a quiet machine."""

    def __init__(self, text: bytes, settings: SyntaxSettings) -> None:
        self._steps_left = settings.parse_seconds * max(len(text), 2**20)

    def spend(self, steps: int) -> bool:
        """Whether the allowance is now used up."""
        self._steps_left -= steps
        return self._steps_left < 0

    @property
    def is_used_up(self) -> bool:
        return self._steps_left < 0


def parse_within(
    grammar: Language, source: bytes, allowance: Allowance, part: tuple[int, int] | None = None
) -> Tree | None:
    """The syntax tree of `source`, or of some whole lines of it. None if it takes more than the allowance."""
    parser: Parser | None = getattr(_per_thread, "parser", None)
    if parser is None:
        parser = _per_thread.parser = Parser()
    parser.language = grammar
    parser.included_ranges = [Range((0, 0), (2**31, 0), *part)] if part else []

    def read(offset: int, _point: object) -> bytes:
        return b"" if allowance.spend(_READ_STEPS) else source[offset : offset + _CHUNK_BYTES]

    try:
        # The progress callback is ignored unless the source, too, comes through a callback.
        tree = parser.parse(read, progress_callback=lambda *_: allowance.spend(_PROGRESS_STEPS))
    except ValueError:
        parser.reset()  # Or the next parse would resume this one.
        return None
    return None if allowance.is_used_up else tree


def too_large_note(limit: int) -> str:
    return f"larger than the parse limit of {limit:,} bytes"
