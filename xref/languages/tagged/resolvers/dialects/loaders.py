"""Lua and Starlark, which load a file by a string."""

import re
from collections.abc import Sequence
from posixpath import basename, dirname, join

from xref.languages.source import Source
from xref.languages.tagged.resolvers.dialects.base import Dialect, Route, nearest_path
from xref.languages.tagged.resolvers.views import FileView
from xref.model.facts import Located

_LOADED = re.compile(r"""\W*?["']([^"']*)["'](?:\.(\w+))?""")


class Lua(Dialect):
    self_names = ("self",)
    super_name = ""
    builtins = frozenset(re.findall(r"\w+", "coroutine debug io math os package string table utf8"))
    scopes_span_files = True
    namesakes_are_rivals = True
    variables_hold_members = True
    label = re.compile(rb"\s*=(?!=)")

    _RETURNED = re.compile(rb"\nreturn[ (]+(?:setmetatable\(\s*)?(\w+)[^\n.]*\s*\Z")

    def route(self, view: FileView, target: str) -> Route | None:
        """A module is the variable that its file returns."""
        if not (loaded := _LOADED.match(target)):
            return None
        names, members = loaded[1].replace("/", ".").split("."), list(filter(None, [loaded[2]]))
        namesakes = self.catalog.stems(names[-1])
        stems = sorted(stem for stem in namesakes if f"/{stem}".endswith("/" + "/".join(names)))
        if stems:
            stem = nearest_path(view.path, stems)
            module = self.files.modules(basename(stem), [stem + ".lua", stem + "/init.lua"])[:1]
            if module and (
                returned := self._RETURNED.search(self.catalog.source_of(module[0]).masked[-2000:])
            ):
                return module, [returned[1].decode(), *members]
        # The search path is set at run time, so any file of that name may be meant.
        return ([self.files.namespace(target)], members) if namesakes else ([], [])

    def import_at(self, view: FileView, before: bytes, name: str, offset: int) -> str | None:
        """The code of an import is read like any other."""
        return None


class Starlark(Dialect):
    self_names = ()
    super_name = ""
    needs_imports = True
    label = re.compile(rb"\s*=(?!=)")
    label_bracket = b"("

    _LABEL_BEFORE = re.compile(rb"""["'](@{0,2}[\w.+~-]*)(?://([\w./+-]*))?(:?)[\w./+-]*\Z""")

    def route(self, view: FileView, target: str) -> Route:
        loaded = _LOADED.match(target)
        if not loaded or loaded[1].startswith("@"):  # That repository may yet be a folder of the tree.
            return [self.files.namespace(target)], ["?"]
        package, _, name = loaded[1].rpartition(":")
        folders = self._folders(view.path, package[2:] if package else None)
        paths = [join(folder, name) for folder in folders]
        return self.files.modules(basename(name), paths)[:1], list(filter(None, [loaded[2]]))

    def in_string(self, source: Source, start: int, name: str) -> tuple[list[Located], bool] | None:
        """The targets that a label may mean."""
        label = self._LABEL_BEFORE.search(source.text[max(start - 400, 0) : start])
        if not label or not (label[3] or label[2] is not None) or not source.masked.endswith(b" ", 0, start):
            return None
        targets = [one for one in self.catalog.declared(name) if one.decl.kind == "target"]
        package = None if label[2] is None else label[2].decode() + ("" if label[3] else name)
        if label[1] or (package is None and source.path.endswith(".bzl")):  # Its caller's package counts.
            return [one for one in targets if f"/{dirname(one.path)}".endswith(package or "")], False
        for folder in self._folders(source.path, package):
            if found := [one for one in targets if dirname(one.path) == folder]:
                found = [one for one in found if one.path == source.path] or found
                return found, len(found) == 1
        return [one for one in targets if one.path.endswith(".bzl")], False

    def fitting(self, found: Sequence[Located], code: bytes, start: int, end: int) -> Sequence[Located]:
        return [one for one in found if one.decl.kind != "target"]

    @staticmethod
    def _folders(origin: str, package: str | None) -> list[str]:
        """The root of the workspace is one of the folders above a file."""
        if package is None:
            return [dirname(origin)]
        above = origin.split("/")[:-1]
        return [join(*above[:depth], package).rstrip("/") for depth in range(len(above), -1, -1)]
