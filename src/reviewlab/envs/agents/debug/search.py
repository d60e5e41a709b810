"""Repair by search: test small edits, the likeliest first, and spend attempts only on those that pass."""

import re

from reviewlab.envs.agents.agent import Action, Transcript
from reviewlab.envs.agents.debug.ranking import Symptom, candidates
from reviewlab.envs.agents.macros import Situation, situation
from reviewlab.envs.debug import DebugObservation

_KEY = re.compile(r"'(\w+)': ")
_SUBMIT: Action = {"action_type": "submit"}


def debug_macros(transcript: Transcript) -> Situation:
    now: DebugObservation = transcript.observation
    analyze = None if transcript.taken("analyze") else {"action_type": "analyze"}
    analysis = "not analysed" if analyze else "analysed"
    if now.solved:
        return situation(("solved", analysis), analyze=analyze, submit=_SUBMIT)
    if _is_promising(transcript):
        fix = {"action_type": "fix", "code": now.current_code}
        return situation(("passes visible tests", analysis), analyze=analyze, fix=fix, submit=_SUBMIT)
    tried = {action.get("code") for kind in ("test", "fix") for action in transcript.taken(kind)}
    edits = candidates(now.buggy_code, _symptom(transcript))
    if (code := next((code for code in edits if code not in tried), None)) is None:
        return situation(("no edit left", analysis), analyze=analyze, submit=_SUBMIT)
    # The last step submits whatever it is given, so even that one can try an edit.
    test, guess = ({"action_type": kind, "code": code} for kind in ("test", "fix"))
    return situation(("failing", analysis), analyze=analyze, test_edits=test, fix_untested=guess, submit=_SUBMIT)


class DebugHeuristic:
    def act(self, transcript: Transcript) -> Action:
        options = debug_macros(transcript).options
        return next(options[macro] for macro in ("analyze", "fix", "test_edits", "submit") if macro in options)


def _is_promising(transcript: Transcript) -> bool:
    """Whether the current code is an edit that passed the visible tests, and has not failed the hidden ones."""
    code = transcript.observation.current_code
    runs = [x for x in transcript.turns if x.step.observation.current_code == code and not x.step.info["invalid"]]
    if not runs or code == transcript.start.buggy_code or any(x.action["action_type"] == "fix" for x in runs):
        return False
    return not runs[-1].step.observation.errors


def _symptom(transcript: Transcript) -> Symptom:
    """How the untouched program fails. An exception says more than a wrong answer."""
    runs = (turn.step.observation for turn in transcript.turns)
    results = [each for run in runs if run.current_code == run.buggy_code for each in run.results]
    keys = frozenset(_KEY.findall(transcript.start.expected_output))
    return next((Symptom(each.error, each.line, keys) for each in results if each.error), Symptom("", None))
