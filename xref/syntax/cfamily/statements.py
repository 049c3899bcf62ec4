"""Walks the statements of files, namespaces and classes, and records what each one declares.

A parse of a whole file goes astray at the first macro it cannot take, and loses all that follows. So statements
are told apart by their brackets and punctuation alone, and each head is parsed on its own: a head that cannot be
read costs only itself.
"""

import re
from bisect import bisect_right

from msgspec import structs

from xref.facts import Decl
from xref.syntax.cfamily.collector import Collector, Invocation, Scope, qualify
from xref.syntax.cfamily.members import MemberReader, Statement
from xref.syntax.cfamily.objects import read_later_declarators, read_using
from xref.syntax.cfamily.parameters import read_template_parameters
from xref.syntax.cfamily.shapes import (
    MACRO_WORD,
    PARENS,
    WORD,
    Code,
    any_run,
    is_macro_word,
    match_angles,
    skip_space,
    tidy,
)
from xref.syntax.cfamily.sharing import read_declarator
from xref.syntax.cfamily.typeheads import TypeHead, mentions_tag, read_bases, read_type_head

_DEEPEST_SCOPE = 48
_LONGEST_RETRIED_HEAD = 2000

_ACCESS = rb"(?:public|protected|private|signals|Q_SIGNALS)(?:\s++\w++)?\s*+:(?!:)"
_STARTS_ANEW = rb"(?:namespace|template|using|typedef|class|static_assert)\b|extern\s*+\"|\}|" + _ACCESS
# What a statement starts with, if not with its head. The names of the groups are those of the cases.
_match_opening = re.compile(
    rb"[\s;]*+(?:(?P<label>" + _ACCESS + rb")"
    rb"|(?P<template>(?:extern\s++|export\s++)?template\b\s*+(?=[<\w]))"
    rb"|(?P<namespace>(?:inline\s++|export\s++)?namespace\b(?=[\w\s:\[\](),\"\x80-\xff]*+\{))"
    rb"|(?P<using>using\s|namespace\s)"
    rb"|(?P<block>(?:extern\s*+\"[^\"]*+\"|export|" + MACRO_WORD + rb")\s*+\{)"
    rb"|(?P<word>" + MACRO_WORD + rb")\s++(?=(?:" + MACRO_WORD + rb"\s++){0,8}+(?:" + _STARTS_ANEW + rb"))"
    rb"|(?!decltype|typeof|__attribute|__declspec|alignas|explicit|operator|__launch_bounds__)"
    rb"(?P<call>" + WORD + rb")\s*+" + PARENS + rb"(?:[ \t]*+\n\s*+"
    rb"(?!(?:const|noexcept|override|final|try|throw|requires)\b)(?=[A-Za-z_~\[}]|\Z)"
    rb"|\s*+(?=" + _STARTS_ANEW + rb"))"
    rb")?"
).match
_CONSTRAINT = rb"!?(?:requires\s*+\([^{]*+\{[^{}]*+\}|" + PARENS + rb"|[\w:]++)"
_match_constraint = re.compile(rb"\s*+(?:requires\b|&&|\|\|)\s*+" + _CONSTRAINT).match
_match_line = re.compile(any_run(rb"[^\n()]++", PARENS) + rb"\n(?!\s*+\.)").match
# A line that can only start a statement, whatever was left unfinished before it.
_search_restart = re.compile(
    rb"\n[ \t]*+(?:template\s*+<|namespace\s++[\w:]*+\s*+\{|using\s++\w|extern\s*+\"[^\"]*+\"\s*+\{|"
    + _ACCESS
    + rb")"
).search
_search_anonymous = re.compile(rb"=\s*+(?:struct|class|union)\s*+\{").search
_match_enumerator = re.compile(rb"[\s,]*+(" + WORD + rb")\s*+").match
_find_namespace_words = re.compile(
    rb"\[\[.*?\]\]|(" + WORD + rb")(\s*+\((?:[^()]|\([^()]*+\))*+\))?"
).finditer


