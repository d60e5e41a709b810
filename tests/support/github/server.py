"""What GitHub does for every operation: tokens, rate limits and ETags; and failures, on request."""

import hashlib
import json
import re
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from urllib.parse import parse_qsl, urlsplit

from tests.support.github import access, description, git_http, reads
from tests.support.github.hosting import Project
from tests.support.github.routing import Refused, Reply, Request, find_handler, refusal

PREFIX = "/api/v3"  # as on Enterprise Server


@dataclass
class Fault:
    pattern: str
    reply: Reply
    times: int
    carried_out: bool


class FakeGitHub:
    """Serves inside a `with` block, and fails on leaving it if an exchange broke GitHub's description.

    `requests` are those made of the API, each with its `reply`, and `fetches` those made by git.
    """

    def __init__(self, folder, routes=(), token="fake-token-for-tests", listener=("127.0.0.1", 0)):
        self.folder = folder / "github"
        self.token = token
        self.projects, self.requests, self.fetches = {}, [], []
        self.page_size = 100
        self.permissions = None  # the token's, as a workflow gives them; None is any
        self.ids = count(1000)
        self._tables = [*routes, reads.ROUTES]
        self._faults, self._crashes, self._unchecked = [], [], []
        self._lock = threading.RLock()
        self.limit_rate(5000, 3600)
        self._server = ThreadingHTTPServer(listener, Handler)
        self._server.forge = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        self.api_url = self.url + PREFIX
        self.environment = {"GITHUB_API_URL": self.api_url, "GITHUB_TOKEN": token, "no_proxy": "127.0.0.1"}

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, error_type, *_):
        self._server.shutdown()
        self._server.server_close()
        if self._crashes:
            raise self._crashes[0]
        if error_type is None and description.is_available():
            broken = [problem for each in self._unchecked for problem in description.violations(*each)]
            assert not broken, "\n".join(dict.fromkeys(broken))

    def create(self, name, files, private=False):
        self.projects[name.lower()] = project = Project(self, name, files, private)
        return project

    def limit_rate(self, requests, seconds):
        self._allowance, self._window = requests, seconds
        self._remaining, self._reset = requests, 0

    def fail(self, pattern, reply, times=1, carried_out=False):
        """Gives `reply` to the next requests whose "METHOD path" has the pattern, perhaps after doing as they ask."""
        self._faults.append(Fault(pattern, reply, times, carried_out))

    def answer(self, method, target, headers, body):
        address = urlsplit(target)
        path = "/graphql" if address.path == "/api/graphql" else address.path.removeprefix(PREFIX)
        request = Request(self, method, path, dict(parse_qsl(address.query)), headers, body)
        log, serve = (self.fetches, git_http.serve) if path == address.path else (self.requests, self._serve)
        with self._lock:
            log.append(request)
            fault = next((x for x in self._faults if x.times and re.search(x.pattern, f"{method} {path}")), None)
            try:
                request.reply = serve(request) if not fault or fault.carried_out else None
            except Exception as error:
                self._crashes.append(error)
                request.reply = refusal(500, "Server Error")
            if fault:
                fault.times -= 1
                request.reply = fault.reply
        return request.reply

    def _serve(self, request):
        if "user-agent" not in request.headers:
            return refusal(403, "Request forbidden by administrative rules.")
        if request.headers.get("authorization", self.token).split()[-1] != self.token:
            return refusal(401, "Bad credentials")
        if time.time() >= self._reset:
            self._remaining, self._reset = self._allowance, int(time.time()) + self._window
        if not self._remaining:
            return refusal(403, "API rate limit exceeded", self._rate_headers())
        reply = self._route(request)
        if request.method == "GET" and reply.status == 200:
            reply.headers["ETag"] = f'W/"{hashlib.sha256(_encoded(reply.body)).hexdigest()}"'
            if request.headers.get("if-none-match") == reply.headers["ETag"]:
                return Reply(304, None, reply.headers | self._rate_headers())
        self._remaining -= 1
        return Reply(reply.status, reply.body, reply.headers | self._rate_headers())

    def _route(self, request):
        try:
            handler = find_handler(self._tables, request)
            if self.permissions is not None:
                access.check_scope(request, self.permissions)
            reply = handler(request)
        except Refused as refused:
            reply = refused.args[0]
        reply = reply if isinstance(reply, Reply) else Reply(200, reply)
        if request.template not in ("", "/graphql"):
            self._unchecked.append((request, reply))
        return reply

    def _rate_headers(self):
        values = {"Limit": self._allowance, "Remaining": self._remaining, "Reset": self._reset}
        return {f"X-RateLimit-{name}": value for name, value in values.items()}


def _encoded(body):
    return b"" if body is None else body if isinstance(body, bytes) else json.dumps(body).encode()


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(ConnectionError):  # a client that was killed
            super().handle()

    def respond(self):
        headers = {name.lower(): value for name, value in self.headers.items()}
        body = self.rfile.read(int(headers.get("content-length", 0)))
        reply = self.server.forge.answer(self.command, self.path, headers, body)
        if reply.status is None:
            self.close_connection = True
            return
        data = _encoded(reply.body)
        self.send_response(reply.status)
        for name, value in {"Content-Type": "application/json", "Content-Length": len(data), **reply.headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    do_GET = do_POST = do_PATCH = do_PUT = do_DELETE = respond

    def log_message(self, *_):
        pass
