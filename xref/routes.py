"""The JSON API as a table: which route asks which question of the facade, and how arguments are spelled.

The server, its OpenAPI description and the remote client all read it, and take each route's arguments
and answer from the facade's own signatures, so the three cannot drift apart.
"""

import functools
import inspect
import typing
from dataclasses import dataclass
from typing import Any

from xref.facade.index import Index

METHOD_OF_ROUTE = {
    "search": "search",
    "facets": "facets",
    "suggest": "suggest",
    "symbols": "symbols",
    "outline": "outline",
    "definition": "definition",
    "references": "references",
    "callers": "callers",
    "callees": "callees",
    "paths": "paths",
    "hierarchy": "hierarchy",
    "implementations": "implementations",
    "bases": "bases",
    "launches": "launches",
    "kernels": "kernels",
    "type": "type_of",
    "expand": "expand",
    "explain": "explain",
    "specialisations": "specialisations",
    "includers": "includers",
    "twin": "twin",
    "file": "file",
    "read": "read",
    "folder": "folder",
    "files": "find_files",
    "trace": "trace",
    "status": "status",
    "revisions": "revisions",
    "timeline": "timeline",
    "history": "history",
    "commits": "commits",
    "blame": "blame",
    "diff": "diff",
    "patch": "patch",
    "changes": "changes",
}

TARGET = "target"
"""This argument travels as `name`, or as `path`, `line`, `column` and perhaps `text`."""

REV = "rev"
"""Every route takes it. Unless its method has such an argument, it is what the index is asked `at`."""

_SPELLINGS = {"from_": "from", "query": "q", "old": "r1", "new": "r2", "revision": REV}

ALL = "all"
"""How `None` travels where it means no limit."""


@dataclass(frozen=True)
class Argument:
    name: str
    type: type[str] | type[int] | type[bool]
    default: Any
    """`REQUIRED` if it has none."""
    takes_all: bool = False

    @property
    def spelling(self) -> str:
        return spelling_of(self.name)


REQUIRED = inspect.Parameter.empty


@dataclass(frozen=True)
class Route:
    name: str
    method: str
    description: str
    arguments: tuple[Argument, ...]
    answer: type[Any]

    @property
    def takes_buffer(self) -> bool:
        """Whether an unsaved buffer may be posted to it."""
        return any(argument.name in (TARGET, "text") for argument in self.arguments)

    @property
    def takes_any_revision(self) -> bool:
        """Whether it can ask git about a revision that is not indexed."""
        return any(argument.spelling == REV for argument in self.arguments)


def spelling_of(argument: str) -> str:
    return _SPELLINGS.get(argument, argument)


@functools.cache
def route(name: str) -> Route:
    method = getattr(Index, METHOD_OF_ROUTE[name])
    parameters = list(inspect.signature(method).parameters.values())[1:]
    hints = typing.get_type_hints(method)
    return Route(
        name=name,
        method=METHOD_OF_ROUTE[name],
        description=inspect.getdoc(method) or "",
        arguments=tuple(_argument(parameter, hints[parameter.name]) for parameter in parameters),
        answer=hints["return"],
    )


def _argument(parameter: inspect.Parameter, annotation: object) -> Argument:
    options = typing.get_args(annotation) or (annotation,)
    kind = bool if bool in options else int if int in options else str
    return Argument(parameter.name, kind, parameter.default, takes_all=kind is int and type(None) in options)
