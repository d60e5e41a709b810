"""A run's cases over HTTP: their filters, their code, and what is said when that has gone."""

import gzip
import json
import shutil
from pathlib import Path

import pytest

from reviewlab.core.errors import ReviewlabError
from tests.evals.bench.bench_scene import SAID, bench, pairs, saved_run, twins, write_lines
from tests.support.samples import TOKEN

SAMPLES = Path(__file__).parents[1] / "data/formats"
RIGHT = [{"path": "mean.py", "line": 2, "text": SAID}]
WRONG = [{"path": "mean.py", "line": 1, "text": "The name is too short"}]


@pytest.fixture
def get(serve, tmp_path):
    """Asks about the run with this file name, anywhere under the test's folder."""
    client = serve(results=tmp_path).client()

    def ask(name, route="", status=200, **params):
        ids = {Path(run["file"]).stem: run["id"] for run in client.get("/api/runs").json()["runs"]}
        answer = client.get(f"/api/runs/{ids[name]}{route.format(**ids)}", params=params)
        assert answer.status_code == status, answer.text
        return answer.json()

    return ask


def test_filters_and_search_go_through_every_case_and_follow_the_file(get, tmp_path):
    cases = pairs(30)
    answers = {case["id"]: RIGHT if case["id"].startswith("bad") else [] for case in cases}
    del answers["good9"]
    saved_run(tmp_path, "tool", cases, answers | {"bad7": [], "bad8": WRONG, "bad9": [], "good8": WRONG})

    def ids(**params):
        return [case["id"] for case in get("tool", "/cases", **params)["cases"]]

    page = get("tool", "/cases", filter="missed", limit=2)
    assert ([case["id"] for case in page["cases"]], page["total"], page["has_more"]) == (["bad7", "bad8"], 3, True)
    assert page["counts"] == {"all": 60, "matched": 27, "missed": 3, "false": 2, "wrong-decision": 2, "failed": 1}
    assert (ids(filter="missed", offset=2), ids(filter="failed")) == (["bad9"], ["good9"])
    assert ids(search="SHORT name") == ids(filter="false") == ["bad8", "good8"]
    case = get("tool", "/case", id="bad8", filter="false")
    assert (case["previous"], case["next"]) == (None, "good8")
    get("tool", "/case", 404, id="bad99")
    get("tool", "/cases", 422, filter="nice")
    summary = get("tool", "/summary")
    assert (summary["case_set"], summary["cases"], summary["scored"], summary["measure"]) == (
        "cases.jsonl",
        60,
        59,
        "F1",
    )
    assert summary["score"] == get("tool")["overall"]["metrics"]["f1"]["value"] == 54 / 59

    saved_run(tmp_path, "tool", cases, answers)
    assert ids(filter="missed") == []
    saved_run(tmp_path, "mute", cases, {case["id"]: [] for case in cases})
    compared = get("mute", "/against/{tool}")
    assert (compared["paired"], compared["left_out"], compared["differences"]["recall"]["values"][:2]) == (
        59,
        1,
        [0, 1],
    )
    assert compared["standing"]["verdict"] == "worse"
    assert compared["standing"]["sentence"].startswith("tool did better than mute on F1, 100.0% against 0.0%.")
    assert [standing["verdict"] for standing in get("tool")["standings"]] == ["better", "better"]


def test_a_finding_is_false_only_where_the_labels_can_show_it(get, tmp_path):
    placed, _ = twins(0, twin=None, labels=[{"path": "mean.py", "start_line": 1}], context={"other.py": "x = 1\n"})
    saved_run(tmp_path, "tool", [placed], {"bad0": [WRONG[0] | {"path": "other.py"}]})
    case = get("tool", "/case", id="bad0")
    assert [pairing["outcome"] for pairing in case["result"]["extra"]] == ["unjudged"]
    assert [(diff["path"], bool(diff["hunks"])) for diff in case["diffs"]] == [("mean.py", True), ("other.py", False)]
    assert get("tool", "/cases", filter="false")["total"] == 0


def test_a_case_is_masked_like_a_review_and_a_public_server_gives_nothing(get, serve, tmp_path):
    password = "hunter2-Xk29vLq7"
    code = f'password = "{password}"\ntoken = "{TOKEN}"\n'
    label = {"path": "a.py", "start_line": 1, "text": f"{password} is committed"}
    case = {"id": "a/b ü?", "title": f"Use {password}", "files": {"a.py": {"after": code}}, "labels": [label]}
    saved_run(tmp_path, "tool", [case], {case["id"]: [label | {"text": f"{password} is committed, and {TOKEN}"}]})
    shown = get("tool", "/case", id=case["id"])
    assert shown["diffs"][0]["after"].startswith("password = ")
    sent = json.dumps([shown, get("tool", "/cases")]).lower()
    assert shown["result"]["matches"] and not any(part in sent for part in ("hunter", "xk29", TOKEN[4:12].lower()))
    assert get("tool", "/cases", search=password[:10])["total"] == 0

    run = serve(results=tmp_path).plain("GET", "/api/runs").json()["runs"][0]["id"]
    public = serve(public=True).client()
    for route in ("", "/summary", "/cases", "/case?id=a", f"/against/{run}"):
        refusal = public.get(f"/api/runs/{run}{route}")
        assert refusal.status_code == 403 and "/" not in refusal.text


