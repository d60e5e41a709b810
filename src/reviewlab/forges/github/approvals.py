"""Who approved a pull request, who may, and what it held at the time."""

from collections.abc import Collection
from datetime import datetime
from functools import cache
from urllib.parse import quote

from reviewlab.forges.errors import Forbidden, ForgeError, NotFound
from reviewlab.forges.github.client import GitHub
from reviewlab.forges.github.pulls import make_pull_path, read_user
from reviewlab.forges.records import Approval, PullRequest, User, read_commit, read_time
from reviewlab.runtime.loose_json import at, text_at

_VERDICTS = ("APPROVED", "CHANGES_REQUESTED", "DISMISSED")  # a review that only comments leaves the last one standing
_RETARGETINGS = ("base_ref_changed", "base_ref_force_pushed", "automatic_base_change_succeeded")


def list_approvals(github: GitHub, pull: PullRequest) -> list[Approval]:
    reviews = github.paginate(f"{make_pull_path(pull)}/reviews")
    latest = {text_at(each, "user", "login"): each for each in reviews if text_at(each, "state") in _VERDICTS}
    return [
        Approval(read_user(at(review, "user")), read_time(review, "submitted_at"), commit)
        for review in latest.values()
        if text_at(review, "state") == "APPROVED" and (commit := read_commit(review, "commit_id"))
    ]


def may_write(github: GitHub, repository: str, user: User) -> bool:
    """`permission` is the base role, so Maintain and the custom roles that are built on Write count as `write`."""
    try:
        record = github.get(f"/repos/{repository}/collaborators/{quote(user.login, safe='')}/permission")
    except NotFound:
        return False
    return text_at(record, "permission") in ("admin", "maintain", "write")


def find_head_at(github: GitHub, pull: PullRequest, time: datetime) -> str:
    """The branch's commit at that time. It is "" for a private fork, whose activity the token cannot read."""
    if not (pull.head_repository and pull.branch):
        return ""
    try:
        for push in github.paginate(f"/repos/{pull.head_repository}/activity", ref=f"refs/heads/{pull.branch}"):
            if (pushed := read_time(push, "timestamp")) and pushed < time:
                return read_commit(push, "after")
    except (Forbidden, NotFound):
        pass
    return ""


def find_retargeting(github: GitHub, pull: PullRequest) -> datetime | None:
    try:
        events = list(github.paginate(f"/repos/{pull.repository}/issues/{pull.number}/events"))
    except NotFound:
        return None
    times = (read_time(event, "created_at") for event in events if text_at(event, "event") in _RETARGETINGS)
    return max(filter(None, times), default=None)


def identify_files(github: GitHub, repository: str, commit: str, paths: Collection[str]) -> dict[str, str]:
    """Each path's mode and blob id in a commit, or "" if it is absent."""

    @cache
    def list_tree(tree: str, **query: int) -> dict[str, str] | None:
        listing = github.get(f"/repos/{repository}/git/trees/{tree}", **query)
        if not isinstance(entries := at(listing, "tree"), list) or at(listing, "truncated"):
            return None
        return {text_at(entry, "path"): f"{text_at(entry, 'mode')} {read_commit(entry, 'sha')}" for entry in entries}

    def walk(tree: str, path: str) -> str:
        name, _, rest = path.partition("/")
        if (entries := list_tree(tree)) is None:
            raise ForgeError(f"GitHub does not list all of the folder that holds {name}")
        mode, _, inner = (entry := entries.get(name, "")).partition(" ")
        return entry if not rest else walk(inner, rest) if mode == "040000" else ""

    # A tree of over 100,000 entries is cut short, and is then read a folder at a time.
    whole = list_tree(commit, recursive=1)
    return {path: walk(commit, path) if whole is None else whole.get(path, "") for path in paths}
