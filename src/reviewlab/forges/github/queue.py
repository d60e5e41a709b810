"""A merge queue's group, and the pull requests in it. The event names only the last."""

import re
from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import quote

from reviewlab.forges.errors import NotFound
from reviewlab.forges.github.client import GitHub
from reviewlab.forges.github.pulls import get_pull, list_pulls_with_commit
from reviewlab.forges.records import PullRequest
from reviewlab.runtime.loose_json import text_at

_QUEUE_REF = re.compile(r"gh-readonly-queue/.+/pr-(\d{1,12})-\w+$")
_SUBJECT = re.compile(r"^Merge pull request #(\d{1,12}) |\(#(\d{1,12})\)$")


def list_queued_pulls(github: GitHub, group: PullRequest) -> list[PullRequest]:
    """The open pull requests that the group would merge into its base branch."""
    pulls = []
    for number in dict.fromkeys(_list_numbers(github, group)):
        with suppress(NotFound):  # a subject may name an issue
            pulls.append(get_pull(github, group.repository, number))
    return [pull for pull in pulls if pull.is_open and pull.base_branch == group.base_branch]


def _list_numbers(github: GitHub, group: PullRequest) -> Iterator[int]:
    """Each entry of the queue has a branch until it is merged. Without those, the commits must tell."""
    repository, commits, refs = f"/repos/{group.repository}", [], []
    with suppress(NotFound):
        commits = list(github.paginate(f"{repository}/compare/{group.base}...{group.head}", under="commits"))
        refs = github.get(f"{repository}/git/matching-refs/heads/gh-readonly-queue/{quote(group.base_branch)}/")
    ids = {text_at(commit, "sha") for commit in commits}
    branches = [text_at(ref, "ref") for ref in refs if text_at(ref, "object", "sha") in ids]
    yield from (int(found[1]) for found in map(_QUEUE_REF.search, [*branches, group.branch]) if found)
    if branches:  # a rebase keeps the authors' own subjects, which may name any pull request
        return
    by_id, commit = {text_at(each, "sha"): each for each in commits}, group.head
    while record := by_id.pop(commit, None):
        if found := _SUBJECT.search(text_at(record, "commit", "message").partition("\n")[0]):
            yield int(found[1] or found[2])
        commit = text_at(record, "parents", 0, "sha")
    with suppress(NotFound):
        yield from (pull.number for pull in list_pulls_with_commit(github, group.repository, group.head))
