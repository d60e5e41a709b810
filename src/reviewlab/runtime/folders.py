"""The user's settings, cache and data folders. `REVIEWLAB_HOME` replaces all three. None is made here."""

import os
from pathlib import Path


def settings_folder() -> Path:
    return _find_home() or _find_platform_folder("config")


def cache_folder() -> Path:
    return home / "cache" if (home := _find_home()) else _find_platform_folder("cache")


def data_folder() -> Path:
    return home / "data" if (home := _find_home()) else _find_platform_folder("data")


def _find_home() -> Path | None:
    return Path(home).expanduser().absolute() if (home := os.environ.get("REVIEWLAB_HOME")) else None


def _find_platform_folder(purpose: str) -> Path:
    import platformdirs

    return Path(getattr(platformdirs.PlatformDirs("reviewlab", appauthor=False), f"user_{purpose}_dir"))
