"""The declarations of one name in a stored file, as items that `Pairing` can compare."""

from functools import cached_property

from xref.history.symbols.items import FileVersion, Item
from xref.languages.significant import Tokens, significant_tokens, with_decorators
from xref.model.facts import FUNCTION_KINDS, TYPE_KINDS, Decl, FileFacts
from xref.model.languages import LANGUAGES
from xref.model.timeline import WITHOUT_TIMELINE
from xref.store.records import FileRecord
from xref.store.snapshot import Snapshot


def has_timeline(decl: Decl) -> bool:
    """A forward declaration says nothing of its type."""
    is_forward = decl.role != "definition" and decl.kind in TYPE_KINDS
    return decl.is_symbol and decl.kind not in WITHOUT_TIMELINE and not is_forward


class StoredVersion(FileVersion):
    """Nothing is parsed: the facts are those of the index."""

    def __init__(self, snapshot: Snapshot, record: FileRecord, decls: list[Decl]) -> None:
        chunks = snapshot.chunks([record.key])[record.key]
        text = b"".join(chunk.text for chunk in chunks)
        super().__init__(snapshot, record.path, text, record.path, record.language)
        conditions = {one.start: one for chunk in chunks for one in chunk.conditions}
        self.facts = FileFacts(decls=decls)
        self.facts.conditions = list(conditions.values())

    @cached_property
    def tokens(self) -> Tokens:
        """In the C family only those of the declarations, which read the same without the rest."""
        if LANGUAGES[self.language].family != "c":
            return significant_tokens(self.text, self.language)
        found, done = Tokens([], []), 0
        for start, end in sorted((decl.start, decl.end) for decl in self.facts.decls):
            start, done = max(start, done), max(end, done)
            offsets, texts = significant_tokens(self.text[start:done], self.language)
            found.offsets.extend(start + offset for offset in offsets)
            found.texts.extend(texts)
        return found

    def items(self) -> list[Item]:
        """The body of a type has all of its members."""
        tokens, found = self.tokens, []
        for decl in self.facts.decls:
            first, end = with_decorators(tokens, tokens.at(decl.start)), tokens.at(decl.end)
            body = min(max(tokens.at(decl.head_end), first), end)
            if decl.kind not in FUNCTION_KINDS:  # A value, or the members in a typedef, are no signature.
                head = tokens.texts[first:body]
                after_name = max(tokens.at(decl.offset) - first, 0)
                if decl.kind == "typedef" and b"{" in head:
                    body = first + head.index(b"{")
                elif decl.kind not in TYPE_KINDS and b"=" in head[after_name:]:
                    body = first + head.index(b"=", after_name)
            found.append(Item(self, decl, tuple(tokens.texts[first:body]), tuple(tokens.texts[body:end])))
        return found


def lines_of(item: Item) -> tuple[int, list[str]]:
    """The number of its first line, and its whole lines."""
    text, tokens = item.file.text, item.file.tokens
    first = with_decorators(tokens, tokens.at(item.decl.start))
    start = text.rfind(b"\n", 0, min([item.decl.start, *tokens.offsets[first : first + 1]])) + 1
    end = text.find(b"\n", max(item.decl.end - 1, start))
    written = text[start:end] if end >= 0 else text[start:]
    return text.count(b"\n", 0, start) + 1, written.decode(errors="replace").split("\n")
