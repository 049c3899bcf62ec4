"""What a name such as `torch.lerp` means, and where the way from a target starts."""

import re

from xref.languages.binding import Binding, distinct
from xref.model.facts import FUNCTION_KINDS, TYPE_KINDS, Located
from xref.model.languages import family_of, has_grammar
from xref.navigate.chain.callees import has_body, has_initialiser
from xref.navigate.chain.graph import Chains
from xref.navigate.chain.registry import Registry
from xref.navigate.chain.steps import Node, Slot, identity
from xref.navigate.navigator import Subject
from xref.navigate.scripting import python_import
from xref.navigate.workspace import Workspace

_DOTTED = re.compile(r"\w+(?:\.\w+)+")


def python_name(workspace: Workspace, written: str) -> Subject | None:
    """What a dotted name means to a Python user: what importing it gives, or else the operator or the bound
    function. None if it is no such name."""
    if not _DOTTED.fullmatch(written):
        return None
    qualifier, _, name = written.rpartition(".")
    binding = python_import(workspace, written)
    defined = [one for one in binding.found if not one.path.endswith((".pyi", ".pyi.in")) and one.decl.end]
    if defined and not Registry(workspace).rules.operator_namespace(qualifier):
        # The last of several is the one that stays, as after the stubs of overloads.
        defined.sort(key=lambda one: one.decl.offset - one.decl.end)
        return Subject(defined[0].decl.name, Binding(defined, True), qualifier=qualifier.replace(".", "::"))
    found = _native(workspace, qualifier, name)
    if not found and qualifier.count(".") >= 1:  # The last name may be that of an overload.
        outer, _, operator = qualifier.rpartition(".")
        found = _native(workspace, outer, operator, only_operators=True)
    return Subject(found[0].decl.name, Binding(found, True)) if found else None


def _native(workspace: Workspace, qualifier: str, name: str, only_operators: bool = False) -> list[Located]:
    registry = Registry(workspace)
    operator = registry.operator(name)
    namespace = registry.rules.operator_namespace(qualifier)
    if operator and (
        operator[1].rule.namespace == (namespace or qualifier)
        or (not only_operators and not namespace and operator[1].is_module(qualifier))
    ):
        return [entry.located for entry in registry.entries(operator[0])]
    settings = ((one, registry.setting(one)) for one in registry.registrations(name))
    if namespace:
        return [one for one, setting in settings if setting.namespace == namespace]
    module = qualifier.rpartition(".")[2]
    if only_operators or not any(map(workspace.symbols, registry.rules.module_symbols(module))):
        return []
    return [one for one, setting in settings if setting.module in ("", module) and not setting.namespace]


def starts_of(graph: Chains, subject: Subject) -> list[tuple[Node, bool]]:
    """The nodes that a target stands for, and whether each is sure to be meant."""
    registry, found = graph.registry, list(subject.binding.found)
    is_bare = not subject.language and not subject.binding.certain and not subject.qualifier
    entries = [one for one in found if one.decl.is_symbol and not has_grammar(family_of(one.language))]
    if subject.qualifier and not entries and not any(map(has_body, found)):
        registered = [(one, registry.setting(one)) for one in registry.registrations(subject.name)]
        found = [one for one, setting in registered if setting.namespace == subject.qualifier] or found
    if entries and (is_bare or entries[0] is found[0]):  # An operator goes before its namesakes.
        found = entries
    elif not subject.binding.certain and (subject.language or any(map(has_body, found))):
        same = [one for one in found if (one.decl.role == "register") == (found[0].decl.role == "register")]
        found = [one for one in same if family_of(one.language) == family_of(found[0].language)]
    nodes: list[Node] = []
    for one in found:
        decl = one.decl
        is_stub = (
            decl.kind in ("variable", "operator")
            and one.language != "python"
            and registry.registrations(decl.name)
        )
        if one in entries or (decl.role == "register" and has_grammar(family_of(one.language))):
            nodes.append(registry.slot_at(one))
        elif is_stub:
            nodes.append(Slot(decl.name, decl.name))
        elif (
            has_body(one)
            or (decl.kind in TYPE_KINDS and decl.role == "definition" and decl.head_end < decl.end)
            or decl.kind in ("variable", "field")
            and has_initialiser(one)
        ):
            nodes.append(one)
    functions = [
        one for one in found if one.decl.kind in FUNCTION_KINDS and one.decl.is_symbol and one not in entries
    ]
    if functions and family_of(functions[0].language) == "c":
        nodes += distinct(
            [*graph.callees.bodies(functions[0], functions), *graph.callees.overrides(functions)]
        )
    if not nodes and (operator := registry.operator(subject.name, with_suffixes=True)):
        nodes.append(operator[0])
    elif not nodes and (slot := registry.named(subject.name, "")):
        nodes.append(slot)
    nodes = list({identity(node): node for node in nodes}.values())
    return [(node, subject.binding.certain or len(nodes) == 1) for node in nodes]
