"""The operations. A handler takes the server, the account (None for no one) and the request."""

import json
import re
from urllib.parse import urlencode

from tests.support.github.routing import Refused, Reply, Routes
from tests.support.gitlab.hosting import DEVELOPER, REPORTER
from tests.support.gitlab.markdown import find_quick_actions, find_references

ROUTES = Routes()
PROJECT = "/projects/{project}"
MR = f"{PROJECT}/merge_requests/{{iid}}"
_COLLAPSED, _TOO_LARGE = 20_480, 204_800


def refuse(status, message):
    raise Refused(Reply(status, {"message": message}))


def _sign_in(account):
    return account or refuse(401, "401 Unauthorized")


def _project(gitlab, account, request):
    project = gitlab.projects.get(request.parameters["project"])
    if not project or (project.private and not (account and account.role >= REPORTER)):
        refuse(404, "404 Project Not Found")
    return project


def _merge_request(gitlab, account, request):
    return _project(gitlab, account, request).requests.get(int(request.parameters["iid"])) or refuse(
        404, "404 Not found"
    )


def _paged(gitlab, request, items):
    size, page = min(int(request.query.get("per_page", 20)), gitlab.page_size), int(request.query.get("page", 1))
    link = f'<{gitlab.api_url}{request.path}?{urlencode(request.query | {"page": page + 1})}>; rel="next"'
    headers = {"X-Next-Page": page + 1, "Link": link} if page * size < len(items) else {"X-Next-Page": ""}
    return Reply(200, items[(page - 1) * size : page * size], headers)


@ROUTES.on("GET", "/user")
def own_user(gitlab, account, request):
    return _sign_in(account).record | {"bot": account.bot}


@ROUTES.on("GET", "/users/{id}")
def user(gitlab, account, request):
    _sign_in(account)
    found = gitlab.accounts[int(request.parameters["id"])]
    return found.record | {"bot": found.bot}


@ROUTES.on("GET", f"{PROJECT}/members/all/{{id}}")
def member(gitlab, account, request):
    _project(gitlab, _sign_in(account), request)
    found = gitlab.accounts[int(request.parameters["id"])]
    return found.record | {"access_level": found.role} if found.role else refuse(404, "404 Not found")


@ROUTES.on("GET", f"{PROJECT}/repository/files/{{file}}/raw")
def raw_file(gitlab, account, request):
    name = f"{request.query['ref']}:{request.parameters['file']}"
    data = _project(gitlab, account, request).read("cat-file", "blob", name)
    return refuse(404, "404 File Not Found") if data is None else Reply(200, data, {"Content-Type": "text/plain"})


@ROUTES.on("GET", f"{PROJECT}/repository/tree")
def tree(gitlab, account, request):
    flags = ["-r", "-t"] if request.query.get("recursive") else []
    folder = [request.query["path"] + "/"] if "path" in request.query else []
    listing = _project(gitlab, account, request).read("ls-tree", "-z", *flags, request.query["ref"], *folder)
    rows = re.findall(r"(\d+) (\w+) (\w+)\t([^\0]+)", (listing or refuse(404, "404 Tree Not Found")).decode())
    return _paged(gitlab, request, [dict(zip(("mode", "type", "id", "path"), row, strict=True)) for row in rows])


@ROUTES.on("GET", MR)
def merge_request(gitlab, account, request):
    found = _merge_request(gitlab, account, request)
    changes = len(list(found.list_diffs()))
    return {
        "id": found.id,
        "iid": found.number,
        "title": found.title,
        "description": found.body or None,
        "state": found.state,
        "author": found.author.record,
        "labels": found.labels,
        "source_branch": "work",
        "target_branch": "main",
        "sha": found.head,
        "diff_refs": {f"{end}_sha": found.versions[-1][f"{end}_commit_sha"] for end in ("base", "start", "head")},
        "changes_count": f"{gitlab.max_files}+" if changes > gitlab.max_files else str(changes),
    }


@ROUTES.on("GET", f"{MR}/versions")
def versions(gitlab, account, request):
    return _paged(gitlab, request, _merge_request(gitlab, _sign_in(account), request).versions[::-1])


@ROUTES.on("GET", f"{MR}/diffs")
def diffs(gitlab, account, request):
    def limit(entry):
        size = len(entry["diff"])
        flags = {"collapsed": _COLLAPSED <= size < _TOO_LARGE, "too_large": size >= _TOO_LARGE}
        return entry | ({"diff": ""} if size >= _COLLAPSED else {}) | (flags if gitlab.release >= (18, 4) else {})

    entries = list(map(limit, _merge_request(gitlab, account, request).list_diffs()))
    return _paged(gitlab, request, entries[: gitlab.max_files])


