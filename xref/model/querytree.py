"""The query tree. It says what is asked, and nothing about how an index answers it."""

from collections.abc import Iterator

from msgspec import Struct

SYMBOL_ROLES = ("def", "ref", "call", "write", "launch")
FILE_FILTERS = ("path", "lang", "project", "rev", "sha256")
HIT_FILTERS = ("kind", "in", "scope", "only", "define", "undefine")
OPERATORS = ("NOT", "AND", "OR")

MAX_LENGTH = 2000
MAX_TERMS = 100
MAX_DEPTH = 20


class Text(Struct, frozen=True):
    """A word, pasted code or a phrase. Ends that are word characters stand at word boundaries,
    and any run of white space matches any other."""

    text: str


class Wildcard(Struct, frozen=True):
    """A whole word, where `*` stands for any run of word characters and `?` for one."""

    pattern: str


class Regex(Struct, frozen=True):
    """RE2 over the raw text. With `whole_word` it must match one word from end to end."""

    pattern: str
    whole_word: bool = False


class Fuzzy(Struct, frozen=True):
    """The words that lie within `distance` edits (0 to 2) of this one."""

    word: str
    distance: int = 2


class Near(Struct, frozen=True):
    """All of these words, in any order, with at most `distance` other words among them."""

    words: tuple[str, ...]
    distance: int


class NameInRole(Struct, frozen=True):
    """A name in one of SYMBOL_ROLES. It may be qualified and hold `*` and `?`, or be a regex of it."""

    role: str
    name: str
    is_regex: bool = False


class Message(Struct, frozen=True):
    """A line of output, to be traced to the string literals that printed it."""

    text: str


class InHistory(Struct, frozen=True):
    """The files touched by commits whose message holds this word, prefix (`fix*`) or phrase."""

    text: str


class FileFilter(Struct, frozen=True):
    """One of FILE_FILTERS. Only `path` takes a regex."""

    name: str
    value: str
    is_regex: bool = False


class HitFilter(Struct, frozen=True):
    """One of HIT_FILTERS. It applies to the terms of the `And` that it stands in."""

    name: str
    value: str


class Case(Struct, frozen=True):
    """Whether case counts. It holds for the whole query, wherever it stands."""

    sensitive: bool


class And(Struct, frozen=True):
    parts: tuple["Node", ...]


class Or(Struct, frozen=True):
    parts: tuple["Node", ...]


class Not(Struct, frozen=True):
    part: "Node"


Term = Text | Wildcard | Regex | Fuzzy | Near | NameInRole | Message
Node = Term | InHistory | FileFilter | HitFilter | Case | And | Or | Not


def leaves(node: Node, *, negated_too: bool = True) -> Iterator[Node]:
    """The terms and filters of a tree, from left to right."""
    if isinstance(node, And | Or):
        for part in node.parts:
            yield from leaves(part, negated_too=negated_too)
    elif not isinstance(node, Not):
        yield node
    elif negated_too:
        yield from leaves(node.part)


def is_revision(node: Node) -> bool:
    return isinstance(node, FileFilter) and node.name == "rev"


def is_about_revisions(node: Node) -> bool:
    return any(map(is_revision, leaves(node)))


def conjuncts(node: Node) -> tuple[Node, ...]:
    """The parts that must all hold."""
    return node.parts if isinstance(node, And) else (node,)


def replaced(node: Node, old: Node, new: Node) -> Node:
    if node == old:
        return new
    if isinstance(node, And | Or):
        return type(node)(tuple(replaced(part, old, new) for part in node.parts))
    return Not(replaced(node.part, old, new)) if isinstance(node, Not) else node


def to_text(node: Node, joiner: str = " AND ") -> str:
    """The query that parses to this tree. Every operator is spelled out, and pasted code is quoted."""
    match node:
        case And(parts):
            # After a word, a bare NOT could be read as a part of a sentence.
            joiners = [
                " AND " if isinstance(part, Not) and isinstance(part.part, Text) else joiner for part in parts
            ]
            operands = [_operand(part, (And, Or), joiner) for part in parts]
            return "".join(map(str.__add__, ["", *joiners[1:]], operands))
        case Or(parts):
            return " OR ".join(_operand(part, (Or,), joiner) for part in parts)
        case Not(part):
            return f"NOT {_operand(part, (And, Or), joiner)}"
        case Text(text):
            return text if _is_word(text) and text not in OPERATORS else quoted(text)
        case Wildcard(pattern):
            return pattern if is_bare_wildcard(pattern) else f"word:{filter_value(pattern)}"
        case Regex(pattern, whole_word):
            return f"word:{_slashed(pattern)}" if whole_word else _slashed(pattern)
        case Fuzzy(word, distance):
            return f"fuzzy:{filter_value(f'{word}~{distance}')}"
        case Near(words, distance):
            return f"near:{quoted(' '.join(words) + f'~{distance}')}"
        case NameInRole(name, value, is_regex) | FileFilter(name, value, is_regex):
            return f"{name}:{_slashed(value) if is_regex else filter_value(value)}"
        case HitFilter(name, value):
            return f"{name}:{filter_value(value)}"
        case Message(text):
            return f"msg:{quoted(text)}"
        case InHistory(text):
            return f"hist:{filter_value(text)}"
        case Case(sensitive):
            return "case:yes" if sensitive else "case:no"


def is_bare_wildcard(term: str) -> bool:
    """Whether a term is read as a wildcard when it is typed as it stands."""
    return "*" in term and _is_word(term.replace("*", "")) and not term.startswith("operator*")


def quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def filter_value(value: str) -> str:
    """A value as it is written after a filter's colon."""
    is_plain = value[:1] not in "/:" and not any(char.isspace() or char in "\"'()[]|{^$\\" for char in value)
    return value if is_plain else quoted(value)


def _is_word(text: str) -> bool:
    return text.replace("_", "a").isalnum()


def _operand(node: Node, bracketed: tuple[type, ...], joiner: str) -> str:
    return f"({to_text(node)})" if isinstance(node, bracketed) else to_text(node, joiner)


def _slashed(pattern: str) -> str:
    spelled, escaped = [], False
    for char in pattern:
        spelled.append("\\/" if char == "/" and not escaped else char)
        escaped = char == "\\" and not escaped
    body = "".join(spelled)
    return f"/[ ]{body[1:]}/" if body.startswith(" ") else f"/{body}/"
