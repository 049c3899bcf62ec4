"""Which declarations of one name are one symbol."""

import functools
import re
from collections.abc import Hashable, Iterable, Sequence

from xref.languages.binding import LINKED_KINDS, is_header
from xref.languages.cfamily.meaning.standard import ALIASES
from xref.languages.cfamily.trees import nodes
from xref.languages.cfamily.trees.fragments import arguments_tree, type_tree
from xref.model.facts import FUNCTION_KINDS, Decl, Located, TemplateParameter

TAG_KINDS = frozenset({"class", "struct", "union", "enum"})
_find_bracketed = re.compile(r"\(.*\)").findall
_is_constrained = re.compile(r"(?i)enable_?if|requires|sfinae|decltype").search

Symbol = list[Located]
"""The declarations and definitions of one symbol."""


def is_type(decl: Decl) -> bool:
    return decl.kind in TAG_KINDS or decl.kind == "typedef"


def is_tag(decl: Decl) -> bool:
    return decl.kind in TAG_KINDS


def is_constructor(decl: Decl) -> bool:
    return decl.kind in FUNCTION_KINDS and decl.container.rpartition("::")[2] == decl.name and not decl.type


def is_definition(located: Located) -> bool:
    return located.decl.role == "definition"


def is_special(decl: Decl) -> bool:
    return "specialization" in decl.specifiers


def constraints_of(decl: Decl) -> Sequence[str]:
    """The types in a template's head by which substitution may fail on purpose."""
    return _constraints(decl.type, decl.template_params) if decl.template_params else ()


@functools.lru_cache(maxsize=8192)
def _constraints(result: str, parameters: tuple[TemplateParameter, ...]) -> Sequence[str]:
    written = [result, *(text for one in parameters for text in (one.type, one.default))]
    return [text for text in written if _is_constrained(text)]


def _shape(node: nodes.Node, names: tuple[str, ...]) -> Hashable:
    """What is the same in every spelling of a type, typedefs aside. `names` are template parameters."""
    if isinstance(node, nodes.Name):
        last = node.words[-1]
        name = names.index(last.text) if last.text in names else ALIASES.get(last.text, last.text)
        inside = [_shape(one, names) for word in node.words for one in word.arguments or ()]
        return (name, *inside) if inside else name
    if isinstance(node, nodes.Derived):
        return _shape(node.base, names), node.const, node.pointers, node.reference
    if isinstance(node, nodes.PackExpansion):
        return _shape(node.pattern, names), ...
    if isinstance(node, nodes.Builtin):
        return ALIASES.get(node.name, node.name)
    if isinstance(node, nodes.Operation):
        return node.symbol, *(_shape(one, names) for one in node.operands)
    return node.value if isinstance(node, nodes.Literal) else type(node).__name__


@functools.lru_cache(maxsize=16384)
def _parameter_shape(text: str, names: tuple[str, ...]) -> Hashable:
    node = type_tree(text)
    return _shape(node.base if isinstance(node, nodes.Derived) and node.const else node, names)


def _constraint_shape(text: str, names: tuple[str, ...]) -> Hashable:
    """A shape tells nothing of what stands in brackets, as the condition that a macro takes does."""
    return _parameter_shape(text, names), *_find_bracketed(text.replace(" ", ""))


def _names_of(decl: Decl) -> tuple[str, ...]:
    return tuple([parameter.name for parameter in decl.template_params])


def pattern_shape(decl: Decl) -> Hashable:
    names = _names_of(decl)
    return tuple(_shape(one, names) for one in arguments_tree(decl.pattern)) if decl.pattern else None


def signature_of(located: Located) -> tuple[Hashable, ...]:
    """The qualifiers come first: unlike the rest, they are written alike in declaration and definition."""
    decl = located.decl
    qualifiers = frozenset(decl.specifiers) & {"const", "&", "&&"} if decl.container else frozenset()
    names = _names_of(decl)
    kinds = tuple([(one.type in ("typename", "template"), one.is_pack) for one in decl.template_params])
    return qualifiers, kinds, *[_parameter_shape(text, names) for text in decl.params or ()]


