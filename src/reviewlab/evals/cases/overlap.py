"""Which cases share code: those that hold the same file, or one that was renamed, copied or split from it."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from reviewlab.core.case import Case

# Comments, imports and short lines are alike in files that have nothing to do with each other.
_NOT_CODE = ("#", "//", "/*", "*", "@", "import ", "from ", "package ", "using ", "use ")
_MIN_LINE_LENGTH = 20
_MIN_SHARED_LINES = 3
_MAX_HOLDERS = 8  # a line that so many files hold is an idiom


class FileKey(NamedTuple):
    """A file over all its versions. Where no repository is named, `number` tells unrelated files of one path apart."""

    repo: str
    path: str
    number: int = 0


@dataclass
class CaseGroup:
    """A case with its twin, and the files that they hold.

    `written` and `faulty` are the hashes of the lines that they add, and of those that their labels fix. `related`
    are their files, those that resemble them, and those that hold their fixes or most of what they add.
    """

    repo: str
    ids: list[str] = field(default_factory=list)
    files: set[FileKey] = field(default_factory=set)
    related: set[FileKey] = field(default_factory=set)
    written: set[int] = field(default_factory=set)
    faulty: set[int] = field(default_factory=set)


class OverlapIndex:
    """The files and lines of a stream of cases. It keeps hashes, and none of their text."""

    def __init__(self) -> None:
        self.groups: list[CaseGroup] = []
        self._group_by_id: dict[str, CaseGroup] = {}
        self._seen: dict[FileKey, set[int]] = defaultdict(set)
        self._code: dict[FileKey, set[int]] = defaultdict(set)
        self._holders: dict[int, list[FileKey]] = defaultdict(list)
        self._unnamed: dict[tuple[str, int], FileKey] = {}

    def add(self, case: Case, repo: str | None) -> None:
        if not (group := self._group_by_id.get(case.id) or self._group_by_id.get(case.twin or case.id)):
            self.groups.append(group := CaseGroup((repo or "").casefold()))
        group.ids.append(case.id)
        self._group_by_id[case.id] = self._group_by_id[case.twin or case.id] = group
        for path, text in case.context.items():
            group.files.add(self._add_file(group.repo, path, _split(text)))
        for path, texts in case.files.items():
            old, new = _split(texts.before), _split(texts.after)
            group.files.add(self._add_file(group.repo, path, old | new))
            group.written |= _hash_code(new - old)
        for edit in (edit for label in case.labels for edit in label.fix):
            group.faulty |= _hash_code(_split(edit.text))

    def relate(self) -> list[CaseGroup]:
        """Fills in each group's `related` files, once all the cases are added."""
        for group in self.groups:
            group.related = self._find_related(group)
        return self.groups

    def _find_related(self, group: CaseGroup) -> set[FileKey]:
        holders = Counter(file for line in group.written for file in self._get_holders(line))
        return group.files.union(
            (file for file, shared in holders.items() if _is_copy(shared, len(group.written))),
            *map(self._get_holders, group.faulty),
            *(self.similar[file] for file in group.files),
        )

    @cached_property
    def similar(self) -> dict[FileKey, set[FileKey]]:
        """For each file, the others with which it shares half of the shorter one's code. Add all the cases first."""
        similar: dict[FileKey, set[FileKey]] = defaultdict(set)
        for file, code in self._code.items():
            for other, shared in Counter(other for line in code for other in self._holders[line]).items():
                is_same = code == self._code[other]
                if is_same or _is_copy(shared, min(len(code), len(self._code[other]))):
                    similar[file].add(other)
                    similar[other].add(file)
        return similar

    def _get_holders(self, line: int) -> list[FileKey]:
        holders = self._holders.get(line, [])
        return holders if len(holders) < _MAX_HOLDERS else []

    def _add_file(self, repo: str, path: str, lines: set[str]) -> FileKey:
        file = FileKey(repo, path) if repo else self._identify(path, _hash_code(lines))
        seen = self._seen[file]
        unseen = [line for line in lines if hash(line) not in seen]
        seen.update(map(hash, unseen))
        for line in _hash_code(unseen) - self._code[file]:
            self._code[file].add(line)
            if len(self._holders[line]) < _MAX_HOLDERS:
                self._holders[line].append(file)
        return file

    def _identify(self, path: str, code: set[int]) -> FileKey:
        """Hand-written cases reuse names such as main.py, so the same path is the same file only with common code."""
        lines = code or {0}
        known = Counter(self._unnamed[path, line] for line in lines if (path, line) in self._unnamed)
        file = max(sorted(known), key=known.__getitem__, default=None)
        if file is None or known[file] < min(len(lines) / 2, _MIN_SHARED_LINES):
            file = FileKey("", path, len(self._seen))
        self._unnamed.update({(path, line): file for line in lines})
        return file


def _split(text: str | None) -> set[str]:
    return set(text.split("\n")) if text else set()


def _hash_code(lines: Iterable[str]) -> set[int]:
    return set(map(hash, select_code(lines)))


def select_code(lines: Iterable[str]) -> set[str]:
    """The lines by which a file can be recognised, without their indentation."""
    return {line for line in map(str.strip, lines) if len(line) >= _MIN_LINE_LENGTH and not line.startswith(_NOT_CODE)}


def repeats(text: str, original: str) -> bool:
    """Whether a file is a copy of another, or holds most of its code."""
    code = select_code(_split(original))
    return text == original or _is_copy(len(code & select_code(_split(text))), len(code))


def _is_copy(shared: int, total: int) -> bool:
    """Whether so many lines of some code, found elsewhere, are a copy of it."""
    return shared >= max(total / 2, _MIN_SHARED_LINES)
