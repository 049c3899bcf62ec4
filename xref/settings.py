"""Reads and checks xref.toml.

A tree may come from anyone, so the file found in its root is not trusted: it can name no folder outside
the tree and raise the limits only so far. No setting, in any file, is a server's flag or runs a program.
"""

import codecs
import functools
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from xref.access import fault_of_reader
from xref.errors import BadInput
from xref.history.git import is_bare
from xref.history.repository import repository_at
from xref.languages.decoding import decode, guess_note
from xref.mirrors.forges import check_forge
from xref.mirrors.remotes import parse_remote
from xref.mirrors.settings import MirrorSettings
from xref.model.chainrules import ChainRules, Forward, Generated, OperatorTable, PythonName
from xref.model.facts import MacroRule, NamespaceRule, PatternRule, SyntaxSettings
from xref.selection import Globs
from xref.store.records import Selection

SETTINGS_FILE = "xref.toml"

_MEGABYTE = 2**20
_UNTRUSTED_LIMITS = {"parse_megabytes": 64, "parse_seconds": 30, "text_megabytes": 128}
_ASCII_SAMPLE = b"a \\u0041 \\n +- ~{ xn--a.b\n"
_LEGACY_CODECS = (
    *(f"cp{number}" for number in (437, 850, 852, 866, 874, 932, 949, 950, *range(1250, 1259))),
    *(f"iso8859-{number}" for number in range(1, 17) if number != 12),
    *("koi8-r", "koi8-u", "gb18030", "big5", "shift_jis", "euc_jp", "mac-roman", "mac-cyrillic"),
)


class Limits(Struct, frozen=True, forbid_unknown_fields=True):
    parse_megabytes: Annotated[float, Meta(gt=0, le=1024)] = SyntaxSettings().parse_bytes / _MEGABYTE
    parse_seconds: Annotated[float, Meta(gt=0, le=3600)] = SyntaxSettings().parse_seconds
    text_megabytes: Annotated[float, Meta(gt=0, le=1024)] = 64

    @property
    def text_bytes(self) -> int:
        return int(self.text_megabytes * _MEGABYTE)

    @property
    def too_large(self) -> str:
        """The reason for skipping a file past that."""
        return f"larger than {self.text_megabytes:g} MB (limits.text_megabytes)"


class ProjectSettings(Struct, frozen=True, forbid_unknown_fields=True):
    root: str = ""
    """Empty means the folder of the project's name in the tree's root."""
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    revisions: tuple[str, ...] = ()
    url: str = ""
    """Of a repository to mirror. It may hold credentials: see `Settings.without_credentials`."""
    branch: str = ""
    submodules: bool | tuple[str, ...] | None = None
    forge: str = ""
    readers: tuple[str, ...] | None = None
    """None leaves it open to all."""


class OpenSearchSettings(Struct, frozen=True, forbid_unknown_fields=True):
    shards: Annotated[int, Meta(ge=1, le=1024)] = 1
    replicas: Annotated[int, Meta(ge=0, le=16)] = 0


class Settings(Struct, frozen=True, forbid_unknown_fields=True):
    """The keys of xref.toml."""

    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    revisions: tuple[str, ...] = ()
    fallback_encoding: str = ""
    attribute_macros: tuple[str, ...] = ()
    languages: dict[str, str] = {}
    limits: Limits = Limits()
    macros: tuple[MacroRule, ...] = ()
    patterns: tuple[PatternRule, ...] = ()
    namespaces: tuple[NamespaceRule, ...] = ()
    chain: ChainRules = ChainRules()
    projects: dict[str, ProjectSettings] = {}
    project_groups: dict[str, tuple[str, ...]] = {}
    mirrors: MirrorSettings = MirrorSettings()
    opensearch: OpenSearchSettings = OpenSearchSettings()

    @property
    def syntax(self) -> SyntaxSettings:
        return SyntaxSettings(
            languages=dict(sorted(self.languages.items())),
            fallback_encoding=self.fallback_encoding,
            parse_bytes=int(self.limits.parse_megabytes * _MEGABYTE),
            parse_seconds=float(self.limits.parse_seconds),
            attribute_macros=self.attribute_macros,
            macros=self.macros,
            patterns=self.patterns,
            namespaces=self.namespaces,
            chain=self.chain,
        )

    @property
    def readers(self) -> dict[str, tuple[str, ...]]:
        """Those of each closed project."""
        tables = sorted(self.projects.items())
        return {name: own.readers for name, own in tables if own.readers is not None}

    def selection(self, project: str) -> Selection:
        """The common globs, followed by the project's own."""
        own = self.projects.get(project, ProjectSettings())
        exclude = tuple(each for glob in self.exclude for each in (glob, *_within(project, glob)))
        return Selection(self.include + own.include, exclude + own.exclude)

    def revisions_of(self, project: str) -> tuple[str, ...]:
        return self.revisions + self.projects.get(project, ProjectSettings()).revisions

    def without_credentials(self) -> "Settings":
        """Fit to be stored."""
        mirrored = {
            name: msgspec.structs.replace(project, url=parse_remote(project.url).url)
            for name, project in self.projects.items()
            if project.url
        }
        return msgspec.structs.replace(self, projects=self.projects | mirrored)


