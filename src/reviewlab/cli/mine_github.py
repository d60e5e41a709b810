"""`reviewlab mine github`."""

from pathlib import Path
from typing import Any

import click

from reviewlab.cli.mine_flags import FILE, FOLDER, build_flags, by_reason, open_github, workers_for, yard_for
from reviewlab.cli.output import complain, show, tell
from reviewlab.core.text import count


@click.command("github", short_help="Mine review triplets from GitHub's pull requests.")
@click.argument("csv_file", metavar="REPOS.csv", type=FILE)
@click.option("-o", "--output", type=FILE, default="dataset.json", show_default=True, help="Made, or added to.")
@click.option("-r", "--repos", "clones", type=FOLDER, default="results", show_default=True, help="For the clones.")
@click.option("-c", "--cache", type=FILE, help="An earlier dataset, whose pull requests are taken over.")
@click.option(
    "-a", "--archive-destination", "archives", type=FOLDER, default="dataset/archives", show_default=True,
    help="For the archives.",
)  # fmt: skip
@click.option("-s", "--sort-by", metavar="COLUMN", help="Take the repositories in falling order of this column.")
@click.option("--only-repo", metavar="OWNER/NAME", help="Take just this one from the list.")
@click.option("--cache-requests", is_flag=True, help="Reuse GitHub's earlier answers unchecked. They may be stale.")
@click.option(
    "--max-comments", type=click.IntRange(1), default=1, show_default=True, metavar="N",
    help="Most review comments on a pull request, replies included. The reviewer's first is taken.",
)  # fmt: skip
@click.option("--include-bots", is_flag=True, help="Take bots' pull requests and comments too.")
@click.option("--no-build", is_flag=True, help="Run none of the code. Coverage is then unknown.")
@click.option("--retry-failed", is_flag=True, help="Try again the pull requests that failed on an earlier run.")
@build_flags
def command(csv_file: Path, output: Path, clones: Path, archives: Path, cache: Path | None, **given: Any) -> None:
    """Mine triplets (submitted code, a reviewer's comment, revised code) from the repositories in REPOS.csv.

    Both snapshots are built and tested in the sandbox, and the commented lines' coverage is measured. The token comes
    from GITHUB_AUTH_TOKEN_CRAB or GITHUB_TOKEN. If it is stopped, the same command resumes.
    """
    from reviewlab.mining.github.listing import Criteria
    from reviewlab.mining.github.mining import Order, mine
    from reviewlab.mining.github.repos import chosen_repos

    repos = chosen_repos(csv_file, given["sort_by"], given["only_repo"], tell)
    criteria = Criteria(given["max_comments"], given["include_bots"])
    yard = None if given["no_build"] else yard_for(given)
    order = Order(output, clones, archives, cache, criteria, yard, given["retry_failed"], **workers_for(given))
    try:
        with open_github(trusts_cache=given["cache_requests"]) as github:
            tally = mine(github, repos, order, tell)
    except KeyboardInterrupt:
        tell("The work so far is kept. Run the same command to resume.")
        raise
    reused = f", {tally.reused:,} of them mined earlier" if tally.reused else ""
    show(f"{count(tally.reasons.total(), 'closed pull request')}{reused}:\n{by_reason(tally.reasons)}")
    show(f"Wrote {count(tally.valid, 'triplet')} and {count(tally.entries - tally.valid, 'failure')} to {output}.\n")
    for repo, why in tally.unread.items():
        complain(f"{repo} could not be read: {why}", label="warning")
    if tally.unfinished:
        complain(
            f"{tally.unfinished:,} failed for a reason that may pass",
            "Run the same command to try them again.",
            "warning",
        )
