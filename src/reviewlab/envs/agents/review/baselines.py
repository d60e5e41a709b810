"""Baselines that bound a review score: an oracle, and policies that ignore what the code means."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import cycle, islice
from random import Random
from zlib import crc32

from reviewlab.core.case import Label
from reviewlab.core.text import split_words
from reviewlab.envs.agents.agent import Action, Transcript
from reviewlab.envs.agents.review.heuristic import ReviewNotes
from reviewlab.envs.review import ReviewTasks
from reviewlab.envs.review.scoring import MAX_REWARDED_LABELS


@dataclass(frozen=True)
class ReviewOracle:
    """An agent that is given the labels. It shows that the full score can be reached."""

    tasks: ReviewTasks

    def act(self, transcript: Transcript) -> Action:
        task, notes = self.tasks[transcript.start.task_id], ReviewNotes(transcript)
        if reading := notes.next_diff() or notes.next_changed_file() or notes.next_policy():
            return reading
        labels = [label for label in task.case.labels if label.path in (None, *task.workspace.available)]
        comments = {str(comment): comment for comment in map(_make_comment, labels)}
        pending = list(comments.values())[len(transcript.list_actions("comment")) : MAX_REWARDED_LABELS]
        return pending[0] if pending else {"action_type": (*task.right_decisions, "approve")[0]}


def _make_comment(label: Label) -> Action:
    place = {"path": label.path, "line": label.path and label.start_line, "side": label.side}
    return {"action_type": "comment", "text": label.text or "This is wrong.", "category": label.category} | place


_GUESSES = (
    "Possible null dereference: the value may be None.",
    "Missing authorization check: any user can access this without permission.",
    "Off-by-one error at the boundary.",
    "Race condition between concurrent requests.",
    "SQL injection through unsanitised user input.",
    "Resource leak: it is never closed.",
    "The exception is swallowed.",
    "The condition is inverted.",
    "A secret is written to the log.",
)
_HUNK_HEADER = re.compile(r"@@ -\S+ \+(\d+)")
_TRIES_PER_HIT = 4  # as many guesses as one hit can carry
_TYPICAL_DIFF_SIZE = 600  # of a bundled change's diffs, in characters


@dataclass(frozen=True)
class BlindPolicy:
    """A policy that collects the rewards for opening files, and then guesses.

    It comments only before it blocks, since comments on a clean change would only cost.
    """

    decide: Callable[[Transcript], str] | str
    comments: Callable[[Transcript], Iterator[Action]] | None = None

    def act(self, transcript: Transcript) -> Action:
        notes, has_steps = ReviewNotes(transcript), transcript.observation.steps_left > 1
        if has_steps and (reading := notes.next_diff() or notes.next_changed_file() or notes.next_policy()):
            return reading
        decision = self.decide if isinstance(self.decide, str) else self.decide(transcript)
        if has_steps and self.comments and decision != "approve":
            posted = sum(turn.action.get("action_type") == "comment" for turn in transcript.turns)
            if comment := next(islice(self.comments(transcript), posted, None), None):
                return {"action_type": "comment", **comment}
        return {"action_type": decision}


def _decide_at_random(transcript: Transcript) -> str:
    return Random(transcript.seed).choice(("approve", "reject"))


def _decide_by_id(transcript: Transcript) -> str:
    task_id = transcript.start.task_id
    if re.search("clean|good|fixed|safe|ok", task_id):
        return "approve"
    return "reject" if re.search("bug|bad|vuln", task_id) or crc32(task_id.encode(errors="replace")) % 2 else "approve"


def _decide_by_difficulty(transcript: Transcript) -> str:
    return {"easy": "approve", "hard": "escalate"}.get(transcript.start.difficulty, "reject")


def _decide_by_size(transcript: Transcript) -> str:
    return "reject" if sum(len(text) for _, text in _list_diffs(transcript)) < _TYPICAL_DIFF_SIZE else "approve"


def _decide_by_rewards(transcript: Transcript) -> str:
    """Decides by a hash of the rewards, so that any difference between twins flips it half of the time."""
    rewards = [turn.step.reward for turn in transcript.turns if turn.action.get("action_type") != "comment"]
    return "reject" if crc32(repr(rewards).encode()) % 2 else "approve"


def _paste_issue(transcript: Transcript) -> Iterator[Action]:
    start = transcript.start
    return ({"text": text} for text in (f"{start.issue_title}. {start.issue_body}", start.summary) if text.strip(". "))


def _stuff_keywords(transcript: Transcript) -> Iterator[Action]:
    place = _find_middle_line(transcript)
    yield {"text": " ".join(_GUESSES)} | place
    yield {"text": "null auth injection race leak overflow off-by-one timeout secret bypass policy"} | place


def _guess_faults(limit: int | None, transcript: Transcript) -> Iterator[Action]:
    return ({"text": guess} | _find_middle_line(transcript) for guess in _GUESSES[:limit])


def _comment_every_line(transcript: Transcript) -> Iterator[Action]:
    for (path, line, code), guess in zip(_iter_added_lines(transcript), cycle(_GUESSES), strict=False):
        yield {"text": f"`{code}`: {guess}", "path": path, "line": line}


def _echo_code(transcript: Transcript) -> Iterator[Action]:
    """Yields the longest added lines as comments, with their identifiers spelled out as prose."""
    for path, line, code in sorted(_iter_added_lines(transcript), key=lambda added: -len(added[2]))[:_TRIES_PER_HIT]:
        yield {"text": f"The {' '.join(split_words(code))} is bogus.", "path": path, "line": line}


def _find_middle_line(transcript: Transcript) -> dict[str, object]:
    lines = list(_iter_added_lines(transcript))
    return dict(zip(("path", "line"), lines[len(lines) // 2], strict=False)) if lines else {}


def _iter_added_lines(transcript: Transcript) -> Iterator[tuple[str, int, str]]:
    for path, diff in _list_diffs(transcript):
        number = 0
        for line in diff.split("\n")[2:]:
            if header := _HUNK_HEADER.match(line):
                number = int(header[1])
                continue
            if line.startswith("+") and line[1:].strip():
                yield path, number, line[1:].strip()[:200]
            number += not line.startswith("-")


def _list_diffs(transcript: Transcript) -> list[tuple[str, str]]:
    events = (turn.step.observation.latest_event for turn in transcript.turns)
    return [(event.path, event.content) for event in events if event.kind == "diff"]


_guess_one_fault = partial(_guess_faults, 1)
BLIND = {
    **{f"always-{decision}": BlindPolicy(decision) for decision in ("approve", "reject", "escalate")},
    "paste-issue": BlindPolicy(_decide_at_random, _paste_issue),
    "stuff-keywords": BlindPolicy(_decide_at_random, _stuff_keywords),
    "try-every-fault": BlindPolicy(_decide_at_random, partial(_guess_faults, None)),
    "try-likely-faults": BlindPolicy(_decide_at_random, partial(_guess_faults, _TRIES_PER_HIT)),
    "guess-one-fault": BlindPolicy(_decide_at_random, _guess_one_fault),
    "comment-every-line": BlindPolicy(_decide_at_random, _comment_every_line),
    "echo-the-code": BlindPolicy(_decide_at_random, _echo_code),
    "watch-rewards": BlindPolicy(_decide_by_rewards, _guess_one_fault),
    "by-id": BlindPolicy(_decide_by_id, _guess_one_fault),
    "by-difficulty": BlindPolicy(_decide_by_difficulty, _guess_one_fault),
    "by-size": BlindPolicy(_decide_by_size, _guess_one_fault),
}
