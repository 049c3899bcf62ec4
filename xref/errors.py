"""The failures that users are meant to see. Each message is one line that names the cause and the mend."""


class XrefError(Exception):
    """Base of every expected failure. The terminal exits 2 on it; HTTP answers with `status`."""

    status = 400


class BadInput(XrefError):
    """A query, place, setting or argument that cannot be used as given."""


class Unauthorized(XrefError):
    """The server wants a token that the request did not carry."""

    status = 401


class Forbidden(Unauthorized):
    """The server has no token, and belongs to another user."""

    status = 403


class NotFound(XrefError):
    """A path or revision that the index does not hold."""

    status = 404


class TooLarge(XrefError):
    """Input past a stated limit."""

    status = 413


class Unavailable(XrefError):
    """The index is missing, damaged, locked or out of reach."""

    status = 503
