"""OpenCL, Metal, GLSL and HLSL. An entry point gets CUDA's specifier for a kernel, and any other function
that for the device."""

import re
from collections import Counter
from functools import cached_property

from xref.languages.brackets import WORD, skip_space, skip_space_back
from xref.languages.cfamily.items.collector import Collector
from xref.languages.cfamily.items.dialects.respelling import Respelling
from xref.languages.cfamily.items.shapes import PARENS, SQUARES, Code, find_words, words_in
from xref.model.facts import FUNCTION_KINDS, Decl
from xref.patterns import compile_possessive

_LONGEST_LEAD = 2000


def _any_of(words: str) -> bytes:
    return rb"(?<![\w.])(?:%b)\b" % "|".join(words.split()).encode()


def _qualifiers(reserved: str, contextual: str = "") -> re.Pattern[bytes]:
    """A contextual one may also be a name, so a type and a name must follow it."""
    patterns = [_any_of(reserved) + rb"(?=\s*+[\w*&])"]
    patterns += [_any_of(contextual) + rb"(?=\s++\w++(?:\s++\w|\s*+<))"] * bool(contextual)
    return re.compile(b"|".join(patterns))


class _Shader(Respelling):
    qualifiers: re.Pattern[bytes]

    def __init__(self, written: bytes) -> None:
        super().__init__(written)
        self._blocks: list[tuple[re.Match[bytes], int]] = []
        self.blank(self.qualifiers)
        self.respell()

    def respell(self) -> None:
        """Whatever takes more than blanking qualifiers."""

    def is_entry(self, function: Decl) -> bool:
        raise NotImplementedError

    def blank(self, pattern: re.Pattern[bytes]) -> None:
        for found in pattern.finditer(self.written):
            self.put(*found.span())

    def respell_blocks(self, heads: re.Pattern[bytes]) -> None:
        """A block of variables is a struct without a name if an object follows. Else they are global."""
        code = Code(self.written)
        for head in heads.finditer(self.written):
            brace = head.end() - 1
            end = code.after_block(brace)
            self._blocks.append((head, end))
            if _match_object(self.written, end) and brace - head.start() >= len(b"struct"):
                self.put(head.start(), brace, b"struct")
            else:
                self.put(head.start(), head.end())
                self.put(end - 1, end, b";")

    def complete(self, found: Collector) -> None:
        heads = {head.end() for head, _ in self._blocks}
        starts: dict[int, int] = {}
        for decl in found.decls:
            if decl.is_symbol and decl.kind != "enumerator":
                starts[decl.start] = start = self._with_qualifiers(decl.start, heads)
                decl.start = start
            if decl.kind in FUNCTION_KINDS:
                decl.specifiers += ("__global__" if self.is_entry(decl) else "__device__",)
        for scope in found.scopes:
            scope.start = starts.get(scope.start, scope.start)
        for head, _ in self._blocks:
            name, brace = head["name"].decode(errors="replace"), head.end() - 1
            found.add(name, "struct", head.start("name"), head.start(), brace, head.end("name"))

    def _with_qualifiers(self, start: int, heads: set[int]) -> int:
        """Where a declaration starts, with the words before it that were blanked."""
        gap = skip_space_back(self.code, start)
        if start - gap > _LONGEST_LEAD:
            return start
        brace = self.written.rfind(b"{", gap, start) + 1
        return min(skip_space(self.written, brace if brace in heads else gap), start)


_match_object = re.compile(rb"\s*+" + WORD + rb"\s*+[;\[]").match


class OpenCL(_Shader):
    qualifiers = _qualifiers(
        """(?:__)?(?:kernel|global|local|constant|private|read_only|write_only|read_write) __generic""",
        "pipe",
    )
    _search_entry = re.compile(_any_of("(?:__)?kernel")).search

    def is_entry(self, function: Decl) -> bool:
        return self._search_entry(self.written, function.start, function.offset) is not None


