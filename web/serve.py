"""`xref serve`: one process keeps the index current, and several answer requests."""

import contextlib
import errno
import functools
import ipaddress
import logging
import multiprocessing
import os
import re
import socket
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from xref import BadInput
from xref.cli.options import config_option, index_option

_MOST_WORKERS = 4
# Threads take turns, so a slow query delays the others in its process but does not hold them up.
_THREADS_OF_A_WORKER = 16
_SHORTEST_TOKEN = 8
# granian applies this in every process. Its own would log to standard output, which is kept for the address.
_LOGGING = {
    "formatters": {"timed": {"format": "%(asctime)s %(message)s", "datefmt": "%Y-%m-%d %H:%M:%S"}},
    "handlers": {"errors": {"class": "logging.StreamHandler", "formatter": "timed"}},
    "loggers": {"_granian": {"level": "ERROR"}},
    "root": {"handlers": ["errors"]},
}


@click.command("serve")
@click.argument("root", required=False, type=click.Path(path_type=Path))
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8080, show_default=True, help="0 takes a free one."
)
@click.option("--watch/--no-watch", default=True, help="Follow edits after the first update.")
@click.option("--no-index", is_flag=True, help="Only read the index; something else keeps it current.")
@click.option("--projects/--no-projects", default=None, help="Make each top-level folder a project.")
@click.option(
    "--token", envvar="XREF_TOKEN", show_envvar=True, help="What clients must give as their password."
)
@click.option("--public", is_flag=True, help="Let anyone who reaches --host read the tree, without a token.")
@click.option(
    "--allow-host", multiple=True, metavar="NAME", help="A further name that the server answers to."
)
@click.option("--prefix", default="", metavar="PATH", help="Serve below this path, such as /source.")
@click.option("--workers", type=click.IntRange(1, 256), help=f"Default: one a core, up to {_MOST_WORKERS}.")
@click.option("--quiet", is_flag=True, help="Do not log requests.")
@index_option
@config_option
def serve_command(
    root: Path | None,
    host: str,
    port: int,
    watch: bool,
    no_index: bool,
    projects: bool | None,
    token: str | None,
    public: bool,
    allow_host: tuple[str, ...],
    prefix: str,
    workers: int | None,
    quiet: bool,
    index: str | None,
    config: str | None,
) -> None:
    """Serve the pages and the API, index what is new in ROOT, and follow edits.

    Without ROOT it takes the root recorded in the index.
    """
    address = _resolve(host)
    is_local = ipaddress.ip_address(address).is_loopback
    _check_access(host, is_local, token, public)
    prefix = _checked_prefix(prefix)
    port = _free_port(address, port)
    names = (host, *allow_host, *(() if is_local else (socket.gethostname(), socket.getfqdn())))
    with _kept_current(root, index, config, watch, no_index, projects) as location:
        shown_host = f"[{host}]" if ":" in host else host
        load = functools.partial(_load_app, location, prefix, token, names, quiet)
        workers = workers or min(os.cpu_count() or 1, _MOST_WORKERS)
        _run(load, address, port, workers, f"http://{shown_host}:{port}{prefix}/")


def _kept_current(
    root: Path | None,
    index: str | None,
    config: str | None,
    watch: bool,
    no_index: bool,
    projects: bool | None,
) -> contextlib.AbstractContextManager[str]:
    from xref.location import find_index, is_url

    location = find_index(root, index)
    if no_index or (is_url(location) and root is None):
        return contextlib.nullcontext(location)
    from indexer.background import keep_current

    return keep_current(root, index, Path(config) if config else None, watch=watch, projects=projects)


def _resolve(host: str) -> str:
    try:
        found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        raise BadInput(
            f"cannot find the address of {host!r}; give --host an address of this machine"
        ) from None
    return str(min(found, key=lambda entry: entry[0] != socket.AF_INET)[4][0])


def _check_access(host: str, is_local: bool, token: str | None, public: bool) -> None:
    if token and not (len(token) >= _SHORTEST_TOKEN and re.fullmatch(r"[!-~]+", token)):
        raise BadInput(f"a token needs {_SHORTEST_TOKEN} or more ASCII characters and no spaces")
    if not (is_local or token or public):
        raise BadInput(f"--host {host} lets other machines read the tree; set $XREF_TOKEN, or add --public")


def _checked_prefix(prefix: str) -> str:
    parts = [part for part in prefix.split("/") if part]
    if not all(re.fullmatch(r"[\w~-][\w.~-]*", part, re.ASCII) for part in parts):
        raise BadInput(f"--prefix {prefix!r} may hold only letters, digits and . _ ~ - /, as in /source")
    return "".join(f"/{part}" for part in parts)


def _free_port(address: str, port: int) -> int:
    """granian would share a port with another granian and not say so, so try it first."""
    try:
        family = socket.AF_INET6 if ":" in address else socket.AF_INET
        with socket.create_server((address, port), family=family) as probe:
            return int(probe.getsockname()[1])
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise BadInput(f"port {port} is in use; choose another with --port") from None
        cause = os.strerror(error.errno or 0)
        raise BadInput(f"cannot listen on {address}:{port} ({cause}); check --host and --port") from None


def _run(load: Callable[[], Any], address: str, port: int, workers: int, url: str) -> None:
    from granian import Granian
    from granian.constants import HTTPModes, Interfaces
    from granian.log import LogLevels

    # tantivy's threads do not survive a fork.
    multiprocessing.set_start_method("spawn", force=True)
    # glibc would keep freed memory for each thread apart, although only one runs at a time.
    os.environ.setdefault("MALLOC_ARENA_MAX", "1")
    server = Granian(
        "xref",
        address,
        port,
        interface=Interfaces.WSGI,
        http=HTTPModes.http1,
        workers=workers,
        blocking_threads=_THREADS_OF_A_WORKER,
        respawn_failed_workers=True,
        workers_kill_timeout=3,
        log_level=LogLevels.error,
        log_dictconfig=_LOGGING,
    )
    threading.Thread(target=_announce, args=(address, port, url), daemon=True).start()
    server.serve(target_loader=load, wrap_loader=False)


def _announce(address: str, port: int, url: str) -> None:
    """Print the address once it answers, so that a person or script can use it at once."""
    target = ipaddress.ip_address(address)
    reachable = {4: "127.0.0.1", 6: "::1"}[target.version] if target.is_unspecified else address
    while True:
        with contextlib.suppress(OSError), socket.create_connection((reachable, port), timeout=1):
            click.echo(f"xref is at {url}")
            return
        time.sleep(0.02)


def _load_app(location: str, prefix: str, token: str | None, names: tuple[str, ...], quiet: bool) -> Any:
    """Runs in each worker."""
    from web.app import create_app, request_log
    from xref import Index

    threading.Thread(target=_end_with_parent, daemon=True).start()
    request_log.setLevel(logging.WARNING if quiet else logging.INFO)
    return create_app(Index(location), prefix=prefix, token=token, allowed_hosts=names)


def _end_with_parent() -> None:
    """Otherwise a killed server would leave its workers behind, holding the port."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
