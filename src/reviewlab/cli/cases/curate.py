"""`reviewlab cases curate`."""

from pathlib import Path
from typing import Any

import click

from reviewlab.cli.output import log

dataset_argument = click.argument("dataset", type=click.Path(path_type=Path), default="dataset.json")


@click.command("curate", short_help="Judge mined triplets, one key at a time.")
@dataset_argument
@click.option("-o", "--output", required=True, type=click.Path(path_type=Path), metavar="FILE", help="May be DATASET.")
@click.option(
    "-m", "--mode", type=click.Choice(["comment", "refinement"], case_sensitive=False), default="comment",
    show_default=True, help="With refinement, also ask whether the revision addresses the comment.",
)  # fmt: skip
@click.option("--overwrite", is_flag=True, help="Offer to redo the entries that have answers.")
@click.option("--check-diff-relevance", is_flag=True, help="First ask of each hunk whether it relates to the comment.")
@click.option("--categorize", is_flag=True, help="Also ask: bug, vulnerability or code smell?")
def command(dataset: Path, output: Path, **given: Any) -> None:
    """Say of each comment in DATASET (by default dataset.json) whether it suggests a change, and if that was made.

    Every answer is saved at once, and the same command resumes. From a pipe, each line is one answer.
    """
    from reviewlab.evals.crab.curation.questions import CurationOptions
    from reviewlab.evals.crab.curation.session import CurationSummary, curate, open_store
    from reviewlab.evals.crab.curation.terminal import open_curator

    options = CurationOptions(**given)
    with open_store(dataset, output) as store:
        try:
            with open_curator() as curator:
                curate(store, options, curator)
        except KeyboardInterrupt:
            log("Your answers are saved. Run the same command to resume.")
            raise
    summary = CurationSummary.of(store.entries, options)
    addressed = f", {summary.addressed:,} addressed" if options.mode == "refinement" else ""
    judged = f"{summary.total - summary.left:,} of {summary.total:,} judged"
    log(f"Saved {output}: {judged}, {summary.suggesting:,} suggesting a change{addressed}.")
    if passed_over := len(store.entries) - summary.total:
        why = "no comment, or no test that covers it" if options.mode == "refinement" else "no comment"
        log(f"Passed over {passed_over:,} with {why}.")
    if summary.left:
        log(f"Run the same command for the {summary.left:,} left.")
