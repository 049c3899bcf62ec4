"""What extraction learns from one file.

Offsets count bytes in the file's clean text: UTF-8, no byte order mark, lines ended by LF. Lines and
columns count from 1, columns in code points. These structs are stored by position, so a new field goes last.
"""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from xref.model.chainrules import ChainRules, PathGlob, Pattern

LOCAL_KINDS = frozenset({"local", "argument", "template_parameter"})
TYPE_KINDS = frozenset({"class", "struct", "union", "enum", "typedef", "trait", "interface"})
FUNCTION_KINDS = frozenset({"function", "method"})

# Other roles are facts for resolution that no outline shows. See `Decl.role`.
SYMBOL_ROLES = frozenset({"definition", "declaration"})

JOINED = "joined"
"""The specifier of what another language defines for C and C++. See `xref.languages.joined`."""


class TemplateParameter(Struct, array_like=True, frozen=True, gc=False):
    name: str
    """Empty if it has none."""
    offset: int
    """Where the name is written; for one without a name, where it starts."""
    type: str
    """`typename` for a type, `template` for a template, and else the value's type as written."""
    default: str = ""
    is_pack: bool = False


class Decl(Struct, array_like=True, omit_defaults=True, gc=False):
    """One place that introduces a name."""

    name: str
    kind: str
    line: int
    column: int
    end_line: int
    offset: int
    """Where the name is written."""
    start: int
    """Where the whole declaration starts. The signature and doc comment are cut from the text on demand."""
    head_end: int
    """Where the signature ends: at the body, or else at the end of the declaration."""
    end: int
    container: str = ""
    """The qualified name of the enclosing namespace or type, without template arguments."""
    role: str = "definition"
    """`definition` or `declaration`; or `alias` (`using a::b`, an import: `target` is what it names, and the
    name is `*` for a whole namespace or enum); `assign` (the function `target` is stored in the field
    `name`); or `register` (a macro or rule registers `name`, with the implementation `target`).
    Outside the C family, an alias has its target in `type`. There the role may also be `native`: C or C++
    knows the symbol `target`, which is declared at the same offset, by this name and container."""
    type: str = ""
    """As written: a variable's type, a function's return type, a typedef's target."""
    specifiers: tuple[str, ...] = ()
    """`static`, `virtual`, `const`, `__global__` and the like, and attribute macros by name.
    `internal` marks a name that other files cannot link to, `expanded` one that a macro declares,
    `undefined` a macro that its file undefines, and `exported` what a module exports.
    `open` marks a type or module that other files may continue.
    A native name may be `generated` by the build, `assumed` by convention, or that of a `jni` function."""
    params: tuple[str, ...] | None = None
    """Parameter types as written, such as `T&&...` for a pack, and `...` for C's varargs.
    None for what cannot be called."""
    required: int = 0
    """How many parameters have no default."""
    bases: tuple[str, ...] = ()
    template_params: tuple[TemplateParameter, ...] = ()
    """Of its own template head: none for a plain member of a class template, wherever it is defined."""
    target: str = ""
    """See `role`. Outside the C family, also the type that a definition is written for, as its receiver."""
    pattern: str = ""
    """The arguments of a specialisation as written, such as `<T*, 1>`."""
    shown_container: str = ""
    """The container with its patterns, such as `ns::Op<T, 1>`; empty unless it has any."""
    value: str = ""
    """The initialiser of an enumerator, or of a constant or `auto` variable, unless it is long or a list."""
    repeat: int = 0
    """How many earlier declarations of its file have the same `identity`."""
    selector: str = ""
    """In Objective-C: all of a method's name, such as `scale:by:`; or the getter of a property."""

    @property
    def identity(self) -> tuple[object, ...]:
        """Within one file, it tells symbols apart."""
        return (
            self.name,
            self.shown_container or self.container,
            self.pattern or self.selector,
            self.params,
            self.role,
        )

    @property
    def is_symbol(self) -> bool:
        return self.role in SYMBOL_ROLES


class Located(Struct, gc=False):
    """A declaration and its file."""

    path: str
    key: int
    language: str
    decl: Decl


class Local(Struct, gc=False):
    """A name that is visible only between two offsets."""

    decl: Decl
    visible_from: int
    visible_to: int


class ScopeRange(Struct, array_like=True, gc=False):
    """A named function or a type, from the start of its head to the end of its body."""

    start: int
    end: int
    name: str
    qualified_name: str
    """With the patterns of specialisations, such as `Op<T, 1>::run`."""
    line: int
    """The line of the name."""
    is_function: bool


def scope_at(scopes: list[ScopeRange], offset: int) -> ScopeRange | None:
    """The innermost function around an offset, or else the innermost type."""
    function = other = None
    for scope in scopes:
        if scope.start > offset:
            break
        if offset < scope.end:
            if scope.is_function:
                function = scope
            else:
                other = scope
    return function or other


class ConditionRange(Struct, array_like=True, gc=False):
    """A stretch of text and the whole `#if` condition in force there. Ranges never overlap."""

    start: int
    end: int
    condition: str


class Include(Struct, array_like=True, gc=False):
    line: int
    target: str
    angled: bool