def test_the_code_is_found_again_or_its_loss_is_explained(get, tmp_path):
    (first := tmp_path / "first").mkdir()
    cases, answers = twins(0), {"bad0": RIGHT, "good0": []}
    saved_run(first, "tool", cases, answers)

    def find_loss(case_id="bad0"):
        shown = get("tool", "/case", id=case_id)
        assert bool(shown["diffs"]) != bool(shown["missing"]) and "private" not in json.dumps(shown)
        return shown["missing"] and shown["missing"]["kind"]

    folder = first.rename(tmp_path / "second")
    assert find_loss() is None
    file = folder / "cases.jsonl"
    text = file.read_text()
    for data in (text.encode("utf-16"), text.replace("\n", "\r\n").encode("utf-8-sig"), gzip.compress(text.encode())):
        file.write_bytes(data)
        assert find_loss() is None
    file.write_text(text.replace("len(", "max("))
    assert (find_loss(), find_loss("good0")) == ("changed", None)
    write_lines(file, cases[1:])
    assert find_loss() == "changed"
    file.write_text('{"bad0 private": 1, "bad0 private": 2}\n')
    assert find_loss() == "unreadable"
    file.unlink()
    moved = write_lines(folder / "renamed.jsonl", cases)
    assert find_loss() == "moved"
    assert str(first / "cases.jsonl") in get("tool", "/case", id="bad0")["missing"]["cause"]
    with pytest.raises(ReviewlabError, match="has no case with the code"):
        bench("report", folder / "tool.run", "--cases", write_lines(tmp_path / "others.jsonl", twins(1)))
    bench("report", folder / "tool.run", "--cases", moved)
    assert find_loss() is None


def test_text_that_is_not_unicode_does_not_stop_a_case_from_opening(get, tmp_path):
    label = {"path": "caf\udce9.py", "start_line": 1, "text": "It is \udce9"}
    case = {"id": "odd", "title": "\udce9", "files": {label["path"]: {"after": "x = '\udce9'\n"}}, "labels": [label]}
    saved_run(tmp_path, "tool", [case], {"odd": []})
    assert get("tool", "/cases")["total"] == len(get("tool", "/case", id="odd")["diffs"]) == 1


def rewrite(path, edit):
    write_lines(path, [edit(json.loads(line)) for line in path.read_text().splitlines()])


def as_format_2(line):
    kept = {key: value for key, value in line.items() if key not in ("source", "code_digest")}
    return kept | ({"version": 2} if "version" in line else {})


def test_bundled_cases_are_shown_only_if_they_are_those_that_were_reviewed(get, tmp_path):
    bench("run", "--max-cases", 1, "--workers", 1, "-o", path := tmp_path / "own.run")
    [case] = get("own", "/cases")["cases"]
    rewrite(Path(shutil.copy(path, tmp_path / "old.run")), as_format_2)
    for name in ("own", "old"):
        assert get(name, "/case", id=case["id"])["diffs"]
        assert get(name, "/summary")["case_set"] == "the bundled set"
    rewrite(path, lambda line: line | {"code_digest": "of other code"} if "case" in line else line)
    assert get("own", "/case", id=case["id"])["missing"]["kind"] == "other release"


def test_stored_runs_of_every_format_open_and_an_old_one_can_learn_its_case_file(get, tmp_path):
    for sample in SAMPLES.glob("bench-run-v*"):
        shutil.copytree(sample, tmp_path / sample.name)
    for name, scored in (("scripted", 3), ("judged", 5)):
        assert get(name)["scored"] == get(name, "/summary")["scored"] == scored
        shown = get(name, "/case", id="bad0")
        assert shown["missing"]["kind"] == "unnamed" and shown["result"]["missed"] + shown["result"]["matches"]
    assert "len(values_0)" in get("sourced", "/case", id="bad0")["diffs"][0]["after"]
    cases = write_lines(tmp_path / "old.jsonl", pairs(2))
    bench("report", tmp_path / "bench-run-v1/scripted.run", "--cases", cases)
    assert get("scripted", "/case", id="bad0")["diffs"] and get("scripted")["scored"] == 3

    saved_run(tmp_path, "tool", twins(0), answers := {"bad0": RIGHT, "good0": []})
    rewrite(tmp_path / "tool.run", as_format_2)
    assert get("tool", "/case", id="bad0")["missing"]
    saved_run(tmp_path, "tool", twins(0), answers)
    assert get("tool", "/case", id="bad0")["diffs"]
