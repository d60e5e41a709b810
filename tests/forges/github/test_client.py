"""The client, against the fake GitHub."""

import os
import pickle
import subprocess
from urllib.parse import urlsplit

import pytest

from reviewlab.core.errors import ReviewlabError
from reviewlab.forges import errors
from reviewlab.forges.github.access import GitHubAccess
from reviewlab.forges.github.client import GitHub, ResponseCache
from tests.support.github import FakeGitHub, Reply, Routes, description, refusal

SHOP = "/repos/acme/shop"
WRITES = Routes()


@WRITES.on("PATCH", "/repos/{owner}/{repo}/pulls/{pull_number}")
def add_to_title(request):
    request.pull.title += request.json["title"]
    return Reply(200, b"{}")


@pytest.fixture
def github(tmp_path):
    with FakeGitHub(tmp_path, routes=[WRITES]) as github:
        github.pull = github.create("acme/shop", {"a": "1\n"}, private=True).open_pull({"a": "2\n"}, title="T")
        yield github


@pytest.fixture
def waits():
    return []


@pytest.fixture
def client(github, waits):
    with GitHub(GitHubAccess.from_environment(environment=github.environment), sleep=waits.append) as client:
        yield client


def statuses(github):
    return [request.reply.status for request in github.requests]


def test_pages_are_fetched_as_they_are_reached(github, client):
    for number in range(5):
        github.pull.comment("a", 1, str(number))
    github.page_size = 2
    comments = client.paginate(f"{SHOP}/pulls/comments")
    assert (next(comments)["body"], len(github.requests)) == ("0", 1)
    assert ([comment["body"] for comment in comments], len(github.requests)) == (["1", "2", "3", "4"], 3)


def test_the_token_follows_no_link_off_the_host(github, client, tmp_path):
    with FakeGitHub(tmp_path) as other:
        github.fail("pulls", Reply(200, [], {"Link": f'<{other.api_url}{SHOP}/pulls>; rel="next"'}))
        github.fail("shop$", Reply(301, None, {"Location": other.api_url + SHOP}))
        for ask in (lambda: list(client.paginate(f"{SHOP}/pulls")), lambda: client.get(SHOP)):
            with pytest.raises(errors.ForgeError, match="not on its own host"):
                ask()
        assert not other.requests


def test_pages_that_never_end_are_refused(github, client):
    github.fail("pulls", Reply(200, [], {"Link": f'<{github.api_url}{SHOP}/pulls>; rel="next"'}), times=9)
    with pytest.raises(errors.ForgeError, match="circle"):
        list(client.paginate(f"{SHOP}/pulls"))


def test_a_renamed_repository_is_followed(github, client):
    github.fail("old", Reply(301, None, {"Location": github.api_url + SHOP}))
    assert client.get("/repos/acme/old")["full_name"] == "acme/shop"


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        (refusal(403, "Slow down", {"Retry-After": 7}), [7, 7]),
        (refusal(429, "Slow down", {"Retry-After": "soon"}), [60, 120]),
        (refusal(403, "You have exceeded a secondary rate limit"), [60, 120]),
        (refusal(403, "Spent", {"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": 5}), [1, 1]),
        (refusal(502, "Bad gateway"), [0.5, 1]),
        (Reply(200, b"<html>Sign in to the proxy"), [0.5, 1]),
        (Reply(None), [0.5, 1]),
    ],
)
def test_limits_and_failures_are_waited_out(github, waits, reply, expected):
    github.fail("GET", reply, times=2)
    with GitHub(GitHubAccess(github.api_url, github.token), max_wait=600, sleep=waits.append) as client:
        assert (client.get(SHOP)["name"], waits) == ("shop", expected)


def test_a_spent_limit_is_waited_out_without_being_run_into(github):
    github.limit_rate(1, 100)
    with GitHub(GitHubAccess(github.api_url, github.token), sleep=lambda _: github.limit_rate(1, 100)) as client:
        client.get(SHOP)
        client.get(SHOP)
    assert statuses(github) == [200, 200]


def test_a_long_limit_is_not_waited_for(github, client, waits):
    github.limit_rate(1, 3600)
    client.get(SHOP)
    with pytest.raises(errors.RateLimited):
        client.get(SHOP)
    assert not waits


@pytest.mark.parametrize(
    ("status", "kind", "tries"),
    [
        (401, errors.BadToken, 1),
        (403, errors.Forbidden, 1),
        (404, errors.NotFound, 1),
        (422, errors.Rejected, 1),
        (503, errors.Unavailable, 5),
    ],
)
def test_a_refusal_says_why_without_the_token(github, client, status, kind, tries):
    github.fail("GET", refusal(status, f"No, {github.token}", errors=["Bad line", {"code": "too_large"}]), times=9)
    with pytest.raises(kind) as raised:
        client.get(SHOP)
    error = pickle.loads(pickle.dumps(raised.value))
    assert f"{status} to GET /api/v3{SHOP} (No, [token]; Bad line; too_large)" in str(error)
    assert (error.status, error.details, len(github.requests)) == (status, ("Bad line", "too_large"), tries)


