"""What sets the languages apart when names are bound: above all, which file an import means."""

import builtins
import re
import sys
from posixpath import basename, dirname, join, normpath

from xref.facts import Decl
from xref.navigate.nearness import shared_folders
from xref.navigate.scripting.files import Files, FileView, is_file
from xref.store.records import Located

Route = tuple[list[Located], list[str]]
"""The module at which an import starts, and the names to follow from there. No module: outside the tree."""


class Dialect:
    """The rules for a language that has none of its own: scopes, and then any file's top level by name."""

    self_names: tuple[str, ...] = ("this", "self")
    super_name = "super"
    builtins: frozenset[str] = frozenset()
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
    globals_are_shared = True
    """A top-level name needs no import."""
    has_overloads = False
    label: re.Pattern[bytes] | None = None
    """What follows a name that labels an argument or a field's value."""

    def __init__(self, files: Files) -> None:
        self.files = files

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
        """If a name is part of an import, the target up to that name. `before` is the code that precedes it."""
        alias = next((alias for alias in view.aliases if alias.start <= offset < alias.end), None)
        return _cut_after(alias.type, name) if alias else None


def _cut_after(target: str, name: str) -> str | None:
    parts = list(re.finditer(rf"(?<![\w$]){re.escape(name)}(?![\w$])", target))
    return target[: parts[-1].end()] if parts else None


def _nearest(origin: str, paths: list[str]) -> str:
    return min(paths, key=lambda path: (-shared_folders(origin, path), path.count("/"), path))


class Script(Dialect):
    """Shell and CMake, where one name space spans all files."""

    self_names = ()
    super_name = ""
    has_members = False


class Python(Dialect):
    self_names = ("self", "cls")
    builtins = frozenset(dir(builtins))
    class_body_is_scope = True
    globals_are_shared = False
    label = re.compile(rb"\s*=(?!=)")

    _ENDINGS = ("/__init__.py", ".py", "/__init__.pyi", ".pyi", "/__init__.pyi.in", ".pyi.in")
    _MODULE_BEING_NAMED = re.compile(
        rb"(?:^|[\n;:])[ \t]*+(?:from|import(?:[\w. \t]++,)*+)[ \t]*+([\w.]*+)\Z"
    )

    def route(self, view: FileView, target: str) -> Route:
        names = target.lstrip(".").split(".") if target.strip(".") else []
        if dots := len(target) - len(target.lstrip(".")):
            folder = view.path
            for _ in range(dots):
                folder = dirname(folder)
            if names and (module := self._module(join(folder, names[0]))) and len(names) > 1:
                return module, names[1:]
            return self._module(folder) or [self.files.package(folder)], names
        stems = [stem for stem in self.files.tree.stems.get(names[0], ()) if self._is_importable(view, stem)]
        if not stems:
            # The root of the tree may be the package itself, whose name no path then holds.
            is_own = len(names) > 1 and names[0] not in sys.stdlib_module_names and self._is_package("")
            return (self._module(""), names[1:]) if is_own and self._module(names[1]) else ([], [])
        real = [stem for stem in stems if is_file(self._module(stem)[0])]
        stem = _nearest(view.path, real or stems)
        # A package may export a function under the name of the module that defines it.
        while len(names) > 2 and self._module(join(stem, names[1])):
            stem = join(stem, names.pop(1))
        return self._module(stem), names[1:]

    def submodule(self, module: Located, name: str) -> list[Located]:
        if not is_file(module):
            return self._module(join(module.path, name))
        is_package = basename(module.path).startswith("__init__.")
        return self._module(join(dirname(module.path), name)) if is_package else []

    def import_at(self, view: FileView, before: bytes, name: str, offset: int) -> str | None:
        if name != "import" and (found := self._MODULE_BEING_NAMED.search(before[-400:])):
            is_separate = found[1] or before.endswith((b" ", b"\t", b","))
            return found[1].decode() + name if is_separate else None
        return super().import_at(view, before, name, offset)

    def _module(self, stem: str) -> list[Located]:
        found = self.files.modules(basename(stem), ((stem + ending).lstrip("/") for ending in self._ENDINGS))
        return found or ([self.files.package(stem)] if stem in self.files.tree.folders else [])

    def _is_package(self, folder: str) -> bool:
        return join(folder, "__init__.py") in self.files.tree.records

    def _is_importable(self, view: FileView, stem: str) -> bool:
        """Whether a module can be imported by its bare name. One within a package cannot."""
        folder, module = dirname(stem), self._module(stem)
        if not module or self._is_package(folder):
            return False
        is_above = not folder or view.path.startswith(folder + "/")
        if basename(stem) in sys.stdlib_module_names:
            return is_above and is_file(module[0]) and module[0].path != view.path
        return is_above or self._is_package(stem) or basename(folder) in ("src", "lib", "python")


