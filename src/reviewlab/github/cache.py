"""Answers kept with their ETags. Asking whether one still holds does not count against the rate limit."""

from reviewlab.github.access import Access
from reviewlab.github.answers import Answer
from reviewlab.storage.store import Store, digest

_MAX_BYTES = 1 << 30
_KEPT_HEADERS = ("etag", "link")


class AnswerCache:
    """What one token was shown is never given to another. A `trusted` cache is used without asking GitHub."""

    def __init__(self, *, trusted: bool = False) -> None:
        self.trusted = trusted
        self._store = Store("github", _MAX_BYTES)

    def get(self, access: Access, url: str, accept: str) -> Answer | None:
        match self._store.get(digest(access.token, url, accept)):
            case [str(request), dict(headers), str(body)]:
                return Answer(request, 200, headers, body.encode("latin-1", errors="replace"))
        return None

    def put(self, access: Access, url: str, accept: str, answer: Answer) -> None:
        headers = {name: answer.headers[name] for name in _KEPT_HEADERS if name in answer.headers}
        self._store.put(digest(access.token, url, accept), [answer.request, headers, answer.body.decode("latin-1")])
