"""`reviewlab review --pr` with a merge request's URL."""

import json

import pytest

from reviewlab.core.errors import ReviewlabError
from reviewlab.forges.gitlab import merge_requests
from tests.integrations.bot.scene import CLEAN, faulty
from tests.integrations.bot.test_review_pr import GUARDED
from tests.support.github import Reply
from tests.support.gitlab import FakeGitLab

PADDING = "".join(f"// Line {n} of a long preamble.\n" for n in range(800))


def review(stage, url=None, **variables):
    run = stage.run("review", "--format", "json", "--pr", url or stage.request.url, **variables)
    return json.loads(run.out) | {"exit": run.code}


@pytest.mark.parametrize(("serving", "listed"), [({}, 1000), ({"root": "/tools/gitlab"}, 2)])
def test_the_api_and_a_clone_give_the_same_review_by_the_bases_policy(stage, monkeypatch, listed):
    monkeypatch.setattr(merge_requests, "_MAX_LISTED_PATHS", listed)
    stage.gitlab.page_size = 2
    policy = {"reviewlab.toml": 'exclude = ["vendor/"]\n'}
    stage.project.commit(policy | {"app/users.py": GUARDED, "gone.py": "y = 2\n", "é #1.py": CLEAN * 3})
    unguarded = GUARDED.replace("    if user is None:\n        return ''\n", "")
    moved = {"é #1.py": None, "é #2.py": CLEAN * 3 + "z = 3\n", "gone.py": None}
    stage.open({"app/users.py": unguarded, "vendor/V.java": faulty("a"), "R.java": faulty("a")} | moved)
    stage.project.commit({"Later.java": faulty("later")})
    stage.request.push({"notes.txt": "no last newline"})
    remote = review(stage, f"{stage.request.url}/diffs?commit_id=1#note_2")
    stage.check_out()
    local = review(stage)
    assert (remote["exit"], remote["files"]) == (1, local["files"])
    assert [x["fingerprint"] for x in remote["findings"]] == [x["fingerprint"] for x in local["findings"]]
    assert {each["path"] for each in remote["findings"]} == {"R.java", "app/users.py"}
    assert {request.method for request in stage.gitlab.requests} == {"GET"}


@pytest.mark.parametrize("release", [(17, 0), (19, 0)])
def test_a_collapsed_diff_is_downloaded_or_else_fails(stage, release):
    stage.gitlab.release = release
    stage.project.commit({"Old.java": PADDING * 3})
    stage.open({"Old.java": None, "New.java": PADDING * 3 + PADDING.upper() + faulty("a")})
    assert [each["path"] for each in review(stage)["findings"]] == ["New.java"]
    stage.gitlab.fail("New.java/raw", Reply(403))
    unread = review(stage)
    assert (unread["exit"], [file["coverage"] for file in unread["files"]]) == (3, ["failed"])


def test_files_past_gitlabs_limit_escalate(stage):
    stage.gitlab.max_files = 2
    stage.open({f"{name}.py": CLEAN for name in "abc"})
    result = review(stage)
    assert (result["exit"], "GitLab lists at most 2 files" in str(result["reasons"])) == (3, True)


def test_a_token_goes_only_to_the_host_that_it_was_chosen_for(stage):
    stage.open({"R.java": faulty("a")})
    elsewhere = (
        {"GITLAB_HOST": "gitlab.example.com"},
        {"CI_API_V4_URL": "https://a.example/api/v4", "CI_JOB_TOKEN": "j"},
    )
    for variables in ({}, *elsewhere):
        with pytest.raises(ReviewlabError, match=r"404.*GITLAB_TOKEN is sent only to"):
            review(stage, GITLAB_URL="", **variables)
    stage.project.private = False
    assert review(stage, GITLAB_URL="")["exit"] == 1
    assert not any("token" in name for request in stage.gitlab.requests for name in request.headers)


@pytest.mark.parametrize("header", ["Location", "Link"])
def test_a_token_follows_nothing_to_another_host(stage, tmp_path, header):
    stage.open({"R.java": faulty("a")})
    with FakeGitLab(tmp_path / "other") as other:
        replies = {"Location": (302, other.api_url), "Link": (200, f'<{other.api_url}/x>; rel="next"')}
        stage.gitlab.fail("/diffs", Reply(replies[header][0], [], {header: replies[header][1]}))
        with pytest.raises(ReviewlabError, match="not on its own host"):
            review(stage)
    assert not other.requests


@pytest.mark.parametrize("path", ["shop/-/merge_requests/1", "a/../-/merge_requests/1", "a/b/-/merge_requests/new"])
def test_a_bad_address_is_refused(stage, path):
    with pytest.raises(ReviewlabError, match="not the address of a merge request") as raised:
        review(stage, f"{stage.gitlab.url}/{path}?private_token=s3cret")
    assert "s3cret" not in str(raised.value)
