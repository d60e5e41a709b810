"""GitLab as the bot's `Forge`."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import quote

from reviewlab.core.errors import ReviewlabError
from reviewlab.core.text import encode_path
from reviewlab.engine.sources.pull_request.loader import open_pull
from reviewlab.engine.sources.target import ReviewTarget
from reviewlab.forges.errors import BadToken, Forbidden, ForgeError, NotFound
from reviewlab.forges.gitlab import approvals
from reviewlab.forges.gitlab.access import GitLabAccess
from reviewlab.forges.gitlab.client import GitLab
from reviewlab.forges.gitlab.markdown import defuse
from reviewlab.forges.gitlab.merge_requests import MergeRequestApi, MergeRequestReader, read_user
from reviewlab.forges.records import Approval, Comment, PullRequest, User, read_time
from reviewlab.git.changes import Exclusions
from reviewlab.integrations.bot.clearing.commands import parse_commands
from reviewlab.integrations.bot.forge import Dialect, Forge, InlineComment, NothingToDo, Threads, Trigger, Verdict
from reviewlab.integrations.bot.gitlab.code_quality import write_issues, write_report
from reviewlab.integrations.bot.gitlab.discussions import Discussions
from reviewlab.integrations.bot.gitlab.pipeline import Pipeline, complete_checkout
from reviewlab.integrations.bot.job import JobLog
from reviewlab.integrations.bot.options import BotOptions
from reviewlab.runtime.loose_json import at, count_at, text_at

_MAX_LINES_ABOVE = 100  # past this, GitLab would apply a suggestion to only some of its lines
_NEEDS = "a token with the `api` scope and the Developer role"


@contextmanager
def open_gitlab(options: BotOptions, log: JobLog) -> Iterator[Forge]:
    if not options.dry_run:
        with suppress(ReviewlabError):  # met again, and reported, with the verdict
            write_report(None)
    try:
        pipeline, access = Pipeline.from_environment(), GitLabAccess.in_pipeline()
        with _DryRunClient(access, log) if options.dry_run else GitLab(access, on_wait=log.step) as gitlab:
            yield GitLabForge(pipeline, gitlab, options)
    except NothingToDo:
        if not options.dry_run:
            write_issues([])
        raise


class GitLabForge:
    """Without GITLAB_TOKEN or a merge request, nothing is posted or cleared, and the rest works."""

    dialect = Dialect(
        "GitLab",
        max_comment=250_000,  # a million are allowed, but rendering has a time limit
        name_suggestion=lambda above: f"suggestion:-{above}+0" if above <= _MAX_LINES_ABOVE else "",
        defuse=defuse,
        noun="merge request",
        after_command="Then retry the job, since a comment or an approval starts no pipeline.",
    )

    def __init__(self, pipeline: Pipeline, gitlab: GitLab, options: BotOptions) -> None:
        self._pull, self._gitlab, self._options = pipeline.pull, gitlab, options
        self._api = MergeRequestApi(gitlab, self._pull.repository, self._pull.number, pipeline.project_id)
        self._has_account = bool(gitlab.access.has_own_token and self._pull.number)

    def read_trigger(self, label: str | None) -> Trigger:
        try:
            current, is_fresh = self.fetch_pull(self._pull), True
        except ForgeError:  # asked again, and reported, by the caller
            current, is_fresh = self._pull, False
        if not current.is_open:
            raise NothingToDo(f"{current} is closed")
        if label and label.casefold() not in map(str.casefold, current.labels):
            raise NothingToDo(f"{current} lacks the label '{label}'")
        if current.head != self._pull.head:
            return Trigger(self._pull)
        return Trigger(replace(current, base=current.base or self._pull.base), is_fresh=is_fresh)

    def fetch_pull(self, pull: PullRequest) -> PullRequest:
        try:
            return self._api.fetch() if pull.number else pull
        except (BadToken, Forbidden, NotFound):
            if self._has_account:
                raise
            return pull  # as a job's token finds in an older release, or in a fork

    def open_change(
        self, trigger: Trigger, folder: Path, exclusions: Exclusions
    ) -> AbstractContextManager[ReviewTarget]:
        pull = complete_checkout(trigger.pull, folder)
        if not (pull.base or pull.number):
            raise ReviewlabError(f"cannot tell where {pull.branch} left {pull.base_branch}", "Open a merge request.")
        return open_pull(MergeRequestReader(self._api, pull), folder, exclusions=exclusions)

    def link_lines(self, commit: str, path: str, start: int, end: int) -> str:
        files = f"{self._gitlab.access.web_url}/{self._pull.repository}/-/blob/{commit}"
        return f"{files}/{quote(encode_path(path))}#L{start}" + (f"-{end}" if end > start else "")

    def list_comments(self, pull: PullRequest) -> list[Comment]:
        if not self._has_account:
            return []
        # What an internal note says would be repeated to everyone.
        notes = (note for note in approvals.list_notes(self._api) if not (at(note, "system") or at(note, "internal")))
        comments, unedited = list(map(self._read_note, notes)), set[str]()
        if any(each.is_edited and not each.is_own and parse_commands(each.body) for each in comments):
            with suppress(ForgeError):  # it then counts as edited
                unedited = approvals.list_unedited(self._api)
        return [replace(each, updated_at=each.created_at) if str(each.id) in unedited else each for each in comments]

    def write_comment(self, pull: PullRequest, marker: str, body: str, earlier: Comment | None) -> list[str]:
        def find_posted() -> Comment | None:
            return next((x for x in self.list_comments(pull) if x.is_own and x.body.startswith(marker)), None)

        if not self._options.dry_run:
            self._check_account()
        path, record = f"{self._api.path}/notes", {"body": body}
        with _naming_permissions():
            if earlier and body.rstrip() == earlier.body:  # as GitLab stores it
                return []
            if earlier:
                with suppress(NotFound):  # someone has just deleted it
                    self._gitlab.write("PUT", f"{path}/{earlier.id}", record, find_result=lambda: None)
                    return []
            self._gitlab.write("POST", path, record, find_result=find_posted)
        return []

    def open_threads(self, pull: PullRequest) -> Threads:
        return Discussions(self._api, pull.head, self._is_own) if self._has_account else _NoThreads()

    def write_verdict(self, pull: PullRequest, verdict: Verdict) -> list[str]:
        if not self._options.dry_run:
            write_report(verdict.review)
        return []

    def read_record(self, pull: PullRequest, commit: str) -> str | None:
        return ""

    def list_approvals(self, pull: PullRequest) -> list[Approval]:
        return approvals.list_approvals(self._api, self._notes) if self._has_account else []

    def may_write(self, user: User) -> bool:
        # Whoever can push a branch can read the token, and then write as its account.
        return user.id != self._account.id and approvals.may_write(self._api, user)

    def find_head_at(self, pull: PullRequest, time: datetime) -> str:
        return approvals.find_head_at(self._api, time)

    def find_retargeting(self, pull: PullRequest) -> datetime | None:
        return approvals.find_retargeting(self._notes)

    def find_merge_base(self, pull: PullRequest, commit: str) -> str:
        return pull.base if commit == pull.head and pull.base else self._api.find_version(commit).base

    def identify_files(self, commit: str, paths: Collection[str]) -> Mapping[str, str]:
        return approvals.identify_files(self._api, commit, paths)

    def fetch_file(self, commit: str, path: str) -> bytes | None:
        return MergeRequestReader(self._api, self._pull).fetch_file(commit, path)

    def _check_account(self) -> None:
        if not self._pull.number:
            raise ReviewlabError(f"{self._pull.branch} has no merge request", "Open one, and retry the job.")
        if not self._has_account:
            missing = self._gitlab.access.explain_missing_token()
            cause = f"{missing}, and CI_JOB_TOKEN can neither comment nor check an approval or a command"
            raise ReviewlabError(cause, f"Give it {_NEEDS}, in a variable that is masked but not protected.")

    def _read_note(self, note: object) -> Comment:
        created, updated = (read_time(note, name) for name in ("created_at", "updated_at"))
        author, body = at(note, "author"), text_at(note, "body")
        return Comment(count_at(note, "id") or 0, read_user(author), body, created, updated, self._is_own(author))

    def _is_own(self, user: object) -> bool:
        return count_at(user, "id") == self._account.id

    @cached_property
    def _account(self) -> User:
        with _naming_permissions():
            return read_user(self._gitlab.get("/user"))

    @cached_property
    def _notes(self) -> list[Any]:
        return approvals.list_notes(self._api)


class _NoThreads:
    def __init__(self) -> None:
        self.posted: set[str] = set()
        self.refused = 0

    def post(self, comments: Sequence[InlineComment], limit: int) -> None:
        pass

    def resolve(self, fingerprints: Collection[str]) -> None:
        pass


class _DryRunClient(GitLab):
    def __init__(self, access: GitLabAccess, log: JobLog) -> None:
        super().__init__(access, on_wait=log.step)
        self._log = log

    def write(self, method: str, path: str, body: object, *, find_result: Callable[[], Any] | None = None) -> None:
        self._log.show_write(method, path, body)


@contextmanager
def _naming_permissions() -> Iterator[None]:
    try:
        yield
    except Forbidden as error:
        raise Forbidden(error.cause, f"GITLAB_TOKEN must be {_NEEDS}.", error.status) from error
