"""Keeps bare clones of the projects that are named by a URL. The indexer reads them as any bare repository."""
