"""Adds to a file's facts what it defines for C and C++."""

from xref.languages.joined import assembly, build
from xref.model.facts import JOINED, FileFacts


def add_joined(facts: FileFacts, text: bytes, masked: bytes, language: str) -> None:
    """`facts` already has what the rules found."""
    if language == "asm":
        assembly.add_labels(facts, text, masked)
    elif language == "kconfig":
        for decl in facts.decls:
            if decl.kind == "macro":
                decl.specifiers += (JOINED,)
    elif macros := build.defined_macros(text, language):
        facts.decls = sorted(facts.decls + macros, key=lambda decl: decl.offset)
