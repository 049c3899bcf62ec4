"""Java, Kotlin and Scala, which name each other's classes by package."""

import re
from posixpath import basename, dirname

from xref.languages.tagged.resolvers.dialects.base import Dialect, Route, nearest_path
from xref.languages.tagged.resolvers.views import FileView
from xref.model.facts import Located

_SOURCE_FOLDER = re.compile(r".*/(?:java|kotlin|scala)/")


class _Jvm(Dialect):
    self_names = ("this",)
    implicit_self = True
    needs_imports = True
    has_overloads = True

    def in_namespace(self, namespace: str, name: str) -> list[Located]:
        return [one for one in self._top_level(namespace, name) if not one.decl.container]

    def _top_level(self, package: str, name: str) -> list[Located]:
        """With the extensions, which are filed under the type that they extend."""
        return [
            one
            for one in self.catalog.declared(name)
            if not one.decl.container or (one.decl.target and one.decl.kind in ("function", "variable"))
            if "internal" not in one.decl.specifiers and self._lies_in(one, package)
        ]

    def _lies_in(self, located: Located, package: str) -> bool:
        if located.language == "java":
            return f"/{dirname(located.path)}".endswith("/" + package.replace(".", "/"))
        headers = [one.type for one in self.files.view(located).aliases if "package" in one.specifiers]
        return ".".join(headers) == package

    def _by_package(self, names: list[str]) -> Route | None:
        for length in range(len(names) - 1, 0, -1):
            if found := self._top_level(".".join(names[:length]), names[length]):
                return found, names[length + 1 :]
        return None


class Java(_Jvm):
    builtins = frozenset(
        re.findall(r"\w+", "String Object System Math Integer Long Double Boolean Exception Override")
    )
    folder_is_package = True

    def package_of(self, folder: str) -> str:
        """One package may be spread over `src/main/java` and `src/test/java`."""
        return _SOURCE_FOLDER.sub("", f"/{folder}/")

    def route(self, view: FileView, target: str) -> Route:
        names = target.split(".")
        for length in range(len(names), 0, -1):
            ending = "/" + "/".join(names[:length])
            stems = [stem for stem in self.catalog.stems(names[length - 1]) if f"/{stem}".endswith(ending)]
            if stems:
                stem = nearest_path(view.path, stems)
                if file := self.files.modules(basename(stem), [f"{stem}.java"]):
                    return file, names[length - 1 :]
                if length == len(names) and self.catalog.is_folder(stem):
                    return [self.files.package(stem)], []
                break
        return self._by_package(names) or ([], [])


class _ByPackage(_Jvm):
    """A file may lie anywhere, and hold any names. Its own package is among its imports."""

    namesakes_are_rivals = True
    has_extensions = True
    label = re.compile(rb"\s*=(?![=>])")
    label_bracket = b"("

    def route(self, view: FileView, target: str) -> Route:
        return self._by_package(target.split(".")) or ([self.files.namespace(target)], [])


class Kotlin(_ByPackage):
    methods_stand_apart = True
    has_trailing_blocks = True
    blocks_may_change_self = True


class Scala(_ByPackage):
    has_companions = True

    def argument_counts(self, code: bytes, end: int) -> list[int | None]:
        """Lists of arguments may follow one another, be implicit, or be left out."""
        return []
