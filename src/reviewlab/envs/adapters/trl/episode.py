"""An episode in words, for a language model that is being trained."""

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
    # A rollout function is given the prompt alone. Chat templates pass over the extra key, so no model sees the id.
    return [
        {"prompt": [{"role": "user", "content": "", "task_id": task.id}], "task_id": task.id}
        for task in _task_set(environment, tasks).in_split(split)
    ]


@cache
def _task_set(environment: str, tasks: TaskFile) -> TaskSet[Any]:
    return environment_kind(environment).load_tasks(Path(tasks) if tasks else None)


class TextEpisode:
    """`opening` is what the model reads first. `first_path` is a changed file, for use in examples."""

    def __init__(self, environment: str, tasks: TaskFile, task_id: str) -> None:
        self._environment = environment_kind(environment).make(_task_set(environment, tasks))
        self._info: dict[str, Any] = {}
        start = self._environment.reset(task_id)
        self.opening = _opening(start)
        self.first_path: str = next(iter(getattr(start, "changed_files", ())), "")
        self.done = False
        self.actions = self.invalid = 0

    def act(self, action: Mapping[str, Any]) -> str:
        if self.done:
            return "The episode is over."
        observation, _, self.done, self._info = self._environment.step(action)
        self.actions, self.invalid = self.actions + 1, self.invalid + self._info["invalid"]
        return _result(observation) + ("\nThe episode is over." if self.done else "")

    def finish(self) -> dict[str, Any]:
        """The last step's `info`. An episode that was left runs out of steps, or else stopping early would pay."""
        while not self.done:
            _, _, self.done, self._info = self._environment.step({})
        return self._info


def _opening(seen: _Observation) -> str:
    if isinstance(seen, DebugObservation):
        return (
            f"Mend this program.\n\n{seen.description}\n\n```python\n{seen.buggy_code.rstrip()}\n```\n\n"
            f"Some of its tests:\n{seen.expected_output}\n\n{seen.feedback}"
        )
    others = [path for path in seen.available_files if path not in seen.changed_files]
    return (
        "Review this pull request. Read the change, comment on any defect, and then approve, reject or escalate it. "
        f"You have {seen.steps_left} steps.\n\nTitle: {seen.title}\n{seen.summary}\n\n"
        f"Issue: {seen.issue_title}\n{seen.issue_body}\n\n"
        f"Changed files: {', '.join(seen.changed_files)}\nOther files: {', '.join(others) or 'none'}"
    )


def _result(seen: _Observation) -> str:
    if seen.error:
        return f"Refused: {seen.error}"
    if isinstance(seen, DebugObservation):
        return "\n".join([seen.feedback, *seen.errors])
    event = seen.latest_event
    if event.kind == "file":  # a comment needs a line's number
        return "\n".join(f"{number} {line}" for number, line in enumerate(split_lines(event.content), 1))
    return f"{event.title}\n{event.content}" if event.kind in ("diff", "search") else event.title
