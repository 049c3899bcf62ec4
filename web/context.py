"""What every view needs: the index, and a request's arguments as values."""

from contextlib import suppress

from flask import g, request

from xref import BadInput, Index, XrefError

_LARGEST_NUMBER = 10**9
_FLAG_VALUES = {"true": True, "1": True, "yes": True, "on": True, "false": False, "0": False, "no": False}


def current_index() -> Index:
    """At the request's revision."""
    return todays_index().at(current_revision())


def current_revision() -> str:
    """The indexed revision that the request is answered at, as it was written. Empty for the working tree."""
    revision: str = g.get("revision", "")
    return revision


def todays_index() -> Index:
    """As the asker may see it."""
    index: Index = g.index
    return index


def widest_index() -> Index:
    """For monitoring and hooks, which show no code: with every project if the server's token or a hook's
    secret came without a user, and else as the asker may see it."""
    index: Index = g.widest_index
    return index


def is_in_tree(index: Index, path: str) -> bool:
    """Whether the index can show a file or folder of this path."""
    for look_up in (index.file, index.folder):
        with suppress(XrefError):
            look_up(path)
            return True
    return False


def number(name: str, default: int) -> int:
    """A whole number from the query string. Left out or empty, it is the default."""
    text = request.args.get(name)
    return parse_number(name, text) if text else default


def parse_number(name: str, text: str, or_else: str = "") -> int:
    if not (text.isascii() and text.isdigit() and len(text) < 20 and int(text) <= _LARGEST_NUMBER):
        raise BadInput(
            f"{name} must be a whole number from 0 to {_LARGEST_NUMBER}{or_else}, not {text[:40]!r}"
        )
    return int(text)


def parse_flag(name: str, text: str) -> bool:
    if text.lower() not in _FLAG_VALUES:
        raise BadInput(f"{name} must be true or false, not {text[:40]!r}")
    return _FLAG_VALUES[text.lower()]
