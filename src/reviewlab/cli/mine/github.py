"""`reviewlab mine github`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from reviewlab.cli.build_flags import build_flags, yard_for
from reviewlab.cli.cases.flags import resumable
from reviewlab.cli.mine import flags
from reviewlab.cli.options import FILE, FOLDER, POSITIVE, format_option
from reviewlab.cli.output import log, print_error, show
from reviewlab.core.text import count

if TYPE_CHECKING:
    from reviewlab.evals.crab.mining.mining import MiningSummary


@click.command("github", short_help="Mine review triplets from GitHub's pull requests.")
@flags.list_argument
@click.option("-o", "--output", type=FILE, default="dataset.json", show_default=True, help="Made, or added to.")
@flags.clones_option
@click.option("-c", "--cache", type=FILE, help="An earlier dataset, whose pull requests are taken over.")
@click.option(
    "-a", "--archives", "--archive-destination", "archives", type=FOLDER, default="dataset/archives",
    show_default=True, help="For the archives.",
)  # fmt: skip
@click.option("-s", "--sort-by", metavar="COLUMN", help="Take the repositories in falling order of this column.")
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
    from reviewlab.evals.crab.mining.mining import MiningOptions, mine
    from reviewlab.evals.crab.mining.repos import chosen_repos

    repos = chosen_repos(csv_file, given["sort_by"], given["only_repo"], log)
    criteria = Criteria(given["max_comments"], given["include_bots"])
    yard = None if given["no_build"] else yard_for(given)
    order = MiningOptions(
        output, clones, archives, cache, criteria, yard, given["retry_failed"], given["max_cases"],
        **flags.workers_for(given),
    )  # fmt: skip
    with resumable(), flags.open_github(trusts_cache=given["cache_requests"]) as github:
        tally = mine(github, repos, order, log)
    show(_as_json(tally, output) if given["form"] == "json" else _as_text(tally, output))
    for repo, why in tally.unread.items():
        print_error(f"{repo} could not be read: {why}", label="warning")
    if tally.unfinished:
        print_error(
            f"{tally.unfinished:,} failed for a reason that may pass",
            "Run the same command to try them again.",
            "warning",
        )


def _as_text(tally: "MiningSummary", output: Path) -> str:
    reused = f", {tally.reused:,} of them mined earlier" if tally.reused else ""
    seen = f"{count(tally.reasons.total(), 'closed pull request')}{reused}:\n{flags.by_reason(tally.reasons)}"
    return f"{seen}Wrote {count(tally.triplets, 'triplet')} and {count(tally.failures, 'failure')} to {output}.\n"


def _as_json(tally: "MiningSummary", output: Path) -> str:
    return json.dumps({"schema": 1, "output": str(output), **vars(tally)}, indent=2) + "\n"
