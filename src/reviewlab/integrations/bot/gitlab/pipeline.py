"""The pipeline that started the run, and its checkout."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from reviewlab.core.errors import ReviewlabError
from reviewlab.forges.gitlab.merge_requests import MergeRequest
from reviewlab.forges.records import PullRequest
from reviewlab.git.repository import GitError, Repository
from reviewlab.integrations.bot.forge import NothingToDo
from reviewlab.integrations.bot.options import read_variable

_FETCH = ("fetch", "--quiet", "--no-tags", "--recurse-submodules=no")
_COMMIT = r"[\da-f]{40,64}"
_PATH = r"\w[\w.-]*(/[\w.-]+)+"


@dataclass(frozen=True)
class Pipeline:
    """`pull` is the merge request as the job's variables give it. Its number is 0 for a branch that has none yet."""

    pull: MergeRequest
    project_id: str = ""

    @classmethod
    def from_environment(cls) -> "Pipeline":
        return cls._for_merge_request() if read_variable("CI_MERGE_REQUEST_IID") else cls._for_branch()

    @classmethod
    def _for_merge_request(cls) -> "Pipeline":
        # In a merged result and a merge train, CI_COMMIT_SHA is the trial merge.
        head = _read("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA", _COMMIT, "") or _read("CI_COMMIT_SHA", _COMMIT)
        project_id = _read("CI_MERGE_REQUEST_PROJECT_ID", r"\d+", "")
        pull = MergeRequest(
            _read("CI_MERGE_REQUEST_PROJECT_PATH", _PATH, "") or _read("CI_PROJECT_PATH", _PATH, project_id or None),
            int(_read("CI_MERGE_REQUEST_IID", r"\d{1,12}")),
            head,
            _read("CI_MERGE_REQUEST_DIFF_BASE_SHA", _COMMIT, ""),
            read_variable("CI_MERGE_REQUEST_SOURCE_BRANCH_NAME"),
            read_variable("CI_MERGE_REQUEST_TITLE"),
            read_variable("CI_MERGE_REQUEST_DESCRIPTION"),
            tuple(filter(None, read_variable("CI_MERGE_REQUEST_LABELS").split(","))),
            base_branch=read_variable("CI_MERGE_REQUEST_TARGET_BRANCH_NAME"),
            target=_read("CI_MERGE_REQUEST_TARGET_BRANCH_SHA", _COMMIT, ""),
        )
        return cls(pull, project_id)

    @classmethod
    def _for_branch(cls) -> "Pipeline":
        branch, default = read_variable("CI_COMMIT_BRANCH"), read_variable("CI_DEFAULT_BRANCH")
        opened = re.findall(rf"(?P<path>{_PATH})!(\d{{1,12}})", read_variable("CI_OPEN_MERGE_REQUESTS"))
        if not branch or (branch == default and not opened):
            raise NothingToDo("the pipeline is for neither a merge request nor a branch that could become one")
        project, _, number = opened[0] if opened else (_read("CI_PROJECT_PATH", _PATH), "", "0")
        head = _read("CI_COMMIT_SHA", _COMMIT)
        return cls(MergeRequest(project, int(number), head, branch=branch, base_branch=default))


def complete_checkout(pull: PullRequest, folder: Path) -> PullRequest:
    """Fetches the commits that the runner's clone lacks, and fills in the merge base if GitLab has not given it.

    The job's token cannot ask the API for a diff, but the clone's remote takes it. What fails is left to the API.
    """
    with suppress(GitError), Repository.containing(folder) as repository:
        if not pull.base and pull.base_branch:
            whole = ["--unshallow"] if repository.is_shallow else []
            repository.run(*_FETCH, *whole, "--", "origin", f"refs/heads/{pull.base_branch}")
            base, target = repository.line("merge-base", "FETCH_HEAD", pull.head), repository.commit_id("FETCH_HEAD")
            return replace(pull, base=base or "", target=target or "")
        needed = dict.fromkeys((pull.base, pull.head, pull.target))
        if missing := [commit for commit in needed if commit and not repository.commit_id(commit)]:
            repository.run(*_FETCH, *(["--depth=1"] if repository.is_shallow else []), "--", "origin", *missing)
    return pull


def _read(variable: str, pattern: str, default: str | None = None) -> str:
    """Checks a variable's form, since it goes into URLs and git's arguments."""
    if not (value := read_variable(variable)) and default is not None:
        return default
    if not re.fullmatch(pattern, value, re.ASCII):
        remedy = "GitLab sets it. To review a merge request by hand, use `reviewlab review --pr URL`."
        raise ReviewlabError(f"{variable} is {f'{value!r:.80}, which is not valid' if value else 'not set'}", remedy)
    return value
