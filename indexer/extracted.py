"""What comes back for one file. A run that changes nothing needs this, but not what makes it."""

from msgspec import Struct

from xref.store.engine import Document
from xref.store.records import FileRecord, decoder

_decode_record = decoder(FileRecord)


class Extracted(Struct, array_like=True, gc=False, tag=True):
    path: str
    documents: list[Document]
    """The file's own record is the last."""

    @property
    def record(self) -> FileRecord:
        return _decode_record(self.documents[-1].payload)
