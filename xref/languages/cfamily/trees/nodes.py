"""The syntax tree.

Only a compiler can tell `f<a>` of a type from `f<a>` of a value, so types and expressions share one kind of
tree, and a `Name` may turn out to be either. Statements are not kept: all they leave are scopes and locals.
"""

from __future__ import annotations

from bisect import insort
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from operator import attrgetter


@dataclass(slots=True, eq=False)
class Node:
    parent: Node | None = field(default=None, kw_only=True, repr=False)

    def adopt(self, *children: Node | None) -> None:
        for child in children:
            if child is not None:
                child.parent = self


@dataclass(slots=True, eq=False)
class Word(Node):
    """One identifier as written, or `operator+` or `~Box`, with its template arguments."""

    text: str
    offset: int
    arguments: list[Node] | None = None


@dataclass(slots=True, eq=False)
class Name(Node):
    """`a`, `::a::b<T>::c` or `decltype(x)::d`."""

    words: list[Word]
    scope: LocalScope | None
    at: int
    """The offset from which locals are seen. In a macro's expansion it is that of the macro's use."""
    rooted: bool = False
    base: Node | None = None
    tagged: bool = False
    """It follows `struct` or its kin."""
    is_type: bool = False
    """Only a type can stand here."""
    may_be_member: bool = False
    """It starts an argument that may name a member of an earlier one, as the last of `container_of` does."""


@dataclass(slots=True, eq=False)
class Builtin(Node):
    name: str


@dataclass(slots=True, eq=False)
class Auto(Node):
    pass


@dataclass(slots=True, eq=False)
class Decltype(Node):
    operand: Node


@dataclass(slots=True, eq=False)
class Derived(Node):
    """A type with qualifiers and a declarator's marks. Arrays count as pointers."""

    base: Node
    const: bool = False
    pointers: int = 0
    reference: str = ""
    is_array: bool = False
    is_volatile: bool = False


@dataclass(slots=True, eq=False)
class Signature(Node):
    """The type of a function."""

    result: Node


@dataclass(slots=True, eq=False)
class Record(Node):
    """A class or enum that is defined in place. Its members are items of the file."""

    start: int
    end: int
    name_offset: int | None


@dataclass(slots=True, eq=False)
class Literal(Node):
    type: str
    """A builtin type, `nullptr`, or `string` for an array of characters."""
    value: int | None = None
    offset: int = 0


@dataclass(slots=True, eq=False)
class This(Node):
    pass


@dataclass(slots=True, eq=False)
class Member(Node):
    object: Node
    through_pointer: bool
    name: Name
    offset: int


@dataclass(slots=True, eq=False)
class Call(Node):
    callee: Node
    arguments: list[Node]
    offset: int
    """That of the opening bracket."""
    end: int
    code: bytes = field(repr=False)
    """The text that the offsets count in."""


@dataclass(slots=True, eq=False)
class Message(Node):
    """Objective-C's `[receiver selector]`, known by the offset of the mark that stands for its selector."""

    offset: int


@dataclass(slots=True, eq=False)
class Operation(Node):
    """An operator as `operator` would be followed: `+`, `[]`, `delete`, `co_await` or `""_KiB`."""

    symbol: str
    operands: list[Node]
    offset: int
    scope: LocalScope | None


@dataclass(slots=True, eq=False)
class Choice(Node):
    test: Node
    options: list[Node]


@dataclass(slots=True, eq=False)
class Cast(Node):
    type: Node
    operand: Node


@dataclass(slots=True, eq=False)
class Conversion(Node):
    """A value is turned into a type on request: by a cast, or into `bool` as a condition."""

    operand: Node
    type: Node
    offset: int


@dataclass(slots=True, eq=False)
class Sizeof(Node):
    operand: Node


@dataclass(slots=True, eq=False)
class Braces(Node):
    items: list[Node]
    offset: int


@dataclass(slots=True, eq=False)
class Designated(Node):
    """`.a.b = value`. None in the path stands for a subscript."""

    path: list[Word | None]
    value: Node


@dataclass(slots=True, eq=False)
class Construct(Node):
    """An object comes to be: `new T(a)`, `T{a}`, `T x(a)`, `T x = a`, or `member(a)` before a body."""

    type: Node
    arguments: list[Node]
    offset: int
    form: str
    """`new`, `temporary`, `variable`, `copy` or `initializer`."""
    braces: Braces | None = None


@dataclass(slots=True, eq=False)
class PackExpansion(Node):
    """`pattern...`"""

    pattern: Node


