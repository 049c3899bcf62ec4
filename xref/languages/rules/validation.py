"""Checks the rules in xref.toml before any file is read with them."""

import re
from collections.abc import Sequence

from xref.errors import BadInput
from xref.languages.rules.common import FIELD
from xref.languages.rules.patterns import group_numbers, text_pattern
from xref.model.chainrules import ChainRules
from xref.model.facts import MacroRule, NamespaceRule, PatternRule

MOST_RULES = 2000
LONGEST_PATTERN = 2000
_ROLES = ("definition", "declaration", "register")


def validate_rules(
    macros: Sequence[MacroRule], patterns: Sequence[PatternRule], namespaces: Sequence[NamespaceRule] = ()
) -> None:
    """Raises `BadInput`, naming the first faulty rule and its mend."""
    if len(macros) + len(patterns) + len(namespaces) > MOST_RULES:
        raise BadInput(f"there are more than {MOST_RULES} rules; cover families of macros with * instead")
    for number, macro in enumerate(macros, 1):
        if fault := _common_fault(macro) or _macro_fault(macro):
            raise BadInput(f"macro rule {number} ({macro.macro[:60]!r}): {fault}")
    for number, pattern in enumerate(patterns, 1):
        if fault := _common_fault(pattern) or _pattern_fault(pattern):
            raise BadInput(f"pattern rule {number} ({pattern.path[:60]!r}): {fault}")
    for number, namespace in enumerate(namespaces, 1):
        if fault := _namespace_fault(namespace):
            raise BadInput(f"namespace rule {number} ({namespace.macro[:60]!r}): {fault}")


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
        if not table.path:
            faults.append("path must be a glob, such as ops.yaml")
        if table.delegate and not any(faults) and not text_pattern(table.delegate).groups:
            faults.append("delegate needs a group around the operator's name")
        if any(not {"0", "1"}.issuperset(FIELD.findall(rule.name)) for rule in table.python_names):
            faults.append("python_names may use only the fields {0} and {1}")
        if fault := next(filter(None, faults), None):
            raise BadInput(f"chain table {number} ({table.path[:60]!r}): {fault}")


def _common_fault(rule: MacroRule | PatternRule) -> str | None:
    if rule.role not in _ROLES:
        return f"the role {rule.role[:60]!r} is unknown; use {', '.join(_ROLES)}"
    if not re.fullmatch(r"[a-z_]{1,40}", rule.kind):
        return "kind must be one lower-case word, such as function or variable"
    if not rule.name.isprintable() or len(rule.name) > 200 or re.search(r"[{}]", FIELD.sub("", rule.name)):
        return "name must be one short line, with braces only around fields"
    return None


def _macro_fault(rule: MacroRule) -> str | None:
    if not re.fullmatch(r"[\w*]{1,200}", rule.macro, re.ASCII) or not rule.macro.strip("*"):
        return "macro must be a macro's name, in which * may stand for a part"
    if rule.argument < 0 or (rule.target or 0) < 0:
        return "arguments count from 0"
    if rule.target is not None and rule.role != "register":
        return 'target needs role = "register"'
    for field in FIELD.findall(rule.name):
        if field != "macro" and not field.isdecimal():
            return f"name has the unknown field {{{field}}}; use {{0}}, {{1}}, ... or {{macro}}"
    return None


def _namespace_fault(rule: NamespaceRule) -> str | None:
    if not all(re.fullmatch(r"\w{1,200}", macro, re.ASCII) for macro in (rule.macro, rule.end)):
        return "macro and end must each be the whole name of a macro"
    if len(rule.name) > 200 or not re.fullmatch(r"\w+(::\w+)*", rule.name.replace("{0}", "a")):
        return "name must be a namespace, such as lib::detail, in which {0} may stand for the argument"
    return None


def _regex_fault(pattern: str) -> str | None:
    import re2

    if len(pattern) > LONGEST_PATTERN:
        return f"the pattern is longer than {LONGEST_PATTERN} characters; split it into several rules"
    try:
        text_pattern(pattern)
    except re2.error as error:
        reason = error.args[0].decode(errors="replace") if isinstance(error.args[0], bytes) else str(error)
        return f"the pattern is not valid RE2 ({reason[:120]!r}), which has no look-around or back-references"
    return None


def _pattern_fault(rule: PatternRule) -> str | None:
    if not 0 < len(rule.path) <= 500:
        return "path must be a glob, such as *.yaml"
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
