"""The rules for the way from Python to a kernel, ready to be matched."""

import functools
import re
from collections.abc import Callable, Iterable
from fnmatch import translate

from xref.languages.rules.common import fill
from xref.languages.rules.patterns import choices, path_pattern, text_pattern
from xref.languages.rules.shipped import joined, shipped_rules
from xref.model.chainrules import ChainRules, OperatorTable

_WORD = re.compile(r"[A-Z]+\d*(?![a-z])|[A-Z]?[a-z]+\d*")
_REMEMBERED = 20_000


def _matcher(globs: Iterable[str]) -> Callable[[str], bool]:
    pattern = re.compile("|".join(translate(one) for glob in globs for one in choices(glob)) or "(?!)")
    return functools.lru_cache(_REMEMBERED)(lambda name: pattern.match(name) is not None)


def _path_matcher(globs: Iterable[str]) -> Callable[[str], bool]:
    patterns = list(map(path_pattern, globs))
    return functools.lru_cache(_REMEMBERED)(lambda path: any(one.match("/" + path) for one in patterns))


def first_group(pattern: str, text: bytes) -> str | None:
    """None unless a rule's pattern is found; empty if it has no group."""
    found = text_pattern(pattern).search(text) if pattern else None
    if found is None:
        return None
    return (found[1] or b"").decode(errors="replace") if found.groups() else ""


class Table:
    def __init__(self, rule: OperatorTable) -> None:
        self.rule = rule
        self.holds = _path_matcher([rule.path])
        self.is_module = _matcher(rule.modules)
        self.is_qualifier = _matcher(rule.qualifiers)

    def is_other_data(self, *labels: str) -> bool:
        label = " ".join(labels).lower()
        return any(word in label for word in self.rule.other_data)

    def python_name(self, name: str, entry: bytes) -> str:
        for rule in self.rule.python_names:
            if (group := first_group(rule.when, entry) if rule.when else "") is not None:
                return fill(rule.name, {"0": name, "1": group})
        return name


class Rulebook:
    """A tree's own rules, and then the shipped ones."""

    def __init__(self, own: ChainRules) -> None:
        self.rules = rules = joined(own, shipped_rules().chain)
        self.tables = list(map(Table, rules.tables))
        self.is_quiet = _matcher(rules.quiet)
        self.is_quiet_path = _path_matcher(rules.quiet_paths)
        self.is_library = _matcher(rules.libraries)
        self.is_operator_library = _matcher(rules.operator_libraries)

    def table_of(self, path: str) -> Table | None:
        return next((table for table in self.tables if table.holds(path)), None)

    def is_for_gpu(self, *labels: str) -> bool | None:
        """What the first label that names a device says, as `SparseCUDA` or `src/cpu/sum.cpp` do."""
        for label in labels:
            words = {word.lower() for word in _WORD.findall(label)}
            if not words.isdisjoint(self.rules.gpus):
                return True
            if not words.isdisjoint(self.rules.other_devices):
                return False
        return None

    def module_symbols(self, module: str) -> list[str]:
        """The names of the symbols that would define an extension module."""
        return [fill(template, {"0": module}) for template in self.rules.native_modules]

    def operator_namespace(self, qualifier: str) -> str | None:
        """For `torch.ops.vision`, `vision`."""
        root, _, namespace = qualifier.rpartition(".")
        return namespace if root in self.rules.operator_roots else None


rulebook = functools.lru_cache(maxsize=8)(Rulebook)
