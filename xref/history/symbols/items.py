"""The functions, types and macros of one version of a file, each as the tokens that are its own."""

from dataclasses import dataclass
from functools import cached_property

from xref import surroundings
from xref.declarations.space import execution_space
from xref.languages.binding import shown_name
from xref.languages.conditions import condition_at
from xref.languages.describe import describe
from xref.languages.detection import detect
from xref.languages.significant import LAYOUT, Tokens, significant_tokens, with_decorators
from xref.model.changes import COMPARED_KINDS
from xref.model.facts import FUNCTION_KINDS, TYPE_KINDS, Decl, FileFacts, Located
from xref.model.languages import LANGUAGES, family_of
from xref.model.symbols import Symbol
from xref.store.snapshot import Snapshot

_BYTES_AROUND = 3000  # For a doc comment.


class FileVersion:
    """It is read as the index would read it under the path `read_as`, with today's macros of other files."""

    def __init__(self, snapshot: Snapshot, path: str, text: bytes, read_as: str, language: str) -> None:
        self.snapshot, self.path, self.text, self.language = snapshot, path, text, language
        self._read_as = read_as

    @cached_property
    def tokens(self) -> Tokens:
        return significant_tokens(self.text, self.language)

    @cached_property
    def facts(self) -> FileFacts:
        if not (self.text and has_symbols(self.language)):
            return FileFacts()
        return surroundings.parse_unsaved(self.snapshot, self.text, self.language, self._read_as).facts

    @cached_property
    def _spans(self) -> list[tuple[int, int, Decl]]:
        """The numbers of each item's first token and of the one after its last, outer items first."""
        tokens = self.tokens
        spans = [
            (with_decorators(tokens, tokens.at(decl.start)), tokens.at(decl.end), decl)
            for decl in self.facts.decls
            if decl.is_symbol and decl.kind in COMPARED_KINDS
            if (decl.role == "definition" or decl.kind in FUNCTION_KINDS) and not self._is_include_guard(decl)
        ]
        return sorted(spans, key=lambda span: (span[0], -span[1]))

    def _is_include_guard(self, decl: Decl) -> bool:
        name = decl.name.encode()
        opening = [b"#", b"ifndef", name, b"#", b"define", name]
        return self.tokens.texts[:6] == opening and self.tokens.at(decl.end) == len(opening)

    def items(self) -> list["Item"]:
        found = []
        for at, (first, end, decl) in enumerate(self._spans):
            body = min(max(self.tokens.at(decl.head_end), first), end)
            if decl.kind == "typedef" and b"{" in (whole := self.tokens.texts[first:end]):
                body = first + whole.index(b"{")
            head = tuple(self.tokens.texts[first:body])
            own = (
                self._outside_items(body, end, at + 1)
                if decl.kind in TYPE_KINDS
                else self.tokens.texts[body:end]
            )
            found.append(Item(self, decl, head, tuple(own)))
        return found

    def rest(self) -> list[bytes]:
        """The tokens that belong to no item."""
        return self._outside_items(0, len(self.tokens.texts), 0)

    def _outside_items(self, position: int, end: int, first_span: int) -> list[bytes]:
        texts, kept = self.tokens.texts, []
        for at in range(first_span, len(self._spans)):
            start, stop, _ = self._spans[at]
            if start >= end:
                break
            kept += texts[position:start]
            position = max(position, stop + (texts[stop : stop + 1] == [b";"]))
        return [token for token in (*kept, *texts[position:end]) if token not in LAYOUT]


@dataclass(frozen=True, eq=False)
class Item:
    file: FileVersion
    decl: Decl
    head: tuple[bytes, ...]
    body: tuple[bytes, ...]
    """Of a type: without its methods and inner types, which are items themselves."""

    @cached_property
    def located(self) -> Located:
        return Located(self.file.path, 0, self.file.language, self.decl)

    @cached_property
    def qualified_name(self) -> str:
        return shown_name(self.located, LANGUAGES[self.file.language].separator)

    @cached_property
    def family(self) -> tuple[str, str, str]:
        """What stays as it is while it remains one symbol. A struct may become a class."""
        kind = self.decl.kind
        sort = "function" if kind in FUNCTION_KINDS else "type" if kind in TYPE_KINDS else kind
        return family_of(self.file.language), sort, self.decl.role

    @property
    def written(self) -> bytes:
        return self.file.text[self.decl.start : self.decl.end]

    @property
    def surrounded(self) -> bytes:
        """Its lines, with those that touch them above, where a decorator or an attribute may be added."""
        text = self.file.text
        start = max(text.rfind(b"\n\n", 0, self.decl.start), 0)
        end = text.find(b"\n", self.decl.end)
        if self.file.language == "python":  # Only the next statement shows that the body has ended.
            tokens = self.file.tokens
            following = tokens.offsets[tokens.at(self.decl.end) :][:1]
            end = text.find(b"\n", following[0] + 1) if following else -1
        return text[start : end + 1] if end >= 0 else text[start:]

    @property
    def all_tokens(self) -> list[bytes]:
        tokens = self.file.tokens
        return tokens.texts[tokens.at(self.decl.start) : tokens.at(self.decl.end)]

    def symbol(self) -> Symbol:
        decl, file = self.decl, self.file
        start = max(decl.start - _BYTES_AROUND, 0)
        window = file.text[start : max(decl.head_end, decl.offset) + _BYTES_AROUND]
        signature, doc = describe(window, start, decl, file.language)
        first = file.tokens.at(decl.start)
        decorators = file.tokens.texts[with_decorators(file.tokens, first) : first]
        signature = b"".join(decorators).decode(errors="replace").replace("\n", " ") + signature
        return Symbol(
            path=file.path,
            line=decl.line,
            column=decl.column,
            end_line=decl.end_line,
            name=decl.name,
            qualified_name=self.qualified_name,
            kind=decl.kind,
            role=decl.role,
            signature=signature,
            doc=doc,
            space=execution_space(file.snapshot, self.located),
            condition=condition_at(file.facts.conditions, decl.offset),
        )


def has_symbols(language: str) -> bool:
    return language in LANGUAGES and bool(LANGUAGES[language].family)


def language_of(snapshot: Snapshot, path: str, text: bytes) -> str:
    record = snapshot.find_file(path)
    return record.language if record else detect(path, text, snapshot.meta.syntax.languages)
