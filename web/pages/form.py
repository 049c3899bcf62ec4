"""The state of a search. It lives in the address; the controls, results and links all read it here."""

from dataclasses import dataclass

from flask import request

from web.pages.chrome import index_summary
from web.pages.routing import blueprint, is_on
from xref.errors import BadInput
from xref.facade.queries import query_with_filter
from xref.patterns import compile_possessive

_SEARCH_PAGES = ("pages.search", "pages.more", "pages.facets")
_NAME = compile_possessive(
    r"(?:defs?:)?((?:\w++(?:::|\.))*+(\w++))(?: ++-?(?:lang|path|project|kind):\S++)*+"
)


@dataclass(frozen=True, slots=True)
class SearchForm:
    text: str = ""
    literal: bool = False
    folder: str = ""
    projects: tuple[str, ...] = ()

    @classmethod
    def from_request(cls) -> "SearchForm":
        """Unknown projects are dropped: links made for OpenGrok name one even for a single root."""
        given = set(request.args.getlist("project"))
        projects = tuple(name for name in index_summary().projects if name in given) if given else ()
        folder = request.args.get("within", "").strip("/")
        # A project is a top folder. Picking others than the folder's own leaves that folder behind.
        is_left_behind = projects and folder.partition("/")[0] not in projects
        text = request.args.get("q", "").strip()
        return cls(text, is_on("literal"), "" if is_left_behind else folder, projects)

    @property
    def within(self) -> tuple[str, ...]:
        return (self.folder,) if self.folder else self.projects

    @property
    def name(self) -> str | None:
        """The last part of the name that the query asks for, if it is one name with or without filters."""
        wanted = _NAME.fullmatch(self.text)
        return wanted[2] if wanted else None

    @property
    def is_qualified_name(self) -> bool:
        wanted = _NAME.fullmatch(self.text)
        return wanted is not None and wanted.start(1) == 0 and "::" in wanted[1] and not self.literal

    def refined(self, term: str) -> str:
        return query_with_filter(self.text, term, literal=self.literal)


@blueprint.app_template_global()
def search_form() -> SearchForm:
    """For the header. It never fails, because the error page has one too."""
    try:
        form = SearchForm.from_request()
    except BadInput:
        form = SearchForm(request.args.get("q", ""))
    return form if request.endpoint in _SEARCH_PAGES else SearchForm(projects=form.projects)
