"""What a file offers to the links of others, and which of their needs a change of it touches.

Positions and bodies are no part of an offer, so editing a function's body touches nothing.
"""

import posixpath
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from msgspec.msgpack import encode
from msgspec.structs import replace

from xref.languages.binding import is_header
from xref.languages.conditions import condition_at
from xref.languages.joined.spellings import spellings_in_c
from xref.languages.source import Source
from xref.model.facts import FUNCTION_KINDS, JOINED, Decl, FileFacts, Include
from xref.model.languages import LANGUAGES, family_of
from xref.navigate.links import needs
from xref.store import records
from xref.store.filters import Field
from xref.store.paths import under
from xref.store.records import Chunk, FileRecord
from xref.store.snapshot import Snapshot, key_in, of_kind
from xref.store.terms import has
from xref.symlinks import Symlinks

_OPENINGS_READ = 64
_MOST_INCLUDERS = 5000
_SHAPING = frozenset({"virtual", "anonymous"})
_RUN_BY_RESOLVER = frozenset({"constexpr", "consteval"})


class _Opening(NamedTuple):
    """Of a namespace. Thousands of files have the same."""

    name: str
    container: str
    specifiers: tuple[str, ...]
    in_header: bool


class Offer(NamedTuple):
    path: str
    family: str
    rank: tuple[int, str]
    """Its key and language, by which namesakes are ordered and seen."""
    hashes: dict[str, int]
    """Of the answer to each need."""
    order: list[tuple[str, int]]
    """The need and hash of each declaration."""
    openings: frozenset[_Opening]
    includes: tuple[tuple[str, bool], ...]


def offer_of_saved(snapshot: Snapshot, record: FileRecord) -> Offer:
    key = record.key
    includes = snapshot.includes(key_in([key])).get(record.path, [])
    return offer_of(record, snapshot.chunks([key])[key], snapshot.decls(key), includes)


def offer_of(
    record: FileRecord, chunks: Sequence[Chunk], decls: list[Decl], includes: list[Include]
) -> Offer:
    conditions = list({arm.start: arm for chunk in chunks for arm in chunk.conditions}.values())
    facts = FileFacts(decls=decls, conditions=conditions, includes=includes)
    return _offer(record.path, record.key, record.language, b"".join(chunk.text for chunk in chunks), facts)


def offer_of_unsaved(source: Source) -> Offer:
    return _offer(source.path, source.key, source.language, source.text, source.facts)


def _offer(path: str, key: int, language: str, text: bytes, facts: FileFacts) -> Offer:
    family, conditions = family_of(language), facts.conditions
    decls = sorted(facts.decls, key=lambda decl: (decl.offset, decl.name))
    parts: dict[str, list[object]] = defaultdict(list)
    order, openings = [], set()
    for decl in decls:
        if family == "c" and decl.kind == "namespace" and decl.is_symbol:
            openings.add(_Opening(decl.name, decl.container, decl.specifiers, is_header(path)))
            continue
        body = text[decl.offset : decl.end] if _is_read_whole(decl) else b""
        digest = hash((_without_positions(decl), condition_at(conditions, decl.offset), body))
        for need in _needs_answered(path, language, decl):
            parts[need].append(digest)
            order.append((need, digest))
    parts[needs.text(path)].append(hash(text))
    hashes = {need: hash(tuple(own)) for need, own in parts.items()}
    lines = tuple((include.target, include.angled) for include in facts.includes)
    return Offer(path, family, (key, language), hashes, order, frozenset(openings), lines)


def _without_positions(decl: Decl) -> bytes:
    parameters = tuple(replace(each, offset=0) for each in decl.template_params)
    places = dict.fromkeys(("line", "column", "end_line", "start", "head_end", "end"), 0)
    # A name that a macro makes stands where its declaration starts.
    return encode(replace(decl, offset=int(decl.offset == decl.start), template_params=parameters, **places))


def _is_read_whole(decl: Decl) -> bool:
    is_deduced = "auto" in decl.type or not _RUN_BY_RESOLVER.isdisjoint(decl.specifiers)
    return decl.kind == "macro" or (decl.kind in FUNCTION_KINDS and is_deduced)


