"""Processes: children that never outlive their parent, and memory that goes back to the system."""

import ctypes
import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

# The working folder may be a tree from anyone, so -P keeps it off the import path.
_BOOTSTRAP = """\
import importlib, sys
sys.path.append(sys.argv[1])
from indexer.processes import end_with_parent
end_with_parent(int(sys.argv[2]))
importlib.import_module(sys.argv[3]).main()
"""
_PARENT_CHECK_SECONDS = 0.2


def start_child(module: str) -> subprocess.Popen[bytes]:
    """Run a module's `main()` in a fresh interpreter, with pipes for its standard input and output.

    Unlike multiprocessing, this neither forks (tantivy's threads and lock do not survive it) nor runs the
    caller's main script again. The child is in a process group of its own, so Ctrl-C reaches only the parent.
    It stays in the session, because Linux shares the cores evenly between sessions, whatever their niceness.
    """
    packages = Path(__file__).parent.parent
    return subprocess.Popen(
        [sys.executable, "-P", "-c", _BOOTSTRAP, str(packages), str(os.getpid()), module],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},  # numpy would start a thread for each core.
        process_group=0,
    )


def stop_child(child: subprocess.Popen[bytes]) -> None:
    child.kill()
    child.wait()
    for pipe in filter(None, (child.stdin, child.stdout)):
        try:
            pipe.close()
        except (OSError, ValueError):  # Unsent input has nowhere to go.
            continue


def cause_of_death(child: subprocess.Popen[bytes]) -> str:
    status = child.returncode
    return (signal.strsignal(-status) or "").lower() if status < 0 else f"status {status}"


def give_back_memory() -> None:
    """glibc keeps what a long run has freed, hundreds of megabytes, unless it is asked."""
    if sys.platform == "linux":
        if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
            trim(0)


def end_with_parent(parent: int) -> None:
    """End this process soon after its parent ends, even by kill -9."""

    def wait() -> None:
        while os.getppid() == parent:
            time.sleep(_PARENT_CHECK_SECONDS)
        os._exit(1)

    if os.name == "posix":  # Elsewhere a child learns of it when its input ends.
        threading.Thread(target=wait, daemon=True).start()
