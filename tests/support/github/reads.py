"""The operations that read repositories, pull requests and review comments."""

from tests.support.github import payloads
from tests.support.github.routing import Routes, paged

ROUTES = Routes()


@ROUTES.on("GET", "/repos/{owner}/{repo}")
def get_repository(request):
    return payloads.repository(request.project)


@ROUTES.on("GET", "/repos/{owner}/{repo}/pulls")
def list_pulls(request):
    pulls = [
        pull for pull in request.project.pulls.values() if request.query.get("state", "open") in (pull.state, "all")
    ]
    return paged(request, _ordered(request, pulls, "desc"), payloads.listed_pull)


@ROUTES.on("GET", "/repos/{owner}/{repo}/pulls/{pull_number}")
def get_pull(request):
    return payloads.whole_pull(request.pull)


@ROUTES.on("GET", "/repos/{owner}/{repo}/pulls/comments")
def list_review_comments_of_repository(request):
    comments = [comment for pull in request.project.pulls.values() for comment in pull.comments]
    return paged(request, _ordered(request, comments, "asc"), payloads.review_comment)


@ROUTES.on("GET", "/repos/{owner}/{repo}/pulls/{pull_number}/comments")
def list_review_comments(request):
    return paged(request, _ordered(request, request.pull.comments, "asc"), payloads.review_comment)


def _ordered(request, items, default):
    return sorted(items, key=lambda item: item.id, reverse=request.query.get("direction", default) == "desc")
