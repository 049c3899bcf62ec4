"""What frameworks do between Python and a kernel that no compiler shows. docs/settings.md has the keys."""

from typing import Annotated

from msgspec import Meta, Struct

PathGlob = Annotated[str, Meta(min_length=1, max_length=500, description="a glob, such as *.yaml")]
Pattern = Annotated[str, Meta(max_length=2000, description="a pattern of up to 2,000 characters")]


class Forward(Struct, frozen=True, forbid_unknown_fields=True):
    """In a class derived from one called `base`, a call of `member` runs the method `runs`.
    Without those two, `runs` may run wherever its class is named."""

    runs: str
    base: str = ""
    member: str = ""


class PythonName(Struct, frozen=True, forbid_unknown_fields=True):
    """What Python calls an entry whose text matches `when`: `{0}` is its name and `{1}` the first group."""

    name: str
    when: Pattern = ""


class Generated(Struct, frozen=True, forbid_unknown_fields=True):
    """For an entry whose text matches `when`, the build writes a function that calls `calls`.
    It registers that function for the entry's name with `stub_suffix` too."""

    when: Pattern
    calls: str
    stub_suffix: str = ""


class OperatorTable(Struct, frozen=True, forbid_unknown_fields=True):
    """How code reaches the entries that pattern rules find in a file, and what stands behind them."""

    path: PathGlob
    namespace: str = ""
    """The one that registrations elsewhere give its operators."""
    modules: tuple[str, ...] = ()
    """Globs for what Python writes before an operator's name."""
    python_names: tuple[PythonName, ...] = ()
    qualifiers: tuple[str, ...] = ()
    """Globs for what C++ writes before an operator's name."""
    classes: tuple[str, ...] = ()
    """The C++ classes whose methods are operators."""
    suffixes: tuple[str, ...] = ()
    """What C++ may add to an operator's name."""
    aliases: tuple[tuple[str, str], ...] = ()
    """Further names, each with the operator that it calls."""
    home: str = ""
    """The namespace of the implementations."""
    backends: tuple[str, ...] = ()
    """The keys that serve ordinary data on a GPU. Of those in one entry, the first here wins."""
    other_data: tuple[str, ...] = ()
    """Words in the names and paths of the functions in `home` that serve other data."""
    delegate: Pattern = ""
    """A pattern whose group names the operator that does an entry's work."""
    implicit: Pattern = ""
    """A pattern for entries that name some back ends, and still have their namesake in `home` for the rest.
    An entry that names none always has."""
    prologue_home: str = ""
    """The namespace of the functions that run before an entry's delegate."""
    prologue_name: Pattern = ""
    """A pattern whose group names that function, with `.` for `_`."""
    generated: tuple[Generated, ...] = ()


class ChainRules(Struct, frozen=True, forbid_unknown_fields=True):
    tables: tuple[OperatorTable, ...] = ()
    forwards: tuple[Forward, ...] = ()
    quiet: tuple[str, ...] = ()
    """Globs for the qualified names of code that launches nothing."""
    quiet_paths: tuple[str, ...] = ()
    libraries: tuple[str, ...] = ()
    """Globs for functions that launch kernels of their own, and are seldom in the tree."""
    gpus: tuple[str, ...] = ()
    """Words that mark a registration as a GPU's."""
    other_devices: tuple[str, ...] = ()
    kernel_decorators: tuple[str, ...] = ()
    native_modules: tuple[str, ...] = ()
    """Templates for the symbol that defines the extension module `{0}`."""
    operator_libraries: tuple[str, ...] = ()
    """Globs for the macros whose arguments are a namespace of operators, and then a back end."""
    operator_roots: tuple[str, ...] = ()
    """Python objects below which stand such namespaces, and in them their operators."""
    loaders: tuple[str, ...] = ()
    """Python functions and classes that give a native library."""
