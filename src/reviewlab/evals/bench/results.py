"""The results of a run. Records stream from the file, and only counts are kept."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from reviewlab.core.case import Label
from reviewlab.core.errors import ReviewlabError
from reviewlab.engine.calibration import save_calibration
from reviewlab.evals.bench.baselines import BASELINES
from reviewlab.evals.bench.calibrating import PrecisionCounter
from reviewlab.evals.bench.metrics import (
    METRICS,
    MIN_REPOSITORIES,
    Clusters,
    Estimate,
    MetricCounts,
    choose_cluster,
    estimate,
)
from reviewlab.evals.bench.paired import PairedCounts
from reviewlab.evals.bench.runfile import RunFile
from reviewlab.evals.bench.scoring import ScoredAnswer, Scorer, find_failure, grade_answer
from reviewlab.grading.comment import Comment
from reviewlab.grading.places import format_place
from reviewlab.grading.verdict import Grade

BINS = 5
UNSTATED, MISSED, NO_LABEL = "unstated", "missed", "no label"
FACETS = ("language", "category", "basis")

_REVERSED = ("reversed", "")


@dataclass(frozen=True)
class ReviewerScores:
    """One reviewer's counts and metrics on a group of cases."""

    counts: MetricCounts
    metrics: dict[str, Estimate]

    def to_dict(self) -> dict[str, Any]:
        hidden = ("squared_error", "cost", "seconds")
        counts = {name: int(value) for name, value in self.counts._asdict().items() if name not in hidden}
        return {"counts": counts} | {name: value._asdict() for name, value in self.metrics.items()}


@dataclass
class ReliabilityBin:
    """The findings in one range of stated confidence, for a reliability diagram."""

    findings: int = 0
    right: int = 0
    total_confidence: float = 0.0

    @property
    def confidence(self) -> float:
        return self.total_confidence / self.findings

    @property
    def precision(self) -> float:
        return self.right / self.findings


@dataclass
class Diagnostics:
    """One reviewer's reliability bins, and its confusion matrices for category and for severity."""

    confusion: dict[str, Counter[tuple[str, str]]] = field(default_factory=lambda: defaultdict(Counter))
    reliability: dict[int, ReliabilityBin] = field(default_factory=lambda: defaultdict(ReliabilityBin))

    def add(self, scored: ScoredAnswer) -> None:
        judged = scored.grade.judged_comments if scored.is_judged else []
        for aspect in ("category", "severity"):
            for label, answer in scored.grade.judged_labels or _match_categorised_labels(scored.grade):
                said = (getattr(answer, aspect) or UNSTATED) if answer else MISSED
                self.confusion[aspect][getattr(label, aspect) or UNSTATED, said] += 1
            for comment in (comment for comment, label in judged if not label):
                self.confusion[aspect][NO_LABEL, getattr(comment, aspect) or UNSTATED] += 1
        for comment, answered in judged:
            if comment.confidence is not None:
                bucket = self.reliability[min(int(comment.confidence * BINS), BINS - 1)]
                bucket.findings += 1
                bucket.right += bool(answered)
                bucket.total_confidence += comment.confidence

    def to_dict(self) -> dict[str, Any]:
        confusion: dict[str, list[dict[str, Any]]] = {}
        for aspect, counts in self.confusion.items():
            cells = sorted(counts.items())
            confusion[aspect] = [{"label": label, "finding": said, "count": total} for (label, said), total in cells]
        reliability = [
            {"findings": bucket.findings, "confidence": bucket.confidence, "precision": bucket.precision}
            for _, bucket in sorted(self.reliability.items())
        ]
        return {"confusion": confusion, "reliability": reliability}


def _match_categorised_labels(grade: Grade) -> list[tuple[Label, Comment | None]]:
    """Each label that has a category, and its answer. A classifier can be asked for no more than that."""
    answers = {match.label: grade.comments[match.comment] for match in grade.matches}
    return [(label, answers.get(index)) for index, label in enumerate(grade.labels) if label.category]


