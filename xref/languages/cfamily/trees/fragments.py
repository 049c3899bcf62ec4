"""Trees of the types and values that items hold. The index keeps their text, which is far smaller, and a
process parses each distinct text once."""

import functools
import re

from xref.languages.cfamily.items.shapes import PARENS
from xref.languages.cfamily.keywords import word_set
from xref.languages.cfamily.trees import nodes
from xref.languages.cfamily.trees.builder import builtin_name
from xref.languages.cfamily.trees.nodes import LocalScope, Name, Node, Word
from xref.languages.cfamily.trees.parsing import Reading

_REMEMBERED = 40_000
LONGEST = 8000
BUILTIN_WORDS = word_set("void bool char short int long float double signed unsigned wchar_t _Bool")

_match_simple = re.compile(r"(const )?(struct |union |enum |class )?((?!\d)\w+(?:::\w+)*)\Z").match
_match_marks = re.compile(r"(?s)(.*?[^*&\]])((?:[*&]|\[\])+)\Z").match
_match_function = re.compile(r"(?s)(.+)\(([*&]+)\)((?:[*&]|\[\])*)\Z").match
_BRACKETED_OR_CLOSER = re.compile(rb"(" + PARENS + rb")|>(?=>)")
_split_at_angles = re.compile(r"([<>,])").split
_VALUE_WORDS = frozenset({"true", "false", "nullptr", "NULL", "this"})


@functools.lru_cache(_REMEMBERED)
def type_tree(text: str) -> Node:
    """The tree of a type, or of anything else that may be a template's argument."""
    if text.endswith("..."):
        return nodes.PackExpansion(type_tree(text[:-3]))
    if function := _match_function(text):
        return nodes.Derived(nodes.Signature(type_tree(function[1])), pointers=1 + function[3].count("["))
    if marked := _match_marks(text):
        marks = marked[2]
        pointers = marks.count("*") + marks.count("[")
        return nodes.Derived(type_tree(marked[1]), False, pointers, "&" * marks.count("&"), "[" in marks)
    return simple_tree(text) or parsed_tree(text)


def simple_tree(text: str) -> Node | None:
    """Most types are one name, and need no grammar. A test holds this to what `parsed_tree` gives."""
    simple = _match_simple(text)
    if simple is None or simple[3] in _VALUE_WORDS:
        return None
    node: Node
    if simple[3] in BUILTIN_WORDS:
        node = nodes.Builtin(builtin_name([simple[3]]) if "signed" in simple[3] else simple[3])
    elif simple[3] == "auto":
        node = nodes.Auto()
    else:
        node = name = Name([], None, 0, tagged=bool(simple[2]))
        name.words = [Word(word, 0, parent=name) for word in simple[3].split("::")]
    return nodes.Derived(node, const=True) if simple[1] else node


def parsed_tree(text: str) -> Node:
    found = arguments_tree(f"<{text} >")
    return found[0] if len(found) == 1 else value_tree(text)


@functools.lru_cache(_REMEMBERED)
def arguments_tree(pattern: str) -> list[Node]:
    """The trees of template arguments, given with their angle brackets."""
    code = _with_typename(pattern).replace("::template ", "::").encode()
    # The grammar may take `>>` for a shift, which among arguments can only stand in brackets.
    code = b"T" + _BRACKETED_OR_CLOSER.sub(lambda match: match[1] or b"> ", code) + b" v;"
    if len(code) > LONGEST:
        return [nodes.PackExpansion(nodes.Unread())]
    reading = Reading(code, 0, len(code), None, is_c=False, site=0)
    reading.statements(0, len(code), reading.tree.root)
    word = reading.tree.words.get(0)
    return (
        word.arguments if word and word.arguments is not None else [nodes.PackExpansion(nodes.Unread())] * 2
    )


def _with_typename(pattern: str) -> str:
    """Puts back the `typename` that items lose before an argument `A<T>::template B<U>`. Without it, the
    grammar may take the angle brackets for comparisons."""
    if "::template " not in pattern or "(" in pattern:
        return pattern
    parts = _split_at_angles(pattern)
    starts: list[int] = []  # Of the argument that is being read, at each depth.
    for number, part in enumerate(parts):
        if part in (",", ">") and starts:
            start = starts.pop()
            is_bare = not parts[start].lstrip().startswith(("typename ", "const "))
            if (
                is_bare
                and parts[number - 2 : number] == [">", ""]
                and _ends_in_template(parts, start, number)
            ):
                parts[start] = "typename " + parts[start]
        if part in (",", "<"):
            starts.append(number + 1)
    return "".join(parts)


def _ends_in_template(parts: list[str], start: int, end: int) -> bool:
    depth = 0
    for number in range(end - 1, start, -1):
        depth += (parts[number] == ">") - (parts[number] == "<")
        if parts[number] == "<" and not depth:
            return "::template " in parts[number - 1]
    return False


@functools.lru_cache(_REMEMBERED)
def value_tree(text: str) -> Node:
    return simple_tree(text) or tree_in(text.encode(), None, 0, is_c=False)


def tree_in(code: bytes, scope: LocalScope | None, site: int, is_c: bool) -> Node:
    """The tree of an expression or type that stands at the offset `site`, as a macro's expansion does."""
    if not code.strip() or len(code) > LONGEST:
        return nodes.Unread()
    reading = Reading(code, 0, len(code), scope, is_c, site)
    return reading.value(0, len(code), reading.tree.root)
