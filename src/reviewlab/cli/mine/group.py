"""`reviewlab mine`."""

from contextlib import nullcontext
from pathlib import Path

import click

from reviewlab.cli.cases.flags import (
    output_option,
    parse_test_flags,
    repo_argument,
    resumable,
    revision_option,
)
from reviewlab.cli.mine import github
from reviewlab.cli.options import POSITIVE, config_option, since_option
from reviewlab.cli.output import log
from reviewlab.cli.prove_flags import test_flags
from reviewlab.core.text import count


@click.group("mine", short_help="Make cases from a history or from GitHub's reviews.")
def command() -> None:
    """Make labelled cases from what really happened to a project."""


command.add_command(github.repos_command)
command.add_command(github.github_command)


@command.command("history", short_help="Turn a repository's fixes into cases.")
@repo_argument
@output_option
@click.option("--max-cases", type=click.IntRange(2), metavar="N", help="Stop at N cases, half of them faulty.")
@click.option("--max-commits", "commits", type=POSITIVE, metavar="N", help="Read only the newest N commits.")
@revision_option
@since_option
@click.option(
    "--include-reversed", "with_reversed", is_flag=True, help="Also add, in reverse, the fixes that cannot be traced."
)
@click.option(
    "--include-blame-only", "with_blame", is_flag=True, help="Also add what SZZ (git blame) finds, unchecked."
)
@test_flags
@config_option
def history_command(
    repo: Path, output: Path, max_cases: int | None, commits: int | None, revision: str, with_blame: bool,
    test_command: str | None, no_sandbox: bool, config: Path | None, with_reversed: bool, since: str | None,
) -> None:  # fmt: skip
    """Make a case of each commit in REPO that wrote a bug which was later fixed, and add as many presumed clean.

    With --test-command, a fix counts only if a test fails before it and passes with it, and regressions are traced to
    the commit that broke that test. If it is stopped, the same command resumes.
    """
    from reviewlab.evals.mining.miner import HistoryOptions, mine_history

    tests, faults = parse_test_flags(test_command, no_sandbox), max_cases and max_cases // 2
    options = HistoryOptions(repo, output, revision, faults, commits, with_blame, tests, config, with_reversed, since)
    with resumable() if tests else nullcontext():
        summary = mine_history(options)
    log(f"Wrote {count(summary.bases.total(), 'case')} from {count(summary.commits, 'commit')} to {output}.")
    log("By basis: " + ", ".join(f"{number:,} {basis}" for basis, number in summary.bases.most_common()) + ".")
    for reason, number in summary.skipped.most_common():
        log(f"Skipped {number:,} {'fix' if number == 1 else 'fixes'}: {reason}.")
    if 2 * (summary.bases["presumed-clean"] + summary.bases["reversed-clean"]) < summary.bases.total():
        log("There were too few clean commits to match the faulty ones.")
    if summary.is_shallow:
        log("This clone is shallow. `git fetch --unshallow` may give more.")
