"""Objective-C's classes, protocols, categories, properties and methods.

Their heads are read here and blanked. What is left for the C++ reader is the bodies of the methods, as
blocks, and the properties and instance variables, as if they were global.

A class is defined by its `@interface`. An `@implementation` and a category are of the kind `impl`, and a
protocol of the kind `interface`. A method has the name of its selector's first word.
"""

import re
from bisect import bisect_right
from dataclasses import dataclass, field
from typing import NamedTuple

from xref.languages.brackets import WORD, skip_space
from xref.languages.cfamily.items.collector import Collector, qualify
from xref.languages.cfamily.items.dialects.objc_code import QUALIFIER, Message, ObjectiveCode
from xref.languages.cfamily.items.parameters import Parameter
from xref.languages.cfamily.items.shapes import ANGLES, PARENS, Code, find_words, tidy
from xref.model.facts import Decl, ScopeRange
from xref.patterns import compile_possessive

_NAME = rb"(?P<name>" + WORD + rb")"
_DIRECTIVE = (
    rb"@(?P<directive>interface|implementation|protocol(?!\s*+\()|end|property|class|synthesize|dynamic|import"
    rb"|compatibility_alias|optional|required)\b"
)
_search_outside = re.compile(_DIRECTIVE).search
_search_inside = re.compile(_DIRECTIVE + rb"|\{|[\n;}][ \t]*+(?P<method>[-+])").search
_match_head = compile_possessive(
    rb"\s*+" + _NAME + rb"(?:\s*+<[^<>]*+>(?=\s*+[:(]))?(?:\s*+\(\s*+(?P<category>\w*+)\s*+\))?"
    rb"(?:\s*+:\s*+(?P<base>" + WORD + rb"))?(?P<adopted>(?:\s*+" + ANGLES + rb")*+)"
).match
_find_adopted = re.compile(rb"[<,]\s*+(" + WORD + rb")\s*+(?=[,>])").finditer
_match_list = re.compile(rb"[\w\s,.=<>:*]*+;").match
_find_listed = re.compile(rb"(?:\A|,)\s*+" + _NAME + rb"(?:\s*+=\s*+(?P<variable>" + WORD + rb"))?").finditer
_find_visibility = re.compile(rb"@(?:public|protected|private|package)\b").finditer
_match_attributes = re.compile(rb"\s*+(?:" + PARENS + rb")?").match
_search_getter = re.compile(rb"\bgetter\s*+=\s*+(\w++)").search
_search_class_attribute = re.compile(rb"[(,]\s*+class\s*+[,)]").search
_TYPE = rb"(?:\s*+(?P<type>" + PARENS + rb"))?"
_match_method = re.compile(rb"[-+]" + _TYPE + rb"\s*+(?:__attribute__" + PARENS + rb"\s*+)?" + _NAME).match
_match_parameter = re.compile(
    rb"\s*+(?P<word>"
    + WORD
    + rb")?\s*+:"
    + _TYPE
    + rb"\s*+(?:__unused\s++|__attribute__"
    + PARENS
    + rb"\s*+)?"
    + _NAME
).match
_match_method_end = compile_possessive(
    rb"(?P<variadic>\s*+,\s*+\.\.\.)?(?:\s*+"
    + WORD
    + rb"(?:\s*+"
    + PARENS
    + rb")?)*+\s*+(?:;\s*+(?=\{)|(?=[;{]))"
).match
_METHOD_QUALIFIER = re.compile(rb"\b(?:nullable|nonnull|null_unspecified|oneway|in|out|inout|bycopy|byref)\b")


@dataclass
class _Container:
    keyword: bytes
    start: int
    head: re.Match[bytes]
    end: int

    @property
    def name(self) -> str:
        return self.head["name"].decode(errors="replace")

    @property
    def specifiers(self) -> tuple[str, ...]:
        """Those of its members. A protocol may have the name of a class."""
        return ("protocol",) if self.keyword == b"protocol" else ("category",) * bool(self.head["category"])


@dataclass
class _Method:
    owner: _Container
    head: re.Match[bytes]
    parameters: list[re.Match[bytes]] = field(default_factory=list)
    is_variadic: bool = False
    head_end: int = 0
    end: int = 0

    @property
    def selector(self) -> str:
        words = b"".join((one["word"] or b"") + b":" for one in self.parameters)
        return (words or self.head["name"]).decode(errors="replace")


