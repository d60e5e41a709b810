"""`reviewlab mine repos` and `reviewlab mine github`."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from reviewlab.cli.build_flags import build_flags, make_builder
from reviewlab.cli.cases.flags import resumable
from reviewlab.cli.options import FILE, FOLDER, POSITIVE, format_option
from reviewlab.cli.output import log, print_error, show, show_json
from reviewlab.core.text import count, one_line

if TYPE_CHECKING:
    from reviewlab.forges.github.client import GitHub

_TOKEN_VARIABLES = ("GITHUB_AUTH_TOKEN_CRAB", "GITHUB_TOKEN")
_RATE_LIMIT_PATIENCE = 7200

_list_argument = click.argument("csv_file", metavar="REPOS.csv", type=FILE)
_clones_option = click.option(
    "-r", "--repos", "clones", type=FOLDER, default="results", show_default=True, help="For the clones."
)
_retry_option = click.option("--retry-failed", is_flag=True, help="Try again those that failed on an earlier run.")
_workers_option = click.option(
    "--workers", "--max-workers", "workers", type=POSITIVE, metavar="N", help="Builds at once.  [default: 1]"
)
_ray_option = click.option("--ray", metavar="ADDRESS", help="Build on this Ray cluster.")


@click.command("repos", short_help="Find the repositories in a list that build and pass their tests.")
@_list_argument
@click.option("-o", "--output", type=FILE, default="repos.csv", show_default=True, help="Made, or added to.")
@_clones_option
@_retry_option
@click.option("--refresh", is_flag=True, help="Fetch each one's newest commit, and judge it again.")
@format_option()
@_workers_option
@_ray_option
@build_flags
def repos_command(csv_file: Path, output: Path, clones: Path, retry_failed: bool, refresh: bool, **given: Any) -> None:
    """Clone, build and test each repository in REPOS.csv, and write a table for `mine github` to read.

    REPOS.csv needs a column `name`, holding owner/name or an address. If it is stopped, the same command resumes.
    """
    from reviewlab.evals.crab.mining.repos import read_repos
    from reviewlab.evals.crab.mining.screening import GOOD, ScreeningOptions, screen

    repos = read_repos(csv_file)
    options = ScreeningOptions(output, clones, make_builder(given), retry_failed, refresh, **_choose_workers(given))
    with resumable(), open_github() as github:
        reasons = screen(github, repos, options)
    if given["form"] == "json":
        counts = {"repositories": len(repos), "fit": reasons[GOOD], "reasons": reasons}
        show_json({"schema": 1, "output": str(output), **counts})
    else:
        show(f"{_format_reasons(reasons)}Wrote {output}: {reasons[GOOD]:,} of {len(repos):,} fit to mine.\n")


@click.command("github", short_help="Mine review triplets from GitHub's pull requests.")
@_list_argument
@click.option("-o", "--output", type=FILE, default="dataset.json", show_default=True, help="Made, or added to.")
@_clones_option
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
@_retry_option
@format_option()
@_workers_option
@_ray_option
@build_flags
def github_command(
    csv_file: Path, output: Path, clones: Path, archives: Path, cache: Path | None, **given: Any
) -> None:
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
        **_choose_workers(given),
    )  # fmt: skip
    with resumable(), open_github(trusts_cache=given["cache_requests"]) as github:
        summary = mine(github, repos, options)
    if given["form"] == "json":
        show_json({"schema": 1, "output": str(output), **vars(summary)})
    else:
        reused = f", {summary.reused:,} of them mined earlier" if summary.reused else ""
        show(f"{count(summary.reasons.total(), 'closed pull request')}{reused}:\n{_format_reasons(summary.reasons)}")
        show(f"Wrote {count(summary.triplets, 'triplet')} and {count(summary.failures, 'failure')} to {output}.\n")
    for repo, why in summary.unread.items():
        print_error(f"{repo} could not be read: {why}", label="warning")
    if summary.unfinished:
        cause = f"{summary.unfinished:,} failed for a transient reason"
        print_error(cause, "Run the same command to try them again.", "warning")


def _choose_workers(given: dict[str, Any]) -> dict[str, Any]:
    return {"workers": given["workers"] or (1 if given["ray"] is None else None), "ray": given["ray"]}


def open_github(*, trusts_cache: bool = False) -> "GitHub":
    from reviewlab.forges.github.access import GitHubAccess
    from reviewlab.forges.github.client import GitHub, ResponseCache

    if not (access := GitHubAccess.from_environment(_TOKEN_VARIABLES)).token:
        log("With no GITHUB_TOKEN, GitHub allows only 60 requests an hour.")
    return GitHub(access, cache=ResponseCache(trusted=trusts_cache), max_wait=_RATE_LIMIT_PATIENCE, on_wait=log)


def _format_reasons(reasons: Counter[str]) -> str:
    ordered = sorted(reasons.items(), key=lambda pair: (-pair[1], pair[0]))
    return "".join(f"{number:>7,}  {one_line(reason)}\n" for reason, number in ordered)
