"""Checks the settings' values.

A tree may come from anyone, so the file found in its root is not trusted: it can name no folder outside
the tree and raise the limits only so far. No setting, in any file, is a server's flag or runs a program.
"""

import codecs
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from xref.errors import BadInput
from xref.mirrors.forges import check_forge
from xref.mirrors.remotes import parse_remote
from xref.mirrors.settings import MirrorSettings
from xref.model.access import fault_of_reader
from xref.model.chainrules import ChainRules
from xref.model.languages import LANGUAGES, named
from xref.selection import Globs
from xref.settings.keys import ProjectSettings, Settings

_UNTRUSTED_LIMITS = {"parse_megabytes": 64, "parse_seconds": 30, "text_megabytes": 128}
_ASCII_SAMPLE = b"a \\u0041 \\n +- ~{ xn--a.b\n"


def check_values(settings: Settings) -> None:
    """What the keys' types cannot say. Raises ValueError or `BadInput`."""
    _check_globs("", settings)
    for name, project in settings.projects.items():
        if name in ("", ".", "..") or not name.isprintable() or "/" in name or "\\" in name:
            raise ValueError(f"projects: {name!r} cannot start a path; use a name without slashes")
        _check_globs(f"projects.{name}.", project)
        for reader in project.readers or ():
            if fault := fault_of_reader(reader):
                raise ValueError(f"projects.{name}.readers: {reader!r} would match nobody: {fault}")
        _check_mirror(f"projects.{name}", project)
    with _under_key("mirrors.forge"):
        check_forge(settings.mirrors.forge)
    for name in settings.project_groups:
        if not re.fullmatch(r"\w[\w .+-]*", name) or name in settings.projects:
            raise ValueError(f"project_groups: {name!r} needs a plain name that no project has")
    if settings.fallback_encoding:
        check_encoding(settings.fallback_encoding)
    if settings.languages:
        _check_languages(settings.languages)
    for name in settings.attribute_macros:
        if not re.fullmatch(r"[\w*]+", name):
            raise ValueError(f"attribute_macros: {name!r} is not the name of a macro")
    if settings.macros or settings.patterns or settings.namespaces:
        from xref.languages.rules.validation import validate_rules

        validate_rules(settings.macros, settings.patterns, settings.namespaces)
    if settings.chain != ChainRules():
        from xref.languages.rules.validation import validate_chain

        validate_chain(settings.chain)


def _check_mirror(table: str, project: ProjectSettings) -> None:
    if not project.url:
        if project.branch or project.forge or project.submodules is not None:
            raise ValueError(f"{table}: `branch`, `forge` and `submodules` are for a project with a `url`")
        if "://" in project.root:
            raise ValueError(f"{table}.root names a folder; give a repository's address as `url`")
        return
    if project.root:
        raise ValueError(f"{table}: give `url` or `root`, not both; xref never fetches into your own folder")
    with _under_key(f"{table}.url"):
        parse_remote(project.url)
    with _under_key(f"{table}.forge"):
        check_forge(project.forge)
    if re.search(r"[\x00-\x20~^:?*\[\\]|^refs/", project.branch):
        raise ValueError(f"{table}.branch takes one plain name, such as main; globs belong in `revisions`")


@contextmanager
def _under_key(key: str) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{key}: {error}") from None


def _check_globs(table: str, globs: Settings | ProjectSettings) -> None:
    for key, patterns in ("include", globs.include), ("exclude", globs.exclude):
        for pattern in patterns:
            if pattern.startswith(("./", "../")) or re.search(r"\\[\w.]|\w\\\*", pattern):
                mend = "write it as in .gitignore, from the root and with forward slashes"
                raise ValueError(f"{table}{key}: {pattern!r} would match nothing; {mend}")
        try:
            if patterns:
                Globs(patterns)
        except ValueError as error:
            raise ValueError(f"{table}{key}: a glob is not valid ({error})") from error
    for glob in globs.revisions:
        if re.search(r"^$|[\s\\]|^refs/", glob):
            mend = 'write names as `git tag` lists them, each in its own quotes: ["v2.*", "release/*"]'
            raise ValueError(f"{table}revisions: {glob!r} would match nothing; {mend}")


def check_encoding(name: str) -> None:
    try:
        # This also rules out the codecs that are no character sets, such as zlib and unicode_escape.
        is_usable = (
            _ASCII_SAMPLE.decode(name) == _ASCII_SAMPLE.decode() and codecs.lookup(name).name != "idna"
        )
    except (LookupError, ValueError):
        is_usable = False
    if not is_usable:
        mend = "use one such as latin-1, cp1251, gbk or shift_jis"
        raise ValueError(f"fallback_encoding: {name!r} is not an encoding that extends ASCII; {mend}")


def _check_languages(languages: dict[str, str]) -> None:
    for ending, language in languages.items():
        if named(language) is None:
            known = ", ".join(sorted(LANGUAGES))
            raise ValueError(f"languages: {language!r}, given for {ending!r}, is not one of {known}")


def check_untrusted(settings: Settings, root: Path) -> None:
    mend = "name the file with --config if you trust it"
    if settings.project_groups or settings.mirrors != MirrorSettings():
        raise BadInput(f"`mirrors` and `project_groups` do not count in a tree's own settings; {mend}")
    for name, project in settings.projects.items():
        if project.url:
            raise BadInput(f"projects.{name}.url does not count in a tree's own settings; {mend}")
        folder = root / (project.root or name)
        if not is_inside(folder, root):
            raise BadInput(f"projects.{name}.root lies outside the tree; {mend}")
        if any(part in (".git", ".xref") for part in folder.resolve().relative_to(root.resolve()).parts):
            raise BadInput(f"projects.{name}.root is not a folder of sources; {mend}")
    for name in settings.readers:
        raise BadInput(f"projects.{name}.readers cannot be left to a file that the tree may change; {mend}")
    for key, most in _UNTRUSTED_LIMITS.items():
        if getattr(settings.limits, key) > most:
            raise BadInput(f"limits.{key} may be at most {most} in a tree's own settings; {mend}")


def is_inside(path: Path, root: Path) -> bool:
    return Path(os.path.realpath(path)).is_relative_to(os.path.realpath(root))