def _within(project: str, glob: str) -> list[str]:
    """A glob that starts with a project's name, as its paths in the index do, from that project's folder."""
    negation = "!" * glob.startswith("!")
    first, _, rest = glob.removeprefix("!").lstrip("/").partition("/")
    return [f"{negation}/{rest}"] if project and first == project and rest else []


def load_settings(
    root: Path, config: str | os.PathLike[str] | None = None, *, trust: bool = True
) -> Settings:
    """The settings in `config`, else those in the root's xref.toml (never trusted), else the defaults."""
    file = Path(config).expanduser() if config else root / SETTINGS_FILE
    if not config and not has_own_settings(root):
        return Settings()
    with _faults_of(file):
        settings = _convert(_read_table(file) if config else _read_own_table(root))
        _check_values(settings)
        settings = _with_absolute_roots(settings, file.absolute().parent)
        if not (config and trust):
            check_untrusted(settings, root)
    return settings


def has_own_settings(folder: Path) -> bool:
    return os.path.lexists(folder / SETTINGS_FILE) or _committed(folder) is not None


def _committed(folder: Path) -> bytes | None:
    """The settings file in the head of a bare repository."""
    head = repository_at(folder).head() if is_bare(folder) else None
    return _committed_in(folder, head) if head else None


@functools.lru_cache(2048)
def _committed_in(top: Path, commit: str) -> bytes | None:
    blob = repository_at(top).find_blob(commit, SETTINGS_FILE)
    return repository_at(top).read_blob(blob.id)[: _MEGABYTE + 1] if blob else None


def load_excludes(folder: Path) -> tuple[str, ...]:
    """The `exclude` of a project's own xref.toml. Its other keys would bear on all projects."""
    with _faults_of(folder / SETTINGS_FILE):
        table = _read_own_table(folder)
        if unknown := sorted(table.keys() - set(Settings.__struct_fields__)):
            raise ValueError(_unknown_key("", unknown[0]))
        settings = _convert({"exclude": table.get("exclude", ())})
        _check_values(settings)
    return settings.exclude


@contextmanager
def _faults_of(file: Path) -> Iterator[None]:
    try:
        yield
    except (ValueError, BadInput) as error:
        raise BadInput(f"{file}: {error}") from error


def _read_own_table(root: Path) -> dict[str, Any]:
    if not _is_inside(root / SETTINGS_FILE, root):
        raise ValueError("it is a link out of the tree; name it with --config if you trust it")
    committed = None if os.path.lexists(root / SETTINGS_FILE) else _committed(root)
    return _read_table(root / SETTINGS_FILE) if committed is None else _table_of(committed)


def _read_table(file: Path) -> dict[str, Any]:
    try:
        if not file.is_file():
            raise ValueError("there is no such settings file; check the path")
        with file.open("rb") as opened:
            return _table_of(opened.read(_MEGABYTE + 1))
    except OSError as error:
        raise ValueError(f"it cannot be read ({error.strerror})") from error


def _table_of(raw: bytes) -> dict[str, Any]:
    if len(raw) > _MEGABYTE:
        raise ValueError("a settings file may have at most 1 MB")
    table, codec = _parse(raw, "")
    if not guess_note(codec, ""):
        return table
    named = table.get("fallback_encoding")
    if stated := named if isinstance(named, str) else "":
        _check_encoding(stated)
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
        hint = "; put text with backslashes in 'single quotes'" if "\\" in str(error) else ""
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