class _Variables(NamedTuple):
    """A stretch whose variables are members."""

    start: int
    end: int
    owner: _Container
    attributes: bytes | None
    """Those of a property; None for instance variables."""


class ObjectiveC(ObjectiveCode):
    def __init__(self, written: bytes) -> None:
        super().__init__(written)
        self._brackets_of = Code(written)
        self._containers: list[_Container] = []
        self._methods: list[_Method] = []
        self._variables: list[_Variables] = []
        self._forward: list[tuple[str, int, re.Match[bytes], int]] = []
        self.later_words: dict[int, Message] = {}
        """The words of a method's head after the first, by their offset."""
        self.synthesized: dict[int, tuple[str, str]] = {}
        """For each name after `@synthesize` or `@dynamic`: the property, and its instance variable."""
        self._scan()
        self.respell_code()

    def _scan(self) -> None:
        at, owner = 0, None
        while found := (_search_inside if owner else _search_outside)(self.written, at):
            at, directive = found.end(), found["directive"]
            if directive in (b"interface", b"implementation", b"protocol") and not (
                directive == b"protocol" and _is_forward(self.written, at)
            ):
                if owner:
                    owner.end = found.start()
                owner, at = self._container(directive, found.start(), at)
            elif directive == b"end":
                self.put(*found.span(), b";")
                if owner:
                    owner.end, owner = at, None
            elif directive == b"property" and owner:
                at = self._property(owner, found.start(), at)
            elif directive:
                at = self._statement(directive, found.start(), at)
            elif owner and found["method"]:
                at = self._method(owner, at - 1)
            else:
                at = max(self._brackets_of.after_block(at - 1) - 1, at)

    def _container(self, keyword: bytes, start: int, at: int) -> tuple[_Container | None, int]:
        head = _match_head(self.written, at)
        if head is None:
            return None, at
        container = _Container(keyword, start, head, len(self.written))
        self._containers.append(container)
        self.put(start, head.end(), b";")
        brace = skip_space(self.written, head.end())
        if not self.written.startswith(b"{", brace):
            return container, head.end()
        end = self._brackets_of.after_block(brace)
        for span in (
            (brace, brace + 1),
            *(word.span() for word in _find_visibility(self.written, brace, end)),
        ):
            self.put(*span)
        self.put(end - 1, end, b";")
        self._variables.append(_Variables(brace, end, container, None))
        return container, max(end - 1, head.end())

    def _property(self, owner: _Container, start: int, at: int) -> int:
        attributes = _match_attributes(self.written, at)
        assert attributes is not None
        end = self.written.find(b";", at) + 1 or len(self.written)
        self.put(start, attributes.end())
        self._variables.append(_Variables(start, end, owner, attributes[0]))
        return max(end - 1, at)

    def _statement(self, directive: bytes, start: int, at: int) -> int:
        """One that C++ has nothing to do with."""
        listed = None if directive in (b"optional", b"required") else _match_list(self.written, at)
        end = listed.end() if listed else at
        self.put(start, end, b";")
        for item in _find_listed(self.written[at:end]):
            if directive in (b"class", b"protocol"):
                self._forward.append(("class" if directive == b"class" else "interface", start, item, at))
            elif directive in (b"synthesize", b"dynamic"):
                names = tidy(item["name"]), tidy(item["variable"] or item["name"])
                self.synthesized.update(
                    (at + item.start(part), names) for part in ("name", "variable") if item[part]
                )
        return max(end - 1, at)

    def _method(self, owner: _Container, start: int) -> int:
        head = _match_method(self.written, start)
        if head is None:
            return start + 1
        method, at = _Method(owner, head), head.start("name")
        while parameter := _match_parameter(self.written, at):
            method.parameters.append(parameter)
            at = parameter.end()
        ending = _match_method_end(self.written, max(at, head.end()))
        if ending is None:
            return max(at, head.end())
        method.is_variadic, method.head_end = bool(ending["variadic"]), ending.end()
        has_body = self.written.startswith(b"{", ending.end())
        method.end = self._brackets_of.after_block(ending.end()) if has_body else ending.end() + 1
        self._methods.append(method)
        self.put(start, ending.end(), b";")
        message = Message(method.selector, head.start("name"), None)
        self.later_words.update((one.start("word"), message) for one in method.parameters[1:] if one["word"])
        return max(method.end - 1, ending.end())

    # Declarations

    def complete(self, found: Collector) -> None:
        self._adopt_variables(found.decls)
        for container in self._containers:
            _add_container(found, container)
        for method in self._methods:
            found.check_time()
            _add_method(found, method)
        for kind, start, item, base in self._forward:
            end = base + item.end()
            found.add(
                tidy(item["name"]), kind, base + item.start("name"), start, end, end
            ).role = "declaration"

    def _adopt_variables(self, decls: list[Decl]) -> None:
        starts = [stretch.start for stretch in self._variables]
        named_types = {decl.name for decl in decls if decl.kind in ("struct", "union", "enum", "class")}
        for decl in decls:
            before = bisect_right(starts, decl.offset)
            if (
                not before
                or decl.offset >= (stretch := self._variables[before - 1]).end
                or not decl.is_symbol
            ):
                continue
            if decl.kind == "field" and decl.container.partition("::")[0] not in named_types:
                decl.container = qualify(stretch.owner.name, decl.container)
            elif decl.kind == "variable":
                decl.kind, decl.container = "field", stretch.owner.name
                decl.specifiers += stretch.owner.specifiers
                if stretch.attributes is not None:
                    getter = _search_getter(stretch.attributes)
                    decl.start, decl.selector = stretch.start, tidy(getter[1]) if getter else decl.name
                    decl.specifiers += ("static",) * bool(_search_class_attribute(stretch.attributes))


