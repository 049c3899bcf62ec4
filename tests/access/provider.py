"""An OpenID Connect provider on 127.0.0.1 that signs in whomever the test names."""

import base64
import json
import subprocess
import threading
import time
from contextlib import contextmanager
from urllib.parse import urlencode

from flask import Flask, redirect, request
from werkzeug.serving import make_server


def _encoded(data):
    return base64.urlsafe_b64encode(data).rstrip(b"=").decode()


def _openssl(*arguments, stdin=None):
    return subprocess.run(["openssl", *arguments], input=stdin, check=True, capture_output=True).stdout


@contextmanager
def identity_provider(scratch, claims):
    """Gives its address. Each sign-in gets what `claims` then holds."""
    key, app = scratch / "provider.key", Flask(__name__)
    key.write_bytes(_openssl("genrsa", "2048"))
    modulus = bytes.fromhex(_openssl("rsa", "-in", key, "-noout", "-modulus").decode().partition("=")[2])
    server = make_server("127.0.0.1", 0, app)
    url = f"http://127.0.0.1:{server.port}"

    @app.get("/.well-known/openid-configuration")
    def discovery():
        ends = {"authorization_endpoint": "authorize", "token_endpoint": "token", "jwks_uri": "keys"}
        return {"issuer": url, **{name: f"{url}/{path}" for name, path in ends.items()}}

    @app.get("/keys")
    def keys():
        return {"keys": [{"kty": "RSA", "n": _encoded(modulus), "e": "AQAB"}]}

    @app.get("/authorize")
    def authorize():
        answer = {"code": request.args.get("nonce", "none"), "state": request.args["state"]}
        return redirect(f"{request.args['redirect_uri']}?{urlencode(answer)}")

    @app.post("/token")
    def token():
        fixed = {"iss": url, "aud": "xref", "sub": "1", "exp": int(time.time()) + 600}
        parts = {"alg": "RS256"}, {**fixed, "nonce": request.form["code"], **claims}
        signed = ".".join(_encoded(json.dumps(part).encode()) for part in parts)
        signature = _openssl("dgst", "-sha256", "-sign", key, stdin=signed.encode())
        return {
            "access_token": "unused",
            "token_type": "Bearer",
            "id_token": f"{signed}.{_encoded(signature)}",
        }

    threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
    try:
        yield url
    finally:
        server.shutdown()
