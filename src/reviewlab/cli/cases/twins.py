"""`reviewlab cases twins`."""

from pathlib import Path

import click

from reviewlab.cli.cases.flags import output_option, parse_test_flags, repo_argument, resumable, revision_option
from reviewlab.cli.options import POSITIVE, config_option
from reviewlab.cli.output import log
from reviewlab.cli.prove_flags import test_flags
from reviewlab.core.text import count


@click.command("twins", short_help="Make pairs of cases from a repository's commits.")
@repo_argument
@output_option
@click.option("--max-cases", type=click.IntRange(2), default=200, metavar="N", help="Two to a pair.  [default: 200]")
@click.option("--per-commit", type=POSITIVE, default=3, metavar="N", help="Pairs a commit.  [default: 3]")
@click.option("--seed", type=int, default=0, metavar="N", help="Chooses the bugs and the ids.  [default: 0]")
@revision_option
@test_flags
@config_option
def command(
    repo: Path, output: Path, max_cases: int, per_commit: int, seed: int, revision: str, test_command: str | None,
    no_sandbox: bool, config: Path | None,
) -> None:  # fmt: skip
    """Make pairs: a commit of REPO as it was, and with one bug injected into the Python or Java that it added.

    With --test-command, only bugs that a test catches are kept. If it is stopped, the same command resumes.
    """
    from reviewlab.evals.cases.twins import TwinOptions, make_twins

    tests, pairs = parse_test_flags(test_command, no_sandbox), max_cases // 2
    with resumable():
        summary = make_twins(TwinOptions(repo, output, revision, pairs, per_commit, seed, tests, config))
    log(f"Wrote {count(summary.pairs, 'pair')} of cases from {count(summary.commits, 'commit')} to {output}.")
    log("Bugs: " + ", ".join(f"{number} {name}" for name, number in summary.operators.most_common()) + ".")
    for reason, number in summary.skipped.most_common():
        log(f"Skipped {count(number, 'commit')}: {reason}.")
    if tests:
        log(f"Dropped {count(summary.missed, 'bug')} that no test caught.")
    if summary.pairs < pairs:
        log(f"That is fewer than the {count(pairs, 'pair')} asked for. A higher --per-commit may give more.")
