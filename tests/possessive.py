"""Prints each place that compiles a regex which Python before 3.11.5 would match wrongly.

It runs as a process of its own, because it must watch xref's modules as they are imported.
"""

import ast
import importlib
import re
import traceback
from pathlib import Path
from re import _compiler, _constants, _parser

PROJECT = Path(__file__).parent.parent
PACKAGES = ("xref", "indexer", "web")
ONE_CHARACTER = (_constants.LITERAL, _constants.NOT_LITERAL, _constants.ANY, _constants.IN)


def has_unsafe_repeat(parsed):
    if isinstance(parsed, tuple) and parsed and parsed[0] is _constants.POSSESSIVE_REPEAT:
        body = parsed[1][2]
        while len(body) == 1 and body[0][0] is _constants.SUBPATTERN:
            body = body[0][1][3]
        operation, argument = body[0]
        ends_in_failure = operation is _constants.BRANCH and repr(argument[1][-1]) == repr(NEVER)
        if len(body) > 1 or not (operation in ONE_CHARACTER or ends_in_failure):
            return True
    return isinstance(parsed, tuple | list | _parser.SubPattern) and any(map(has_unsafe_repeat, parsed))


NEVER = _parser.parse("(?!)")


def watch_imports(sources):
    compile_anew = _compiler.compile

    def compile_and_tell(pattern, flags=0):
        caller = next(one for one in traceback.extract_stack()[-2::-1] if "/re/" not in one.filename)
        if Path(caller.filename) in sources and has_unsafe_repeat(_parser.parse(pattern, flags)):
            print(f"{caller.filename}:{caller.lineno}")
        return compile_anew(pattern, flags)

    _compiler.compile = compile_and_tell
    importlib.import_module("xref.patterns").KEEPS_ITS_PLACE = False
    for path in sources:
        importlib.import_module(
            ".".join(path.relative_to(PROJECT).with_suffix("").parts).removesuffix(".__init__")
        )


def read_calls(path):
    """For the patterns that are compiled only when a function runs."""
    text = path.read_text()
    for call in ast.walk(ast.parse(text)) if re.search(r"\)[*+?]\+|\}\+", text) else ():
        if isinstance(call, ast.Call) and call.args and re.fullmatch(r"re\.\w+", ast.unparse(call.func)):
            pattern = call.args[0]
            if isinstance(pattern, ast.Constant) and has_unsafe_repeat(_parser.parse(pattern.value)):
                print(f"{path}:{call.lineno}")


if __name__ == "__main__":
    found = {path for package in PACKAGES for path in (PROJECT / package).rglob("*.py")}
    watch_imports(found)
    for source in found:
        read_calls(source)
