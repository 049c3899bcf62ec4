"""Rust's modules and crates."""

import re
from collections.abc import Sequence
from functools import cached_property
from posixpath import basename, dirname, join

from xref.languages.tagged.resolvers.dialects.base import Dialect, cut_after, nearest_path
from xref.languages.tagged.resolvers.views import FileView, is_file
from xref.model.facts import Decl, Located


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
    has_overloads = True
    methods_stand_apart = True
    needs_imports = True
    label = re.compile(rb"\s*:(?!:)")

    _ROOTS = ("lib.rs", "main.rs")

    def fitting(self, found: Sequence[Located], masked: bytes, start: int, end: int) -> Sequence[Located]:
        """A field, a method and a macro may share a name."""
        after = masked[end : end + 2]
        if after.startswith(b"!") and after != b"!=":
            return [one for one in found if one.decl.kind == "macro"]
        if masked[start - 1 : start] == b"." and masked[start - 2 : start] != b"..":
            kind = "method" if after.startswith((b"(", b"::")) else "field"
            return [one for one in found if one.decl.kind == kind]
        return [one for one in found if one.decl.kind != "macro"] or found

    def module_named(self, view: FileView, offset: int, name: str) -> list[Located] | None:
        inline = [view.locate(decl) for decl in view.around(offset) if decl.kind == "module"]
        own = inline[:1] or self.files.modules("self", [view.path])
        if name == "self":
            return own
        if name == "super":
            return self.submodule(own[0], name) if own else []
        if name == "crate":
            return self._crate_root(view.path)
        crates = self._crates
        return self.files.modules(name, [nearest_path(view.path, crates[name])]) if name in crates else None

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
        return cut_after(alias.type, name) if alias else None

    def _crate_root(self, path: str) -> list[Located]:
        folder = path
        while folder and basename(path) not in self._ROOTS:
            folder = dirname(folder)
            if roots := self.files.modules("crate", (join(folder, root) for root in self._ROOTS)):
                return roots
        return self.files.modules("crate", [path])

    @cached_property
    def _crates(self) -> dict[str, list[str]]:
        """The root files of the tree's libraries, by the name in their manifest."""
        crates: dict[str, list[str]] = {}
        for path in sorted(f"{stem}.rs" for stem in self.catalog.stems("lib")):
            if f"/{path}".endswith("/src/lib.rs") and self.catalog.file(path):
                manifest = self.catalog.manifest(path.removesuffix("src/lib.rs") + "Cargo.toml")
                named = re.search(rb'(?m)^name *= *"([\w-]+)"', manifest)
                name = named[1].decode() if named else basename(dirname(dirname(path)))
                crates.setdefault(name.replace("-", "_"), []).append(path)
        return crates
