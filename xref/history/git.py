"""The one place that runs git, set up so that a repository's own config cannot make it run anything else.

What cannot be switched off for all commands is up to the callers: one that compares with the work tree passes
`without_filters`, and each that reads contents passes the flags that disable text conversion.
"""

import glob
import os
import re
import shutil
import subprocess
import tempfile
import threading
from collections.abc import Generator, Mapping
from contextlib import closing
from pathlib import Path

from xref.budget import check_wanted
from xref.errors import NotFound, TooLarge, Unavailable

DEFAULT_SECONDS = 30.0
_PIECE_BYTES = 64 * 1024
_UNREAD_IGNORE_FILE = re.compile(r"unable to access '.*(?:\.gitignore|info/exclude)': Permission denied")
_READERS_OF_OBJECTS = frozenset(
    {"blame", "cat-file", "diff", "diff-index", "diff-tree", "log", "ls-tree", "rev-list"}
)

_CONFIG_OVERRIDES = (
    "core.abbrev=auto",
    "core.fsmonitor=",
    f"core.hooksPath={os.devnull}",
    "core.quotePath=false",
    "credential.helper=",
    f"diff.orderFile={os.devnull}",
    "gc.auto=0",
    "log.follow=false",
    "log.showSignature=false",
    "maintenance.auto=false",
    "mailmap.file=",
    "submodule.recurse=false",
)
_ENVIRONMENT = {
    # A partial clone fetches what it lacks, through a transport program that its config names.
    "GIT_ALLOW_PROTOCOL": "",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_TERMINAL_PROMPT": "0",
    "LC_ALL": "C",
}
# Any other GIT_ variable, such as those set inside a hook, could point git at another repository.
_INHERITED = frozenset({"GIT_CONFIG_GLOBAL", "GIT_CONFIG_NOSYSTEM", "GIT_CONFIG_SYSTEM", "GIT_EXEC_PATH"})


class GitFailed(Unavailable):
    """Git is missing, refused the command or took too long."""


class GitTimedOut(GitFailed):
    """Git was stopped at its deadline."""


class ObjectMissing(GitFailed, NotFound):
    """A partial clone would have to fetch what the command needs."""

    status = NotFound.status

    def __init__(self, what: str = "the old contents") -> None:
        super().__init__(f"this partial clone lacks {what}, and xref never fetches; use a full clone")


def is_installed() -> bool:
    return shutil.which("git") is not None


def is_work_tree_top(folder: Path) -> bool:
    """Whether the folder is the top of a repository, a submodule or a linked work tree."""
    marker = os.path.join(folder, ".git")
    if not os.path.isfile(marker):
        return os.path.isfile(os.path.join(marker, "HEAD"))
    try:
        with open(marker, "rb") as file:
            link = re.match(rb"gitdir: ([^\r\n\0]+)", file.read(4096))
    except OSError:
        return False
    return link is not None and os.path.isfile(os.path.join(folder, os.fsdecode(link[1]), "HEAD"))


def is_bare(folder: Path) -> bool:
    """Whether the folder is a repository without a work tree."""
    return (
        os.path.isfile(os.path.join(folder, "HEAD"))
        and all(os.path.isdir(os.path.join(folder, name)) for name in ("objects", "refs"))
        and not os.path.lexists(os.path.join(folder, ".git"))
    )


def find_top(folder: Path) -> Path | None:
    """The folder if it is a bare repository, else the top of the nearest work tree. It runs no program."""
    folder = Path(os.path.realpath(folder))
    if is_bare(folder):
        return folder
    return next((place for place in (folder, *folder.parents) if is_work_tree_top(place)), None)


def git_folders(top: Path) -> tuple[str, str]:
    """A work tree's own git folder, and the one that it shares with the other work trees."""
    own = str(top) if is_bare(top) else os.path.join(top, ".git")
    if not os.path.isdir(own):
        own = os.path.join(top, read_git_file(str(top), ".git").removeprefix("gitdir: ") or ".git")
    return own, os.path.join(own, read_git_file(own, "commondir"))


def read_git_file(folder: str, name: str) -> str:
    try:
        with open(os.path.join(folder, name), "rb") as file:
            return os.fsdecode(file.read(1 << 20)).strip()
    except (OSError, ValueError):
        return ""


def is_partial_clone(top: Path) -> bool:
    return bool(glob.glob("objects/pack/*.promisor", root_dir=git_folders(top)[1]))


