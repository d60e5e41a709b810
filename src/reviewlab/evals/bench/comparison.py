"""Paired differences between two runs, on the cases that both have answered."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from reviewlab.core.errors import ReviewlabError
from reviewlab.evals.bench.baselines import BASELINES
from reviewlab.evals.bench.metrics import METRICS, choose_cluster
from reviewlab.evals.bench.paired import Difference, Measure, PairedCounts
from reviewlab.evals.bench.results import Results
from reviewlab.evals.bench.runfile import RunFile
from reviewlab.evals.bench.scoring import Scorer

_OPTIONAL_COUNTS = {"priced": "cost", "timed": "seconds", "decided": "decided_right", "pairs": "told_apart"}


@dataclass(frozen=True)
class RunComparison:
    """Two runs compared on every metric, over the `paired` cases."""

    first: str
    second: str
    paired: int
    left_out: int
    differences: dict[str, Difference]

    def to_dict(self) -> dict[str, Any]:
        differences = {
            name: dict(zip(("first", "second", *BASELINES), difference.values, strict=True))
            | {"difference": difference.change._asdict(), "verdict": difference.verdict}
            for name, difference in self.differences.items()
        }
        return vars(self) | {"differences": differences}


def require_one_judge(runs: Sequence[RunFile]) -> None:
    """Refuses runs whose scores differ by how they were judged."""
    judges = {run.verdicts and run.verdicts.identity: run for run in runs}
    if len(judges) > 1:
        each = (f"{run.path} has {run.verdicts.judge if run.verdicts else 'none'}" for run in judges.values())
        cause = f"the runs differ in their judge or its settings: {', '.join(each)}"
        raise ReviewlabError(cause, "Score them alike, with --judge MODEL or --no-judge.")


def compare_runs(first: Results, second: Results) -> RunComparison:
    counts = pair_runs(first.run, second.run)
    paired = counts.totals()[0].cases
    left_out = len({*first.run.planned, *second.run.planned}) - paired
    differences = {name: counts.compare(Measure(name)) for name in METRICS}
    return RunComparison(first.names[0], second.names[0], paired, left_out, differences)


def pair_runs(first: RunFile, second: RunFile) -> PairedCounts:
    """The counts of both runs, and then of the baselines, on each case that is the same in both."""
    one, other, clusters = Scorer(first), Scorer(second), PairedCounts(2 + len(BASELINES))
    for record in one.read_answered():
        match = other.find_answered(record.case.id)
        if not match or one.is_apart(record) or (match.case, match.blocks) != (record.case, record.blocks):
            continue
        scored = [one.score(record), other.score(match), *(one.score(record, name) for name in BASELINES)]
        counts = [answer.to_counts() for answer in scored]
        for known, amount in _OPTIONAL_COUNTS.items():  # what is unknown for any one run is left out for all
            if not all(getattr(own, known) for own in counts):
                counts = [own._replace(**{known: 0, amount: 0}) for own in counts]
        clusters.add(choose_cluster(record.case, one.repos), counts)
    return clusters


def name_runs(runs: Sequence[RunFile]) -> list[str]:
    """Each run's name, or its path if another run has the same name. One that saw the cases' trees says so."""
    names = [(run.header.name, " with --repo" if run.header.setup.get("repo") else "") for run in runs]
    pairs = zip(runs, names, strict=True)
    return [f"{run.path if names.count((name, mark)) > 1 else name}{mark}" for run, (name, mark) in pairs]
