import json
import os
import subprocess
import time
from contextlib import closing
from http.client import HTTPConnection

import jsonschema
import pytest

import reviewlab
from reviewlab.core.errors import ReviewlabError
from tests.support.model_server import Answer, ModelServer

HEAD = "def find(db, request):\n"
SAFE = "    return db.execute('SELECT * FROM t WHERE n = ?', (request.args['n'],))\n"
UNSAFE = "    return db.execute('SELECT * FROM t WHERE n = ' + request.args['n'])\n"
BEFORE, AFTER = HEAD + SAFE, HEAD + UNSAFE
DIFF = f"--- a/db.py\n+++ b/db.py\n@@ -1,2 +1,2 @@\n {HEAD}-{SAFE}+{UNSAFE}"
STREAM = {"Accept": "application/x-ndjson"}


@pytest.fixture
def model(monkeypatch):
    with ModelServer({"findings": []}) as model:
        monkeypatch.setenv("OPENAI_BASE_URL", model.environment["OPENAI_BASE_URL"])
        yield model


def test_files_get_the_review_that_the_library_gives(server):
    files = [("files", ("db.py", AFTER)), ("original_files", ("db.py", BEFORE))]
    report = server.plain("POST", "/api/review", files=files).json()
    expected = reviewlab.review(reviewlab.Change.from_texts({"db.py": (BEFORE, AFTER)})).to_dict()
    assert report["findings"] == expected["findings"] != []
    assert (report["diffs"][0]["before"], report["diffs"][0]["after"]) == (BEFORE, AFTER)


def test_a_review_has_exactly_the_fields_that_the_description_gives(server):
    components = server.plain("GET", "/openapi.json").json()["components"]
    for schema in components["schemas"].values():
        schema.setdefault("additionalProperties", "properties" not in schema)
    report = server.plain("POST", "/api/review", json={"diff": DIFF, "title": "Find"}).json()
    assert (report["decision"], report["title"]) == ("reject", "Find")
    jsonschema.validate(report, {"$ref": "#/components/schemas/ReviewReport", "components": components})


def test_a_secret_is_masked_in_the_diff_that_comes_back(server):
    key = "AKIA" + "Q3EGRJ7M2XWB5KTZ"
    answer = server.plain("POST", "/api/review", files={"files": ("keys.py", f'KEY = "{key}"\n')})
    assert answer.json()["findings"]
    assert key not in answer.text


@pytest.mark.parametrize(
    ("body", "status"), [('{"diff": "hello"}', 400), ("{", 422), ("[]", 422), ('{"diff": "", "with": 1}', 422)]
)
def test_bad_input_gets_a_cause_and_a_next_step(server, body, status):
    answer = server.plain("POST", "/api/review", content=body)
    assert answer.status_code == status
    assert all(answer.json()[part] for part in ("error", "remedy"))


@pytest.mark.parametrize(
    ("path", "body", "error"),
    [
        ("/api/review", {"diff": DIFF, "title": "é" * 301}, "'title' has 301 characters, and the limit is 300"),
        ("/api/review", {"diff": 1}, "'diff' must be a string"),
        ("/api/review", {}, "the key 'diff' is missing"),
        ("/api/review", {"diff": DIFF, "reviewers": [1]}, "'reviewers[0]' must be a string"),
        ("/api/review", {"diff": DIFF, "fail_on": "majr"}, "'fail_on' cannot be 'majr'"),
        ("/api/reset", {"index": -1}, "'index' must be at least 0"),
        ("/api/reset?seed=x", {}, "'seed' must be a whole number"),
        ("/api/reset", {"sed": 1}, "unknown key 'sed'"),
        ("/api/reset?episode=a%20b", {}, "'episode' cannot be 'a b'"),
        ("/api/nothing", {}, "there is no such route"),
    ],
)
def test_a_refusal_is_in_plain_words(server, path, body, error):
    assert server.plain("POST", path, json=body).json()["error"] == error


def test_a_bad_action_is_explained_in_plain_words(server):
    client = server.client()
    client.post("/api/reset/easy_auth_001")
    error = client.post("/api/step", json={"action_type": "aprove"}).json()["observation"]["error"]
    assert error == "'action_type' cannot be 'aprove'. Did you mean 'approve'?"


def test_a_caller_cannot_name_a_reviewer_that_reads_a_file(server):
    assert server.plain("POST", "/api/review", json={"diff": DIFF, "reviewers": ["sarif:x"]}).status_code == 403


def test_a_mistyped_reviewer_stops_the_server_from_starting(serve):
    with pytest.raises(ReviewlabError, match="Did you mean 'claude'"):
        serve(reviewers=["cluade"])


def test_progress_comes_before_a_review_by_a_model(model, serve):
    answer = serve(reviewers=["builtin", "openai:m"]).plain("POST", "/api/review", json={"diff": DIFF}, headers=STREAM)
    *progress, last = map(json.loads, answer.text.splitlines())
    assert any("openai:m" in event["message"] for event in progress)
    assert last["review"]["reviewers"] == ["builtin", "openai:m"]


def test_a_review_holds_its_place_until_its_caller_leaves_and_then_the_model_is_dropped(model, serve):
    model.script = Answer(hang=True)
    server = serve(reviewers=["openai:m"], max_reviews=1)
    with server.client().stream("POST", "/api/review", json={"diff": DIFF}, headers=STREAM):
        model.wait_for_calls(1)
        assert server.plain("POST", "/api/review", json={"diff": DIFF}).status_code == 503
    assert model.calls[0].abandoned.wait(60)


@pytest.mark.parametrize("headers", [STREAM, {}])
def test_callers_that_leave_end_their_work_and_free_their_places(serve, headers):
    code = "".join(f"+def f{n}(a):\n+    return a.get({n}) or g(a, {n})\n" for n in range(4000))
    diff = "".join(f"--- /dev/null\n+++ b/m{n}.py\n@@ -0,0 +1,8000 @@\n{code}" for n in range(40))
    server = serve(max_reviews=1)
    body = json.dumps({"diff": diff})
    address, others = server.client().base_url, list_review_processes()
    with closing(HTTPConnection(address.host, address.port)) as leaver:
        leaver.request("POST", "/api/review", body, {"Content-Type": "application/json", **headers})
        while not (running := list_review_processes() - others):
            time.sleep(0.05)
        assert server.plain("POST", "/api/review", json={"diff": DIFF}).status_code == 503
    deadline = time.monotonic() + 20
    while (status := server.plain("POST", "/api/review", json={"diff": DIFF}).status_code) == 503:
        assert time.monotonic() < deadline
        time.sleep(0.05)
    assert status == 200 and running.isdisjoint(list_review_processes())


def list_review_processes():
    listing = subprocess.run(["ps", "-Aww", "-o", "ppid=,pid=,args="], capture_output=True, text=True).stdout
    rows = map(str.split, listing.splitlines())
    return {row[1] for row in rows if row[0] == str(os.getpid()) and row[-1] == "reviewlab.server.reviewing"}


def test_a_model_takes_a_step_and_its_failure_costs_none(model, serve):
    model.script = [Answer("no key", status=401), {"action_type": "approve"}]
    client = serve(reviewers=["openai:m"]).client()
    assert client.get("/api/server").json()["agents"] == ["heuristic", "openai:m"]
    client.post("/api/reset/easy_auth_001")
    assert client.post("/api/auto_action", json={"agent": "openai:m"}).status_code == 503
    turn = client.post("/api/auto_action", json={"agent": "openai:m"}).json()
    assert (turn["action"]["action_type"], turn["state"]["current_step"]) == ("approve", 1)
