"""Which definition a printed function is: by its scopes, then by the arguments shown."""

import re
from collections.abc import Iterable
from enum import IntEnum
from typing import NamedTuple

from xref.model.facts import FUNCTION_KINDS, TYPE_KINDS, Decl, Located
from xref.patterns import compile_possessive
from xref.trace.formats import source_names
from xref.trace.signatures import Group, Part, Signature, top_level
from xref.trace.sources import NOTHING, Finding, Sources, Spot
from xref.trace.types import Comparison, Fit

_INTERPRETED = frozenset({"python", "javascript", "typescript", "tsx", "java", "shell", "cmake", "yaml"})
_QUOTED = compile_possessive(r'"(?:[^"\\]|\\.){0,1000}+"|\'\\?.\'')
_VALUE = re.compile(r"\w++(?=(?:@entry)?=)")
_VERSION = re.compile(r"_*[vV]\d\w*|__\d+|\w{0,99}\d{4}\w*")
_MAY_BE_INLINE = re.compile(r"\d|^_|literals$")
_IMPLICIT_VALUES = frozenset({"this", "__in_chrg", "__vtt_parm", "__closure"})


class Scoping(IntEnum):
    OTHER = 0
    NEAR = 1
    """It may have moved, or a namespace may be inline."""
    SAME = 2


class Candidate(NamedTuple):
    found: Located
    scoping: Scoping
    fit: Fit
    specialness: int
    """How much of the template arguments it is known to be specialised for."""

    @property
    def is_definition(self) -> bool:
        return self.found.decl.role == "definition"


