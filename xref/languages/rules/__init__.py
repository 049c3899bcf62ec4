"""Names that macros and tables introduce. The rules are data: the TOML files here, and xref.toml."""

from xref.languages.rules.generated import is_generated
from xref.languages.rules.macros import describes, macro_decls, macro_rules, namespace_name
from xref.languages.rules.patterns import pattern_decls

__all__ = [
    "describes",
    "is_generated",
    "macro_decls",
    "macro_rules",
    "namespace_name",
    "pattern_decls",
]
