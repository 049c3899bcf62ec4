"""Answers one request of the editor from the facade."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cache
from typing import ParamSpec, TypeVar

from lsprotocol import types
from lsprotocol.types import SymbolKind

from xref.editors.lsp.documents import Documents, OpenFile
from xref.editors.lsp.hover import hover_contents
from xref.errors import NotFound
from xref.facade.index import Index
from xref.model.answer import Answer
from xref.model.explanations import Explanation
from xref.model.facts import FUNCTION_KINDS, TYPE_KINDS
from xref.model.symbols import Call, Definition, Listing, Place, Symbol
from xref.remote import RemoteIndex
from xref.spelling import without_arguments

P = ParamSpec("P")
A = TypeVar("A", bound=Answer)

MOST_REFERENCES = 2000
MOST_RELATIVES = 500
_MOST_CANDIDATES = 20

_KINDS = {
    "class": SymbolKind.Class,
    "enum": SymbolKind.Enum,
    "enumerator": SymbolKind.EnumMember,
    "field": SymbolKind.Field,
    "file": SymbolKind.File,
    "function": SymbolKind.Function,
    "impl": SymbolKind.Object,
    "interface": SymbolKind.Interface,
    "macro": SymbolKind.Constant,
    "method": SymbolKind.Method,
    "module": SymbolKind.Module,
    "namespace": SymbolKind.Namespace,
    "struct": SymbolKind.Struct,
    "template_parameter": SymbolKind.TypeParameter,
    "trait": SymbolKind.Interface,
    "typedef": SymbolKind.Class,
    "union": SymbolKind.Struct,
}
# A client that lists no kinds knows only those of the protocol's first version, which end with Array.
_FIRST_KINDS = frozenset(kind for kind in SymbolKind if kind <= SymbolKind.Array)
_OLDER_KINDS = {
    SymbolKind.EnumMember: SymbolKind.Constant,
    SymbolKind.Object: SymbolKind.Class,
    SymbolKind.Struct: SymbolKind.Class,
    SymbolKind.TypeParameter: SymbolKind.Variable,
}
_HIGHLIGHTS = {"write": types.DocumentHighlightKind.Write, "definition": types.DocumentHighlightKind.Write}

Cursor = (
    types.DefinitionParams
    | types.DeclarationParams
    | types.TypeDefinitionParams
    | types.ImplementationParams
    | types.ReferenceParams
    | types.DocumentHighlightParams
    | types.HoverParams
    | types.CallHierarchyPrepareParams
    | types.TypeHierarchyPrepareParams
)


class Answers:
    def __init__(
        self,
        index: Index | RemoteIndex,
        documents: Documents,
        client: types.ClientCapabilities,
        warn: Callable[[str], None],
    ) -> None:
        self._index = index
        self._documents = documents
        self._client = client.text_document or types.TextDocumentClientCapabilities()
        self._in_documents = _kinds_known(self._client.document_symbol)
        self._in_workspace = _kinds_known(client.workspace.symbol if client.workspace else None)
        self._warn = warn

    # Jumps

    def definition(self, params: types.DefinitionParams) -> list[types.Location]:
        return [self._location(symbol) for symbol in _best(self._candidates(params))]

    def declaration(self, params: types.DeclarationParams) -> list[types.Location]:
        found = self._candidates(params)
        declared = [
            one for one in found if one.role == "declaration" and one.confidence == found[0].confidence
        ]
        return [self._location(symbol) for symbol in declared or _best(found)]

    def type_definition(self, params: types.TypeDefinitionParams) -> list[types.Location]:
        chain = self._ask(self._index.type_of, self._place(params))
        if chain.definition and chain.reason:
            self._warn(f"this is only possible: {chain.reason}")
        return [self._location(chain.definition)] if chain.definition else []

    def implementation(self, params: types.ImplementationParams) -> list[types.Location]:
        answer = self._ask(self._index.implementations, self._place(params), limit=MOST_RELATIVES)
        self._warn_if_cut(answer, "implementations")
        return [self._location(symbol) for symbol in answer.implementations]

    def references(self, params: types.ReferenceParams) -> list[types.Location]:
        """The protocol cannot say how sure a reference is, so the sure ones come first."""
        answer = self._ask(self._index.references, self._place(params), limit=MOST_REFERENCES)
        self._warn_if_cut(answer, "references")
        left_out = () if params.context.include_declaration else ("definition", "declaration")
        locations = []
        for found in sorted(answer.references, key=lambda found: found.confidence != "resolved"):
            if found.role not in left_out:
                document = self._documents.at_path(found.path)
                locations.append(types.Location(document.uri, document.name_range(found.line, found.column)))
        return locations

    def highlights(self, params: types.DocumentHighlightParams) -> list[types.DocumentHighlight]:
        place = self._place(params)
        document = self._documents.at_path(place.path)
        return [
            types.DocumentHighlight(
                document.name_range(found.line, found.column),
                _HIGHLIGHTS.get(found.role, types.DocumentHighlightKind.Read),
            )
            for found in self._ask(
                self._index.references, place, within=place.path, limit=MOST_REFERENCES
            ).references
        ]

    def hover(self, params: types.HoverParams) -> types.Hover | None:
        place = self._place(params)
        found = self._ask(self._index.definition, place, limit=_MOST_CANDIDATES).definitions
        try:
            explanation = self._index.explain(place)
        except NotFound:  # A team's server may be older than this question.
            explanation = Explanation()
        formats = (self._client.hover and self._client.hover.content_format) or ()
        contents = hover_contents(found, explanation, types.MarkupKind.Markdown in formats)
        token, document = explanation.token, self._documents.at_path(place.path)
        span = document.name_range(token.line, token.column, token.text) if token else None
        return types.Hover(contents, span) if contents else None

    # Symbols

    def document_symbols(
        self, params: types.DocumentSymbolParams
    ) -> list[types.DocumentSymbol] | list[types.SymbolInformation]:
        document = self._documents.at_uri(params.text_document.uri)
        symbols = self._ask(self._index.outline, document.path, text=document.unsaved_text()).symbols
        support = self._client.document_symbol
        if support and support.hierarchical_document_symbol_support:
            return _nested(document, symbols, self._in_documents)
        return [self._information(symbol, self._in_documents) for symbol in symbols]

    def code_lenses(self, params: types.CodeLensParams) -> list[types.CodeLens]:
        """No command shows references in every editor, so a lens only tells their number."""
        document = self._documents.at_uri(params.text_document.uri)
        outline = self._ask(self._index.outline, document.path, uses=True, text=document.unsaved_text())
        return [
            types.CodeLens(
                document.name_range(one.line, one.column),
                types.Command(f"{one.uses:,} sure use{'s' * (one.uses != 1)}", ""),
            )
            for one in outline.symbols
            if one.uses is not None and one.kind in FUNCTION_KINDS | TYPE_KINDS
        ]

    def workspace_symbols(self, params: types.WorkspaceSymbolParams) -> list[types.SymbolInformation]:
        symbols = self._ask(self._index.symbols, params.query).symbols if params.query.strip() else []
        return [self._information(symbol, self._in_workspace) for symbol in symbols]

    # Call hierarchy

    def prepare_calls(self, params: types.CallHierarchyPrepareParams) -> list[types.CallHierarchyItem] | None:
        found = self._candidates(params)
        if found:
            definitions = [one for one in found if one.role == "definition"]
            return [self._call_item(symbol) for symbol in _best(definitions or found)]
        # A function that the tree does not define still has callers.
        uri = params.text_document.uri
        word = self._documents.at_uri(uri).word_at(params.position)
        return (
            [types.CallHierarchyItem(word[0], SymbolKind.Function, uri, word[1], word[1])] if word else None
        )

    def incoming_calls(
        self, params: types.CallHierarchyIncomingCallsParams
    ) -> list[types.CallHierarchyIncomingCall]:
        answer = self._ask(self._index.callers, self._place_of(params.item), limit=MOST_RELATIVES)
        self._warn_if_cut(answer, "calls")
        outline = cache(self._outline)
        by_caller: dict[Symbol | str, list[Call]] = {}
        for call in answer.calls:
            named = [one for one in outline(call.path) if one.qualified_name == call.caller]
            caller = next((one for one in named if one.line <= call.line <= one.end_line), None)
            by_caller.setdefault(caller or call.path, []).append(call)
        return [
            types.CallHierarchyIncomingCall(
                self._file_item(calls[0]) if isinstance(caller, str) else self._call_item(caller),
                self._ranges(calls),
            )
            for caller, calls in by_caller.items()
        ]

    def outgoing_calls(
        self, params: types.CallHierarchyOutgoingCallsParams
    ) -> list[types.CallHierarchyOutgoingCall]:
        place = self._place_of(params.item)
        answer = self._ask(self._index.callees, place, limit=MOST_RELATIVES)
        self._warn_if_cut(answer, "calls")
        by_callee: dict[str, list[Call]] = {}
        for call in answer.calls:
            if call.path == place.path:  # The ranges of a reply can lie in no other file.
                by_callee.setdefault(call.callee, []).append(call)
        return [
            types.CallHierarchyOutgoingCall(self._callee_item(calls[0], place.text), self._ranges(calls))
            for calls in by_callee.values()
        ]

    def _callee_item(self, call: Call, text: str | None) -> types.CallHierarchyItem:
        found = self._ask(
            self._index.definition, Place(call.path, call.line, call.column, text), limit=1
        ).definitions
        if found and call.callee not in (found[0].qualified_name, found[0].name):
            found = self._ask(
                self._index.definition, call.callee, limit=1
            ).definitions  # It is registered for that name.
        if found:
            return self._call_item(found[0])
        document = self._documents.at_path(call.path)
        at_call = document.name_range(call.line, call.column)
        return types.CallHierarchyItem(call.callee, SymbolKind.Function, document.uri, at_call, at_call)

    def _file_item(self, call: Call) -> types.CallHierarchyItem:
        document = self._documents.at_path(call.path)
        start = document.extent(call.line, call.line).start
        here = types.Range(start, start)
        return types.CallHierarchyItem(call.caller, SymbolKind.File, document.uri, here, here)

    def _call_item(self, symbol: Symbol) -> types.CallHierarchyItem:
        return types.CallHierarchyItem(*self._item_fields(symbol), detail=symbol.signature)

    def _ranges(self, calls: Iterable[Call]) -> list[types.Range]:
        return [self._documents.at_path(call.path).name_range(call.line, call.column) for call in calls]

    def _outline(self, path: str) -> list[Symbol]:
        document = self._documents.at_path(path)
        return self._ask(
            self._index.outline, path, text=document.unsaved_text() if document.was_sent else None
        ).symbols

    # Type hierarchy

    def prepare_types(self, params: types.TypeHierarchyPrepareParams) -> list[types.TypeHierarchyItem] | None:
        found = [one for one in self._candidates(params) if one.kind in TYPE_KINDS | FUNCTION_KINDS]
        return [self._type_item(symbol) for symbol in _best(found)] or None

    def supertypes(self, params: types.TypeHierarchySupertypesParams) -> list[types.TypeHierarchyItem]:
        """The facade gives all ancestors. The direct ones are those that the type's head names."""
        found = self._ask(self._index.bases, self._place_of(params.item), limit=MOST_RELATIVES).bases
        direct = [one for one in found if _mentions(params.item.detail or "", one.name)]
        return [self._type_item(symbol) for symbol in direct or found]

    def subtypes(self, params: types.TypeHierarchySubtypesParams) -> list[types.TypeHierarchyItem]:
        answer = self._ask(self._index.implementations, self._place_of(params.item), limit=MOST_RELATIVES)
        self._warn_if_cut(answer, "subtypes")
        found, name = answer.implementations, re.split(r"::|\.", without_arguments(params.item.name))[-1]
        direct = [one for one in found if _mentions(one.signature, name)]
        return [self._type_item(symbol) for symbol in direct or found]

    def _type_item(self, symbol: Symbol) -> types.TypeHierarchyItem:
        return types.TypeHierarchyItem(*self._item_fields(symbol), detail=symbol.signature)

    # Shared

    def _place(self, params: Cursor) -> Place:
        return self._documents.at_uri(params.text_document.uri).place(params.position)

    def _place_of(self, item: types.CallHierarchyItem | types.TypeHierarchyItem) -> Place:
        return self._documents.at_uri(item.uri).place(item.selection_range.start)

    def _candidates(self, params: Cursor) -> list[Definition]:
        return self._ask(self._index.definition, self._place(params), limit=_MOST_CANDIDATES).definitions

    def _location(self, symbol: Symbol) -> types.Location:
        document = self._documents.at_path(symbol.path)
        return types.Location(document.uri, document.name_range(symbol.line, symbol.column, symbol.name))

    def _information(self, symbol: Symbol, known: Collection[SymbolKind]) -> types.SymbolInformation:
        return types.SymbolInformation(
            location=self._location(symbol),
            name=symbol.shown_name,
            kind=_kind(symbol, known),
            container_name=symbol.container or None,
        )

    def _item_fields(self, symbol: Symbol) -> tuple[str, SymbolKind, str, types.Range, types.Range]:
        document, name = self._documents.at_path(symbol.path), self._location(symbol).range
        return (
            symbol.qualified_name,
            _kind(symbol, self._in_documents),
            document.uri,
            document.extent(symbol.line, symbol.end_line),
            name,
        )

    def _ask(self, question: Callable[P, A], *arguments: P.args, **options: P.kwargs) -> A:
        """The protocol has no place for a caveat, so it goes to the user as a message."""
        answer = question(*arguments, **options)
        if answer.truncated:
            self._warn(f"the answer may be incomplete: {answer.caveat}")
        return answer

    def _warn_if_cut(self, answer: Listing, what: str) -> None:
        if answer.more:
            self._warn(f"there are more {what} than those shown; the command line lists them all")


