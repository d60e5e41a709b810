"""`reviewlab mine repos`."""

import json
from pathlib import Path
from typing import Any

import click

from reviewlab.cli.build_flags import build_flags, make_builder
from reviewlab.cli.cases.flags import resumable
from reviewlab.cli.mine import flags
from reviewlab.cli.options import FILE, format_option
from reviewlab.cli.output import show


@click.command("repos", short_help="Find the repositories in a list that build and pass their tests.")
@flags.list_argument
@click.option("-o", "--output", type=FILE, default="repos.csv", show_default=True, help="Made, or added to.")
@flags.clones_option
@flags.retry_option
@click.option("--refresh", is_flag=True, help="Fetch each one's newest commit, and judge it again.")
@format_option()
@flags.workers_option
@flags.ray_option
@build_flags
def command(csv_file: Path, output: Path, clones: Path, retry_failed: bool, refresh: bool, **given: Any) -> None:
    """Clone, build and test each repository in REPOS.csv, and write a table for `mine github` to read.

    REPOS.csv needs a column `name`, holding owner/name or an address. If it is stopped, the same command resumes.
    """
    from reviewlab.evals.crab.mining.repos import read_repos
    from reviewlab.evals.crab.mining.screening import GOOD, ScreeningOptions, screen

    repos = read_repos(csv_file)
    options = ScreeningOptions(output, clones, make_builder(given), retry_failed, refresh, **flags.workers_for(given))
    with resumable(), flags.open_github() as github:
        reasons = screen(github, repos, options)
    if given["form"] == "json":
        counts = {"repositories": len(repos), "fit": reasons[GOOD], "reasons": reasons}
        show(json.dumps({"schema": 1, "output": str(output), **counts}, indent=2) + "\n")
    else:
        show(f"{flags.by_reason(reasons)}Wrote {output}: {reasons[GOOD]:,} of {len(repos):,} fit to mine.\n")
