"""A worker that crashes, hangs or raises on files that ask for it."""

import os
import signal
import time

from indexer import extraction, workers

real_extract, real_decode = extraction.extract, extraction.decode


def extract(text, *arguments):
    if b"CRASH" in text:
        os.kill(os.getpid(), signal.SIGKILL)
    if b"HANG" in text:
        time.sleep(600)
    if b"RAISE" in text:
        raise RecursionError("too deep")
    return real_extract(text, *arguments)


def decode(raw, *arguments):
    if b"HOPELESS" in raw:
        raise MemoryError
    return real_decode(raw, *arguments)


def main():
    extraction.extract, extraction.decode = extract, decode
    workers.main()
