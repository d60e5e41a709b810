"""An agent that is given the answers. It shows that full marks can be had."""

from reviewlab.core.case import Label
from reviewlab.envs.agents.agent import Action, Transcript
from reviewlab.envs.agents.review.notes import Notes
from reviewlab.envs.review import ReviewTasks
from reviewlab.envs.review.scoring import LABELS_PAID_FOR


class ReviewOracle:
    def __init__(self, tasks: ReviewTasks) -> None:
        self._tasks = tasks

    def act(self, transcript: Transcript) -> Action:
        task, notes = self._tasks[transcript.start.task_id], Notes(transcript)
        if reading := notes.next_diff() or notes.next_changed_file() or notes.next_policy():
            return reading
        labels = [label for label in task.case.labels if label.path in (None, *task.workspace.available)]
        comments = {str(comment): comment for comment in map(_comment, labels)}
        unsaid = list(comments.values())[len(transcript.taken("comment")) : LABELS_PAID_FOR]
        return unsaid[0] if unsaid else {"action_type": (*task.right_decisions, "approve")[0]}


def _comment(label: Label) -> Action:
    place = {"path": label.path, "line": label.path and label.start_line, "side": label.side}
    return {"action_type": "comment", "text": label.text or "This is wrong.", "category": label.category} | place
