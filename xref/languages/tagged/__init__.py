"""Extraction for the languages outside the C family, driven by one tree-sitter query each.

docs/languages.md describes the captures and properties that a query may use.
"""

import re
from itertools import pairwise
from operator import attrgetter

from xref.languages.joined import natives
from xref.languages.lexical import mask
from xref.languages.parsing import TOO_INTRICATE_NOTE, Allowance, ParsedFile, parse_within, too_large_note
from xref.languages.rules.chain import rulebook
from xref.languages.tagged import cmake, cython, protobuf, python
from xref.languages.tagged.collector import Collector
from xref.languages.tagged.grammar import is_installed, load_grammar
from xref.languages.tagged.simplified import SIMPLIFIERS
from xref.model.facts import FileFacts, SyntaxSettings
from xref.model.languages import LANGUAGES
from xref.text import words

_END_OF_BLOCK = re.compile(rb"\n\}\n")
_WITHOUT_GRAMMAR = {"cmake": cmake.collect, "protobuf": protobuf.collect}


def extract(text: bytes, language: str, path: str, settings: SyntaxSettings) -> FileFacts:
    return _read(text, language, path, settings, with_locals=False).facts


def parse(text: bytes, language: str, path: str, settings: SyntaxSettings) -> ParsedFile:
    return _read(text, language, path, settings, with_locals=True)


def _read(text: bytes, language: str, path: str, settings: SyntaxSettings, with_locals: bool) -> ParsedFile:
    row, masked = LANGUAGES[language], mask(text, language)
    parsed = ParsedFile(text, masked, FileFacts(code_names=words(masked)))
    if row.ignores_case:
        parsed.masked = masked.lower()
        parsed.facts.code_names |= words(parsed.masked)
    allowance = Allowance(text, settings)
    if len(text) > settings.parse_bytes:
        parsed.facts.note = too_large_note(settings.parse_bytes)
    elif language in _WITHOUT_GRAMMAR:
        _WITHOUT_GRAMMAR[language](parsed)
    elif not is_installed(language):
        parsed.facts.note = f"the grammar of {row.title} is not installed"
    elif row.grammar == LANGUAGES["python"].grammar and python.is_too_deep(text):
        parsed.facts.note = "indented too deeply to parse"
    elif language == "cython":
        translation = cython.Translation(text, masked)
        translated = ParsedFile(translation.python, translation.python, FileFacts())
        _collect(translated, language, allowance, with_locals)
        translation.move_back(translated, parsed)
    else:
        _collect(parsed, language, allowance, with_locals)
        if language == "python":
            python.mark_kernels(parsed, rulebook(settings.chain).rules.kernel_decorators)
        elif found := natives.of_file(parsed, language, path):
            parsed.facts.decls = sorted(parsed.facts.decls + found, key=attrgetter("offset"))
    if allowance.is_used_up and not parsed.facts.note:
        parsed.facts.note = TOO_INTRICATE_NOTE
    return parsed


def _collect(parsed: ParsedFile, language: str, allowance: Allowance, with_locals: bool) -> None:
    grammar = load_grammar(language)
    source = SIMPLIFIERS[language](parsed.text, parsed.masked) if language in SIMPLIFIERS else parsed.text
    trees = [parse_within(grammar.language, source, allowance)]
    if language == "perl" and trees[0] and trees[0].root_node.has_error:
        # Its grammar seldom recovers from an error, so each run of lines up to a lone brace is read alone.
        cuts = [0, *(end.end() for end in _END_OF_BLOCK.finditer(parsed.masked)), len(source)]
        trees = [
            parse_within(grammar.language, source, allowance, part)
            for part in pairwise(cuts)
            if part[0] < part[1]
        ]
    if language == "kotlin" and trees[0]:  # Its grammar can lose the rest of a file to one error.
        root = trees[0].root_node
        lost = sum(node.end_byte - node.start_byte for node in [root, *root.children] if node.is_error)
        if lost > len(source) / 2:
            parsed.facts.note = "the grammar of Kotlin cannot follow most of it"
    marks = [mark for tree in trees if tree for mark in grammar.marks(tree, allowance)]
    Collector(parsed, language, with_locals=with_locals).collect(marks, allowance)