class Function:
    """A function that a frame shows."""

    def __init__(self, sources: Sources, signature: Signature, arguments: str = "") -> None:
        """`arguments` is a debugger's list of values, which tells how many parameters there are."""
        self._sources, self.signature = sources, _without_inline_namespaces(signature, sources)
        self._count = _count_values(arguments) if signature.parameters is None else len(signature.parameters)
        self._other_names = [
            Signature(tuple(map(Part, name.split("::")))) for name in source_names(signature.qualified_name)
        ]

    def in_file(self, path: str) -> list[Candidate]:
        """The best in one file. There, scopes may be left out, as debug information often does."""
        for signature in (self.signature, *self._other_names):
            found = self._sources.declared_in(path, signature.name)
            if best := _best(self._judge(signature, found, is_in_file=True)):
                return best
        return []

    def anywhere(self) -> list[Candidate]:
        best = self._in_any_file()
        # A tree adds to the standard library only for its own types. The rest is the library's.
        return [one for one in best if one.fit is Fit.YES] if self.signature.scopes[:1] == ["std"] else best

    def _in_any_file(self) -> list[Candidate]:
        sources, signatures = self._sources, (self.signature, *self._other_names)
        for signature in signatures:
            found = sources.declared_within(signature.name, ["::".join(signature.scopes)])
            if best := _best(self._judge(signature, _compiled(found))):
                return best
        for signature in signatures:
            near = [one for one in _compiled(sources.declared(signature.name)) if _scoping(signature, one)]
            judged = self._judge(signature, sources.current(near, signature.name))
            if best := _best([one for one in judged if one.fit or _is_kernel(one.found.decl)]):
                return best
        return self._class_of_implicit_member()

    def _class_of_implicit_member(self) -> list[Candidate]:
        *scopes, owner = self.signature.scopes or [""]
        if not owner or self.signature.name not in (owner, f"~{owner}", "operator="):
            return []
        found = _compiled(self._sources.declared_within(owner, ["::".join(scopes)]))
        classes = [one for one in found if one.decl.kind in TYPE_KINDS and one.decl.role == "definition"]
        return [Candidate(one, Scoping.SAME, Fit.UNKNOWN, 0) for one in classes]

    def finding(self, best: list[Candidate]) -> Finding:
        if not best:
            return NOTHING
        first, decl = best[0], best[0].found.decl
        spots = [Spot(one.found.path, one.found.decl.line, True, one.found.decl.column) for one in best]
        finding = Finding(spots)
        if first.scoping is not Scoping.SAME:
            where = f"in {decl.container}" if decl.container else "outside any namespace"
            return finding.in_doubt(f"this tree has {decl.name} only {where}")
        if first.fit is Fit.NO:
            return finding.in_doubt(
                f"no {decl.name} here has these arguments; it may be from another release"
            )
        if len(best) > 1:
            return finding.in_doubt(f"{len(best)} {decl.role}s fit")
        if _is_special(decl) and not first.specialness:
            return finding.in_doubt("it is a specialisation, and may be for other arguments")
        if decl.kind in TYPE_KINDS and not self.signature.is_class and first.found.language != "python":
            return Finding(spots, "the compiler wrote this member of the class")
        if not first.is_definition:
            note = "it is declared here, and not defined in this tree"
            return Finding(spots, note) if self.signature.scopes else finding.in_doubt(note)
        return Finding(
            spots, "the code is in a lambda or a local class of this function" * self.signature.is_inner
        )

    def _judge(self, shown: Signature, found: Iterable[Located], is_in_file: bool = False) -> list[Candidate]:
        candidates = []
        for one in found:
            if _may_be(shown, one) and (scoping := _scoping(shown, one, is_in_file)):
                is_renamed = shown is not self.signature
                candidates.append(Candidate(one, scoping, *((Fit.YES, 0) if is_renamed else self._fit(one))))
        return candidates

    def _fit(self, found: Located) -> tuple[Fit, int]:
        decl, shown = found.decl, self.signature
        if found.language in _INTERPRETED or found.language in ("rust", "go"):
            return Fit.UNKNOWN, 0
        own = [parameter.name for parameter in decl.template_params]
        comparison = Comparison({*own, *self._class_parameters(decl)}, self._sources.declared)
        fit = Fit.YES
        for pattern, part in zip(_patterns(decl), reversed(shown.parts), strict=False):
            if pattern is not None:
                arguments = part.arguments
                fit = min(fit, Fit.UNKNOWN if arguments is None else comparison.of_lists(pattern, arguments))
        specialness = comparison.agreed if fit is Fit.YES else 0
        if (arguments := shown.parts[-1].arguments) is not None and not decl.pattern:
            has_pack = any(parameter.is_pack for parameter in decl.template_params)
            if decl.params is not None and not own and "auto" not in "".join(decl.params):
                return Fit.NO, 0
            if own and len(arguments) > len(own) and not has_pack:
                return Fit.NO, 0
            fixed = [f"{one.name}..." if one.is_pack else one.name for one in decl.template_params]
            comparison.of_lists(fixed, arguments)
        if decl.params is None or self._count is None:
            return min(fit, Fit.UNKNOWN), specialness
        written = [parameter for parameter in decl.params if parameter != "void"]
        if any(parameter.endswith("...") for parameter in written):
            fit = Fit.NO if self._count < len(written) - 1 else min(fit, Fit.UNKNOWN)
        elif len(written) != self._count:
            return Fit.NO, 0
        if shown.parameters is None:
            return min(fit, Fit.UNKNOWN), specialness
        if decl.kind == "method" and ("const" in decl.specifiers) != shown.is_const:
            return Fit.NO, 0
        if own and arguments is None:  # Most tools would have shown a template's arguments.
            fit = min(fit, Fit.UNKNOWN)
        return min(fit, comparison.of_lists(written, shown.parameters)), specialness

    def _class_parameters(self, decl: Decl) -> set[str]:
        """The template parameters of the classes around a declaration."""
        names, scopes = set[str](), decl.container.split("::")
        patterns = _patterns(decl)[1:]
        for depth, part in enumerate(reversed(self.signature.parts[:-1])):
            pattern = patterns[depth] if depth < len(patterns) else None
            if depth < len(scopes) and (part.arguments is not None or pattern is not None):
                for owner in self._sources.declared(scopes[-1 - depth]):
                    if owner.decl.container == "::".join(scopes[: -1 - depth]):
                        names.update(parameter.name for parameter in owner.decl.template_params)
        return names - {""}


def _without_inline_namespaces(signature: Signature, sources: Sources) -> Signature:
    """The index leaves them out of names. One that a macro opens is known by looking like a version."""

    def is_inline(name: str) -> bool:
        spaces = [one.decl for one in sources.declared(name) if one.decl.kind in ("namespace", *TYPE_KINDS)]
        return all("inline" in decl.specifiers for decl in spaces) and bool(
            spaces or _VERSION.fullmatch(name)
        )

    first, *inner = signature.parts
    kept = [part for part in inner[:-1] if not (_MAY_BE_INLINE.search(part.name) and is_inline(part.name))]
    return signature._replace(parts=(first, *kept, *inner[-1:]))


