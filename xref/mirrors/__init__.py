"""What readers know of mirrored projects. `indexer.mirror` does the fetching."""
