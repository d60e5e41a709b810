"""The adapter for an OpenAI-compatible endpoint: its address and key, and when to try again."""

import os
import time
from collections.abc import Mapping
from typing import ClassVar
from urllib.parse import SplitResult, urlsplit

from reviewlab.core.errors import ReviewlabError
from reviewlab.models.adapter import Adapter
from reviewlab.models.cancellation import Cancellation
from reviewlab.models.endpoint.dialect import Dialect
from reviewlab.models.endpoint.responses import read_reply, seconds_to_wait
from reviewlab.models.endpoint.transport import Transport
from reviewlab.models.failures import NO_USAGE, CallFailed, Failure
from reviewlab.models.model import Reply, Request, Status
from reviewlab.models.options import ModelOptions

_OPENAI = "https://api.openai.com/v1"
RETRY_PAUSES = (0.5, 2.0)
_WORTH_RETRYING = (Failure.RATE_LIMIT, Failure.SERVER, Failure.UNREACHABLE)
_LONGEST_PAUSE = 120


class ChatEndpoint(Adapter):
    provider = "openai"
    traced_provider = "openai"
    default_context_tokens = 32_000
    needs_model = True
    remedies: ClassVar[Mapping[Failure, str]] = {
        Failure.LOGIN: "Set OPENAI_API_KEY to a key for the server at OPENAI_BASE_URL.",
        Failure.UNKNOWN_MODEL: "Check the model's name, and OPENAI_BASE_URL, which usually ends in /v1.",
        Failure.UNREACHABLE: "Check OPENAI_BASE_URL, and that the server is running.",
    }

    def __init__(self, model: str, options: ModelOptions, cancellation: Cancellation) -> None:
        super().__init__(model, options, cancellation)
        self._base_url = os.environ.get("OPENAI_BASE_URL", "").strip().rstrip("/") or _OPENAI
        self._key = os.environ.get("OPENAI_API_KEY", "").strip()
        self._dialect = Dialect()
        headers = {"Content-Type": "application/json"} | ({"Authorization": f"Bearer {self._key}"} if self._key else {})
        self._address = _parse_address(self._base_url)
        path = self._address.path.rstrip("/").removesuffix("/chat/completions") + "/chat/completions"
        self._transport = Transport(self._address._replace(path=path).geturl(), headers, cancellation)

    def status(self) -> Status:
        shown = f"{self._address.scheme}://{self._address.netloc.rpartition('@')[2]}{self._address.path}"
        try:
            self._check_key()
        except CallFailed as failed:
            return Status(installed=True, location=shown, logged_in=False, problem=self._problem(failed))
        return Status(installed=True, location=shown)

    def _route(self) -> list[object]:
        return [self._base_url]

    def _check_key(self) -> None:
        if not self._key and self._base_url == _OPENAI:
            raise CallFailed(Failure.LOGIN, "OPENAI_API_KEY is not set", NO_USAGE)
        if not (self._key.isascii() and self._key.isprintable()):
            raise CallFailed(Failure.LOGIN, "OPENAI_API_KEY holds a character that no key has", NO_USAGE)

    def _call(self, request: Request) -> Reply:
        self._check_key()
        dialect, pauses = self._dialect, list(RETRY_PAUSES)
        while True:
            response = None
            try:
                response = self._transport.post(dialect.body(self.model, request), request.deadline)
                reply = read_reply(response, request)
            except CallFailed as failed:
                may_be_dialect = failed.kind in (Failure.OTHER, Failure.SERVER)
                if response and may_be_dialect and (other := dialect.after(response.status, failed.detail, request)):
                    dialect = other
                else:
                    self._pause_or_give_up(failed, response.retry_after if response else "", pauses, request.deadline)
            else:
                # Kept only now that it has worked: a guess at a vague complaint may have been wrong.
                self._dialect = dialect
                return reply

    def _pause_or_give_up(self, failed: CallFailed, retry_after: str, pauses: list[float], deadline: float) -> None:
        if failed.kind not in _WORTH_RETRYING or not pauses:
            raise failed
        usual, asked = pauses.pop(0), seconds_to_wait(retry_after)
        pause = usual if asked is None else asked
        if pause > min(deadline - time.monotonic(), _LONGEST_PAUSE):
            wish = f" (it asks for a wait of {asked:.0f} s)" if asked else ""
            raise CallFailed(failed.kind, failed.detail + wish, failed.usage)
        self.cancellation.sleep(pause, deadline)


def _parse_address(url: str) -> SplitResult:
    try:
        address = urlsplit(url)
        if address.scheme in ("http", "https") and address.hostname and address.port != 0:
            address.hostname.encode("idna")
            return address
    except ValueError:
        pass
    # The value is not shown, as it may hold a password.
    raise ReviewlabError("OPENAI_BASE_URL is not an HTTP address", "Write it like http://localhost:11434/v1.")
