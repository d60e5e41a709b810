"""Reading a message, whole or streamed, or the error that came in its place."""

from typing import Any

from reviewlab.core.usage import Usage
from reviewlab.llm.endpoint.transport import Response
from reviewlab.llm.failures import CallFailed, Failure, classify
from reviewlab.llm.model import Reply
from reviewlab.llm.prices import CachedTokens
from reviewlab.runtime.loose_json import amount_at, at, count_at, parse, text_at

_OVERLOADED = 529
# An error in a stream comes under a 200, so its type stands for the status.
_STATUSES = {
    "invalid_request_error": 400,
    "authentication_error": 401,
    "billing_error": 402,
    "permission_error": 403,
    "not_found_error": 404,
    "request_too_large": 413,
    "rate_limit_error": 429,
    "api_error": 500,
    "timeout_error": 504,
    "overloaded_error": _OVERLOADED,
}
_CONTEXT_FULL = "model_context_window_exceeded"
_FINISHED = ("end_turn", "stop_sequence", "")
_CUT_SHORT = ("max_tokens", _CONTEXT_FULL)
# No tool is offered, so `tool_use` and `pause_turn` are as unreadable as a reason that is not known.
_FAILED_ENDINGS = {
    "refusal": Failure.REFUSED,
    "schema_enforcement_failed": Failure.SERVER,
    _CONTEXT_FULL: Failure.TOO_LARGE,
}


def read_reply(response: Response) -> Reply:
    is_stream = response.status == 200 and response.headers.get("content-type", "").startswith("text/event-stream")
    message = _join_events(response.body) if is_stream else parse(response.body)
    if response.status != 200 or at(message, "error"):
        raise _read_error(response, message)
    if not isinstance(blocks := at(message, "content"), list):
        raise CallFailed(Failure.UNREADABLE, f"it is no message: {response.body.decode(errors='replace')}")
    usage, cached = _read_usage(at(message, "usage"))
    text = "".join(text_at(block, "text") for block in blocks if at(block, "type") == "text")
    ending = text_at(message, "stop_reason")
    # With the context full and nothing said, a higher output limit would not help.
    if ending not in (*_FINISHED, *_CUT_SHORT) or (ending == _CONTEXT_FULL and not text.strip()):
        detail = text_at(message, "stop_details", "explanation") or f"the reply ended in '{ending}'"
        raise CallFailed(_FAILED_ENDINGS.get(ending, Failure.UNREADABLE), detail, usage, cached)
    return Reply(text, usage, ending in _CUT_SHORT, cached=cached)


def _join_events(stream: bytes) -> object:
    """The message that a stream spells out, with its text in one block, or the error that ended it."""
    message: dict[str, Any] = {}
    usage: dict[str, object] = {}
    pieces: list[str] = []
    for event in (parse(line.removeprefix(b"data:")) for line in stream.splitlines() if line.startswith(b"data:")):
        kind = text_at(event, "type")
        if kind == "error":
            return event
        if kind == "message_stop":
            return message | {"content": [{"type": "text", "text": "".join(pieces)}], "usage": usage}
        # Only text has these fields: thinking comes under another name.
        pieces.append(text_at(event, "content_block", "text") + text_at(event, "delta", "text"))
        if kind == "message_delta" and isinstance(delta := at(event, "delta"), dict):
            message |= delta
        if isinstance(counts := at(event, "usage") or at(event, "message", "usage"), dict):
            usage |= {name: count for name, count in counts.items() if count is not None}  # they are running totals
    raise CallFailed(Failure.SERVER, "its reply broke off")


def _read_error(response: Response, answer: object) -> CallFailed:
    places = (("error", "message"), ("error",), ("message",), ("detail",))
    detail = next(filter(None, (text_at(answer, *place) for place in places)), response.body.decode(errors="replace"))
    status, error_type = response.status, text_at(answer, "error", "type")
    if status == 200:
        status = _STATUSES.get(error_type, 500)
    kind = Failure.QUOTA if error_type == "billing_error" else classify(detail, status)
    was_turned_away = 300 <= response.status < 500 or response.status == _OVERLOADED
    return CallFailed(kind, f"HTTP {status} {detail}", Usage(calls=1) if was_turned_away else None)


def _read_usage(reported: object) -> tuple[Usage, CachedTokens]:
    """The API counts cached tokens apart from `input_tokens`, and thinking inside `output_tokens`."""
    cached = CachedTokens(*(count_at(reported, f"cache_{use}_input_tokens") or 0 for use in ("read", "creation")))
    plain, written = count_at(reported, "input_tokens"), count_at(reported, "output_tokens")
    read = None if plain is None else plain + cached.read + cached.written
    if read == 0:
        # No prompt is that short: the server fills in zeros for what it does not count.
        read = written = None
    return Usage(calls=1, input_tokens=read, output_tokens=written, cost_usd=amount_at(reported, "cost")), cached
