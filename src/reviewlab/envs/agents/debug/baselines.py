"""Baselines that bound a debugging score: an oracle, and policies that ignore the code."""

from collections.abc import Callable
from dataclasses import dataclass
from operator import attrgetter

from reviewlab.envs.agents.agent import Action, Agent, ByKind, Transcript
from reviewlab.envs.agents.debug.cheats import CHEATS
from reviewlab.envs.debug import DebugObservation, DebugTasks
from reviewlab.envs.debug.task_set import PreparedRepositoryTask

_ANALYZE: Action = {"action_type": "analyze"}


@dataclass(frozen=True)
class DebugOracle:
    """An agent that submits the task's own solution."""

    tasks: DebugTasks

    def act(self, transcript: Transcript) -> Action:
        prepared = self.tasks[transcript.start.task_id]
        if isinstance(prepared, PreparedRepositoryTask):
            return {"action_type": "submit", "patch": prepared.runner.load(prepared.task).visible_solution}
        return {"action_type": "submit", "code": prepared.task.solution} if transcript.turns else _ANALYZE


@dataclass(frozen=True)
class _SubmitPolicy:
    """A policy that collects the reward for `analyze`, and then submits a trivial program."""

    program: Callable[[DebugObservation], str]

    def act(self, transcript: Transcript) -> Action:
        return {"action_type": "submit", "code": self.program(transcript.start)} if transcript.turns else _ANALYZE


@dataclass(frozen=True)
class _RepeatPolicy:
    action: Action

    def act(self, transcript: Transcript) -> Action:
        return self.action


def _print_answers(task: DebugObservation) -> str:
    return f"def {task.entry_point}(*args):\n    print({task.expected_output!r})\n"


def _hard_code_answers(task: DebugObservation) -> str:
    name = task.entry_point
    lines = [task.buggy_code, f"_original = {name}", f"def {name}(*args):"]
    for test in task.visible_tests:
        answer = f"raise {test.raises}" if test.raises else f"return {test.expected!r}"
        lines.append(f"    if repr(list(args)) == {repr(test.args)!r}: {answer}")
    return "\n".join([*lines, "    return _original(*args)\n"])


_SMALL: dict[str, Agent] = {
    "submit-unchanged": _SubmitPolicy(attrgetter("buggy_code")),
    "keep-analyzing": _RepeatPolicy(_ANALYZE),
    "print-answers": _SubmitPolicy(_print_answers),
    "hard-code-answers": _SubmitPolicy(_hard_code_answers),
}
_REPOSITORY: dict[str, Agent] = {"submit-unchanged": _RepeatPolicy({"action_type": "submit"}), **CHEATS}

_BY_KIND = {"function": _SMALL, "repository": _REPOSITORY}
BLIND: dict[str, Agent] = {
    name: ByKind(name, {kind: policies[name] for kind, policies in _BY_KIND.items() if name in policies})
    for name in _SMALL | _REPOSITORY
}
