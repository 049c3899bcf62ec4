"""Types, and the frames in which names are looked up."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from msgspec import Struct

from xref.languages.cfamily.trees.nodes import Local, Tree
from xref.languages.source import Source
from xref.model.facts import Decl, Located


class Kind:
    """Plain numbers, since looking up a member of an `Enum` is slow before Python 3.12."""

    BUILTIN = 0
    CLASS = 1
    ENUM = 2
    OUTSIDE = 3  # a type that the tree does not define, known only by its name and arguments
    FUNCTION = 4  # its one argument is what it returns
    VALUE = 5  # a constant, as a template's argument
    PACK = 6
    BRACES = 7  # a braced list, whose type depends on where it goes
    PARAMETER = 8  # a template's parameter, seen from inside that template
    VARIABLE = 9  # a template's parameter, while it is being deduced
    REST = 10  # any number of unknown arguments
    INVALID = 11  # substitution failed


NAMED, LVALUE, RVALUE = range(3)
"""Whether a type was named, or is that of an expression of one of the two categories."""


class Lazy:
    """A type that is worked out when first needed. One that needs itself is unknown."""

    __slots__ = ("_compute", "_value")

    def __init__(self, compute: Callable[[], Type | None] | None, value: Type | None = None) -> None:
        self._compute = compute
        self._value = value

    def get(self) -> Type | None:
        if compute := self._compute:
            self._compute = None
            self._value = compute()
        return self._value


def known(value: Type | None) -> Lazy:
    return Lazy(None, value)


@dataclass(slots=True, eq=False)
class Core:
    """A type without its qualifiers and marks."""

    kind: int
    name: str = ""
    arguments: Sequence[Lazy] | None = None
    decl: Located | None = None
    """Of a template, the primary one."""
    family: Sequence[Located] = ()
    """Every declaration of the class, its specialisations included."""
    outer: Body | None = None
    value: int | str | None = None
    """Of a constant: a number, or the name of an enumerator whose number is not written."""
    bodies: list[Body] | None = None
    completed: Sequence[Lazy] | None = None
    """The arguments, with the defaults added."""

    @property
    def last_name(self) -> str:
        return self.name.rpartition("::")[2]

    def argument(self, position: int) -> Type | None:
        given = self.arguments or ()
        return given[position].get() if position < len(given) else None


class Type(Struct, eq=False):
    core: Core
    pointers: int = 0
    const: bool = False
    """Of the core. Whether a pointer itself is constant is not kept."""
    reference: str = ""
    category: int = NAMED
    sure: bool = True
    """False if it rests on a choice that could not be made for certain."""

    def pointing(self, steps: int, category: int | None = None) -> Type:
        kept = self.category if category is None else category
        return Type(self.core, self.pointers + steps, self.const, "", kept, self.sure)

    def as_value(self, category: int) -> Type:
        return Type(self.core, self.pointers, self.const, "", category, self.sure)

    def as_result(self) -> Type:
        """The type of a call that returns this."""
        return self.as_value(LVALUE if self.reference == "&" else RVALUE)

    def with_const(self, const: bool) -> Type:
        if self.pointers or const == self.const:
            return self
        return Type(self.core, 0, const, self.reference, self.category, self.sure)

    def decayed(self) -> Type:
        return Type(self.core, self.pointers, self.const and bool(self.pointers), "", NAMED, self.sure)

    def provided(self, sure: bool) -> Type:
        if sure or not self.sure:
            return self
        return Type(self.core, self.pointers, self.const, self.reference, self.category, False)

    def is_object_of(self, *kinds: int) -> bool:
        return not self.pointers and self.core.kind in kinds


_builtins: dict[str, Type] = {}


def builtin(name: str) -> Type:
    if name not in _builtins:
        _builtins[name] = Type(Core(Kind.BUILTIN, name))
    return _builtins[name]


def constant(value: int | str, sure: bool = True) -> Type:
    return Type(Core(Kind.VALUE, value=value), sure=sure)


def outside(name: str, *arguments: Type | None) -> Type:
    return Type(Core(Kind.OUTSIDE, name, [known(one) for one in arguments] if arguments else None))


INVALID = Type(Core(Kind.INVALID))
REST = known(Type(Core(Kind.REST)))
BOOL, INT, SIZE = builtin("bool"), builtin("int"), builtin("unsigned long")


@dataclass(slots=True, eq=False)
class Frame:
    """A place from which names are looked up, and the arguments of the templates around it."""

    path: str
    is_c: bool
    namespace: str
    outer: Frame | None = None
    body: Body | None = None
    parameters: dict[str, Lazy] = field(default_factory=dict)
    source: Source | None = None
    """Only code that is read from its file has a source, a tree and locals. An item's types have none."""
    tree: Tree | None = None
    function: Decl | None = None
    offset: int = 0
    reach: int = 0
    """Where the outermost function, class or macro around the code starts."""
    in_macro: bool = False
    memo: dict[Any, Any] = field(default_factory=dict)

    def outwards(self) -> Iterator[Frame]:
        frame: Frame | None = self
        while frame is not None:
            yield frame
            frame = frame.outer

    def parameter(self, name: str) -> Lazy | None:
        return next((frame.parameters[name] for frame in self.outwards() if name in frame.parameters), None)

    @property
    def own_class(self) -> Body | None:
        return next((frame.body for frame in self.outwards() if frame.body), None)

    def nested(self, path: str, parameters: dict[str, Lazy]) -> Frame:
        return Frame(path, self.is_c, self.namespace, self, None, parameters)


@dataclass(slots=True, eq=False)
class Body:
    """The definition that a class has, given its arguments: the primary one, or a specialisation."""

    core: Core
    home: Located
    frame: Frame
    sure: bool = True
    bases: list[Type | None] | None = None
    constructors: list[tuple[list[Located], Body | None]] | None = None
    members: dict[tuple[str, int], Found | None] = field(default_factory=dict)


class Found(Struct, eq=False):
    """What a lookup came to. With nothing set, it is something outside the tree."""

    decls: Sequence[Located] = ()
    body: Body | None = None
    """The class whose members they are."""
    sure: bool = True
    more: Sequence[Found] = ()
    """Overloads that a `using` brings in from a base."""
    rivals: Sequence[Located] = ()
    """What the name means if another specialisation is the right one."""
    local: Local | None = None
    parameter: Lazy | None = None
    namespace: str | None = None
    owner: Type | None = None
    """The outside type of which it is a member."""
    outside_name: str = ""

    @property
    def is_outside(self) -> bool:
        return not self.decls and not self.local and not self.parameter and self.namespace is None


class Wanted:
    """What a lookup accepts."""

    ANYTHING = 0
    SCOPE = 1  # a type or a namespace
    TAG = 2
    MEMBER = 3  # what follows a dot
