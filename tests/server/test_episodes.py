import asyncio
import time

import httpx2
import pytest

from reviewlab.envs.debug import DebugTasks
from reviewlab.envs.review import ReviewTasks

EASY, MEDIUM = "easy_auth_001", "medium_null_001"
OPEN_DIFF = {"action_type": "inspect_diff", "path": "routes/admin.py"}


def test_a_plain_curl_plays_an_episode(server):
    listed = {task["id"]: task for task in server.plain("GET", "/api/tasks").json()["tasks"]}
    assert listed[EASY].items() >= {"difficulty": "easy", "pass_threshold": 0.7}.items()

    start = server.plain("POST", f"/api/reset/{EASY}").json()
    assert (start["observation"]["task_id"], start["reward"], start["done"]) == (EASY, 0, False)
    first = server.plain("POST", "/api/step", json=OPEN_DIFF).json()
    assert first["reward"] > 0
    assert (first["info"], first["score"]) == ({"invalid": False}, None)
    assert server.plain("GET", "/api/state").json()["state"]["inspected_diffs"] == ["routes/admin.py"]

    last = server.plain("POST", "/api/step", content='{"action_type": "reject"}').json()  # as `curl -d` sends it
    assert last["score"] == last["info"]["score"] == pytest.approx(first["reward"] + last["reward"])
    assert last["info"]["breakdown"]["right_decisions"] == ["reject"]
    assert server.plain("POST", "/api/step", json=OPEN_DIFF).status_code == 409


@pytest.mark.parametrize("action", [{}, {"action_type": "merge"}, OPEN_DIFF | {"path": "../x"}, OPEN_DIFF | {"x": 1}])
def test_a_bad_action_is_observed_and_the_episode_goes_on(server, action):
    client = server.client()
    client.post(f"/api/reset/{EASY}")
    turn = client.post("/api/step", json=action).json()
    assert turn["observation"]["error"]
    assert turn["info"] == {"invalid": True}
    assert client.post("/api/step", json=OPEN_DIFF).json()["reward"] > 0


def test_a_step_before_reset_fails_and_says_what_to_do(server):
    client = server.client(x_session_id="fresh")
    for path in ("/api/step", "/api/auto_action", "/api/debug/step"):
        answer = client.post(path, json={})
        assert (answer.status_code, answer.json()["remedy"]) == (409, "Call reset first.")
    assert client.get("/api/state").json() == {"state": None, "observation": None, "done": False}


def test_a_mistyped_task_gets_the_nearest(server):
    answer = server.plain("POST", "/api/reset/easy_auth_01")
    assert (answer.status_code, answer.json()["remedy"]) == (404, f"Did you mean '{EASY}'?")


@pytest.mark.parametrize("sent_as", ["json", "params"])
def test_a_task_is_chosen_by_split_and_index(server, sent_as):
    turn = server.client().post("/api/reset", **{sent_as: {"split": "test", "index": 3}}).json()
    assert turn["task_id"] == ReviewTasks.bundled().in_split("test")[3].id
    assert server.client().post("/api/reset", **{sent_as: {"task": EASY}}).status_code == 422


def test_a_browser_does_not_take_a_plain_curls_episode_or_lose_its_own(server):
    server.plain("POST", f"/api/reset/{EASY}")
    browser = server.client()
    browser.post(f"/api/reset/{MEDIUM}")
    assert browser.get("/api/state").json()["state"]["task_id"] == MEDIUM
    assert server.plain("POST", "/api/step", json=OPEN_DIFF).json()["task_id"] == EASY
    assert browser.get("/api/state").json()["state"]["current_step"] == 0


def test_an_agent_finishes_an_episode_that_a_person_began(server):
    client = server.client()
    client.post(f"/api/reset/{EASY}")
    turns = [client.post("/api/step", json=OPEN_DIFF).json()]
    while not turns[-1]["done"]:
        turns.append(client.post("/api/auto_action").json())
    assert turns[-1]["action"]["action_type"] == "reject"
    assert sum(turn["reward"] for turn in turns) == pytest.approx(turns[-1]["score"])
    assert client.post("/api/auto_action").status_code == 409


def test_a_caller_cannot_name_an_agent_that_was_not_allowed(server):
    client = server.client()
    client.post(f"/api/reset/{EASY}")
    for agent in ("openai:dear", "oracle"):
        assert client.post("/api/auto_action", json={"agent": agent}).status_code == 403


def test_a_program_is_fixed_over_rest(server):
    client = server.client()
    task_id = client.get("/api/debug/tasks").json()["tasks"][0]["id"]
    task = DebugTasks.bundled()[task_id].task
    assert client.post(f"/api/debug/reset/{task_id}").json()["observation"]["buggy_code"] == task.buggy_code
    assert client.post("/api/debug/step", json={"action_type": "test"}).json()["observation"]["errors"]
    assert client.post("/api/debug/step", json={"action_type": "fix", "code": task.solution}).json()["reward"] == 1
    assert client.post("/api/debug/step", json={"action_type": "submit"}).json()["info"]["solved"] is True
    assert client.get("/api/debug/state").json()["done"] is True


