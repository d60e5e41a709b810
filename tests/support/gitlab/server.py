"""What GitLab does for every operation: tokens, scopes and rate limits; and failures, on request."""

import re
import ssl
import threading
import time
from datetime import UTC, datetime, timedelta
from http.server import ThreadingHTTPServer
from itertools import count
from urllib.parse import parse_qsl, urlsplit

from tests.support.github.routing import Refused, Reply, Request, find_handler
from tests.support.github.server import Fault, Handler
from tests.support.gitlab.hosting import DEVELOPER, Account, Project
from tests.support.gitlab.routes import MR, PROJECT, ROUTES, list_editors, refuse

_FOR_JOB_TOKENS = (MR, f"{MR}/notes", f"{PROJECT}/repository/files/{{file}}/raw")


class FakeGitLab:
    """Serves inside a `with` block, and fails on leaving it if a note ran a quick action or made a reference.

    `root` is the folder that it is served from. Before `release` 18.4, diffs have no flags, approvals no time, and a
    job's token reads no merge request.
    """

    token, job_token = "own-token-for-tests", "job-token-for-tests"

    def __init__(self, folder, root="", certificate=None):
        self.folder = folder / "gitlab"
        self.projects, self.requests, self.accounts, self.effects = {}, [], {}, []
        self.page_size, self.max_files, self.release, self.scope, self.diff_flags = 100, 1000, (19, 0), "api", ()
        self.ids, self._seconds = count(1000), count()
        self.author = self.add_user("author", DEVELOPER)
        self.bot = self.add_user("project_1_bot_review", DEVELOPER, bot=True)
        self._faults, self._crashes, self._lock = [], [], threading.RLock()
        self.limit_notes(60, 60)
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._server.forge = self
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(*certificate)
            self._server.socket = context.wrap_socket(self._server.socket, server_side=True)
        self.url = f"http{'s' * bool(certificate)}://127.0.0.1:{self._server.server_port}{root}"
        self.api_url, self._prefix = f"{self.url}/api/v4", f"{root}/api/v4"
        self.environment = {"GITLAB_URL": self.url, "GITLAB_TOKEN": self.token, "no_proxy": "127.0.0.1"}

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()
        if self._crashes:
            raise self._crashes[0]
        assert not self.effects

    def now(self):
        moment = datetime(2026, 1, 1, tzinfo=UTC) + timedelta(seconds=next(self._seconds))
        return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")

    def add_user(self, name, role=0, **details):
        account = Account(next(self.ids), name, role, **details)
        self.accounts[account.id] = account
        return account

    def create(self, path, files, private=True):
        project = Project(self, path, files, private)
        self.projects |= {path: project, str(project.id): project}
        return project

    def limit_notes(self, notes, seconds):
        self._allowance, self._window, self._reset = notes, seconds, 0

    def fail(self, pattern, reply, times=1, carried_out=False):
        """Gives `reply` to the next requests whose "METHOD path" has the pattern, perhaps after doing as they ask."""
        self._faults.append(Fault(pattern, reply, times, carried_out))

    def answer(self, method, target, headers, body):
        address = urlsplit(target)
        request = Request(self, method, address.path, dict(parse_qsl(address.query)), headers, body)
        with self._lock:
            self.requests.append(request)
            fault = next((x for x in self._faults if x.times and re.search(x.pattern, f"{method} {target}")), None)
            try:
                reply = self._serve(request) if not fault or fault.carried_out else None
            except Refused as refused:
                reply = refused.args[0]
            except Exception as error:
                self._crashes.append(error)
                reply = Reply(500)
            if fault:
                fault.times -= 1
                reply = fault.reply
            request.reply = reply if isinstance(reply, Reply) else Reply(200, reply)
        return request.reply

    def _serve(self, request):
        if request.path == self._prefix.replace("/v4", "/graphql"):
            return list_editors(self, self._authenticate(request), request)
        if not request.path.startswith(self._prefix):
            refuse(404, "404 Not Found")
        request.path = request.path.removeprefix(self._prefix)
        handler = find_handler([ROUTES], request)
        account = self._authenticate(request)
        if request.method == "POST":
            self._count_note()
        return handler(self, account, request)

    def _authenticate(self, request):
        """The account, or None. Where a job's token is not taken, it is ignored."""
        token, job_token = request.headers.get("private-token"), request.headers.get("job-token")
        if token not in (None, self.token) or job_token not in (None, self.job_token):
            refuse(401, "401 Unauthorized")
        if request.method != "GET" and not token:
            refuse(401, "401 Unauthorized")
        if request.method != "GET" and self.scope != "api":
            description = "The request requires higher privileges than provided by the access token."
            raise Refused(Reply(403, {"error": "insufficient_scope", "error_description": description}))
        is_taken = job_token and self.release >= (18, 4) and request.template in _FOR_JOB_TOKENS
        return self.bot if token else self.author if is_taken else None

    def _count_note(self):
        if time.time() >= self._reset:
            self._remaining, self._reset = self._allowance, time.time() + self._window
        if not self._remaining:
            message = {"error": "This endpoint has been requested too many times. Try again later."}
            raise Refused(Reply(429, {"message": message}, {"Retry-After": self._window}))
        self._remaining -= 1
