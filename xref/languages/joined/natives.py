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


def of_jvm(parsed: ParsedFile, language: str, path: str) -> Iterator[Decl]:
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
            if "companion" in decl.specifiers and b"JvmStatic" in head:
                classes.pop()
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
