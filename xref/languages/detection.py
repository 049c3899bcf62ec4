"""Tells a file's language from its name and first bytes."""

import re
from collections.abc import Mapping

from xref.languages.lexical import mask
from xref.model.languages import BY_EXTENSION, BY_FILE_NAME, BY_INTERPRETER, named

# `config.h.in` is written in the language of `config.h`.
_TEMPLATE_EXTENSIONS = frozenset({"in", "tmpl", "template"})
# Fragments that are C when they hold a directive, and may be anything otherwise.
_FRAGMENT_EXTENSIONS = frozenset({"", "inc", "def"})
_SNIFFED_BYTES = 32 * 1024

_CPP_SIGNS = (
    rb"\n[ \t]*+(?:(?:inline )?namespace\b[ \w:]*+\s*+\{|template[ \t]*+<"
    rb"|using[ \t]++(?:namespace\b|\w++ *+[=:])"
    rb"|(?:enum )?class[ \t]++\w[\w \t]*+\s*+[:{;<]|(?:public|private|protected):|(?:static )?constexpr\b"
    rb"|virtual[ \t]++[\w~]|#[ \t]*+include[ \t]*+<[a-z_]++>)"
)
_OBJC_SIGNS = rb"\n[ \t]*+@(?:interface|implementation|protocol|class|import)\s"
_IMPORT_OF_HEADER = rb'(?m)^#import[ \t]*+[<"][^\n">]+\.h[">]'
# No line of MATLAB or Octave starts so, and every file of Objective-C has some that does.
_SIGNS_AGAINST_MATLAB = (
    rb"(?m)^[ \t]*+(?:@(?:interface|implementation|protocol|import|end)\b|//|/\*|#(?:define|pragma|ifn?def) "
    rb"|#[ \t]*+(?:import|include)[ \t]*+[<\"]|(?:static|extern|typedef|void|int) [\w *]++[(;={])"
)
# A header that is shared with the host includes Metal's library only under a condition.
_METAL_SIGNS = rb"(?s)(?:(?!#[ \t]*+(?:if|ifdef|elif|else)\b).)*?(?:<metal_\w+>|using namespace metal\b)"
# A list of macro calls, which an including file gives their meaning.
_LIST_OF_CALLS = rb"(?:\s|//[^\n]*+|/\*(?s:.*?)\*/|(?!))*+[A-Z][A-Z0-9_]*+ ?\([^\n]*(?:\)|,)"
_C_SIGNS = (
    rb"(?m)^#[ \t]*+(?:include[ \t]*+[<\"]\S++[ \t]*+$|pragma \w"
    rb"|ifndef \w++\n#[ \t]*+define |define [A-Z_]{2})"
)


def detect(path: str, text: bytes, overrides: Mapping[str, str]) -> str:
    """The name of a file's language, or `text`. `overrides` maps name endings such as `.inc` to languages."""
    file_name = path.rpartition("/")[2]
    if overridden := _overridden(file_name.lower(), overrides):
        return overridden
    stem, extension = _split(file_name)
    if extension.lower() in _TEMPLATE_EXTENSIONS or file_name.lower().endswith(".h.cmake"):
        file_name = stem
        stem, extension = _split(file_name)
    if name := BY_FILE_NAME.get(file_name.lower()):
        return name
    if (extension or stem) in ("BUILD", "WORKSPACE"):  # In lower case, these are ordinary words.
        return "starlark"
    if extension == "C":  # By old custom a capital means C++, but file systems without case blur that.
        return _header_language(text)
    extension = extension.lower()
    if extension == "h":
        return _header_language(text)
    return (
        _rival_language(extension, text[:_SNIFFED_BYTES])
        or BY_EXTENSION.get(extension)
        or _script_language(text)
        or BY_FILE_NAME.get(stem.lower())  # Makefile.debug, Kconfig.x86
        or (_fragment_language(text, bool(extension)) if extension in _FRAGMENT_EXTENSIONS else None)
        or ("code" if extension in ("inc", "def") or text.startswith(b"#!/") else "text")
    )


def may_be_cpp(path: str, language: str, overrides: Mapping[str, str]) -> bool:
    """Whether a file was taken for C only because its text shows no sign of C++, as a header's may not."""
    if language != "c" or path.endswith(".c"):
        return False
    file_name = path.rpartition("/")[2]
    stem, extension = _split(file_name)
    is_source = extension.lower() in _TEMPLATE_EXTENSIONS and stem.endswith(".c")
    return not is_source and not _overridden(file_name.lower(), overrides)


def _split(file_name: str) -> tuple[str, str]:
    stem, _, extension = file_name.rpartition(".")
    return (stem, extension) if stem else (file_name, "")


def _overridden(file_name: str, overrides: Mapping[str, str]) -> str | None:
    for ending in sorted(overrides, key=len, reverse=True):
        bare = ending.lower().lstrip("*.")
        if (file_name == bare or file_name.endswith("." + bare)) and (language := named(overrides[ending])):
            return language.name
    return None


def _script_language(text: bytes) -> str | None:
    if not text.startswith(b"#!"):
        return None
    for word in text[2:200].partition(b"\n")[0].decode(errors="replace").split():
        program = word.rpartition("/")[2].rstrip("0123456789.")
        if program != "env" and not word.startswith("-") and "=" not in word:
            return BY_INTERPRETER.get(program)
    return None


def _rival_language(extension: str, head: bytes) -> str | None:
    """For the extensions that several languages use."""
    if extension == "m" and head.strip():
        is_matlab = head.lstrip().startswith(b"%") or not re.search(_SIGNS_AGAINST_MATLAB, head)
        return "matlab" if is_matlab else None
    if extension == "cl":
        return "lisp" if head.lstrip().startswith((b";", b"(", b"#|")) else None
    if extension in ("vs", "fs", "gs"):
        return "glsl" if re.search(rb"(?m)^(?:#version \d|void main\()", head) else None
    return None


def _header_language(text: bytes) -> str:
    """A `.h` file is C unless its code shows signs of another language of the family."""
    code = b"\n" + mask(text[:_SNIFFED_BYTES], "cpp")
    if b"@" in code and re.search(_OBJC_SIGNS, code):
        return "objc"
    if b"#import" in code and re.search(_IMPORT_OF_HEADER, text[:_SNIFFED_BYTES]):
        return "objc"
    if b"metal" in code and re.match(_METAL_SIGNS, code):
        return "metal"
    if b"__global__" in code or b"__device__" in code:
        return "hip" if b"<hip/" in code and b"<cuda" not in code else "cuda"
    # `::` also separates the operand lists of inline assembly, but there no name stands on both sides.
    if (b"::" in code and re.search(rb"::(?<=[\w>]::)[A-Za-z_~]", code)) or re.search(_CPP_SIGNS, code):
        return "cpp"
    return "c"


def _fragment_language(text: bytes, has_extension: bool) -> str | None:
    """Standard library headers have no extension; they carry an editor's mode line, or directives."""
    if b"-*- c++ -*-" in text[:200].lower():
        return "cpp"
    head = text[:_SNIFFED_BYTES]
    if has_extension and re.match(_LIST_OF_CALLS, head):
        return _header_language(text)
    # A README may quote an #include, but does not open with a comment or a directive.
    if head.lstrip().startswith((b"/*", b"//", b"#")) and re.search(_C_SIGNS, head):
        return _header_language(text)
    return None
