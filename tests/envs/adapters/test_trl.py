import json
import os
import subprocess
from pathlib import Path

import pytest

from reviewlab.core.errors import ReviewlabError
from reviewlab.envs.adapters.trl import DebugTools, ReviewTools, task_rows
from reviewlab.envs.debug import DebugTasks
from reviewlab.envs.review import ReviewTasks
from tests.support.repository_tasks import write_task_file
from tests.support.tools import TOOLS
from tests.support.trainer import trainer_python

EXAMPLE = Path(__file__).parents[3] / "examples/grpo.py"
EASY, PATH = "easy_auth_001", "routes/admin.py"


def test_each_row_fixes_a_task_of_the_split_and_shows_no_id():
    rows = task_rows("review", "test")
    assert [row["task_id"] for row in rows] == [task.id for task in ReviewTasks.bundled().in_split("test")]
    assert rows[0]["task_id"] not in rows[0]["prompt"][0]["content"] + ReviewTools().reset(**rows[0])


def test_a_row_with_no_task_is_refused():
    with pytest.raises(ReviewlabError, match="task_rows"):
        ReviewTools().reset(prompt="Review something.")


def test_a_right_review_by_the_tools_gets_full_marks():
    tools, (label,) = ReviewTools(), ReviewTasks.bundled()[EASY].case.labels
    assert PATH in tools.reset(EASY)
    assert "\n@@ " in tools.inspect_diff(PATH)
    assert "\n2 " in tools.inspect_file(PATH)
    for path in ReviewTasks.bundled()[EASY].workspace.relevant - {PATH}:
        tools.inspect_file(path)
    assert tools.inspect_diff("absent.py").startswith("Refused: there is no file")
    tools.comment(label.text, PATH, label.start_line, label.category, on_removed_line=label.side == "old")
    tools.decide("reject")
    assert tools.decide("approve") == "The episode is over."
    assert tools.get_reward() == 1


def test_leaving_an_episode_pays_no_more_than_a_wrong_decision():
    rewards = []
    for decisions in ([], ["approve"]):
        tools = ReviewTools()
        tools.reset(EASY)
        tools.inspect_diff(PATH)
        list(map(tools.decide, decisions))
        rewards.append(tools.get_reward())
    assert 0 < rewards[0] <= rewards[1] <= 0.1


def test_a_program_that_is_left_counts_as_submitted():
    tools, (row, *_) = DebugTools(), task_rows("debug")
    task = DebugTasks.bundled()[row["task_id"]].task
    assert task.buggy_code in tools.reset(**row)
    assert tools.get_reward() == -1
    tools.reset(**row)
    tools.fix(task.solution)
    assert tools.get_reward() == 1


def run_with_trl(*arguments, folder):
    env = os.environ | {"HF_HOME": str(TOOLS / "models"), "OMP_NUM_THREADS": "1", "HF_HUB_DISABLE_TELEMETRY": "1"}
    run = subprocess.run([trainer_python(), *arguments], cwd=folder, env=env, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr[-3000:]
    return run.stdout.splitlines()


@pytest.mark.heavy
def test_the_example_takes_two_real_steps(tmp_path):
    steps = list(map(json.loads, run_with_trl(EXAMPLE, folder=tmp_path)[-2:]))
    print(steps)
    assert [step["step"] for step in steps] == [1, 2]
    assert any(step["reward_std"] > 0 and step["grad_norm"] > 0 for step in steps)
    assert (tmp_path / "grpo-output/model.safetensors").is_file()


@pytest.mark.heavy
@pytest.mark.parametrize("debugs", [False, True], ids=["review", "repository"])
def test_the_trainer_calls_the_tools_and_takes_their_reward(tmp_path, debugs):
    script, files = Path(__file__).with_name("scripted_tool_calls.py"), [write_task_file(tmp_path)] if debugs else []
    logged = json.loads(run_with_trl(script, *files, folder=tmp_path)[-1])
    assert (logged["tools/call_frequency"], logged["tools/failure_frequency"]) == (1 + debugs, 0)
    assert logged["reward_std"] > 0
    assert logged["grad_norm"] > 0
