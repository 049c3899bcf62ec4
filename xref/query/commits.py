"""The commits that a query with `hist:` lists, and the files that each `hist:` stands for."""

from collections.abc import Callable
from functools import cached_property

from xref.budget import Budget
from xref.history.admitted import AdmittedPaths
from xref.history.search import find_commits, history_caveat, present_names
from xref.history.stored import StoredCommit
from xref.languages.detection import may_be_cpp
from xref.model import querytree as tree
from xref.model.search import CommitHit
from xref.query import values
from xref.query.file_filters import path_test, projects_meant
from xref.store.records import FileRecord
from xref.store.snapshot import Snapshot

_Test = Callable[[StoredCommit, str], bool | None]
"""Whether a part of the query holds for a commit and one of its files. None: it is about the file's text."""


class CommitFinder:
    """A commit is listed if its message fits all that is asked of messages, and one of its files all that is
    asked of paths. What is asked of the text narrows only the files."""

    def __init__(self, snapshot: Snapshot, node: tree.Node, within: tuple[str, ...], budget: Budget) -> None:
        self._snapshot, self._node, self._budget = snapshot, node, budget
        self._within = tuple(f"{path}/" for path in within) or ("",)
        self._found: dict[tree.InHistory, list[tuple[int, StoredCommit]]] = {}
        self._today: dict[str, set[str]] = {}
        self._records: dict[str, FileRecord] = {}
        """Of the files that those names stand for."""
        self._may_be_named = AdmittedPaths(snapshot).admits

    @cached_property
    def caveat(self) -> str:
        return history_caveat(self._snapshot)

    def touched(self, term: tree.InHistory) -> set[int]:
        """The keys of the files that the commits of one term changed."""
        paths = {path for _, commit in self._commits(term) for path in commit.paths}
        self._today |= present_names(self._snapshot, paths - self._today.keys())
        names = {name for path in paths for name in self._today[path]}
        self._records |= self._snapshot.files_at(names - self._records.keys())
        return {self._records[name].key for name in names}

    def matching(self) -> list[CommitHit]:
        """Newest first. `touched` must have been asked for each term."""
        terms = [
            leaf for leaf in tree.leaves(self._node, negated_too=False) if isinstance(leaf, tree.InHistory)
        ]
        found = {
            (age, one.repository, one.revision): one for term in terms for age, one in self._commits(term)
        }
        if not found:
            return []
        test, within = self._test(self._node), self._within
        return [
            CommitHit(one.revision, one.author, one.date, one.message, one.repository)
            for one in (found[key] for key in sorted(found))
            if any(
                f"{path}/".startswith(within) and test(one, path) is not False for path in self._files(one)
            )
        ]

    def _commits(self, term: tree.InHistory) -> list[tuple[int, StoredCommit]]:
        if term not in self._found:
            self._found[term] = find_commits(self._snapshot, term.text, self._budget)
        return self._found[term]

    def _files(self, commit: StoredCommit) -> list[str]:
        """Under today's names, or else their last. One without files is placed at its repository."""
        names = (self._today[path] or filter(self._may_be_named, [path]) for path in commit.paths)
        return [name for each in names for name in each] or [f"{commit.repository}/".lstrip("/")]

    def _test(self, node: tree.Node) -> _Test:
        if isinstance(node, tree.And | tree.Or):
            tests, decisive = [self._test(part) for part in node.parts], isinstance(node, tree.Or)

            def joined(commit: StoredCommit, path: str) -> bool | None:
                verdicts = {test(commit, path) for test in tests}
                return decisive if decisive in verdicts else None if None in verdicts else not decisive

            return joined
        if isinstance(node, tree.Not):
            inner = self._test(node.part)
            return lambda commit, path: None if (verdict := inner(commit, path)) is None else not verdict
        if isinstance(node, tree.InHistory):
            members = {(one.repository, one.revision) for _, one in self._commits(node)}
            return lambda commit, _: (commit.repository, commit.revision) in members
        if isinstance(node, tree.FileFilter):
            fits = self._file_test(node)
            return lambda _, path: bool(fits(path))
        return lambda commit, path: None

    def _file_test(self, node: tree.FileFilter) -> Callable[[str], object]:
        known = self._records
        match node.name:
            case "path":
                return path_test(node, any(leaf == tree.Case(True) for leaf in tree.leaves(self._node)))
            case "lang" if values.language_named(node.value) == "cpp":
                overrides = self._snapshot.meta.syntax.languages
                return lambda path: (
                    path in known
                    and (known[path].language == "cpp" or may_be_cpp(path, known[path].language, overrides))
                )
            case "lang":
                language = values.language_named(node.value)
                return lambda path: path in known and known[path].language == language
            case "sha256":
                return lambda path: path in known and known[path].sha256.startswith(node.value.lower())
        projects = set(projects_meant(self._snapshot, node))
        return lambda path: self._snapshot.project_of(path) in projects
