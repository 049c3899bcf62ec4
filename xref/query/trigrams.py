"""The text that every match of a regex must hold, as a filter on chunks.

The reading errs on one side only: whatever it does not understand can match anything.
"""

import re
from typing import NamedTuple

from xref.patterns import compile_possessive
from xref.query.keys import EVERYTHING, all_of, any_of, needed_text
from xref.store.filters import Filter

_MOST_SPELLINGS = 16
_MOST_CLASS_MEMBERS = 4
_DEEPEST_GROUP = 50

# Compiled on first use, since most searches hold no regex.
_GROUP_OPENING = r"\((?:\?P?<\w+>|\?[-imsU]*:)?"
_FLAGS = r"\(\?[-imsU]*\)"
_REPEAT = r"(?:([*+?])|\{(0|[1-9]\d*)(?:,(?:0|[1-9]\d*)?)?\})\??"
_CLASS = r"(?s)\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]\\])*+\]"
_ESCAPE = r"(?s)\\(?:[pPx]\{[^}]*\}|[pP].|x..|[0-7]{1,3}|.)"
_QUOTED = r"(?s)\\Q(.*?)(?:\\E|\Z)"
_EMPTY_ESCAPES = frozenset({r"\b", r"\B", r"\A", r"\z"})


class _Piece(NamedTuple):
    spellings: frozenset[str] | None
    """Every text that the piece can match, where they are few."""
    needs: Filter = EVERYTHING

    def as_filter(self) -> Filter:
        if self.spellings is None:
            return self.needs
        return any_of(needed_text(spelling) for spelling in sorted(self.spellings))


_ANYTHING = _Piece(None)
_NOTHING = _Piece(frozenset({""}))


class _NotUnderstood(Exception):
    pass


def needed_by_regex(pattern: str) -> Filter:
    """The pattern must be valid RE2."""
    try:
        return (
            _Reader(re.sub(_QUOTED, _unquoted, pattern) if "\\Q" in pattern else pattern).whole().as_filter()
        )
    except _NotUnderstood:
        return EVERYTHING


def _unquoted(quoted: re.Match[str]) -> str:
    if quoted.string.endswith("\\", 0, quoted.start()):
        raise _NotUnderstood
    return "".join(char if char.isalnum() or not char.isascii() else f"\\{char}" for char in quoted[1])


class _Reader:
    def __init__(self, pattern: str) -> None:
        self._pattern = pattern
        self._at = 0

    def whole(self) -> _Piece:
        piece = self._choice(0)
        if self._at < len(self._pattern):
            raise _NotUnderstood
        return piece

    def _take(self, token: str) -> re.Match[str] | None:
        found = compile_possessive(token).match(self._pattern, self._at)
        if found:
            self._at = found.end()
        return found

    def _choice(self, depth: int) -> _Piece:
        if depth > _DEEPEST_GROUP:
            raise _NotUnderstood
        choices = [self._sequence(depth)]
        while self._pattern.startswith("|", self._at):
            self._at += 1
            choices.append(self._sequence(depth))
        if all(choice.spellings is not None for choice in choices):
            spellings = frozenset(text for choice in choices for text in choice.spellings or ())
            if len(spellings) <= _MOST_SPELLINGS:
                return _Piece(spellings)
        return _Piece(None, any_of(choice.as_filter() for choice in choices))

    def _sequence(self, depth: int) -> _Piece:
        needs: list[Filter] = []
        run = frozenset({""})
        while self._at < len(self._pattern) and self._pattern[self._at] not in "|)":
            piece = self._repeated(self._atom(depth))
            if piece.spellings is not None and len(run) * len(piece.spellings) <= _MOST_SPELLINGS:
                run = frozenset(head + tail for head in run for tail in piece.spellings)
            else:
                needs += [_Piece(run).as_filter(), piece.needs]
                run = piece.spellings or frozenset({""})
        return _Piece(None, all_of([*needs, _Piece(run).as_filter()])) if needs else _Piece(run)

    def _repeated(self, piece: _Piece) -> _Piece:
        while self._take(_FLAGS):  # A repeat after flags applies to what came before them.
            pass
        repeat = self._take(_REPEAT)
        if repeat is None:
            return piece
        if repeat[1] == "?" and piece.spellings is not None:
            return self._repeated(_Piece(piece.spellings | {""}))
        is_needed = repeat[1] == "+" or int(repeat[2] or 0) > 0
        return self._repeated(_Piece(None, piece.as_filter()) if is_needed else _ANYTHING)

    def _atom(self, depth: int) -> _Piece:
        if self._take(_FLAGS):
            return _NOTHING
        if self._take(_GROUP_OPENING):
            inside = self._choice(depth + 1)
            self._at += 1
            return inside
        if found := self._take(_CLASS):
            members = found[0][1:-1]
            is_plain = len(members) <= _MOST_CLASS_MEMBERS and not any(char in members for char in "^-\\[")
            return _Piece(frozenset(map(str.casefold, members))) if is_plain else _ANYTHING
        if found := self._take(_ESCAPE):
            if found[0] in _EMPTY_ESCAPES:
                return _NOTHING
            return _ANYTHING if found[0][1].isalnum() else _Piece(frozenset({found[0][1]}))
        char = self._pattern[self._at]
        self._at += 1
        if char in "^$":
            return _NOTHING
        return _ANYTHING if char == "." else _Piece(frozenset({char}))
