"""The tools that agents call."""

import os
import re
from typing import Annotated, Any, Literal

from pydantic import Field

from xref.budget import EVERYTHING_SECONDS
from xref.editors import plain
from xref.editors.backend import OpenIndex
from xref.editors.traces import frame_text
from xref.errors import BadInput
from xref.facade.index import Index
from xref.model.kernels import DEFAULT_DEPTH
from xref.model.symbols import (
    Place,
    Target,
    written_as,
)

MOST_LINES_READ = 400
_LONGEST_TYPE = 2000
_DOCUMENTED_DEFINITIONS = 3
_SECONDS_TO_GO_ON, _MOST_SECONDS = 30, int(EVERYTHING_SECONDS)
_LOST_SHOWN, _LOST_LISTED = 3, 12
_PROBLEMS_SHOWN = 15

_PLACE = re.compile(r"(.+):(\d{1,9}):([^:]+)")

TargetText = Annotated[
    str,
    Field(
        description="A name, which may be qualified (`Tensor::resize`), or a place, which is more exact: "
        "`PATH:LINE:NAME` for that name on that line, or `PATH:LINE:COLUMN`."
    ),
]
Limit = Annotated[int, Field(ge=1, le=200)]
Offset = Annotated[int, Field(ge=0, description="How many results to skip.")]
Depth = Annotated[int, Field(ge=1, le=20)]
Prefer = Annotated[str | None, Field(description="A folder that breaks ties, such as `arch/x86`.")]
Within = Annotated[str | None, Field(description="Only in this file or folder.")]
Confidence = Literal["resolved", "possible"] | None
Role = Literal["definition", "declaration", "call", "write", "address", "launch", "register", "use"]


