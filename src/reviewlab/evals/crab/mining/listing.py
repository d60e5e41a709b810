"""A repository's closed pull requests with their review comments, at two requests for each hundred."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, TypeVar

from pydantic import AliasPath, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from reviewlab.evals.crab.reasons import SkipReason
from reviewlab.forges.errors import ForgeError, NotFound, Unavailable
from reviewlab.forges.github.client import GitHub
from reviewlab.runtime.progress import log

_LOG_EVERY = 500

_Item = TypeVar("_Item")
_Record = TypeVar("_Record", bound=BaseModel)


def _check_commit_id(value: object) -> str:
    """A commit id that is safe to give to git, or "". An odd one fails its own pull request, not the whole list."""
    return value if isinstance(value, str) and re.fullmatch(r"[0-9a-f]{40,64}", value) else ""


_CommitId = Annotated[str, BeforeValidator(_check_commit_id)]


class _Authored(BaseModel):
    """A record with an author. A deleted account is null in some answers, and the user `ghost` in others."""

    model_config = ConfigDict(frozen=True)

    login: str | None = Field(None, validation_alias=AliasPath("user", "login"))
    user_type: str | None = Field(None, validation_alias=AliasPath("user", "type"))

    @property
    def is_by_bot(self) -> bool:
        return self.user_type == "Bot" or (self.login or "").endswith("[bot]")

    def has_author_of(self, other: "_Authored") -> bool:
        return self.login not in (None, "ghost") and self.login == other.login


class ClosedPullRequest(_Authored):
    """A pull request in GitHub's listing."""

    number: int
    title: str = ""
    body: str | None = None
    merged_at: str | None = None
    merge_commit_sha: _CommitId = ""
    base: _CommitId = Field("", validation_alias=AliasPath("base", "sha"))
    head: _CommitId = Field("", validation_alias=AliasPath("head", "sha"))


class ReviewComment(_Authored):
    """A review comment.

    The `original_` fields give its place when made; the others move with the branch, or turn null.
    """

    id: int
    pull_request_url: str = ""
    body: str = ""
    path: str
    side: str | None = None
    start_side: str | None = None
    original_commit_id: _CommitId = ""
    original_line: int | None = None
    original_start_line: int | None = None
    original_position: int | None = None
    diff_hunk: str | None = None
    commit_id: _CommitId = ""
    line: int | None = None
    start_line: int | None = None


@dataclass(frozen=True)
class Criteria:
    """Which pull requests are mined."""

    max_comments: int = 1
    include_bots: bool = False

    def choose(self, pull: ClosedPullRequest, comments: Sequence[ReviewComment]) -> ReviewComment | SkipReason:
        """The first comment that a reviewer made, or else why the pull request is skipped."""
        if not pull.merged_at:
            return SkipReason.NOT_MERGED
        if pull.is_by_bot and not self.include_bots:
            return SkipReason.BY_BOT
        if not 0 < len(comments) <= self.max_comments:
            return SkipReason.MANY_COMMENTS if comments else SkipReason.NO_COMMENT
        if not (others := [comment for comment in comments if not comment.has_author_of(pull)]):
            return SkipReason.OWN_COMMENT
        if not (wanted := [comment for comment in others if self.include_bots or not comment.is_by_bot]):
            return SkipReason.BOT_COMMENT
        first = min(wanted, key=lambda comment: comment.id)
        return SkipReason.NOT_REVISED if pull.head and first.original_commit_id == pull.head else first


def clone_url(github: GitHub, repo: str) -> str:
    match github.get(f"/repos/{repo}"):
        case {"clone_url": str(url)}:
            return url
    return f"{github.access.web_url}/{repo}.git"


def list_closed_pulls(github: GitHub, repo: str) -> Iterator[tuple[ClosedPullRequest, Sequence[ReviewComment]]]:
    """Lists pull requests with their comments. Oldest go first, so that new ones shift no page and ETags stay valid."""
    comments = _list_all_comments(github, repo)
    listed = github.paginate(f"/repos/{repo}/pulls", state="closed", sort="created", direction="asc")
    # Building takes hours, in which pull requests close and would move others between pages.
    pulls = [_parse_record(ClosedPullRequest, record) for record in _log_count(listed, "closed pull requests")]
    ordered = sorted({pull.number: pull for pull in pulls}.items())
    for number, pull in _log_count(ordered, "pull requests' comments") if comments is None else ordered:
        if comments is not None or not pull.merged_at:
            yield pull, (comments or {}).get(number, ())
        else:
            records = github.paginate(f"/repos/{repo}/pulls/{number}/comments")
            yield pull, [_parse_record(ReviewComment, record) for record in records]


def _list_all_comments(github: GitHub, repo: str) -> Mapping[int, Sequence[ReviewComment]] | None:
    """All review comments by pull request, or None if that fails, as it does on the largest repositories."""
    by_pull: dict[int, dict[int, ReviewComment]] = defaultdict(dict)
    try:
        listed = github.paginate(f"/repos/{repo}/pulls/comments", sort="created", direction="asc")
        for record in _log_count(listed, "review comments"):
            comment = _parse_record(ReviewComment, record)
            if not (number := re.search(r"/pulls/(\d+)$", comment.pull_request_url)):
                return None
            by_pull[int(number[1])][comment.id] = comment
    except (NotFound, Unavailable):
        return None
    return {number: list(comments.values()) for number, comments in by_pull.items()}


def _log_count(items: Iterable[_Item], noun: str) -> Iterator[_Item]:
    for number, item in enumerate(items, 1):
        if number % _LOG_EVERY == 0:
            log(f"  listed {number:,} {noun}")
        yield item


def _parse_record(kind: type[_Record], record: Any) -> _Record:
    try:
        return kind.model_validate(record)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        raise ForgeError(f"GitHub sent a record that cannot be read ({place}: {first['msg']})") from error
