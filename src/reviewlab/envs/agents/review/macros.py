"""The review environment for a learner. It chooses what to read, whether to speak and what to decide."""

from reviewlab.core.finding import reaches
from reviewlab.envs.agents.agent import Action, Transcript
from reviewlab.envs.agents.macros import Situation, situation
from reviewlab.envs.agents.review.notes import Notes

_DECISIONS: dict[str, Action] = {name: {"action_type": name} for name in ("approve", "reject", "escalate")}


def review_macros(transcript: Transcript) -> Situation:
    notes = Notes(transcript)
    if diff := notes.next_diff():
        return situation(("diffs unread",), read_diffs=diff, **_DECISIONS)
    if file := notes.next_changed_file():
        return situation(("files unread",), read_files=file, **_DECISIONS)

    findings = notes.findings
    evidence = "no finding" if not findings else "blocking" if reaches(findings[0].severity, "major") else "minor"
    policy, neighbour = notes.next_policy(), notes.next_neighbour()
    # One thing is on offer at a time, which keeps the states few enough to learn from few tasks.
    unread, reading = next(
        ((name, action) for name, action in (("policy", policy), ("neighbours", neighbour)) if action),
        ("others", notes.next_file()),
    )
    state = (
        evidence,
        "commented" if notes.has_commented else "silent",
        "policy escalates" if notes.policy_escalates(findings[:1]) else "policy allows",
        f"{unread} unread" if reading else "all read",
    )
    comment = None if notes.has_commented else notes.next_comment(findings)
    return situation(state, read_on=reading, comment=comment, **_DECISIONS)
