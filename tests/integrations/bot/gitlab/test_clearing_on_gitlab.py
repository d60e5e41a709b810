"""Commands and approvals on a merge request."""

import pytest

from tests.integrations.bot.scene import faulty
from tests.support.github.routing import Reply, drop_fields
from tests.support.gitlab import DEVELOPER, MAINTAINER, REPORTER

GATE = ("--fail-on", "major")
SENSITIVE = "deploy/prod/limits.txt"


@pytest.fixture
def request_(stage):
    stage.project.commit({"reviewlab.toml": 'escalate = ["deploy/"]\n'})
    return stage.open({SENSITIVE: "1\n"})


@pytest.fixture
def maria(stage):
    return stage.gitlab.add_user("maria", DEVELOPER)


def test_an_accept_clears_on_a_retry_and_holds_until_that_content_changes(stage, request_, maria):
    job = stage.check_out()
    assert (stage.bot(*GATE, job=job).code, "retry the job" in stage.note) == (3, True)
    request_.say(maria, "/reviewlab accept")
    assert (stage.bot(*GATE, job=job).code, "maria" in stage.note, stage.report) == (0, True, [])
    stage.project.commit({"later.txt": "1\n"})
    request_.rebase()
    assert stage.bot(*GATE, job=stage.check_out("merge_train", depth=1)).code == 0
    request_.push({SENSITIVE: "2\n"})
    assert (stage.bot(*GATE).code, "no longer the same" in stage.note) == (3, True)


@pytest.mark.parametrize("release", [(17, 0), (19, 0)])
def test_an_approval_is_for_the_version_that_was_there(stage, request_, maria, release):
    stage.gitlab.release = release
    request_.approve(maria)
    request_.push({SENSITIVE: "2\n"})
    request_.say(maria, "approved this merge request")  # not a system note
    job = stage.check_out()
    assert stage.bot(*GATE, job=job).code == 3
    request_.unapprove(maria)
    request_.approve(maria)
    assert stage.bot(*GATE, job=job).code == 0
    request_.say(stage.gitlab.author, "changed target branch from `old` to `main`", system=True)
    assert (stage.bot(*GATE, job=job).code, "base branch has changed" in stage.note) == (3, True)


def test_only_another_persons_own_words_and_role_count(stage, request_, maria):
    gitlab, accept = stage.gitlab, f"/reviewlab accept {request_.head}"
    add = gitlab.add_user
    others = (
        add("rita", REPORTER),
        add("otto"),
        add("ci", MAINTAINER, bot=True),
        add("ben", MAINTAINER, state="blocked"),
    )
    gitlab.bot.bot = False  # as with a personal token, which the author can read
    for account in (*others, gitlab.author, gitlab.bot):
        request_.say(account, accept)
        request_.approve(account)
    request_.say(maria, accept, system=True)
    request_.say(maria, f"/reviewlab accept {'0' * 40}")
    request_.edit(request_.say(maria, "Hm"), accept)
    job = stage.check_out()
    assert (stage.bot(*GATE, job=job).code, "edited" in stage.note) == (3, True)
    request_.say(maria, accept)
    assert [stage.bot(*GATE, job=job, GITLAB_TOKEN=token).code for token in ("", gitlab.token)] == [3, 0]


def test_a_dismissal_withholds_a_finding_and_resolves_its_thread(stage, maria):
    request = stage.open({"Roles.java": faulty("a")})
    job = stage.check_out()
    assert stage.bot(*GATE, "--inline", job=job).code == 1
    command = f"/reviewlab dismiss {stage.report[0]['fingerprint']} Interned, as @all agreed in !7"
    stage.gitlab.page_size = 2
    request.say(maria, command, discussion=stage.threads[0]["discussion"])
    for _ in range(2):  # resolving the thread touches the command, and is no edit
        assert (stage.bot(*GATE, "--inline", job=job).code, stage.report, stage.threads[0]["resolved"]) == (0, [], True)


@pytest.mark.parametrize("missing", ["graphql|/users/|/tree|/approvals", "graphql|/users/|/tree|/versions"])
def test_a_server_without_the_optional_endpoints_and_fields(stage, request_, maria, monkeypatch, missing):
    def run():
        job = stage.check_out() | {"CI_PROJECT_PATH": "", "CI_MERGE_REQUEST_PROJECT_PATH": ""}
        return stage.bot(*GATE, "--inline", job=job).code

    stage.gitlab.fail(missing, Reply(404, {"message": "404 Not Found"}), times=-1)
    drop_fields(monkeypatch, stage.gitlab, ("created_at", "updated_at", "approved_at"))
    request_.push({"Roles.java": faulty("a")})
    request_.approve(maria)
    assert (run(), len(stage.threads), "Accepted" in stage.note) == (3, 1, False)
    request_.say(maria, "/reviewlab accept")
    request_.push({"Roles.java": None})
    assert (run(), stage.threads[0]["resolved"]) == (0, True)
    request_.push({"other.txt": "1\n"})
    assert run() == 0
    request_.push({SENSITIVE: "2\n"})
    assert run() == 3


def test_the_author_cannot_accept_while_gitlab_fails_to_say_who_that_is(stage, request_):
    request_.say(stage.gitlab.author, f"/reviewlab accept {request_.head}")
    stage.gitlab.fail(r"GET \S+/merge_requests/1$", Reply(503), times=-1)
    assert (stage.bot(*GATE).code, "is not known" in stage.note) == (3, True)
