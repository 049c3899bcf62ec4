"""The further names under which a symbol is used, as `CONFIG_SMP` is for the option `SMP`."""

from collections.abc import Iterator
from typing import NamedTuple

from xref.languages.binding import distinct
from xref.languages.cfamily.selectors import other_names
from xref.languages.joined.spellings import SPELLINGS
from xref.model.facts import JOINED, Located
from xref.model.languages import family_of
from xref.navigate.navigator import Subject
from xref.navigate.workspace import Workspace
from xref.store.filters import AllOf, Field
from xref.store.terms import has


class Spelling(NamedTuple):
    name: str
    found: list[Located]
    """The declarations that a use under this name may mean."""
    is_declared_twice: bool
    """One place declares both this name and the subject's, and is listed under that."""


def other_spellings(workspace: Workspace, subject: Subject) -> Iterator[Spelling]:
    found = list(subject.binding.found)
    names = dict.fromkeys(name for one in found for name in _names_of(workspace, one))
    names.pop(subject.name, None)
    places = {(one.path, one.decl.offset) for one in found if one.decl.name == subject.name}
    twins = [
        one for name in names for one in workspace.symbols(name) if (one.path, one.decl.offset) in places
    ]
    for name in [*names, subject.name] if twins else names:
        yield Spelling(name, distinct(found + twins), any(one.decl.name == name for one in twins))


def _names_of(workspace: Workspace, located: Located) -> Iterator[str]:
    decl = located.decl
    is_joined = JOINED in decl.specifiers or decl.kind == "option"
    if is_joined and (row := SPELLINGS.get(located.language)):
        yield from (decl.name, *row.in_c(decl), *row.at_home(decl))
    elif decl.selector:
        yield from other_names(decl)
    elif family_of(located.language) == "c" and decl.kind in ("function", "variable") and not decl.container:
        yield decl.name
        if workspace.snapshot.keys(AllOf((has(Field.CODE, "_" + decl.name), has(Field.LANGUAGE, "asm"))), 1):
            yield "_" + decl.name
