"""Overwrites with spaces what the grammar cannot take in a head, so that every offset still holds.

Macros are not expanded, so `API Status open(...) LOCKED(mutex)` has two words too many. Which they are is
decided by position and spelling alone: a declaration has one type and one name, and the words that look most
like macros are the ones left over. Parameter lists and template arguments are emptied; they are read apart.
"""

import re
from itertools import takewhile

from msgspec import Struct

from xref.languages.cfamily.items.shapes import is_macro_word
from xref.languages.cfamily.items.tokens import Kind, Token

# These only wrap an attribute, so their names tell nothing.
_UNRECORDED = frozenset(
    b"__attribute__ __attribute __declspec _Pragma __pragma __extension__ asm __asm __asm__ typename try "
    b"throw alignas _Alignas".split()
) | {b""}
_TYPE_STARTERS = (Kind.BUILTIN, Kind.TYPEOF, Kind.TAG)

_looks_like_type = re.compile(rb"_t\Z|[a-z]\d+\Z|::|<|\Abool\Z").search
_looks_like_parameters = re.compile(
    rb"\(\s*(?:(?:void|int|long|char|bool|float|double)\s*)?\)"
    rb"|\(\s*(?!\d|sizeof|_*alignof)(?s:.){0,400}?(?:[\w>]\s*[*&]|[\w>]\s+[A-Za-z_]|\w<[^()]*>\s*[,)]|\.\.\.)"
).match


class Blanked(Struct, gc=False):
    source: bytes
    """As long as the head, holding only a type and a declarator."""
    specifiers: tuple[str, ...]
    """The keywords and macros that were taken out, by name."""
    has_type: bool
    returns: bytes = b""


def blank_declaration(head: bytes, tokens: list[Token]) -> Blanked:
    """Leaves the type and the declarator of a variable, function, typedef or parameter."""
    tokens = _without_separator(_without_wrapper(tokens))
    name = _find_name(tokens)
    declarator = next((i for i, t in enumerate(tokens) if t.kind in (Kind.MARK, Kind.OPEN)), len(tokens))
    if name is not None:
        declarator = min(declarator, name)
    type_name = _find_type(tokens[:declarator])

    source = bytearray(b" " * len(head))
    specifiers: list[bytes] = []
    has_type = past_parameters = False
    returns = b""
    for index, token in enumerate(tokens):
        kind = token.kind
        if kind == Kind.NAME and index in (name, type_name):
            write_name(source, head, token)
            has_type = has_type or index == type_name
        elif kind == Kind.NAME or kind == Kind.SPECIFIER:
            specifiers.append(token.text)
        elif kind == Kind.ARGUMENTS and index - 1 == type_name:
            _fill(source, tokens[index - 1].start, token.end)  # a macro that stands for a type
        elif kind == Kind.ARGUMENTS or kind == Kind.INDEX:
            # Brackets after a macro or a specifier are its own.
            previous = tokens[index - 1]
            if kind == Kind.INDEX or index == 0 or source[previous.start : previous.end].strip():
                source[token.start], source[token.end - 1] = token.text[0], token.text[-1]
                past_parameters = kind == Kind.ARGUMENTS
        elif kind == Kind.RETURNS:
            returns = token.text
        elif past_parameters and kind != Kind.CLOSE:
            specifiers.append(token.text)
        elif kind == Kind.TYPEOF:
            _fill(source, token.start, token.end)
            has_type = True
        else:
            source[token.start : token.start + len(token.text)] = token.text.replace(b"^", b"*")
            has_type = has_type or kind == Kind.BUILTIN
    return Blanked(bytes(source), specifier_names(specifiers), has_type, returns)


def specifier_names(words: list[bytes]) -> tuple[str, ...]:
    return tuple(word.decode(errors="replace") for word in dict.fromkeys(words) if word not in _UNRECORDED)


def write_name(source: bytearray, head: bytes, name: Token) -> None:
    """Writes a qualified name with each word as a plain identifier, be it a keyword or an operator."""
    previous_end = None
    for start, end in name.parts:
        if previous_end is not None:
            colons = head.rindex(b"::", previous_end, start)
            source[colons : colons + 2] = b"::"
        _fill(source, start, end)
        previous_end = end


def _fill(source: bytearray, start: int, end: int) -> None:
    source[start:end] = b"x" * (end - start)


def macro_likeness(word: bytes) -> int:
    """0 for an ordinary name, 1 for capitals, 2 for a reserved name such as `__init`."""
    if not is_macro_word(word):
        return 0
    return 2 if word.startswith(b"_") else 1


def _is_called(tokens: list[Token], index: int) -> bool:
    return index + 1 < len(tokens) and tokens[index + 1].kind == Kind.ARGUMENTS


def _without_wrapper(tokens: list[Token]) -> list[Token]:
    """Takes `(name)(int a)`, and `PREFIXED(name)(int a)` where a macro builds the name, as `name(int a)`."""
    for index in range(len(tokens) - 4):
        macro, opening, inner, closing = tokens[index : index + 4]
        if (opening.kind, inner.kind, closing.kind) != (Kind.OPEN, Kind.NAME, Kind.CLOSE):
            continue
        is_typedef = any(token.text == b"typedef" for token in tokens[:index])
        is_wrapper = _has_type(tokens[:index]) or (macro_likeness(macro.text) and not is_typedef)
        if macro.kind == Kind.NAME and is_wrapper and (macro.end == opening.start or macro.text.isupper()):
            macro = Token(Kind.SPECIFIER, macro.start, macro.end, macro.text)
        return [*tokens[:index], macro, inner, *tokens[index + 4 :]]
    return tokens


