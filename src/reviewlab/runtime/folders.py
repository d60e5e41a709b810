"""The user's settings, cache and data folders. `REVIEWLAB_HOME` replaces all three. None is made here."""

import os
from pathlib import Path


def settings_folder() -> Path:
    return _find_folder("config", "")


def cache_folder() -> Path:
    return _find_folder("cache", "cache")


def data_folder() -> Path:
    return _find_folder("data", "data")


def _find_folder(purpose: str, under_home: str) -> Path:
    if home := os.environ.get("REVIEWLAB_HOME"):
        return Path(home).expanduser().absolute() / under_home
    import platformdirs

    return Path(getattr(platformdirs.PlatformDirs("reviewlab", appauthor=False), f"user_{purpose}_dir"))
