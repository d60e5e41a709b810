"""Reading a repository task without steps, and freeing it."""

import time

import pytest

from reviewlab.envs.debug import DebugEnvironment
from tests.support.repository_tasks import FIX, PATH, RIGHT, WRONG, write_task_file
from tests.support.sandboxes import sandbox_or_skip
from tests.support.serving import running


@pytest.fixture(scope="module")
def tasks(tmp_path_factory):
    sandbox_or_skip()
    return write_task_file(tmp_path_factory.mktemp("tasks"))


def test_a_repository_is_read_without_steps_and_without_its_hidden_test(serve, tasks):
    client = serve(debug_tasks=tasks).client()
    client.post("/api/debug/reset")
    assert PATH in client.get("/api/debug/files").json()["paths"]
    assert WRONG in client.get("/api/debug/file", params={"path": PATH}).json()["text"]
    hits = client.get("/api/debug/search", params={"text": "DEF TEST_"}).json()["hits"]
    assert [hit["text"] for hit in hits] == ["def test_total():", "def test_count():"]
    for path in ("../tasks.jsonl", "shop", "nowhere.py"):
        assert client.get("/api/debug/file", params={"path": path}).status_code == 400
    assert client.get("/api/debug/state").json()["state"]["current_step"] == 0

    client.post("/api/debug/step", json={"action_type": "edit", **FIX})
    (edit,) = client.get("/api/debug/changes").json()["edits"]
    assert f"+    return {RIGHT} - discount" in edit["hunks"][0]["lines"]
    assert [move["edits"] for move in client.get("/api/debug/history").json()["moves"]] == [[], [edit]]


def test_an_environment_is_closed_however_its_episode_goes(tasks, monkeypatch):
    closed, close = [], DebugEnvironment.close
    monkeypatch.setattr(DebugEnvironment, "close", lambda self: (closed.append(self), close(self)))
    with running(debug_tasks=tasks, max_sessions=1) as server:
        mine, other = server.client(x_session_id="mine"), server.client(x_session_id="other")
        for client, episode, status in [(mine, "a", 200), (mine, "a", 200), (mine, "b", 200), (other, "c", 503)]:
            assert client.post(f"/api/debug/reset?episode={episode}").status_code == status
    assert len(set(closed)) == 4  # replaced, evicted, refused, and left at the end

    with running(debug_tasks=tasks, max_sessions=1, idle_seconds=0.01) as server:
        for name in ("sleeper", "next"):
            assert server.client(x_session_id=name).post("/api/debug/reset").status_code == 200
            time.sleep(0.02)
    assert len(set(closed)) == 6
