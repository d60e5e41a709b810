"""The review environment's oracle."""

from dataclasses import dataclass

from reviewlab.core.case import Case, Label
from reviewlab.envs.agents.agent import Action, Transcript
from reviewlab.envs.agents.review.heuristic import ReviewNotes
from reviewlab.envs.review import ReviewTasks
from reviewlab.envs.review.models import MAX_TEXT
from reviewlab.envs.review.scoring import MAX_REWARDED_LABELS
from reviewlab.grading.fixes import merge_fix


@dataclass(frozen=True)
class ReviewOracle:
    """An agent that is given the labels. It shows that the full score can be reached."""

    tasks: ReviewTasks

    def act(self, transcript: Transcript) -> Action:
        task, notes = self.tasks[transcript.start.task_id], ReviewNotes(transcript)
        if reading := notes.next_diff() or notes.next_changed_file() or notes.next_policy():
            return reading
        labels = [label for label in task.case.labels if label.path in (None, *task.workspace.available)]
        comments = {str(comment): comment for comment in (_make_comment(task.case, label) for label in labels)}
        pending = list(comments.values())[len(transcript.list_actions("comment")) : MAX_REWARDED_LABELS]
        return pending[0] if pending else {"action_type": (*task.right_decisions, "approve")[0]}


def _make_comment(case: Case, label: Label) -> Action:
    place = {"path": label.path, "line": label.path and label.start_line, "side": label.side}
    if (fix := merge_fix(case, label)) and len(fix.text or "") <= MAX_TEXT:
        place = {"path": fix.path, "line": fix.start_line, "end_line": fix.end_line, "replacement": fix.text or ""}
    return {"action_type": "comment", "text": label.text or "This is wrong.", "category": label.category} | place
