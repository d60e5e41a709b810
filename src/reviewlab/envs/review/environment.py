"""The review environment and its actions."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import asdict
from os import PathLike
from typing import TYPE_CHECKING, Any, assert_never, get_args

from pydantic import BaseModel

from reviewlab.core.case import Case
from reviewlab.core.errors import ReviewlabError, suggest
from reviewlab.core.usage import Usage
from reviewlab.envs.environment import BadActionError, Environment, NoEpisodeError, Step, read_action
from reviewlab.envs.review.models import ActionType, ReviewAction, ReviewEvent, ReviewObservation, ReviewState
from reviewlab.envs.review.progress import INSPECTION_POINTS, MAX_POINTS, EpisodeProgress
from reviewlab.envs.review.scoring import score_episode
from reviewlab.envs.review.tasks import Clones, ReviewTask, ReviewTasks
from reviewlab.envs.review.workspace import TaskWorkspace
from reviewlab.evals.cases.fix_tests import FixTests
from reviewlab.grading.comment import Comment
from reviewlab.grading.places import format_place

if TYPE_CHECKING:
    from reviewlab.grading.judge import Judge

_MAX_PATHS_LISTED = 12


def apply_action(action: ReviewAction, progress: EpisodeProgress) -> ReviewEvent:
    """Applies an action, or raises `BadActionError` before it changes anything. It never sees the labels."""
    workspace = progress.workspace
    match action.action_type:
        case "inspect_diff":
            if action.path and action.path not in workspace.diffs and workspace.has_file(action.path):
                raise BadActionError(f"{action.path} is not changed", "Use inspect_file.")
            path = _require_path(action, workspace.diffs, "changed_files")
            progress.record(progress.diffs, path)
            return workspace.diffs[path]
        case "inspect_file":
            if action.path and (listing := workspace.list_folder(action.path)):
                return listing
            path = _require_file(action, workspace)
            progress.record(progress.files, path)
            return workspace.open_file(path)
        case "search":
            return _search(action, progress)
        case "comment":
            return _add_comment(action, progress)
        case "approve" | "reject" | "escalate":
            progress.decision = action.action_type
            return ReviewEvent(kind="decision", title=f"Decided to {action.action_type}", content=action.text or "")
        case _:
            assert_never(action.action_type)


def _search(action: ReviewAction, progress: EpisodeProgress) -> ReviewEvent:
    """Searches the files. It earns nothing, since a reward for hits would differ between twins."""
    text = _require_text(action)
    if (path := action.path or None) and not progress.workspace.list_folder(path):
        _require_file(action, progress.workspace)
    searches = (search for search in progress.actions if search.action_type == "search")
    earlier = ((_require_text(search).casefold(), search.path or None) for search in searches)
    progress.repeats += (text.casefold(), path) in earlier
    return progress.workspace.search(text, path)


def _add_comment(action: ReviewAction, progress: EpisodeProgress) -> ReviewEvent:
    """Records a comment. A line past the end is accepted, or the error would reveal an unopened file's length."""
    text = _require_text(action) if action.replacement is None else (action.text or "").strip()
    if action.end_line and not (action.line and action.line <= action.end_line):
        raise BadActionError("end_line needs a line at or above it")
    if action.replacement is not None and (not action.line or action.side == "old"):
        remedy = "To put back removed lines, replace the line after them with those lines and itself."
        raise BadActionError("a replacement needs a line of the file as the change leaves it", remedy)
    path = _require_file(action, progress.workspace) if action.path or action.line else None
    end_line, side = action.end_line or action.line, action.side or "new"
    comment = Comment(text, path, side, action.line, end_line, action.category, replacement=action.replacement)
    progress.record(progress.comments, comment)
    title = f"Comment on {format_place(comment)}" if path else "Comment"
    return ReviewEvent(kind="comment", title=title, content=text, path=path, line=action.line, side=comment.side)


def _require_text(action: ReviewAction) -> str:
    if not (text := (action.text or "").strip()):
        raise BadActionError(f"{action.action_type} needs a text")
    return text


def _require_file(action: ReviewAction, workspace: TaskWorkspace) -> str:
    if action.path and workspace.tree:
        if workspace.has_file(action.path):
            return action.path
        raise BadActionError(f"there is no file {action.path!r:.200}", "Search, or inspect a folder such as '.'.")
    return _require_path(action, workspace.files, "available_files")


def _require_path(action: ReviewAction, known: Collection[str], listed_as: str) -> str:
    if action.path is not None and action.path in known:
        return action.path
    is_short = 0 < len(known) <= _MAX_PATHS_LISTED
    remedy = suggest((action.path or "")[:200], known) if is_short else f"Choose from {listed_as}."
    cause = f"there is no file {action.path!r:.200}" if action.path else f"this {action.action_type} needs a path"
    raise BadActionError(cause, remedy)


