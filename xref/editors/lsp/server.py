"""The protocol side of the language server: start-up, routing, progress and errors."""

import asyncio
import logging
import math
import sys
import time
from collections.abc import Awaitable, Callable
from contextlib import ExitStack
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcInvalidParams
from pygls.lsp.server import LanguageServer

from xref.editors.backend import Backend, OpenIndex
from xref.editors.lsp.answers import Answers
from xref.editors.lsp.documents import Documents, on_disk
from xref.editors.lsp.sessions import Session, Sessions
from xref.errors import XrefError

Answer = Callable[[Answers, Any], Any]

_ROUTES: dict[str, Answer] = {
    types.TEXT_DOCUMENT_DEFINITION: Answers.definition,
    types.TEXT_DOCUMENT_DECLARATION: Answers.declaration,
    types.TEXT_DOCUMENT_TYPE_DEFINITION: Answers.type_definition,
    types.TEXT_DOCUMENT_IMPLEMENTATION: Answers.implementation,
    types.TEXT_DOCUMENT_REFERENCES: Answers.references,
    types.TEXT_DOCUMENT_DOCUMENT_HIGHLIGHT: Answers.highlights,
    types.TEXT_DOCUMENT_HOVER: Answers.hover,
    types.TEXT_DOCUMENT_DOCUMENT_SYMBOL: Answers.document_symbols,
    types.TEXT_DOCUMENT_CODE_LENS: Answers.code_lenses,
    types.WORKSPACE_SYMBOL: Answers.workspace_symbols,
    types.TEXT_DOCUMENT_PREPARE_CALL_HIERARCHY: Answers.prepare_calls,
    types.CALL_HIERARCHY_INCOMING_CALLS: Answers.incoming_calls,
    types.CALL_HIERARCHY_OUTGOING_CALLS: Answers.outgoing_calls,
    types.TEXT_DOCUMENT_PREPARE_TYPE_HIERARCHY: Answers.prepare_types,
    types.TYPE_HIERARCHY_SUPERTYPES: Answers.supertypes,
    types.TYPE_HIERARCHY_SUBTYPES: Answers.subtypes,
}
# Editors ask these on every move of the cursor.
_UNPROMPTED = (
    Answers.highlights,
    Answers.hover,
    Answers.code_lenses,
    Answers.document_symbols,
    Answers.workspace_symbols,
)
_REPEAT_SECONDS = 60.0
_PROGRESS_TOKEN = "xref/indexing"
_PROGRESS_SECONDS = 0.5


