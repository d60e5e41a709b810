"""What the change itself did to each old test that now fails. That decides whether the failure was meant."""

import re
from collections import Counter
from collections.abc import Sequence
from enum import Enum, auto
from functools import cached_property

from reviewlab.builds import TestResult
from reviewlab.core.change import Change
from reviewlab.core.project import Project
from reviewlab.core.text import some
from reviewlab.engine.prove.moves import Moves
from reviewlab.engine.prove.outlines import function_text, outline
from reviewlab.engine.prove.parameters import drops_cases
from reviewlab.engine.prove.regressions import Regression, TestComparison, Unsettled, changed_selection
from reviewlab.engine.prove.results import family, frames, function_name, has_failed, has_passed, passed
from reviewlab.engine.prove.runner import TestRunner, hit_a_limit, trouble
from reviewlab.engine.prove.salvage import Salvaged, run_salvaging

_ALWAYS_GONE = re.compile(r"NameError|ImportError|ModuleNotFoundError|unexpected keyword argument")
_NO_ATTRIBUTE = re.compile(r"(?<!'NoneType' object )(?:has no|does not have the) attribute '(\w+)'")
_MISSING_NAME = re.compile(r"(?:name|named|attribute) '([\w.]+)'")
_DEFINED = re.compile(r"\b(?:def|class|import|as) +(\w+)|^\s*(?:self\.)?(\w+) *(?:[:,]|=(?!=))", re.M)
_FLAG_OR_ROUTE = re.compile(r"""["'](--[\w-]+)["']|@[\w.]+\(["'](/[\w/-]+)""")
_CALL = re.compile(r"(?<!def )(?<!void )\b(?!assert|raises)\w+\([^()]*\)")


class Fate(Enum):
    STILL_FAILS = auto()
    DELETED = auto()
    SKIPPED = auto()
    UPDATED = auto()
    FEATURE_REMOVED = auto()
    NOT_GENERATED = auto()
    EDITED_TO_FAIL = auto()

    @property
    def is_meant(self) -> bool:
        return self in (Fate.UPDATED, Fate.FEATURE_REMOVED, Fate.NOT_GENERATED)


def run_own_tests(runner: TestRunner, project: Project, *, are_edited: bool, has_regressions: bool) -> Salvaged | None:
    """None where the change's own tests could show nothing more. Raises `Unsettled`."""
    if not (are_edited or (has_regressions and _tests_differ(runner, project))):
        return None
    own = run_salvaging(runner, "Running the change's own tests", project.head, project.head, ())
    if hit_a_limit(own.run):
        raise Unsettled(trouble(own.run, "with the change's own tests"))
    return own


def fates_of(
    runner: TestRunner, change: Change, project: Project, comparison: TestComparison, own: Salvaged | None
) -> dict[Regression, Fate]:
    if own is None:
        return {each: Fate.STILL_FAILS if each.failure else Fate.NOT_GENERATED for each in comparison.regressions}
    judge = _Judge(runner, change, project, comparison, own)
    fates = {each: judge.fate(each) for each in comparison.regressions}
    if lost := [each.test.id for each, fate in fates.items() if fate is None]:
        comparison.failures.append(
            f"the change moves code and drops tests that cannot follow it there ({some(lost)}); "
            "restore them with the new names"
        )
    return {each: fate for each, fate in fates.items() if fate}


def _tests_differ(runner: TestRunner, project: Project) -> bool:
    old, new = (
        {x: id_ for x, id_ in tree.blob_ids().items() if runner.is_test(x)} for tree in (project.base, project.head)
    )
    return old != new or bool(changed_selection(runner, project))


