"""Which edits to try first, going by how the program fails and where."""

import ast
import re
import warnings
from collections import Counter
from functools import lru_cache
from heapq import nlargest
from itertools import islice
from typing import NamedTuple

from reviewlab.envs.agents.debug.exception_repairs import mends
from reviewlab.envs.agents.debug.logic_repairs import slips
from reviewlab.envs.agents.debug.source import ParsedProgram, Repair

_MOST_CANDIDATES = 40
_LONGEST_PROGRAM = 20_000
_DOUBT = 0.5

# How likely each kind of edit is to mend a failure. The first pattern that fits the error is used.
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
    """`error` is empty for a wrong answer. `keys` are those that the visible tests use."""

    error: str
    line: int | None
    keys: frozenset[str] = frozenset()


@lru_cache(maxsize=1024)
def candidates(code: str, symptom: Symptom) -> tuple[str, ...]:
    """Whole programs, each one edit away from `code`, the likeliest first."""
    if len(code) > _LONGEST_PROGRAM or not _parses(code):
        return ()
    source = ParsedProgram(code)
    weights = {"wrong handler": 10.0} | next(x for sign, x in _WEIGHTS.items() if re.search(sign, symptom.error))
    spans = [range(each.lineno, (each.end_lineno or 0) + 1) for each in source.functions.values()]
    function = min((span for span in spans if symptom.line in span), key=len, default=range(0))

    def likelihood(edit: Repair) -> float:
        return weights.get(edit.kind, 0) * edit.odds * _nearness(edit, symptom.line, function)

    edits = sorted(
        filter(likelihood, [*slips(source), *mends(source, symptom.error, symptom.keys)]), key=likelihood, reverse=True
    )
    # Each edit that fails is evidence against its kind, so that no one kind uses up the steps.
    tries: Counter[str] = Counter()
    worth = {}
    for edit in edits:
        worth[edit] = likelihood(edit) / (1 + _DOUBT * tries[edit.kind])
        tries[edit.kind] += 1
    programs = dict.fromkeys(map(source.applied, nlargest(3 * _MOST_CANDIDATES, worth, key=worth.__getitem__)))
    return tuple(islice((each for each in programs if each != code and _parses(each)), _MOST_CANDIDATES))


def _nearness(edit: Repair, line: int | None, function: range) -> float:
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
