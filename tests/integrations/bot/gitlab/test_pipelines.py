"""The bot in each kind of pipeline, and with each kind of token."""

import shutil
import subprocess
import sys

import pytest

from tests.integrations.bot.scene import CLEAN, LATER_POLICY, faulty, section
from tests.support.github import Reply
from tests.support.gitlab import FakeGitLab

GATE = ("--fail-on", "major")


def list_rules(stage):
    return [(issue["location"]["path"], issue["severity"]) for issue in stage.report]


def test_one_note_lasts_and_follows_the_findings(stage):
    request = stage.open({"Roles.java": faulty("a", "b")})
    stage.gitlab.page_size = 2
    for text in ("<!-- reviewlab -->\nNot the bot's", "One", "Two"):
        request.say(stage.gitlab.author, text)
    assert (stage.bot(*GATE).code, list_rules(stage)) == (1, [("Roles.java", "major")] * 2)
    assert f"({stage.gitlab.url}/acme/web/shop/-/blob/{request.head}/Roles.java#L3)" in stage.note
    assert {each.method for each in stage.bot(*GATE).requests} == {"GET"}
    request.push({"Roles.java": faulty("b")})
    assert stage.bot().code == 0
    assert "**1 still open**, **1 fixed**" in stage.note
    request.push({"Roles.java": faulty()})
    assert (stage.bot(*GATE).code, stage.report, "Roles.java" in section(stage.note, "Fixed")) == (0, [], True)


@pytest.mark.parametrize("kind", ["detached", "merged_result", "merge_train", "branch"])
def test_a_shallow_clone_and_the_jobs_token_are_enough_to_review(stage, kind):
    stage.gitlab.release = (17, 0) if kind in ("detached", "branch") else (19, 0)
    stage.open({"Roles.java": faulty("a")}).push({"shop.py": CLEAN + "x = 1\n"})
    stage.project.commit({"Later.java": faulty("later")})
    run = stage.bot(*GATE, "--inline", job=stage.check_out(kind, depth=1), GITLAB_TOKEN="")
    assert (run.code, list_rules(stage), stage.request.notes) == (1, [("Roles.java", "major")], [])
    assert run.log.count("GITLAB_TOKEN is not set, and CI_JOB_TOKEN can neither comment") == 1
    assert "## reviewlab: 1 finding" in run.out


@pytest.mark.parametrize("kind", ["detached", "merged_result"])
def test_a_branch_from_an_old_commit_is_held_to_todays_rules(stage, kind):
    request = stage.open({"s/job.yml": "debug: true\n"})
    stage.project.commit(LATER_POLICY)
    request.push({"notes.txt": "more\n"})
    run = stage.bot("--fail-on", "policy", job=stage.check_out(kind, depth=1), GITLAB_TOKEN="")
    assert (run.code, list_rules(stage)) == (1, [("s/job.yml", "minor")])


def test_a_forks_pipeline_addresses_the_parent(stage):
    stage.open({"Roles.java": faulty("a")})
    stage.bot(CI_PROJECT_PATH="someone/shop", CI_PROJECT_ID="7")
    assert "1 finding" in stage.note


def test_a_branch_is_gated_before_it_has_a_merge_request_and_noted_after(stage):
    stage.open({"Roles.java": faulty("a")})
    job = stage.check_out("branch")
    run = stage.bot(*GATE, job=job, CI_OPEN_MERGE_REQUESTS="")
    assert (run.code, run.requests, "work has no merge request" in run.log) == (1, [], True)
    assert (stage.bot(*GATE, job=job).code, "1 finding" in stage.note) == (1, True)


def test_with_no_checkout_the_api_gives_the_change_but_not_to_a_jobs_token(stage):
    stage.open({"Roles.java": faulty("a")})
    job = stage.check_out()
    shutil.rmtree(stage.folder / ".git")
    assert stage.bot(*GATE, job=job).code == 1
    assert (stage.bot(*GATE, job=job, GITLAB_TOKEN="").code, stage.report[0]["check_name"]) == (3, "not-reviewed")


@pytest.mark.parametrize(
    ("scope", "token", "said"),
    [("read_api", FakeGitLab.token, "`api` scope"), ("api", "expired-token-for-tests", "a token that is valid")],
)
def test_a_token_that_cannot_post_is_named_and_the_review_stands(stage, scope, token, said):
    stage.gitlab.scope = scope
    stage.open({"Roles.java": faulty("a")})
    run = stage.bot(*GATE, GITLAB_TOKEN=token)
    assert (run.code, said in run.log, len(stage.report), stage.request.notes) == (1, True, 1, [])


def test_the_report_is_written_however_the_run_ends(stage, tmp_path):
    (outside := tmp_path / "outside").write_text("mine")
    stage.open({"Roles.java": faulty("a")})
    job = stage.check_out()
    (stage.folder / "gl-code-quality-report.json").symlink_to(outside)
    run = stage.bot(*GATE, job=job, CI_MERGE_REQUEST_DIFF_BASE_SHA="--upload-pack=x")
    assert (run.code, stage.report[0]["check_name"], outside.read_text()) == (3, "not-reviewed", "mine")
    assert (stage.bot(*GATE, "--label", "review", job=job).code, stage.report) == (0, [])
    stage.request.labels.append("Review")
    assert stage.bot(*GATE, "--label", "review", job=job).code == 1
    stage.request.state = "merged"
    assert (stage.bot(*GATE, job=job).code, stage.report) == (0, [])


def test_an_old_job_leaves_the_note_to_the_newer_one(stage):
    stage.open({"Roles.java": faulty()})
    job = stage.check_out()
    stage.request.push({"Roles.java": faulty("a")})
    assert (stage.bot(*GATE, job=job).code, stage.request.notes) == (3, [])


def test_a_dry_run_writes_nothing(stage):
    stage.open({"Roles.java": faulty("a")})
    run = stage.bot("--dry-run", "--inline")
    assert (run.out.count("=== Would POST"), stage.request.notes, list(stage.folder.glob("gl-*"))) == (2, [], [])


def test_no_token_reaches_a_message_or_the_tests(stage):
    gitlab = stage.gitlab
    stage.open({"look.py": "import os, sys\n\nprint(dict(os.environ), os.listdir())\nsys.exit(1)\n"})
    gitlab.fail("/approvals", Reply(400, {"message": f"{gitlab.token} {gitlab.job_token}"}))
    run = stage.bot("--test-command", f"{sys.executable} look.py", "--no-sandbox")
    assert ("'PATH'" in stage.note, "'.git'" in stage.note) == (True, False)
    assert not any(token in run.out + run.log + stage.note for token in (gitlab.token, gitlab.job_token))
    assert "_TOKEN" not in stage.note


@pytest.mark.skipif(not shutil.which("openssl"), reason="the certificate is made with openssl")
class TestPrivateAuthority:
    @pytest.fixture
    def serving(self, tmp_path):
        files = tmp_path / "ca.pem", tmp_path / "key.pem"
        options = (
            "-x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=a -addext subjectAltName=IP:127.0.0.1"
        )
        subprocess.run(["openssl", "req", *options.split(), "-out", files[0], "-keyout", files[1]], check=True)
        return {"certificate": files, "root": "/gitlab"}

    def test_it_is_trusted_when_the_runner_names_it(self, stage, tmp_path):
        stage.open({"Roles.java": faulty("a")})
        run = stage.bot()
        assert (run.requests, "CERTIFICATE_VERIFY_FAILED" in run.log) == ([], True)
        stage.bot(CI_SERVER_TLS_CA_FILE=str(tmp_path / "ca.pem"))
        assert "1 finding" in stage.note
