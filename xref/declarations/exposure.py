"""How much of the tree can use a definition. Among namesakes, the most exposed is the likeliest meant."""

from collections.abc import Callable, Collection
from functools import cache

from xref.languages.binding import is_visible
from xref.model.facts import Located
from xref.store.filters import Field
from xref.store.snapshot import Snapshot
from xref.store.terms import term

PUBLIC, ORDINARY, PRIVATE = range(3)


def include_owner(path: str) -> str | None:
    """The folder whose `include` folder holds a path. "" is the root."""
    owner, found, _ = f"/{path}/".rpartition("/include/")
    return owner[1:] if found else None


def _module_term(path: str) -> str:
    return term(Field.CODE, path.rpartition(".")[0].removesuffix("/__init__").rpartition("/")[2])


def exposure_among(snapshot: Snapshot, namesakes: Collection[Located]) -> Callable[[Located], int]:
    """Grades each of the declarations of one name.

    `PUBLIC` is in the project's own `include` folder. `PRIVATE` is hidden in a source file, or in a Python
    script that nothing imports.
    """
    # A header that both declares and defines a function holds only the stub for when it is configured out.
    declaring = {
        one.path for one in namesakes if one.decl.role == "declaration" and one.decl.params is not None
    }

    @cache
    def scripts() -> set[str]:
        modules = {one.path: _module_term(one.path) for one in namesakes if one.path.endswith(".py")}
        named = snapshot.reader.known_terms(Field.CODE, set(modules.values()))
        return {path for path, module in modules.items() if module not in named}

    def exposure(located: Located) -> int:
        path = located.path
        if not is_visible(located, "") or (path.endswith(".py") and path in scripts()):
            return PRIVATE
        is_public = include_owner(path) == snapshot.project_of(path) and path not in declaring
        return PUBLIC if is_public and located.decl.kind != "field" else ORDINARY

    return exposure
