"""Ask clang what is defined where, and what each name refers to, in some translation units of a tree.

    python3 -m benchmarks.truth.clang_facts ROOT UNITS_FILE FACTS.json -- COMPILER_FLAGS...

It needs clang's Python bindings (Debian: python3-clang-19), and nothing of xref. Units that do not compile
without error are left out.
"""

import argparse
import ctypes
import functools
import importlib
import json
import os
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

from benchmarks.truth.facts import Definition, Facts, Position, Use

Cursor = Any  # The bindings carry no types.

_CATEGORIES = {
    kind: category
    for category, kinds in {
        "function": "FUNCTION_DECL FUNCTION_TEMPLATE CXX_METHOD CONSTRUCTOR",
        "type": "CLASS_DECL STRUCT_DECL UNION_DECL ENUM_DECL CLASS_TEMPLATE TYPEDEF_DECL TYPE_ALIAS_DECL"
        " CLASS_TEMPLATE_PARTIAL_SPECIALIZATION TYPE_ALIAS_TEMPLATE_DECL",
        "enumerator": "ENUM_CONSTANT_DECL",
        "field": "FIELD_DECL",
        "variable": "VAR_DECL",
        "local": "PARM_DECL TEMPLATE_TYPE_PARAMETER TEMPLATE_NON_TYPE_PARAMETER",
        "macro": "MACRO_DEFINITION",
    }.items()
    for kind in kinds.split()
}
_CALLABLE = {"FUNCTION_DECL", "FUNCTION_TEMPLATE", "CXX_METHOD", "CONSTRUCTOR", "DESTRUCTOR"}
_CALLABLE |= {"CONVERSION_FUNCTION"}
_RECORDS = {"CLASS_DECL", "STRUCT_DECL", "UNION_DECL", "CLASS_TEMPLATE"}
_RECORDS |= {"CLASS_TEMPLATE_PARTIAL_SPECIALIZATION"}
_USES = {"DECL_REF_EXPR", "MEMBER_REF_EXPR", "TYPE_REF", "TEMPLATE_REF", "MEMBER_REF", "MACRO_INSTANTIATION"}
_ERROR_SEVERITY = 3


def kind_of(cursor: Cursor) -> str:
    try:
        return str(cursor.kind.name)
    except ValueError:  # A kind that the bindings do not know.
        return ""


def name_of(cursor: Cursor) -> str:
    spelling: str = cursor.spelling
    name = spelling.split("<")[0]
    return spelling if name == "operator" else name


def category_of(cursor: Cursor) -> str:
    category = _CATEGORIES.get(kind_of(cursor), "")
    parent = cursor.semantic_parent if category not in ("", "macro") else None
    around = "" if parent is None else kind_of(parent)
    if category == "function" and around in _RECORDS:
        return "method"
    return "local" if category in ("variable", "type") and around in _CALLABLE else category


