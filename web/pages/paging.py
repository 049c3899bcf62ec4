"""Cuts a file into pages that a browser can lay out at once."""

from dataclasses import dataclass

PAGE_LINES = 6_000
PAGE_BYTES = 600_000


@dataclass(frozen=True, slots=True)
class FilePage:
    number: int
    count: int
    lines_per_page: int
    total_lines: int
    until: int = 0
    """The end of a range of lines. The page runs on to it, by up to another page's length."""

    @property
    def first_line(self) -> int:
        return self.start_of(self.number)

    @property
    def last_line(self) -> int:
        end = self.number * self.lines_per_page
        return min(max(end, self.until), end + self.lines_per_page, self.total_lines)

    def start_of(self, number: int) -> int:
        return (number - 1) * self.lines_per_page + 1


def page_of_line(line: int, total_lines: int, size: int, until: int = 0) -> FilePage:
    """The page that holds a line, or the last page for a line past the end. Long lines make pages shorter."""
    per_page = min(PAGE_LINES, max(1, total_lines * PAGE_BYTES // max(size, 1)))
    pages = max(1, -(-total_lines // per_page))
    return FilePage(min((line - 1) // per_page + 1, pages), pages, per_page, total_lines, until)
