"""The languages in which a namespace, or the top level, is spread over many files."""

import re
from collections.abc import Sequence

from xref.languages.source import Source
from xref.languages.tagged.plain import ROOT, SIGIL
from xref.languages.tagged.resolvers import expressions
from xref.languages.tagged.resolvers.dialects.base import Dialect
from xref.model.facts import FUNCTION_KINDS, Local, Located

_SIGIL, _ROOT = SIGIL.encode(), ROOT.encode()
_CALLED = re.compile(rb"\s*\(")
_ASSIGNED = re.compile(rb"[ \t]*=(?![=~>])")
_BEFORE_COLON = re.compile(rb"\s*:(?!:)")
_BEFORE_EQUALS = re.compile(rb"\s*=(?![=>])")
_DATA_KINDS = ("variable", "local", "argument", "field")


class Spread(Dialect):
    scopes_span_files = True
    namesakes_are_rivals = True
    label_bracket = b"("


class CSharp(Spread):
    self_names = ("this",)
    super_name = "base"
    implicit_self = True
    sees_outer_namespaces = True
    has_overloads = True
    has_extensions = True
    label = _BEFORE_COLON


class Swift(Spread):
    self_names = ("self", "Self")
    implicit_self = True
    methods_stand_apart = True
    has_overloads = True
    has_extensions = True
    has_trailing_blocks = True
    label = _BEFORE_COLON


class SystemVerilog(Spread):
    self_names = ("this",)
    implicit_self = True
    methods_stand_apart = True

    def fitting(self, found: Sequence[Located], code: bytes, start: int, end: int) -> Sequence[Located]:
        is_macro = code.endswith((b"`", b"`ifdef ", b"`ifndef ", b"`elsif ", b"`undef "), 0, start)
        return [one for one in found if (one.decl.kind == "macro") == is_macro]

    def receiver(self, code: bytes, start: int) -> list[str]:
        """In `ram cells (.clk(clk))`, the first `clk` is a port of `cells`."""
        steps = super().receiver(code, start)
        return expressions.enclosing_bracket(code, start)[1] if steps == [expressions.ANYTHING] else steps


class Fortran(Spread):
    self_names = ()
    super_name = ""
    methods_stand_apart = True
    round_brackets_index = True
    label = _BEFORE_EQUALS

    def means_local(self, source: Source, code: bytes, start: int, end: int, local: Local) -> bool:
        """A scalar that is called only gives the type of a function."""
        decl = local.decl
        if decl.kind != "local" or not _CALLED.match(code, end):
            return True
        shaped = rb"\b%b\b\s*\(" % re.escape(decl.name.encode())
        if re.search(shaped + rb"|character|dimension|procedure|=>", code[decl.start : decl.end]):
            return True
        apart = re.compile(
            rb"\b(?:dimension|common|allocatable|pointer|target|result)\b[^\n]{0,400}?" + shaped
        )
        return apart.search(code, local.visible_from, start) is not None or code.endswith(
            b"result(", 0, decl.offset
        )


class Protobuf(Spread):
    self_names = ()
    implicit_self = True
    sees_outer_namespaces = True

    def fitting(self, found: Sequence[Located], code: bytes, start: int, end: int) -> Sequence[Located]:
        """Of fields, only the extensions that options name are ever used."""
        return [one for one in found if one.decl.kind != "field" or "extension" in one.decl.specifiers]


class _WithSigils(Spread):
    """A variable has a sigil, and nothing else has."""

    variables_have_sigils = True
    imports_are_rooted = True
    constructor = "new"

    def means_local(self, source: Source, code: bytes, start: int, end: int, local: Local) -> bool:
        return code.endswith(_SIGIL, 0, start)

    def fitting(self, found: Sequence[Located], code: bytes, start: int, end: int) -> Sequence[Located]:
        is_variable = code.endswith(_SIGIL, 0, start)
        return [one for one in found if (one.decl.kind in _DATA_KINDS) == is_variable]


