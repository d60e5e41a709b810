"""From the URL of a pull request or a merge request to its change."""

import os
import posixpath
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from reviewlab.core.errors import ReviewlabError
from reviewlab.engine.sources.pull_request.loader import open_pull
from reviewlab.engine.sources.target import ReviewTarget, match_prefixes
from reviewlab.forges.errors import BadToken, Forbidden, NotFound
from reviewlab.forges.github import pulls
from reviewlab.forges.github.access import GitHubAccess
from reviewlab.forges.github.client import GitHub
from reviewlab.forges.github.reader import GitHubReader
from reviewlab.forges.gitlab.access import is_merge_request, parse_address
from reviewlab.forges.gitlab.client import GitLab
from reviewlab.forges.gitlab.merge_requests import MergeRequestApi, MergeRequestReader
from reviewlab.forges.reader import PullReader
from reviewlab.git.changes import Exclusions


@contextmanager
def open_pull_url(
    address: str, folder: Path, paths: Sequence[str], progress: Callable[[str], None], exclusions: Exclusions
) -> Iterator[ReviewTarget]:
    """Opens the pull request at `address`. `paths` narrow the change, and are relative to the repository's root."""
    prefixes = [posixpath.normpath(path) for path in paths]
    with (
        (_open_on_gitlab if is_merge_request(address) else _open_on_github)(address, progress) as reader,
        open_pull(reader, folder, match_prefixes(prefixes), exclusions) as target,
    ):
        for prefix in prefixes:
            if not any(match_prefixes([prefix])(path) for file in target.unmasked_change.files for path in file.paths):
                cause = f"the {reader.pull.noun} changes nothing at '{prefix}'"
                raise ReviewlabError(cause, "Give paths from its root.")
        yield target


@contextmanager
def _open_on_github(address: str, progress: Callable[[str], None]) -> Iterator[PullReader]:
    host, repository, number = pulls.parse_address(address)
    if host not in (None, "github.com", "www.github.com") and not os.environ.get("GITHUB_API_URL", "").strip():
        # The token goes only where the environment says, never where a pasted link does.
        remedy = f"For GitHub Enterprise Server, set GITHUB_API_URL=https://{host}/api/v3."
        raise ReviewlabError(f"{host} is not github.com", remedy)
    with GitHub(GitHubAccess.from_environment(("GITHUB_TOKEN", "GH_TOKEN")), on_wait=progress) as github:
        yield GitHubReader(github, pulls.get_pull(github, repository, number))


@contextmanager
def _open_on_gitlab(address: str, progress: Callable[[str], None]) -> Iterator[PullReader]:
    access, project, number = parse_address(address)
    with GitLab(access, on_wait=progress) as gitlab:
        api = MergeRequestApi(gitlab, project, number)
        try:
            yield MergeRequestReader(api, api.fetch())
        except (BadToken, Forbidden, NotFound) as error:
            if access.has_own_token:
                raise
            remedy = (
                f"{access.explain_missing_token()}. A private project needs it, with the `read_api` scope. "
                "For your own GitLab, GITLAB_URL is its address, with any folder that it is served from."
            )
            raise ReviewlabError(error.cause, remedy) from error
