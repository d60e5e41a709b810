import asyncio
import json
from contextlib import AsyncExitStack, suppress

import pytest
from openenv.cli._validation import validate_running_environment
from openenv.core import GenericEnvClient
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from reviewlab.envs.client import DebugAction, DebugEnv, ReviewAction, ReviewEnv
from reviewlab.envs.debug import DebugTasks
from reviewlab.envs.registry import ENVIRONMENTS, load_environment
from reviewlab.envs.review import ReviewEnvironment, ReviewTasks
from tests.support.serving import TOKEN

each_environment = pytest.mark.parametrize("name", ENVIRONMENTS)


@each_environment
def test_openenv_validates_the_url(server, name):
    assert validate_running_environment(f"{server.url}/envs/{name}", 60)["summary"]["failed_criteria"] == []


@each_environment
def test_the_schema_and_the_tasks_are_the_environments_own(server, name):
    client, kind = server.client(), load_environment(name)
    assert client.get(f"/envs/{name}/schema").json()["action"] == kind.action_model.model_json_schema()
    assert client.get(f"/envs/{name}/metadata").json()["version"] == kind.version
    task = client.post(f"/envs/{name}/{name}/task", json={"split": "test", "index": 1}).json()["task"]
    assert task == kind.load_tasks(None).facts("test")[1].model_dump()
    assert client.post(f"/envs/{name}/{name}/task", json={"split": "test", "index": -1}).status_code == 400


def test_an_episode_over_the_wire_is_the_one_in_process(server):
    local = ReviewEnvironment()
    with ReviewEnv(server.url) as remote:
        start = remote.reset(split="test", seed=7).observation
        assert start == local.reset(split="test", seed=7)
        for action in ({"action_type": "inspect_diff", "path": start.changed_files[0]}, {"action_type": "reject"}):
            result = remote.step(ReviewAction(**action))
            assert (result.observation, result.reward, result.done, result.metadata) == local.step(action)
        assert remote.state() == local.state()


def test_a_replacement_crosses_the_wire(server):
    place = {"path": "routes/admin.py", "line": 20, "end_line": 21}
    code = "@login_required\n@admin_required\ndef export_users():"
    with ReviewEnv(server.url) as remote:
        remote.reset(task_id="easy_auth_001")
        remote.step(ReviewAction(action_type="comment", replacement=code, **place))
        assert remote.step(ReviewAction(action_type="reject")).metadata["breakdown"]["labels"][0]["found"]


@each_environment
def test_mistakes_are_loud_and_the_session_lives(server, name):
    with GenericEnvClient(f"{server.url}/envs/{name}") as env:
        with pytest.raises(RuntimeError, match="Call reset first"):
            env.step({"action_type": "approve"})
        with pytest.raises(RuntimeError, match="Did you mean 'task_id'"):
            env.reset(task="x")
        with pytest.raises(RuntimeError, match="no task 'x'"):
            env.reset(task_id="x")
        env.reset(seed=1, episode_id="mine")
        bad = [
            {},
            {"action_type": 3},
            {"action_type": "fix", "colour": "red"},
            {"action_type": "fix", "code": "\ud800"},
        ]
        assert all(env.step(action).observation["error"] for action in bad)
        assert env.state().items() >= {"episode_id": "mine", "step_count": len(bad)}.items()


def test_a_frame_that_is_no_object_leaves_the_episode_as_it_was(server):
    with connect(server.socket_url("/envs/review/ws"), proxy=None) as socket:

        def answer_to(frame):
            socket.send(frame)
            return json.loads(socket.recv(60))["data"]

        answer_to(json.dumps({"type": "reset", "data": {"task_id": "easy_auth_001"}}))
        for frame in ("[]", "null", "", "{", b"{}", "[" * 100_000, "1" * 5000):
            assert answer_to(frame)["code"] == "INVALID_JSON"
        assert answer_to(json.dumps({"type": "state"}))["task_id"] == "easy_auth_001"


def test_a_step_over_http_says_where_episodes_are_kept(server):
    answer = server.plain("POST", "/envs/review/step", json={"action": {"action_type": "approve"}})
    assert (answer.status_code, "/ws" in answer.json()["remedy"]) == (409, True)


def test_200_sockets_keep_their_own_episodes(server):
    tasks = [task.id for task in ReviewTasks.bundled()]

    async def play(number, env):
        await env.reset(tasks[number % len(tasks)])
        await env.step(ReviewAction(action_type="comment", text=str(number)))
        await env.step(ReviewAction(action_type="approve"))
        state = await env.state()
        return state.task_id, [action.text for action in state.actions_taken]

    async def run_rollouts():
        async with AsyncExitStack() as stack:
            envs = [await stack.enter_async_context(ReviewEnv(server.url)) for _ in range(200)]
            return await asyncio.gather(*map(play, range(200), envs))

    assert asyncio.run(run_rollouts()) == [(tasks[number % len(tasks)], [str(number), None]) for number in range(200)]


def test_a_full_server_says_so(serve):
    server = serve(max_sessions=1)
    with ReviewEnv(server.url) as first, ReviewEnv(server.url) as second:
        with pytest.raises(RuntimeError, match="CAPACITY_REACHED"):
            second.reset()
        assert not first.reset().done


def test_an_idle_socket_is_closed_and_gives_up_its_place(serve):
    url = serve(max_sessions=1, idle_seconds=0.5).socket_url("/envs/review/ws")
    with connect(url, proxy=None) as idle, pytest.raises(ConnectionClosed, match="idle"):
        idle.recv(60)

    def is_let_in():
        with connect(url, proxy=None) as socket, suppress(ConnectionClosed):
            socket.send(json.dumps({"type": "reset", "data": {}}))
            return json.loads(socket.recv(60))["type"] == "observation"

    assert any(is_let_in() for _ in range(50))


def test_a_client_sends_its_token(serve):
    server = serve(token=TOKEN)
    with pytest.raises(ConnectionError, match="401"):
        DebugEnv(server.url).reset()
    with DebugEnv(server.url, token=TOKEN) as env:
        assert env.reset().observation.buggy_code


class Engine:
    """Stands for Docker, and hands out a server that is already running."""

    def __init__(self, url):
        self.url, self.running = url, []

    def start_container(self, image):
        self.running.append(image)
        return self.url

    def wait_for_ready(self, url):
        pass

    def stop_container(self):
        self.running.clear()


def test_from_hub_starts_a_spaces_image_and_close_stops_it(serve):
    engine = Engine(serve(only="debug", public=True).url)
    env = DebugEnv.from_hub("someone/code-debug-env", provider=engine)
    assert engine.running[0].endswith("/someone-code-debug-env:latest")
    seen = env.reset().observation
    assert seen.expected_output
    assert env.step(DebugAction(action_type="test")).observation.errors
    assert env.step(DebugAction(action_type="fix", code=DebugTasks.bundled()[seen.task_id].task.solution)).reward == 1
    env.close()
    assert not engine.running
