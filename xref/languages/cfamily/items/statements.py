"""Walks the statements of files, namespaces and classes, and records what each one declares.

A parse of a whole file goes astray at the first macro it cannot take, and loses all that follows. So
statements are told apart by their brackets and punctuation alone, and each head is parsed on its own: a head
that cannot be read costs only itself.
"""

import re

from msgspec import structs

from xref.languages.brackets import WORD
from xref.languages.cfamily.items.collector import (
    ANONYMOUS,
    DEEPEST_SCOPE,
    Collector,
    Enclosure,
    Invocation,
    qualify,
    shown_name,
)
from xref.languages.cfamily.items.members import MemberReader, Statement
from xref.languages.cfamily.items.objects import read_using
from xref.languages.cfamily.items.oldstyle import without_prototype_wrapper
from xref.languages.cfamily.items.parameters import read_parameters
from xref.languages.cfamily.items.records import TypeReader
from xref.languages.cfamily.items.shapes import MACRO_WORD, PARENS, Code, any_run, is_macro_word, tidy
from xref.languages.cfamily.items.sharing import read_declarator
from xref.languages.cfamily.items.templates import HEAD_MACRO, read_head
from xref.languages.cfamily.items.tokens import KEYWORDS
from xref.model.facts import Decl

_LONGEST_RETRIED_HEAD = 2000
_MOST_LEADING_MACROS = 8
_STARTS_MACRO = frozenset(b"ABCDEFGHIJKLMNOPQRSTUVWXYZ_")

