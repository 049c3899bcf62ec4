"""Loads the rules that ship with xref."""

import functools
from pathlib import Path

import msgspec

from xref.model.chainrules import ChainRules
from xref.model.facts import MacroRule, PatternRule

_FOLDER = Path(__file__).parent


class RuleSet(msgspec.Struct, forbid_unknown_fields=True):
    macros: list[MacroRule] = []
    patterns: list[PatternRule] = []
    chain: ChainRules = ChainRules()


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
        rules.chain = joined(rules.chain, library.chain)
    return rules


def joined(first: ChainRules, second: ChainRules) -> ChainRules:
    lists = zip(msgspec.structs.astuple(first), msgspec.structs.astuple(second), strict=True)
    return ChainRules(*(ours + theirs for ours, theirs in lists))


@functools.cache
def call_rules() -> CallRules:
    return msgspec.toml.decode((_FOLDER / "calls.toml").read_bytes(), type=CallRules)