class Results:
    """A run's scores. Each list has an entry for each of `names`: the run first, and then the baselines.

    Beside other cases, reversed fixes and their controls count only in `reversed` and by basis.
    """

    def __init__(self, run: RunFile, name: str) -> None:
        self.run, scorer = run, Scorer(run)
        self.names = [name, *BASELINES]
        self.resampled = "repositories" if len(scorer.repos) >= MIN_REPOSITORIES else "cases"
        self.details = [Diagnostics() for _ in self.names]
        self.failures: dict[str, list[str]] = defaultdict(list)  # ids by cause
        self.unjudged = 0  # the failures that are the judge's
        for record in filter(None, map(run.record, scorer.failures)):
            self.failures[scorer.failures[record.case.id]].append(record.case.id)
            self.unjudged += not record.answer.failure
        self.unlabelled = 0
        self._precision = PrecisionCounter()
        self._seconds = array("d")
        groups: dict[tuple[str, str], Clusters] = defaultdict(lambda: Clusters(len(self.names)))
        groups["", ""] = self.paired = PairedCounts(len(self.names))
        for record in scorer.read_answered():
            scored = [scorer.score(record, baseline) for baseline in (None, *BASELINES)]
            case, whole = record.case, [answer.to_counts() for answer in scored]
            cluster, language = choose_cluster(case, scorer.repos), (case.language or UNSTATED).lower()
            groups["basis", case.basis or UNSTATED].add(cluster, whole)
            if scorer.is_apart(record):
                groups[_REVERSED].add(cluster, whole)
                continue
            for group in (("", ""), ("language", language)):
                groups[group].add(cluster, whole)
            for category in scorer.categories:
                groups["category", category].add(cluster, [answer.to_counts(category) for answer in scored])
            self._add(scored)
            self._precision.add(record, scored[0])
        self.overall = _score_clusters(groups["", ""])
        self.reversed = _score_clusters(groups[_REVERSED]) if _REVERSED in groups else []
        self.lacks_reversed_controls = scorer.lacks_reversed_controls
        self.by = {
            facet: {name: _score_clusters(groups[facet, name]) for kind, name in sorted(groups) if kind == facet}
            for facet in FACETS
        }
        self.scored = sum(scores[0].counts.cases for scores in (self.overall, self.reversed) if scores)
        self.failed = sum(map(len, self.failures.values()))
        self.not_run = len(run.planned) - self.scored - self.failed

    def save_calibration(self) -> Path:
        setup = self.run.header.setup
        is_whole = setup["evidence"] and setup["grounding"] and not setup["rules-off"]
        if not is_whole or setup["reviewers"][0].startswith("saved:"):
            raise ReviewlabError("no calibration was saved, since this run ablates the panel or scores saved results")
        if self.unjudged:
            raise ReviewlabError("no calibration was saved, since the judge left cases unscored", "Run this again.")
        if not self.overall[0].counts.labels:
            raise refuse_calibration()
        judge = self.run.verdicts.judge if self.run.verdicts else None
        if not (measured := self._precision.list_calibrations(judge)):
            cause = "no calibration was saved, since this run has no finding to judge right or wrong"
            raise ReviewlabError(cause, "Use more cases.")
        return save_calibration(measured)

    def latency(self, share: float) -> float | None:
        return sorted(self._seconds)[int(share * len(self._seconds))] if self._seconds else None

    def to_dict(self) -> dict[str, Any]:
        def add_baselines(entries: list[dict[str, Any]]) -> dict[str, Any]:
            return entries[0] | {"baselines": dict(zip(BASELINES, entries[1:], strict=True))}

        overall = [scores.to_dict() | more.to_dict() for scores, more in zip(self.overall, self.details, strict=True)]
        by = {
            facet: {name: add_baselines([own.to_dict() for own in scores]) for name, scores in groups.items()}
            for facet, groups in self.by.items()
        }
        verdicts = self.run.verdicts
        return {
            "name": self.names[0],
            "run": str(self.run.path),
            "setup": self.run.header.setup,
            "judge": verdicts and verdicts.judge,
            "judge_usage": verdicts and asdict(verdicts.usage),
            "scored": self.scored,
            "failed": self.failed,
            "not_run": self.not_run,
            "unlabelled": self.unlabelled,
            "resampled": self.resampled,
            "spent_usd": self.run.spent if self.run.spent or self.overall[0].counts.priced else None,
            "latency": {"median": self.latency(0.5), "p95": self.latency(0.95)},
            "overall": add_baselines(overall),
            "reversed": add_baselines([own.to_dict() for own in self.reversed]) if self.reversed else None,
            "by": by,
        }

    def _add(self, scored: list[ScoredAnswer]) -> None:
        for details, answer in zip(self.details, scored, strict=True):
            details.add(answer)
        own = scored[0]
        self.unlabelled += own.grade.kind == "unlabelled"
        if own.answer.seconds is not None:
            self._seconds.append(own.answer.seconds)


def refuse_calibration() -> ReviewlabError:
    return ReviewlabError(
        "no calibration can be saved, since no label of these cases has a text to judge a finding by",
        "Use cases that have one, as those of `reviewlab cases twins` do. Those of `mine history` are only places.",
    )


def explain_cases(run: RunFile) -> Iterator[dict[str, Any]]:
    """Explains each case: its matches, its missed labels and its extra findings."""
    for record in run.records():
        if failure := find_failure(run, record):
            yield {"id": record.case.id, "failure": failure}
            continue
        graded = grade_answer(record, run.verdicts)
        labels, comments = (
            [{"place": format_place(item), "text": item.text} for item in items]
            for items in (graded.labels, graded.comments)
        )
        yield {
            "id": record.case.id,
            "failure": None,
            "kind": graded.kind,
            "decision": record.answer.decision,
            "expected": record.case.decision,
            "matches": [{"label": labels[i], "finding": comments[j], "why": why} for i, j, _, why in graded.matches],
            "missed": [{"label": labels[index], "why": why} for index, why in graded.missed.items()],
            "extra": [{"finding": comments[index], "why": why} for index, why in graded.extra.items()],
        }


def _score_clusters(clusters: Clusters) -> list[ReviewerScores]:
    """Scores a group of cases. The baselines are only for reference, and get no interval."""
    own, *baselines = clusters.totals()
    resamples = [sample[0] for sample in clusters.resamples()]
    scores = [ReviewerScores(own, {name: estimate(metric, own, resamples) for name, metric in METRICS.items()})]
    for counts in baselines:
        estimates = {name: Estimate(metric.compute(counts)) for name, metric in METRICS.items()}
        scores.append(ReviewerScores(counts, estimates))
    return scores
