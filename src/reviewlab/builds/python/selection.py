"""Puts pytest's settings back as they were, and leaves the rest of a shared file as it is."""

import re

_OWN_FILES = ("pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml")
_HEADINGS = {"pyproject.toml": r"tool\.pytest(?:\.ini_options)?", "setup.cfg": "tool:pytest", "tox.ini": "pytest"}
_ANY_HEADING = r"\[+[\w.:\"' -]+\]+[ \t\r]*(?:[#;].*)?$"

SETTINGS_FILES = (*_OWN_FILES, *_HEADINGS)


def _restore_settings(name: str, old: str | None, new: str | None) -> str | None:
    if name in _OWN_FILES:
        return old
    section = re.compile(rf"^\[{_HEADINGS[name]}\].*\n?(?:(?!{_ANY_HEADING}).*\n?)*", re.M)
    before = section.findall(old or "")
    if before == section.findall(new or ""):
        return new
    return "\n".join([section.sub("", new or ""), *before])
