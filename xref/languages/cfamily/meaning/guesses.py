"""All that is only likely. Nothing from here is ever sure.

A name that depends on a template's parameter is read again with an argument put in: the parameter's default,
or else one that the tree really passes, or else a type that is named like the parameter. Failing that, its
namesakes are ranked by what the code nearby mentions, and by nearness.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from xref.languages.binding import Site, site_of
from xref.languages.cfamily.meaning.calls import call_of
from xref.languages.cfamily.meaning.catalog import Catalog
from xref.languages.cfamily.meaning.session import Session
from xref.languages.cfamily.meaning.symbols import is_definition, is_tag
from xref.languages.cfamily.meaning.types import Frame, Kind, Lazy, Type
from xref.languages.cfamily.trees.fragments import type_tree
from xref.languages.cfamily.trees.nodes import Word
from xref.languages.cfamily.trees.units import units_of
from xref.languages.source import Source
from xref.model.facts import FUNCTION_KINDS, Located, TemplateParameter
from xref.text import words

MOST_FILES = 40
"""Read for one name, to find the arguments that templates are given."""
_FILES_PER_TEMPLATE = 10
_USES_PER_FILE = 12
_USES_PER_PARAMETER = 6
_NEARBY_BYTES = 3000
_match_arguments = re.compile(rb"\s*+<").match
_match_call = re.compile(rb"\s*+[<(]").match

Arguments = dict[str, Lazy]


class Guesser:
    """Reads code with likely arguments in the place of template parameters."""

    def __init__(self, catalog: Catalog, origin: Source, offset: int, attempt: int, read: set[str]) -> None:
        """A later `attempt` passes over the first arguments for the templates around `offset`."""
        self.session = Session(catalog, origin)
        self.session.guess = self._arguments
        self._catalog = catalog
        self._place = origin.path, offset + origin.base
        self._attempt = attempt
        self._read = read
        self._uses: dict[Site, tuple[list[Arguments], Iterator[Arguments]]] = {}
        self._searching: set[Site] = set()
        self._guessing: set[tuple[Site, str]] = set()

    def _arguments(self, template: Located) -> Arguments:
        parameters = template.decl.template_params
        return {one.name: Lazy(self._argument, template, one) for one in parameters}

    def _argument(self, template: Located, parameter: TemplateParameter) -> Type | None:
        path, offset = self._place
        is_around = template.path == path and template.decl.start <= offset < template.decl.end
        key = site_of(template), parameter.name
        if key in self._guessing:
            return None
        self._guessing.add(key)
        given = (one for one in self._likely(template, parameter) if one and one.core.kind not in _UNTELLING)
        likely = next(islice(given, self._attempt * is_around, None), None)
        self._guessing.remove(key)
        return likely

    def _likely(self, template: Located, parameter: TemplateParameter) -> Iterator[Type | None]:
        session = self.session
        if parameter.default:
            outer = session.frames.around(template, session.frames.owner_of(template))
            frame = outer.nested(template.path, session.frames.open_parameters(template))
            yield session.templates.argument(type_tree(parameter.default), frame)
        for arguments in islice(self._passed(template), _USES_PER_PARAMETER):
            yield arguments[parameter.name].get() if parameter.name in arguments else None
        if parameter.type == "typename" and len(name := parameter.name.strip("_")) > 2:
            named = [
                one
                for one in self._catalog.declared(name, major=True)
                if is_tag(one.decl) and is_definition(one)
            ]
            for one in sorted(named, key=lambda one: self._catalog.distance(template.path, one))[:1]:
                yield Type(session.frames.own_body(one, session.frames.around(one, None)).core)

    def _passed(self, template: Located) -> Iterator[Arguments]:
        site = site_of(template)
        found, more = self._uses.setdefault(site, ([], self._search(template)))
        position = 0
        while True:
            if position == len(found):
                if site in self._searching:  # Its arguments are asked for while they are being looked for.
                    return
                self._searching.add(site)
                found += islice(more, 1)
                self._searching.remove(site)
                if position == len(found):
                    return
            yield found[position]
            position += 1

    def _search(self, template: Located) -> Iterator[Arguments]:
        decl = template.decl
        follows = _match_call if decl.kind in FUNCTION_KINDS else _match_arguments
        fruitful = 0
        for path, read in self._catalog.spelling(decl.name, template.path):
            if fruitful >= _FILES_PER_TEMPLATE or (path not in self._read and len(self._read) >= MOST_FILES):
                return
            self._read.add(path)
            source = read()
            uses = [
                at
                for at in source.occurrences(decl.name)
                if follows(source.masked, at + len(decl.name)) and not source.decls_at(at)
                if path != template.path or not decl.start <= at < decl.end
            ]
            fruitful += bool(uses)
            for at in uses[:_USES_PER_FILE]:
                unit = units_of(source).at(at)
                word = None if unit.is_macro or self.session.is_exhausted else unit.tree.words.get(at)
                if word and (
                    arguments := self._given_at(template, word, self.session.frames.of_unit(source, unit))
                ):
                    yield arguments

    def _given_at(self, template: Located, word: Word, frame: Frame) -> Arguments | None:
        session, site = self.session, site_of(template)
        if template.decl.kind in FUNCTION_KINDS:
            call = call_of(word)
            resolution = session.calls.resolution(call, frame) if call else None
            for candidate in resolution.chosen.ranked if resolution else ():
                if resolution and site in map(
                    site_of, session.classes.with_definitions(candidate.symbol, candidate.body)
                ):
                    return session.overloads.try_out(candidate, resolution.site).parameters
            return None
        found = session.names.found(word, frame)
        if (
            found is None
            or word.arguments is None
            or not any(one.decl.container == template.decl.container for one in found.decls)
        ):
            return None
        if template.decl.kind == "typedef":
            given = session.templates.arguments(word.arguments, frame)
            return session.templates.bound_frame(
                template, session.frames.around(template, found.body), given
            ).parameters
        meant = session.names.type_found(found, word, frame)
        bodies = session.classes.bodies(meant.core) if meant else []
        return next((body.frame.parameters for body in bodies if site_of(body.home) == site), None)


_UNTELLING = (Kind.PARAMETER, Kind.INVALID, Kind.REST)


def likeliest_owners(
    catalog: Catalog, source: Source, offset: int, found: Sequence[Located]
) -> list[list[Located]]:
    """Namesakes, grouped by the class or namespace that holds them, the likeliest group first."""
    groups: dict[tuple[str, str], list[Located]] = {}
    for one in found:
        groups.setdefault((one.decl.container, one.decl.shown_container), []).append(one)
    if len(groups) < 2:
        return list(groups.values())
    reached = catalog.reached(source.path, found)
    nearby = words(source.masked[max(offset - _NEARBY_BYTES, 0) : offset])

    def order(same: list[Located]) -> tuple[int, ...]:
        owner = same[0].decl.container.rpartition("::")[2].encode()
        return (
            owner not in nearby,
            all(one.path not in reached for one in same),
            owner not in source.facts.code_names,
            *catalog.distance(source.path, same[0]),
        )

    return sorted(groups.values(), key=order)
