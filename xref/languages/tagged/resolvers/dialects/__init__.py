"""What sets the languages apart when names are bound: above all, which file an import means."""

from xref.languages.tagged.resolvers.dialects.base import Dialect
from xref.languages.tagged.resolvers.dialects.packages import Go, Java, JavaScript
from xref.languages.tagged.resolvers.dialects.python import Python
from xref.languages.tagged.resolvers.dialects.rust import Rust
from xref.languages.tagged.resolvers.dialects.scripts import CMake, Shell

DIALECTS: dict[str, type[Dialect]] = {
    "python": Python,
    "rust": Rust,
    "go": Go,
    "java": Java,
    "javascript": JavaScript,
    "shell": Shell,
    "cmake": CMake,
}
