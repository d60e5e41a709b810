"""A model behind an HTTP endpoint: one call, with its retries and its changes of dialect."""

from abc import abstractmethod
from dataclasses import replace
from typing import ClassVar

from reviewlab.core.usage import Usage
from reviewlab.llm.cancellation import Cancellation
from reviewlab.llm.endpoint.access import Vendor, find_access
from reviewlab.llm.endpoint.dialect import Dialect
from reviewlab.llm.endpoint.retries import Retries
from reviewlab.llm.endpoint.transport import Response, Transport
from reviewlab.llm.failures import NO_USAGE, CallFailed, Failure
from reviewlab.llm.model import Model, Reply, Request, Status
from reviewlab.llm.options import ModelOptions
from reviewlab.llm.prices import CachedTokens
from reviewlab.runtime.cache import DiskCache

_MAX_REASONING_TOKENS = 64_000
_MAY_BE_BILLED = (200, 504)


class Endpoint(Model):
    """A model that is called over HTTP. A subclass gives the wire format; `url_hint` says how its address ends."""

    vendor: ClassVar[Vendor]
    url_hint: ClassVar[str]
    first_dialect: ClassVar[type[Dialect]]
    needs_model = True

    def __init__(self, model: str, options: ModelOptions, cancellation: Cancellation | None) -> None:
        self._access = access = find_access(f"{self.provider}:{model}".rstrip(":"), options, self.vendor)
        self.default_context_tokens, self.default_output_tokens = self._assume_sizes(options.model or model)
        super().__init__(model, options, cancellation)
        self.reasoning_tokens = options.output_tokens or min(4 * self.output_tokens, _MAX_REASONING_TOKENS)
        self.server_address = access.address.hostname
        self._known_to_report_cost = DiskCache("endpoints-with-cost", max_bytes=2**20)
        is_openrouter = access.address.hostname == "openrouter.ai"
        self.reports_cost = is_openrouter or self._known_to_report_cost.get(self.identity) is True
        self._dialect = self.first_dialect(self.model, options.reasoning_effort)
        self._has_answered = False
        url = access.address._replace(path=self._extend_path(access.address.path.rstrip("/"))).geturl()
        self._transport = Transport(url, {"Content-Type": "application/json"} | self._make_headers(), self.cancellation)

    @abstractmethod
    def _assume_sizes(self, model: str) -> tuple[int, int]:
        """The context and the longest reply, in tokens, where the settings give none."""

    @abstractmethod
    def _extend_path(self, base: str) -> str: ...

    @abstractmethod
    def _make_headers(self) -> dict[str, str]: ...

    @abstractmethod
    def _read_reply(self, response: Response, request: Request) -> Reply:
        """Raises `CallFailed` for the error that came in a reply's place."""

    def status(self) -> Status:
        status = Status(installed=True, location=self._access.location)
        try:
            self._access.check_key()
        except CallFailed as failed:
            return replace(status, logged_in=False, problem=self._describe_failure(failed))
        return status

    def _find_remedy(self, kind: Failure) -> str:
        return {
            Failure.LOGIN: self._access.login_remedy,
            Failure.UNKNOWN_MODEL: f"Check the model's name, and {self._access.url_source}, which {self.url_hint}.",
            Failure.UNREACHABLE: f"Check {self._access.url_source}, and that the server is running.",
        }.get(kind, "")

    def _list_routing(self) -> list[object]:
        return [self._access.url]

    def _call(self, request: Request) -> Reply:
        self._access.check_key()
        dialect, retries = self._dialect, Retries(request.deadline)
        billed, cached = NO_USAGE, CachedTokens()
        while True:
            response = None
            try:
                response = self._transport.post(dialect.encode(request), request.deadline)
                reply = self._read_reply(response, request)
            except CallFailed as failed:
                failed.detail = self._access.mask_key(failed.detail)
                if response and (other := dialect.adapt(response.status, failed, request)):
                    dialect = other
                    continue
                if response and response.status == 403 and failed.kind is Failure.LOGIN and self._has_answered:
                    failed.kind = Failure.REFUSED  # the key works, so a filter or firewall objects to this input
                may_be_billed = response.status in _MAY_BE_BILLED if response else failed.kind is Failure.SERVER
                failed.usage, failed.cached = _add_attempt(billed, failed.usage), cached + failed.cached
                pause = retries.choose_pause(failed, response)
                if may_be_billed:
                    if not request.may_resend():
                        raise
                    billed, cached = failed.usage, failed.cached
                self.cancellation.sleep(pause, request.deadline)
            else:
                # Kept only now that it has worked: a guess at a vague error may have been wrong.
                self._dialect, self._has_answered = dialect, True
                if reply.usage.cost_usd is not None and not self.reports_cost:
                    self._known_to_report_cost.put(self.identity, True)
                return replace(reply, usage=_add_attempt(billed, reply.usage), cached=cached + reply.cached)


def _add_attempt(earlier: Usage, attempt: Usage) -> Usage:
    return replace(earlier + attempt, calls=attempt.calls)