def _needs_answered(path: str, language: str, decl: Decl) -> Iterator[str]:
    family = family_of(language)
    if decl.role == "native":
        yield from (needs.declarations("c", decl.name), needs.shape(decl.container))
        return
    if JOINED in decl.specifiers:
        yield from (needs.declarations("c", name) for name in spellings_in_c(language, decl))
    if family != "c":
        yield from (needs.declarations(family, decl.name), needs.outline(path))
        return
    if decl.name == "*" or decl.kind == "module":
        yield needs.head(path)
    if decl.name != "*":
        yield needs.declarations(family, decl.name)
    elif is_header(path):
        yield needs.directives_in(decl.container)
    is_data = decl.kind in ("field", "enumerator") and decl.is_symbol
    is_inherited = decl.role == "alias" and decl.name != "*"
    if (
        is_data
        or is_inherited
        or decl.name.startswith("operator ")
        or not _SHAPING.isdisjoint(decl.specifiers)
    ):
        yield needs.shape(decl.container)


Change = tuple[Offer | None, Offer | None]
"""A file before and after. None where it does not exist."""


def touched_by(snapshot: Snapshot, changes: Mapping[str, Change]) -> set[str]:
    """The needs whose answers may differ. Of the snapshot, only the other files are looked at."""
    touched: set[str] = set()
    openings: set[_Opening] = set()
    rewired: set[str] = set()
    for path, (old, new) in changes.items():
        offers = [offer for offer in (old, new) if offer]
        if old and new and old.rank == new.rank:
            touched.update(_differing(old, new))
            openings |= old.openings ^ new.openings
            lines = set(old.includes) ^ set(new.includes)
        else:
            touched.update(need for offer in offers for need in offer.hashes)
            touched.update(need for offer in offers for need in _places_of(snapshot, offer, changes))
            openings.update(opening for offer in offers for opening in offer.openings)
            lines = {(path, False), *(line for offer in offers for line in offer.includes)}
        touched.update(needs.includers(_file_name(target)) for target, _ in lines)
        rewired.update([path] if lines else ())
    new_names = (one.name for one in openings if not _is_opened_elsewhere(snapshot, one, changes))
    touched.update(needs.declarations("c", name) for name in new_names)
    return touched | _walks_through(snapshot, rewired)


def _differing(old: Offer, new: Offer) -> Iterator[str]:
    every = old.hashes.keys() | new.hashes.keys()
    kept = set(old.order) & set(new.order)
    # What is declared later is not seen, so a move may change what any of the file's names means.
    is_reordered = _firsts(old.order, kept) != _firsts(new.order, kept)
    return (need for need in every if is_reordered or old.hashes.get(need) != new.hashes.get(need))


def _firsts(order: list[tuple[str, int]], kept: Collection[tuple[str, int]]) -> list[tuple[str, int]]:
    return [one for one in dict.fromkeys(order) if one in kept]


def _places_of(snapshot: Snapshot, offer: Offer, changes: Collection[str]) -> Iterator[str]:
    """For a file that comes or goes: its name, and the folders that come or go with it."""
    languages = has(Field.LANGUAGE, *(name for name in LANGUAGES if family_of(name) == offer.family))
    place = offer.path
    while place and offer.family != "c":
        yield needs.stem(offer.family, place)
        place = posixpath.dirname(place)
        files = snapshot.count(of_kind(records.FILE, languages, under(place))) if place else 0
        if files > sum(path.startswith(place + "/") for path in changes):
            return


def _is_opened_elsewhere(snapshot: Snapshot, opening: _Opening, changes: Collection[str]) -> bool:
    """For every reader, so not in a closed project."""
    opens_one, closed = has(Field.SYMBOL_KIND, "namespace"), snapshot.meta.readers
    for limit in (_OPENINGS_READ, None):
        for one in snapshot.symbols(opening.name, opens_one, containers=[opening.container], limit=limit):
            is_opening = (
                one.decl.kind == "namespace" and one.decl.is_symbol and family_of(one.language) == "c"
            )
            is_seen = is_header(one.path) or not opening.in_header
            if (
                is_opening
                and is_seen
                and one.path not in changes
                and snapshot.project_of(one.path) not in closed
                and one.decl.specifiers == opening.specifiers
            ):
                return True
    return False


def _walks_through(snapshot: Snapshot, paths: set[str]) -> set[str]:
    """The walks that may come to one of these files. A line is taken to mean every file of its name."""
    reached, asked, names_of = set(paths), set[str](), Symlinks.of(snapshot).names_of
    while names := {name for path in reached for name in names_of(path)} - asked:
        asked |= names
        where = has(Field.INCLUDED, *names)
        if len(reached) + snapshot.count(where) > _MOST_INCLUDERS:
            return {needs.EVERY_WALK}
        reached.update(snapshot.includes(where))
    return set(map(needs.walk, reached))


def _file_name(path: str) -> str:
    return path.replace("\\", "/").rpartition("/")[2]