_ACCESS = rb"(?:public|protected|private|signals|Q_SIGNALS)(?:\s++\w++)?\s*+:(?!:)"
# A bit-field without a name has its width after the colon.
_ACCESS_MACRO = MACRO_WORD + rb"[ \t]*+:(?!:|\s*+(?:[\d(]|\w++\s*+[;,+*-]\s*+(?:[\d\n]|\Z)))"
_STARTS_ANEW = (
    rb"(?:namespace|template|using|typedef|class|static_assert)\b|extern\s*+\"|\}|"
    + _ACCESS
    + b"|"
    + HEAD_MACRO
)
# What a statement starts with, if not with its head. The names of the groups are those of the cases.
_match_opening = re.compile(
    rb"[\s;]*+(?:(?P<label>" + _ACCESS + rb"|" + _ACCESS_MACRO + rb")"
    rb"|(?P<module>(?:export\s++)?(?:module|import)\b(?:\s*+[\w.:]*+|\s*+[<\"][^;\n]*+)\s*+;)"
    rb"|(?P<export>export\b(?=\s*+(?:[\w{]|\[\[)))"
    rb"|(?P<template>(?:extern\s++)?template\b\s*+(?=[<\w(])|" + HEAD_MACRO + rb")"
    rb"|(?P<namespace>(?:inline\s++)?namespace\b(?=[\w\s:\[\](),\"\x80-\xff]*+\{))"
    rb"|(?P<using>using\s|namespace\s)"
    rb"|(?P<block>(?:extern\s*+\"[^\"]*+\"|" + MACRO_WORD + rb")\s*+\{)"
    rb"|(?P<word>"
    + MACRO_WORD
    + rb")\s++(?=(?:"
    + MACRO_WORD
    + rb"(?:\([^()]*+\))?\s++){0,8}(?:"
    + _STARTS_ANEW
    + rb"))"
    rb"|(?!decltype|typeof|__attribute|__declspec|alignas|explicit|operator|__launch_bounds__)"
    rb"(?P<call>" + WORD + rb")\s*+" + PARENS + rb"(?:[ \t]*+\n\s*+"
    rb"(?!(?:const|noexcept|override|final|try|throw|requires)\b)(?=[A-Za-z_~\[}]|\Z)"
    rb"|\s*+(?=" + _STARTS_ANEW + rb"))"
    rb")?"
).match
_match_macro = re.compile(rb"(" + MACRO_WORD + rb")[ \t]*+(?:(" + PARENS + rb")|(?=([\n;}]|\Z)))?\s*+").match
_match_module = re.compile(rb"(export\s++)?module\s++(\w[\w.:]*+)").match
_match_typeless_function = re.compile(rb"(" + WORD + rb")\s*+(" + PARENS + rb")").match
_match_line = re.compile(any_run(rb"[^\n()]++", PARENS) + rb"\n(?!\s*+\.)").match
# A line that can only start a statement, whatever was left unfinished before it.
_search_restart = re.compile(
    rb"\n[ \t]*+(?:template\s*+<|namespace\s++[\w:]*+\s*+\{|using\s++\w|extern\s*+\"[^\"]*+\"\s*+\{|"
    + _ACCESS
    + rb")"
).search
_match_gap = re.compile(rb"[ \t]*+\n[ \t]*+(?:\n|//|/\*)").match
_search_anonymous = re.compile(rb"=\s*+(?:struct|class|union)\s*+\{").search
_find_namespace_words = re.compile(rb"\[\[.*?\]\]|(" + WORD + rb")(\s*+\((?:[^()]|\([^()]*+\))*\))?").finditer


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
        self._members = MemberReader(code, found, attribute_macros, is_c, ruled, wanted, self._local_type)
        self._types = TypeReader(code, found, attribute_macros, is_c, self._members, self._nested)

    def scan_file(self, scope: Enclosure) -> None:
        at = 0
        while at < len(self._text):
            at = self._scan(at, len(self._text), scope) + 1  # A stray brace closes nothing.

    def _scan(self, at: int, end: int, scope: Enclosure) -> int:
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
            if case == "export":
                statement.is_exported = True
                at = opening.end()
                continue
            count = len(self._found.decls)
            if case == "word" or text[at] in _STARTS_MACRO:
                self._note_macros(at, statement, scope, case == "word")
            if case is None and at in self._found.macro_namespaces:
                at = self._namespace(at, at, scope)
            elif case is None and statement.is_exported and text[at] == 123:
                at = self._nested(at, end, scope)
            elif case == "module" and scope == Enclosure():
                at = self._module(at, opening.end())
            elif case == "call" and (
                old := self._members.old_style_definition(at, opening.end(), statement, scope)
            ):
                at = old
            elif case == "call" and self._is_return_type(opening, scope):
                at = self._declaration(at, statement, scope)
            elif case == "call" and opening[case].decode(errors="replace") == scope.type_name:
                at = self._declaration(at, statement, scope)  # a constructor, with a macro on its next line
            elif case is None or case == "module":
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
                    self._found.invocations[at] = Invocation(tidy(opening[case]), at, parenthesis, scope, at)
                    self._members.initializer(parenthesis, opening.end(), "", scope)
                at = opening.end()
            else:
                at = self._declaration(at, statement, scope)
            if statement.is_exported:
                for decl in self._found.decls[count:]:
                    decl.specifiers += ("exported",) * ("exported" not in decl.specifiers)
            for base, parameters in statement.templates:
                self._found.add_parameters(parameters, "template_parameter", base, at)
            statement = Statement(-1)
        return end

    def _note_macros(self, at: int, statement: Statement, scope: Enclosure, stands_alone: bool) -> None:
        """Notes the macros that a statement starts with, but for words such as `API` in `API void f()`."""
        start = statement.start
        for _ in range(_MOST_LEADING_MACROS):
            macro = _match_macro(self._text, at)
            if macro is None:
                return
            if (macro[2] or macro[3] is not None or stands_alone) and macro[1] not in KEYWORDS:
                invocation = Invocation(tidy(macro[1]), at, macro.start(2), scope, start)
                self._found.invocations.setdefault(at, invocation)
            start = at = macro.end()

    def _is_return_type(self, call: re.Match[bytes], scope: Enclosure) -> bool:
        """Whether a macro call on a line of its own is the type of the function on the next."""
        function = _match_typeless_function(self._text, call.end())
        if function is None or scope.type_name is not None or not is_macro_word(call["call"]):
            return False
        parameters = read_parameters(function[2], self._macros)
        return not is_macro_word(function[1]) and (bool(parameters.named) or function[2] == b"(void)")

    def _module(self, at: int, end: int) -> int:
        """The interface unit defines a module, and its other units declare it. An import does neither."""
        if named := _match_module(self._text, at, end):
            decl = self._found.add(tidy(named[2]), "module", named.start(2), at, end, end)
            decl.role = "definition" if named[1] else "declaration"
        return end

    def _nested(self, brace: int, end: int, scope: Enclosure) -> int:
        """Reads the statements in braces, and returns the offset past them."""
        if scope.depth >= DEEPEST_SCOPE:
            return self._code.after_block(brace)
        return min(self._scan(brace + 1, end, structs.replace(scope, depth=scope.depth + 1)) + 1, end)

    def _template_prefix(self, at: int, statement: Statement) -> int:
        head = read_head(self._text, at, self._macros)
        if head is None:
            statement.is_instantiation = self._code.byte(at) not in b"<("
            return at if statement.is_instantiation else at + 1
        parameters, end = head
        statement.templates += ((at, parameters),)
        self._members.requirements(at, end)
        return end

    def _is_attribute_before(self, word: re.Match[bytes], following: re.Match[bytes]) -> bool:
        """As the first word of `namespace LIB_EXPORT lib` is."""
        is_apart = b"::" not in self._text[word.end() : following.start()]
        return is_apart and word[1].isupper() and not following[1].isupper()

    def _namespace(self, start: int, names_start: int, scope: Enclosure) -> int:
        brace = self._text.index(b"{", names_start)
        is_inline = self._text.startswith(b"inline", start)
        container = scope.container
        decls = []
        previous_end = None
        words = [
            word for word in _find_namespace_words(self._text, names_start, brace) if word[1] and not word[2]
        ]
        while len(words) > 1 and self._is_attribute_before(*words[:2]):
            del words[0]
        for word in words:
            if word[1] == b"inline":
                is_inline = True
            else:
                if previous_end and b"::" not in self._text[previous_end : word.start()]:
                    break  # an attribute macro after the name
                previous_end = word.end()
                decl = self._found.add(tidy(word[1]), "namespace", word.start(), start, brace, brace)
                decl.container, decl.specifiers = container, ("inline",) if is_inline else ()
                decls.append(decl)
                self._members.namespaces.add(decl.name)
                container = container if is_inline else qualify(container, decl.name)
        by_macro = self._found.macro_namespaces.get(brace)
        for number, name in enumerate(by_macro.split("::") if by_macro and by_macro != ANONYMOUS else (), 1):
            # It stands past the macro's first letter, so that a jump from there still leads to the macro.
            decl = self._found.add(name, "namespace", min(start + number, brace), start, brace + 1, brace + 1)
            decl.container, container = container, qualify(container, name)
            decls.append(decl)
            self._members.namespaces.add(name)
        is_anonymous = by_macro == ANONYMOUS or (
            by_macro is None and not self._text[names_start:brace].strip()
        )
        inner = Enclosure(container, container, None, scope.internal or is_anonymous, scope.depth)
        end = self._nested(brace, len(self._text), inner)
        self._found.containers.append((brace, end, inner))
        for decl in decls:
            decl.end, decl.end_line = end, self._found.line_at(end - 1)
        return end

    def _using(self, at: int, statement: Statement, scope: Enclosure) -> int:
        using = read_using(self._code, at)
        if using is None:
            return self._declaration(at, statement, scope)
        decl = self._found.add(using.name, using.kind, using.offset, statement.start, using.end, using.end)
        decl.container = scope.container
        using.describe(decl)
        if scope.type_name is None:
            self._found.homes.add_using(decl)
        statement.describe(decl, "", (), scope)
        if anonymous := _search_anonymous(self._text, using.offset, using.end):
            decl.type, decl.specifiers = "", ("anonymous",)
            inner = scope.of_members(qualify(scope.container, using.name), shown_name(decl), "")
            self._nested(anonymous.end() - 1, using.end, inner)
        return using.end

    def _declaration(self, at: int, statement: Statement, scope: Enclosure) -> int:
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
                self._found.check_time(stop - restart.start())  # The rest is scanned once more.
                stop, mark = restart.start(), b"\n"
                head = self._text[at:stop].rstrip()
        if mark in b"{:;" and (end := self._types.read(at, stop, statement, scope)):
            return end
        if (
            mark == b";"
            and b")" in head[:-1]
            and (end := self._members.old_style_definition(at, stop, statement, scope))
        ):
            return end
        if head.endswith(b"))"):
            head = without_prototype_wrapper(head).rstrip()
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
        """A macro with an empty line or a comment below it is no part of the next declaration."""
        word = head[: head.index(b"\n")].rstrip()
        if is_macro_word(word) and _match_gap(self._found.text, at + len(word)):
            return at + len(word)
        return None

    def _macro_arguments(self, opening: int, stop: int, scope: Enclosure) -> None:
        """Reads the members in `GROUP(name, int a; int b;);`."""
        semicolon = self._text.index(b";", opening, stop) if b";" in self._text[opening:stop] else -1
        if scope.type_name is not None and semicolon >= 0 and scope.depth < DEEPEST_SCOPE:
            first = max(self._text.rfind(b",", opening, semicolon), opening) + 1
            self._scan(first, stop - 1, structs.replace(scope, depth=scope.depth + 1))

    def _local_type(self, at: int, stop: int, scope: Enclosure) -> int | None:
        return self._types.read(at, stop, Statement(at), scope)
