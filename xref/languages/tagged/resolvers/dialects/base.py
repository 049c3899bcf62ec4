"""The rules by which languages differ, with the defaults for one that has none of its own."""

import re
from collections.abc import Sequence
from os.path import commonprefix

from xref.languages.rules.chain import Rulebook
from xref.languages.source import Source
from xref.languages.tagged.resolvers import expressions
from xref.languages.tagged.resolvers.containers import Containers
from xref.languages.tagged.resolvers.files import Files
from xref.languages.tagged.resolvers.views import FileView
from xref.model.facts import Decl, Local, Located

Route = tuple[list[Located], list[str]]
"""The module at which an import starts, and the names to follow from there. No module: outside the tree."""


class Dialect:
    """The rules for a language that has none of its own: scopes, and then any file's top level by name."""

    self_names: tuple[str, ...] = ("this", "self")
    super_name = "super"
    builtins: frozenset[str] = frozenset()
    keywords: frozenset[str] = frozenset()
    """Unlike builtins, they hide what the tree defines."""
    has_members = True
    """`a.b` names a member."""
    implicit_self = False
    """A bare name in a method may be a member."""
    class_body_is_scope = False
    """A bare name directly in a class may be a member."""
    modules_are_closed = False
    """A nested module does not see the names around it."""
    methods_stand_apart = False
    """Methods are written outside the definition of their type, perhaps in another file."""
    folder_is_package = False
    needs_imports = False
    has_native_modules = False
    commands_ignore_case = False
    has_overloads = False
    has_subscript_launches = False
    """`function[grid](...)` calls the function."""
    label: re.Pattern[bytes] | None = None
    """What follows a name that labels an argument or a field's value."""
    label_bracket = b"{"
    sigils: tuple[bytes, ...] = ()
    """What a name may start with besides a word character."""
    namesakes_are_rivals = False
    """Definitions of one name in one scope are different symbols, and not alternatives of one."""
    scopes_span_files = False
    """The top level, a namespace and an `open` type hold what any file declares under that container."""
    sees_outer_namespaces = False
    """Code in `a.b` sees the names of `a`."""
    imports_are_rooted = False
    modules_are_types = False
    methods_are_not_nested = False
    """A type sees only the constants of what lies around it."""
    variables_have_sigils = False
    sigil_marks_fields = False
    variables_hold_members = False
    has_extensions = False
    """Any type may be given members, even one from outside the tree."""
    round_brackets_index = False
    has_companions = False
    """A class and an object may share a name."""
    has_trailing_blocks = False
    """A block after a call is its last argument."""
    blocks_may_change_self = False
    constructor = ""
    """The method of a type that gives an instance."""

    def __init__(self, files: Files, rules: Rulebook) -> None:
        self.rules = rules
        self.files = files
        self.catalog = files.catalog
        self.containers = Containers(files)

    def receiver(self, code: bytes, start: int) -> list[str]:
        """The steps that lead to a name, if it is a member. `code` is plain: see `tagged.plain`."""
        return expressions.receiver(code, start) if self.has_members else []

    def means_local(self, source: Source, code: bytes, start: int, end: int, local: Local) -> bool:
        """Whether a name can be that of a local which is visible."""
        return True

    def argument_counts(self, code: bytes, end: int) -> list[int | None]:
        """How many arguments a name may be given; None for no call. Empty if that cannot be told."""
        count, after = expressions.arguments_after(code, end)
        has_block = self.has_trailing_blocks and code[after : after + 80].lstrip(b" ").startswith(b"{")
        return [count, (count or 0) + 1] if has_block else [count]

    def in_namespace(self, namespace: str, name: str) -> list[Located]:
        return self.containers.inside(namespace, name)

    def in_string(self, source: Source, start: int, name: str) -> tuple[list[Located], bool] | None:
        """What a name in a string may mean, and whether that is sure. None for a name in code."""
        return None

    def implicit_modules(self, view: FileView) -> list[Located]:
        """The modules whose names a file has without an import."""
        return []

    def foreign_members(self, name: str) -> list[Located]:
        """The members that code generated from another language may have."""
        return []

    def fitting(self, found: Sequence[Located], code: bytes, start: int, end: int) -> Sequence[Located]:
        """Those namesakes that the code around a name allows."""
        return found

    def is_native(self, view: FileView, steps: list[str]) -> bool:
        """Whether an expression gives a native library, or something in one."""
        return False

    def is_nested(self, decl: Decl) -> bool:
        """Whether only the function around a declaration can name it."""
        return False

    def is_shared(self, located: Located, source: Source) -> bool:
        """Whether a file can use another file's top-level name as it is."""
        return not self.needs_imports

    def package_of(self, folder: str) -> str:
        return folder

    def route(self, view: FileView, target: str) -> Route | None:
        """Where an import leads. None if its first name is to be looked up like any other."""
        return None

    def submodule(self, module: Located, name: str) -> list[Located]:
        """A module within another that no declaration there mentions."""
        return []

    def module_named(self, view: FileView, offset: int, name: str) -> list[Located] | None:
        """The module that a bare name means without being declared."""
        return None

    def body_of(self, view: FileView, declaration: Decl) -> list[Located]:
        """The file that holds a module which is only declared."""
        return []

    def import_at(self, view: FileView, before: bytes, name: str, offset: int) -> str | None:
        """If a name is part of an import, the target up to it. `before` is the code that precedes it."""
        alias = next((alias for alias in view.aliases if alias.start <= offset < alias.end), None)
        return cut_after(alias.type, name) if alias else None


def cut_after(target: str, name: str) -> str | None:
    parts = list(re.finditer(rf"(?<![\w$]){re.escape(name)}(?![\w$])", target))
    return target[: parts[-1].end()] if parts else None


def nearest_path(origin: str, paths: list[str]) -> str:
    return min(paths, key=lambda path: (-commonprefix([origin, path]).count("/"), path.count("/"), path))