def _convert(table: dict[str, Any]) -> Settings:
    """msgspec does not say under which key of a table a fault lies, so each entry is tried first."""
    for key, kind in ("languages", str), ("projects", ProjectSettings), ("project_groups", tuple[str, ...]):
        if isinstance(table.get(key), dict):
            for name, entry in table[key].items():
                _convert_part(entry, kind, f"{key}.{name}")
    settings: Settings = _convert_part(table, Settings, "")
    return settings


def _convert_part(value: object, kind: Any, key: str) -> Any:
    try:
        return msgspec.convert(value, kind)
    except msgspec.ValidationError as error:
        fault, _, inner_key = str(error).partition(" - at `$")
        key = (key + inner_key.rstrip("`")).lstrip(".")
        if unknown := re.fullmatch(r"Object contains unknown field `(.*)`", fault, re.DOTALL):
            raise ValueError(_unknown_key(key, unknown[1])) from error
        fault = fault.replace("Object ", "").replace("`object`", "`table`").replace("field", "key")
        raise ValueError(f"{key}: {fault[0].lower()}{fault[1:]}") from error


def _unknown_key(table: str, key: str) -> str:
    from difflib import get_close_matches

    tables: dict[str, type[Struct]] = {
        "limits": Limits,
        "macros": MacroRule,
        "patterns": PatternRule,
        "namespaces": NamespaceRule,
        "chain": ChainRules,
        "chain.tables": OperatorTable,
        "chain.tables.python_names": PythonName,
        "chain.tables.generated": Generated,
        "chain.forwards": Forward,
        "projects": ProjectSettings,
        "mirrors": MirrorSettings,
        "opensearch": OpenSearchSettings,
    }
    parts = re.sub(r"\[.*?\]", "", table)
    known = (tables.get(parts) or tables.get(parts.partition(".")[0], Settings)).__struct_fields__
    if table and key in Settings.__struct_fields__:
        mend = "move it above the first [table]"
    elif close := get_close_matches(key.lower(), known, 1):
        mend = f"did you mean {close[0]}?"
    else:
        mend = f"the keys are {', '.join(known)}"
    return f"unknown key {key!r}{f' in {table}' if table else ''}; {mend}"


def _check_values(settings: Settings) -> None:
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
        _check_encoding(settings.fallback_encoding)
    if settings.languages:
        _check_languages(settings.languages)
    for name in settings.attribute_macros:
        if not re.fullmatch(r"[\w*]+", name):
            raise ValueError(f"attribute_macros: {name!r} is not the name of a macro")
    if settings.macros or settings.patterns or settings.namespaces:
        from xref.languages.rules import validate_rules

        validate_rules(settings.macros, settings.patterns, settings.namespaces)
    if settings.chain != ChainRules():
        from xref.languages.rules import validate_chain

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


def _check_encoding(name: str) -> None:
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
    from xref.languages.table import LANGUAGES, named

    for ending, language in languages.items():
        if named(language) is None:
            known = ", ".join(sorted(LANGUAGES))
            raise ValueError(f"languages: {language!r}, given for {ending!r}, is not one of {known}")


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


def check_untrusted(settings: Settings, root: Path) -> None:
    mend = "name the file with --config if you trust it"
    if settings.project_groups or settings.mirrors != MirrorSettings():
        raise BadInput(f"`mirrors` and `project_groups` do not count in a tree's own settings; {mend}")
    for name, project in settings.projects.items():
        if project.url:
            raise BadInput(f"projects.{name}.url does not count in a tree's own settings; {mend}")
        folder = root / (project.root or name)
        if not _is_inside(folder, root):
            raise BadInput(f"projects.{name}.root lies outside the tree; {mend}")
        if any(part in (".git", ".xref") for part in folder.resolve().relative_to(root.resolve()).parts):
            raise BadInput(f"projects.{name}.root is not a folder of sources; {mend}")
    for name in settings.readers:
        raise BadInput(f"projects.{name}.readers cannot be left to a file that the tree may change; {mend}")
    for key, most in _UNTRUSTED_LIMITS.items():
        if getattr(settings.limits, key) > most:
            raise BadInput(f"limits.{key} may be at most {most} in a tree's own settings; {mend}")


def _is_inside(path: Path, root: Path) -> bool:
    return Path(os.path.realpath(path)).is_relative_to(os.path.realpath(root))
