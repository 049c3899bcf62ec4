"""Checks of the rules in xref.toml that their fields' types cannot make."""

from collections.abc import Sequence

import re2

from xref.errors import BadInput
from xref.languages.rules.common import FIELD
from xref.languages.rules.patterns import group_numbers, text_pattern
from xref.model.chainrules import ChainRules
from xref.model.facts import MacroRule, NamespaceRule, PatternRule

MOST_RULES = 2000


def validate_rules(
    macros: Sequence[MacroRule], patterns: Sequence[PatternRule], namespaces: Sequence[NamespaceRule] = ()
) -> None:
    """Raises `BadInput`, naming the first faulty rule and its mend."""
    if len(macros) + len(patterns) + len(namespaces) > MOST_RULES:
        raise BadInput(f"there are more than {MOST_RULES} rules; cover families of macros with * instead")
    for number, macro in enumerate(macros, 1):
        if fault := _macro_fault(macro):
            raise BadInput(f"macro rule {number} ({macro.macro[:60]!r}): {fault}")
    for number, pattern in enumerate(patterns, 1):
        if fault := _pattern_fault(pattern):
            raise BadInput(f"pattern rule {number} ({pattern.path[:60]!r}): {fault}")


def validate_chain(rules: ChainRules) -> None:
    """Raises `BadInput` for the first faulty rule of the table `chain`."""
    if sum(len(getattr(rules, key)) for key in rules.__struct_fields__) > MOST_RULES:
        raise BadInput(f"chain has more than {MOST_RULES} rules; cover families of names with * instead")
    for template in rules.native_modules:
        if FIELD.findall(template) != ["0"]:
            raise BadInput(f"chain.native_modules: {template[:60]!r} must hold {{0}} for the module's name")
    for number, table in enumerate(rules.tables, 1):
        conditions = [rule.when for rule in table.python_names] + [rule.when for rule in table.generated]
        faults = [
            _regex_fault(pattern)
            for pattern in (table.delegate, table.implicit, table.prologue_name, *conditions)
        ]
        if table.delegate and not any(faults) and not text_pattern(table.delegate).groups:
            faults.append("delegate needs a group around the operator's name")
        if any(not {"0", "1"}.issuperset(FIELD.findall(rule.name)) for rule in table.python_names):
            faults.append("python_names may use only the fields {0} and {1}")
        if fault := next(filter(None, faults), None):
            raise BadInput(f"chain table {number} ({table.path[:60]!r}): {fault}")


def _macro_fault(rule: MacroRule) -> str | None:
    if rule.target is not None and rule.role != "register":
        return 'target needs role = "register"'
    for field in FIELD.findall(rule.name):
        if field != "macro" and not field.isdecimal():
            return f"name has the unknown field {{{field}}}; use {{0}}, {{1}}, ... or {{macro}}"
    return None


def _regex_fault(pattern: str) -> str | None:
    try:
        text_pattern(pattern)
    except re2.error as error:
        reason = error.args[0].decode(errors="replace") if isinstance(error.args[0], bytes) else str(error)
        return f"the pattern is not valid RE2 ({reason[:120]!r}), which has no look-around or back-references"
    return None


def _pattern_fault(rule: PatternRule) -> str | None:
    if fault := _regex_fault(rule.pattern):
        return fault
    pattern = text_pattern(rule.pattern)
    groups = group_numbers(pattern)
    if "name" not in groups and not (rule.role == "register" and "target" in groups):
        return "the pattern needs a group (?P<name>...)"
    if pattern.search(b""):
        return "the pattern matches empty text; make it require the name"
    for field in FIELD.findall(rule.name):
        if field not in groups:
            return f"name has the field {{{field}}}, but the pattern has no group (?P<{field}>...)"
    return None
