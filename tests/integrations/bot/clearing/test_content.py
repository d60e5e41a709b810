"""An acceptance holds for what the person saw, and for nothing else."""

import json
import re
from dataclasses import replace

import pytest

from reviewlab.integrations.bot.history import FindingHistory
from tests.integrations.bot.clearing.test_people import SECRET
from tests.integrations.bot.scene import ACCEPT, CLEAN, GUARDED
from tests.support.github import Reply, changes

RULES = GUARDED["auth/rules.txt"]
SEEN, UNSEEN = ({"auth/rules.txt": RULES + words} for words in ("seen\n", "unseen\n"))
FORKS = pytest.mark.parametrize("fork", [None, "private/shop"])


def forge_history(scene, **fields):
    """As the author may, who has write access."""
    history = FindingHistory.in_comment(scene.comment)
    body = scene.comment.replace(history.to_html_comment(), replace(history, **fields).to_html_comment())
    assert body != scene.comment
    scene.github.edit_comment(scene.summary, body)


@FORKS
def test_it_outlasts_pushes_that_leave_the_content_alone(scene, fork):
    scene.open(SEEN).fork = fork
    scene.gate()
    scene.say("maria", ACCEPT)  # its own run is cancelled by the push
    scene.pull.push({"b.py": CLEAN})
    assert scene.gate()
    scene.project.commit({"c.py": CLEAN})
    scene.pull.rebase()
    assert scene.gate()
    scene.pull.amend(UNSEEN)
    assert not scene.gate()
    assert "the change to auth/rules.txt is no longer the same" in scene.comment


def make_executable(scene):
    (scene.project.root / "auth/rules.txt").chmod(0o755)
    scene.project.commit()


@pytest.mark.parametrize(
    ("approved", "pushed"),
    [
        (SEEN, {"auth/more.txt": "more\n"}),
        (SEEN, {"auth/rules.txt": None}),
        (SEEN, make_executable),
        ({"auth/rules.txt": None, "open/rules.txt": RULES}, {"open/rules.txt": RULES + "unseen\n"}),
        ({"b.py": CLEAN}, {"reviewlab.toml": ""}),
    ],
)
def test_a_push_that_changes_the_content_asks_again(scene, approved, pushed):
    scene.open(approved).review("maria")
    scene.pull.move(lambda: pushed(scene) if callable(pushed) else scene.project.commit(pushed))
    assert not scene.gate()
    assert scene.review("omar")


def test_a_dismissal_that_is_added_after_its_code_was_approved_asks_again(scene):
    scene.open({"Keys.java": f"class Keys {{\n{SECRET}\n}}\n"}).review("maria")
    scene.gate()
    [fingerprint] = re.findall(r"fingerprint `(\w+)`", scene.comment)
    scene.pull.push({f".reviewlab/dismissed/{fingerprint}.json": json.dumps({"format": 1, "reason": "trust me"})})
    assert not scene.gate()
    assert scene.review("maria")


def test_the_same_file_on_a_base_that_has_changed_it_asks_again(scene):
    scene.open(SEEN).review("maria")
    scene.project.commit({"auth/rules.txt": "a new check\n" + RULES})
    scene.pull.merge_main()
    scene.pull.push(SEEN)
    assert not scene.gate()


def test_another_base_branch_asks_again(scene):
    scene.open(SEEN).review("maria")
    scene.say("omar", f"{ACCEPT} {scene.pull.head}")
    assert scene.gate()
    scene.pull.retarget("release")
    assert not scene.reply("stranger", ACCEPT)
    assert scene.comment.count("the base branch has changed since") == 2
    assert scene.review("maria")


def test_a_tree_that_is_too_large_to_list_is_read_by_folder(scene, monkeypatch):
    monkeypatch.setattr(changes, "MAX_TREE", 4)
    scene.project.commit({f"a/{n}.txt": "" for n in range(5)})
    scene.open(SEEN).review("maria")
    scene.pull.amend({"a/0.txt": "x\n"})
    scene.check_out()
    assert scene.gate()
    scene.pull.push(UNSEEN)
    scene.check_out()
    assert not scene.gate()


def test_a_file_that_the_forge_does_not_list_is_not_taken_to_be_the_same(scene):
    scene.open(SEEN).review("maria")
    scene.pull.amend(UNSEEN)
    scene.check_out()
    scene.github.fail("/git/trees/", Reply(200, {"tree": [], "truncated": False}), times=4)
    assert not scene.gate()


def test_a_commit_that_the_forge_lacks_clears_nothing_and_hides_no_other(scene):
    scene.open(SEEN).review("maria")
    scene.say("omar", f"{ACCEPT} {'1' * 40}")
    scene.pull.push({"b.py": CLEAN})
    assert scene.gate()
    scene.pull.reviews.clear()
    assert not scene.gate()


@FORKS
@pytest.mark.parametrize("is_push_first", [True, False])
def test_a_push_that_races_the_comment_is_not_accepted(scene, monkeypatch, fork, is_push_first):
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2001-01-01T00:00:00Z")
    monkeypatch.setenv("GIT_AUTHOR_DATE", "2001-01-01T00:00:00Z")
    scene.open(SEEN).fork = fork
    scene.gate()
    steps = [lambda: scene.say("maria", ACCEPT), lambda: scene.pull.push(UNSEEN)]
    for step in steps[::-1] if is_push_first else steps:
        step()
    assert not scene.gate(name="issue_comment", event=scene.comment_event({"body": ACCEPT}))
    assert not scene.gate()


def test_a_named_commit_is_accepted_and_not_one_that_was_reviewed_meanwhile(scene):
    seen = scene.open(SEEN).head
    scene.pull.push(UNSEEN)
    scene.gate()
    assert not scene.reply("maria", f"{ACCEPT} {seen}")
    assert not scene.reply("omar", f"{ACCEPT} {seen[:8]}")
    assert "write it again, with the commit's whole id" in scene.comment
    assert scene.reply("omar", f"{ACCEPT} {scene.pull.head[:8]}")


@FORKS
@pytest.mark.parametrize("forgery", ["head", "seen", "deletion"])
def test_tampering_with_the_bots_comment_moves_no_acceptance(scene, fork, forgery):
    scene.open(UNSEEN).fork = fork
    head = scene.pull.head
    scene.gate()
    scene.pull.push(SEEN)
    scene.gate()
    command = scene.say("maria", ACCEPT)
    scene.pull.move(lambda: scene.project.git("checkout", "-q", head))
    if forgery == "deletion":
        scene.github.comments[1].remove(scene.summary)
    else:
        forge_history(scene, **{forgery: head if forgery == "head" else {str(command["id"]): head}})
    assert not scene.gate(name="issue_comment", event=scene.comment_event(command))
    assert not scene.gate()


@FORKS
@pytest.mark.parametrize("is_named_by_id", [True, False])
def test_a_commit_that_was_written_into_the_bots_comment_beforehand_is_not_accepted(scene, fork, is_named_by_id):
    scene.open(SEEN).fork = fork
    scene.gate()
    planted = scene.project.open_pull(UNSEEN).head
    scene.project.git("branch", "planted", planted)
    forge_history(scene, head=planted if is_named_by_id else "planted")
    command = scene.say("maria", ACCEPT)
    scene.pull.move(lambda: scene.project.git("checkout", "-q", planted))
    assert not scene.gate(name="issue_comment", event=scene.comment_event(command))
