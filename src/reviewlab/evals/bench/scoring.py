"""Grades a run's records beside the trivial baselines, and turns each grade into counts."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from reviewlab.core.case import Label
from reviewlab.core.finding import reaches
from reviewlab.evals.bench.baselines import BASELINES
from reviewlab.evals.bench.metrics import MILLION, MetricCounts
from reviewlab.evals.bench.runfile import CaseAnswer, Record, RunFile
from reviewlab.evals.bench.verdicts import make_key
from reviewlab.grading.comment import Comment
from reviewlab.grading.grader import TextJudge, grade
from reviewlab.grading.places import Fit
from reviewlab.grading.verdict import CONTROLS, Grade, Kind, classify_case

_REVERSED = ("reversed-fix", "reversed-clean")


def grade_answer(record: Record, judge: TextJudge | None = None) -> Grade:
    answer = record.answer
    return grade(
        answer.comments,
        record.case,
        decision=answer.decision,
        abstained=answer.abstained,
        blocks_of=lambda path: record.blocks.get(path, ()),
        judge=judge,
        fix_checks=record.fix_checks,
    )


def list_questions(record: Record) -> list[tuple[Label, str]]:
    """Each label and text that a judge would be asked about."""
    asked = []

    def note(label: Label, text: str) -> Fit:
        asked.append((label, text))
        return Fit(0, "")

    if not record.answer.failure:
        grade_answer(record, note)
    return asked


def find_failure(run: RunFile, record: Record) -> str:
    """Why a record cannot be scored: its reviewer failed, or its judge did. Empty if it can."""
    if record.answer.failure or not run.verdicts:
        return record.answer.failure
    failures = (run.verdicts.find_failure(make_key(*question)) for question in list_questions(record))
    return next(filter(None, failures), "")


@dataclass(frozen=True)
class ScoredAnswer:
    """A graded answer. If it `is_judged`, its comments count in precision and calibration.

    `twin` is the answer to its clean twin, and `fixed` counts the labels whose fix it gave.
    """

    answer: CaseAnswer
    grade: Grade
    is_judged: bool
    twin: CaseAnswer | None
    fixed: int

    def to_counts(self, category: str | None = None) -> MetricCounts:
        """Counts it, whole or for one category.

        A matched comment takes its label's category, and a comment with none counts in every category.
        """
        graded = self.grade

        def is_in_category(stated: str | None) -> bool:
            return category is None or stated in (category, None)

        labels = [answer for label, answer in graded.judged_labels if is_in_category(label.category)]
        judged = graded.judged_comments if self.is_judged else []
        judged = [(comment, label) for comment, label in judged if is_in_category((label or comment).category)]
        rated = [(comment.confidence - bool(label)) ** 2 for comment, label in judged if comment.confidence is not None]
        has_label = any(is_in_category(label.category) for label in graded.labels)
        is_placed = graded.kind == "place-only" and has_label
        matches = (match for match in graded.matches if is_in_category(graded.labels[match.label].category))
        hits = [graded.comments[match.comment] for match in matches if is_placed]
        alarms = [comment for comment in graded.comments if graded.kind == "clean" and is_in_category(comment.category)]
        counts = MetricCounts(
            cases=int(category is None or graded.kind == "clean" or has_label),
            labels=len(labels),
            found=sum(map(bool, labels)),
            comments=len(judged),
            rated=len(rated),
            squared_error=round(sum(rated) * MILLION),
            place_only=is_placed,
            caught=bool(hits),
            caught_blocking=any(map(_is_blocking, hits)),
            clean=graded.kind == "clean",
            alarmed=bool(alarms),
            blocked=any(map(_is_blocking, alarms)),
        )
        if category:
            return counts
        answer, twin = self.answer, self.twin
        is_pair = bool(twin and (twin.decision or twin.abstained) and (answer.decision or answer.abstained))
        return counts._replace(
            fixable=sum(bool(label.fix) for label in graded.labels),
            fixed=self.fixed,
            pairs=is_pair,
            told_apart=bool(twin and twin.decision == "approve" and answer.decision in ("reject", "escalate")),
            decided=self.grade.is_decision_right is not None,
            decided_right=bool(self.grade.is_decision_right),
            priced=answer.cost_usd is not None,
            cost=round((answer.cost_usd or 0) * MILLION),
            timed=answer.seconds is not None,
            seconds=round((answer.seconds or 0) * MILLION),
        )


class Scorer:
    """Scores a run's records, each in the context of the run's other cases."""

    def __init__(self, run: RunFile) -> None:
        self.run = run
        self.failures: dict[str, str] = {}
        self.kinds: set[Kind] = set()
        self.categories: set[str] = set()
        self.repos: set[str] = set()
        bases = set()
        for record in run.records():
            case = record.case
            bases.add(case.basis)
            if cause := find_failure(run, record):
                self.failures[case.id] = cause
                continue
            self.kinds.add(classify_case(case))
            self.categories.update(label.category for label in case.labels if label.category)
            self.repos.update(filter(None, [case.repo]))
        self._scorable = set(run.planned) - self.failures.keys()
        self.lacks_reversed_controls = "reversed-fix" in bases and "reversed-clean" not in bases
        self._is_mixed = "reversed-clean" in bases and not bases.issubset(_REVERSED)

    def is_apart(self, record: Record) -> bool:
        """Whether it runs backwards in time, among cases that do not. An undone fix is another, easier task."""
        return self._is_mixed and record.case.basis in _REVERSED

    def read_answered(self) -> Iterator[Record]:
        return (record for record in self.run.records() if record.case.id in self._scorable)

    def find_answered(self, case_id: str | None) -> Record | None:
        return self.run.record(case_id) if case_id in self._scorable else None

    def score(self, record: Record, baseline: str | None = None) -> ScoredAnswer:
        twin = self.find_answered(record.case.twin)
        if baseline:
            record, twin = BASELINES[baseline](record), twin and BASELINES[baseline](twin)
        graded = grade_answer(record, None if baseline else self.run.verdicts)  # a baseline makes no claim
        fixed = len({check.label for check in record.fix_checks if check.is_right and graded.labels[check.label].fix})
        scored = ScoredAnswer(record.answer, graded, self._is_judged(record, twin), None, fixed)
        has_clean_twin = twin and graded.kind != "clean" and classify_case(twin.case) == "clean"
        return replace(scored, twin=twin.answer) if twin and has_clean_twin else scored

    def _is_judged(self, record: Record, twin: Record | None) -> bool:
        """Whether its comments count in precision. Controls for place-only cases do not: they could only lower it."""
        if (kind := classify_case(record.case)) != "clean":
            return kind == "described"
        if twin:
            return classify_case(twin.case) == "described"
        is_control = "place-only" in self.kinds and record.case.basis in CONTROLS
        return "described" in self.kinds and not is_control


def _is_blocking(comment: Comment) -> bool:
    return comment.severity is not None and reaches(comment.severity, "major")
