"""The filters that keep or drop single matches: `in:`, `kind:`, `scope:`, `only:`, `define:`, `undefine:`."""

from collections.abc import Collection, Sequence

from xref.declarations.space import execution_space
from xref.languages.conditions import evaluate, only_when_defined
from xref.model import querytree as tree
from xref.model.facts import FUNCTION_KINDS, LOCAL_KINDS
from xref.model.languages import SHADERS
from xref.patterns import compile_possessive
from xref.query import finders, values
from xref.query.haystack import Haystack, Span
from xref.query.keys import Domain, all_of, needed_text, select_across_chunks, united
from xref.query.names import name_parts
from xref.query.terms import HitTest, has_words, words_of
from xref.store.filesets import select
from xref.store.filters import Field
from xref.store.records import COMPOSED
from xref.store.snapshot import Snapshot, key_in
from xref.store.terms import has
from xref.text import words

SPACES = {
    "kernel": ("global", "__global__"),
    "device": ("device", "__device__"),
    "host_device": ("host_device", "__host__"),
    "host": ("host", "__host__"),
}
"""For each such `kind:`, the execution space, and a keyword without which no function has it."""


class _Test:
    needs_whole_file = False

    def narrow(self, domain: Domain) -> Domain:
        return domain

    def prepare(self, keys: Collection[int]) -> None:
        pass

    def may_pass_in(self, file: Haystack) -> bool:
        return True


class _Place(_Test):
    needs_whole_file = True

    def __init__(self, place: str) -> None:
        self._place = place

    def passes(self, file: Haystack, span: Span) -> bool:
        return file.place_at(span[0]) == self._place


class _Kind(_Test):
    def __init__(self, snapshot: Snapshot, kind: str) -> None:
        if kind not in values.KINDS and not snapshot.count(has(Field.SYMBOL_KIND, kind)):
            values.refuse("kind", kind, values.KINDS)
        self._snapshot, self._kind = snapshot, kind

    def narrow(self, domain: Domain) -> Domain:
        if self._kind in LOCAL_KINDS:
            return domain
        return select(self._snapshot, has(Field.SYMBOL_KIND, self._kind), domain)

    def passes(self, file: Haystack, span: Span) -> bool:
        return any(mark[1:] == (self._kind, "definition") for mark in file.marks(span))


class _Space(_Test):
    """Defines a function that runs in one CUDA execution space."""

    def __init__(self, snapshot: Snapshot, kind: str) -> None:
        self._snapshot = snapshot
        self._space, self._keyword = SPACES[kind]
        self._functions: set[tuple[int, int]] = set()

    def narrow(self, domain: Domain) -> Domain:
        snapshot, keyword = self._snapshot, self._keyword
        markers = snapshot.memo(f"markers of {keyword}", lambda: _markers(snapshot, keyword))
        in_shaders = select(snapshot, has(Field.LANGUAGE, *sorted(SHADERS)), domain)
        return select(snapshot, has(Field.WORD, *markers), domain) | in_shaders

    def prepare(self, keys: Collection[int]) -> None:
        self._functions.update(
            (found.key, found.decl.offset)
            for found in self._snapshot.symbols_where(key_in(keys))
            if found.decl.role == "definition"
            and found.decl.kind in FUNCTION_KINDS
            and execution_space(self._snapshot, found) == self._space
        )

    def passes(self, file: Haystack, span: Span) -> bool:
        return any((file.record.key, mark[0]) in self._functions for mark in file.marks(span))


def _markers(snapshot: Snapshot, keyword: str) -> set[str]:
    """A keyword such as `__global__`, and the macros whose bodies lead to it."""
    macro = compile_possessive(rb"#[ \t]*define[ \t]+(\w+)((?:\\\n|[^\n{;])*+)(?![{;])")
    markers, new = {keyword.encode()}, {keyword.encode()}
    while new:
        keys = snapshot.keys(has(Field.WORD, *(marker.decode() for marker in new)))
        macros = [found.groups() for key in keys for found in macro.finditer(snapshot.text(key))]
        new = {name for name, body in macros if not new.isdisjoint(words(body))} - markers
        markers |= new
    return {marker.decode() for marker in markers}


