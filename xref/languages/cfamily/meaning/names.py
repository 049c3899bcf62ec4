"""What each word of a name stands for, and the type of that."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from typing import TYPE_CHECKING

from xref.languages.brackets import skip_space
from xref.languages.cfamily.meaning import standard
from xref.languages.cfamily.meaning.items import deduced
from xref.languages.cfamily.meaning.lookup import is_undeclared_variable
from xref.languages.cfamily.meaning.part import Part, once
from xref.languages.cfamily.meaning.symbols import is_definition, is_tag, is_type
from xref.languages.cfamily.meaning.types import (
    INVALID,
    LVALUE,
    RVALUE,
    Core,
    Found,
    Frame,
    Kind,
    Lazy,
    Type,
    Wanted,
    builtin,
    outside,
)
from xref.languages.cfamily.trees import nodes
from xref.languages.cfamily.trees.fragments import type_tree
from xref.languages.cfamily.trees.nodes import Local, Name, Word
from xref.languages.source import Source
from xref.model import facts
from xref.model.facts import Decl, Located

if TYPE_CHECKING:
    from xref.languages.cfamily.meaning.session import Session


class Names(Part):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._declared: dict[tuple[Found, str, bool], Type | None] = {}

    @once
    def found(self, word: Word, frame: Frame) -> Found | None:
        """None if nothing is known of it."""
        name = word.parent
        if not isinstance(name, Name):
            return self.session.initializers.designated(word, frame)
        words = name.words
        is_last = word is words[-1]
        wanted = Wanted.SCOPE if not is_last or name.is_type else Wanted.ANYTHING
        wanted = Wanted.TAG if is_last and name.tagged else wanted
        may_be_namespace = not is_last and word.arguments is None
        if word is not words[0]:
            before = self.scope_of(words[words.index(word) - 1], frame)
            return self.within(before, word.text, frame, wanted, may_be_namespace)
        if name.base is not None:
            return self.within(self.session.expressions.type_of(name.base, frame), word.text, frame, wanted)
        if name.rooted:
            return self.within("", word.text, frame, wanted, may_be_namespace)
        holder = name.parent
        if isinstance(holder, nodes.Member) and holder.name is name:
            receiver = self.session.operators.receiver(holder, frame)
            found = self.within(receiver, word.text, frame, Wanted.MEMBER if is_last else wanted)
            if is_last or (found and found.decls):
                return found
        elif (
            isinstance(holder, nodes.Construct)
            and holder.form == "initializer"
            and holder.type is name
            and is_last
        ):
            own = frame.own_class
            if own and (found := self.session.classes.member(own, word.text, Wanted.ANYTHING, True)):
                return found if found.decls else self.unqualified(name, word, frame, Wanted.SCOPE, False)
        preprocessor = self.session.preprocessor
        if (
            name.may_be_member
            and frame.source is not None
            and (member := preprocessor.member_named(name, frame, is_last_resort=False))
        ):
            return member
        found = self.unqualified(name, word, frame, wanted, may_be_namespace)
        if frame.source is not None and (
            found is None or (found.decls and is_undeclared_variable(found, frame.path))
        ):
            return preprocessor.member_named(name, frame, is_last_resort=True) or found
        return found

    def within(
        self, scope: str | Type | None, text: str, frame: Frame, wanted: int, may_be_namespace: bool = False
    ) -> Found | None:
        if isinstance(scope, str):
            found = self.session.lookup.qualified(scope, text, frame, wanted, may_be_namespace)
            if (found is None or found.is_outside) and text.isupper():
                return self.session.preprocessor.macro_meant(text, frame, None, None, False) or found
            return found
        if scope is None or scope.pointers:
            return None
        return self.session.classes.member_of(scope, text, wanted)

    def unqualified(
        self, name: Name, word: Word, frame: Frame, wanted: int, may_be_namespace: bool
    ) -> Found | None:
        text, scope = word.text, name.scope
        at = name.at if scope is not None else frame.offset
        local = None
        if frame.source is not None:
            local = (scope and scope.find(text, at)) or self._marked(name, text, at, frame.source, frame)
        if text in frame.parameters and _is_type_of_namesake(word, frame):
            # In `template <Side Side>` the type is another `Side`.
            return self.session.lookup.unqualified(text, frame.outer or frame, wanted, (), may_be_namespace)
        is_parameter = local is not None and local.kind == "template_parameter"
        if local is not None and is_parameter and (member := self._member_hiding(local, at, frame, wanted)):
            return member
        if local is not None and (
            wanted == Wanted.ANYTHING or local.kind not in ("local", "argument") or not local.type
        ):
            if local.kind == "alias" and isinstance(local.type, Name):
                target = local.type.words[-1]
                meant = self.scope_of(target, frame) if may_be_namespace else None
                return Found(namespace=meant) if isinstance(meant, str) else self.found(target, frame)
            if wanted != Wanted.TAG or local.kind != "typedef":
                return Found(local=local, parameter=frame.parameter(text) if is_parameter else None)
        used: tuple[str, ...] = ()
        if scope is not None and frame.tree is not None and frame.tree.has_directives:
            for brought in self._brought_in(scope, at, frame):
                if isinstance(brought, Type) and (enumerator := self.within(brought, text, frame, wanted)):
                    return enumerator
            used = self.used_in(scope, at, frame)
        found = self.session.lookup.unqualified(text, frame, wanted, used, may_be_namespace)
        if found is not None and found.decls and _is_not_yet_declared(found, word, at, frame):
            beyond = self.session.frames.beyond(frame, found.decls[0], found.body)
            found = self.session.lookup.unqualified(text, beyond, wanted, used, may_be_namespace)
        if found is not None and (found.parameter or found.namespace is not None):
            return found
        holder = name.parent
        is_called = isinstance(holder, nodes.Call) and holder.callee is name
        return self.session.preprocessor.macro_meant(text, frame, found, at, is_called) or found

    def _member_hiding(self, local: Local, at: int, frame: Frame, wanted: int) -> Found | None:
        """A definition outside its class sees the class's members before the class's parameters."""
        function, body = frame.function, frame.own_class
        if not function or not body or "qualified" not in function.specifiers:
            return None
        is_own = any(one.name == local.name for one in function.template_params)
        is_inside = local.offset < function.offset < at
        return (
            self.session.classes.member(body, local.name, wanted, False) if is_inside and not is_own else None
        )

    def _brought_in(self, scope: nodes.LocalScope | None, at: int, frame: Frame) -> list[str | Type | None]:
        """What `using namespace` and `using enum` name in a function, above an offset."""
        found = []
        while scope is not None:
            for directive in scope.directives:
                found += [self.scope_of(directive.words[-1], frame)] if directive.at < at else []
            scope = scope.outer
        return found

    def used_in(self, scope: nodes.LocalScope | None, at: int, frame: Frame) -> tuple[str, ...]:
        if frame.tree is None or not frame.tree.has_directives:
            return ()
        return tuple([one for one in self._brought_in(scope, at, frame) if isinstance(one, str)])

    def _marked(self, name: Name, text: str, at: int, source: Source, frame: Frame) -> Local | None:
        """What lies outside the unit, or where the grammar failed, is known from the file's items."""
        marked = marked_local(source, text, at, frame.reach)
        if marked is None:
            return None
        decl = marked.decl
        if name.scope is not None and frame.tree and (read := frame.tree.locals.get(decl.offset)):
            return read if decl.kind == "argument" else None
        written = decl.target if decl.role == "alias" else decl.type
        kind = "alias" if decl.role == "alias" else decl.kind
        return Local(text, kind, decl.offset, decl.start, decl.end, type_tree(written) if written else None)

    @once
    def scope_of(self, word: Word, frame: Frame) -> str | Type | None:
        """The namespace or type that a word stands for, where nothing else can stand."""
        name = word.parent
        found = self.found(word, frame)
        if not isinstance(name, Name):
            return None
        if word is name.words[-1] and word.arguments is None and (found is None or not found.decls):
            # As the last word of a `using namespace`, it was not looked up as a namespace.
            if word is not name.words[0] or name.rooted:
                before = self.scope_of(name.words[-2], frame) if len(name.words) > 1 else ""
                found = self.within(before, word.text, frame, Wanted.SCOPE, True)
            else:
                found = self.unqualified(name, word, frame, Wanted.SCOPE, True)
        if found is not None and found.namespace is not None:
            return found.namespace
        if found is not None and found.decls and found.decls[0].decl.kind == "macro":
            expanded = self.session.preprocessor.expanded(name, frame, word)
            return self.scope_of(expanded.words[-1], frame) if isinstance(expanded, Name) else None
        meant = self.type_found(found, word, frame)
        if meant is not None and meant.core.kind == Kind.OUTSIDE and meant.core.arguments is None:
            return (
                meant.core.name
                if not (found and found.decls) and not self._may_be_class(meant.core.name)
                else meant
            )
        return meant

    def _may_be_class(self, name: str) -> bool:
        """An unknown qualifier is taken for a library's namespace, unless it is spelled like a class."""
        last = name.rpartition("::")[2]
        return last[:1].isupper() or last in standard.TYPE_NAMES or last.endswith("_type")

    def type_found(self, found: Found | None, word: Word, frame: Frame) -> Type | None:
        """The type that a word names, or that of the value which it names."""
        text, name = word.text, word.parent
        if text in standard.ALIASES and not (found and (found.local or found.body)):
            return builtin(standard.ALIASES[text])
        given = None if word.arguments is None else self.session.templates.arguments(word.arguments, frame)
        if found is None:
            return self._undeclared(word, given, frame)
        meant: Type | None
        if found.local is not None and found.parameter is None:
            meant = self.local_type(found.local, frame)
        elif found.parameter is not None:
            meant = self._applied(found.parameter.get(), given, found.local, frame)
        elif found.owner is not None:
            meant = standard.member_type(found.owner, text)
        elif found.outside_name:
            meant = standard.named_type(found.outside_name, given, self.session.templates)
        elif not found.decls:
            return None
        elif found.decls[0].decl.kind == "macro":
            expanded = self.session.preprocessor.expanded(name, frame, word) if name else None
            meant = self.session.expressions.type_of(expanded, frame) if expanded else None
        else:
            is_tagged = isinstance(name, Name) and name.tagged
            key = found, frame.path, is_tagged
            meant = self._declared.get(key) if given is None else None
            if meant is None:
                meant = self.session.items.declared_type(found, given, frame, is_tagged)
                if given is None:
                    self._declared[key] = meant
        return meant and meant.provided(found.sure and not found.rivals or found.is_outside and found.sure)

    def _undeclared(self, word: Word, given: list[Lazy] | None, frame: Frame) -> Type | None:
        name = word.parent
        if (
            not isinstance(name, Name)
            or name.base is not None
            or isinstance(name.parent, nodes.Member)
            and name.parent.name is name
        ):
            return None
        before = (
            self.scope_of(name.words[name.words.index(word) - 1], frame) if word is not name.words[0] else ""
        )
        if isinstance(before, Type):
            is_missing = before.core.kind in (Kind.BUILTIN, Kind.INVALID) or before.pointers > 0
            is_missing = is_missing or (
                before.core.kind == Kind.CLASS and self.session.classes.is_wholly_known(before.core)
            )
            return INVALID if is_missing and before.sure else None
        if before is None:
            return None
        if local := self.session.preprocessor.declared_by_macro(name, frame):
            return self.local_type(local[0], frame)
        if likely := self._only_type(word.text, frame, name.tagged):
            meant = self.session.items.declared_type(Found(likely), given, frame, name.tagged)
            return meant and meant.provided(name.tagged and frame.is_c)
        is_type_here = name.is_type or word is not name.words[-1] or name.scope is None or given is not None
        is_type_here = is_type_here or isinstance(name.parent, nodes.Word | nodes.Construct | nodes.Cast)
        if word.text in standard.TYPE_NAMES:
            return standard.named_type(f"std::{word.text}", given, self.session.templates)
        if not is_type_here and not name.tagged:
            return None
        return outside(word.text) if given is None else Type(Core(Kind.OUTSIDE, word.text, given))

    def _only_type(self, text: str, frame: Frame, is_tagged: bool) -> list[Located]:
        """A type that no scope is known to hold, where the tree has just one of its name."""
        if text in standard.TYPE_NAMES:
            return []
        types = [
            one for one in self.catalog.declared(text, major=True) if is_type(one.decl) and is_definition(one)
        ]
        types = [one for one in types if is_tagged or self.session.lookup.sees(one, frame)]
        if frame.source is None:  # In `using dim3 = ::dim3;` the second is not the first.
            types = [one for one in types if one.path != frame.path or not _repeats_its_name(one.decl)]
        containers = {one.decl.container for one in types}
        if len(containers) != 1:
            return []
        container = containers.pop()
        return types if not container or self.catalog.namespace(container) else []

    def _applied(
        self, bound: Type | None, given: list[Lazy] | None, local: Local | None, frame: Frame
    ) -> Type | None:
        if (
            local is not None
            and local.type is not None
            and nodes.plain_name(local.type) not in ("typename", "template")
        ) and not isinstance(local.type, nodes.Unread):
            declared = self.session.expressions.type_of(local.type, frame)
            return declared and declared.as_value(RVALUE)
        if bound is None or given is None:
            return bound
        core = bound.core
        if core.kind in (Kind.CLASS, Kind.OUTSIDE):
            return Type(
                Core(core.kind, core.name, given, core.decl, core.family, core.outer), sure=bound.sure
            )
        return (
            Type(Core(Kind.VARIABLE, core.name, given, value=core.value))
            if core.kind == Kind.VARIABLE
            else None
        )

    @once
    def local_type(self, local: Local, frame: Frame) -> Type | None:
        expressions = self.session.expressions
        if local.kind == "template_parameter":
            return Type(Core(Kind.PARAMETER, local.name))
        if local.type is None:
            return None
        if local.kind in ("typedef", "record"):
            return expressions.type_of(local.type, frame)
        if not isinstance(nodes.bare(local.type), nodes.Auto):
            is_made = isinstance(local.value, nodes.Construct)
            declared = expressions.type_of(local.value if is_made and local.value else local.type, frame)
            return declared and declared.as_value(LVALUE)
        given = local.value
        if isinstance(given, nodes.Construct):
            given = given.arguments[0] if len(given.arguments) == 1 else None
        value = expressions.type_of(given, frame) if given else None
        if value is not None and local.iterates:
            value = self.session.operators.element_of(value, frame)
        value = deduced(local.type, value)
        if value is not None and local.position is not None:
            value = self.session.initializers.part_of(value, local.position)
        return value and value.as_value(LVALUE)


