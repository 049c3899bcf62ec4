"""Questions for version control. They need the tree on disk and git installed.

A revision is a hash, a prefix of one, a branch or a tag, optionally followed by `^` or `~N`.
Where the index is asked `at` a revision, that one is the head.
"""

from collections.abc import Collection, Iterable, Sequence
from typing import TYPE_CHECKING

from xref.budget import EVERYTHING_SECONDS, Budget, Listener, listener, listening
from xref.errors import BadInput, NotFound
from xref.facade.base import check_paging, project_of_path, question, question_about
from xref.facade.navigation import MAX_DEPTH, NavigationQuestions
from xref.facade.search import SearchQuestions, as_asked, projects_searched
from xref.model.changes import Changes
from xref.model.history import Blame, Commit, Diff, FoundCommits, History, OldFolder, OldPlace, Patch
from xref.model.querytree import is_about_revisions
from xref.model.symbols import Place, Symbol
from xref.store.snapshot import Snapshot

if TYPE_CHECKING:
    from xref.history.tree import VersionedTree

MOST_SECONDS = 120
_PAGE_OF_SYMBOLS_SECONDS = 10.0


def _projects_of_log(snapshot: Snapshot, /, path: str = "", **options: object) -> Collection[str]:
    """A symbol is looked for in all of them."""
    return project_of_path(snapshot, "" if options.get("name") or options.get("line") else path)


