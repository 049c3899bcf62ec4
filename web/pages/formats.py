"""How sizes, dates, paths and messages are written on pages."""

import re
import time
from datetime import UTC, datetime

from markupsafe import Markup

from web.pages.routing import blueprint
from xref.model.languages import LANGUAGES

_DAY = 86_400
_UNITS_OF_TIME = (("year", 365 * _DAY), ("month", 30 * _DAY), ("day", _DAY), ("hour", 3_600), ("minute", 60))
_ADDRESS = re.compile(r"""(https?://[^\s<>"'`()\[\]]*[\w/=])""")


@blueprint.app_template_filter()
def grouped(number: int) -> str:
    return f"{number:,}"


@blueprint.app_template_filter()
def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


@blueprint.app_template_filter()
def size(byte_count: int) -> str:
    for unit, scale in (("GB", 1e9), ("MB", 1e6), ("kB", 1e3)):
        if byte_count >= scale:
            return f"{byte_count / scale:.1f} {unit}"
    return f"{byte_count} B"


def seconds_of(moment: float | str) -> float:
    """Seconds since the epoch, from those or from ISO 8601. Git accepts dates that no calendar has."""
    try:
        return datetime.fromisoformat(moment).timestamp() if isinstance(moment, str) else moment
    except (ValueError, OverflowError):
        return 0.0


@blueprint.app_template_filter()
def ago(moment: float | str) -> str:
    elapsed = time.time() - seconds_of(moment)
    if elapsed < -_DAY:
        return timestamp(moment)
    for unit, length in _UNITS_OF_TIME:
        if elapsed >= length:
            return f"{counted(int(elapsed // length), unit)} ago"
    return "just now"


@blueprint.app_template_filter()
def timestamp(moment: float | str) -> str:
    try:
        return datetime.fromtimestamp(seconds_of(moment), UTC).strftime("%Y-%m-%d %H:%M UTC")
    except (ValueError, OverflowError, OSError):
        return "an impossible date"


@blueprint.app_template_filter()
def language_title(name: str) -> str:
    return LANGUAGES[name].title if name in LANGUAGES else name


@blueprint.app_template_filter()
def file_name(path: str) -> str:
    return path.rpartition("/")[2]


@blueprint.app_template_filter()
def parent(path: str) -> str:
    return path.rpartition("/")[0]


@blueprint.app_template_filter()
def steps(path: str) -> list[tuple[str, str]]:
    """The name and path of each folder on the way to a path, and of the path itself."""
    names = path.split("/") if path else []
    return [(name, "/".join(names[: depth + 1])) for depth, name in enumerate(names)]


@blueprint.app_template_filter()
def with_links(text: str) -> Markup:
    """Jinja's `urlize` would also take code such as `model.net` for an address."""
    anchor = Markup('<a href="{0}" rel="nofollow noreferrer">{0}</a>')
    return Markup().join(
        anchor.format(part) if at % 2 else part for at, part in enumerate(_ADDRESS.split(text))
    )
