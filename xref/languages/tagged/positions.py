"""Lines and columns of byte offsets."""


class Positions:
    """Counts from the offset last asked for, so a pass in file order is linear, even along one huge line."""

    def __init__(self, text: bytes) -> None:
        self._text = text
        self._is_ascii = text.isascii()
        self._offset = 0
        self._line = 1
        self._column = 1

    def at(self, offset: int) -> tuple[int, int]:
        text, last = self._text, self._offset
        if offset >= last:
            breaks = text.count(b"\n", last, offset)
            column = 1 if breaks else self._column
            column += self._width(text.rfind(b"\n", last, offset) + 1 or last, offset)
        elif breaks := -text.count(b"\n", offset, last):
            column = 1 + self._width(text.rfind(b"\n", 0, offset) + 1, offset)
        else:
            column = self._column - self._width(offset, last)
        self._offset, self._column = offset, column
        self._line += breaks
        return self._line, column

    def _width(self, start: int, end: int) -> int:
        return end - start if self._is_ascii else len(self._text[start:end].decode(errors="replace"))
