"""Turns declarations into the symbols that users see, with signature, doc comment and condition."""

from bisect import bisect_right

from xref.declarations.space import execution_space
from xref.languages.binding import shown_name
from xref.languages.conditions import condition_at
from xref.languages.describe import describe
from xref.model.facts import ConditionRange, Located
from xref.model.languages import separator_of
from xref.model.symbols import Definition, Position, Symbol
from xref.navigate.workspace import Workspace
from xref.store.records import Chunk

_BYTES_BEFORE = 3000  # For a doc comment above the declaration.
_BYTES_AFTER = 1500  # For a doc string below its head, or a comment at the end of its line.
_LONGEST_HEAD = 4000


class Presenter:
    """Reads only the stored text around each declaration, so a symbol of a huge file is cheap."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._chunks: list[Chunk] = []
        self._text = b""
        self._read_to = 0

    def symbol(self, located: Located, uses: int | None = None) -> Symbol:
        decl = located.decl
        signature, doc, condition = located.path, "", None
        if decl.end:
            start = max(decl.start - _BYTES_BEFORE, decl.offset - _BYTES_BEFORE - _LONGEST_HEAD, 0)
            end = min(max(decl.head_end, decl.offset), decl.offset + _LONGEST_HEAD) + _BYTES_AFTER
            window, conditions = self._read(located, start, end)
            signature, doc = describe(window, start, decl, located.language)
            condition = condition_at(conditions, decl.offset)
        return Symbol(
            path=located.path,
            line=decl.line,
            column=decl.column,
            end_line=decl.end_line,
            name=decl.name,
            qualified_name=name_of(located),
            kind="registration" if decl.role == "register" else decl.kind,
            role=decl.role if decl.is_symbol else "declaration",
            signature=signature,
            doc=doc,
            space=execution_space(self._workspace.snapshot, located),
            condition=condition,
            uses=uses,
        )

    def definition(self, located: Located, certain: bool, uses: int | None = None) -> Definition:
        symbol = self.symbol(located, uses)
        fields = {name: getattr(symbol, name) for name in Symbol.__dataclass_fields__}
        return Definition(**fields, confidence=confidence(certain))

    def condition(self, located: Located) -> str | None:
        offset = located.decl.offset
        return condition_at(self._read(located, offset, offset + 1)[1], offset)

    def _read(self, located: Located, start: int, end: int) -> tuple[bytes, list[ConditionRange]]:
        buffer = self._workspace.buffer
        if buffer is not None and buffer.path == located.path:
            return buffer.text[start:end], buffer.facts.conditions
        if not self._holds(located.key, start, end):
            self._chunks = self._workspace.snapshot.chunks_between(located.key, start, end)
            self._text = b"".join(chunk.text for chunk in self._chunks)
            self._read_to = max(end, self._chunks[-1].end)
        base = self._chunks[0].start
        holder = bisect_right(self._chunks, located.decl.offset, key=lambda chunk: chunk.start) - 1
        return self._text[start - base : end - base], self._chunks[holder].conditions

    def _holds(self, key: int, start: int, end: int) -> bool:
        first = self._chunks[0] if self._chunks else None
        return first is not None and first.key == key and first.start <= start and end <= self._read_to


def name_of(located: Located) -> str:
    return shown_name(located, separator_of(located.language))


def position_of(located: Located) -> Position:
    return Position(located.path, located.decl.line, located.decl.column)


def confidence(certain: bool) -> str:
    return "resolved" if certain else "possible"
