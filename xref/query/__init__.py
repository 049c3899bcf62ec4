"""Search: text -> query tree -> candidate files -> rank -> verified hits -> snippets."""
