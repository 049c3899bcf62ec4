import asyncio
import re
import sys

import pytest
from mcp import Client, StdioServerParameters, stdio_client

from tests.editors.tree import FILES
from tests.support import make_index, write_tree
from xref import budget
from xref.editors.backend import OpenIndex
from xref.editors.plain import MOST_CHARACTERS
from xref.editors.serving import make_server
from xref.editors.tools import Tools
from xref.errors import NotFound

# For each tool: its arguments, and a line of its answer.
CALLS = {
    "search": ({"query": "call:scale"}, "  5 in Box::area: int Box::area() const { return scale(3); }"),
    "definition": (
        {"target": "engine/main.cpp:4:scale"},
        "engine/lib/shape.cpp:2:13 function scale: int scale(int size)",
    ),
    "references": (
        {"target": "scale", "role": "declaration"},
        "engine/shape.h:7:5 declaration: int scale(int size);",
    ),
    "callers": ({"target": "engine/shape.h:7:5"}, "engine/main.cpp:4:22 main -> scale"),
    "callees": ({"target": "Box::area"}, "engine/lib/shape.cpp:5:32 Box::area -> scale"),
    "paths": ({"start": "main", "goal": "scale"}, "engine/main.cpp:4:22 main -> scale"),
    "implementations": ({"target": "Box"}, "engine/shape.h:6:8 struct Cube: struct Cube : Box"),
    "hierarchy": ({"target": "Box"}, "engine/shape.h:6:8 Cube derives from Box"),
    "bases": ({"target": "Cube"}, "engine/shape.h:5:8 struct Box: struct Box : Shape"),
    "launches": ({"target": "scale"}, "nothing found"),
    "kernels": ({"target": "absent"}, "this names no function, class or operator of the tree"),
    "type": ({"target": "engine/main.cpp:4:shape"}, "engine/main.cpp:3:9 local shape: Shape"),
    "expand": ({"target": "scale"}, "scale is not a macro here"),
    "trace": (
        {"text": "#0  0x4011 in scale (size=3)"},
        "  engine/lib/shape.cpp:2:13 in scale: /* 😀 */ int scale(int size) { return size * 2; }",
    ),
    "outline": ({"path": "engine/main.cpp"}, "2-5 function main: int main()"),
    "includers": ({"path": "engine/shape.h"}, "engine/main.cpp:1"),
    "twin": ({"path": "engine/main.cpp"}, "nothing found"),
    "status": ({}, "state: ready"),
    "read": ({"path": "engine/main.cpp", "first_line": 3, "last_line": 3}, "3   Shape shape;"),
    "find_files": ({"query": "libshape"}, "engine/lib/shape.cpp"),
}


def converse(server, calls):
    async def talk():
        async with Client(server) as client:
            return (await client.list_tools()).tools, [await client.call_tool(*call) for call in calls]

    return asyncio.run(talk())


@pytest.mark.parametrize("through_server", [False, True])
def test_the_sdk_client_lists_and_calls_every_tool(request, tmp_path, through_server):
    root = write_tree(tmp_path / "tree", {f"engine/{path}": text for path, text in FILES.items()})
    flags = ["--server", request.getfixturevalue("team_server")] if through_server else []
    server = StdioServerParameters(command=sys.executable, args=["-m", "xref", "mcp", *flags], cwd=root)
    tools, results = converse(
        stdio_client(server), [(name, arguments) for name, (arguments, _) in CALLS.items()]
    )
    assert [tool.name for tool in tools] == [
        *CALLS,
        "changes",
        "log",
        "blame",
        "diff",
        "revisions",
        "timeline",
    ]
    assert all(tool.description and tool.annotations.read_only_hint for tool in tools)
    for (_, line), result in zip(CALLS.values(), results, strict=True):
        assert not result.is_error
        assert line in result.content[0].text.split("\n")


def test_mistakes_are_told_to_the_agent(tmp_path):
    mistakes = {
        "is not in the index": ("read", {"path": "../main.cpp"}),
        "has no line 99": ("definition", {"target": "main.cpp:99:1"}),
        "does not hold absent": ("definition", {"target": "main.cpp:2:absent"}),
        "give PATH:LINE:NAME": ("callers", {"target": "main.cpp:2"}),
        "has no argument 'path'; it takes query, limit": ("search", {"query": "a", "path": "lib"}),
        "less than or equal to 200": ("search", {"query": "a", "limit": 10**9}),
    }
    _, results = converse(make_server(OpenIndex(make_index(tmp_path, FILES), 0)), mistakes.values())
    for message, result in zip(mistakes, results, strict=True):
        assert result.is_error
        assert message in result.content[0].text


def test_long_answers_are_bounded_and_paging_loses_nothing(tmp_path):
    text = "".join(f"int {'long_' * 100}{number} = shared;\n" for number in range(150))
    tools = Tools(OpenIndex(make_index(tmp_path, {"a.c": text}), 0))

    def lines_over_all_pages(ask, start):
        numbers = []
        while start is not None:
            page = ask(start)
            assert len(page) < MOST_CHARACTERS + 200
            numbers += map(int, re.findall(r"(?m)^(?:a\.c:)?(\d+)", page))
            start = int(more[1]) if (more := re.search(r"go on with \w+=(\d+)", page)) else None
        return numbers

    every_line = list(range(1, 151))
    assert (
        lines_over_all_pages(lambda start: tools.references("shared", limit=200, offset=start), 0)
        == every_line
    )
    assert lines_over_all_pages(lambda start: tools.read("a.c", first_line=start), 1) == every_line


def test_paths_may_be_absolute_or_start_with_a_dot(tmp_path):
    index = make_index(tmp_path, FILES)
    tools = Tools(OpenIndex(index, 0))
    for top in (index.root, "."):
        assert tools.read(f"{top}/main.cpp", 2, 2) == "2 int main() {"
        assert tools.outline(f"{top}/main.cpp") == "2-5 function main: int main()"
        uses = tools.references(f"{top}/main.cpp:4:scale", within=f"{top}/lib").split("\n")
        assert [use.split()[0] for use in uses] == ["lib/shape.cpp:2:13", "lib/shape.cpp:5:32"]
    with pytest.raises(NotFound):
        tools.read(__file__)


def test_an_answer_that_ran_out_of_time_says_where_to_go_on(tmp_path, monkeypatch):
    tools = Tools(OpenIndex(make_index(tmp_path, FILES), 0))
    monkeypatch.setattr(budget, "PAGE_SECONDS", -1)
    assert tools.search("/sc.le/").startswith("(out of time: go on with offset=0, seconds=30)")
    assert tools.search("/sc.le/", seconds=30).startswith("3 files match")
    assert "lib/shape.cpp" in tools.search("/sc.le/ path:.cpp", offset=1)
