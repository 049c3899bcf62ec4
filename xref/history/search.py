"""Finding commits by their messages, for `hist:`. It reads the index alone and never runs git."""

import re
from collections.abc import Callable
from fnmatch import fnmatchcase

from xref.budget import Budget
from xref.history import stored
from xref.model.search import CommitHit
from xref.store.filters import Field, Filter
from xref.store.snapshot import Snapshot, key_in, of_kind
from xref.store.terms import has, has_prefix
from xref.text import is_word_char, word_pattern

_COMMITS_PER_FETCH = 500
_WILDCARD_TERM = re.compile(r"(?=.*[*?])(?=.*\w)[\w*?]+")


def find_commits(snapshot: Snapshot, words: str, budget: Budget) -> tuple[list[CommitHit], set[str]]:
    """The commits whose message matches, newest first, and the indexed files that they touched.

    `words` is one word with wildcards, or else text that must occur as whole words, in any case and
    with any white space. Once the budget is spent, older commits are left out.
    """
    filters, matches = _matcher(" ".join(words.casefold().split()))
    keys = snapshot.keys(of_kind(stored.COMMIT, *filters))
    hits: list[CommitHit] = []
    touched: set[str] = set()
    for start in range(0, len(keys), _COMMITS_PER_FETCH):
        if start and budget.spent():
            break
        batch = of_kind(stored.COMMIT, key_in(keys[start : start + _COMMITS_PER_FETCH]))
        for commit in map(stored.decode_commit, snapshot.reader.fetch(batch)):
            if not matches(commit.message.casefold()):
                continue
            touched.update(commit.paths)
            hits.append(
                CommitHit(commit.revision, commit.author, commit.date, commit.message, commit.repository)
            )
    return hits, _present_paths(snapshot, touched) if touched else set()


def history_caveat(snapshot: Snapshot) -> str:
    states = map(stored.decode_repository, snapshot.reader.fetch(of_kind(stored.REPOSITORY)))
    is_partial = snapshot.meta.lacks_commits or any(state.frontier for state in states)
    mend = "`xref index` adds the rest, or says why it cannot"
    return f"not all commit messages are indexed yet; {mend}" if is_partial else ""


def commit_words(snapshot: Snapshot, prefix: str, limit: int) -> list[str]:
    if not word_pattern().fullmatch(prefix):
        return []  # The field also holds terms that are no words.
    return snapshot.reader.terms(Field.MESSAGE, has_prefix(Field.MESSAGE, prefix).prefix, limit)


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


def _present_paths(snapshot: Snapshot, paths: set[str]) -> set[str]:
    """These files under today's names, less those that the index does not hold."""
    catalogue = snapshot.catalogue()
    known = set(paths)
    while gone := {path for path in paths if path not in catalogue}:
        where = of_kind(stored.RENAMES, has(Field.MESSAGE, *map(stored.old_path_term, gone)))
        renames = map(stored.decode_renames, snapshot.reader.fetch(where))
        paths = {new for batch in renames for old, new in batch.items() if old in gone} - known
        known |= paths
    return {path for path in known if path in catalogue}