class Php(_WithSigils):
    self_names = (SIGIL + "this", "self", "static")
    super_name = "parent"
    label = _BEFORE_COLON

    def fitting(self, found: Sequence[Located], code: bytes, start: int, end: int) -> Sequence[Located]:
        is_called = _CALLED.match(code, end) is not None
        if code[max(start - 80, 0) : start].rstrip().endswith((b".", b"::")):
            return [
                one
                for one in found
                if one.decl.kind not in ("field", "method") or (one.decl.kind == "method") == is_called
            ]
        found = super().fitting(found, code, start, end)
        return [one for one in found if one.decl.kind not in ("field", "method")]

    def is_shared(self, located: Located, source: Source) -> bool:
        return located.decl.kind != "variable"


class Perl(_WithSigils):
    self_names = (SIGIL + "self", SIGIL + "class", "__PACKAGE__")
    super_name = "SUPER"
    modules_are_types = True
    keywords = frozenset(
        re.findall(
            r"\w+",
            """binmode bless chomp close defined delete die each eval exists grep index join keys lc length
            local map open pop pos print printf push read ref require return reverse shift sort splice split
            sprintf substr time uc undef unlink unshift values wait warn write""",
        )
    )

    _KEY = re.compile(rb"\s*=>")
    _INNER_PACKAGE = re.compile(rb"::(?:[A-Z]\w*[a-z]\w*\b(?!\s*\()|\w+::)")

    def fitting(self, found: Sequence[Located], code: bytes, start: int, end: int) -> Sequence[Located]:
        """A word that is a key of a hash is a string, and `Kit::Pool` is no part of a package `Kit`."""
        if self._INNER_PACKAGE.match(code, end):
            return []
        is_key = self._KEY.match(code, end) or code[start - 1 : start] + code[end : end + 1] == b"{}"
        if is_key and not code.endswith((_SIGIL, b"."), 0, start):
            return []
        has_sigil = re.search(rb"#(?:\w+::)+\Z", code[max(start - 80, 0) : start])
        return (
            super().fitting(found, code, start, end)
            if not has_sigil
            else [one for one in found if one.decl.kind in _DATA_KINDS]
        )

    def is_shared(self, located: Located, source: Source) -> bool:
        """Each script has a top level of its own."""
        return bool(located.decl.container) or located.decl.kind == "module"


class Ruby(Spread):
    self_names = ("self",)
    implicit_self = True
    sigil_marks_fields = True
    modules_are_types = True
    methods_are_not_nested = True
    has_extensions = True
    constructor = "new"

    _KEY = re.compile(rb":(?!:)(?![ \t]*[,)}\n])")

    def means_local(self, source: Source, code: bytes, start: int, end: int, local: Local) -> bool:
        is_marked = code.endswith((_SIGIL, _ROOT, b":"), 0, start)
        return not (is_marked or code.startswith(b"(", end) or self._KEY.match(code, end))

    def receiver(self, code: bytes, start: int) -> list[str]:
        if code.endswith(b":", 0, start) and not code.endswith(b"::", 0, start):
            return [expressions.ANYTHING]  # A symbol may name any method.
        return ["self"] if code.endswith(_SIGIL, 0, start) else super().receiver(code, start)

    def fitting(self, found: Sequence[Located], code: bytes, start: int, end: int) -> Sequence[Located]:
        if code.endswith((_SIGIL, _ROOT), 0, start) and not code[start : start + 1].isupper():
            return [one for one in found if one.decl.kind in _DATA_KINDS]
        if self._KEY.match(code, end):
            return []
        is_set = _ASSIGNED.match(code, end) is not None
        callable_ones = [
            one
            for one in found
            if one.decl.kind not in ("variable", "field") or "accessor" in one.decl.specifiers
            if one.decl.kind not in FUNCTION_KINDS or ("setter" in one.decl.specifiers) == is_set
        ]
        return [one for one in callable_ones if one.decl.kind != "field"] or callable_ones

    def is_shared(self, located: Located, source: Source) -> bool:
        """A script's own methods are not another's."""
        return bool(located.decl.container) or located.decl.kind not in FUNCTION_KINDS
