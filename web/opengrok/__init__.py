"""OpenGrok's links and read-side API, answered from xref's index."""

from flask import Blueprint

blueprint = Blueprint("opengrok", __name__, template_folder="templates")
