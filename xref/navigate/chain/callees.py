"""Which definitions a use may run, where the language alone does not say: beyond overloads, the
specialisations, overrides, stored functions and functors. And which of them are worth entering."""

from collections.abc import Sequence

from xref.budget import Budget
from xref.declarations.space import execution_space
from xref.languages.binding import Binding, distinct, is_visible, qualified_name
from xref.model.facts import FUNCTION_KINDS, Located
from xref.model.languages import family_of, separator_of
from xref.navigate.chain.registry import Registry
from xref.navigate.hierarchy import Hierarchy
from xref.navigate.navigator import Navigator, Subject
from xref.navigate.nearness import shared_folders
from xref.store.rank import penalty

MOST_GUESSES = 4
"""Of more functions than this that a call may mean equally well, none is entered."""
_VIRTUAL = frozenset({"virtual", "override", "pure"})
CALL_OPERATORS = {"c": "operator()", "python": "__call__"}


def has_body(located: Located) -> bool:
    decl = located.decl
    is_stub = located.path.endswith((".pyi", ".pyi.in"))
    return decl.role == "definition" and (decl.kind in FUNCTION_KINDS or decl.kind == "macro") and not is_stub


def has_initialiser(located: Located) -> bool:
    """Whether a variable's text may name a function."""
    decl = located.decl
    is_long = decl.end - decl.offset > len(decl.name) + len(" = f;")
    return decl.role == "definition" and is_long and not decl.value[:1].isdigit()


def _is_kin(origin: Located, other: Located) -> bool:
    """Whether two declarations belong to one library: by their outermost namespace, or else their folder."""
    ours, theirs = (
        one.decl.container.partition("::")[0]
        if one.decl.kind != "method" or "::" in one.decl.container
        else ""
        for one in (origin, other)
    )
    if penalty(other.key) > penalty(origin.key):
        return False
    if ours and theirs and family_of(origin.language) == "c":
        return ours == theirs
    return shared_folders(origin.path, other.path) > 0 or "/" not in origin.path or "/" not in other.path


class Callees:
    def __init__(self, navigator: Navigator, budget: Budget, registry: Registry) -> None:
        self._workspace = navigator.workspace
        self._hierarchy = Hierarchy(navigator, budget)
        self._registry = registry
        self._rules = registry.rules

    def is_quiet(self, located: Located) -> bool:
        name = qualified_name(located, separator_of(located.language))
        return self._rules.is_quiet_path(located.path) or self._rules.is_quiet(name)

    def space(self, located: Located) -> str | None:
        return execution_space(self._workspace.snapshot, located)

    def likeliest(self, origin: Located, found: Sequence[Located]) -> list[Located]:
        """Of what an undecided name may mean, that which lies nearest. A mere namesake in another part of the
        tree, or in a test, is not taken."""
        if any(one.path == origin.path for one in found):
            names = {qualified_name(one) for one in found if one.path == origin.path}
        else:
            found = [one for one in found if _is_kin(origin, one)]
            nearest = max((shared_folders(origin.path, one.path) for one in found), default=0)
            names = {qualified_name(one) for one in found if shared_folders(origin.path, one.path) == nearest}
        return [one for one in found if qualified_name(one) in names]

    def bodies(self, origin: Located, found: Sequence[Located]) -> list[Located]:
        """The definitions behind the declarations of functions, with their explicit specialisations."""
        bodies = list(filter(has_body, found))
        first = found[0].decl
        if family_of(origin.language) == "c" and (
            not bodies or any(one.decl.template_params for one in found)
        ):
            counts = {len(one.decl.params or ()) for one in found}
            bodies += (
                one
                for one in self._workspace.symbols(first.name, {one.decl.container for one in found})
                if has_body(one)
                and family_of(one.language) == "c"
                and len(one.decl.params or ()) in counts
                and ("specialization" in one.decl.specifiers or (not bodies and is_visible(one, origin.path)))
            )
        return distinct(bodies)

    def by_arguments(self, origin: Located, found: Sequence[Located]) -> list[Located]:
        """A template's call may find a GPU's namesake through the namespace of an argument, such as a tag."""
        first = found[0].decl
        if not origin.decl.template_params or first.kind != "function" or not first.template_params:
            return []
        return [
            one
            for one in self._workspace.symbols(first.name, major=True)
            if has_body(one)
            and one.decl.kind == "function"
            and one.decl.template_params
            and one.decl.container != first.container
            and len(one.decl.params or ()) == len(first.params or ())
            and self._rules.is_for_gpu(one.decl.container)
            and _is_kin(origin, one)
        ]

    def overrides(self, found: Sequence[Located]) -> list[Located]:
        if all(_VIRTUAL.isdisjoint(one.decl.specifiers) for one in found):
            return []
        subject = Subject(found[0].decl.name, Binding(found, True), found[0].language)
        overrides = self._hierarchy.implementations(subject)
        return [one for one in overrides if has_body(one) and penalty(one.key) <= penalty(found[0].key)]

    def stored_in(self, pointer: Located) -> list[Located]:
        """The functions that are assigned to a field or a variable."""
        subject = Subject(pointer.decl.name, Binding([pointer], True), pointer.language)
        return list(filter(has_body, self._hierarchy.implementations(subject)))

    def run_by(self, owner: Located, is_made: bool = False) -> list[Located]:
        """The methods that run when an object of a class is called, or handed to its framework."""
        family = family_of(owner.language)
        names = [CALL_OPERATORS.get(family, "")]
        names += (rule.runs for rule in self._rules.rules.forwards if owner.decl.bases or not rule.base)
        names += ["__init__"] if is_made and family == "python" else []
        container = qualified_name(owner, separator_of(owner.language))
        found: list[Located] = []
        for name in dict.fromkeys(names):
            own = [
                one
                for one in self._workspace.symbols(name, [container])
                if one.path == owner.path or (family == "c" and "internal" not in owner.decl.specifiers)
            ]
            is_inherited = not own and family == "python" and owner.decl.bases and name != "__call__"
            found += self._hierarchy.inherited(owner, name) if is_inherited else own
        return list(filter(has_body, found))