@dataclass(slots=True, eq=False)
class Function(Node):
    """A lambda, or the function whose definition is being read."""

    result: Node | None = None
    returned: list[Node] = field(default_factory=list)
    is_lambda: bool = False


@dataclass(slots=True, eq=False)
class Label(Node):
    is_target: bool
    """It marks a statement, and does not follow `goto`."""


@dataclass(slots=True, eq=False)
class Unread(Node):
    """Something whose type is not worked out. The names inside it are bound all the same."""


@dataclass(slots=True, eq=False)
class Local(Node):
    name: str
    kind: str
    """`local`, `argument`, `template_parameter`, `typedef`, `record`, or `alias` for a `using`."""
    offset: int
    start: int
    end: int
    type: Node | None = None
    value: Node | None = None
    iterates: bool = False
    """It takes each element of `value`."""
    position: int | None = None
    """Its place in a structured binding."""


Action = Call | Operation | Construct | Braces | Member | Conversion
"""What may run a function that it does not name."""


@dataclass(slots=True, eq=False)
class LocalScope:
    outer: LocalScope | None
    function: Function | None = None
    start: int = 0
    end: int = 0
    locals: dict[str, list[Local]] = field(default_factory=dict)
    directives: list[Name] = field(default_factory=list)
    """What `using namespace` and `using enum` name here."""
    bare_calls: list[Name] = field(default_factory=list)
    """The names that lead statements which may be macros that declare something, in order."""

    def add_bare_call(self, statement: Node) -> None:
        callee = statement.callee if isinstance(statement, Call) else statement
        if isinstance(callee, Name) and not callee.words[0].text.islower():
            insort(self.bare_calls, callee, key=attrgetter("at"))

    def outwards(self) -> Iterator[LocalScope]:
        scope: LocalScope | None = self
        while scope is not None:
            yield scope
            scope = scope.outer

    def find(self, name: str, at: int) -> Local | None:
        scope: LocalScope | None = self
        while scope is not None:
            if name in scope.locals:
                for local in reversed(scope.locals[name]):
                    if local.offset <= at:
                        return local
            scope = scope.outer
        return None


@dataclass(slots=True, eq=False)
class Tree:
    """All that was read in one stretch of text."""

    root: LocalScope
    words: dict[int, Word] = field(default_factory=dict)
    locals: dict[int, Local] = field(default_factory=dict)
    actions: list[Action] = field(default_factory=list)
    scopes: list[LocalScope] = field(default_factory=list)
    declared: list[Name] = field(default_factory=list)
    """The names of functions that are declared or explicitly instantiated."""
    has_directives: bool = False
    """Some scope has `directives`."""

    def free_words(self) -> Iterator[Word]:
        """Those that are neither locals nor members."""
        for word in self.words.values():
            name = word.parent
            if isinstance(name, Name) and not (name.scope and name.scope.find(word.text, name.at)):
                holder = name.parent
                if not isinstance(holder, Member) or holder.name is not name:
                    yield word

    def scope_at(self, offset: int) -> LocalScope:
        around = (scope for scope in reversed(self.scopes) if scope.start <= offset < scope.end)
        return next(around, self.root)


TESTS = frozenset({"==", "!=", "<", ">", "<=", ">=", "&&", "||", "!"})
QT_MEMBER_MACROS = ("SIGNAL", "SLOT")


def plain_name(node: Node | None) -> str | None:
    """The identifier that is all of a node."""
    if isinstance(node, Name) and len(node.words) == 1 and not node.rooted and node.base is None:
        return node.words[0].text if node.words[0].arguments is None else None
    return None


def last_word(node: Node) -> Word | None:
    named = node.name if isinstance(node, Member) else node
    return named.words[-1] if isinstance(named, Name) else None


def bare(node: Node) -> Node:
    """A type without its qualifiers and marks."""
    while isinstance(node, Derived):
        node = node.base
    return node


def position_in(nodes: Sequence[Node], node: Node) -> int | None:
    return next((number for number, one in enumerate(nodes) if one is node), None)


def mentions(node: Node, names: Collection[str]) -> bool:
    """Whether a type, or a constant in it, starts from one of these names. True where that is not known."""
    if isinstance(node, Name):
        inside = (one for word in node.words for one in word.arguments or ())
        return (
            node.base is not None
            or node.words[0].text in names
            or any(mentions(one, names) for one in inside)
        )
    if isinstance(node, Derived):
        return mentions(node.base, names)
    if isinstance(node, Operation):
        return any(mentions(one, names) for one in node.operands)
    if isinstance(node, Signature):
        return mentions(node.result, names)
    return not isinstance(node, Builtin | Literal)
