"""How much of the tree can use a definition. Among namesakes, the most exposed is the likeliest meant."""

from collections.abc import Callable, Iterable
from functools import cache

from xref.languages.binding import is_visible
from xref.model.facts import Located
from xref.store.filters import Field
from xref.store.snapshot import Snapshot
from xref.store.terms import has

PUBLIC, ORDINARY, PRIVATE = range(3)


def include_owner(path: str) -> str | None:
    """The folder whose `include` folder holds a path. "" is the root."""
    owner, found, _ = f"/{path}/".rpartition("/include/")
    return owner[1:] if found else None


def exposure_among(snapshot: Snapshot, namesakes: Iterable[Located]) -> Callable[[Located], int]:
    """Grades each of the declarations of one name.

    `PUBLIC` is in the project's own `include` folder. `PRIVATE` is hidden in a source file, or in a Python
    script that nothing imports.
    """
    # A header that both declares and defines a function holds only the stub for when it is configured out.
    declaring = {
        one.path for one in namesakes if one.decl.role == "declaration" and one.decl.params is not None
    }

    @cache
    def is_script(path: str) -> bool:
        module = path.rpartition(".")[0].removesuffix("/__init__").rpartition("/")[2]
        return not snapshot.reader.count(has(Field.CODE, module))

    def exposure(located: Located) -> int:
        path = located.path
        if not is_visible(located, "") or (path.endswith(".py") and is_script(path)):
            return PRIVATE
        is_public = include_owner(path) == snapshot.project_of(path) and path not in declaring
        return PUBLIC if is_public and located.decl.kind != "field" else ORDINARY

    return exposure
