"""The parse floor: tree-sitter parses a tree's C, C++, CUDA and Python files, and does nothing else."""

import functools
import importlib
import multiprocessing
import os
from pathlib import Path

import tree_sitter

_GRAMMARS = {
    **dict.fromkeys([".c"], "c"),
    **dict.fromkeys([".cc", ".cpp", ".cxx", ".h", ".hh", ".hpp"], "cpp"),
    **dict.fromkeys([".cu", ".cuh", ".hip"], "cuda"),
    **dict.fromkeys([".py"], "python"),
}
_LARGEST_BYTES = 2 * 2**20


@functools.cache
def _parser(grammar: str) -> tree_sitter.Parser:
    return tree_sitter.Parser(
        tree_sitter.Language(importlib.import_module(f"tree_sitter_{grammar}").language())
    )


def _parse(path: Path) -> None:
    if not path.is_symlink() and path.stat().st_size <= _LARGEST_BYTES:
        _parser(_GRAMMARS[path.suffix]).parse(path.read_bytes())


def parse_tree(root: Path) -> None:
    """With one process for each core, as `xref index` has."""
    paths = [Path(folder, name) for folder, _, names in os.walk(root) for name in names]
    with multiprocessing.get_context("spawn").Pool() as pool:
        for _ in pool.imap_unordered(
            _parse, [path for path in paths if path.suffix in _GRAMMARS], chunksize=16
        ):
            pass
