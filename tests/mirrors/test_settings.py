"""URLs, forges' addresses, and where the settings count."""

from pathlib import Path

import pytest

from xref import BadInput
from xref.mirrors.forges import forge_address
from xref.mirrors.remotes import parse_remote
from xref.settings import load_settings


@pytest.mark.parametrize(
    ("written", "kept", "user", "password"),
    [
        ("https://me:p@ss%2F@forge.test:8443/a/b.git", "https://forge.test:8443/a/b.git", "me", "p@ss/"),
        ("https://token@forge.test/a", "https://forge.test/a", "token", None),
        ("ssh://git:secret@[::1]:29418/a", "ssh://git@[::1]:29418/a", "", None),
        ("git@forge.test:a/b.git", "git@forge.test:a/b.git", "", None),
        ("/srv/git/a:b.git", "/srv/git/a:b.git", "", None),
    ],
)
def test_credentials_are_split_off(written, kept, user, password):
    remote = parse_remote(written)
    assert (remote.url, remote.user, remote.password) == (kept, user, password)


def test_a_submodule_gets_credentials_only_on_the_same_server():
    outer = parse_remote("https://me:secret@forge.test/team/app.git")
    assert outer.follow("../lib.git").url == "https://forge.test/team/lib.git"
    assert outer.follow("../../../../other.test/x").url == "https://forge.test/other.test/x"
    others = "https://forge.test/x", "https://forge.test.other.test/x", "http://forge.test/x"
    assert [outer.follow(url).password for url in others] == ["secret", None, None]
    assert parse_remote("git@Forge.test:Team/App").repository == outer.repository


@pytest.mark.parametrize(
    ("url", "forge", "address"),
    [
        ("git@github.com:a/b.git", "", "https://github.com/a/b/blob/c0/x%20%23.c#L{first}-L{last}"),
        ("ssh://git@gitlab.test:22/a/b", "", "https://gitlab.test/a/b/-/blob/c0/x%20%23.c#L{first}-{last}"),
        (
            "http://git.test:3000/a/b",
            "gitea",
            "http://git.test:3000/a/b/src/commit/c0/x%20%23.c#L{first}-L{last}",
        ),
        ("/srv/b.git", "https://git.test/b/{path}?id={commit}", "https://git.test/b/x%20%23.c?id=c0"),
        ("https://git.test/a/b", "", ""),
        ("https://github.com/a/b", "none", ""),
    ],
)
def test_addresses_on_forges(url, forge, address):
    assert forge_address(url, forge, "c0", "x #.c") == address


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('projects.a.url = "https://me:hush/word@forge.test/a"', "%2F"),
        ('projects.a.url = "https://hush/word@forge.test/a"', "%2F"),
        ('projects.a.url = "https://forge.test/a?token=hush"', "write it as"),
        ('projects.a.url = "me:hush@forge.test/a"', "write it as"),
        ('projects.a.url = "https//me:hush@forge.test/a"', "write it as"),
        ('projects.a.url = "file://me:hush@forge.test/a"', "write it as"),
        ('projects.a.url = "ext::hush"', "write it as"),
        ('projects.a.url = "--upload-pack=hush"', "write it as"),
        ('projects.a.root = "https://hush@forge.test/a"', "as `url`"),
        ('projects.a = {url = "/a", root = "b"}', "not both"),
        ('projects.a = {url = "/a", branch = "release/*"}', "one plain name"),
        ('projects.a = {url = "/a", forge = "javascript:{path}"}', "projects.a.forge"),
        ('projects.a.branch = "main"', "with a `url`"),
        ("mirrors.interval = 5", "did you mean interval_minutes"),
        ('project_groups.a = ["b"]\nprojects.a.url = "/a"', "no project has"),
        ('project_groups.a = "b"', "project_groups.a"),
    ],
)
def test_wrong_settings_are_refused_without_quoting_a_url(tmp_path, text, cause):
    (tmp_path / "site.toml").write_text(text)
    with pytest.raises(BadInput) as refusal:
        load_settings(tmp_path, tmp_path / "site.toml")
    message = str(refusal.value).removeprefix(str(tmp_path))
    assert cause in message and "hush" not in message


@pytest.mark.parametrize(
    "text", ['projects.a.url = "/a"', 'mirrors.folder = "x"', 'project_groups.g = ["a"]']
)
def test_a_trees_own_file_cannot_mirror(tmp_path, text):
    (tmp_path / "xref.toml").write_text(text)
    with pytest.raises(BadInput, match="--config"):
        load_settings(tmp_path)
    assert load_settings(tmp_path, tmp_path / "xref.toml")


def test_the_example_site_is_valid(tmp_path):
    settings = load_settings(tmp_path, Path(__file__).parents[2] / "config/site.toml")
    assert any(project.url for project in settings.projects.values()) and settings.project_groups
