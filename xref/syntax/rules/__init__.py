"""Names that macros and tables introduce. The rules are data: the TOML files here, and xref.toml."""

from xref.syntax.rules.generated import is_generated
from xref.syntax.rules.macros import macro_decls, macro_rules
from xref.syntax.rules.namespaces import spell_out_namespaces
from xref.syntax.rules.patterns import pattern_decls
from xref.syntax.rules.validation import validate_rules

__all__ = [
    "is_generated",
    "macro_decls",
    "macro_rules",
    "pattern_decls",
    "spell_out_namespaces",
    "validate_rules",
]
