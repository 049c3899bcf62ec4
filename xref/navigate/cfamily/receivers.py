"""The type whose member a name is: after `.` or `->`, in a braced initialiser, or in a macro's arguments."""

from collections.abc import Callable, Iterator

from xref.navigate.cfamily import tokens
from xref.navigate.cfamily.expressions import Expressions, Meaning
from xref.navigate.cfamily.linkage import is_type
from xref.navigate.cfamily.scopes import Scopes
from xref.navigate.cfamily.tokens import text_of
from xref.navigate.cfamily.types import Context, Type, context_at
from xref.navigate.source import Source
from xref.syntax import brackets
from xref.syntax.brackets import skip_space_back, word_before

_LONGEST_TYPE_ARGUMENT = 80


class Receivers:
    def __init__(
        self, scopes: Scopes, expressions: Expressions, meaning: Callable[[Source, int, int], Meaning]
    ) -> None:
        self._scopes = scopes
        self._expressions = expressions
        self._meaning = meaning

    def before(self, source: Source, accessor: bytes, before: int) -> Type | None:
        """The object of a `.` or `->`; `before` is where the token ahead of that ends."""
        masked = source.masked
        if accessor == b"." and masked.endswith((b"{", b","), 0, before):
            return self._initialised(source, before)
        found = self._expressions.ending_at(source, before)
        if found is None and accessor == b"." and brackets.in_directive(masked, before):
            return self._initialised(source, before)  # A designator after `#ifdef`.
        if found is not None and accessor == b"->":
            return self._expressions.behind_arrow(found)
        return found

    def _initialised(self, source: Source, inside: int) -> Type | None:
        """The type of the object whose braced initialiser is open at an offset."""
        masked = source.masked
        brace = tokens.enclosing_bracket(masked, inside)
        with self._scopes.effort as allowed:
            if not allowed or brace is None or masked[brace] != ord("{"):
                return None
            before = skip_space_back(masked, brace)
            if masked.endswith(b"=", 0, before):
                before = skip_space_back(masked, before - 1)
            while masked.endswith(b"]", 0, before) and (opening := brackets.before_brackets(masked, before)):
                before = skip_space_back(masked, opening)
            if masked.endswith((b"{", b","), 0, before):  # An element of an array.
                return self._initialised(source, before)
            if masked.endswith(b")", 0, before) and (opening := brackets.before_brackets(masked, before)):
                literal = text_of(masked, opening + 1, before - 1)
                return self._scopes.resolve(literal, context_at(source, opening))
            for decl in source.facts.decls:
                if (
                    decl.kind == "variable"
                    and decl.offset < brace < decl.end
                    and b"{" not in masked[decl.offset : brace]
                ):
                    return self._expressions.type_of(source.locate(decl), None, source)
            name = tokens.name_ending_at(masked, before)
            if name is None:
                return None
            found = self._meaning(source, *name).binding.found
            if found and is_type(found[0].decl):
                written = text_of(masked, tokens.qualified_start(masked, name[0]), before)
                return self._scopes.resolve(written, context_at(source, name[0]))
            return self._expressions.ending_at(source, before)

    def in_earlier_arguments(self, context: Context, by_type_only: bool) -> Iterator[Type]:
        """In `offsetof(struct a, b)` and its kin, a bare name is a member of what an earlier argument names.

        Without `by_type_only`, an argument may also be an object of that type.
        """
        masked, start = context.parsed.masked, context.offset
        before = skip_space_back(masked, start)
        nearby = masked[max(before - _LONGEST_TYPE_ARGUMENT, 0) : before]
        if not nearby.endswith(b",") or (
            by_type_only and b"struct " not in nearby and b"offsetof" not in nearby
        ):
            return
        opening = tokens.enclosing_bracket(masked, start)
        if opening is None or masked[opening] != ord("("):
            return
        takes_type = word_before(masked, opening).startswith((b"offsetof", b"__builtin_offsetof"))
        owner: Type | None
        for first, last in reversed(tokens.split_list(masked, opening + 1, before - 1)):
            text = text_of(masked, first, last)
            if (takes_type or text.startswith("struct ")) and len(text.split()) <= 2 and "*" not in text:
                owner = self._scopes.resolve(text, context)
            elif by_type_only:
                continue
            else:
                owner = self._expressions.between(context.parsed, first, last) or self._scopes.resolve(
                    text, context
                )
            if owner is not None:
                yield owner
