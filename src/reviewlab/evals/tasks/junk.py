"""Tells what builds and test runs leave behind from the work of an agent."""

import re
from functools import lru_cache
from posixpath import basename, dirname, join

from pathspec import GitIgnoreSpec

from reviewlab.evals.tasks.snapshots import Snapshot, list_folders, read_text

_FOLDERS = re.compile(
    r"\.git|__pycache__|node_modules|\.(pytest|mypy|ruff)_cache|\.(hypothesis|tox|nox|gradle|venv|nyc_output)"
    r"|htmlcov|.*\.(egg|dist)-info",
    re.I,
)
_FILES = re.compile(r".*\.(py[cod]|class|so|o|a|jar|orig|rej|swp)|\.coverage(\..*)?|hs_err_pid\d+\.log|Cargo\.lock")
_OUTPUT_FOLDERS = {
    "target": ("pom.xml", "Cargo.toml"),
    "build": ("build.gradle", "build.gradle.kts", "setup.py", "pyproject.toml"),
}


class Junk:
    """Goes by the original tree alone, so that an agent's own `.gitignore` changes nothing."""

    def __init__(self, original: Snapshot) -> None:
        self._original = original
        self._folders = {folder for path in original for folder in list_folders(path)}

    def is_folder(self, path: str) -> bool:
        if path in self._folders:
            return False
        name = basename(path)
        is_output = any(join(dirname(path), file) in self._original for file in _OUTPUT_FOLDERS.get(name, ()))
        return bool(is_output or _FOLDERS.fullmatch(name) or self._is_ignored(f"{path}/"))

    def is_file(self, path: str) -> bool:
        if path in self._original:
            return False
        return bool(_FILES.fullmatch(basename(path)) or self._is_ignored(path)) or any(
            map(self.is_folder, list_folders(path))
        )

    def _is_ignored(self, path: str) -> bool:
        """In a folder that was committed although a pattern such as `lib/` names it, new files count."""
        committed = [folder for folder in list_folders(path.rstrip("/")) if folder in self._folders]
        return self._matches(path) and not (committed and self._matches(f"{committed[-1]}/"))

    def _matches(self, path: str) -> bool:
        for folder in reversed(["", *list_folders(path.rstrip("/"))]):
            spec = _compile(read_text(self._original, join(folder, ".gitignore")) or "")
            if (ignored := spec.check_file(path[len(folder) :].lstrip("/")).include) is not None:
                return ignored
        return False


@lru_cache(maxsize=64)
def _compile(text: str) -> GitIgnoreSpec:
    return GitIgnoreSpec.from_lines(filter(_is_pattern, text.splitlines()))


def _is_pattern(line: str) -> bool:
    """Git passes over a malformed line."""
    try:
        GitIgnoreSpec.from_lines([line])
    except (ValueError, re.error):
        return False
    return True
