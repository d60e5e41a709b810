"""GitHub's limits and failures."""

import pytest

from reviewlab.forges import client
from reviewlab.forges.github.access import GitHubAccess
from reviewlab.forges.github.client import GitHub
from tests.integrations.bot.scene import CLEAN, faulty
from tests.support.github import Reply, changes, refusal

LONG = "".join(f"VALUE_{n} = {n}\n" for n in range(changes.MAX_PATCH_LINES + 1))
RATE_LIMITED = refusal(403, "You have exceeded a secondary rate limit", {"Retry-After": "0"})


def test_more_than_300_files_are_read_page_by_page(scene):
    scene.open({f"docs/{n:03}.txt": "Words.\n" for n in range(305)} | {"z/Roles.java": faulty("a")})
    scene.bot()
    assert "306 of 306 files" in scene.comment
    assert (scene.check["conclusion"], scene.check["annotations"][0]["path"]) == ("success", "z/Roles.java")


@pytest.mark.parametrize("limit", [5, pytest.param(3000, marks=pytest.mark.heavy)])
def test_files_past_the_listing_make_the_review_incomplete_unless_the_clone_has_them(scene, monkeypatch, limit):
    monkeypatch.setattr(changes, "MAX_FILES", limit)
    monkeypatch.setattr("reviewlab.forges.github.pulls.MAX_LISTED_FILES", limit)
    scene.open({f"docs/{n:04}.txt": f"{n}\n" for n in range(limit + 1)} | {"z/Roles.java": faulty("a")})
    for name, event in (("pull_request", None), ("push", scene.push_event())):
        scene.bot(name=name, event=event)
        assert scene.check["conclusion"] == "neutral"
        assert "leaving 2 files not reviewed" in scene.check["output"]["summary"]
    scene.check_out()
    scene.bot()
    assert (scene.check["conclusion"], len(scene.check["annotations"])) == ("success", 1)


def test_a_file_with_no_patch_is_downloaded_or_else_listed_as_not_reviewed(scene):
    scene.project.commit({"big.py": CLEAN, "old.txt": "Moved.\n"})
    files = {"big.py": f"{LONG}\n\ndef f(x):\n    return x.a and x.a\n", "logo.png": b"\0\1", "blob.bin": b"\0\1\2"}
    scene.open(files | {"old.txt": None, "new.txt": "Moved.\n", "empty.py": ""})
    scene.bot()
    assert [each["path"] for each in scene.check["annotations"]] == ["big.py"]
    assert "Not reviewed" not in scene.comment
    assert "**Skipped** (binary): `blob.bin`, `logo.png`" in scene.comment
    scene.pull.push({"other.txt": "More.\n"})
    scene.github.fail("/contents/big.py", refusal(404, "Not Found"))
    scene.bot()
    assert scene.check["conclusion"] == "neutral"
    assert "could not be had): `big.py`" in scene.comment
    assert "Fixed" not in scene.comment


def test_hundreds_of_findings_fit_the_comment_and_go_fifty_annotations_at_a_time(scene):
    folder = "/".join(["a-folder-with-quite-a-long-name-é"] * 5)
    scene.open({f"{folder}/Roles.java": faulty(*(f"role{n}" for n in range(230)))})
    scene.github.fail("PATCH .*/check-runs/", Reply(502), carried_out=True)
    scene.github.fail("PATCH .*/check-runs/", Reply(502))
    scene.bot()
    assert 40_000 < len(scene.comment) <= 65_536
    assert "230 findings" in scene.comment
    assert " more\n" in scene.comment
    assert sorted(each["start_line"] for each in scene.check["annotations"]) == list(range(3, 692, 3))


@pytest.mark.parametrize("carried_out", [True, False])
@pytest.mark.parametrize("reply", [Reply(502), Reply(None)])
def test_a_retried_request_posts_nothing_twice(scene, reply, carried_out):
    scene.open({"Roles.java": faulty("a")})
    for pattern in ("POST .*/comments", "POST .*/reviews", "POST .*/check-runs"):
        scene.github.fail(pattern, reply, carried_out=carried_out)
    assert "warning" not in scene.bot("--inline").log
    assert "1 finding" in scene.comment
    assert len(scene.check["annotations"]) == len(scene.pull.comments) == 1


def test_a_rate_limit_is_waited_out_or_else_reported(scene):
    scene.open({"Roles.java": faulty("a")})
    scene.github.fail("/files", RATE_LIMITED)
    scene.github.fail("POST .*/comments", RATE_LIMITED, times=2)
    scene.bot()
    assert "1 finding" in scene.comment
    scene.github.limit_rate(1, 3600)
    run = scene.bot()
    assert run.code == 0
    assert "rate limit" in run.log
    assert "rate limit" in run.summary


