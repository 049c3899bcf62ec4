"""Ids of declarations, and the marks by which the index finds their uses.

An id is a hash of what tells a declaration from all others, and never of a position. Where a name may mean
too many declarations to list, a broad id stands for all of their kind. A mark is an id behind a short hash of
the name as spelled, so that one prefix finds all that concerns a name.
"""

from base64 import b64encode
from collections.abc import Collection, Sequence
from functools import lru_cache

from xref.languages.binding import Binding, is_visible
from xref.model.facts import TYPE_KINDS, Located
from xref.model.languages import family_of, has_grammar
from xref.model.links import Link, Meaning, Way
from xref.store.links import MARK_LENGTH, Marks, short_hash

_PREFIX_LENGTH = 3
_ID_LENGTH = MARK_LENGTH - _PREFIX_LENGTH
_BROAD = "-"
_MOST_IDS = 16
_MOST_PREFIXES = 8

UNKNOWN, OUTSIDE, UNDECIDED = "unknown", "outside", "undecided"
"""How a name stands that is not known to mean one symbol of the tree."""
UNREAD = "unread"
"""Stands for the family of every file that is not parsed."""


@lru_cache(100_000)
def _hash(*parts: object) -> str:
    from hashlib import blake2b  # It loads OpenSSL, which most searches have no use for.

    return b64encode(blake2b(repr(parts).encode(), digest_size=6).digest()).decode()[:_ID_LENGTH]


def _broad(*parts: object) -> str:
    return _BROAD + _hash(*parts)[1:]


def is_broad(declaration_id: str) -> bool:
    return declaration_id.startswith(_BROAD)


def id_of(located: Located) -> str:
    decl = located.decl
    if decl.kind == "namespace" and decl.is_symbol and family_of(located.language) == "c":
        return _hash(decl.name, decl.container)  # All its openings are one symbol.
    if "open" in decl.specifiers:
        return _hash(located.language, decl.name, decl.container)
    return _hash(located.path, *decl.identity, decl.repeat)


def _shape(located: Located) -> tuple[object, ...]:
    decl = located.decl
    arity = None if decl.params is None else len(decl.params)
    return decl.name, family_of(located.language), decl.kind, arity, bool(decl.pattern)


def _id_in_container(located: Located) -> str:
    return _broad(*_shape(located), located.decl.container)


def _id_of_shape(located: Located) -> str:
    return _broad(*_shape(located), is_visible(located, ""))


def ids_standing_for(located: Located) -> tuple[str, str, str]:
    return id_of(located), _id_in_container(located), _id_of_shape(located)


def _few_ids(found: Sequence[Located], path: str) -> tuple[str, ...]:
    """The narrowest ids that are few enough. Those of the user's own file are always exact."""
    if len(found) <= _MOST_IDS:
        return tuple(dict.fromkeys(map(id_of, found)))
    foreign = [one for one in found if one.path != path]
    are_few = len({one.decl.container for one in foreign}) <= _MOST_IDS
    broad = sorted(set(map(_id_in_container if are_few else _id_of_shape, foreign)))
    return tuple(dict.fromkeys([id_of(found[0]), *(id_of(one) for one in found if one.path == path), *broad]))


def needs_no_link(located: Located) -> bool:
    """Whether the link at a declaration is left out if it means only that. Who asks for it has it in hand."""
    decl = located.decl
    return decl.is_symbol and decl.end > 0 and decl.kind != "namespace"


def own_link(located: Located) -> Link:
    decl = located.decl
    return Link(
        decl.offset, decl.name, decl.role, Way.SPELLED, Meaning((id_of(located),), True, decl.container)
    )


def meaning_of(binding: Binding, name: str, path: str, qualifier: str = "") -> Meaning:
    """For a name as the file at `path` spells it."""
    found = binding.found
    if not found:
        return Meaning((), binding.certain, None, qualifier)
    first = found[0].decl
    scope = first.container if all(one.decl.container == first.container for one in found) else None
    declared = "" if first.name == name else first.name
    special = [one for one in binding.runners_up if one.decl.pattern and one.decl.kind in TYPE_KINDS]
    others = _few_ids(special, path) if special else ()
    if binding.certain:
        return Meaning(tuple(dict.fromkeys(map(id_of, found))), True, scope, "", declared, (), others)
    return Meaning(_few_ids(found, path), False, scope, qualifier, declared, _template_among(found), others)


def _template_among(found: Sequence[Located]) -> tuple[str, ...]:
    general = [one for one in found if not one.decl.pattern]
    is_family = len(general) < len(found) and all(one.decl.kind in TYPE_KINDS for one in found)
    is_one = len({one.decl.container for one in found}) == 1
    is_one &= sum(one.decl.role == "definition" for one in general) <= 1
    return tuple(map(id_of, general)) if is_family and is_one else ()


@lru_cache(100_000)
def prefix_of(name: str) -> str:
    return short_hash(name, _PREFIX_LENGTH)


def scope_mark(name: str, container: str) -> str:
    """For uses that are sure to mean some `container::name`, but not which."""
    return prefix_of(name) + _broad(name, container)


def open_mark(name: str, family: str, state: str) -> str:
    return prefix_of(name) + _broad(name, family, state)


def qualifier_mark(name: str, family: str, qualifier: str) -> str:
    return prefix_of(name) + _broad(name, family, "after", qualifier)


def marks_of(name: str, meaning: Meaning, family: str) -> Marks:
    prefix, family = prefix_of(name), family if has_grammar(family) and not meaning.is_unread else UNREAD
    marks = dict.fromkeys((prefix + each for each in meaning.specialisations), False)
    marks.update((prefix + each, meaning.is_certain) for each in meaning.meant)
    if not (meaning.meant and meaning.is_certain):
        marks.update((prefix + each, True) for each in meaning.template)
        state = UNDECIDED if meaning.meant else OUTSIDE if meaning.is_certain else UNKNOWN
        marks[open_mark(name, family, state)] = False
        if meaning.scope is not None and not meaning.declared:
            marks[scope_mark(name, meaning.scope)] = True
        if meaning.qualifier:
            marks[qualifier_mark(name, family, meaning.qualifier)] = False
    return tuple(sorted(marks.items()))


def prefixes_covering(marks: Collection[str]) -> set[str]:
    """Few prefixes, which find these marks and not many more."""
    by_name: dict[str, set[str]] = {}
    for mark in marks:
        name, rest = mark[:_PREFIX_LENGTH], mark[_PREFIX_LENGTH:]
        by_name.setdefault(name, set()).add(name + _BROAD if rest.startswith(_BROAD) else mark)
    return {each for name, own in by_name.items() for each in (own if len(own) <= _MOST_PREFIXES else [name])}
