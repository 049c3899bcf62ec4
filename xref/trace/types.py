"""Whether a type as a tool prints it is the type that the source writes.

No conversion is involved, unlike in a call: the two are one type or they are not. But the tool has seen
through the aliases and filled in the templates, and the source has not.
"""

import functools
from collections.abc import Callable, Collection
from enum import IntEnum
from typing import NamedTuple

from xref.model.facts import TYPE_KINDS, Decl, Located
from xref.trace.signatures import Group, top_level

_DEEPEST = 8
_MOST_ALIASES = 6
_LONGEST_TYPE = 4000

_PASSED_OVER = frozenset(
    [
        "typename",
        "struct",
        "class",
        "union",
        "enum",
        "volatile",
        "restrict",
        "__restrict",
        "__restrict__",
        "__ptr64",
        "register",
    ]
)
_BUILT_IN = frozenset(
    [
        "void",
        "bool",
        "char",
        "short",
        "int",
        "long",
        "signed",
        "unsigned",
        "float",
        "double",
        "__int64",
        "__int128",
    ]
)
_WIDE, _UNSIGNED_WIDE = ("long", "long long"), ("unsigned long", "unsigned long long")
_STANDARD = {
    "int8_t": ("signed char",),
    "uint8_t": ("unsigned char",),
    "int16_t": ("short",),
    "uint16_t": ("unsigned short",),
    "int32_t": ("int",),
    "uint32_t": ("unsigned",),
    "int64_t": _WIDE,
    "uint64_t": _UNSIGNED_WIDE,
    **dict.fromkeys(("ssize_t", "ptrdiff_t", "intptr_t"), (*_WIDE, "int")),
    **dict.fromkeys(("size_t", "uintptr_t"), (*_UNSIGNED_WIDE, "unsigned")),
    **{
        name: (f"basic_{name}",)
        for name in ("string", "string_view", "ostream", "istream", "stringstream", "ostringstream")
    },
}
_STANDARD_CLASSES = frozenset(
    [
        "vector",
        "array",
        "map",
        "set",
        "unordered_map",
        "unordered_set",
        "pair",
        "tuple",
        "optional",
        "variant",
        "function",
        "shared_ptr",
        "unique_ptr",
        "weak_ptr",
        "initializer_list",
        "list",
        "deque",
        "span",
        "complex",
    ]
) | {names[0] for names in _STANDARD.values() if names[0].startswith("basic_")}


class Fit(IntEnum):
    NO = 0
    UNKNOWN = 1
    YES = 2


class Type(NamedTuple):
    name: str
    """The last part of its name. Empty for what is not read: arrays, functions, members of templates."""
    arguments: tuple[str, ...] = ()
    pointers: int = 0
    reference: str = ""
    is_const: bool = False
    """Of what the pointers lead to."""
    scope: str = ""


def read_type(text: str) -> Type:
    return _read_type(text) if len(text) <= _LONGEST_TYPE else Type("")


@functools.lru_cache(maxsize=2048)
def _read_type(text: str) -> Type:
    items = top_level(text)
    if len(items) == 2 and isinstance(cast := items[0], Group) and cast.opener == "(":  # `(Kind)2`
        return Type(f"({items[1]})" if cast.parts != ["bool"] else "true" if items[1] == "1" else "false")
    name, scope, pointers, reference, is_const = "", "", 0, "", False
    arguments: tuple[str, ...] = ()
    words: list[str] = []
    for at, item in enumerate(items):
        if isinstance(item, Group):
            if item.opener != "<" or not item.is_closed:
                return Type("")
            arguments = tuple(item.parts)
        elif item == "*":
            pointers += 1
        elif item == "&":
            reference += item
        elif item == "const":
            is_const = is_const or not pointers
        elif item in _BUILT_IN:
            words.append(item)
        elif item == "::":
            if arguments:
                return Type("")
        elif not (item[0].isalnum() or item[0] == "_"):
            return Type("")
        elif item not in _PASSED_OVER and not pointers and not reference:
            if name and items[at - 1] != "::":  # One of the two is a macro.
                return Type("")
            scope, name = name, item.rstrip("uUlL") if item.isalnum() and item[0].isdigit() else item
    if words and name:
        return Type("")
    return Type(_built_in(words) if words else name, arguments, pointers, reference, is_const, scope)


def _built_in(words: list[str]) -> str:
    core = (
        ["long", "long"]
        if "__int64" in words
        else [w for w in words if w not in ("signed", "unsigned", "int")]
    )
    sign = ["unsigned"] if "unsigned" in words else ["signed"] if core == ["char"] and len(words) > 1 else []
    return " ".join(sign + core) or "int"


