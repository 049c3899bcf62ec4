"""Where a function runs: its CUDA execution space, also where a macro supplies it.

A declaration keeps only the names of its specifiers, since a file's facts may not depend on other files.
What a name such as `HOST_DEVICE` stands for is looked up here.
"""

import os.path
import re
from collections.abc import Iterable

from xref.cache import BoundedCache
from xref.languages.lexical import mask
from xref.model.facts import FUNCTION_KINDS, Located
from xref.store.snapshot import Snapshot

_DEVICE_MEMORY = frozenset({"__constant__", "__shared__", "__managed__"})
_QUALIFIERS = frozenset({"__global__", "__device__", "__host__"}) | _DEVICE_MEMORY
_KEYWORDS = frozenset(
    {"static", "inline", "const", "constexpr", "extern", "virtual", "override", "final", "explicit"}
    | {"friend", "noexcept", "volatile", "internal", "void", "__attribute__", "__forceinline__"}
)
_WORD = re.compile(r"[A-Za-z_]\w*")
_LONGEST_MACRO = 1024
_MOST_DEFINITIONS = 64
_DEEPEST = 4

_Bodies = dict[str, frozenset[str]]
"""For each file that defines a macro, the words in its definitions there."""


def execution_space(snapshot: Snapshot, located: Located) -> str | None:
    """`global`, `device`, `host` or `host_device`; None where the declaration does not say."""
    decl = located.decl
    if not decl.specifiers or not (decl.kind in FUNCTION_KINDS or decl.kind in ("variable", "local")):
        return None
    found = _qualifiers(snapshot, decl.specifiers, located.path, _DEEPEST)
    if "__global__" in found:
        return "global"
    if "__device__" in found or found & _DEVICE_MEMORY:
        return "host_device" if "__host__" in found else "device"
    return "host" if found else None


def _qualifiers(snapshot: Snapshot, words: Iterable[str], path: str, depth: int) -> frozenset[str]:
    found: set[str] = set()
    for word in words:
        if word in _QUALIFIERS:
            found.add(word)
        elif word == "__kernel":  # OpenCL's, in a macro.
            found.add("__global__")
        elif depth and word not in _KEYWORDS:
            found |= _expand(snapshot, word, path, depth - 1)
    return frozenset(found)


def _expand(snapshot: Snapshot, macro: str, path: str, depth: int) -> frozenset[str]:
    """The qualifiers that a macro gives in a file, going by the definitions nearest to that file."""

    def compute() -> frozenset[str]:
        nearness = {home: _nearness(home, path) for home in bodies}
        best = max(nearness.values())
        nearest = (home for home in bodies if nearness[home] == best)
        return frozenset().union(*(_qualifiers(snapshot, bodies[home], home, depth) for home in nearest))

    bodies = _bodies(snapshot, macro)
    if not bodies:
        return frozenset()
    expansions: BoundedCache[frozenset[str]] = snapshot.memo(
        "macro qualifiers", lambda: BoundedCache(20_000, lambda _: 1)
    )
    return expansions.get((macro, path if len(bodies) > 1 else "", depth), compute)


def _nearness(home: str, path: str) -> int:
    return len(path) if home == path else os.path.commonprefix([home, path]).count("/")


def _bodies(snapshot: Snapshot, macro: str) -> _Bodies:
    cache: BoundedCache[_Bodies] = snapshot.memo(
        "macro bodies", lambda: BoundedCache(20_000, lambda bodies: len(bodies) + 1)
    )
    return cache.get(macro, lambda: _read_bodies(snapshot, macro))


def _read_bodies(snapshot: Snapshot, macro: str) -> _Bodies:
    """A file's `#if` alternatives are joined, so the CUDA one wins over its empty twin for the host."""
    bodies: _Bodies = {}
    macros = [found for found in snapshot.symbols(macro) if found.decl.kind == "macro"]
    for found in macros[:_MOST_DEFINITIONS]:
        bodies[found.path] = bodies.get(found.path, frozenset()) | _body_words(snapshot, found)
    return bodies


def _body_words(snapshot: Snapshot, macro: Located) -> frozenset[str]:
    """The words of a macro that could be a list of specifiers."""
    decl = macro.decl
    chunks = (
        snapshot.chunks_between(macro.key, decl.offset, decl.end)
        if decl.end - decl.offset <= _LONGEST_MACRO
        else []
    )
    if not chunks:
        return frozenset()
    text, base = b"".join(chunk.text for chunk in chunks), chunks[0].start
    body = mask(text[decl.offset - base : decl.end - base], "cpp").decode(errors="replace")
    if "{" in body or ";" in body:
        return frozenset()
    return frozenset(_WORD.findall(body)) - {decl.name}
