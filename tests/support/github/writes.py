"""The operations on comments, reviews and check runs, with GitHub's limits on them."""

import re
from collections import defaultdict
from pathlib import Path

import yaml

from tests.support.github import access, changes, payloads
from tests.support.github.routing import Refused, Reply, Routes, paged, refusal
from tests.support.github.server import FakeGitHub

ROUTES = Routes()
TEMPLATES = Path(__file__).parents[3] / "src/reviewlab/integrations/install/templates"
ACTIONS = "github-actions[bot]"
MAX_BODY = 65_536
MAX_SUMMARY = 65_535
MAX_ANNOTATIONS = 50


class WritableGitHub(FakeGitHub):
    """`login` is who the token posts as. `comments` are by pull request number, and `checks` hold their annotations.

    The token has the permissions that the installed workflow asks for.
    """

    def __init__(self, folder):
        super().__init__(folder, routes=[ROUTES, changes.ROUTES, access.ROUTES])
        self.login, self.is_read_only = ACTIONS, False
        self.permissions = yaml.safe_load((TEMPLATES / "review.yml").read_text())["jobs"]["bot"]["permissions"]
        self.comments, self.reviews, self.checks = defaultdict(list), [], []
        self.check_authors, self.edited = {}, set()

    @property
    def writes(self):
        return [request for request in self.requests if request.method != "GET"]

    def add_comment(self, pull, body, author):
        pull.updated = next(self.ids)
        record = payloads.identity(pull.updated, self.url, self.url) | {"author_association": "MEMBER"}
        self.comments[pull.number].append(
            record | {"issue_url": self.url, "user": payloads.user(self, author), "body": body}
        )
        return self.comments[pull.number][-1]

    def edit_comment(self, comment, body):
        self.edited.add(comment["node_id"])
        comment |= {"body": body, "updated_at": payloads.time_of(next(self.ids))}

    def add_check(self, head, name, external_id):
        self.checks.append(
            payloads.identity(next(self.ids), self.url, self.url)
            | dict.fromkeys(["details_url", "conclusion", "started_at", "completed_at", "check_suite", "app"])
            | {"head_sha": head, "name": name, "external_id": external_id, "status": "queued", "pull_requests": []}
            | {"output": dict.fromkeys(["title", "summary", "text"]) | {"annotations_url": self.url}, "annotations": []}
        )
        self.check_authors[self.checks[-1]["id"]] = self.login
        return self.checks[-1]


@ROUTES.on("POST", "/graphql")
def list_last_edits(request):
    """The only query that is served."""
    assert "lastEditedAt" in request.json["query"]
    times = {each["node_id"]: each["updated_at"] for listed in request.github.comments.values() for each in listed}
    ids, edited = request.json["variables"]["ids"], request.github.edited
    return {"data": {"nodes": [{"id": id_, "lastEditedAt": times[id_] if id_ in edited else None} for id_ in ids]}}


@ROUTES.on("GET", "/user")
def get_user(request):
    github = request.github
    if github.login.endswith("[bot]"):
        return _not_accessible()
    profile = dict.fromkeys(["bio", "blog", "company", "email", "hireable", "location", "name"])
    counts = dict.fromkeys(["followers", "following", "public_gists", "public_repos"], 0)
    times = dict.fromkeys(["created_at", "updated_at"], "2024-01-01T00:00:00Z")
    return payloads.user(github, github.login) | profile | counts | times


@ROUTES.on("GET", "/repos/{owner}/{repo}/issues/{issue_number}/comments")
def list_comments(request):
    return paged(request, [dict(each) for each in request.github.comments[request.pull.number]])


@ROUTES.on("POST", "/repos/{owner}/{repo}/issues/{issue_number}/comments")
def create_comment(request):
    body = _within(_written(request)["body"], MAX_BODY)
    return Reply(201, dict(request.github.add_comment(request.pull, body, request.github.login)))


@ROUTES.on("PATCH", "/repos/{owner}/{repo}/issues/comments/{comment_id}")
def update_comment(request):
    """Whoever may write to the repository may edit anyone's comment."""
    comment = _by_id([x for each in request.github.comments.values() for x in each], request.parameters["comment_id"])
    request.github.edit_comment(comment, _within(_written(request)["body"], MAX_BODY))
    return dict(comment)


