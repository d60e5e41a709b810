"""`reviewlab mine repos`."""

from pathlib import Path
from typing import Any

import click

from reviewlab.cli.mine_flags import FILE, FOLDER, build_flags, by_reason, open_github, workers_for, yard_for
from reviewlab.cli.output import show, tell
from reviewlab.core.errors import ReviewlabError


@click.command("repos", short_help="Find the repositories in a list that build and pass their tests.")
@click.argument("csv_file", metavar="REPOS.csv", type=FILE)
@click.option("-r", "--results", "-o", "--output", type=FILE, default="repos.csv", show_default=True, help="The table.")
@click.option("-d", "--dest", type=FOLDER, default="results", show_default=True, help="For the clones.")
@click.option("-l", "--lazy", is_flag=True, help="Keep the verdicts that the table already has.")
@click.option("-f", "--force", is_flag=True, help="Fetch the newest commit even where there is a clone.")
@click.option("-v", "--verbose", is_flag=True, help="Say in full why each one failed.")
@build_flags
def command(csv_file: Path, results: Path, dest: Path, lazy: bool, force: bool, verbose: bool, **given: Any) -> None:
    """Clone, build and test each repository in REPOS.csv, and write a table for `mine github` to read.

    If it is stopped, the same command resumes.
    """
    from reviewlab.mining.github.repos import VERDICT_COLUMN, read_repos
    from reviewlab.mining.github.screening import GOOD, Order, screen

    repos = read_repos(csv_file, tell)
    if results.exists() and results.samefile(csv_file) and VERDICT_COLUMN not in next(iter(repos.values())).cells:
        raise ReviewlabError(f"the table would overwrite the list, {csv_file}", "Name another file with --results.")
    order = Order(results, dest, yard_for(given), lazy, force, verbose, **workers_for(given))
    with open_github() as github:
        outcomes = screen(github, repos, order, tell)
    show(f"{by_reason(outcomes)}Wrote {results}: {outcomes[GOOD]:,} of {len(repos):,} are fit to mine.\n")
