"""The one way to ask. Pages, API, terminal and editors all call it, and only format what it returns."""