class StatementScanner:
    def __init__(
        self,
        code: Code,
        found: Collector,
        attribute_macros: frozenset[bytes],
        ruled: list[Decl],
        is_c: bool,
        wanted: list[tuple[int, int]] | None = None,
    ) -> None:
        """`ruled` holds what macro rules define. If `wanted` is given, other function bodies are skipped."""
        self._code = code
        self._text = code.text
        self._found = found
        self._macros = attribute_macros
        self._is_c = is_c
        self._members = MemberReader(code, found, attribute_macros, ruled, wanted, self._local_type)

    def scan_file(self, scope: Scope) -> None:
        at = 0
        while at < len(self._text):
            at = self._scan(at, len(self._text), scope) + 1  # A stray brace closes nothing.

    def _scan(self, at: int, end: int, scope: Scope) -> int:
        """Reads statements up to a closing brace or `end`, and returns where that is."""
        text = self._text
        statement = Statement(-1)
        while opening := _match_opening(text, at, end):
            case = opening.lastgroup
            at = opening.start(case) if case else opening.end()
            if at >= end or text[at] == 125:
                return at
            self._found.check_time()
            if statement.start < 0:
                statement.start = at
            if case == "template":
                at = self._template_prefix(opening.end(), statement)
                continue
            if case == "call" and opening[case].decode(errors="replace") == scope.type_name:
                case = None  # a constructor, with a macro on its next line
            if case is None:
                at = self._declaration(at, statement, scope)
            elif case == "namespace":
                at = self._namespace(at, opening.end(), scope)
            elif case == "using":
                at = self._using(at, statement, scope)
            elif case == "block":
                at = self._nested(opening.end() - 1, end, scope)
            elif case == "label" or not statement.templates:
                if case == "call":
                    parenthesis = text.index(b"(", at)
                    self._found.invocations.append(Invocation(tidy(opening[case]), at, parenthesis, scope))
                    self._members.initializer(parenthesis, opening.end(), "", scope)
                at = opening.end()
            else:
                at = self._declaration(at, statement, scope)
            for base, parameters in statement.templates:
                self._found.add_parameters(parameters, "template_parameter", base, at)
            statement = Statement(-1)
        return end

    def _nested(self, brace: int, end: int, scope: Scope) -> int:
        """Reads the statements in braces, and returns the offset past them."""
        if scope.depth >= _DEEPEST_SCOPE:
            return self._code.after_block(brace)
        return min(self._scan(brace + 1, end, structs.replace(scope, depth=scope.depth + 1)) + 1, end)

    def _template_prefix(self, at: int, statement: Statement) -> int:
        angles = match_angles(self._text, at)
        if angles is None:
            statement.is_instantiation = self._code.byte(at) != b"<"
            return at if statement.is_instantiation else at + 1
        statement.templates += ((at, read_template_parameters(angles[0], self._macros)),)
        at = angles.end()
        while constraint := _match_constraint(self._text, at):
            at = constraint.end()
            while arguments := match_angles(self._text, at):
                at = arguments.end()
                at = self._text.find(b" ", at) if self._text.startswith(b"::", at) else at
                at = max(at, arguments.end())
        return at

    def _namespace(self, start: int, names_start: int, scope: Scope) -> int:
        brace = self._text.index(b"{", names_start)
        is_inline = self._text.startswith(b"inline", start)
        container = scope.container
        decls = []
        previous_end = None
        for word in _find_namespace_words(self._text, names_start, brace):
            if word[1] == b"inline":
                is_inline = True
            elif word[1] and not word[2]:
                if previous_end and b"::" not in self._text[previous_end : word.start()]:
                    break  # an attribute macro after the name
                previous_end = word.end()
                decl = self._found.add(tidy(word[1]), "namespace", word.start(), start, brace, brace)
                decl.container, decl.specifiers = container, ("inline",) if is_inline else ()
                decls.append(decl)
                self._members.namespaces.add(decl.name)
                container = container if is_inline else qualify(container, decl.name)
        is_anonymous = not self._text[names_start:brace].strip()
        inner = Scope(container, container, None, scope.internal or is_anonymous, scope.depth)
        end = self._nested(brace, len(self._text), inner)
        self._found.containers.append((brace, end, inner))
        for decl in decls:
            decl.end, decl.end_line = end, self._found.line_at(end - 1)
        return end

    def _using(self, at: int, statement: Statement, scope: Scope) -> int:
        using = read_using(self._code, at)
        if using is None:
            return self._declaration(at, statement, scope)
        decl = self._found.add(using.name, using.kind, using.offset, statement.start, using.end, using.end)
        decl.container, decl.role, decl.type = scope.container, using.role, using.target
        decl.template_params = statement.template_names()
        if anonymous := _search_anonymous(self._text, using.offset, using.end):
            decl.type, decl.specifiers = "", ("anonymous",)
            inner = Scope(
                qualify(scope.container, using.name), scope.namespace, "", scope.internal, scope.depth
            )
            self._nested(anonymous.end() - 1, using.end, inner)
        return using.end

    def _declaration(self, at: int, statement: Statement, scope: Scope) -> int:
        """Reads the statement whose head starts at `at`, and returns an offset past that."""
        stop = self._code.head_end(at)
        head = self._text[at:stop].rstrip()
        mark = self._text[stop : stop + 1]
        if statement.is_instantiation:
            return stop + (mark != b"}")
        if b"\n" in head:
            if gap := self._after_lone_macro(at, head):
                return gap
            restart = _search_restart(self._text, at, stop + 1)
            if restart and head.count(b"(", 0, restart.start() - at) == head.count(
                b")", 0, restart.start() - at
            ):
                stop, mark = restart.start(), b"\n"
                head = self._text[at:stop].rstrip()
        if mark in b"{:;" and mentions_tag(head) and (type_head := read_type_head(head, self._macros)):
            end = self._type(type_head, at, stop, statement, scope)
            if end is not None:
                return end
        declarator = read_declarator(head, self._macros)
        if declarator is not None and mark in b"}\n":
            return self._members.read_unterminated(declarator, at, stop, statement, scope)
        if declarator is not None and (declarator.name or (mark == b":" and scope.type_name is not None)):
            end = self._members.read(declarator, at, stop, statement, scope)
            if mark == b";" and not declarator.type and b";" in head:
                self._macro_arguments(at + declarator.parameters_at, stop, scope)
            return end
        if declarator is None and len(head) <= _LONGEST_RETRIED_HEAD and (line := _match_line(head)):
            return at + line.end()  # Perhaps only the first line is at fault.
        if mark == b"{":
            return self._members.unnamed_body(stop, scope)
        end = stop if mark in (b"}", b")", b"\n") else self._code.item_end(stop + (mark != b";"))
        self._members.initializer(at, end, "", scope)
        return max(end, at + 1)

    def _after_lone_macro(self, at: int, head: bytes) -> int | None:
        """A macro with an empty line after it is no part of the next declaration."""
        word = head[: head.index(b"\n")].rstrip()
        if is_macro_word(word) and self._found.text.startswith(b"\n\n", at + len(word)):
            return at + len(word)
        return None

    def _macro_arguments(self, opening: int, stop: int, scope: Scope) -> None:
        """Reads the members in `GROUP(name, int a; int b;);`."""
        semicolon = self._text.index(b";", opening, stop) if b";" in self._text[opening:stop] else -1
        if scope.type_name is not None and semicolon >= 0 and scope.depth < _DEEPEST_SCOPE:
            first = max(self._text.rfind(b",", opening, semicolon), opening) + 1
            self._scan(first, stop - 1, structs.replace(scope, depth=scope.depth + 1))

    def _local_type(self, at: int, stop: int, scope: Scope) -> int | None:
        head = self._text[at:stop].rstrip()
        type_head = read_type_head(head, self._macros) if mentions_tag(head) else None
        if type_head is None or scope.depth >= _DEEPEST_SCOPE:
            return None
        return self._type(type_head, at, stop, Statement(at), scope)

    def _type(self, head: TypeHead, at: int, stop: int, statement: Statement, scope: Scope) -> int | None:
        """Reads a type with the declarators after it. None if the head turns out to declare something else."""
        code = self._code
        brace = stop
        if code.byte(stop) == b":":
            while code.byte(brace := code.head_end(brace + 1)) == b",":
                pass
        if code.byte(brace) != b"{":
            return self._forward_declaration(head, at, brace, statement, scope)
        end = code.after_block(brace)
        base_type = "" if not head.name else head.name if not self._is_c else f"{head.kind} {head.name}"
        declared, last = read_later_declarators(code, end, base_type, head.outer_specifiers, self._macros)
        if code.byte(last) != b";":
            declared, last = [], end - 1
        if "typedef" not in head.outer_specifiers and head.name:
            # In `struct header { ... } __packed;` the last word declares nothing.
            declared = [each for each in declared if not each.declarator.name.startswith("__")]
        elif scope.type_name is not None:
            declared = [each for each in declared if not _is_attribute(each.declarator.name)]

        outer = scope
        if self._is_c and head.name and scope.type_name is not None:
            outer = Scope(scope.namespace, scope.namespace, None, scope.internal, scope.depth)
        container = qualify(outer.container, head.qualifier)
        inner_name = head.name or (declared[0].declarator.name if declared else "")
        inner = Scope(qualify(container, inner_name), scope.namespace, head.name, scope.internal, scope.depth)
        bases = read_bases(code, stop + 1, brace)
        if head.name:
            decl = self._type_decl(head, at, brace, end, statement, outer)
            if head.kind == "enum":
                decl.type = "".join(bases)
            else:
                decl.bases = bases
            self._found.add_scope(decl, is_function=False)
        if head.kind == "enum":
            around = scope.namespace if self._is_c else container
            self._enumerators(
                brace, end, inner.container if "scoped" in head.specifiers else around, inner_name
            )
        else:
            self._nested(brace, end, inner)
            self._found.containers.append((brace, end, inner))
        added = self._members.add_all(declared, statement, scope)
        if not head.name and added:
            self._name_anonymous_type(added, bases if head.kind != "enum" else (), brace)
        return last + 1

    def _name_anonymous_type(self, decls: list[Decl], bases: tuple[str, ...], brace: int) -> None:
        """The first name after an anonymous type stands in for it."""
        first = decls[0]
        for decl in decls[1:]:
            decl.type = first.name + decl.type
        first.type, first.bases = "", bases
        first.specifiers += ("anonymous",)
        if first.kind == "typedef":
            self._found.add_scope(first, is_function=False)

    def _type_decl(
        self, head: TypeHead, at: int, head_end: int, end: int, statement: Statement, scope: Scope
    ) -> Decl:
        decl = self._found.add(head.name, head.kind, at + head.offset, statement.start, head_end, end)
        decl.container = qualify(scope.container, head.qualifier)
        decl.specifiers = (
            head.specifiers + ("template",) * bool(statement.templates) + ("internal",) * scope.internal
        )
        decl.template_params = statement.template_names()
        if "specialization" in head.specifiers:
            after_name = skip_space(self._text, decl.offset + len(head.name.encode()))
            decl.type = tidy(arguments[0]) if (arguments := match_angles(self._text, after_name)) else ""
        return decl

    def _forward_declaration(
        self, head: TypeHead, at: int, stop: int, statement: Statement, scope: Scope
    ) -> int | None:
        # With a second word, `struct tag NAME;` declares a variable; `class API Name;` does not.
        has_later_word = len(self._text[at + head.offset : stop].partition(b":")[0].split()) > 1
        is_object = has_later_word or (self._is_c and bool(head.specifiers))
        if (
            self._code.byte(stop) != b";"
            or not head.name
            or (is_object and "specialization" not in head.specifiers)
        ):
            return None
        if "friend" not in head.outer_specifiers:
            self._type_decl(head, at, stop, stop + 1, statement, scope).role = "declaration"
        return stop + 1

    def _enumerators(self, brace: int, end: int, container: str, enum_name: str) -> None:
        code, text = self._code, self._text
        at = brace + 1
        while at < end - 1:
            match = _match_enumerator(text, at, end)
            if match is None:
                at = code.item_end(at) + 1
                continue
            after = match.end()
            mark = text[after : after + 1]
            if mark == b"(":
                self._found.invocations.append(
                    Invocation(tidy(match[1]), match.start(1), after, Scope(container), enum_name)
                )
                at = code.after(after) or after + 1
                continue
            if mark.isalpha() and b"\n" in match[0][match.end(1) - at :]:
                at = after
                continue
            stop = match.end(1) if mark in b",}" else min(code.item_end(after), end - 1)
            offset = match.start(1)
            last = offset + len(text[offset:stop].rstrip())
            decl = self._found.add(
                match[1].decode(errors="replace"), "enumerator", offset, offset, last, last
            )
            decl.container, decl.type = container, enum_name
            at = max(stop, after) + 1


def _is_attribute(name: str) -> bool:
    return name.startswith("__") and ("pack" in name or "align" in name)


def container_at(containers: list[tuple[int, int, Scope]], offset: int) -> Scope:
    """The innermost of the containers, which are ordered by start, that holds an offset."""
    for index in reversed(range(bisect_right(containers, offset, key=lambda entry: entry[0]))):
        if offset < containers[index][1]:
            return containers[index][2]
    return Scope()
