"""Cloning and fetching, answered by git's own server."""

import base64
import os
import re
import subprocess

from tests.support.github.routing import Reply


def serve(request):
    found = re.fullmatch(r"/([^/]+/[^/]+?)(?:\.git)?(/info/refs|/git-upload-pack)", request.path)
    if not found or not (project := request.github.projects.get(found[1].lower())):
        return Reply(404)
    password = base64.b64decode(request.headers.get("authorization", "").partition(" ")[2]).partition(b":")[2]
    if (project.private or password) and password.decode() != request.github.token:
        return Reply(401, None, {"WWW-Authenticate": 'Basic realm="GitHub"'})
    variables = {
        "GIT_HTTP_EXPORT_ALL": "1",
        "GIT_PROJECT_ROOT": str(project.root),
        "PATH_INFO": f"/.git{found[2]}",
        "REQUEST_METHOD": request.method,
        "QUERY_STRING": "service=git-upload-pack" if request.query else "",
        "CONTENT_TYPE": request.headers.get("content-type", ""),
        "HTTP_CONTENT_ENCODING": request.headers.get("content-encoding", ""),
        "GIT_PROTOCOL": request.headers.get("git-protocol", ""),
    }
    run = subprocess.run(["git", "http-backend"], input=request.body, capture_output=True, env=os.environ | variables)
    head, _, body = run.stdout.partition(b"\r\n\r\n")
    headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
    return Reply(int(headers.pop("Status", "200")[:3]), body, headers)
