"""A symbol through the indexed revisions. It reads the index alone, and never runs git."""
