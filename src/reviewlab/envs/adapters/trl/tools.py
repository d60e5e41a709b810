"""Classes for `environment_factory`. TRL makes a tool of each public method, and shows its docstring to the model."""

from typing import Any, ClassVar

from reviewlab.core.errors import ReviewlabError
from reviewlab.core.finding import Category
from reviewlab.core.review import Decision
from reviewlab.envs.adapters.trl.episode import TaskFile, TextEpisode
from reviewlab.envs.environment import NoEpisodeError


class _Tools:
    _name: ClassVar[str]

    def __init__(self, tasks: TaskFile = None) -> None:
        self._tasks = tasks
        self._episode: TextEpisode | None = None

    def reset(self, task_id: str | None = None, **row: Any) -> str:
        if task_id is None:
            raise ReviewlabError("the row of the data set has no task_id", "Make the rows with task_rows.")
        self._episode = TextEpisode(self._name, self._tasks, task_id)
        return self._episode.prompt

    def get_reward(self) -> float:
        return float(self._require_episode().finish()["score"])

    def _act(self, action_type: str, **fields: object) -> str:
        return self._require_episode().act({"action_type": action_type} | fields)

    def _require_episode(self) -> TextEpisode:
        if self._episode is None:
            raise NoEpisodeError("no episode has begun", "Call reset first.")
        return self._episode


class ReviewTools(_Tools):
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

    def comment(self, text: str, path: str, line: int, category: Category, on_removed_line: bool = False) -> str:
        """Report one defect.

        Args:
            text: What is wrong, and why.
            path: The file that it is in.
            line: The line that it is on.
            category: The kind of defect.
            on_removed_line: Whether the line counts in the file as it was before the change.
        """
        side = "old" if on_removed_line else "new"
        return self._act("comment", text=text, path=path, line=line, category=category, side=side)

    def decide(self, decision: Decision) -> str:
        """End the review.

        Args:
            decision: Approve if it is sound, reject if it is not, and escalate if a policy requires human review.
        """
        return self._act(decision)


class DebugTools(_Tools):
    """The debugging environment. `tasks` is a file of debugging tasks."""

    _name = "debug"

    def analyze(self) -> str:
        """Run the visible tests, and explain the first failure."""
        return self._act("analyze")

    def test(self, code: str) -> str:
        """Run the visible tests on a program, without spending an attempt.

        Args:
            code: The whole program.
        """
        return self._act("test", code=code)

    def fix(self, code: str) -> str:
        """Spend an attempt on a fixed program. The hidden tests are run too.

        Args:
            code: The whole program.
        """
        return self._act("fix", code=code)

    def submit(self) -> str:
        """End the episode with the latest program."""
        return self._act("submit")
