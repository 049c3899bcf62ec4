"""The names of Objective-C's members. Lookups need them too, and must not load the grammars for that."""

import re

from xref.model.facts import Decl

_match_prefixed = re.compile(r"(?:set|is|get|has)([A-Z]\w*)").fullmatch


def is_property(decl: Decl) -> bool:
    return decl.kind == "field" and bool(decl.selector)


def setter_of(name: str) -> str:
    """Its first word."""
    return f"set{name[:1].upper()}{name[1:]}"


def properties_behind(word: str) -> list[str]:
    """The names of the properties whose accessor may start with this word."""
    prefixed = _match_prefixed(word)
    rest = prefixed[1] if prefixed else word
    return list(dict.fromkeys([word, rest, rest[0].lower() + rest[1:]] if prefixed else [word]))


def other_names(member: Decl) -> list[str]:
    """Under which a property or an accessor is used."""
    if is_property(member):
        return [member.name, member.selector, setter_of(member.name), "_" + member.name]
    return properties_behind(member.name)