def test_a_head_that_moves_during_the_run_leaves_the_comment_to_the_next(scene, models):
    old = scene.open({"Roles.java": faulty("a")}).head
    stale_event = scene.event()
    models.script = lambda call: scene.pull.push({"Roles.java": faulty("b")}) and "clean"
    scene.bot("--with", "builtin,classifier:tuned", "--inline")
    [check] = scene.github.checks
    assert (check["head_sha"], check["conclusion"]) == (old, "neutral")
    assert "the head moved" in check["output"]["summary"]
    assert not (scene.github.comments[1] or scene.pull.comments)
    scene.bot()
    current = scene.comment
    scene.bot(event=stale_event)
    assert scene.comment == current


def test_inline_comments_are_opt_in_carry_suggestions_and_are_never_repeated(scene):
    scene.open({"Roles.java": faulty("a")})
    scene.bot()
    assert not scene.pull.comments
    scene.bot("--inline")
    [comment] = scene.pull.comments
    assert (comment.line, scene.github.reviews[0]["event"]) == (3, "COMMENT")
    assert '```suggestion\n        return "a".equals(role);\n```' in comment.body
    scene.pull.push({"Roles.java": faulty("b", "a")})
    scene.github.comments.clear()
    scene.bot("--inline")
    assert len(scene.pull.comments) == 2
    scene.pull.comments.clear()
    scene.bot("--inline")
    assert not scene.pull.comments


def test_an_anchor_that_github_refuses_costs_only_its_own_comment(scene):
    large = faulty("a") + "// Filler.\n" * changes.MAX_PATCH_LINES
    scene.open({"A.java": faulty("a"), "Large.java": large, "Z.java": faulty("a")})
    run = scene.bot("--inline")
    assert 422 in [request.reply.status for request in run.requests]
    assert [comment.path for comment in scene.pull.comments] == ["A.java", "Z.java"]
    assert "Large.java:3" in scene.comment
    assert scene.check["conclusion"] == "success"


@pytest.mark.parametrize(("error", "posts"), [("was submitted too quickly", 1), ("Line could not be resolved", 21)])
def test_a_refused_review_is_split_only_for_an_anchor_and_not_without_end(scene, error, posts):
    scene.open({"Roles.java": faulty(*(f"role{n}" for n in range(30)))})
    scene.github.fail("POST .*/reviews", refusal(422, "Unprocessable Entity", errors=[error]), times=99)
    scene.bot("--inline")
    assert sum(request.path.endswith("/reviews") for request in scene.github.writes) == posts
    assert (error if posts == 1 else "lines of 30 inline comments") in scene.comment


def test_a_long_series_of_writes_is_spaced_out(scene, monkeypatch):
    monkeypatch.setattr(client, "_WRITE_PAUSE", 1)
    pauses, pull = [], scene.open({"Roles.java": faulty("a")})
    with GitHub(GitHubAccess(scene.github.api_url, scene.github.token), sleep=pauses.append) as github:
        for _ in range(5):
            github.write("POST", f"/repos/acme/shop/issues/{pull.number}/comments", {"body": "Words."})
    assert pauses == [1, 1]


def test_a_check_run_of_another_tool_or_app_is_left_alone(scene):
    scene.open({"Roles.java": faulty("a")})
    scene.github.add_check(scene.pull.head, "reviewlab", "")
    scene.bot()
    scene.github.login = "acme[bot]"
    for _ in range(2):
        assert "warning" not in scene.bot("--author", "acme[bot]", "--fail-on", "major").log
    found = [(check["conclusion"], len(check["annotations"])) for check in scene.github.checks]
    assert found == [(None, 0), ("success", 1), ("failure", 1)]


def test_a_personal_token_is_not_told_to_gain_a_permission_that_it_cannot_have(scene):
    scene.open({"Roles.java": faulty("a")})
    scene.github.login = "maintainer"
    log = scene.bot().log
    assert "A personal token cannot write checks" in log
    assert "checks: write" not in log


def test_refused_annotations_do_not_cost_the_check(scene):
    scene.open({"Roles.java": faulty("a")})
    scene.github.fail("POST .*/check-runs", refusal(422, "Validation Failed"))
    assert "annotations were refused" in scene.bot().summary
    assert scene.check["conclusion"] == "success"


def test_sparse_replies_and_missing_operations_still_give_a_review(scene):
    scene.open({"Roles.java": faulty("a")})
    patch = '@@ -7,2 +7,3 @@\n boolean a(String role) {\n+    return role == "a";\n }'
    scene.github.fail("/commits/.*/pulls", Reply(200, [{"number": 1}]))
    scene.github.fail("/files", Reply(200, [{"filename": "Roles.java", "patch": patch}]))
    scene.github.fail("GET .*/(contents|trees|check-runs)", refusal(404, "Not Found"), times=99)
    scene.github.fail("POST", Reply(201, {}), times=2, carried_out=True)
    run = scene.bot(name="push", event={"repository": {"full_name": "acme/shop"}}, GITHUB_SHA=scene.pull.head)
    assert run.log.count("warning") == run.log.count("warning: callers in unchanged files were not searched") == 1
    assert "Roles.java:8" in scene.comment
    assert scene.check["conclusion"] == "neutral"
