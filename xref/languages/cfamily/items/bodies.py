"""Finds the names declared in function bodies, and the functions that are stored in fields.

Most statements declare nothing, so patterns pick out those that start like a declaration, and only their
heads are parsed. This works the same inside the arguments of a macro, and inside a macro's own body.
"""

import re
from collections.abc import Callable

from xref.languages.brackets import WORD, skip_space
from xref.languages.cfamily.items.collector import Collector
from xref.languages.cfamily.items.declarators import Declarator, has_known_value
from xref.languages.cfamily.items.objects import Declared, read_declarators, read_using
from xref.languages.cfamily.items.parameters import read_parameters, read_template_parameters
from xref.languages.cfamily.items.shapes import (
    ANGLES,
    CAPITALS,
    MACRO_WORD,
    PARENS,
    Code,
    any_run,
    find_words,
    tidy,
)
from xref.languages.cfamily.items.sharing import read_declarator
from xref.languages.cfamily.items.tokens import STATEMENT_WORDS
from xref.model.facts import Decl

_QT_WORDS = {b"emit", b"Q_EMIT"}
_NO_TYPE = b"|".join(
    sorted(STATEMENT_WORDS | {b"new", b"delete", b"throw", b"try", b"not", b"asm", b"__asm__"} | _QT_WORDS)
)
_TYPE = rb"(?:::)?" + WORD + any_run(rb"::(?:template\s++)?" + WORD, ANGLES)
_STARTS_DECLARATION = (
    rb"(?!(?:" + _NO_TYPE + rb")\b)"
    rb"(?=" + _TYPE + rb"(?:[\s*&]*+(?:::)?[A-Za-z_\x80-\xff]"  # a type, then a name
    rb"|\s*+\(\s*+(?:[\w:]{1,200}::)?[*&]\s*+(?:const\s++)?\w++(?:\[\w*+\])?\s*+\)\s*+[(\[])"
    rb"|auto[\s&]*+\[|(?:struct|union|enum)\s*+[{:]|\[\[|decltype\b|typeof\b|alignas\b|__attribute__\b"
    rb"|" + MACRO_WORD + rb"\([^()\n]*+(?:\([^()\n]*+\)[^()\n]*+)*\)[ \t*&]*+[A-Za-z_])"
)
# Labels, and macros that have a line to themselves, may come before a statement.
_PREAMBLE = any_run(
    rb"(?:case\s(?:[^;:{}]|::|(?!)){1,200}+|\w++):(?!:)\s*+",
    rb"(?:"
    + CAPITALS
    + rb" ++){0,16}(?:"
    + CAPITALS
    + rb"|_Pragma)(?:"
    + PARENS
    + rb")?[ \t]*+\n(?!\s*+[=;])\s*+",
)
_search_statement = re.compile(rb"[;{}]\s*+" + _PREAMBLE + _STARTS_DECLARATION).search
_AFTER_CONTROL_WORD = b"|".join(
    rb"(?<=\b%b%b\()" % (word, space)
    for word in (b"for", b"if", b"while", b"switch", b"catch", b"constexpr", b"foreach")
    for space in (b" ", b"", b"  ", b"\t")
)
_find_control_heads = re.compile(
    rb"\((?<=[rfehH \t]\()(?:(?<=FOREACH\()|" + _AFTER_CONTROL_WORD + rb")\s*+(?!;)" + _STARTS_DECLARATION
).finditer
_find_lambdas = re.compile(
    rb"\[(?<![\w\])\[]\[)(?!\[)((?:[^\[\];]|\[[^\[\];]*+\]|(?!)){0,2000}+)\]\s*+(<[^(){};]{0,500}>)?[\w\s]*+"
    rb"(?:(?=\()|(?:->[^;{}()=]*+)?(?=\{))"
).finditer
_match_lambda_suffix = re.compile(rb"[\w\s]*+(?:\([^;{}]*?\)\s*+)?(?:->[^;{}=]{0,500}+)?(?=\{)").match
_match_init_capture = re.compile(rb"[&.\s]*+(" + WORD + rb")\s*+[={(]").match
_match_binding = re.compile(
    rb"(?:(?:const|static)\s+)*auto(?:\s+const)?[\s&]*+\[([\w\s,]*+)\]\s*+[=:({]"
).match
_find_loop_macros = re.compile(
    rb"\((?<=[A-Z0-9]{2}\()\s*+([a-z]\w*+)\s*+,(?=[^;{}()]*+(?:\([^;{}()]*+\)[^;{}()]*+)*\)\s*+\{)"
).finditer
_find_requirements = re.compile(rb"requires\s*+(" + PARENS + rb")\s*+(?=\{)").finditer
_match_control_word = re.compile(rb"(?:for|if|while|switch)\s*+(?:constexpr\s*+)?(?=\()").match
_match_else = re.compile(rb"\s*+else\b").match
_STORED = rb"\s*+=\s*+&?\s*+((?:\w++::)*(?=\w*[a-z])[A-Za-z_]\w*+)\s*+"
_find_stores = re.compile(rb"[.>](?<![^-]>)(" + WORD + rb")" + _STORED + rb"[,;}]").finditer
_NO_FUNCTIONS = frozenset({b"true", b"false", b"nullptr", b"this"})

