"""What sets the languages apart when names are bound: above all, which file an import means."""

from xref.languages.tagged.resolvers.dialects import spread
from xref.languages.tagged.resolvers.dialects.base import Dialect
from xref.languages.tagged.resolvers.dialects.jvm import Java, Kotlin, Scala
from xref.languages.tagged.resolvers.dialects.loaders import Lua, Starlark
from xref.languages.tagged.resolvers.dialects.packages import Go, JavaScript
from xref.languages.tagged.resolvers.dialects.python import Python
from xref.languages.tagged.resolvers.dialects.rust import Rust
from xref.languages.tagged.resolvers.dialects.scripts import CMake, Shell
from xref.model.languages import LANGUAGES

DIALECTS: dict[str, type[Dialect]] = {
    "python": Python,
    "rust": Rust,
    "go": Go,
    "java": Java,
    "javascript": JavaScript,
    "shell": Shell,
    "cmake": CMake,
    "kotlin": Kotlin,
    "scala": Scala,
    "lua": Lua,
    "starlark": Starlark,
    "csharp": spread.CSharp,
    "fortran": spread.Fortran,
    "perl": spread.Perl,
    "php": spread.Php,
    "protobuf": spread.Protobuf,
    "ruby": spread.Ruby,
    "swift": spread.Swift,
    "systemverilog": spread.SystemVerilog,
}


def dialect_of(language: str) -> type[Dialect]:
    return DIALECTS.get(language) or DIALECTS.get(LANGUAGES[language].kin, Dialect)
