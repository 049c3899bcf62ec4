"""Turns a file's marks into declarations, locals and scopes, in one pass with a stack of open scopes."""

import re
from dataclasses import dataclass, field
from itertools import takewhile
from operator import attrgetter

from tree_sitter import Node

from xref.languages.parsing import Allowance, ParsedFile
from xref.languages.tagged import nodes
from xref.languages.tagged.grammar import Captures, Mark, Rule
from xref.languages.tagged.plain import plain_code
from xref.languages.tagged.positions import Positions
from xref.model.facts import FUNCTION_KINDS, LOCAL_KINDS, TYPE_KINDS, Decl, Local, ScopeRange
from xref.model.languages import LANGUAGES
from xref.text import words

_SELF_NAMES = (b"self", b"this", b"cls")
_SCOPE_OF_KIND = {
    **dict.fromkeys(FUNCTION_KINDS, "function"),
    **dict.fromkeys((*TYPE_KINDS, "impl", "enumerator"), "type"),
    **dict.fromkeys(("module", "namespace"), "module"),
}
_RESULT_FIELDS = ("return_type", "result", "type")
_LONGEST_CONTAINER = 500
_MARK_STEPS = 5
_FIRST_OF_CHAIN = re.compile(rb"=#?(\w+)")
_DEFAULT_FOLLOWS = re.compile(rb"\s*=(?![=>])")
_MENTIONED = re.compile(rb"(?<![^:/])[^:/]+\Z")
_LAST_WORD = re.compile(rb"(\w+)(?:/v\d+)?\W*$")


@dataclass(slots=True)
class _Scope:
    sort: str
    """`file`, `module`, `type`, `function` or `block`."""
    start: int
    end: int
    container: str
    """The qualified name that declarations in here belong to."""
    is_local: bool
    """Whether it lies in a function, so that other files cannot name what it holds."""
    decl: Decl | None = None
    body_start: int = 0
    value_start: int = -1
    """Where the anonymous function starts that this scope gives a name to."""
    has_body: bool = False
    runs_on: bool = False
    """It ends where the next of its like starts."""
    names: set[bytes] = field(default_factory=set)
    fields: dict[bytes, Decl] = field(default_factory=dict)
    locals: dict[bytes, Decl] = field(default_factory=dict)
    local_offsets: dict[bytes, int] = field(default_factory=dict)
    argument_types: dict[bytes, str] = field(default_factory=dict)


