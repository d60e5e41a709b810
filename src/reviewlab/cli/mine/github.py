"""`reviewlab mine github`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from reviewlab.cli.build_flags import build_flags, make_builder
from reviewlab.cli.cases.flags import resumable
from reviewlab.cli.mine import flags
from reviewlab.cli.options import FILE, FOLDER, POSITIVE, format_option
from reviewlab.cli.output import print_error, show
from reviewlab.core.text import count

if TYPE_CHECKING:
    from reviewlab.evals.crab.mining.miner import MiningSummary


@click.command("github", short_help="Mine review triplets from GitHub's pull requests.")
@flags.list_argument
@click.option("-o", "--output", type=FILE, default="dataset.json", show_default=True, help="Made, or added to.")
@flags.clones_option
@click.option("-c", "--cache", type=FILE, help="An earlier dataset, whose pull requests are taken over.")
@click.option(
    "-a", "--archives", "--archive-destination", "archives", type=FOLDER, default="dataset/archives",
    show_default=True, help="For the archives.",
)  # fmt: skip
@click.option("-s", "--sort-by", metavar="COLUMN", help="Take the repositories in descending order of this column.")
@click.option("--only-repo", metavar="OWNER/NAME", help="Take just this one from the list.")
@click.option("--cache-requests", is_flag=True, help="Reuse GitHub's earlier answers unchecked. They may be stale.")
@click.option(
    "--max-comments", type=POSITIVE, default=1, show_default=True, metavar="N",
    help="Most review comments on a pull request, replies included. The reviewer's first is taken.",
)  # fmt: skip
@click.option("--max-cases", type=POSITIVE, metavar="N", help="Stop after N more pull requests.")
@click.option("--include-bots", is_flag=True, help="Take bots' pull requests and comments too.")
@click.option("--no-build", is_flag=True, help="Run none of the code. Coverage is then unknown.")
@flags.retry_option
@format_option()
@flags.workers_option
@flags.ray_option
@build_flags
def command(csv_file: Path, output: Path, clones: Path, archives: Path, cache: Path | None, **given: Any) -> None:
    """Mine triplets (submitted code, a reviewer's comment, revised code) from the repositories in REPOS.csv.

    Both snapshots are built and tested in the sandbox, and the commented lines' coverage is measured. The token comes
    from GITHUB_AUTH_TOKEN_CRAB or GITHUB_TOKEN. If it is stopped, the same command resumes.
    """
    from reviewlab.evals.crab.mining.listing import Criteria
    from reviewlab.evals.crab.mining.miner import MiningOptions, mine
    from reviewlab.evals.crab.mining.repos import choose_repos

    repos = choose_repos(csv_file, given["sort_by"], given["only_repo"])
    criteria = Criteria(given["max_comments"], given["include_bots"])
    builder = None if given["no_build"] else make_builder(given)
    options = MiningOptions(
        output, clones, archives, cache, criteria, builder, given["retry_failed"], given["max_cases"],
        **flags.workers_for(given),
    )  # fmt: skip
    with resumable(), flags.open_github(trusts_cache=given["cache_requests"]) as github:
        summary = mine(github, repos, options)
    show(_as_json(summary, output) if given["form"] == "json" else _as_text(summary, output))
    for repo, why in summary.unread.items():
        print_error(f"{repo} could not be read: {why}", label="warning")
    if summary.unfinished:
        print_error(
            f"{summary.unfinished:,} failed for a transient reason",
            "Run the same command to try them again.",
            "warning",
        )


def _as_text(summary: "MiningSummary", output: Path) -> str:
    reused = f", {summary.reused:,} of them mined earlier" if summary.reused else ""
    seen = f"{count(summary.reasons.total(), 'closed pull request')}{reused}:\n{flags.by_reason(summary.reasons)}"
    return f"{seen}Wrote {count(summary.triplets, 'triplet')} and {count(summary.failures, 'failure')} to {output}.\n"


def _as_json(summary: "MiningSummary", output: Path) -> str:
    return json.dumps({"schema": 1, "output": str(output), **vars(summary)}, indent=2) + "\n"
