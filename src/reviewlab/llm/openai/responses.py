"""Reading a chat completion, or the error that came in its place."""

import json
import re

from reviewlab.core.usage import Usage
from reviewlab.llm.endpoint.transport import Response
from reviewlab.llm.failures import CallFailed, Failure, classify
from reviewlab.llm.model import Reply, Request
from reviewlab.llm.prices import CachedTokens
from reviewlab.runtime.loose_json import amount_at, at, count_at, parse, text_at

_SMALLEST_CONTEXT = 1000
# Finish reasons, as the compatible servers spell them.
_FILTERED = r"content_filter|safety|recitation|prohibited|blocklist|spii|refusal|guardrail"
_BROKEN_OFF = r"error|abort|insufficient_system_resource"
_CUT_SHORT = r"length|max_tokens|context_window"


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
    cached = _read_cached(at(answer, "usage"))
    message, ending = at(choice, "message"), text_at(choice, "finish_reason").lower()
    if re.search(_FILTERED, ending) or text_at(message, "refusal"):
        raise CallFailed(Failure.REFUSED, text_at(message, "refusal") or ending, usage, cached)
    if (error := at(choice, "error")) or re.search(_BROKEN_OFF, ending):
        kind = classify(json.dumps(error), count_at(error, "code") or 500)
        raise CallFailed(kind, text_at(error, "message") or f"the reply ended in '{ending}'", usage, cached)
    if not isinstance(message, dict):
        raise CallFailed(Failure.UNREADABLE, f"it is no chat completion: {response.body.decode(errors='replace')}")
    # A word takes a token at the least. A smaller cut takes a second call to prove, which is the caller's to make.
    if _SMALLEST_CONTEXT <= (usage.input_tokens or 0) < 0.8 * len(request.prompt.split()):
        raise CallFailed(Failure.TOO_LARGE, f"the server read only {usage.input_tokens} tokens of it", usage)
    if isinstance(content := message.get("content"), list):
        content = "".join(text_at(part, "text") for part in content if at(part, "type") == "text")
    return Reply(text_at(content), usage, bool(re.search(_CUT_SHORT, ending)), usage.input_tokens, cached)


def _read_cached(reported: object) -> CachedTokens:
    details = at(reported, "prompt_tokens_details")
    read = count_at(reported, "cache_read_input_tokens") or count_at(details, "cached_tokens")
    written = count_at(reported, "cache_creation_input_tokens") or count_at(details, "cache_write_tokens")
    return CachedTokens(read or 0, written or 0)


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
