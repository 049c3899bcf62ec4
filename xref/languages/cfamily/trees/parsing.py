"""Gives code to tree-sitter, and keeps an error to the statement that holds it.

Macros are what the grammar cannot take. Where a block has an error, it is cut into statements by its brackets
and each is parsed alone. Where a statement has one, its inner blocks and its macros' arguments are blanked
and read apart. Blanking never moves an offset.
"""

from __future__ import annotations

import functools
import re
import threading
from collections.abc import Iterator

import tree_sitter_cuda
from tree_sitter import Language, Parser
from tree_sitter import Node as Syntax

from xref.languages.brackets import WORD, skip_space
from xref.languages.cfamily.items.shapes import MACRO_WORD, PARENS, Code, is_macro_word
from xref.languages.cfamily.trees import nodes
from xref.languages.cfamily.trees.builder import DEEPEST_SYNTAX, Hole
from xref.languages.cfamily.trees.declarations import DeclarationBuilder
from xref.languages.cfamily.trees.nodes import LocalScope, Node, Tree
from xref.patterns import compile_possessive

# One grammar serves the whole family: CUDA's holds that of C++, and C's clashes with it are respelled.
_GRAMMAR = Language(tree_sitter_cuda.language())
_per_thread = threading.local()

_DEEPEST_RECOVERY = 24
_LONGEST_FAULTY_STATEMENT = 20_000
"""The grammar's own recovery may take quadratic time."""
_MOST_WORDS_TRIED = 5

IN_BLOCK = b"void f(){", b";}"
IN_FILE = b"", b";"
IN_CLASS = b"struct s{", b";};"

_ATTRIBUTE = re.compile(
    rb"\b(?:(?:__attribute__|__declspec|alignas|_Alignas|_Pragma|__pragma|__launch_bounds__|__align__)\s*+"
    + PARENS
    + rb"|__(?:device|host|global|shared|constant|managed|forceinline|noinline|restrict|grid_constant)__\b"
    rb"|__restrict\b|(?:__extension__|friend)\b|(?:emit|Q_EMIT)(?= ++[A-Za-z_][\w:.>-]*+ ?\())"
)
_search_attribute_start = re.compile(rb"_(?:_|Alignas|Pragma)|emit|Q_EMIT|alignas|friend").search
_LONE_MACRO = re.compile(
    rb"(?:[;{}]|\A)\s*+((?:" + MACRO_WORD + rb"[ \t]*+)+\n\s*+)+(?=[A-Za-z_{}]|::|\+\+|--)"
)
_CPP_ONLY = re.compile(
    rb"\b(?:new|delete|class|this|template|typename|namespace|private|public|protected|virtual|friend|operator"
    rb"|try|catch|throw|using|explicit|mutable|final|override|requires|concept|and|or|not|xor|compl)\b"
)
# The grammar takes `operator()(1)` for a call only after a dot or a qualifier.
_OWN_OPERATOR_CALL = re.compile(
    rb"((?:[;{}(=,]|\breturn)[\s&*!]*+)(operator(?:\(\)|\[\]|[-+*/=<>!]++))(?=\()"
)
# The grammar's `offsetof` takes one member and no path.
_OFFSET_OF_PATH = re.compile(rb"\boffsetof(?=\s*+\([^(),]{1,200}+,\s*+\w++\s*+[.\[])")
_BLANK_CHARACTER = re.compile(rb"' +'")
_TYPE_OPERATOR = re.compile(
    rb"\b(?:typeof|__typeof__|__typeof|typeof_unqual|_Atomic|decltype(?=" + PARENS + rb"\s*+\{))\s*+(?=\()"
)
_match_control = re.compile(rb"(?:if(?:\s++constexpr)?|for|while|switch|catch)\s*+(?=\()").match
_match_prefix = re.compile(rb"(?:else|do|try)\b|[;})\]]").match
_match_label = compile_possessive(
    rb"(?:case\b(?:[^:;{}]|::){1,300}+|" + WORD + rb"(?: ++\w++)?\s*+):(?!:)"
).match
_match_call = re.compile(rb"(?!(?:return|sizeof|decltype|typeof|asm)\b)(" + WORD + rb")\s*+(?=\()").match
_match_statement_start = re.compile(
    rb"[ \t]*+\n\s*+[A-Za-z_*]|\s*+(?:[{}]|\Z|(?:if|for|while|return)\b)"
).match
_match_jump = re.compile(rb"\s*+(?:return|co_return|goto)\b").match
_match_else = re.compile(rb"\s*+else\b").match
_search_bracket = re.compile(rb"[;({}]").search
_find_calls = re.compile(rb"(?<![\w.>])(" + WORD + rb")\s*+\(|\{").finditer
_find_macro_words = re.compile(rb"(?<![\w.>])" + MACRO_WORD + rb"(?:" + PARENS + rb"(?=\s*+\w))?").finditer
_match_record_head = re.compile(rb"[\w\s]*\b(?:struct|class|union|enum)\b[^()=]*\Z").match

