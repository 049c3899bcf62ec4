"""Go and JavaScript, whose imports name a folder or a file."""

import re
from posixpath import basename, dirname, join, normpath

from xref.languages.tagged.resolvers.dialects.base import Dialect, Route, nearest_path
from xref.languages.tagged.resolvers.views import FileView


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
    needs_imports = True
    label = re.compile(rb":(?!=)")

    def route(self, view: FileView, target: str) -> Route:
        parts = target.strip('"`').split("/")
        folders = [stem for stem in self.catalog.stems(parts[-1]) if self.catalog.is_folder(stem)]
        # An import path is the module's own path, which the tree does not show, and then a folder.
        for length in range(len(parts) - 1, 0, -1):
            ending = "/" + "/".join(parts[-length:])
            if fitting := [folder for folder in folders if f"/{folder}".endswith(ending)]:
                return [self.files.package(nearest_path(view.path, fitting))], []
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
    needs_imports = True
    label = re.compile(rb"\s*:")
    sigils = (b"#", b"$")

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
            exported = self._DEFAULT_EXPORT.search(self.catalog.source_of(module[0]).masked)
            name = "." + exported[1].decode() if exported else ""
        return module, [name[1:]] if name else []
