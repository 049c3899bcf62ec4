"""Types, as written and as resolved, and the place from which a name is looked up."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from xref.facts import Decl
from xref.navigate.binding import qualified_name
from xref.navigate.cfamily.tokens import (
    BUILTIN_WORDS,
    INTEGER_WORDS,
    TAG_WORDS,
    TYPE_OF,
    split_list,
    text_of,
    word_set,
)
from xref.navigate.source import Source
from xref.store.records import Located
from xref.syntax import brackets

_TOKEN = re.compile(rb"::|[\w\x80-\xff]+|\.\.\.|&&|\S")
_IGNORED = word_set(
    "volatile typename template constexpr static extern inline mutable register restrict virtual"
) | {"public", "protected", "private", "__restrict", "__restrict__"}
_STANDARD_INTEGER = re.compile(r"u?int(_fast|_least)?(\d+|ptr|max)_t|s?size_t|ptrdiff_t|off_t|time_t")


class Part(NamedTuple):
    name: str
    arguments: tuple[str, ...] | None = None


class Written(NamedTuple):
    """A type's text, taken apart. An array counts as a pointer."""

    parts: tuple[Part, ...]
    rooted: bool = False
    pointers: int = 0
    const: bool = False
    reference: str = ""
    tagged: bool = False
    builtin: bool = False
    callable: bool = False
    """A function or a pointer to one; the rest describes its result."""
    pack: bool = False
    expression: str = ""
    """The operand of `decltype` or `typeof`."""

    @property
    def name(self) -> str:
        return self.parts[-1].name if self.parts else ""


@functools.lru_cache(maxsize=8192)
def read_type(text: str) -> Written:
    code = text.encode()
    parts: list[Part] = []
    builtin: list[str] = []
    written, at, previous = Written(()), 0, ""
    while found := _TOKEN.search(code, at):
        token, at = found[0].decode(errors="replace"), found.end()
        if token == "<" and parts:
            closed = brackets.after_template_arguments(code, at - 1) or len(code)
            arguments = tuple(text_of(code, *span) for span in split_list(code, at, closed - 1))
            parts[-1], at = Part(parts[-1].name, arguments), closed
        elif token in ("(", "["):
            closed = brackets.after_brackets(code, at - 1) or len(code)
            written, at = _with_group(written, token, previous, text_of(code, at, closed - 1)), closed
        elif token in BUILTIN_WORDS:
            builtin.append(token)
        elif token in _IGNORED or token in TYPE_OF:
            token = previous if token == "template" else token
        elif token in TAG_WORDS or token == "const" or not (token[0].isalpha() or token[0] == "_"):
            written = _with_mark(written, token, bool(parts))
        elif previous == "::":
            parts.append(Part(token))
        elif not parts or (_looks_like_macro(parts[-1].name) and not written.pointers):
            parts = [Part(token)]
        previous = token
    if builtin:
        return written._replace(parts=(Part(_builtin_name(builtin)),), builtin=True)
    return written._replace(parts=tuple(parts))


def _with_group(written: Written, bracket: str, previous: str, inside: str) -> Written:
    if previous in TYPE_OF:
        return written._replace(expression=inside)
    if bracket == "[":
        return written._replace(pointers=written.pointers + 1, callable=False)
    return written._replace(callable=True)


def _with_mark(written: Written, token: str, after_name: bool) -> Written:
    if token == "*":
        return written._replace(pointers=written.pointers + 1)
    if token in ("&", "&&"):
        return written._replace(reference=token)
    if token == "const":
        return written._replace(const=written.const or not written.pointers)
    if token == "::":
        return written._replace(rooted=written.rooted or not after_name)
    return written._replace(tagged=written.tagged or token in TAG_WORDS, pack=written.pack or token == "...")


def _looks_like_macro(name: str) -> bool:
    return name.startswith("__") or (name.isupper() and len(name) > 2)


def _builtin_name(words: list[str]) -> str:
    kept = [word for word in words if word != "int" and (word != "signed" or "char" in words)]
    return " ".join(sorted(kept, reverse=True)).replace("__auto_type", "auto") or "int"


