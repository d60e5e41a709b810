"""A scripted model on loopback. It speaks OpenAI's chat and responses, Anthropic's messages and Gemini's protocol.

    with ModelServer([Answer(status=429), {"findings": []}]) as server:
        os.environ.update(server.environment)
        ...
        assert "def total" in server.calls[0].prompt

A script is an answer, a list of answers whose last repeats, or a function from a `Call` to an answer.
An answer is an `Answer`, a string, or a dict, which is sent as JSON.
"""

import json
import select
import socket
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.model_protocols import PROTOCOLS, error_body


@dataclass(frozen=True)
class Answer:
    """With a `status` other than 200, `text` is the error's message. Token counts default to a quarter of the size."""

    text: str = ""
    status: int = 200
    headers: dict = field(default_factory=dict)
    cut_short: bool = False
    tokens: tuple[int, int] | None = None
    tool: tuple[str, dict | str] | None = None  # Calls this tool with these arguments. Codex's `exec` takes text.
    body: bytes | None = None  # Sent as it is, in place of the protocol's own.
    delay: float = 0
    hang: bool = False  # Says nothing until the client leaves.
    trickle: bool = False  # Sends a byte at a time until the client leaves.
    drop: bool = False  # Closes the connection without a word.


@dataclass(frozen=True)
class Call:
    """`protocol` is chat, responses (Codex), messages (Claude) or gemini. Header names are in lower case."""

    protocol: str
    path: str
    headers: dict
    body: dict
    model: str
    system: str
    prompt: str
    schema: dict | None
    abandoned: threading.Event = field(default_factory=threading.Event)  # Set when the client leaves early.


class ModelServer:
    """Serves inside a `with` block. `script` may be replaced at any time; `listener` is a socket to serve on."""

    def __init__(self, script="ok", listener=None):
        self.script = script
        self.calls = []
        self._changed = threading.Condition()
        self._listener = listener or socket.create_server(("127.0.0.1", 0), backlog=128)
        self.url = f"http://127.0.0.1:{self._listener.getsockname()[1]}"
        self.environment = {"OPENAI_BASE_URL": f"{self.url}/v1"}
        self.closing = threading.Event()

    @property
    def script(self):
        return self._script

    @script.setter
    def script(self, script):
        self._script = list(script) if isinstance(script, list) else script

    def __enter__(self):
        self._http = ThreadingHTTPServer(self._listener.getsockname(), _Handler, bind_and_activate=False)
        self._http.socket.close()
        self._http.socket, self._http.owner = self._listener, self
        threading.Thread(target=self._http.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._http.shutdown()
        self._http.server_close()

    def wait_for_calls(self, count):
        with self._changed:
            assert self._changed.wait_for(lambda: len(self.calls) >= count, timeout=120), "the calls never came"

    def answer(self, call):
        with self._changed:
            self.calls.append(call)
            self._changed.notify_all()
            step = self._script
            if isinstance(step, list):
                step = step.pop(0) if len(step) > 1 else step[0]
        step = step(call) if callable(step) else step
        return step if isinstance(step, Answer) else Answer(step if isinstance(step, str) else json.dumps(step))


def _count_prompt(call):
    """About a quarter of its size, but never a round number, which the client would test for truncation."""
    tokens = len(call.system + call.prompt) // 4 + 1
    while any((tokens + 4) % step <= 8 for step in (500, 512)):
        tokens += 1
    return tokens


def _unscripted_answer(call):
    """The answers to Gemini CLI that a script never sees."""
    if any(tool.get("functionDeclarations") == [] for tool in call.body.get("tools", ())):
        return Answer("A tool must declare a function", status=400)
    if ":generateContent" in call.path:
        # With no model named, the CLI first asks a small one how hard the request is.
        routing = {"complexity_reasoning": "-", "complexity_score": 1, "reasoning": "-", "model_choice": "flash"}
        return Answer(json.dumps(routing), tokens=(7, 3))
    return None


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        self.send_error(404)

    do_HEAD = do_GET

    def do_POST(self):
        data = self.rfile.read(int(self.headers["Content-Length"]))
        route = self.path.partition("?")[0]
        protocol = next((each for each in PROTOCOLS if route.endswith(each.endings)), None)
        if protocol is None:
            self.send_error(404)
            return
        body = json.loads(data)
        headers = {name.lower(): value for name, value in self.headers.items()}
        call = Call(protocol.name, self.path, headers, body, *protocol.read(route, body))
        answer = _unscripted_answer(call) or self.server.owner.answer(call)
        if answer.hang or answer.delay:
            self._wait(call, None if answer.hang else answer.delay)
        if not (answer.hang or answer.drop):
            with suppress(ConnectionError):
                self._send(call, answer, *self._content(protocol, call, answer))

    def _content(self, protocol, call, answer):
        if answer.body is not None:
            return "application/json", answer.body
        if answer.status != 200:
            return "application/json", error_body(answer.status, answer.text)
        tokens = answer.tokens or (_count_prompt(call), len(answer.text) // 4 + 1)
        return protocol.write(call, answer, *tokens)

    def _send(self, call, answer, content_type, content):
        self.send_response(answer.status)
        length = 2**20 if answer.trickle else len(content)
        for name, value in {"Content-Type": content_type, "Content-Length": length, **answer.headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        while answer.trickle and self._wait(call, 0.02):
            self.wfile.write(b" ")
        self.wfile.write(content)

    def _wait(self, call, seconds):
        """Whether the time passed with the client still there. None waits for as long as the server runs."""
        while not self.server.owner.closing.is_set():
            if select.select([self.connection], [], [], 0.05 if seconds is None else seconds)[0]:
                call.abandoned.set()
                break
            if seconds is not None:
                return True
        return False
