"""One POST under a deadline that holds whatever the server does. Only this file knows the HTTP library."""

import asyncio
import ssl
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from reviewlab.core.usage import Usage
from reviewlab.llm.cancellation import POLL_SECONDS, Cancellation
from reviewlab.llm.failures import NO_USAGE, CallFailed, Failure

if TYPE_CHECKING:
    import httpx2

MAX_RESPONSE_BYTES = 8 * 2**20
_CONNECT_SECONDS = 15
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


@dataclass(frozen=True)
class Response:
    """An HTTP response, read in full."""

    status: int
    headers: Mapping[str, str]
    body: bytes


class Transport:
    """Posts to one address. It is asynchronous inside, since the library's own timeouts start again at each byte."""

    def __init__(self, url: str, headers: Mapping[str, str], cancellation: Cancellation) -> None:
        self._url = url
        self._headers = headers
        self._cancellation = cancellation

    def post(self, body: bytes, deadline: float) -> Response:
        # Not `asyncio.run`, which would wait for a name look-up that hangs.
        with closing(asyncio.new_event_loop()) as loop:
            sending = loop.create_task(self._send(body))
            try:
                while loop.run_until_complete(asyncio.wait([sending], timeout=POLL_SECONDS))[1]:
                    self._cancellation.check(deadline)
                return sending.result()
            finally:
                # Hanging up tells the server to stop writing a reply that nobody will read.
                sending.cancel()
                loop.run_until_complete(asyncio.gather(sending, return_exceptions=True))
                loop.run_until_complete(loop.shutdown_asyncgens())

    async def _send(self, body: bytes) -> Response:
        import httpx2

        received = bytearray()
        try:
            async with self._make_client() as client, client.stream("POST", self._url, content=body) as response:
                async for chunk in response.aiter_bytes():
                    received += chunk
                    if len(received) > MAX_RESPONSE_BYTES:
                        raise CallFailed(Failure.UNREADABLE, f"it sent more than {MAX_RESPONSE_BYTES // 2**20} MiB")
        except (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError, httpx2.InvalidURL) as error:
            raise CallFailed(Failure.UNREACHABLE, str(error) or type(error).__name__, Usage(calls=1)) from error
        except (httpx2.HTTPError, OSError) as error:
            raise CallFailed(Failure.SERVER, str(error) or type(error).__name__) from error
        return Response(response.status_code, response.headers, bytes(received))

    def _make_client(self) -> "httpx2.AsyncClient":
        import httpx2

        address = urlsplit(self._url)
        try:
            return httpx2.AsyncClient(
                headers=self._headers,
                timeout=httpx2.Timeout(None, connect=_CONNECT_SECONDS),
                # Plain HTTP has no use for certificates, which are slow to load. Redirects are not followed.
                verify=address.scheme == "https" and self._tls,
                # Code meant for a local model must not leave through a proxy.
                trust_env=address.scheme == "https" or address.hostname not in _LOOPBACK,
            )
        except (OSError, ValueError, ImportError, httpx2.InvalidURL) as error:
            detail = f"the proxy or certificate settings are unusable: {error}"
            raise CallFailed(Failure.UNREACHABLE, detail, NO_USAGE) from error

    @cached_property
    def _tls(self) -> ssl.SSLContext:
        import httpx2

        return httpx2.create_ssl_context()
