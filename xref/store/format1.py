"""Reads an index of format 1, which answers while it is converted.

Its declarations have other fields, and its documents lack the `attributes` of files.
"""

from collections.abc import Collection, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from msgspec import Raw, Struct

from xref.model.facts import SYMBOL_ROLES, Decl, TemplateParameter
from xref.model.languages import C_FAMILY
from xref.store import attributes, paths, records
from xref.store.engine import Reader, Totals
from xref.store.filters import (
    SUMMED_NUMBERS,
    TEXT_FIELDS,
    Above,
    AllOf,
    AnyOf,
    Field,
    Filter,
    Has,
    HasPattern,
    HasPrefix,
    HasText,
    NoneOf,
    NumberIn,
)
from xref.store.records import FileRecord, Meta, SkippedFile, decoder

if TYPE_CHECKING:
    from pyroaring import FrozenBitMap

_LACKING = {
    Field.LANGUAGE,
    Field.PROJECT,
    Field.FLAG,
    Field.FOLDER,
    Field.FOLDER_NAME,
    Field.LETTERS,
    *TEXT_FIELDS,
    "content",
    "brevity",
}


class _Decl(Struct, array_like=True):
    name: str
    kind: str
    line: int
    column: int
    end_line: int
    offset: int
    start: int
    head_end: int
    end: int
    container: str = ""
    role: str = "definition"
    type: str = ""
    """Also what is now the `target`."""
    specifiers: tuple[str, ...] = ()
    params: tuple[str, ...] | None = None
    required: int = 0
    bases: tuple[str, ...] = ()
    template_params: tuple[str, ...] = ()


_decode = decoder(list[_Decl])


def decode_decls(encoded: Raw, language: str) -> list[Decl]:
    return [_converted(old, language) for old in _decode(encoded)]


def _converted(old: _Decl, language: str) -> Decl:
    fields = {name: getattr(old, name) for name in old.__struct_fields__}
    fields["template_params"] = tuple(TemplateParameter(name, -1, "typename") for name in old.template_params)
    if old.role not in SYMBOL_ROLES and (old.role != "alias" or language in C_FAMILY):
        fields["target"], fields["type"] = old.type, ""
    return Decl(**fields)


class _Attributes(Struct):
    terms: dict[Field, str]
    numbers: dict[str, int] = {}

    def passes(self, leaf: Has | HasPrefix | HasText | HasPattern | NumberIn | Above) -> bool:
        match leaf:
            case NumberIn(number, values):
                return self.numbers.get(number) in values
            case Above(number, value):
                return self.numbers.get(number, value) > value
            case HasText(field, text):
                return " ".join(paths.runs(text)) in self.terms.get(field, "")
            case Has(field, terms):
                return not set(terms).isdisjoint(self.terms_of(field))
            case HasPrefix(field, prefix):
                return any(term.startswith(prefix) for term in self.terms_of(field))
            case HasPattern(field, pattern):
                import re2  # Python's own would backtrack.

                return any(map(re2.compile(pattern).fullmatch, self.terms_of(field)))

    def terms_of(self, field: Field) -> list[str]:
        return self.terms.get(field, "").split()


class Format1Reader:
    """Works the attributes out from all records, holds them, and names the files that have them by key."""

    def __init__(self, reader: Reader, meta: Meta) -> None:
        self._reader, self._meta = reader, meta
        self.version = reader.version

    @cached_property
    def _files(self) -> dict[int, _Attributes]:
        meta, contents, files = self._meta, set(), {}
        for record in map(decoder(FileRecord), self._reader.fetch(Has(Field.KIND, (records.FILE,)))):
            project = record.path.partition("/")[0] if meta.projects else ""
            own = attributes.record_terms(record, project)
            terms = own | attributes.words_terms(record, project, meta.syntax.languages)
            is_copy = record.text_size and record.sha256 in contents
            terms[Field.FLAG] += f" {own[Field.FLAG]} {attributes.COPY if is_copy else ''}"
            contents.add(record.sha256)
            numbers = attributes.record_numbers(record) | attributes.words_numbers(record)
            files[record.key] = _Attributes(terms, numbers)
        for one in map(decoder(SkippedFile), self._reader.fetch(Has(Field.KIND, (records.SKIPPED,)))):
            files[records.stamp_of(one.path.encode())] = _Attributes(attributes.skipped_terms(one))
        return files

    def _known(self, where: Filter) -> Filter:
        if isinstance(where, AllOf | AnyOf | NoneOf):
            return type(where)(tuple(map(self._known, where.parts)))
        if (where.number if isinstance(where, NumberIn | Above) else where.field) not in _LACKING:
            return where
        named = NumberIn("key", tuple(key for key, file in self._files.items() if file.passes(where)))
        return AllOf((Has(Field.KIND, (records.FILE, records.WORDS, records.SKIPPED)), named))

    def _matching(self, where: Filter) -> list[_Attributes]:
        return [self._files[key] for key in dict.fromkeys(self.numbers(where))]

    def within(self, slots: "FrozenBitMap") -> Reader:
        return Format1Reader(self._reader.within(slots), self._meta)

    def numbers(self, where: Filter, number: str = "key", limit: int | None = None) -> list[int]:
        if number in _LACKING:
            return sorted(file.numbers[number] for file in self._matching(where))[:limit]
        return self._reader.numbers(self._known(where), number, limit)

    def few_keys(self, where: Filter, most: int) -> list[int] | None:
        return self._reader.few_keys(self._known(where), most)

    def among(self, filters: Sequence[Filter], keys: Collection[int]) -> list[set[int]]:
        return self._reader.among(list(map(self._known, filters)), keys)

    def first_by_path(self, where: Filter, limit: int) -> list[int]:
        return sorted(self.numbers(where), key=lambda key: self._files[key].terms[Field.PATH])[:limit]

    def totals(
        self, where: Filter, field: Field, prefix: str, limit: int, *, with_sums: bool = False
    ) -> dict[str, Totals]:
        found: dict[str, list[list[int]]] = {}
        for file in self._matching(where):
            for term in file.terms_of(field):
                if term.startswith(prefix):
                    found.setdefault(term, []).append([file.numbers[name] for name in SUMMED_NUMBERS])
        totals = {}
        for term, rows in found.items():
            size, text_size, lines, times = zip(*rows, strict=True)
            totals[term] = Totals(len(rows), sum(size), sum(text_size), sum(lines), float(max(times)))
        return totals

    def count(self, where: Filter) -> int:
        return self._reader.count(self._known(where))

    def known_terms(self, field: Field, terms: Collection[str]) -> set[str]:
        return self._reader.known_terms(field, terms)

    def fetch(self, where: Filter, limit: int | None = None) -> list[bytes]:
        return self._reader.fetch(self._known(where), limit)

    def terms(self, field: Field, prefix: str, limit: int) -> list[str]:
        return self._reader.terms(field, prefix, limit)

    def term_counts(self, field: Field, prefixes: Collection[str], where: Filter) -> dict[str, int]:
        return self._reader.term_counts(field, prefixes, self._known(where))

    def near_terms(self, field: Field, text: str, limit: int) -> list[str]:
        return self._reader.near_terms(field, text, limit)
