"""From what a user asks about, a place or a written name, to the symbol meant."""

from __future__ import annotations

import re

from xref.budget import PAGE_SECONDS, Budget
from xref.declarations.usage import Usage
from xref.errors import BadInput
from xref.languages.binding import Binding, distinct
from xref.languages.joined.generated import is_stand_in
from xref.languages.qualifiers import OPERATOR_WORD, is_named, split_name
from xref.model.facts import Located
from xref.model.languages import LANGUAGES, family_of, has_grammar, separator_of
from xref.model.symbols import Target
from xref.navigate.navigator import Navigator, Subject, is_constructor, is_offered, is_one_symbol
from xref.navigate.nearness import likeliest_first

MAX_NAME_LENGTH = 2000
_SELECTOR = re.compile(
    r"(?:(?P<side>[-+])?\[(?P<class>\w+)(?:\(\w*\))? |(?P<owner>\w+)::)?(?P<selector>\w[\w:]*)\]?"
)


def find_subject(navigator: Navigator, target: Target) -> Subject | None:
    """None where a place holds no name."""
    return _named(navigator, target) if isinstance(target, str) else navigator.pointed_at(target)


def _named(navigator: Navigator, written: str) -> Subject:
    written = written.strip()
    if not written:
        raise BadInput("the name is empty; give one such as `resize` or `Tensor::resize`")
    if len(written) > MAX_NAME_LENGTH:
        raise BadInput(f"the name is longer than {MAX_NAME_LENGTH} characters; give one symbol's name")
    if written.endswith((":", "]")) and (selected := _selected(navigator, written)):
        return selected
    if "." in written:
        from xref.navigate.chain.entries import python_name

        if meant := python_name(navigator.workspace, written):
            return meant
    qualifier, name = split_name(written)
    # Some names hold a separator, as the overloads in a YAML table do.
    if name != written and navigator.workspace.symbols(written):
        qualifier, name = "", written
    offered = [located for located in navigator.workspace.symbols(name) if is_offered(located.decl)]
    if not offered and name != name.lower():
        offered = [
            one for one in navigator.workspace.symbols(name.lower()) if LANGUAGES[one.language].ignores_case
        ]
        offered = [one for one in offered if one.decl.is_symbol]
        qualifier, name = (qualifier.lower(), name.lower()) if offered else (qualifier, name)
    if not any(one.decl.role == "definition" for one in offered):
        offered += [one for one in navigator.workspace.joined(name) if one.decl.name != name]
    found = [located for located in offered if is_named(located, qualifier)]
    if "<" in OPERATOR_WORD.split(written)[0] and (special := _specialised(navigator, written, found)):
        return Subject(name, special, qualifier=qualifier or found[0].decl.container)
    found = found or _inherited(navigator, qualifier, name, offered)
    if not found and qualifier != "std":
        # A table's entry has no container: the code that is generated from it has.
        entries = [located for located in offered if not has_grammar(family_of(located.language))]
        return Subject(name, Binding(likeliest_first(navigator.workspace, "", entries)), qualifier=qualifier)
    # `a.b` rather means Python's, and `a::b` rather C++'s.
    found = [located for located in found if separator_of(located.language) in written] or found
    found = [located for located in found if located.decl.kind != "impl"] or found
    spots = {(one.path, one.decl.offset) for one in found if not is_stand_in(one)}
    found = [one for one in found if not is_stand_in(one) or (one.path, one.decl.offset) not in spots]
    found = likeliest_first(navigator.workspace, "", found)
    found = _most_used_first(navigator, found)
    return Subject(name, Binding(found, is_one_symbol(found)), qualifier=qualifier)


def _selected(navigator: Navigator, written: str) -> Subject | None:
    """Objective-C's `scale:by:`, `Box::scale:by:` or `-[Box scale:by:]`."""
    if (parts := _SELECTOR.fullmatch(written)) is None:
        return None
    owner, name = parts["class"] or parts["owner"] or "", parts["selector"].partition(":")[0]
    found = [
        one
        for one in navigator.workspace.symbols(name)
        if one.decl.selector == parts["selector"] and is_named(one, owner)
        if not parts["side"] or (parts["side"] == "+") == ("static" in one.decl.specifiers)
    ]
    if not found:
        return None
    found = likeliest_first(navigator.workspace, "", found)
    # With a language, it is not taken for every method whose selector starts with that word.
    is_one = len({one.decl.container for one in found}) == 1
    return Subject(name, Binding(found, is_one), "objc" if is_one else "")


def _most_used_first(navigator: Navigator, found: list[Located]) -> list[Located]:
    """Declarations still follow definitions, and constructors their class."""
    usage = Usage(navigator.workspace.snapshot, found if len(found) > 1 else ())

    def order(located: Located) -> tuple[float, ...]:
        decl = located.decl
        return (
            not decl.is_symbol,
            is_constructor(located),
            decl.role != "definition",
            -usage.weight(located),
        )

    return sorted(found, key=order)


def _specialised(navigator: Navigator, written: str, namesakes: list[Located]) -> Binding | None:
    """What a name with template arguments means, where those choose among specialisations."""
    from xref.languages.cfamily.meaning.explaining import specialisations_named

    family = [one for one in namesakes if family_of(one.language) == "c" and one.decl.is_symbol]
    if not any(one.decl.pattern or one.decl.shown_container for one in family):
        return None
    return specialisations_named(navigator.cfamily, written, likeliest_first(navigator.workspace, "", family))


def _inherited(navigator: Navigator, qualifier: str, name: str, namesakes: list[Located]) -> list[Located]:
    """The member that each class called `qualifier` gets from the nearest base that has one."""
    if not qualifier.strip(":") or not any(located.decl.container for located in namesakes):
        return []
    from xref.navigate.hierarchy import Hierarchy  # A jump seldom needs it.

    outer, owner = split_name(qualifier)
    classes = [one for one in navigator.workspace.symbols(owner, major=True) if one.decl.bases]
    hierarchy = Hierarchy(navigator, Budget(PAGE_SECONDS))
    return distinct(
        member for one in classes if is_named(one, outer) for member in hierarchy.inherited(one, name)
    )
