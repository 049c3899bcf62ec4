"""What a term means in each of OpenGrok's six fields, as a node of xref's query tree."""

import functools
import re
from collections.abc import Iterable, Mapping
from typing import NoReturn

from web.opengrok import lucene
from web.opengrok.lucene import Term, all_of, any_of
from web.opengrok.projects import Projects
from xref.errors import BadInput
from xref.facade.queries import check_regex
from xref.model.languages import named
from xref.model.querytree import (
    And,
    FileFilter,
    Fuzzy,
    HitFilter,
    InHistory,
    NameInRole,
    Near,
    Node,
    Or,
    Regex,
    Text,
    Wildcard,
)
from xref.text import word_pattern

EVERY_FILE = FileFilter("path", ".", is_regex=True)
SORT_ORDERS = {"relevancy": "relevance", "lastmodtime": "modified", "fullpath": "path"}
SPELLINGS = {**{name: name for name in lucene.FIELDS}, **lucene.FIELD_ALIASES, "q": "full"}

_MAX_EDITS = 2
_PLAIN_PHRASE = re.compile(r"\w+(?:(?:\s+|::|\.)\w+)*")
_NAME = re.compile(r"(?:[\w$*?]+(?:::|\.))*(?:operator\W.*|~?[\w$*?]+)")
# Outside a character class, these are operators in Lucene's regular expressions and text in RE2's.
_LUCENE_REGEX_OPERATOR = re.compile(r'\\.|\[(?:\\.|[^\]\\])*\]|([~&@#<"])')
_TOKEN_START, _TOKEN_END = "(?:^|[/. ])", "(?:[/. ]|$)"

# Analysers that stand for several of xref's languages, then those that xref knows by extension alone.
_TYPE_LANGUAGES = {"cxx": "cpp cuda hip", "typescript": "typescript tsx", "xml": "xml html"}
_TYPE_EXTENSIONS = {
    "ada": "adb ads",
    "clojure": "clj cljs cljx",
    "cobol": "cbl cob cpy",
    "eiffel": "e",
    "erlang": "erl hrl escript",
    "haskell": "hs hsc",
    "hcl": "hcl",
    "lisp": "lisp lsp el scm",
    "mandoc": "1 2 3 4 5 6 7 8 9",
    "ocaml": "ml mli",
    "pascal": "pas",
    "plsql": "pls plb pld pks pkb pck",
    "r": "r",
    "terraform": "tf tfvars",
    "troff": "1 2 3 4 5 6 7 8 9 man ms",
    "uuencode": "uu",
    "vb": "vb cls bas ctl frm vbs",
    "verilog": "v vh sv svh",
    "yang": "yang",
}
_BINARY_TYPES = frozenset({"bzip2", "elf", "file", "gzip", "jar", "javaclass", "tar", "zip"})


def filled_boxes(arguments: Iterable[tuple[str, str]]) -> dict[str, str]:
    """The search fields among a request's arguments, by their names on the web form."""
    boxes: dict[str, str] = {}
    for name, value in arguments:
        if name in SPELLINGS and value.strip():
            boxes.setdefault(SPELLINGS[name], value.strip())
    return boxes


def translate(boxes: Mapping[str, str], projects: Projects) -> Node:
    """The query that all the boxes make together."""
    meaning = functools.partial(_meaning, projects)
    return all_of([lucene.parse(box, boxes[box], meaning) for box in lucene.FIELDS if box in boxes])


def _meaning(projects: Projects, term: Term) -> Node:
    if not term.text.strip():
        raise BadInput(f"{term.field} has an empty term; remove it")
    if term.form == "word" and not term.raw.strip("*") and term.field not in ("defs", "refs"):
        return EVERY_FILE
    if term.field == "full":
        return _full(term)
    if term.tilde is not None:
        _refuse(term, "proximity (~)" if term.form == "phrase" else "fuzzy search (~)", "it works in full")
    if term.field == "path":
        return _path(term, projects)
    if term.field in ("defs", "refs"):
        return _symbol(term)
    if term.form == "regex":
        _refuse(term, "a /regex/", "use words")
    return _history(term) if term.field == "hist" else _type(term)


def _refuse(term: Term, feature: str, mend: str) -> NoReturn:
    raise BadInput(f"{feature} is not supported in {term.field} (`{term.raw[:60]}`); {mend}")


def _full(term: Term) -> Node:
    text = term.text.strip()
    if term.tilde is not None and (term.form == "regex" or term.has_wildcard):
        _refuse(term, "fuzzy search (~) on a pattern", "drop one of the two")
    if term.form == "regex":
        return Regex(_regex(term), whole_word=True)
    if term.has_wildcard:
        return Wildcard(_word_pattern(term))
    words = word_pattern().findall(text)
    if term.tilde and term.form == "phrase" and len(words) > 1:
        return Near(tuple(words), int(term.tilde))
    if term.tilde and term.form == "word":
        if words != [text]:
            _refuse(term, "fuzzy search (~) on more than a word", "give one word")
        # Below 1, the number is the share of the word that has to agree.
        edits = term.tilde if term.tilde >= 1 else (1 - term.tilde) * len(text)
        return Fuzzy(text, min(int(edits), _MAX_EDITS))
    return _token_sequence(text)


def _token_sequence(text: str) -> Node:
    """To OpenGrok each punctuation mark is a token, so `x = 0` also finds `x=0`."""
    tokens = re.findall(r"\w+|\S", text)
    if len(tokens) == 1 or _PLAIN_PHRASE.fullmatch(text):
        return Text(text)
    return Regex(f"(?s){_sequence_pattern(tokens)}")


