"""The unit of work: files' bytes in, documents out. It touches no disk, so it can run on any machine."""

from msgspec import Struct

from indexer.sources import BINARY, Skip, Source
from xref.facts import FileFacts, SyntaxSettings
from xref.store.engine import Document
from xref.store.records import FORMAT_VERSION
from xref.syntax import EXTRACTOR_VERSION, extract
from xref.syntax.decoding import decode

VERSIONS = (FORMAT_VERSION, EXTRACTOR_VERSION)


class Batch(Struct):
    sources: list[Source]
    settings: SyntaxSettings
    text_only: str = ""
    """If set, nothing is parsed, and this says why."""

    @property
    def size(self) -> int:
        return sum(len(source.raw) for source in self.sources)

    @property
    def seconds_allowed(self) -> float:
        """The parser keeps to its own deadline. This one is for a worker that hangs somewhere else."""
        return 20 + 4 * self.settings.parse_seconds + 3 * self.size / 2**20


class Extracted(Struct, array_like=True, gc=False, tag=True):
    path: str
    documents: list[Document]
    """The file's own record is the last."""


class Refused(Struct, array_like=True, gc=False, tag=True):
    skip: Skip


Outcome = Extracted | Refused


def extract_batch(batch: Batch) -> list[Outcome]:
    return [_extract_source(source, batch) for source in batch.sources]


def _extract_source(source: Source, batch: Batch) -> Outcome:
    from xref.store.documents import file_documents
    from xref.syntax.languages import detect

    decoded = decode(source.raw, batch.settings.fallback_encoding)
    if decoded is None:
        return Refused(Skip(source.path, BINARY, source.disk))
    language = detect(source.path, decoded.text, batch.settings.languages)
    if batch.text_only:
        facts = FileFacts(note=batch.text_only)
    else:
        facts = extract(decoded.text, language, source.path, batch.settings)
    documents = file_documents(source.path, source.project, source.raw, decoded, language, facts, source.disk)
    return Extracted(source.path, documents)
