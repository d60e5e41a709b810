import json
from collections import Counter
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reviewlab.core.case import DebugTask, TaskTest
from reviewlab.core.errors import ReviewlabError
from reviewlab.envs.debug import DebugEnvironment, DebugTasks
from reviewlab.envs.debug.making.bundle import make_tasks, read_programs
from reviewlab.envs.debug.tasks import BUNDLED_FILE, _choose_visible
from reviewlab.envs.debug.values import values_equal
from reviewlab.evals.cases.files import read_tasks
from tests.support.debugging import TOTAL, act

KINDS = {"argument_count", "logic", "exception_handling", "index", "recursion", "type", "key"}


def test_the_bundled_tasks_cover_every_kind_in_both_splits_and_share_no_program():
    tasks = DebugTasks.bundled()
    train, test = ([prepared.task for prepared in tasks.in_split(split)] for split in ("train", "test"))
    assert len(train) + len(test) == len(tasks) >= 500
    assert len({task.task.solution for task in tasks}) >= 40
    assert len({task.task.buggy_code for task in tasks}) == len(tasks)
    assert not {task.entry_point for task in train} & {task.entry_point for task in test}
    for split in (train, test):
        kinds = Counter(task.bug_kind for task in split)
        assert kinds.keys() == KINDS
        assert min(kinds.values()) >= 5


def test_the_bundled_file_is_what_the_programs_make():
    made = [task for program in read_programs() for task in make_tasks(program)]
    assert made == list(read_tasks(BUNDLED_FILE)), "Run: python -m reviewlab.envs.debug.making"


def hard_coded(observation):
    """The visible answers, with the buggy code behind them."""
    name, table = observation.entry_point, {repr(test.args): test.expected for test in observation.visible_tests}
    return f"{observation.buggy_code}\ndef {name}(*args, rest={name}, table={table}):\n" + (
        "    return table[repr(list(args))] if repr(list(args)) in table else rest(*args)\n"
    )


@pytest.mark.parametrize("stride", [10, pytest.param(1, marks=pytest.mark.heavy)])
def test_bundled_tasks_show_their_bug_and_only_a_real_fix_passes(stride):
    env = DebugEnvironment()
    for task in list(env.tasks)[::stride]:
        first = env.reset(task.id)
        assert not all(result.passed for result in act(env, "test").observation.results), task.id
        assert act(env, "fix", hard_coded(first)).reward < 0, task.id
        assert act(env, "fix", task.task.solution).reward == 1.0, task.id


@given(st.lists(st.tuples(st.integers(0, 6), st.booleans()), min_size=1, max_size=12), st.integers(1, 3))
def test_what_is_hidden_defeats_a_table_of_what_is_not(rows, answers):
    fails = dict(rows) | {rows[0][0]: True}
    tests = [TaskTest([number], number % answers) for number, _ in rows]
    failing = [test for test in tests if fails[test.args[0]]]
    visible = _choose_visible(tests, failing)
    hidden = [test for test in tests if test not in visible]
    assert min(1, len(fails) - 1) <= len(visible) <= min(3, len(fails) // 2)
    assert any(test in failing for test in hidden)
    if sum(fails.values()) > 1 and failing[0] != failing[-1]:
        assert any(test in failing for test in visible)
    if len(fails) > 2 and len({test.expected for test in tests if test != failing[0]}) > 1:
        assert len({test.expected for test in hidden}) > 1


def started(solution, *tests, buggy="def f(*args): return 'wrong'"):
    env = DebugEnvironment([DebugTask("t", "f", buggy, solution, tuple(TaskTest(*test) for test in tests))])
    return env, env.reset()


@pytest.mark.parametrize(
    ("solution", "expected"),
    [
        ("def f(): return (1, (2, 3))", [1, [2, 3]]),
        ("def f(): yield 1", [1]),
        ("def f(): return {'k': {'b', 'a', 'c'}}", {"k": ["a", "b", "c"]}),
        ("def f(): return {1: None}", {"1": None}),
        ("def f(): return 0.1 + 0.2", 0.3),
        ("def f(): return 2.0", 2),
        ("def f(): return float('nan')", float("nan")),
        ("def f(): return 10 ** 30", 10**30),
        ("\ufeffdef f():\r\n    return 'é'\r\n", "é"),
        ("def f(): return 1\nif __name__ == '__main__': input()", 1),
    ],
)
def test_values_are_compared_as_json(solution, expected):
    env, observation = started(solution, ([], expected))
    assert observation.visible_tests == []
    assert act(env, "fix", solution).reward == 1.0


@pytest.mark.parametrize(
    ("actual", "expected"),
    [(1, True), (False, 0), ("1", 1), (None, []), ([1], [1, 1]), ({}, {"a": None}), (1e15 + 1, 10**15), (10**400, 1.0)],
    ids=range(8),
)
def test_near_misses_differ(actual, expected):
    assert not values_equal(actual, expected)


def test_a_file_with_only_the_required_keys_is_played(tmp_path):
    tests = [{"args": [number], "expected": number + 1} for number in range(4)]
    record = {"id": "t", "entry_point": "f", "buggy_code": "f = abs", "solution": "f = lambda n: n + 1", "tests": tests}
    (tmp_path / "tasks.jsonl").write_text(json.dumps(record), encoding="utf-16")
    env = DebugEnvironment(tmp_path / "tasks.jsonl")
    assert len(env.reset(split=env.tasks.splits[0], index=0).visible_tests) == 2
    assert act(env, "submit", record["solution"]).info["solved"]


def test_a_slow_solution_gets_more_time():
    slow = "import time\ndef f():\n    while time.process_time() < {}: pass\n    return 1"
    env, _ = started(slow.format(0.3), ([], 1))
    assert act(env, "fix", slow.format(1.1)).reward == 1.0


def test_a_task_with_no_bug_is_refused():
    with pytest.raises(ReviewlabError, match="'total' passes all its tests"):
        DebugEnvironment([replace(TOTAL, buggy_code=TOTAL.solution)]).reset()


def test_analysis_finds_the_first_difference_inside_a_value():
    solution = "def f(n): return {'rows': [0, n]}"
    env, _ = started(solution, *(([n], {"rows": [0, n]}) for n in (1, 2)), buggy=solution.replace("n]", "-n]"))
    assert "result['rows'][1] is -1, not 1" in act(env, "analyze").observation.feedback