def _best(found: Sequence[Definition]) -> list[Definition]:
    """An editor jumps only if it gets one place, so what ranks below the first in kind is left out."""
    return [one for one in found if (one.role, one.confidence) == (found[0].role, found[0].confidence)]


def _kinds_known(
    support: types.DocumentSymbolClientCapabilities | types.WorkspaceSymbolClientCapabilities | None,
) -> Collection[SymbolKind]:
    return (support and support.symbol_kind and support.symbol_kind.value_set) or _FIRST_KINDS


def _kind(symbol: Symbol, known: Collection[SymbolKind]) -> SymbolKind:
    kind = _KINDS.get(symbol.kind, SymbolKind.Variable)
    return kind if kind in known else _OLDER_KINDS.get(kind, kind)


def _mentions(signature: str, name: str) -> bool:
    return re.search(rf"\b{re.escape(name)}\b", signature) is not None


def _nested(
    document: OpenFile, symbols: list[Symbol], known: Collection[SymbolKind]
) -> list[types.DocumentSymbol]:
    top: list[types.DocumentSymbol] = []
    around: list[tuple[Symbol, list[types.DocumentSymbol]]] = []
    for symbol in symbols:
        while around and not _holds(around[-1][0], symbol):
            around.pop()
        children: list[types.DocumentSymbol] = []
        (around[-1][1] if around else top).append(
            types.DocumentSymbol(
                name=symbol.shown_name,
                kind=_kind(symbol, known),
                range=document.extent(symbol.line, symbol.end_line),
                selection_range=document.name_range(symbol.line, symbol.column, symbol.name),
                detail=symbol.signature,
                children=children,
            )
        )
        around.append((symbol, children))
    return top


def _holds(outer: Symbol, inner: Symbol) -> bool:
    """Extents are whole lines, so on a shared line only the qualified name can tell."""
    is_member = inner.qualified_name.startswith((f"{outer.qualified_name}::", f"{outer.qualified_name}."))
    return inner.end_line <= outer.end_line and (is_member or outer.line < inner.line < outer.end_line)
