"""A repository's closed pull requests with their review comments, at two requests for each hundred."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, TypeVar

from pydantic import AliasPath, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from reviewlab.evals.crab.mining.outcomes import Skip
from reviewlab.forges.github.client import GitHub
from reviewlab.forges.github.errors import GitHubError, NotFound, Unavailable
from reviewlab.runtime.progress import Logger

_TOLD_EVERY = 500

_Item = TypeVar("_Item")
_Record = TypeVar("_Record", bound=BaseModel)


def _id_or_nothing(value: object) -> str:
    """Ids are given to git. One that is missing or odd fails its own pull request, and not the whole list."""
    return value if isinstance(value, str) and re.fullmatch(r"[0-9a-f]{40,64}", value) else ""


_CommitId = Annotated[str, BeforeValidator(_id_or_nothing)]


class _Authored(BaseModel):
    """A deleted account is null in some answers, and the user `ghost` in others."""

    model_config = ConfigDict(frozen=True)

    login: str | None = Field(None, validation_alias=AliasPath("user", "login"))
    user_type: str | None = Field(None, validation_alias=AliasPath("user", "type"))

    @property
    def is_by_bot(self) -> bool:
        return self.user_type == "Bot" or (self.login or "").endswith("[bot]")

    def has_author_of(self, other: "_Authored") -> bool:
        return self.login not in (None, "ghost") and self.login == other.login


class ClosedPullRequest(_Authored):
    number: int
    title: str = ""
    body: str | None = None
    merged_at: str | None = None
    merge_commit_sha: _CommitId = ""
    base: _CommitId = Field("", validation_alias=AliasPath("base", "sha"))
    head: _CommitId = Field("", validation_alias=AliasPath("head", "sha"))


class ReviewComment(_Authored):
    """The `original_` fields give its place when it was made. The others move with the branch, or turn null."""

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
    max_comments: int = 1
    include_bots: bool = False

    def choose(self, pull: ClosedPullRequest, comments: Sequence[ReviewComment]) -> ReviewComment | Skip:
        """The first comment that a reviewer made."""
        if not pull.merged_at:
            return Skip.NOT_MERGED
        if pull.is_by_bot and not self.include_bots:
            return Skip.BY_BOT
        if not 0 < len(comments) <= self.max_comments:
            return Skip.MANY_COMMENTS if comments else Skip.NO_COMMENT
        if not (others := [comment for comment in comments if not comment.has_author_of(pull)]):
            return Skip.OWN_COMMENT
        if not (wanted := [comment for comment in others if self.include_bots or not comment.is_by_bot]):
            return Skip.BOT_COMMENT
        first = min(wanted, key=lambda comment: comment.id)
        return Skip.NOT_REVISED if pull.head and first.original_commit_id == pull.head else first


def clone_url(github: GitHub, repo: str) -> str:
    match github.get(f"/repos/{repo}"):
        case {"clone_url": str(url)}:
            return url
    return f"{github.access.web_url}/{repo}.git"


def closed_pulls(
    github: GitHub, repo: str, tell: Logger
) -> Iterator[tuple[ClosedPullRequest, Sequence[ReviewComment]]]:
    """Lists go oldest first, so that what is added meanwhile shifts no page, and old pages keep their ETags."""
    comments = _all_comments(github, repo, tell)
    listed = github.each(f"/repos/{repo}/pulls", state="closed", sort="created", direction="asc")
    # Building takes hours, in which pull requests close and would move others between pages.
    pulls = {
        pull.number: pull
        for pull in (_read(ClosedPullRequest, record) for record in _counted(listed, "closed pull requests", tell))
    }
    ordered = sorted(pulls.items())
    for number, pull in _counted(ordered, "pull requests' comments", tell) if comments is None else ordered:
        if comments is not None or not pull.merged_at:
            yield pull, (comments or {}).get(number, ())
        else:
            yield (
                pull,
                [_read(ReviewComment, record) for record in github.each(f"/repos/{repo}/pulls/{number}/comments")],
            )


def _all_comments(github: GitHub, repo: str, tell: Logger) -> Mapping[int, Sequence[ReviewComment]] | None:
    """None where they can only be had for one pull request at a time: on the largest repositories this times out."""
    by_pull: dict[int, dict[int, ReviewComment]] = defaultdict(dict)
    try:
        listed = github.each(f"/repos/{repo}/pulls/comments", sort="created", direction="asc")
        for record in _counted(listed, "review comments", tell):
            comment = _read(ReviewComment, record)
            if not (number := re.search(r"/pulls/(\d+)$", comment.pull_request_url)):
                return None
            by_pull[int(number[1])][comment.id] = comment
    except (NotFound, Unavailable):
        return None
    return {number: list(comments.values()) for number, comments in by_pull.items()}


def _counted(items: Iterable[_Item], noun: str, tell: Logger) -> Iterator[_Item]:
    for number, item in enumerate(items, 1):
        if number % _TOLD_EVERY == 0:
            tell(f"  listed {number:,} {noun}")
        yield item


def _read(kind: type[_Record], record: Any) -> _Record:
    try:
        return kind.model_validate(record)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        raise GitHubError(f"GitHub sent a record that cannot be read ({place}: {first['msg']})") from error
