"""Names and operators as they are written in a line of text."""

import re

_SYMBOL = r"<=>|->\*?|<<=?|>>=?|\+\+|--|&&|\|\||[-+*/%^&|!=<>]=?|[~,]"
_DECLARED = rf'operator\s*(?:\(\s*\)|\[\s*\]|""\s*\w+|(?:new|delete)\b(?:\s*\[\s*\])?|{_SYMBOL})'
# Digits stand apart, so that a literal's suffix is a token.
_TOKEN = re.compile(rf"{_DECLARED}|[^\W\d]\w*|{_SYMBOL}|[(\[{{]")
_DESTRUCTOR_OR_NUMBER = re.compile(r"~\w+(?=\s*\(\s*(?:void\s*)?\))|\d\w*")
_SUFFIX = re.compile(r"_\w*")
_ARGUMENTS = re.compile(r"(?<!\boperator)(?<!\boperator<)<[^<>]*>")


def token_end(line: str, start: int) -> int:
    """Where the token that starts at an index ends."""
    found = _DESTRUCTOR_OR_NUMBER.match(line, start) or _TOKEN.match(line, start)
    return found.end() if found else start


def without_arguments(name: str) -> str:
    """`Op::run` for `Op<T, 1>::run`."""
    while (shorter := _ARGUMENTS.sub("", name)) != name:
        name = shorter
    return name


def token_around(line: str, index: int) -> tuple[int, int] | None:
    """The bounds of the operator, keyword or literal's suffix that holds an index."""
    for token in _TOKEN.finditer(line):
        start, end = token.span()
        if end > index:
            is_number = line[start - 1 : start].isdigit()  # In `0xff_KiB`, the token starts at the `x`.
            suffix = _SUFFIX.search(line, start, end) if is_number else None
            start = suffix.start() if suffix else start
            return (start, end) if start <= index else None
    return None
