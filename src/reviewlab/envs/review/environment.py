"""One session of the review environment."""

from collections.abc import Iterable, Mapping
from os import PathLike
from random import Random
from typing import Any, ClassVar, get_args

from pydantic import BaseModel

from reviewlab.core.case import Case
from reviewlab.envs.actions import BadActionError, read_action
from reviewlab.envs.environment import Step, under_way
from reviewlab.envs.review.models import ActionType, ReviewAction, ReviewEvent, ReviewObservation, ReviewState
from reviewlab.envs.review.moves import carry_out
from reviewlab.envs.review.progress import FULL_MARKS, WORTH, EpisodeProgress
from reviewlab.envs.review.scoring import settle
from reviewlab.envs.review.tasks import ReviewTask, ReviewTasks

_ACTIONS = list(get_args(ActionType))
_START = {
    "graded": ReviewEvent(kind="start", title="Inspect the change, comment on any defect, and decide"),
    "review_only": ReviewEvent(kind="start", title="This change has no labels: the score measures coverage alone"),
}


class ReviewEnvironment:
    """Plays one episode at a time, on the bundled tasks unless it is given others."""

    name: ClassVar[str] = "review"
    version: ClassVar[str] = "1.1.0"

    def __init__(self, tasks: ReviewTasks | Iterable[Case] | str | PathLike[str] | None = None) -> None:
        tasks = ReviewTasks.bundled() if tasks is None else tasks
        self.tasks = tasks if isinstance(tasks, ReviewTasks) else ReviewTasks(tasks)
        self._rng = Random()
        self._episode: _Episode | None = None

    def reset(
        self, task_id: str | None = None, *, split: str | None = None, seed: int | None = None, index: int | None = None
    ) -> ReviewObservation:
        task = self.tasks.choose(task_id, split=split, seed=seed, index=index, rng=self._rng)
        self._episode = _Episode(task)
        return self._episode.observe(_START[task.mode])

    def step(self, action: BaseModel | Mapping[str, Any]) -> Step[ReviewObservation]:
        return under_way(self._episode).step(action)

    def state(self) -> ReviewState:
        return self._episode.state() if self._episode else ReviewState()

    def close(self) -> None:
        self._episode = None


class _Episode:
    def __init__(self, task: ReviewTask) -> None:
        self._task = task
        self._progress = EpisodeProgress(task.workspace, WORTH[task.mode])
        self._paid = 0
        self.done = False

    def step(self, action: BaseModel | Mapping[str, Any]) -> Step[ReviewObservation]:
        progress = self._progress
        progress.steps += 1
        try:
            action = read_action(ReviewAction, action)
            event = carry_out(action, progress)
            progress.actions.append(action)
        except BadActionError as error:
            event = ReviewEvent(kind="error", title="The action was refused", content=str(error))

        info: dict[str, Any] = {"invalid": event.kind == "error"}
        self.done = progress.decision is not None or progress.steps >= self._task.max_steps
        if self.done:
            points, solved, breakdown = settle(self._task, progress)
            info.update(score=points / FULL_MARKS, solved=solved, breakdown=breakdown, truncated=not progress.decision)
        else:
            points = progress.points
        reward, self._paid = (points - self._paid) / FULL_MARKS, points
        return Step(self.observe(event), reward, self.done, info)

    def observe(self, event: ReviewEvent) -> ReviewObservation:
        task, case = self._task, self._task.case
        return ReviewObservation(
            task_id=task.id,
            difficulty=case.difficulty,
            title=case.title,
            summary=case.description or case.title,
            issue_title=case.issue_title,
            issue_body=case.issue_body,
            changed_files=task.workspace.changed,
            available_files=task.workspace.available,
            available_actions=[] if self.done else _ACTIONS,
            latest_event=event,
            steps_left=task.max_steps - self._progress.steps,
            mode=task.mode,
            error=event.content if event.kind == "error" else None,
        )

    def state(self) -> ReviewState:
        progress = self._progress
        return ReviewState(
            task_id=self._task.id,
            current_step=progress.steps,
            max_steps=self._task.max_steps,
            done=self.done,
            total_reward=self._paid / FULL_MARKS,
            actions_taken=progress.actions,
            inspected_diffs=progress.diffs,
            inspected_files=progress.files,
            final_decision=progress.decision,
        )
