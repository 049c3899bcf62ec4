"""Runs tree-sitter on fragments, and remembers what recurring fragments meant."""

import functools
import threading
from collections.abc import Callable
from typing import TypeVar

import tree_sitter_cpp
from tree_sitter import Language, Node, Parser

_Result = TypeVar("_Result")
Reader = Callable[[bytes, frozenset[bytes]], _Result]

_REMEMBERED_FRAGMENTS = 16384
_LONGEST_REMEMBERED = 400

# One grammar serves the whole family: what only C or CUDA has is blanked before it gets here.
_GRAMMAR = Language(tree_sitter_cpp.language())
_per_thread = threading.local()


def parse_fragment(source: bytes) -> Node | None:
    """The first construct in `source`, or None if the grammar finds fault with any of it.

    There is no deadline, since blanking leaves a bounded number of tokens.
    """
    parser: Parser | None = getattr(_per_thread, "parser", None)
    if parser is None:
        parser = _per_thread.parser = Parser(_GRAMMAR)
    root = parser.parse(source).root_node
    return None if root.has_error else root.child(0)


def remembered(reader: Reader[_Result]) -> Reader[_Result]:
    """Caches a pure function of a fragment and the attribute macros, within bounds on count and size."""
    cached = functools.lru_cache(_REMEMBERED_FRAGMENTS)(reader)

    @functools.wraps(reader)
    def read(fragment: bytes, attribute_macros: frozenset[bytes]) -> _Result:
        return (cached if len(fragment) <= _LONGEST_REMEMBERED else reader)(fragment, attribute_macros)

    return read
