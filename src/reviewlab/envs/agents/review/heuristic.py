"""A fixed routine: read everything that bears on the change, and block on what the builtin rules call major."""

from reviewlab.core.finding import reaches
from reviewlab.envs.agents.agent import Action, Transcript
from reviewlab.envs.agents.review.notes import Notes

_STEPS_TO_CONCLUDE = 2


class ReviewHeuristic:
    def act(self, transcript: Transcript) -> Action:
        notes, steps_left = Notes(transcript), transcript.observation.steps_left
        reading = notes.next_diff() or notes.next_changed_file() or notes.next_policy() or notes.next_neighbour()
        if reading and steps_left > _STEPS_TO_CONCLUDE:
            return reading
        blocking = [each for each in notes.findings if reaches(each.severity, "major")]
        if not blocking:
            return {"action_type": "approve"}
        if steps_left > 1 and (comment := notes.next_comment(blocking)):
            return comment
        return {"action_type": "escalate" if notes.policy_escalates(blocking) else "reject"}
