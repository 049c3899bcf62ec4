"""The one place that runs git against a remote. Credentials are left to git, and nothing ever prompts."""

import os
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from indexer.summary import for_terminal
from xref.history.git import GitFailed
from xref.mirrors.remotes import NETWORK_SCHEMES, Remote
from xref.mirrors.settings import MirrorSettings

# Ends git and all that it started when our end of the input closes: at the time limit, and after kill -9.
_GUARDED = """exec 3<&0 </dev/null
(read line <&3; kill -KILL 0) & guard=$!
"$@" 3<&-; status=$?
kill -KILL $guard; wait $guard 2>/dev/null; exit $status"""
# Through the environment, because other users can read a URL among a program's arguments.
_HELPER = """!f() { printf 'username=%s\\npassword=%s\\n' "$XREF_GIT_USER" "$XREF_GIT_PASSWORD"; }; f"""

_CONFIG = (
    ("core.hooksPath", os.devnull),
    ("core.askPass", ""),
    ("credential.interactive", "false"),
    ("fetch.pruneTags", "false"),
    ("gc.autoDetach", "false"),
    ("http.lowSpeedLimit", "1"),
    ("http.lowSpeedTime", "600"),
)
_ENVIRONMENT = {
    "GCM_INTERACTIVE": "never",
    "GIT_ASKPASS": "",
    "GIT_TERMINAL_PROMPT": "0",
    "LC_ALL": "C",
    "SSH_ASKPASS_REQUIRE": "never",
}
# Any other GIT_ variable could point git at another repository, or make it print what it sends.
_INHERITED = ("GIT_CONFIG_", "GIT_SSH", "GIT_SSL_", "GIT_PROXY_", "GIT_HTTP_", "GIT_EXEC_PATH", "GIT_ALLOW_")
_WITHHELD = ("GIT_", "XREF_", "DISPLAY", "WAYLAND_DISPLAY", "SSH_ASKPASS")
_NO_NEWS = (
    "Please make sure you have",
    "and the repository exists",
    "fatal: Could not read from remote",
    "hint:",
)
_LONGEST_COMPLAINT = 400


class Transport:
    """For one fetch of a project and its submodules. `close` may be called from another thread."""

    def __init__(self, limits: MirrorSettings) -> None:
        self._limits = limits
        self._deadline = time.monotonic() + limits.fetch_seconds
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self.is_closed = False
        self.waiting_since: float | None = None
        """While it waits for a remote's first answer, which costs nothing."""

    def close(self) -> None:
        with self._lock:
            self.is_closed = True
            if self._process:
                _kill(self._process)

    def list_refs(self, folder: Path, remote: Remote, *flags: str, is_foreign: bool = False) -> str:
        """The folder need not exist. A remote `is_foreign` if a repository named it, and not the settings."""
        self.waiting_since = time.monotonic()
        try:
            arguments = "ls-remote", *flags, "--", remote.url
            return self._run(folder, arguments, remote, is_foreign, self._limits.answer_seconds)
        finally:
            self.waiting_since = None

    def fetch(
        self, folder: Path, remote: Remote, refspecs: Sequence[str], *, is_foreign: bool = False
    ) -> None:
        flags = (
            "--quiet",
            "--prune",
            "--no-tags",
            "--no-auto-gc",
            "--no-recurse-submodules",
            "--update-shallow",
        )
        self._run(folder, ("fetch", *flags, "--", remote.url, *refspecs), remote, is_foreign)

    def tidy(self, folder: Path) -> None:
        """Packs what many fetches have left, when git finds that due."""
        with suppress(GitFailed):
            self._run(folder, ("gc", "--auto", "--quiet"), Remote("file", "", str(folder)), False)

    def _run(
        self,
        folder: Path,
        arguments: Sequence[str],
        remote: Remote,
        is_foreign: bool,
        most: float | None = None,
    ) -> str:
        left = self._deadline - time.monotonic()
        command = ["git", f"--git-dir={folder}", *arguments]
        with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
            with self._lock:
                if self.is_closed:
                    raise GitFailed("the fetch was stopped")
                try:
                    process = self._process = subprocess.Popen(
                        ["/bin/sh", "-c", _GUARDED, "sh", *command] if os.name == "posix" else command,
                        cwd=folder.anchor,
                        env=_environment(remote, is_foreign),
                        stdin=subprocess.PIPE,
                        stdout=output,
                        stderr=errors,
                        start_new_session=True,  # With no terminal, ssh cannot ask either.
                    )
                except OSError as error:
                    raise GitFailed(f"git cannot be started ({error.strerror})") from None
            is_in_time = _ends_within(process, min(left, most or left))
            with self._lock:
                self._process = None
            if not is_in_time and most and most < left:
                raise GitFailed(f"the remote did not answer within {most:g} s (mirrors.answer_seconds)")
            if not is_in_time:
                raise GitFailed(
                    f"fetching took over {self._limits.fetch_seconds:g} s (mirrors.fetch_seconds)"
                )
            if process.returncode:
                errors.seek(0)
                complaint = _complaint(remote, errors.read(2**20).decode(errors="replace"))
                raise GitFailed(complaint or f"git {arguments[0]} ended with status {process.returncode}")
            output.seek(0)
            return os.fsdecode(output.read())


def _ends_within(process: subprocess.Popen[bytes], seconds: float) -> bool:
    """`wait` with a timeout would poll, and add a good part to the time of a small fetch."""
    expired = threading.Event()

    def expire() -> None:
        expired.set()
        _kill(process)

    timer = threading.Timer(seconds, expire)
    timer.daemon = True
    with process:
        timer.start()
        process.wait()
        timer.cancel()
    return process.returncode == 0 or not expired.is_set()


def _kill(process: subprocess.Popen[bytes]) -> None:
    if os.name != "posix":
        process.kill()
    elif process.returncode is None:
        with suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL)


def _complaint(remote: Remote, said: str) -> str:
    lines = [line.strip() for line in remote.without_secrets(said.replace("\0", "")).splitlines()]
    news = [line.removeprefix("fatal: ") for line in lines if line and not line.startswith(_NO_NEWS)]
    return for_terminal("; ".join(line.rstrip(".:") for line in news[-3:]))[:_LONGEST_COMPLAINT]


def _environment(remote: Remote, is_foreign: bool) -> dict[str, str]:
    kept = {k: v for k, v in os.environ.items() if k.startswith(_INHERITED) or not k.startswith(_WITHHELD)}
    config = list(_CONFIG)
    if remote.user or remote.password:
        scope = f"credential.{remote.start}"
        # A name alone is a token, unless one of the user's own helpers has a password for it.
        config += [(f"{scope}.username", remote.user) if remote.password is None else (f"{scope}.helper", "")]
        config += [(f"{scope}.helper", _HELPER)]
        kept |= {"XREF_GIT_USER": remote.user, "XREF_GIT_PASSWORD": remote.password or ""}
    given = kept.get("GIT_CONFIG_COUNT", "")
    first = int(given) if given.isdecimal() else 0
    for number, (key, value) in enumerate(config, first):
        kept |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    kept["GIT_CONFIG_COUNT"] = str(first + len(config))
    if is_foreign:
        allowed = kept.get("GIT_ALLOW_PROTOCOL", ":".join(NETWORK_SCHEMES)).split(":")
        kept["GIT_ALLOW_PROTOCOL"] = ":".join(scheme for scheme in allowed if scheme in NETWORK_SCHEMES)
    return kept | _ENVIRONMENT
