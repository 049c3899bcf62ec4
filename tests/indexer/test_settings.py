import os
import re
from pathlib import Path

import pytest

from xref.errors import BadInput
from xref.selection import PathFilter
from xref.settings import Limits, ProjectSettings, Settings, load_settings
from xref.store.records import Selection

PROJECT = Path(__file__).parents[2]


def load(tmp_path, text, *, trusted=False):
    (tmp_path / "xref.toml").write_bytes(text if isinstance(text, bytes) else text.encode())
    return load_settings(tmp_path, tmp_path / "xref.toml" if trusted else None)


def test_no_file_is_needed(tmp_path):
    assert load_settings(tmp_path) == Settings()
    with pytest.raises(BadInput, match="gone.toml: there is no such settings file"):
        load_settings(tmp_path, tmp_path / "gone.toml")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_file_saved_on_windows_reads_the_same(tmp_path, encoding):
    text = 'exclude = ["données/"]\r\n[limits]\r\nparse_seconds = 2\r\n'
    settings = load(tmp_path, text.encode(encoding))
    assert (settings.exclude[0], settings.limits) == ("données/", Limits(parse_seconds=2))
    assert len(settings.exclude) == 1 or encoding == "cp1252"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('exlude = ["a"]', "unknown key 'exlude'; did you mean exclude?"),
        ('exclude = "a"', "exclude: Expected `array`, got `str`"),
        ("[limits]\nparse_seconds = -1", "limits.parse_seconds: Expected `float` > 0"),
        ("[limits]\nparse_seconds = nan", "limits.parse_seconds"),
        ('[limits]\nexclude = ["a"]', "unknown key 'exclude' in limits; move it above"),
        ('[languages]\n".x" = "klingon"', "'klingon', given for '.x'"),
        ('[languages]\n".x" = 1', "languages..x: Expected `str`"),
        ('[projects.a]\nrot = "a"', "unknown key 'rot' in projects.a; did you mean root?"),
        ('[projects."a/b"]', "'a/b' cannot start a path"),
        ('fallback_encoding = "klingon"', "fallback_encoding: 'klingon'"),
        ('fallback_encoding = "zlib"', "fallback_encoding: 'zlib'"),
        ('fallback_encoding = "unicode_escape"', "fallback_encoding: 'unicode_escape'"),
        ('exclude = ["[z-a]"]', "exclude: a glob is not valid"),
        ("exclude = ['build\\gen']", "with forward slashes"),
        ('exclude = ["./build"]', "would match nothing"),
        ('revisions = ["v2.*, release/*"]', "each in its own quotes"),
        ('[projects.a]\nrevisions = ["refs/tags/v2"]', "projects.a.revisions: 'refs/tags/v2' would match"),
        ('[[macros]]\nmacro = "M"\nrole = "gadget"', "gadget"),
        ('[[patterns]]\npath = "*.y"', "patterns[0]: missing required key `pattern`"),
        ("exclude = [", "not valid TOML"),
        ("a = " + "[" * 5000, "not valid TOML"),
        (b"\0\1\2", "not text"),
    ],
)
def test_a_fault_is_named_with_its_file(tmp_path, text, message):
    with pytest.raises(BadInput) as raised:
        load(tmp_path, text)
    assert str(raised.value).startswith(f"{tmp_path / 'xref.toml'}: ")
    assert message in str(raised.value)
    assert "\n" not in str(raised.value)


@pytest.mark.parametrize("key", ["host", "public", "token", "index", "root", "scheduler", "command"])
def test_no_setting_opens_the_server_or_moves_the_index(tmp_path, key):
    with pytest.raises(BadInput, match=f"unknown key '{key}'"):
        load(tmp_path, f'{key} = "x"')


@pytest.mark.parametrize(
    "text",
    [
        '[projects.a]\nroot = "../outside"',
        '[projects.a]\nroot = "/"',
        '[projects.a]\nroot = "link"',
        "[projects.link]",
        '[projects.a]\nroot = ".git"',
        "[limits]\nparse_megabytes = 500",
    ],
)
def test_what_only_a_trusted_file_may_do(tmp_path, text):
    root = tmp_path / "tree"
    root.mkdir()
    (root / "link").symlink_to(tmp_path)
    with pytest.raises(BadInput, match="--config if you trust it"):
        load(root, text)
    assert load(root, text, trusted=True) != Settings()


def test_a_trees_settings_file_must_be_a_file_in_the_tree(tmp_path):
    for name in "linked", "piped":
        (tmp_path / name).mkdir()
    (tmp_path / "private").write_text("secret = 1")
    (tmp_path / "linked/xref.toml").symlink_to(tmp_path / "private")
    os.mkfifo(tmp_path / "piped/xref.toml")
    with pytest.raises(BadInput, match="link out of the tree"):
        load_settings(tmp_path / "linked")
    with pytest.raises(BadInput, match="no such settings file"):
        load_settings(tmp_path / "piped")


@pytest.mark.parametrize(
    ("globs", "excluded", "kept"),
    [
        (["build/"], ["build/a.c", "x/build/y/a.c"], ["build", "builder/a.c"]),
        (["/build"], ["build/a.c", "build"], ["x/build/a.c"]),
        (["vendor/*"], ["vendor/a.c", "vendor/x/y/a.c"], ["x/vendor/a.c"]),
        (["vendor/", "!vendor/kept/"], ["vendor/a.c"], ["vendor/kept/x/a.c"]),
        (["*.pb.h", "docs/**/*.md"], ["x/a.pb.h", "docs/a.md", "docs/x/a.md"], ["a.h", "a.md"]),
        (["*a" * 30 + "b"], ["a" * 30 + "b"], ["a" * 200]),
    ],
)
def test_globs(globs, excluded, kept):
    wanted = PathFilter(Selection(exclude=tuple(globs)))
    assert [path for path in excluded + kept if not wanted.excludes(path)] == kept


def test_the_example_is_valid_with_every_line_switched_on(tmp_path):
    example = (PROJECT / "config/xref.toml").read_text()
    assert load(tmp_path, example) == Settings()
    settings = load(tmp_path, re.sub(r"(?m)^#(?=\S)", "", example), trusted=True)
    of_a_site = {"project_groups"}  # config/site.toml has those.
    assert all(getattr(settings, key) for key in set(Settings.__struct_fields__) - of_a_site)


def test_every_key_is_documented():
    manual = (PROJECT / "docs/settings.md").read_text()
    keys = [*Settings.__struct_fields__, *Limits.__struct_fields__, *ProjectSettings.__struct_fields__]
    assert [key for key in keys if not re.search(rf"`[\w.\[]*\b{key}\b", manual)] == []
