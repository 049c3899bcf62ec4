"""Verifies the checksums that tantivy writes at the end of each file but never reads."""

import json
import struct
import zlib
from pathlib import Path

_SEGMENT_PARTS = ("fast", "fieldnorm", "idx", "pos", "store", "term")
_TRAILER = struct.Struct("<II")  # The length of the JSON footer before it, and a fixed number.
_FOOTER_MAGIC = 1337
_BLOCK_BYTES = 2**22


def find_damage(generation: Path) -> list[str]:
    """One line for each file of the last commit that is missing or does not match its checksum."""
    commit = generation / "meta.json"
    while True:
        try:
            listed = commit.read_bytes()
            files = _segment_files(listed)
        except (OSError, ValueError, KeyError, TypeError, AttributeError):
            return [f"{commit} cannot be read"]
        damage = [f"{generation / name} {fault}" for name in files if (fault := _fault(generation / name))]
        if not damage or commit.read_bytes() == listed:  # Otherwise a writer has merged those files away.
            return damage


def _segment_files(commit: bytes) -> list[str]:
    names = []
    for segment in json.loads(commit)["segments"]:
        stem = segment["segment_id"].replace("-", "")
        names += [f"{stem}.{part}" for part in _SEGMENT_PARTS]
        if segment["deletes"]:
            names.append(f"{stem}.{segment['deletes']['opstamp']}.del")
    return names


def _fault(path: Path) -> str | None:
    try:
        return None if _matches_checksum(path) else "does not match its checksum"
    except FileNotFoundError:
        return "is missing"
    except (OSError, ValueError, KeyError, TypeError, struct.error):
        return "is cut short or cannot be read"


def _matches_checksum(path: Path) -> bool:
    with path.open("rb") as file:
        trailer_start = file.seek(-_TRAILER.size, 2)
        footer_size, magic = _TRAILER.unpack(file.read())
        if magic != _FOOTER_MAGIC:
            raise ValueError("no footer")
        body_size = file.seek(trailer_start - footer_size)
        expected: int = json.loads(file.read(footer_size))["crc"]
        file.seek(0)
        checksum = 0
        for start in range(0, body_size, _BLOCK_BYTES):
            checksum = zlib.crc32(file.read(min(_BLOCK_BYTES, body_size - start)), checksum)
    return checksum == expected
