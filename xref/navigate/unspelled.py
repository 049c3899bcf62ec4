"""Finds the uses of operators, constructors and destructors, which the index cannot find by their name.

Such a use needs an object of the function's class, and that comes from some name whose declaration mentions
the class. So the code that is read is that which spells one of those names, the leads. That can miss a use,
so the answer says it, and a small tree or file is read whole.
"""

import copy
import functools
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import chain

from xref.budget import Budget
from xref.languages.binding import Binding, is_header, qualified_name
from xref.languages.cfamily.meaning.symbols import is_constructor
from xref.languages.cfamily.trees.units import units_of
from xref.languages.cfamily.trees.words import KEYWORDS
from xref.languages.source import Source
from xref.languages.table import C_FAMILY
from xref.model.facts import FUNCTION_KINDS, TYPE_KINDS, Decl, Located
from xref.navigate.navigator import Navigator
from xref.navigate.nearness import is_under
from xref.navigate.workspace import Workspace, family_of
from xref.store.filters import AllOf, Field, Filter
from xref.store.grams import has_text
from xref.store.records import FileRecord
from xref.store.snapshot import key_in
from xref.store.terms import has, last_name

_READ_WHOLE_BYTES = 64 * 1024
"""As much code as can be resolved in the time for a page."""
_READ_WHOLE_FILES = 500

_match_braced_call = re.compile(rb"\w++[^;{]{0,2000}[(,]\s*+\{").match
_find_aliases = re.compile(rb"\busing\s+(\w+)\s*=[^;]{0,2000};|\btypedef\b[^;{]{0,2000}?(\w+)\s*;").finditer
_find_words = re.compile(r"[A-Za-z_]\w*").findall


def is_run_unspelled(located: Located) -> bool:
    decl = located.decl
    is_special = re.match(r"operator\b|~", decl.name) is not None or is_constructor(decl)
    return is_special and decl.kind in FUNCTION_KINDS and family_of(located.language) == "c"


class _Leads:
    """The names that may lead to a use of some functions."""

    def __init__(self, functions: Sequence[Decl], types: set[str]) -> None:
        self.is_made = is_constructor(functions[0])
        self.is_implicit = self.is_made and not any("explicit" in one.specifiers for one in functions)
        """An argument may turn into the class, where a function takes one."""
        self.needs_braces = self.is_made and not any(one.params and one.required <= 1 for one in functions)
        self.types = set(types)
        """The functions' classes, and other names for them."""
        self.names = set(types)
        self.aggregates: set[str] = set()
        self.macros: set[str] = set()
        """Those whose text holds one of `types`, or another such macro."""
        self.members: set[tuple[str, str]] = set()
        """Names that lead there only together with their class's. Alone, `Base` would be in every file."""

    def add(self, decls: Iterable[Decl], classes: Collection[str] = ()) -> None:
        """`classes` are the containers whose typedefs and fields count only as their members."""
        decls = list(decls)
        constructed = {decl.container for decl in decls if is_constructor(decl)}
        for decl in decls:
            owner = decl.container.rpartition("::")[2]
            if decl.kind == "typedef" and _head(decl.type or decl.target) in self.types:
                is_own = decl.container in classes or decl.target.endswith(f"{decl.name}::{decl.name}")
                if decl.role == "alias" and decl.name in self.types and is_own:
                    self.types.add(owner)  # It inherits the constructors.
                elif decl.container in classes:
                    self.members.add((decl.name, owner))
                else:
                    self.types.add(decl.name)
            elif not self.is_made and not self.types.isdisjoint(map(_head, decl.bases)):
                self.types.add(decl.name)
            elif self.is_made and decl.kind == "field" and self._mentioned(decl.type):
                self.members.add((decl.name, owner))
                # The braces that fill a struct without constructors run those of its fields.
                self.aggregates.update(() if decl.container in constructed else [owner])
            elif self.is_made and decl.kind == "field" and _head(decl.type) in self.aggregates:
                self.members.add((decl.name, owner))
            elif any(
                map(self._mentioned, decl.params or ())
                if self.is_made
                else map(self._mentioned, (decl.type, *decl.bases))
            ):
                self.names.update([decl.name] if self.is_implicit or not self.is_made else ())
        self.names |= self.types

    def add_macros(self, decls: Iterable[Decl], text: Callable[[], bytes]) -> None:
        macros = [decl for decl in decls if decl.kind == "macro" and decl.end > decl.head_end]
        code = text() if macros else b""
        for macro in macros:
            body = set(_find_words(code[macro.head_end : macro.end].decode(errors="replace")))
            if not (body.isdisjoint(self.types) and body.isdisjoint(self.macros)):
                self.macros.add(macro.name)
        self.names |= self.macros

    def _mentioned(self, text: str) -> bool:
        return "*" not in text[-2:] * self.is_made and not self.types.isdisjoint(_find_words(text))

    def within(self, source: Source) -> "_Leads":
        """Those that count in one file, with what it declares itself."""
        own, spelled = copy.copy(self), source.facts.code_names
        members = {name for name, owner in self.members if owner.encode() in spelled}
        own.types, own.names, own.members = set(self.types), self.names | members, set()
        own.add(source.facts.decls)
        for alias in _find_aliases(source.masked):  # A function's own typedefs are not among the items.
            if not own.types.isdisjoint(_find_words(alias[0].decode(errors="replace"))):
                own.names.add((alias[1] or alias[2]).decode())
        own.macros, own.aggregates = set(self.macros), set(self.aggregates)
        own.add_macros(source.facts.decls, lambda: source.masked)
        own.members |= {(name, "") for name in members}
        own.names |= own.aggregates | {name for name, _ in own.members}
        return own


