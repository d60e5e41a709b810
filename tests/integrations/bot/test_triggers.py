"""When the bot runs, what it costs, and how it ends."""

import os
import re

import pytest

from reviewlab.core.errors import ReviewlabError
from reviewlab.integrations.bot.options import load_variables
from tests.integrations.bot.scene import CLEAN, DEMO, ROOT, faulty
from tests.support.github import Reply, refusal
from tests.support.repo import run_reviewlab


def test_the_real_command_finds_the_four_faults_of_the_example_with_no_key(scene):
    scene.open({"src/TechDebtDemo.java": DEMO})
    run = run_reviewlab("bot", cwd=scene.folder, env=scene.variables())
    assert run.returncode == 0, run.stderr
    for rule in ("hard-coded-secret", "null-dereference", "exception-swallowed", "reference-equality"):
        assert f"`{rule}`" in scene.comment
    assert "Zt7-demo9Qx" in DEMO
    assert not any(b"Zt7-demo9Qx" in request.body for request in scene.github.writes)
    assert (scene.check["name"], scene.check["conclusion"]) == ("reviewlab", "success")
    assert [each["start_line"] for each in scene.check["annotations"]] == [9, 17, 30, 25]
    assert scene.check["annotations"][0]["title"].startswith("Critical vulnerability")
    assert {request.template.rpartition("/")[2] for request in scene.github.writes} == {"comments", "check-runs"}


def test_every_language_is_reviewed(scene):
    files = {
        "a.py": "def f(x):\n    return x == x\n",
        "a.js": "function f(x) {\n  return x.a && x.a;\n}\n",
        "a.ts": "function f(x: T) {\n  return x.b || x.b;\n}\n",
        "a.go": "package a\n\nfunc f(x T) bool {\n\treturn x.c && x.c\n}\n",
        "A.java": faulty("admin"),
    }
    scene.open(files | {"a.py": "def f(x):\n    return x.d and x.d\n"})
    scene.bot()
    assert {each["path"] for each in scene.check["annotations"]} == set(files)


@pytest.mark.parametrize("checkout", ["history", "merge"])
def test_a_pull_request_costs_at_most_ten_requests_with_a_checkout(scene, checkout):
    scene.project.commit({f"m{n}.py": CLEAN for n in range(15)})
    scene.open({f"m{n}.py": f"{CLEAN}\n\nLIMIT = {n}\n" for n in range(15)} | {"Roles.java": faulty("a")})
    for name in ("pull_request", "push", "pull_request"):
        scene.check_out(checkout)
        run = scene.bot("--inline", name=name, event=scene.push_event() if name == "push" else None)
        assert len(run.requests) <= 10
        assert "16 of 16 files" in scene.comment
        assert "Limited" not in scene.comment
        scene.pull.push({"Roles.java": faulty("a", f"b{len(scene.github.requests)}")})


def test_the_label_gates_pull_requests_with_no_request(scene):
    scene.open({"Roles.java": faulty("a")}).labels = ["bug"]
    for event in (scene.event(), scene.event("labeled", label={"name": "bug"})):
        assert scene.bot("--label", "review", event=event).requests == []
    scene.bot("--label", "review", event=scene.event("labeled", label={"name": "Review"}))
    assert "1 finding" in scene.comment


def test_a_push_finds_its_pull_request_and_is_gated_too(scene):
    scene.open({"Roles.java": faulty("a")})
    run = scene.bot("--label", "review", name="push", event=scene.push_event())
    assert "lacks the label" in run.log
    assert not scene.github.writes
    scene.pull.labels = ["review"]
    scene.bot("--label", "review", name="push", event=scene.push_event(after=None), GITHUB_SHA=scene.pull.head)
    assert "1 finding" in scene.comment


def test_events_that_need_no_review_write_nothing(scene):
    scene.open({"Roles.java": faulty("a")})
    events = [
        ("push", scene.push_event(scene.project.commit({"b.py": CLEAN}))),
        ("push", scene.push_event("0" * 40, deleted=True)),
        ("push", scene.push_event(ref="refs/tags/v1")),
        ("pull_request", scene.event("closed")),
        ("pull_request", scene.event()),
    ]
    scene.pull.close()
    for name, event in events:
        run = scene.bot("--fail-on", "minor", name=name, event=event)
        assert (run.code, scene.github.writes) == (0, [])
        assert "nothing to do" in run.log


@pytest.mark.parametrize(
    ("variables", "cause"),
    [
        ({"GITHUB_EVENT_PATH": ""}, "GITHUB_EVENT_PATH is not set"),
        ({"GITHUB_EVENT_PATH": "missing.json"}, "cannot read missing.json"),
        ({"GITHUB_EVENT_PATH": __file__}, "is not JSON"),
        ({"GITHUB_EVENT_NAME": "schedule"}, "does not run on 'schedule'"),
        ({"GITHUB_TOKEN": ""}, "GITHUB_TOKEN is not set"),
        ({"GITHUB_TOKEN": "a-token-that-has-expired"}, "Bad credentials"),
    ],
)
def test_a_failure_is_visible_and_is_red_only_under_fail_on(scene, variables, cause):
    scene.open({"b.py": CLEAN})
    run = scene.bot(**variables)
    assert run.code == 0
    assert cause in run.log
    assert cause in run.summary
    assert scene.bot("--fail-on", "major", **variables).code == 3


def test_saved_replies_are_refused(scene):
    scene.open({"b.py": CLEAN})
    run = scene.bot("--with", "builtin,replies:own", "--fail-on", "major")
    assert (run.code, "could bring its own replies" in run.summary) == (3, True)


