"""`reviewlab bench retrieval`."""

import json
from dataclasses import asdict
from pathlib import Path

import click

from reviewlab.cli.cases.flags import repo_argument, revision_option
from reviewlab.cli.options import POSITIVE, format_option
from reviewlab.cli.output import log, show
from reviewlab.core.secrets import mask_secrets
from reviewlab.engine.tracing import recorded
from reviewlab.evals.cases.clones import open_clone
from reviewlab.evals.retrieval.benchmark import MIN_QUERIES, MeanDifference, Measurement, measure
from reviewlab.telemetry import span

SCHEMA = 1


@click.command("retrieval", short_help="Measure the evidence search on a repository's history.")
@repo_argument
@click.option("--max-cases", type=POSITIVE, default=300, metavar="N", help="Ask N queries.  [default: 300]")
@revision_option
@format_option()
def command(repo: Path, max_cases: int, revision: str, form: str) -> None:
    """Search for each recent commit's subject in the tree before it, and see where the files that it edited rank.

    Gives recall@k and MRR for the ranking of `reviewlab evidence` and for plain BM25.
    """
    repository = open_clone(repo)
    with recorded("reviewlab bench retrieval"), repository, span("measure"):
        measurement = measure(repository, revision, max_cases, log)
    show(_as_json(measurement) if form == "json" else _as_text(measurement))


def _as_json(measurement: Measurement) -> str:
    trials = [asdict(trial) | {"query": mask_secrets(trial.query)} for trial in measurement.trials]
    return json.dumps({"schema": SCHEMA} | asdict(measurement) | {"trials": trials}, indent=2) + "\n"


def _as_text(measurement: Measurement) -> str:
    scores, asked = measurement.scores, len(measurement.trials)
    lines = [f"{asked:,} {'query' if asked == 1 else 'queries'} from the history of {measurement.revision[:12]}", ""]
    lines.append(_row("", *next(iter(scores.values()))))
    lines += (_row(ranker, *(f"{value:.3f}" for value in own.values())) for ranker, own in scores.items())
    for baseline, leads in measurement.leads.items():
        lines += ["", f"Against {baseline}, with 95% intervals:"]
        lines += (f"  {name:<10} {lead.mean:+.3f}  {_verdict(lead)}" for name, lead in leads.items())
    return "\n".join(lines) + "\n"


def _row(name: str, *cells: str) -> str:
    return f"{name:<12}" + "".join(f"{cell:>11}" for cell in cells)


def _verdict(lead: MeanDifference) -> str:
    if lead.interval is None:
        return f"too few queries to tell; it takes {MIN_QUERIES}"
    low, high = lead.interval
    return f"({low:+.3f} to {high:+.3f})  {'better' if low > 0 else 'worse' if high < 0 else 'cannot tell'}"
