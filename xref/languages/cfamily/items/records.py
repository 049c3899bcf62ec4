"""Records classes, structs, unions and enums, with their enumerators and the names declared after them."""

import re
from collections.abc import Callable

from xref.languages.brackets import WORD
from xref.languages.cfamily.items.collector import DEEPEST_SCOPE, Collector, Enclosure, Invocation, qualify
from xref.languages.cfamily.items.members import MemberReader, Statement
from xref.languages.cfamily.items.objects import Declared, read_later_declarators
from xref.languages.cfamily.items.shapes import Code, is_macro_word, tidy
from xref.languages.cfamily.items.typeheads import TypeHead, may_introduce_type, read_bases, read_type_head
from xref.model.facts import Decl

_match_enumerator = re.compile(rb"[\s,]*+(" + WORD + rb")\s*+").match

ScanBraces = Callable[[int, int, Enclosure], int]
"""Reads the statements from a brace up to an offset, in a scope."""


class TypeReader:
    def __init__(
        self,
        code: Code,
        found: Collector,
        attribute_macros: frozenset[bytes],
        is_c: bool,
        members: MemberReader,
        scan_braces: ScanBraces,
    ) -> None:
        self._code = code
        self._text = code.text
        self._found = found
        self._macros = attribute_macros
        self._is_c = is_c
        self._members = members
        self._scan_braces = scan_braces

    def read(self, at: int, stop: int, statement: Statement, scope: Enclosure) -> int | None:
        """Reads the type whose head lies between two offsets, and returns the end of the statement.

        None if the head introduces no type.
        """
        code = self._code
        written = self._text[at:stop].rstrip()
        head = read_type_head(written, self._macros) if may_introduce_type(written) else None
        if head is None or scope.depth >= DEEPEST_SCOPE:
            return None
        brace = stop
        if code.byte(stop) == b":":
            while code.byte(brace := code.head_end(brace + 1)) == b",":
                pass
        if head.may_be_object and head.kind != "class" and not self._has_members(head, stop, brace):
            return None
        if code.byte(brace) != b"{":
            return self._forward_declaration(head, at, brace, statement, scope)
        end = code.after_block(brace)
        declared, statement_end = self._declarators_after(head, end, scope)
        bases = read_bases(code, stop + 1, brace)

        outer = scope
        if self._is_c and head.name and scope.type_name is not None:
            outer = Enclosure(
                scope.namespace, scope.namespace, None, scope.internal, scope.depth
            )  # C does not nest types.
        if head.name:
            decl = self._type_decl(head, at, brace, end, statement, outer)
            if head.kind == "enum":
                decl.type = "".join(bases)
            else:
                decl.bases = bases
            self._found.add_scope(decl, is_function=False)
        name = head.name or (declared[0].declarator.name if declared else "")
        around = Enclosure(decl.container, shown=decl.shown_container) if head.name else outer
        self._body(head, name, around, brace, end, outer)
        added = self._members.add_all(declared, statement, scope)
        if not head.name and added:
            self._name_anonymous_type(added, bases if head.kind != "enum" else ())
        return statement_end

    def _has_members(self, head: TypeHead, stop: int, brace: int) -> bool:
        if self._code.byte(brace) != b"{":
            return False
        is_type = brace > stop or "scoped" in head.specifiers
        has_statements = self._text.find(b";", brace, self._code.after_block(brace)) >= 0
        is_called = head.kind == "enum" and self._text[max(stop - 80, 0) : stop].rstrip().endswith(b")")
        return is_type or has_statements != is_called

    def _declarators_after(self, head: TypeHead, end: int, scope: Enclosure) -> tuple[list[Declared], int]:
        base_type = f"{head.kind} {head.name}" if self._is_c and head.name else head.name
        declared, last = read_later_declarators(
            self._code, end, base_type, head.outer_specifiers, self._macros
        )
        if self._code.byte(last) != b";":
            return [], end
        # In `struct header { ... } __packed;` the last word declares nothing.
        if head.name and "typedef" not in head.outer_specifiers:
            declared = [each for each in declared if not each.declarator.name.startswith("__")]
        elif scope.type_name is not None:
            declared = [each for each in declared if not _is_attribute(each.declarator.name)]
        return declared, last + 1

    def _body(
        self, head: TypeHead, name: str, holder: Enclosure, brace: int, end: int, outer: Enclosure
    ) -> None:
        around, shown_around = holder.container, holder.shown or holder.container
        pattern = head.arguments[-1] if head.arguments else ""
        inner = outer.of_members(qualify(around, name), qualify(shown_around, name + pattern), head.name)
        if head.kind != "enum":
            self._scan_braces(brace, end, inner)
            self._found.containers.append((brace, end, inner))
        elif "scoped" in head.specifiers:
            self._enumerators(brace, end, inner, name)
        elif self._is_c:
            self._enumerators(brace, end, Enclosure(outer.namespace), name)
        else:
            self._enumerators(brace, end, outer.of_members(around, shown_around, ""), name)

    def _name_anonymous_type(self, decls: list[Decl], bases: tuple[str, ...]) -> None:
        """The first name after an anonymous type stands in for it."""
        first = decls[0]
        for decl in decls[1:]:
            decl.type = first.name + decl.type
        first.type, first.bases = "", bases
        first.specifiers += ("anonymous",)
        if first.kind == "typedef":
            self._found.add_scope(first, is_function=False)

    def _type_decl(
        self, head: TypeHead, at: int, head_end: int, end: int, statement: Statement, scope: Enclosure
    ) -> Decl:
        decl = self._found.add(head.name, head.kind, at + head.offset, statement.start, head_end, end)
        decl.container = scope.container
        if head.qualifier:
            home = self._found.homes.of(scope.container, head.qualifier, self._found.decls)
            decl.container = qualify(home, head.qualifier)
        decl.specifiers = (
            head.specifiers + ("template",) * bool(statement.templates) + ("internal",) * scope.internal
        )
        statement.describe(decl, head.qualifier, head.arguments, scope)
        decl.pattern = head.arguments[-1] if head.arguments else ""
        return decl

    def _forward_declaration(
        self, head: TypeHead, at: int, stop: int, statement: Statement, scope: Enclosure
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

    def _enumerators(self, brace: int, end: int, scope: Enclosure, enum_name: str) -> None:
        code, text = self._code, self._text
        scope = Enclosure(scope.container, shown=scope.shown)
        self._found.enums.append((brace, end, scope, enum_name))
        at = brace + 1
        while at < end - 1:
            match = _match_enumerator(text, at, end)
            if match is None:
                at = code.item_end(at) + 1
                continue
            after = match.end()
            mark = text[after : after + 1]
            is_unseparated = mark.isalpha() and b"\n" in match[0][match.end(1) - at :]
            is_alone = mark == b"}" and at == brace + 1
            if mark == b"(" or ((is_unseparated or is_alone) and is_macro_word(match[1])):
                start, opening = match.start(1), after if mark == b"(" else -1
                invocation = Invocation(tidy(match[1]), start, opening, scope, start, enum_name)
                self._found.invocations[start] = invocation
            if mark == b"(" or is_unseparated:
                at = after if is_unseparated else code.after(after) or after + 1
                continue
            stop = match.end(1) if mark in b",}" else min(code.item_end(after), end - 1)
            offset = match.start(1)
            last = offset + len(text[offset:stop].rstrip())
            decl = self._found.add(
                match[1].decode(errors="replace"), "enumerator", offset, offset, last, last
            )
            decl.container, decl.shown_container, decl.type = scope.container, scope.shown, enum_name
            if last > after and (equals := text.find(b"=", after, last)) >= 0:
                decl.value = self._found.value(text, equals, last)
            at = max(stop, after) + 1


def _is_attribute(name: str) -> bool:
    """After an anonymous member, only a short reserved word such as `__data` is taken for its name."""
    return name.startswith("__") and ("_" in name[2:] or "pack" in name or "align" in name)
