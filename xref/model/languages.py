"""The table of languages."""

from typing import NamedTuple


class Language(NamedTuple):
    """One row of the table. The lists are words with spaces between them, in lower case."""

    name: str
    title: str
    extensions: str = ""
    style: str = ""
    """How comments and strings are written: a key of `lexical.STYLES`."""
    lexer: str = "text"
    """The Pygments lexer that colours it."""
    family: str = ""
    """Who extracts its symbols: `c` for the C family, `tags` for xref.languages.tagged, or nobody."""
    grammar: str = ""
    """For the family `tags`: the function that gives the tree-sitter grammar, as `module:function`."""
    separator: str = "."
    """What stands between the parts of a qualified name."""
    file_names: str = ""
    interpreters: str = ""
    """Programs named on a `#!` line, without their version numbers."""
    aliases: str = ""
    kin: str = ""
    """The language with which it shares its symbols, as Kotlin does with Java."""
    names: str = ""
    """A regex for a name, where that is more than a word."""
    bare_calls: str = ""
    """A regex that matches at a function's name where it is called, though no bracket may follow."""
    ignores_case: bool = False
    """Its names are kept in lower case."""


_WORD = r"(?<![\w\x80-\xff])[A-Za-z_\x80-\xff][\w\x80-\xff]*+"

