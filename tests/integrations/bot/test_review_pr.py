"""`reviewlab review --pr`."""

import json

import pytest

from reviewlab.core.errors import ReviewlabError
from reviewlab.engine.sources.pull_request import remote
from tests.integrations.bot.scene import CLEAN, LATER_POLICY, faulty
from tests.support.github import changes, refusal

URL = "https://github.com/acme/shop/pull/1"
GUARDED = "def name(user):\n    if user is None:\n        return ''\n" + "    log()\n" * 9 + "    return user.name\n"


def review(scene, *arguments):
    run = scene.run("review", "--format", "json", *arguments)
    return json.loads(run.out) | {"exit": run.code}


def test_every_source_gives_the_same_review_by_the_bases_policy(scene):
    policy = {"reviewlab.toml": 'exclude = ["vendor/"]\n'}
    scene.project.commit(policy | {"users.py": GUARDED, "gone.py": "y = 2\n", "é #1.py": CLEAN * 3})
    unguarded = GUARDED.replace("    if user is None:\n        return ''\n", "")
    moved = {"é #1.py": None, "é #2.py": CLEAN * 3 + "z = 3\n"}
    scene.open({"users.py": unguarded, "gone.py": None, "vendor/V.java": faulty("a"), "R.java": faulty("a")} | moved)
    scene.project.commit({"Later.java": faulty("later")})
    scene.pull.push({"notes.txt": "no last newline"})
    reviews = [review(scene, "--pr", f"{URL}/files#diff-1")]
    for checkout in ("base", "merge", "history"):
        clone = scene.check_out(checkout)
        reviews.append(review(scene, "--pr", "acme/shop#1"))
        assert clone.git("status", "--porcelain") == ""
    for each in reviews:
        assert (each["exit"], each["files"]) == (1, reviews[-1]["files"])
        assert {x["fingerprint"] for x in each["findings"]} == {x["fingerprint"] for x in reviews[-1]["findings"]}
    assert {each["path"] for each in reviews[0]["findings"]} == {"R.java", "users.py"}
    assert not scene.github.writes


@pytest.mark.parametrize("most_listed", [changes.MAX_TREE, 1])
def test_branch_from_an_old_commit_is_held_to_todays_rules_and_nested_policy(scene, monkeypatch, most_listed):
    monkeypatch.setattr(changes, "MAX_TREE", most_listed)
    scene.project.commit({"s/job.yml": "a: 1\n" * 9})
    scene.open({"s/job.yml": "a: 1\n" * 9 + "debug: true\n"})
    scene.project.commit(LATER_POLICY)
    scene.pull.push({"notes.txt": "more\n"})
    for checkout in (None, "base", "merge", "history"):
        if checkout:
            scene.check_out(checkout)
        result = review(scene, "--pr", URL)
        assert ([each["rule"] for each in result["findings"]], result["exit"]) == (["no-debug"], 1), checkout


def test_large_data_and_large_files_that_go_or_move_are_skipped_and_excluded_ones_not_fetched(scene):
    source = "".join(f"LIMIT_{n} = {n}\n" for n in range(70_000))
    scene.project.commit({"reviewlab.toml": 'exclude = ["vendor/"]\n', "old.py": source, "gone.py": source.lower()})
    files = {"old.py": None, "new.py": source, "gone.py": None, "rows.csv": "1,2\n" * 300_000}
    scene.open(files | {"vendor/lib.py": "x = 1\n" * 2000})
    # Had it been asked for, the downloads would have ended there.
    scene.github.fail("/contents/vendor/", refusal(403, "Forbidden"))
    scene.pull.push({"z.py": "y = 1\n" * 2000})
    for checkout in (None, "history"):
        if checkout:
            scene.check_out(checkout)
        states = {x["new_path"] or x["old_path"]: x["coverage"] for x in review(scene, "--pr", URL)["files"]}
        assert states == dict.fromkeys(["new.py", "gone.py", "rows.csv", "vendor/lib.py"], "skipped") | {
            "z.py": "reviewed"
        }


def test_an_unrelated_clone_sets_no_terms_and_paths_narrow_the_change(scene, repo):
    repo.commit({"reviewlab.toml": 'exclude = ["*.java"]\n'})
    scene.folder = repo.root
    scene.open({"a/R.java": faulty("a"), "b/R.java": faulty("b")})
    assert [each["path"] for each in review(scene, "--pr", URL, "b/")["findings"]] == ["b/R.java"]
    with pytest.raises(ReviewlabError, match="changes nothing at 'c'"):
        review(scene, "--pr", URL, "c")


def test_past_the_limit_on_downloads_a_file_is_read_from_its_hunks(scene, monkeypatch):
    monkeypatch.setattr(remote, "MAX_DOWNLOADS", 1)
    scene.project.commit({"users.py": GUARDED})
    scene.open({"shop.py": CLEAN + "x = 1\n", "users.py": GUARDED + "x = 1\n"})
    assert ["hunks" in (each["reason"] or "") for each in review(scene, "--pr", URL)["files"]] == [False, True]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["https://github.com/acme/shop/issues/1"], "not the address of a pull request"),
        (["https://github.com/acme/../pull/1"], "not the address of a pull request"),
        ([URL, "--staged"], "each choose what to review"),
        ([URL], "404"),
    ],
)
def test_a_bad_address_is_refused(scene, arguments, cause):
    with pytest.raises(ReviewlabError, match=cause):
        review(scene, "--pr", *arguments)


def test_the_token_does_not_follow_a_link_to_another_host(scene):
    with pytest.raises(ReviewlabError, match="set GITHUB_API_URL"):
        scene.run("review", "--pr", f"{scene.github.url}/acme/shop/pull/1", GITHUB_API_URL="")
    assert not scene.github.requests