Span = tuple[int, int]


def parse(source: bytes) -> Syntax:
    parser: Parser | None = getattr(_per_thread, "parser", None)
    if parser is None:
        parser = _per_thread.parser = Parser(_GRAMMAR)
    return parser.parse(source).root_node


def _spaces(match: re.Match[bytes]) -> bytes:
    return b" " * len(match[0])


def _prepared(code: bytes, is_c: bool) -> bytes:
    """The code without what the grammar would misread, often with no error to show for it."""
    if b"' " in code:
        code = _BLANK_CHARACTER.sub(lambda match: b"'c'".ljust(len(match[0])), code)
    if _search_attribute_start(code):
        code = _ATTRIBUTE.sub(_spaces, code)
    if b"operator" in code:
        code = _OWN_OPERATOR_CALL.sub(lambda match: match[1] + b"o" * len(match[2]), code)
    if b"offsetof" in code:
        code = _OFFSET_OF_PATH.sub(b"OFFSETOF", code)
    code = _LONE_MACRO.sub(lambda match: match[0][: match[0][0] in b";{}"].ljust(len(match[0])), code)
    if is_c:
        code = _CPP_ONLY.sub(
            lambda match: b"c" * len(match[0]), code.replace(b"__auto_type", b"auto".ljust(11))
        )
    return code


