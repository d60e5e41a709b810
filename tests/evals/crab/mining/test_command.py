"""`mine github` as users run it: stopped, run again, limited and refused."""

import base64
import json
import os
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from reviewlab.cli.mine.github import open_github
from reviewlab.evals.crab.mining import listing


@pytest.fixture
def shop(github):
    shop = github.create("acme/shop", {"README.md": "Shop\n"}, private=True)
    for name in ("a.md", "b.md", "c.md"):
        pull = shop.open_pull({name: "teh\n"})
        pull.comment(name, 1, "A typo")
        pull.push({name: "the\n"})
        pull.merge("squash")
    return shop


def contents(folder):
    return {path.name: path.read_bytes() for path in [folder / "dataset.json", *folder.glob("dataset/archives/*")]}


def test_a_killed_run_resumes_to_the_same_result(workspace, github, shop):
    workspace.mine("--no-build", "-o", "whole/dataset.json", "-a", "whole/dataset/archives", "-r", "whole/clones")
    reached, killed, answer = threading.Event(), threading.Event(), github.answer

    def hold_up_the_third(method, target, headers, body):
        if b"refs/pull/3/head" in body and not killed.is_set():
            reached.set()
            killed.wait(120)
        return answer(method, target, headers, body)

    github.answer = hold_up_the_third
    command = [sys.executable, "-m", "reviewlab", "mine", "github", "list.csv", "--no-build"]
    with subprocess.Popen(command, cwd=workspace.folder, env=os.environ | github.environment) as first:
        assert reached.wait(120)
        assert "another run is writing dataset.json" in workspace.mine("--no-build", code=2).stderr
        first.kill()
    killed.set()
    finished = {path: path.stat().st_mtime_ns for path in workspace.folder.glob("dataset/archives/*")}
    github.requests.clear()

    assert "3 closed pull requests, 2 of them mined earlier" in workspace.mine("--no-build").stdout
    assert contents(workspace.folder) == contents(workspace.folder / "whole")
    assert (len(finished), finished) == (4, {path: path.stat().st_mtime_ns for path in finished})
    assert {request.reply.status for request in github.requests} == {304}
    assert not list(workspace.folder.glob(".*"))
    secrets = (github.token.encode(), base64.b64encode(f"x-access-token:{github.token}".encode()))
    files = [
        path for folder in (workspace.folder, os.environ["HOME"]) for path in Path(folder).rglob("*") if path.is_file()
    ]
    assert not [path for path in files for secret in secrets if secret in path.read_bytes()]


def test_crabs_options_and_token(workspace, github, shop):
    workspace.list("name,stars\nacme/other,1\nacme/shop,2\n")
    crabs = {"metadata": {"id": "f" * 32, "repo": "acme/shop", "pr_number": 2, "successful": True}}
    half_done = {"metadata": {"repo": "acme/shop", "pr_number": 3, "reason_for_failure": "Was still being processed"}}
    (workspace.folder / "old.json").write_text(json.dumps({"entries": [crabs, half_done]}))
    options = ["-o", "data/out.json", "-r", "clones", "-c", "old.json", "-a", "tars", "-s", "stars", "--cache-requests"]
    env = {"GITHUB_AUTH_TOKEN_CRAB": github.token, "GITHUB_TOKEN": "another"}
    github.limit_rate(2, 2)

    run = workspace.mine(*options, "--only-repo", "acme/shop", "--no-build", env=env)
    assert "2  Valid PR! But isn't code related though." in run.stdout
    assert [entry["metadata"]["id"] == "f" * 32 for entry in workspace.entries("data/out.json")] == [False, True, False]
    assert sorted(path.name for path in (workspace.folder / "tars").iterdir()) == [
        f"acme_shop_{number}_{state}.tar.gz" for number in (1, 3) for state in ("base", "merged")
    ]

    github.requests.clear()
    github.limit_rate(5000, 3600)
    assert "acme/other could not be read: GitHub answered 404" in workspace.mine(*options, "--no-build", env=env).stderr
    assert [request.path for request in github.requests] == ["/repos/acme/other"]


def test_a_trial_run_leaves_the_rest_for_later(workspace, shop):
    counts = json.loads(workspace.mine("--no-build", "--max-cases", "2", "--format", "json").stdout)
    assert (counts["triplets"], counts["failures"], counts["reasons"]["Left for a later run, by --max-cases"]) == (
        2,
        0,
        1,
    )
    assert "Wrote 3 triplets" in workspace.mine("--no-build", "--max-cases", "2").stdout


def test_a_long_listing_logs_its_progress(github, shop, monkeypatch):
    monkeypatch.setattr(listing, "_LOG_EVERY", 2)
    for name, value in github.environment.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(listing, "log", (logged := []).append)
    with open_github() as client:
        assert len(list(listing.list_closed_pulls(client, "acme/shop"))) == 3
    assert logged == ["  listed 2 review comments", "  listed 2 closed pull requests"]


def test_nothing_is_lost_to_a_mistake(workspace, github):
    assert "401" in workspace.mine("--no-build", env={"GITHUB_TOKEN": "expired"}, code=2).stderr
    assert "no repository could be read" in workspace.mine("--no-build", code=2).stderr
    assert "cannot be added to" in workspace.mine("--no-build", "-o", "list.csv", code=2).stderr
    assert sorted(path.name for path in workspace.folder.iterdir() if path.is_file()) == ["list.csv"]
    assert (workspace.folder / "list.csv").read_text() == "name\nacme/shop\n"
