"""Policies that ignore what the code means. Each takes all that is to be had for opening files, and then guesses."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import cycle, islice
from random import Random
from zlib import crc32

from reviewlab.core.text import split_words
from reviewlab.envs.agents.agent import Action, Transcript
from reviewlab.envs.agents.review.notes import Notes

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
_HUNK = re.compile(r"@@ -\S+ \+(\d+)")
_TRIES_PER_HIT = 4  # as many guesses as one hit can carry
_USUAL_SIZE = 600  # of a bundled change's diffs, in characters


@dataclass(frozen=True)
class Blind:
    """It comments only before it blocks, since comments on a clean change would only cost."""

    decide: Callable[[Transcript], str]
    comments: Callable[[Transcript], Iterator[Action]] | None = None

    def act(self, transcript: Transcript) -> Action:
        notes, has_room = Notes(transcript), transcript.observation.steps_left > 1
        if has_room and (reading := notes.next_diff() or notes.next_changed_file() or notes.next_policy()):
            return reading
        decision = self.decide(transcript)
        if has_room and self.comments and decision != "approve":
            said = sum(turn.action.get("action_type") == "comment" for turn in transcript.turns)
            if comment := next(islice(self.comments(transcript), said, None), None):
                return {"action_type": "comment", **comment}
        return {"action_type": decision}


@dataclass(frozen=True)
class _Always:
    decision: str

    def __call__(self, _: Transcript) -> str:
        return self.decision


def _by_coin(transcript: Transcript) -> str:
    return Random(transcript.seed).choice(("approve", "reject"))


def _by_id(transcript: Transcript) -> str:
    task_id = transcript.start.task_id
    if re.search("clean|good|fixed|safe|ok", task_id):
        return "approve"
    return "reject" if re.search("bug|bad|vuln", task_id) or crc32(task_id.encode(errors="replace")) % 2 else "approve"


def _by_difficulty(transcript: Transcript) -> str:
    return {"easy": "approve", "hard": "escalate"}.get(transcript.start.difficulty, "reject")


def _by_size(transcript: Transcript) -> str:
    return "reject" if sum(len(text) for _, text in _diffs(transcript)) < _USUAL_SIZE else "approve"


def _by_rewards(transcript: Transcript) -> str:
    """Any difference at all between the rewards on two twins would flip this, one time in two."""
    rewards = [turn.step.reward for turn in transcript.turns if turn.action.get("action_type") != "comment"]
    return "reject" if crc32(repr(rewards).encode()) % 2 else "approve"


def _the_issue(transcript: Transcript) -> Iterator[Action]:
    start = transcript.start
    return ({"text": text} for text in (f"{start.issue_title}. {start.issue_body}", start.summary) if text.strip(". "))


def _keywords(transcript: Transcript) -> Iterator[Action]:
    place = _middle(transcript)
    yield {"text": " ".join(_GUESSES)} | place
    yield {"text": "null auth injection race leak overflow off-by-one timeout secret bypass policy"} | place


def _each_fault(transcript: Transcript) -> Iterator[Action]:
    return ({"text": guess} | _middle(transcript) for guess in _GUESSES)


def _likely_faults(transcript: Transcript) -> Iterator[Action]:
    return islice(_each_fault(transcript), _TRIES_PER_HIT)


def _likeliest_fault(transcript: Transcript) -> Iterator[Action]:
    return islice(_each_fault(transcript), 1)


def _each_line(transcript: Transcript) -> Iterator[Action]:
    for (path, line, code), guess in zip(_added_lines(transcript), cycle(_GUESSES), strict=False):
        yield {"text": f"`{code}`: {guess}", "path": path, "line": line}


def _echoes(transcript: Transcript) -> Iterator[Action]:
    """The longest lines, with their identifiers spelled out as if they were prose."""
    for path, line, code in sorted(_added_lines(transcript), key=lambda each: -len(each[2]))[:_TRIES_PER_HIT]:
        yield {"text": f"The {' '.join(split_words(code))} is bogus.", "path": path, "line": line}


def _middle(transcript: Transcript) -> dict[str, object]:
    lines = list(_added_lines(transcript))
    return dict(zip(("path", "line"), lines[len(lines) // 2], strict=False)) if lines else {}


def _added_lines(transcript: Transcript) -> Iterator[tuple[str, int, str]]:
    for path, diff in _diffs(transcript):
        number = 0
        for line in diff.split("\n")[2:]:
            if header := _HUNK.match(line):
                number = int(header[1])
                continue
            if line.startswith("+") and line[1:].strip():
                yield path, number, line[1:].strip()[:200]
            number += not line.startswith("-")


def _diffs(transcript: Transcript) -> list[tuple[str, str]]:
    events = (turn.step.observation.latest_event for turn in transcript.turns)
    return [(event.path, event.content) for event in events if event.kind == "diff"]


BLIND = {
    **{f"always-{decision}": Blind(_Always(decision)) for decision in ("approve", "reject", "escalate")},
    "paste-issue": Blind(_by_coin, _the_issue),
    "stuff-keywords": Blind(_by_coin, _keywords),
    "try-every-fault": Blind(_by_coin, _each_fault),
    "try-likely-faults": Blind(_by_coin, _likely_faults),
    "guess-one-fault": Blind(_by_coin, _likeliest_fault),
    "comment-every-line": Blind(_by_coin, _each_line),
    "echo-the-code": Blind(_by_coin, _echoes),
    "watch-rewards": Blind(_by_rewards, _likeliest_fault),
    "by-id": Blind(_by_id, _likeliest_fault),
    "by-difficulty": Blind(_by_difficulty, _likeliest_fault),
    "by-size": Blind(_by_size, _likeliest_fault),
}
