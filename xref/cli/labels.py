"""How a line of output names the code around it."""

from xref.model.search import Scope


def scope_label(scope: Scope | None) -> str:
    if scope is None:
        return ""
    has_brackets = scope.is_function and not scope.qualified_name.endswith(")")
    return f"in {scope.qualified_name}{'()' * has_brackets}"
