"""The scores of one submission, and their summary."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from statistics import fmean
from typing import Any, Literal

from reviewlab.core.case import Case
from reviewlab.core.secrets import map_texts, mask_secrets
from reviewlab.core.text import count
from reviewlab.core.usage import Usage
from reviewlab.evals.bench.metrics import METRICS, Clusters, Estimate, MetricCounts, choose_cluster, estimate
from reviewlab.evals.bench.tables import Table, format_estimate, tabulate_judge
from reviewlab.evals.crab.entry import DatasetEntry
from reviewlab.evals.crab.scoring.submissions import Task

SCHEMA = 1
_MAX_ROWS, _MAX_WHY = 20, 200


@dataclass(frozen=True)
class TaskScore:
    """The score of one task: `unscored` if unknown through no fault of the submission. `measures` use CRAB's names."""

    verdict: Literal["solved", "missed", "omitted", "unscored"]
    why: str
    measures: Mapping[str, Any] = field(default_factory=dict)

    def to_dict(self) -> dict[str, Any]:
        solved = None if self.verdict == "unscored" else self.verdict == "solved"
        return {**self.measures, "solved": solved, "verdict": self.verdict, "why": self.why}


_Share = tuple[str, Callable[[TaskScore], object]]
_SOLVED: _Share = ("solved", lambda score: score.verdict == "solved")
_SHARES: Mapping[Task, Mapping[str, _Share]] = {
    "comment": {
        "solved": ("same place and claim", _SOLVED[1]),
        "correct_file": ("right file", lambda score: score.measures.get("correct_file")),
        "on_the_lines": ("on the commented lines", lambda score: score.measures.get("distance") == 0),
    },
    "refinement": {
        "solved": _SOLVED,
        "proven": ("solved, and a failing test now passes", lambda score: score.measures.get("proven")),
        "same_as_revision": ("the same code as the author's", lambda score: score.measures.get("same_as_revision")),
        "compilation": ("compiles", lambda score: score.measures.get("compilation")),
    },
}


@dataclass(frozen=True)
class Scorecard:
    """The scores of all tasks. Shares are of the tasks that are not `unscored`, so an omitted one counts as missed."""

    task: Task
    entries: Sequence[DatasetEntry]
    scores: Mapping[str, TaskScore]
    unknown_ids: Sequence[str]
    judge: str | None = None
    judge_usage: Usage = field(default_factory=Usage)

    @property
    def counts(self) -> dict[str, int]:
        found = Counter[str](score.verdict for score in self.scores.values())
        verdicts = ("solved", "missed", "omitted", "unscored")
        return {"tasks": len(self.scores)} | {verdict: found[verdict] for verdict in verdicts}

    def to_dict(self) -> dict[str, Any]:
        shares = {name: self._estimate_share(holds)._asdict() for name, (_, holds) in _SHARES[self.task].items()}
        results = {id_: score.to_dict() for id_, score in self.scores.items()}
        return {
            "schema": SCHEMA,
            "task": self.task,
            **({"judge": self.judge, "judge_usage": asdict(self.judge_usage)} if self.judge else {}),
            "counts": self.counts,
            "shares": shares,
            **(self._compute_means() if self.task == "comment" else self._count_baseline()),
            "results": map_texts(results, mask_secrets),
            "unknown_ids": list(self.unknown_ids),
        }

    def tables(self) -> Iterator[Table]:
        counts = self.counts
        note = ", ".join(f"{number:,} {name}" for name, number in counts.items() if name != "tasks")
        rows = [
            [title, format_estimate("recall", self._estimate_share(holds))]
            for title, holds in _SHARES[self.task].values()
        ]
        if self.task == "comment":
            titles = ("mean best BLEU", "mean distance in lines, in the right file")
            means = zip(titles, self._compute_means().values(), strict=True)
            rows += ([title, "unknown" if mean is None else f"{mean:.2f}"] for title, mean in means)
        title = f"{self.task.capitalize()}s: {count(counts['tasks'], 'task')}"
        yield Table(title, f"{note}. Omitted counts as missed. In brackets: 95% intervals.", ["measure", "score"], rows)
        if self.judge:
            yield tabulate_judge(self.judge, self.judge_usage)
        if self.task == "refinement" and (easy := self._count_baseline())["unchanged_code_passes"]:
            note = (
                f"In {easy['unchanged_code_passes']:,} of the {easy['built']:,} built, the unchanged code passes too."
            )
            yield Table("Baseline", note + " There the tests show only that a change broke nothing.")

        listed = sorted(self.entries, key=lambda entry: self.scores[entry.id].verdict != "unscored")[:_MAX_ROWS]
        rows = [
            [f"{entry.metadata.repo}#{entry.metadata.pr_number}", score.verdict, mask_secrets(score.why)[:_MAX_WHY]]
            for entry in listed
            for score in [self.scores[entry.id]]
        ]
        note = f"The first {_MAX_ROWS}. --format json gives all." if len(self.entries) > _MAX_ROWS else ""
        yield Table("Tasks", note, ["pull request", "verdict", "why"], rows, 3)

    def _list_scored(self) -> list[tuple[DatasetEntry, TaskScore]]:
        return [(entry, score) for entry in self.entries if (score := self.scores[entry.id]).verdict != "unscored"]

    def _estimate_share(self, holds: Callable[[TaskScore], object]) -> Estimate:
        clusters, repos = Clusters(1), {entry.metadata.repo for entry in self.entries}
        for entry, score in self._list_scored():
            cluster = choose_cluster(Case(entry.id, {}, entry.metadata.repo), repos)
            clusters.add(cluster, [MetricCounts(cases=1, labels=1, found=bool(holds(score)))])
        return estimate(METRICS["recall"], clusters.totals()[0], [resample[0] for resample in clusters.resamples()])

    def _compute_means(self) -> dict[str, float | None]:
        bleus = [score.measures.get("max_bleu_score", 0) for _, score in self._list_scored()]
        distances = [far for _, score in self._list_scored() if (far := score.measures.get("distance", "NA")) != "NA"]
        means = {"mean_bleu": bleus, "mean_distance": distances}
        return {name: round(fmean(values), 2) if values else None for name, values in means.items()}

    def _count_baseline(self) -> dict[str, int]:
        built = [score.measures["fail_to_pass"] for _, score in self._list_scored() if "fail_to_pass" in score.measures]
        return {"built": len(built), "unchanged_code_passes": sum(not tests for tests in built)}
