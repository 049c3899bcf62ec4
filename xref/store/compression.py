"""Compresses the large payloads: text, symbols and original bytes.

tantivy offers only LZ4, which leaves the index about a sixth larger, and it verifies no checksum as it reads.
Done here, the work also falls to the indexer's workers and not to its one writer.
"""

import threading

import zstandard

from xref.store.engine import Damaged


class _Codec(threading.local):
    """Making one costs as much as a small payload, and threads cannot share it."""

    def __init__(self) -> None:
        self.compressor = zstandard.ZstdCompressor(level=6, write_checksum=True)
        self.thorough = zstandard.ZstdCompressor(level=12, write_checksum=True)
        self.decompressor = zstandard.ZstdDecompressor()


_codec = _Codec()
_LARGEST_RATIO = 2**16  # More than the format can reach.


def compress(payload: bytes, thoroughly: bool = False) -> bytes:
    """`thoroughly` suits what took far longer to make than any compression does."""
    return (_codec.thorough if thoroughly else _codec.compressor).compress(payload)


def decompress(stored: bytes) -> bytes:
    try:
        # The stated size is allocated before the checksum can tell that it is wrong.
        if zstandard.frame_content_size(stored) > len(stored) * _LARGEST_RATIO:
            raise Damaged("a document states an impossible size")
        return _codec.decompressor.decompress(stored)
    except zstandard.ZstdError as error:
        raise Damaged(error) from error
