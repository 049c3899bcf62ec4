"""The word at a place, also where the grammar could not read the code around it."""

import re

from xref.languages.brackets import REACH, skip_space, skip_space_back, word_before
from xref.languages.cfamily.items.shapes import Code
from xref.languages.cfamily.trees import nodes
from xref.languages.cfamily.trees.nodes import Name, Word
from xref.languages.cfamily.trees.parsing import Reading
from xref.languages.cfamily.trees.units import Unit
from xref.languages.roles import path_start
from xref.languages.source import Source

_FIND_MODULE_WORDS = re.compile(rb"import\s+").finditer, re.compile(rb"module\s+").finditer
_TAGS = (b"struct", b"union", b"enum", b"class")
_DIRECTIVE_OR_JOIN = re.compile(rb"\\|(?m:^[ \t]*#.*)")


def word_at(source: Source, unit: Unit, start: int, end: int) -> Word:
    word = unit.tree.words.get(start)
    is_read = word is not None and is_as_written(word, source, unit, end)
    return word if word is not None and is_read else _read_alone(source, unit, start, end)


def is_as_written(word: Word, source: Source, unit: Unit, end: int) -> bool:
    """Where a macro opens a namespace, the grammar was shown other text than the file's, and the head of
    that namespace ends within the macro's name."""
    return end <= unit.end and source.masked.startswith(word.text.encode()[:8].rstrip(), word.offset)


def unusual_places(source: Source) -> set[int]:
    """Where a name may be more than a use: it is declared there, or may be that of a module."""

    def places() -> set[int]:
        found = {decl.offset for decl in source.facts.decls}
        found.update([offset for offset, _ in source.facts.local_marks])
        found.update([match.end() for find in _FIND_MODULE_WORDS for match in find(source.masked)])
        return found

    return source.memo("unusual places", places)


def _read_alone(source: Source, unit: Unit, start: int, end: int) -> Word:
    """Parses just the `a.b->c(d)` that ends in a word. Failing that, it is a bare name or some member."""
    masked, scope = source.masked, unit.tree.scope_at(start)
    is_destructor = masked.endswith(b"~", 0, start)
    first = start if is_destructor else max(path_start(masked, start), start - REACH)
    after = skip_space(masked, end)
    closed = Code(masked[after : after + REACH]).after(0) if masked.startswith(b"(", after) else None
    is_qualifier = masked.startswith(b"::", after)
    for last in [after + closed] * (not is_destructor) + [end] if closed else [end]:
        if first < start or last > end:
            reading = Reading(masked, first, last, scope, source.language == "c")
            reading.value(0, last - first, reading.tree.root)
            if (word := reading.tree.words.get(start)) and not is_qualifier:
                return word
            if word and isinstance(word.parent, Name):
                word.parent.words.append(Word("", after, parent=word.parent))
                return word
    name = Name([], scope, start, tagged=word_before(masked, start) in _TAGS)
    name.words = [Word(masked[start:end].decode(errors="replace"), start, parent=name)]
    name.words += [Word("", after, parent=name)] * is_qualifier
    before = skip_space_back(masked, start)
    if masked.endswith((b".", b"->"), 0, before) and not masked.endswith(b"..", 0, before):
        name.parent = nodes.Member(nodes.Unread(), False, name, before)
    elif masked.endswith(b"::", 0, before):
        name.base = nodes.Unread()
    return name.words[0]
