"""Finds and reads a settings file, however it was saved."""

import functools
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import msgspec

from xref.errors import BadInput
from xref.history.git import is_bare
from xref.history.repository import repository_at
from xref.languages.decoding import decode, guess_note
from xref.mirrors.remotes import parse_remote
from xref.settings.checks import check_encoding, check_untrusted, check_values, is_inside
from xref.settings.keys import MEGABYTE, Settings
from xref.settings.tables import check_keys, convert_table

SETTINGS_FILE = "xref.toml"

_LEGACY_CODECS = (
    *(f"cp{number}" for number in (437, 850, 852, 866, 874, 932, 949, 950, *range(1250, 1259))),
    *(f"iso8859-{number}" for number in range(1, 17) if number != 12),
    *("koi8-r", "koi8-u", "gb18030", "big5", "shift_jis", "euc_jp", "mac-roman", "mac-cyrillic"),
)


def load_settings(
    root: Path, config: str | os.PathLike[str] | None = None, *, trust: bool = True
) -> Settings:
    """The settings in `config`, else those in the root's xref.toml (never trusted), else the defaults."""
    file = Path(config).expanduser() if config else root / SETTINGS_FILE
    if not config and not has_own_settings(root):
        return Settings()
    with _faults_of(file):
        settings = _checked(_read_table(file) if config else _read_own_table(root))
        settings = _with_absolute_roots(settings, file.absolute().parent)
        if not (config and trust):
            check_untrusted(settings, root)
    return settings


def check_passed(settings: Settings) -> None:
    """Those that come as an object are held to the same rules as a file's."""
    with _faults_of("settings"):
        _checked(msgspec.to_builtins(settings))


def has_own_settings(folder: Path) -> bool:
    return os.path.lexists(folder / SETTINGS_FILE) or _committed(folder) is not None


def _committed(folder: Path) -> bytes | None:
    """The settings file in the head of a bare repository."""
    head = repository_at(folder).head() if is_bare(folder) else None
    return _committed_in(folder, head) if head else None


@functools.lru_cache(2048)
def _committed_in(top: Path, commit: str) -> bytes | None:
    blob = repository_at(top).find_blob(commit, SETTINGS_FILE)
    return repository_at(top).read_blob(blob.id)[: MEGABYTE + 1] if blob else None


def load_excludes(folder: Path) -> tuple[str, ...]:
    """The `exclude` of a project's own xref.toml. Its other keys would bear on all projects."""
    with _faults_of(folder / SETTINGS_FILE):
        table = _read_own_table(folder)
        check_keys(table, Settings)
        settings = _checked({"exclude": table.get("exclude", ())})
    return settings.exclude


@contextmanager
def _faults_of(file: Path | str) -> Iterator[None]:
    try:
        yield
    except (ValueError, BadInput) as error:
        raise BadInput(f"{file}: {error}") from error


def _read_own_table(root: Path) -> dict[str, Any]:
    if not is_inside(root / SETTINGS_FILE, root):
        raise ValueError("it is a link out of the tree; name it with --config if you trust it")
    committed = None if os.path.lexists(root / SETTINGS_FILE) else _committed(root)
    return _read_table(root / SETTINGS_FILE) if committed is None else _table_of(committed)


def _read_table(file: Path) -> dict[str, Any]:
    try:
        if not file.is_file():
            raise ValueError("there is no such settings file; check the path")
        with file.open("rb") as opened:
            return _table_of(opened.read(MEGABYTE + 1))
    except OSError as error:
        raise ValueError(f"it cannot be read ({error.strerror})") from error


def _table_of(raw: bytes) -> dict[str, Any]:
    if len(raw) > MEGABYTE:
        raise ValueError("a settings file may have at most 1 MB")
    table, codec = _parse(raw, "")
    if not guess_note(codec, ""):
        return table
    named = table.get("fallback_encoding")
    if stated := named if isinstance(named, str) else "":
        check_encoding(stated)
        table, codec = _parse(raw, stated)
    # A glob that is read wrongly excludes nothing, so it holds in every reading.
    projects = table.get("projects")
    owners = [table, *(projects.values() if isinstance(projects, dict) else ())]
    lists = [own.get(key) for own in owners if isinstance(own, dict) for key in ("include", "exclude")]
    globs = [each for each in lists if isinstance(each, list)]
    is_doubtful = guess_note(codec, stated) and raw.decode(codec, "replace") != raw.decode(
        "cp1252", "replace"
    )
    if is_doubtful and _non_ascii(table) > _non_ascii(globs):
        raise ValueError(f"its encoding can only be guessed (perhaps {codec}); save it as UTF-8")
    for each in globs:
        each[:] = [reading for glob in each for reading in _readings(glob, codec)]
    return table


def _parse(raw: bytes, fallback_encoding: str) -> tuple[dict[str, Any], str]:
    """The table, and the codec that it was read in."""
    import tomllib

    decoded = decode(raw, fallback_encoding)
    if decoded is None:
        raise ValueError("it is not text; save it as UTF-8")
    try:
        return tomllib.loads(decoded.text.decode()), decoded.encoding
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        has_backslash = re.search(rb'"[^"\n]*\\', decoded.text)
        hint = "; put text with backslashes in 'single quotes'" if has_backslash else ""
        raise ValueError(f"it is not valid TOML: {error}{hint}") from error


def _non_ascii(value: object) -> int:
    return sum(not char.isascii() for char in str(value))


def _readings(glob: object, codec: str) -> list[object]:
    readings = [glob]
    if isinstance(glob, str) and not glob.isascii():
        for other in _LEGACY_CODECS:
            with suppress(UnicodeError):
                reading = glob.encode(codec).decode(other)
                # The second byte of a wide character can be a backslash or a bracket in another reading.
                if all(reading.count(sign) <= glob.count(sign) for sign in "\\["):
                    readings.append(reading)
    return list(dict.fromkeys(readings)) if len(readings) > 1 else readings


def _checked(table: dict[str, Any]) -> Settings:
    settings = convert_table(table, Settings)
    check_values(settings)
    return settings


def _with_absolute_roots(settings: Settings, base: Path) -> Settings:
    def absolute(path: str) -> str:
        return path and os.path.join(base, os.path.expanduser(path))

    replace = msgspec.structs.replace
    projects = {
        name: replace(
            own, root=absolute(own.root), url=own.url if parse_remote(own.url).start else absolute(own.url)
        )
        for name, own in settings.projects.items()
    }
    mirrors = replace(settings.mirrors, folder=absolute(settings.mirrors.folder))
    return replace(settings, projects=projects, mirrors=mirrors)
