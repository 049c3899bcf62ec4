"""What the names of one file mean, with no position of any other file in it.

A declaration is named by its id: see `xref.declarations.marks`. These structs are stored by position.
"""

from enum import IntEnum

from msgspec import Struct

ROLES = ("definition", "declaration", "call", "write", "address", "launch", "register", "use")
CALL_ROLES = frozenset({"call", "launch"})
STORED, FILLED = "stored", "filled"
"""The roles of the function and of the slot in a `Store`."""


class Way(IntEnum):
    SPELLED = 0
    QUALIFIED = 1
    """As in `Base::run()`, which calls that very method, even a virtual one."""
    IMPLIED = 2
    """An operator, constructor or destructor that runs where its name is not written."""
    SHADOWED = 3
    """Implied, where the same name is written for something else: the constructor in `Box(1)`."""


class Meaning(Struct, array_like=True, frozen=True, omit_defaults=True, gc=False):
    """A `Binding` by ids. Certain of nothing lies outside the tree."""

    meant: tuple[str, ...] = ()
    is_certain: bool = False
    scope: str | None = None
    """The container of all that is meant; None if they differ in it."""
    qualifier: str = ""
    """The word before `::`, where the name is not known to be the tree's."""
    declared: str = ""
    """The name of what is meant, if it is spelled otherwise here, as after `import a as b`."""
    template: tuple[str, ...] = ()
    """Whichever specialisation is meant, this is sure to be named."""
    specialisations: tuple[str, ...] = ()
    """Those of a template that is meant, which its arguments do not rule out."""
    is_unread: bool = False
    """It stands in a file that could not be parsed, and may mean any symbol of its name."""


class Link(Struct, frozen=True, gc=False):
    """One use or declaration of a name that is no local."""

    offset: int
    name: str
    role: str
    way: Way
    meaning: Meaning

    @property
    def is_implied(self) -> bool:
        return self.way >= Way.IMPLIED


class Store(Struct, array_like=True, frozen=True, gc=False):
    """A function that is put in a field or variable, or registered under a name."""

    offset: int
    slot_name: str
    slot: Meaning | None
    """None for a registration."""
    function_name: str
    function: Meaning
