"""A project's downloads, kept from one build to the next. Builds get copies, and no project sees another's."""

import json
import re
import shutil
from collections.abc import Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from urllib.parse import quote

from filelock import FileLock

from reviewlab.runtime.folders import cache_folder
from reviewlab.sandbox import UntrustedFolder

_FORMAT = 1
_NOTES = "notes.json"
# Locks, and Maven's memory of where a file came from or failed to come from.
_PASSING = re.compile(r"(\.lock|\.lck|\.part|\.lastUpdated|/_untracked|/resolver-status\.properties)$")


class DependencyStore:
    """It is replaced as a whole, notes and all, since Gradle's indexes must agree with each other."""

    def __init__(self, project: str, system: str) -> None:
        self._folder = cache_folder() / "dependencies" / f"{system}-{quote(project.lower(), safe='')[-200:]}"

    def restore(self, home: UntrustedFolder) -> dict[str, str]:
        """Fills a home in which nothing has run yet, and returns the notes."""
        with self._locked(), suppress(OSError, ValueError, KeyError):
            record = json.loads((self._folder / "kept" / _NOTES).read_bytes())
            if record["format"] == _FORMAT:
                shutil.copytree(self._folder / "kept/home", home.path, dirs_exist_ok=True)
                return dict(record["notes"])
        return {}

    def keep(self, home: UntrustedFolder, folders: Sequence[str], notes: dict[str, str]) -> None:
        """`folders` are patterns. Nothing may be running in `home`. What is not worth keeping is removed there too."""
        names = [name for name in home.files() if any(fnmatchcase(name, f"{folder}/*") for folder in folders)]
        for name in filter(_PASSING.search, names):
            home.remove(name)
        new, old, kept = (self._folder / name for name in ("new", "old", "kept"))
        with self._locked():
            for folder in (new, old):
                shutil.rmtree(folder, ignore_errors=True)
            (new / "home").mkdir(parents=True)
            for name in (name for name in names if not _PASSING.search(name)):
                (target := new / "home" / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(home.path / name, target)
                target.chmod(0o755 if (home.path / name).stat().st_mode & 0o100 else 0o644)
            (new / _NOTES).write_text(json.dumps({"format": _FORMAT, "notes": notes}))
            with suppress(FileNotFoundError):
                kept.rename(old)
            new.rename(kept)
            shutil.rmtree(old, ignore_errors=True)

    def _locked(self) -> FileLock:
        self._folder.mkdir(parents=True, exist_ok=True)
        return FileLock(self._folder / "lock")
