"""Notes the names by which C knows the declarations of another language."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from xref.languages.joined import jni
from xref.languages.parsing import ParsedFile
from xref.model.facts import FUNCTION_KINDS, Decl

_PACKAGE = re.compile(rb"(?m)^[ \t]*package[ \t]+([\w.`\x80-\xff]+)")
_NATIVE_WORDS = {"java": re.compile(rb"\bnative\b"), "kotlin": re.compile(rb"\bexternal\b")}
_JVM_NAME = rb'JvmName\(\s*"([\w$]+)"'
_BIND = re.compile(rb"""\bbind[\s&]*+\([\s&]*+c\b[\s&]*+(?:,[\s&]*+name[\s&]*+=[\s&]*+["']([^"']*+))?""")
_NOT_EXTERNAL = re.compile(rb"\b(?:module|program|data)\b")


def native_name(origin: Decl, name: str, container: str = "", *specifiers: str) -> Decl:
    return replace(
        origin,
        name=name,
        container=container,
        role="native",
        target=origin.name,
        specifiers=specifiers,
        type="",
        bases=(),
    )


def of_file(parsed: ParsedFile, language: str, path: str) -> list[Decl]:
    if language in _NATIVE_WORDS:
        return list(_of_jvm(parsed, language, path))
    return list(_of_fortran(parsed)) if language == "fortran" else []


def _of_jvm(parsed: ParsedFile, language: str, path: str) -> Iterator[Decl]:
    """For each native method its C function, with the class in `value` and descriptors as parameters."""
    word, masked = _NATIVE_WORDS[language], parsed.masked
    if not word.search(masked):
        return
    package = _PACKAGE.search(masked)
    folders = package[1].replace(b"`", b"").decode(errors="replace").split(".") if package else []
    file_class = _file_class(parsed.text, path)
    for decl in parsed.facts.decls:
        if decl.kind in FUNCTION_KINDS and word.search(masked, decl.start, decl.offset):
            head, classes = parsed.text[decl.start : decl.offset], decl.container.split(".")
            types = list(decl.params or ())
            if decl.target:  # An extension gets its receiver first.
                types, classes = [decl.target, *types], [] if decl.kind == "function" else classes
            if "companion" in decl.specifiers and b"JvmStatic" not in head:
                classes.append("Companion")
            class_path = "/".join([*folders, "$".join(classes) or file_class])
            renamed = re.search(_JVM_NAME, head)
            method = renamed[1].decode() if renamed else decl.name
            native = native_name(decl, jni.function_name(class_path, method), "", "jni")
            native.value = class_path
            native.params = tuple(
                "[" + jni.ANY_CLASS if each == "..." else jni.descriptor(each, is_kotlin=language == "kotlin")
                for each in types
            )
            yield native


def _file_class(text: bytes, path: str) -> str:
    """The class that Kotlin makes for the top level of a file."""
    if renamed := re.search(rb"@file:\s*" + _JVM_NAME, text):
        return renamed[1].decode()
    stem = re.sub(r"\W", "_", path.rpartition("/")[2].rpartition(".")[0])
    return f"{stem[:1].upper()}{stem[1:]}Kt"


def _of_fortran(parsed: ParsedFile) -> Iterator[Decl]:
    """What `bind(C)` names, and the name that most compilers give any other external procedure."""
    masked = parsed.masked
    for decl in parsed.facts.decls:
        if not decl.is_symbol or decl.kind not in ("function", "variable") or "abstract" in decl.specifiers:
            continue
        end = decl.head_end if decl.kind == "function" else decl.offset
        if bound := _BIND.search(masked, decl.start, end):
            label = parsed.text[slice(*bound.span(1))].strip() if bound[1] is not None else decl.name.encode()
            if label:
                yield native_name(decl, label.decode(errors="replace"))
        elif decl.kind == "function" and decl.head_end < decl.end:
            is_external = not decl.container or decl.role == "declaration"
            if is_external and not _NOT_EXTERNAL.search(masked, decl.start, decl.offset):
                yield native_name(decl, decl.name + "_", "", "assumed")
