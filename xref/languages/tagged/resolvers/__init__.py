"""Binds names in the languages outside the C family: by scope, imports and evident types, then by name.

Start at `resolver.py`. Other files are seen only through `catalog.Catalog`.
"""
