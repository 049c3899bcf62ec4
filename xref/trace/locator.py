"""Weighs what one line says: a path and a line, a function, the code that it quotes, and its message."""

from xref.budget import Budget
from xref.model.facts import Decl
from xref.trace.clues import Clue
from xref.trace.formats import is_runtime, rules
from xref.trace.functions import Function, Scoping
from xref.trace.mangling import demangle, is_mangled
from xref.trace.messages import MessageFinder
from xref.trace.operators import find_operator
from xref.trace.paths import Likeness, files_meant
from xref.trace.signatures import Part, Signature, read_signature
from xref.trace.sources import NOTHING, FileText, Finding, Sources, Spot

_MOST_NAMESAKES = 30
_STATEMENT_LINES = 12  # Compilers differ on which line of a statement is its own.
_SHORTEST_TELLING_QUOTE = 12
_RELEASE = "the text may be from another release"


class Locator:
    def __init__(self, sources: Sources, root_name: str, budget: Budget) -> None:
        self._sources, self._root_name = sources, root_name
        self.messages = MessageFinder(sources, budget)

    def locate(self, clue: Clue, is_loose: bool) -> Finding:
        """All but the search of the whole tree for a message, which costs far more."""
        if clue.operator and (finding := find_operator(self._sources, clue.operator)).spots:
            return finding
        signature = _signature_of(clue.function or (clue.operator if "." not in clue.operator else ""))
        if signature and is_loose and not signature.is_alone:
            return NOTHING
        is_named = signature is not None and signature.qualified_name not in rules().nameless
        function = Function(self._sources, signature, clue.arguments) if signature and is_named else None
        if clue.path and (finding := self._by_path(clue, function)).spots:
            return finding
        if function is None or (clue.path and not (function.signature.scopes and _is_native(clue.path))):
            return Finding([], "this file is not in the tree" if clue.path else "")
        finding = function.finding(function.anywhere())
        if clue.path and finding.spots:
            return Finding(finding.spots, finding.note or f"the function is in another file here; {_RELEASE}")
        if function.signature.qualified_name == "main":
            return finding.in_doubt("every program has a main") if finding.spots else finding
        if is_runtime(clue.binary) and not function.signature.scopes:
            return finding.in_doubt(
                finding.note or "the frame is in a system library, so this may be a namesake"
            )
        return finding

    def _by_path(self, clue: Clue, function: Function | None) -> Finding:
        paths, likeness = files_meant(self._sources, clue.path, self._root_name)
        judged = [self._in_file(clue, function, path, likeness) for path in paths[:_MOST_NAMESAKES]]
        best = max((evidence for evidence, finding in judged if finding.spots), default=0)
        findings = [finding for evidence, finding in judged if finding.spots and evidence == best]
        findings.sort(key=lambda finding: finding.spots[0].line != clue.line)
        if len(findings) > 1 or (findings and len(paths) > _MOST_NAMESAKES):
            spots = [one.spots[0]._replace(tier=one.spots[0].line != clue.line) for one in findings]
            return Finding(spots).in_doubt(f"{len(paths)} files have a path that ends so")
        return findings[0] if findings else NOTHING

    def _in_file(
        self, clue: Clue, function: Function | None, path: str, likeness: Likeness
    ) -> tuple[int, Finding]:
        """The place if this is the file, with how much says that it is: 2 is proof, and 1 a sign."""
        source = self._sources.source(path)
        if not source.text:
            return 0, NOTHING
        evidence, finding = self._by_function(clue, function, source, likeness) if function else (0, None)
        if finding is None:
            finding = _at_line(clue, source)
        if quoted := self._by_quote(clue, source, function, finding):
            is_telling = len(clue.source or clue.condition or clue.message) >= _SHORTEST_TELLING_QUOTE
            evidence, finding = evidence + 1 + is_telling, quoted
        elif clue.source and finding.spots and not finding.note:
            evidence, finding = 0, finding.in_doubt(f"the line reads otherwise here; {_RELEASE}")
        if likeness + evidence >= Likeness.WHOLE:
            return evidence, finding
        if likeness + evidence == 0:
            return 0, NOTHING
        return evidence, finding.in_doubt(
            finding.note or "only the end of the path fits; it may be a namesake"
        )

    def _by_function(
        self, clue: Clue, function: Function, source: FileText, likeness: Likeness
    ) -> tuple[int, Finding | None]:
        signature, line = function.signature, clue.line
        at_line = _at_line(clue, source)
        if not _is_native(source.path) and any(s.name == signature.name for s in source.scopes_of(line)):
            return 1, at_line
        best = function.in_file(source.path)
        is_qualified = bool(best and signature.scopes and best[0].scoping is Scoping.SAME)
        if any(_holds(source, one.found.decl, line) for one in best):
            return 1 + is_qualified, at_line
        if best and best[0].is_definition:
            finding = function.finding(sorted(best, key=lambda one: abs(one.found.decl.line - line)))
        else:
            moved = function.anywhere() if signature.scopes and _is_native(source.path) else []
            finding = function.finding([one for one in moved if one.is_definition])
        if not finding.spots:
            if not line:
                return is_qualified, function.finding(best)
            if likeness is not Likeness.WHOLE and "/" in clue.path:
                return 0, NOTHING
            return 0, at_line.in_doubt(f"this file defines no {signature.name}; {_RELEASE}")
        # Python's files and functions have common names, and many a package has the same pair.
        evidence = 2 if is_qualified else int(likeness is Likeness.FOLDER and _is_native(source.path))
        if not line:
            return evidence, finding
        around = source.function_of(line)
        here = f"line {line} is in {around}" if around else f"line {line} is not in it"
        note = f"this is where {signature.name} is, and {here}; {_RELEASE}"
        others = [spot._replace(is_sure=False, tier=1) for spot in at_line.spots]
        return evidence, Finding(finding.spots + others, "; ".join(filter(None, (note, finding.note))))

    def _by_quote(
        self, clue: Clue, source: FileText, function: Function | None, so_far: Finding
    ) -> Finding | None:
        """Where the file has the code or the message that the text shows, if it has."""
        if quote := "".join((clue.source or clue.condition).split()).encode():
            reach = 0 if clue.source else _STATEMENT_LINES
            near = source.lines[max(clue.line - 1 - reach, 0) : clue.line + reach]
            is_near = quote in b"".join(b"".join(near).split())
            if is_near and any(spot.line == clue.line for spot in so_far.spots[:1]):
                return _at_line(clue, source)
            if len(quote) < _SHORTEST_TELLING_QUOTE and not function:
                return None
            lines = [at for at, text in enumerate(source.lines, 1) if quote in b"".join(text.split())]
            what = "code"
        elif clue.message:
            lines = [spot.line for spot in self.messages.in_file(clue.message, source)]
            if any(_is_one_statement(source, clue.line, line) for line in lines):
                return _at_line(clue, source)
            what = "message"
        else:
            return None
        if function:
            name = function.signature.name
            lines = [
                at for at in lines[:_MOST_NAMESAKES] if any(s.name == name for s in source.scopes_of(at))
            ]
        if not lines:
            return None
        lines.sort(key=lambda line: abs(line - clue.line))
        spots = [Spot(source.path, line, len(lines) == 1, tier=at) for at, line in enumerate(lines)]
        return Finding(spots, f"the {what} shown is here, and not on line {clue.line}; {_RELEASE}")


