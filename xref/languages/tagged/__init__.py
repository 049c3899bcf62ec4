"""Extraction for the languages outside the C family, driven by one tree-sitter query each.

docs/languages.md describes the captures and properties that a query may use.
"""

from xref.languages.joined import natives
from xref.languages.lexical import mask
from xref.languages.parsing import TOO_INTRICATE_NOTE, Allowance, ParsedFile, parse_within, too_large_note
from xref.languages.rules.chain import rulebook
from xref.languages.table import LANGUAGES
from xref.languages.tagged import cmake, python
from xref.languages.tagged.collector import Collector
from xref.languages.tagged.grammar import load_grammar
from xref.model.facts import FileFacts, SyntaxSettings
from xref.text import words


def extract(text: bytes, language: str, path: str, settings: SyntaxSettings) -> FileFacts:
    return _read(text, language, path, settings, with_locals=False).facts


def parse(text: bytes, language: str, path: str, settings: SyntaxSettings) -> ParsedFile:
    return _read(text, language, path, settings, with_locals=True)


def _read(
    text: bytes, language: str, path: str, settings: SyntaxSettings, *, with_locals: bool
) -> ParsedFile:
    masked = mask(text, language)
    parsed = ParsedFile(text, masked, FileFacts(code_names=words(masked)))
    if len(text) > settings.parse_bytes:
        parsed.facts.note = too_large_note(settings.parse_bytes)
    elif language == "cmake":
        cmake.collect(parsed)
    elif language == "python" and python.is_too_deep(text):
        parsed.facts.note = "indented too deeply to parse"
    else:
        grammar = load_grammar(language)
        source = python.simplified(text, masked) if language == "python" else text
        allowance = Allowance(text, settings)
        if tree := parse_within(grammar.language, source, allowance):
            collector = Collector(parsed, LANGUAGES[language].separator, with_locals=with_locals)
            collector.collect(grammar.marks(tree, allowance), allowance)
            if language == "python":
                python.mark_kernels(parsed, rulebook(settings.chain).rules.kernel_decorators)
            if language == "java":
                every = [*parsed.facts.decls, *natives.of_jvm(parsed, language, path)]
                parsed.facts.decls = sorted(every, key=lambda decl: decl.offset)
        if allowance.is_used_up:
            parsed.facts.note = TOO_INTRICATE_NOTE
    return parsed
