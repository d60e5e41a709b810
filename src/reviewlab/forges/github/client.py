"""The GitHub client: it pages, waits out rate limits, and retries whatever is safe to retry."""

import json
import time
from collections.abc import Callable, Iterator, Mapping
from typing import Any, Self
from urllib.parse import urlencode, urljoin

from reviewlab.forges.github.access import GitHubAccess
from reviewlab.forges.github.errors import GitHubError, Unavailable
from reviewlab.forges.github.responses import ApiResponse, GitHubTransport
from reviewlab.runtime.cache import DiskCache, digest

_KEPT_HEADERS = ("etag", "link")


class ResponseCache:
    """A response cache, separate for each token. A `trusted` one is used without revalidation."""

    def __init__(self, *, trusted: bool = False) -> None:
        self.trusted = trusted
        self._store = DiskCache("github", max_bytes=1 << 30)

    def get(self, access: GitHubAccess, url: str, accept: str) -> ApiResponse | None:
        match self._store.get(digest(access.token, url, accept)):
            case [str(request), dict(headers), str(body)]:
                return ApiResponse(request, 200, headers, body.encode("latin-1", errors="replace"))
        return None

    def put(self, access: GitHubAccess, url: str, accept: str, response: ApiResponse) -> None:
        headers = {name: response.headers[name] for name in _KEPT_HEADERS if name in response.headers}
        self._store.put(digest(access.token, url, accept), [response.request, headers, response.body.decode("latin-1")])


JSON = "application/vnd.github+json"
RAW = "application/vnd.github.raw"

_PAUSES = (0.5, 1, 2, 4)  # between tries, when GitHub fails or does not answer
_WRITE_PAUSE = 1  # as GitHub asks between the writes of a long series
_UNPAUSED_WRITES = 3
_PAGE_SIZE = 100
_MAX_WAITS = 6
_MAX_REDIRECTS = 5


class GitHub:
    """A client for the REST API, to be used in `with`. Paths begin with a slash and are already quoted.

    One request waits at most `max_wait` seconds for rate limits to lift, and each wait is reported to `on_wait`.
    """

    def __init__(
        self,
        access: GitHubAccess,
        *,
        cache: ResponseCache | None = None,
        max_wait: float = 120,
        on_wait: Callable[[str], None] = lambda text: None,
        sleep: Callable[[float], None] = time.sleep,
    ) -> None:
        self.access = access
        self._cache = cache
        self._max_wait = max_wait
        self._on_wait = on_wait
        self._sleep = sleep
        self._transport = GitHubTransport(access)
        self._limited_until = 0.0
        self._writes = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._transport.close()

    def get(self, path: str, **query: str | int) -> Any:
        return self._read(self._make_url(path, query), JSON).json()

    def download(self, path: str, accept: str, **query: str | int) -> bytes:
        """Gets a resource in another media type, such as `RAW`."""
        return self._read(self._make_url(path, query), accept).body

    def paginate(self, path: str, *, under: str | None = None, **query: str | int) -> Iterator[Any]:
        """Yields the items of a list, fetching each page when it is reached. `under` is the list's key, if any."""
        url: str | None = self._make_url(path, {"per_page": _PAGE_SIZE, **query})
        seen = set()
        while url:
            if url in seen:
                raise GitHubError(f"the pages of {path} lead in a circle", "Check GITHUB_API_URL and any proxy.")
            seen.add(url)
            response = self._read(url, JSON)
            page = response.json()
            items = page.get(under) if under and isinstance(page, dict) else page
            if not isinstance(items, list):
                raise GitHubError(f"the answer to {response.request} is not a list", "Check GITHUB_API_URL.")
            yield from items
            url = response.next_page and urljoin(url, response.next_page)

    def write(self, method: str, path: str, body: object, *, find_result: Callable[[], Any] | None = None) -> Any:
        """Sends a write. One with no clear response may have been applied, so only `find_result` allows a retry.

        `find_result` returns what the write made, or None to retry. For an idempotent write, give `lambda: None`.
        """
        url, data = self._make_url(path, {}), json.dumps(body).encode()
        headers = {"accept": JSON, "content-type": "application/json"}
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

    def _make_url(self, path: str, query: Mapping[str, str | int]) -> str:
        return f"{self.access.api_url}{path}" + (f"?{urlencode(query)}" if query else "")

    def _read(self, url: str, accept: str) -> ApiResponse:
        cached = self._cache.get(self.access, url, accept) if self._cache else None
        if cached and self._cache and self._cache.trusted:
            return cached
        condition = {"if-none-match": cached.headers["etag"]} if cached and "etag" in cached.headers else {}
        response = self._get_with_retries(url, {"accept": accept, **condition})
        if response.status == 304 and cached:
            same = ApiResponse(cached.request, 200, {**cached.headers, **response.headers}, cached.body)
            # An ETag stands for the body alone, and a 304 need not say that a full last page now has a next one.
            page = same.json() if accept == JSON and not same.next_page else None
            if not isinstance(page, list) or len(page) < _PAGE_SIZE:
                return same
            response = self._get_with_retries(url, {"accept": accept})
        if self._cache:
            self._cache.put(self.access, url, accept, response)
        return response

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
                if headers["accept"] == JSON:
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
        self._on_wait(f"Waiting {seconds:,.0f} s for GitHub's rate limit to lift.")
        self._sleep(seconds)
