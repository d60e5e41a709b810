"""One POST under a deadline that holds whatever the server does. Only this file knows the HTTP library."""

import socket
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from reviewlab.core.usage import Usage
from reviewlab.models.cancellation import POLL_SECONDS, Cancellation
from reviewlab.models.failures import NO_USAGE, CallFailed, Failure

if TYPE_CHECKING:
    import httpx2

MAX_RESPONSE_BYTES = 8 * 2**20
_CONNECT_SECONDS = 15
_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")


@dataclass(frozen=True)
class Response:
    status: int
    retry_after: str
    body: bytes


class Transport:
    def __init__(self, url: str, headers: Mapping[str, str], cancellation: Cancellation) -> None:
        self._url = url
        self._headers = headers
        self._cancellation = cancellation
        self._client: httpx2.Client | None = None
        self._making_client = threading.Lock()

    def post(self, body: bytes, deadline: float) -> Response:
        # The library's timeouts start again at each byte and miss name look-ups, so another thread does the waiting.
        exchange = _Exchange(self._shared_client(), self._url, body, deadline)
        exchange.start()
        try:
            while not exchange.finished.wait(POLL_SECONDS):
                self._cancellation.check(deadline)
        finally:
            exchange.hang_up()
        if isinstance(exchange.outcome, Exception):
            raise exchange.outcome
        return exchange.outcome

    def _shared_client(self) -> "httpx2.Client":
        with self._making_client:
            if self._client is None:
                self._client = self._make_client()
            return self._client

    def _make_client(self) -> "httpx2.Client":
        import httpx2

        address = urlsplit(self._url)
        try:
            return httpx2.Client(
                headers=self._headers,
                # Plain HTTP has no use for certificates, which are slow to load. Redirects are not followed.
                verify=address.scheme == "https",
                # Code meant for a local model must not leave through a proxy.
                trust_env=address.scheme == "https" or address.hostname not in _THIS_MACHINE,
                # Each call has a connection of its own, so that it can be hung up on.
                limits=httpx2.Limits(max_connections=None, max_keepalive_connections=0),
            )
        except (OSError, ValueError, ImportError, httpx2.InvalidURL) as error:
            detail = f"the proxy or certificate settings are unusable: {error}"
            raise CallFailed(Failure.UNREACHABLE, detail, NO_USAGE) from error


class _Exchange(threading.Thread):
    def __init__(self, client: "httpx2.Client", url: str, body: bytes, deadline: float) -> None:
        super().__init__(daemon=True)
        self._client, self._url, self._body, self._deadline = client, url, body, deadline
        self._lock = threading.Lock()
        self._socket: socket.socket | None = None
        self._abandoned = False
        self.finished = threading.Event()
        self.outcome: Response | Exception

    def run(self) -> None:
        try:
            self.outcome = self._send()
        except Exception as error:
            self.outcome = _as_failure(error)
        self.finished.set()

    def hang_up(self) -> None:
        """Frees this thread, and tells the server to stop writing a reply that nobody will read."""
        with self._lock:
            self._abandoned = True
            if self._socket is not None:
                with self._socket, suppress(OSError):
                    self._socket.shutdown(socket.SHUT_RDWR)
                self._socket = None

    def _send(self) -> Response:
        # `post` keeps the deadline; this only stops an abandoned thread from waiting for ever.
        patience = min(max(self._deadline - time.monotonic(), 0) + 1, 24 * 3600)
        with self._client.stream(
            "POST",
            self._url,
            content=self._body,
            timeout=(_CONNECT_SECONDS, patience, patience, patience),
            extensions={"trace": self._keep_socket},
        ) as response:
            body = bytearray()
            for chunk in response.iter_bytes():
                body += chunk
                if len(body) > MAX_RESPONSE_BYTES:
                    raise CallFailed(Failure.UNREADABLE, f"it sent more than {MAX_RESPONSE_BYTES // 2**20} MiB")
            return Response(response.status_code, response.headers.get("retry-after", ""), bytes(body))

    def _keep_socket(self, event: str, details: Mapping[str, Any]) -> None:
        if event.endswith("connect_tcp.complete"):
            with self._lock:
                # A duplicate, because starting TLS invalidates the original.
                self._socket = details["return_value"].get_extra_info("socket").dup()
            if self._abandoned:
                self.hang_up()


def _as_failure(error: Exception) -> Exception:
    import httpx2

    detail = str(error) or type(error).__name__
    if isinstance(error, httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.ProxyError | httpx2.InvalidURL):
        return CallFailed(Failure.UNREACHABLE, detail, Usage(calls=1))
    if isinstance(error, httpx2.TimeoutException):
        return CallFailed(Failure.TIMEOUT)
    if isinstance(error, httpx2.HTTPError):
        return CallFailed(Failure.SERVER, detail)
    return error