def _head(text: str) -> str:
    """`b` for `const a::b<c>&`."""
    return last_name(text.rstrip("&*"))


def unspelled_uses(
    navigator: Navigator, budget: Budget, functions: Sequence[Located], within: str
) -> Iterator[tuple[Source, int, Binding]]:
    """Each place that runs some function which is named like these, with what it runs."""
    workspace, name = navigator.workspace, functions[0].decl.name
    snapshot, buffer = workspace.snapshot, workspace.buffer
    leads = _leads(navigator, budget, functions)
    if (little := _little_code(workspace, within)) is not None:
        sources = (one for record in little for one in workspace.sources_with(record, ""))
        is_new = buffer and is_under(buffer.path, within) and all(one.path != buffer.path for one in little)
        for source in chain([buffer] if buffer and is_new else [], sources):
            yield from _in_whole_file(navigator, budget, source, name, leads.within(source))
        return
    budget.skipped = "uses that spell no name were sought only in code that mentions their class"
    spelled: list[Filter] = [has(Field.CODE, *sorted(names)) for names in (leads.types, leads.names) if names]
    paired: list[Filter] = [
        AllOf((has(Field.CODE, member), has(Field.CODE, owner)))
        for member, owner in sorted(leads.members)
        if owner
    ]
    keys = [one.key for one in functions] + [
        key for where in (*spelled, *paired) for key in snapshot.keys(where)
    ]
    symbol = b"delete" if name[0] == "~" else name.removeprefix("operator").strip('" ').encode()
    if name.startswith('operator""'):  # A suffix is part of its literal's word.
        keys += snapshot.keys(has_text(symbol))
    elif not symbol.isalpha():
        symbol = b"" if symbol in (b"==", b"<=>") else symbol[:1]  # Those stand in for other comparisons.
    token = None if leads.is_made else re.compile(re.escape(symbol))
    saved = (
        source
        for key in dict.fromkeys(keys)
        for record in snapshot.files(key_in([key]))
        if family_of(record.language) == "c" and is_under(record.path, within) and not budget.spent()
        if buffer is None or record.path != buffer.path
        for source in workspace.sources_with(record, "", token)
    )
    for source in chain([buffer] if buffer and is_under(buffer.path, within) else [], saved):
        yield from _in_file(navigator, budget, source, name, leads.within(source))


