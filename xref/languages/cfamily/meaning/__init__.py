"""What the names and operators in a syntax tree mean. Start at `resolver`.

Each expression gets its type once, and only if something asks for it, so a jump reads no more of the tree
than its answer depends on. Whatever may be unknown has three outcomes: true, false, or None. What is only
likely is left to `guesses`, and is never sure.
"""