class Rust(Dialect):
    self_names = ("self", "Self")
    super_name = ""
    builtins = frozenset(
        [
            "std",
            "core",
            "alloc",
            "Some",
            "None",
            "Ok",
            "Err",
            "Option",
            "Result",
            "Vec",
            "String",
            "Box",
            "Default",
            "Clone",
            "Copy",
            "Drop",
            "Iterator",
            "From",
            "Into",
            "Send",
            "Sync",
            "Sized",
            "bool",
            "char",
            "str",
            "usize",
            "isize",
            "u8",
            "u16",
            "u32",
            "u64",
            "u128",
            "i8",
            "i16",
            "i32",
            "i64",
            "i128",
            "f32",
            "f64",
        ]
    )
    modules_are_closed = True
    methods_stand_apart = True
    globals_are_shared = False
    label = re.compile(rb"\s*:(?!:)")

    _ROOTS = ("lib.rs", "main.rs")

    def module_named(self, view: FileView, offset: int, name: str) -> list[Located] | None:
        inline = [view.locate(decl) for decl in view.around(offset) if decl.kind == "module"]
        own = inline[:1] or self.files.modules("self", [view.path])
        if name == "self":
            return own
        if name == "super":
            return self.submodule(own[0], name) if own else []
        if name == "crate":
            return self._crate_root(view.path)
        crates = self.files.workspace.snapshot.memo("rust crates", self._read_crates)
        return self.files.modules(name, [_nearest(view.path, crates[name])]) if name in crates else None

    def submodule(self, module: Located, name: str) -> list[Located]:
        if name != "super":
            return []
        if not is_file(module):
            view = self.files.view(module)
            outer = view.owner_of(module.decl)
            return [view.locate(outer)] if outer else self.files.modules(name, [module.path])
        folder = dirname(module.path.removesuffix("/mod.rs"))
        parents = [f"{folder}.rs", *(join(folder, file) for file in ("mod.rs", *self._ROOTS))]
        return self.files.modules(name, parents)[:1]

    def body_of(self, view: FileView, declaration: Decl) -> list[Located]:
        inner = join(declaration.container.replace("::", "/"), declaration.name)
        stems = join(view.path.removesuffix(".rs"), inner), join(dirname(view.path), inner)
        paths = (stem + ending for stem in stems for ending in (".rs", "/mod.rs"))
        return self.files.modules(declaration.name, paths)[:1]

    def import_at(self, view: FileView, before: bytes, name: str, offset: int) -> str | None:
        if not re.search(rb"\buse\s[\w\s:{},*]*+\Z", before.rpartition(b";")[2]):
            return None
        alias = next((alias for alias in view.aliases if offset < alias.end), None)
        return _cut_after(alias.type, name) if alias else None

    def _crate_root(self, path: str) -> list[Located]:
        folder = path
        while folder and basename(path) not in self._ROOTS:
            folder = dirname(folder)
            if roots := self.files.modules("crate", (join(folder, root) for root in self._ROOTS)):
                return roots
        return self.files.modules("crate", [path])

    def _read_crates(self) -> dict[str, list[str]]:
        """The root files of the tree's libraries, by the name in their manifest."""
        snapshot = self.files.workspace.snapshot
        crates: dict[str, list[str]] = {}
        for path in self.files.tree.records:
            if f"/{path}".endswith("/src/lib.rs"):
                manifest = snapshot.find_file(path.removesuffix("src/lib.rs") + "Cargo.toml")
                named = manifest and re.search(rb'(?m)^name *= *"([\w-]+)"', snapshot.text(manifest.key))
                name = named[1].decode() if named else basename(dirname(dirname(path)))
                crates.setdefault(name.replace("-", "_"), []).append(path)
        return crates


