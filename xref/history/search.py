"""Finding commits by their messages, for `hist:`. It reads the index alone and never runs git."""

import re
from collections.abc import Callable
from fnmatch import fnmatchcase

from xref.budget import Budget
from xref.history import stored
from xref.history.stored import RevisionWithCommits, StoredCommit
from xref.store.filters import Field, Filter
from xref.store.snapshot import Snapshot, key_in, of_kind
from xref.store.terms import has, has_prefix
from xref.text import is_word_char, word_pattern

_COMMITS_PER_FETCH = 500
_WILDCARD_TERM = re.compile(r"(?=.*[*?])(?=.*\w)[\w*?]+")


def find_commits(snapshot: Snapshot, words: str, budget: Budget) -> list[tuple[int, StoredCommit]]:
    """The commits whose message matches, newest first, each after a number that keeps that order.

    `words` is one word with wildcards, or else text that must occur as whole words, in any case and
    with any white space. Once the budget is spent, older commits are left out.
    """
    filters, matches = _matcher(" ".join(words.casefold().split()))
    keys = snapshot.keys(of_kind(stored.COMMIT, *filters))
    found: list[tuple[int, StoredCommit]] = []
    for start in range(0, len(keys), _COMMITS_PER_FETCH):
        if start and budget.spent():
            break
        batch = of_kind(stored.COMMIT, key_in(keys[start : start + _COMMITS_PER_FETCH]))
        commits = map(stored.decode_commit, snapshot.reader.fetch(batch))
        numbered = zip(snapshot.reader.numbers(batch), commits, strict=True)
        found += (each for each in numbered if matches(each[1].message.casefold()))
    if isinstance(snapshot, RevisionWithCommits):
        found = [each for each in found if snapshot.reaches(each[1])]
        found += (each for each in snapshot.own if matches(each[1].message.casefold()))
        found.sort(key=lambda each: each[0])
    return found


def history_caveat(snapshot: Snapshot) -> str:
    states = [stored.decode_repository(each) for each in snapshot.reader.fetch(of_kind(stored.REPOSITORY))]
    if snapshot.meta.lacks_commits or any(state.frontier for state in states):
        return "not all commit messages are indexed yet; `xref index` adds the rest, or says why it cannot"
    lack = snapshot.lack if isinstance(snapshot, RevisionWithCommits) else ""
    return next((state.lack for state in states if state.lack), lack)


def present_names(snapshot: Snapshot, paths: set[str]) -> dict[str, set[str]]:
    """For each of these files, its names in the index today. It has none if it is gone."""
    present = set(snapshot.files_at(paths))
    moves: dict[str, set[str]] = {}
    newest = paths
    while gone := {path for path in newest if path not in present and path not in moves}:
        moves |= {path: set() for path in gone}
        where = of_kind(stored.RENAMES, has(Field.MESSAGE, *map(stored.old_path_term, gone)))
        for renames in map(stored.decode_renames, snapshot.reader.fetch(where)):
            for old in gone.intersection(renames):
                moves[old].add(renames[old])
        newest = {new for old in gone for new in moves[old]}
        present.update(snapshot.files_at(newest))

    def names_of(path: str) -> set[str]:
        reached, last = set[str](), {path}
        while last:
            reached |= last
            last = {new for old in last for new in moves.get(old, ())} - reached
        return {name for name in reached if name in present}

    return {path: names_of(path) for path in paths}


def commit_words(snapshot: Snapshot, prefix: str, limit: int) -> list[str]:
    if not word_pattern().fullmatch(prefix):
        return []  # The field also holds terms that are no words.
    return snapshot.terms(Field.MESSAGE, has_prefix(Field.MESSAGE, prefix).prefix, limit)


def _matcher(folded: str) -> tuple[list[Filter], Callable[[str], bool]]:
    """What narrows the commits, and what decides on a folded message."""
    if _WILDCARD_TERM.fullmatch(folded):
        prefix = re.split(r"[*?]", folded)[0]
        longest = max(re.split(r"[*?]", folded), key=len)

        def has_fitting_word(message: str) -> bool:
            return longest in message and any(fnmatchcase(w, folded) for w in word_pattern().findall(message))

        return [has_prefix(Field.MESSAGE, prefix)] if prefix else [], has_fitting_word
    filters: list[Filter] = [has(Field.MESSAGE, word) for word in word_pattern().findall(folded)]
    return filters, lambda message: bool(folded) and _holds(" ".join(message.split()), folded)


def _holds(message: str, text: str) -> bool:
    at = message.find(text)
    while at >= 0:
        end = at + len(text)
        cuts_start = at > 0 and is_word_char(text[0]) and is_word_char(message[at - 1])
        cuts_end = end < len(message) and is_word_char(text[-1]) and is_word_char(message[end])
        if not (cuts_start or cuts_end):
            return True
        at = message.find(text, at + 1)
    return False
