"""Times `POST /api/trace` against one ripgrep search, and scores the answers.

The trace is made from the tree itself: frames of functions drawn at random from its outlines, half with
a path of another machine and a line, half with only a name. With --text, a real log is timed instead.
"""

import argparse
import json
import random
from pathlib import Path

import xref
from benchmarks.harness import ripgrep, serving, side_by_side

_FRAMES = 60


def _draw(index: xref.RemoteIndex, seed: int) -> list[xref.Symbol]:
    chance = random.Random(seed)
    paths = [file.path for file in index.search("lang:c OR lang:cpp OR lang:cuda", limit=None, lines=0).files]
    drawn: list[xref.Symbol] = []
    for path in chance.sample(paths, len(paths)):
        symbols = index.outline(path, limit=None).symbols
        functions = [
            one for one in symbols if one.kind in ("function", "method") and one.role == "definition"
        ]
        if functions := [
            one for one in functions if one.name.isidentifier() and "<" not in one.qualified_name
        ]:
            drawn.append(chance.choice(functions))
        if len(drawn) == _FRAMES:
            break
    return drawn


def _frame(number: int, function: xref.Symbol) -> str:
    where = f"/ci/build/{function.path}:{function.line}" if number % 2 else "(/ci/build/demo+0x4011)"
    return f"    #{number} 0x4011 in {function.qualified_name} {where}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path)
    parser.add_argument("--index", type=Path, required=True, help="an index of the tree; it is only read")
    parser.add_argument("--text", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    given = parser.parse_args()
    with serving(None, given.index, "--no-watch", "--workers", "1") as server:
        index = xref.RemoteIndex(server.url)
        drawn = [] if given.text else _draw(index, given.seed)
        text = given.text.read_text() if given.text else "\n".join(map(_frame, range(_FRAMES), drawn))
        frames = index.trace(text).frames
        ours, peer = side_by_side(lambda: index.trace(text), lambda: ripgrep(given.root))
    figures = {"frames": len(frames), "ms": ours * 1000, "ripgrep ms": peer * 1000, "ratio": ours / peer}
    if drawn:
        verdicts = [
            [(place.confidence, (place.path, place.line) == (one.path, one.line)) for place in frame.places]
            for frame, one in zip(frames, drawn, strict=True)
        ]
        figures["listed"] = sum(any(is_right for _, is_right in places) for places in verdicts)
        figures["resolved"] = sum(("resolved", True) in places for places in verdicts)
        figures["resolved and wrong"] = sum(("resolved", False) in places for places in verdicts)
    print(json.dumps({name: round(value, 2) for name, value in figures.items()}))


if __name__ == "__main__":
    main()
