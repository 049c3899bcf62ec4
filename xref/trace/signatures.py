"""A function's name as tools print it: its scopes, template arguments and parameters."""

import re
from typing import NamedTuple

_ANONYMOUS = r"\(anonymous namespace\)|\{anonymous\}|<unnamed>|`anonymous[ -]namespace'|_GLOBAL__N_\w{0,200}"
_UNNAMED = "__unnamed__"
_DECORATION = re.compile(
    r"\[abi:\w{1,40}\]|^(?:(?:non-)?virtual thunk to|(?:public|protected|private):) |::h[0-9a-f]{16}$"
    r"| ?\[clone [\w.]{1,80}\]| \(\.[\w.]{1,80}\)|@@?\w[\w.]{0,40}$"
    r"|(?:\.(?:isra|part|constprop|cold|lto_priv|llvm|localalias|_omp_fn)(?:\.\d{1,30})?){1,6}$"
)
_OF_A_CLASS = re.compile(r"(?:vtable|VTT|typeinfo(?: name)?) for ")
_OPERATOR = (
    r"\boperator(?: ?(?:\(\)|\[\]|->\*?|<=>|<<=?(?![\w])|>>=?|&&|\|\||\+\+|--|[-+*/%^&|~!=<>,]=?)"
    r"| (?:new|delete)(?: ?\[\])?| [\w: *&]{1,200}+(?=\())"
)
_TOKEN = re.compile(rf"{_OPERATOR}|[~$]?\w++|::|->| < |<=|>=| << |\S")
_OPENERS = {"(": ")", "<": ">", "[": "]", "{": "}"}
_NOT_A_NAME = frozenset({"decltype", "__attribute__", "__declspec", "noexcept", "typeof", "__typeof__"})
_QUALIFIERS = frozenset({"const", "volatile", "&", "noexcept", "mutable", "__ptr64"})
_LAMBDA = re.compile(r"\$_\d+|_FUN|__invoke")


class Group(NamedTuple):
    """Brackets, and the parts between their commas."""

    opener: str
    parts: list[str]
    is_closed: bool


class Part(NamedTuple):
    name: str
    arguments: list[str] | None = None
    """Its template arguments, if they are shown whole."""


class Signature(NamedTuple):
    parts: tuple[Part, ...]
    """The scopes and then the name, without unnamed namespaces."""
    parameters: list[str] | None = None
    is_const: bool = False
    is_inner: bool = False
    """The code is that of a lambda or a local class inside this function."""
    is_class: bool = False
    is_alone: bool = True
    """No other words follow, as they would in a sentence."""

    @property
    def name(self) -> str:
        return self.parts[-1].name

    @property
    def scopes(self) -> list[str]:
        return [part.name for part in self.parts[:-1]]

    @property
    def qualified_name(self) -> str:
        return "::".join(part.name for part in self.parts)


def top_level(text: str) -> list[str | Group]:
    """The tokens outside all brackets, and each outermost pair of them as one. Cut text leaves one open."""
    items: list[str | Group] = []
    closers: list[str] = []
    parts: list[str] = []
    opener, start = "", 0
    for token in _TOKEN.finditer(text):
        word = token[0]
        if word in _OPENERS:
            if not closers:
                opener, parts, start = word, [], token.end()
            closers.append(_OPENERS[word])
        elif not closers:
            items.append(word)
        elif word == "," and len(closers) == 1:
            parts.append(text[start : token.start()].strip())
            start = token.end()
        elif word in ")>]}":
            while word != ">" and len(closers) > 1 and closers[-1] == ">":  # That `<` was a comparison.
                closers.pop()
            if closers[-1] == word and closers.pop() and not closers:
                last = text[start : token.start()].strip()
                items.append(Group(opener, [*parts, last] if parts or last else [], True))
    if closers:
        items.append(Group(opener, parts, False))
    return items


def read_signature(text: str) -> Signature | None:
    """None if the text holds no name."""
    text = _DECORATION.sub("", re.sub(_ANONYMOUS, _UNNAMED, text.partition(" [with ")[0]))
    of_a_class = _OF_A_CLASS.match(text)
    items = top_level(text[of_a_class.end() :] if of_a_class else text)
    chain: list[Part] = []
    signature = None
    for at, item in enumerate(items):
        before = items[at - 1] if at else None
        if isinstance(item, str):
            if before == "::" and (item == "'" or _LAMBDA.fullmatch(item)):
                signature = Signature(tuple(chain), is_inner=True)
                break
            if _is_name(item):
                if before not in ("::", "."):
                    chain = []
                chain.append(Part(_spelled(item)))
        elif before == "::":
            signature = Signature(tuple(chain), is_inner=True)
            break
        elif item.opener == "<" and chain:
            chain[-1] = Part(chain[-1].name, item.parts if item.is_closed else None)
        elif item.opener == "(" and chain and chain[-1].name not in _NOT_A_NAME:
            signature = _with_parameters(chain, item, items[at + 1 :])
            break
    signature = signature or Signature(tuple(chain), is_class=bool(of_a_class))
    parts = tuple(part for part in signature.parts if part.name != _UNNAMED)
    if not parts:
        return None
    return signature._replace(parts=parts)


def _with_parameters(chain: list[Part], parameters: Group, rest: list[str | Group]) -> Signature:
    qualifiers = []
    for item in rest:
        if not isinstance(item, str) or item not in _QUALIFIERS:
            break
        qualifiers.append(item)
    after = rest[len(qualifiers) : len(qualifiers) + 1]
    return Signature(
        tuple(chain),
        ([] if parameters.parts == ["void"] else parameters.parts) if parameters.is_closed else None,
        is_const="const" in qualifiers,
        is_inner=after == ["::"],
        is_alone=after in ([], ["::"]),
    )


def _is_name(token: str) -> bool:
    return token[0].isalpha() or token[0] == "_" or (token[0] == "~" and len(token) > 1)


def _spelled(name: str) -> str:
    """An operator's name as the index spells it."""
    if not name.startswith("operator "):
        return name
    return name.replace(" [", "[").strip() if name[9].isalpha() or name[9] == "_" else name.replace(" ", "")
