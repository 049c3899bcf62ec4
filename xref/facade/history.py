"""Questions for version control. They need the tree on disk and git installed.

A revision is a hash, a prefix of one, a branch or a tag, optionally followed by `^` or `~N`.
"""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from xref.errors import BadInput
from xref.facade.base import IndexBase, check_paging
from xref.model.history import Blame, Commit, Diff, History

if TYPE_CHECKING:
    from xref.history.tree import VersionedTree


class HistoryQuestions(IndexBase):
    def has_history(self, path: str) -> bool:
        """Whether git tracks this file, or anything in this folder."""
        return self._versioned_tree().is_tracked(path)

    def with_history(self, paths: Iterable[str]) -> set[str]:
        """Those of these paths that have history. It is cheap enough for every page of results."""
        return self._versioned_tree().tracked_among(paths)

    def head_revision(self, path: str) -> str | None:
        """The commit that is checked out in the repository that holds the path, for permanent links."""
        return self._versioned_tree().head(path)

    def repositories(self) -> list[str]:
        """The folders at which a repository starts: the root (""), projects, nested clones and submodules."""
        return self._versioned_tree().repositories()

    def commit_words(self, prefix: str, *, limit: int = 10) -> list[str]:
        """The words of commit messages that start so, in lower case, the commonest first."""
        from xref.history.search import commit_words

        check_paging(limit, 0)
        return commit_words(self._snapshot(), prefix, limit)

    def history(
        self,
        path: str,
        *,
        limit: int | None = 50,
        offset: int = 0,
        revision: str | None = None,
        with_changes: bool = False,
    ) -> History:
        """The commits that changed a file or folder, from `revision` back. A file is followed through
        renames. `with_changes` lists every file that each commit changed."""
        from xref.history.log import read_history

        check_paging(limit, offset)
        return read_history(self._versioned_tree().place(path), revision, limit, offset, with_changes)

    def count_commits(self, path: str) -> int:
        """The length of a file's or folder's whole history."""
        from xref.history.log import count_commits

        return count_commits(self._versioned_tree().place(path))

    def commit(self, path: str, revision: str) -> Commit:
        """One commit with all the files it changed. The path only chooses the repository."""
        from xref.history.log import read_commit

        return read_commit(self._versioned_tree().place(path), revision)

    def blame(self, path: str, *, revision: str | None = None) -> Blame:
        """Which commit wrote each line of a revision, or else of the text that the index holds."""
        from xref.history.blame import blame

        return blame(self._versioned_tree().place(path), revision)

    def diff(
        self, path: str, old: str | None, new: str, *, old_path: str | None = None, context: int | None = 3
    ) -> Diff:
        """How a file differs between two revisions. With `old` None: what the commit `new` did to it.
        A side where the file is absent counts as empty. `context` None keeps all unchanged lines."""
        from xref.history.revisions import diff_revisions

        if context is not None and context < 0:
            raise BadInput(f"context must be 0 or more, not {context}")
        tree = self._versioned_tree()
        return diff_revisions(tree.place(old_path or path), old, tree.place(path), new, context)

    def revision_bytes(self, path: str, revision: str) -> bytes:
        """A file's bytes in a revision. A file that was renamed since is found under today's path too."""
        from xref.history.revisions import revision_bytes

        return revision_bytes(self._versioned_tree().place(path), revision)

    def revision_text(self, path: str, revision: str) -> bytes | None:
        """The same, decoded as the index would: UTF-8 with LF line ends. None for a binary file."""
        return self._versioned_tree().decode(self.revision_bytes(path, revision))

    def _versioned_tree(self) -> "VersionedTree":
        from xref.history.tree import VersionedTree

        snapshot = self._snapshot()
        return snapshot.memo("versioned tree", lambda: VersionedTree(snapshot, self.root))
