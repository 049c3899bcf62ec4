"""Names that macros and tables introduce. The rules are data: the TOML files here, and xref.toml."""

from xref.syntax.rules.generated import is_generated
from xref.syntax.rules.macros import describes, macro_decls, macro_rules, namespace_name
from xref.syntax.rules.patterns import pattern_decls
from xref.syntax.rules.validation import validate_rules

__all__ = [
    "describes",
    "is_generated",
    "macro_decls",
    "macro_rules",
    "namespace_name",
    "pattern_decls",
    "validate_rules",
]
