"""Tells tests, with their helpers and fixtures, from product code that only has a name like theirs."""

from collections.abc import Callable, Iterable
from functools import cached_property

from reviewlab.analysis.languages.registry import entry_of
from reviewlab.analysis.languages.testing import Testing
from reviewlab.analysis.syntax.language import load_table
from reviewlab.core.file_change import FileChange
from reviewlab.core.paths import find_test_folder, is_source, is_test
from reviewlab.core.patterns import Pattern

_TEST_FUNCTION = Pattern(r"\bdef test")
_ASSERTION = Pattern(r"(?i)assert|\bexpect\(|raises\b|\bmock")
_TEST_DOUBLE = Pattern(r"\b(?:class|function|func|type|def|const) (?:[Ff]ake|[Mm]ock|[Ss]tub|[Dd]ummy)")
_HELPER_NAME = Pattern(
    r"(?i)helper|util|fixture|mock|fake|stub|factor(?:y|ies)|support|setup|harness|settings|__init__"
)
_TEST_BY_CONVENTION = Pattern(
    r"^(?:(?:packages|apps|libs|modules|crates)/[^/]+/)?(?:tests?|e2e)/|(?:^|/)(?:__tests__|testdata|src/test)/"
    r"|(?:^|/)src/(?:it|[\w-]*[tT]est\w*)/(?:java|kotlin|scala|groovy|resources)/"
)
_BUILD_FILES = ("package.json", "pyproject.toml", "setup.py", "go.mod", "pom.xml", "build.gradle", "build.gradle.kts")


class TestCode:
    """The set of a project's test files. Files are listed (`list_paths`) and read only where a path is ambiguous."""

    def __init__(self, list_paths: Callable[[], Iterable[str]] = tuple) -> None:
        self._list_paths = list_paths

    def includes_change(self, file: FileChange) -> bool:
        """Whether a changed file is a test. The old text decides, so that adding an import cannot make it one."""
        if file.whole:
            return self.includes(file.path, lambda _: file.before if (file.before or "").strip() else file.after)
        # Hunks seldom show the imports, so any sign of a test has to do.
        shown = "\n".join(line for hunk in file.hunks for line in (hunk.heading, *hunk.old_lines(), *hunk.new_lines()))
        has_sign = _ASSERTION.search(shown) or _TEST_FUNCTION.search(shown)
        return is_test(file.path) if has_sign else self.includes(file.path, lambda _: shown)

    def includes(self, path: str, read: Callable[[str], str | None]) -> bool:
        if not is_test(path):
            return False
        folder, name = find_test_folder(path), path.rpartition("/")[2]
        testing: Testing | None = load_table(entry.family, "testing") if (entry := entry_of(path)) else None
        needs_reading = testing or (folder and is_source(path))
        if testing and testing.certain_paths.search(path):
            return True
        if _TEST_BY_CONVENTION.search(path) or (folder and is_test(name)) or not needs_reading:
            return True
        if _HELPER_NAME.search(path.removeprefix(folder) if folder else name):
            return True
        text = read(path) or ""
        if testing and testing.frameworks.search(text):
            return True
        if _TEST_FUNCTION.search(text) and _ASSERTION.search(text):
            return True
        return bool(_TEST_DOUBLE.search(text)) or (bool(folder) and folder in self._suites)

    @cached_property
    def _suites(self) -> set[str]:
        """The folders that are named for tests and either hold one or stand beside a build file."""
        paths = set(self._list_paths())
        folders = {path: folder for path in paths if (folder := find_test_folder(path))}
        parents = {folder: folder[: folder.rfind("/", 0, -1) + 1] for folder in folders.values()}
        suites = {folder for folder, parent in parents.items() if any(parent + name in paths for name in _BUILD_FILES)}
        return suites | {folder for path, folder in folders.items() if is_test(path.rpartition("/")[2])}