class _Judge:
    def __init__(
        self, runner: TestRunner, change: Change, project: Project, comparison: TestComparison, own: Salvaged
    ) -> None:
        self.runner, self.project, self.own = runner, project, own
        self.code = [file for file in change.files if not runner.is_test(file.path)]
        self.moves = Moves(self.code)
        self.renamed = {file.old_path: file.new_path for file in change.files if file.status == "renamed"}
        self.fresh = [test for id_, test in passed(own.run).items() if id_ not in comparison.before]
        self.cases_passing = Counter(map(family, passed(own.run)))
        self.cases_lost = Counter(map(family, comparison.before)) - self.cases_passing
        self.cases_failing = Counter(family(each.test.id) for each in comparison.regressions)

    def fate(self, regression: Regression) -> Fate | None:
        """None for a test that fails only since it cannot reach code that still exists."""
        if regression.failure is None:
            return Fate.NOT_GENERATED
        result = self.own.result_of(regression.test)
        if has_failed(result):
            return Fate.STILL_FAILS
        if self._was_updated(regression.test, result):
            return Fate.UPDATED
        if regression.does_not_load or self._uses_what_is_gone(regression.test, regression.failure):
            return None if self._misses_what_moved(regression, regression.failure) else Fate.FEATURE_REMOVED
        is_skipped = (result and not has_passed(result)) or self._is_only_left_out(regression.test)
        return Fate.SKIPPED if is_skipped else Fate.DELETED

    def _was_updated(self, test: TestResult, result: TestResult | None) -> bool:
        if result and not has_passed(result):
            return False
        if self._lost_cases(test, result):
            return False
        # Ids of cases shift when one is deleted, so cases are counted: an updated one leaves their number as it was.
        kin = family(test.id)
        if self.cases_lost[kin] < self.cases_failing[kin] and (result or any(family(x.id) == kin for x in self.fresh)):
            return True
        return any(self._succeeds(test, other) for other in self.fresh if family(other.id) != kin)

    def _lost_cases(self, test: TestResult, result: TestResult | None) -> bool:
        """Whether cases were dropped for unrelated ones. One that a new body makes pass was not."""
        path, kin = test.file or "", family(test.id)
        old, new = (self._source(test, on_base=x).partition("def ")[2] for x in (True, False))
        if not path.endswith(".py") or (result and old != new):
            return False
        texts = self.project.base.read(path) or "", self.project.head.read(self.renamed.get(path) or path) or ""
        return drops_cases(*texts, function_name(test.id), self.cases_failing[kin])

    def _succeeds(self, old: TestResult, new: TestResult) -> bool:
        """Whether `new` is `old` in another file, or under another name with the same calls."""
        if new.file not in (old.file, self.renamed.get(old.file)):
            is_moved = function_name(old.id) == function_name(new.id)
            return is_moved and not self._source(old, on_base=False)
        calls = set(_CALL.findall(self._source(old, on_base=True)))
        is_same = function_name(old.id) == function_name(new.id) and new.file != old.file
        return is_same or (bool(calls) and calls <= set(_CALL.findall(self._source(new, on_base=False))))

    def _is_only_left_out(self, test: TestResult) -> bool:
        is_still_written = self._source(test, on_base=False) == self._source(test, on_base=True) != ""
        return is_still_written and not self.cases_passing[family(test.id)]

    def _uses_what_is_gone(self, test: TestResult, failure: TestResult) -> bool:
        """Code that still calls what was removed is a fault. Only the test's own use of it is not."""
        if any(name in self._source(test, on_base=True) for name in self._gone_flags_and_routes):
            return True
        inside = [frame for frame in frames(failure.output) if not frame.path.startswith(("/", ".", "<"))]
        if not (inside and self.runner.is_test(inside[0].path)):
            return False
        if attribute := _NO_ATTRIBUTE.search(failure.message):
            return attribute[1] in self._removed_names and not self._still_defines(attribute[1], failure.message)
        return bool(_ALWAYS_GONE.search(failure.message))

    def _still_defines(self, name: str, error: str) -> bool:
        """Whether the class or module that lacks the attribute has it in the new text. Another's does not count."""
        owners = set(re.findall(r"\w+", error.partition(" attribute ")[0]))
        for file in self.code:
            definitions = outline(file.path, file.text("new"))
            classes = [each.text for each in definitions if each.kind == "class" and each.name in owners]
            is_global = any(each.name == name and not each.owner for each in definitions)
            if name in _found(_DEFINED, classes) or (is_global and _stem(file.path) in owners):
                return True
        return False

    def _misses_what_moved(self, regression: Regression, failure: TestResult) -> bool:
        if not (regression.test.file or "").endswith(".py"):
            used = re.findall(r"\w+", self._source(regression.test, on_base=True))
            return any(_stem(path) in used for path in self.moves.files)
        moved = {*self.moves.names, *map(_stem, self.moves.files)}
        missing = _MISSING_NAME.search(failure.message)
        return missing is not None and not moved.isdisjoint(missing[1].split("."))

    @cached_property
    def _removed_names(self) -> set[str]:
        modules = {_stem(x.old_path) for x in self.code if x.old_path and x.old_path != x.new_path}
        return modules | _found(_DEFINED, [line for file in self.code for line in file.removed.values()])

    @cached_property
    def _gone_flags_and_routes(self) -> set[str]:
        removed = _found(_FLAG_OR_ROUTE, [line for file in self.code for line in file.removed.values()])
        return removed - _found(_FLAG_OR_ROUTE, [file.text("new") for file in self.code])

    def _source(self, test: TestResult, *, on_base: bool) -> str:
        tree, path = self.project.base if on_base else self.project.head, test.file or ""
        return function_text(path, tree.read(path), function_name(test.id))


def _found(pattern: re.Pattern[str], texts: Sequence[str]) -> set[str]:
    return {"".join(groups) for text in texts for groups in pattern.findall(text)}


def _stem(path: str) -> str:
    return path.removesuffix("/__init__.py").rpartition("/")[2].partition(".")[0]
