"""The definitions, bases and members of classes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from msgspec.structs import replace

from xref.languages.binding import Binding, distinct, is_header, qualified_name, site_of
from xref.languages.cfamily.meaning.lookup import accepts
from xref.languages.cfamily.meaning.part import MISSING, WAITING, Part
from xref.languages.cfamily.meaning.symbols import is_definition, is_tag, signature_of, symbols_among
from xref.languages.cfamily.meaning.types import Body, Core, Found, Frame, Kind, Lazy, Type, Wanted
from xref.languages.cfamily.trees import nodes
from xref.languages.cfamily.trees.fragments import type_tree
from xref.model.facts import FUNCTION_KINDS, Located

if TYPE_CHECKING:
    from xref.languages.cfamily.meaning.session import Session

_MOST_ANCESTORS = 64
_MOST_WITH_BASES = 24
"""Where more specialisations may fit, a member is not looked for in the bases of each."""


class Classes(Part):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._plain: dict[tuple[object, ...], Core] = {}
        self._dependent: dict[Body, set[int]] = {}
        self._named: dict[tuple[int, Body | None, str], tuple[Sequence[Located], Type]] = {}
        self._families: dict[tuple[object, ...], list[Located]] = {}
        self._waiting: set[Core | Body] = set()

    def type_named(
        self, found: Sequence[Located], outer: Body | None, given: list[Lazy] | None, frame: Frame
    ) -> Type | None:
        """The class or enum that some declarations of one name declare."""
        key = id(found), outer, frame.path
        if key not in self._named:  # The declarations are kept, so that their id stays theirs.
            self._named[key] = found, self._bare_type(found, outer, frame)
        bare = self._named[key][1]
        core = bare.core
        if (
            given is None
            or core.decl is None
            or not (core.decl.decl.template_params or core.decl.decl.pattern)
        ):
            return bare
        named = Type(Core(core.kind, core.name, given, core.decl, core.family, outer), sure=bare.sure)
        return unless_endless(named, around) if (around := frame.doubted_class) else named

    def _bare_type(self, found: Sequence[Located], outer: Body | None, frame: Frame) -> Type:
        if outer is not None or not any(map(is_definition, found)) or all(one.decl.pattern for one in found):
            needs_more = found[0].decl.template_params or not any(map(is_definition, found))
            found = distinct([*found, *self.family_of(found[0])]) if needs_more else found
        primaries = [one for one in found if not one.decl.pattern] or [found[0]]
        linked = self.link(primaries, frame)
        decl = linked.found[0]
        members = self.catalog.inside(decl).values() if "anonymous" in decl.decl.specifiers else ()
        is_enum = decl.decl.kind == "enum" or any(
            named[0].decl.type == decl.decl.name and named[0].decl.kind == "enumerator" for named in members
        )
        kind = Kind.ENUM if is_enum else Kind.CLASS
        if not decl.decl.template_params and not decl.decl.pattern:
            found = [one for one in found if one.path == decl.path and is_definition(one)] or [decl]
        key = site_of(decl), outer, *map(site_of, found)
        if key not in self._plain:
            self._plain[key] = Core(kind, qualified_name(decl), None, decl, found, outer)
        return Type(self._plain[key], sure=linked.certain)

    def link(self, symbol: Sequence[Located], frame: Frame) -> Binding:
        if len(symbol) == 1:
            return Binding(symbol, True)
        origin = self.session.origin.path
        is_own = any(one.path == origin and is_definition(one) for one in symbol)
        linked = self.catalog.link(frame.path, symbol)
        return (
            self.catalog.link(origin, symbol)
            if not linked.certain and (is_own or is_header(frame.path))
            else linked
        )

    def family_of(self, one: Located) -> list[Located]:
        """A class's definitions and specialisations, wherever they are written."""
        decl = one.decl
        is_template = bool(decl.template_params or decl.pattern)
        key = (
            decl.name,
            decl.container,
            decl.shown_container,
            one.path,
            is_template,
            bool(decl.template_params),
        )
        if key not in self._families:
            family = self._family(one, major=True) if not is_template else []
            self._families[key] = family or self._family(one, major=False)
        return self._families[key] or [one]

    def _family(self, one: Located, major: bool) -> list[Located]:
        decl = one.decl
        family = [
            other
            for other in self.catalog.declared(decl.name, [decl.container], major)
            if is_tag(other.decl)
            and other.decl.is_symbol
            and other.decl.shown_container == decl.shown_container
        ]
        origin = self.session.origin.path
        seen = [other for other in family if is_header(other.path) or other.path in (origin, one.path)]
        # A struct that headers only declare is opaque: some source file defines it.
        return seen if any(map(is_definition, seen)) or decl.template_params else family

    def bodies(self, core: Core) -> list[Body]:
        """The definitions that a class may have, the likeliest first."""
        if core.bodies is not None:
            return core.bodies
        if core.decl is None:
            return []
        if core.arguments is None:
            frame = self.session.frames.around(core.decl, core.outer)
            is_template = bool(core.decl.decl.template_params)
            parameters = self.session.frames.open_parameters(core.decl) if is_template else {}
            core.bodies = [self.body(core, core.decl, frame.nested(core.decl.path, parameters))]
        elif core in self._waiting:
            self.circular()
            return []
        else:
            self._waiting.add(core)
            core.bodies = self.session.specialisations.bodies(core)
            self._waiting.remove(core)
        return core.bodies

    def body(self, core: Core, home: Located, frame: Frame, sure: bool = True) -> Body:
        frame.body = Body(core, home, frame, sure)
        return frame.body

    def bases(self, body: Body) -> list[Type | None]:
        if body.bases is not None:
            return body.bases
        if not body.home.decl.bases or body.frame.outer is None:
            return []
        if body in self._waiting:
            self.circular()
            return []
        self._waiting.add(body)
        # The class's own members are not seen from its list of bases.
        frame = body.frame.outer.nested(body.home.path, body.frame.parameters)
        trees = [type_tree(text) for text in body.home.decl.bases]
        bases = [one.get() for one in self.session.templates.arguments(trees, frame)]
        body.bases = bases if body.sure else [unless_endless(base, body.core) for base in bases]
        self._waiting.remove(body)
        return body.bases

    def lineage(self, start: Core) -> Iterator[Type | None]:
        """All that a class derives from, nearest first. None stands for a base that is not known."""
        waiting = [start]
        for core in waiting:
            for body in self.bodies(core)[:1]:
                for base in self.bases(body):
                    yield base and base.provided(body.sure)
                    if base is not None and base.core.kind == Kind.CLASS and len(waiting) < _MOST_ANCESTORS:
                        waiting.append(base.core)

    def is_wholly_known(self, core: Core) -> bool:
        bodies = self.bodies(core)
        if len(bodies) != 1 or not bodies[0].sure or not is_definition(bodies[0].home):
            return False
        return all(
            base is not None and base.sure and base.core.kind == Kind.CLASS for base in self.lineage(core)
        )

    def member_of(self, owner: Type, name: str, wanted: int) -> Found | None:
        """A member of a type. None if the type has none such, or is not known well enough to tell."""
        core = owner.core
        if core.kind == Kind.OUTSIDE:
            return Found(owner=owner, sure=owner.sure)
        bodies = core.bodies or self.bodies(core)
        if len(bodies) == 1 and owner.sure and bodies[0].sure:
            return self.member(bodies[0], name, wanted, True)
        first = None
        rivals: list[Located] = []
        is_crowded = len(bodies) > _MOST_WITH_BASES
        for body in bodies:
            if (
                is_crowded
                and body.home.decl.pattern
                and body is not bodies[0]
                and not self.written_in(body, name)
            ):
                continue
            if (found := self.member(body, name, wanted, True)) is None:
                continue
            if first is None:
                first = found, body
            else:
                rivals += found.decls
        if first is None:
            return None
        found, body = first
        if owner.sure and body.sure:
            return found
        same = set(map(site_of, found.decls))
        rivals = [one for one in rivals if site_of(one) not in same]
        # Whichever specialisation it is, a member that only one of them has must be that one's.
        sure = (
            found.sure
            and owner.sure
            and not rivals
            and not is_crowded
            and all(map(self._lists_members, bodies))
        )
        return Found(found.decls, found.body, sure, found.more, [*found.rivals, *rivals], owner=found.owner)

    def _lists_members(self, body: Body) -> bool:
        return all(base is not None and base.core.kind == Kind.CLASS for base in self.bases(body))

    def member(self, body: Body, name: str, wanted: int, in_any_base: bool) -> Found | None:
        """A name in a class or, failing that, in its bases. Unqualified names skip dependent bases."""
        key = name, 2 * wanted + in_any_base
        found = body.members.get(key, MISSING)
        if found is WAITING:
            self.circular()
            return None
        if found is MISSING:
            with self.session as allowed:
                if not allowed:
                    return None
                body.members[key] = WAITING
                found = self._own(body, name, wanted) or self._inherited(body, name, wanted, in_any_base)
                body.members[key] = found
        return found

    def written_in(self, body: Body, name: str) -> list[Located]:
        if body.written is None:
            home, family = body.home, body.core.family
            # A class that `#if` arms define several times is one symbol.
            twins = [
                other
                for other in (family if len(family) > 1 and not home.decl.pattern else ())
                if other.path == home.path and other.decl.offset != home.decl.offset
                if is_definition(other) and not other.decl.pattern
            ]
            body.written = [self.catalog.inside(one) for one in (home, *twins)]
        if len(body.written) == 1:
            return body.written[0].get(name, [])
        return [one for members in body.written for one in members.get(name, ())]

    def _own(self, body: Body, name: str, wanted: int) -> Found | None:
        written = self.written_in(body, name)
        if not written:
            return self._unlisted(body, name, wanted)
        written = [one for one in written if "friend" not in one.decl.specifiers]
        usable = [one for one in written if one.decl.is_symbol and accepts(wanted, one.decl)]
        aliases = (
            one for one in written if one.decl.role == "alias" and not self.inherits_constructors(one, body)
        )
        brought = [self.session.lookup.follow(alias, body.frame) for alias in aliases]
        if not brought:
            return Found(usable, body) if usable else self._unlisted(body, name, wanted)
        if not usable and len(brought) == 1:
            return brought[0] or Found(sure=False)
        hidden = set(map(signature_of, usable))
        more = [
            Found([one for one in part.decls if signature_of(one) not in hidden], part.body)
            for found in brought
            if found is not None
            for part in (found, *found.more)
        ]
        sure = all(found is not None and found.sure for found in brought)
        return Found(usable, body, sure, [part for part in more if part.decls])

    def inherits_constructors(self, alias: Located, body: Body) -> bool:
        """`using Base::Base`, also where the base is written with arguments or through a typedef."""
        target = type_tree(alias.decl.target) if "operator" not in alias.decl.target else None
        if not isinstance(target, nodes.Name) or len(target.words) < 2:
            return False
        bases = (nodes.last_word(type_tree(text)) for text in body.home.decl.bases)
        return alias.decl.name in (target.words[-2].text, *(word.text for word in bases if word))

    def _unlisted(self, body: Body, name: str, wanted: int) -> Found | None:
        """A class's own name, or what `using enum` brings in."""
        home = body.home
        if name == home.decl.name and wanted != Wanted.MEMBER and is_tag(home.decl):
            return Found([home], body)
        for line in self.written_in(body, "*"):
            enum = self.session.expressions.type_of(type_tree(line.decl.target), body.frame)
            if enum is not None and (found := self.member_of(enum, name, wanted)) and found.decls:
                return found
        return None

    def _inherited(self, body: Body, name: str, wanted: int, in_any_base: bool) -> Found | None:
        if not body.home.decl.bases:
            return None
        foreign = None
        skipped = self._dependent_bases(body) if not in_any_base else ()
        for number, base in enumerate(self.bases(body)):
            if base is None or number in skipped:
                continue
            if base.core.kind == Kind.OUTSIDE:
                foreign = foreign or (Found(owner=base, sure=base.sure) if in_any_base else None)
            elif found := self.member_of(base, name, wanted):
                if found.decls:
                    return found
                foreign = foreign or (found if in_any_base else None)
        return foreign

    def _dependent_bases(self, body: Body) -> set[int]:
        if body not in self._dependent:
            names = {name for frame in body.frame.outwards() for name in frame.parameters}
            trees = map(type_tree, body.home.decl.bases if names else ())
            self._dependent[body] = {
                number for number, tree in enumerate(trees) if nodes.mentions(tree, names)
            }
        return self._dependent[body]

    def with_definitions(self, symbol: Sequence[Located], body: Body | None) -> list[Located]:
        """Adds to a member's declaration the definitions that are written outside its class."""
        first = symbol[0]
        decl = first.decl
        if is_tag(decl):
            return (
                list(symbol)
                if any(map(is_definition, symbol))
                else distinct([*symbol, *self.family_of(first)])
            )
        is_apart = decl.kind in FUNCTION_KINDS or "static" in decl.specifiers
        if body is None or not is_apart or (decl.kind != "field" and all(map(is_definition, symbol))):
            return list(symbol)
        is_private = "internal" in body.home.decl.specifiers or not is_header(body.home.path)
        outside = [
            one
            for one in self.catalog.declared(decl.name, [decl.container])
            if "qualified" in one.decl.specifiers and is_definition(one)
            if not is_private or one.path == body.home.path
        ]
        siblings = [one for one in self.written_in(body, decl.name) if one.decl.is_symbol]
        groups = symbols_among([*siblings, *outside]) if outside else []
        site = site_of(first)
        return next((group for group in groups if site in map(site_of, group)), list(symbol))


def unless_endless(named: Type | None, around: Core) -> Type | None:
    """A specialisation that may fit, such as `Size<const T> : Size<T>`, leads on for ever while `T` is
    unknown. So where it names its own template, that is followed only once."""
    if named is None or named.core.name != around.name or named.core is around:
        return named
    repeat = replace(named.core, bodies=None, completed=None, is_own=False, is_repeat=True)
    return None if around.is_repeat else replace(named, core=repeat)