def _is_forward(code: bytes, at: int) -> bool:
    head = _match_head(code, at)
    return (
        head is not None
        and not head["adopted"]
        and code.startswith((b";", b","), skip_space(code, head.end()))
    )


def _add_container(found: Collector, container: _Container) -> None:
    head, is_interface = container.head, container.keyword == b"interface"
    is_class = is_interface and head["category"] is None
    kind = "interface" if container.keyword == b"protocol" else "class" if is_class else "impl"
    decl = found.add(container.name, kind, head.start("name"), container.start, head.end(), container.end)
    adopted = [tidy(protocol[1]) for protocol in _find_adopted(head["adopted"])]
    decl.bases = (*([tidy(head["base"])] if head["base"] and is_class else ()), *adopted)
    decl.specifiers = ("derived",) if head["base"] else ("category",) if head["category"] is not None else ()
    found.add_scope(decl, is_function=False)
    for word in find_words(head.string, *head.span("category")) if head["category"] else ():
        category = found.add(tidy(word[0]), "category", word.start(), container.start, head.end(), head.end())
        category.container, category.role = container.name, "definition" if is_interface else "declaration"


def _add_method(found: Collector, method: _Method) -> None:
    head, owner = method.head, method.owner
    decl = found.add(
        tidy(head["name"]), "method", head.start("name"), head.start(), method.head_end, method.end
    )
    decl.container, decl.selector, decl.type = owner.name, method.selector, _type(head["type"])
    decl.specifiers = ("virtual", *("static",) * head[0].startswith(b"+"), *owner.specifiers)
    parameters = tuple(
        Parameter(
            tidy(one["name"]),
            one.start("name"),
            one.start("type" if one["type"] else "name"),
            one.end(),
            _type(one["type"]),
        )
        for one in method.parameters
    )
    decl.params = (*(one.type for one in parameters), *("...",) * method.is_variadic)
    decl.required = len(parameters)
    found.add_parameters(parameters, "argument", 0, method.end)
    if head.string.startswith(b"{", method.head_end):
        shown = qualify(owner.name, decl.selector)
        found.scopes.append(ScopeRange(decl.start, decl.end, decl.name, shown, decl.line, True))
    else:
        decl.role = "declaration"


def _type(bracketed: bytes | None) -> str:
    written = _METHOD_QUALIFIER.sub(b"", QUALIFIER.sub(b"", (bracketed or b"(id)")[1:-1]))
    return tidy(written.replace(b"^", b"*").strip())
