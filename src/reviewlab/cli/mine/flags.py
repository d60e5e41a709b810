"""What `mine github` and `mine repos` share: the list, the clones, the client, and the closing count."""

from collections import Counter
from typing import TYPE_CHECKING, Any

import click

from reviewlab.cli.options import FILE, FOLDER, POSITIVE
from reviewlab.cli.output import log

if TYPE_CHECKING:
    from reviewlab.forges.github.client import GitHub


_TOKEN_VARIABLES = ("GITHUB_AUTH_TOKEN_CRAB", "GITHUB_TOKEN")
_RATE_LIMIT_PATIENCE = 7200

list_argument = click.argument("csv_file", metavar="REPOS.csv", type=FILE)
clones_option = click.option(
    "-r", "--repos", "clones", type=FOLDER, default="results", show_default=True, help="For the clones."
)
retry_option = click.option("--retry-failed", is_flag=True, help="Try again those that failed on an earlier run.")
workers_option = click.option(
    "--workers", "--max-workers", "workers", type=POSITIVE, metavar="N", help="Builds at once.  [default: 1]"
)
ray_option = click.option("--ray", metavar="ADDRESS", help="Build on this Ray cluster.")


def workers_for(given: dict[str, Any]) -> dict[str, Any]:
    return {"workers": given["workers"] or (1 if given["ray"] is None else None), "ray": given["ray"]}


def open_github(*, trusts_cache: bool = False) -> "GitHub":
    from reviewlab.forges.github.access import GitHubAccess
    from reviewlab.forges.github.client import GitHub, ResponseCache

    if not (access := GitHubAccess.from_environment(_TOKEN_VARIABLES)).token:
        log("With no GITHUB_TOKEN, GitHub allows only 60 requests an hour.")
    return GitHub(access, cache=ResponseCache(trusted=trusts_cache), max_wait=_RATE_LIMIT_PATIENCE, on_wait=log)


def by_reason(reasons: Counter[str]) -> str:
    from reviewlab.core.text import one_line

    ordered = sorted(reasons.items(), key=lambda pair: (-pair[1], pair[0]))
    return "".join(f"{number:>7,}  {one_line(reason)}\n" for reason, number in ordered)
