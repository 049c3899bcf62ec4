"""Links a file for the whole index, and again for those from whom a project that answered is hidden."""

from xref.model.access import audiences, linked_for
from xref.navigate.links.asking import FileLinker
from xref.navigate.workspace import Workspace
from xref.store import links
from xref.store.engine import Document
from xref.store.records import FileRecord
from xref.store.snapshot import Snapshot
from xref.store.views import View


class AudienceLinker:
    """It grows as a `FileLinker` does."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._audiences = snapshot.memo("audiences", lambda: audiences(snapshot.meta.readers))
        self._linkers: dict[frozenset[str], FileLinker] = {}

    def documents_of(self, record: FileRecord) -> list[Document]:
        linker = self._linker(frozenset())
        whole = linker.document_of(record)
        if linker.answering is None:
            return [whole]
        project, answering = self._snapshot.project_of(record.path), linker.answering.take()
        differing = (hidden for hidden in linked_for(project, self._audiences) if hidden & answering)
        narrow = {hidden: self._linker(hidden).document_of(record) for hidden in differing}
        return links.for_all_views(whole, answering, narrow)

    def _linker(self, hidden: frozenset[str]) -> FileLinker:
        if hidden not in self._linkers:
            snapshot = self._snapshot.seen_as(View(hidden=hidden))
            self._linkers[hidden] = FileLinker(Workspace(snapshot, is_linking=True))
        return self._linkers[hidden]
