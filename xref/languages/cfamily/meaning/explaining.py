"""Says what a type comes to and what a macro expands to, and finds specialisations by their arguments."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from xref.facts import FUNCTION_KINDS, Located
from xref.languages.binding import Binding, distinct, qualified_name, shown_name
from xref.languages.cfamily.items.shapes import Code, skip_space
from xref.languages.cfamily.macros import Expansion
from xref.languages.cfamily.meaning.calls import call_of
from xref.languages.cfamily.meaning.resolver import Resolver
from xref.languages.cfamily.meaning.session import Session
from xref.languages.cfamily.meaning.symbols import is_definition, is_tag
from xref.languages.cfamily.meaning.types import REST, Core, Frame, Kind, Lazy, Type, known
from xref.languages.cfamily.trees import nodes
from xref.languages.cfamily.trees.fragments import type_tree
from xref.languages.cfamily.trees.nodes import Name, Node, Word
from xref.languages.cfamily.trees.units import units_of
from xref.languages.cfamily.trees.words import word_at
from xref.languages.source import Source

MOST_STEPS = 32
_DEEPEST_SPELLING = 4
_LONGEST_USE = 256 * 1024
_MOST_FAMILIES = 8


class Step(NamedTuple):
    """One way to write a type, and the declaration that writes it so."""

    text: str
    at: Located | None


class TypeStory(NamedTuple):
    steps: list[Step]
    """As written, through each alias; the last is what it comes to."""
    home: Located | None
    """The definition of the class or enum that it comes to, or else of the last alias."""
    sure: bool


def spelled(meant: Type | None, depth: int = _DEEPEST_SPELLING) -> str:
    """A type as C++ writes it. `?` stands for what is not known, and `…` for what is nested too deep."""
    if meant is None:
        return "?"
    return "const " * meant.const + _spelled_core(meant.core, depth) + "*" * meant.pointers + meant.reference


def _spelled_core(core: Core, depth: int) -> str:
    if core.kind == Kind.VALUE:
        return str(core.value)
    if core.kind == Kind.FUNCTION:
        return f"{spelled(core.argument(0), depth - 1) if depth else '…'}(…)"
    inside = ", ".join(spelled(one.get(), depth - 1) for one in core.arguments or ()) if depth else "…"
    if core.kind not in (Kind.CLASS, Kind.ENUM, Kind.OUTSIDE):
        return inside if core.kind == Kind.PACK else "…" if core.kind == Kind.REST else core.name or "?"
    name = f"{_spelled_core(core.outer.core, min(depth, 1))}::{core.last_name}" if core.outer else core.name
    return name if core.arguments is None else f"{name}<{inside}>"


def type_at(resolver: Resolver, source: Source, start: int, end: int) -> TypeStory | None:
    """The type that a name names or has; for a function, the one that it returns."""
    session, unit = resolver.session(source), units_of(source).at(start)
    frame = session.frames.of_unit(source, unit)
    local = unit.tree.locals.get(start)
    if source.masked[start:end] in (b"auto", b"decltype"):
        later = (one for one in unit.tree.locals.values() if one.start <= start < one.offset)
        local = min(later, key=lambda one: one.offset, default=None)
    declared = [decl for decl in source.decls_at(start) if decl.is_symbol and decl.kind != "macro"]
    if local is not None:
        steps, meant = list(_local_steps(session, local, frame)), session.names.local_type(local, frame)
    elif declared:
        return type_declared(resolver, source.locate(declared[0]))
    else:
        word = word_at(source, unit, start, end)
        steps, meant = list(_steps(session, word, frame)), _type_of_word(session, word, frame)
    return _story(session, steps, meant)


def type_declared(resolver: Resolver, item: Located) -> TypeStory | None:
    session = resolver.session(resolver.catalog.source_of(item))
    body = session.frames.owner_of(item)
    outer = session.frames.around(item, body)
    if is_tag(item.decl):
        return _story(session, [], Type(session.frames.own_body(item, outer).core))
    frame = outer.nested(item.path, session.frames.open_parameters(item))
    meant = session.names.item_type(item, body, list(frame.parameters.values()))
    meant = meant.core.argument(0) if meant and item.decl.kind in FUNCTION_KINDS else meant
    return _story(session, list(_item_steps(session, item, frame)), meant)


def _type_of_word(session: Session, word: Word, frame: Frame) -> Type | None:
    name = word.parent
    if call := call_of(word):
        return session.expressions.type_of(call, frame)
    if (
        isinstance(name, Name)
        and word is name.words[-1]
        and isinstance(name.parent, nodes.Member)
        and name.parent.name is name
    ):
        return session.expressions.type_of(name.parent, frame)
    return session.names.type_found(session.names.found(word, frame), word, frame)


def _story(session: Session, steps: list[Step], meant: Type | None) -> TypeStory | None:
    steps = steps[:MOST_STEPS]
    aliases = [step.at for step in steps if step.at and step.at.decl.kind == "typedef"]
    if meant is None or meant.core.kind == Kind.INVALID:
        return TypeStory(steps, aliases[-1] if aliases else None, False) if steps else None
    bodies = session.classes.bodies(meant.core)
    home = bodies[0].home if bodies else None
    text = spelled(meant)
    if steps and steps[-1].text.replace(" ", "") == text.replace(" ", "") and home is None:
        return TypeStory(steps, aliases[-1] if aliases else None, meant.sure)
    is_sure = meant.sure and all(body.sure for body in bodies)
    return TypeStory([*steps, Step(text, home)], home or (aliases[-1] if aliases else None), is_sure)


def _steps(session: Session, word: Word, frame: Frame, depth: int = 0) -> Iterator[Step]:
    """The declarations that lead from a word to a type."""
    found = session.names.found(word, frame) if depth < MOST_STEPS else None
    call = call_of(word)
    if found is not None and found.local is not None:
        yield from _local_steps(session, found.local, frame, depth + 1)
    elif call is not None and (resolution := session.calls.resolution(call, frame)):
        best = resolution.chosen.ranked[0]
        yield from _item_steps(
            session, best.function, session.overloads.try_out(best, resolution.site), depth + 1
        )
    elif (
        found is not None
        and found.decls
        and not any(is_tag(one.decl) or one.decl.kind == "macro" for one in found.decls)
    ):
        item = session.classes.link(found.decls, frame).found[0]
        given = session.templates.arguments(word.arguments or (), frame)
        outer = session.frames.around(item, found.body)
        yield from _item_steps(session, item, session.templates.bound_frame(item, outer, given), depth + 1)


def _item_steps(session: Session, item: Located, frame: Frame, depth: int = 0) -> Iterator[Step]:
    if item.decl.type and "anonymous" not in item.decl.specifiers:
        yield Step(item.decl.type, item)
        yield from _further(session, type_tree(item.decl.type), frame, depth)


def _local_steps(session: Session, local: nodes.Local, frame: Frame, depth: int = 0) -> Iterator[Step]:
    source = frame.source
    marked = source.local_at(local.name, local.offset) if source and local.offset >= 0 else None
    if source and marked and marked.decl.type and local.kind != "template_parameter":
        yield Step(marked.decl.type, source.locate(marked.decl))
    if local.type is None or not isinstance(nodes.bare(local.type), nodes.Auto):
        yield from _further(session, local.type, frame, depth)
    elif (
        isinstance(local.value, nodes.Construct)
        and len(local.value.arguments) == 1
        and local.position is None
    ):
        value = local.value.arguments[0]
        yield from _further(session, value.callee if isinstance(value, nodes.Call) else value, frame, depth)


def _further(session: Session, written: Node | None, frame: Frame, depth: int) -> Iterator[Step]:
    if written is not None and (word := nodes.last_word(nodes.bare(written))):
        yield from _steps(session, word, frame, depth + 1)


def expansion_at(resolver: Resolver, source: Source, start: int, end: int) -> tuple[int, Expansion] | None:
    """Where the use of a macro ends, and what it expands to. None if the name is no macro there."""
    found = resolver.bind(source, start, end).found
    if (
        not found
        or found[0].decl.kind != "macro"
        or any(decl.kind == "macro" for decl in source.decls_at(start))
    ):
        return None
    if found[0].decl.params is not None:
        opening = skip_space(source.masked, end)
        is_called = source.masked.startswith(b"(", opening)
        closed = Code(source.masked[opening : opening + _LONGEST_USE]).after(0) if is_called else None
        if closed is None:
            return None
        end = opening + closed
    return end, resolver.session(source).preprocessor.expand(
        source.text[start:end], source.path, start, found[0]
    )


def specialisations_at(
    resolver: Resolver, source: Source, start: int, end: int
) -> set[tuple[str, int]] | None:
    """Path and offset of the definitions that the arguments at a place may choose; None without arguments."""
    session, unit = resolver.session(source), units_of(source).at(start)
    word = word_at(source, unit, start, end)
    meant = (
        _type_of_word(session, word, session.frames.of_unit(source, unit))
        if word.arguments is not None
        else None
    )
    if meant is None or meant.core.kind != Kind.CLASS or source.decls_at(start):
        return None
    return {(body.home.path, body.home.decl.offset) for body in session.classes.bodies(meant.core)}


def specialisations_named(resolver: Resolver, written: str, namesakes: Sequence[Located]) -> Binding | None:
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


def _chosen(resolver: Resolver, primary: Located, arguments: list[Node]) -> list[Located]:
    session = resolver.session(resolver.catalog.source_of(primary))
    owner, family = session.frames.owner_of(primary), session.classes.family_of(primary)
    given: list[Lazy] = session.templates.arguments(arguments, session.frames.around(primary, owner))
    # A name that no scope of the template holds is a placeholder, or lies in another namespace.
    given = [
        lazy if (one := lazy.get()) is None or one.sure else known(Type(one.core, one.pointers, one.const))
        for lazy in given
    ]
    is_partial = len(given) < len(primary.decl.template_params)
    fitting = session.templates.choose(primary, family, owner, [*given, REST] if is_partial else given)
    return [one.home for one in fitting]


def _squeezed(name: str) -> str:
    return "".join(name.split()).removeprefix("::")
