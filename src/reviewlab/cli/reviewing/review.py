"""`reviewlab review`."""

import json
import sys
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from reviewlab.cli import INTERRUPTED
from reviewlab.cli.options import FILE, Names, config_option
from reviewlab.cli.output import deliver, log, print_error, screen
from reviewlab.cli.panel_flags import panel_flags, take_panel_options, write_prompts_flag
from reviewlab.cli.prove_flags import mutant_flags, take_prove_request, test_flags
from reviewlab.core.diff import MAX_DIFF_BYTES
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.finding import SEVERITIES
from reviewlab.core.review import Review
from reviewlab.engine.last_review import save_last_review
from reviewlab.engine.pipeline import ReviewOptions, run_review
from reviewlab.engine.sources.target import ChangeSelection, ReviewTarget, open_target
from reviewlab.engine.tracing import record_trace
from reviewlab.git.repository import Repository
from reviewlab.reports.registry import FORMATS, Screen, load_report
from reviewlab.runtime.outputs import check_output
from reviewlab.telemetry import span

EXIT_CODES = {None: 0, "approve": 0, "reject": 1, "escalate": 3}


@click.command("review", short_help="Review a change.")
@click.argument("paths", nargs=-1)
@click.option("--staged", is_flag=True, help="Review what is staged.")
@click.option("--base", metavar="REF", help="Review everything since HEAD left REF.")
@click.option("--commit", metavar="REV", help="Review one commit.")
@click.option("--diff", metavar="FILE", help="Review a diff; - is standard input.")
@click.option("--pr", metavar="URL", help="Review a pull or merge request, with or without a clone.")
@click.option("--with", "panel", type=Names(), default="builtin", help="The whole panel, such as builtin,claude.")
@click.option("--format", "form", type=click.Choice(list(FORMATS)), default="text", help="The report's format.")
@click.option("-o", "--output", type=FILE, metavar="FILE", help="Write the report here, in place of stdout.")
@click.option("--fail-on", type=click.Choice(SEVERITIES), help="The lowest severity that rejects.  [default: major]")
@click.option("--accept", type=Names(("policy", "sensitive")), default=(), help="Clear 'policy' or 'sensitive'.")
@config_option
@panel_flags
@click.option("--prove", is_flag=True, help="Run tests in a sandbox to prove findings.")
@test_flags
@mutant_flags
@click.option("--estimate", is_flag=True, help="Print what would be sent to the models, and send nothing.")
@write_prompts_flag
@click.option("--timings", is_flag=True, help="Also print where the time and money went, on standard error.")
def command(
    paths: tuple[str, ...],
    staged: bool,
    base: str | None,
    commit: str | None,
    diff: str | None,
    pr: str | None,
    form: str,
    output: Path | None,
    estimate: bool,
    prompts: Path | None,
    timings: bool,
    **chosen: Any,
) -> int:
    """Review everything that is not yet on the default branch: commits, staged, unstaged and untracked files.

    PATHS narrow the change. Exit codes: 0 approve or no decision, 1 reject, 2 bad input, 3 needs human review.
    """
    sources = {"--staged": staged or None, "--base": base, "--commit": commit, "--diff": diff, "--pr": pr}
    if len(given := [flag for flag, value in sources.items() if value is not None]) > 1:
        raise ReviewlabError(f"{' and '.join(given)} each choose what to review", "Give only one of them.")
    if "" in sources.values():
        raise ReviewlabError(f"{given[0]} is empty", "Check the variable that it comes from.")
    if output and not output.parent.is_dir():
        raise ReviewlabError(f"there is no folder {output.parent} for the report", "Make it, or check --output.")
    if output:
        check_output(output, "review")
    if prompts and (estimate or form not in ("text", "json")):
        other = "--estimate" if estimate else f"--format {form}"
        raise ReviewlabError(f"--write-prompts makes no report, so it cannot take {other}", "Leave one out.")
    models, prove = take_panel_options(chosen), take_prove_request(chosen)
    subject = None if diff == "-" else repr((Path.cwd(), paths, diff))
    options = ReviewOptions(**chosen, models=replace(models, subject=subject), prove=prove)
    selection = ChangeSelection(Path.cwd(), paths, staged, base, commit, _read_diff(diff) if diff else None)
    opening: AbstractContextManager[ReviewTarget]
    if pr:
        from reviewlab.engine.sources.pull_request.addresses import open_pull_url

        opening = open_pull_url(pr, selection.folder, selection.paths, log, options.read_exclusions)
    else:
        opening = open_target(selection, options.read_exclusions)
    if estimate:
        from reviewlab.engine.panel.estimate import estimate_review

        with opening as target:
            cost = estimate_review(target, options)
            text = json.dumps(cost.to_dict(), indent=2) if form == "json" else "\n".join(cost.lines())
            deliver(text + "\n", output)
        return 0
    if prompts:
        from reviewlab.engine.panel.writing import write_prompts

        with opening as target:
            written = write_prompts(target, options, prompts)
        deliver(written.render(form), output)
        for line in written.summarise(options):
            log(line)
        return EXIT_CODES["escalate"] if written.problems else 0
    with record_trace("reviewlab review", options.config, show_tree=log if timings else None):
        with opening as target:
            review = run_review(target, options)
        if target.repository:
            save_last_review(target.repository.root, review, _read_branch_to_fix(target.repository, review))
        with span("report"):
            deliver(load_report(form)(review, Screen() if output else screen()), output)
        if output:
            log(f"Decision: {review.decision or 'none'} ({'; '.join(review.reasons)}). The report is in {output}.")
        if review.interrupted:
            print_error("interrupted")
            return INTERRUPTED
        return EXIT_CODES[review.decision]


def _read_branch_to_fix(repository: Repository, review: Review) -> str | None:
    """Only `fix` needs to know the branch."""
    if not any(finding.fix for finding in review.findings):
        return None
    from reviewlab.engine.fix.file_bytes import read_branch

    return read_branch(repository)


def _read_diff(name: str) -> bytes:
    if name == "-":
        if sys.stdin is None:
            raise ReviewlabError("standard input is closed", "Pipe the diff in, or name its file.")
        return sys.stdin.buffer.read(MAX_DIFF_BYTES + 1)
    try:
        with Path(name).open("rb") as file:
            return file.read(MAX_DIFF_BYTES + 1)
    except OSError as error:
        raise ReviewlabError(f"cannot read the diff {name}: {error.strerror}", "Check its path.") from error
