"""Debian's nginx with the shipped configuration, in front of a test's own server."""

import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

from tests.support import missing

SHIPPED = Path(__file__).parent.parent.parent / "config/nginx.conf"


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def _changed(text, changes):
    for old, new in changes.items():
        assert old in text
        text = text.replace(old, new)
    return text


@contextmanager
def behind_nginx(site):
    """Gives two addresses for the site: one where nginx passes the prefix on, and one where it strips it."""
    program = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
    if not (program and shutil.which("openssl")):
        missing("nginx or openssl is not installed")
    backend, ports = urlsplit(site), [_free_port(), _free_port()]
    with tempfile.TemporaryDirectory() as folder:
        certificate = (
            "req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=xref -keyout key -out pem"
        )
        subprocess.run(["openssl", *certificate.split()], cwd=folder, check=True, capture_output=True)
        servers = [
            _changed(
                SHIPPED.read_text(),
                {
                    "upstream xref": f"upstream xref{port}",
                    "127.0.0.1:8080": backend.netloc,
                    "listen 443": f"listen 127.0.0.1:{port}",
                    "/etc/ssl/certs/code.example.org.pem": "pem",
                    "/etc/ssl/private/code.example.org.key": "key",
                    "/source/": backend.path,
                    "http://xref;": f"http://xref{port}{ending};",
                },
            )
            for port, ending in zip(ports, ("", "/"), strict=True)
        ]
        kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        own_files = "access_log off;" + "".join(f"{kind}_temp_path {kind};" for kind in kinds)
        main = (
            f"daemon off; master_process off; pid pid; events {{}} http {{ {own_files}\n{''.join(servers)} }}"
        )
        Path(folder, "nginx.conf").write_text(main)
        with subprocess.Popen([program, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as nginx:
            try:
                while not Path(folder, "pid").exists():  # It is written once the ports are open.
                    assert nginx.poll() is None
                    time.sleep(0.01)
                yield [f"https://127.0.0.1:{port}{backend.path}" for port in ports]
            finally:
                nginx.terminate()
