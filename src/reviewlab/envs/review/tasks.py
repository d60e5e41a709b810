"""Cases as tasks."""

from collections.abc import Iterable
from copy import copy
from functools import cache, cached_property, partial
from os import PathLike
from pathlib import Path

from reviewlab.core.case import Case
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.review import Decision
from reviewlab.envs.review.models import Mode, TaskInfo
from reviewlab.envs.review.tree import TaskTree
from reviewlab.envs.review.workspace import TaskWorkspace
from reviewlab.envs.selection import TaskSet
from reviewlab.evals.cases.checkouts import Checkout, find_checkouts
from reviewlab.evals.cases.files import read_cases
from reviewlab.evals.cases.fix_tests import FixTests
from reviewlab.evals.cases.splitting import find_splits
from reviewlab.evals.cases.validation import is_date, is_since
from reviewlab.grading.verdict import classify_case

DEFAULT_THRESHOLD = 0.7
# Room for five comments, four searches or mistakes, and the decision. A limit that went by the labels would be a clue.
_SPARE_STEPS = 10
_TREE_STEPS = 10  # for looking around a whole repository

Clones = str | PathLike[str] | Iterable[str | PathLike[str]] | None  # clones, or folders of them


class ReviewTask:
    """A case with its right decisions, its split and its twin. Agents never get one."""

    def __init__(
        self,
        case: Case,
        twin: Case | None = None,
        split: str = "train",
        checkout: Checkout | None = None,
        tests: FixTests | None = None,
    ) -> None:
        self.case = case
        self.twin = twin
        self.checkout = checkout
        self.fix_tester = partial(tests.check, checkout) if tests and checkout else None
        self.id = case.id
        self.pair = min(case.id, twin.id) if twin else None
        self.split = split
        self.free_comments = 0  # how many comments each bring a step with them
        if twin and twin.split and case.split and twin.split != case.split:
            cause = f"the twins {case.id!r} and {twin.id!r} are in the splits {case.split!r} and {twin.split!r}"
            raise ReviewlabError(cause, "Put both in one, since each gives the other away.")
        self.pass_threshold = DEFAULT_THRESHOLD if case.pass_threshold is None else case.pass_threshold
        self.right_decisions = _find_right_decisions(case)
        if not self.right_decisions and twin and set(_find_right_decisions(twin)) - {"approve"}:
            self.right_decisions = ("approve",)  # as `review_only`, its mode would give away a faulty change's twin
        self.mode: Mode = "graded" if self.right_decisions else "review_only"

    @cached_property
    def workspace(self) -> TaskWorkspace:
        """The task's files, built on first use so that a file of thousands of cases opens at once."""
        return TaskWorkspace(self.case, self.twin, TaskTree(self.case, self.checkout) if self.checkout else None)

    @cached_property
    def max_steps(self) -> int:
        spare = _SPARE_STEPS + _TREE_STEPS * bool(self.checkout)
        return len(self.workspace.changed) + len(self.workspace.relevant) + spare

    @cached_property
    def labelled_paths(self) -> frozenset[str]:
        labels = (*self.case.labels, *(self.twin.labels if self.twin else ()))
        return frozenset(label.path for label in labels if label.path)


class ReviewTasks(TaskSet[ReviewTask]):
    """A set of review tasks, from cases or a case file, which any number of environments can share."""

    def __init__(
        self, cases: Iterable[Case] | str | PathLike[str], repo: Clones = (), tests: FixTests | None = None
    ) -> None:
        listed = list(read_cases(Path(cases)) if isinstance(cases, str | PathLike) else cases)
        by_id = {case.id: case for case in listed}
        # One of a pair may name the other without being named back.
        twins = {case.twin: case for case in listed if case.twin}
        twins |= {case.id: by_id[case.twin] for case in listed if case.twin in by_id}
        folders = [Path(repo)] if isinstance(repo, str | PathLike) else list(map(Path, repo or ()))
        checkouts = find_checkouts(listed, folders) if folders else {}
        if tests and not folders:
            raise ReviewlabError("the tests need the cases' repository", "Give a clone of it as `repo`.")
        if tests:
            tests.prepare(listed, checkouts)
        self.has_trees, self.has_tests = bool(folders), bool(tests)
        splits = find_splits(listed)
        super().__init__(
            ReviewTask(case, twins.get(case.id), splits.by_id[case.id], checkouts.get(case.id), tests)
            for case in listed
        )
        splits.warn()

    def since(self, date: str | None) -> "ReviewTasks":
        """The tasks dated on or after a day, as YYYY-MM-DD, in the same splits. Those with no date are left out."""
        if not date:
            return self
        if not is_date(date):
            raise ReviewlabError(f"{date!r:.80} is not a date", "Give a day as YYYY-MM-DD.")
        if not (recent := [task for task in self if is_since(task.case, date)]):
            raise ReviewlabError(f"no task is dated {date} or later", "Give an earlier date, or cases that have one.")
        TaskSet.__init__(chosen := copy(self), recent)
        return chosen

    @staticmethod
    @cache
    def bundled() -> "ReviewTasks":
        from reviewlab.evals.cases.bundled import load_bundled_cases

        return ReviewTasks(load_bundled_cases())

    def facts(self, split: str | None = None) -> list[TaskInfo]:
        return [
            TaskInfo(
                id=task.id,
                label=task.case.title or task.case.issue_title or task.id,
                difficulty=task.case.difficulty,
                split=task.split,
                pass_threshold=task.pass_threshold,
            )
            for task in self.in_split(split)
        ]


def _find_right_decisions(case: Case) -> tuple[Decision, ...]:
    """Returns the decisions that count as right. There are none if the case has no decision and no labels."""
    if case.decision:
        return (case.decision,)
    if case.labels:
        return ("reject", "approve") if all(label.severity == "minor" for label in case.labels) else ("reject",)
    return ("approve",) if classify_case(case) == "clean" else ()
