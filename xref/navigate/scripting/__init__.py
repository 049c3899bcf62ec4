"""Binds names in the languages outside the C family: by scope, imports and evident types, then by name."""

from xref.navigate.binding import Resolver
from xref.navigate.scripting.dialects import Dialect, Go, Java, JavaScript, Python, Rust, Script
from xref.navigate.scripting.files import Files
from xref.navigate.scripting.resolver import ScriptingResolver
from xref.navigate.workspace import Workspace, family_of

_DIALECTS: dict[str, type[Dialect]] = {
    "python": Python,
    "rust": Rust,
    "go": Go,
    "java": Java,
    "javascript": JavaScript,
    "shell": Script,
    "cmake": Script,
}


def resolver_for(workspace: Workspace, language: str) -> Resolver:
    family = family_of(language)
    return ScriptingResolver(_DIALECTS.get(family, Dialect)(Files(workspace, family)))