def _signature_of(text: str) -> Signature | None:
    if not text or text[0] == "<" and not text.startswith("<unnamed>") or text in ("??", "(unknown)"):
        return None
    if not is_mangled(text):
        return read_signature(text)
    demangled = demangle(text)
    signature = demangled and read_signature(demangled.text)
    if not demangled or not signature or demangled.is_exact:
        return signature
    return signature._replace(parts=tuple(Part(part.name) for part in signature.parts), parameters=None)


def _is_native(path: str) -> bool:
    return not path.endswith((".py", ".pyx", ">"))


def _at_line(clue: Clue, source: FileText) -> Finding:
    if not clue.line:
        return NOTHING
    if clue.line > len(source.lines):
        spot = Spot(source.path, len(source.lines), False)
        return Finding([spot], f"the file has only {len(source.lines)} lines; {_RELEASE}")
    return Finding([Spot(source.path, clue.line, True, clue.column or 1)])


def _holds(source: FileText, decl: Decl, line: int) -> bool:
    """Decorators, a template's head and the return type may stand above the name."""
    if not 0 < decl.line - line <= _STATEMENT_LINES or line < 1:
        return decl.line <= line <= decl.end_line
    above = source.lines[line - 1 : decl.line - 1]
    return source.line_at(decl.start) <= line or all(text.lstrip().startswith(b"@") for text in above)


def _is_one_statement(source: FileText, line: int, other: int) -> bool:
    if not 0 < line <= len(source.lines) or abs(line - other) > _STATEMENT_LINES:
        return False
    between = source.lines[min(line, other) - 1 : max(line, other) - 1]
    return all(text.strip() and not text.rstrip().endswith((b";", b"}")) for text in between)