class MacroUse(Struct, array_like=True, frozen=True, gc=False):
    """A macro that stands where a declaration may, and that the file does not define."""

    name: str
    place: str
    """`file`, `class`, `enum`, or `type` for one that stands for a declaration's type."""
    arguments: tuple[str, ...] | None
    """Each is empty unless it could be a macro's name. None without brackets."""


class Qualifier(Struct, array_like=True, frozen=True, gc=False):
    """The `Store` of `void Store::open() {...}`, and the namespaces that `using` lets it come from."""

    name: str
    containers: tuple[str, ...]
    """The first is the one in which it is written."""


class Inclusion(Struct, array_like=True, frozen=True, gc=False):
    """An `#include` where declarations may stand, and the macros that are defined for the included file."""

    target: str
    place: str
    """As in `MacroUse`."""
    container: str
    shown_container: str
    namespace: str
    type_name: str
    macros: tuple[bytes, ...]


class Needs(Struct, array_like=True, frozen=True, gc=False):
    """What a file's facts may depend on in other files, and the macros that it lends to others."""

    uses: tuple[MacroUse, ...] = ()
    own_calls: tuple[str, ...] = ()
    """Its own macros that it calls at the top level. A file that includes it may define them otherwise."""
    qualifiers: tuple[Qualifier, ...] = ()
    inclusions: tuple[Inclusion, ...] = ()


class Surroundings(Struct, array_like=True, frozen=True, gc=False):
    """The answer to a file's needs."""

    macros: tuple[bytes, ...] = ()
    """Definitions, each from its name on."""
    homes: tuple[tuple[Qualifier, str], ...] = ()
    inclusions: tuple[Inclusion, ...] = ()
    """The places where the file is included."""


NO_SURROUNDINGS = Surroundings()


class FileFacts(Struct, gc=False):
    """All that the index keeps about one file besides its text. Every list is in file order."""

    decls: list[Decl] = []
    """Everything but locals, arguments and template parameters."""
    local_marks: list[tuple[int, str]] = []
    """Offset and kind of each local name. Search needs no more of them, and they are too many to describe."""
    scopes: list[ScopeRange] = []
    """Ordered by start, outer before inner."""
    conditions: list[ConditionRange] = []
    includes: list[Include] = []
    code_names: set[bytes] = set()
    """The words outside comments and strings, in their own case."""
    generated: bool = False
    note: str = ""
    """Why the file is only partly understood, if so."""
    needs: Needs | None = None


_Role = Annotated[
    Literal["definition", "declaration", "register"], Meta(description="definition, declaration or register")
]
_Kind = Annotated[str, Meta(pattern=r"^[a-z_]{1,40}\Z", description="one lower-case word, such as function")]
_Argument = Annotated[int, Meta(ge=0, description="the number of an argument, counted from 0")]
_Template = Annotated[
    str,
    Meta(
        pattern=r"^(?:[^{}\0-\x1f\x7f-\x9f]|\{\w*\})*\Z",
        max_length=200,
        description="one short line, with braces only around fields",
    ),
]
_MacroName = Annotated[str, Meta(pattern=r"(?a)^\w{1,200}\Z", description="the whole name of a macro")]
_MacroGlob = Annotated[
    str,
    Meta(
        pattern=r"(?a)^\**\w[\w*]*\Z",
        max_length=200,
        description="a macro's name, in which * may stand for a part",
    ),
]
_Namespace = Annotated[
    str,
    Meta(
        pattern=r"^(?:\w|\{0\})+(?:::(?:\w|\{0\})+)*\Z",
        max_length=200,
        description="a namespace, such as lib::detail, in which {0} may stand for the argument",
    ),
]


class MacroRule(Struct, frozen=True, forbid_unknown_fields=True):
    """A macro that defines or registers a name. Templates such as `sys_{0}` count arguments from 0."""

    macro: _MacroGlob
    """The macro's name; `*` stands for any run of word characters."""
    kind: _Kind = "function"
    argument: _Argument = 0
    """The argument at which the symbol stands."""
    name: _Template = ""
    """A template for the name. Empty means the argument as written."""
    role: _Role = "definition"
    target: _Argument | None = None
    """For the role `register`: the argument that names the implementation."""


class PatternRule(Struct, frozen=True, forbid_unknown_fields=True):
    """Names found by an RE2 pattern, in groups called `name` and `target`, in files that match a glob."""

    path: PathGlob
    pattern: Pattern
    kind: _Kind = "function"
    name: _Template = ""
    role: _Role = "definition"


class NamespaceRule(Struct, frozen=True, forbid_unknown_fields=True):
    """A macro that opens a namespace, and the one that ends it. `{0}` in the name is the macro's argument."""

    macro: _MacroName
    end: _MacroName
    name: _Namespace


class SyntaxSettings(Struct, frozen=True):
    """The settings that facts depend on. The index keeps them, so that a later parse gives the same facts."""

    languages: dict[str, str] = {}
    """Language by extension, such as `{".inc": "cpp"}`."""
    fallback_encoding: str = ""
    parse_bytes: int = 32 * 2**20
    parse_seconds: float = 5.0
    attribute_macros: tuple[str, ...] = ()
    macros: tuple[MacroRule, ...] = ()
    patterns: tuple[PatternRule, ...] = ()
    namespaces: tuple[NamespaceRule, ...] = ()
    chain: ChainRules = ChainRules()
