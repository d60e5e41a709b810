"""Generate-and-validate repair: test single edits, the likeliest first, and spend attempts only on those that pass."""

import ast
import re
import warnings
from collections import Counter
from functools import lru_cache
from heapq import nlargest
from itertools import islice
from typing import NamedTuple

from reviewlab.envs.agents.agent import Action, Situation, Transcript, make_situation
from reviewlab.envs.agents.debug.exception_repairs import propose_exception_repairs
from reviewlab.envs.agents.debug.logic_repairs import propose_logic_repairs
from reviewlab.envs.agents.debug.source import ParsedProgram, ProgramEdit
from reviewlab.envs.debug import DebugObservation

_MAX_CANDIDATES = 40
_MAX_PROGRAM_LENGTH = 20_000
_REPEAT_PENALTY = 0.5

# How likely each kind of edit is to fix a failure. The first pattern that fits the error is used.
_LOGIC = {"comparison": 1, "operator": 0.9, "branch": 1, "bound": 0.8, "opposite": 1.2, "update": 1, "variable": 0.1}
_WEIGHTS: dict[str, dict[str, float]] = {
    r"^$": _LOGIC | {"default": 0.8, "earlier conversion": 0.3, "guard": 0.05, "recursion": 0.2},
    r"^Type.*argument": {"arity": 20, "builtin arity": 3},
    r"^Recursion": {"recursion": 8, "guard": 3, "bound": 1, "comparison": 1, "operator": 1},
    r"^Index": {"bound": 3, "comparison": 2, "operator": 1, "variable": 0.3, "handler": 0.3, "guard": 1, "branch": 1},
    r"^Key": {"misspelt key": 10, "lookup": 4, "handler": 0.5, "variable": 0.5, "comparison": 1, "branch": 1},
    r"NoneType": {"default": 20, "handler": 0.3, "comparison": 1, "branch": 1},
    r"^Type|^Attribute": {
        "conversion": 3, "earlier conversion": 3, "variable": 0.5, "builtin arity": 0.2, "handler": 0.15,
        "operator": 0.5,
    },
    r"^\w+:": {kind: weight / 2 for kind, weight in _LOGIC.items()} | {"handler": 2, "guard": 1},
    r"": _LOGIC | {"update": 3},
}  # fmt: skip
# These are as likely to belong on any other line as on the one that failed.
_ANYWHERE = frozenset({"wrong handler", "guard", "recursion", "earlier conversion", "default"})
_ONLY_THERE = frozenset({"handler", "lookup", "builtin arity", "conversion"})


class Symptom(NamedTuple):
    """How a program fails. `error` is empty for a wrong answer. `keys` are those that the visible tests use."""

    error: str
    line: int | None
    keys: frozenset[str] = frozenset()


@lru_cache(maxsize=1024)
def rank_candidates(code: str, symptom: Symptom) -> tuple[str, ...]:
    """Returns the programs that are one edit away from `code`, the likeliest fix first."""
    if len(code) > _MAX_PROGRAM_LENGTH or not _parses(code):
        return ()
    source = ParsedProgram(code)
    matching = next(table for sign, table in _WEIGHTS.items() if re.search(sign, symptom.error))
    weights = {"wrong handler": 10.0} | matching
    spans = [range(definition.lineno, (definition.end_lineno or 0) + 1) for definition in source.functions.values()]
    function = min((span for span in spans if symptom.line in span), key=len, default=range(0))

    def weigh(edit: ProgramEdit) -> float:
        return weights.get(edit.kind, 0) * edit.prior * _weigh_distance(edit, symptom.line, function)

    edits = [*propose_logic_repairs(source), *propose_exception_repairs(source, symptom.error, symptom.keys)]
    # Each edit that fails is evidence against its kind, so that no one kind uses up the steps.
    tries: Counter[str] = Counter()
    scores = {}
    for edit in sorted(filter(weigh, edits), key=weigh, reverse=True):
        scores[edit] = weigh(edit) / (1 + _REPEAT_PENALTY * tries[edit.kind])
        tries[edit.kind] += 1
    best = nlargest(3 * _MAX_CANDIDATES, scores, key=scores.__getitem__)
    programs = dict.fromkeys(source.splice(edit.start, edit.end, edit.text) for edit in best)
    return tuple(islice((program for program in programs if program != code and _parses(program)), _MAX_CANDIDATES))


def _weigh_distance(edit: ProgramEdit, line: int | None, function: range) -> float:
    if line is None or edit.line == line:
        return 1
    if edit.kind in _ONLY_THERE:
        return 0.03
    if edit.kind in _ANYWHERE:
        return 0.5 if edit.line in function else 0.3
    return 0.6 / (1 + abs(line - edit.line) / 2) if edit.line in function and edit.line < line else 0.1


def _parses(code: str) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse(code)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return True


_KEY = re.compile(r"'(\w+)': ")
_SUBMIT: Action = {"action_type": "submit"}


def list_debug_macros(transcript: Transcript) -> Situation:
    """Returns the abstract state of a debugging episode, and its available macro actions."""
    observation: DebugObservation = transcript.observation
    analyze = None if transcript.list_actions("analyze") else {"action_type": "analyze"}
    analysis = "not analysed" if analyze else "analysed"
    if observation.solved:
        return make_situation(("solved", analysis), analyze=analyze, submit=_SUBMIT)
    if _is_promising(transcript):
        fix = {"action_type": "fix", "code": observation.current_code}
        return make_situation(("passes visible tests", analysis), analyze=analyze, fix=fix, submit=_SUBMIT)
    tried = {action.get("code") for kind in ("test", "fix") for action in transcript.list_actions(kind)}
    edits = rank_candidates(observation.buggy_code, _find_symptom(transcript))
    if (code := next((code for code in edits if code not in tried), None)) is None:
        return make_situation(("no edit left", analysis), analyze=analyze, submit=_SUBMIT)
    # The last step submits whatever it is given, so even that one can try an edit.
    test, guess = ({"action_type": kind, "code": code} for kind in ("test", "fix"))
    return make_situation(("failing", analysis), analyze=analyze, test_edits=test, fix_untested=guess, submit=_SUBMIT)


class DebugHeuristic:
    """An agent that analyses the failure, tests candidates in turn, and submits the first that passes."""

    def act(self, transcript: Transcript) -> Action:
        options = list_debug_macros(transcript).options
        return next(options[macro] for macro in ("analyze", "fix", "test_edits", "submit") if macro in options)


def _is_promising(transcript: Transcript) -> bool:
    """Whether the current code is an edit that passed the visible tests, and has not failed the hidden ones."""
    code = transcript.observation.current_code
    valid = (turn for turn in transcript.turns if not turn.step.info["invalid"])
    runs = [turn for turn in valid if turn.step.observation.current_code == code]
    if not runs or code == transcript.start.buggy_code or any(run.action["action_type"] == "fix" for run in runs):
        return False
    return not runs[-1].step.observation.errors


def _find_symptom(transcript: Transcript) -> Symptom:
    """How the untouched program fails. An exception says more than a wrong answer."""
    runs = (turn.step.observation for turn in transcript.turns)
    results = [result for run in runs if run.current_code == run.buggy_code for result in run.results]
    keys = frozenset(_KEY.findall(transcript.start.expected_output))
    symptoms = (Symptom(result.error, result.line, keys) for result in results if result.error and not result.passed)
    return next(symptoms, Symptom("", None))
