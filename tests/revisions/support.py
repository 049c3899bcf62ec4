"""Small repositories with many revisions."""

import shutil

import xref
from indexer import update_index
from tests.indexer.helpers import git, snapshot
from tests.support import new_location, write_tree
from xref.store.records import FILE, FileRecord, decoder
from xref.store.snapshot import of_kind


def commit(repository, files, tag=None):
    """Make a commit of exactly these files. A value that starts with `->` is a symbolic link."""
    if not (repository / ".git").exists():
        repository.mkdir(parents=True, exist_ok=True)
        git(repository, "init", "-q", "-b", "main")
    for entry in repository.iterdir():
        if entry.name not in (".git", ".xref"):
            shutil.rmtree(entry) if entry.is_dir() and not entry.is_symlink() else entry.unlink()
    check_out(repository, files)
    git(repository, "add", "-A")
    git(repository, "commit", "-q", "--allow-empty", "-m", tag or "change")
    if tag:
        git(repository, "tag", "-f", tag)
    return repository


def check_out(folder, files):
    links = {
        path: text[2:] for path, text in files.items() if isinstance(text, str) and text.startswith("->")
    }
    write_tree(folder, {path: text for path, text in files.items() if path not in links})
    for path, target in links.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).symlink_to(target)
    return folder


class Indexed:
    """A tree with its index, on the store that the tests run on."""

    def __init__(self, root, scratch, store=None, **options):
        self.root, self.location = root, new_location(scratch, store)
        self.summary = self.update(**options)
        self.index = xref.Index(self.location)

    def update(self, link=False, **options):
        return update_index(self.root, self.location, jobs=0, link=link, **options)

    def names(self):
        return [revision.name for revision in self.index.revisions().revisions]

    def stored_paths(self):
        """One for each stored file, in any view or none."""
        views = snapshot(self.location).views
        return sorted(decoder(FileRecord)(payload).path for payload in views.reader.fetch(of_kind(FILE)))


def assert_glob_is_each_revision(index, query, names):
    expected = {}
    for name in names:
        for file in index.at(name).search(query, limit=None, lines=None).files:
            expected.setdefault((file.path, file.sha256), []).append(name)
    found = index.search(f"{query} rev:*", limit=None)
    assert {(file.path, file.sha256): file.revisions for file in found.files} == expected, query
    assert (found.total_files, len(found.files), found.total_is_exact) == (len(expected), len(expected), True)
