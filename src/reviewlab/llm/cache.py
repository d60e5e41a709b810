"""The replies that models have given, by request."""

from reviewlab.core.usage import Usage
from reviewlab.llm.model import Model, Reply, Request
from reviewlab.runtime.cache import DiskCache, digest


class ReplyCache:
    """A disk cache of replies, safe across threads and processes. It never raises, and stores no prompt."""

    def __init__(self, max_bytes: int = 64 * 2**20) -> None:
        self._store = DiskCache("replies", max_bytes)

    def get(self, model: Model, request: Request) -> Reply | None:
        text = self._store.get(_make_key(model, request))
        return Reply(text, Usage(cached_calls=1)) if isinstance(text, str) else None

    def put(self, model: Model, request: Request, reply: Reply) -> None:
        """Stores a reply unless it was cut short, which is why the output limit is not part of the key."""
        if not reply.cut_short:
            self._store.put(_make_key(model, request), reply.text)

    def get_context(self, model: Model, request: Request) -> int | None:
        """The context that this request proved too large for, so that a replay can divide it in the same way."""
        tokens = self._store.get(digest("context", _make_key(model, request)))
        return tokens if isinstance(tokens, int) else None

    def put_context(self, model: Model, request: Request, tokens: int) -> None:
        self._store.put(digest("context", _make_key(model, request)), tokens)


def _make_key(model: Model, request: Request) -> str:
    return digest(model.identity, request.system, request.prompt, request.schema)