@ROUTES.on("POST", "/repos/{owner}/{repo}/pulls/{pull_number}/reviews")
def create_review(request):
    github, pull, review = request.github, request.pull, _written(request)
    if review["commit_id"] != pull.head or not all(_is_anchored(pull, each) for each in review["comments"]):
        return refusal(422, "Unprocessable Entity", errors=["Line could not be resolved"])
    for each in review["comments"]:
        place = {"side": each["side"], "start_line": each.get("start_line"), "author": github.login}
        pull.comment(each["path"], each["line"], _within(each["body"], MAX_BODY), **place)
    github.reviews.append(review)
    return pull.review(github.login, "COMMENTED")


@ROUTES.on("GET", "/repos/{owner}/{repo}/commits/{ref}/check-runs")
def list_checks(request):
    on_commit = [each for each in request.github.checks if each["head_sha"] == request.parameters["ref"]]
    reply = paged(request, [x for x in on_commit if request.query.get("check_name") in (None, x["name"])], _check)
    return Reply(200, {"total_count": len(reply.body), "check_runs": reply.body}, reply.headers)


@ROUTES.on("POST", "/repos/{owner}/{repo}/check-runs")
def create_check(request):
    given = _written_check(request)
    return Reply(201, _updated(request.github.add_check(given["head_sha"], given["name"], None), given))


@ROUTES.on("PATCH", "/repos/{owner}/{repo}/check-runs/{check_run_id}")
def update_check(request):
    check, given = _by_id(request.github.checks, request.parameters["check_run_id"]), _written_check(request)
    if request.github.check_authors[check["id"]] != request.github.login:
        return refusal(403, "Invalid app_id `1` - check run can only be modified by the GitHub App that created it.")
    return _updated(check, given)


@ROUTES.on("GET", "/repos/{owner}/{repo}/check-runs/{check_run_id}/annotations")
def list_annotations(request):
    unset = dict.fromkeys(["start_column", "end_column", "raw_details"]) | {"blob_href": ""}
    check = _by_id(request.github.checks, request.parameters["check_run_id"])
    return paged(request, check["annotations"], lambda each: unset | each)


def _written(request):
    if request.github.is_read_only or "authorization" not in request.headers:
        raise Refused(_not_accessible())
    return request.json


def _written_check(request):
    if not request.github.login.endswith("[bot]"):
        raise Refused(refusal(403, "You must authenticate via a GitHub App."))
    output = _written(request)["output"]
    _within(output["summary"], MAX_SUMMARY)
    _within(output.get("text", ""), MAX_SUMMARY)
    for annotation in _within(output.get("annotations", []), MAX_ANNOTATIONS):
        _within(annotation["title"], 255)
    return request.json


def _updated(check, given):
    """Annotations are appended, and never replaced."""
    output = dict(given["output"])
    check["annotations"] += output.pop("annotations", [])
    check |= given | {"output": check["output"] | output}
    return _check(check)


def _check(check):
    shown = {name: value for name, value in check.items() if name != "annotations"}
    return shown | {"output": check["output"] | {"annotations_count": len(check["annotations"])}}


def _is_anchored(pull, comment):
    """Both ends must be in one hunk of a patch that GitHub shows."""
    patch = next((x.get("patch", "") for x in changes.files_of(pull) if x["filename"] == comment["path"]), "")
    sign, start, end = "-" if comment["side"] == "LEFT" else r"\+", comment.get("start_line"), comment["line"]
    hunks = re.findall(rf"(?m)^@@[^@]* {sign}(\d+)(?:,(\d+))? ", patch)
    return start != end and any(int(at) <= (start or end) <= end < int(at) + int(size or 1) for at, size in hunks)


def _within(value, limit):
    if len(value) > limit:
        error = {"code": "custom", "field": "body", "message": f"is too long (maximum is {limit})"}
        raise Refused(refusal(422, "Validation Failed", errors=[error]))
    return value


def _by_id(records, id_):
    if record := next((each for each in records if str(each["id"]) == id_), None):
        return record
    raise Refused(refusal(404, "Not Found"))


def _not_accessible():
    return refusal(403, "Resource not accessible by integration")