class _Scope(_Test):
    """Inside a function or type of that name, or inside a member of it that is defined elsewhere."""

    def __init__(self, snapshot: Snapshot, name: str, case_sensitive: bool) -> None:
        self._snapshot, self._name = snapshot, name
        self._spelled = str if case_sensitive else str.casefold
        parts = self._parts_of(name)
        self._parts = [finders.glob_matcher(part) for part in parts]
        self._needed = max(words_of(parts[-1].replace("*", " ").replace("?", " ")), key=len, default="")
        self._verdicts: dict[str, bool] = {}

    def narrow(self, domain: Domain) -> Domain:
        last = name_parts(self._name)[-1]
        snapshot, parts = self._snapshot, finders.fixed_parts(last)
        if parts == [last]:
            written, composed = has_words(words_of(last)), has(Field.NAME, last)
        else:
            written, composed = all_of(map(needed_text, parts)), has(Field.SYMBOL_KIND, COMPOSED)
        return select_across_chunks(snapshot, written, domain) | select(snapshot, composed, domain)

    def may_pass_in(self, file: Haystack) -> bool:
        return any(self._fits(scope.qualified_name) for chunk in file.chunks for scope in chunk.scopes)

    def passes(self, file: Haystack, span: Span) -> bool:
        chunk, offset = file.locate(span[0])
        return any(s.start <= offset < s.end and self._fits(s.qualified_name) for s in chunk.scopes)

    def _parts_of(self, name: str) -> list[str]:
        """`TEST(A,B)` is `TEST(A, B)`."""
        return name_parts(self._spelled(name).replace(", ", ","))

    def _fits(self, qualified_name: str) -> bool:
        if qualified_name not in self._verdicts:
            parts = self._parts_of(qualified_name) if self._needed in self._spelled(qualified_name) else []
            self._verdicts[qualified_name] = any(
                all(
                    wanted.match(part)
                    or wanted.match(part.partition(":")[0])  # A selector's first word will do.
                    for wanted, part in zip(self._parts, parts[first:], strict=False)
                )
                for first in range(len(parts) - len(self._parts) + 1)
            )
        return self._verdicts[qualified_name]


class _Condition(_Test):
    """A test of the `#if` condition in force."""

    def __init__(self) -> None:
        self._verdicts: dict[str | None, bool] = {}

    def passes(self, file: Haystack, span: Span) -> bool:
        condition = file.condition_at(span[0])
        if condition not in self._verdicts:
            self._verdicts[condition] = self._accepts(condition)
        return self._verdicts[condition]

    def _accepts(self, condition: str | None) -> bool:
        raise NotImplementedError


class _Only(_Condition):
    def __init__(self, snapshot: Snapshot, macro: str) -> None:
        super().__init__()
        self._snapshot, self._macro = snapshot, macro

    def narrow(self, domain: Domain) -> Domain:
        return select(self._snapshot, has(Field.WORD, self._macro), domain)

    def may_pass_in(self, file: Haystack) -> bool:
        return any(self._accepts(arm.condition) for chunk in file.chunks for arm in chunk.conditions)

    def _accepts(self, condition: str | None) -> bool:
        return only_when_defined(condition, self._macro)


class _Alive(_Condition):
    """Not known to be dead under some settings. They count together: `A || B` dies only of both."""

    def __init__(self, settings: Sequence[tree.HitFilter]) -> None:
        super().__init__()
        self._macros: dict[str, str | None] = {}
        for setting in settings:
            macro, equals, value = setting.value.partition("=")
            self._macros[macro] = None if setting.name == "undefine" else value if equals else "1"

    def _accepts(self, condition: str | None) -> bool:
        return evaluate(condition, self._macros) is not False


class _Combined(_Test):
    def __init__(self, tests: Sequence[HitTest]) -> None:
        self._tests = tests
        self.needs_whole_file = any(test.needs_whole_file for test in tests)

    def prepare(self, keys: Collection[int]) -> None:
        for test in self._tests:
            test.prepare(keys)


class _All(_Combined):
    def narrow(self, domain: Domain) -> Domain:
        for test in self._tests:
            domain = test.narrow(domain)
        return domain

    def may_pass_in(self, file: Haystack) -> bool:
        return all(test.may_pass_in(file) for test in self._tests)

    def passes(self, file: Haystack, span: Span) -> bool:
        return all(test.passes(file, span) for test in self._tests)


class _Any(_Combined):
    def narrow(self, domain: Domain) -> Domain:
        narrowed = [keys for test in self._tests if (keys := test.narrow(domain)) is not None]
        return united(narrowed) if len(narrowed) == len(self._tests) else None

    def may_pass_in(self, file: Haystack) -> bool:
        return any(test.may_pass_in(file) for test in self._tests)

    def passes(self, file: Haystack, span: Span) -> bool:
        return any(test.passes(file, span) for test in self._tests)


class _Not(_Combined):
    def passes(self, file: Haystack, span: Span) -> bool:
        return not self._tests[0].passes(file, span)


def hit_test(snapshot: Snapshot, node: tree.Node, case_sensitive: bool) -> HitTest:
    """The test for a tree whose leaves are all hit filters."""
    match node:
        case tree.And(parts):
            settings = [
                p for p in parts if isinstance(p, tree.HitFilter) and p.name in ("define", "undefine")
            ]
            tests = [hit_test(snapshot, part, case_sensitive) for part in parts if part not in settings]
            return _All([*tests, _Alive(settings)] if settings else tests)
        case tree.Or(parts):
            return _Any([hit_test(snapshot, part, case_sensitive) for part in parts])
        case tree.Not(part):
            return _Not([hit_test(snapshot, part, case_sensitive)])
        case tree.HitFilter("in", place):
            return _Place(place)
        case tree.HitFilter("kind", kind):
            return (_Space if kind.lower() in SPACES else _Kind)(snapshot, kind.lower())
        case tree.HitFilter("scope", name):
            return _Scope(snapshot, name, case_sensitive)
        case tree.HitFilter("only", macro):
            return _Only(snapshot, macro)
    assert isinstance(node, tree.HitFilter)
    return _Alive([node])
