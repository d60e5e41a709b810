"""Chooses the few tests to run for a bug. No choice depends on a measured time, so that a seed gives the same ones."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from functools import cache
from itertools import chain, zip_longest
from posixpath import basename, dirname, splitext
from typing import TypeVar

from reviewlab.core.text import split_words
from reviewlab.engine.prove.results import get_function_name
from reviewlab.evals.tasks.making.baseline import Baseline, PassingTest
from reviewlab.evals.tasks.making.bugs import Bug, draw
from reviewlab.evals.tasks.snapshots import Snapshot, read_text

# Loading a file of tests costs more than running a few of them.
_MAX_FILES, _MAX_TESTS = 3, 40
_MAX_GUESSED_FILES, _MAX_GUESSED = 8, 400

_Item = TypeVar("_Item")


def take_turns(items: Iterable[_Item], key: Callable[[_Item], Hashable]) -> list[_Item]:
    """Reorders items so that each key has a turn before any has another."""
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return [item for item in chain.from_iterable(zip_longest(*groups.values())) if item is not None]


class TestChooser:
    """Goes by the tests that ran each line. Where that is unknown it goes by names, and a wrong guess loses a bug."""

    __test__ = False

    def __init__(self, files: Snapshot, baseline: Baseline, seed: int) -> None:
        self._baseline, self._tests = baseline, baseline.tests
        order = sorted(range(len(self._tests)), key=lambda index: draw(seed, self._tests[index].id))
        # Many cases of one test function tell less than one case each of many.
        order = take_turns(order, lambda index: get_function_name(self._tests[index].id))
        self._places = {index: place for place, index in enumerate(order)}
        self._by_file: dict[str, list[int]] = defaultdict(list)
        for index in order:
            self._by_file[self._tests[index].file].append(index)
        self._read_words = cache(lambda path: Counter(re.findall(r"\w+", read_text(files, path) or "")))

    def choose_suspects(self, bug: Bug) -> list[PassingTest]:
        """The tests that are likeliest to fail."""
        if not (groups := list(filter(None, self._list_groups(bug)))):
            return self._guess(bug)
        # A test that runs a line which few others do was probably written for it.
        rarity = {index: len(group) for group in sorted(groups, key=len, reverse=True) for index in group}
        weights: dict[str, float] = defaultdict(float)
        for index in sorted(rarity):
            weights[self._tests[index].file] += 1 / rarity[index]
        files = sorted(weights, key=lambda file: (file not in bug.likely_tests, -weights[file], file))[:_MAX_FILES]
        near = [index for index in rarity if self._tests[index].file in files]
        near.sort(key=lambda index: (rarity[index], self._places[index]))
        near = take_turns(near, lambda index: get_function_name(self._tests[index].id))
        # A real fix is rare, and often only the tests that came with it fail.
        return [self._tests[index] for index in near[: _MAX_GUESSED if bug.likely_tests else _MAX_TESTS]]

    def list_unaffected(self, bug: Bug) -> list[PassingTest]:
        """The tests that are known not to reach the bug."""
        groups = [self._list_groups(Bug((edit,))) for edit in bug.edits]
        if not all(found and all(found) for found in groups):
            return []
        reaching = {index for found in groups for group in found for index in group}
        return [test for index, test in enumerate(self._tests) if index not in reaching]

    def _list_groups(self, bug: Bug) -> list[tuple[int, ...]]:
        groups = []
        for edit in bug.edits:
            found = self._baseline.list_groups(edit.path, range(edit.start_line, edit.end_line + 1))
            groups += found or self._baseline.list_groups(edit.path, (edit.start_line - 1, edit.end_line + 1))
        return groups

    def _guess(self, bug: Bug) -> list[PassingTest]:
        """Every test of the files that have most to do with the bug's, since most tools run a file's tests together."""
        stems = [_get_stem(path) for path in bug.paths]
        callers = [_get_stem(path) for path in self._baseline.lines if any(map(self._read_words(path).get, stems))]
        scores = {file: self._relate(file, bug, stems, callers) for file in self._by_file}
        ranked = sorted(scores, key=lambda file: (-scores[file], file))
        files = [file for file in ranked if scores[file] > 1][:_MAX_GUESSED_FILES] or ranked[:_MAX_FILES]
        names = [function.lower().strip("_") for function in bug.functions]
        indexes = [index for file in files for index in self._by_file[file]]
        indexes = take_turns(indexes, lambda index: self._tests[index].file)
        indexes.sort(key=lambda index: not any(name in self._tests[index].id.lower() for name in names))
        return [self._tests[index] for index in indexes[:_MAX_GUESSED]]

    def _relate(self, file: str, bug: Bug, stems: Sequence[str], callers: Sequence[str]) -> int:
        """Counts its name, its mentions of the bug's files, functions and callers, and, as 1, being in their folder."""
        words = self._read_words(file)
        own, functions, others = (
            min(sum(words[name] for name in names), 5) for names in (stems, bug.functions, callers)
        )
        is_its_test = file in bug.likely_tests or file in bug.paths or _is_named_after(file, stems)
        named = 40 * is_its_test + 10 * _is_named_after(file, callers)
        return named + (2 + functions) * own + functions + others + (dirname(file) in map(dirname, bug.paths))


def _get_stem(path: str) -> str:
    return splitext(basename(path))[0]


def _is_named_after(file: str, stems: Collection[str]) -> bool:
    words = [word for word in split_words(_get_stem(file)) if word not in ("test", "tests", "spec")]
    return any(words == list(split_words(stem)) for stem in stems)
