"""Grades a run's records beside the trivial baselines, and turns each grade into counts."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from reviewlab.core.change import Side
from reviewlab.core.finding import reaches
from reviewlab.evals.bench.metrics import MILLION, MetricCounts
from reviewlab.evals.bench.runfile import CaseAnswer, Record, RunFile
from reviewlab.grading.comment import Comment
from reviewlab.grading.grader import grade
from reviewlab.grading.places import WIDEST_COMMENT
from reviewlab.grading.verdict import Grade, Kind, kind_of


def _say_nothing(_: Record) -> CaseAnswer:
    return CaseAnswer((), "approve", 0, 0)


def _flag_everything(record: Record) -> CaseAnswer:
    comments = []
    for path, blocks in record.blocks.items():
        for block in blocks:
            side: Side = "old" if block.new_start == block.new_end else "new"
            start, end = block[:2] if side == "old" else block[2:]
            for first in range(start, end, WIDEST_COMMENT):
                last = min(first + WIDEST_COMMENT, end) - 1
                comments.append(Comment("This may be wrong.", path, side, first, last, None, "major", 1.0))
    return CaseAnswer(tuple(comments), "reject", 0, 0)


BASELINES: dict[str, Callable[[Record], CaseAnswer]] = {
    "say nothing": _say_nothing,
    "flag everything": _flag_everything,
}


def grade_answer(answer: CaseAnswer, record: Record) -> Grade:
    return grade(
        answer.comments,
        record.case,
        decision=answer.decision,
        abstained=answer.abstained,
        blocks_of=lambda x: record.blocks.get(x, ()),
    )


@dataclass(frozen=True)
class Scored:
    """`is_judged`: its comments count in precision and calibration. `twin` is the answer on its clean twin."""

    answer: CaseAnswer
    grade: Grade
    is_judged: bool
    twin: CaseAnswer | None

    def tally(self, category: str | None = None) -> MetricCounts:
        """Within a category, a matched comment goes by its label's, and one that states none counts in each."""
        marks = self.grade

        def within(stated: str | None) -> bool:
            return category is None or stated in (category, None)

        labels = [answer for label, answer in marks.judged_labels if within(label.category)]
        judged = [(x, label) for x, label in marks.judged_comments if self.is_judged and within((label or x).category)]
        rated = [(x.confidence - bool(label)) ** 2 for x, label in judged if x.confidence is not None]
        is_placed = marks.kind == "place-only" and any(within(label.category) for label in marks.labels)
        hits = [
            marks.comments[x.comment] for x in marks.matches if is_placed and within(marks.labels[x.label].category)
        ]
        alarms = [each for each in marks.comments if marks.kind == "clean" and within(each.category)]
        counts = MetricCounts(
            cases=int(category is None or marks.kind == "clean" or any(within(x.category) for x in marks.labels)),
            labels=len(labels),
            found=sum(map(bool, labels)),
            comments=len(judged),
            rated=len(rated),
            squared_error=round(sum(rated) * MILLION),
            place_only=is_placed,
            caught=bool(hits),
            caught_blocking=any(map(_blocks, hits)),
            clean=marks.kind == "clean",
            alarmed=bool(alarms),
            blocked=any(map(_blocks, alarms)),
        )
        return counts if category else self._with_whole_case(counts)

    def _with_whole_case(self, counts: MetricCounts) -> MetricCounts:
        answer, twin = self.answer, self.twin
        is_pair = bool(twin and (twin.decision or twin.abstained) and (answer.decision or answer.abstained))
        return counts._replace(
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
    """Knows what the other cases of a run mean for each one."""

    def __init__(self, run: RunFile) -> None:
        self.run = run
        self._planned = set(run.planned)
        self.kinds: set[Kind] = set()
        self.categories: set[str] = set()
        self.repos: set[str] = set()
        for case in (record.case for record in self.answered()):
            self.kinds.add(kind_of(case))
            self.categories.update(label.category for label in case.labels if label.category)
            self.repos.update(filter(None, [case.repo]))

    def answered(self) -> Iterator[Record]:
        return (record for record in self.run.records() if not record.answer.failure)

    def answered_record(self, case_id: str | None) -> Record | None:
        record = self.run.record(case_id) if case_id in self._planned else None
        return record if record and not record.answer.failure else None

    def score(self, record: Record, baseline: str | None = None) -> Scored:
        answer_of = BASELINES[baseline] if baseline else lambda each: each.answer
        answer, twin = answer_of(record), self.answered_record(record.case.twin)
        marks = grade_answer(answer, record)
        scored = Scored(answer, marks, self._is_judged(record, twin), None)
        has_clean_twin = twin and marks.kind != "clean" and kind_of(twin.case) == "clean"
        return replace(scored, twin=answer_of(twin)) if twin and has_clean_twin else scored

    def _is_judged(self, record: Record, twin: Record | None) -> bool:
        """The clean controls of place-only cases stay out with them, or precision would count only the errors."""
        if (kind := kind_of(record.case)) != "clean":
            return kind == "described"
        if twin:
            return kind_of(twin.case) == "described"
        is_control = "place-only" in self.kinds and record.case.basis == "presumed-clean"
        return "described" in self.kinds and not is_control


def _blocks(comment: Comment) -> bool:
    return comment.severity is not None and reaches(comment.severity, "major")
