"""A forge on 127.0.0.1, remotes that misbehave, and a site that mirrors them."""

import base64
import contextlib
import functools
import http.server
import json
import socket
import socketserver
import subprocess
import threading
import time
from pathlib import Path

import xref
from indexer import update_index
from indexer.mirror.schedule import fetch_once
from indexer.tree import Request
from tests.repositories import Repo
from tests.support import new_location


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while True:
        with contextlib.suppress(xref.XrefError, OSError):
            if found := condition():
                return found
        assert time.monotonic() < deadline
        time.sleep(0.05)


class Forge:
    def __init__(self, folder, port, prefix=""):
        self.folder, self.port, self.prefix = folder, port, prefix

    @classmethod
    @contextlib.contextmanager
    def running(cls, folder):
        port = free_port()
        programs = subprocess.check_output(["git", "--exec-path"], text=True).strip()
        flags = "--listen=127.0.0.1", f"--port={port}", "--export-all", f"--base-path={folder}"
        with subprocess.Popen([Path(programs, "git-daemon"), *flags], stderr=subprocess.DEVNULL) as daemon:
            try:
                wait_until(lambda: socket.create_connection(("127.0.0.1", port)).close() or True)
                yield cls(folder, port)
            finally:
                daemon.terminate()

    def url(self, name, port=None):
        return f"git://127.0.0.1:{port or self.port}/{self.prefix}{name}"

    def repo(self, name, files=None):
        """A commit to it is as good as a push."""
        repo = Repo(self.folder / name)
        if files:
            repo.commit(f"Start {name}", files)
        return repo


def link_submodule(repo, path, url, commit, name=None):
    for key, value in ("path", path), ("url", url):
        repo.git("config", "-f", ".gitmodules", f"submodule.{name or path}.{key}", value)
    (repo.root / path).mkdir(parents=True, exist_ok=True)
    repo.git("update-index", "--add", "--cacheinfo", f"160000,{commit},{path}")
    return repo.commit(f"Move {path}")


@contextlib.contextmanager
def _serving(server):
    server.daemon_threads = True
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    with server:
        try:
            yield server
        finally:
            server.shutdown()


def stalling(port, after_bytes):
    """A relay to a port that passes on only so much of each answer. It has the events `has_stalled` and
    `was_left`, and sets no limit once `after_bytes` is None."""

    class Relay(socketserver.BaseRequestHandler):
        def handle(self):
            with socket.create_connection(("127.0.0.1", port)) as far, contextlib.suppress(OSError):
                threading.Thread(target=self.answer, args=(far,), daemon=True).start()
                while data := self.request.recv(65536):
                    far.sendall(data)
            if server.has_stalled.is_set():
                server.was_left.set()

        def answer(self, far):
            passed = 0
            with contextlib.suppress(OSError):
                while data := far.recv(4096):
                    passed += len(data)
                    if server.after_bytes is not None and passed > server.after_bytes:
                        server.has_stalled.set()
                        return
                    self.request.sendall(data)
                self.request.shutdown(socket.SHUT_WR)

    server = socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay)
    server.after_bytes, server.has_stalled, server.was_left = (
        after_bytes,
        threading.Event(),
        threading.Event(),
    )
    return _serving(server)


def guarded_http(folder, credentials):
    """Git's plain HTTP protocol, for whoever gives `user:password`."""

    class Handler(http.server.SimpleHTTPRequestHandler):
        def do_GET(self):
            if self.headers["Authorization"] == "Basic " + base64.b64encode(credentials.encode()).decode():
                return super().do_GET()
            self.send_response(401)
            self.send_header("WWW-Authenticate", 'Basic realm="git"')
            return self.end_headers()

        def log_message(self, *_):
            pass

    return _serving(
        http.server.ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Handler, directory=folder))
    )


class Site:
    def __init__(self, scratch):
        self.scratch, self.config, self.location = scratch, scratch / "site.toml", new_location(scratch)
        self.index = xref.Index(self.location)

    def configure(self, rest="", **projects):
        """Each project is a URL, or a table."""
        lines = [rest]
        for name, table in projects.items():
            keys = table if isinstance(table, dict) else {"url": table}
            lines += [f"[projects.{name}]", *(f"{key} = {json.dumps(value)}" for key, value in keys.items())]
        (self.scratch / "draft.toml").write_text("\n".join(lines))
        (self.scratch / "draft.toml").replace(self.config)

    @property
    def plan(self):
        return Request(None, self.location, self.config).site()

    def sync(self):
        outcomes = {outcome.project: outcome for outcome in fetch_once(self.plan)}
        self.update()
        return outcomes

    def update(self, clone=False):
        return update_index(None, self.location, config=self.config, jobs=0, link=False, clone=clone)

    def paths(self, query, revision=None):
        return sorted(file.path for file in self.index.at(revision).search(query).files)

    def status(self, project):
        return next(one for one in self.index.status().project_statuses if one.name == project)
