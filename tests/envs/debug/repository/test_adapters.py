"""Repository tasks over OpenEnv, the REST routes, Gymnasium and TRL's tools."""

import inspect
import tempfile
from dataclasses import replace
from types import SimpleNamespace

import gymnasium
import pytest
from gymnasium.utils.env_checker import check_env

from reviewlab.core.errors import ReviewlabError
from reviewlab.envs.adapters.gymnasium import register
from reviewlab.envs.adapters.trl import DebugTools, Rollouts, rollouts, task_rows
from reviewlab.envs.client import DebugAction, DebugEnv
from reviewlab.envs.debug import DebugEnvironment, DebugTasks
from reviewlab.evals.cases.files import write_tasks
from tests.support.debugging import SOLUTION, TOTAL
from tests.support.repository_tasks import FIX, PATH, WRONG
from tests.support.sandboxes import eventually
from tests.support.serving import serve  # noqa: F401

RUN = {"action_type": "run", "command": "pwd; python -c 'print(object())'"}


@pytest.fixture
def file(task, tmp_path):
    write_tasks(path := tmp_path / "tasks.jsonl", [task])
    return path


@pytest.fixture
def count_folders(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    return lambda: len(list(tmp_path.glob(f"reviewlab-scratch-*/project/{PATH}")))


def test_an_episode_over_the_wire_is_the_one_in_process(serve, file, count_folders):  # noqa: F811
    local, server = DebugEnvironment(file), serve(debug_tasks=file)
    with DebugEnv(server.url) as remote:
        assert remote.reset(seed=3).observation == local.reset(seed=3)
        for action in ({"action_type": "analyze"}, RUN, {"action_type": "view"}, {"action_type": "submit", **FIX}):
            result = remote.step(DebugAction(**action))
            assert (result.observation, result.reward, result.done, result.metadata) == local.step(action)
        assert (remote.state(), result.reward, count_folders()) == (local.state(), 1, 0)
        remote.reset()
        remote.step(RUN)
        assert count_folders() == 1
    assert eventually(lambda: not count_folders())


@pytest.mark.heavy
def test_the_server_takes_a_clone_for_its_tasks_and_keeps_them_from_the_public(serve, task, file):  # noqa: F811
    write_tasks(file, [replace(task, clone=None, test_command="absent")])
    client = serve(debug_tasks=file, clones=[task.clone], test_command=task.test_command).client()
    assert client.post("/api/debug/reset", json={}).json()["observation"]["kind"] == "repository"
    assert client.post("/api/debug/step", json={"action_type": "submit", **FIX}).json()["score"] == 1
    with pytest.raises(ReviewlabError, match="--public serves no repository task"):
        serve(debug_tasks=file, clones=[task.clone], public=True)


@pytest.mark.filterwarnings("error")
def test_gymnasiums_checker_passes(task, count_folders):
    register()
    env = gymnasium.make("reviewlab/Debug-v1", tasks=DebugTasks([task])).unwrapped
    check_env(env)
    env.reset()
    env.step(RUN)
    assert count_folders() == 1
    env.close()
    assert count_folders() == 0


def list_tools(tools):
    return {name for name, _ in inspect.getmembers(tools, inspect.ismethod) if name[0] != "_"} - {"reset", "get_reward"}


def test_trls_tools_play_both_kinds(task, count_folders):
    tasks = DebugTasks([task, replace(TOTAL, split="test")])
    tools = DebugTools(tasks=tasks)
    assert list_tools(tools) - list_tools(DebugTools()) == {"view", "search", "edit", "run"}
    assert len(task_rows("debug", "test", tasks)) == 2
    assert task.description in tools.reset(task.id)
    assert tools.run("echo hello").endswith("\nhello")
    tools.reset(TOTAL.id)
    assert count_folders() == 0
    tools.fix(SOLUTION)
    assert tools.get_reward() == 1
    tools.reset(task.id)
    assert f"{PATH}:5:" in tools.search(WRONG)
    assert f"5|    return {WRONG}" in tools.view(PATH)
    tools.edit(**FIX)
    assert (tools.get_reward(), count_folders()) == (1, 0)


class Characters:
    """A tokenizer with a token for each character."""

    def encode(self, text, **_):
        return list(map(ord, text))

    def decode(self, tokens, **_):
        return "".join(map(chr, tokens))

    def apply_chat_template(self, messages, **_):
        return "".join(f"{message['content']}\n" for message in messages)


def test_trls_rollouts_show_the_output_and_free_an_episode_that_is_cut_off(task, count_folders, monkeypatch):
    tokenizer, tasks = Characters(), DebugTasks([task])
    monkeypatch.setattr(rollouts, "_generate", lambda *_: [tokenizer.encode('run", "command": "expr 6 + 36"}')])
    trainer = SimpleNamespace(processing_class=tokenizer, args=SimpleNamespace(max_completion_length=9999))
    played = Rollouts("debug", tasks, max_turns=2)([task_rows("debug", "test", tasks)[0]["prompt"]], trainer)
    assert '"action_type": "edit"' in tokenizer.decode(played["prompt_ids"][0])
    assert "\n42\n" in tokenizer.decode(played["completion_ids"][0])
    assert (played["score"], count_folders()) == ([0], 0)