# fmt: off
_TABLE = (
    Language("c", "C", "c", "c", "c", "c", separator="::"),
    Language("cpp", "C++", "cpp cc cxx c++ cp hpp hh hxx h++ inl ipp tpp tcc txx ixx cppm ino",
             "c", "cpp", "c", separator="::", aliases="cplusplus"),
    Language("cuda", "CUDA", "cu cuh", "c", "cuda", "c", separator="::"),
    Language("hip", "HIP", "hip", "c", "cuda", "c", separator="::", aliases="rocm"),
    Language("objc", "Objective-C", "m mm", "c", "objective-c++", "c", separator="::",
             aliases="objective-c++ objc++ objcpp"),
    Language("opencl", "OpenCL", "cl clh clcpp", "c", "c", "c", separator="::"),
    Language("metal", "Metal", "metal", "c", "cpp", "c", separator="::"),
    Language("glsl", "GLSL",
             "glsl glslh vert frag comp geom tesc tese vsh fsh rgen rint rahit rchit rmiss rcall",
             "c", "glsl", "c", separator="::"),
    Language("hlsl", "HLSL", "hlsl hlsli fx fxh usf ush cginc", "c", "hlsl", "c", separator="::"),
    Language("python", "Python", "py pyi pyw", "python", "python", "tags", "tree_sitter_python:language",
             file_names="sconstruct sconscript", interpreters="python pypy"),
    Language("rust", "Rust", "rs", "rust", "rust", "tags", "tree_sitter_rust:language", separator="::"),
    Language("go", "Go", "go", "go", "go", "tags", "tree_sitter_go:language", aliases="golang"),
    Language("java", "Java", "java", "java", "java", "tags", "tree_sitter_java:language"),
    Language("javascript", "JavaScript", "js mjs cjs jsx", "javascript", "javascript", "tags",
             "tree_sitter_javascript:language", interpreters="node nodejs"),
    Language("typescript", "TypeScript", "ts mts cts", "javascript", "typescript", "tags",
             "tree_sitter_typescript:language_typescript", interpreters="deno ts-node", kin="javascript"),
    Language("tsx", "TSX", "tsx", "javascript", "tsx", "tags", "tree_sitter_typescript:language_tsx",
             kin="javascript"),
    Language("shell", "Shell", "sh bash zsh ksh bats", "shell", "bash", "tags", "tree_sitter_bash:language",
             file_names=".bashrc .bash_profile .profile .zshrc", interpreters="sh bash dash ash ksh zsh"),
    Language("cmake", "CMake", "cmake", "cmake", "cmake", "tags", file_names="cmakelists.txt"),
    Language("csharp", "C#", "cs", "csharp", "csharp", "tags", "tree_sitter_c_sharp:language", aliases="c#"),
    Language("cython", "Cython", "pyx pxd pxi", "python", "cython", "tags", "tree_sitter_python:language",
             kin="python"),
    Language("fortran", "Fortran", "f for f77 f90 f95 f03 f08 cuf", "fortran", "fortran", "tags",
             "tree_sitter_fortran:language", bare_calls=r"(?<=call )|(?<!end )\w++\s*\(", ignores_case=True),
    Language("kotlin", "Kotlin", "kt kts", "kotlin", "kotlin", "tags", "tree_sitter_kotlin:language",
             kin="java", bare_calls=r'\w++ *\{|(?<=[\w)"] )\w++ [\w("]'),
    Language("lua", "Lua", "lua", "lua", "lua", "tags", "tree_sitter_lua:language",
             interpreters="lua luajit", bare_calls=r"""\w++ *["'{]"""),
    Language("perl", "Perl", "pl pm", "perl", "perl", "tags", "tree_sitter_perl:language", separator="::",
             interpreters="perl", bare_calls=r"(?<!\\&)\w"),
    Language("php", "PHP", "php phtml", "php", "php", "tags", "tree_sitter_php:language_php", separator="::",
             interpreters="php"),
    Language("protobuf", "Protocol Buffers", "proto", "java", "protobuf", "tags"),
    Language("ruby", "Ruby", "rb rake gemspec podspec", "ruby", "ruby", "tags", "tree_sitter_ruby:language",
             separator="::", file_names="gemfile rakefile", interpreters="ruby",
             names=_WORD + "(?:[?!](?![=~]))?", bare_calls=r"(?<![^:&]:)\w"),
    Language("scala", "Scala", "scala sbt", "scala", "scala", "tags", "tree_sitter_scala:language",
             kin="java", bare_calls=r"\w"),
    Language("starlark", "Starlark", "bzl bazel star", "python", "python", "tags",
             "tree_sitter_python:language", file_names="buck", aliases="bazel",
             names=r"""(?<![\w.+-])\w[\w.+-]*+(?=["'](?!\s*\w))|""" + _WORD),
    Language("swift", "Swift", "swift", "swift", "swift", "tags", "tree_sitter_swift:language",
             bare_calls=r"\w++ *\{"),
    Language("systemverilog", "SystemVerilog", "sv svh v vh", "systemverilog", "systemverilog", "tags",
             "tree_sitter_systemverilog:language", separator="::", aliases="verilog",
             bare_calls=r"(?<!: )\w"),

    Language("asm", "Assembly", "s sx asm nasm", "asm", "gas", aliases="assembly"),
    Language("awk", "Awk", "awk", "hash", "awk", interpreters="awk gawk"),
    Language("batch", "Batch", "bat cmd", "", "batch"),
    Language("css", "CSS", "css", "css", "css"),
    Language("devicetree", "Devicetree", "dts dtsi dtso", "c", "devicetree"),
    Language("diff", "Diff", "diff patch", "", "diff"),
    Language("docker", "Dockerfile", "dockerfile", "hash", "docker", file_names="dockerfile containerfile"),
    Language("groovy", "Groovy", "groovy gradle", "java", "groovy", file_names="jenkinsfile"),
    Language("html", "HTML", "html htm xhtml", "xml", "html"),
    Language("ini", "INI", "ini cfg conf", "hash", "ini"),
    Language("json", "JSON", "json jsonl ipynb", "java", "json"),
    Language("julia", "Julia", "jl", "hash", "julia", interpreters="julia"),
    Language("kconfig", "Kconfig", "kconfig", "kconfig", "kconfig", file_names="kconfig"),
    Language("lex", "Lex", "l lex", "c", "c"),
    Language("linker", "Linker script", "ld lds", "css"),
    Language("make", "Make", "mk mak make am", "make", "make",
             file_names="makefile gnumakefile kbuild", interpreters="make"),
    Language("markdown", "Markdown", "md markdown", "", "markdown"),
    Language("meson", "Meson", "", "python", "meson", file_names="meson.build meson_options.txt"),
    Language("powershell", "PowerShell", "ps1 psm1", "hash", "powershell", interpreters="pwsh"),
    Language("ptx", "PTX", "ptx", "c", "ptx"),
    Language("rst", "reStructuredText", "rst", "", "rst"),
    Language("sql", "SQL", "sql", "sql", "sql"),
    Language("tablegen", "TableGen", "td", "c", "tablegen"),
    Language("tcl", "Tcl", "tcl", "hash", "tcl", interpreters="tclsh wish expect"),
    Language("tex", "TeX", "tex sty", "", "tex"),
    Language("toml", "TOML", "toml", "python", "toml"),
    Language("xml", "XML", "xml xsd xsl svg plist", "xml", "xml"),
    Language("yacc", "Yacc", "y yy", "c", "c"),
    Language("yaml", "YAML", "yaml yml", "hash", "yaml", file_names=".clang-format .clang-tidy"),

    Language("ada", "Ada", "ada adb ads", "dashes", "ada"),
    Language("clojure", "Clojure", "clj cljs cljc", "lisp", "clojure"),
    Language("cobol", "COBOL", "cob cbl", "", "cobol"),
    Language("crystal", "Crystal", "cr", "hash", "crystal"),
    Language("d", "D", "d di", "go", "d"),
    Language("dart", "Dart", "dart", "java", "dart"),
    Language("elixir", "Elixir", "ex exs", "hash", "elixir", interpreters="elixir"),
    Language("erlang", "Erlang", "erl hrl", "percent", "erlang", interpreters="escript"),
    Language("fsharp", "F#", "fs fsi fsx", "go", "fsharp"),
    Language("haskell", "Haskell", "hs hsc chs", "dashes", "haskell"),
    Language("idl", "IDL", "idl aidl webidl mojom thrift fbs", "c", "omg-idl"),
    Language("ispc", "ISPC", "ispc isph", "c", "c"),
    Language("lisp", "Lisp", "lisp el scm rkt", "lisp", "common-lisp", aliases="scheme"),
    Language("llvm", "LLVM IR", "ll", "lisp", "llvm"),
    Language("m4", "M4", "m4 ac", "hash", aliases="autoconf"),
    Language("matlab", "MATLAB", "", "percent", "matlab", interpreters="octave", aliases="octave"),
    Language("mlir", "MLIR", "mlir", "go"),
    Language("mojo", "Mojo", "mojo", "python", "python"),
    Language("nim", "Nim", "nim", "hash", "nim"),
    Language("ocaml", "OCaml", "ml mli", "ml", "ocaml"),
    Language("pascal", "Pascal", "pas dpr", "ml", "delphi"),
    Language("qml", "QML", "qml", "javascript", "qml"),
    Language("r", "R", "r", "hash", "splus", interpreters="Rscript"),
    Language("swig", "SWIG", "i swg", "c", "swig"),
    Language("vala", "Vala", "vala vapi", "java", "vala"),
    Language("vb", "Visual Basic", "vb bas", "", "vb.net"),
    Language("vhdl", "VHDL", "vhd vhdl", "dashes", "vhdl"),
    Language("vue", "Vue", "vue svelte", "xml", "html"),
    Language("wgsl", "WGSL", "wgsl", "go", "wgsl"),
    Language("xs", "Perl XS", "xs", "c", "c"),
    Language("zig", "Zig", "zig", "go", "zig"),
    Language("code", "Other code", "", "css"),
    Language("text", "Text", "txt", aliases="plain"),
)
# fmt: on

