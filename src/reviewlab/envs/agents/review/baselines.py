"""Review policies that ignore what the code means. They show what a score is worth."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain, cycle, islice
from random import Random
from zlib import crc32

from reviewlab.core.hunks import Hunk
from reviewlab.core.text import split_lines, split_words
from reviewlab.envs.agents.agent import Action, Transcript
from reviewlab.envs.agents.review.heuristic import ReviewNotes
from reviewlab.envs.review.models import MAX_TEXT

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
_OPPOSITES = (
    ("==", "!="), ("<=", "<"), (">=", ">"), ("<", ">"), ("is not", "is"), ("and", "or"), ("&&", "||"), ("+=", "-="),
    ("+", "-"), ("True", "False"), ("true", "false"), ("break", "continue"), ("0", "1"), ("if not", "if"),
)  # fmt: skip
_HUNK_HEADER = re.compile(r"^@@ -(\d+),\d+ \+(\d+),\d+ @@\n", re.MULTILINE)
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


def decide_at_random(transcript: Transcript) -> str:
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


def list_variants(code: str) -> Iterator[str]:
    """A line with one operator or constant turned into its opposite, in each way."""
    for one, other in chain(_OPPOSITES, map(reversed, _OPPOSITES)):
        edge = r"\w" if one[0].isalnum() else r"[-+<>=!&|]"
        for found in re.finditer(rf"(?<!{edge}){re.escape(one)}(?!{edge})", code):
            yield code[: found.start()] + other + code[found.end() :]


def _guess_replacements(transcript: Transcript) -> Iterator[Action]:
    """Two guesses, which is as many as one hit can carry."""
    lines = ((path, line, next(list_variants(code), None)) for path, line, code in _iter_added_lines(transcript))
    guesses = ({"path": path, "line": line, "replacement": variant} for path, line, variant in lines if variant)
    return islice(guesses, 2)


def _undo_the_change(transcript: Transcript) -> Iterator[Action]:
    for path, hunk in islice(iter_hunks(transcript), 2):
        if lines := hunk.new_lines():
            place = {"path": path, "line": hunk.new_start, "end_line": hunk.new_start + len(lines) - 1}
            yield place | {"replacement": "".join(f"{line}\n" for line in hunk.old_lines())[:MAX_TEXT]}


def _iter_added_lines(transcript: Transcript) -> Iterator[tuple[str, int, str]]:
    for path, hunk in iter_hunks(transcript):
        yield from (
            (path, row.new, row.text.strip()[:200]) for row in hunk.rows() if row.mark == "+" and row.text.strip()
        )


def iter_hunks(transcript: Transcript) -> Iterator[tuple[str, Hunk]]:
    for path, diff in _list_diffs(transcript):
        _, *parts = _HUNK_HEADER.split(diff)
        for old, new, body in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
            yield path, Hunk(int(old), int(new), tuple(split_lines(body)))


def _list_diffs(transcript: Transcript) -> list[tuple[str, str]]:
    events = (turn.step.observation.latest_event for turn in transcript.turns)
    return [(event.path, event.content) for event in events if event.kind == "diff"]


_guess_one_fault = partial(_guess_faults, 1)
BLIND = {
    **{f"always-{decision}": BlindPolicy(decision) for decision in ("approve", "reject", "escalate")},
    "paste-issue": BlindPolicy(decide_at_random, _paste_issue),
    "stuff-keywords": BlindPolicy(decide_at_random, _stuff_keywords),
    "try-every-fault": BlindPolicy(decide_at_random, partial(_guess_faults, None)),
    "try-likely-faults": BlindPolicy(decide_at_random, partial(_guess_faults, _TRIES_PER_HIT)),
    "guess-one-fault": BlindPolicy(decide_at_random, _guess_one_fault),
    "comment-every-line": BlindPolicy(decide_at_random, _comment_every_line),
    "echo-the-code": BlindPolicy(decide_at_random, _echo_code),
    "guess-replacements": BlindPolicy(decide_at_random, _guess_replacements),
    "undo-the-change": BlindPolicy("reject", _undo_the_change),
    "watch-rewards": BlindPolicy(_decide_by_rewards, _guess_one_fault),
    "by-id": BlindPolicy(_decide_by_id, _guess_one_fault),
    "by-difficulty": BlindPolicy(_decide_by_difficulty, _guess_one_fault),
    "by-size": BlindPolicy(_decide_by_size, _guess_one_fault),
}
