"""`xref serve`: one process keeps the index current, and several answer requests."""

import contextlib
import errno
import functools
import ipaddress
import logging
import os
import re
import socket
from pathlib import Path
from typing import Any
from wsgiref.types import WSGIApplication

import click

from web.peers import can_tell_users
from xref import BadInput
from xref.cli.options import config_option, index_option, revisions_option

_MOST_WORKERS = 4
_SHORTEST_TOKEN = 8


@click.command("serve")
@click.argument("root", required=False, type=click.Path(path_type=Path))
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8080, show_default=True, help="0 takes a free one."
)
@click.option("--watch/--no-watch", default=True, help="Follow edits after the first update.")
@click.option("--no-index", is_flag=True, help="Only read the index; something else keeps it current.")
@click.option("--no-link", is_flag=True, help="Store no references. Their lists are then slower.")
@click.option("--projects/--no-projects", default=None, help="Make each top-level folder a project.")
@click.option(
    "--token", envvar="XREF_TOKEN", show_envvar=True, help="What clients must give as their password."
)
@click.option(
    "--hook-secret",
    envvar="XREF_HOOK_SECRET",
    show_envvar=True,
    help="What lets a forge call POST /api/sync.",
)
@click.option("--public", is_flag=True, help="Let anyone who reaches --host read the tree, without a token.")
@click.option(
    "--trust-proxy",
    is_flag=True,
    help="Take the user and groups from the headers of requests with the token.",
)
@click.option(
    "--allow-host", multiple=True, metavar="NAME", help="A further name that the server answers to."
)
@click.option("--prefix", default="", metavar="PATH", help="Serve below this path, such as /source.")
@click.option("--workers", type=click.IntRange(1, 256), help=f"Default: one a core, up to {_MOST_WORKERS}.")
@click.option("--quiet", is_flag=True, help="Do not log requests.")
@index_option
@config_option
@revisions_option
def serve_command(
    root: Path | None,
    host: str,
    port: int,
    watch: bool,
    no_index: bool,
    no_link: bool,
    projects: bool | None,
    token: str | None,
    hook_secret: str | None,
    public: bool,
    trust_proxy: bool,
    allow_host: tuple[str, ...],
    prefix: str,
    workers: int | None,
    quiet: bool,
    index: str | None,
    config: str | None,
    revisions: tuple[str, ...],
) -> None:
    """Serve the pages and the API, index what is new in ROOT, and follow edits.

    Without ROOT it takes the root recorded in the index. Projects that have a `url` in the --config file
    need none: they are cloned and kept current.
    """
    address = _resolve(host)
    is_local = ipaddress.ip_address(address).is_loopback
    _check_access(host, is_local, token, public, allow_host)
    if trust_proxy and not token:
        raise BadInput("--trust-proxy believes only the requests that carry the token; set $XREF_TOKEN")
    _check_hook_secret(hook_secret, token)
    prefix = _checked_prefix(prefix)
    names = (host, *allow_host, *(() if is_local else (socket.gethostname(), socket.getfqdn())))
    with (
        _listen(address, port) as listener,
        _kept_current(root, index, config, watch, no_index, projects, not no_link, revisions) as location,
    ):
        from web.workers import run_workers

        shown_host = f"[{host}]" if ":" in host else host
        click.echo(f"xref is at http://{shown_host}:{listener.getsockname()[1]}{prefix}/")
        load = functools.partial(
            _load_app,
            location,
            config,
            quiet,
            prefix=prefix,
            token=token,
            allowed_hosts=names,
            owner_only=not (token or public),
            trust_proxy=trust_proxy,
            hook_secret=hook_secret,
        )
        run_workers(load, listener, workers or min(os.cpu_count() or 1, _MOST_WORKERS))


def _kept_current(
    root: Path | None,
    index: str | None,
    config: str | None,
    watch: bool,
    no_index: bool,
    projects: bool | None,
    link: bool,
    revisions: tuple[str, ...],
) -> contextlib.AbstractContextManager[str]:
    from xref.location import find_index, is_url

    location = find_index(root, index, to_read=no_index)
    if no_index or (is_url(location) and root is None):
        if config:  # Its readers hold here too, so a mistyped one stops the start.
            from xref.settings import load_settings

            load_settings(Path(config).parent, config)
        return contextlib.nullcontext(location)
    from indexer.background import keep_current

    return keep_current(
        root,
        index,
        Path(config) if config else None,
        watch=watch,
        projects=projects,
        link=link,
        revisions=revisions or None,
    )


def _resolve(host: str) -> str:
    try:
        found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        raise BadInput(
            f"cannot find the address of {host!r}; give --host an address of this machine"
        ) from None
    return str(min(found, key=lambda entry: entry[0] != socket.AF_INET)[4][0])


def _check_access(host: str, is_local: bool, token: str | None, public: bool, names: tuple[str, ...]) -> None:
    if token and not (len(token) >= _SHORTEST_TOKEN and re.fullmatch(r"[!-~]+", token)):
        raise BadInput(f"a token needs {_SHORTEST_TOKEN} or more ASCII characters and no spaces")
    if token or public:
        return
    mend = "set $XREF_TOKEN, or add --public"
    if not is_local:
        raise BadInput(f"--host {host} lets other machines read the tree; {mend}")
    if names:
        raise BadInput(f"--allow-host is for a proxy, which lets others read the tree; {mend}")
    if not can_tell_users():
        raise BadInput(f"this system does not tell which of its users is asking; {mend}")


def _check_hook_secret(secret: str | None, token: str | None) -> None:
    if secret and not (len(secret) >= _SHORTEST_TOKEN and re.fullmatch(r"[!-~]+", secret)):
        raise BadInput(f"a hook's secret needs {_SHORTEST_TOKEN} or more ASCII characters and no spaces")
    if secret and secret == token:
        raise BadInput("the forge gets the hook's secret, so it must differ from the token")


def _checked_prefix(prefix: str) -> str:
    parts = [part for part in prefix.split("/") if part]
    if not all(re.fullmatch(r"[\w~-][\w.~-]*", part, re.ASCII) for part in parts):
        raise BadInput(f"--prefix {prefix!r} may hold only letters, digits and . _ ~ - /, as in /source")
    return "".join(f"/{part}" for part in parts)


def _listen(address: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in address else socket.AF_INET
        return socket.create_server(
            (address, port), family=family, backlog=1024, dualstack_ipv6=address == "::"
        )
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise BadInput(f"port {port} is in use; choose another with --port") from None
        cause = os.strerror(error.errno or 0)
        raise BadInput(f"cannot listen on {address}:{port} ({cause}); check --host and --port") from None


def _load_app(location: str, config: str | None, quiet: bool, **options: Any) -> WSGIApplication:
    """Runs in each worker."""
    from web.app import create_app, request_log
    from xref import Index

    request_log.setLevel(logging.WARNING if quiet else logging.INFO)
    return create_app(Index(location, config=config), **options)
