"""The clauses that look for text: words, pasted code, phrases, wildcards and regexes."""

from collections.abc import Collection, Iterator, Sequence
from typing import Protocol

from xref.model import querytree as tree
from xref.query import finders, regexes
from xref.query.clauses import BY_TERM, BY_TRIGRAM, Clause, Hits, by_line
from xref.query.cuts import Cuts
from xref.query.finders import Finder
from xref.query.haystack import Haystack, Span
from xref.query.keys import (
    EVERYTHING,
    NOTHING,
    Candidates,
    Domain,
    Signal,
    all_of,
    any_of,
    every_file,
    needed_text,
    select_across_chunks,
    thinned,
)
from xref.query.regexes import RegexFinder, WordRegexFinder
from xref.query.trigrams import needed_by_regex
from xref.store.filesets import NO_FILES, select
from xref.store.filters import Field, Filter
from xref.store.snapshot import Snapshot
from xref.store.terms import has, has_prefix
from xref.text import is_word_char, word_pattern

_SEPARATORS_TO_SPACE = {code: " " for code in range(128) if not is_word_char(chr(code))}
_MOST_FUZZY_WORDS = 50
_MOST_FUZZY_WORDS_IN_ALL = 2000
_LONGEST_EXACT_PREFIX = 48  # The store cuts a longer one, perhaps.


class HitTest(Protocol):
    """Keeps or drops single matches."""

    needs_whole_file: bool

    def narrow(self, domain: Domain) -> Domain:
        """The files in which a match can pass."""

    def prepare(self, keys: Collection[int]) -> None:
        """Fetch, for a batch of files, what `passes` will need."""

    def may_pass_in(self, file: Haystack) -> bool:
        """False spares the search of a file's text."""

    def passes(self, file: Haystack, span: Span) -> bool: ...


class Term(Clause):
    """A clause with hits, which hit filters can thin out."""

    test: HitTest | None = None

    def _ask(self, domain: Domain) -> Candidates:
        found = self._select(domain)
        if self.test is None:
            return found
        return Candidates(every_file(self.snapshot, self.test.narrow(found.possible)), NO_FILES)

    def chunks_wanted(self, keys: Collection[int]) -> Filter:
        keys = self.candidates.possible.among(keys)
        if not keys:
            return NOTHING
        wanted = self._chunks(keys)
        if self.test is None:
            return wanted
        self.test.prepare(keys)
        return EVERYTHING if self.test.needs_whole_file else wanted

    def match(self, file: Haystack) -> Hits | None:
        if file.record.key not in self.candidates.possible:
            return None
        if self.test is not None and not self.test.may_pass_in(file):
            return None
        lines = by_line(file, lambda position: self._passing(file, position))
        return [lines] if lines else None

    def signals(self) -> list[Signal]:
        """What the term itself has learnt about the order of its files."""
        return []

    def _passing(self, file: Haystack, position: int) -> Iterator[Span]:
        spans, test = self._spans(file, position), self.test
        return spans if test is None else _tested(file, spans, test)

    def _select(self, domain: Domain) -> Candidates:
        raise NotImplementedError

    def _chunks(self, keys: Collection[int]) -> Filter:
        raise NotImplementedError

    def _spans(self, file: Haystack, position: int) -> Iterator[Span]:
        raise NotImplementedError


def _tested(file: Haystack, spans: Iterator[Span], test: HitTest) -> Iterator[Span]:
    for span in spans:
        file.check_time()
        if test.passes(file, span):
            yield span


class TextTerm(Term):
    def __init__(
        self,
        snapshot: Snapshot,
        finder: Finder,
        *,
        text: Filter,
        words: Filter = EVERYTHING,
        decided_by_words: bool = False,
        certain: Filter = NOTHING,
        whole_file: bool = False,
    ) -> None:
        """A matching file passes `words`, and the chunk of a match passes `text`. With `decided_by_words`
        the trigrams would tell no more than the words. The files that pass `certain` need no check."""
        super().__init__(snapshot)
        self.finder = finder
        self.text, self.words, self.certain = text, words, certain
        self._decided_by_words = decided_by_words
        self._whole_file = whole_file
        self.cost = BY_TRIGRAM if words == EVERYTHING else BY_TERM

    def _select(self, domain: Domain) -> Candidates:
        if self.words != EVERYTHING:
            domain = select(self.snapshot, self.words, domain)
        if domain is None or not self._decided_by_words:
            domain = (select_across_chunks if self._whole_file else select)(self.snapshot, self.text, domain)
        if self.certain == self.words:
            return Candidates(domain, domain)
        return Candidates(
            domain, NO_FILES if self.certain == NOTHING else select(self.snapshot, self.certain, domain)
        )

    def _chunks(self, keys: Collection[int]) -> Filter:
        return EVERYTHING if self._whole_file else self.text

    def _spans(self, file: Haystack, position: int) -> Iterator[Span]:
        return self.finder.spans(file, position)


