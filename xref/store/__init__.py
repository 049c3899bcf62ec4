"""The index. Only this package knows which search engine holds it."""

from xref.store.engine import Engine


def is_url(location: str) -> bool:
    return location.lower().startswith(("http://", "https://"))


def open_engine(location: str, *, shards: int = 1, replicas: int = 0) -> Engine:
    """The engine for a folder, or for the URL of an OpenSearch index. Nothing is read or created yet."""
    if is_url(location):
        from xref.store.opensearch import OpenSearchEngine

        return OpenSearchEngine(location, shards, replicas)
    from xref.store.embedded import EmbeddedEngine

    return EmbeddedEngine(location)
