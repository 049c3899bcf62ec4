"""Python's modules and packages."""

import builtins
import re
import sys
from posixpath import basename, dirname, join

from xref.languages.tagged.resolvers.dialects.base import Dialect, Route, nearest_path
from xref.languages.tagged.resolvers.expressions import CALL
from xref.languages.tagged.resolvers.files import NATIVE
from xref.languages.tagged.resolvers.views import FileView, is_file
from xref.model.facts import Decl, Located
from xref.patterns import compile_possessive

_GENERATED = "_pb2"


class Python(Dialect):
    self_names = ("self", "cls")
    builtins = frozenset(dir(builtins))
    class_body_is_scope = True
    needs_imports = True
    has_native_modules = True
    has_subscript_launches = True
    label = re.compile(rb"\s*=(?!=)")
    label_bracket = b"("

    _ENDINGS = ("/__init__.py", ".py", "/__init__.pyi", ".pyi", "/__init__.pyi.in", ".pyi.in", ".pyx", ".pxd")
    _MODULE_BEING_NAMED = compile_possessive(
        rb"(?:^|[\n;:])[ \t]*+(?:from|c?import(?:[\w. \t]++,)*+)[ \t]*+([\w.]*+)\Z"
    )

    def route(self, view: FileView, target: str) -> Route:
        """A target that ends in a dot is a module, even if its package exports a function of that name."""
        names = target.lstrip(".").split(".")
        if generated := self._generated(view, names):
            return generated
        dots = len(target) - len(target.lstrip("."))
        stem = "/".join(view.path.split("/")[:-dots]) if dots else self._top_level(view, names.pop(0), names)
        if stem is None:
            return self._native(target.partition(".")[0]), []
        while len(names) > 1 and self._module(join(stem, names[0])):
            stem = join(stem, names.pop(0))
        return self._module(stem) or [self.files.package(stem)], [name for name in names if name]

    def _generated(self, view: FileView, names: list[str]) -> Route | None:
        """For the module `shop_pb2`, the package of `shop.proto`. Generated code builds its classes at run
        time, so this holds even if the tree has that code."""
        at = next((at for at, name in enumerate(names) if name.endswith(_GENERATED)), None)
        if at is None:
            return None
        files, name = self.files.of("protobuf"), names[at].removesuffix(_GENERATED)
        paths = [f"{stem}.proto" for stem in sorted(files.catalog.stems(name))]
        paths = [path for path in paths if files.catalog.file(path)]
        ending = "/" + "/".join([*names[:at], name + ".proto"])
        paths = [path for path in paths if f"/{path}".endswith(ending)] or paths
        if len(paths) > 1 and join(dirname(view.path), name + ".proto") in paths:
            paths = [join(dirname(view.path), name + ".proto")]
        if len(paths) != 1:
            return None
        [module] = files.modules(name, paths)
        protocol = files.view(module)
        package = [
            protocol.locate(decl)
            for decl in protocol.around(protocol.last_offset)
            if decl.kind == "namespace"
        ]
        return package or [module], list(filter(None, names[at + 1 :]))

    def implicit_modules(self, view: FileView) -> list[Located]:
        stem = view.path.removesuffix(".pyx")
        return self.files.modules(basename(stem), [stem + ".pxd"]) if stem != view.path else []

    def foreign_members(self, name: str) -> list[Located]:
        return [one for one in self.files.of("protobuf").catalog.declared(name) if one.decl.kind == "field"]

    def _top_level(self, view: FileView, name: str, following: list[str]) -> str | None:
        stems = [stem for stem in self.catalog.stems(name) if self._is_importable(view, stem)]
        if stems:
            return nearest_path(
                view.path, [stem for stem in stems if is_file(self._module(stem)[0])] or stems
            )
        # The root of the tree may be the package itself, whose name no path then holds.
        may_be_root = name not in sys.stdlib_module_names and self._is_package("")
        return "" if may_be_root and following and following[0] and self._module(following[0]) else None

    def is_nested(self, decl: Decl) -> bool:
        return decl.kind == "function" and bool(decl.container)

    def submodule(self, module: Located, name: str) -> list[Located]:
        if not is_file(module):
            return self._module(join(module.path, name)) or self._native(name) * (
                module.decl.kind == "package"
            )
        is_package = basename(module.path).startswith("__init__.")
        return (self._module(join(dirname(module.path), name)) or self._native(name)) if is_package else []

    def is_native(self, view: FileView, steps: list[str]) -> bool:
        if len(steps) < 2:
            return False
        first = next((decl.type for decl in view.inside(None, steps[0]) if decl.role == "alias"), steps[0])
        dotted, rules = ".".join(["", first, *steps[1:], ""]), self.rules.rules
        if any(dotted.startswith(f".{root}.") for root in rules.operator_roots):
            return True
        # Without a call, the name of a loader is an annotation.
        return any(f".{name}.{CALL}." in dotted or dotted.endswith(f".{name}.") for name in rules.loaders)

    def _native(self, name: str) -> list[Located]:
        is_native = name not in sys.stdlib_module_names and self.catalog.is_native_module(name)
        return [NATIVE] if is_native else []

    def import_at(self, view: FileView, before: bytes, name: str, offset: int) -> str | None:
        if name != "import" and (found := self._MODULE_BEING_NAMED.search(before[-400:])):
            is_separate = found[1] or before.endswith((b" ", b"\t", b","))
            return f"{found[1].decode()}{name}." if is_separate else None
        return super().import_at(view, before, name, offset)

    def _module(self, stem: str) -> list[Located]:
        found = self.files.modules(basename(stem), ((stem + ending).lstrip("/") for ending in self._ENDINGS))
        return found or ([self.files.package(stem)] if self.catalog.is_folder(stem) else [])

    def _is_package(self, folder: str) -> bool:
        return self.catalog.file(join(folder, "__init__.py")) is not None

    def _is_importable(self, view: FileView, stem: str) -> bool:
        """Whether a module can be imported by its bare name. One within a package cannot."""
        folder, module = dirname(stem), self._module(stem)
        if not module or self._is_package(folder):
            return False
        is_above = not folder or view.path.startswith(folder + "/")
        if basename(stem) in sys.stdlib_module_names:
            return is_above and is_file(module[0]) and module[0].path != view.path
        return is_above or self._is_package(stem) or basename(folder) in ("src", "lib", "python")
