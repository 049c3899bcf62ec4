"""One view of a file, while it is turned into C++."""

from functools import cached_property

from xref.languages.cfamily.items.collector import Collector

_BLANKS = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))


class Respelling:
    def __init__(self, written: bytes) -> None:
        self.written = written
        """Masked, and without directives."""
        self.draft = bytearray(written)

    @cached_property
    def code(self) -> bytes:
        return bytes(self.draft)

    def put(self, start: int, end: int, text: bytes = b"") -> None:
        """Blanks a stretch, and writes the text at its start if there is room."""
        self.draft[start:end] = self.draft[start:end].translate(_BLANKS)
        if len(text) <= end - start:
            self.draft[start : start + len(text)] = text

    def complete(self, found: Collector) -> None:
        """Adds to what the C++ reader found in `code`."""
        raise NotImplementedError
