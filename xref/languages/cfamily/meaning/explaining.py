"""Says what a type comes to, step by step, and finds specialisations by their arguments."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from xref.languages.binding import Binding, distinct, qualified_name, shown_name
from xref.languages.cfamily.items.shapes import words_in
from xref.languages.cfamily.keywords import KEYWORDS
from xref.languages.cfamily.meaning import standard
from xref.languages.cfamily.meaning.calls import Resolution, call_of
from xref.languages.cfamily.meaning.resolver import CFamilyResolver
from xref.languages.cfamily.meaning.session import Session
from xref.languages.cfamily.meaning.spelling import Speller
from xref.languages.cfamily.meaning.symbols import is_definition, is_tag
from xref.languages.cfamily.meaning.types import REST, Frame, Kind, Lazy, Type, known
from xref.languages.cfamily.trees import nodes
from xref.languages.cfamily.trees.fragments import type_tree, value_tree
from xref.languages.cfamily.trees.nodes import Name, Node, Word
from xref.languages.cfamily.trees.units import units_of
from xref.languages.cfamily.trees.words import word_at
from xref.languages.source import Source
from xref.model.facts import FUNCTION_KINDS, Located

MOST_STEPS = 32
PLACEHOLDERS = ("auto", "decltype")
_MOST_FAMILIES = 8
_search_placeholder = re.compile(r"\b(?:auto|decltype)\b").search
_search_bounds = re.compile(r"(?:\s*\[[^\[\]]*\])+\Z").search
_search_flag = re.compile(r"bool|true|false").search
# What the resolver's types do not keep, since no lookup depends on it.
_search_unkept = re.compile(r"\[|\bvolatile\b|\*\s*const\b|::\s*\*|\bauto\s*&&|decltype\s*\(\s*auto").search


class Step(NamedTuple):
    """One way to write a type, and the declaration that writes it so."""

    text: str
    at: Located | None


class TypeStory(NamedTuple):
    steps: list[Step]
    """As written, through each alias."""
    is_known: bool
    """The last step is what it comes to."""
    home: Located | None
    """The definition of the class or enum that it comes to, or else of the last alias."""
    doubt: str
    """Empty if it is sure."""
    cut: str
    """Empty if it is whole."""

    @property
    def is_news(self) -> bool:
        """False where the first step says it all, as `Box` does of `geo::Box`."""
        first, last = self.steps[0].text, self.steps[-1].text
        has_alias = any(step.at and step.at.decl.kind == "typedef" for step in self.steps[1:])
        replaced = set(words_in(first)) - set(words_in(last)) - standard.ALIASES.keys()
        return bool(replaced - (KEYWORDS - set(PLACEHOLDERS))) or (has_alias and first != last)


class Choice(NamedTuple):
    """The definitions of a template that some arguments may choose."""

    fitting: list[Located]
    is_sure: bool


def type_at(resolver: CFamilyResolver, source: Source, start: int, end: int) -> TypeStory | None:
    """The type that a name names or has; for a function, the one that it returns."""
    session, unit = resolver.session(source), units_of(source).at(start)
    frame, name = session.frames.of_unit(source, unit), source.text[start:end].decode(errors="replace")
    local = unit.tree.locals.get(start)
    declared = [decl for decl in source.decls_at(start) if decl.is_symbol and decl.name == name]
    if name in PLACEHOLDERS:
        later = (one for one in unit.tree.locals.values() if one.start <= start < one.offset)
        local = min(later, key=lambda one: one.offset, default=None)
        declared = [unit.decl] if unit.decl and start < unit.decl.offset and not unit.is_macro else []
    if local is not None:
        return _story(session, _local_steps(session, local, frame), session.names.local_type(local, frame))
    if declared:
        return type_declared(resolver, source.locate(declared[0])) if declared[0].kind != "macro" else None
    if name == "this" and source.language != "c":
        return _story(session, iter(()), session.expressions.type_of(nodes.This(), frame))
    if name in KEYWORDS and start not in unit.tree.words:
        return None
    word = word_at(source, unit, start, end)
    return _story(session, _steps(session, word, frame), _type_of_word(session, word, frame))


def type_of_operation(resolver: CFamilyResolver, source: Source, start: int) -> TypeStory | None:
    """The type that the overloaded operator, whose token starts at an offset, gives there."""
    session, unit = resolver.session(source), units_of(source).at(start)
    frame = session.frames.of_unit(source, unit)
    for action in reversed(unit.tree.actions):
        if action.offset == start and isinstance(action, nodes.Operation | nodes.Call):
            steps = _further(session, action, frame, 0)
            return _story(session, steps, session.expressions.type_of(action, frame))
    return None


def type_declared(resolver: CFamilyResolver, item: Located, written: str = "") -> TypeStory | None:
    """`written` is the name by which the item was asked for. Its template arguments are put in."""
    session = resolver.session(resolver.catalog.source_of(item))
    word = nodes.last_word(type_tree(written)) if "<" in written and "operator" not in written else None
    if word is not None and item.decl.kind not in FUNCTION_KINDS:
        frame = session.frames.around(item, None)
        if meant := _type_of_word(session, word, frame):
            return _story(session, _steps(session, word, frame), meant)
    body = session.frames.owner_of(item)
    outer = session.frames.around(item, body)
    if is_tag(item.decl):
        return _story(session, iter(()), Type(session.frames.own_body(item, outer).core))
    frame = outer.nested(item.path, session.frames.open_parameters(item))
    meant = session.items.item_type(item, body, list(frame.parameters.values()))
    meant = meant.core.argument(0) if meant and item.decl.kind in FUNCTION_KINDS else meant
    return _story(session, _item_steps(session, item, frame), meant)


def _type_of_word(session: Session, word: Word, frame: Frame) -> Type | None:
    name = word.parent
    found = session.names.found(word, frame)
    if (call := call_of(word)) and not (found and found.local):
        return session.expressions.type_of(call, frame)
    if isinstance(name, Name) and word is name.words[-1]:
        is_member = isinstance(name.parent, nodes.Member) and name.parent.name is name
        return session.expressions.type_of(name.parent if is_member and name.parent else name, frame)
    return session.names.type_found(found, word, frame)


def _story(session: Session, written: Iterator[Step], meant: Type | None) -> TypeStory | None:
    steps = list(written)
    cut = f"only the first {MOST_STEPS} steps are listed" if len(steps) > MOST_STEPS else ""
    alias = next((one.at for one in reversed(steps) if one.at and one.at.decl.kind == "typedef"), None)
    if meant is None or meant.core.kind == Kind.INVALID:
        doubt = f"what {steps[-1].text} comes to is not known" if steps else ""
        return TypeStory(steps[:MOST_STEPS], False, alias, doubt, cut) if steps else None
    speller = Speller()
    text, is_exact = _as_declared(speller, meant, steps)
    bodies = session.classes.bodies(meant.core)
    # Where several specialisations may fit, the type is sure, but only their template is sure to be its home.
    home = bodies[0].home if len(bodies) == 1 else meant.core.decl
    if speller.is_cut or session.is_exhausted:
        cut = "the type is too large to be worked out in full"
    is_flag_lost = speller.has_untyped_flag and any(_search_flag(step.text) for step in steps)
    doubts = {
        "it rests on a choice of overload or definition that is not certain": not speller.is_sure,
        "a part of it, shown as ?, is not known": speller.has_gaps,
        "array bounds, volatile, a pointer's own const and deduced references are not followed": not is_exact,
        "0 and 1 may stand for false and true": is_flag_lost,
        cut: session.is_exhausted,
    }
    is_repeated = bool(steps) and _squeezed(steps[-1].text) == _squeezed(text) and home is None and not cut
    steps = steps[:MOST_STEPS] + [Step(text, home)] * (not is_repeated)
    return TypeStory(steps, True, home or alias, next((why for why in doubts if doubts[why]), ""), cut)


def _as_declared(speller: Speller, meant: Type, steps: list[Step]) -> tuple[str, bool]:
    """A type with what only its declarations keep, such as a reference, and whether that is all."""
    texts = [step.text for step in steps]
    # Past `auto` come the types of other things, whose marks it does not take over.
    own = texts[: next((n + 1 for n, text in enumerate(texts) if _search_placeholder(text)), len(texts))]
    unkept = [n for n, text in enumerate(texts) if _search_unkept(text)]
    at = unkept[0] if unkept else len(texts) - 1
    is_direct = 0 <= at < len(own) and not any(re.search(r"[*&]|\bconst\b", text) for text in texts[:at])
    if is_direct and at == len(texts) - 1 and not _search_placeholder(texts[at]):
        is_written_out = (KEYWORDS | {meant.core.last_name}).issuperset(re.findall(r"[^\W\d]\w*", texts[at]))
        is_signature = meant.core.kind == Kind.FUNCTION and "(" in texts[at]
        if (unkept and is_written_out) or is_signature:
            speller.is_sure = meant.sure
            return texts[at], True
    if is_direct and len(unkept) == 1 and (bounds := _search_bounds(texts[at])):
        depth, element = bounds[0].count("["), texts[at][: bounds.start()]
        if depth <= meant.pointers and not _search_unkept(element) and "(" not in element:
            return speller.spelled(meant.pointing(-depth)) + bounds[0].strip(), True
    marks = [text[len(text.rstrip("&")) :] for text in own if not re.search(r"\bauto\s*&&", text)]
    reference = "" if meant.reference else "&" if "&" in marks else "&&" if "&&" in marks else ""
    return speller.spelled(meant) + reference, not unkept


def _steps(session: Session, word: Word, frame: Frame, depth: int = 0) -> Iterator[Step]:
    """The declarations that lead from a word to a type."""
    if depth > MOST_STEPS:
        return
    found, call = session.names.found(word, frame), call_of(word)
    if found is not None and found.local is not None:
        yield from _local_steps(session, found.local, frame, depth)
    elif call is not None and (resolution := session.calls.resolution(call, frame)):
        yield from _result_steps(session, resolution, depth)
    elif (
        found and found.decls and not any(is_tag(one.decl) or one.decl.kind == "macro" for one in found.decls)
    ):
        item = session.classes.link(found.decls, frame).found[0]
        given = session.templates.arguments(word.arguments or (), frame)
        outer = session.frames.around(item, found.body)
        yield from _item_steps(session, item, session.templates.bound_frame(item, outer, given), depth)


def _result_steps(session: Session, resolution: Resolution, depth: int) -> Iterator[Step]:
    best = resolution.chosen.ranked[0]
    yield from _item_steps(session, best.function, session.overloads.try_out(best, resolution.site), depth)


def _item_steps(session: Session, item: Located, frame: Frame, depth: int = 0) -> Iterator[Step]:
    decl = item.decl
    if decl.type and "anonymous" not in decl.specifiers and decl.kind != "enumerator":
        yield Step(decl.type, item)
        written = type_tree(decl.type)
        if nodes.plain_name(nodes.bare(written)) == decl.name:  # `using Box = Box` means an outer one.
            if frame.own_class is None:
                return
            frame = session.frames.beyond(frame, item, frame.own_class)
        is_deduced = isinstance(nodes.bare(written), nodes.Auto) and decl.value
        yield from _further(session, value_tree(decl.value) if is_deduced else written, frame, depth + 1)


def _local_steps(session: Session, local: nodes.Local, frame: Frame, depth: int = 0) -> Iterator[Step]:
    source = frame.source
    marked = source.local_at(local.name, local.offset) if source and local.offset >= 0 else None
    if source and marked and marked.decl.type and local.kind != "template_parameter":
        yield Step(marked.decl.type, source.locate(marked.decl))
    value = local.value
    if local.type is None or not isinstance(nodes.bare(local.type), nodes.Auto):
        yield from _further(session, local.type, frame, depth + 1)
    elif isinstance(value, nodes.Construct) and local.position is None and not local.iterates:
        yield from _further(session, next(iter(value.arguments), None), frame, depth + 1)


def _further(session: Session, written: Node | None, frame: Frame, depth: int) -> Iterator[Step]:
    """The steps from a type as written, or from the expression that gives `auto` its type."""
    node = written and nodes.bare(written)
    resolution = None
    if isinstance(node, nodes.Operation):
        resolution = session.operators.resolution(node, frame)
    elif isinstance(node, nodes.Call) and not session.calls.resolution(node, frame):
        resolution = session.calls.of_object(node, frame)
    if depth > MOST_STEPS or node is None:
        return
    if resolution is not None:
        yield from _result_steps(session, resolution, depth)
    elif isinstance(node, nodes.Cast | nodes.Construct):
        yield from _further(session, node.type, frame, depth)
    elif isinstance(node, nodes.Decltype):
        yield from _further(session, node.operand, frame, depth)
    elif word := nodes.last_word(node.callee if isinstance(node, nodes.Call) else node):
        yield from _steps(session, word, frame, depth)


def template_family(resolver: CFamilyResolver, item: Located) -> list[Located]:
    """A template, and then its specialisations. Empty if it has none."""
    decl = item.decl
    if not decl.template_params and not _is_special(item):
        return []
    family = [
        one
        for one in resolver.catalog.declared(decl.name, [decl.container])
        if one.decl.is_symbol
        and (one.decl.template_params or _is_special(one))
        and one.decl.shown_container == decl.shown_container
        and len(one.decl.params or ()) == len(decl.params or ())
    ]
    if not any(map(_is_special, family)):
        return []
    defined = {pattern_of(one) for one in family if is_definition(one)}
    only_declared = {pattern_of(one): one for one in reversed(family) if pattern_of(one) not in defined}
    kept = [*filter(is_definition, family), *only_declared.values()]
    return sorted(kept, key=lambda one: (_is_special(one), one.path, one.decl.offset))


def pattern_of(item: Located) -> str:
    """What the declarations of one specialisation have in common."""
    return _squeezed(item.decl.pattern or ",".join(item.decl.params or ()))


def _is_special(item: Located) -> bool:
    return bool(item.decl.pattern) or "specialization" in item.decl.specifiers


def specialisations_at(resolver: CFamilyResolver, source: Source, start: int, end: int) -> Choice | None:
    """What the arguments after the name of a class template choose. None without arguments."""
    session, unit = resolver.session(source), units_of(source).at(start)
    word = word_at(source, unit, start, end)
    if word.arguments is None or source.decls_at(start):
        return None
    frame = session.frames.of_unit(source, unit)
    found = session.names.found(word, frame)
    if found is None or not found.decls or not is_tag(found.decls[0].decl):
        return None
    meant = session.names.type_found(found, word, frame)
    if meant is None or meant.core.kind != Kind.CLASS:
        return None
    bodies = session.classes.bodies(meant.core)
    is_sure = meant.sure and all(body.sure for body in bodies)
    return None if session.is_exhausted else Choice([body.home for body in bodies], is_sure)


def specialisations_named(
    resolver: CFamilyResolver, written: str, namesakes: Sequence[Located]
) -> Binding | None:
    """What `Mma<Shape<16>, 32>` or `Op<T, 1>::run` means. The list of arguments may stop early."""
    exact = [
        one for one in namesakes if f"::{_squeezed(shown_name(one))}".endswith(f"::{_squeezed(written)}")
    ]
    if exact:
        return Binding(exact, len(set(map(shown_name, exact))) == 1 and sum(map(is_definition, exact)) <= 1)
    name = type_tree(written.removesuffix("()"))
    word = (
        next((one for one in reversed(name.words) if one.arguments is not None), None)
        if isinstance(name, Name)
        else None
    )
    if not isinstance(name, Name) or word is None or word.arguments is None:
        return None
    is_member = word is not name.words[-1]
    wanted = {one.decl.container if is_member else qualified_name(one) for one in namesakes}
    classes = [
        one
        for one in resolver.catalog.declared(word.text)
        if is_tag(one.decl) and qualified_name(one) in wanted
    ]
    primaries = {qualified_name(one): one for one in reversed(classes) if not one.decl.pattern}
    homes = [
        home
        for one in list(primaries.values())[:_MOST_FAMILIES]
        for home in _chosen(resolver, one, word.arguments)
    ]
    # A pattern that spells what was asked for comes before one that merely accepts it.
    asked = set(words_in(written))
    homes.sort(key=lambda home: -len(asked.intersection(words_in(home.decl.pattern))))
    if is_member:
        found = [
            one
            for home in homes
            for one in namesakes
            if (one.decl.shown_container or one.decl.container) == shown_name(home)
        ]
    else:
        found = homes
    return (
        Binding(distinct(found), len(homes) == 1 and sum(map(is_definition, found)) <= 1) if found else None
    )


def _chosen(resolver: CFamilyResolver, primary: Located, arguments: list[Node]) -> list[Located]:
    session = resolver.session(resolver.catalog.source_of(primary))
    owner, family = session.frames.owner_of(primary), session.classes.family_of(primary)
    given: list[Lazy] = session.templates.arguments(arguments, session.frames.around(primary, owner))
    # A name that no scope of the template holds is a placeholder, or lies in another namespace.
    given = [
        lazy if (one := lazy.get()) is None or one.sure else known(Type(one.core, one.pointers, one.const))
        for lazy in given
    ]
    is_partial = len(given) < len(primary.decl.template_params)
    fitting = session.specialisations.choose(primary, family, owner, [*given, REST] if is_partial else given)
    return [one.home for one in fitting]


def _squeezed(name: str) -> str:
    return "".join(name.split()).removeprefix("::")
