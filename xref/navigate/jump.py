"""Where a jump leads, in the order in which to offer it."""

import re

from xref.languages.binding import Site, distinct, site_of
from xref.languages.conditions import agreement, condition_at, failing_terms
from xref.languages.joined.generated import is_stand_in
from xref.languages.source import Source
from xref.model.facts import FUNCTION_KINDS, TYPE_KINDS, Located
from xref.model.languages import family_of
from xref.model.symbols import Place, Target
from xref.navigate.counterparts import counterparts
from xref.navigate.navigator import Navigator, Subject
from xref.navigate.nearness import nearest_first
from xref.navigate.present import Presenter
from xref.navigate.targets import find_subject

_MOST_ALTERNATIVES = 24
_STUB_BYTES = 28
_CPP: dict[str, str | None] = {"__cplusplus": "201703"}
_PREDEFINED = {"cpp": _CPP, "cuda": _CPP | {"__CUDACC__": "1"}, "hip": _CPP | {"__HIPCC__": "1"}}
_PAIRED_KINDS = FUNCTION_KINDS | {"variable", "field"}
_CONSTRUCTING_KINDS = TYPE_KINDS | {"local"}
"""A jump from `Box` in `Box(1)`, or from `b` in `Box b(1)`, offers the constructor too."""
_REGISTERED_KINDS = ("function", "variable")


def destinations(navigator: Navigator, target: Target) -> list[tuple[Located, bool]]:
    """Each declaration to offer, and whether it is sure to be the symbol meant."""
    subject = find_subject(navigator, target)
    if subject is None:
        return []
    binding, source = subject.binding, subject.source
    made = None
    if source is not None and subject.span is not None and family_of(source.language) == "c":
        is_undecided = not binding.certain and all(family_of(one.language) == "c" for one in binding.found)
        if is_undecided and binding.found and source.masked[subject.span[0]] != ord(" "):
            binding = navigator.cfamily.likeliest_first(source, *subject.span, binding)
        if binding.found and binding.found[0].decl.kind in _CONSTRUCTING_KINDS:
            made = navigator.cfamily.implied_at(source, subject.span[0])
    found = list(binding.found)
    if isinstance(target, Place) and subject.source and len(found) > 1:
        if binding.certain:
            found = _away_from(target, _by_condition(navigator, subject.source, target, found))
        elif found[0].decl.kind == "macro":
            found = _by_condition(navigator, subject.source, target, found)
    offered = _across_languages(navigator, target, found, binding.certain)
    offered += [(located, made.certain) for located in made.found] if made else []
    offered += [(located, binding.certain) for located in _registrations(navigator, subject)]
    offered += [(located, binding.certain) for located in _implementation(navigator, found)]
    return offered + [(located, False) for located in binding.runners_up]


def _across_languages(
    navigator: Navigator, target: Target, found: list[Located], certain: bool
) -> list[tuple[Located, bool]]:
    """With what other languages declare of the symbol. A stand-in gives way to what it is made from."""
    offered: list[tuple[Located, bool]] = []
    for one in [] if certain else found:
        meant = (
            [join.located for join in counterparts(navigator.workspace, [one])] if is_stand_in(one) else []
        )
        offered.append((meant[0] if meant else one, False))
    offered = offered or [(one, True) for one in found]
    joins = counterparts(navigator.workspace, found[:_MOST_ALTERNATIVES])
    if not joins:
        return offered
    offered += [(one, certain and is_sure) for one, is_sure in joins]
    first: dict[Site, tuple[Located, bool]] = {}
    for one, is_sure in offered:
        if not is_stand_in(one):
            first.setdefault(site_of(one), (one, is_sure))
    if not certain:
        return list(first.values())
    every = sorted((one for one, _ in first.values()), key=lambda one: one.decl.role != "definition")
    return [
        first[site_of(one)] for one in (_away_from(target, every) if isinstance(target, Place) else every)
    ]


def _by_condition(navigator: Navigator, source: Source, place: Place, found: list[Located]) -> list[Located]:
    """Orders the `#if` alternatives in one file: by agreement with the condition at the cursor; then those
    that say something before stubs; then the one nearest to a build with nothing defined."""
    rivals = [one for one in found if one.path == found[0].path and one.decl.role == found[0].decl.role]
    if not 1 < len(rivals) <= _MOST_ALTERNATIVES or found[0].decl.kind == "namespace":
        return found
    in_force = condition_at(source.facts.conditions, source.offset_of(place.line, place.column))
    presenter = Presenter(navigator.workspace)
    longest = max(map(_body_size, rivals))

    def order(located: Located) -> tuple[int, bool, int]:
        condition = presenter.condition(located)
        agrees = agreement(in_force, condition) if in_force and condition else 0
        is_stub = _body_size(located) < _STUB_BYTES and 2 * _body_size(located) < longest
        return -agrees, is_stub, _switches_needed(condition, source.language)

    return sorted(rivals, key=order) + [one for one in found if one not in rivals]


def _body_size(located: Located) -> int:
    """For a variable, only whether it has an initialiser; a plain macro is as good as any other."""
    decl = located.decl
    after_name = decl.end - decl.offset - len(decl.name)
    if decl.kind == "variable":
        return _STUB_BYTES if after_name > len("[];") else 0
    if decl.kind == "macro" and decl.params is None:
        return _STUB_BYTES
    return decl.end - decl.head_end if decl.kind in FUNCTION_KINDS else after_name


def _switches_needed(condition: str | None, language: str) -> int:
    macros: dict[str, str | None] = dict.fromkeys(re.findall(r"[A-Za-z_]\w*", condition or ""))
    return failing_terms(condition, macros | _PREDEFINED.get(language, {}))


def _away_from(place: Place, found: list[Located]) -> list[Located]:
    """A jump from a definition leads to its declarations."""
    declarations = [one for one in found if one.decl.role == "declaration" and one.decl.kind in _PAIRED_KINDS]
    for located in found if declarations else ():
        decl = located.decl
        is_here = located.path == place.path and decl.line == place.line
        if is_here and decl.role == "definition" and 0 <= place.column - decl.column <= len(decl.name):
            return distinct([*declarations, located, *found])
    return found


def _implementation(navigator: Navigator, found: list[Located]) -> list[Located]:
    """The `@implementation` of an Objective-C class."""
    if len(found) != 1 or found[0].language != "objc" or found[0].decl.kind != "class":
        return []
    blocks = [
        one
        for one in navigator.workspace.symbols(found[0].decl.name, [""])
        if one.language == "objc" and one.decl.kind == "impl" and "category" not in one.decl.specifiers
    ]
    return nearest_first(navigator.workspace, found[0].path, blocks)[:1]


def _registrations(navigator: Navigator, subject: Subject) -> list[Located]:
    found, source = subject.binding.found, subject.source
    if source is None or not found or found[0].decl.kind not in _REGISTERED_KINDS:
        return []
    if family_of(found[0].language) == "c" and "internal" in found[0].decl.specifiers:
        return []
    offered = set(map(site_of, found))
    registrations = [
        located
        for located in navigator.workspace.symbols(subject.name)
        if located.decl.role == "register" and site_of(located) not in offered
    ]
    return nearest_first(navigator.workspace, source.path, registrations)
