"""What a token may do, and the operations that say who may write, who approved and what was pushed."""

import re

from tests.support.github import payloads
from tests.support.github.routing import Refused, Routes, paged, refusal

ROUTES = Routes()
# The permission that each operation needs. Any token may read metadata.
_SCOPES = {
    "check-runs": "checks",
    "/pulls|/issues/": "pull-requests",
    "/contents/|/git/|/compare/|/activity": "contents",
}
# `permission` is the base role, of a custom role too.
_BASE_ROLES = {"admin": "admin", "maintain": "write", "write": "write", "triage": "read", "read": "read"}
_BASE_ROLES |= {"release-manager": "write", "writer-of-docs": "read"}


def check_scope(request, permissions):
    scope = next((scope for pattern, scope in _SCOPES.items() if re.search(pattern, request.template)), None)
    if scope and permissions.get(scope) not in (("read", "write") if request.method == "GET" else ("write",)):
        raise Refused(refusal(403, "Resource not accessible by integration"))


@ROUTES.on("GET", "/repos/{owner}/{repo}/collaborators/{username}/permission")
def get_permission(request):
    """Anyone may read a public repository."""
    role = request.project.roles.get(request.parameters["username"].lower(), "read")
    return {"permission": _BASE_ROLES[role], "role_name": role, "user": None}


@ROUTES.on("GET", "/repos/{owner}/{repo}/pulls/{pull_number}/reviews")
def list_reviews(request):
    return paged(request, request.pull.reviews, dict)


@ROUTES.on("GET", "/repos/{owner}/{repo}/issues/{issue_number}/events")
def list_events(request):
    def describe(event):
        id_, name = event
        unset = dict.fromkeys(["commit_id", "commit_url", "performed_via_github_app"])
        actor = payloads.user(request.github, request.pull.author)
        return payloads.identity(id_, request.github.url, request.github.url) | unset | {"event": name, "actor": actor}

    return paged(request, request.pull.events, describe)


@ROUTES.on("GET", "/repos/{owner}/{repo}/activity")
def list_activity(request):
    """The newest first. A fork that was never created here stands for a private one, which the token cannot see."""
    pushes = [
        {"id": id_, "node_id": "A", "ref": ref, "before": before, "after": after, "timestamp": payloads.time_of(id_)}
        for pull in request.project.pulls.values()
        for id_, before, after in reversed(pull.pushes)
        if (ref := f"refs/heads/work-{pull.number}") == request.query["ref"]
    ]
    return paged(request, pushes, lambda push: push | {"activity_type": "push", "actor": None})


@ROUTES.on("GET", "/repos/{owner}/{repo}/git/matching-refs/{ref}")
def list_refs(request):
    url, rows = request.github.url, request.project.git("for-each-ref", "--format=%(refname) %(objectname)")
    return [
        {"ref": ref, "node_id": "R", "url": url, "object": {"type": "commit", "sha": sha, "url": url}}
        for ref, sha in map(str.split, rows.splitlines())
        if ref.startswith(f"refs/{request.parameters['ref']}")
    ]
