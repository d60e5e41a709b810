"""What the bot needs from a forge. The planner, the wording, the history and clearing are the same on each."""

from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Protocol

from reviewlab.core.change import FileChange, Side
from reviewlab.core.review import Review
from reviewlab.engine.sources.target import ReviewTarget
from reviewlab.forges.records import Approval, Comment, PullRequest, User
from reviewlab.git.changes import Exclusions


class NothingToDo(Exception):
    """The event needs no review, for the reason given. This is not a failure."""


@dataclass(frozen=True)
class Trigger:
    """What started the run. `pull` has the commit to review as its `head`.

    `why_no_code` ends "nothing from a pull request is run …", and is empty if its code may run.
    `is_fresh`: `pull` has just been read from the forge. `is_reply`: a comment or an approval started the run, so the
    code is as it was. In a merge queue, `queued` are the group's pull requests, and `pull` stands for the group.
    """

    pull: PullRequest
    why_no_code: str = ""
    is_fresh: bool = False
    is_reply: bool = False
    queued: tuple[PullRequest, ...] = ()


@dataclass(frozen=True)
class Dialect:
    """How a forge reads Markdown, and what it calls things.

    `defuse` is the last step for all Markdown, and keeps it from acting, as a quick action would. A suggestion that it
    would alter is left out. `name_suggestion` gives the fence's language, from the number of lines that are replaced
    above the comment's last. `after_command` says what to do to have a command read, if writing it is not enough.
    """

    name: str
    max_comment: int
    name_suggestion: Callable[[int], str]
    defuse: Callable[[str], str] = str
    noun: str = "pull request"
    after_command: str = ""


@dataclass(frozen=True)
class InlineComment:
    """A finding's comment on lines that lie in one hunk. `body` begins with a marker that holds the fingerprint."""

    fingerprint: str
    file: FileChange
    side: Side
    start_line: int
    end_line: int
    body: str


@dataclass(frozen=True)
class Verdict:
    """The outcome, for a check run or a report. `record` is text to keep with it, for `Forge.read_record`."""

    review: Review
    conclusion: str
    title: str
    summary: str
    is_gate: bool
    record: str = ""


class Threads(Protocol):
    """The bot's inline comments on one pull request.

    `posted` are the fingerprints known to have one, and `refused` counts the comments whose lines were refused.
    """

    posted: set[str]
    refused: int

    def post(self, comments: Sequence[InlineComment], limit: int) -> None:
        """Posts up to `limit` of those that are not there yet."""

    def resolve(self, fingerprints: Collection[str]) -> None:
        """Resolves the threads of findings that are fixed or dismissed, where the forge allows it."""


class Forge(Protocol):
    """One repository on a forge, as the job's environment gives it. In a dry run, writes are printed.

    A failure raises `ReviewlabError`, whose remedy names any permission that the token lacks.
    """

    @property
    def dialect(self) -> Dialect: ...

    def read_trigger(self, label: str | None) -> Trigger:
        """Raises `NothingToDo` if the event needs no review."""

    def fetch_pull(self, pull: PullRequest) -> PullRequest:
        """The pull request as it is now, or as given if the token cannot see it."""

    def open_change(
        self, trigger: Trigger, folder: Path, exclusions: Exclusions
    ) -> AbstractContextManager[ReviewTarget]: ...

    def link_lines(self, commit: str, path: str, start: int, end: int) -> str: ...

    def list_comments(self, pull: PullRequest) -> list[Comment]:
        """What people and bots have written, oldest first."""

    def write_comment(self, pull: PullRequest, marker: str, body: str, earlier: Comment | None) -> list[str]:
        """Edits `earlier`, or else adds a comment. `body` begins with `marker`. Returns any warnings."""

    def open_threads(self, pull: PullRequest) -> Threads: ...

    def write_verdict(self, pull: PullRequest, verdict: Verdict) -> list[str]:
        """Writes the check run, or what the forge has in its place. Returns any warnings."""

    def read_record(self, pull: PullRequest, commit: str) -> str | None:
        """The record kept with a commit's verdict, or None if it has no verdict. "" where no records are kept."""

    def list_approvals(self, pull: PullRequest) -> list[Approval]:
        """One for each reviewer whose latest word is an approval."""

    def may_write(self, user: User) -> bool:
        """Whether a person, and not a bot, has write access to the repository."""

    def find_head_at(self, pull: PullRequest, time: datetime) -> str:
        """The head at that time, by the forge's log of pushes and never by a commit's date. "" if that is unknown."""

    def find_retargeting(self, pull: PullRequest) -> datetime | None:
        """When the pull request was last given another base branch."""

    def find_merge_base(self, pull: PullRequest, commit: str) -> str:
        """Where `commit` left the base branch. Raises `NotFound` if the forge does not have the commit."""

    def identify_files(self, commit: str, paths: Collection[str]) -> Mapping[str, str]:
        """Each path's mode and blob id, or "" if it is absent. Raises `NotFound` if the forge lists no tree."""

    def fetch_file(self, commit: str, path: str) -> bytes | None:
        """A file's bytes, or None if it is absent."""
