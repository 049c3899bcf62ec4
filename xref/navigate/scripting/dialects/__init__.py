"""What sets the languages apart when names are bound: above all, which file an import means."""

from xref.navigate.scripting.dialects.base import Dialect
from xref.navigate.scripting.dialects.packages import Go, Java, JavaScript
from xref.navigate.scripting.dialects.python import Python
from xref.navigate.scripting.dialects.rust import Rust
from xref.navigate.scripting.dialects.scripts import CMake, Shell

DIALECTS: dict[str, type[Dialect]] = {
    "python": Python,
    "rust": Rust,
    "go": Go,
    "java": Java,
    "javascript": JavaScript,
    "shell": Shell,
    "cmake": CMake,
}
