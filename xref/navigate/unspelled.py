"""Finds the uses of operators, constructors and destructors, which the index cannot find by their name.

Such a use needs an object of the function's class, and that comes from some name whose declaration mentions
the class. So the code that is read is that which spells one of those names, the leads.
"""

import re
from collections.abc import Iterator, Sequence

from xref.budget import Budget
from xref.facts import FUNCTION_KINDS, TYPE_KINDS, Decl, Located
from xref.languages.binding import Binding, is_header
from xref.languages.cfamily.meaning.symbols import is_constructor
from xref.languages.cfamily.trees.units import units_of
from xref.languages.cfamily.trees.words import KEYWORDS
from xref.languages.source import NAME, Source
from xref.navigate.navigator import Navigator
from xref.navigate.nearness import is_under
from xref.navigate.workspace import family_of
from xref.store.filters import Field
from xref.store.snapshot import key_in
from xref.store.terms import has

_find_words = re.compile(r"[A-Za-z_]\w*").findall


def is_run_unspelled(located: Located) -> bool:
    decl = located.decl
    is_special = re.match(r"operator\b|~", decl.name) is not None or is_constructor(decl)
    return is_special and decl.kind in FUNCTION_KINDS and family_of(located.language) == "c"


def unspelled_uses(
    navigator: Navigator, budget: Budget, functions: Sequence[Located], within: str
) -> Iterator[tuple[Source, int, Binding]]:
    """Each place that runs some function which is named like these, with what it runs."""
    workspace, name = navigator.workspace, functions[0].decl.name
    snapshot = workspace.snapshot
    types, leads = _leads(navigator, budget, functions)
    spelled = [lead for lead in sorted(leads) if lead.isidentifier()]
    keys = [one.key for one in functions] + (snapshot.keys(has(Field.CODE, *types)) if types else [])
    keys += snapshot.keys(has(Field.CODE, *spelled)) if spelled else []
    symbol = b"delete" if name[0] == "~" else name.removeprefix("operator").strip('" ').encode()[:1]
    token = re.compile(re.escape(symbol)) if name.startswith(("operator", "~")) else None
    buffer = workspace.buffer
    sources: Iterator[Source] = (
        source
        for key in dict.fromkeys(keys)
        for record in snapshot.files(key_in([key]))
        if family_of(record.language) == "c" and is_under(record.path, within) and not budget.spent()
        if buffer is None or record.path != buffer.path
        for source in workspace.sources_with(record, "", token)
    )
    for source in (*([buffer] if buffer and is_under(buffer.path, within) else []),), sources:
        for one in source:
            yield from _in_file(navigator, budget, one, name, types, leads)


def _in_file(
    navigator: Navigator, budget: Budget, source: Source, name: str, types: set[str], leads: set[str]
) -> Iterator[tuple[Source, int, Binding]]:
    types, leads = set(types), set(leads)
    _add_leads([*source.facts.decls, *(local.decl for local in source.parsed.locals)], name, types, leads)
    present = {lead.encode() for lead in leads} & source.facts.code_names
    spots = [word.start() for word in NAME.finditer(source.masked) if word[0] in present]
    # Within the class itself, `*this` spells no lead.
    members = (one for one in source.facts.decls if one.kind in FUNCTION_KINDS and one.role == "definition")
    spots += [one.offset for one in members if one.container.rpartition("::")[2] in types]
    units, read_to = units_of(source), -1
    for spot in sorted(spots):
        if spot < read_to:
            continue
        if budget.spent():
            return
        unit = units.at(spot)
        read_to = unit.end if unit.decl is None or not units.has_inner(unit) else -1
        found = navigator.cfamily.implied(source, unit, name, leads)
        yield from ((source, at, binding) for at, binding in sorted(found, key=lambda use: use[0]))


def _leads(navigator: Navigator, budget: Budget, functions: Sequence[Located]) -> tuple[set[str], set[str]]:
    """The names of the functions' classes, their typedefs and subclasses; and those with all other leads."""
    snapshot, name = navigator.workspace.snapshot, functions[0].decl.name
    types: set[str] = set()
    for function in functions:
        decl = function.decl
        if decl.kind == "method":
            types.add(decl.container.rpartition("::")[2])
        else:
            parameters = {parameter.name for parameter in decl.template_params}
            named = {word for text in decl.params or () for word in _find_words(text.partition("<")[0])[-1:]}
            own = {word for word in named - parameters - KEYWORDS if navigator.workspace.symbols(word, major=True)}
            types |= own or named - parameters - KEYWORDS
    leads = types | ({name.removeprefix('operator""')} if name.startswith('operator""') else set())
    searched: set[str] = set()
    while (waiting := types - searched) and not budget.spent():
        searched |= waiting
        keys = snapshot.keys(has(Field.CODE, *waiting))
        for record in snapshot.files(key_in(keys)) if keys else ():
            if is_header(record.path) and family_of(record.language) == "c" and not budget.spent():
                _add_leads(snapshot.decls(record.key), name, types, leads)
    return types, leads


def _add_leads(decls: list[Decl], function: str, types: set[str], leads: set[str]) -> None:
    is_made = not function.startswith(("operator", "~"))
    for decl in decls:
        if decl.kind in TYPE_KINDS or decl.role == "alias":
            heads = [decl.type, decl.target, *decl.bases]
            # A typedef in a class is reached through that class, and its name is all too common.
            is_nested = decl.kind == "typedef" and decl.name in ("type", "Type", "value_type")
            if any(word in types for text in heads for word in _find_words(text.partition("<")[0])[-1:]):
                leads.add(decl.name)
                types.update(() if is_nested or decl.name == "*" else [decl.name])
                continue
        texts = (decl.type, *(decl.params or ())) if is_made else (decl.type, *decl.bases)
        if any(not types.isdisjoint(_find_words(text)) for text in texts):
            leads.add(decl.name)
