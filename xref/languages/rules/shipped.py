"""Loads the rules that ship with xref."""

import functools
from pathlib import Path

import msgspec

from xref.model.chainrules import ChainRules
from xref.model.facts import MacroRule, PatternRule

_FOLDER = Path(__file__).parent


class HipifyTree(msgspec.Struct, forbid_unknown_fields=True):
    """A project that hipify converts as a whole. Any other is converted as an extension of one."""

    mark: str
    """A file by which its top is known."""
    folders: tuple[str, ...]
    """By which it is known without that."""
    in_place: tuple[str, ...]
    """Further folders, whose files are rewritten and so get no twin."""


class RuleSet(msgspec.Struct, forbid_unknown_fields=True):
    macros: list[MacroRule] = []
    patterns: list[PatternRule] = []
    chain: ChainRules = ChainRules()
    stores: list[str] = []
    """As in calls.toml."""
    hipify_trees: list[HipifyTree] = []
    hipify_additions: list[str] = []
    """Patterns for what hipify adds to the library's names."""


class Launcher(msgspec.Struct, forbid_unknown_fields=True):
    """Which arguments of a launch function give the kernel and its configuration."""

    kernel: int
    config: list[int]


class CallRules(msgspec.Struct, forbid_unknown_fields=True):
    stores: frozenset[str]
    launchers: dict[str, Launcher]


@functools.cache
def shipped_rules() -> RuleSet:
    """The rules for every library in libraries/."""
    rules = RuleSet()
    for path in sorted((_FOLDER / "libraries").glob("*.toml")):
        library = msgspec.toml.decode(path.read_bytes(), type=RuleSet)
        rules.macros += library.macros
        rules.patterns += library.patterns
        rules.stores += library.stores
        rules.hipify_trees += library.hipify_trees
        rules.hipify_additions += library.hipify_additions
        rules.chain = joined(rules.chain, library.chain)
    return rules


def joined(first: ChainRules, second: ChainRules) -> ChainRules:
    lists = zip(msgspec.structs.astuple(first), msgspec.structs.astuple(second), strict=True)
    return ChainRules(*(ours + theirs for ours, theirs in lists))


@functools.cache
def call_rules() -> CallRules:
    return msgspec.toml.decode((_FOLDER / "calls.toml").read_bytes(), type=CallRules)


@functools.cache
def storing_calls() -> frozenset[str]:
    return call_rules().stores.union(shipped_rules().stores)
