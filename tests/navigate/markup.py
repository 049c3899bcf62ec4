"""Marked-up sources: one string holds several files, and says where each jump must lead.

//- a.h             starts a file
name@1              this is place 1
name→1              a jump from here leads first to place 1, resolved
name→?1,2           it offers places 1 and 2, in that order, as possible
name→~1,2           it need offer nothing, and may offer only places 1 and 2, only as possible
name→-              it leads nowhere

A mark stands for the first column of the token before it. A space parts it from a digit that follows.

a <<→1 b            a sign
functor(→1 3)       a bracket
4_KiB→1             a literal
operator()@1        the name of an operator
‹~Box›@1            whatever the angle quotes hold; a bare ~Box@1 marks the word
"""

import re
import textwrap
from dataclasses import dataclass, field

import xref
from tests.support import make_index
from xref.model.symbols import Place

_SIGN = r"<=>|->\*?|<<=?|>>=?|\+\+|--|&&|\|\||[-+*/%^&|<>=!]=?"
_OPERATOR = rf'operator ?(?:\(\)|\[\]|""\w+|{_SIGN})'
_TOKEN = rf"‹[^›]+›|{_OPERATOR}|\d+\.\d\w*|\w+|<<<|>>>|::|{_SIGN}|[^\s→]"
_MARK = re.compile(rf"({_TOKEN})(?:@(\d+))?(?:→(-|[?~]?\d+(?:,\d+)*))?")


@dataclass
class Marked:
    index: xref.Index = None
    places: dict = field(default_factory=dict)
    jumps: list = field(default_factory=list)

    def __getitem__(self, number):
        return self.places[number]

    def numbers(self, found):
        """The numbers of the places at which these results stand; path and line for an unmarked one."""
        by_position = {(at.path, at.line, at.column): number for number, at in self.places.items()}
        return [by_position.get((one.path, one.line, one.column), (one.path, one.line)) for one in found]


def build(tmp_path, text, **options):
    marked, files = Marked(), {}
    for section in re.split(r"^//- ", textwrap.dedent(text), flags=re.MULTILINE)[1:]:
        path, *lines = section.split("\n")
        files[path] = "\n".join(_unmark(marked, path, number, line) for number, line in enumerate(lines, 1))
    marked.index = make_index(tmp_path, files, **options)
    return marked


def _unmark(marked, path, number, line):
    plain, at = "", 0
    for mark in _MARK.finditer(line):
        plain += line[at : mark.start()]
        place = Place(path, number, len(plain) + 1)
        if mark[2]:
            marked.places[int(mark[2])] = place
        if mark[3]:
            marked.jumps.append((mark[0], place, mark[3]))
        plain, at = plain + mark[1].strip("‹›"), mark.end()
    assert "→" not in plain + line[at:], f"{path}:{number}: a mark is malformed, or follows no token"
    return plain + line[at:]


def check(tmp_path, text, prefer=None, **options):
    """Index the files, and make every marked jump."""
    marked = build(tmp_path, text, **options)
    assert marked.jumps, "the text marks no jump"
    wrong = []
    for written, place, expected in marked.jumps:
        found = marked.index.definition(place, prefer=prefer).definitions
        if not _fits(marked, found, expected):
            answers = list(zip(marked.numbers(found), (one.confidence for one in found), strict=True))
            wrong.append(f"{place.path}:{place.line}: {written} gave {answers}")
    assert not wrong, "\n".join(wrong)
    return marked


def _fits(marked, found, expected):
    wanted = [int(number) for number in re.findall(r"\d+", expected)]
    if expected.startswith("~"):
        return set(marked.numbers(found)) <= set(wanted) and all(
            one.confidence == "possible" for one in found
        )
    confidence = "possible" if expected.startswith("?") else "resolved"
    compared = found[: len(wanted)] if wanted else found
    return marked.numbers(compared) == wanted and all(one.confidence == confidence for one in compared)
