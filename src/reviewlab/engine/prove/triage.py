"""Classifies each regression by what the change did to its test, which shows whether the failure was intended."""

import re
from collections import Counter
from collections.abc import Sequence
from enum import Enum, auto
from functools import cached_property

from reviewlab.builds import RunStatus, TestResult
from reviewlab.core.change import Change
from reviewlab.core.paths import is_test
from reviewlab.core.project import Project
from reviewlab.core.text import abridge
from reviewlab.engine.prove.comparison import InconclusiveRun, Regression, TestComparison
from reviewlab.engine.prove.exit_codes import WHOLE_COMMAND
from reviewlab.engine.prove.javascript import is_script
from reviewlab.engine.prove.localization import split_blocks
from reviewlab.engine.prove.measuring import CoveragePlan
from reviewlab.engine.prove.moves import MovedCode
from reviewlab.engine.prove.outlines import parse_outline, read_test
from reviewlab.engine.prove.parameters import drops_cases
from reviewlab.engine.prove.pruning import PrunedRun, run_with_pruning
from reviewlab.engine.prove.regressions import recheck, revert_test_selection
from reviewlab.engine.prove.results import (
    get_function_name,
    has_failed,
    has_passed,
    list_passed,
    parse_traceback,
    strip_parameters,
)
from reviewlab.engine.prove.runner import TestRunner, explain_inconclusive, hit_a_limit

_ALWAYS_GONE = re.compile(
    r"NameError|ReferenceError|Cannot find module|ImportError|ModuleNotFoundError|unexpected keyword argument"
)
_NO_ATTRIBUTE = re.compile(r"(?<!'NoneType' object )(?:has no|does not have the) attribute '(\w+)'")
_NOT_CALLABLE = re.compile(r"([\w$]+)\)* is not a (?:function|constructor)")
_MISSING_NAME = re.compile(r"(?:name|named|attribute) '([\w.]+)'")
_DEFINED = re.compile(r"\b(?:def|class|import|as) +(\w+)|^\s*(?:self\.)?(\w+) *(?:[:,]|=(?!=))", re.M)
_SKIP = re.compile(r"(?i)\b(skip|xfail|xit|xdescribe|pending)\b|@(Disabled|Ignore)|#\[ignore|^\s*exit 0")
_FLAG_OR_ROUTE = re.compile(r"""["'](--[\w-]+)["']|@[\w.]+\(["'](/[\w/-]+)""")
_WORD = re.compile(r"[\w$]+")
_CALL = re.compile(r"(\b(?:def|void|func|fn) +|\b(?:t|assert|require|should|to|be|have)(?:\.\w+)*\.)?\b(\w+\([^()]*\))")
_CHECK = re.compile(r"assert|raises|expect|function\b|func\b|to[A-Z]\w*(?<!String)\(|(strict|deep|not)\w*Equal")


class RegressionKind(Enum):
    """What the change did to a test that passed on the base and fails on the new code."""

    STILL_FAILS = auto()
    DELETED = auto()
    SKIPPED = auto()
    UPDATED = auto()
    FEATURE_REMOVED = auto()
    NOT_GENERATED = auto()
    EDITED_TO_FAIL = auto()

    @property
    def is_intended(self) -> bool:
        return self in (RegressionKind.UPDATED, RegressionKind.FEATURE_REMOVED, RegressionKind.NOT_GENERATED)


def run_own_tests(comparison: TestComparison, cross_run: PrunedRun | None, plan: CoveragePlan) -> PrunedRun:
    """The run of the change's own tests, which is `cross_run` if they are the base's. Raises `InconclusiveRun`."""
    runner, project = comparison.runner, comparison.project
    if cross_run and not tests_differ(runner, project):
        return cross_run
    own = run_with_pruning(runner, "Running the change's own tests", project.head, project.head, (), plan)
    if hit_a_limit(own.run):
        raise InconclusiveRun(explain_inconclusive(own.run, "with the change's own tests"))
    return own


def find_broken_by_edits(comparison: TestComparison, own: PrunedRun) -> list[Regression]:
    """Finds the tests that fail only as the change edited them. `own` is the run of the change's own tests."""
    if own.run.status is RunStatus.NO_REPORT and not own.errors and not comparison.regressions:
        comparison.build_failures.append(explain_inconclusive(own.run, "with the change's own tests"))
    head = comparison.project.head
    others = (test for test in comparison.before.values() if test.id not in comparison.suspected)
    failing = (test for test in others if has_failed(own.result_of(test)))
    suspects = [test for test in failing if test.file is None or head.read(test.file) is not None]
    return recheck(comparison, head, own, suspects) if suspects else []


