"""OpenGrok's links and read-side API, answered from xref's index."""

from flask import Blueprint

from web.opengrok import api, feeds, links

blueprint = Blueprint("opengrok", __name__, template_folder="templates")
blueprint.register_blueprint(api.blueprint)
feeds.add_routes(blueprint)
links.add_routes(blueprint)
