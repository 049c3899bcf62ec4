"""Writing to a terminal or a pipe."""

import io
import os
import sys

# Source text could move the cursor, retitle the window or reorder a line. Such characters are shown instead.
_VISIBLE = {code: chr(0x2400 + code) for code in range(0x20) if code != ord("\t")} | {0x7F: "\u2421"}
_VISIBLE |= dict.fromkeys([*range(0x80, 0xA0), *range(0x2028, 0x202F), *range(0x2066, 0x206A)], "\ufffd")

PATH, NUMBER, MATCH, NOTE, KIND = "35", "32", "1;31", "2", "36"


def harmless(text: str) -> str:
    """The text with each control character replaced by one visible character, so that columns still hold."""
    return text if text.isprintable() else text.translate(_VISIBLE)


class Terminal:
    """Standard output. All that comes from files goes through `paint`."""

    def __init__(self, color: str = "auto") -> None:
        wanted = self.is_interactive and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
        self._has_color = color == "always" or (color == "auto" and wanted)
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="replace")

    @property
    def is_interactive(self) -> bool:
        return sys.stdout.isatty()

    def paint(self, text: object, style: str = "") -> str:
        shown = harmless(str(text))
        return f"\x1b[{style}m{shown}\x1b[0m" if self._has_color and style and shown else shown

    def place(self, path: str, *numbers: int) -> str:
        """`path:line:column`, as editors read it."""
        return ":".join([self.paint(path, PATH), *(self.paint(number, NUMBER) for number in numbers)])

    def write(self, line: str = "") -> None:
        sys.stdout.write(line + "\n")

    def remark(self, text: str) -> None:
        """Something for the person, kept out of a pipe."""
        sys.stdout.flush()
        sys.stderr.write((self.paint(text, NOTE) if sys.stderr.isatty() else harmless(text)) + "\n")