class Tools:
    """Each public method is a tool, and its docstring is what the agent reads."""

    def __init__(self, connection: OpenIndex) -> None:
        self._index = connection.index

    def search(
        self,
        query: str,
        limit: Limit = 10,
        offset: Offset = 0,
        lines: Annotated[int, Field(ge=1, le=30)] = 3,
        seconds: Annotated[int, Field(ge=0, le=_MOST_SECONDS, description="A longer time limit.")] = 0,
    ) -> str:
        """Search the code, best files first. `limit` counts files, and `lines` the hits shown of each.

        Terms are ANDed per file and match whole words in any case: `word`, `pasted::code(`, `"a phrase"`,
        `prefix*`, `/regex/`, `a OR b`. Filters: `def:NAME`, `ref:NAME`, `call:NAME`, `write:NAME`,
        `launch:KERNEL`, `path:*.cu`, `-path:test`, `lang:cuda`, `kind:struct`, `in:comment`,
        `scope:FUNCTION`, `case:yes`, and `msg:"a line from a log"` for the code that printed it.
        `rev:v2.*` searches all indexed revisions that fit, and gives each distinct file once.
        """
        # The files before the offset are read again, so going on needs more time than starting did.
        seconds = seconds or (_SECONDS_TO_GO_ON if offset else 0)
        result = self._index.search(
            query, limit=limit, offset=offset, lines=lines, seconds=seconds, exact_total=not offset
        )
        files = "file matches" if result.total_files == 1 else "files match"
        head = [f"{'' if result.total_is_exact else 'at least '}{result.total_files} {files}"]
        if not result.total_is_exact and result.total_files < max(offset + len(result.files), 1):
            head = []
        head += [plain.cut(f"{one.path}:{one.line}: {one.text.strip()}") for one in result.places]
        head += [plain.cut(f"named so: {path}") for path in result.named_files[:5]]
        head += [
            plain.cut(f"commit {one.revision[:10]}: {' '.join(one.message.split())}")
            for one in result.commits[:5]
        ]
        head += [plain.cut(f"try {other.query} ({other.reason})") for other in result.alternatives[:3]]
        longer = _SECONDS_TO_GO_ON if seconds < _SECONDS_TO_GO_ON else _MOST_SECONDS
        return plain.page(
            [plain.file_hits(file) for file in result.files], result, offset, head, f", seconds={longer}"
        )

    def definition(
        self, target: TargetText, limit: Limit = 10, offset: Offset = 0, prefer: Prefer = None
    ) -> str:
        """Where a name is defined and declared, best first, with signature, doc comment and line range."""
        answer = self._index.definition(self._target(target), **self._options(limit, offset, prefer))
        items = [
            plain.symbol_line(found) + (plain.doc_line(found) if position < _DOCUMENTED_DEFINITIONS else "")
            for position, found in enumerate(answer.definitions)
        ]
        return plain.page(items, answer, offset)

    def references(
        self,
        target: TargetText,
        role: Role | None = None,
        within: Within = None,
        confidence: Confidence = None,
        overrides: Annotated[
            bool, Field(description="Add the uses of the methods that override it.")
        ] = False,
        limit: Limit = 40,
        offset: Offset = 0,
        prefer: Prefer = None,
    ) -> str:
        """The uses of one symbol, each with its role and enclosing function. Namesakes are left out."""
        options = self._options(limit, offset, prefer, within)
        answer = self._index.references(
            self._target(target), role=role, confidence=confidence, overrides=overrides, **options
        )
        return plain.page(list(map(plain.reference_line, answer.references)), answer, offset)

    def callers(
        self,
        target: TargetText,
        depth: Depth = 1,
        within: Within = None,
        confidence: Confidence = None,
        limit: Limit = 40,
        offset: Offset = 0,
        prefer: Prefer = None,
    ) -> str:
        """Who calls a function or launches a kernel, and with a greater `depth`, who calls those."""
        options = self._options(limit, offset, prefer, within)
        return plain.calls_page(
            self._index.callers(self._target(target), depth=depth, confidence=confidence, **options), offset
        )

    def callees(
        self,
        target: TargetText,
        depth: Depth = 1,
        to_kernel: bool = False,
        within: Within = None,
        confidence: Confidence = None,
        limit: Limit = 40,
        offset: Offset = 0,
        prefer: Prefer = None,
    ) -> str:
        """What a function calls, and with a greater `depth`, what those call. `to_kernel` keeps the calls
        that lead to a kernel launch."""
        options = self._options(limit, offset, prefer, within)
        return plain.calls_page(
            self._index.callees(
                self._target(target), depth=depth, to_kernel=to_kernel, confidence=confidence, **options
            ),
            offset,
        )

    def paths(
        self,
        start: TargetText,
        goal: TargetText,
        depth: Depth = 12,
        sure: bool = False,
        limit: Limit = 5,
        offset: Offset = 0,
    ) -> str:
        """The chains of calls from one function to another, shortest first. `sure` follows no guess."""
        ends = (written_as(self._target(end)) for end in (start, goal))
        answer = self._index.paths(next(ends), next(ends), depth=depth, sure=sure, limit=limit, offset=offset)
        return plain.page(
            ["\n  ".join(plain.cut(plain.call_line(call)) for call in path) for path in answer.paths],
            answer,
            offset,
        )

    def implementations(
        self,
        target: TargetText,
        within: Within = None,
        limit: Limit = 40,
        offset: Offset = 0,
        prefer: Prefer = None,
    ) -> str:
        """Subclasses and specialisations, a method's overrides, or the functions stored in a field."""
        answer = self._index.implementations(
            self._target(target), **self._options(limit, offset, prefer, within)
        )
        return plain.page([plain.symbol_line(found) for found in answer.implementations], answer, offset)

    def hierarchy(
        self,
        target: TargetText,
        depth: Depth = 20,
        limit: Limit = 40,
        offset: Offset = 0,
        prefer: Prefer = None,
    ) -> str:
        """Which type derives from which, among a type's bases and subclasses."""
        answer = self._index.hierarchy(
            self._target(target), depth=depth, **self._options(limit, offset, prefer)
        )
        return plain.page(list(map(plain.derivation_line, answer.derivations)), answer, offset)

    def bases(self, target: TargetText, limit: Limit = 40, offset: Offset = 0, prefer: Prefer = None) -> str:
        """What a class derives from, nearest first; or the methods that a method overrides."""
        answer = self._index.bases(self._target(target), **self._options(limit, offset, prefer))
        return plain.page([plain.symbol_line(found) for found in answer.bases], answer, offset)

    def launches(
        self,
        target: TargetText,
        within: Within = None,
        confidence: Confidence = None,
        limit: Limit = 40,
        offset: Offset = 0,
        prefer: Prefer = None,
    ) -> str:
        """Where a GPU kernel is launched, and with what configuration."""
        options = self._options(limit, offset, prefer, within)
        answer = self._index.launches(self._target(target), confidence=confidence, **options)
        return plain.page(list(map(plain.reference_line, answer.launches)), answer, offset)

    def kernels(
        self,
        target: TargetText,
        depth: Annotated[
            int, Field(ge=0, le=20, description="How many other operators deep.")
        ] = DEFAULT_DEPTH,
        limit: Limit = 15,
        offset: Offset = 0,
        prefer: Prefer = None,
    ) -> str:
        """The GPU kernels that an operator (`torch.lerp`) or a function may launch, likeliest first, each
        with the calls that lead to it; and where a trail was lost, as at a launch through a pointer."""
        answer = self._index.kernels(
            self._target(target),
            prefer=prefer and self._path(prefer),
            depth=depth,
            limit=limit,
            offset=offset,
        )
        if not answer.starts:
            return plain.with_caveat("this names no function, class or operator of the tree", answer)
        notes = [
            plain.cut(f"lost, {one.reason}: {plain.call_line(one)}") + plain.via_line(one)
            for one in answer.lost[:_LOST_SHOWN]
        ]
        notes += [
            plain.cut(f"lost, {one.reason}: {plain.call_line(one)}")
            for one in answer.lost[_LOST_SHOWN:_LOST_LISTED]
        ]
        if len(answer.lost) > _LOST_LISTED:
            notes.append(f"({len(answer.lost) - _LOST_LISTED} more trails were lost)")
        if answer.deeper:
            notes.append(plain.cut(f"(not followed at this depth: {answer.deeper_names})"))
        items = [
            plain.cut(
                f"{one.path}:{one.line}:{one.column}{plain.doubt(one.confidence)} kernel {one.qualified_name}"
            )
            + plain.via_line(one)
            for one in answer.kernels
        ]
        return plain.page(items, answer, offset, tail=notes)

    def type(self, target: TargetText, prefer: Prefer = None) -> str:
        """What the type of a C++ name, `auto` or operator comes to: one alias a line, the result last."""
        chain = self._index.type_of(self._target(target), prefer=prefer and self._path(prefer))
        return plain.explained(
            [plain.cut(plain.type_line(step), _LONGEST_TYPE) for step in chain.steps], chain
        )

    def expand(self, target: TargetText, prefer: Prefer = None) -> str:
        """The use of a C or C++ macro, expanded. A name may come with arguments: `MIN(a, 2)`."""
        expansion = self._index.expand(self._target(target), prefer=prefer and self._path(prefer))
        lines = [] if expansion.text is None else (expansion.text or "(it expands to nothing)").split("\n")
        return plain.explained([plain.cut(line, plain.MOST_CHARACTERS) for line in lines], expansion)

    def trace(self, text: str, rev: str | None = None, limit: Limit = 60, offset: Offset = 0) -> str:
        """Where pasted output points in the tree. Give it as it is, one line or a whole log: stack traces,
        compiler and linker errors, mangled or kernel names, `aten::add.Tensor`, error and log messages.
        `rev` is the git revision that printed it."""
        answer = self._index.trace(text, rev=rev, context=0, limit=limit, offset=offset)
        return plain.page([frame_text(frame) for frame in answer.frames], answer, offset)

    def outline(self, path: str, with_locals: bool = False, limit: Limit = 100, offset: Offset = 0) -> str:
        """The symbols of one file with their line ranges. It costs far less than reading the file."""
        answer = self._index.outline(self._path(path), locals=with_locals, limit=limit, offset=offset)
        items = [
            plain.cut(f"{found.line}-{found.end_line} {found.kind} {found.qualified_name}: {found.signature}")
            for found in answer.symbols
        ]
        return plain.page(items, answer, offset)

    def includers(self, path: str, depth: Depth = 1, limit: Limit = 100, offset: Offset = 0) -> str:
        """The `#include` lines that mean a file; with a greater `depth`, also its includers."""
        answer = self._index.includers(self._path(path), depth=depth, limit=limit, offset=offset)
        return plain.page([plain.cut(f"{one.path}:{one.line}") for one in answer.includers], answer, offset)

    def twin(self, path: str) -> str:
        """The HIP counterpart of a CUDA file, or the reverse."""
        answer = self._index.twin(self._path(path))
        items = [plain.cut(one.path + ("" if one.exists else " (not in the tree)")) for one in answer.twins]
        return plain.page(items, answer, 0)

    def status(self) -> str:
        """What is indexed, whether that is current, and which files were skipped or partly understood."""
        status = self._index.status()
        languages = ", ".join(f"{name} {count}" for name, count in status.languages.items())
        rows = [f"state: {status.caveat or 'ready'}", f"{status.files} files: {languages}", *status.warnings]
        rows += [f"linked: {status.linking.done} of {status.linking.total} files"] if status.linking else []
        rows += [f"projects: {', '.join(status.projects)}"] if status.projects else []
        rows += [f"{status.revisions} revisions are indexed"] if status.revisions else []
        for label, problems in ("partly understood", status.partial), ("skipped", status.skipped):
            rows += [f"{label}: {one.path}: {one.reason}" for one in problems[:_PROBLEMS_SHOWN]]
            if len(problems) > _PROBLEMS_SHOWN:
                rows.append(f"({len(problems) - _PROBLEMS_SHOWN} more are {label})")
        return "\n".join(plain.cut(row) for row in rows)

    def read(self, path: str, first_line: int = 1, last_line: int | None = None) -> str:
        """A range of a file's lines, numbered, both ends included. One call gives at most 400 lines."""
        furthest = first_line + MOST_LINES_READ - 1
        last = furthest if last_line is None else min(last_line, furthest)
        excerpt = self._index.read(self._path(path), first_line=first_line, last_line=last)
        rows = plain.fitting(
            [plain.cut(f"{number} {line}", 1000) for number, line in enumerate(excerpt.lines, first_line)]
        )
        following = first_line + len(rows)
        if following <= min(last_line or excerpt.total_lines, excerpt.total_lines):
            rows.append(f"(the file has {excerpt.total_lines} lines; go on with first_line={following})")
        return plain.with_caveat("\n".join(rows) or "(the file is empty)", excerpt)

    def find_files(self, query: str, limit: Limit = 20) -> str:
        """The paths that hold the query's letters in order, the closest match first."""
        answer = self._index.find_files(query, limit=limit)
        rows = plain.fitting([plain.cut(path, 1000) for path in answer.paths])
        if answer.more or len(rows) < len(answer.paths):
            rows.append("(more: give more letters, or a higher limit)")
        return plain.with_caveat("\n".join(rows) or "nothing found", answer)

    def _options(
        self, limit: int, offset: int, prefer: str | None, within: str | None = None
    ) -> dict[str, Any]:
        folders = {name: self._path(path) for name, path in (("prefer", prefer), ("within", within)) if path}
        return {"limit": limit, "offset": offset, **folders}

    def _path(self, written: str) -> str:
        """Agents copy paths from their other tools, which give absolute ones or start with `./`."""
        if os.path.isabs(written) and isinstance(self._index, Index):
            inside = self._index.index_path(written)
            return written if inside is None else inside
        return written.removeprefix("./")

    def _target(self, written: str) -> Target:
        place = _PLACE.fullmatch(written.strip())
        if place is None:
            if re.fullmatch(r".+:\d+", written.strip()):
                raise BadInput("a place needs a name or a column too: give PATH:LINE:NAME")
            return written
        path, line, spot = self._path(place[1]), int(place[2]), place[3]
        if re.fullmatch(r"[0-9]{1,9}", spot):
            return Place(path, line, int(spot))
        text = "".join(self._index.read(path, first_line=line, last_line=line).lines)
        # An operator may touch a word, and a name may not.
        found = re.search(rf"(?:(?<!\w)|(?=\W)){re.escape(spot)}(?:(?!\w)|(?<=\W))", text)
        if found is None:
            raise BadInput(plain.cut(f"line {line} of {path} does not hold {spot}; it reads: {text.strip()}"))
        return Place(path, line, found.start() + 1)
