"""Indexes in small commits, and is killed a given time after it starts a given commit."""

import itertools
import os
import signal
import sys
import threading

from indexer import intake, ledger, pipeline, update

root, index, fatal_commit, delay = sys.argv[1:]
pipeline.BATCH_FILES = 4
intake._FIRST_COMMIT_SECONDS = 0
numbers, real_commit = itertools.count(1), ledger.Ledger.commit


def commit(self, meta):
    if next(numbers) == int(fatal_commit):
        threading.Timer(float(delay), os.kill, (os.getpid(), signal.SIGKILL)).start()
    real_commit(self, meta)


ledger.Ledger.commit = commit
update.update_index(root, index, jobs=0)
