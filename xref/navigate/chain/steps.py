"""The nodes and edges of the way to a kernel."""

from enum import Enum, auto
from typing import NamedTuple

from xref.languages.binding import Site, shown_name, site_of
from xref.model.facts import Located
from xref.model.languages import separator_of
from xref.model.symbols import Position

# What a step adds to the length of a path. The kernel at the end of the shortest is the likeliest.
CALL_COST = 1.0
DOUBT_COST = 1.0
OPERATOR_COST = 2.0
"""For an operator whose result is not just returned."""
METHOD_COST = 8.0
"""Further, for such an operator that is called as a method: those mostly move or convert data."""
PROLOGUE_COST = 6.0
OTHER_VENDOR_COST = 20.0

OTHER_DATA_DEPTH = 3
"""A back end for other data, such as sparse tensors, lies as many operators deep."""

UNKNOWN_KERNEL = "a launch of an unknown kernel"
LIBRARY = "a library outside the tree"
UNDEFINED = "no definition in the tree"
UNREGISTERED = "nothing in the tree is registered for it"
AMBIGUOUS = "too many functions have this name"
POINTER = "a call through a pointer"
HIDE_KERNELS = (UNKNOWN_KERNEL, LIBRARY, UNREGISTERED)
"""Of those reasons why a trail is lost, the ones that are all but sure to."""


class Slot(NamedTuple):
    """A name under which implementations are registered: an operator, a dispatch stub, a bound function."""

    name: str
    shown: str
    table: str = ""
    """The file of its entries, if it has any."""
    namespace: str = ""
    """If set, only registrations in this library of operators count."""


Node = Located | Slot


class Kind(Enum):
    CALL = auto()
    LAUNCH = auto()
    HANDOVER = auto()
    """A kernel is stored or passed on, presumably to be launched."""
    LOST = auto()


class Step(NamedTuple):
    position: Position
    callee: str
    target: Node | None
    is_sure: bool
    kind: Kind = Kind.CALL
    cost: float = CALL_COST
    depth: int = 0
    """How many operators deeper it leads."""
    reason: str = ""
    """For one that is lost."""
    is_of_parameter: bool = False
    """It is the launch of a parameter, which is no loss if a kernel was passed for that."""


def step_to(position: Position, target: Node, is_sure: bool, kind: Kind = Kind.CALL) -> Step:
    return Step(position, name_of(target), target, is_sure, kind, CALL_COST + DOUBT_COST * (not is_sure))


def lost(position: Position, callee: str, reason: str) -> Step:
    return Step(position, callee, None, True, Kind.LOST, reason=reason)


def identity(node: Node) -> Site | Slot:
    return node if isinstance(node, Slot) else site_of(node)


def name_of(node: Node) -> str:
    return node.shown if isinstance(node, Slot) else shown_name(node, separator_of(node.language))
