"""Reads the declarations of an index of format 1, which answers while it is converted.

Its other documents are read as they are.
"""

from msgspec import Raw, Struct

from xref.languages.table import C_FAMILY
from xref.model.facts import SYMBOL_ROLES, Decl, TemplateParameter
from xref.store.records import decoder


class _Decl(Struct, array_like=True):
    name: str
    kind: str
    line: int
    column: int
    end_line: int
    offset: int
    start: int
    head_end: int
    end: int
    container: str = ""
    role: str = "definition"
    type: str = ""
    """Also what is now the `target`."""
    specifiers: tuple[str, ...] = ()
    params: tuple[str, ...] | None = None
    required: int = 0
    bases: tuple[str, ...] = ()
    template_params: tuple[str, ...] = ()


_decode = decoder(list[_Decl])


def decode_decls(encoded: Raw, language: str) -> list[Decl]:
    return [_converted(old, language) for old in _decode(encoded)]


def _converted(old: _Decl, language: str) -> Decl:
    fields = {name: getattr(old, name) for name in old.__struct_fields__}
    fields["template_params"] = tuple(TemplateParameter(name, -1, "typename") for name in old.template_params)
    if old.role not in SYMBOL_ROLES and (old.role != "alias" or language in C_FAMILY):
        fields["target"], fields["type"] = old.type, ""
    return Decl(**fields)
