"""Each fault names its cause and remedy, keeps the other findings, is bounded, is not cached, and escalates."""

import json
import os
import signal
import subprocess
import sys

import pytest

from reviewlab.llm.cli.claude import Claude
from tests.engine.panel.scene import (
    NOTHING,
    UNPARSABLE,
    claim,
    files_in,
    modules,
    panel,
    reply,
    script,
    set_user_settings,
)
from tests.llm.asking import is_running, wait_until
from tests.support.model_server import Answer

NOW = {"Retry-After": "0"}
FAULTS = {
    "401": (Answer("bad key", status=401), 1, "no valid login", "OPENAI_API_KEY"),
    "429": (Answer("slow down", status=429, headers=NOW), 7, "rate limited", "--concurrency"),
    "429 for long": (Answer("slow down", status=429, headers={"Retry-After": "3600"}), 1, "3600 s", "Wait"),
    "500": (Answer("oops", status=500, headers=NOW), 3, "server error", "Try again"),
    "hang": (Answer(hang=True), 1, "did not answer in time", "--timeout"),
    "prose": ("Looks good to me!", 2, "no JSON", "doctor --smoke"),
    "cut short": (Answer('{"findings": []}', cut_short=True), 1, "cut short", "output-tokens"),
    "never closed": ('{"findings": [{"path": "cart.py", "si', 1, "cut short", "output-tokens"),
    "empty": (Answer(""), 1, "empty reply", "Try again"),
    "refusal": ('{"findings": []} I cannot review this.', 2, "in doubt", "doctor --smoke"),
    "bad item": (reply(claim(severity="dire")), 2, '"severity"', "doctor --smoke"),
}


@pytest.mark.parametrize(("answer", "calls", "cause", "remedy"), FAULTS.values(), ids=FAULTS)
def test_a_fault(shop, server, answer, calls, cause, remedy):
    server.script = script(good=reply(claim()), bad=answer)
    review = shop.review(*panel("good", "bad"), "--timeout", 5 if cause == FAULTS["hang"][2] else 100)
    assert (review["exit"], review["files"][0]["coverage"]) == (3, "failed")
    for text in (review["reasons"][0], review["files"][0]["reason"]):
        assert text.replace("--with openai:bad", "").count("openai:bad") == 1 and cause in text and remedy in text
    assert [finding["reviewers"] for finding in review["findings"]] == [["openai:good"]]
    assert sum(call.model == "bad" for call in server.calls) == calls
    server.script = reply(claim())
    again = shop.review(*panel("good", "bad"))
    assert (again["exit"], again["usage"]["calls"], again["usage"]["cached_calls"]) == (1, 1, 1)


def test_a_missing_cli(shop, server):
    server.script = reply(claim())
    review = shop.review("--with", "openai:a,claude,codex,gemini")
    assert (review["exit"], len(review["findings"])) == (3, 1)
    assert sum("is not installed" in reason and "npm install" in reason for reason in review["reasons"]) == 3


@pytest.mark.parametrize(
    ("answer", "most"), [(Answer("no", status=401), 1), ("Prose.", 6), (Answer(cut_short=True), 8)]
)
def test_a_model_that_keeps_failing_is_given_up_on(repo, server, answer, most):
    repo.commit()
    repo.write(modules(30))
    server.script = answer
    review = repo.review(*panel("a"), "--concurrency", 1)
    assert {file["coverage"] for file in review["files"]} == {"failed"} and len(server.calls) <= most


def test_a_repair_keeps_what_was_valid_and_is_replayed(shop, server):
    server.script = [reply(claim(), {"path": "cart.py", "title": "?"}), reply(claim(), claim())]
    first, second = shop.review(*panel("a")), shop.review(*panel("a"), "--offline")
    assert (first["exit"], second["exit"], len(server.calls)) == (1, 1, 2)
    assert 'item 2 has no whole number as "start_line"' in server.calls[1].prompt


@pytest.mark.parametrize(
    "first", [reply(claim(severity="dire")), '{"findings": [{"path": cart.py}]}', {"issues": [{"message": "Crash"}]}]
)
def test_a_repair_that_drops_what_was_reported_fails_and_is_not_cached(shop, server, first):
    server.script = [first, NOTHING]
    review = shop.review(*panel("a"))
    assert review["exit"] == 3 and "left out" in review["reasons"][0]
    assert shop.review(*panel("a"), "--offline")["usage"]["cached_calls"] == 0


@pytest.mark.parametrize("too_much", [Answer('{"findings": [', cut_short=True), Answer("context length", status=400)])
def test_a_batch_that_is_too_much_is_halved_and_not_tried_again(repo, server, too_much):
    repo.commit()
    repo.write(modules(4, lines=5))
    server.script = lambda call: too_much if len(files_in(call)) > 1 else NOTHING
    assert repo.review(*panel("a"))["exit"] == 0
    assert sorted(files_in(call) for call in server.calls if len(files_in(call)) == 1) == [
        [path] for path in modules(4)
    ]
    assert repo.review(*panel("a"))["usage"]["calls"] == 0


def test_the_whole_findings_of_a_reply_cut_short_are_kept(shop, server):
    server.script = json.dumps(reply(claim(), claim(title="Another")))[:-20]
    review = shop.review(*panel("a"))
    assert (review["exit"], [finding["title"] for finding in review["findings"]]) == (3, [claim()["title"]])


def test_a_context_with_no_room_for_code(shop, server):
    set_user_settings("[models.openai]\ncontext-tokens = 1000\n")
    review = shop.review(*panel("a"))
    assert (review["exit"], server.calls) == (3, []) and "larger context" in review["reasons"][0]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_prints_what_was_found_and_leaves_no_process(shop, server, tmp_path, stop):
    program, pid_file = tmp_path / "hanging", tmp_path / "pid"
    flags = " ".join(Claude.required_flags)
    program.write_text(f'#!/bin/sh\n[ "$1" = --help ] && echo {flags} && exit\necho $$ > {pid_file}\nexec sleep 600\n')
    program.chmod(0o755)
    set_user_settings(f'[models.claude]\nexecutable = "{program}"\n')
    shop.write({"run.py": UNPARSABLE})
    server.script = reply(claim())
    command = [sys.executable, "-m", "reviewlab", "review", "--format", "json", "--with", "builtin,openai:a,claude"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=shop.root, start_new_session=True, **pipes) as process:
        assert "openai:a" in process.stderr.readline()
        wait_until(lambda: pid_file.exists() and pid_file.read_text())
        os.killpg(process.pid, stop)  # as a terminal does, so that git's reader gets it too
        review = json.loads(process.communicate(timeout=60)[0])
    assert (process.returncode, review["decision"], review["interrupted"]) == (130, "escalate", True)
    assert {name for finding in review["findings"] for name in finding["reviewers"]} == {"builtin", "openai:a"}
    assert "claude was interrupted" in review["reasons"][0] and not is_running(int(pid_file.read_text()))
