"""The way from a Python name or an operator to the GPU kernels that it launches, and back.

`graph.py` gives the steps that lead on from one definition or registered name, and `search.py` walks them.
What is particular to a framework comes from `xref.languages.rules.chain`.
"""
