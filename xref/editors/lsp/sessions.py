"""The trees that an editor has open: one index for each of its workspace folders."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from xref.editors.backend import Backend, OpenIndex
from xref.editors.lsp.checkout import Checkout, RemoteCheckout, RevisionCheckout
from xref.errors import XrefError
from xref.remote import RemoteIndex

_MARKS_OF_A_ROOT = (".xref", "xref.toml", ".git")


class Session(NamedTuple):
    connection: OpenIndex
    checkout: Checkout


class Sessions:
    """Opens each tree when it is first asked for. A failure is tried again, so a mend needs no restart."""

    def __init__(self, backend: Backend, maps: dict[str, Path], resources: ExitStack) -> None:
        self._backend, self._maps, self._resources = backend, maps, resources
        self._by_folder: dict[Path | None, Session] = {}
        self._by_tree: dict[Path | None, Session] = {}

    def of_file(self, file: Path | None, folders: Sequence[Path]) -> Session:
        """A file outside every folder, such as a system header, is asked about in the first."""
        real = file.resolve() if file else None
        for session in self._by_tree.values():
            if real and isinstance(session.checkout, RevisionCheckout) and session.checkout.has_copied(real):
                return session
        around = [folder for folder in folders if real and real.is_relative_to(folder.resolve())]
        if around or folders:
            return self._of_folder(max(around, key=lambda folder: len(folder.parts), default=folders[0]))
        # The editor has opened a file alone.
        marked = (
            top for top in (real.parents if real else ()) if any((top / m).exists() for m in _MARKS_OF_A_ROOT)
        )
        root = next(marked, None)
        return (
            self._of_folder(root)
            if root
            else next(iter(self._by_tree.values()), None) or self._of_folder(None)
        )

    def of_folders(self, folders: Sequence[Path]) -> tuple[list[Session], list[XrefError]]:
        """Those that open, each once, and why the others do not."""
        if not folders and self._by_tree:
            return list(self._by_tree.values()), []
        sessions, failures = [], []
        # Outer folders first: their index then serves the inner ones.
        ordered: Sequence[Path | None] = sorted(folders, key=lambda folder: len(folder.parts))
        for folder in ordered or [None]:
            try:
                sessions.append(self._of_folder(folder))
            except XrefError as error:
                failures.append(error)
        return list(dict.fromkeys(sessions)), failures

    def _of_folder(self, folder: Path | None) -> Session:
        if folder not in self._by_folder:
            tree = None if self._maps else self._backend.tree_of(folder)
            if tree not in self._by_tree:
                self._by_tree[tree] = self._open(folder)
            self._by_folder[folder] = self._by_tree[tree]
        return self._by_folder[folder]

    def _open(self, folder: Path | None) -> Session:
        connection = self._resources.enter_context(self._backend.open(folder))
        index = connection.at("").index
        checkout: Checkout = (
            RemoteCheckout(index, self._backend.root or folder, self._maps)
            if isinstance(index, RemoteIndex)
            else index
        )
        if connection.revision:
            checkout = RevisionCheckout(connection.index, connection.revision, checkout)
        return Session(connection, checkout)
