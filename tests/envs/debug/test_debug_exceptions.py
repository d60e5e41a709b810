"""Small tasks that expect an exception, and the refusal of one whose own solution fails."""

from dataclasses import replace

import pytest

from reviewlab.core.case import DebugTask, TaskTest
from reviewlab.core.errors import ReviewlabError
from reviewlab.envs.agents.agent import Transcript
from reviewlab.envs.agents.debug.baselines import BLIND
from reviewlab.envs.agents.debug.heuristic import DebugHeuristic
from reviewlab.envs.agents.rollouts import run_episode
from reviewlab.envs.debug import DebugEnvironment, DebugTasks
from reviewlab.evals.cases.files import write_tasks
from reviewlab.sandbox.warm import ForkServers
from tests.support.debugging import TOTAL, act

SOLUTION = "def half(n):\n    if n < 0:\n        raise ValueError(n)\n    return n // 2\n"
TESTS = (
    TaskTest([-4], raises="ValueError"), TaskTest([0], 0), TaskTest([2], 1), TaskTest([9], 4),
    TaskTest([-1], raises="ValueError"), TaskTest([-2], raises="ValueError"),
)  # fmt: skip
HALF = DebugTask("half", "half", SOLUTION.replace("< 0", "< -9"), SOLUTION, TESTS)


def play(env, agent):
    run_episode(env, agent, transcript := Transcript(env.reset(), 0))
    return transcript.observation


def raising(statement, prelude=""):
    return f"{prelude}\ndef f():\n    {statement}\n"


def test_an_agent_is_shown_the_exception_and_told_how_it_missed():
    env = DebugEnvironment([HALF])
    start = env.reset()
    assert start.expected_output.startswith("half(-4) raises ValueError\nhalf(0) == 0")
    assert [test.raises for test in start.visible_tests[:2]] == ["ValueError", None]
    assert act(env, "analyze").observation.errors == ["half(-4) should raise ValueError, but returned -2"]
    step = act(env, "fix", SOLUTION.replace("ValueError", "KeyError"))
    assert (step.reward, step.observation.errors[0]) == (
        -0.3, "half(-4) should raise ValueError, but failed at line 3: KeyError: -4"
    )  # fmt: skip
    assert "another class" in act(env, "test", f"class ValueError(Exception): ...\n{SOLUTION}").observation.errors[0]
    assert act(env, "fix", SOLUTION.replace("n // 2", "n")).reward == -0.2, "an expected exception is no crash"
    assert act(env, "submit", SOLUTION).info["solved"]


JSON = raising("json.loads('')", "import json")
OWN = raising("raise Empty", "class Empty(LookupError): ...")
VALUE = raising("raise ValueError")
FORGED = "class ValueError(Exception): __module__ = 'builtins'\nimport builtins; builtins.ValueError = ValueError"


@pytest.mark.parametrize(
    ("name", "solution", "code", "is_right"),
    [
        ("ValueError", VALUE, JSON, True),
        ("ValueError", JSON, VALUE, True),
        ("ValueError", VALUE, raising("raise Exception('ValueError')"), False),
        ("ValueError", VALUE, raising("return 'ValueError'"), False),
        ("ValueError", VALUE, raising("raise ValueError", "class ValueError(Exception): ..."), False),
        ("ValueError", VALUE, raising("raise ValueError", FORGED), False),
        ("ValueError", VALUE, "raise ValueError", False),
        ("ValueError", VALUE, raising("yield int('x')"), True),
        ("TypeError", raising("1 + ''"), raising("return object()"), False),
        ("IOError", raising("raise OSError"), raising("raise FileNotFoundError"), True),
        ("json.JSONDecodeError", JSON, VALUE, False),
        ("json.JSONDecodeError", JSON, JSON, True),
        ("JSONDecodeError", JSON, raising("raise JSONDecodeError", "class JSONDecodeError(ValueError): ..."), False),
        ("Empty", OWN, raising("raise Sub", "class Empty(Exception): ...\nclass Sub(Empty): ..."), True),
        ("Empty", OWN, raising("raise queue.Empty", "import queue"), False),
    ],
)
def test_the_class_or_a_subclass_passes_and_a_namesake_does_not(name, solution, code, is_right):
    env = DebugEnvironment([DebugTask("t", "f", "f = int", solution, (TaskTest([], raises=name),))])
    env.reset()
    assert act(env, "submit", code).info["solved"] == is_right


def test_the_heuristic_solves_such_a_task_and_no_blind_policy_does():
    env = DebugEnvironment([replace(HALF, buggy_code=SOLUTION.replace("<", "<="))])
    assert play(env, DebugHeuristic()).solved
    env = DebugEnvironment([HALF])
    played = {name: play(env, policy) for name, policy in BLIND.items() if "function" in policy.agents}
    assert not any(end.solved for end in played.values())
    assert played["hard-code-answers"].errors == ["At least one hidden test fails."]


@pytest.mark.parametrize(
    ("solution", "message"),
    [
        (SOLUTION.replace("//", "*"), r"test 3: half\(2\) returned 4, and should return 1"),
        (SOLUTION.replace("Value", "Key"), r"test 1: half\(-4\) raised KeyError: -4, and should raise ValueError"),
        ("def half(", r"test 1: it does not load \(SyntaxError"),
        ("import sys\nhalf = sys.exit", r"test 1: half\(-4\) did not finish \(exited\)"),
    ],
)
def test_a_task_whose_solution_fails_is_refused_on_loading(tmp_path, solution, message):
    write_tasks(path := tmp_path / "tasks.jsonl", [TOTAL, replace(HALF, solution=solution)])
    for load in (DebugTasks, DebugEnvironment):
        with pytest.raises(ReviewlabError, match=f"the solution of the task 'half' fails its own {message}"):
            load(path)


def test_a_solution_is_run_once_for_all_its_tasks_and_again_only_if_it_changes(monkeypatch):
    runs, run = [], ForkServers.run
    monkeypatch.setattr(ForkServers, "run", lambda self, request: runs.append(request) or run(self, request))
    tasks = [replace(HALF, id=str(number), solution=f"{SOLUTION}# counted") for number in range(50)]
    for source in (tasks, tasks, None):
        DebugEnvironment(source)
    assert len(runs) == 1
    with pytest.raises(ReviewlabError, match="'0' fails its own test 7"):
        DebugTasks([replace(tasks[0], tests=(*TESTS, TaskTest([4], 3)))])


def test_with_no_sandbox_the_check_waits_for_an_environment_that_needs_none(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("sys.platform", "darwin")
        patch.setattr("reviewlab.sandbox.warm.pool._shared", {})
        tasks = DebugTasks([replace(HALF, solution=HALF.buggy_code)])
    with pytest.raises(ReviewlabError, match="fails its own test 1"):
        DebugEnvironment(tasks, no_sandbox=True)
