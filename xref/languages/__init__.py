"""What source text means. Nothing here knows a store."""

# Raise it whenever the same text would give other facts: indexes are then extracted again.
EXTRACTOR_VERSION = 4