_ACTIONS = list(get_args(ActionType))
_START = {
    "graded": ReviewEvent(kind="start", title="Inspect the change, comment on any defect, and decide"),
    "review_only": ReviewEvent(kind="start", title="This change has no labels: the score measures coverage alone"),
}
_WHOLE_TREE = "The whole repository can be searched and opened, beyond the files listed. Open a folder to list it."


_TaskSource = ReviewTasks | Iterable[Case] | str | PathLike[str] | None


class ReviewEnvironment(Environment[ReviewObservation, ReviewState]):
    """A session of the review environment, on the bundled tasks unless it is given others.

    With a `repo`, agents see each case's whole tree.
    With a `judge`, the last step raises `ModelError` if a call fails, and the episode ends with no score.
    """

    name = "review"
    version = "1.2.0"
    description = "Read a pull request, comment on any defect, and approve, reject or escalate it."
    score_range = (0.0, 1.0)
    takes_judge = True
    action_model, observation_model, state_model = ReviewAction, ReviewObservation, ReviewState
    tasks: ReviewTasks

    def __init__(self, tasks: _TaskSource = None, *, repo: Clones = (), judge: "Judge | str | None" = None) -> None:
        super().__init__(self.load_tasks(tasks, repo))
        if isinstance(judge, str):
            from reviewlab.grading.judge import Judge

            judge = Judge(judge)
        self.judge = judge

    @property
    def judge_usage(self) -> Usage:
        return self._episode.judge_usage if isinstance(self._episode, _ReviewEpisode) else Usage()

    @staticmethod
    def load_tasks(source: _TaskSource, repo: Clones = (), tests: FixTests | None = None) -> ReviewTasks:
        if source is None:
            if repo:
                raise ReviewlabError("the bundled tasks come from no repository", "Give --cases, or leave out --repo.")
            return ReviewTasks.bundled()
        if isinstance(source, ReviewTasks):
            return ReviewTasks((task.case for task in source), repo, tests) if repo else source
        return ReviewTasks(source, repo, tests)

    def inspect(self, action: BaseModel | Mapping[str, Any]) -> ReviewEvent:
        """Shows what an inspection or a search finds, once the episode is over. Until then, that takes a step."""
        if not (isinstance(self._episode, _ReviewEpisode) and self._episode.done):
            raise NoEpisodeError("the episode is not over", "Until it is, an inspection takes a step.")
        return self._episode.inspect(read_action(ReviewAction, action))

    def _create_episode(self, task: ReviewTask) -> "_ReviewEpisode":
        return _ReviewEpisode(task, self.judge)


class _ReviewEpisode:
    def __init__(self, task: ReviewTask, judge: "Judge | None") -> None:
        self._task, self._judge = task, judge
        self._session = judge.open() if judge else None
        self._progress = EpisodeProgress(task.workspace, INSPECTION_POINTS[task.mode])
        self._points = 0
        self.done = False

    @property
    def judge_usage(self) -> Usage:
        return self._session.usage if self._session else Usage()

    @property
    def _max_steps(self) -> int:
        return self._task.max_steps + min(len(self._progress.comments), self._task.free_comments)

    def start(self) -> ReviewObservation:
        event = _START[self._task.mode]
        return self._observe(event.model_copy(update={"content": _WHOLE_TREE}) if self._task.checkout else event)

    def step(self, action: BaseModel | Mapping[str, Any]) -> Step[ReviewObservation]:
        progress = self._progress
        progress.steps += 1
        try:
            action = read_action(ReviewAction, action)
            event = apply_action(action, progress)
            progress.actions.append(action)
        except BadActionError as error:
            event = ReviewEvent(kind="error", title="The action was refused", content=str(error))

        info: dict[str, Any] = {"invalid": event.kind == "error"}
        self.done = progress.decision is not None or progress.steps >= self._max_steps
        if self.done:
            points, solved, breakdown = score_episode(self._task, progress, self._session)
            if self._judge:
                breakdown["judge"], info["judge_usage"] = self._judge.name, asdict(self.judge_usage)
                breakdown["summary"] += f" The judge was {self._judge.name}."
            info.update(score=points / MAX_POINTS, solved=solved, breakdown=breakdown, truncated=not progress.decision)
        else:
            points = progress.points
        reward, self._points = (points - self._points) / MAX_POINTS, points
        return Step(self._observe(event), reward, self.done, info)

    def inspect(self, action: ReviewAction) -> ReviewEvent:
        return apply_action(action, EpisodeProgress(self._task.workspace, self._progress.max_points))

    def _observe(self, event: ReviewEvent) -> ReviewObservation:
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
            steps_left=self._max_steps - self._progress.steps,
            mode=task.mode,
            error=event.content if event.kind == "error" else None,
        )

    def close(self) -> None:
        """It holds nothing."""

    def state(self) -> ReviewState:
        progress = self._progress
        return ReviewState(
            task_id=self._task.id,
            current_step=progress.steps,
            max_steps=self._max_steps,
            done=self.done,
            total_reward=self._points / MAX_POINTS,
            actions_taken=progress.actions,
            inspected_diffs=progress.diffs,
            inspected_files=progress.files,
            final_decision=progress.decision,
        )
