"""Merge queues."""

import pytest

from tests.integrations.bot.scene import ACCEPT, CLEAN, GUARDED, faulty
from tests.support.github import Reply
from tests.support.repo import Repo

RULES = GUARDED["auth/rules.txt"]


def check_group(scene, pulls, method="merge", *, checkout=False):
    group = scene.project.queue(pulls, method)
    if checkout:
        clone = Repo.create(scene.folder / "clone")
        clone.git("fetch", "-q", scene.project.root.as_uri(), group["head_ref"])
        scene.folder = clone.root
    event = {"action": "checks_requested", "merge_group": group, "repository": {"full_name": "acme/shop"}}
    run = scene.bot("--fail-on", "major", "--inline", name="merge_group", event=event)
    [check] = [each for each in scene.github.checks if each["head_sha"] == group["head_sha"]]
    assert all("check-runs" in each.path for each in run.requests if each.method != "GET")
    assert (run.code == 0) == (check["conclusion"] != "failure")
    return check["conclusion"], check["output"]["summary"]


def dismiss_all(scene):
    scene.gate()
    fingerprint = scene.comment.partition("fingerprint `")[2][:16]
    scene.say("maria", command := f"/reviewlab dismiss {fingerprint} interned")
    return command


@pytest.mark.parametrize(("method", "checkout"), [("merge", True), ("squash", False), ("rebase", False)])
def test_what_was_cleared_on_each_pull_request_holds_for_the_group(scene, method, checkout):
    scene.open({"auth/a.txt": "a\n"}).review("maria")
    scene.open({"auth/b.txt": "b\n", "Roles.java": faulty("a")})
    dismiss_all(scene)
    scene.say("omar", ACCEPT)
    scene.open({"b.py": CLEAN})
    scene.project.commit({"Old.java": faulty("old")})
    scene.github.page_size = 2
    if method == "squash":
        scene.github.fail("matching-refs", Reply(200, []))
    conclusion, summary = check_group(scene, scene.project.pulls.values(), method, checkout=checkout)
    assert conclusion == "success"
    assert all(words in summary for words in ("by maria at", "omar at", "dismissed by maria", "4 of 4 files"))


def test_what_was_not_cleared_fails_the_group(scene):
    scene.open({"auth/a.txt": "a\n"})
    scene.open({"auth/b.txt": "b\n"}).review("maria")
    assert check_group(scene, scene.project.pulls.values())[0] == "failure"


def test_content_that_nobody_accepted_fails_the_group(scene):
    scene.open({"auth/rules.txt": RULES + "last\n"}).review("maria")
    scene.project.commit({"auth/rules.txt": "first\n" + RULES})
    conclusion, summary = check_group(scene, [scene.pull])
    assert conclusion == "failure"
    assert "no longer the same" in summary and "queue it again" in summary


def test_a_dismissal_holds_for_its_own_pull_request_alone(scene):
    scene.open({"Roles.java": faulty("a")})
    command = dismiss_all(scene)
    scene.github.comments[1].pop()
    scene.open({"b.py": CLEAN})
    scene.say("maria", command)
    assert check_group(scene, scene.project.pulls.values())[0] == "failure"


def test_a_commits_subject_brings_in_no_pull_request_that_is_not_queued(scene):
    scene.open({"auth/a.txt": "a\n"}).review("maria")
    scene.open({"b.py": CLEAN}).push({"auth/a.txt": "a\n"}, "Borrow an approval (#1)")
    assert check_group(scene, [scene.pull], "rebase")[0] == "failure"