def _without_separator(tokens: list[Token]) -> list[Token]:
    """Drops the macro in `T max NO_EXPANSION (T a)`, which keeps a macro called `max` off the name."""
    for index in range(2, len(tokens) - 1):
        macro, name = tokens[index], tokens[index - 1]
        if name.kind == Kind.ARGUMENTS:
            break
        if macro.kind == name.kind == Kind.NAME and macro.text.isupper() and b"_" in macro.text:
            word = name.text.rpartition(b":")[2]
            if (
                word[:1].islower()
                and not _looks_like_type(word)
                and _is_called(tokens, index)
                and _looks_like_parameters(tokens[index + 1].text)
                and _find_object_name(tokens[:index]) == index - 1
            ):
                return tokens[:index] + tokens[index + 1 :]
    return tokens


def _has_type(tokens: list[Token]) -> bool:
    return any(token.kind in (Kind.NAME, Kind.BUILTIN, Kind.TYPEOF) for token in tokens)


def _find_name(tokens: list[Token]) -> int | None:
    opening = next((i for i, token in enumerate(tokens) if token.kind == Kind.OPEN), None)
    function = _find_function_name(tokens[:opening])
    if opening is None:
        return _find_object_name(tokens) if function is None else function
    if function is not None and not macro_likeness(tokens[function].text):
        return function
    name = None
    for index in range(opening, len(tokens)):
        if tokens[index].kind in (Kind.CLOSE, Kind.ARGUMENTS, Kind.INDEX):
            break
        if tokens[index].kind == Kind.NAME:
            name = index
        elif tokens[index].kind == Kind.MARK:
            name = None
    return name


def _find_function_name(tokens: list[Token]) -> int | None:
    tokens = list(takewhile(lambda token: token.kind != Kind.INDEX, tokens))
    called = [i for i, token in enumerate(tokens) if token.kind == Kind.NAME and _is_called(tokens, i)]
    ordinary = [i for i in called if not macro_likeness(tokens[i].text)]
    for index in ordinary:
        if _has_type(tokens[:index]) and not any(t.kind in _TYPE_STARTERS for t in tokens[index:]):
            return index
    last = [index for index in called if not _declaration_follows(tokens[index + 2 :])]
    for index in last:
        if index in ordinary or _looks_like_parameters(tokens[index + 1].text):
            return index
    if not last:
        return None
    # `int count GUARDED_BY(lock)` is complete before the macro, and `int CHECK(T)` is not.
    before = tokens[: last[0]]
    name = _find_object_name(before)
    return last[0] if name is None or macro_likeness(before[name].text) else None


def _declaration_follows(tokens: list[Token]) -> bool:
    return any(
        token.kind in _TYPE_STARTERS
        or (token.kind == Kind.MARK and token.text == b"*")
        or (token.kind == Kind.NAME and not macro_likeness(token.text))
        for token in tokens
    )


def _find_object_name(tokens: list[Token]) -> int | None:
    names: list[int] = []
    typed = tagged = False
    for index, token in enumerate(tokens):
        if token.kind == Kind.INDEX:
            break
        if token.kind == Kind.TAG:
            names, tagged = [], True
        elif token.kind in (Kind.MARK, Kind.BUILTIN, Kind.TYPEOF):
            names, typed = [], True
        elif token.kind == Kind.NAME and not _is_called(tokens, index):
            names.append(index)
    if not typed and names:
        first = names[0]
        follows_macro_call = any(token.kind == Kind.ARGUMENTS for token in tokens[:first])
        if len(names) > 1 or tagged or not follows_macro_call:
            names = _without_leading_type(tokens, names)
    if not names:
        return None
    likeness = [macro_likeness(tokens[index].text) for index in names]
    least = [index for index, value in zip(names, likeness, strict=True) if value == min(likeness)]
    return least[0] if min(likeness) == 2 else least[-1]


def _without_leading_type(tokens: list[Token], names: list[int]) -> list[int]:
    """Drops the first name, and also the second in `API Symbol NAME`, though not in `DWORD size UNUSED`."""
    while len(names) > 3 and all(tokens[index].text.isupper() for index in names[:2]):
        names = names[1:]  # Of several macros in a row, only the last could be the type.
    while len(names) > 2 and tokens[names[0]].text.isupper() and tokens[names[0]].text.startswith(b"_"):
        names = names[1:]  # A system header's macro, where the type and the name may be reserved words too.
    if len(names) > 2 and macro_likeness(tokens[names[0]].text):
        second = tokens[names[1]].text
        last = tokens[names[-1]].text
        may_be_name = macro_likeness(last) < 2 or not (last.startswith(b"__") or last.isupper())
        if (second[:1].isupper() or _looks_like_type(second)) and may_be_name:
            return names[2:]
    return names[1:]


def _find_type(tokens: list[Token]) -> int | None:
    """Which of the names before the declarator is the type, unless keywords spell it."""
    if any(token.kind == Kind.BUILTIN or token.kind == Kind.TYPEOF for token in tokens):
        return None
    tag = next((i for i, token in enumerate(tokens) if token.kind == Kind.TAG), -1)

    def unlikeness(index: int) -> tuple[bool, bool, int, int]:
        word = tokens[index].text
        likeness = macro_likeness(word)
        nearness = index if tag >= 0 else -index
        return _is_called(tokens, index), not _looks_like_type(word), likeness, nearness

    names = [i for i, token in enumerate(tokens) if token.kind == Kind.NAME and i > tag]
    return min(names, key=unlikeness, default=None)
