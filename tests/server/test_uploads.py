import socket
import time
from urllib.parse import urlsplit

import pytest

from tests.support.serving import running

OLD, NEW = "def f():\n    return 'café'\n", "def f():\n    return 'thé'\n"


def upload(client, files, originals=(), **fields):
    parts = [*(("files", file) for file in files), *(("original_files", original) for original in originals)]
    return client.post("/api/upload", files=parts, data=fields)


def shown(client, task_id, action_type, path):
    client.post(f"/api/reset/{task_id}")
    turn = client.post("/api/step", json={"action_type": action_type, "path": path}).json()
    return turn["observation"]["latest_event"]["content"]


def uploads_listed(client):
    return [task["id"] for task in client.get("/api/tasks").json()["tasks"] if task["is_custom_upload"]]


def test_an_upload_is_played_for_coverage_and_deleted(server):
    client = server.client()
    made = upload(client, [("modified_file.py", NEW)], [("original_file.py", OLD)], title="Tea", description="d").json()
    task_id = made["task_id"]
    assert (made["label"], made["changed_files"]) == ("Tea", ["modified_file.py"])
    assert task_id in uploads_listed(client)
    assert "-    return 'café'\n+    return 'thé'" in shown(client, task_id, "inspect_diff", "modified_file.py")
    ending = client.post("/api/step", json={"action_type": "approve"}).json()["info"]
    assert (ending["solved"], ending["breakdown"]["mode"]) == (None, "review_only")
    assert "coverage" in ending["breakdown"]["summary"]

    assert client.delete(f"/api/upload/{task_id}").status_code == 200
    assert client.get("/api/state").json()["state"] is None
    assert client.delete(f"/api/upload/{task_id}").status_code == 404
    assert client.post(f"/api/reset/{task_id}").status_code == 404


@pytest.mark.parametrize(("encoding", "end"), [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("latin-1", "\r")])
def test_a_file_as_people_save_it_reads_like_a_clean_one(server, encoding, end):
    client = server.client()
    task_id = upload(client, [("a.py", NEW.replace("\n", end).encode(encoding))], [("a.py", OLD)]).json()["task_id"]
    assert shown(client, task_id, "inspect_file", "a.py") == NEW
    assert "\n def f():\n" in shown(client, task_id, "inspect_diff", "a.py")


def test_utf_16_with_no_mark_may_begin_with_an_accent(server):
    client, text = server.client(), "café = 1\n"
    task_id = upload(client, [("a.py", text.encode("utf-16-le"))], []).json()["task_id"]
    assert shown(client, task_id, "inspect_file", "a.py") == text


@pytest.mark.parametrize(
    ("files", "originals", "status", "named"),
    [
        ([("logo.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\1")], [], 400, "logo.png is a binary file"),
        ([("a.py", NEW), ("a.py", OLD)], [], 400, "a.py was sent twice"),
        ([("a.py", NEW), ("b.py", NEW)], [("c.py", OLD)], 400, "c.py has no partner"),
        ([("a.py", NEW)], [("a.py", NEW)], 400, "nothing differs"),
        ([], [("a.py", NEW)], 400, "no file"),
        ([(f"{at}.py", NEW) for at in range(11)], [], 413, "10.py"),
        ([("big.py", "#" * 1_000_001)], [], 413, "big.py"),
    ],
    ids=["binary", "duplicate", "lone original", "unchanged", "no file", "too many", "too large"],
)
def test_a_bad_upload_is_refused_by_name(server, files, originals, status, named):
    answer = upload(server.client(), files, originals)
    assert (answer.status_code, named in answer.json()["error"]) == (status, True)


def test_an_endless_file_is_refused_while_it_streams(server):
    address = urlsplit(server.url)
    head = (
        f"POST /api/upload HTTP/1.1\r\nHost: {address.netloc}\r\nContent-Length: {10**10}\r\n"
        "Content-Type: multipart/form-data; boundary=b\r\n\r\n"
        '--b\r\nContent-Disposition: form-data; name="files"; filename="endless.py"\r\n\r\n'
    )
    with socket.create_connection((address.hostname, address.port), timeout=60) as connection:
        connection.sendall(head.encode() + b"#" * 1_100_000)
        assert connection.recv(4096).startswith(b"HTTP/1.1 413")


def test_a_files_name_never_becomes_a_path(serve, home):
    made = upload(serve().client(), [("../../../escaped.py", NEW), (f"{home}/rooted.py", NEW)]).json()
    assert made["changed_files"][0] == "escaped.py"
    assert [path.name for path in home.rglob("*") if path.is_file()] == [f"{made['task_id']}.json"]


def test_an_upload_outlives_a_restart_and_stays_out_of_a_demonstration():
    with running() as server:
        task_id = upload(server.client(), [("a.py", NEW)]).json()["task_id"]
    with running() as server:
        assert shown(server.client(), task_id, "inspect_file", "a.py") == NEW
    with running(public=True) as server:
        assert server.plain("POST", f"/api/reset/{task_id}").status_code == 404


def test_an_upload_expires_and_gives_up_its_place(serve, home):
    client = serve(upload_seconds=0.05, max_uploads=1).client()
    task_id = upload(client, [("a.py", NEW)]).json()["task_id"]
    time.sleep(0.1)
    assert "expired" in client.post(f"/api/reset/{task_id}").json()["remedy"]
    assert upload(client, [("a.py", NEW)]).status_code == 200
    assert not list(home.rglob(f"{task_id}.json"))


def test_a_shared_server_lists_ones_own_uploads_and_says_when_it_is_full(serve):
    server = serve(host="0.0.0.0", public=True, max_uploads=1)
    owner, stranger = server.client(), server.client()
    task_id = upload(owner, [("a.py", NEW)]).json()["task_id"]
    assert (uploads_listed(owner), uploads_listed(stranger)) == ([task_id], [])
    refused = upload(stranger, [("a.py", NEW)])
    assert (refused.status_code, "full" in refused.json()["error"]) == (503, True)


def test_a_deletion_can_be_undone_until_its_place_is_needed(serve, home):
    client = serve(max_uploads=1).client()
    task_id = upload(client, [("a.py", NEW)]).json()["task_id"]
    client.delete(f"/api/upload/{task_id}?undoable=true")
    assert (uploads_listed(client), client.post(f"/api/reset/{task_id}").status_code) == ([], 404)
    assert client.post(f"/api/upload/{task_id}/restore").status_code == 200
    assert shown(client, task_id, "inspect_file", "a.py") == NEW

    client.delete(f"/api/upload/{task_id}?undoable=true")
    assert upload(client, [("b.py", NEW)]).status_code == 200
    assert client.post(f"/api/upload/{task_id}/restore").status_code == 404
    assert not list(home.rglob(f"{task_id}.*"))


def test_comments_do_not_use_up_an_uploads_episode(server):
    client = server.client()
    task_id = upload(client, [("a.py", NEW)]).json()["task_id"]
    left = client.post(f"/api/reset/{task_id}").json()["observation"]["steps_left"]
    for number in range(left + 1):
        turn = client.post("/api/step", json={"action_type": "comment", "text": f"note {number}"}).json()
        assert (turn["done"], turn["observation"]["steps_left"]) == (False, left)
