"""Cross-reference code search for large C++ and CUDA trees.

    index = xref.Index("my-tree/.xref")
    for file in index.search("contiguous").files: ...
    index.definition(xref.Place("ops/norm.cu", line=12, column=8))

The names exported here are the public API. Everything else in the package is internal.
"""

import importlib
from typing import TYPE_CHECKING

from xref.errors import BadInput, NotFound, TooLarge, Unauthorized, Unavailable, XrefError

if TYPE_CHECKING:
    from xref.facade.index import Index
    from xref.model.files import FileInfo, Status
    from xref.model.search import FileHits, Hit, Scope, SearchResult
    from xref.model.symbols import Call, Definition, Launch, Place, Reference, Symbol
    from xref.remote import RemoteIndex

__all__ = [
    "BadInput",
    "Call",
    "Definition",
    "FileHits",
    "FileInfo",
    "Hit",
    "Index",
    "Launch",
    "NotFound",
    "Place",
    "Reference",
    "RemoteIndex",
    "Scope",
    "SearchResult",
    "Status",
    "Symbol",
    "TooLarge",
    "Unauthorized",
    "Unavailable",
    "XrefError",
]

_HOMES = ("model.search", "model.symbols", "model.files", "facade.index", "remote")


def __getattr__(name: str) -> object:
    # Loaded on first use, because every command and every indexing worker imports this package.
    if name in __all__:
        for home in _HOMES:
            if found := getattr(importlib.import_module(f"xref.{home}"), name, None):
                return found
    raise AttributeError(f"module 'xref' has no attribute {name!r}")