@pytest.mark.parametrize("carried_out", [True, False])
def test_a_write_whose_answer_is_lost_happens_once(github, client, carried_out):
    def find_result():
        return {} if client.get(f"{SHOP}/pulls/1")["title"] != "T" else None

    github.fail("PATCH", Reply(None), carried_out=carried_out)
    assert client.write("PATCH", f"{SHOP}/pulls/1", {"title": "!"}, find_result=find_result) == {}
    assert github.pull.title == "T!"


def test_a_write_that_cannot_be_checked_is_repeated_only_after_a_rate_limit(github, client):
    github.fail("PATCH", refusal(429, "Slow down", {"Retry-After": 1}))
    github.fail("PATCH", refusal(502, "Bad gateway"))
    with pytest.raises(errors.Unavailable):
        client.write("PATCH", f"{SHOP}/pulls/1", {"title": "!"})
    assert statuses(github) == [429, 502]


def test_etags_spare_the_limit_and_hide_no_change(github):
    def bodies(token=github.token, **options):
        with GitHub(GitHubAccess(github.api_url, token), cache=ResponseCache(**options)) as client:
            return [comment["body"] for comment in client.paginate(f"{SHOP}/pulls/comments")]

    github.page_size = 1
    github.pull.comment("a", 1, "é")
    assert bodies() == bodies() == ["é"]
    github.pull.comment("a", 1, "2")
    assert bodies(trusted=True) == ["é"]
    assert bodies() == ["é", "2"]
    assert statuses(github) == [200, 304, 304, 200]
    with pytest.raises(errors.NotFound):
        bodies("", trusted=True)


def test_a_full_last_page_is_not_taken_to_be_the_last_for_ever(github):
    def listed():
        with GitHub(GitHubAccess(github.api_url, github.token), cache=ResponseCache()) as client:
            return len(list(client.paginate(f"{SHOP}/pulls/comments")))

    github.pull.comment("a", 1, "The next page")
    github.fail("pulls/comments", Reply(200, [{}] * 100, {"ETag": '"1"'}))
    assert listed() == 100
    github.fail("pulls/comments", Reply(304, b""))
    github.fail("pulls/comments", Reply(200, [{}] * 100, {"Link": '<comments?page=1>; rel="next"'}))
    assert listed() == 101


def test_git_gets_the_token_and_the_clone_does_not(github, client, tmp_path):
    def clone(variables):
        command = ["git", "clone", "-q", f"{client.access.web_url}/acme/shop.git", tmp_path / "clone"]
        env = os.environ | github.environment | {"GIT_TERMINAL_PROMPT": "0"} | variables
        return subprocess.run(command, env=env, capture_output=True).returncode

    assert clone({}) != 0
    assert clone(client.access.git_environment()) == 0
    assert "Authorization" not in (tmp_path / "clone/.git/config").read_text()


def test_access_comes_from_the_environment():
    access = GitHubAccess.from_environment(("A", "B"), {"A": " ", "B": "secret\n"})
    assert (access.token, urlsplit(access.web_url).hostname) == ("secret", "github.com")
    assert "secret" not in repr(access)
    for variables in ({"GITHUB_API_URL": "example.invalid"}, {"GITHUB_TOKEN": "two words"}):
        with pytest.raises(ReviewlabError, match=next(iter(variables))):
            GitHubAccess.from_environment(environment=variables)


@pytest.mark.skipif(not description.is_available(), reason="GitHub's description is installed with npm")
@pytest.mark.parametrize(
    ("template", "query", "problem"),
    [
        ("/repos/{owner}/{repo}", {}, "'full_name' is a required property"),
        ("/repos/{owner}/{repo}/pulls", {"state": "merged"}, "takes no state=merged"),
        ("/repos/{owner}/{repo}/nonsense", {}, "not one of GitHub's operations"),
    ],
)
def test_the_fake_is_held_to_the_description(tmp_path, template, query, problem):
    routes = Routes()
    routes.on("GET", template)(lambda request: {"id": 1})
    with (
        pytest.raises(AssertionError, match=problem),
        FakeGitHub(tmp_path, routes=[routes]) as github,
        GitHub(GitHubAccess(github.api_url)) as client,
    ):
        client.get(template.format(owner="acme", repo="shop"), **query)
