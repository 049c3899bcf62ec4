"""Keeps bare clones of the projects that have a URL. The indexer reads them as any bare repository."""
