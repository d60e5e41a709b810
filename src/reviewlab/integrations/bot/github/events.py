"""From the event that started the run to the pull request that is to be reviewed."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from reviewlab.core.errors import ReviewlabError
from reviewlab.core.text import decode
from reviewlab.forges.github.client import GitHub
from reviewlab.forges.github.pulls import REPOSITORY_NAME, list_pulls_with_commit, read_pull
from reviewlab.forges.records import PullRequest
from reviewlab.integrations.bot.forge import NothingToDo, Trigger
from reviewlab.integrations.bot.options import MAX_INPUT_BYTES, read_variable
from reviewlab.runtime.inputs import read_input
from reviewlab.runtime.loose_json import at, count_at, text_at

TARGET_EVENT = "pull_request_target"
_EVENTS = ("pull_request", TARGET_EVENT, "push")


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
        if self.name == "push":
            return Trigger(self._pull_from_push(github, label), is_fresh=True)
        return Trigger(self._pull_from_payload(label), f"under {TARGET_EVENT}" if self.name == TARGET_EVENT else "")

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
