"""Where a jump leads, in the order in which to offer it."""

from xref.model.symbols import Place, Target
from xref.navigate.binding import site_of
from xref.navigate.navigator import Navigator, Subject
from xref.navigate.nearness import nearest_first
from xref.navigate.present import Presenter
from xref.navigate.workspace import family_of
from xref.store.records import Located
from xref.syntax.conditions import agreement, condition_at

_MOST_ALTERNATIVES = 12
_REGISTERED_KINDS = ("function", "variable")


def destinations(navigator: Navigator, target: Target) -> list[tuple[Located, bool]]:
    """Each declaration to offer, and whether it is sure to be the symbol meant."""
    subject = navigator.subject(target)
    if subject is None:
        return []
    binding = subject.binding
    found = list(binding.found)
    if isinstance(target, Place) and binding.certain and len(found) > 1:
        found = _away_from(target, _by_condition(navigator, subject, target, found))
    offered = [(located, binding.certain) for located in found]
    offered += [(located, binding.certain) for located in _registrations(navigator, subject)]
    return offered + [(located, False) for located in binding.runners_up]


def _by_condition(
    navigator: Navigator, subject: Subject, place: Place, found: list[Located]
) -> list[Located]:
    """Among `#if` alternatives, those that agree with the condition at the cursor come first."""
    source = subject.source
    if source is None or not source.facts.conditions or len(found) > _MOST_ALTERNATIVES:
        return found
    in_force = condition_at(source.facts.conditions, source.offset_of(place.line, place.column))
    if in_force is None:
        return found
    presenter = Presenter(navigator.workspace)

    def order(located: Located) -> tuple[bool, int]:
        condition = presenter.condition(located)
        return located.decl.role != "definition", -agreement(in_force, condition) if condition else 0

    return sorted(found, key=order)


def _away_from(place: Place, found: list[Located]) -> list[Located]:
    """A jump from a function's definition leads to its declaration."""
    for located in found:
        decl = located.decl
        is_here = located.path == place.path and decl.line == place.line
        if is_here and decl.role == "definition" and 0 <= place.column - decl.column <= len(decl.name):
            is_paired = decl.kind in ("function", "method", "variable", "field")
            declarations = [other for other in found if is_paired and other.decl.role == "declaration"]
            rest = [other for other in found if other is not located and other not in declarations]
            return [*declarations, located, *rest]
    return found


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
