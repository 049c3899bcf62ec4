"""The shipped settings of nginx and oauth2-proxy, with the real programs, in front of a real server."""

import base64
import hashlib
import json
import os
import shutil
import socket
import ssl
import subprocess
import sys
import urllib.error
import urllib.request
from types import SimpleNamespace

import pytest

from tests.access.provider import identity_provider
from tests.access.site import TOKEN, Small, headers_of, run_token
from tests.indexer.helpers import eventually
from tests.pages.proxy import changed, free_port, running_nginx, server_for
from tests.support import missing

OPEN, ALL = ["app"], ["app", "vault"]
HOOK_SECRET = "the-hook-secret"
POSING = {"X-Forwarded-User": "someone", "X-Forwarded-Groups": "gpu", "X_Forwarded_Groups": "gpu"}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    site = Small(tmp_path_factory.mktemp("proxied"), vault='readers = ["group:gpu"]')
    flags = "--no-index --port 0 --workers 1 --prefix /source --trust-proxy"
    command = [sys.executable, "-m", "xref", "serve", "--index", site.location, *flags.split()]
    log, environment = (
        site.scratch / "log",
        {**os.environ, "XREF_TOKEN": TOKEN, "XREF_HOOK_SECRET": HOOK_SECRET},
    )
    with (
        log.open("w") as errors,
        subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=errors, text=True, env=environment
        ) as process,
    ):
        try:
            yield SimpleNamespace(url=process.stdout.readline().split()[-1], site=site, log=log)
        finally:
            process.terminate()


class Visitor:
    def __init__(self, port):
        self.url = f"https://127.0.0.1:{port}/source/"
        own_certificate = ssl.create_default_context()
        own_certificate.check_hostname, own_certificate.verify_mode = False, ssl.CERT_NONE
        self._opener = urllib.request.build_opener(
            urllib.request.ProxyHandler({}),
            urllib.request.HTTPSHandler(context=own_certificate),
            urllib.request.HTTPCookieProcessor(),
        )

    def projects(self, headers, address="api/status", body=None):
        """Or the status of a refusal."""
        try:
            with self._opener.open(urllib.request.Request(self.url + address, body, headers)) as reply:
                return json.load(reply)["projects"]
        except urllib.error.HTTPError as refusal:
            refusal.close()
            return refusal.code


def basic(user, password="password"):
    return {"Authorization": "Basic " + base64.b64encode(f"{user}:{password}".encode()).decode()}


def check_programs(visitor, location):
    """They bring tokens, and cannot pose as a user even with the server's."""
    assert visitor.projects(headers_of() | POSING) == OPEN
    assert visitor.projects({"Authorization": "Bearer wrong"} | POSING) == 401
    plain = {"Authorization": "Bearer " + run_token(location, "issue", "other")}
    token = run_token(location, "issue", "builder", "--group", "gpu")
    assert visitor.projects(plain | POSING) == OPEN
    assert visitor.projects({"Authorization": f"Bearer {token}"}) == ALL
    run_token(location, "revoke", "--user", "builder")
    assert visitor.projects({"Authorization": f"Bearer {token}"} | POSING) == 401
    assert visitor.projects(plain) == OPEN
    # The hook is let through, and xref finds that this site has no mirror.
    assert visitor.projects({"X-Gitlab-Token": HOOK_SECRET}, "api/sync", b"{}") == 400
    assert visitor.projects(POSING, "api/sync", b"{}") == 401


def test_a_password_file(server, tmp_path):
    hashed = base64.b64encode(hashlib.sha1(b"password").digest()).decode()
    (tmp_path / "passwords").write_text("".join(f"{user}:{{SHA}}{hashed}\n" for user in ("someone", "other")))
    port, own = free_port(), {"SERVER_TOKEN": TOKEN, "/etc/nginx/xref.passwords": str(tmp_path / "passwords")}
    with running_nginx(server_for(server.url, "nginx-passwords.conf", port, changes=own)):
        visitor = Visitor(port)
        assert visitor.projects(basic("someone")) == ALL
        assert visitor.projects(basic("other") | POSING) == OPEN
        assert visitor.projects(POSING) == visitor.projects(basic("someone", "wrong")) == 401
        assert visitor.projects(basic("someone", TOKEN)) == 401
        check_programs(visitor, server.site.location)
    users = [line.split()[-1] for line in server.log.read_text().splitlines() if " 200 " in line]
    assert {"someone", "other", "builder", "-"} <= set(users)


def test_oauth2_proxy(server, tmp_path):
    program = shutil.which("oauth2-proxy") or missing("oauth2-proxy is not installed")
    port, inner_port, claims = free_port(), free_port(), {}
    inner = {"127.0.0.1:4180": f"127.0.0.1:{inner_port}"}
    secrets = {"OAUTH2_PROXY_CLIENT_SECRET": "secret", "OAUTH2_PROXY_COOKIE_SECRET": os.urandom(16).hex()}

    def is_listening():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", inner_port)) == 0

    with (
        identity_provider(tmp_path, claims) as provider,
        running_nginx(
            server_for(server.url, "nginx-oauth2.conf", port, changes=inner | {"SERVER_TOKEN": TOKEN})
        ),
    ):
        own = {"https://login.example.org": provider, "code.example.org": f"127.0.0.1:{port}"}
        (tmp_path / "proxy.cfg").write_text(changed("oauth2-proxy.cfg", inner | own))
        with subprocess.Popen([program, "--config", tmp_path / "proxy.cfg"], env=secrets) as proxy:
            try:
                eventually(is_listening)
                claims.update(email="someone@example.org", groups=["compilers", "gpu"])
                assert Visitor(port).projects({}) == ALL
                claims.update(email="other@example.org", groups=[])
                assert Visitor(port).projects(POSING | {"X-Auth-Request-Groups": "gpu"}) == OPEN
                claims.update(email="someone@example.com", groups=["gpu"])
                assert Visitor(port).projects(POSING) == 403
                check_programs(Visitor(port), server.site.location)
            finally:
                proxy.terminate()
    assert "someone@example.org" in server.log.read_text()
