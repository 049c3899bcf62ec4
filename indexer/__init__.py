"""The write side: finds files, extracts them in worker processes, commits, and follows edits."""

from indexer.summary import Summary
from indexer.update import update_index

__all__ = ["Summary", "update_index"]