def symbols_among(found: Iterable[Located]) -> list[Symbol]:
    """Groups declarations of one name. Like-named symbols of different files stay together."""
    found = list(found)
    if len(found) < 2:
        return [found] if found else []
    groups: dict[Hashable, Symbol] = {}
    for located in found:
        decl = located.decl
        key: Hashable
        if decl.kind in FUNCTION_KINDS:
            constraints = [_constraint_shape(text, _names_of(decl)) for text in constraints_of(decl)]
            key = signature_of(located), pattern_shape(decl), is_special(decl) and decl.type, *constraints
        elif decl.kind in TAG_KINDS:
            key = "tag", pattern_shape(decl)
        else:
            key = "value" if decl.kind in LINKED_KINDS else decl.kind, pattern_shape(decl)
        groups.setdefault((decl.container, decl.shown_container, key), []).append(located)
    symbols = [part for symbol in groups.values() for part in _by_execution_space(symbol)]
    return _paired(symbols) if len(symbols) > 1 else symbols


def runs_on_device(specifiers: tuple[str, ...]) -> bool | None:
    """None unless a declaration plainly names one side."""
    device, host = "__device__" in specifiers or "__global__" in specifiers, "__host__" in specifiers
    return device if device != host else None


def _by_execution_space(symbol: Symbol) -> list[Symbol]:
    if len(symbol) < 2 or not any(runs_on_device(one.decl.specifiers) is False for one in symbol):
        return [symbol]
    on_device = [one for one in symbol if runs_on_device(one.decl.specifiers)]
    return (
        [[one for one in symbol if not runs_on_device(one.decl.specifiers)], on_device]
        if on_device
        else [symbol]
    )


def _paired(symbols: list[Symbol]) -> list[Symbol]:
    """Joins functions whose declaration and definition spell their parameters differently."""
    families: dict[tuple[str, bool], list[Symbol]] = {}
    kept: list[Symbol] = []
    for symbol in symbols:
        decl = symbol[0].decl
        if decl.kind in FUNCTION_KINDS and not is_special(decl):
            families.setdefault((decl.container, bool(decl.shown_container)), []).append(symbol)
        else:
            kept.append(symbol)
    for family in families.values():
        together = [located for symbol in family for located in symbol]
        is_c = all(one.language == "c" or is_header(one.path) for one in together)
        has_no_overloads = is_c and not all(is_header(one.path) for one in together)
        kept += [together] if has_no_overloads else _paired_overloads(family)
    return kept


def _paired_overloads(family: list[Symbol]) -> list[Symbol]:
    loose: dict[Hashable, list[Symbol]] = {}
    paired = []
    for symbol in family:
        if all(map(_may_be_declared_elsewhere, symbol)):
            loose.setdefault(_outline(symbol[0]), []).append(symbol)
        else:
            paired.append(symbol)
    for symbol in paired:
        if not any(is_definition(one) or {"pure", "deleted"} & set(one.decl.specifiers) for one in symbol):
            candidates = loose.get(_outline(symbol[0]), [])
            if (partner := _likest(symbol[0], candidates[:_MOST_PARTNERS])) is not None:
                symbol.extend(candidates.pop(partner))
    rest = [symbol for alike in loose.values() for symbol in alike]
    return sorted(paired + rest, key=lambda symbol: (symbol[0].key, symbol[0].decl.offset))


_MOST_PARTNERS = 24


def _outline(located: Located) -> Hashable:
    signature = signature_of(located)
    return signature[0], len(signature[1]), len(signature)  # type: ignore[arg-type]


def _may_be_declared_elsewhere(located: Located) -> bool:
    decl = located.decl
    is_free_template = decl.kind == "function" and bool(decl.template_params)
    is_apart = "qualified" in decl.specifiers or (decl.kind == "function" and not is_header(located.path))
    return is_definition(located) and (is_apart or is_free_template)


def _likest(declaration: Located, candidates: list[Symbol]) -> int | None:
    wanted = signature_of(declaration)

    def likeness(position: int) -> int:
        other = candidates[position][0]
        alike = sum(ours == theirs for ours, theirs in zip(wanted, signature_of(other), strict=True))
        if "qualified" in other.decl.specifiers:
            return alike + 4 * (other.decl.shown_container == declaration.decl.shown_container)
        if "internal" in other.decl.specifiers and other.path != declaration.path:
            return 0
        return alike if _names_of(other.decl) == _names_of(declaration.decl) else 0

    best = max(range(len(candidates)), key=likeness, default=None)
    return best if best is not None and likeness(best) else None
