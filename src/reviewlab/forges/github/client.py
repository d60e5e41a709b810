"""The GitHub client, which can keep responses and revalidate them by their ETags."""

import json
from typing import Any

from reviewlab.forges.access import Access
from reviewlab.forges.client import PAGE_SIZE, ApiClient
from reviewlab.forges.github.access import GitHubAccess
from reviewlab.forges.responses import ApiResponse
from reviewlab.runtime.cache import DiskCache, digest

_KEPT_HEADERS = ("etag", "link")


class ResponseCache:
    """A response cache, separate for each token. A `trusted` one is used without revalidation."""

    def __init__(self, *, trusted: bool = False) -> None:
        self.trusted = trusted
        self._store = DiskCache("github", max_bytes=1 << 30)

    def get(self, access: Access, url: str, accept: str) -> ApiResponse | None:
        match self._store.get(digest(access.token, url, accept)):
            case [str(request), dict(headers), str(body)]:
                return ApiResponse(request, 200, headers, body.encode("latin-1", errors="replace"))
        return None

    def put(self, access: Access, url: str, accept: str, response: ApiResponse) -> None:
        headers = {name: response.headers[name] for name in _KEPT_HEADERS if name in response.headers}
        self._store.put(digest(access.token, url, accept), [response.request, headers, response.body.decode("latin-1")])


JSON = "application/vnd.github+json"
RAW = "application/vnd.github.raw"


class GitHub(ApiClient):
    """A client for GitHub's REST API. `options` are those of `ApiClient`."""

    json_type = JSON
    access: GitHubAccess

    def __init__(self, access: GitHubAccess, *, cache: ResponseCache | None = None, **options: Any) -> None:
        super().__init__(access, **options)
        self._cache = cache

    def query(self, graphql: str, **variables: object) -> Any:
        """Asks the GraphQL API, for what the REST API does not say."""
        url = self.access.api_url.removesuffix("/v3") + "/graphql"
        body = json.dumps({"query": graphql, "variables": variables}).encode()
        return self._send("POST", url, {"accept": JSON, "content-type": "application/json"}, body).json()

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
            if not isinstance(page, list) or len(page) < PAGE_SIZE:
                return same
            response = self._get_with_retries(url, {"accept": accept})
        if self._cache:
            self._cache.put(self.access, url, accept, response)
        return response
