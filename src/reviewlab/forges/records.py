"""What every forge has: pull requests, and the people, comments and approvals on them."""

import re
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import ClassVar

from reviewlab.core.errors import ReviewlabError
from reviewlab.runtime.loose_json import text_at


@dataclass(frozen=True)
class User:
    """An account. `login` is empty for one that was deleted; `id` is there for a forge that asks for it."""

    login: str = ""
    id: int | None = None
    is_bot: bool = False

    def is_same(self, other: "User") -> bool:
        return self.login.casefold() == other.login.casefold()


@dataclass(frozen=True)
class PullRequest:
    """A pull request, or merge request. `head` and `base` are commit ids; `base` is not always the merge base.

    With `is_group` it stands for a merge queue's group, and has no number of its own.
    """

    repository: str
    number: int
    head: str
    base: str = ""
    branch: str = ""
    title: str = ""
    description: str = ""
    labels: tuple[str, ...] = ()
    is_open: bool = True
    changed_files: int | None = None
    author: User = field(default_factory=User)
    base_branch: str = ""
    head_repository: str = ""
    updated_at: datetime | None = None
    is_group: bool = False
    target: str = ""  # the tip of the base branch, where `base` is not that

    noun: ClassVar[str] = "pull request"

    def __str__(self) -> str:
        return f"{self.repository} (a merge group)" if self.is_group else f"{self.repository}#{self.number}"


@dataclass(frozen=True)
class Comment:
    """A comment in a pull request's conversation. `is_own`: the bot's account wrote it. Times may be absent."""

    id: int
    author: User
    body: str
    created_at: datetime | None
    updated_at: datetime | None
    is_own: bool = False

    @property
    def is_edited(self) -> bool:
        return self.updated_at not in (None, self.created_at)


@dataclass(frozen=True)
class Approval:
    """An approval that still stands. `commit` is empty if the forge does not say which was approved."""

    author: User
    created_at: datetime | None
    commit: str = ""


def read_time(record: object, name: str) -> datetime | None:
    if not (text := text_at(record, name)):
        return None
    try:
        time = datetime.fromisoformat(text)
    except ValueError as error:
        raise ReviewlabError(f"the forge gave {text!r:.40} as a time", "Check the address of its API.") from error
    return time if time.tzinfo else time.replace(tzinfo=UTC)


def read_commit(record: object, *path: str) -> str:
    """Reads a commit id and checks its form, since it goes into URLs and git's arguments."""
    return commit if re.fullmatch(r"\w[\w-]{0,63}", commit := text_at(record, *path), re.ASCII) else ""
