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

CONFIG = Path(__file__).parent.parent.parent / "config"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def changed(name, changes):
    """A shipped file."""
    text = (CONFIG / name).read_text()
    for old, new in changes.items():
        assert old in text
        text = text.replace(old, new)
    return text


def server_for(site, name, port, ending="", changes=None):
    backend = urlsplit(site)
    own = {
        "upstream xref": f"upstream xref{port}",
        "127.0.0.1:8080": backend.netloc,
        "listen 443": f"listen 127.0.0.1:{port}",
        "/etc/ssl/certs/code.example.org.pem": "pem",
        "/etc/ssl/private/code.example.org.key": "key",
        "/source/": backend.path,
        "http://xref;": f"http://xref{port}{ending};",
    }
    return changed(name, own | (changes or {}))


@contextmanager
def running_nginx(servers):
    program = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
    if not (program and shutil.which("openssl")):
        missing("nginx or openssl is not installed")
    with tempfile.TemporaryDirectory() as folder:
        certificate = (
            "req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=xref -keyout key -out pem"
        )
        subprocess.run(["openssl", *certificate.split()], cwd=folder, check=True, capture_output=True)
        kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        own_files = "access_log off;" + "".join(f"{kind}_temp_path {kind};" for kind in kinds)
        main = f"daemon off; master_process off; pid pid; events {{}} http {{ {own_files}\n{servers} }}"
        Path(folder, "nginx.conf").write_text(main)
        with subprocess.Popen([program, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as nginx:
            try:
                while not Path(folder, "pid").exists():  # It is written once the ports are open.
                    assert nginx.poll() is None
                    time.sleep(0.01)
                yield
            finally:
                nginx.terminate()


@contextmanager
def behind_nginx(site):
    """Gives two addresses for the site: one where nginx passes the prefix on, and one where it strips it."""
    endings = {free_port(): "", free_port(): "/"}
    with running_nginx("".join(server_for(site, "nginx.conf", *each) for each in endings.items())):
        yield [f"https://127.0.0.1:{port}{urlsplit(site).path}" for port in endings]
