"""The settings in xref.toml."""

from xref.settings.checks import check_untrusted
from xref.settings.keys import Limits, ProjectSettings, Settings
from xref.settings.reading import SETTINGS_FILE, check_passed, has_own_settings, load_excludes, load_settings

__all__ = [
    "SETTINGS_FILE",
    "Limits",
    "ProjectSettings",
    "Settings",
    "check_passed",
    "check_untrusted",
    "has_own_settings",
    "load_excludes",
    "load_settings",
]