class Comparison:
    """Compares the types of one declaration, and remembers what its template parameters came to."""

    def __init__(self, parameters: Collection[str], declared: Callable[[str], list[Located]]) -> None:
        self._parameters, self._declared = parameters, declared
        self._bound: dict[str, Type] = {}
        self.agreed = 0
        """How many of the written names, pointers and values were met. The more, the more special."""

    def of_lists(self, written: Collection[str], shown: Collection[str], depth: int = 0) -> Fit:
        """As far as the shorter goes, since defaults are printed and not written."""
        fit = Fit.YES
        for one, other in zip(written, shown, strict=False):
            if one.endswith("...") or fit is Fit.NO:
                break
            if one:
                fit = min(fit, self._of(read_type(one), read_type(other), depth + 1))
        return fit

    def _of(self, written: Type, shown: Type, depth: int) -> Fit:
        if depth > _DEEPEST or written.scope in self._parameters:
            return Fit.UNKNOWN
        if written.name in self._parameters:
            return self._bind(written, shown, depth)
        if not written.name or not shown.name:
            return Fit.UNKNOWN
        if written.name == shown.name or shown.name in _STANDARD.get(written.name, ()):
            if _outline(written) != _outline(shown):
                return Fit.NO
            self.agreed += 1 + written.pointers
            return self.of_lists(written.arguments, shown.arguments, depth)
        if written.name in _STANDARD.get(shown.name, ()):  # A compiler's message keeps some aliases.
            return Fit.YES if _outline(written) == _outline(shown) else Fit.NO
        if written.name[0].isdigit() and shown.name in ("true", "false"):
            return Fit.YES if (written.name == "0") == (shown.name == "false") else Fit.NO
        if shown.name[0].isdigit() and written.name in ("true", "false"):
            return self._of(shown, written, depth)
        if shown.name[0] == "(" or shown.name[0].isdigit():
            return self._of_value(written, shown.name.strip("()"))
        fit = self._through_aliases(written, shown, depth)
        return Fit.UNKNOWN if fit is Fit.NO and self._may_be_alias(shown) else fit

    def _bind(self, written: Type, shown: Type, depth: int) -> Fit:
        if not shown.name or written.arguments:
            return Fit.UNKNOWN
        if shown.name == written.name:  # gcc prints `T` and says apart what it is.
            return Fit.YES if _outline(written) == _outline(shown) else Fit.NO
        known = self._bound.get(written.name)
        lacks_reference = written.reference and not shown.reference
        if (
            shown.pointers < written.pointers
            or lacks_reference
            or (_outline(written)[2] and not shown.is_const)
        ):
            return Fit.UNKNOWN if shown.pointers > written.pointers and not lacks_reference else Fit.NO
        meant = Type(shown.name, shown.arguments, shown.pointers - written.pointers)
        self.agreed += written.pointers + bool(known)
        if known is None:
            self._bound[written.name] = meant
            return Fit.YES
        if known == meant or (
            meant.name[0] == "T" and meant.name[1:].isdigit()
        ):  # NVIDIA's tools number them.
            return Fit.YES
        return Comparison((), self._declared)._of(known, meant, depth + 1)

    def _of_value(self, written: Type, number: str) -> Fit:
        values = {written.name}
        if not written.name[0].isdigit():
            values = {found.decl.value for found in self._declared(written.name) if found.decl.is_symbol}
        if not values or not all(value.isdigit() for value in values):
            return Fit.UNKNOWN
        self.agreed += values == {number}
        return Fit.YES if values == {number} else Fit.UNKNOWN if number in values else Fit.NO

    def _through_aliases(self, written: Type, shown: Type, depth: int) -> Fit:
        if _is_fundamental(written):
            return Fit.NO
        types = self._types(written.name)
        aliases = list(
            dict.fromkeys((one.decl.type, one.decl.template_params) for one in types if _is_alias(one.decl))
        )
        best = Fit.NO if types and len(aliases) <= _MOST_ALIASES else Fit.UNKNOWN
        for text, parameters in aliases[:_MOST_ALIASES]:
            target = read_type(text)
            if target.name == written.name:
                continue
            target = target._replace(
                pointers=target.pointers + written.pointers,
                reference=target.reference or written.reference,
                is_const=target.is_const or (written.is_const and not target.pointers),
            )
            inner = Comparison([one.name for one in parameters], self._declared)
            # Aliases of one name multiply, so each of several costs more of the depth.
            best = max(best, inner._of(target, shown, depth + len(aliases)))
            if best is Fit.YES:
                self.agreed += inner.agreed
                break
        return best

    def _may_be_alias(self, shown: Type) -> bool:
        if _is_fundamental(shown) or shown.arguments:
            return False
        return {found.decl.kind for found in self._types(shown.name)} == {"typedef"}

    def _types(self, name: str) -> list[Located]:
        return [one for one in self._declared(name) if one.decl.kind in TYPE_KINDS and one.decl.is_symbol]


def _is_alias(decl: Decl) -> bool:
    """One that stands for a class defined on the spot has no type written, and is that class."""
    return decl.kind == "typedef" and bool(decl.type)


def _is_fundamental(type_: Type) -> bool:
    """Whether it is known without the tree."""
    name = type_.name
    is_standard = name in _STANDARD or (
        name in _STANDARD_CLASSES and type_.scope in ("std", "__1", "__cxx11")
    )
    return is_standard or name.partition(" ")[0] in _BUILT_IN or name in ("true", "false")


def _outline(type_: Type) -> tuple[int, str, bool]:
    """A parameter's own `const` is no part of a signature."""
    return type_.pointers, type_.reference, type_.is_const and bool(type_.pointers or type_.reference)
