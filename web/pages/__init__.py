"""The HTML pages. They format what the facade answers, and decide nothing about code themselves."""

from web.pages import (
    assets,
    chrome,
    diagrams,
    diffs,
    downloads,
    folders,
    history,
    kernels,
    permalinks,
    review,
    revisions,
    search,
    source,
    symbols,
    timeline,
    traces,
    twins,
)
from web.pages.chrome import error_page
from web.pages.routing import blueprint

# Importing a module adds its routes to the blueprint.
_ROUTES = (
    assets,
    chrome,
    diagrams,
    diffs,
    downloads,
    folders,
    history,
    kernels,
    permalinks,
    review,
    revisions,
    search,
    source,
    symbols,
    timeline,
    traces,
    twins,
)

__all__ = ["blueprint", "error_page"]
