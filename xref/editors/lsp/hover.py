"""The text of a hover. All of it stands in code blocks, so nothing from the tree is read as Markdown."""

import re
from collections.abc import Sequence

from lsprotocol import types

from xref.facade.texts import language_of
from xref.model.explanations import Expansion, Explanation, TypeChain
from xref.model.languages import LANGUAGES
from xref.model.symbols import Definition

Block = tuple[str, str]
"""A text and its language."""

_LONGEST_STEP = 600


def hover_contents(
    found: Sequence[Definition], explanation: Explanation, as_markdown: bool
) -> types.MarkupContent | None:
    head, rest = _of_symbol(found) if found else ([], [])
    explained = _of_type(explanation.type) + _of_expansion(explanation.expansion)
    blocks = [(text, language) for text, language in (*head, *explained, *rest) if text]
    if not blocks:
        return None
    if as_markdown:
        return types.MarkupContent(types.MarkupKind.Markdown, "\n".join(_fenced(*block) for block in blocks))
    return types.MarkupContent(types.MarkupKind.PlainText, "\n\n".join(text for text, _ in blocks))


def _of_symbol(found: Sequence[Definition]) -> tuple[list[Block], list[Block]]:
    """The signature; and the doc comment and the other facts."""
    symbol = found[0]
    same = [one for one in found if one.qualified_name == symbol.qualified_name and one.doc]
    doc = symbol.doc or (same[0].doc if same and same[0].confidence == "resolved" else "")
    facts = [f"{symbol.kind} {symbol.qualified_name}", f"{symbol.path}:{symbol.line}"]
    facts += [f"runs on: {symbol.space}"] if symbol.space else []
    facts += [f"#if {symbol.condition}"] if symbol.condition else []
    facts += [f"possible: 1 of {len(found)} candidates"] if symbol.confidence == "possible" else []
    language = LANGUAGES[language_of(symbol.path, b"")].lexer.replace("cuda", "cpp")
    return [(symbol.signature, language)], [(doc, "text"), ("\n".join(facts), "text")]


def _of_type(chain: TypeChain | None) -> list[Block]:
    if chain is None:
        return []
    lines = []
    for position, step in enumerate(chain.steps):
        place = step.path and f"{step.path.rpartition('/')[2]}:{step.line}"
        note = ", ".join(filter(None, (step.name, place)))
        text = step.text if len(step.text) <= _LONGEST_STEP else step.text[:_LONGEST_STEP] + "…"
        lines.append(f"{'→ ' if position else ''}{text}{note and f'  // {note}'}")
    return [("\n".join([*lines, *_doubts(chain)]), "cpp")]


def _of_expansion(expansion: Expansion | None) -> list[Block]:
    if expansion is None:
        return []
    lines = ["// expands to", expansion.text] if expansion.text else ["// expands to nothing"]
    return [("\n".join([*lines, *_doubts(expansion)]), "cpp")]


def _doubts(answer: TypeChain | Expansion) -> list[str]:
    notes = {"possible": answer.reason, "incomplete": answer.caveat}
    return [f"// {label}: {note}" for label, note in notes.items() if note]


def _fenced(text: str, language: str) -> str:
    """A code block that no backticks in the text can close."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text}\n{fence}"
