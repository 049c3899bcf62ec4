"""Callers and callees, breadth first. Both bind names exactly as references do."""

from collections import defaultdict, deque
from collections.abc import Iterator
from typing import NamedTuple

from xref.budget import Budget
from xref.languages.binding import Binding, Site, distinct, shown_name, site_of
from xref.languages.brackets import in_directive, skip_space_back
from xref.languages.cfamily.trees.units import units_of
from xref.languages.cfamily.trees.words import KEYWORDS
from xref.languages.source import NAME, Source
from xref.model.facts import FUNCTION_KINDS, LOCAL_KINDS, Decl, Located
from xref.model.symbols import Call
from xref.navigate.hierarchy import Hierarchy
from xref.navigate.launches import indirect_config
from xref.navigate.navigator import Navigator, Subject, has_grammar
from xref.navigate.present import confidence
from xref.navigate.references import CALL_ROLES, UseFinder, role_of
from xref.navigate.space import execution_space
from xref.navigate.workspace import family_of, separator_of

KERNEL_SEARCH_DEPTH = 8
_HOST_SEARCH_DEPTH = 3
_MOST_GUESSES_FOLLOWED = 3
_WITH_BODY = FUNCTION_KINDS | {"macro"}
_GPU_LANGUAGES = ("cuda", "hip")
_OTHER_KEYWORDS = frozenset({"elif", "in", "is", "not", "and", "or", "match", "yield", "except", "assert"})
_OTHER_KEYWORDS |= {"if", "for", "while", "return", "switch", "catch", "with", "func", "fn", "function"}


class _Edge(NamedTuple):
    call: Call
    origin: Site
    bodies: list[Located]
    """The definitions that the call may enter."""
    is_launch: bool


def _name(located: Located) -> str:
    return shown_name(located, separator_of(located.language))


def _enclosing(source: Source, offset: int) -> Decl | None:
    """The innermost function or macro around an offset, or else the variable being initialised."""
    around = [decl for decl in source.facts.decls if decl.start <= offset < decl.end and decl.is_symbol]
    with_body = [decl for decl in around if decl.kind in _WITH_BODY]
    return max(with_body or around, key=lambda decl: decl.start, default=None)


