"""What git knows about the indexed tree: logs, blame, old revisions and diffs."""
