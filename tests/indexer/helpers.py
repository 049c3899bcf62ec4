"""What the indexer's tests share."""

import os
import subprocess
import time

import psutil

from xref.store import open_engine
from xref.store.snapshot import Snapshot


def snapshot(location):
    reader = open_engine(str(location)).reader()
    return reader and Snapshot.of(reader)


def contents(location):
    """{path: bytes} of all that the index holds."""
    current = snapshot(location)
    return {one.path: current.original(one) for one in current.each_file()} if current else {}


def skipped(location):
    return {entry.path: entry.reason for entry in snapshot(location).skipped()}


def function(name):
    return f"int {name}(void) {{ return shared_word; }}\n".encode()


def functions(count, stem="f"):
    return {f"d{n % 5}/{stem}{n}.c": function(f"{stem}{n}") for n in range(count)}


def eventually(condition, seconds=60):
    """Wait for another thread or process. The limit only ends a test that has failed."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.03)
    return result


def have_ended(processes):
    def is_running(process):
        try:
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return not any(map(is_running, processes))


def git(folder, *arguments):
    identity = ["-c", "user.name=xref", "-c", "user.email=xref@example.invalid"]
    environment = os.environ | {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    command = ["git", *identity, *arguments]
    return subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True).stdout
