"""GitHub as the bot's `Forge`."""

import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from urllib.parse import quote

from reviewlab.core.errors import ReviewlabError
from reviewlab.core.text import encode_path
from reviewlab.engine.sources.pull_request.loader import open_pull
from reviewlab.engine.sources.target import ReviewTarget
from reviewlab.forges.errors import Forbidden, NotFound
from reviewlab.forges.github import approvals
from reviewlab.forges.github.access import GitHubAccess
from reviewlab.forges.github.client import GitHub
from reviewlab.forges.github.pulls import fetch_file, fetch_merge_base, get_pull
from reviewlab.forges.github.reader import GitHubReader
from reviewlab.forges.records import Approval, Comment, PullRequest, User
from reviewlab.git.changes import Exclusions
from reviewlab.integrations.bot.forge import Dialect, Forge, Threads, Trigger, Verdict
from reviewlab.integrations.bot.github.check_run import CheckRun
from reviewlab.integrations.bot.github.comments import Author, Conversation, ReviewThreads
from reviewlab.integrations.bot.github.dry_run import DryRunClient
from reviewlab.integrations.bot.github.events import Event
from reviewlab.integrations.bot.job import JobLog
from reviewlab.integrations.bot.options import BotOptions
from reviewlab.runtime.loose_json import text_at

_READ_ONLY = "A fork's token is read-only; any other needs `pull-requests: write` and `checks: write`."
_NOT_AN_APP = "A personal token cannot write checks. Use the workflow's own token, or a GitHub App's."


@contextmanager
def open_github(options: BotOptions, log: JobLog) -> Iterator[Forge]:
    event, access = Event.from_environment(), GitHubAccess.from_environment()
    with ExitStack() as clients:
        github = clients.enter_context(GitHub(access, on_wait=log.step))
        publisher = clients.enter_context(DryRunClient(access, log)) if options.dry_run else github
        yield GitHubForge(event, github, publisher, options)


class GitHubForge:
    """`publisher` is the client that writes: `github` itself, or a `DryRunClient`."""

    dialect = Dialect("GitHub", max_comment=65_536, name_suggestion=lambda above: "suggestion")

    def __init__(self, event: Event, github: GitHub, publisher: GitHub, options: BotOptions) -> None:
        self._event, self._github, self._publisher, self._options = event, github, publisher, options
        self._repository = event.repository
        self._author = Author(publisher, options.author)

    def read_trigger(self, label: str | None) -> Trigger:
        trigger = self._event.read_trigger(self._github, label)
        if not (self._github.access.token or self._options.dry_run):
            raise ReviewlabError("GITHUB_TOKEN is not set", "Set it, or pass --dry-run to see what would be posted.")
        return trigger

    def fetch_pull(self, pull: PullRequest) -> PullRequest:
        try:
            return get_pull(self._github, self._repository, pull.number)
        except NotFound:
            return pull

    def open_change(
        self, trigger: Trigger, folder: Path, exclusions: Exclusions
    ) -> AbstractContextManager[ReviewTarget]:
        return open_pull(GitHubReader(self._github, trigger.pull), folder, exclusions=exclusions)

    def link_lines(self, commit: str, path: str, start: int, end: int) -> str:
        lines = f"L{start}" + (f"-L{end}" if end > start else "")
        return f"{self._github.access.web_url}/{self._repository}/blob/{commit}/{quote(encode_path(path))}#{lines}"

    def list_comments(self, pull: PullRequest) -> list[Comment]:
        return list(Conversation(self._publisher, pull, self._author).read())

    def write_comment(self, pull: PullRequest, marker: str, body: str, earlier: Comment | None) -> list[str]:
        with _naming_permissions():
            posted = Conversation(self._publisher, pull, self._author).write(marker, body, earlier)
        if not self._author.is_another_app(posted):
            return []
        login = text_at(posted, "user", "login")
        return [f"the token posts as {login}; pass --author '{login}', or each run will comment anew"]

    def open_threads(self, pull: PullRequest) -> Threads:
        return ReviewThreads(self._publisher, pull, self._author)

    def write_verdict(self, pull: PullRequest, verdict: Verdict) -> list[str]:
        with _naming_permissions():
            return CheckRun(self._publisher, self._repository, pull.head, self._options.check_name).write(verdict)

    def read_record(self, pull: PullRequest, commit: str) -> str | None:
        run = CheckRun(self._publisher, self._repository, commit, self._options.check_name)
        text = run.read_record()
        if run.is_unlisted and commit != pull.head:
            # A 404 may be about the commit alone, so ask about one that is there.
            head = CheckRun(self._publisher, self._repository, pull.head, self._options.check_name)
            return text if head.read_record() == "" and head.is_unlisted else None
        return text

    def list_approvals(self, pull: PullRequest) -> list[Approval]:
        return approvals.list_approvals(self._publisher, pull)

    def may_write(self, user: User) -> bool:
        return not user.is_bot and approvals.may_write(self._github, self._repository, user)

    def find_head_at(self, pull: PullRequest, time: datetime) -> str:
        return approvals.find_head_at(self._github, pull, time)

    def find_retargeting(self, pull: PullRequest) -> datetime | None:
        return approvals.find_retargeting(self._github, pull)

    def find_merge_base(self, pull: PullRequest, commit: str) -> str:
        if not (start := fetch_merge_base(self._github, replace(pull, head=commit))):
            raise NotFound(f"GitHub does not have the commit {commit[:8]}")
        return start

    def identify_files(self, commit: str, paths: Collection[str]) -> Mapping[str, str]:
        return approvals.identify_files(self._github, self._repository, commit, paths)

    def fetch_file(self, commit: str, path: str) -> bytes | None:
        return fetch_file(self._github, self._repository, commit, path)


@contextmanager
def _naming_permissions() -> Iterator[None]:
    try:
        yield
    except Forbidden as error:
        is_personal = re.search("/check-runs.*(via a GitHub App|personal access token)", error.cause)
        raise Forbidden(error.cause, _NOT_AN_APP if is_personal else _READ_ONLY, error.status) from error
