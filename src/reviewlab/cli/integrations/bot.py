"""`reviewlab bot`."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from reviewlab.cli.options import Names, config_option
from reviewlab.cli.output import log, send_command, show
from reviewlab.cli.panel_flags import panel_flags, take_panel_options
from reviewlab.cli.prove_flags import add_mutants, mutant_flags, test_flags
from reviewlab.cli.reviewing.review import EXIT_CODES
from reviewlab.core.finding import SEVERITIES
from reviewlab.engine.pipeline import ReviewOptions
from reviewlab.engine.prove.request import RunRequest
from reviewlab.integrations.bot.options import CHECK_NAME, MAX_STEPS, BotOptions


@click.command("bot", short_help="Review a pull request from GitHub Actions or GitLab CI.")
@click.option("--label", metavar="NAME", help="Review only pull requests that have this label.")
@click.option("--with", "panel", type=Names(), default=(), help="The whole panel.  [default: builtin]")
@click.option("--fail-on", type=click.Choice([*SEVERITIES, "policy"]),
              help="Fail on such a finding, or an incomplete review. 'policy' takes each folder's own.")  # fmt: skip
@click.option("--inline", is_flag=True, help="Also comment on the lines, with suggestions to commit.")
@click.option("--check-name", default=CHECK_NAME, show_default=True, metavar="NAME", help="The check run's name.")
@click.option("--dry-run", is_flag=True, help="Print what would be posted, and write nothing.")
@click.option("--env-file", type=click.Path(path_type=Path), metavar="FILE", help="Take variables from this file.")
@click.option("--planner", metavar="MODEL", help="The model that picks each tool, such as openai:MODEL.")
@click.option("--suggester", metavar="MODEL", help="The model that writes a suggestion for each finding.")
@click.option("--max-steps", type=click.IntRange(min=0), default=MAX_STEPS, metavar="N",
              help=f"The planner's steps.  [default: {MAX_STEPS}]")  # fmt: skip
@click.option("--max-files", type=click.IntRange(min=0), metavar="N", help="Files sent to a model; 0 is no cap.")
@click.option("--author", metavar="LOGIN", help="Who the token posts as, if it is an app's other than Actions.")
@click.option("--accept", type=Names(("policy", "sensitive")), default=(), help="Clear 'policy' or 'sensitive'.")
@config_option
@test_flags
@mutant_flags
@panel_flags
def command(env_file: Path | None, test_command: str | None, no_sandbox: bool, **given: Any) -> int:
    """Review the pull request of the event at GITHUB_EVENT_PATH, and publish one comment and one check run.

    In a GitLab pipeline, review its merge request, and publish one note and a Code Quality report.

    On the pull request, an approval or `/reviewlab accept` clears what needs human review, and `/reviewlab dismiss
    FINGERPRINT reason` withholds a finding.

    It exits 0 however the review goes. With --fail-on: 1 for such a finding, and 3 if it needs human review. A mistyped
    flag exits 2, since it may have been --fail-on.
    """
    from reviewlab.integrations.bot.job import JobLog
    from reviewlab.integrations.bot.running import run_bot

    job_log = JobLog(show, log, send_command, given["dry_run"])
    models = replace(take_panel_options(given), progress=job_log.step)
    chosen, fail_on = {name: given.pop(name) for name in ("panel", "accept", "config")}, given.pop("fail_on")
    review = ReviewOptions(**chosen, fail_on=None if fail_on == "policy" else fail_on, models=models)
    tests = add_mutants(RunRequest(test_command, no_sandbox, job_log.step), given)
    decision = run_bot(BotOptions(review, tests, bool(fail_on), **given), job_log, env_file)
    return EXIT_CODES[decision] if fail_on else 0
