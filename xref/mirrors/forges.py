"""The address of a file's lines on the forge that it was mirrored from."""

import re
from urllib.parse import quote

from xref.mirrors.remotes import parse_remote

NO_FORGE = "none"
_FORGES = {
    "github": "{web}/blob/{commit}/{path}#L{first}-L{last}",
    "gitlab": "{web}/-/blob/{commit}/{path}#L{first}-{last}",
    "gitea": "{web}/src/commit/{commit}/{path}#L{first}-L{last}",
    "bitbucket": "{web}/src/{commit}/{path}#lines-{first}:{last}",
    "gitiles": "{web}/+/{commit}/{path}#{first}",
}
_BY_HOST = {
    r"(?:.*\.)?github\..*": "github",
    r"(?:.*\.)?gitlab\..*": "gitlab",
    r"(?:.*\.)?(?:gitea|forgejo)\..*|codeberg\.org": "gitea",
    r"bitbucket\.org": "bitbucket",
    r".*\.googlesource\.com": "gitiles",
}
_PLACEHOLDER = re.compile(r"\{(\w*)\}")


def check_forge(forge: str) -> None:
    """Raises ValueError."""
    if forge in ("", NO_FORGE, *_FORGES):
        return
    page, _, lines = forge.partition("#")
    is_template = (
        re.match(r"\{web\}|https?://[^/@]+/", page)
        and {"path"} <= set(_PLACEHOLDER.findall(page)) <= {"web", "repository", "commit", "path"}
        and set(_PLACEHOLDER.findall(lines)) <= {"first", "last"}
    )
    if not is_template:
        example = "https://host/{repository}/tree/{path}?id={commit}#n{first}"
        raise ValueError(f"use {', '.join(_FORGES)}, {NO_FORGE}, or an address such as {example}")


def forge_address(url: str, forge: str, commit: str, path: str) -> str:
    """With `{first}` and `{last}` still to fill in, after the `#`. Empty if the kind of forge is unknown."""
    remote = parse_remote(url)
    forge = forge or next((kind for host, kind in _BY_HOST.items() if re.fullmatch(host, remote.host)), "")
    template = _FORGES.get(forge, forge)
    if forge == NO_FORGE or ("{web}" in template and not remote.host):
        return ""
    repository = quote(remote.path.strip("/").removesuffix(".git"), safe="/%~")
    server = remote.start if remote.scheme.startswith("http") else f"https://{remote.host}"
    values = {
        "web": f"{server}/{repository}",
        "repository": repository,
        "commit": commit,
        "path": quote(path),
    }
    return _PLACEHOLDER.sub(lambda name: values.get(name[1], name[0]), template)


def forge_of_submodule(url: str, outer_url: str, outer_forge: str) -> str:
    """A template holds for it only if that does not spell the outer repository out."""
    if outer_forge == NO_FORGE:
        return NO_FORGE
    is_general = outer_forge in _FORGES or "{web}" in outer_forge or "{repository}" in outer_forge
    return outer_forge if is_general and parse_remote(url).host == parse_remote(outer_url).host else ""