class Collector:
    """Fills a ParsedFile. Describing locals costs more than all else, so indexing only marks them."""

    def __init__(self, parsed: ParsedFile, language: str, *, with_locals: bool) -> None:
        self._parsed = parsed
        self._text = parsed.text.lower() if LANGUAGES[language].ignores_case else parsed.text
        self._plain = plain_code(parsed.masked, language)
        self._separator = LANGUAGES[language].separator
        self._with_locals = with_locals
        self._positions = Positions(parsed.text)
        self._open = [_Scope("file", 0, len(parsed.text) + 1, "", is_local=False)]
        # Of several patterns that match one name, the first in the query wins.
        self._taken: set[int] = set()
        self._withdrawn: set[int] = set()
        self._mentions: list[tuple[int, int]] = []

    def collect(self, marks: list[Mark], allowance: Allowance) -> None:
        open_scopes = self._open
        for start, _, _, rule, node, captures in marks:
            if allowance.spend(_MARK_STEPS):
                break
            while open_scopes[-1].end <= start:
                open_scopes.pop()
            if rule.extent and open_scopes[-1].runs_on and open_scopes[-1].start < start:
                self._close(start)
            if rule.kind == "argument":
                self._add_argument(rule, node, captures)
            elif rule.action == "scope":
                self._open_anonymous(rule, node)
            elif rule.action == "alias":
                self._add_aliases(rule, node, captures)
            elif rule.action == "base":
                self._add_bases(rule, node)
            elif rule.action == "outer":
                self._leave_unbound(self._slice(node))
            elif rule.action == "mention":
                self._mention(start, node.end_byte)
            elif rule.action == "ignore":
                self._taken.add(captures["name"][0].start_byte)
            else:
                for span in self._name_spans(rule, node, captures):
                    self._add_name(rule, node, captures, *span)
        self._finish()

    def _finish(self) -> None:
        parsed, facts, withdrawn = self._parsed, self._parsed.facts, self._withdrawn
        facts.decls.sort(key=attrgetter("offset"))
        facts.local_marks = sorted([mark for mark in facts.local_marks if mark[0] not in withdrawn])
        parsed.locals = [local for local in parsed.locals if local.decl.offset not in withdrawn]
        parsed.locals.sort(key=attrgetter("decl.offset"))
        if self._mentions:
            masked = bytearray(parsed.masked)
            for start, end in self._mentions:
                masked[start:end] = self._text[start:end]
                facts.code_names |= words(self._text[start:end])
            parsed.masked = bytes(masked)

    def _mention(self, start: int, end: int) -> None:
        """Lets the last part of a string count as code."""
        if last := _MENTIONED.search(self._text[start:end]):
            self._mentions.append((start + last.start(), end))

    def _leave_unbound(self, name: bytes) -> None:
        """Fortran may give an external function a type before it says what it is."""
        scope = self._reached("function")
        scope.names.add(name)
        if name in scope.local_offsets:
            self._withdrawn.add(scope.local_offsets[name])

    def _name_spans(self, rule: Rule, node: Node, captures: Captures) -> list[tuple[int, int]]:
        if "self" in captures and self._slice(captures["self"][0]) not in _SELF_NAMES:
            return []
        if "pattern" in captures:
            spans = [name.byte_range for name in nodes.bound_names(captures["pattern"][0])]
            if rule.lowercase:
                return [span for span in spans if not self._text[span[0] : span[0] + 1].isupper()]
            return spans
        if "path" in captures:
            return nodes.words_in(self._text, captures["path"][0])[-1:]
        name = captures["name"][0] if "name" in captures else node
        return [nodes.bare_type_name(self._text, name) if rule.kind == "impl" else name.byte_range]

    def _add_name(self, rule: Rule, node: Node, captures: Captures, start: int, end: int) -> None:
        name = self._text[start:end]
        scope = self._reached(rule.reach) if rule.reach else self._open[-1]
        if start in self._taken or not name or (name == b"_" and rule.kind == "variable"):
            return
        if rule.reach == "type" and scope.sort != "type":
            return
        self._taken.add(start)
        if rule.once and self._is_bound(name, rule, scope):
            if (untyped := scope.locals.get(name)) and "type" in captures:  # As Fortran's arguments are.
                untyped.type = untyped.type or self._written_type(node, captures)
            if (earlier := scope.fields.get(name)) and not earlier.type:  # It was first set to None.
                value = self._value_type(rule, node, captures)
                earlier.type = "" if self._starts_at_local(value) else value
            return
        scope.names.add(name)
        kind = _kind_in(scope, rule.kind)
        if kind in LOCAL_KINDS:
            self._parsed.facts.local_marks.append((start, kind))
            scope.local_offsets[name] = start
            if self._with_locals:
                self._add_local(
                    self._decl(kind, rule, node, captures, start, end, scope), rule, captures, scope
                )
            return
        decl = self._decl(kind, rule, node, captures, start, end, scope)
        self._qualify(decl, rule, captures, scope)
        if decl.type.startswith("=") and self._starts_at_local(decl.type):
            decl.type = ""
        if kind == "field":
            scope.fields[name] = decl
        decl.specifiers = rule.specifiers
        if scope.is_local and "internal" not in rule.specifiers and not decl.target:
            decl.specifiers += ("internal",)
        self._parsed.facts.decls.append(decl)
        if kind in _SCOPE_OF_KIND:
            self._open_named(decl, rule, captures["value"][0] if "value" in captures else node, captures)

    def _qualify(self, decl: Decl, rule: Rule, captures: Captures, scope: _Scope) -> None:
        """Gives a declaration the container that it spells out."""
        if "receiver" in captures:
            decl.target = self._decode(*nodes.bare_type_name(self._text, captures["receiver"][0]))
            if scope.sort == "type" and rule.kind != "method":
                return  # An extension that a class declares is its member.
            written, is_rooted = [decl.target], rule.rooted or scope.sort != "module"
        elif "path" in captures:
            written = [self._decode(*span) for span in nodes.words_in(self._text, captures["path"][0])[:-1]]
            is_rooted = rule.rooted or (bool(written) and decl.kind == "function")
        else:
            return
        decl.container = self._separator.join(filter(None, ["" if is_rooted else scope.container, *written]))

    def _is_bound(self, name: bytes, rule: Rule, scope: _Scope) -> bool:
        """Whether this only assigns to a name. But each branch that sets a global variable defines it."""
        if rule.once == "field":
            return name in scope.fields
        if rule.once == "function":
            blocks = takewhile(lambda each: each.sort == "block", reversed(self._open))
            return any(name in each.names for each in self._open[-1 - sum(1 for _ in blocks) :])
        if not rule.reach:
            return name in scope.names and scope.sort != "file"
        return name in scope.names or (rule.reach == "file" and any(name in s.names for s in self._open))

    def _add_argument(self, rule: Rule, node: Node, captures: Captures) -> None:
        scope = self._open[-1]
        written_type = self._written_type(node, captures) if len(captures) > 1 else ""
        for start, end in self._name_spans(rule, node, captures):
            if start in self._taken:
                return
            self._taken.add(start)
            name = self._text[start:end]
            scope.names.add(name)
            scope.argument_types[name] = written_type
            self._parsed.facts.local_marks.append((start, "argument"))
            if self._with_locals:
                decl = self._decl("argument", rule, node, captures, start, end, scope)
                decl.type = "" if rule.variadic else written_type
                self._parsed.locals.append(Local(decl, scope.body_start, scope.end))
                scope.locals[name] = decl
        function = scope.decl
        if function and function.params is not None and function.offset < node.start_byte:
            function.params += ("..." if rule.variadic else written_type,)
            function.required += not (rule.variadic or self._has_default(node))

    def _has_default(self, parameter: Node) -> bool:
        masked, (start, end) = self._parsed.masked, parameter.byte_range
        if parameter.child_by_field_name("value") or _DEFAULT_FOLLOWS.match(masked, end):
            return True
        return masked.find(b"=", start, end) >= 0 and any(child.type == "=" for child in parameter.children)

    def _add_local(self, decl: Decl, rule: Rule, captures: Captures, scope: _Scope) -> None:
        if rule.visible == "scope":
            visible_from = scope.start if decl.kind == "template_parameter" else scope.body_start
        elif rule.visible == "value":
            visible_from = captures["value"][0].end_byte
        elif rule.visible == "node":
            self._parsed.locals.append(Local(decl, decl.start, decl.end))
            return
        else:
            visible_from = decl.end if rule.visible == "after" else decl.offset
        self._parsed.locals.append(Local(decl, visible_from, scope.end))

    def _add_aliases(self, rule: Rule, node: Node, captures: Captures) -> None:
        name = captures["name"][0] if "name" in captures else node
        if rule.each:
            for span in nodes.words_in(self._text, name):
                self._add_alias(rule, node, captures, *span, self._decode(*span))
            return
        member = captures["imported"][0] if "imported" in captures else None
        if member is not None and self._parsed.masked.startswith(b" ", member.start_byte):
            self._mention(*member.byte_range)
        self._add_alias(rule, node, captures, *name.byte_range, nodes.type_text(self._text, member))

    def _add_alias(
        self, rule: Rule, node: Node, captures: Captures, start: int, end: int, member: str
    ) -> None:
        if "use" in captures:
            target = nodes.use_path(self._text, captures["use"][0], self._separator)
        else:
            target = nodes.type_text(self._text, captures["module"][0])
            if member := member or rule.imported:
                target += member if target.endswith(".") else self._separator + member
        name = self._decode(start, end)
        if rule.all:
            name, end = "*", captures["module"][0].end_byte
        elif name.endswith("*") or (name == "_" and captures["name"][0].type.endswith("wildcard")):
            name, start = "*", end - 1
        elif name == "self":
            name = target.rpartition(self._separator)[2]
        elif "name" not in captures and (
            last_word := _LAST_WORD.search(self._text, max(start, end - 80), end)
        ):
            name, start = last_word[1].decode(), last_word.start()
        if start in self._taken:
            return
        self._taken.add(start)
        scope = self._open[-1]
        scope.names.add(name.encode())
        line, column = self._positions.at(start)
        extent = (node.start_byte, *[end if rule.all else node.end_byte] * 2)
        alias = Decl(name, "import", line, column, line, start, extent[0], extent[1], extent[2])
        alias.container, alias.role, alias.type = scope.container, "alias", target
        alias.specifiers = rule.specifiers
        self._parsed.facts.decls.append(alias)

    def _add_bases(self, rule: Rule, node: Node) -> None:
        if (decl := self._open[-1].decl) and decl.params is None:
            written = nodes.type_text(self._text, node)
            decl.bases += tuple(written.split()) if rule.each else (written,)

    def _decl(
        self, kind: str, rule: Rule, node: Node, captures: Captures, start: int, end: int, scope: _Scope
    ) -> Decl:
        line, column = self._positions.at(start)
        first, last = (
            node.start_byte,
            min(self._open[-1].end, len(self._text)) if rule.extent else node.end_byte,
        )
        decl = Decl(self._decode(start, end), kind, line, column, line, start, first, last, last)
        decl.container, decl.role = scope.container, rule.action
        decl.end_line = line + self._text.count(b"\n", start, last - 1)
        if kind in FUNCTION_KINDS:
            function = captures["value"][0] if "value" in captures else node
            decl.params = ()
            result = captures["type"][0] if "type" in captures else _field(function, *_RESULT_FIELDS)
            decl.type = nodes.type_text(self._text, result)
            if rule.type:
                decl.type = nodes.result_type(self._parsed.masked, end, last, rule.type)
        elif "pattern" in captures and captures["pattern"][0].start_byte != start:
            pass  # The type and value are those of the whole pattern.
        elif kind not in _SCOPE_OF_KIND or kind == "typedef":
            decl.type = self._written_type(node, captures) or self._value_type(rule, node, captures)
        return decl

    def _written_type(self, node: Node, captures: Captures) -> str:
        written = nodes.type_text(
            self._text, captures["type"][0] if "type" in captures else _field(node, "type")
        )
        return "" if written == "var" else written

    def _value_type(self, rule: Rule, node: Node, captures: Captures) -> str:
        value = captures["value"][0] if "value" in captures else _field(node, "right", "value")
        if value is None or ("pattern" in captures and captures["pattern"][0].named_child_count > 1):
            return ""
        if not rule.element and value.end_byte - value.start_byte < 100:
            argument_type = self._open[-1].argument_types.get(self._slice(value))
            if argument_type is not None:
                return argument_type
        chain = nodes.value_chain(self._plain, value)
        return chain + "[]" if chain and rule.element else chain

    def _starts_at_local(self, chain: str) -> bool:
        """The index keeps no locals, so it could not follow such an initialiser."""
        first = _FIRST_OF_CHAIN.match(chain.encode())
        scope = self._open[-1]
        return bool(
            first and scope.sort != "file" and first[1] in scope.names and first[1] not in _SELF_NAMES
        )

    def _open_named(self, decl: Decl, rule: Rule, node: Node, captures: Captures) -> None:
        body = captures["body"][0] if "body" in captures else nodes.body_of(node)
        body_start = body.start_byte if body else decl.start
        if rule.extent or "head" in captures:
            body_start = decl.head_end = (captures["head"][0] if "head" in captures else node).end_byte
        elif body is not None:
            decl.head_end = decl.start + len(
                self._parsed.masked[decl.start : body.start_byte].rstrip(b": \t\n")
            )
        elif decl.kind in TYPE_KINDS and (brace := self._parsed.masked.find(b"{", decl.offset, decl.end)) > 0:
            decl.head_end = brace
        qualified_name = decl.container + self._separator + decl.name if decl.container else decl.name
        sort, outer = rule.sort or _SCOPE_OF_KIND[decl.kind], self._open[-1]
        is_local = outer.is_local or sort == "function"
        container = qualified_name[-_LONGEST_CONTAINER:]
        self._open.append(
            _Scope(sort, decl.start, decl.end, container, is_local, decl, body_start, node.start_byte)
        )
        self._open[-1].runs_on = bool(rule.extent)
        if decl.head_end < decl.end and sort != "module" and decl.kind != "enumerator":
            scope = ScopeRange(decl.start, decl.end, decl.name, qualified_name, decl.line, sort == "function")
            self._parsed.facts.scopes.append(scope)

    def _close(self, end: int) -> None:
        if decl := self._open.pop().decl:
            decl.end, decl.end_line = end, decl.line + self._text.count(b"\n", decl.offset, end - 1)

    def _open_anonymous(self, rule: Rule, node: Node) -> None:
        outer = self._open[-1]
        start, end = node.byte_range
        if rule.kind == "function":
            if start != outer.value_start or end != outer.end:
                body = node.child_by_field_name("body") or node
                self._parsed.closures.append((start, end))
                self._open.append(
                    _Scope("function", start, end, outer.container, True, None, body.start_byte)
                )
        elif rule.kind == "type":
            self._parsed.closures.append((start, end))
            self._open.append(_Scope("type", start, end, outer.container, True, None, start))
        elif start == outer.body_start and outer.decl is not None and not outer.has_body:
            outer.has_body = True  # A named scope's own body opens no other.
        else:
            self._open.append(_Scope("block", start, end, outer.container, outer.is_local, None, start))

    def _reached(self, sort: str) -> _Scope:
        if sort == "outer":
            is_in_typedef = (decl := self._open[-1].decl) is not None and decl.kind in ("typedef", "struct")
            return self._open[-1 - is_in_typedef]
        return next((scope for scope in reversed(self._open) if scope.sort == sort), self._open[0])

    def _slice(self, node: Node) -> bytes:
        return self._text[node.start_byte : node.end_byte]

    def _decode(self, start: int, end: int) -> str:
        return self._text[start:end].decode(errors="replace")


def _kind_in(scope: _Scope, kind: str) -> str:
    """What a variable or a function is called depends on where it stands."""
    if kind == "variable":
        return {"type": "field", "function": "local", "block": "local"}.get(scope.sort, kind)
    return "method" if kind == "function" and scope.sort == "type" else kind


def _field(node: Node, *names: str) -> Node | None:
    for name in names:
        if (child := node.child_by_field_name(name)) is not None:
            return child
    return None
