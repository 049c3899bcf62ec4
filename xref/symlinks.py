"""The symbolic links inside a tree. A link is not indexed: it is listed as skipped, with where it leads."""

from collections.abc import Iterator

from xref.languages.joined.generated import headers_of
from xref.store.attributes import SYMLINK
from xref.store.filters import Field
from xref.store.records import LEADS_TO
from xref.store.snapshot import Snapshot
from xref.store.terms import has


class Symlinks:
    def __init__(self, targets: dict[str, str]) -> None:
        self.targets = targets
        self._by_name: dict[str, list[str]] = {}
        self._by_target: dict[str, list[str]] = {}
        for link, target in targets.items():
            self._by_name.setdefault(link.rpartition("/")[2], []).append(link)
            self._by_target.setdefault(target, []).append(link)

    @classmethod
    def of(cls, snapshot: Snapshot) -> "Symlinks":
        def read() -> Symlinks:
            links = snapshot.skipped(has(Field.FLAG, SYMLINK))
            return cls({each.path: each.reason.removeprefix(LEADS_TO) for each in links})

        return snapshot.memo("symlinks", read)

    def __bool__(self) -> bool:
        return bool(self.targets)

    def followed(self, path: str) -> str:
        """Where a path leads. A target holds no further link, so this ends even if links form a circle."""
        parts: list[str] = []
        for part in path.split("/"):
            if part == ".." and parts and parts[-1] != "..":
                parts.pop()
            elif part not in ("", "."):
                parts.append(part)
                if (target := self.targets.get("/".join(parts))) is not None:
                    parts = [] if target == "." else target.split("/")
        return "/".join(parts)

    def paths_ending_in(self, ending: str) -> Iterator[str]:
        """The paths that end so and have a link within that ending. They need not lead to a file."""
        parts = ending.split("/")
        for count, name in enumerate(parts, 1):
            head = "/" + "/".join(parts[:count])
            for link in self._by_name.get(name, ()):
                if f"/{link}".endswith(head):
                    yield "/".join([link, *parts[count:]])

    def names_of(self, path: str) -> list[str]:
        """The names under which a file can be included, its own first."""
        paths = path, *self._by_target.get(path, ()), *headers_of(path)
        return list(dict.fromkeys(each.rpartition("/")[2] for each in paths))