class HistoryQuestions(NavigationQuestions, SearchQuestions):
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

    def repository_of(self, path: str) -> str:
        """The folder at which the repository that holds a path starts."""
        return self._versioned_tree().repository_of(path)

    @question_about(projects_searched)
    def commits(
        self,
        query: str,
        *,
        within: str | Sequence[str] | None = None,
        limit: int | None = 100,
        offset: int = 0,
    ) -> FoundCommits:
        """The commits that a query with `hist:` lists."""
        from xref.query.across import commits_in

        check_paging(limit, offset)
        asked, budget = as_asked(query, False, within), Budget.for_limit(limit)
        if is_about_revisions(asked.node):
            chosen = self._chosen(asked)
            found, caveat = commits_in(map(chosen.open, chosen.names), chosen.asked, budget)
            caveat = caveat or chosen.caveat
        else:
            found, caveat = commits_in([self._searched(asked.node)], asked, budget)
        page = found[offset:][:limit]
        return FoundCommits(page, len(found), more=offset + len(page) < len(found)).with_caveat(caveat)

    def commit_words(self, prefix: str, *, limit: int = 10) -> list[str]:
        """The words of commit messages that start so, in lower case, the commonest first."""
        from xref.history.search import commit_words

        check_paging(limit, 0)
        return commit_words(self._snapshot().at(""), prefix, limit)

    @question_about(_projects_of_log)
    def history(
        self,
        path: str = "",
        *,
        name: str | None = None,
        line: int = 0,
        column: int = 0,
        limit: int | None = 50,
        offset: int = 0,
        revision: str | None = None,
        after: str | None = None,
        with_changes: bool = False,
    ) -> History:
        """The commits that changed a file or folder, from `revision` back, less those that `after` reaches.
        A file is followed through renames. `with_changes` lists every file that each commit changed.

        With `name`, or with `line` and `column`: those that changed that function, type or macro, wherever
        it was at the time. A `path` chooses among namesakes, and a `revision` must be indexed."""
        from xref.history.log import read_history
        from xref.history.symbols.log import symbol_history

        check_paging(limit, offset)
        if revision and not (name or line or column) and self._is_in_indexed(path, revision):
            then = self.at(revision)
            return then.history(path, limit=limit, offset=offset, after=after, with_changes=with_changes)
        tree = self._versioned_tree()
        if name or line or column:
            if after or with_changes:
                raise BadInput("a symbol's history has no end, and lists no files; give only the symbol")
            if revision:
                then = self.at(revision)
                return then.history(path, name=name, line=line, column=column, limit=limit, offset=offset)
            symbol = self._one_symbol(path, name, line, column)
            return symbol_history(tree.place(symbol.path), symbol, limit, offset, _budget_for(limit))
        place = tree.place(path)
        stops = [f"^{place.repository.resolve(after)}"] if after else []
        return read_history(place, [place.commit_of(revision), *stops], limit, offset, with_changes)

    def count_commits(self, path: str) -> int:
        """The length of a file's or folder's whole history."""
        from xref.history.log import count_commits

        return count_commits(self._versioned_tree().place(path))

    def commit(self, path: str, revision: str) -> Commit:
        """One commit with all the files it changed. The path only chooses the repository."""
        from xref.history.log import read_commit

        return read_commit(self._versioned_tree().place(path), revision)

    @question_about(project_of_path)
    def blame(self, path: str, *, revision: str | None = None, ignore_revs: bool = True) -> Blame:
        """Which commit wrote each line of a revision, or else of the text that the index holds.
        `ignore_revs` passes over the commits in the repository's `.git-blame-ignore-revs`."""
        from xref.history.blame import blame

        if revision and self._is_in_indexed(path, revision):
            return self.at(revision).blame(path, ignore_revs=ignore_revs)
        return blame(self._versioned_tree().place(path), revision, ignore_revs)

    def line_before(self, path: str, revision: str, line: int, old_path: str, old: str) -> OldPlace:
        """Where a line of one revision stood in an earlier one."""
        from xref.history.blame import line_before

        tree = self._versioned_tree()
        return line_before(tree.place(path), revision, line, tree.place(old_path), old)

    @question_about(project_of_path)
    def diff(
        self,
        path: str = "",
        old: str | None = None,
        new: str | None = None,
        *,
        old_path: str | None = None,
        context: int | None = 3,
        merge_base: bool = False,
    ) -> Diff:
        """How a file differs between two revisions, or which files of a folder do. Without `old`: what the
        commit `new` did. Without `new`: what the index holds, against `old` or else the head. `merge_base`
        starts where the two branched. A side where the file is absent counts as empty. `context` None
        keeps all unchanged lines."""
        from xref.history.compare import compare
        from xref.history.sides import resolve_sides

        _check_context(context)
        place, old_place = self._versioned_tree().places(path, old_path)
        sides = resolve_sides(place.repository, old, new, merge_base)
        return compare(place, sides, old_place, old is not None, context)

    @question_about(project_of_path)
    def patch(
        self,
        path: str = "",
        old: str | None = None,
        new: str | None = None,
        *,
        old_path: str | None = None,
        context: int = 3,
        merge_base: bool = False,
    ) -> Patch:
        """The same comparison as `diff`, as a patch that `git apply` takes."""
        from xref.history.compare import patch
        from xref.history.sides import resolve_sides

        _check_context(context)
        place, old_place = self._versioned_tree().places(path, old_path)
        sides = resolve_sides(place.repository, old, new, merge_base)
        return patch(place, sides, old_place, old is not None, context)

    @question
    def changes(
        self,
        old: str | None = None,
        new: str | None = None,
        *,
        path: str = "",
        merge_base: bool = False,
        depth: int = 2,
        seconds: int = 10,
        affected_limit: int | None = 20,
        limit: int | None = None,
        offset: int = 0,
    ) -> Changes:
        """The functions, types and macros that differ between the two sides of a `diff`, at or below `path`,
        and what those on this page affect in the indexed tree. Callers are followed to `depth`, and 0 looks
        for nothing affected. That search gets `seconds`, and `affected_limit` bounds each of its groups."""
        from xref.history.sides import resolve_sides
        from xref.history.symbols.changes import list_changes

        check_paging(limit, offset)
        check_paging(affected_limit, 0)
        if not 0 <= depth <= MAX_DEPTH:
            raise BadInput(f"depth must be from 0 to {MAX_DEPTH}, not {depth}")
        if not 1 <= seconds <= MOST_SECONDS:
            raise BadInput(f"seconds must be from 1 to {MOST_SECONDS}, not {seconds}")
        place = self._versioned_tree().place(path)
        sides = resolve_sides(place.repository, old, new, merge_base)
        found = list_changes(place, sides, limit, offset, _budget_for(limit))
        if not depth:
            return found
        from xref.history.symbols.affected import with_affected

        with listening(Listener(listener().is_gone)):  # What is looked up is not the caller's list.
            return with_affected(found, self, place, depth, Budget(seconds), affected_limit)

    @question_about(project_of_path)
    def old_folder(self, path: str, revision: str | None = None) -> OldFolder:
        """What a folder held in a revision, or else just before it went."""
        from xref.history.revisions import old_folder

        return old_folder(self._versioned_tree().place(path), revision)

    def revision_bytes(self, path: str, revision: str) -> bytes:
        """A file's bytes in a revision. A file that was renamed since is found under today's path too."""
        from xref.history.revisions import require_version

        place = self._versioned_tree().place(path)
        return require_version(place, place.commit_of(revision)).content

    def revision_path(self, path: str, revision: str) -> str:
        """What today's file was called in a revision."""
        from xref.history.revisions import require_version

        place = self._versioned_tree().place(path)
        return require_version(place, place.commit_of(revision)).place.path

    def revision_text(self, path: str, revision: str) -> bytes | None:
        """The same, decoded as the index would: UTF-8 with LF line ends. None for a binary file."""
        return self._versioned_tree().decode(self.revision_bytes(path, revision))

    def encoding_of(self, content: bytes) -> str | None:
        """The encoding in which the index would read these bytes. None if they are no text."""
        decoded = self._versioned_tree().decoded(content)
        return decoded.encoding if decoded else None

    def _is_in_indexed(self, path: str, revision: str) -> bool:
        """Its history must then be that of the indexed text. Git may read the name otherwise: the branch may
        have moved, or a submodule have a tag of its own."""
        snapshot = self._snapshot()
        return revision in snapshot.views.revisions(snapshot.view.hidden) and self.at(revision).has_history(
            path
        )

    def _one_symbol(self, path: str, name: str | None, line: int, column: int) -> Symbol:
        """Its definition, or else its declaration. A guess would pass another symbol's history off as its."""
        if not name and not (path and line and column):
            raise BadInput("give either `name`, or all of `path`, `line` and `column`")
        with listening(Listener(listener().is_gone)):
            found = self.definition(name or Place(path, line, column)).definitions
        here = [one for one in found if (one.path, one.line, one.column) == (path, line, column)]
        if name and path:
            found = [one for one in found if f"{one.path}/".startswith(f"{path.rstrip('/')}/")]
        if name:  # A class, and not its constructors.
            found = [one for one in found if not any(one.container == o.qualified_name for o in found)]
        found = [one for one in found if one.confidence == "resolved"] or found
        definitions = [one for one in here if one.role == "definition"][:1]
        best = definitions or [one for one in found if one.role == "definition"] or here or found
        asked = name or f"{path}:{line}:{column}"
        if not best:
            raise NotFound(f"no definition of {asked} is known in this tree")
        if len(best) > 1 or not (name or here or best[0].confidence == "resolved"):
            places = ", ".join(f"{one.path}:{one.line}:{one.column}" for one in best[:8])
            more = f" and {len(best) - 8} more" if len(best) > 8 else ""
            raise BadInput(f"it is not sure which symbol {asked} means; give its place: {places}{more}")
        return Symbol(**{field: getattr(best[0], field) for field in Symbol.__dataclass_fields__})

    def _versioned_tree(self) -> "VersionedTree":
        from xref.history.tree import VersionedTree

        snapshot = self._snapshot()
        return snapshot.memo("versioned tree", lambda: VersionedTree(snapshot, self.root))


def _budget_for(limit: int | None) -> Budget:
    """Old versions have to be parsed, so a page gets longer than one of a search."""
    return Budget(EVERYTHING_SECONDS if limit is None else _PAGE_OF_SYMBOLS_SECONDS)


def _check_context(context: int | None) -> None:
    if context is not None and context < 0:
        raise BadInput(f"context must be 0 or more, not {context}")
