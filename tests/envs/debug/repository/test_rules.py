"""Rewards, what stays hidden, and the life of a workspace."""

import gc
import tempfile
from dataclasses import replace

import pytest

from reviewlab.core.errors import ReviewlabError
from reviewlab.envs.debug import DebugEnvironment, DebugTasks
from reviewlab.envs.debug.repository.episode import MAX_STEPS
from reviewlab.envs.environment import UngradedError
from reviewlab.evals.tasks import project, snapshots
from tests.support.debugging import TOTAL
from tests.support.repository_tasks import FIX, HIDDEN, PASSING, PATH, RIGHT, SPECIAL_CASE, VISIBLE, WRONG

RUN = {"action_type": "run", "command": "true"}


def test_only_a_submission_is_paid_and_a_failed_fix_costs(env):
    def step(action_type, **fields):
        return env.step({"action_type": action_type, **fields})

    analysis = step("analyze")
    assert analysis.reward == 0
    assert ">       assert total([1, 2]) == 3" in analysis.observation.output
    broken = step("fix", path=PATH, code=f"def total(prices, discount=0): return {RIGHT} - discount\ncount = sum\n")
    results = {result.test: result.passed for result in broken.observation.test_results}
    assert (broken.reward, results, broken.observation.hidden_test_fails) == (
        -0.2,
        {PASSING: False, VISIBLE: True},
        False,
    )
    fixed = step("fix", path=PATH, old_text="count = sum", new_text="count = len")
    assert (fixed.reward, fixed.done, fixed.observation.solved, fixed.observation.attempts_left) == (0, False, True, 3)
    last = step("submit")
    assert (last.reward, last.done, last.info["score"], last.info["solved"]) == (1, True, 0.8, True)


@pytest.mark.heavy
def test_an_edit_after_a_passing_fix_is_graded_again(act, env):
    assert act("fix", **FIX).solved
    assert not act("edit", path=PATH, old_text=RIGHT, new_text=WRONG).solved
    seen, reward, done, _ = env.step({"action_type": "submit"})
    assert (reward, done, seen.errors) == (0, True, [f"{VISIBLE} failed."])


@pytest.mark.heavy
def test_attempts_run_out_and_the_last_step_submits(act, env):
    *_, fifth = (act("fix") for _ in range(5))
    assert "fix" not in fifth.available_actions
    assert "no attempt is left" in act("fix", **FIX).error
    act("edit", **FIX)
    *_, last = (env.step({}) for _ in range(MAX_STEPS - 7))
    assert (last.reward, last.info["truncated"], last.info["score"]) == (1, True, 0)


def test_nothing_tells_of_a_hidden_test_but_that_one_fails(act, env, task):
    seen = [env.reset(), env.tasks.facts()]
    assert PATH not in seen[0].model_dump_json(exclude={"output"})
    seen += [act("search", text="assert"), act("run", command="grep -r assert tests"), act("fix", **SPECIAL_CASE)]
    assert (seen[-1].errors, seen[-1].hidden_test_fails) == (["At least one hidden test fails."], True)
    # While it is graded, this code can read the hidden test.
    seen.append(act("fix", path=PATH, code="raise ValueError(open('tests/test_cart.py').read().replace('\\n', ' '))"))
    assert "def test_count" in seen[-1].output
    seen += [env.step({"action_type": "submit"}), env.state()]
    for secret in (HIDDEN.rpartition(":")[2], "710001", RIGHT, task.bug_kind, task.commit, task.clone):
        assert secret not in repr(seen)


@pytest.mark.heavy
def test_a_task_that_cannot_be_graded_has_no_score_and_gives_nothing_away(task):
    env = DebugEnvironment([replace(task, solution=task.solution.replace(RIGHT, "3"))])
    env.reset()
    with pytest.raises(UngradedError) as raised:
        env.step({"action_type": "submit", **SPECIAL_CASE})
    assert HIDDEN in str(raised.value.__cause__)
    assert HIDDEN not in str(raised.value)
    assert not env.state().done


@pytest.mark.heavy
def test_an_agent_is_told_that_its_edits_to_tests_do_not_count(act):
    seen = act("fix", path="tests/test_cart.py", old_text="== 3", new_text="== 2")
    assert "not graded: tests/test_cart.py" in seen.feedback
    assert (seen.solved, seen.hidden_test_fails) == (False, True)


def test_a_file_may_mix_the_kinds_and_each_keeps_its_actions(task):
    env = DebugEnvironment([task, TOTAL])
    assert {(each.kind, each.label) for each in env.tasks.facts()} == {("repository", "shop"), ("function", "total")}
    assert env.reset(TOTAL.id).available_actions == ["analyze", "fix", "test", "submit"]
    assert "run is for repository tasks" in env.step(RUN).observation.error
    assert "path is for repository tasks" in env.step({"action_type": "test", "path": PATH}).observation.error
    assert env.workspace is None
    assert (env.reset(task.id).kind, env.state().kind) == ("repository", "repository")


@pytest.mark.heavy
def test_tasks_from_another_machine_take_a_clone_and_a_command(task):
    foreign = replace(task, clone="/elsewhere/shop", test_command="/elsewhere/python -m pytest")
    with pytest.raises(ReviewlabError, match="--repo"):
        DebugTasks([foreign])
    env = DebugEnvironment(DebugTasks([foreign], repo=task.clone, test_command=task.test_command))
    assert env.reset().test_command == task.test_command
    assert env.step({"action_type": "submit", **FIX}).reward == 1


@pytest.mark.parametrize("way_out", ["reset", "submit", "close", "collect"])
def test_every_way_out_deletes_the_workspace(task, way_out):
    env = DebugEnvironment([task])
    env.reset()
    root = env.workspace.root
    assert (root / PATH).is_file()
    if way_out == "collect":
        del env
        gc.collect()
    elif way_out == "submit":
        env.step({"action_type": "submit"})
    else:
        getattr(env, way_out)()
    assert not root.parent.exists()


def test_the_files_can_be_read_after_the_end(act, env):
    act("submit", path="notes.md", code="Gave up.\n")
    assert env.workspace.read("notes.md") == "Gave up.\n"


@pytest.mark.heavy
def test_disk_use_stays_flat_over_a_thousand_episodes(task, tmp_path, monkeypatch, home):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    env, sizes = DebugEnvironment([task]), []
    for number in range(1000):
        env.reset()
        assert env.step({"action_type": "run", "command": "head -c 100000 /dev/zero >left.bin"})[0].exit_code == 0
        if number % 100 == 0:
            assert env.step({"action_type": "submit", **FIX}).reward == 1
        elif number % 3 == 0:
            env.step({"action_type": "submit"})
        elif number % 3 == 1:
            env.close()
        if number % 100 == 0 or number == 999:
            sizes.append(sum(path.lstat().st_size + 1 for folder in (tmp_path, home) for path in folder.rglob("*")))
    assert max(sizes) == sizes[0]


def test_the_first_reset_starts_no_process(task, monkeypatch):
    for cached in (snapshots.read_commit, project._open_sandbox):
        cached.cache_clear()
    env = DebugEnvironment([replace(task, id="never-opened")])
    monkeypatch.setattr("subprocess.Popen", None)
    assert "shop/cart.py" in env.reset().output
