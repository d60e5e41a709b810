"""The `openai` provider: the address and key of an endpoint, and when to retry."""

import os
import time
from collections.abc import Mapping
from dataclasses import replace
from typing import ClassVar
from urllib.parse import SplitResult, urlsplit

from reviewlab.core.errors import ReviewlabError
from reviewlab.core.usage import Usage
from reviewlab.llm.cancellation import Cancellation
from reviewlab.llm.failures import NO_USAGE, CallFailed, Failure, find_context_size
from reviewlab.llm.model import Model, Reply, Request, Status
from reviewlab.llm.openai.dialect import Dialect
from reviewlab.llm.openai.responses import read_delay, read_reply
from reviewlab.llm.openai.transport import Response, Transport
from reviewlab.llm.options import ModelOptions
from reviewlab.runtime.cache import DiskCache

_OPENAI = "https://api.openai.com/v1"
RETRY_PAUSES = (0.5, 2.0)
RATE_LIMIT_PAUSES = (1, 2, 4, 8, 16, 32)  # together they outlast a limit per minute
_MAX_PAUSE = 120
_MAX_REASONING_TOKENS = 64_000
_MAY_BE_BILLED = (200, 504)
_PROXY_TIMEOUT = 524  # the model ran on and was billed, and would take as long again
_AZURE_HOSTS = (".azure.com", ".azure.us", ".azure.cn", ".azure-api.net")


class ChatEndpoint(Model):
    """A model behind an OpenAI-compatible chat completions endpoint."""

    provider = "openai"
    traced_provider = "openai"
    default_context_tokens = 32_000
    needs_model = True
    remedies: ClassVar[Mapping[Failure, str]] = {
        Failure.LOGIN: "Set OPENAI_API_KEY to a key for the server at OPENAI_BASE_URL.",
        Failure.UNKNOWN_MODEL: "Check the model's name, and OPENAI_BASE_URL, which usually ends in /v1.",
        Failure.UNREACHABLE: "Check OPENAI_BASE_URL, and that the server is running.",
    }

    def __init__(self, model: str, options: ModelOptions, cancellation: Cancellation | None) -> None:
        self._base_url = os.environ.get("OPENAI_BASE_URL", "").strip().rstrip("/") or _OPENAI
        self._address = _parse_address(self._base_url)
        if self._address.hostname == "api.openai.com":
            # Its models reason within the output limit, and it says so when a limit is too high for one.
            self.default_context_tokens, self.default_output_tokens = 128_000, 32_000
        super().__init__(model, options, cancellation)
        self.reasoning_tokens = options.output_tokens or min(4 * self.output_tokens, _MAX_REASONING_TOKENS)
        self._known_to_report_cost = DiskCache("endpoints-with-cost", max_bytes=2**20)
        is_openrouter = self._address.hostname == "openrouter.ai"
        self.reports_cost = is_openrouter or self._known_to_report_cost.get(self.identity) is True
        self._key = os.environ.get("OPENAI_API_KEY", "").strip()
        self._dialect = Dialect()
        self._has_answered = False
        path = self._address.path.rstrip("/").removesuffix("/chat/completions") + "/chat/completions"
        headers = {"Content-Type": "application/json"} | ({"Authorization": f"Bearer {self._key}"} if self._key else {})
        is_azure = str(self._address.hostname).endswith(_AZURE_HOSTS) or "/openai/deployments/" in self._address.path
        # Azure takes a key in a header of its own, and as the bearer only an Entra ID token, which is a JWT.
        if is_azure and self._key and not self._key.startswith("eyJ"):
            headers["api-key"] = self._key
        self._transport = Transport(self._address._replace(path=path).geturl(), headers, self.cancellation)

    def status(self) -> Status:
        shown = f"{self._address.scheme}://{self._address.netloc.rpartition('@')[2]}{self._address.path}"
        try:
            self._check_key()
        except CallFailed as failed:
            return Status(installed=True, location=shown, logged_in=False, problem=self._describe_failure(failed))
        return Status(installed=True, location=shown)

    def _list_routing(self) -> list[object]:
        return [self._base_url, *filter(None, [self.options.reasoning_effort])]

    def _check_key(self) -> None:
        if not self._key and self._base_url == _OPENAI:
            raise CallFailed(Failure.LOGIN, "OPENAI_API_KEY is not set", NO_USAGE)
        if not (self._key.isascii() and self._key.isprintable()):
            raise CallFailed(Failure.LOGIN, "OPENAI_API_KEY holds a character that no key has", NO_USAGE)

    def _call(self, request: Request) -> Reply:
        self._check_key()
        dialect, billed = self._dialect, NO_USAGE
        pauses: dict[Failure, list[float]] = {kind: [*RETRY_PAUSES] for kind in (Failure.SERVER, Failure.UNREACHABLE)}
        pauses[Failure.RATE_LIMIT] = [*RATE_LIMIT_PAUSES]
        while True:
            response = None
            try:
                body = dialect.build_body(self.model, request, self.options.reasoning_effort)
                response = self._transport.post(body, request.deadline)
                reply = read_reply(response, request)
            except CallFailed as failed:
                if response and (other := _adapt(dialect, response, failed, request)):
                    dialect = other
                    continue
                if response and response.status == 403 and failed.kind is Failure.LOGIN and self._has_answered:
                    failed.kind = Failure.REFUSED  # the key works, so a filter or firewall objects to this input
                may_be_billed = response.status in _MAY_BE_BILLED if response else failed.kind is Failure.SERVER
                failed.usage = _add_attempt(billed, failed.usage)
                pause = _choose_pause(failed, response, pauses.get(failed.kind, []), request.deadline)
                if may_be_billed and not request.may_resend():
                    raise
                billed = failed.usage if may_be_billed else billed
                self.cancellation.sleep(pause, request.deadline)
            else:
                # Kept only now that it has worked: a guess at a vague error may have been wrong.
                self._dialect, self._has_answered = dialect, True
                if reply.usage.cost_usd is not None and not self.reports_cost:
                    self._known_to_report_cost.put(self.identity, True)
                return replace(reply, usage=_add_attempt(billed, reply.usage))


def _add_attempt(earlier: Usage, attempt: Usage) -> Usage:
    return replace(earlier + attempt, calls=attempt.calls)


def _adapt(dialect: Dialect, response: Response, failed: CallFailed, request: Request) -> Dialect | None:
    is_vague = failed.kind in (Failure.OTHER, Failure.SERVER)
    may_be_limit = is_vague or (failed.kind is Failure.TOO_LARGE and not find_context_size(failed.detail))
    if may_be_limit and (lowered := dialect.lower_limit(failed.detail, request)):
        return lowered
    return dialect.simplify(response.status, failed.detail, request) if is_vague else None


def _choose_pause(failed: CallFailed, response: Response | None, pauses: list[float], deadline: float) -> float:
    """The seconds to wait before the next attempt. Raises the failure if there should be none."""
    if not pauses or (response and response.status == _PROXY_TIMEOUT):
        raise failed
    usual, asked = pauses.pop(0), read_delay(response) if response else None
    pause = usual if asked is None else asked
    if pause > min(deadline - time.monotonic(), _MAX_PAUSE):
        wish = f" (it asks for a wait of {asked:.0f} s)" if asked else ""
        raise CallFailed(failed.kind, failed.detail + wish, failed.usage)
    return pause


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
