"""`reviewlab mine history`."""

from pathlib import Path

import click

from reviewlab.cli.options import config_option
from reviewlab.cli.output import tell
from reviewlab.cli.prove_options import run_request, test_flags
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.text import count


@click.command("history", short_help="Turn a repository's fixes into cases.")
@click.argument("repo", type=click.Path(exists=True, file_okay=False, path_type=Path), default=".")
@click.option(
    "-o", "--output", required=True, type=click.Path(path_type=Path), metavar="FILE", help="Gzipped if it ends in .gz."
)
@click.option("--count", "faults", type=click.IntRange(1), metavar="N", help="Stop at N faulty cases, newest first.")
@click.option("--max-commits", "commits", type=click.IntRange(1), metavar="N", help="Read only the newest N commits.")
@click.option("--revision", default="HEAD", metavar="REV", help="The newest commit to use.  [default: HEAD]")
@click.option("--include-blame-only", "with_blame", is_flag=True, help="Add the commits that only git blame accuses.")
@test_flags
@config_option
def command(
    repo: Path, output: Path, faults: int | None, commits: int | None, revision: str, with_blame: bool,
    test_command: str | None, no_sandbox: bool, config: Path | None,
) -> None:  # fmt: skip
    """Make a case of each bug that REPO's history fixes, and add as many commits that are presumed clean.

    With --test-command, a fix counts only if a test fails before it and passes with it, and regressions are traced to
    the commit that broke that test. If it is stopped, the same command resumes.
    """
    from reviewlab.mining.history.miner import Order, mine_history

    if no_sandbox and test_command is None:
        raise ReviewlabError("--no-sandbox does nothing by itself", "Add --test-command to run the tests.")
    tests = None if test_command is None else run_request(test_command, no_sandbox)
    made = mine_history(Order(repo, output, revision, faults, commits, with_blame, tests, config, tell))
    tell(f"Wrote {count(made.bases.total(), 'case')} from {count(made.commits, 'commit')} to {output}.")
    tell("By basis: " + ", ".join(f"{number:,} {basis}" for basis, number in made.bases.most_common()) + ".")
    for reason, number in made.passed_over.most_common():
        tell(f"Passed over {number:,} {'fix' if number == 1 else 'fixes'}: {reason}.")
    if 2 * made.bases["presumed-clean"] < made.bases.total():
        tell("There were too few clean commits to match the faulty ones.")
    if made.is_shallow:
        tell("This clone is shallow. `git fetch --unshallow` may give more.")
