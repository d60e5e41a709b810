"""Checkouts that git cannot read as they stand, and pull requests with none."""

import json

import pytest

from tests.support.repo import Repo

LIBRARY = "def total(prices):\n    return sum(prices)\n"
CALLER = "from lib.sums import total\n\nprint(total([1]))\n"
UNSEARCHED = "callers in unchanged files were not searched"


@pytest.fixture
def broken_caller(scene):
    scene.project.commit({"lib/sums.py": LIBRARY, "app/main.py": CALLER})
    scene.open({"lib/sums.py": "def total(prices, tax):\n    return sum(prices) + tax\n"})
    return scene


def check_out_sparsely(scene, tmp_path, *depth):
    """As actions/checkout does under `sparse-checkout`, keeping no credentials."""
    for setting in ("allowFilter", "allowAnySHA1InWant"):
        scene.project.git("config", f"uploadpack.{setting}", "true")
    clone = Repo.create(tmp_path / "sparse")
    clone.git("remote", "add", "origin", f"{scene.github.url}/acme/shop")
    clone.git("fetch", "-q", "--filter=blob:none", *depth, "origin", "main", scene.pull.head)
    clone.git("sparse-checkout", "set", "lib")
    clone.git("checkout", "-q", scene.pull.head)
    scene.folder, scene.project.private = clone.root, True
    return clone


def test_a_container_job_reads_the_checkout_of_another_user(broken_caller):
    scene, variables = broken_caller, {"GIT_TEST_ASSUME_DIFFERENT_OWNER": "1"}
    # The fake GitHub runs in this process, and must still read its own repository.
    variables |= {
        "GIT_CONFIG_COUNT": "1",
        "GIT_CONFIG_KEY_0": "safe.directory",
        "GIT_CONFIG_VALUE_0": str(scene.project.root),
    }
    workspace = str(scene.check_out().root)
    assert scene.bot("--fail-on", "major", GITHUB_WORKSPACE=workspace, **variables).code == 1
    assert "caller-left-behind" in scene.comment


@pytest.mark.parametrize("depth", [[], ["--depth=1"]])
def test_a_private_partial_clone_gets_its_files_with_the_token(broken_caller, tmp_path, depth):
    clone = check_out_sparsely(broken_caller, tmp_path, *depth)
    assert broken_caller.bot("--fail-on", "major").code == 1
    assert "caller-left-behind" in broken_caller.comment
    assert broken_caller.github.token not in (clone.root / ".git/config").read_text()


def test_a_partial_clone_that_cannot_reach_its_remote_falls_back_on_the_api(broken_caller, tmp_path):
    scene = broken_caller
    check_out_sparsely(scene, tmp_path).git("remote", "set-url", "origin", (tmp_path / "gone").as_uri())
    assert scene.bot("--fail-on", "major").code == 0
    assert "1 of 1 file" in scene.comment
    assert (UNSEARCHED in scene.comment, scene.check["conclusion"]) == (True, "neutral")


def test_without_a_checkout_an_edit_to_source_gets_no_decision(broken_caller):
    scene = broken_caller
    assert scene.bot("--fail-on", "major", name="pull_request_target").code == 0
    assert (UNSEARCHED in scene.comment, scene.check["conclusion"]) == (True, "neutral")
    review = json.loads(scene.run("review", "--format", "json", "--pr", "acme/shop#1").out)
    assert (review["decision"], UNSEARCHED in review["reasons"][0]) == (None, True)
    scene.check_out("base")
    assert scene.bot("--fail-on", "major", name="pull_request_target").code == 1
    assert UNSEARCHED not in scene.comment
