"""Writes a type as C++ does."""

from __future__ import annotations

from xref.languages.cfamily.meaning.types import Core, Kind, Type

MOST_PARTS = 400
"""A type may double with each alias, so its parts are counted, and not only its depth."""
_DEEPEST = 12


class Speller:
    """Spells one type. `?` stands for what is not known, and `…` for what is left out."""

    def __init__(self) -> None:
        self.is_sure = True
        self.has_gaps = False
        self.is_cut = False
        self.has_untyped_flag = False
        """0 or 1 is the argument of an `auto` parameter. Constants do not keep whether they are `bool`."""
        self._parts = 0

    def spelled(self, meant: Type | None, depth: int = 0) -> str:
        if meant is None or meant.core.kind == Kind.INVALID:
            self.has_gaps = True
            return "?"
        self.is_sure = self.is_sure and meant.sure
        return "const " * meant.const + self._core(meant.core, depth) + "*" * meant.pointers + meant.reference

    def _core(self, core: Core, depth: int) -> str:
        self._parts += 1
        if core.kind == Kind.VALUE:
            return str(core.value)
        if core.kind == Kind.REST:
            return "..."
        if core.kind == Kind.FUNCTION:
            return f"{self._arguments(core, depth)}(…)"
        if core.kind == Kind.PACK:
            return self._arguments(core, depth)
        if core.kind not in (Kind.CLASS, Kind.ENUM, Kind.OUTSIDE):
            return core.name or self.spelled(None)
        name = f"{self._core(core.outer.core, depth + 1)}::{core.last_name}" if core.outer else core.name
        return name if core.arguments is None else f"{name}<{self._arguments(core, depth)}>"

    def _arguments(self, core: Core, depth: int) -> str:
        parameters = core.decl.decl.template_params if core.decl else ()
        texts = []
        for position, lazy in enumerate(core.arguments or ()):
            if depth >= _DEEPEST or self._parts >= MOST_PARTS:
                self.is_cut = True
                texts.append("…")
                break
            text = self.spelled(lazy.get(), depth + 1)
            declared = parameters[position].type if position < len(parameters) else ""
            self.has_untyped_flag |= declared == "auto" and text in ("0", "1")
            texts.append({"0": "false", "1": "true"}.get(text, text) if declared == "bool" else text)
        return ", ".join(filter(None, texts))
