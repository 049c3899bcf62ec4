"""Git's URLs. Credentials are split off as one is read, so all that is kept or shown is free of them."""

import posixpath
import re
from dataclasses import dataclass, field, replace
from urllib.parse import unquote

NETWORK_SCHEMES = ("https", "http", "ssh", "git")

_HOST = r"(?P<host>\w[\w.-]*|\[[0-9A-Fa-f:.]+\])"
_WITH_SCHEME = re.compile(rf"(?:(?P<who>[^/]*)@)?{_HOST}(?::(?P<port>[0-9]+))?(?P<path>/[^?#]*)?")
_LIKE_SCP = re.compile(rf"(?:(?P<who>\w[^/:@]*)@)?{_HOST}:(?!:)(?P<path>[^@]+)")
_FORMS = "write it as https://host/path, ssh://user@host/path, user@host:path, git://host/path or a folder"


@dataclass(frozen=True, slots=True)
class Remote:
    scheme: str
    """`file` for a folder of this machine."""
    start: str
    """All before the path."""
    path: str
    host: str = ""
    user: str = field(default="", repr=False)
    """Over HTTP, where it may be a token. That of SSH is part of `start`."""
    password: str | None = field(default=None, repr=False)

    @property
    def url(self) -> str:
        return self.start + self.path

    @property
    def repository(self) -> str:
        """The path, as it is alike in all the spellings that a forge takes."""
        path = posixpath.normpath("/" + unquote(self.path).lstrip("/")).lower()
        return path.removesuffix(".git").strip("/")

    def follow(self, written: str) -> "Remote":
        """The remote of a submodule. On the same server, it has the same credentials."""
        if not written.startswith(("./", "../")):
            other = parse_remote(written)
            is_near = other.start == self.start and not other.user
            return replace(other, user=self.user, password=self.password) if is_near else other
        if not written.isprintable():
            raise ValueError(f"it holds control characters; {_FORMS}")
        path = posixpath.normpath(posixpath.join(self.path, written))
        if path.startswith("-"):
            raise ValueError(_FORMS)
        return replace(self, path=path)

    def without_secrets(self, text: str) -> str:
        """What git or a server said, fit to be kept. Git's own config may put credentials into a URL too."""
        if secret := self.password or self.user:
            text = text.replace(secret, "***")
        return re.sub(r"(?<=://)[^/\s]*@", "", text)


def parse_remote(url: str) -> Remote:
    """Raises ValueError, whose message never quotes the URL."""
    scheme, has_scheme, rest = url.partition("://")
    if not url.isprintable() or url.startswith("-") or url != url.strip():
        raise ValueError(_FORMS)
    if re.match(r"(?:file:|\w*)//[^/]*@", url):  # It would pass for a folder, and be shown whole.
        raise ValueError(_FORMS)
    if has_scheme and scheme == "file":
        return Remote("file", "file://", rest)
    if not has_scheme:
        if ":" not in url.partition("/")[0] or re.match(r"[A-Za-z]:[\\/]", url):
            return Remote("file", "", url)
        if not (found := _LIKE_SCP.fullmatch(url)) or found["path"].startswith("-"):
            raise ValueError(_FORMS)
        return Remote("ssh", url[: found.start("path")], found["path"], found["host"].lower().rstrip("."))
    found = _WITH_SCHEME.fullmatch(rest)
    if scheme not in NETWORK_SCHEMES or (found is None and "@" not in rest):
        raise ValueError(_FORMS)
    # With a bare slash in a password, a part of it would pass for the path.
    if found is None or "@" in (found["path"] or ""):
        raise ValueError(f"{_FORMS}; in a password or a path, write @ as %40 and / as %2F")
    user, has_password, password = (found["who"] or "").partition(":")
    login = f"{user}@" if user and scheme == "ssh" else ""
    server = rest[found.start("host") : found.end("port" if found["port"] else "host")]
    remote = Remote(
        scheme, f"{scheme}://{login}{server}", found["path"] or "/", found["host"].lower().rstrip(".")
    )
    if scheme in ("ssh", "git"):
        return remote
    if not unquote(found["who"] or "").isprintable():
        raise ValueError("its credentials hold control characters")
    return replace(remote, user=unquote(user), password=unquote(password) if has_password else None)
