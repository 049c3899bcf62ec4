"""Example queries for the home page, made from this tree's own names and tried before they are shown."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from xref import Index
from xref.errors import XrefError
from xref.model.files import FolderEntry
from xref.model.symbols import Symbol
from xref.syntax.languages import LANGUAGES

_SIDE_FOLDER = re.compile(
    r"test|third|vendor|deps|external|bench|example|generated|docs?$|^\.", re.IGNORECASE
)
_PLAIN_NAME = re.compile(r"[A-Za-z]\w{5,27}", re.ASCII)
_PLAIN_PATH = re.compile(r"[\w./-]+", re.ASCII)
_FILES_TRIED = 6
_LARGEST_FILE_TRIED = 200_000


@dataclass(frozen=True, slots=True)
class Example:
    query: str
    meaning: str


@lru_cache(maxsize=4)
def example_queries(index: Index, updated: float | None) -> list[Example]:
    """`updated` is the time of the index's last change, which makes the cached answer stale."""
    return [example for example in _candidates(index) if _finds_something(index, example.query)]


def _candidates(index: Index) -> Iterator[Example]:
    files = _central_files(index)
    symbols = [
        symbol
        for file in files
        for symbol in index.outline(file.path).symbols
        if symbol.role == "definition" and _PLAIN_NAME.fullmatch(symbol.name)
    ]
    function, kind = (
        _first(symbols, "function", "method"),
        _first(symbols, "class", "struct", "trait", "enum"),
    )
    if function:
        name = function.name
        yield Example(name, "A word. Its definition comes first.")
        yield Example(f"call:{name}", "Where it is called")
        yield Example(f"*{name[1:-1]}*", "Any word that holds these letters")
        yield Example(f"/{name[:-2]}\\w*\\(/", "A regular expression")
    if kind:
        yield Example(f"def:{kind.name}", f"Where the {kind.kind} is defined")
    if files:
        yield Example(f"TODO in:comment lang:{files[0].languages[0]}", "Only in comments, in one language")
        if _PLAIN_PATH.fullmatch(folder := files[0].path.rpartition("/")[0]):
            yield Example(f"kind:struct path:{folder}/", "Every struct in a folder")
    if {"cuda", "hip"} & index.status().languages.keys():
        yield Example("kind:kernel", "Every GPU kernel")
        yield Example("warpSize only:USE_ROCM", "Only code that is compiled when a macro is defined")


def _first(symbols: list[Symbol], *kinds: str) -> Symbol | None:
    return next((symbol for symbol in symbols if symbol.kind in kinds), None)


def _central_files(index: Index) -> list[FolderEntry]:
    """Some files of code, met while always descending into the folder with the most of it."""
    files: list[FolderEntry] = []
    folder: str | None = ""
    while folder is not None and len(files) < 100 * _FILES_TRIED:
        entries = [entry for entry in index.folder(folder).entries if _holds_code(entry)]
        files += [entry for entry in entries if not entry.is_folder and entry.size <= _LARGEST_FILE_TRIED]
        below = [entry for entry in entries if entry.is_folder]
        best = max(below, key=_promise, default=None)
        folder = best.path if best else None
    return sorted(files, key=_promise, reverse=True)[:_FILES_TRIED]


def _holds_code(entry: FolderEntry) -> bool:
    return any(name in LANGUAGES and LANGUAGES[name].family for name in entry.languages)


def _promise(entry: FolderEntry) -> tuple[bool, bool, int]:
    row = LANGUAGES.get(entry.languages[0])
    return not _SIDE_FOLDER.search(entry.name), row is not None and row.family == "c", entry.lines


def _finds_something(index: Index, query: str) -> bool:
    try:
        return bool(index.search(query, limit=1, lines=1).files)
    except XrefError:
        return False
