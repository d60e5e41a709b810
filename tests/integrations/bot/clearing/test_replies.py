"""Runs that a comment or an approval starts, and forks."""

import re
import sys
from dataclasses import replace

import pytest

from reviewlab.core.change import Change
from reviewlab.core.finding import fingerprint
from reviewlab.core.review import Review
from reviewlab.core.usage import Usage
from reviewlab.integrations.bot.record import Record, store_review
from tests.integrations.bot.scene import ACCEPT, CLEAN, faulty
from tests.integrations.bot.test_comment import FINDING
from tests.support.github import refusal

SENSITIVE = {"auth/rules.txt": "none\n"}


def test_ordinary_comments_and_reviews_cost_no_request(scene):
    scene.open(SENSITIVE)
    events = [
        ("issue_comment", scene.comment_event({"body": f"What does `{ACCEPT}` do?"})),
        ("issue_comment", scene.comment_event({"body": ACCEPT}, issue={"number": 7})),
        ("pull_request_review", scene.event("submitted", review={"state": "commented"})),
    ]
    for name, event in events:
        run = scene.bot("--fail-on", "major", name=name, event=event)
        assert (run.code, run.requests) == (0, [])


def test_a_failing_test_stays_failing_and_is_not_run_again(scene, tmp_path):
    marker = tmp_path / "ran"
    scene.open(SENSITIVE | {"check.py": f"open({str(marker)!r}, 'w').close()\nraise SystemExit(1)\n"})
    scene.check_out()
    tests = ("--no-sandbox", "--test-command", f"{sys.executable} check.py")
    assert not scene.gate(*tests)
    marker.unlink()
    scene.github.edit_comment(scene.summary, "<!-- reviewlab -->\nAll is well.")
    assert not scene.reply("maria", f"{ACCEPT} {scene.pull.head}", *tests)
    assert not scene.review("omar")
    assert "failed, with exit code 1" in scene.comment and "Accepted by" in scene.comment

    scene.pull.push({"b.py": CLEAN})  # its run is cancelled, so nothing is known of the tests
    scene.check_out()
    assert not scene.review("omar", "APPROVED", *tests)
    assert "run the review's job again" in scene.comment
    assert not marker.exists()


def test_a_models_finding_is_kept_and_no_model_is_asked_again(scene, models):
    models.script = "BUG: it is wrong"
    flags = ("--with", "classifier:tuned", "--planner", "openai:planner", "--suggester", "openai:writer")
    flags += ("--no-cache",)  # each run has a machine of its own
    scene.open({"auth/b.py": CLEAN})
    assert not scene.gate(*flags)
    before, calls, models.script = scene.comment.partition("### New")[2], len(models.calls), "clean"
    scene.github.fail("/files", refusal(500, "Server Error"), times=3)
    assert not scene.reply("maria", ACCEPT, *flags)
    assert not scene.review("omar", "APPROVED", *flags)
    assert "Incomplete" not in scene.comment
    assert before.partition("\n---\n")[0].partition("\n")[2] in scene.comment
    [found] = re.findall(r"fingerprint `(\w+)`", scene.comment)
    assert scene.reply("maria", f"/reviewlab dismiss {found} it is right", *flags)
    assert len(models.calls) == calls


def test_a_reply_with_a_weaker_workflow_passes_nothing_that_the_review_failed(scene, models):
    models.script = "BUG: it is wrong"
    scene.open({"b.py": CLEAN})
    assert not scene.gate("--with", "classifier:tuned")
    scene.bot(name="issue_comment", event=scene.comment_event(scene.say("maria", ACCEPT)))
    assert scene.check["conclusion"] == "failure"
    scene.check["output"]["text"] = None  # as an earlier release left it
    assert not scene.reply("maria", ACCEPT)
    assert "the findings of classifier:tuned were not kept" in scene.comment


def relay(scene, event="pull_request", **fields):
    run = {"event": event, "head_sha": scene.pull.head, "display_title": str(scene.pull.number), "pull_requests": []}
    return {"name": "workflow_run", "event": {"workflow_run": run | fields, "repository": {"full_name": "acme/shop"}}}


def test_a_forks_check_is_written_through_the_relay_which_runs_none_of_its_code(scene, tmp_path):
    scene.open(SENSITIVE | {"check.py": f"open({str(tmp_path / 'ran')!r}, 'w').close()\n"})
    assert "is not from a fork" in scene.bot(**relay(scene)).log
    scene.pull.fork = "stranger/shop"
    assert "nothing to do" in scene.bot(**relay(scene, head_sha="1" * 40)).log
    assert "run-name" in scene.bot(**relay(scene, display_title="1/../2")).log
    assert not scene.github.writes
    scene.check_out()
    tests = ("--no-sandbox", "--test-command", f"{sys.executable} check.py")
    assert not scene.gate(*tests, **relay(scene))
    scene.pull.review("maria")
    assert scene.gate(*tests, **relay(scene, "pull_request_review"))
    assert "**Tests:** not run" in scene.comment and not (tmp_path / "ran").exists()


@pytest.mark.parametrize("fork", [None, "private/shop"])
def test_a_read_only_token_honours_what_a_comments_run_has_cleared(scene, fork):
    def run_read_only():
        scene.github.is_read_only = True
        run = scene.bot("--fail-on", "major")
        scene.github.is_read_only = False
        return run

    scene.open(SENSITIVE).fork = fork
    assert f"{ACCEPT} {scene.pull.head}" in run_read_only().summary
    assert scene.reply("maria", ACCEPT)
    scene.pull.push({"b.py": CLEAN})
    assert run_read_only().code == 0
    scene.pull.push({"auth/rules.txt": "other\n"})
    assert run_read_only().code == 3


def test_a_token_without_the_permission_is_told_which_it_lacks(scene):
    scene.open({"Roles.java": faulty("a")})
    scene.github.permissions["checks"] = "read"
    assert "`checks: write`" in scene.bot().log
    assert not scene.github.checks


@pytest.mark.parametrize(("number", "body", "is_whole"), [(3, 40, True), (100, 200, True), (5000, 1, False)])
def test_a_large_review_is_kept_in_brief_or_else_as_a_failure(number, body, is_whole):
    def make(n):
        words = "".join(fingerprint(str(n), str(part)) for part in range(body))
        return replace(FINDING, fingerprint=fingerprint(str(n)), body=words)

    review = Review((), (), tuple(map(make, range(number))), (), ("builtin",), Usage())
    text = Record(1, "main", store_review(review), is_gate=True).encode()
    kept = Record.decode(text).restore(Change(()))
    assert len(text) <= 65_535
    assert (len(kept.findings) == number, kept.has_reason("failure")) == (is_whole, not is_whole)
    assert (kept.findings == review.findings) == (number == 3)
