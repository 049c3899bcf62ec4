"""Runs the small inputs of cases.txt through the `xref` command.

=== title                   starts a case
--- a.cpp                   starts one of its files
>>> arguments => places     a command, and what it must print

a.cpp:3         the output lists this line; `def` lists it first
!a.cpp:3        it does not list it
?a.cpp:3        it may list it, but only as possible

An argument @a.cpp:3:text stands for the place where the text starts on that line.
"""

import re
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

from tests.support import make_index, new_location
from xref.cli import main

COMMAND = re.compile(r"(?m)^>>> (.*) => (.*)\n")


def sections(marker, text):
    return [part.split("\n", 1) for part in re.split(rf"(?m)^{marker} ", text)[1:]]


CASES = sections("===", Path(__file__).with_name("cases.txt").read_text())


def argument(word, files):
    if not word.startswith("@"):
        return word
    path, line, text = word[1:].split(":", 2)
    return f"{path}:{line}:{files[path].splitlines()[int(line) - 1].index(text) + 1}"


def fits(expected, command, rows):
    at_place = [row for row in rows if row.startswith(expected.lstrip("!?") + ":")]
    if expected.startswith("!"):
        return not at_place
    if expected.startswith("?"):
        return all(row.endswith("(possible)") for row in at_place)
    return bool(at_place) and (command != "def" or at_place[0] == rows[0])


@pytest.mark.parametrize("body", [pytest.param(body, id=title) for title, body in CASES])
def test_case(tmp_path, monkeypatch, body):
    files, commands = dict(sections("---", COMMAND.sub("", body))), COMMAND.findall(body)
    assert commands and len(commands) == body.count("\n>>> ")
    make_index(tmp_path, files)
    monkeypatch.setenv("XREF_INDEX", new_location(tmp_path))
    monkeypatch.chdir(tmp_path / "tree")
    wrong = []
    for command, places in commands:
        arguments = [argument(word, files) for word in shlex.split(command)]
        done = CliRunner().invoke(main, arguments, catch_exceptions=False)
        rows = done.stdout.splitlines()
        if done.exit_code > 1 or not all(fits(place, arguments[0], rows) for place in places.split()):
            wrong.append(f"xref {command} should give {places}, but gave:\n{done.output}")
    assert not wrong, "\n".join(wrong)
