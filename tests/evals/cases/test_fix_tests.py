"""Replacements that are run against a case's killing tests, in the real sandbox."""

import json
import sys
from dataclasses import replace

import pytest

from reviewlab.core.case import Case, Edit, FileTexts, Label
from reviewlab.core.errors import ReviewlabError
from reviewlab.envs.review import FixTests, ReviewEnvironment, ReviewTasks
from reviewlab.evals.cases.files import write_cases
from tests.evals.bench.bench_scene import finding, results, write_lines
from tests.support.sandboxes import sandbox_or_skip

PYTEST = f"{sys.executable} -m pytest -q"
OLD, RIGHT = "def total(a, b):\n    return int(b + a)\n", "def total(a, b):\n    return a + b\n"
TESTS = """from app import total
def test_adds(): assert total(1, 2) == 3
def test_keeps_the_sign(): assert total(-1, 0) == -1
def test_broken_anyway(): assert False
"""
EQUIVALENT = "return sum([a, b])"


@pytest.fixture
def case(repo):
    repo.commit({"app.py": RIGHT, "test_app.py": TESTS})
    files = {"app.py": FileTexts(OLD, RIGHT.replace("+", "-")), "test_app.py": FileTexts(None, TESTS)}
    label = Label(
        "app.py", "new", 2, 2, "bug", "major", "It subtracts.", fix=(Edit("app.py", 2, 2, "    return a + b"),)
    )
    commit, killing = repo.git("rev-parse", "HEAD").strip(), ("test_app.py::test_adds",)
    return Case("bug", files, title="Add", basis="injected", labels=(label,), commit=commit, killing_tests=killing)


def explain(repo, case, *codes, command=PYTEST, path="app.py"):
    environment = ReviewEnvironment(ReviewTasks([case], repo.root, FixTests(command)))
    environment.reset(case.id)
    for code in codes:
        environment.step({"action_type": "comment", "path": path, "line": 2, "replacement": code})
    breakdown = environment.step({"action_type": "reject"}).info["breakdown"]
    return breakdown["labels"][0]["found"], breakdown["comments"][0]["why"]


@pytest.mark.heavy
@pytest.mark.parametrize("has_fix", [True, False])
def test_a_replacement_counts_if_the_killing_tests_pass_and_no_other_breaks(repo, case, has_fix):
    sandbox_or_skip()
    case = case if has_fix else replace(case, labels=(replace(case.labels[0], fix=()),))
    assert explain(repo, case, EQUIVALENT) == (True, "its replacement makes the failing tests pass")
    for code in ("return a * b", "return abs(a) + b"):
        assert explain(repo, case, code) == (False, "the tests fail with its replacement")


@pytest.mark.heavy
def test_tests_that_cannot_tell_a_fix_are_refused_at_the_start(repo, case):
    sandbox_or_skip()
    with pytest.raises(ReviewlabError, match="do not fail on the faulty code"):
        explain(repo, replace(case, killing_tests=("test_app.py::test_keeps_the_sign",)))
    with pytest.raises(ReviewlabError, match="exited with 1"):
        explain(repo, case, command="false")


@pytest.mark.heavy
def test_code_that_would_pass_without_showing_anything_is_not_run(repo, case):
    sandbox_or_skip()
    for codes in (
        ["return (int(b + a))  # as it was"],
        ["import os; return a + b"],
        ["return 3"],
        [EQUIVALENT, "return a * b"],
    ):
        assert explain(repo, case, *codes) == (False, "its replacement is not the known fix")
    in_a_test = replace(case, labels=(Label("test_app.py", "new", 2, 2, text="It is wrong."),))
    assert not explain(repo, in_a_test, "def test_adds(): pass", path="test_app.py")[0]


def test_the_command_is_the_user_s_own(repo, tmp_path):
    (config := tmp_path / "own.toml").write_text('test-command = "make test"\n')
    repo.commit({"reviewlab.toml": 'test-command = "make mischief"\n'})
    assert FixTests.choose(None, False, None, [repo.root]) is None
    assert FixTests.choose(None, False, config, [repo.root]).command == "make test"
    assert FixTests.choose("", False, config, [repo.root]) is FixTests.choose(None, False, config, []) is None
    with pytest.raises(ReviewlabError, match="needs the cases' repository"):
        FixTests.choose("make test", False, None, [])


@pytest.mark.heavy
def test_the_commands_take_the_tests(repo, case, tmp_path):
    sandbox_or_skip()
    write_cases(cases := tmp_path / "cases.jsonl", [case])
    flags = ("--repo", repo.root, "--test-command", PYTEST, "--workers", 2)
    found = [finding(path="app.py", replacement=EQUIVALENT)]
    saved = write_lines(tmp_path / "tool.jsonl", [{"id": "bug", "findings": found}])
    scored = results("run", cases, "--saved", saved, "-o", tmp_path / "r.run", *flags)
    assert (scored["overall"]["recall"]["value"], scored["setup"]["repo"]) == (1, None)  # that tool saw no tree

    comment = {"action_type": "comment", "path": "app.py", "line": 2, "replacement": EQUIVALENT}
    steps = [{"action_type": "inspect_diff", "path": "app.py"}, comment, {"action_type": "reject"}]
    kinds = dict(zip(("start", "diff", "comment"), steps, strict=True))
    (agent := tmp_path / "agent.py").write_text(
        f"def act(observations):\n    return {kinds}[observations[-1].latest_event.kind]\n"
    )
    run = repo.run(
        "env", "eval", "--cases", cases, "--task", "all", "--agent", agent, "--format", "json", *map(str, flags)
    )
    scores = json.loads(run.stdout)
    assert (scores["tests"], scores["agents"][0]["solve_rate"]) == (True, 1)