class Collector:
    def __init__(self, root: Path) -> None:
        self._clang = importlib.import_module("clang.cindex")
        self._file_location = self._clang.conf.lib.clang_getFileLocation
        self._file_location.argtypes = [self._clang.SourceLocation] + [ctypes.c_void_p] * 4
        self._index = self._clang.Index.create()
        self._relative = functools.cache(lambda name: _relative_path(root, name))
        self._lines = functools.cache(lambda path: (root / path).read_bytes().split(b"\n"))
        self._units: list[str] = []
        self._visited_files: set[str] = set()
        self._definitions: dict[Position, Definition] = {}
        self._defined_at: dict[str, set[Position]] = defaultdict(set)
        self._uses: dict[Position, tuple[Use, str]] = {}
        """With each use, clang's name for its symbol if the unit does not define that."""
        self._ambiguous: set[Position] = set()

    def add_unit(self, unit: str, flags: list[str]) -> str:
        """Gives the first error, or `ok`."""
        language = ["-x", "cuda", "--cuda-host-only", "-nocudalib"] if unit.endswith(".cu") else []
        standard = "-std=gnu11" if unit.endswith(".c") else "-std=c++17"
        with_macros = self._clang.TranslationUnit.PARSE_DETAILED_PROCESSING_RECORD
        parsed = self._index.parse(unit, [*language, standard, *flags], options=with_macros)
        for diagnostic in parsed.diagnostics:
            if diagnostic.severity >= _ERROR_SEVERITY:
                return str(diagnostic.spelling)
        self._units.append(unit)
        visited = set()
        for top in parsed.cursor.get_children():
            path = self._relative(top.location.file.name) if top.location.file else None
            if path and path not in self._visited_files:
                visited.add(path)
                self._visit(top, None)
        self._visited_files |= visited
        return "ok"

    def facts(self) -> Facts:
        for use, symbol in self._uses.values():
            if use["target"] is None and len(self._defined_at[symbol]) == 1:
                (use["target"],) = self._defined_at[symbol]
        uses = [use for at, (use, _) in self._uses.items() if at not in self._ambiguous]
        return Facts(units=self._units, definitions=list(self._definitions.values()), uses=uses)

    def _visit(self, cursor: Cursor, function: str | None) -> None:
        kind = kind_of(cursor)
        if kind in _CATEGORIES and (kind == "MACRO_DEFINITION" or cursor.is_definition()):
            if self._add_definition(cursor) and kind in _CALLABLE and function is None:
                function = name_of(cursor)
        elif kind in _USES and (target := cursor.referenced) is not None:
            self._add_use(cursor, target, function)
        if (kind in _CALLABLE and function is None) or (kind in _RECORDS and function):
            function = ""  # With no written name, or in a local class, the enclosing function is unclear.
        for child in cursor.get_children():
            self._visit(child, function)

    def _add_definition(self, cursor: Cursor) -> bool:
        name, category = name_of(cursor), category_of(cursor)
        at = self._written_at(cursor, name)
        if at is None or category == "local":
            return False
        self._definitions[at] = Definition(
            at=at, name=name, category=category, end_line=cursor.extent.end.line
        )
        self._defined_at[cursor.get_usr()].add(at)
        return True

    def _add_use(self, cursor: Cursor, target: Cursor, function: str | None) -> None:
        name, category = name_of(target), category_of(target)
        at = self._written_at(cursor, name) if category and kind_of(target) != "CONSTRUCTOR" else None
        if at is None:
            return
        definition = target if category == "macro" else target.get_definition()
        there = None if definition is None else self._written_at(definition, name)
        symbol = target.get_usr() if definition is None else "defined in the unit"
        use = Use(at=at, name=name, category=category, function=function, target=there)
        earlier, earlier_symbol = self._uses.setdefault(at, (use, symbol))
        if (earlier["target"], earlier_symbol) != (there, symbol):
            self._ambiguous.add(at)  # A macro's argument that is expanded under several meanings.

    def _written_at(self, cursor: Cursor, name: str) -> Position | None:
        """Where a name is really spelled. None if a macro made it, or it lies outside the tree."""
        file, line, column = self._clang.c_object_p(), ctypes.c_uint(), ctypes.c_uint()
        self._file_location(cursor.location, *map(ctypes.byref, (file, line, column)), None)
        path = self._relative(self._clang.File(file).name) if file else None
        if not path or not name.isidentifier():
            return None
        text, start = self._lines(path)[line.value - 1], column.value - 1
        after = text[start + len(name) :][:1]
        is_spelled = text.startswith(name.encode(), start) and not after.isalnum() and after != b"_"
        return (path, line.value, column.value) if is_spelled and text.isascii() else None


def _relative_path(root: Path, name: str) -> str | None:
    path = Path(name).resolve()
    return path.relative_to(root).as_posix() if path.is_relative_to(root) else None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("root", type=Path)
    parser.add_argument("units", type=Path, help="a file that lists the translation units, from the root")
    parser.add_argument("output", type=Path)
    parser.add_argument("flags", nargs="*")
    given = parser.parse_args()
    root, output, units = given.root.resolve(), given.output.resolve(), given.units.read_text().split()
    collector = Collector(root)
    sys.setrecursionlimit(20_000)
    os.chdir(root)
    for unit in units:
        print(unit, collector.add_unit(unit, given.flags), flush=True)
    output.write_text(json.dumps(collector.facts()))


if __name__ == "__main__":
    main()