def classify_regressions(
    comparison: TestComparison, change: Change, own: PrunedRun
) -> dict[Regression, RegressionKind]:
    classifier = _RegressionClassifier(comparison, change, own)
    kinds = {regression: classifier.classify(regression) for regression in comparison.regressions}
    lost = [regression.test.id for regression, kind in kinds.items() if kind is None]
    if lost == [WHOLE_COMMAND]:
        comparison.failures.append(
            f"the test command fails on the new code, and passes once the change edits {abridge(classifier.scripts)}; "
            "check that it still runs the same tests"
        )
    elif lost:
        comparison.failures.append(
            f"the change moves code and drops tests that cannot follow it there ({abridge(lost)}); "
            "restore them with the new names"
        )
    return {regression: kind for regression, kind in kinds.items() if kind}


def tests_differ(runner: TestRunner, project: Project) -> bool:
    old, new = (
        {path: id_ for path, id_ in tree.blob_ids().items() if runner.is_test(path)}
        for tree in (project.base, project.head)
    )
    return old != new or bool(revert_test_selection(runner, project))


class _RegressionClassifier:
    """Compares a regression with the change's own version of its test."""

    def __init__(self, comparison: TestComparison, change: Change, own: PrunedRun) -> None:
        self.runner, self.project, self.own = comparison.runner, comparison.project, own
        self.code = [file for file in change.files if not self.runner.is_test(file.path)]
        self.tests = [file for file in change.files if self.runner.is_test(file.path)]
        self.scripts = [file.path for file in self.tests if file.path in self.runner.scripts and not is_test(file.path)]
        self.moves = MovedCode(self.code)
        self.renamed = {file.old_path: file.new_path for file in change.files if file.status == "renamed"}
        self.added = [test for id_, test in list_passed(own.run).items() if id_ not in comparison.before]
        self.cases_passing = Counter(map(strip_parameters, list_passed(own.run)))
        self.cases_lost = Counter(map(strip_parameters, comparison.before)) - self.cases_passing
        self.cases_failing = Counter(strip_parameters(regression.test.id) for regression in comparison.regressions)

    def classify(self, regression: Regression) -> RegressionKind | None:
        """Classifies a regression. Returns None if the test fails only because it cannot reach code that moved."""
        if regression.failure is None:
            return RegressionKind.NOT_GENERATED
        result = self.own.result_of(regression.test)
        if has_failed(result):
            return RegressionKind.STILL_FAILS
        if regression.test.id == WHOLE_COMMAND:
            return self._classify_edits()
        if self._was_updated(regression.test, result):
            return RegressionKind.UPDATED
        if regression.does_not_load or self._uses_what_is_gone(regression.test, regression.failure):
            return None if self._misses_what_moved(regression, regression.failure) else RegressionKind.FEATURE_REMOVED
        if result and not has_passed(result):
            return RegressionKind.SKIPPED
        old, new = (self._read_test(regression.test, on_base=on_base) for on_base in (True, False))
        is_left_out = old and old == new and not self.cases_passing[strip_parameters(regression.test.id)]
        return RegressionKind.SKIPPED if is_left_out else RegressionKind.DELETED

    def _classify_edits(self) -> RegressionKind | None:
        """With no results per test, only the edits to the tests show why the change's own pass."""
        if self.scripts:
            return None
        blocks = [block for file in self.tests for block in split_blocks(file) if block.is_logic]
        added = [row.text for block in blocks for row in block.rows if row.mark == "+"]
        removed = "\n".join(row.text for block in blocks for row in block.rows if row.mark == "-")
        if any(_SKIP.search(line) for line in added):
            return RegressionKind.DELETED
        if not removed or any({row.mark for row in block.rows} == {"+", "-"} for block in blocks):
            return RegressionKind.UPDATED
        declared = {name for file in self.code for block in split_blocks(file) for name in block.declared}
        modules = {_get_module_name(file.path) for file in self.code if not file.new_path}
        is_gone = not (declared & self._lost_words | modules).isdisjoint(_WORD.findall(removed))
        return RegressionKind.FEATURE_REMOVED if is_gone else RegressionKind.DELETED

    def _was_updated(self, test: TestResult, result: TestResult | None) -> bool:
        if (result and not has_passed(result)) or self._lost_cases(test, result):
            return False
        # Ids of cases shift when one is deleted, so cases are counted: an updated one leaves their number as it was.
        base_id = strip_parameters(test.id)
        has_cases = result or any(strip_parameters(other.id) == base_id for other in self.added)
        if has_cases and self.cases_lost[base_id] < self.cases_failing[base_id]:
            return True
        return any(self._replaces(test, other) for other in self.added if strip_parameters(other.id) != base_id)

    def _lost_cases(self, test: TestResult, result: TestResult | None) -> bool:
        """Whether parameter cases were replaced by unrelated ones. A case that a new body makes pass was not."""
        path, base_id = test.file or "", strip_parameters(test.id)
        old, new = (self._read_test(test, on_base=on_base).partition("def ")[2] for on_base in (True, False))
        if not path.endswith(".py") or (result and old != new):
            return False
        texts = self.project.base.read(path) or "", self.project.head.read(self.renamed.get(path) or path) or ""
        return drops_cases(*texts, get_function_name(test.id), self.cases_failing[base_id])

    def _replaces(self, old: TestResult, new: TestResult) -> bool:
        """Whether `new` is `old` in another file, or under another name with the same calls."""
        if new.file not in (old.file, self.renamed.get(old.file)):
            is_moved = get_function_name(old.id) == get_function_name(new.id)
            return is_moved and not self._read_test(old, on_base=False)
        calls = self._list_calls(old, on_base=True)
        is_same = get_function_name(old.id) == get_function_name(new.id) and new.file != old.file
        return is_same or (bool(calls) and calls <= self._list_calls(new, on_base=False))

    def _list_calls(self, test: TestResult, *, on_base: bool) -> set[str]:
        """What a test calls, apart from its assertions. A title may look like a call."""
        source = self._read_test(test, on_base=on_base)
        calls = _CALL.findall(
            source.replace(get_function_name(test.id), "", 1) if is_script(test.file or "") else source
        )
        return {call for prefix, call in calls if not (prefix or _CHECK.match(call))}

    def _uses_what_is_gone(self, test: TestResult, failure: TestResult) -> bool:
        """Whether the test itself uses something removed. Product code that still does is a real fault."""
        if any(name in self._read_test(test, on_base=True) for name in self._gone_flags_and_routes):
            return True
        inside = [frame for frame in parse_traceback(failure.output) if not frame.path.startswith(("/", ".", "<"))]
        if not (inside and self.runner.is_test(inside[0].path)):
            return False
        if attribute := _NO_ATTRIBUTE.search(failure.message):
            return attribute[1] in self._removed_names and not self._still_defines(attribute[1], failure.message)
        if called := _NOT_CALLABLE.search(failure.message):
            return called[1] in self._lost_words
        return bool(_ALWAYS_GONE.search(failure.message))

    def _still_defines(self, name: str, error: str) -> bool:
        """Whether the class or module that lacks the attribute has it in the new text. Another's does not count."""
        owners = set(re.findall(r"\w+", error.partition(" attribute ")[0]))
        for file in self.code:
            definitions = parse_outline(file.path, file.text("new"))
            named = (definition for definition in definitions if definition.name in owners)
            classes = [definition.text for definition in named if definition.kind == "class"]
            is_global = any(definition.name == name and not definition.owner for definition in definitions)
            if name in _find_all(_DEFINED, classes) or (is_global and _get_module_name(file.path) in owners):
                return True
        return False

    def _misses_what_moved(self, regression: Regression, failure: TestResult) -> bool:
        if not (regression.test.file or "").endswith(".py"):
            used = re.findall(r"\w+", self._read_test(regression.test, on_base=True))
            is_missed = not self.moves.names.isdisjoint(re.findall(r"\w+", failure.message.partition("\n")[0]))
            return is_missed or any(_get_module_name(path) in used for path in self.moves.files)
        moved = {*self.moves.names, *map(_get_module_name, self.moves.files)}
        missing = _MISSING_NAME.search(failure.message)
        return missing is not None and not moved.isdisjoint(missing[1].split("."))

    @cached_property
    def _removed_names(self) -> set[str]:
        vacated = (file.old_path for file in self.code if file.old_path and file.old_path != file.new_path)
        modules = set(map(_get_module_name, vacated))
        return modules | _find_all(_DEFINED, [line for file in self.code for line in file.removed.values()])

    @cached_property
    def _lost_words(self) -> set[str]:
        """The words that some changed file no longer holds, however it defined or exported them."""
        texts = ((file.text("old"), file.text("new")) for file in self.code)
        return {word for old, new in texts for word in set(_WORD.findall(old)) - set(_WORD.findall(new))}

    @cached_property
    def _gone_flags_and_routes(self) -> set[str]:
        removed = _find_all(_FLAG_OR_ROUTE, [line for file in self.code for line in file.removed.values()])
        return removed - _find_all(_FLAG_OR_ROUTE, [file.text("new") for file in self.code])

    def _read_test(self, test: TestResult, *, on_base: bool) -> str:
        tree, path = self.project.base if on_base else self.project.head, test.file or ""
        return read_test(test, tree.read(path))


def _find_all(pattern: re.Pattern[str], texts: Sequence[str]) -> set[str]:
    return {"".join(groups) for text in texts for groups in pattern.findall(text)}


def _get_module_name(path: str) -> str:
    return path.removesuffix("/__init__.py").rpartition("/")[2].partition(".")[0]
