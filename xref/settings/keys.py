"""The keys of xref.toml. docs/settings.md describes each."""

from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from xref.mirrors.remotes import parse_remote
from xref.mirrors.settings import MirrorSettings
from xref.model.chainrules import ChainRules
from xref.model.facts import MacroRule, NamespaceRule, PatternRule, SyntaxSettings
from xref.store.records import Selection

MEGABYTE = 2**20


class Limits(Struct, frozen=True, forbid_unknown_fields=True):
    parse_megabytes: Annotated[float, Meta(gt=0, le=1024)] = SyntaxSettings().parse_bytes / MEGABYTE
    parse_seconds: Annotated[float, Meta(gt=0, le=3600)] = SyntaxSettings().parse_seconds
    text_megabytes: Annotated[float, Meta(gt=0, le=1024)] = 64

    @property
    def text_bytes(self) -> int:
        return int(self.text_megabytes * MEGABYTE)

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
            parse_bytes=int(self.limits.parse_megabytes * MEGABYTE),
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
