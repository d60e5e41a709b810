"""What the whole change adds and removes, so that a rule can tell code that moved from code that is new or gone."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property

from reviewlab.core.change import FileChange
from reviewlab.core.paths import is_prose
from reviewlab.core.patterns import Pattern

# Other files are not parsed for this: a wrong guess only makes a rule keep quiet.
_DEFINITION = Pattern(
    r"(?m)\b(?:def|function|class|func(?: \([^)\n]*\))?) +(\w+)|\bconst (\w+) = (?:async )?\("
    r"|^[ \t]*(?:public|protected|private|static|async) [^=(\n]*?(\w+)\("
)
_ASIDE = Pattern(r"(?i)\s*(#|//|/?\*|(\w+\.)*(_?s?log|logger|logging|console|System\.out)\.\w+\(|(fmt\.)?print\w*\()")


def find_identifiers(text: str) -> set[str]:
    """The identifiers that tell one piece of code from another."""
    return set(re.findall(r"[A-Za-z_]\w{2,}", text)) - {"self", "this", "None", "null", "nil", "not", "instanceof"}


def strip_whitespace(line: str) -> str:
    return "".join(line.split())


class LineIndex:
    """The files in which each line, word and definition was added, or removed. Layout does not count."""

    def __init__(self, lines_by_path: Iterable[tuple[str, Iterable[str]]], tests: Collection[str]) -> None:
        self._lines: dict[str, set[str]] = defaultdict(set)
        self._words: dict[str, set[str]] = defaultdict(set)
        self._defined: dict[str, set[str]] = defaultdict(set)
        self.texts: dict[str, str] = {}
        for path, lines in lines_by_path:
            self.texts[path] = "\n".join(lines)
            for line in lines:
                self._lines[strip_whitespace(line)].add(path)
            if not is_prose(path) and path not in tests:
                for word in find_identifiers("\n".join(lines)):
                    self._words[word].add(path)
                for found in _DEFINITION.finditer("\n".join(line[:200] for line in lines)):
                    self._defined[found[found.lastindex or 0]].add(path)

    def has_lines(self, text: str, besides: str = "") -> bool:
        """Whether each line of `text` that says anything is there, in a file other than `besides`."""
        lines = [strip_whitespace(line) for line in text.split("\n") if re.search(r"\w", line)]
        return bool(lines) and all(_other_than(self._lines.get(line, ()), besides) for line in lines)

    def has_word(self, word: str, besides: str = "") -> bool:
        """Whether the word occurs in a file other than `besides`. Tests and prose do not count."""
        return _other_than(self._words.get(word, ()), besides)

    def defines(self, name: str, besides: str = "") -> bool:
        """Whether a line seems to define a function or class of this name. Tests and prose do not count."""
        return _other_than(self._defined.get(name, ()), besides)


def _other_than(paths: Iterable[str], besides: str) -> bool:
    return any(path != besides for path in paths)


class ChangeIndex:
    """The added and removed lines of a whole change.

    `tests` are the paths of test code, and `extracts` those given to code taken out of other files.
    """

    def __init__(
        self, files: Sequence[FileChange], tests: Collection[str] = (), extracts: Collection[str] = ()
    ) -> None:
        self.tests = tests
        self.extracts = extracts
        self.added = LineIndex(((file.path, file.added.values()) for file in files), tests)
        self.removed = LineIndex(((file.path, file.removed.values()) for file in files), tests)

    @cached_property
    def written(self) -> dict[str, int]:
        """How many added lines of each file hold a word that its removed lines lack, comments and logging aside."""
        counts = {}
        for path, text in self.added.texts.items():
            known = set(re.findall(r"\w+", self.removed.texts[path]))
            lines = (line for line in text.split("\n") if not _ASIDE.match(line))
            counts[path] = sum(not known.issuperset(re.findall(r"\w+", line)) for line in lines)
        return counts