class Metal(_Shader):
    qualifiers = _qualifiers(
        "device constant thread threadgroup threadgroup_imageblock ray_data object_data",
        "kernel vertex fragment",
    )
    _attribute = compile_possessive(rb"\[\[(?:[^\[\]]++|" + SQUARES + rb")*+\]\]")
    _search_entry = re.compile(
        _any_of("kernel vertex fragment") + rb"|(?:\[\[|,)\s*+(?:mesh|object|intersection)\s*+[\],(]"
    ).search

    def respell(self) -> None:
        self.blank(self._attribute)

    def is_entry(self, function: Decl) -> bool:
        return self._search_entry(self.written, function.start, function.offset) is not None


class Glsl(_Shader):
    qualifiers = _qualifiers(
        """uniform in out inout attribute varying flat smooth noperspective centroid highp mediump lowp
        invariant""",
        r"""buffer shared patch sample precise readonly writeonly \w*coherent nonprivate
        (?:rayPayload|rayPayloadIn|hitAttribute|callableData|callableDataIn|taskPayloadShared)(?:EXT|NV)
        (?:perprimitive|pervertex|nonuniform)EXT""",
    )
    _layout = re.compile(
        rb"\blayout\s*+"
        + PARENS
        + rb"(?:\s*+(?:in|out|uniform|buffer)\s*+(?=;))?|\bprecision\s++\w++\s++\w++(?=\s*+;)"
    )
    _block = re.compile(
        _any_of("uniform buffer in out shared") + rb"\s++(?:\w++\s++){0,4}(?P<name>" + WORD + rb")\s*+\{"
    )

    def respell(self) -> None:
        self.blank(self._layout)
        self.respell_blocks(self._block)

    def is_entry(self, function: Decl) -> bool:
        return function.name == "main"


class Hlsl(_Shader):
    qualifiers = _qualifiers(
        """in out inout uniform groupshared nointerpolation noperspective row_major column_major snorm unorm
        globallycoherent""",
        """linear centroid sample precise shared export point line triangle lineadj triangleadj vertices
        indices primitives payload""",
    )
    _attributes = compile_possessive(
        rb"(?:\A|[;{})]|\b(?:else|struct)\b)\s*+((?:\[\s*+\w++\s*+(?:"
        + PARENS
        + rb"\s*+)?\]\s*+)++)(?=[A-Za-z_])"
    )
    _find_colons = re.compile(
        rb"::|[;{}]|(?P<opens>\?|\b(?:case|default|struct|class|enum|interface)\b)"
        rb"|(?P<semantic>:\s*+[A-Za-z_]\w*+(?:\s*+" + PARENS + rb")?(?=\s*+(?:[,;){=]|:(?!:))))|:"
    ).finditer
    _block = re.compile(
        rb"\b[ct]buffer\s++(?P<name>" + WORD + rb")\s*+(?::\s*+\w++\s*+" + PARENS + rb"\s*+)?\{"
    )
    _search_stage = re.compile(
        rb"(?i)\[\s*+(?:numthreads|shader|maxvertexcount|domain|earlydepthstencil|rootsignature)\b"
    ).search

    def respell(self) -> None:
        for run in self._attributes.finditer(self.written):
            self.put(*run.span(1))
        expected = 0  # The colons that C++ has a use for.
        for mark in self._find_colons(self.written):
            if mark["opens"]:
                expected += 1
            elif mark[0] in b";{}":
                expected = 0
            elif expected and mark[0] != b"::":
                expected -= 1
            elif mark["semantic"]:
                self.put(*mark.span())
        self.respell_blocks(self._block)

    def complete(self, found: Collector) -> None:
        self._stage_types = {
            decl.name
            for decl in found.decls
            if decl.kind == "struct" and self._has_semantic(decl.offset, decl.end)
        }
        super().complete(found)

    def is_entry(self, function: Decl) -> bool:
        """Only the build names it. But nothing calls it, and it is named or typed like a stage."""
        if self._search_stage(self.written, function.start, function.offset):
            return True
        return self._spellings[function.name.encode()] == 1 and (
            function.name.endswith(("main", "Main"))
            or self._has_semantic(function.offset, function.head_end)
            or not self._stage_types.isdisjoint(words_in(function.type))
        )

    def _has_semantic(self, start: int, end: int) -> bool:
        return self.written.count(b":", start, end) > self.code.count(b":", start, end)

    @cached_property
    def _spellings(self) -> Counter[bytes]:
        return Counter(word[0] for word in find_words(self.written))
