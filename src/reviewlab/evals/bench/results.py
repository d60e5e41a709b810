"""What a run comes to. Records stream from the file, and only counts are kept."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from reviewlab.core.case import Label
from reviewlab.core.errors import ReviewlabError
from reviewlab.engine.calibration_file import ALL_RULES, save_calibration
from reviewlab.engine.panel.grounding import RULE as MODEL_RULE
from reviewlab.evals.bench.metrics import (
    FEWEST_REPOSITORIES,
    METRICS,
    Clusters,
    Estimate,
    MetricCounts,
    cluster_of,
    estimate,
)
from reviewlab.evals.bench.runfile import Record, RunFile
from reviewlab.evals.bench.scoring import BASELINES, Scored, Scorer, grade_answer
from reviewlab.grading.comment import Comment
from reviewlab.grading.places import place_of
from reviewlab.grading.verdict import Grade

BINS = 5
UNSTATED, MISSED, NO_LABEL = "unstated", "missed", "no label"
FACETS = ("language", "category", "basis")


@dataclass(frozen=True)
class ReviewerScores:
    counts: MetricCounts
    metrics: dict[str, Estimate]

    def to_dict(self) -> dict[str, Any]:
        hidden = ("squared_error", "cost", "seconds")
        counts = {name: int(value) for name, value in self.counts._asdict().items() if name not in hidden}
        return {"counts": counts} | {name: each._asdict() for name, each in self.metrics.items()}


@dataclass
class Bin:
    findings: int = 0
    right: int = 0
    confidence: float = 0.0  # summed


@dataclass
class Details:
    """`confusion` counts each pair of the label's word and the finding's, for category and for severity."""

    confusion: dict[str, Counter[tuple[str, str]]] = field(default_factory=lambda: defaultdict(Counter))
    reliability: dict[int, Bin] = field(default_factory=lambda: defaultdict(Bin))

    def add(self, scored: Scored) -> None:
        judged = scored.grade.judged_comments if scored.is_judged else []
        for aspect in ("category", "severity"):
            for label, answer in scored.grade.judged_labels or _classed_places(scored.grade):
                said = (getattr(answer, aspect) or UNSTATED) if answer else MISSED
                self.confusion[aspect][getattr(label, aspect) or UNSTATED, said] += 1
            for comment in (each for each, answered in judged if not answered):
                self.confusion[aspect][NO_LABEL, getattr(comment, aspect) or UNSTATED] += 1
        for comment, answered in judged:
            if comment.confidence is not None:
                each = self.reliability[min(int(comment.confidence * BINS), BINS - 1)]
                each.findings, each.right = each.findings + 1, each.right + bool(answered)
                each.confidence += comment.confidence

    def to_dict(self) -> dict[str, Any]:
        confusion = {
            aspect: [{"label": label, "finding": said, "count": n} for (label, said), n in sorted(counts.items())]
            for aspect, counts in self.confusion.items()
        }
        reliability = [
            {"findings": x.findings, "confidence": x.confidence / x.findings, "precision": x.right / x.findings}
            for _, x in sorted(self.reliability.items())
        ]
        return {"confusion": confusion, "reliability": reliability}


def _classed_places(grade: Grade) -> list[tuple[Label, Comment | None]]:
    """A label with no text may still have a class, which is all that a classifier can be asked for."""
    answers = {match.label: grade.comments[match.comment] for match in grade.matches}
    return [(label, answers.get(at)) for at, label in enumerate(grade.labels) if label.category]


class Results:
    """Each list has an entry for each of `names`: the run's own, then the baselines'."""

    def __init__(self, run: RunFile, name: str) -> None:
        self.run, scorer = run, Scorer(run)
        self.names = [name, *BASELINES]
        self.resampled = "repositories" if len(scorer.repos) >= FEWEST_REPOSITORIES else "cases"
        self.details = [Details() for _ in self.names]
        self.failures: dict[str, list[str]] = defaultdict(list)  # ids by cause
        for record in (each for each in run.records() if each.answer.failure):
            self.failures[record.answer.failure].append(record.case.id)
        self.unlabelled = 0
        self._right: dict[str, dict[str, tuple[int, int]]] = defaultdict(dict)
        self._seconds = array("d")
        groups: dict[tuple[str, str], Clusters] = defaultdict(lambda: Clusters(len(self.names)))
        for record in scorer.answered():
            scored = [scorer.score(record, baseline) for baseline in (None, *BASELINES)]
            for group, tallies in _groups(record, scored, sorted(scorer.categories)):
                groups[group].add(cluster_of(record.case, scorer.repos), tallies)
            self._add(scored)
        self.overall = _scores(groups["", ""])
        self.by = {x: {name: _scores(groups[x, name]) for kind, name in sorted(groups) if kind == x} for x in FACETS}
        self.scored, self.failed = self.overall[0].counts.cases, sum(map(len, self.failures.values()))
        self.not_run = len(run.planned) - self.scored - self.failed

    def save_calibration(self) -> Path:
        setup = self.run.header.setup
        is_whole = setup["evidence"] and setup["grounding"] and not setup["rules-off"]
        if not is_whole or setup["reviewers"][0].startswith("saved:"):
            raise ReviewlabError("no calibration was saved, since no review is made as this run was")
        if not self.overall[0].counts.labels:
            raise cannot_calibrate()
        if not self._right:
            cause = "no calibration was saved, since this run has no finding to judge right or wrong"
            raise ReviewlabError(cause, "Use more cases.")
        return save_calibration(self._right)

    def latency(self, share: float) -> float | None:
        return sorted(self._seconds)[int(share * len(self._seconds))] if self._seconds else None

    def to_dict(self) -> dict[str, Any]:
        def beside_baselines(entries: list[dict[str, Any]]) -> dict[str, Any]:
            return entries[0] | {"baselines": dict(zip(BASELINES, entries[1:], strict=True))}

        overall = [x.to_dict() | y.to_dict() for x, y in zip(self.overall, self.details, strict=True)]
        return {
            "name": self.names[0],
            "run": str(self.run.path),
            "setup": self.run.header.setup,
            "scored": self.scored,
            "failed": self.failed,
            "not_run": self.not_run,
            "unlabelled": self.unlabelled,
            "resampled": self.resampled,
            "spent_usd": self.run.spent if self.run.spent or self.overall[0].counts.priced else None,
            "latency": {"median": self.latency(0.5), "p95": self.latency(0.95)},
            "overall": beside_baselines(overall),
            "by": {
                facet: {name: beside_baselines([x.to_dict() for x in scores]) for name, scores in groups.items()}
                for facet, groups in self.by.items()
            },
        }

    def _add(self, scored: list[Scored]) -> None:
        for details, each in zip(self.details, scored, strict=True):
            details.add(each)
        own = scored[0]
        self.unlabelled += own.grade.kind == "unlabelled"
        if own.answer.seconds is not None:
            self._seconds.append(own.answer.seconds)
        for comment, label in own.grade.judged_comments if own.is_judged else ():
            # All of a model's findings have one rule, so they go by the model's name.
            rules = (ALL_RULES,) if comment.rule == MODEL_RULE else (comment.rule, ALL_RULES)
            for reviewer in comment.reviewers:
                for rule in rules:
                    right, total = self._right[reviewer].get(rule, (0, 0))
                    self._right[reviewer][rule] = right + bool(label), total + 1


def cannot_calibrate() -> ReviewlabError:
    return ReviewlabError(
        "no calibration can be saved, since no label of these cases has a text to judge a finding by",
        "Use cases that have one, as those of `reviewlab cases twins` do. Those of `mine history` are only places.",
    )


def case_by_case(run: RunFile) -> Iterator[dict[str, Any]]:
    for record in run.records():
        if record.answer.failure:
            yield {"id": record.case.id, "failure": record.answer.failure}
            continue
        marks = grade_answer(record.answer, record)
        labels, comments = (
            [{"place": place_of(x), "text": x.text} for x in each] for each in (marks.labels, marks.comments)
        )
        yield {
            "id": record.case.id,
            "failure": None,
            "kind": marks.kind,
            "decision": record.answer.decision,
            "expected": record.case.decision,
            "matches": [{"label": labels[i], "finding": comments[j], "why": why} for i, j, _, why in marks.matches],
            "missed": [{"label": labels[at], "why": why} for at, why in marks.missed.items()],
            "extra": [{"finding": comments[at], "why": why} for at, why in marks.extra.items()],
        }


def _groups(
    record: Record, scored: list[Scored], categories: list[str]
) -> Iterator[tuple[tuple[str, str], list[MetricCounts]]]:
    whole, case = [each.tally() for each in scored], record.case
    for group in (("", ""), ("language", (case.language or UNSTATED).lower()), ("basis", case.basis or UNSTATED)):
        yield group, whole
    for category in categories:
        yield ("category", category), [each.tally(category) for each in scored]


def _scores(clusters: Clusters) -> list[ReviewerScores]:
    """The baselines are reference marks, and get no interval."""
    own, *baselines = clusters.totals()
    resamples = [each[0] for each in clusters.resamples()]
    return [
        ReviewerScores(own, {name: estimate(metric, own, resamples) for name, metric in METRICS.items()}),
        *(ReviewerScores(x, {name: Estimate(metric.of(x)) for name, metric in METRICS.items()}) for x in baselines),
    ]