def test_a_full_server_says_so_until_an_episode_ends(serve):
    server = serve(max_sessions=2)
    first, second, third = (server.client(x_session_id=name) for name in "abc")
    for client in (first, second, second):
        assert client.post(f"/api/reset/{EASY}").status_code == 200
    refused = third.post(f"/api/reset/{EASY}")
    assert (refused.status_code, refused.headers["retry-after"]) == (503, "10")
    assert "full" in refused.json()["error"]
    first.post("/api/step", json={"action_type": "approve"})
    assert third.post(f"/api/reset/{EASY}").status_code == 200
    assert second.post("/api/step", json=OPEN_DIFF).status_code == 200


def test_a_plain_curl_that_starts_over_does_not_fill_the_server(serve):
    server = serve(max_sessions=1)
    for _ in range(3):
        assert server.plain("POST", f"/api/reset/{EASY}").status_code == 200
        assert server.plain("POST", "/api/step", json=OPEN_DIFF).json()["state"]["current_step"] == 1


def test_an_idle_episode_gives_up_its_place(serve):
    server = serve(max_sessions=1, idle_seconds=0.05)
    sleeper = server.client(x_session_id="sleeper")
    sleeper.post(f"/api/reset/{EASY}")
    time.sleep(0.1)
    assert server.client(x_session_id="next").post(f"/api/reset/{EASY}").status_code == 200
    assert "idle" in sleeper.post("/api/step", json=OPEN_DIFF).json()["error"]


def test_200_clients_finish_their_episodes_with_no_cross_talk(server):
    tasks = [task.id for task in ReviewTasks.bundled()]

    async def play(number, all_have_begun):
        task_id, note = tasks[number % len(tasks)], f"note {number}"
        headers = {"X-Session-Id": f"client-{number}"} if number % 2 else {}  # the others go by their cookies
        async with httpx2.AsyncClient(
            base_url=server.url, headers=headers, timeout=120, trust_env=False, verify=False
        ) as client:
            await client.post(f"/api/reset/{task_id}")
            await all_have_begun.wait()
            await client.post("/api/step", json={"action_type": "comment", "text": note})
            state = (await client.post("/api/step", json={"action_type": "approve"})).json()["state"]
        assert (state["task_id"], state["done"]) == (task_id, True)
        assert [action["text"] for action in state["actions_taken"]] == [note, None]

    async def run_rollouts():
        barrier = asyncio.Barrier(200)
        await asyncio.gather(*(play(number, barrier) for number in range(200)))

    asyncio.run(run_rollouts())


def test_named_episodes_run_side_by_side_and_keep_their_history(server):
    client, other = server.client(), server.client()
    client.post("/api/reset?episode=one", json={"task_id": EASY})
    client.post(f"/api/reset/{MEDIUM}?episode=two")
    sent = [client.post("/api/step?episode=one&steps=0", json=OPEN_DIFF).status_code for _ in range(2)]
    assert sent == [200, 409]
    assert client.post("/api/auto_action?episode=one&steps=0").status_code == 409
    client.post("/api/auto_action?episode=one&steps=1")
    start, mine, agents = other.get("/api/history?episode=one").json()["moves"]
    assert (start["action"], mine["agent"], agents["agent"]) == (None, None, "heuristic")
    assert mine["action"].items() >= OPEN_DIFF.items()
    assert client.get("/api/history?episode=two&since=1").json() == {
        "task_id": MEDIUM, "steps": 0, "done": False, "moves": [],
    }  # fmt: skip
    assert client.get("/api/history").status_code == 409


def test_files_open_without_a_step_only_after_the_end(server):
    client = server.client()
    client.post(f"/api/reset/{EASY}")
    assert client.get("/api/inspect", params=OPEN_DIFF).status_code == 409
    ended = client.post("/api/step", json={"action_type": "approve"}).json()["state"]
    assert "@@" in client.get("/api/inspect", params=OPEN_DIFF).json()["content"]
    assert client.get("/api/inspect", params=OPEN_DIFF | {"path": "nowhere.py"}).status_code == 400
    assert client.get("/api/state").json()["state"] == ended


def test_a_full_server_evicts_the_callers_own_oldest_episode(serve):
    client = serve(max_sessions=2).client()
    for name in "abc":
        assert client.post(f"/api/reset/{EASY}?episode={name}").status_code == 200
    assert [client.get(f"/api/history?episode={name}").status_code for name in "abc"] == [409, 200, 200]
