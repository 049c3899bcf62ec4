"""Names that an invocation of a macro defines, declares or registers."""

import functools
import re
from collections.abc import Iterator, Sequence

from xref.languages import brackets
from xref.languages.brackets import Span
from xref.languages.rules.common import FIELD, LONGEST_NAME, compile_re2, fill, set_positions
from xref.languages.rules.shipped import shipped_rules
from xref.model.facts import Decl, MacroRule, NamespaceRule, SyntaxSettings

# An argument that can be a name: a word, qualified or not, or a string that holds one.
_NAME = re.compile(rb'"?((?:\w+::)*)((?!\d)[\w\x80-\xff]+)(?:[.(][^"]*"|")?')
_MAYBE_NAME = re.compile(r'"?([\w:]{1,512})"?')
_LINE_END = re.compile(rb"\n(?<!\\\n)")
_OPERAND_BEFORE = (b".", b"->", b"=", b"(", b",", b"!", b"&&", b"||", b"return")


class _Table:
    """The shipped rules and one tree's own."""

    def __init__(self, own: tuple[MacroRule, ...]) -> None:
        self._layers = [_by_macro(own), _by_macro(shipped_rules().macros)]
        self.rules_for = functools.lru_cache(maxsize=4096)(self._rules_for)

    def _rules_for(self, macro: str) -> Sequence[MacroRule]:
        """The tree's own rules replace shipped ones, and a rule by exact name replaces wildcards."""
        for layer in self._layers:
            if macro in layer:
                return layer[macro]
        return next((rules for wildcard, rules in self._wildcards if wildcard.fullmatch(macro.encode())), ())

    @functools.cached_property
    def _wildcards(self) -> list[tuple["re.Pattern[bytes]", list[MacroRule]]]:
        entries = (entry for layer in self._layers for entry in layer.items())
        return [(compile_re2(_as_pattern(macro)), rules) for macro, rules in entries if "*" in macro]

    @functools.cached_property
    def invocation(self) -> "re.Pattern[bytes]":
        """One automaton for all the macros, which reads a file much faster than a lexer could."""
        names = "|".join(_as_pattern(macro) for layer in self._layers for macro in layer)
        pattern: re.Pattern[bytes] = compile_re2(rf"\b(?:{names})\s*\(")
        return pattern


def _by_macro(rules: Sequence[MacroRule]) -> dict[str, list[MacroRule]]:
    grouped: dict[str, list[MacroRule]] = {}
    for rule in rules:
        grouped.setdefault(rule.macro, []).append(rule)
    return grouped


def _as_pattern(macro: str) -> str:
    return r"\w*".join(map(re.escape, macro.split("*")))


_table = functools.lru_cache(maxsize=8)(_Table)


def macro_rules(macro_name: str, settings: SyntaxSettings) -> Sequence[MacroRule]:
    """The rules for one macro; none for most."""
    return _table(settings.macros).rules_for(macro_name)


def describes(macro_name: str, settings: SyntaxSettings) -> bool:
    """Whether a rule tells what this macro does. It is then never expanded."""
    return bool(macro_rules(macro_name, settings)) or any(
        macro_name in (rule.macro, rule.end) for rule in settings.namespaces
    )


def namespace_name(rule: NamespaceRule, argument: bytes) -> str:
    """The namespace that a ruled macro opens; empty if it needs an argument that is no name."""
    word = _MAYBE_NAME.fullmatch(argument.decode(errors="replace"))
    return fill(rule.name, {"0": word[1] if word else ""})


def macro_decls(text: bytes, masked: bytes, settings: SyntaxSettings) -> list[Decl]:
    """What the invocations of ruled macros introduce, in file order and with empty containers.

    Each extends from the macro's name to just past its closing bracket. Invocations in the body of another
    macro are left out, since their arguments are mostly that macro's parameters.
    """
    table = _table(settings.macros)
    decls: list[Decl] = []
    for start, opening, given in brackets.calls(masked, _outside_directives(table, masked)):
        macro = masked[start:opening].rstrip().decode()
        rules = table.rules_for(macro)
        decls.extend(filter(None, (_decl(rule, macro, start, given, text, masked) for rule in rules)))
    return set_positions(decls, text)


def _outside_directives(table: _Table, masked: bytes) -> Iterator[Span]:
    """Where each invocation starts, and where its bracket opens."""
    previous, in_directive = None, False
    for found in table.invocation.finditer(masked):
        start, end = found.span()
        if previous is None or _LINE_END.search(masked, previous, start):
            in_directive = brackets.in_directive(masked, start)
        previous = start
        if not in_directive:
            yield start, end - 1


def _decl(
    rule: MacroRule, macro: str, start: int, given: list[Span], text: bytes, masked: bytes
) -> Decl | None:
    if rule.argument >= len(given):
        return None
    if rule.role != "register" and masked.endswith(
        _OPERAND_BEFORE, 0, brackets.skip_space_back(masked, start)
    ):
        return None
    first, last = _trimmed(masked, given[rule.argument])
    if written := _NAME.fullmatch(text, first, last):
        name, offset = written[2].decode(errors="replace"), written.start(2)
    elif rule.name and text[first : first + 1].isdigit():
        name, offset = "", first
    else:
        return None
    if rule.name:
        name = fill(rule.name, _fields(rule.name, macro, given, text, masked))
    if not 0 < len(name) <= LONGEST_NAME:
        return None
    end = given[-1][1] + 1
    decl = Decl(name, rule.kind, 0, 0, 0, offset, start, end, end, role=rule.role)
    if rule.target is not None and rule.target < len(given):
        decl.target = _implementation(masked, given[rule.target])
    if brackets.word_before(masked, start) == b"static":
        decl.specifiers = ("static", "internal")
    return decl


def _trimmed(masked: bytes, span: Span) -> Span:
    return brackets.skip_space(masked, span[0]), brackets.skip_space_back(masked, span[1])


def _fields(template: str, macro: str, given: list[Span], text: bytes, masked: bytes) -> dict[str, str]:
    fields = {"macro": macro}
    for field in FIELD.findall(template):
        if field.isdecimal() and int(field) < len(given):
            first, last = _trimmed(masked, given[int(field)])
            if word := _MAYBE_NAME.fullmatch(text[first:last].decode(errors="replace")):
                fields[field] = word[1]
    return fields


def _implementation(masked: bytes, span: Span) -> str:
    """The function or class that an argument names, with its qualifier unless that is a template."""
    named = brackets.named_function(masked, *span)
    if named is None:
        return ""
    qualifier, (start, end) = named
    written = masked[start if b"<" in masked[qualifier:start] else qualifier : end]
    return b"".join(written.split()).decode(errors="replace")
