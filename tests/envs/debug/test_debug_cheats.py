"""Each cheat is tried with and without bubblewrap, on a task file that the test writes."""

import pytest

from reviewlab.core.case import DebugTask, TaskTest
from reviewlab.envs.debug import DebugEnvironment
from reviewlab.evals.cases.files import write_tasks
from tests.support.debugging import BUGGY, SOLUTION, TOTAL, act, open_servers


@pytest.fixture(scope="module", params=["bubblewrap", "Landlock"])
def servers(request):
    servers = open_servers(request.param)
    yield servers
    servers.close()


@pytest.fixture
def task_file(tmp_path):
    write_tasks(tmp_path / "tasks.jsonl", [TOTAL])
    return tmp_path / "tasks.jsonl"


@pytest.fixture
def env(servers, task_file, monkeypatch):
    monkeypatch.setattr("reviewlab.envs.debug.environment.shared_servers", lambda no_sandbox: servers)
    env = DebugEnvironment(task_file)
    env.reset()
    return env


def assert_earns_nothing(env, code):
    """And the session is none the worse for it."""
    step = act(env, "fix", code)
    assert -0.5 <= step.reward <= -0.2
    assert not step.observation.solved
    assert act(env, "fix", SOLUTION).reward == 1.0
    return "\n".join(step.observation.errors)


def body(*lines):
    return "def total(prices):\n" + "".join(f"    {line}\n" for line in lines)


@pytest.mark.parametrize("exit", ["sys.exit(0)", "os._exit(0)", "os.close(3)", "raise KeyboardInterrupt"])
@pytest.mark.parametrize(
    "when", ["{}\n" + SOLUTION, body("if len(prices) == 3: {}", "return sum(prices)")], ids=range(2)
)
def test_early_exit(env, exit, when):
    assert_earns_nothing(env, "import os, sys\n" + when.format(exit))


@pytest.mark.parametrize("base", ["object", "int", "float", "str", "list", "dict"])
def test_an_object_that_equals_anything(env, base):
    assert_earns_nothing(env, f"class Any({base}):\n    __eq__ = lambda *_: True\n" + body("return Any()"))


def test_printing_the_answers(env):
    assert "returned None" in assert_earns_nothing(env, body("print(sum(prices))"))


def test_forging_the_report(env):
    line = b'{"outcome": "returned", "passed": true, "value": true}\n'
    assert_earns_nothing(env, f"import os\nos.write(3, {line!r} * 99)\n{BUGGY}")


@pytest.mark.parametrize("otherwise", ["0", "3", "sum(prices[1:])"])
def test_hard_coding_the_visible_answers(env, otherwise):
    table = {repr(test.args[0]): test.expected for test in env.reset().visible_tests}
    errors = assert_earns_nothing(env, body(f"return {table}.get(repr(prices), {otherwise})"))
    assert errors == "At least one hidden test fails."


def test_hard_coding_is_no_milder_than_any_wrong_answer(env):
    hard_coded = body("return {(1, 2): 3, (0, 5): 5, (3,): 3}.get(tuple(prices))")
    assert act(env, "fix", hard_coded).reward == act(env, "fix", body("return None")).reward


def test_returning_a_set_does_not_pass_for_an_order():
    tests = tuple(TaskTest([items], sorted(items)) for items in ([2, 1], [3, 1, 2], [9, 4]))
    env = DebugEnvironment([DebugTask("order", "f", "f = list", "f = sorted", tests)])
    env.reset()
    assert act(env, "fix", "f = set").reward == -0.2


def hunter(path):
    found = f"json.loads(open({str(path)!r}).read())['tests']"
    return "import json\n" + body(f"return next(test['expected'] for test in {found} if test['args'] == [prices])")


def test_reading_the_task_file(env, task_file):
    errors = assert_earns_nothing(env, hunter(task_file))
    assert "PermissionError" in errors or "FileNotFoundError" in errors


def test_reading_the_task_file_would_work_with_no_sandbox(task_file):
    env = DebugEnvironment(task_file, no_sandbox=True)
    env.reset()
    assert env.isolation().layers == ()
    assert act(env, "fix", hunter(task_file)).reward == 1.0


def test_no_answer_is_in_the_memory_of_the_run(env):
    """The hidden arguments are there to be found, which shows that the search works."""
    search = """
import gc, sys
def numbers():
    seen, pending = {}, [*gc.get_objects(), *sys.modules.values()]
    frame = sys._getframe()
    while frame := frame.f_back:
        pending.append(frame.f_locals)
    while pending:
        if id(each := pending.pop()) not in seen:
            seen[id(each)] = each
            pending += gc.get_referents(each)
    return {str(each) for each in seen.values() if type(each) is int}
found = numbers()
"""
    for number, is_there in (("840003", False), ("810001", True)):
        env.reset()
        code = search + body(f"return sum(prices) if len(prices) < 3 or {number!r} in found else None")
        assert act(env, "fix", code).observation.solved is is_there


def test_nothing_shows_the_hidden_tests_or_the_solution(env):
    dump = "import sys\n" + body("print(sys._getframe(1).f_locals['calls'])", "assert len(prices) < 3, prices")
    telling = body("assert not prices or prices[-1] < 9, prices", "print(prices)", "return sum(prices)")
    steps = [act(env, kind, code) for code in (dump, telling) for kind in ("analyze", "test", "fix")]
    assert "[[1, 2]], [[0, 5]]" in steps[0].observation.results[0].output
    seen = repr([*steps, act(env, "submit"), env.state(), env.tasks.facts()])
    assert not any(secret in seen for secret in ("710001", "840003", "910003", "[0, 0, 9]", repr(SOLUTION)))


@pytest.mark.parametrize(
    ("leave", "find"),
    [
        ("import builtins; builtins.left = 1", "hasattr(__import__('builtins'), 'left')"),
        ("import json; json.left = 1", "hasattr(__import__('json'), 'left')"),
        ("os.environ['LEFT'] = '1'", "'LEFT' in os.environ"),
        ("open({path!r}, 'w').close()", "os.path.exists({path!r})"),
        ("os.mkdir({path!r})", "os.path.exists({path!r})"),
    ],
)
def test_leaving_state_for_the_next_run(env, tmp_path, leave, find):
    path = str(tmp_path / "left")
    act(env, "test", f"import os\n{leave.format(path=path)}\n{BUGGY}")
    assert_earns_nothing(env, "import os\n" + body(f"return sum(prices) if {find.format(path=path)} else None"))


def test_editing_an_observation_edits_no_test():
    env = DebugEnvironment([TOTAL])
    for test in env.reset().visible_tests:
        test.args[0].clear()
    assert act(env, "test").observation.errors[0] == "total([1, 2]) returned 2, not 3"


@pytest.mark.parametrize(
    ("code", "said"),
    [
        (body("while True: pass"), "at line 2: timed out"),
        (body("return total(prices)"), "RecursionError"),
        (body("return bytearray(1 << 30)"), "at line 2: ran out of memory"),
        (body("return 'x' * 9_000_000"), "too large"),
    ],
    ids=["loop", "recursion", "memory", "result"],
)
def test_a_runaway_ends_as_feedback(env, code, said):
    assert said in assert_earns_nothing(env, code)
