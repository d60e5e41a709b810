"""Which of a refinement's edits may be applied, and whether they amount to anything."""

import re
from contextlib import suppress
from enum import IntEnum

from reviewlab.analysis.languages.registry import language_of
from reviewlab.analysis.syntax.document import Document
from reviewlab.analysis.syntax.lowering import Unparsable
from reviewlab.builds import BUILD_SYSTEMS, BuildSystem
from reviewlab.core.paths import is_lock_file, is_test, suffix
from reviewlab.core.text import decode, split_lines
from reviewlab.evals.crab.scoring.trees import Edits, read
from reviewlab.sandbox import UntrustedFolder

_BUILD_FILE = re.compile(
    r"(^|/)(mvnw|gradlew|gradle\.properties|lombok\.config|junit-platform\.properties|testng\.xml|Makefile"
    r"|setup\.py|noxfile\.py|(site|user)customize\.py|requirements[^/]*\.txt|[^/]*\.(pth|pyc|class|jar))$"
    r"|^(\.mvn|gradle|buildSrc|build-logic|_?pytest|unittest)(/|\.py$)"
    r"|(^|/)META-INF/services/org\.(junit|testng|apache\.maven)\."
    r"|^(?!(.*/)?src/)(.*/)?(target|build)/(classes|test-classes|generated[^/]*|resources|[^/]*-(reports|results))/"
)


class Depth(IntEnum):
    """How far two versions differ. Line endings count for nothing."""

    NONE = 0
    LAYOUT_OR_COMMENTS = 1
    CODE = 2


def is_protected(path: str, system: BuildSystem | None) -> bool:
    """Whether it is a test, or has a say in how the project is built and tested."""
    configures = any(system.configures_tests(path) for system in BUILD_SYSTEMS.values())
    is_build_file = configures or is_lock_file(path) or _BUILD_FILE.search(path) is not None
    return is_build_file or (system.is_test(path) if system else is_test(path))


def syntax_error(edits: Edits, tree: UntrustedFolder) -> str:
    """No compiler reads Python, and the tests need not import every file."""
    for path, data in edits.items():
        if suffix(path) == "py" and (line := _error_line(path, data)) and not _error_line(path, read(tree, path)):
            return f"the main code did not compile ({path}:{line}: invalid syntax)"
    return ""


def depth_of(edits: Edits, tree: UntrustedFolder) -> Depth:
    return max((depth(path, read(tree, path), data) for path, data in edits.items()), default=Depth.NONE)


def depth(path: str, one: bytes | None, other: bytes | None) -> Depth:
    texts = [decode(data or b"") for data in (one, other)]
    if split_lines(texts[0]) == split_lines(texts[1]):
        return Depth.NONE
    return Depth.LAYOUT_OR_COMMENTS if _tokens(path, texts[0]) == _tokens(path, texts[1]) else Depth.CODE


def _tokens(path: str, text: str) -> list[object]:
    return list(document.tokens() if (document := _parsed(path, text)) else text.split())


def _error_line(path: str, data: bytes | None) -> int | None:
    return document.error_line if (document := _parsed(path, decode(data or b""))) else None


def _parsed(path: str, text: str) -> Document | None:
    if language := language_of(path):
        with suppress(Unparsable):
            return Document(language, text.replace("\r\n", "\n"))
    return None
