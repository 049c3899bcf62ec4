"""Personal tokens. Each is a note beside the index, so that all servers of one index know it at once."""

import hashlib
import hmac
import os
import re
import secrets
import time
from contextlib import suppress

import msgspec
from msgspec import Struct

from xref.errors import BadInput, NotFound, Unauthorized, Unavailable
from xref.location import INDEX_FOLDER, is_url
from xref.model.access import GROUP, TOKEN_PREFIX, User, fault_of_reader
from xref.store.engine import Engine

_NOTE = "token-"
_SHAPE = re.compile(rf"{TOKEN_PREFIX}([0-9a-f]{{12}})_[0-9a-f]{{48}}")
_DAY = 86_400


class PersonalToken(Struct, frozen=True):
    id: str
    user: str
    groups: tuple[str, ...]
    label: str
    issued: float
    expires: float | None
    digest: str
    """The token is random and long, so a plain SHA-256 hides it."""


class PersonalTokens:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def issue(self, user: str, groups: tuple[str, ...], label: str, days: int) -> tuple[PersonalToken, str]:
        """The record, and the token itself, which is stored nowhere. With 0 `days` it never expires."""
        if user.startswith(GROUP):
            raise BadInput("a token belongs to a user; name the groups with --group")
        for reader in (user, *(GROUP + group.removeprefix(GROUP) for group in groups)):
            if fault := fault_of_reader(reader):
                raise BadInput(f"{reader!r} can be no reader: {fault}")
        if not label.isprintable():
            raise BadInput("a label cannot hold a control character")
        self._check_owner()
        id_, now = secrets.token_hex(6), time.time()
        secret = f"{TOKEN_PREFIX}{id_}_{secrets.token_hex(24)}"
        names = tuple(sorted({group.removeprefix(GROUP) for group in groups}))
        token = PersonalToken(
            id_, user, names, label, now, now + days * _DAY if days else None, self._digest(secret)
        )
        self._write(id_, msgspec.json.encode(token))
        return token, secret

    def all(self) -> list[PersonalToken]:
        """The oldest first."""
        self._check_owner()
        found = (self._read(name.removeprefix(_NOTE)) for name in self._engine.note_names(_NOTE))
        return sorted(filter(None, found), key=lambda token: token.issued)

    def revoke(self, id_: str | None, user: str | None) -> list[PersonalToken]:
        """One token, given by its id or whole, or all of a user's."""
        whole = _SHAPE.fullmatch(id_ or "")
        wanted = whole[1] if whole else id_
        found = [token for token in self.all() if token.id == wanted or token.user == user]
        if not found:
            raise NotFound("there is no such token; `xref token list` shows them")
        for token in found:
            self._write(token.id, b"")
        return found

    def user_of(self, secret: str) -> User:
        shape = _SHAPE.fullmatch(secret)
        token = self._read(shape[1]) if shape else None
        if token is None or not hmac.compare_digest(token.digest.encode(), self._digest(secret).encode()):
            raise Unauthorized("this token is not known here, or was revoked; ask for a new one")
        if token.expires is not None and token.expires <= time.time():
            raise Unauthorized("this token has expired; ask for a new one")
        return User(token.user, frozenset(token.groups))

    def _read(self, id_: str) -> PersonalToken | None:
        with suppress(msgspec.DecodeError, UnicodeDecodeError):
            return msgspec.json.decode(self._engine.note(_NOTE + id_), type=PersonalToken)
        return None

    def _write(self, id_: str, value: bytes) -> None:
        self._engine.write_note(_NOTE + id_, value)
        if self._engine.note(_NOTE + id_) != value:
            raise Unavailable(f"cannot write to the index at {self._engine.location}; nothing has changed")

    def _digest(self, secret: str) -> str:
        """An index that came with a tree may hold its maker's tokens, but cannot know its own inode."""
        location = self._engine.location
        is_in_tree = not is_url(location) and os.path.basename(location) == INDEX_FOLDER
        seal = os.stat(location).st_ino if is_in_tree else 0
        return hashlib.sha256(f"{secret} {seal}".encode()).hexdigest()

    def _check_owner(self) -> None:
        """What root writes, the server could not read."""
        location = self._engine.location
        if self._engine.reader() is None:
            raise Unavailable(f"there is no index at {location}; give --index, or start the server first")
        if not is_url(location) and hasattr(os, "geteuid"):
            with os.scandir(location) as entries:
                if any(
                    entry.is_dir() and entry.stat().st_uid != os.geteuid()
                    for entry in entries
                    if entry.name != "lost+found"
                ):
                    raise Unavailable(f"the index at {location} is another user's; run this as its owner")
