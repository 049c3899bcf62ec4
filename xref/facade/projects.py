"""Questions about projects and their mirrors."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from urllib.parse import urlsplit

from xref.errors import BadInput, NotFound
from xref.facade.base import IndexBase
from xref.history.mounts import root_mount
from xref.mirrors.forges import forge_address, forge_of_submodule
from xref.mirrors.notes import Fetch, request_fetch
from xref.mirrors.remotes import parse_remote
from xref.model.projects import ForgeLink, ProjectStatus, SyncRequest
from xref.store.records import Meta, ProjectState


class ProjectQuestions(IndexBase):
    def project_statuses(self) -> list[ProjectStatus]:
        """How current each project is. Empty for a single root."""
        meta = self._snapshot().meta
        fetches = self._fetches.read(anew=True) if meta.mirrors else {}
        return [self._status_of(name, meta, fetches.get(name, Fetch())) for name in sorted(meta.projects)]

    def request_sync(self, projects: Collection[str] = ()) -> SyncRequest:
        """Ask the watcher of this index to fetch these mirrored projects, or all. It does not wait."""
        mirrors = self._snapshot().meta.mirrors
        if not mirrors:
            raise BadInput("no project is mirrored; give one a `url` in the settings")
        for name in projects:
            if name not in mirrors:
                raise NotFound(f"there is no mirrored project {name[:80]!r}; /api/status lists them")
        request_fetch(self._engine, set(projects) or None)
        return SyncRequest(sorted(set(projects)), all=not projects)

    def projects_mirroring(self, urls: Iterable[str]) -> list[str]:
        """Those with the path of one of these repositories. A forge often has more than one host name."""
        paths = set()
        for url in urls:
            with suppress(ValueError):
                paths.add(parse_remote(url).repository)
        mirrors = self._snapshot().meta.mirrors
        return [name for name, upstream in mirrors.items() if parse_remote(upstream.url).repository in paths]

    def forge_link(self, path: str, commit: str | None = None) -> ForgeLink | None:
        """A mirrored file as the index has it, or in a commit of its repository. None if it is unknown."""
        snapshot = self._snapshot()
        project = snapshot.project_of(path)
        upstream, state = snapshot.meta.mirrors.get(project), snapshot.meta.states.get(project)
        if upstream is None or state is None:
            return None
        url, forge, head = upstream.url, upstream.forge, state.commit
        folder = max(
            (one for one in state.submodules if path.startswith(f"{one}/")), key=len, default=project
        )
        if snapshot.revision:  # Which commits its submodules stand at is not kept.
            record = snapshot.find_file(path)
            is_own = record and not record.disk.submodule and folder == project
            head = snapshot.revision.commits.get(project, "") if is_own else ""
        if inner := state.submodules.get(folder):
            url, forge = inner.url, forge_of_submodule(inner.url, url, forge)
            head = "" if snapshot.revision else inner.commit
        if not (url and (commit or head)):
            return None
        address, _, lines = forge_address(url, forge, commit or head, path[len(folder) + 1 :]).partition("#")
        return ForgeLink(urlsplit(address).hostname or "", address, lines) if address else None

    def _status_of(self, name: str, meta: Meta, fetch: Fetch) -> ProjectStatus:
        state, upstream = meta.states.get(name, ProjectState()), meta.mirrors.get(name)
        indexed = state.indexed or None
        if upstream is None:
            mount = None if state.is_bare else root_mount(name, self.disk_path(name))
            head = mount.repository.head() if mount else None
            return ProjectStatus(name, state.commit or head or "", indexed, error=state.failure)
        last_seen = dict([fetch.earlier, (fetch.commit, fetch.succeeded)])
        return ProjectStatus(
            name,
            state.commit,
            indexed,
            upstream.url,
            upstream.branch,
            fetched=fetch.succeeded or None,
            current_at=indexed and (last_seen.get(state.commit) or indexed),
            error=fetch.error or state.failure,
            failures=fetch.failures,
            failing_since=fetch.failing_since or None,
            missing_submodules=fetch.missing_submodules,
        )