def words_of(text: str) -> list[str]:
    if text.isascii():  # Spares a plain search the compiling of the Unicode pattern.
        return text.translate(_SEPARATORS_TO_SPACE).split()
    return word_pattern().findall(text)


def is_word(text: str) -> bool:
    return words_of(text) == [text]


def has_words(words: Sequence[str]) -> Filter:
    return all_of(has(Field.WORD, word) for word in words)


def text_term(snapshot: Snapshot, text: str, case_sensitive: bool) -> TextTerm:
    finder, words = finders.text_finder(text, case_sensitive), has_words(words_of(text))
    if is_word(text):
        certain = has(Field.CODE, text) if case_sensitive else words
        some_text = thinned(needed_text(text))
        return TextTerm(snapshot, finder, text=some_text, words=words, decided_by_words=True, certain=certain)
    return TextTerm(
        snapshot, finder, text=needed_text(text), words=words, whole_file=isinstance(finder, finders.Phrase)
    )


def wildcard_term(snapshot: Snapshot, pattern: str, case_sensitive: bool) -> TextTerm:
    parts = finders.fixed_parts(pattern)
    text = all_of(map(needed_text, parts))
    if not parts or not all(map(is_word, parts)):
        return TextTerm(snapshot, _wildcard_as_regex(pattern, case_sensitive), text=text)
    finder: Finder = finders.WordGlob(pattern, case_sensitive)
    if "*" in pattern.strip("*"):
        # `a*b` may be a product. Where stars stand only at the ends, the words that fit cover such a reading.
        return TextTerm(
            snapshot, finders.AnyFinder([finder, finders.Literal(pattern, case_sensitive)]), text=text
        )
    if pattern[0] in "*?":
        return TextTerm(snapshot, finder, text=text)
    words = has_prefix(Field.WORD, parts[0])
    is_prefix = pattern.rstrip("*") == parts[0] != pattern and len(parts[0]) <= _LONGEST_EXACT_PREFIX
    certain = words if is_prefix and not case_sensitive else NOTHING
    return TextTerm(snapshot, finder, text=text, words=words, decided_by_words=is_prefix, certain=certain)


def _wildcard_as_regex(pattern: str, case_sensitive: bool) -> Finder:
    """For a pattern with no letter at all, or with letters of a script that has no word boundaries."""
    letter = r"[\pL\pN_]"
    wildcards = {"*": f"{letter}*", "?": letter}
    regex = "".join(wildcards.get(char) or f"\\x{{{ord(char):x}}}" for char in pattern)
    return (RegexFinder if finders.fixed_parts(pattern) else WordRegexFinder)(regex, case_sensitive)


def regex_term(snapshot: Snapshot, node: tree.Regex, case_sensitive: bool) -> TextTerm:
    finder = (regexes.WordRegexFinder if node.whole_word else regexes.RegexFinder)(
        node.pattern, case_sensitive
    )
    whole_file = regexes.needs_whole_file(node.pattern)
    return TextTerm(snapshot, finder, text=needed_by_regex(node.pattern), whole_file=whole_file)


def fuzzy_term(snapshot: Snapshot, node: tree.Fuzzy, cuts: Cuts) -> TextTerm:
    from rapidfuzz.distance import OSA

    wanted = node.word.casefold()
    most = _MOST_FUZZY_WORDS_IN_ALL if cuts.wants_all else _MOST_FUZZY_WORDS
    known = snapshot.reader.near_terms(Field.WORD, wanted, most + 1)
    near = [word for word in known if OSA.distance(word, wanted) <= node.distance]
    if len(near) > most:
        mend = "give a longer word" if cuts.wants_all else "ask for all results to try more"
        cuts.note(f"fuzzy: tried only the {most:,} words nearest to {node.word}; {mend}")
    words = list(dict.fromkeys([wanted, *near[:most]]))
    finder = finders.AnyFinder([finders.Literal(word, False) for word in words])
    any_word, text = has(Field.WORD, *words), any_of(map(needed_text, words))
    return TextTerm(snapshot, finder, text=text, words=any_word, decided_by_words=True)


def near_term(snapshot: Snapshot, node: tree.Near, case_sensitive: bool) -> TextTerm:
    words = list(dict.fromkeys(word if case_sensitive else word.lower() for word in node.words))
    finder = finders.NearWords(words, node.distance, case_sensitive)
    needed = has_words(words_of(" ".join(words)))
    return TextTerm(snapshot, finder, text=EVERYTHING, words=needed, decided_by_words=True, whole_file=True)