class Deferred:
    """A template argument. Most are never needed, so each is resolved on first use."""

    def __init__(self, text: str, resolve: Callable[[], Type | None]) -> None:
        self.text = text
        self._resolve: Callable[[], Type | None] | None = resolve
        self._type: Type | None = None

    @classmethod
    def of(cls, known: Type | None) -> Deferred:
        return cls(known.name if known else "", lambda: known)

    def get(self) -> Type | None:
        if self._resolve is not None:
            resolve, self._resolve = self._resolve, None
            self._type = resolve()
        return self._type


UNBOUND = Deferred.of(None)
Bindings = Mapping[str, Deferred]


@dataclass(frozen=True, slots=True, eq=False)
class Type:
    """A type with its typedefs followed. Wherever a type cannot be told, there is None instead."""

    name: str
    """Qualified, without template arguments."""
    decl: Located | None = None
    """None for a built-in type, and for one that the tree does not define."""
    arguments: tuple[Deferred, ...] = ()
    bindings: Bindings = field(default_factory=dict)
    """What the template parameters of the type, and of those around it, stand for."""
    pointers: int = 0
    const: bool = False
    callable: bool = False
    temporary: bool = False
    guessed: bool = False
    """It comes from a name that could not be decided."""

    @property
    def last_name(self) -> str:
        return self.name.rpartition("::")[2]

    @property
    def is_enum(self) -> bool:
        return self.decl is not None and self.decl.decl.kind == "enum"

    @property
    def number_kind(self) -> str:
        """`bool`, `integer` or `floating` for an arithmetic type, and otherwise empty."""
        name = self.last_name
        if self.decl is not None:
            return ""
        if name in ("bool", "_Bool"):
            return "bool"
        if name in ("float", "double", "long double"):
            return "floating"
        return (
            "integer" if name.partition(" ")[0] in INTEGER_WORDS or _STANDARD_INTEGER.fullmatch(name) else ""
        )

    def argument(self, position: int) -> Type | None:
        return self.arguments[position].get() if position < len(self.arguments) else None

    def pointing(self, steps: int) -> Type:
        return replace(self, pointers=max(self.pointers + steps, 0), temporary=False)


@dataclass(frozen=True, slots=True, eq=False)
class Context:
    """The place from which a name is looked up."""

    path: str
    language: str
    container: str
    offset: int
    source: Source | None = None
    """Only the file that was asked about is parsed, and so has locals and `using` directives."""
    bindings: Bindings = field(default_factory=dict)
    owner: Type | None = None
    """The class whose member is being read, with its template arguments."""

    @property
    def parsed(self) -> Source:
        """The source, in a context that came from `context_at`."""
        assert self.source is not None
        return self.source


def context_of(located: Located, owner: Type | None = None, bindings: Bindings | None = None) -> Context:
    """Where the types in a declaration are looked up."""
    decl = located.decl
    bound = dict(owner.bindings) if owner else {}
    bound.update(dict.fromkeys(decl.template_params, UNBOUND))
    bound.update(bindings or {})
    return Context(located.path, located.language, decl.container, decl.offset, None, bound, owner)


def bind_parameters(located: Located, arguments: tuple[Deferred, ...]) -> dict[str, Deferred]:
    bound = dict.fromkeys(located.decl.template_params, UNBOUND)
    if "specialization" not in located.decl.specifiers:
        bound.update(zip(located.decl.template_params, arguments, strict=False))
    return bound


def context_at(source: Source, offset: int) -> Context:
    """The place of an offset in a parsed file."""
    container, innermost, site = "", -1, source.site_of(offset)
    for decl in source.containers:
        if decl.start > site:
            break
        # A return type, and all of a class's head, is still looked up outside.
        opens_at = decl.offset + 1 if decl.params is not None or decl.kind == "namespace" else decl.head_end
        if innermost < decl.offset and opens_at <= site < decl.end:
            is_transparent = decl.kind == "namespace" and "inline" in decl.specifiers
            container = decl.container if is_transparent else qualified_name(source.locate(decl))
            innermost = decl.offset
    return Context(source.path, source.language, container, offset, source)


def unnamed_type(source: Source, local: Decl) -> Type:
    """The type of a local `struct {...} name`, whose members are filed under that name."""
    return Type(f"{context_at(source, local.offset).container}::{local.name}", source.locate(local))
