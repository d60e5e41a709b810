"""Agents and `reviewlab env` on repository tasks."""

import json
import re
from dataclasses import replace

import jsonschema
import pytest

from reviewlab.cli.env import group
from reviewlab.core.errors import ReviewlabError
from reviewlab.envs.agents.agent import Transcript
from reviewlab.envs.agents.registry import make_agent
from reviewlab.envs.agents.rollouts import run_episode
from reviewlab.evals.cases.files import write_tasks
from reviewlab.llm.tokens import estimate_tokens
from tests.runtime.workers.ray_cluster import ray_namespace, two_nodes  # noqa: F401
from tests.support.debugging import TOTAL
from tests.support.model_server import ModelServer
from tests.support.repo import run_reviewlab
from tests.support.repository_tasks import FIX, PATH, RIGHT, VISIBLE, WRONG

MODEL = "openai:scripted"


@pytest.fixture
def command(task, tmp_path):
    write_tasks(tmp_path / "tasks.jsonl", [task])
    write_tasks(tmp_path / "mixed.jsonl", [task, replace(TOTAL, split="test")])
    return lambda line, **options: run_reviewlab(*line.split(), cwd=tmp_path, **options)


def test_a_model_plays_from_the_failure_to_a_prediction(command, task, tmp_path):
    script = [
        {"thought": "First, the failure.", "action_type": "analyze", "path": None},
        {"action_type": "search", "text": "def total"},
        {"action_type": "view", "path": PATH},
        {"action_type": "edit", **FIX},
        {"action_type": "run", "command": "python -c 'from shop.cart import total; print(total([40, 2]))'"},
        {"action_type": "submit"},
    ]
    with ModelServer(script) as server:
        line = f"env play --debug-tasks tasks.jsonl --agent {MODEL} --trajectories steps.jsonl --predictions out.jsonl"
        run = command(line, env=server.environment)
    assert (run.returncode, run.stderr) == (0, "")
    for shown in (task.description, f"edit          Edited {PATH}.", f"+    return {RIGHT}", "Score 1.000, solved"):
        assert shown in run.stdout

    first, last = server.calls[0], server.calls[-1]
    assert all(text in first.prompt for text in (task.description, VISIBLE, "|README.md"))
    for text in (
        "First, the failure.",
        "E       assert 2 == 3",
        f"\n5|    return {WRONG}",
        "\n|42\n",
        f"|+    return {RIGHT}",
    ):
        assert text in last.prompt
    assert task.id not in last.prompt
    unused = dict.fromkeys(first.schema["required"])
    jsonschema.validate(unused | {"thought": "", "action_type": "test", "tests": [VISIBLE]}, first.schema)
    assert first.schema["properties"]["tests"]["anyOf"][0]["items"] == {"type": "string"}

    trajectory, prediction = (json.loads((tmp_path / name).read_text()) for name in ("steps.jsonl", "out.jsonl"))
    assert trajectory["steps"][0]["action"]["metadata"] == {"thought": "First, the failure."}
    assert prediction == {"instance_id": task.id, "model_name_or_path": MODEL, "model_patch": trajectory["patch"]}
    assert f"+    return {RIGHT}" in trajectory["patch"]


def test_a_models_context_stays_bounded_and_keeps_its_notes(env, monkeypatch):
    looks = [{"thought": f"Note {n}.", "action_type": "view", "path": "shop/wide.txt", "line": n} for n in range(1, 25)]
    with ModelServer([*looks, {"action_type": "submit"}]) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.environment["OPENAI_BASE_URL"])
        run_episode(env, make_agent(MODEL, "debug"), transcript := Transcript(env.reset()))
    assert sum(estimate_tokens(turn.step.observation.output) for turn in transcript.turns) > 60_000
    assert max(estimate_tokens(call.prompt) for call in server.calls) < 33_000
    assert "Note 1." in server.calls[-1].prompt
    assert "\n1|x" not in server.calls[-1].prompt
    assert "\n24|x" in server.calls[-1].prompt


@pytest.mark.heavy
def test_each_agent_plays_the_tasks_of_its_kind(command, task):
    run = command(
        "env eval --debug-tasks mixed.jsonl --agent oracle,heuristic,submit-unchanged --workers 2 --format json"
    )
    played = {
        agent["agent"]: {each["task_id"]: each["mean_reward"] for each in agent["tasks"]}
        for agent in json.loads(run.stdout)["agents"]
    }
    assert played["oracle"] == {task.id: 1, TOTAL.id: 1.1}
    assert played["submit-unchanged"] == {task.id: 0, TOTAL.id: -0.9}
    assert list(played["heuristic"]) == [TOTAL.id]


def test_blind_leaves_out_the_policies_for_the_other_kind(command):
    table = command(f"env eval --debug-tasks mixed.jsonl --task {TOTAL.id} --agent blind --workers 1 --format json")
    names = [agent["agent"] for agent in json.loads(table.stdout)["agents"]]
    assert names == ["submit-unchanged", "keep-analyzing", "print-answers", "hard-code-answers"]


@pytest.mark.heavy
def test_no_blind_policy_earns_anything(command):
    run = command("env eval --debug-tasks tasks.jsonl --agent blind --format json")
    rewards = {agent["agent"]: agent["mean_reward"] for agent in json.loads(run.stdout)["agents"]}
    assert max(rewards.values()) == 0
    assert "print-answers" not in rewards


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("env play --debug-tasks tasks.jsonl", "Give --agent with a model"),
        ("env play --debug-tasks tasks.jsonl --agent heuristic", "heuristic plays no repository task"),
        ("env train --debug-tasks tasks.jsonl", "q-learning plays no repository task"),
        (
            "env eval --debug-tasks tasks.jsonl --agent oracle --episodes 2 --predictions out.jsonl",
            "one patch for each",
        ),
        ("env eval --debug-tasks tasks.jsonl --agent oracle --predictions mixed.jsonl", "would be replaced"),
        ("env eval --env debug --repo .", "--repo is for repository tasks"),
        ("env package space --debug-tasks mixed.jsonl", "lack the clones"),
    ],
)
def test_what_cannot_work_is_refused(command, tmp_path, monkeypatch, line, message):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(ReviewlabError, match=message):
        group.command.main(line.split()[1:], standalone_mode=False)


@pytest.mark.heavy
def test_a_ray_cluster_plays_repository_tasks(ray_namespace, two_nodes, command, tmp_path):  # noqa: F811
    flags = ["--debug-tasks", tmp_path / "tasks.jsonl", "--agent", "oracle", "--episodes", 2, "--no-sandbox"]
    run = ray_namespace.run("-m", "reviewlab", "env", "eval", *flags, "--ray", two_nodes.address)
    assert re.search(r"^oracle +2 +1.000 +100.0%", run.stdout, re.M), run.stderr
