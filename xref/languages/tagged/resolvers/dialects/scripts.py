"""Shell and CMake, where one name space spans all files."""

import re
from collections.abc import Sequence
from posixpath import basename

from xref.languages.source import Source
from xref.languages.tagged.resolvers.dialects.base import Dialect
from xref.model.facts import Located


class CMake(Dialect):
    self_names = ()
    has_members = False
    commands_ignore_case = True


class Shell(Dialect):
    self_names = ()
    has_members = False

    _BEFORE_VARIABLE = re.compile(
        rb"(?:\$|\$\{[#!]?|\(\([^()\n]*+|\b(?:export|unset|read|readonly|local|declare|for) [-\w ]*+)\Z"
    )

    def fitting(self, found: Sequence[Located], code: bytes, start: int, end: int) -> Sequence[Located]:
        """A bare word is a command or mere text, never a variable."""
        before = code[max(start - 100, 0) : start]
        if before.endswith((b"-", b"/", b".")):
            return []
        is_variable = code.startswith((b"=", b"+="), end) or bool(self._BEFORE_VARIABLE.search(before))
        return [one for one in found if (one.decl.params is None) == is_variable]

    def is_shared(self, located: Located, source: Source) -> bool:
        """Scripts that do not read each other use the same variable names all the time."""
        return located.decl.params is not None or basename(located.path).encode() in source.text