def without_filters(top: Path) -> dict[str, str]:
    """The config under which git reads the work tree's files as they are, through no program."""
    listed = run_git(top, "config", "-z", "--name-only", "--get-regexp", r"^filter\.", success=(0, 1))
    drivers = {os.fsdecode(key).rpartition(".")[0] for key in listed.split(b"\0") if key}
    off = {"clean": "", "process": "", "required": "false"}
    return {f"{driver}.{key}": value for driver in drivers for key, value in off.items()}


def run_git(
    folder: Path,
    *arguments: str,
    stdin: bytes = b"",
    seconds: float = DEFAULT_SECONDS,
    max_bytes: int | None = None,
    success: tuple[int, ...] = (0,),
    config: Mapping[str, str] | None = None,
) -> bytes:
    """The output of `git ARGUMENTS` in a folder. Paths among the arguments are literal, never patterns."""
    output = bytearray()
    pieces = stream_git(folder, *arguments, stdin=stdin, seconds=seconds, success=success, config=config)
    with closing(pieces):
        for piece in pieces:
            output += piece
            if max_bytes is not None and len(output) > max_bytes:
                raise TooLarge(f"git {arguments[0]} gave more than {max_bytes >> 20} MB; use git itself")
    return bytes(output)


def stream_git(
    folder: Path,
    *arguments: str,
    stdin: bytes = b"",
    seconds: float = DEFAULT_SECONDS,
    success: tuple[int, ...] = (0,),
    config: Mapping[str, str] | None = None,
) -> Generator[bytes, None, None]:
    """`run_git`, giving the output in pieces as it comes. Closing the generator stops git."""
    # Files instead of pipes for input and errors, so that neither side can block the other.
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as errors:
        given.write(stdin)
        given.seek(0)
        try:
            process = subprocess.Popen(
                _command(folder, arguments),
                cwd=folder,
                env=_environment(arguments[0], config or {}),
                stdin=given,
                stdout=subprocess.PIPE,
                stderr=errors,
            )
        except (OSError, ValueError) as error:
            raise GitFailed(f"git cannot be started ({error}); check that it is installed") from error
        yield from _output(process, arguments[0], seconds)
        errors.seek(0)
        said = errors.read().decode(errors="replace").strip()
        if unread := _UNREAD_IGNORE_FILE.search(said):  # Git only warns, and then ignores less.
            raise GitFailed(f"git is {unread[0]}")
        if process.returncode not in success:
            complaint = said[-4096:].rpartition("\n")[2]
            # Each version of git has its own words for an object that it may not fetch.
            if arguments[0] in _READERS_OF_OBJECTS and is_partial_clone(find_top(folder) or folder):
                raise ObjectMissing
            raise GitFailed(f"git {arguments[0]} failed: {complaint or f'status {process.returncode}'}")


def _output(process: subprocess.Popen[bytes], name: str, seconds: float) -> Generator[bytes, None, None]:
    expired = threading.Event()

    def expire() -> None:
        expired.set()
        process.kill()

    deadline = threading.Timer(seconds, expire)
    deadline.daemon = True
    deadline.start()
    with process:
        try:
            assert process.stdout is not None
            while piece := os.read(process.stdout.fileno(), _PIECE_BYTES):
                check_wanted()
                yield piece
            process.wait()
        finally:
            deadline.cancel()
            process.kill()
    if expired.is_set():
        raise GitTimedOut(f"git {name} took more than {seconds:g} s; try `git commit-graph write` there")


def _command(folder: Path, arguments: tuple[str, ...]) -> list[str]:
    top = find_top(folder)
    if top is None:
        raise GitFailed(f"{folder.name} is not in a git repository")
    # Naming both folders overrides `core.worktree`, and lets a server read a tree that another user owns.
    folders = [f"--git-dir={top / '.git'}", f"--work-tree={top}"]
    command = ["git", "--no-pager", *(["--bare", f"--git-dir={top}"] if is_bare(top) else folders)]
    for override in _CONFIG_OVERRIDES:
        command += ["-c", override]
    return [*command, *arguments]


def _environment(command: str, config: Mapping[str, str]) -> dict[str, str]:
    kept = {k: v for k, v in os.environ.items() if not k.startswith("GIT_") or k in _INHERITED}
    # `check-ignore` refuses the setting, and takes no patterns anyway.
    literal = {} if command == "check-ignore" else {"GIT_LITERAL_PATHSPECS": "1"}
    # Unlike `-c`, these take a key with any characters in it.
    kept["GIT_CONFIG_COUNT"] = str(len(config))
    for number, (key, value) in enumerate(config.items()):
        kept |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    return kept | _ENVIRONMENT | literal
