"""Example queries for the home page, made from this tree's own names and tried before they are shown."""

import re
from dataclasses import dataclass

from xref import Index
from xref.cache import BoundedCache
from xref.errors import XrefError
from xref.model.files import FolderEntry
from xref.model.languages import LANGUAGES
from xref.model.symbols import Symbol

_SIDE_FOLDER = re.compile(
    r"test|third|vendor|deps|external|bench|example|generated|docs?$|^\.", re.IGNORECASE
)
_PLAIN_NAME = re.compile(r"[A-Za-z]\w{5,27}", re.ASCII)
_COMPOUND_NAME = re.compile(r"(?=.{8,24}$)[A-Za-z][a-z]+(?:[A-Z_][a-z]{3,})+")
_NAME_PART = re.compile(r"[A-Z]?[a-z]+")
_PLAIN_PATH = re.compile(r"[\w./-]+", re.ASCII)
_FILES_TRIED = 6
_NAMES_TRIED = 12
_FILES_UNTIL_NEW_NAMES = 20
_LARGEST_FILE_TRIED = 200_000


@dataclass(frozen=True, slots=True)
class Example:
    query: str
    meaning: str


_kept: BoundedCache[list[Example]] = BoundedCache(256, lambda _: 1)


def example_queries(index: Index, updated: float | None) -> list[Example]:
    """`updated` is the time of the index's last change, which makes the cached answer stale."""

    def tried() -> list[Example]:
        # Choosing names takes many searches, so it is done again only when the tree's size has changed.
        rough_size = index.status().files // _FILES_UNTIL_NEW_NAMES
        candidates = _kept.get((index.cache_key, "names", rough_size), lambda: _candidates(index))
        return [example for example in candidates if _files_matching(index, example.query)]

    return _kept.get((index.cache_key, "tried", updated), tried)


def _candidates(index: Index) -> list[Example]:
    files = _central_files(index)
    symbols = [symbol for file in files for symbol in index.outline(file.path, limit=200).symbols]
    examples = []
    if name := _most_used(index, symbols, ("function", "method"), _COMPOUND_NAME):
        *_, last_part = _NAME_PART.finditer(name)
        examples += [
            Example(name, "A word. Its definition comes first."),
            Example(f"call:{name}", "Where it is called"),
            Example(f"*{last_part[0]}*", "Any word that holds these letters"),
            Example(f"/{name[: last_part.start()]}\\w+\\(/", "A regular expression"),
        ]
    if name := _most_used(index, symbols, ("class", "struct", "trait", "enum"), _PLAIN_NAME):
        examples.append(Example(f"def:{name}", "Where a type is defined"))
    if files:
        examples.append(
            Example(f"TODO in:comment lang:{files[0].languages[0]}", "Only comments, in one language")
        )
        if _PLAIN_PATH.fullmatch(folder := "/".join(files[0].path.split("/")[:-1][:2])):
            examples.append(Example(f"kind:struct path:{folder}/", "Every struct in a folder"))
    if {"cuda", "hip"} & index.status().languages.keys():
        examples.append(Example("kind:kernel", "Every GPU kernel"))
        examples.append(Example("include only:USE_ROCM", "Only code that needs a macro to be defined"))
    return examples


def _most_used(
    index: Index, symbols: list[Symbol], kinds: tuple[str, ...], shape: re.Pattern[str]
) -> str | None:
    names = [one.name for one in symbols if one.kind in kinds and shape.fullmatch(one.name)]
    distinct = list(dict.fromkeys(names))
    tried = distinct[:: len(distinct) // _NAMES_TRIED + 1]
    return max(tried, key=lambda name: _files_matching(index, name), default=None)


def _central_files(index: Index) -> list[FolderEntry]:
    """Some files of code, met while always descending into `include` or else the fullest folder."""
    files: list[FolderEntry] = []
    folder: str | None = ""
    while folder is not None and len(files) < 100 * _FILES_TRIED:
        entries = [entry for entry in index.folder(folder).entries if _holds_code(entry)]
        files += [entry for entry in entries if not entry.is_folder and entry.size <= _LARGEST_FILE_TRIED]
        below = [entry for entry in entries if entry.is_folder]
        best = max(below, key=_promise, default=None)
        folder = best.path if best else None
    # What a header declares is used elsewhere.
    files.sort(key=lambda file: (file.name.endswith((".h", ".hpp")), _promise(file)), reverse=True)
    return files[:_FILES_TRIED]


def _holds_code(entry: FolderEntry) -> bool:
    return any(name in LANGUAGES and LANGUAGES[name].family for name in entry.languages)


def _promise(entry: FolderEntry) -> tuple[bool, bool, bool, int, int]:
    """Files count before lines, of which generated tables have the most."""
    row = LANGUAGES.get(entry.languages[0])
    is_c_family = row is not None and row.family == "c"
    return not _SIDE_FOLDER.search(entry.name), is_c_family, entry.name == "include", entry.files, entry.lines


def _files_matching(index: Index, query: str) -> int:
    try:
        return index.search(query, limit=1, lines=0).total_files
    except XrefError:
        return 0