Span = tuple[int, int]
ReadLocalType = Callable[[int, int], int | None]
"""Reads the type whose head lies between two offsets, and gives its end; or None if it is no type."""


class BodyScanner:
    def __init__(self, code: Code, found: Collector, attribute_macros: frozenset[bytes]) -> None:
        self._code = code
        self._text = code.text
        self._found = found
        self._macros = attribute_macros

    def scan(self, start: int, end: int, read_type: ReadLocalType | None, arguments: list[str]) -> None:
        """Reads the statements between two offsets. `arguments` are the names that are already local."""
        names = set(arguments)
        text = self._text
        for first, last in self._statements(start, end, read_type, names):
            for match in _find_control_heads(text, first, last):
                self._control_head(match.start(), match.end(), names)
            for match in _find_lambdas(text, first, last):
                self._lambda(match, names)
            for match in _find_loop_macros(text, first, last):
                self._loop_macro(match, names)
            self.scan_requirements(first, last)
            self.scan_stores(first, last, "", names)

    def scan_requirements(self, start: int, end: int) -> None:
        """Records the parameters in `requires(T item) { item.size(); }`."""
        for match in _find_requirements(self._text, start, end):
            parameters = read_parameters(match[1], self._macros).named
            self._found.add_parameters(
                parameters, "argument", match.start(1), self._code.after_block(match.end())
            )

    def scan_stores(self, start: int, end: int, owner: str, local_names: set[str]) -> None:
        """Records `.read = f` and `p->read = f`. `owner` is the type that is initialised from `start`."""
        depth, counted = 0, start
        for match in _find_stores(self._text, start, end):
            stored = match[2].decode()
            if stored in local_names or match[2] in _NO_FUNCTIONS:
                continue
            at = match.start()
            decl = self._found.add(tidy(match[1]), "field", at + 1, at, match.end(2), match.end(2))
            decl.role, decl.target = "assign", stored
            if owner:
                depth += self._text.count(b"{", counted, at) - self._text.count(b"}", counted, at)
                counted = at
                if depth == 1 + owner.count("[]") and self._text[at - 1] in b"{, \t\n":
                    decl.container = owner.replace("[]", "")

    def _statements(
        self, start: int, end: int, read_type: ReadLocalType | None, names: set[str]
    ) -> list[Span]:
        """Reads the declaration statements, and returns the stretches that lie outside local types."""
        text, code = self._text, self._code
        stretches = []
        at = start
        while match := _search_statement(text, at, end):
            at = match.end()
            stop = code.head_end(at)
            if stop >= end:
                break
            head = text[at:stop].rstrip()
            if text[stop] in b"{:" and read_type and (type_end := read_type(at, stop)):
                stretches.append((start, at))
                start = at = type_end - 1
            elif head.startswith((b"using ", b"namespace ")):
                self._using(at)
            elif text[stop] in b";=,{":
                self._found.check_time()
                declared, last = self._read(head, at, stop)
                # Without an initialiser or a semicolon it may be an item of a list, as in `{a * b, c}`.
                if declared and (code.byte(stop) == b"=" or code.byte(last) == b";"):
                    visible_to = min(code.block_end(at), end) if self._found.describes_locals else 0
                    self.add_locals(declared, at, visible_to, names)
        return [*stretches, (start, end)]

    def _read(self, head: bytes, start: int, stop: int, is_bound: bool = False) -> tuple[list[Declared], int]:
        """`is_bound` if something other than an initialiser gives the variable its value."""
        if head.endswith((b"]", b")")) and (binding := _match_binding(self._text, start)):
            end = self._code.item_end(binding.end() - 1)
            return [
                Declared(
                    Declarator(tidy(name[0]), name.start(), "", "", "", ("binding",), False, -1), 0, stop, end
                )
                for name in find_words(self._text, *binding.span(1))
            ], end
        first = read_declarator(head, self._macros)
        if (
            first is None
            or not first.name.replace("$", "_").isidentifier()
            or not first.type
            or first.qualifier
        ):
            return [], stop
        if first.type.isupper() and self._is_statement_macro(first.type, start):
            return [], stop
        mark = self._text[stop : stop + 2]
        if mark == b"==" or (first.is_function and (mark[:1] in b"={" or _is_prototype(first))):
            return [], stop
        # `a & b;` and `ready && go();` are expressions: a reference has an initialiser.
        lacks_value = mark[:1] in b";," and not is_bound
        if first.type[-1] == "&" and lacks_value and (not first.is_function or first.type[-2] == "&"):
            return [], stop
        return read_declarators(self._code, first, start, stop, self._macros)

    def _is_statement_macro(self, name: str, at: int) -> bool:
        macro = self._found.own_macro(name, at)
        return macro is not None and macro.params is None and macro.body.endswith((b";", b"}"))

    def add_locals(self, declared: list[Declared], start: int, visible_to: int, names: set[str]) -> None:
        found = self._found
        for each in declared:
            declarator = each.declarator
            offset = each.base + declarator.offset
            names.add(declarator.name)
            if not found.describes_locals:
                found.marks.append((offset, "local"))
                continue
            kind = "typedef" if "typedef" in declarator.specifiers else "local"
            decl = found.make(declarator.name, kind, offset, start, each.end, each.end)
            decl.type, decl.specifiers = declarator.type, declarator.specifiers
            if has_known_value(declarator):
                decl.value = found.value(self._text, each.head_end, each.end)
            found.add_local(decl, visible_to)

    def _using(self, start: int) -> None:
        if using := read_using(self._code, start):
            decl = self._found.make(using.name, using.kind, using.offset, start, using.end, using.end)
            using.describe(decl)
            self._found.add_local(decl, self._code.block_end(start) if self._found.describes_locals else 0)

    def _control_head(self, opening: int, start: int, names: set[str]) -> None:
        """Reads `for (int i = 0; ...)`, `for (auto& x : xs)`, `if (T* p = f())` and `catch (Error& e)`."""
        self._found.check_time()
        stop = self._code.head_end(start)
        mark = self._code.byte(stop)
        keyword = self._text[max(opening - 6, 0) : opening].rstrip()
        marks = b"=:{;," if keyword.endswith(b"for") else b")" if keyword.endswith(b"catch") else b"={;"
        head = self._text[start:stop].rstrip()
        marks = b"," if keyword.lower().endswith(b"each") else marks
        # The head of `if (a && b != c)` stops at the `=`.
        if mark in marks and not head.endswith((b"!", b"<", b">")) and self._code.byte(stop + 1) != b"=":
            declared, _ = self._read(head, start, stop, is_bound=marks == b",")
            if declared:
                declared = declared[:1] if marks == b"," else declared
                self.add_locals(declared, start, self._controlled_end(opening), names)

    def _controlled_end(self, opening: int) -> int:
        """The end of the statement that is governed by the parentheses at `opening`."""
        if not self._found.describes_locals:
            return 0
        code, text = self._code, self._text
        is_if = text[max(opening - 10, 0) : opening].rstrip().endswith((b"if", b"constexpr"))
        at = code.after(opening) or opening + 1
        while True:
            at = skip_space(text, at)
            if control := _match_control_word(text, at):
                at = code.after(control.end()) or control.end() + 1
                continue
            if code.byte(at) == b"{":
                at = code.after_block(at)
            else:
                while code.byte(at := code.item_end(at)) == b",":
                    at += 1
                at += 1
            otherwise = _match_else(text, at) if is_if else None
            if otherwise is None:
                return min(at, len(text))
            at = otherwise.end()

    def _lambda(self, match: re.Match[bytes], names: set[str]) -> None:
        code, found = self._code, self._found
        opening = body = match.end()
        closed = None
        if code.byte(opening) == b"(":
            closed = code.after(opening)
            suffix = _match_lambda_suffix(self._text, closed) if closed else None
            if suffix is None:
                return
            body = suffix.end()
        visible_to = code.after_block(body) if found.describes_locals else 0
        if closed:
            parameters = read_parameters(self._text[opening:closed], self._macros).named
            found.add_parameters(parameters, "argument", opening, visible_to)
            names.update(parameter.name for parameter in parameters)
        if match[2]:
            parameters = read_template_parameters(match[2], self._macros)
            found.add_parameters(parameters, "template_parameter", match.start(2), visible_to)
        if len(match[1]) > 2:
            for start, item in code.items(*match.span(1)):
                if capture := _match_init_capture(item):
                    decl = self._untyped(capture[1], start + capture.start(1), start + len(item), names)
                    decl.type = "auto"
                    # In `[x = std::move(x)]` the second `x` is still the outer one.
                    found.add_local(decl, visible_to, visible_from=decl.end)

    def _loop_macro(self, match: re.Match[bytes], names: set[str]) -> None:
        """In `KERNEL_LOOP(i, n) {`, a first argument that nothing else declares is the loop's variable."""
        if match[1].decode() not in names:
            decl = self._untyped(match[1], match.start(1), match.end(1), set())
            self._found.add_local(decl, self._controlled_end(match.start()))

    def _untyped(self, word: bytes, offset: int, end: int, names: set[str]) -> Decl:
        names.add(name := tidy(word))
        return self._found.make(name, "local", offset, offset, end, end)


def _is_prototype(function: Declarator) -> bool:
    return function.type == "void" or "extern" in function.specifiers