def test_a_bug_in_a_tool_is_published_as_an_incomplete_review(scene, monkeypatch):
    monkeypatch.setattr("reviewlab.integrations.bot.reviewing.draft_review", lambda *_: 1 / 0)
    scene.open({"b.py": CLEAN})
    run = scene.bot(GITHUB_ACTIONS="true")
    assert (run.code, scene.check["conclusion"]) == (0, "neutral")
    assert "::warning title=reviewlab::the review failed: a bug in reviewlab" in run.log
    assert all("ZeroDivisionError" in each for each in (scene.comment, scene.check["output"]["summary"], run.summary))


def test_fail_on_makes_reject_and_escalate_failures(scene):
    scene.open({"Roles.java": faulty("a")})
    for flags, expected in ((["critical"], (0, "success")), (["major"], (1, "failure"))):
        assert (scene.bot("--fail-on", *flags).code, scene.check["conclusion"]) == expected
    scene.pull.push({"reviewlab.toml": 'exclude = ["*.java"]\n'})
    assert (scene.bot().code, scene.check["conclusion"]) == (0, "neutral")
    assert "alters the review policy" in scene.check["output"]["summary"]
    assert "Needs human review, with 1 finding" in scene.comment
    assert (scene.bot("--fail-on", "critical").code, scene.check["conclusion"]) == (3, "failure")


def test_with_a_read_only_token_the_review_goes_to_the_summary(scene):
    scene.open({"Roles.java": faulty("a")})
    scene.github.is_read_only = True
    run = scene.bot("--inline")
    assert run.code == 0
    assert "Roles.java:3" in run.summary
    assert "read-only" in run.log
    assert "the review is in the job's summary" in run.log
    assert "Roles.java:3" in scene.bot(GITHUB_STEP_SUMMARY="").out


def test_a_dry_run_prints_and_writes_nothing(scene, home):
    scene.open({"Roles.java": faulty("a")})
    run = scene.bot("--dry-run", "--inline", GITHUB_TOKEN="")
    assert (scene.github.writes, run.summary, list(home.iterdir())) == ([], "", [])
    assert [line.rpartition("/")[2] for line in run.out.split("\n") if line.startswith("=== Would POST")] == [
        "reviews",
        "comments",
        "check-runs",
    ]
    assert "### New (1)" in run.out
    assert "posted" not in run.log


@pytest.mark.parametrize("reply", [refusal(401, "Bad credentials"), refusal(404, "Not Found"), Reply(None)])
def test_a_dry_run_in_a_clone_does_without_github(scene, reply):
    scene.open({"Roles.java": faulty("a")})
    scene.check_out()
    scene.github.fail("GET", reply, times=100)
    run = scene.bot("--dry-run", "--inline")
    assert run.out.count("=== Would POST") == 3
    assert "conclusion: success" in run.out


def test_the_payload_will_do_when_the_pull_request_cannot_be_read_again(scene):
    scene.open({"Roles.java": faulty("a")})
    scene.github.fail(r"/pulls/\d+$", refusal(500, "Server Error"), times=100)
    run = scene.bot()
    assert "Roles.java:3" in scene.comment
    assert run.log.count("cannot tell whether the head has moved") == 1


def test_outside_text_cannot_command_the_runner(scene):
    scene.open({"Roles.java": faulty("a").replace("{\n", "{ /*\n::error::x ##[error]y\n*/\n", 2)})
    scene.github.fail("check-runs", refusal(400, "no\n::error::x ##[error]y"))
    variables = scene.github.environment | scene.variables(None, "pull_request") | {"GITHUB_ACTIONS": "true"}
    run = run_reviewlab("bot", "--dry-run", cwd=scene.folder, env=variables)
    assert "error]y" in run.stdout and "error]y" in run.stderr and "::warning title=reviewlab::" in run.stderr
    assert not re.search(r"(?m)^\s*::(?!warning title=reviewlab::)|##\[", run.stdout + run.stderr)


def test_variables_come_from_a_file_only_when_it_is_named(scene, models, monkeypatch):
    monkeypatch.setenv("TD_PLANNER_MODEL_ID", "")  # so that it is put back afterwards
    scene.open({"b.py": CLEAN})
    example = (ROOT / ".env.example").read_text()
    (scene.folder / ".env").write_text(example.replace("TD_PLANNER_MODEL_ID=", "TD_PLANNER_MODEL_ID=planner"))
    assert "No findings" in scene.bot("--dry-run").out
    assert "No findings" in scene.bot("--dry-run", "--env-file", ROOT / ".env.example").out
    assert "lacks the label 'td-agent'" in scene.bot("--env-file", ".env").log


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_of_variables_is_read_as_people_write_it(tmp_path, monkeypatch, encoding):
    monkeypatch.setattr(os, "environ", {"SET": "first"})
    text = 'A=1 # one\r\n\r\nexport B = \'x # $A\'\r\nC="say \\"hi\\""\r\nD=a#b\r\nSET=second\r\nE=  # none\r\n'
    (path := tmp_path / ".env").write_bytes(text.encode(encoding))
    load_variables(path)
    assert os.environ == {"A": "1", "B": "x # $A", "C": 'say "hi"', "D": "a#b", "SET": "first"}
    path.write_text('A=1\nKEY="sk-never-closed\n')
    with pytest.raises(ReviewlabError, match="line 2") as caught:
        load_variables(path)
    assert "sk-never" not in str(caught.value)
    path.write_text('CMD="my env/python" -m pytest # quoted in part\n\n\nstray words\n')
    with pytest.raises(ReviewlabError, match="line 4"):
        load_variables(path)
    path.write_text('CMD="my env/python" -m pytest # quoted in part\nRAW=${A}\n')
    load_variables(path)
    assert (os.environ["CMD"], os.environ["RAW"]) == ('"my env/python" -m pytest', "${A}")
