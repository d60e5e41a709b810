"""Tells tests, with their helpers and fixtures, from product code that only has a name like theirs."""

from collections.abc import Callable, Iterable
from functools import cache

from reviewlab.core.change import FileChange
from reviewlab.core.paths import find_test_folder, is_source, is_test, language_name, suffix
from reviewlab.core.patterns import Pattern

_PYTHON = Pattern(
    r"(?m)^[ \t]*(?:import|from) [^\n]{0,200}"
    r"\b(?:_?pytest\w*|unittest|doctest|nose|hypothesis|mock|absltest|test(?:ing|client)|(?<=\.)test(?= import|\.))\b"
    r"|^[ \t]*(?:async )?def test\w*\(\)|^class \w+\([^)\n]*TestCase"
)
_JAVASCRIPT = Pattern(
    r"""(?<![.\w])(?:describe|it|test|suite|bench)(?:\.(?:each\b|(?:\w+\.)?\w+\(\s*['"`])|\(\s*['"`])"""
    r"|(?<![.\w])(?:describe|expect\w*)[(<]|\b(?:Deno\.test|QUnit\.|RuleTester|jest\.|vi\.(?:fn|mock)|cy\.\w+\()"
    r"""|['"](?:vitest|@jest/|@testing-library/|@playwright/test|(?:node|bun):test|(?:chai|mocha|ava|tape?|sinon|uvu|supertest|tsd)['"/])"""
)
_JVM = Pattern(
    r"\bimport (?:static )?[\w.]*\b(?:junit|testng|mockito|assertj|hamcrest|kotlin\.test|kotest|cucumber)\b|@\w*Test\b"
    r"|\bextends (?:\w*Test(?:Case|Base)|(?:Abstract|Base)\w*Test)\b"
)
_GO = Pattern(r'"(?:testing|net/http/httptest)"|/(?:testify|ginkgo|gomega|gomock)\b')
_FRAMEWORKS = {"Python": _PYTHON, "JavaScript": _JAVASCRIPT, "TypeScript": _JAVASCRIPT, "Java": _JVM, "Go": _GO}
_TEST_FUNCTION = Pattern(r"\bdef test")
_ASSERTION = Pattern(r"(?i)assert|\bexpect\(|raises\b|\bmock")
_STAND_IN = Pattern(r"\b(?:class|function|func|type|def|const) (?:[Ff]ake|[Mm]ock|[Ss]tub|[Dd]ummy)")
_HELPER_NAME = Pattern(
    r"(?i)helper|util|fixture|mock|fake|stub|factor(?:y|ies)|support|setup|harness|settings|__init__"
)
_BY_THE_BUILD = Pattern(
    r"^(?:(?:packages|apps|libs|modules|crates)/[^/]+/)?(?:tests?|e2e)/|(?:^|/)(?:__tests__|testdata)/"
    r"|(?:^|/)src/(?:it|[\w-]*[tT]est\w*)/(?:java|kotlin|scala|groovy|resources)/|_test\.go$|(?:^|/)conftest\.py$"
)
_BUILD_FILES = ("package.json", "pyproject.toml", "setup.py", "go.mod", "pom.xml", "build.gradle", "build.gradle.kts")


def find_tests(files: Iterable[FileChange], list_paths: Callable[[], Iterable[str]] = tuple) -> set[str]:
    """The paths of those `files` that are test code. `list_paths` gives the project's, and is called only in doubt."""

    @cache
    def find_suites() -> set[str]:
        """The folders that are named for tests and either hold one or stand beside a build file."""
        paths = set(list_paths())
        folders = {path: folder for path in paths if (folder := find_test_folder(path))}
        beside = {folder: folder[: folder.rfind("/", 0, -1) + 1] for folder in folders.values()}
        suites = {folder for folder, parent in beside.items() if any(parent + name in paths for name in _BUILD_FILES)}
        return suites | {folder for path, folder in folders.items() if is_test(path.rpartition("/")[2])}

    return {file.path for file in files if is_test(file.path) and _holds_test_code(file, find_suites)}


def is_test_file(file: FileChange) -> bool:
    return bool(find_tests([file]))


def _holds_test_code(file: FileChange, find_suites: Callable[[], set[str]]) -> bool:
    """For a file whose path suggests a test."""
    path, folder = file.path, find_test_folder(file.path)
    framework = _FRAMEWORKS.get(language_name(path))
    if _BY_THE_BUILD.search(path) or not (framework or (folder and (is_source(path) or not suffix(path)))):
        return True
    # The old text, so that a change cannot make product code a test by adding an import.
    text = file.text("old") if file.text("old").strip() else file.text("new")
    if not file.whole:
        text = "\n".join([text, file.text("new"), *(hunk.heading for hunk in file.hunks)])
        # The imports are out of sight.
        if _ASSERTION.search(text) or _TEST_FUNCTION.search(text):
            return True
    if (framework and framework.search(text)) or (_TEST_FUNCTION.search(text) and _ASSERTION.search(text)):
        return True
    below = path.removeprefix(folder) if folder else path.rpartition("/")[2]
    if _STAND_IN.search(text) or _HELPER_NAME.search(below):
        return True
    return bool(folder) and folder in find_suites()
