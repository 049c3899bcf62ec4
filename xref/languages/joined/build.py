"""The macros that a build defines for the compiler: `-DNAME`, and each tool's own way to say so.

It goes by the shape of the text, and needs no reader of the tool's language.
"""

import re
from collections.abc import Callable, Iterator

from xref.languages.lexical import regions
from xref.languages.rules.common import set_positions
from xref.model.facts import JOINED, Decl
from xref.patterns import compile_possessive

Span = tuple[int, int]
_LONGEST_LINE = 400

# A name that goes on in a variable, as `HAVE_$(WHAT)` does, is not known. `-DNAME:BOOL` is CMake's own.
_NAME = rb"([A-Za-z_]\w*+)(?![$@%/.:{-])"
_find_flags = re.compile(rb"D(?<=-D)(?<![\w/.-]-D)(?: (?=[A-Z_]))?" + _NAME).finditer
_find_flags_of_msvc = re.compile(rb"D(?<=[\s\"'(;:]/D) ?(?=[A-Z_]\w*[A-Z0-9_]\b)" + _NAME).finditer

_find_make_lines = compile_possessive(rb"(?:[^\n\\]++|\\.)++", re.DOTALL).finditer
_search_other_program = re.compile(
    rb"(?i:cmake(?!\w*[/.])|(?:filter|subst|findstring)[ -]|_REMOVE)"
    rb"|(?:\A|[\s@;&|(])(?:install|INSTALL|java|JAVA|mvn|ant|meson|m4|M4|objdump|OBJDUMP|nm|NM|rpmbuild)[\s)]"
).search

_find_parentheses = compile_possessive(
    rb'"(?:[^"\\]++|\\.)*+"?|\\.|(?<!\w)(\w++)[ \t]*+\(|[()]', re.DOTALL
).finditer
_is_not_for_compiler = re.compile(
    rb"externalproject_add\w*|fetchcontent_\w+|execute_process|add_custom_\w+|add_test|message|install"
    rb"|remove_definitions|if|elseif"
).fullmatch
_match_removal = re.compile(rb"\s*+(?:REMOVE|FILTER|FIND|REPLACE|REGEX)").match
_search_cmake_arguments = re.compile(rb"CMAKE_(?:CACHE_)?(?:ARGS|COMMAND|OPTIONS)\b").search
_search_list_start = re.compile(rb"\b(?:INTERFACE_)?COMPILE_DEFINITIONS\w*+").search
_match_target = re.compile(rb"\s*+\S++").match
_match_argument = compile_possessive(rb'\s*+(?:"(?:[^"\\]++|\\.)*+"|\S++)').match
_find_arguments = compile_possessive(rb'(?:"(?:[^"\\]++|\\.)*+"|\\.|[^\s"\\])++').finditer
# In a generator expression, the items follow the condition: `$<$<CONFIG:Debug>:CHECKED;TRACED=1>`.
_find_items = re.compile(rb'(?:\A"?|;|(?<=[>}]):)' + _NAME).finditer
_SCOPES = frozenset({b"PRIVATE", b"PUBLIC", b"INTERFACE"})

_find_starlark_lists = re.compile(rb"\b(?:local_)?defines\s*+=\s*+\[([^\[\]]*+)").finditer
_find_quoted = re.compile(rb"""(?:\A|,)\s*+["']""" + _NAME).finditer
_find_autoconf_calls = re.compile(rb"\bAC_DEFINE(?:_UNQUOTED)?\(\s*+\[?" + _NAME).finditer


def defined_macros(text: bytes, language: str) -> list[Decl]:
    if language not in _READERS:
        return []
    code = bytearray(text)
    for start, end, kind in regions(text, language):
        if kind == "comment":
            code[start:end] = b" " * (end - start)
    return set_positions([_macro(text, *span) for span in set(_READERS[language](bytes(code)))], text)


def _macro(text: bytes, offset: int, name_end: int) -> Decl:
    """It covers only its own word, or calls on the same line would seem to be made by it."""
    start = offset - 2 if text.endswith((b"-D", b"/D"), 0, offset) else offset
    value = re.match(rb"=[^\s\"'();>,\\]*", text[name_end : name_end + _LONGEST_LINE])
    end = name_end + (value.end() if value else 0)
    name = text[offset:name_end].decode()
    return Decl(name, "macro", 0, 0, 0, offset, start, end, end, specifiers=(JOINED,))


def _flags(code: bytes, start: int, end: int) -> Iterator[Span]:
    for find in (_find_flags, _find_flags_of_msvc):
        yield from (flag.span(1) for flag in find(code, start, end) if not flag[1].startswith(b"CMAKE_"))


def _in_make(code: bytes) -> Iterator[Span]:
    for line in _find_make_lines(code) if b"-D" in code or b"/D" in code else ():
        if b"D" in line[0] and not _search_other_program(line[0]):
            yield from _flags(code, *line.span())


def _in_cmake(code: bytes) -> Iterator[Span]:
    for command, start, end in _commands(code):
        arguments = code[start:end]
        if _is_not_for_compiler(command) or _match_removal(arguments) or _search_cmake_arguments(arguments):
            continue
        yield from _flags(code, start, end)
        if command == b"add_compile_definitions":
            yield from _listed(code, start, end)
        elif command == b"target_compile_definitions" and (target := _match_target(code, start, end)):
            yield from _listed(code, target.end(), end)
        elif command.startswith(b"set_") and (listed := _search_list_start(arguments)):
            # `set_property` takes a list, and `set_target_properties` and its kin one value.
            value = _match_argument(code, start + listed.end(), end)
            last = value.end() if value and command != b"set_property" else end
            yield from _listed(code, start + listed.end(), last)


def _commands(code: bytes) -> Iterator[tuple[bytes, int, int]]:
    """Each command's name in lower case, and the bounds of its arguments."""
    depth, name, start = 0, b"", 0
    for mark in _find_parentheses(code):
        if mark[0] == b")" and depth:
            depth -= 1
            if not depth:
                yield name, start, mark.start()
        elif mark[1] or mark[0] == b"(":
            if not depth:
                name, start = (mark[1] or b"").lower(), mark.end()
            depth += 1


def _listed(code: bytes, start: int, end: int) -> Iterator[Span]:
    for argument in _find_arguments(code, start, end):
        for item in _find_items(argument[0]) if argument[0] not in _SCOPES else ():
            yield argument.start() + item.start(1), argument.start() + item.end(1)


def _in_starlark(code: bytes) -> Iterator[Span]:
    yield from _in_make(code)
    for listed in _find_starlark_lists(code):
        for item in _find_quoted(listed[1]):
            yield listed.start(1) + item.start(1), listed.start(1) + item.end(1)


def _in_autoconf(code: bytes) -> Iterator[Span]:
    yield from _in_make(code)
    yield from (call.span(1) for call in _find_autoconf_calls(code))


_READERS: dict[str, Callable[[bytes], Iterator[Span]]] = {
    "make": _in_make,
    "meson": _in_make,
    "cmake": _in_cmake,
    "starlark": _in_starlark,
    "m4": _in_autoconf,
}
