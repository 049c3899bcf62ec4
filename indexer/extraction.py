"""The unit of work: files' bytes in, documents out. It touches no disk, so it can run on any machine."""

from operator import itemgetter

from msgspec import Struct

from indexer.extracted import Extracted
from indexer.sources import BINARY, RawFile, Skip
from xref.languages import EXTRACTOR_VERSION
from xref.languages.decoding import decode
from xref.languages.detection import detect
from xref.languages.reading import extract, words_only
from xref.model.facts import FileFacts, SyntaxSettings
from xref.store.documents import file_documents
from xref.store.records import FORMAT_VERSION

VERSIONS = (FORMAT_VERSION, EXTRACTOR_VERSION)


class Batch(Struct, tag=True):
    sources: list[RawFile]
    settings: SyntaxSettings
    text_only: str = ""
    """If set, nothing is parsed, and this says why."""

    @property
    def size(self) -> int:
        return sum(len(source.raw) for source in self.sources)

    @property
    def seconds_allowed(self) -> float:
        """The parser counts its own work. This is for a worker that hangs somewhere else."""
        return 20 + (3 + 4 * self.settings.parse_seconds) * max(self.size / 2**20, 1)


class Refused(Struct, array_like=True, gc=False, tag=True):
    skip: Skip


Outcome = Extracted | Refused


def extract_batch(batch: Batch) -> list[Outcome]:
    """Each step goes over all files before the next. Its code then stays in the processor's caches, which
    saves nearly a tenth of the time."""
    outcomes: list[Outcome] = []
    texts = []
    for source in batch.sources:
        if decoded := decode(source.raw, batch.settings.fallback_encoding):
            texts.append((detect(source.path, decoded.text, batch.settings.languages), source, decoded))
        else:
            outcomes.append(Refused(Skip(source.path, BINARY, source.disk)))
    texts.sort(key=itemgetter(0))
    all_facts = [_facts(source, decoded.text, language, batch) for language, source, decoded in texts]
    for (language, source, decoded), facts in zip(texts, all_facts, strict=True):
        path = source.path
        documents = file_documents(
            path,
            source.project,
            source.raw,
            decoded,
            language,
            facts,
            source.disk,
            source.surroundings,
            batch.settings.languages,
        )
        outcomes.append(Extracted(path, documents))
    return outcomes


def _facts(source: RawFile, text: bytes, language: str, batch: Batch) -> FileFacts:
    if batch.text_only:
        return FileFacts(code_names=words_only(text, language).facts.code_names, note=batch.text_only)
    return extract(text, language, source.path, batch.settings, source.surroundings)
