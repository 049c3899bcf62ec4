"""Symbol names as a query gives them: perhaps qualified, perhaps with wildcards, or a regex."""

from collections.abc import Callable

from xref.model import querytree as tree
from xref.query import finders
from xref.query.keys import all_of, needed_text
from xref.query.regexes import compile_regex
from xref.query.trigrams import needed_by_regex
from xref.store.filters import Filter
from xref.text import is_word_char


def name_parts(qualified: str) -> list[str]:
    """The components of a name, without template arguments. All that follows `operator` is one name."""
    parts, depth, at = [""], 0, 0
    while at < len(qualified):
        if not parts[-1] and is_operator(qualified[at:]):
            parts[-1] = qualified[at:]
            break
        char = qualified[at]
        if char == "(" and (close := qualified.find(")", at)) > 0:  # As in `TEST(Suite, Name)`.
            parts[-1] += qualified[at : close + 1] if close > at + 1 and depth == 0 else ""
            at = close
        elif depth == 0 and (char == "." or qualified.startswith("::", at)):
            parts.append("")
            at += char == ":"
        elif depth and qualified.startswith(("<<", "<=", ">=", "->", " < ", " > "), at):
            at += 1  # An operator among template arguments.
        elif char in "<>":
            depth = max(depth + (1 if char == "<" else -1), 0)
        elif depth == 0:
            parts[-1] += char
        at += 1
    return [part for part in parts if part] or [qualified]


def is_operator(name: str) -> bool:
    return name.startswith("operator") and len(name) > 8 and not is_word_char(name[8])


class NamePattern:
    def __init__(self, node: tree.NameInRole, *, is_one_name: bool = False) -> None:
        *qualifiers, last = [node.name] if node.is_regex or is_one_name else name_parts(node.name)
        self.last = last
        self.qualifiers = qualifiers
        self.is_regex = node.is_regex
        self.is_exact = not node.is_regex and (is_operator(last) or not ("*" in last or "?" in last))
        self.is_from_top = not node.is_regex and node.name.startswith("::")
        self._qualifiers = [finders.glob_matcher(part) for part in qualifiers]
        self.fits = self._matcher()
        """Whether a name without its qualifier fits."""

    def _matcher(self) -> Callable[[str], object]:
        if self.is_regex:
            regex = compile_regex(self.last, True)
            return lambda name: regex.fullmatch(name.encode())
        return self.last.__eq__ if self.is_exact else finders.glob_matcher(self.last).match

    @property
    def is_qualified(self) -> bool:
        return bool(self.qualifiers) or self.is_from_top

    @property
    def prefix(self) -> str:
        """How every name that fits starts."""
        return "" if self.is_regex else self.last.replace("?", "*").partition("*")[0]

    def needed_text(self) -> Filter:
        """The chunks in which a name that fits can be written."""
        if self.is_regex:
            return needed_by_regex(self.last)
        return all_of(map(needed_text, [self.last] if self.is_exact else finders.fixed_parts(self.last)))

    def fits_container(self, container: str) -> bool:
        """Whether the qualifier is how the container's name ends."""
        if not self.is_qualified:
            return True
        parts = name_parts(container) if container else []
        extra = len(parts) - len(self._qualifiers)
        if extra < 0 or (extra and self.is_from_top):
            return False
        return all(wanted.match(part) for wanted, part in zip(self._qualifiers, parts[extra:], strict=True))
