"""The command, the route, the page and the agent's tools."""

import click
from bs4 import BeautifulSoup
from click.testing import CliRunner

from tests.editors.test_mcp import converse
from tests.support import make_client
from xref.cli import main
from xref.editors.backend import OpenIndex
from xref.editors.serving import make_server
from xref.editors.tools import Tools

TOOL_OF_COMMAND = {"def": "definition", "refs": "references", "impls": "implementations"}
# These say where to ask and how to print. So do the options of `search`.
NOT_OF_THE_QUESTION = {"index", "config", "server", "as_json", "color", "no_update", "brief", "show_all"}
NOT_OF_THE_QUESTION |= {"count", "form", "file", "context"}


def run(index, monkeypatch, *arguments):
    monkeypatch.chdir(index.root)
    return CliRunner().invoke(main, [*arguments, "--index", index._engine.location, "--no-update"])


def test_the_command_prints_each_call_once(index, monkeypatch):
    result = run(index, monkeypatch, "kernels", "ripple_cuda", "--depth", "1")
    assert result.stdout.splitlines() == [
        "ATen/native/cuda/Ops.cu:3:17: at::native::ripple_kernel  kernel",
        "ATen/native/cuda/Ops.cu:12:3:   at::native::ripple_cuda -> at::native::ripple_kernel",
        "ATen/native/cuda/Ops.cu:4:17: at::native::tidy_kernel  kernel  (possible)",
        "ATen/native/cuda/Ops.cu:11:21:   at::native::ripple_cuda -> torch.tidy  (possible)",
        "ATen/native/native_functions.yaml:25:11:     torch.tidy -> at::native::tidy_cuda  (possible)",
        "ATen/native/cuda/Ops.cu:16:60:       at::native::tidy_cuda -> at::native::tidy_kernel  (possible)",
    ]
    assert (result.exit_code, result.stderr) == (0, "Not followed at --depth 1: torch.wipe.\n")


def test_the_command_tells_a_loss_and_an_unknown_name(index, monkeypatch):
    result = run(index, monkeypatch, "kernels", "all_reduce", "--brief")
    assert result.stdout == "lib/api.cpp:4:32: launch_plan -> ?  lost: a launch of an unknown kernel\n"
    unknown = run(index, monkeypatch, "kernels", "torch.nothing")
    assert (result.exit_code, unknown.exit_code) == (0, 1)
    assert "names no function, class or operator" in unknown.stderr


def test_the_route_pages_the_kernels(index):
    answer = make_client(index).get("/api/kernels?name=torch.smooth&limit=1&offset=1").json
    assert [(one["name"], one["via"][0]["caller"]) for one in answer["kernels"]] == [
        ("tidy_kernel", "torch.smooth")
    ]
    assert answer["more"] and answer["lost"] == []


def test_the_page_joins_paths_that_start_alike(index):
    client = make_client(index)

    def page(target):
        return BeautifulSoup(client.get("/kernels", query_string={"target": target}).text, "html.parser")

    stops = [stop.code.text.rpartition("::")[2] for stop in page("torch.smooth").select(".stop")]
    assert stops[:4] == ["smooth", "torch._C._nn.ripple", "ripple_cuda", "ripple_kernel"]
    assert len(stops) == len(set(stops)) == 10
    assert page("lib/api.cpp:9:6").select_one(".stop.lost .why").text == "a launch of an unknown kernel"
    hostile = page('"><script>ran()</script>')
    assert "names no function" in hostile.main.text and not hostile.main.select("script")


def test_an_agent_gets_paths_and_losses(index):
    tools = Tools(OpenIndex(index, 0))
    assert tools.kernels("listed").split("\n") == [
        "lib/ways.cu:3:17 (possible) kernel listed_kernel",
        "  via listed (ways.cu:12) -> table (ways.cu:11)",
        "lost, a launch of an unknown kernel: lib/ways.cu:12:64 listed -> chosen",
        "  via listed (ways.cu:12)",
    ]
    assert tools.launches("wipe_kernel").startswith("ATen/native/cuda/Ops.cu:17:40 launch <<<1, 1>>> in at::")


def test_an_agent_can_ask_all_that_the_command_line_can(index):
    """A command that prints JSON asks a question."""
    context = click.Context(main)
    commands = {name: main.get_command(context, name) for name in main.list_commands(context)}
    asked = {name: {one.name for one in command.params} for name, command in commands.items()}
    questions = {
        name: options - NOT_OF_THE_QUESTION for name, options in asked.items() if "as_json" in options
    }
    assert {"kernels", "status"} <= questions.keys()
    served, _ = converse(make_server(OpenIndex(index, 0)), [])
    arguments = {tool.name: tool.input_schema["properties"].keys() for tool in served}
    for name, options in questions.items():
        tool = TOOL_OF_COMMAND.get(name, name)
        assert "rev" in arguments.get(tool, ()), f"no tool asks `xref {name}` at a revision"
        if name != "search" and hasattr(Tools, tool):  # History has its own ways to bound a list.
            assert options <= arguments[tool], name
