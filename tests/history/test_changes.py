"""What changed, by symbol; what that affects; and one symbol's history."""

import random

import pytest

from tests.history.story import SHAPE, UTIL
from tests.repositories import Repo
from tests.support import index_tree
from xref import BadInput, NotFound
from xref.budget import Budget
from xref.history.symbols import log
from xref.languages.significant import significant_tokens
from xref.model.symbols import Call, Calls


def listed(changes):
    return [(one.change, one.qualified_name, one.path) for one in changes.symbols]


def affected(changes, relation):
    return {one.name: (one.depth, one.confidence) for one in changes.affected if one.relation == relation}


def steps(history):
    return [(commit.summary, commit.change, commit.path, commit.line) for commit in history.commits]


def test_each_kind_of_change_and_what_it_affects(story):
    changes = story.index.changes(new=story.at.edit)
    assert listed(changes) == [
        ("body", "twice", "src/fill.cu"),
        ("moved", "clamp", "src/limits.cc"),
        ("body", "LIMIT", "src/shape.h"),
        ("body", "Shape", "src/shape.h"),
        ("body", "Shape::area", "src/shape.h"),
        ("signature", "scale", "src/util.cc"),
        ("removed", "legacy", "src/util.cc"),
        ("added", "fresh", "src/util.cc"),
        ("body", "helper", "tool.py"),
    ]
    scale = changes.symbols[5]
    assert (scale.old_signature, scale.old_line, scale.line) == ("int scale(int size)", 2, 3)
    assert not changes.truncated and "today's tree" in changes.note
    assert affected(changes, "remaining") == {"plan": (1, "possible")}
    assert affected(changes, "override").keys() == {"Square", "Square::area"}
    assert affected(changes, "caller") == {
        "grow": (1, "resolved"),
        "paint": (1, "resolved"),
        "plan": (2, "resolved"),
        "use": (1, "resolved"),
    }
    assert affected(changes, "use").keys() >= {"bound", "paint"}
    assert affected(changes, "kernel") == {"fill": (1, "resolved")}
    assert affected(changes, "test") == {"checks_start": (4, "resolved")}


def test_python_above_native_code_has_its_own_group_at_any_depth(story, monkeypatch):
    calls = [
        Call("ops.fill", "fill", "src/main.cc", 1, 3, "resolved"),
        Call("use", "ops.fill", "tool.py", 9, 4, "possible"),
        Call("grow", "fill", "src/main.cc", 2, 3, "resolved"),
    ]
    monkeypatch.setattr(story.index, "callers", lambda target, **options: Calls(calls))
    changes = story.index.changes(new=story.at.edit, path="src/fill.cu")
    assert affected(changes, "python") == {"ops.fill": (3, "resolved"), "use": (4, "possible")}
    assert len(changes.affected) == 2


def test_lists_are_bounded_and_say_so(story, monkeypatch):
    changes = story.index.changes(new=story.at.edit, affected_limit=1, limit=3, offset=3)
    assert (len(changes.symbols), changes.total, changes.more) == (3, 9, True)
    assert [group.total for group in changes.groups if group.relation == "caller"] == [3]
    assert len(affected(changes, "caller")) == 1
    monkeypatch.setattr("xref.facade.history.Budget", lambda seconds: Budget(0 if seconds == 1 else seconds))
    cut = story.index.changes(new=story.at.edit, seconds=1)
    assert cut.truncated and "8 of the symbols" in cut.caveat and cut.total == 9


def test_layout_and_comments_are_no_change(story):
    changes = story.index.changes(new=story.at.format)
    assert (changes.symbols, changes.other_files, changes.truncated) == ([], [], False)


def test_a_first_commit_a_range_a_folder_and_what_is_not_committed(story):
    index, at = story.index, story.at
    assert {one.change for one in index.changes(new=at.start, depth=0).symbols} == {"added"}
    assert "SHAPE_H" not in {one.name for one in index.changes(new=at.start, depth=0).symbols}
    assert listed(index.changes(new=at.move)) == [("moved", "clamp", "src/bounds.cc")]
    assert listed(index.changes("rel@2", "HEAD", path="tool.py", depth=0)) == [("body", "helper", "tool.py")]
    assert index.changes("HEAD", "fix/#12", merge_base=True).symbols == []
    assert "odd/wide.c" in index.changes(new=at.odd).other_files
    assert listed(index.changes()) == [("body", "start", "src/main.cc"), ("added", "loose", "src/new.cc")]
    assert [change.path for change in index.diff().changes] == ["odd/logo.png", "src/main.cc", "src/new.cc"]


def test_any_spacing_and_comments_give_the_same_tokens():
    wanted = significant_tokens((SHAPE + UTIL).encode(), "cpp").texts
    for seed in range(50):
        chance = random.Random(seed)
        fillers = [" ", "\t ", " /* a { */ ", " \\\n"]
        parts = (SHAPE + UTIL).split('"')
        parts[::2] = ["".join(chance.choice(fillers) if c == " " else c for c in part) for part in parts[::2]]
        assert significant_tokens('"'.join(parts).encode(), "cpp").texts == wanted


