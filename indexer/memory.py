"""Which settings hold for a run. The index remembers them, so that a lost file opens nothing."""

import os
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from xref.errors import BadInput
from xref.history.git import GitFailed
from xref.history.ignores import read_git_exclude
from xref.selection import printable
from xref.settings import (
    SETTINGS_FILE,
    Settings,
    check_passed,
    check_untrusted,
    has_own_settings,
    load_excludes,
    load_settings,
)
from xref.store.records import Meta, Selection, decoder


class ChosenSettings(Struct, frozen=True):
    settings: Settings
    config: str = ""
    were_passed: bool = False
    seal: int = 0
    is_stated: bool = True
    """False for the defaults, where there never was a settings file."""
    warning: str = ""

    def noted_in(self, meta: Meta) -> Meta:
        encoded = msgspec.msgpack.encode(self.settings.without_credentials()) if self.is_stated else b""
        return replace(
            meta, config=self.config, settings=encoded, settings_were_passed=self.were_passed, seal=self.seal
        )


def named_settings(
    root: Path, config: str | os.PathLike[str] | None, settings: Settings | None
) -> ChosenSettings:
    """Those that the user gives for this run."""
    if settings:
        check_passed(settings)
        return ChosenSettings(settings, were_passed=True, seal=_seal(root))
    assert config
    file = printable(os.path.abspath(os.path.expanduser(config)))
    return ChosenSettings(load_settings(root, config), file, seal=_seal(root))


def remembered_settings(root: Path, recorded: Meta, *, lies_inside: bool) -> ChosenSettings:
    """Those of a run that is given none. An index that `lies_inside` its tree may have come with it."""
    trust = not lies_inside or recorded.seal == _seal(root)
    if recorded.config:
        if not os.path.exists(recorded.config):
            mend = "restore it, name another with --config, or run `xref index --forget-settings`"
            raise BadInput(
                f"the index was made with the settings in {recorded.config}, which is gone; {mend}"
            )
        return ChosenSettings(
            load_settings(root, recorded.config, trust=trust), recorded.config, seal=recorded.seal
        )
    if has_own_settings(root) and not recorded.settings_were_passed:
        return ChosenSettings(load_settings(root))
    earlier = _settings_in(recorded)
    if earlier is None:
        return ChosenSettings(Settings(), is_stated=False)
    if not (recorded.settings_were_passed and trust):
        check_untrusted(earlier, root)
    if recorded.settings_were_passed:
        return ChosenSettings(earlier, were_passed=True, seal=recorded.seal)
    return ChosenSettings(earlier, warning=_gone(root) if earlier != Settings() else "")


def project_selection(
    root: Path, folder: Path, common: Selection, earlier: Selection, warnings: list[str], is_mirror: bool
) -> Selection:
    """Add what the project's folder says. Whatever cannot be read there now stays as it was."""
    own = earlier.own_exclude
    try:
        if folder != root and has_own_settings(folder):
            own = load_excludes(folder)
        elif own and (folder.exists() or not is_mirror):
            warnings.append(_gone(folder))
    except BadInput as error:
        own = own or ("*",)
        warnings.append(f"{error}; until then, {', '.join(own)} is excluded there")
    except GitFailed:
        pass  # The scan of that bare repository fails too, and says why.
    git_exclude = () if is_mirror else read_git_exclude(folder)
    return replace(
        common, own_exclude=own, git_exclude=earlier.git_exclude if git_exclude is None else git_exclude
    )


def _settings_in(recorded: Meta) -> Settings | None:
    if recorded.settings:
        return decoder(Settings)(recorded.settings)
    # An index of release 0.1.0 kept only the globs.
    excluded = [glob for selection in recorded.selections.values() for glob in selection.exclude]
    return Settings(exclude=tuple(dict.fromkeys(excluded))) if excluded else None


def _gone(folder: Path) -> str:
    mend = "write a new one, or run `xref index --forget-settings`"
    return f"{folder / SETTINGS_FILE} is gone, but its settings still hold; {mend}"


def _seal(root: Path) -> int:
    with suppress(OSError):
        return root.stat().st_ino % 2**63
    return -1
