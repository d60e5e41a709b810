"""A server that lacks the optional endpoints and fields, as an older one or one behind a proxy may."""

import pytest

from tests.integrations.bot.clearing.test_content import SEEN, UNSEEN, forge_history
from tests.integrations.bot.clearing.test_queue import check_group
from tests.integrations.bot.scene import ACCEPT, CLEAN, faulty
from tests.support.github import Reply, payloads, refusal
from tests.support.github.routing import drop_fields

OPTIONAL = r"graphql|/activity|/events|/git/|GET .*/check-runs"
TIMES = ("created_at", "updated_at", "submitted_at")


@pytest.fixture
def plain(scene):
    scene.github.fail(OPTIONAL, refusal(404, "Not Found"), times=-1)
    return scene


def passes(scene, **event):
    """Each run adds a check run, since it cannot list them."""
    scene.github.checks.clear()
    return scene.gate(**event)


@pytest.mark.parametrize(("dropped", "has_checkout"), [((), False), (TIMES, True)])
@pytest.mark.parametrize("how", ["approval", "command"])
def test_an_acceptance_holds_until_its_content_changes(plain, monkeypatch, how, dropped, has_checkout):
    def push(files):
        plain.pull.push(files)
        if has_checkout:
            plain.check_out()
        return passes(plain)

    drop_fields(monkeypatch, plain.github, dropped)
    if has_checkout:
        plain.github.fail("/compare/|/contents/", refusal(404, "Not Found"), times=-1)
    plain.open({"a.txt": "a\n"})
    assert not push(SEEN)
    if how == "approval":
        plain.pull.review("maria")
    else:
        assert passes(plain, name="issue_comment", event=plain.comment_event(plain.say("maria", ACCEPT)))
    assert push({"b.py": CLEAN})
    assert not push(UNSEEN)
    assert "no longer the same" in plain.comment


@pytest.mark.parametrize("dropped", [(), TIMES])
def test_a_push_that_races_the_comment_is_not_accepted(plain, monkeypatch, dropped):
    drop_fields(monkeypatch, plain.github, dropped)
    plain.open(SEEN)
    passes(plain)
    command = plain.say("maria", ACCEPT)
    plain.pull.push(UNSEEN)
    assert not passes(plain, name="issue_comment", event=plain.comment_event(command))
    assert not passes(plain)


def test_a_404_for_one_commit_does_not_make_the_bots_comment_believed(scene):
    scene.open(SEEN).fork = "private/shop"
    scene.gate()
    planted = scene.project.open_pull(UNSEEN).head
    forge_history(scene, head=planted)
    scene.github.fail(f"{planted}/check-runs", refusal(404, "Not Found"), times=-1)
    scene.say("maria", ACCEPT)
    scene.pull.push(UNSEEN)
    assert not scene.gate()


def test_commands_count_where_the_approvals_cannot_be_read(plain):
    plain.github.fail("/reviews", refusal(404, "Not Found"), times=-1)
    plain.open(SEEN | {"Roles.java": faulty("a")})
    passes(plain)
    fingerprint = plain.comment.partition("fingerprint `")[2][:16]
    plain.say("maria", f"{ACCEPT}\n/reviewlab dismiss {fingerprint} interned")
    assert passes(plain)
    assert "The approvals on acme/shop" in plain.comment


def test_a_commit_that_cannot_be_read_is_not_said_to_differ(plain):
    plain.open(SEEN)
    plain.say("maria", f"{ACCEPT} {'1' * 40}")
    assert not passes(plain)
    assert "could not be compared" in plain.comment


@pytest.mark.parametrize("method", ["merge", "rebase"])
def test_a_group_honours_what_was_cleared(plain, method):
    first = plain.open({"auth/a.txt": "a\n"})
    first.review("maria")
    plain.open(SEEN).review("omar")
    if method == "rebase":  # no subject names the first
        plain.github.fail(r"commits/\w+/pulls", Reply(200, [payloads.listed_pull(first)]))
    assert check_group(plain, plain.project.pulls.values(), method)[0] == "success"