@pytest.mark.parametrize(
    ("language", "one", "other"),
    [
        ("cpp", "#define F(x) x", "#define F (x) x"),
        ("cpp", "a = b + +c;", "a = b ++c;"),
        ("cpp", 'f("a b");', 'f("a  b");'),
        ("cpp", 'f("// a");', 'f("// b");'),
        ("cpp", r'f("\x1" "2");', r'f("\x12");'),
        ("python", "if a:\n  b\nc\n", "if a:\n  b\n  c\n"),
        ("python", "f(\n  'a'\n)\n", "f(\n  'b'\n)\n"),
    ],
)
def test_what_only_looks_like_layout(language, one, other):
    assert (
        significant_tokens(one.encode(), language).texts != significant_tokens(other.encode(), language).texts
    )


def test_a_function_is_followed_through_moves_and_renames(story):
    wanted = [
        ("Overflow again", "body", "src/bounds.cc", 42),
        ("Rename", "renamed", "src/bounds.cc", 2),
        ("Move files", "moved", "src/bounds.cc", 2),
        ("Fix an overflow", "moved", "src/limits.cc", 2),
        ("Reformat", "layout", "src/util.cc", 5),
        ("Start", "added", "src/util.cc", 5),
    ]
    assert steps(story.index.history(name="bound")) == wanted
    page = story.index.history("src/bounds.cc", line=42, column=5, limit=2, offset=2)
    assert (steps(page), page.more) == (wanted[2:4], True)


def test_overloads_have_their_own_histories(story):
    index = story.index
    assert [commit.change for commit in index.history("src/util.cc", line=3, column=5).commits] == [
        "signature",
        "added",
    ]
    assert steps(index.history("src/util.cc", line=2, column=5)) == [("Start", "added", "src/util.cc", 3)]
    with pytest.raises(BadInput, match=r"src/util\.cc:2:5, src/util\.cc:3:5"):
        index.history(name="scale")
    with pytest.raises(NotFound, match="in no commit yet"):
        index.history(name="loose")
    with pytest.raises(BadInput, match="no function, type or macro"):
        index.history(name="Shape::sides")


def test_skipping_the_parse_changes_no_history_even_across_branches(tmp_path, monkeypatch):
    chance, repo = random.Random(3), Repo(tmp_path / "tree")
    bodies, wanted = {name: ["pass"] for name in "fgh"}, {name: ["Start"] for name in "fgh"}

    def commit(message):
        text = "\n\n".join(
            f"def {name}():\n" + "".join(f"    {s}\n" for s in body) for name, body in bodies.items()
        )
        repo.commit(message, {"a.py": text})

    def edit(name):
        message = f"Edit {repo.time}"
        bodies[name].append(f"\n    step({repo.time})")
        wanted[name].insert(0, message)
        commit(message)

    commit("Start")
    for _ in range(5):
        edit(chance.choice("fgh"))
    repo.git("checkout", "-b", "side")
    edit("f")
    repo.git("checkout", "main")
    bodies["f"].pop()
    edit("h")
    repo.git("merge", "side", "-m", "Merge")
    index = index_tree(repo.root, tmp_path)
    quick = {name: steps(index.history(name=name)) for name in "fgh"}
    assert {name: [step[0] for step in found] for name, found in quick.items()} == wanted
    monkeypatch.setattr(log.Item, "surrounded", b"nowhere")
    assert {name: steps(index.history(name=name)) for name in "fgh"} == quick


def test_remaining_uses_leave_out_namesakes_and_an_override_has_its_bases_callers(tmp_path):
    kept = "struct Other { void drop() {} };\nint over(int a), left();\nstruct Base { virtual int run(); };\n"
    gone = "namespace ns { int gone(); }\nint over(int a, int b);\nint left() { return 1; }\n"
    user = (
        '#include "a.h"\nnamespace ns { int inner() { return gone(); } }\n'
        "void member(Box& b) { b.drop(); }\nvoid namesake(Other& o) { o.drop(); over(1); }\n"
        "int orphan() { return left(); }\nint through(Base& b) { return b.run(); }\n"
    )
    repo = Repo(tmp_path / "tree")
    box = "struct Box : Base { %s int run() override { return %d; } };\n"
    others = {"u.cc": user, "far.cc": "void far(Unknown u) { u.drop(); }\n"}
    repo.commit("Start", {"a.h": kept + gone + box % ("void drop() {}", 1), **others})
    repo.commit("Remove", {"a.h": kept + box % ("", 2)})
    changes = index_tree(repo.root, tmp_path).changes(new="HEAD")
    assert affected(changes, "remaining").keys() == {"", "orphan", "ns::inner", "member"}
    assert affected(changes, "caller") == {"through": (1, "possible")}