class Go(Dialect):
    self_names = ()
    super_name = ""
    builtins = frozenset(
        [
            "append",
            "bool",
            "byte",
            "cap",
            "close",
            "copy",
            "delete",
            "error",
            "float32",
            "float64",
            "int",
            "int32",
            "int64",
            "len",
            "make",
            "max",
            "min",
            "new",
            "nil",
            "panic",
            "rune",
            "string",
            "uint",
            "uint8",
            "uint32",
            "uint64",
        ]
    )
    methods_stand_apart = True
    folder_is_package = True
    globals_are_shared = False
    label = re.compile(rb":(?!=)")

    def route(self, view: FileView, target: str) -> Route:
        parts = target.strip('"`').split("/")
        folders = [
            stem for stem in self.files.tree.stems.get(parts[-1], ()) if stem in self.files.tree.folders
        ]
        # An import path is the module's own path, which the tree does not show, and then a folder.
        for length in range(len(parts) - 1, 0, -1):
            ending = "/" + "/".join(parts[-length:])
            if fitting := [folder for folder in folders if f"/{folder}".endswith(ending)]:
                return [self.files.package(_nearest(view.path, fitting))], []
        return [], []


class Java(Dialect):
    self_names = ("this",)
    builtins = frozenset(
        [
            "String",
            "Object",
            "System",
            "Math",
            "Integer",
            "Long",
            "Double",
            "Boolean",
            "Exception",
            "Override",
        ]
    )
    implicit_self = True
    folder_is_package = True
    globals_are_shared = False
    has_overloads = True

    def route(self, view: FileView, target: str) -> Route:
        names = target.split(".")
        for length in range(len(names), 0, -1):
            ending = "/" + "/".join(names[:length])
            stems = [
                stem
                for stem in self.files.tree.stems.get(names[length - 1], ())
                if f"/{stem}".endswith(ending)
            ]
            if stems:
                stem = _nearest(view.path, stems)
                if file := self.files.modules(basename(stem), [f"{stem}.java"]):
                    return file, names[length - 1 :]
                return ([self.files.package(stem)], []) if length == len(names) else ([], [])
        return [], []


class JavaScript(Dialect):
    """TypeScript too."""

    self_names = ("this",)
    builtins = frozenset(
        [
            "console",
            "window",
            "document",
            "process",
            "JSON",
            "Math",
            "Object",
            "Array",
            "String",
            "Number",
            "Boolean",
            "Date",
            "Error",
            "Map",
            "Set",
            "Promise",
            "RegExp",
            "Symbol",
            "undefined",
            "require",
            "string",
            "number",
            "boolean",
        ]
    )
    globals_are_shared = False
    label = re.compile(rb"\s*:")

    _ENDINGS = (
        "",
        ".ts",
        ".tsx",
        ".js",
        ".jsx",
        ".mjs",
        ".cjs",
        ".d.ts",
        "/index.ts",
        "/index.tsx",
        "/index.js",
    )
    _DEFAULT_EXPORT = re.compile(
        rb"\bexport\s+default\s+(?:(?:async|abstract|class|function)\b[\s*]*)*([\w$]+)"
    )

    def route(self, view: FileView, target: str) -> Route:
        specifier, _, name = target[1:].partition(target[0])
        stem = normpath(join(dirname(view.path), specifier))
        stems = (stem, re.sub(r"\.[cm]?jsx?$", "", stem)) if specifier.startswith(".") else ()
        paths = ((stem + ending).removeprefix("./") for stem in stems for ending in self._ENDINGS)
        module = self.files.modules(basename(stem), paths)[:1]
        if module and name == ".default":
            exported = self._DEFAULT_EXPORT.search(self.files.workspace.source(module[0].path).masked)
            name = "." + exported[1].decode() if exported else ""
        return module, [name[1:]] if name else []
