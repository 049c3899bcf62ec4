"""A real editor, with the set-up that users are given."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.editors.tree import FILES
from tests.support import missing, write_tree

HERE = Path(__file__).parent
SET_UP = HERE.parent.parent / "config" / "editors" / "neovim.lua"


@pytest.mark.parametrize("through_server", [False, True])
def test_neovim_jumps_and_lists_references(request, tmp_path, through_server):
    neovim = shutil.which("nvim") or missing("Neovim is not installed")
    root = write_tree(tmp_path.resolve() / "engine", {**FILES, "xref.toml": ""})
    command = [sys.executable, "-m", "xref", "lsp"]
    command += ["--server", request.getfixturevalue("team_server")] if through_server else []
    homes = {f"XDG_{kind}_HOME": str(tmp_path / kind) for kind in ("CONFIG", "CACHE", "DATA", "STATE")}
    paths = {"OUTCOME": str(tmp_path / "outcome.json"), "STEPS": str(HERE / "neovim_steps.lua")}
    subprocess.run(
        [neovim, "--headless", "-n", "-i", "NONE", "-u", SET_UP]
        + ["--cmd", "let g:xref_command = json_decode($COMMAND)", "-c", "lua dofile(vim.env.STEPS)"],
        cwd=root,
        env={**os.environ, **homes, **paths, "COMMAND": json.dumps(command)},
        stdin=subprocess.DEVNULL,
        timeout=200,
        check=True,
    )
    seen = json.loads((tmp_path / "outcome.json").read_text())
    assert isinstance(seen, dict), seen
    assert seen["jump"] == ["lib/shape.cpp", 2, "scale"]
    assert sorted(seen["references"]) == ["lib/shape.cpp:2", "lib/shape.cpp:5", "main.cpp:5", "shape.h:7"]
    assert (root / ".xref").exists() != through_server
