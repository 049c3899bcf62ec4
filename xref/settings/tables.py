"""Converts a TOML table to a struct. msgspec decides; this finds the key at fault, which it does not name."""

from collections.abc import Mapping
from difflib import get_close_matches
from typing import Any, TypeVar, get_args, get_origin

import msgspec
from msgspec import Meta, Struct

S = TypeVar("S", bound=Struct)


def convert_table(table: Mapping[str, Any], shape: type[S]) -> S:
    """Raises ValueError, with the key and the mend."""
    try:
        return msgspec.convert(table, shape)
    except msgspec.ValidationError:
        _find_fault(table, shape, "", shape)
        raise


def check_keys(
    table: Mapping[str, Any], shape: type[Struct], where: str = "", top: type[Struct] | None = None
) -> None:
    known = shape.__struct_fields__
    for key in (key for key in table if key not in known):
        if top and key in top.__struct_fields__:
            mend = "move it above the first [table]"
        elif close := get_close_matches(key.lower(), known, 1):
            mend = f"did you mean {close[0]}?"
        else:
            mend = f"the keys are {', '.join(known)}"
        raise ValueError(f"unknown key {key!r}{f' in {where}' if where else ''}; {mend}")


def _find_fault(value: object, kind: Any, key: str, top: type[Struct]) -> None:
    parts = get_args(kind)
    if isinstance(value, dict) and isinstance(kind, type) and issubclass(kind, Struct):
        check_keys(value, kind, key, top)
        for field in msgspec.structs.fields(kind):
            if field.name in value:
                _find_fault(value[field.name], field.type, f"{key}.{field.name}".lstrip("."), top)
            elif field.required:
                raise ValueError(f"{key}: missing required key `{field.name}`")
    elif isinstance(value, dict) and get_origin(kind) is dict:
        for name, entry in value.items():
            _find_fault(entry, parts[1], f"{key}.{name}", top)
    elif isinstance(value, list | tuple) and parts[1:] == (...,):
        for number, entry in enumerate(value):
            _find_fault(entry, parts[0], f"{key}[{number}]", top)
    else:
        try:
            msgspec.convert(value, kind)
        except msgspec.ValidationError as error:
            wanted = next((part.description for part in parts if isinstance(part, Meta)), None)
            raise ValueError(f"{key}: {f'{value!r:.60} is not {wanted}' if wanted else error}") from error
