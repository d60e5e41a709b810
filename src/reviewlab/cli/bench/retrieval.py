"""`reviewlab bench retrieval`."""

from dataclasses import asdict
from pathlib import Path

import click

from reviewlab.cli.cases.flags import repo_argument, revision_option
from reviewlab.cli.options import POSITIVE, format_option
from reviewlab.cli.output import screen, show, show_json
from reviewlab.core.secrets import mask_secrets
from reviewlab.engine.tracing import record_trace
from reviewlab.evals.cases.clones import open_clone
from reviewlab.evals.retrieval.benchmark import MIN_QUERIES, PRODUCT, Measurement, measure
from reviewlab.telemetry import span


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
    with record_trace("reviewlab bench retrieval"), repository, span("measure"):
        measurement = measure(repository, revision, max_cases)
    if form == "json":
        trials = [asdict(trial) | {"query": mask_secrets(trial.query)} for trial in measurement.trials]
        show_json({"schema": 1} | asdict(measurement) | {"trials": trials})
    else:
        show(_render_text(measurement))


def _render_text(measurement: Measurement) -> str:
    from reviewlab.runtime.tables import render_table

    scores, asked, width = measurement.scores, len(measurement.trials), screen().width
    text = f"{asked:,} {'query' if asked == 1 else 'queries'} from the history of {measurement.revision[:12]}\n\n"
    rows = [[ranker, *(f"{value:.3f}" for value in own.values())] for ranker, own in scores.items()]
    text += render_table(["", *scores[PRODUCT]], rows, width=width)
    for baseline, leads in measurement.leads.items():
        rows = []
        for name, lead in leads.items():
            if lead.interval is None:
                rows.append([name, f"{lead.mean:+.3f}", f"too few queries to tell; it takes {MIN_QUERIES}"])
            else:
                low, high = lead.interval
                verdict = "better" if low > 0 else "worse" if high < 0 else "not clearly different"
                rows.append([name, f"{lead.mean:+.3f} ({low:+.3f} to {high:+.3f})", verdict])
        text += "\n" + render_table([f"against {baseline}", "difference (95%)", f"{PRODUCT} is"], rows, width=width)
    return text
