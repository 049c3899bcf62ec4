"""From one file's text to its facts.

Facts depend only on the text, its language, its path, the settings and its surroundings, which hold
what other files add. The extractors are imported on first use,
so that importing this module does not load tree-sitter.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from xref.languages import rules
from xref.languages.lexical import mask
from xref.model.facts import NO_SURROUNDINGS, Decl, FileFacts, Surroundings, SyntaxSettings
from xref.model.languages import LANGUAGES
from xref.text import words

if TYPE_CHECKING:
    from xref.languages.parsing import ParsedFile


def extract(
    text: bytes,
    language: str,
    path: str,
    settings: SyntaxSettings,
    surroundings: Surroundings = NO_SURROUNDINGS,
) -> FileFacts:
    """What the index keeps about a file. Bad source gives fewer facts and a note, never an exception."""
    family = _family(language)
    if family == "c":
        from xref.languages.cfamily import items

        facts = items.extract(text, language, settings, surroundings)
    elif family == "tags":
        from xref.languages import tagged

        facts = tagged.extract(text, language, path, settings)
    else:
        return parse(text, language, path, settings).facts
    _apply_rules(facts, text, b"", language, path, settings)
    return facts


def parse(
    text: bytes,
    language: str,
    path: str,
    settings: SyntaxSettings,
    surroundings: Surroundings = NO_SURROUNDINGS,
) -> ParsedFile:
    """The same facts as `extract`, with the locals and all else that resolving a name in the file takes."""
    family = _family(language)
    if family == "c":
        from xref.languages.cfamily import items

        parsed = items.parse(text, language, settings, surroundings)
    elif family == "tags":
        from xref.languages import tagged

        parsed = tagged.parse(text, language, path, settings)
    else:
        parsed = words_only(text, language)
    _apply_rules(parsed.facts, text, parsed.masked, language, path, settings)
    return parsed


def _family(language: str) -> str:
    known = LANGUAGES.get(language)
    return known.family if known else ""


def words_only(text: bytes, language: str) -> ParsedFile:
    """For a file that has no reader, or whose reader has crashed on it."""
    from xref.languages.parsing import ParsedFile

    masked = mask(text, language)
    return ParsedFile(text, masked, FileFacts(code_names=words(masked)))


def _apply_rules(
    facts: FileFacts, text: bytes, masked: bytes, language: str, path: str, settings: SyntaxSettings
) -> None:
    """Only a language without a reader needs `masked`."""
    from xref.languages.joined.reading import add_joined

    if found := rules.pattern_decls(text, path, settings):
        facts.decls = sorted(facts.decls + found, key=lambda decl: decl.offset)
    add_joined(facts, text, masked, language)
    facts.generated = rules.is_generated(text)
    _number_repeats(facts.decls)


def _number_repeats(decls: list[Decl]) -> None:
    if len({decl.name for decl in decls}) < len(decls):
        seen: dict[tuple[object, ...], int] = {}
        for decl in decls:
            decl.repeat = seen[decl.identity] = seen.get(decl.identity, -1) + 1
