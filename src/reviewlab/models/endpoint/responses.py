"""Reading a chat completion, or the error that came in its place."""

import time
from contextlib import suppress

from reviewlab.core.usage import Usage
from reviewlab.models.endpoint.transport import Response
from reviewlab.models.failures import CallFailed, Failure, classify
from reviewlab.models.loose_json import amount_at, at, count_at, parse, text_at
from reviewlab.models.model import Reply, Request

_SMALLEST_CONTEXT = 1000


def read_reply(response: Response, request: Request) -> Reply:
    answer = parse(response.body)
    # Gateways send their status before the model has answered, and so report its errors under a 200.
    if response.status != 200 or at(answer, "error"):
        raise _failure(response, answer)
    message, ending = at(answer, "choices", 0, "message"), at(answer, "choices", 0, "finish_reason")
    if not isinstance(message, dict):
        raise CallFailed(Failure.UNREADABLE, f"it is no chat completion: {response.body.decode(errors='replace')}")
    usage = _usage(at(answer, "usage"))
    if ending == "content_filter" or text_at(message, "refusal"):
        raise CallFailed(Failure.REFUSED, text_at(message, "refusal"), usage)
    if _read_only_a_part(request, usage):
        raise CallFailed(Failure.TOO_LARGE, f"the server read only {usage.input_tokens} tokens of it", usage)
    return Reply(_text(message.get("content")), usage, cut_short=ending in ("length", "model_length", "error", "abort"))


def seconds_to_wait(retry_after: str) -> float | None:
    """A Retry-After header, which holds seconds or a date."""
    from email.utils import mktime_tz, parsedate_tz

    if (seconds := amount_at(parse(retry_after))) is not None:
        return seconds
    with suppress(ValueError, OverflowError):
        if date := parsedate_tz(retry_after):
            return max(mktime_tz(date) - time.time(), 0)
    return None


def _failure(response: Response, answer: object) -> CallFailed:
    whole = response.body.decode(errors="replace")
    places = (("error", "message"), ("error",), ("message",), ("detail",), (0, "error", "message"))
    message = next(filter(None, (text_at(answer, *place) for place in places)), whole)
    status = count_at(answer, "error", "code") if response.status == 200 else response.status
    return CallFailed(classify(whole, status), f"HTTP {status or response.status} {message}")


def _usage(reported: object) -> Usage:
    read, written = count_at(reported, "prompt_tokens"), count_at(reported, "completion_tokens")
    if read == 0:
        # No prompt is that short: the server fills in zeros for what it does not count.
        read = written = None
    return Usage(calls=1, input_tokens=read, output_tokens=written, cost_usd=None)


def _read_only_a_part(request: Request, usage: Usage) -> bool:
    """Some local servers drop what exceeds their context and answer anyway. A word takes a token at the least."""
    if usage.input_tokens is None or usage.input_tokens < _SMALLEST_CONTEXT:
        return False
    return usage.input_tokens < 0.8 * len(request.prompt.split())


def _text(content: object) -> str:
    if isinstance(content, list):
        return "".join(text_at(part, "text") for part in content if at(part, "type") == "text")
    return text_at(content)
