"""Finds the namespace of `Store` in `void Store::open() {...}`, where `using` may have brought it in."""

from xref.model.facts import TYPE_KINDS, Decl, Qualifier

_MOST_CANDIDATES = 24
_MOST_QUALIFIERS = 200
_MOST_USINGS = 400
_MOST_NESTED = 4
"""Namespaces already in use, in which a further `using namespace` may name one."""
SCOPE_KINDS = TYPE_KINDS | {"namespace"}


def _joined(outer: str, inner: str) -> str:
    return f"{outer}::{inner}" if outer and inner else outer or inner


def _lies_in(inner: str, outer: str) -> bool:
    return not outer or f"{inner}::".startswith(f"{outer}::")


class Homes:
    def __init__(self, answers: tuple[tuple[Qualifier, str], ...] = ()) -> None:
        self.asked: dict[Qualifier, None] = {}
        """What only other files can tell."""
        self._answers = dict(answers)
        self._used: dict[tuple[str, str, str], None] = {}
        """Where a `using` stands, the name that it brings in or `*`, and a namespace that it may mean."""
        self._declared: set[tuple[str, str]] = set()
        self._counted = 0

    def for_another_view(self) -> "Homes":
        other = Homes(tuple(self._answers.items()))
        other.asked = self.asked
        return other

    def add_using(self, using: Decl) -> None:
        if using.name == "*" and using.kind == "namespace":
            named = using.target
        elif using.kind == "typedef" and using.role == "alias":
            named = using.target.rpartition("::")[0]
        else:
            return
        if named.startswith("::"):
            starts = [""]
        else:
            parts = using.container.split("::") if using.container else []
            starts = ["::".join(parts[:count]) for count in range(len(parts), -1, -1)]
            starts += [meant for _, name, meant in self._used if name == "*"][:_MOST_NESTED]
        if len(self._used) < _MOST_USINGS:
            for start in starts:
                self._used[using.container, using.name, _joined(start, named.lstrip(":"))] = None

    def of(self, container: str, qualifier: str, decls: list[Decl]) -> str:
        """The scope in which a qualifier starts that is written in `container`, after `decls`."""
        if not self._used:
            return container
        name = qualifier.partition("::")[0]
        # A definition has to stand in a namespace around its home.
        meant = [
            namespace
            for where, brought, namespace in self._used
            if brought in ("*", name) and _lies_in(container, where) and _lies_in(namespace, container)
        ]
        candidates = tuple(dict.fromkeys([container, *meant]))[:_MOST_CANDIDATES]
        if len(candidates) == 1:
            return container
        self._declared.update(
            (decl.container, decl.name)
            for decl in decls[self._counted :]
            if decl.kind in SCOPE_KINDS and decl.is_symbol
        )
        self._counted = len(decls)
        for candidate in candidates:
            if (candidate, name) in self._declared:
                return candidate
        question = Qualifier(name, candidates)
        if len(self.asked) < _MOST_QUALIFIERS:
            self.asked[question] = None
        return self._answers.get(question, container)
