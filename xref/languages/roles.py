"""What code does with a name at one place, told from the tokens around it.

Search and references share this, so that `write:err` and the role of a reference cannot disagree. It cannot
tell a declaration from a use: ask the file's facts first.
"""

import re
from typing import Literal

from xref.languages import brackets
from xref.languages.brackets import skip_space, skip_space_back, word_before, word_start
from xref.languages.launches import is_launched
from xref.languages.rules.shipped import storing_calls

Role = Literal["call", "write", "address", "launch", "use"]

_ASSIGNMENT = re.compile(rb"(?:[-+*/%&|^:]|<<|>>|\*\*|//|\?\?|\|\||&&)?=(?![=>~])")
_STEPS = (b"++", b"--")
_ACCESSORS = (b"->", b"::", b".")
_STARTS_EXPRESSION = frozenset(b"return co_return co_yield else do case throw in match yield".split())
_CONTROL = frozenset(b"if while for switch".split())
_CAST = re.compile(rb"\([\w\s:<>,]+\*[\s*]*\)|\(\s*(?:(?:unsigned|long|int|char|\w+_t|[us]\d+)\b\s*)+\)")
_CAST_OR_OPERAND = re.compile(rb"\([\w\s:]+\)")
_PYTHON_ANNOTATED = re.compile(rb":[^=\n]+=(?!=)")
_PYTHON_TARGETS = re.compile(rb"(?:,[ \t]*\*?[\w.]+)+,?[ \t]*=(?!=)")
_PYTHON_TARGETS_BEFORE = re.compile(rb"[ \t]*(?:\*?[\w.]+,[ \t]*)*")
_LINE_END = re.compile(rb"[ \t]*\n")
CALL_INSTRUCTIONS = frozenset(
    b"call callq calll bl blx jal tail jsr bsr jbsr rcall call0 call4 call8".split()
)
BRANCH_INSTRUCTIONS = CALL_INSTRUCTIONS | {b"jmp", b"jmpq", b"b", b"j", b"bra"}
"""A jump to another function is a call that does not return."""
_ENDED_BY_LINES = ("python", "go", "fortran", "kotlin", "ruby", "scala", "swift")
_LONGEST_PATH = 32
_NEARBY = 400


def role_at(masked: bytes, start: int, end: int, language: str = "") -> Role:
    """The role of the name between two offsets. `language` matters only where it is not C-like."""
    language = "python" if language in ("cython", "starlark") else language
    if language == "asm":
        return "call" if word_before(masked, start).lower() in BRANCH_INSTRUCTIONS else "use"
    if language == "kconfig":
        return "use"
    if _LINE_END.match(masked, end) and brackets.in_directive(masked, start):
        # The next line is no part of the directive, whatever it starts with.
        line = max(start - _NEARBY, 0)
        masked, start, end = masked[line:end], start - line, end - line
    if is_launched(masked, start, end):
        return "launch"
    if _is_called(masked, start, end, language) or (language == "objc" and _is_selector(masked, start, end)):
        return "call"

    after = _after_subscripts(masked, end)
    if masked.startswith(_ACCESSORS, after) and not masked.startswith(b"...", after):
        return "use"
    first = path_start(masked, start)
    if language == "python":
        return "write" if _python_assigns(masked, first, end) else "use"
    before = skip_space_back(masked, first)
    if masked.startswith(_STEPS, after) or _is_stepped(masked, before):
        return "write"
    if _ASSIGNMENT.match(masked, after):
        return "use" if _is_dereferenced(masked, before) else "write"
    address = _address_operator(masked, before, after)
    if _is_stored_by_call(masked, before if address is None else address, after):
        return "write"
    return "use" if address is None else "address"


def _is_called(masked: bytes, start: int, end: int, language: str) -> bool:
    after = skip_space(masked, end)
    if language in _ENDED_BY_LINES and b"\n" in masked[end:after]:
        return False
    if masked.startswith((b"!(", b"![", b"!{"), end):
        return True
    if masked.startswith(b"::<", after):
        after += 2
    if masked.startswith(b"<", after) and language != "python":
        closed = brackets.after_template_arguments(masked, after)
        if closed is None:
            return False
        # `a < b, c > (d)` is spaced on both sides; a template's arguments hardly ever are.
        spaced = masked[after - 1 : after + 2] == b" < " and masked[closed : closed + 1] == b" "
        return not spaced and masked.startswith(b"(", skip_space(masked, closed))
    if masked.startswith(b")(", after):
        return masked.endswith(b"(*", 0, path_start(masked, start))
    # In `[=] DEVICE_LAMBDA (int i) {...}` the brackets are the lambda's.
    return masked.startswith(b"(", after) and not _follows_captures(masked, start, end)


def _is_selector(masked: bytes, start: int, end: int) -> bool:
    """As in `[box scale:2]` or `[box reset]`."""
    after, before = skip_space(masked, end), skip_space_back(masked, start)
    is_closed = masked.startswith((b"]", b":"), after) and not masked.startswith(b"::", after)
    return (
        is_closed
        and before < start
        and not masked.endswith(b"*", 0, before)
        and _ends_operand(masked, before)
    )


