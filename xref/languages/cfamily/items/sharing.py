"""Lets heads that differ only in their names share one parse.

`const Tensor& input` and `const Layout& out` are both read as `const $& x`, and the names are put back
afterwards. This is valid only where a name's spelling cannot change how the head is read; any other head is
parsed as it stands. A property test holds the two ways to the same answers.
"""

import re

from xref.languages.brackets import WORD, WORD_BYTES
from xref.languages.cfamily.items.declarators import Declarator, parse_declarator
from xref.languages.cfamily.items.grammar import remembered
from xref.languages.cfamily.items.shapes import ANGLES, any_run, find_words, is_macro_word, match_parens, tidy
from xref.languages.cfamily.items.tokens import KEYWORDS, STATEMENT_WORDS, match_suffix

_RESERVED = (
    frozenset(KEYWORDS) | STATEMENT_WORDS | {b"", b"operator", b"override", b"final", b"try", b"throw"}
)
_TYPE_STAND_IN = "$"
_LONGEST_SIMPLE_HEAD = 400

_is_only_indexes = re.compile(rb"(?:\[[^\[\]]*\]\s*)+").fullmatch
_match_pointer_name = re.compile(rb"\(\*(" + WORD + rb")\)\s*+(?=\()").match
_KEYWORD = (
    rb"(?:const|static|struct|enum|union|inline|extern|constexpr|virtual|explicit|typedef|typename)\s++"
)
_BUILTIN = rb"(?:void|char|short|int|long|float|double|unsigned|auto)\b\s*+"
# Keywords and at most one type, then marks and at most one qualifier, and the name `x`.
_match_simple = re.compile(
    rb"(?P<keywords>" + any_run(_KEYWORD, rb"[A-Z]++_[A-Z_]++\s++(?=\w[^(]*[\s*&]x)") + rb")"
    rb"(?:(?:" + _BUILTIN + rb")+|(?P<type>" + WORD + any_run(rb"::" + WORD, ANGLES) + rb")(?=[\s*&]))?"
    rb"[\s*&]*+(?P<qualifier>(?:"
    + WORD
    + rb"::)*)(?P<name>x)(?:\(\)(?:\s*+const)?(?:\s++override)?|(?:\[\])*)"
).fullmatch


def read_declarator(head: bytes, attribute_macros: frozenset[bytes]) -> Declarator | None:
    """What `head` declares, or None if it is no declaration. The answer is that of `parse_declarator`."""
    opening = head.find(b"(")
    if opening >= 0:
        if head[opening + 1 : opening + 2] == b"*" and (pointer := _match_pointer_name(head, opening)):
            before, opening, closer = head[: pointer.end(1)], pointer.end(), b"x)()"
        else:
            before, closer = head[:opening].rstrip(), b"x()"
        group = match_parens(head, opening)
        rest = head[group.end() :] if group else b"("
        if rest and match_suffix(rest):
            return parse_declarator(head, attribute_macros)
        after = closer + rest
    elif head[-1:] == b"]" and _is_only_indexes(head, index := max(head.find(b"["), 0)):
        before, after = head[:index].rstrip(), b"x" + b"[]" * head.count(b"[")
    else:
        before, after = head, b"x"
    prefix = before.rstrip(WORD_BYTES)
    word = before[len(prefix) :]
    if word in _RESERVED or word in attribute_macros or 48 <= word[0] <= 57:
        return parse_declarator(head, attribute_macros)
    name = word.decode(errors="replace")
    if len(word) == len(head):
        return Declarator("", 0, "", name, name, (), False, -1)

    shared, is_simple = _read_shared(prefix + after, attribute_macros)
    if shared is None or shared.offset != len(prefix) or not (is_simple or not is_macro_word(word)):
        return parse_declarator(head, attribute_macros)
    return Declarator(
        name,
        shared.offset,
        shared.qualifier,
        shared.type,
        shared.base_type,
        shared.specifiers,
        shared.is_function,
        opening,
        shared.arguments,
    )


@remembered
def _read_shared(head: bytes, attribute_macros: frozenset[bytes]) -> tuple[Declarator | None, bool]:
    """Reads a head whose name is `x`, and tells whether a macro-like name would read the same."""
    simple = _match_simple(head) if len(head) <= _LONGEST_SIMPLE_HEAD else None
    if simple:
        start = simple.start("type" if simple["type"] else "qualifier")
        words = [word[0] for word in find_words(head, start, simple.start("name"))]
        outside = words[:1] if b"<" in head else words
        if not (_RESERVED.isdisjoint(outside) and attribute_macros.isdisjoint(outside)):
            simple = None
    if simple is None or (simple["type"] and b"_" in simple["keywords"] and is_macro_word(simple["type"])):
        found = parse_declarator(head, attribute_macros)
        return (found if found and found.name == "x" else None), False

    start, end = simple.span("type") if simple["type"] else (0, 0)
    stand_in = _TYPE_STAND_IN.encode() if end else b""
    found = parse_declarator(
        head[:start] + stand_in + head[end : simple.start("qualifier")] + head[simple.start("name") :],
        attribute_macros,
    )
    if found is None or found.name != "x":
        return None, False
    written = tidy(head[start:end])
    return Declarator(
        "x",
        simple.start("name"),
        tidy(simple["qualifier"][:-2]),
        found.type.replace(_TYPE_STAND_IN, written),
        found.base_type.replace(_TYPE_STAND_IN, written),
        found.specifiers,
        found.is_function,
        -1,
    ), b"_" not in simple["keywords"]