def _is_not_yet_declared(found: Found, word: Word, at: int, frame: Frame) -> bool:
    """In `using Ref = Ref<T>;` the second `Ref` is that of an outer scope."""
    item = found.decls[0]
    decl, function = item.decl, frame.function
    if (
        found.body
        and frame.source
        and function
        and "qualified" in function.specifiers
        and at < function.offset
    ):
        return item is not found.body.home  # What a method returns is read before its class is known.
    if decl.kind != "typedef" or any(is_tag(one.decl) for one in found.decls):
        return False
    is_within = frame.source is not None and item.path == frame.path and decl.start <= at < decl.end
    return (word.arguments is not None and not decl.template_params) or (is_within and not frame.is_c)


def _repeats_its_name(decl: Decl) -> bool:
    written = nodes.last_word(nodes.bare(type_tree(decl.type))) if decl.kind == "typedef" else None
    return written is not None and written.text == decl.name and "anonymous" not in decl.specifiers


def marked_local(source: Source, name: str, at: int, reach: int) -> facts.Local | None:
    """The local that the file's items know. Those that are declared before `reach` cannot be seen."""
    marks = source.local_marks(name)
    is_near = marks and bisect_left(marks, reach) < bisect_right(marks, at)
    return source.local_at(name, at) if is_near else None


def _is_type_of_namesake(word: Word, frame: Frame) -> bool:
    if frame.source is None:
        return False
    following = skip_space(frame.source.masked, word.offset + len(word.text))
    return following in frame.source.local_marks(word.text)
