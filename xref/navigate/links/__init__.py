"""What the names of a file mean: from the index if the file is linked, and else worked out on demand.

Both ways give the same `Link`s, so nothing above this package knows which was taken.
"""
