"""Answers kept with their ETags. Asking whether one still holds does not count against the rate limit."""

from reviewlab.forges.github.access import Access
from reviewlab.forges.github.answers import ApiResponse
from reviewlab.runtime.cache import DiskCache, digest

_MAX_BYTES = 1 << 30
_KEPT_HEADERS = ("etag", "link")


class AnswerCache:
    """What one token was shown is never given to another. A `trusted` cache is used without asking GitHub."""

    def __init__(self, *, trusted: bool = False) -> None:
        self.trusted = trusted
        self._store = DiskCache("github", _MAX_BYTES)

    def get(self, access: Access, url: str, accept: str) -> ApiResponse | None:
        match self._store.get(digest(access.token, url, accept)):
            case [str(request), dict(headers), str(body)]:
                return ApiResponse(request, 200, headers, body.encode("latin-1", errors="replace"))
        return None

    def put(self, access: Access, url: str, accept: str, answer: ApiResponse) -> None:
        headers = {name: answer.headers[name] for name in _KEPT_HEADERS if name in answer.headers}
        self._store.put(digest(access.token, url, accept), [answer.request, headers, answer.body.decode("latin-1")])