@ROUTES.on("GET", f"{MR}/approvals")
def approvals(gitlab, account, request):
    given = _merge_request(gitlab, _sign_in(account), request).approvals.values()
    return {"approved_by": [each if gitlab.release >= (18, 4) else {"user": each["user"]} for each in given]}


@ROUTES.on("GET", f"{MR}/notes")
def notes(gitlab, account, request):
    found = _merge_request(gitlab, _sign_in(account), request).notes
    return _paged(gitlab, request, found if request.query.get("sort") == "asc" else found[::-1])


@ROUTES.on("POST", f"{MR}/notes")
def add_note(gitlab, account, request):
    return Reply(201, _merge_request(gitlab, account, request).say(account, _read_body(gitlab, request)))


@ROUTES.on("PUT", f"{MR}/notes/{{id}}")
def edit_note(gitlab, account, request):
    found = _merge_request(gitlab, account, request)
    note = next((x for x in found.notes if x["id"] == int(request.parameters["id"])), None) or refuse(404, "404")
    if note["author"]["id"] != account.id:
        refuse(403, "403 Forbidden")
    found.edit(note, _read_body(gitlab, request))
    return note


@ROUTES.on("GET", f"{MR}/discussions")
def discussions(gitlab, account, request):
    threads = {}
    for note in _merge_request(gitlab, _sign_in(account), request).notes:
        threads.setdefault(note["discussion"], []).append(note)
    return _paged(gitlab, request, [{"id": name, "notes": listed} for name, listed in threads.items()])


@ROUTES.on("POST", f"{MR}/discussions")
def start_discussion(gitlab, account, request):
    found, position = _merge_request(gitlab, account, request), request.json["position"]
    if position["position_type"] != "text" or not _is_in_diff(found, position):
        refuse(400, '400 Bad request - Note {:line_code=>["can\'t be blank", "must be a valid line code"]}')
    note = found.say(account, _read_body(gitlab, request), position=position, resolved=False, resolved_by=None)
    return Reply(201, {"id": note["discussion"], "notes": [note]})


@ROUTES.on("PUT", f"{MR}/discussions/{{id}}")
def resolve_discussion(gitlab, account, request):
    found = _merge_request(gitlab, account, request)
    if account.role < DEVELOPER:
        refuse(403, "403 Forbidden")
    thread = [note for note in found.notes if note["discussion"] == request.parameters["id"]]
    for note in thread:
        found.resolve(account, note, request.json["resolved"])
    return {"id": request.parameters["id"], "notes": thread}


def list_editors(gitlab, account, request):
    """The one GraphQL query."""
    assert request.query["query"].count("{") == request.query["query"].count("}")
    given = json.loads(request.query["variables"])
    request.parameters = {"project": given["project"], "iid": given["iid"]}
    found, start = _merge_request(gitlab, account, request), int(given["after"] or 0)
    end = start + gitlab.page_size
    nodes = [
        {"id": f"gid://gitlab/Note/{note['id']}", "lastEditedBy": {"id": "1"} if note["id"] in found.edited else None}
        for note in found.notes[start:end]
    ]
    page = {"nodes": nodes, "pageInfo": {"hasNextPage": end < len(found.notes), "endCursor": str(end)}}
    return {"data": {"project": {"mergeRequest": {"notes": page}}}}


def _read_body(gitlab, request):
    if len(body := request.json["body"]) > 1_000_000:
        refuse(400, '400 Bad request - Note {:note=>["is too long"]}')
    gitlab.effects += find_quick_actions(body) + find_references(body)
    return body


def _is_in_diff(found, position):
    """An added line has only its new number, a removed one only its old, and an unchanged one both."""
    ends = ("base", "start", "head")
    version = next((v for v in found.versions if all(v[f"{x}_commit_sha"] == position[f"{x}_sha"] for x in ends)), None)
    diffs = found.list_diffs(version) if version else ()
    patch = next((x["diff"] for x in diffs if all(x[p] == position.get(p) for p in ("old_path", "new_path"))), "")
    for line in patch.split("\n")[:-1]:
        if header := re.match(r"@@ -(\d+)\S* \+(\d+)", line):
            old, new = map(int, header.groups())
        elif line[0] != "\\":
            numbers = (None if line[0] == "+" else old, None if line[0] == "-" else new)
            if numbers == (position.get("old_line"), position.get("new_line")):
                return True
            old, new = old + (line[0] != "+"), new + (line[0] != "-")
    return False