class CallFinder:
    def __init__(self, navigator: Navigator, budget: Budget) -> None:
        self._navigator = navigator
        self._budget = budget
        self._hierarchy = Hierarchy(navigator, budget)

    def callers(self, subject: Subject, depth: int) -> Iterator[Call]:
        finder = UseFinder(self._navigator, self._budget)
        seen = set(map(site_of, subject.binding.found))
        waiting: deque[tuple[Subject | Located, int, bool]] = deque([(subject, 1, True)])
        while waiting and not self._budget.spent():
            callee, level, certain = waiting.popleft()
            if isinstance(callee, Located):
                callee = self._navigator.subject_of(callee)
            for use in finder.uses(callee, roles=CALL_ROLES):
                source, sure = use.source, certain and use.certain
                decl = _enclosing(source, use.offset)
                caller = decl and source.locate(decl)
                yield Call(
                    caller=_name(caller) if caller else source.path,
                    callee=self._callee_name(callee, source, use.offset),
                    path=source.path,
                    line=source.line_at(use.offset),
                    column=source.column_at(use.offset),
                    depth=level,
                    confidence=confidence(sure),
                )
                if (
                    caller
                    and caller.decl.kind in _WITH_BODY
                    and level < depth
                    and site_of(caller) not in seen
                ):
                    seen.add(site_of(caller))
                    waiting.append((caller, level + 1, sure))

    def callees(self, subject: Subject, depth: int) -> Iterator[Call]:
        return (edge.call for edge in self._walk(subject, depth, to_kernel=False))

    def chains_to_kernels(self, subject: Subject, depth: int) -> Iterator[Call]:
        """The calls from which a kernel launch is reached, and those launches."""
        edges = list(self._walk(subject, max(depth, KERNEL_SEARCH_DEPTH), to_kernel=True))
        entering: dict[Site, list[Site]] = defaultdict(list)
        for edge in edges:
            for body in edge.bodies:
                entering[site_of(body)].append(edge.origin)
        launching: set[Site] = set()
        waiting = [edge.origin for edge in edges if edge.is_launch]
        while waiting:
            if (site := waiting.pop()) not in launching:
                launching.add(site)
                waiting += entering[site]
        for edge in edges:
            if edge.is_launch or not launching.intersection(map(site_of, edge.bodies)) <= {edge.origin}:
                yield edge.call

    def _callee_name(self, callee: Subject, source: Source, offset: int) -> str:
        found = callee.binding.found
        if found and not callee.binding.certain:  # Several symbols share the name: say which is called here.
            here = self._navigator.bind(source, offset, offset + len(callee.name.encode()))
            found = (
                here.found if here.certain and source.text.startswith(callee.name.encode(), offset) else ()
            )
        return _name(found[0]) if found else callee.name

    def _walk(self, subject: Subject, depth: int, to_kernel: bool) -> Iterator[_Edge]:
        starts = [one for one in subject.binding.found if _has_body(one)]
        is_entry = not subject.language or not starts or not has_grammar(family_of(starts[0].language))
        registered = [one for one in self._registered(subject.name) if is_entry and one not in starts]
        seen = set(map(site_of, starts + registered))
        waiting = deque([(one, 1, True) for one in starts] + [(one, 1, False) for one in registered])
        while waiting and not self._budget.spent():
            caller, level, certain = waiting.popleft()
            for edge in self._edges(caller, level, certain, to_kernel):
                yield edge
                for body in edge.bodies if level < depth else ():
                    if site_of(body) not in seen and (not to_kernel or self._may_launch(caller, body, level)):
                        seen.add(site_of(body))
                        waiting.append((body, level + 1, edge.call.confidence == "resolved"))

    def _registered(self, name: str) -> list[Located]:
        return distinct(one for one, _ in self._hierarchy.registered(name) if one.decl.kind in FUNCTION_KINDS)

    def _may_launch(self, caller: Located, callee: Located, level: int) -> bool:
        """Bounds the search: it looks a few calls into host code, and never returns there from GPU files."""
        if execution_space(self._navigator.workspace.snapshot, callee) in ("global", "device", "host_device"):
            return False
        if callee.language in _GPU_LANGUAGES:
            return True
        return caller.language not in _GPU_LANGUAGES and level < _HOST_SEARCH_DEPTH

    def _edges(self, caller: Located, level: int, certain: bool, to_kernel: bool) -> Iterator[_Edge]:
        source = self._navigator.workspace.source(caller.path, caller.decl.line)
        leaves_host = caller.language in _GPU_LANGUAGES or level >= _HOST_SEARCH_DEPTH
        implied = self._implied(source, caller)
        words = [word for word in _words_in(self._navigator, source, caller) if word[1] not in implied]
        words += [(binding.found[0].decl.name, offset, "call") for offset, binding in implied.items()]
        for name, offset, role in sorted(words, key=lambda word: word[1]):
            is_handed_over = to_kernel and role not in CALL_ROLES and self._hands_over(source, name, offset)
            if role not in CALL_ROLES and not is_handed_over:
                continue
            if to_kernel and role == "call" and not self._may_lead_on(source, name, offset, leaves_host):
                continue
            if self._budget.spent():
                return
            for callee, bodies, sure in self._called(source, name, offset, implied.get(offset)):
                call = Call(
                    caller=_name(caller),
                    callee=callee,
                    path=source.path,
                    line=source.line_at(offset),
                    column=source.column_at(offset),
                    depth=level,
                    confidence=confidence(certain and sure and not is_handed_over),
                )
                yield _Edge(call, site_of(caller), bodies, role == "launch" or is_handed_over)

    def _implied(self, source: Source, function: Located) -> dict[int, Binding]:
        """By offset, the operators and constructors that a function runs."""
        if family_of(source.language) != "c" or source.language == "c":
            return {}
        unit = units_of(source).at(max(function.decl.end - 1, function.decl.offset) - source.base)
        # A conversion may stand at the name of a call, which goes first.
        found = self._navigator.cfamily.implied(source, unit)
        return {at: binding for at, binding in found if not self._names_function(source, at)}

    def _names_function(self, source: Source, offset: int) -> bool:
        span = source.name_at(offset)
        found = self._navigator.bind(source, *span).found if span and span[0] == offset else ()
        return bool(found) and found[0].decl.kind in _WITH_BODY

    def _hands_over(self, source: Source, name: str, offset: int) -> bool:
        """Whether a kernel of this file is stored or passed on here, to be launched from there."""
        is_kernel = any("__global__" in decl.specifiers for decl in source.decls_by_name.get(name, ()))
        return is_kernel and indirect_config(self._navigator, source, offset) is not None

    def _may_lead_on(self, source: Source, name: str, offset: int, leaves_host: bool) -> bool:
        """Spares the binding of most calls: those of methods and macros that no GPU file defines."""
        is_method = _follows(source, offset, b".", b"->")
        if not (leaves_host or is_method or name.isupper()):
            return True
        found = self._navigator.workspace.symbols(name)
        return any(
            (one.decl.role == "register" and not is_method)
            or (one.language in _GPU_LANGUAGES and _has_body(one))
            for one in found
        )

    def _called(
        self, source: Source, name: str, offset: int, implied: Binding | None
    ) -> Iterator[tuple[str, list[Located], bool]]:
        """Name, definitions and certainty of what an offset calls, and of what is registered for it."""
        binding = implied or self._navigator.bind(source, offset, offset + len(name.encode()))
        found = binding.found
        if found and found[0].decl.kind in LOCAL_KINDS:
            return
        bodies = [one for one in found if _has_body(one)]
        if binding.certain or len(set(map(_name, found))) == 1:
            yield _name(found[0]) if found else name, bodies, binding.certain and bool(found)
        else:
            yield name, bodies if len(bodies) <= _MOST_GUESSES_FOLLOWED else [], False
        if not bodies and _is_dispatched(source, offset, binding):
            for function in self._registered(name):
                yield _name(function), [function], False


def _follows(source: Source, offset: int, *accessors: bytes) -> bool:
    return source.masked.endswith(accessors, 0, skip_space_back(source.masked, offset))


def _has_body(located: Located) -> bool:
    return located.decl.kind in _WITH_BODY and located.decl.role == "definition"


def _words_in(navigator: Navigator, source: Source, function: Located) -> Iterator[tuple[str, int, str]]:
    """Name, offset and role of each word in a function or macro that is no keyword."""
    keywords = KEYWORDS if family_of(source.language) == "c" else _OTHER_KEYWORDS
    start, end = function.decl.offset - source.base + 1, function.decl.end - source.base
    for word in NAME.finditer(source.masked, start, end):
        name, offset = word[0].decode(errors="replace"), word.start()
        if name not in keywords and not (name in ("defined", "elif") and in_directive(source.masked, offset)):
            yield name, offset, role_of(navigator, source, name, offset)


def _is_dispatched(source: Source, offset: int, binding: Binding) -> bool:
    """Whether a call without a body to enter may be of a stub, or of a function that the build generates."""
    if binding.found:
        return binding.found[0].decl.kind not in ("method", "field")
    qualifier = b"::" if family_of(source.language) == "c" else b"."
    return not binding.certain and _follows(source, offset, qualifier)
