"""Binds names in the languages outside the C family: by scope, imports and evident types, then by name."""

from xref.languages.binding import Resolver
from xref.navigate.scripting.dialects import DIALECTS
from xref.navigate.scripting.dialects.base import Dialect
from xref.navigate.scripting.files import Files
from xref.navigate.scripting.resolver import ScriptingResolver
from xref.navigate.workspace import Workspace, family_of


def resolver_for(workspace: Workspace, language: str) -> Resolver:
    family = family_of(language)
    return ScriptingResolver(DIALECTS.get(family, Dialect)(Files(workspace, family)))
