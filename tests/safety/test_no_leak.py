"""Secrets are planted by every way of closing a file, and git or the settings then break in every way.

No reply of any route, and no byte of the index's folder, may hold one.
"""

import contextlib
import itertools
import random
from urllib.parse import quote, urlencode

import pytest

import xref
from indexer import update_index
from tests.safety.breakages import BREAKAGES, linked_work_tree
from tests.support import bytes_below, make_client, write_tree
from web.app import create_app

# A request names only the start of a mark, since pages repeat their query. The end is what must not show.
START, END = "zq7", "w9leak"


def settings_left_out(site):
    """Only the first run is given --config."""


def settings_deleted(site):
    site.settings.unlink()


def settings_damaged(site):
    site.settings.write_text("exclude = [")


def own_settings_deleted(site):
    (site.repo.root / "xref.toml").unlink(missing_ok=True)


def own_settings_damaged(site):
    (site.repo.root / "xref.toml").write_text("exclude = [")


SETTINGS_BREAKAGES = [
    settings_left_out,
    settings_deleted,
    settings_damaged,
    own_settings_deleted,
    own_settings_damaged,
]


class Site:
    """A root with one project, `tree`, which is a git work tree."""

    def __init__(self, scratch, chance, uses_config):
        self.chance, self.paths, self.revisions = (
            chance,
            ["a.c", "gone.c"],
            ["HEAD", "HEAD~1", "stash", "stash^3"],
        )
        self.repo, info_exclude = linked_work_tree(scratch)
        self.root, self.index = scratch / "site", scratch / "index"
        self.root.mkdir()
        self.repo.git("worktree", "move", self.repo.root, self.root / "tree")
        self.repo.root = self.root / "tree"
        self.settings = (scratch if uses_config else self.root) / "xref.toml"
        self.config = self.settings if uses_config else None
        repo, name = self.repo, self.name

        excluded, own, ignored, nested, local, personal, once, late = (name() for _ in range(8))
        committed = self.plant(f"{excluded}/a.c", f"{own}/a.c", f"{once}.c", f"{late}.c", "old.pem")
        repo.commit("First", {**committed, "a.c": f"int {START}_open;\n", "gone.c": f"int {START}_gone;\n"})
        repo.git("rm", f"{once}.c", "gone.c", "old.pem")
        rules = {".gitignore": f"{ignored}/\n{once}.c\n", "lib/.gitignore": f"*.{nested}\n"}
        repo.commit("Second", {**rules, "xref.toml": f'exclude = ["{own}/"]'})
        self.revisions.append(repo.commit("Dropped", self.plant("a.c", f"{name()}.c")))
        repo.git("reset", "--hard", "HEAD~1")
        write_tree(repo.root, self.plant("a.c", f"{name()}.c"))
        repo.git("stash", "--all")
        self.in_git = list(dict.fromkeys(self.paths))

        info_exclude.write_text(f"{local}.c\n")
        write_tree(scratch / "home", {".config/git/ignore": f"{personal}.c\n"})
        untracked = (
            f"{ignored}/a.c",
            f"lib/a.{nested}",
            f"{local}.c",
            f"{personal}.c",
            ".env",
            "lib/id_ed25519",
        )
        write_tree(repo.root, self.plant(*untracked, f".hg/{name()}"))
        (repo.root / "link.c").symlink_to(write_tree(scratch / "outside", self.plant("link.c")) / "link.c")
        self.settings.write_text(f'exclude = ["{excluded}/"]')
        update_index(self.root, self.index, config=self.config, projects=True, jobs=0)
        assert all(self.leaks()), "the file that is excluded late must be found, or the test shows nothing"
        self.settings.write_text(f'exclude = ["{excluded}/", "{late}.c"]')
        update_index(self.root, self.index, config=self.config, jobs=0)

    def name(self):
        return "".join(self.chance.choices("abcdefghij", k=6))

    def plant(self, *paths):
        self.paths += paths
        return {path: f"int {START}{self.name()}{END}(void);\n" for path in paths}

    def leaks(self):
        """Whether a mark is on the disk, and whether a search finds one."""
        return END.encode() in bytes_below(self.index), bool(xref.Index(self.index).search(f"*{END}").files)

    def addresses(self, seed):
        """For every route, with every argument that any route takes."""
        rules = create_app(xref.Index(self.index)).url_map.iter_rules()
        for turn, rule in enumerate(sorted(rules, key=str), seed):
            takes_path = bool(rule.arguments) or rule.rule.startswith("/api/")
            paths = list(dict.fromkeys(self.paths))
            # Each seed takes other paths, so that any five in a row try every route with all.
            for path in dict.fromkeys([*paths[turn % 5 :: 5], "a.c", "gone.c"]) if takes_path else [""]:
                yield self.address(rule, path, self.chance.choice(["", "HEAD~1", *self.revisions]))
            if rule.rule.startswith(("/raw/", "/diff/", "/commit/")):
                pairs = [*itertools.product(self.in_git, self.revisions)]
                pairs += [(path, "HEAD") for path in paths if path not in self.in_git]
                yield from (self.address(rule, *pair) for pair in pairs)

    def address(self, rule, path, revision):
        path = f"tree/{path}"
        arguments = {
            "path": path,
            "r": revision,
            "revision": revision,
            "rev": revision,
            "r2": revision,
            "line": 1,
            "column": 5,
            "at": "1:5",
        }
        arguments |= {
            "q": f"{START}*" if "search" in rule.rule else self.chance.choice([START, f"{START}*"]),
            "full": f"{START}*",
            "field": "full",
        }
        filled = rule.build(dict.fromkeys(rule.arguments, "PATH"), append_unknown=False)[1]
        return f"{filled.replace('PATH', quote(path))}?{urlencode(arguments)}"


@pytest.mark.parametrize("seed", range(len(SETTINGS_BREAKAGES) + len(BREAKAGES)))
def test_no_secret_is_served_or_stored(tmp_path, monkeypatch, seed):
    chance = random.Random(seed)
    # Each breakage of git meets one of the settings, and each of the settings also meets a working git.
    break_settings = SETTINGS_BREAKAGES[seed % len(SETTINGS_BREAKAGES)]
    break_git = [*[None] * len(SETTINGS_BREAKAGES), *BREAKAGES][seed]
    site = Site(tmp_path, chance, uses_config=seed < len(SETTINGS_BREAKAGES))
    break_settings(site)
    if break_git:
        break_git(site.repo.root, monkeypatch)
    for rebuild in (False, True):
        with contextlib.suppress(xref.BadInput):  # Refusing is safe too.
            update_index(None, site.index, jobs=0, rebuild=rebuild)
        assert not any(site.leaks())

    client = make_client(xref.Index(site.index))
    replies = {address: client.get(address, follow_redirects=True) for address in site.addresses(seed)}
    assert [address for address, reply in replies.items() if END.encode() in reply.data] == []
    assert [address for address, reply in replies.items() if reply.status_code == 500] == []
    shown = b"".join(reply.data for reply in replies.values())
    assert b"zq7_open" in shown and (break_git or b"zq7_gone" in shown)