class Server:
    def __init__(self, backend: Backend, maps: dict[str, Path]) -> None:
        self._backend = backend
        self._warned_at = -math.inf
        self._resources = ExitStack()
        self._sessions = Sessions(backend, maps, self._resources)
        # Whole texts, because pygls applies partial changes by a different idea of a line than editors have.
        self._lsp = LanguageServer(
            "xref", version("xref"), text_document_sync_kind=types.TextDocumentSyncKind.Full
        )
        for method, answer in _ROUTES.items():
            self._lsp.feature(method)(self._handler(answer))

        @self._lsp.feature(types.INITIALIZE)
        def take_options(params: types.InitializeParams) -> None:
            options = params.initialization_options
            rev = options.get("rev") if isinstance(options, dict) else None
            if not isinstance(rev, str | None):
                raise JsonRpcInvalidParams(
                    "xref: the option `rev` takes the name of a branch or a tag, as text"
                )
            if rev is not None:
                self._sessions = Sessions(replace(backend, rev=rev), maps, self._resources)

        @self._lsp.feature(types.INITIALIZED)
        async def start(_params: types.InitializedParams) -> None:
            if not (folders := self._folders()) and not self._backend.names_a_tree:
                return  # The first file that is asked about tells which tree is meant.
            sessions, failures = self._sessions.of_folders(folders)
            try:
                for session in sessions:
                    await self._show_progress(session.connection)
            except XrefError as error:
                failures.append(error)
            for failure in failures:
                self._tell(types.MessageType.Error, str(failure))

    def run(self) -> None:
        logging.getLogger("pygls.protocol.json_rpc").addFilter(_is_unexpected)
        # pygls closes the stream that it is given.
        with self._resources, open(sys.stdout.fileno(), "wb", closefd=False) as output:
            self._lsp.start_io(stdout=output)

    def _folders(self) -> list[Path]:
        """`rootUri` counts only where the editor gives no workspace folders."""
        workspace = self._lsp.workspace
        uris = [folder.uri for folder in workspace.folders.values()] or [workspace.root_uri or ""]
        return [folder for uri in uris if (folder := on_disk(uri))]

    def _sessions_for(self, params: Any, warnings: list[str]) -> list[Session]:
        """A request about a file goes to its tree, and a search for symbols to all."""
        if about := getattr(params, "text_document", None) or getattr(params, "item", None):
            return [self._sessions.of_file(on_disk(about.uri), self._folders())]
        sessions, failures = self._sessions.of_folders(self._folders())
        if not sessions:
            raise failures[0]
        warnings += (f"a folder is left out: {failure}" for failure in failures)
        return sessions

    def _handler(self, answer: Answer) -> Callable[[Any], Awaitable[Any]]:
        async def handle(params: Any) -> Any:
            # Taken before the work leaves this thread, so that later typing cannot shift the answer.
            buffers = {
                document.uri: document.source for document in self._lsp.workspace.text_documents.values()
            }
            warnings: list[str] = []
            try:
                results = [
                    await asyncio.to_thread(self._answer, answer, params, session, buffers, warnings)
                    for session in self._sessions_for(params, warnings)
                ]
            except XrefError as error:
                raise JsonRpcException(
                    f"xref: {error}", code=types.LSPErrorCodes.RequestFailed.value
                ) from None
            for warning in dict.fromkeys(warnings):
                self._warn(warning, is_unprompted=answer in _UNPROMPTED)
            return results[0] if len(results) == 1 else [item for result in results for item in result]

        return handle

    def _answer(
        self, answer: Answer, params: Any, session: Session, buffers: dict[str, str], warnings: list[str]
    ) -> Any:
        connection, checkout = session
        connection.wait()
        encoding = types.PositionEncodingKind(self._lsp.workspace.position_encoding or "utf-16").value
        documents = Documents(connection.index, checkout, buffers, encoding)
        with connection.one_commit():
            return answer(
                Answers(connection.index, documents, self._lsp.client_capabilities, warnings.append), params
            )

    async def _show_progress(self, connection: OpenIndex) -> None:
        window = self._lsp.client_capabilities.window
        if (await asyncio.to_thread(connection.state)).ready or self._backend.no_index:
            return
        if not window or not window.work_done_progress:
            self._tell(types.MessageType.Log, "indexing; answers are incomplete until that is done")
            return
        progress = self._lsp.work_done_progress
        await progress.create_async(_PROGRESS_TOKEN)
        progress.begin(_PROGRESS_TOKEN, types.WorkDoneProgressBegin("Indexing", percentage=0))
        try:
            while not (status := await asyncio.to_thread(connection.state)).ready:
                if status.progress:
                    done, total = status.progress.done, status.progress.total
                    report = types.WorkDoneProgressReport(
                        message=f"{done}/{total}", percentage=100 * done // total
                    )
                    progress.report(_PROGRESS_TOKEN, report)
                await asyncio.sleep(_PROGRESS_SECONDS)
        finally:
            progress.end(_PROGRESS_TOKEN, types.WorkDoneProgressEnd())

    def _warn(self, warning: str, is_unprompted: bool) -> None:
        if not is_unprompted or time.monotonic() > self._warned_at + _REPEAT_SECONDS:
            self._warned_at = time.monotonic()
            self._tell(types.MessageType.Warning, warning)

    def _tell(self, severity: types.MessageType, message: str) -> None:
        self._lsp.window_show_message(types.ShowMessageParams(severity, f"xref: {message}"))


def _is_unexpected(record: logging.LogRecord) -> bool:
    """A refusal has gone to the editor as one line, and needs no traceback."""
    return not (record.exc_info and isinstance(record.exc_info[1], JsonRpcException))
