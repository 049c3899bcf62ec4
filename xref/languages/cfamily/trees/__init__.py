"""From a stretch of C-family text to a syntax tree. It depends on that one file alone.

`units` cuts out the declaration around a place, `parsing` hands it to tree-sitter and recovers where that
fails, and `builder` turns tree-sitter's nodes into those of `nodes`, declaring locals as it walks forwards.
"""
