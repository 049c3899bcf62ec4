"""Joins the parts of the resolver, which need one another: a lookup may need a type, and a type a lookup."""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import cast

from xref.languages.cfamily.meaning.calls import Calls
from xref.languages.cfamily.meaning.catalog import Catalog
from xref.languages.cfamily.meaning.classes import Classes
from xref.languages.cfamily.meaning.constants import Constants
from xref.languages.cfamily.meaning.conversions import Conversions
from xref.languages.cfamily.meaning.expressions import Expressions
from xref.languages.cfamily.meaning.frames import Frames
from xref.languages.cfamily.meaning.initializers import Initializers
from xref.languages.cfamily.meaning.invocations import Invocations
from xref.languages.cfamily.meaning.items import Items
from xref.languages.cfamily.meaning.lookup import Lookup
from xref.languages.cfamily.meaning.names import Names
from xref.languages.cfamily.meaning.objc import Objc
from xref.languages.cfamily.meaning.operators import Operators
from xref.languages.cfamily.meaning.overloads import Overloads
from xref.languages.cfamily.meaning.part import DEEPEST, LEVEL, MOST_STEPS
from xref.languages.cfamily.meaning.preprocessor import Preprocessor
from xref.languages.cfamily.meaning.shaders import ShaderCatalog
from xref.languages.cfamily.meaning.specialisations import Specialisations
from xref.languages.cfamily.meaning.targets import Targets
from xref.languages.cfamily.meaning.templates import Templates
from xref.languages.cfamily.meaning.types import Lazy
from xref.languages.cfamily.meaning.unspelled import Unspelled
from xref.languages.cfamily.trees.words import unusual_places
from xref.languages.source import Source
from xref.model.facts import Located
from xref.model.languages import SHADERS

_CALLS_PER_DEPTH = 8

Guess = Callable[[Located], dict[str, Lazy]]
"""Gives likely arguments for the parameters of a template."""


class Session:
    """Remembers what it learns about the tree, as seen from one file.

    What it remembers is what a new session would work out, until it is cut or exhausted: then some of that
    may be half-read, and depend on the order of the questions.
    """

    def __init__(self, catalog: Catalog, origin: Source) -> None:
        sys.setrecursionlimit(max(sys.getrecursionlimit(), DEEPEST * _CALLS_PER_DEPTH))
        self.shaders = ShaderCatalog(catalog, origin) if origin.language in SHADERS else None
        self.catalog = cast(Catalog, self.shaders or catalog)
        self.origin = origin
        self.unusual_places = unusual_places(origin)
        self.guess: Guess | None = None
        self.ranks_guesses = False
        """Namesakes are put in order, which only a jump needs."""
        self.steps = self.depth = 0
        self.is_reused = False
        self.is_cut = False
        """Something needed itself, or lay too deep."""
        self.frames = Frames(self)
        self.lookup = Lookup(self)
        self.classes = Classes(self)
        self.names = Names(self)
        self.preprocessor = Preprocessor(self)
        self.templates = Templates(self)
        self.specialisations = Specialisations(self)
        self.items = Items(self)
        self.constants = Constants(self)
        self.conversions = Conversions(self)
        self.overloads = Overloads(self)
        self.expressions = Expressions(self)
        self.calls = Calls(self)
        self.operators = Operators(self)
        self.initializers = Initializers(self)
        self.unspelled = Unspelled(self)
        self.invocations = Invocations(self)
        self.targets = Targets(self)
        self.objc = Objc(self) if origin.language == "objc" else None

    @property
    def is_exhausted(self) -> bool:
        return self.steps > MOST_STEPS

    def cut(self) -> None:
        self.is_cut = True
        if self.is_reused:  # Its answer will not be taken, so it need do no more.
            self.steps = MOST_STEPS + 1

    def __enter__(self) -> bool:
        """Takes a step, and tells whether that is allowed."""
        self.steps += 1
        self.depth += LEVEL
        if self.depth > DEEPEST or self.steps > MOST_STEPS:
            self.cut()
            return False
        return True

    def __exit__(self, *_: object) -> None:
        self.depth -= LEVEL