class Reading:
    """Reads one stretch of `code` into a tree. Offsets in its methods count from the stretch's start."""

    def __init__(
        self,
        code: bytes,
        start: int,
        end: int,
        outer: LocalScope | None,
        is_c: bool,
        site: int | None = None,
        text: bytes | None = None,
    ) -> None:
        """`text` is what the grammar is given for the stretch, if that is not the code itself."""
        self.tree = Tree(LocalScope(outer, outer.function if outer else None, start, end))
        self._original = code
        self._base = start
        self._text = _prepared(code[start:end] if text is None else text, is_c)
        self._code = Code(self._text)
        self._site = site
        self._depth = 0

    def blank_words(self, words: frozenset[bytes], end: int, spared: int) -> None:
        """Takes the attribute macros, with their arguments, out of a head."""
        text = bytearray(self._text)
        for word in re.finditer(
            rb"\b(?:%b)\b(?:%b)?" % (b"|".join(map(re.escape, words)), PARENS), self._text[:end]
        ):
            if not word.start() <= spared < word.end():
                text[word.start() : word.end()] = b" " * len(word[0])
        self._text = bytes(text)
        self._code = Code(self._text)

    def item(
        self, head_end: int, wrapper: tuple[bytes, bytes], declares_functions: bool, has_body: bool
    ) -> None:
        """Reads a declaration of a file or class. What follows `head_end` is its body, or is left out."""
        wrapper = wrapper[0], (b"{;}" if head_end < len(self._text) else b"") + wrapper[1]
        scope = self.tree.root
        scope = self._statement(0, head_end, scope, wrapper, declares_functions)[1] or scope
        if has_body:
            function = scope.function or nodes.Function()
            scope.end = self._base + len(self._text)
            self.statements(head_end, len(self._text), LocalScope(scope, function))

    def statements(self, start: int, end: int, scope: LocalScope) -> list[Node]:
        if self._depth >= _DEEPEST_RECOVERY:
            return []
        self._depth += 1
        holes = self._type_holes(start, end)
        root = parse(IN_BLOCK[0] + self._hollowed(start, end, holes) + IN_BLOCK[1])
        if root.has_error:
            found, at = [], start
            while (at := skip_space(self._text, at)) < end:
                node, at = self._next_statement(at, end, scope)
                found.append(node)
        else:
            found = self._build(root, start, IN_BLOCK, holes, scope, None)[0]
        self._depth -= 1
        return found

    def arguments(self, opening: int, end: int, scope: LocalScope) -> list[Node]:
        """Reads what a pair of brackets holds: values, or in a macro's also types and statements."""
        if self._depth >= _DEEPEST_RECOVERY:
            return []
        self._depth += 1
        items = self._code.items(opening + 1, end - 1)
        if b";" in self._text[opening:end] and any(
            self._text[at + len(item) :][:1] == b";" for at, item in items
        ):
            found = self.statements(opening + 1, end - 1, scope)
        else:
            found = [self.value(at, at + len(item), scope) for at, item in items]
        self._depth -= 1
        return found

    def value(self, start: int, end: int, scope: LocalScope) -> Node:
        """Reads one expression, type or parameter."""
        holes = self._type_holes(start, end)
        text = self._hollowed(start, end, holes)
        for before, after, path in () if _match_jump(text) else _VALUE_FORMS:
            if not (root := parse(before + text + after)).has_error:
                syntax = root.named_descendant_for_byte_range(len(before) - 1, len(before) + len(text) + 1)
                if syntax is not None and syntax.type == path and syntax.named_child_count == 1:
                    builder = self._builder(start - len(before), holes)
                    inside = syntax.named_children[0]
                    return builder.read(syntax if path == "parameter_list" else inside, scope)
        return self._statement(start, end, scope)[0]

    # Cutting a block

    def _next_statement(self, at: int, end: int, scope: LocalScope) -> tuple[Node, int]:
        text, code = self._text, self._code
        if text[at] == ord("{"):
            stop = min(code.after_block(at), end)
            self.statements(at + 1, stop - (text[stop - 1] == ord("}")), self._enter(scope, at, stop))
            return nodes.Unread(), stop
        if prefix := _match_prefix(text, at, end):
            return nodes.Unread(), prefix.end()
        if label := _match_label(text, at, end):
            return self._statement(at, label.end(), scope)[0], label.end()
        if (control := _match_control(text, at, end)) and (closed := code.after(control.end())):
            wrapper = (IN_BLOCK[0] + b"try{}" * text.startswith(b"catch", at), b"{}" + IN_BLOCK[1])
            inner = self._statement(at, min(closed, end), scope, wrapper)[1] or self._enter(scope, at, closed)
            return nodes.Unread(), self._governed(closed, end, inner)
        call = _match_call(text, at, end)
        if call and (closed := code.after(call.end())) and _match_statement_start(text, closed, end):
            inner = self._enter(scope, at, closed)  # A macro may be the head of a loop.
            node = self._statement(at, closed, inner)[0]
            scope.add_bare_call(node)
            return node, self._governed(closed, end, inner) if inner.locals else closed
        stop = self._statement_end(at, end)
        return self._statement(at, stop, scope)[0], max(stop, at + 1)

    def _governed(self, at: int, end: int, scope: LocalScope) -> int:
        """Reads the statement below a head that may declare something, and gives its end."""
        if self._depth < _DEEPEST_RECOVERY and (at := skip_space(self._text, at)) < end:
            self._depth += 1
            at = self._next_statement(at, end, scope)[1]
            self._depth -= 1
            if scope.locals and (otherwise := _match_else(self._text, at, end)):
                self._depth += 1
                at = self._governed(otherwise.end(), end, scope)
                self._depth -= 1
        scope.end = self._base + at
        return at

    def _statement_end(self, at: int, end: int) -> int:
        text, start = self._text, at
        while mark := _search_bracket(text, at, end):
            if mark[0] in b";}":
                return mark.end() if mark[0] == b";" else mark.start()
            at = min(self._code.after(mark.start()) or mark.end(), end)
            is_value = b"=" in text[start : mark.start()] or _match_record_head(text, start, mark.start())
            if mark[0] == b"{" and not is_value and _match_statement_start(text, at, end):
                return at
        return end

    def _enter(self, outer: LocalScope, start: int, end: int) -> LocalScope:
        scope = LocalScope(outer, outer.function, self._base + start, self._base + end)
        self.tree.scopes.append(scope)
        return scope

    # Mending a statement

    def _statement(
        self,
        start: int,
        end: int,
        scope: LocalScope,
        wrapper: tuple[bytes, bytes] = IN_BLOCK,
        declares_functions: bool | None = None,
    ) -> tuple[Node, LocalScope | None]:
        """The statement's value, and the scope that its head opens."""
        best: tuple[int, Syntax, dict[Span, Hole | None]] | None = None
        for holes in self._attempts(start, end):
            text = self._hollowed(start, end, holes)
            root = parse(wrapper[0] + text + wrapper[1])
            faults = _faulty_bytes(root)
            if best is None or faults < best[0]:
                best = faults, root, holes
            if not faults or len(text.split()) > _LONGEST_FAULTY_STATEMENT:
                break
        assert best is not None
        found, opened = self._build(best[1], start, wrapper, best[2], scope, declares_functions)
        return (found[0] if found else nodes.Unread()), opened

    def _attempts(self, start: int, end: int) -> Iterator[dict[Span, Hole | None]]:
        """Ever more is taken out: nothing; blocks and macros' arguments; then words that look like macros."""
        holes = self._type_holes(start, end)
        yield holes
        if self._depth >= _DEEPEST_RECOVERY:
            return
        if inner := self._bracket_holes(start, end, every_call=False):
            holes = inner | {span: hole for span, hole in holes.items() if not _is_inside(span, inner)}
            yield holes
        words = [word.span() for word in _find_macro_words(self._text, start, end)]
        words = [span for span in words if not _is_inside(span, holes)][: 4 * _MOST_WORDS_TRIED]
        for chosen in [*([span] for span in words[:_MOST_WORDS_TRIED]), *([words] * (len(words) > 1))]:
            blanked: dict[Span, Hole | None] = dict.fromkeys(chosen)
            yield blanked | {span: hole for span, hole in holes.items() if not _is_inside(span, blanked)}
        if inner := self._bracket_holes(start, end, every_call=True):
            yield inner

    def _type_holes(self, start: int, end: int) -> dict[Span, Hole | None]:
        """`typeof(x)` is given to the grammar as one word."""
        holes: dict[Span, Hole | None] = {}
        find = self._text.find
        if find(b"typeof", start, end) == find(b"_Atomic", start, end) == find(b"){", start, end):
            return holes
        at = start
        while (word := _TYPE_OPERATOR.search(self._text, at, end)) and (
            at := self._code.after(word.end()) or 0
        ):
            if at <= end:
                holes[word.start(), at] = functools.partial(self._type_of, word.end(), at)
        return holes

    def _type_of(self, opening: int, end: int, scope: LocalScope) -> list[Node]:
        return [nodes.Decltype(operand) for operand in self.arguments(opening, end, scope)]

    def _bracket_holes(self, start: int, end: int, every_call: bool) -> dict[Span, Hole | None]:
        holes: dict[Span, Hole | None] = {}
        resume = start
        for match in _find_calls(self._text, start, end):
            opening = match.end() - 1
            is_call = match[1] is not None
            if opening < resume or (is_call and not every_call and not is_macro_word(match[1])):
                continue
            closed = self._code.after(opening)
            if closed is None or closed > end or (is_call and not _match_call(self._text, match.start())):
                continue
            if is_call and not _match_control(self._text, match.start()):
                holes[opening, closed] = functools.partial(self.arguments, opening, closed)
            elif not is_call and self._text.find(b";", opening, closed) >= 0:
                holes[opening, closed] = functools.partial(self.statements, opening + 1, closed - 1)
            else:
                continue
            resume = closed
        return holes

    def _hollowed(self, start: int, end: int, holes: dict[Span, Hole | None]) -> bytes:
        if not holes:
            return self._text[start:end]
        text = bytearray(self._text[start:end])
        for (first, last), hole in holes.items():
            if hole is None:
                text[first - start : last - start] = b" " * (last - first)
            elif self._text[first] in b"({":
                text[first - start + 1 : last - start - 1] = b" " * (last - first - 2)
            else:
                text[first - start : last - start] = b"t" * (last - first)
        return bytes(text)

    def _builder(self, shift: int, holes: dict[Span, Hole | None]) -> DeclarationBuilder:
        base = self._base
        by_offset = {base + first: hole for (first, _), hole in holes.items() if hole is not None}
        depth = self._depth * DEEPEST_SYNTAX // (2 * _DEEPEST_RECOVERY)
        builder = DeclarationBuilder(self._original, base + shift, self.tree, by_offset, self._site, depth)
        builder.read_arguments = lambda opening, end, scope: self.arguments(opening - base, end - base, scope)
        return builder

    def _build(
        self,
        root: Syntax,
        start: int,
        wrapper: tuple[bytes, bytes],
        holes: dict[Span, Hole | None],
        scope: LocalScope,
        declares_functions: bool | None,
    ) -> tuple[list[Node], LocalScope | None]:
        builder = self._builder(start - len(wrapper[0]), holes)
        builder.declares_functions = bool(declares_functions)
        found = [builder.read(child, scope) for child in _inside(root, len(wrapper[0]))]
        for hole in list(builder.holes.values()):  # The grammar took these brackets for something else.
            hole(builder.body_scope or scope)
        return found, builder.body_scope


_VALUE_FORMS = (
    (b"int v=f(", b");", "argument_list"),
    (b"T<", b" >v;", "template_argument_list"),
    (b"void f(", b");", "parameter_list"),
)


def _inside(syntax: Syntax, first: int) -> Iterator[Syntax]:
    """The nodes that are not the wrapper's."""
    for child in syntax.named_children:
        if child.start_byte >= first:
            if child.child_count != 1 or child.type != "expression_statement":
                yield child
        elif child.end_byte > first:
            yield from _inside(child, first)


def _is_inside(span: Span, holes: dict[Span, Hole | None]) -> bool:
    return any(first <= span[0] and span[1] <= last for first, last in holes)


def _faulty_bytes(root: Syntax) -> int:
    total, waiting = 0, [root] if root.has_error else []
    while waiting:
        syntax = waiting.pop()
        faulty = [child for child in syntax.children if child.has_error]
        total += 1 + syntax.end_byte - syntax.start_byte if syntax.is_error or not faulty else 0
        waiting += () if syntax.is_error else faulty
    return total
