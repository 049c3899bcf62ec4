"""The read side of OpenGrok's REST API, in its own shapes."""

from web.opengrok.api import files, history, search, suggest, system
from web.opengrok.api.routing import blueprint

# Importing a module adds its routes to the blueprint.
_ROUTES = (files, history, search, suggest, system)

__all__ = ["blueprint"]
