"""From the event that started the run to the pull request that is to be reviewed."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from reviewlab.core.errors import ReviewlabError
from reviewlab.core.text import decode
from reviewlab.forges.github.client import GitHub
from reviewlab.forges.github.pulls import REPOSITORY_NAME, get_pull, list_pulls_with_commit, read_pull
from reviewlab.forges.github.queue import list_queued_pulls
from reviewlab.forges.records import PullRequest, read_commit
from reviewlab.integrations.bot.clearing.commands import parse_commands
from reviewlab.integrations.bot.forge import NothingToDo, Trigger
from reviewlab.integrations.bot.options import MAX_INPUT_BYTES, read_variable
from reviewlab.runtime.inputs import read_input
from reviewlab.runtime.loose_json import at, count_at, text_at

_REPLIES = ("issue_comment", "pull_request_review")
_EVENTS = ("pull_request", "pull_request_target", "push", "merge_group", "workflow_run", *_REPLIES)


@dataclass(frozen=True)
class Event:
    """The GitHub Actions event that started the run."""

    name: str
    repository: str
    payload: dict[str, object]

    @classmethod
    def from_environment(cls) -> "Event":
        for required in ("GITHUB_EVENT_PATH", "GITHUB_EVENT_NAME"):
            if not read_variable(required):
                remedy = "Actions sets it. To review a pull request by hand, use `reviewlab review --pr URL`."
                raise ReviewlabError(f"{required} is not set", remedy)
        if (name := read_variable("GITHUB_EVENT_NAME")) not in _EVENTS:
            raise ReviewlabError(f"the bot does not run on {name!r:.80}", f"Use one of: {', '.join(_EVENTS)}.")
        path = Path(read_variable("GITHUB_EVENT_PATH"))
        remedy = "GITHUB_EVENT_PATH must name the event's payload."
        try:
            payload = json.loads(decode(read_input(path, MAX_INPUT_BYTES)))
        except (ValueError, RecursionError) as error:
            raise ReviewlabError(f"{path} is not JSON ({error})", remedy) from error
        if not isinstance(payload, dict):
            raise ReviewlabError(f"{path} holds no JSON object", remedy)
        repository = (
            text_at(payload, "repository", "full_name")
            or text_at(payload, "pull_request", "base", "repo", "full_name")
            or read_variable("GITHUB_REPOSITORY")
        )
        if not re.fullmatch(REPOSITORY_NAME, repository, re.ASCII):
            raise ReviewlabError("the event names no repository", "Set GITHUB_REPOSITORY to OWNER/NAME.")
        return cls(name, repository, payload)

    def read_trigger(self, github: GitHub, label: str | None) -> Trigger:
        match self.name:
            case "pull_request":
                return Trigger(self._pull_from_payload(label))
            case "pull_request_target":
                return Trigger(self._pull_from_payload(label), f"under {self.name}")
            case "push":
                return Trigger(self._pull_from_push(github, label), is_fresh=True)
            case "merge_group":
                return self._read_group(github, label)
            case "workflow_run":
                return self._read_relay(github, label)
        pull = self._fetch_pull(github, self._read_reply(), label)
        return Trigger(pull, f"under {self.name}", is_fresh=True, is_reply=True)

    def _read_reply(self) -> int | None:
        """The number of the pull request, if the comment or review may change what is cleared on it."""
        if self.name == "pull_request_review":
            if text_at(self.payload, "review", "state").lower() == "commented":
                raise NothingToDo("the review neither approves nor withdraws an approval")
            return count_at(self.payload, "pull_request", "number")
        if at(self.payload, "issue", "pull_request") is None:
            raise NothingToDo("the comment is on an issue")
        bodies = text_at(self.payload, "comment", "body"), text_at(self.payload, "changes", "body", "from")
        if not any(map(parse_commands, bodies)):
            raise NothingToDo("the comment holds no command")
        return count_at(self.payload, "issue", "number")

    def _read_relay(self, github: GitHub, label: str | None) -> Trigger:
        """A fork's event, passed on by a workflow that is named after the pull request. The fork can edit that."""
        run = at(self.payload, "workflow_run")
        if not re.fullmatch(r"\d{1,12}", title := text_at(run, "display_title"), re.ASCII):
            raise ReviewlabError("the run's name is not a pull request's number", "Set the relay's `run-name` to it.")
        pull = self._fetch_pull(github, int(title), label)
        if pull.head != text_at(run, "head_sha"):
            raise NothingToDo(f"the head of {pull} is now {pull.head[:8]}, which gets its own run")
        if pull.head_repository.casefold() == self.repository.casefold():
            raise NothingToDo(f"{pull} is not from a fork, so it gets its own run, with any tests")
        return Trigger(pull, "for a fork", is_fresh=True, is_reply=text_at(run, "event") in _REPLIES)

    def _read_group(self, github: GitHub, label: str | None) -> Trigger:
        record = at(self.payload, "merge_group")
        if text_at(self.payload, "action") == "destroyed":
            raise NothingToDo("the merge group is gone")
        if not ((head := read_commit(record, "head_sha")) and (base := read_commit(record, "base_sha"))):
            raise ReviewlabError("the payload of this merge_group event names no commits", "Check its path.")
        branch, target = (text_at(record, name).removeprefix("refs/heads/") for name in ("head_ref", "base_ref"))
        group = PullRequest(self.repository, 0, head, base, branch, base_branch=target, is_group=True)
        pulls = tuple(list_queued_pulls(github, group))
        if pulls and not any(_has_label(pull.labels, label) for pull in pulls):
            raise NothingToDo(f"no pull request in the group has the label '{label}'")
        # Rules and models read these for what a change means to do.
        title, description = "; ".join(each.title for each in pulls), "\n\n".join(each.description for each in pulls)
        return Trigger(replace(group, title=title, description=description), is_fresh=True, queued=pulls)

    def _fetch_pull(self, github: GitHub, number: int | None, label: str | None) -> PullRequest:
        if number is None:
            raise ReviewlabError(f"the payload of this {self.name} event holds no pull request", "Check its path.")
        if not (pull := get_pull(github, self.repository, number)).is_open:
            raise NothingToDo(f"{pull} is closed")
        if not _has_label(pull.labels, label):
            raise NothingToDo(f"{pull} lacks the label '{label}'")
        return pull

    def _pull_from_payload(self, label: str | None) -> PullRequest:
        if not isinstance(record := self.payload.get("pull_request"), dict):
            raise ReviewlabError(f"the payload of this {self.name} event holds no pull request", "Check its path.")
        pull = read_pull(self.repository, {"number": count_at(self.payload, "number"), **record})
        action = text_at(self.payload, "action")
        if action == "closed" or not pull.is_open:
            raise NothingToDo(f"{pull} is closed")
        added = [text_at(self.payload, "label", "name")] if action == "labeled" else []
        if not _has_label([*pull.labels, *added], label):
            raise NothingToDo(f"{pull} lacks the label '{label}'")
        return pull

    def _pull_from_push(self, github: GitHub, label: str | None) -> PullRequest:
        ref, after = text_at(self.payload, "ref"), text_at(self.payload, "after")
        if ref.startswith("refs/tags/") or at(self.payload, "deleted") or re.fullmatch("0+", after):
            raise NothingToDo("the push is of a tag, or deletes its branch")
        if not (commit := read_variable("GITHUB_SHA") or after).isalnum():
            raise ReviewlabError("the push names no commit", "Set GITHUB_SHA.")
        branch = ref.removeprefix("refs/heads/")
        # A pull request that is stacked on this branch holds the commit too, but it was not pushed to.
        pulls = [
            pull
            for pull in list_pulls_with_commit(github, self.repository, commit)
            if pull.is_open and (pull.head == commit or pull.branch == branch)
        ]
        if not pulls:
            raise NothingToDo(f"no open pull request ends in {commit[:8]}")
        if not (labelled := [pull for pull in pulls if _has_label(pull.labels, label)]):
            raise NothingToDo(f"{pulls[0]} lacks the label '{label}'")
        pull = max(labelled, key=lambda candidate: candidate.branch == branch)
        if pull.head != commit:
            raise NothingToDo(f"the head of {pull} has moved on to {pull.head[:8]}, which gets its own run")
        return pull


def _has_label(labels: Iterable[str], wanted: str | None) -> bool:
    return not wanted or wanted.casefold() in map(str.casefold, labels)