def _follows_captures(masked: bytes, start: int, end: int) -> bool:
    if not (masked[start:end].isupper() or masked.startswith(b"__", start)):
        return False
    before = skip_space_back(masked, start)
    follows_bracket = masked.endswith(b"]", 0, before) and not masked.endswith(b"]]", 0, before)
    return follows_bracket and b"\n" not in masked[before:start]


def _after_subscripts(masked: bytes, end: int) -> int:
    after = skip_space(masked, end)
    while masked.startswith(b"[", after) and (closed := brackets.after_brackets(masked, after)):
        after = skip_space(masked, closed)
    return after


def path_start(masked: bytes, start: int) -> int:
    """Where the `a.b[i]->c` starts whose last name starts at `start`."""
    for _ in range(_LONGEST_PATH):
        before = skip_space_back(masked, start)
        accessor = next((token for token in _ACCESSORS if masked.endswith(token, 0, before)), None)
        if accessor is None:
            break
        start = before - len(accessor)
        at = skip_space_back(masked, start)
        while masked.endswith((b")", b"]"), 0, at) and (opened := brackets.before_brackets(masked, at)):
            start = at = opened
            if masked[opened] == ord("(") and word_start(masked, opened) == opened:
                break
        if masked.endswith(b">", 0, at) and accessor == b"::":
            at = brackets.before_template_arguments(masked, at) or at
        if word_start(masked, at) < at:
            start = word_start(masked, at)
    return start


def _is_stepped(masked: bytes, before: int) -> bool:
    return masked.endswith(_STEPS, 0, before) and not masked.endswith((b"+++", b"---"), 0, before)


def _is_dereferenced(masked: bytes, before: int) -> bool:
    """`*p = 1` writes what `p` points to, and only reads `p`."""
    if not masked.endswith(b"*", 0, before):
        return False
    while masked.endswith(b"*", 0, before):
        before = skip_space_back(masked, before - 1)
    return masked.endswith(b")", 0, before) or not _ends_operand(masked, before)


def _address_operator(masked: bytes, before: int, after: int) -> int | None:
    """If a unary `&` ends at `before`, where the token before it ends."""
    if word_before(masked, before) == b"mut":
        before = skip_space_back(masked, before - len(b"mut"))
    elif masked.endswith(b"&(", 0, before) and masked.startswith(b")", after):
        if masked.startswith(_ACCESSORS, after + 1):
            return None
        before -= 1
    if not masked.endswith(b"&", 0, before) or masked.endswith(b"&&", 0, before):
        return None
    previous = skip_space_back(masked, before - 1)
    if masked.endswith(b")", 0, previous):
        hugs_operand = not masked[before : before + 1].isspace()
        return previous if _is_cast_or_condition(masked, previous, hugs_operand) else None
    is_capture = masked.endswith(b"[", 0, previous) or (
        masked.endswith(b",", 0, previous) and masked.startswith(b"]", after)
    )
    return None if is_capture or _ends_operand(masked, previous) else previous


def _ends_operand(masked: bytes, end: int) -> bool:
    """Whether a value or a type ends here, so that a `&` or `*` after it is not unary."""
    if word := word_before(masked, end):
        ends_directive = masked[end : end + 1] == b"\n" and brackets.in_directive(masked, end)
        return word not in _STARTS_EXPRESSION and not ends_directive
    if masked.endswith(b">", 0, end):
        return not masked.endswith((b" >", b"=>"), 0, end)
    return masked.endswith((b")", b"]", b'"', b"'", b"*", *_STEPS), 0, end)


def _is_cast_or_condition(masked: bytes, end: int, hugs_operand: bool) -> bool:
    opening = brackets.before_brackets(masked, end)
    if opening is None:
        return False
    word = word_before(masked, opening)
    if word and word not in _STARTS_EXPRESSION:
        return word in _CONTROL
    if _CAST.fullmatch(masked, opening, end):
        return True
    return hugs_operand and _CAST_OR_OPERAND.fullmatch(masked, opening, end) is not None


def _is_stored_by_call(masked: bytes, before: int, after: int) -> bool:
    """Whether the expression is the whole first argument of something like `WRITE_ONCE`."""
    if not masked.endswith(b"(", 0, before) or not masked.startswith((b",", b")"), after):
        return False
    return word_before(masked, before - 1).decode(errors="replace") in storing_calls()


def _python_assigns(masked: bytes, first: int, end: int) -> bool:
    """Unlike in C, `f(a=1)` assigns nothing, and `a, b = c` and `a: int = 1` do."""
    after = _after_subscripts(masked, end)
    if masked.startswith(b":=", after):
        return True
    line = masked.rfind(b"\n", max(first - brackets.REACH, 0), first) + 1
    if masked.endswith((b"(", b","), 0, skip_space_back(masked, line)):
        return False
    starts_statement = _PYTHON_TARGETS_BEFORE.fullmatch(masked, line, first) is not None
    if _ASSIGNMENT.match(masked, after):
        previous = skip_space_back(masked, first)
        is_annotation = masked.endswith((b":", b"|"), 0, previous) and previous > line
        return starts_statement or not (is_annotation or masked.endswith((b"(", b","), 0, previous))
    if not starts_statement:
        return False
    return bool(_PYTHON_TARGETS.match(masked, after) or _PYTHON_ANNOTATED.match(masked, after))
