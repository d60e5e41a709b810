"""Episodes as text, and as tools for `environment_factory`. TRL shows a model the docstring of each tool method."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from reviewlab.core.errors import ReviewlabError
from reviewlab.core.finding import Category
from reviewlab.core.review import Decision
from reviewlab.core.text import split_lines
from reviewlab.envs.debug import DebugObservation
from reviewlab.envs.environment import NoEpisodeError
from reviewlab.envs.registry import load_environment
from reviewlab.envs.review import ReviewObservation
from reviewlab.envs.selection import TaskSet

if TYPE_CHECKING:
    from reviewlab.grading.judge import Judge

TaskFile = str | Path | TaskSet[Any] | None

_Observation = ReviewObservation | DebugObservation


def task_rows(environment: str, split: str | None = "train", tasks: TaskFile = None) -> list[dict[str, Any]]:
    """Rows for `datasets.Dataset.from_list`. Each fixes a task, so that the rollouts of a group can be compared."""
    # A rollout function is given the prompt alone. Chat templates ignore the extra key, so no model sees the id.
    return [
        {"prompt": [{"role": "user", "content": "", "task_id": task.id}], "task_id": task.id}
        for task in load_tasks_once(environment, tasks).in_split(split)
    ]


@cache
def load_tasks_once(environment: str, tasks: TaskFile) -> TaskSet[Any]:
    return tasks if isinstance(tasks, TaskSet) else load_environment(environment).load_tasks(tasks or None)


class TextEpisode:
    """An episode as text. `prompt` states the task, and `first_path` is a changed file to use in examples."""

    def __init__(self, environment: str, tasks: TaskFile, task_id: str, judge: "Judge | str | None" = None) -> None:
        self._environment = load_environment(environment).make(load_tasks_once(environment, tasks), judge=judge)
        self._info: dict[str, Any] = {}
        start = self._environment.reset(task_id)
        self.prompt = _format_task(start)
        self.kind: str = getattr(start, "kind", environment)
        self.first_path: str = next(iter(start.changed_files), "")
        self.done = False
        self.actions = self.invalid = 0

    def act(self, action: Mapping[str, Any]) -> str:
        if self.done:
            return "The episode is over."
        observation, _, self.done, self._info = self._environment.step(action)
        self.actions, self.invalid = self.actions + 1, self.invalid + self._info["invalid"]
        return _format_result(observation) + ("\nThe episode is over." if self.done else "")

    def finish(self) -> dict[str, Any]:
        """Returns the last `info`. An unfinished episode first runs out of steps, or else stopping early would pay."""
        while not self.done:
            _, _, self.done, self._info = self._environment.step({})
        return self._info

    def close(self) -> None:
        self._environment.close()


def _format_task(observation: _Observation) -> str:
    if isinstance(observation, DebugObservation) and observation.kind == "repository":
        failing = "".join(f"\n{test}" for test in observation.failing_tests)
        return (
            f"Fix a bug in this repository.\n\n{observation.description}\n\n"
            + f"Tests that fail:{failing}\n\n" * bool(failing)
            + f"Files:\n{observation.output}\n\n{observation.feedback} You have {observation.steps_left} steps."
        )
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
        + f"\n{observation.latest_event.content}".rstrip()
    )


def _format_result(observation: _Observation) -> str:
    if observation.error:
        return f"Refused: {observation.error}"
    if isinstance(observation, DebugObservation):
        return "\n".join(filter(None, [observation.feedback, *observation.errors, observation.output]))
    event = observation.latest_event
    if event.kind == "file":  # a comment needs a line's number
        return "\n".join(f"{number} {line}" for number, line in enumerate(split_lines(event.content), 1))
    return f"{event.title}\n{event.content}" if event.kind in ("diff", "search") else event.title


class Tools:
    """What TRL needs of an environment. Any other public method becomes a tool, so there is no `close`."""

    _name: ClassVar[str]

    def __init__(self, tasks: TaskFile = None, judge: "Judge | str | None" = None) -> None:
        self._tasks, self._judge = tasks, judge
        self._episode: TextEpisode | None = None

    def reset(self, task_id: str | None = None, **row: Any) -> str:
        if task_id is None:
            raise ReviewlabError("the row of the data set has no task_id", "Make the rows with task_rows.")
        if self._episode:
            self._episode.close()
        self._episode = TextEpisode(self._name, self._tasks, task_id, self._judge)
        return self._episode.prompt

    def get_reward(self) -> float:
        return float(self._require_episode().finish()["score"])

    def _act(self, action_type: str, **fields: object) -> str:
        return self._require_episode().act({"action_type": action_type} | fields)

    def _require_episode(self) -> TextEpisode:
        if self._episode is None:
            raise NoEpisodeError("no episode has begun", "Call reset first.")
        return self._episode


class ReviewTools(Tools):
    """The review environment. `tasks` is a case file."""

    _name = "review"

    def inspect_diff(self, path: str) -> str:
        """Show what changed in a file.

        Args:
            path: One of the changed files.
        """
        return self._act("inspect_diff", path=path)

    def inspect_file(self, path: str) -> str:
        """Show a whole file as the change leaves it, with line numbers.

        Args:
            path: Any of the listed files.
        """
        return self._act("inspect_file", path=path)

    def search(self, text: str) -> str:
        """List the lines that hold a text, in every file.

        Args:
            text: What to look for.
        """
        return self._act("search", text=text)

    def comment(
        self,
        text: str,
        path: str,
        line: int,
        category: Category,
        on_removed_line: bool = False,
        replacement: str | None = None,
        end_line: int | None = None,
    ) -> str:
        """Report one defect.

        Args:
            text: What is wrong, and why.
            path: The file that it is in.
            line: The line that it is on.
            category: The kind of defect.
            on_removed_line: Whether the line counts in the file as it was before the change.
            replacement: The code that should replace the whole lines, if you are sure of it. A wrong one earns nothing.
            end_line: The last line, if there are several.
        """
        place = {"path": path, "line": line, "end_line": end_line, "side": "old" if on_removed_line else "new"}
        return self._act("comment", text=text, category=category, replacement=replacement, **place)

    def decide(self, decision: Decision) -> str:
        """End the review.

        Args:
            decision: Approve if it is sound, reject if it is not, and escalate if a policy requires human review.
        """
        return self._act(decision)
