"""What every forge's client does: it pages, waits out rate limits, and retries whatever is safe to retry."""

import json
import time
from collections.abc import Callable, Iterator, Mapping
from typing import Any, ClassVar, Self
from urllib.parse import urlencode, urljoin

from reviewlab.forges.access import Access
from reviewlab.forges.errors import ForgeError, Unavailable
from reviewlab.forges.responses import ApiResponse, Transport

_PAUSES = (0.5, 1, 2, 4)  # between tries, when the forge fails or does not answer
_WRITE_PAUSE = 1  # between the writes of a long series: GitHub asks for it, and GitLab allows 60 notes a minute
_UNPAUSED_WRITES = 3
PAGE_SIZE = 100
_MAX_WAITS = 6
_MAX_REDIRECTS = 5


class ApiClient:
    """A client for a REST API, to be used in `with`. Paths begin with a slash and are already quoted.

    One request waits at most `max_wait` seconds for rate limits to lift, and each wait is reported to `on_wait`.
    """

    json_type: ClassVar[str] = "application/json"

    def __init__(
        self,
        access: Access,
        *,
        max_wait: float = 120,
        on_wait: Callable[[str], None] = lambda text: None,
        sleep: Callable[[float], None] = time.sleep,
    ) -> None:
        self.access = access
        self._max_wait = max_wait
        self._on_wait = on_wait
        self._sleep = sleep
        self._transport = Transport(access)
        self._limited_until = 0.0
        self._writes = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._transport.close()

    def get(self, path: str, **query: str | int) -> Any:
        return self._read(self._make_url(path, query), self.json_type).json()

    def download(self, path: str, accept: str, **query: str | int) -> bytes:
        """Gets a resource in another media type."""
        return self._read(self._make_url(path, query), accept).body

    def paginate(self, path: str, /, *, under: str | None = None, **query: str | int) -> Iterator[Any]:
        """Yields the items of a list, fetching each page when it is reached. `under` is the list's key, if any."""
        url: str | None = self._make_url(path, {"per_page": PAGE_SIZE, **query})
        seen = set()
        while url:
            if url in seen:
                raise ForgeError(
                    f"the pages of {path} lead in a circle", f"Check {self.access.url_variable} and any proxy."
                )
            seen.add(url)
            response = self._read(url, self.json_type)
            page = response.json()
            items = page.get(under) if under and isinstance(page, dict) else page
            if not isinstance(items, list):
                raise ForgeError(
                    f"the answer to {response.request} is not a list", f"Check {self.access.url_variable}."
                )
            yield from items
            url = self._find_next_page(url, response)

    def write(self, method: str, path: str, body: object, *, find_result: Callable[[], Any] | None = None) -> Any:
        """Sends a write. One with no clear response may have been applied, so only `find_result` allows a retry.

        `find_result` returns what the write made, or None to retry. For an idempotent write, give `lambda: None`.
        """
        url, data = self._make_url(path, {}), json.dumps(body).encode()
        headers = {"accept": self.json_type, "content-type": "application/json"}
        self._writes += 1
        if self._writes > _UNPAUSED_WRITES:
            self._sleep(_WRITE_PAUSE)
        for pause in _PAUSES if find_result else ():
            try:
                return self._send(method, url, headers, data).json()
            except Unavailable:
                self._sleep(pause)
                if find_result and (made := find_result()) is not None:
                    return made
        return self._send(method, url, headers, data).json()

    def _find_next_page(self, url: str, response: ApiResponse) -> str | None:
        return response.next_page and urljoin(url, response.next_page)

    def _make_url(self, path: str, query: Mapping[str, str | int]) -> str:
        return f"{self.access.api_url}{path}" + (f"?{urlencode(query)}" if query else "")

    def _read(self, url: str, accept: str) -> ApiResponse:
        return self._get_with_retries(url, {"accept": accept})

    def _get_with_retries(self, url: str, headers: Mapping[str, str]) -> ApiResponse:
        for pause in _PAUSES:
            try:
                return self._send("GET", url, headers)
            except Unavailable:
                self._sleep(pause)
        return self._send("GET", url, headers)

    def _send(self, method: str, url: str, headers: Mapping[str, str], body: bytes | None = None) -> ApiResponse:
        """Sends a request, and again after a rate limit or redirect, which mean that it was not carried out."""
        waits: list[float] = []
        redirects = 0
        if 0 < (rest := self._limited_until - time.monotonic()) <= self._max_wait:
            self._wait(rest)
        while True:
            response = self._transport.exchange(method, url, headers, body)
            is_redirect = response.status in ((301, 302, 307, 308) if method == "GET" else (307, 308))
            if is_redirect and "location" in response.headers and redirects < _MAX_REDIRECTS:
                url, redirects = urljoin(url, response.headers["location"]), redirects + 1
            elif response.status < 300 or response.status == 304:
                if headers["accept"] == self.json_type:
                    response.json()  # A proxy's own page is a failure to retry, and nothing to keep.
                self._limited_until = time.monotonic() + response.seconds_to_reset
                return response
            elif response.is_rate_limited and len(waits) < _MAX_WAITS:
                waits.append(response.seconds_to_wait(len(waits)))
                if sum(waits) > self._max_wait:
                    raise response.to_error(self.access)
                self._wait(waits[-1])
            else:
                raise response.to_error(self.access)

    def _wait(self, seconds: float) -> None:
        self._on_wait(f"Waiting {seconds:,.0f} s for {self.access.forge}'s rate limit to lift.")
        self._sleep(seconds)