LANGUAGES: dict[str, Language] = {language.name: language for language in _TABLE}

BY_EXTENSION = {word: row.name for row in _TABLE for word in row.extensions.split()}
BY_FILE_NAME = {word: row.name for row in _TABLE for word in row.file_names.split()}
BY_INTERPRETER = {word: row.name for row in _TABLE for word in row.interpreters.split()}
_BY_ALIAS = {word: row.name for row in _TABLE for word in (row.title.lower(), *row.aliases.split())}

C_FAMILY = frozenset(name for name, language in LANGUAGES.items() if language.family == "c")
SHADERS = frozenset({"opencl", "metal", "glsl", "hlsl"})
PROSE_AND_DATA = frozenset(
    {"css", "diff", "html", "ini", "json", "markdown", "rst", "tex", "text", "toml", "xml", "yaml"}
)
"""In all other languages, a word outside comments and strings may be the use of a symbol."""


def named(name_or_alias: str) -> Language | None:
    """The language that a user means by `c++`, `CUDA`, `py` or `.rs`."""
    word = name_or_alias.lower()
    name = _BY_ALIAS.get(word) or BY_EXTENSION.get(word.lstrip(".")) or BY_FILE_NAME.get(word)
    return LANGUAGES.get(word) or LANGUAGES.get(name or "")


def family_of(language: str) -> str:
    """Names resolve only within one of these."""
    known = LANGUAGES.get(language)
    if known is not None and known.family == "c":
        return "c"
    return known.kin if known is not None and known.kin else language


def has_grammar(family: str) -> bool:
    return family in LANGUAGES and bool(LANGUAGES[family].family)


def is_all_code(family: str) -> bool:
    """Elsewhere, only what a rule has marked is known to be code."""
    return family in LANGUAGES and family not in PROSE_AND_DATA


def separator_of(language: str) -> str:
    known = LANGUAGES.get(language)
    return known.separator if known else "."
