"""Types, and the frames in which names are looked up."""

from __future__ import annotations

import functools
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from typing import Any

from msgspec import Struct

from xref.languages.binding import site_of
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


_DEEPEST_KEY = 2
NAMED, LVALUE, RVALUE = range(3)
"""Whether a type was named, or is that of an expression of one of the two categories."""


class Lazy(Struct, eq=False):
    """A type that is worked out when first needed. One that needs itself must pass through `once`."""

    compute: Callable[[Any, Any], Type | None] | None
    first: Any = None
    second: Any = None
    """The arguments of `compute`."""
    value: Type | None = None

    def get(self) -> Type | None:
        if compute := self.compute:
            self.value = compute(self.first, self.second)
            self.compute = None
        return self.value


def known(value: Type | None) -> Lazy:
    return Lazy(None, None, None, value)


class Core(Struct, eq=False):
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
    is_own: bool = False
    """It is a class as its own members see it."""
    is_repeat: bool = False
    """It is named in a specialisation of its own template, which may or may not be the right one."""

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

    def key(self, depth: int = 0) -> Hashable:
        """Types with equal keys are the same in every respect."""
        core = self.core
        shape = core if core.arguments is None or depth > _DEEPEST_KEY else _shape_of(core, depth + 1)
        return shape, self.pointers, self.const, self.reference, self.category, self.sure

    def is_object_of(self, *kinds: int) -> bool:
        return not self.pointers and self.core.kind in kinds


def keys_of(types: Sequence[Lazy]) -> list[Hashable]:
    return [one.key() if (one := lazy.get()) is not None else None for lazy in types]


def _shape_of(core: Core, depth: int) -> Hashable:
    """Only the same core is known to equal one that has an unknown argument."""
    if core.kind == Kind.BRACES:
        return "{", *keys_of(core.arguments or ())
    if core.kind != Kind.OUTSIDE and (core.kind != Kind.CLASS or core.is_own):
        return core
    keys = []
    for lazy in core.arguments or ():
        given = lazy.get()
        if given is None or not given.sure or given.core.kind == Kind.REST:
            return core
        keys.append(given.key(depth))
    return core.name, core.decl and site_of(core.decl), len(core.family), core.outer, core.is_repeat, *keys


_builtins: dict[str, Type] = {}


def builtin(name: str) -> Type:
    if name not in _builtins:
        _builtins[name] = Type(Core(Kind.BUILTIN, name))
    return _builtins[name]


@functools.lru_cache(4096, typed=True)
def constant(value: int | str, sure: bool = True) -> Type:
    return Type(Core(Kind.VALUE, value=value), sure=sure)


def outside(name: str, *arguments: Type | None) -> Type:
    return Type(Core(Kind.OUTSIDE, name, [known(one) for one in arguments])) if arguments else _plain(name)


@functools.lru_cache(4096)
def _plain(name: str) -> Type:
    """Uses share one core, so that what is remembered of one serves the others."""
    return Type(Core(Kind.OUTSIDE, name, bodies=[], completed=()))


INVALID = Type(Core(Kind.INVALID))
REST = known(Type(Core(Kind.REST)))
BOOL, INT, SIZE = builtin("bool"), builtin("int"), builtin("unsigned long")


class Frame(Struct, eq=False):
    """A place from which names are looked up, and the arguments of the templates around it."""

    path: str
    is_c: bool
    namespace: str
    outer: Frame | None = None
    body: Body | None = None
    parameters: dict[str, Lazy] = {}
    source: Source | None = None
    """Only code that is read from its file has a source, a tree and locals. An item's types have none."""
    tree: Tree | None = None
    function: Decl | None = None
    offset: int = 0
    reach: int = 0
    """Where the outermost function, class or macro around the code starts."""
    in_macro: bool = False
    doubted: Core | None = None
    """Of an alias template: the class that names it, if that may have another specialisation."""
    bodies_entered: int = 0
    """How many bodies were entered on the way here, to tell what their functions return."""
    is_written: bool = False
    """It is that of a unit as it stands, with no arguments put in."""
    memo: dict[Any, Any] = {}

    def outwards(self) -> Iterator[Frame]:
        frame: Frame | None = self
        while frame is not None:
            yield frame
            frame = frame.outer

    def parameter(self, name: str) -> Lazy | None:
        frame: Frame | None = self
        while frame is not None:
            if name in frame.parameters:
                return frame.parameters[name]
            frame = frame.outer
        return None

    @property
    def own_class(self) -> Body | None:
        frame = self
        while frame.body is None and frame.outer is not None:
            frame = frame.outer
        return frame.body

    @property
    def doubted_class(self) -> Core | None:
        body = self.own_class
        return self.doubted or (body.core if body is not None and not body.sure else None)

    def nested(self, path: str, parameters: dict[str, Lazy]) -> Frame:
        return Frame(path, self.is_c, self.namespace, self, None, parameters)


class Body(Struct, eq=False):
    """The definition that a class has, given its arguments: the primary one, or a specialisation."""

    core: Core
    home: Located
    frame: Frame
    sure: bool = True
    bases: list[Type | None] | None = None
    written: list[Mapping[str, list[Located]]] | None = None
    """Its own members and friends by name, in each `#if` arm that defines it."""
    constructors: list[tuple[list[Located], Body | None]] | None = None
    members: dict[tuple[str, int], Found | None] = {}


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
        return not self.decls and self.local is None and self.parameter is None and self.namespace is None


class Wanted:
    """What a lookup accepts."""

    ANYTHING = 0
    SCOPE = 1  # a type or a namespace
    TAG = 2
    MEMBER = 3  # what follows a dot
