"""Episodes as text, for a language model in training."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from reviewlab.core.text import split_lines
from reviewlab.envs.debug import DebugObservation
from reviewlab.envs.registry import environment_kind
from reviewlab.envs.review import ReviewObservation
from reviewlab.envs.selection import TaskSet

TaskFile = str | Path | None

_Observation = ReviewObservation | DebugObservation


def task_rows(environment: str, split: str | None = "train", tasks: TaskFile = None) -> list[dict[str, Any]]:
    """Rows for `datasets.Dataset.from_list`. Each fixes a task, so that the rollouts of a group can be compared."""
    # A rollout function is given the prompt alone. Chat templates ignore the extra key, so no model sees the id.
    return [
        {"prompt": [{"role": "user", "content": "", "task_id": task.id}], "task_id": task.id}
        for task in _load_tasks(environment, tasks).in_split(split)
    ]


@cache
def _load_tasks(environment: str, tasks: TaskFile) -> TaskSet[Any]:
    return environment_kind(environment).load_tasks(Path(tasks) if tasks else None)


class TextEpisode:
    """An episode whose observations are text.

    `prompt` states the task, and `first_path` is a changed file to use in examples.
    """

    def __init__(self, environment: str, tasks: TaskFile, task_id: str) -> None:
        self._environment = environment_kind(environment).make(_load_tasks(environment, tasks))
        self._info: dict[str, Any] = {}
        start = self._environment.reset(task_id)
        self.prompt = _format_task(start)
        self.first_path: str = next(iter(getattr(start, "changed_files", ())), "")
        self.done = False
        self.actions = self.invalid = 0

    def act(self, action: Mapping[str, Any]) -> str:
        if self.done:
            return "The episode is over."
        observation, _, self.done, self._info = self._environment.step(action)
        self.actions, self.invalid = self.actions + 1, self.invalid + self._info["invalid"]
        return _format_result(observation) + ("\nThe episode is over." if self.done else "")

    def finish(self) -> dict[str, Any]:
        """Returns the last step's `info`.

        An unfinished episode first runs out of steps, or else stopping early would pay.
        """
        while not self.done:
            _, _, self.done, self._info = self._environment.step({})
        return self._info


def _format_task(observation: _Observation) -> str:
    if isinstance(observation, DebugObservation):
        return (
            f"Fix this program.\n\n{observation.description}\n\n```python\n{observation.buggy_code.rstrip()}\n```\n\n"
            f"Some of its tests:\n{observation.expected_output}\n\n{observation.feedback}"
        )
    others = [path for path in observation.available_files if path not in observation.changed_files]
    return (
        "Review this pull request. Read the change, comment on any defect, and then approve, reject or escalate it. "
        f"You have {observation.steps_left} steps.\n\nTitle: {observation.title}\n{observation.summary}\n\n"
        f"Issue: {observation.issue_title}\n{observation.issue_body}\n\n"
        f"Changed files: {', '.join(observation.changed_files)}\nOther files: {', '.join(others) or 'none'}"
    )


def _format_result(observation: _Observation) -> str:
    if observation.error:
        return f"Refused: {observation.error}"
    if isinstance(observation, DebugObservation):
        return "\n".join([observation.feedback, *observation.errors])
    event = observation.latest_event
    if event.kind == "file":  # a comment needs a line's number
        return "\n".join(f"{number} {line}" for number, line in enumerate(split_lines(event.content), 1))
    return f"{event.title}\n{event.content}" if event.kind in ("diff", "search") else event.title
