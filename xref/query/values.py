"""Checks the value of a filter, and makes its node."""

import re
from collections.abc import Collection
from typing import NoReturn

from xref.errors import BadInput
from xref.model import querytree as tree
from xref.model.languages import LANGUAGES, named

PLACES = ("code", "comment", "string")
KINDS = (
    *("namespace", "class", "struct", "union", "enum", "enumerator", "typedef", "function", "method"),
    *("kernel", "field", "variable", "macro", "local", "argument", "template_parameter"),
    *("trait", "interface", "module", "constant", "operator", "option", "device", "host_device", "host"),
)
CASE_VALUES = ("yes", "no")
_DEFAULT_NEAR_DISTANCE = 10


def filter_node(name: str, value: str) -> tree.Node:
    if name in tree.SYMBOL_ROLES:
        return tree.NameInRole(name, value)
    match name:
        case "case":
            return tree.Case(_one_of(name, value, CASE_VALUES) == "yes")
        case "in":
            return tree.HitFilter(name, _one_of(name, value, PLACES))
        case "lang":
            return tree.FileFilter(name, language_named(value))
        case "sha256" if len(value) > 64 or value.lower().strip("0123456789abcdef"):
            raise BadInput(f"sha256: takes the first hexadecimal digits of a hash, not {value!r}")
        case "only" | "define" | "undefine":
            _check_macro(name, value)
        case "msg":
            return tree.Message(value)
        case "hist":
            return tree.InHistory(value)
        case "word":
            return tree.Wildcard(value) if "*" in value or "?" in value else tree.Text(value)
        case "fuzzy":
            return tree.Fuzzy(*_with_distance(name, value, 2, most=2))
        case "near":
            words, distance = _with_distance(name, value, _DEFAULT_NEAR_DISTANCE, most=1000)
            return tree.Near(tuple(words.split()), distance)
    return (tree.FileFilter if name in tree.FILE_FILTERS else tree.HitFilter)(name, value)


def choices_in(value: str) -> list[str]:
    """`a|b`, `(a OR b)`, `src/(a|b)/` and `*.{h,cu}` each stand for two values."""
    if not any(sign in value for sign in ("|", "{", " OR ")) or "operator" in value:
        return [value]
    head, inside, tail, between = "", value, "", r"\|"
    if grouped := re.fullmatch(r"([^(){}|]*)(?:\(([^()]+)\)|\{([^{}]+)\})([^(){}|]*)", value):
        head, inside, tail = grouped[1], grouped[2] or grouped[3], grouped[4]
        between = r"\|| OR " if grouped[2] else ","
    choices = [each.strip() for each in re.split(between, inside)]
    return [head + each + tail for each in choices] if len(choices) > 1 and all(choices) else [value]


def is_path_regex(value: str) -> bool:
    """An anchor or an escaped dot is in no path that anyone looks for."""
    return len(value) > 1 and (value.startswith("^") or value.endswith("$") or "\\." in value)


def language_named(value: str) -> str:
    language = named(value)
    return language.name if language else refuse("lang", value, LANGUAGES)


def refuse(name: str, value: str, choices: Collection[str]) -> NoReturn:
    """Name the nearest choices, or all of them."""
    from difflib import get_close_matches

    offered = ", ".join(get_close_matches(value.lower(), list(choices)) or sorted(choices))
    raise BadInput(f"{name}: does not know {value!r}; try {offered}, or quote the term to search for it")


def _one_of(name: str, value: str, choices: Collection[str]) -> str:
    return value.lower() if value.lower() in choices else refuse(name, value, choices)


def _check_macro(name: str, value: str) -> None:
    macro = value.partition("=")[0] if name == "define" else value
    if not macro.isidentifier():
        raise BadInput(f"{name}: takes a macro's name, as in {name}:USE_ROCM, not {value!r}")


def _with_distance(name: str, value: str, default: int, most: int) -> tuple[str, int]:
    text, _, distance = value.partition("~")
    if not text.strip() or (distance and not (distance.isdecimal() and int(distance) <= most)):
        raise BadInput(f"{name}: takes text and perhaps a distance from ~0 to ~{most}, not {value!r}")
    return text, int(distance or default)
