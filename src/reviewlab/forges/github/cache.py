"""GitHub responses cached with their ETags. A conditional request does not count against the rate limit."""

from reviewlab.forges.github.access import Access
from reviewlab.forges.github.responses import ApiResponse
from reviewlab.runtime.cache import DiskCache, digest

_MAX_BYTES = 1 << 30
_KEPT_HEADERS = ("etag", "link")


class AnswerCache:
    """A response cache, separate for each token. A `trusted` one is used without revalidation."""

    def __init__(self, *, trusted: bool = False) -> None:
        self.trusted = trusted
        self._store = DiskCache("github", _MAX_BYTES)

    def get(self, access: Access, url: str, accept: str) -> ApiResponse | None:
        match self._store.get(digest(access.token, url, accept)):
            case [str(request), dict(headers), str(body)]:
                return ApiResponse(request, 200, headers, body.encode("latin-1", errors="replace"))
        return None

    def put(self, access: Access, url: str, accept: str, response: ApiResponse) -> None:
        headers = {name: response.headers[name] for name in _KEPT_HEADERS if name in response.headers}
        self._store.put(digest(access.token, url, accept), [response.request, headers, response.body.decode("latin-1")])
