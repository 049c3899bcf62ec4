"""How C spells what another language declares. To join a language, mark its declarations and add a row."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from xref.model.facts import Decl

OPTION_PREFIX, _MODULE_SUFFIX = "CONFIG_", "_MODULE"
UNDERSCORED = "underscored"
"""The specifier of a label whose first underscore the platform may have added."""


class Spellings(NamedTuple):
    in_c: Callable[[Decl], Iterable[str]]
    """How C may spell a joined declaration."""
    declared_as: Callable[[str], Iterable[str]]
    """The reverse: further names under which what C spells so may be declared. It may give too many."""
    at_home: Callable[[Decl], Iterable[str]] = lambda decl: ()
    """Further names that the language itself has for it."""


def _label_in_c(label: Decl) -> Iterable[str]:
    return (label.name, label.name[1:]) if UNDERSCORED in label.specifiers else (label.name,)


def _option_in_c(option: Decl) -> Iterable[str]:
    macro = OPTION_PREFIX + option.name if option.kind == "option" else option.name
    return macro, macro + _MODULE_SUFFIX


def _option_behind(name: str) -> Iterable[str]:
    is_module = name.startswith(OPTION_PREFIX) and name.endswith(_MODULE_SUFFIX)
    return [name.removesuffix(_MODULE_SUFFIX)] if is_module else ()


SPELLINGS = {
    "asm": Spellings(_label_in_c, lambda name: ["_" + name]),
    "kconfig": Spellings(_option_in_c, _option_behind, lambda decl: [decl.name.removeprefix(OPTION_PREFIX)]),
}
"""By language. Without a row, both sides spell a name alike."""


def spellings_in_c(language: str, decl: Decl) -> Iterable[str]:
    return SPELLINGS[language].in_c(decl) if language in SPELLINGS else (decl.name,)


def other_declared_names(name: str) -> Iterable[str]:
    return (other for row in SPELLINGS.values() for other in row.declared_as(name))
