"""Requests, replies and tables of routes."""

import json
import re
from dataclasses import dataclass, field
from urllib.parse import unquote, urlencode


class Refused(Exception):
    """Ends a handler early, with its one argument as the reply."""


@dataclass
class Request:
    """`path` lacks the API's prefix. `template` is the route that took it, and `parameters` its filled places."""

    github: object
    method: str
    path: str
    query: dict
    headers: dict
    body: bytes
    template: str = ""
    parameters: dict = field(default_factory=dict)
    reply: "Reply | None" = None

    @property
    def json(self):
        return json.loads(self.body) if self.body else None

    @property
    def project(self):
        project = self.github.projects.get("{owner}/{repo}".format(**self.parameters).lower())
        if project is None or (project.private and "authorization" not in self.headers):
            raise Refused(refusal(404, "Not Found"))
        return project

    @property
    def pull(self):
        number = self.parameters.get("pull_number") or self.parameters["issue_number"]
        if not number.isdigit() or int(number) not in self.project.pulls:
            raise Refused(refusal(404, "Not Found"))
        return self.project.pulls[int(number)]


@dataclass
class Reply:
    """Bytes are sent as they are, and anything else as JSON. With no status, the connection is just closed."""

    status: int | None = 200
    body: object = None
    headers: dict = field(default_factory=dict)


def refusal(status, message, headers=None, **more):
    return Reply(
        status, {"message": message, "documentation_url": "https://docs.github.com/rest", **more}, headers or {}
    )


def paged(request, items, describe=lambda item: item):
    size = min(int(request.query.get("per_page", 30)), request.github.page_size)
    page, last = int(request.query.get("page", 1)), max(-(-len(items) // size), 1)
    links = ({"prev": page - 1} if page > 1 else {}) | ({"next": page + 1, "last": last} if page < last else {})
    link = ", ".join(
        f'<{request.github.api_url}{request.path}?{urlencode(request.query | {"page": number})}>; rel="{relation}"'
        for relation, number in links.items()
    )
    shown = [describe(item) for item in items[(page - 1) * size : page * size]]
    return Reply(200, shown, {"Link": link} if link else {})


class Routes:
    """`@ROUTES.on("GET", "/repos/{owner}/{repo}")`, with the path spelled as in GitHub's description.

    A handler takes a `Request` and returns a `Reply`, or the body of a 200.
    """

    def __init__(self):
        self.handlers = {}

    def on(self, method, template):
        return lambda handler: self.handlers.setdefault((method, template), handler)


def find_handler(tables, request):
    """Fills in the request's template and parameters. The most literal route wins, and then the earliest table."""
    routes = [route for table in tables for route in table.handlers.items()]
    for (method, template), handler in sorted(routes, key=lambda route: route[0][1].count("{")):
        pattern = re.sub(r"\{(\w+)\}", r"(?P<\1>[^/]+)", template).replace("<path>[^/]", "<path>.")
        pattern = pattern.replace("matching-refs/(?P<ref>[^/]", "matching-refs/(?P<ref>.")
        if method == request.method and (found := re.fullmatch(pattern, request.path)):
            request.template = template
            request.parameters = {name: unquote(value) for name, value in found.groupdict().items()}
            return handler
    raise Refused(refusal(404, "Not Found"))


def drop_fields(monkeypatch, server, names):
    """Has a fake forge leave these fields out of every reply."""

    def strip(value):
        if isinstance(value, dict):
            return {name: strip(inner) for name, inner in value.items() if name not in names}
        return list(map(strip, value)) if isinstance(value, list) else value

    def answer(*request):
        reply = whole(*request)
        return Reply(reply.status, strip(reply.body), reply.headers)

    whole = server.answer
    monkeypatch.setattr(server, "answer", answer)