def _sequence_pattern(tokens: list[str]) -> str:
    pattern = re.escape(tokens[0])
    for before, token in zip(tokens, tokens[1:], strict=False):
        pattern += (r"\s+" if re.fullmatch(r"\w\w", before[-1] + token[0]) else r"\s*") + re.escape(token)
    start, end = (r"\b" if re.match(r"\w", char, re.ASCII) else "" for char in (tokens[0][0], tokens[-1][-1]))
    return start + pattern + end


def _word_pattern(term: Term) -> str:
    if not re.fullmatch(r"[\w*?]+", term.raw):
        _refuse(term, "a wildcard across punctuation", "use it within one word, or write \\* for the sign")
    return term.raw


def _regex(term: Term) -> str:

    for found in _LUCENE_REGEX_OPERATOR.finditer(term.raw):
        if found[1]:
            _refuse(term, f"Lucene's regex operator {found[1]}", f"write \\{found[1]} for the character")
    check_regex(term.raw)
    return term.raw


def _symbol(term: Term) -> Node:
    role = term.field.removesuffix("s")
    if term.form == "regex":
        return NameInRole(role, _regex(term), is_regex=True)
    text = term.text
    if not term.has_wildcard and "operator" not in text:
        text = text.replace("*", " ").replace("?", " ")
    names = _NAME.findall(text)
    if not names:
        raise BadInput(f"{term.field} takes a name, and `{term.raw[:60]}` holds none; search for it in full")
    if term.form == "phrase" and role == "ref" and len(names) > 1:
        return _phrase_of_symbols(term.text)
    return all_of([NameInRole(role, name) for name in names])


def _phrase_of_symbols(text: str) -> Node:
    """In code, and in that case. Names alone follow one another whatever signs stand between them."""
    tokens = re.findall(r"\w+|\S", text)
    are_names = all(re.match(r"\w", token) for token in tokens)
    pattern = r"\b" + r"\W+".join(tokens) + r"\b" if are_names else _sequence_pattern(tokens)
    # As a choice of one it stays a group, so that the filter leaves the other boxes' terms alone.
    return Or((And((Regex(f"(?s-i){pattern}"), HitFilter("in", "code"))),))


def _history(term: Term) -> Node:
    return InHistory(_word_pattern(term) if term.has_wildcard else term.text.strip())


def _type(term: Term) -> Node:
    name = term.text.lower()
    if name in _TYPE_LANGUAGES:
        return any_of([FileFilter("lang", language) for language in _TYPE_LANGUAGES[name].split()])
    if name in _TYPE_EXTENSIONS:
        return FileFilter("path", rf"\.(?:{_TYPE_EXTENSIONS[name].replace(' ', '|')})$", is_regex=True)
    if name == "c":  # OpenGrok takes every .h file for C; xref looks inside.
        return any_of([FileFilter("lang", "c"), FileFilter("path", "*.h")])
    if language := named(name):
        return FileFilter("lang", language.name)
    mend = "xref indexes no binary files" if name in _BINARY_TYPES else "use a type such as cxx, c or python"
    raise BadInput(f"the type `{name[:40]}` is not supported; {mend}")


def _path(term: Term, projects: Projects) -> Node:
    """A path's tokens lie between slashes, dots and blanks. Only quotes keep them in order."""
    if term.form == "regex":
        return _path_filter(f"{_TOKEN_START}(?:{_regex(term)}){_TOKEN_END}")
    if term.form == "phrase":
        return _path_phrase(term.text, projects)
    pieces = [p for p in re.split(r"\\?[/ ]", term.raw) if p and p.lower() != projects.root_name.lower()]
    return all_of([_path_filter(_whole_tokens(p, _glob(p))) for p in pieces]) if pieces else EVERY_FILE


def _path_phrase(text: str, projects: Projects) -> Node:
    first, _, rest = text.strip("/").partition("/")
    choices = []
    if first in projects.names and (projects.root_name or text.startswith("/")):
        # "/project/folder/" is how OpenGrok searches the current directory.
        folder = rest if projects.root_name else text.strip("/")
        if not folder:
            return EVERY_FILE
        choices.append(f"^{_literal_pattern(folder)}{'/' if text.endswith('/') else _TOKEN_END}")
    tokens = re.findall(r"[^/. ]+|\.", text)
    if tokens and not (choices and text.startswith("/")):
        pattern = _literal_pattern(tokens[0])
        for before, token in zip(tokens, tokens[1:], strict=False):
            pattern += ("[/ ]?" if "." in (before, token) else "[/ ]") + _literal_pattern(token)
        choices.append(_whole_tokens("".join(tokens), pattern))
    return _path_filter("|".join(choices)) if choices else EVERY_FILE


def _glob(raw: str) -> str:
    signs = {"*": "[^/]*", "?": "[^/]"}
    parts = re.findall(r"[*?]|(?:\\.|[^*?\\])+", raw, re.DOTALL)
    return "".join(signs.get(part) or _literal_pattern(lucene.unescape(part)) for part in parts)


def _whole_tokens(text: str, pattern: str) -> str:
    start = "" if text.startswith(".") else _TOKEN_START
    return start + pattern + ("" if text.endswith(".") else _TOKEN_END)


def _literal_pattern(text: str) -> str:
    """Escapes less than `re.escape`, because the results page shows the pattern."""
    return re.sub(r"[\\.+*?()|\[\]{}^$]", r"\\\g<0>", text)


def _path_filter(pattern: str) -> Node:
    return FileFilter("path", pattern, is_regex=True)