def _little_code(workspace: Workspace, within: str) -> list[FileRecord] | None:
    """The C-family files in a file or folder, if they are few and short enough to read whole."""
    snapshot = workspace.snapshot
    if within and (only := snapshot.find_file(within)):
        records = [only]
    elif len(keys := workspace.keys_in(sorted(C_FAMILY))) <= _READ_WHOLE_FILES:
        records = snapshot.files(key_in(sorted(keys))) if keys else []
    else:
        return None
    records = [one for one in records if one.language in C_FAMILY and is_under(one.path, within)]
    return records if sum(one.disk.size for one in records) <= _READ_WHOLE_BYTES else None


def _in_whole_file(
    navigator: Navigator, budget: Budget, source: Source, name: str, leads: _Leads
) -> Iterator[tuple[Source, int, Binding]]:
    names = leads.names | {word.decode(errors="replace") for word in source.facts.code_names}
    for unit in units_of(source).covering(0, len(source.text)):
        if budget.spent():
            return
        found = navigator.cfamily.implied(source, unit, name, names)
        yield from ((source, at, binding) for at, binding in sorted(found, key=lambda use: use[0]))


def _in_file(
    navigator: Navigator, budget: Budget, source: Source, name: str, leads: _Leads
) -> Iterator[tuple[Source, int, Binding]]:
    present = [lead for lead in leads.names if lead.encode() in source.facts.code_names]
    suffix = name.removeprefix('operator""').encode() if name.startswith('operator""') else b""
    takers = (
        leads.names - leads.types - leads.macros - leads.aggregates - {name for name, _ in leads.members}
        if leads.needs_braces
        else ()
    )
    spots = [
        at
        for lead in present
        for at in source.occurrences(lead)
        if lead not in takers or _match_braced_call(source.masked, at)
    ]
    spots += (
        [found.start() for found in re.finditer(rb"[\d\"']%b\b" % suffix, source.masked)] if suffix else []
    )
    # Within the class itself, `*this` spells no lead.
    members = (one for one in source.facts.decls if one.kind in FUNCTION_KINDS and one.role == "definition")
    spots += [one.offset for one in members if one.container.rpartition("::")[2] in leads.types]
    units, read_to, seen = units_of(source), -1, set()
    for spot in sorted(spots):
        if spot < read_to or any(
            decl.role == "declaration" or decl.kind in TYPE_KINDS for decl in source.decls_at(spot)
        ):
            continue
        if budget.spent():
            return
        unit = units.at(spot)
        read_to = -1 if units.has_inner(unit) else unit.end
        if unit not in seen:
            seen.add(unit)
            found = navigator.cfamily.implied(source, unit, name, leads.names)
            yield from ((source, at, binding) for at, binding in sorted(found, key=lambda use: use[0]))


def _leads(navigator: Navigator, budget: Budget, functions: Sequence[Located]) -> _Leads:
    workspace, name = navigator.workspace, functions[0].decl.name
    snapshot = workspace.snapshot
    types: set[str] = set()
    for decl in (function.decl for function in functions):
        if decl.kind == "method":
            types.add(decl.container.rpartition("::")[2])
        else:
            named = (
                set(map(_head, decl.params or ()))
                - {one.name for one in decl.template_params}
                - KEYWORDS
                - {""}
            )
            types |= {word for word in named if workspace.symbols(word, major=True)} or named
    leads = _Leads(
        [one.decl for one in functions],
        types | ({name.removeprefix('operator""')} if name.startswith('operator""') else set()),
    )
    searched: set[str] = set()
    while (waiting := (leads.types | leads.macros) - searched) and not budget.spent():
        searched |= waiting
        keys = snapshot.keys(has(Field.CODE, *waiting))
        for record in snapshot.files(key_in(keys)) if keys else ():
            if is_header(record.path) and family_of(record.language) == "c" and not budget.spent():
                decls = snapshot.decls(record.key)
                classes = {qualified_name(Located("", 0, "", one)) for one in decls if one.kind in TYPE_KINDS}
                leads.add(decls, classes)
                leads.add_macros(decls, functools.partial(snapshot.text, record.key))
    return leads