def _best(candidates: list[Candidate]) -> list[Candidate]:
    """The likeliest, and after it all that the text cannot tell from it."""
    if not candidates:
        return []
    ranked = sorted(candidates, key=_merit, reverse=True)
    first = ranked[0]
    if not first.is_definition and first.fit:
        return [first]
    alike = [one for one in ranked[1:] if _merit(one)[:3] == _merit(first)[:3]]
    return [first, *(one for one in alike if _is_rival(one, first))]


def _merit(one: Candidate) -> tuple[int, ...]:
    return one.scoping, one.fit is not Fit.NO, one.is_definition, one.specialness, one.fit


def _is_rival(other: Candidate, first: Candidate) -> bool:
    decl = other.found.decl
    if other.specialness < first.specialness:
        return _is_special(decl) and not other.specialness
    if other.fit == first.fit:
        return True
    # Two plain functions cannot have one signature, but a template's conditions may be what decides.
    return _is_special(decl) or bool(decl.template_params and first.found.decl.template_params)


def _is_special(decl: Decl) -> bool:
    return bool(decl.pattern or decl.shown_container)


def _is_kernel(decl: Decl) -> bool:
    return "__global__" in decl.specifiers


def _compiled(found: list[Located]) -> list[Located]:
    return [one for one in found if one.language not in _INTERPRETED]


def _may_be(shown: Signature, found: Located) -> bool:
    decl = found.decl
    if not decl.is_symbol:
        return False
    if shown.is_class:
        return decl.kind in TYPE_KINDS
    if decl.kind in FUNCTION_KINDS or (found.language == "python" and decl.kind == "class"):
        return True
    return decl.kind in ("variable", "field") and shown.parameters is None and bool(shown.scopes)


def _scoping(shown: Signature, found: Located, is_in_file: bool = False) -> Scoping:
    decl, scopes = found.decl, shown.scopes
    own = [part for part in re.split(r"::|\.", decl.container) if part]
    if own == scopes:
        return Scoping.SAME
    if is_in_file:
        shared = min(len(own), len(scopes))
        if not shared or own[-shared:] == scopes[-shared:] or found.language in ("rust", "go"):
            return Scoping.SAME
        return Scoping.NEAR if decl.kind == "function" or own[-1] == scopes[-1] else Scoping.OTHER
    if not scopes:
        # Profilers can drop a kernel's namespaces, and a name with C's linkage has none.
        is_plain = _is_kernel(decl) or (decl.kind == "function" and "extern" in " ".join(decl.specifiers))
        return Scoping.SAME if is_plain else Scoping.OTHER
    if not own:
        return Scoping.OTHER
    if own[-len(scopes) :] == scopes:
        return Scoping.NEAR
    if decl.kind == "method":
        return Scoping.NEAR if (own[0], own[-1]) == (scopes[0], scopes[-1]) else Scoping.OTHER
    remaining = iter(scopes)
    lacks_inline = own[0] == scopes[0] and all(part in remaining for part in own)
    return Scoping.NEAR if lacks_inline or (_is_kernel(decl) and own[0] == scopes[0]) else Scoping.OTHER


def _patterns(decl: Decl) -> list[list[str] | None]:
    """The arguments that a declaration is specialised for, and then those of each scope around it."""
    patterns: list[list[str] | None] = [None]
    for item in top_level(f"{decl.shown_container}::{decl.pattern}") if _is_special(decl) else ():
        if item == "::":
            patterns.append(None)
        elif isinstance(item, Group):
            patterns[-1] = item.parts
    return patterns[::-1]


def _count_values(arguments: str) -> int | None:
    if not arguments or "#" in arguments:
        return None
    groups = top_level(f"({_QUOTED.sub('0', arguments)})")
    if len(groups) != 1 or not isinstance(groups[0], Group) or not groups[0].is_closed:
        return None
    names = [_VALUE.match(part) for part in groups[0].parts]
    return len([name for name in names if name and name[0] not in _IMPLICIT_VALUES]) if all(names) else None
