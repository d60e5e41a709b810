"""Reading a chat completion, or the error that came in its place."""

import json
import re
import time
from contextlib import suppress

from reviewlab.core.usage import Usage
from reviewlab.llm.failures import CallFailed, Failure, classify
from reviewlab.llm.model import Reply, Request
from reviewlab.llm.openai.transport import Response
from reviewlab.runtime.loose_json import amount_at, at, count_at, parse, text_at

_SMALLEST_CONTEXT = 1000
# Finish reasons, as the compatible servers spell them.
_FILTERED = r"content_filter|safety|recitation|prohibited|blocklist|spii|refusal|guardrail"
_BROKEN_OFF = r"error|abort|insufficient_system_resource"
_CUT_SHORT = r"length|max_tokens|context_window"
_DELAY_IN_BODY = r'(?:"retryDelay":\s*"|(?:retry|try again) (?:in|after) )(?:(\d+)m)?(\d+(?:\.\d+)?) ?(ms|s)'


def read_reply(response: Response, request: Request) -> Reply:
    answer = parse(response.body)
    # Gateways send their status before the model has answered, and so report its errors under a 200.
    if response.status != 200 or at(answer, "error"):
        whole = response.body.decode(errors="replace")
        places = (("error", "message"), ("error",), ("message",), ("detail",), (0, "error", "message"))
        detail = next(filter(None, (text_at(answer, *place) for place in places)), whole)
        status = count_at(answer, "error", "code") if response.status == 200 else response.status
        raise CallFailed(classify(whole, status), f"HTTP {status or response.status} {detail}")
    choice, usage = at(answer, "choices", 0), _read_usage(at(answer, "usage"))
    message, ending = at(choice, "message"), text_at(choice, "finish_reason").lower()
    if re.search(_FILTERED, ending) or text_at(message, "refusal"):
        raise CallFailed(Failure.REFUSED, text_at(message, "refusal") or ending, usage)
    if (error := at(choice, "error")) or re.search(_BROKEN_OFF, ending):
        kind = classify(json.dumps(error), count_at(error, "code") or 500)
        raise CallFailed(kind, text_at(error, "message") or f"the reply ended in '{ending}'", usage)
    if not isinstance(message, dict):
        raise CallFailed(Failure.UNREADABLE, f"it is no chat completion: {response.body.decode(errors='replace')}")
    # A word takes a token at the least. A smaller cut takes a second call to prove, which is the caller's to make.
    if _SMALLEST_CONTEXT <= (usage.input_tokens or 0) < 0.8 * len(request.prompt.split()):
        raise CallFailed(Failure.TOO_LARGE, f"the server read only {usage.input_tokens} tokens of it", usage)
    if isinstance(content := message.get("content"), list):
        content = "".join(text_at(part, "text") for part in content if at(part, "type") == "text")
    return Reply(text_at(content), usage, bool(re.search(_CUT_SHORT, ending)), usage.input_tokens)


def read_delay(response: Response) -> float | None:
    """The seconds that a server asks a client to wait, in a header or in the error itself."""
    from email.utils import mktime_tz, parsedate_tz

    if (milliseconds := amount_at(parse(response.headers.get("retry-after-ms", "")))) is not None:
        return milliseconds / 1000
    if (seconds := amount_at(parse(retry_after := response.headers.get("retry-after", "")))) is not None:
        return seconds
    with suppress(ValueError, OverflowError):
        if date := parsedate_tz(retry_after):
            return max(mktime_tz(date) - time.time(), 0)
    if delay := re.search(_DELAY_IN_BODY, response.body.decode(errors="replace"), re.IGNORECASE):
        return 60 * float(delay[1] or 0) + float(delay[2]) / (1000 if delay[3] == "ms" else 1)
    return None


def _read_usage(reported: object) -> Usage:
    read, written = count_at(reported, "prompt_tokens"), count_at(reported, "completion_tokens")
    cached = sum(count_at(reported, f"cache_{use}_input_tokens") or 0 for use in ("read", "creation"))
    cached = cached or count_at(reported, "prompt_tokens_details", "cached_tokens") or 0
    total = count_at(reported, "total_tokens") or 0
    if read is not None and (cached > read or total == read + cached + (written or 0)):
        read += cached  # this server counts them apart
    if read == 0:
        # No prompt is that short: the server fills in zeros for what it does not count.
        read = written = None
    elif read and total > read:
        written = max(written or 0, total - read)  # Gemini bills its thinking as output, but shows it only in the total
    cost = amount_at(reported, "cost")
    if cost is not None and at(reported, "is_byok"):
        cost += amount_at(reported, "cost_details", "upstream_inference_cost") or 0
    return Usage(calls=1, input_tokens=read, output_tokens=written, cost_usd=cost)
