"""A script for `ModelServer` that is as strict as the Messages API is said to be, and has its prompt cache."""

import json

from tests.support.model_server import Answer

KEY = "plain-looking"
_FIELDS = {"model", "max_tokens", "system", "messages", "output_config", "thinking", "stream"}
_KEYWORDS = {"type", "properties", "required", "additionalProperties", "items", "enum", "const", "anyOf", "allOf"}
_KEYWORDS |= {"description", "title", "$ref", "$defs"}
_VERSIONS = ("2023-06-01", "2026-10-21")
_EFFORTS = ("low", "medium", "high", "xhigh", "max")


def error(status, kind, message, **headers):
    body = json.dumps({"type": "error", "error": {"type": kind, "message": message}, "request_id": "req_1"})
    return Answer(status=status, body=body.encode(), headers=headers)


def message(text="ok", stop_reason="end_turn", usage=None, **more):
    thinking = [{"type": "thinking", "thinking": "{Hm}", "signature": "s"}, {"type": "redacted_thinking", "data": "d"}]
    content = [*thinking, *({"type": "text", "text": half} for half in (text[:1], text[1:]) if half)]
    usage = usage or {"input_tokens": 10, "output_tokens": 5}
    head = {"id": "msg_1", "type": "message", "role": "assistant", "model": "m"}
    return head | {"content": content, "stop_reason": stop_reason, "usage": usage, **more}


def list_events(whole):
    start = whole | {"content": [], "stop_reason": None, "usage": whole["usage"] | {"output_tokens": 1}}
    events = [{"type": "message_start", "message": start}, {"type": "ping"}]
    for index, block in enumerate(whole["content"]):
        kind = block["type"]
        events.append({"type": "content_block_start", "index": index, "content_block": block | {kind: ""}})
        deltas = ({"type": f"{kind}_delta", kind: character} for character in block.get(kind, ""))
        events += [{"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas]
        events.append({"type": "content_block_stop", "index": index})
    usage = {"input_tokens": None, "output_tokens": whole["usage"]["output_tokens"]}
    ending = {"type": "message_delta", "delta": {"stop_reason": whole["stop_reason"]}, "usage": usage}
    return [*events, ending, {"type": "message_stop"}]


def send(value):
    """A message as JSON, or a list of events as a stream."""
    if isinstance(value, dict):
        return Answer(body=json.dumps(value).encode())
    lines = (f"event: {event['type']}\ndata: {json.dumps(event, ensure_ascii=False)}\n\n" for event in value)
    return Answer(body="".join(lines).encode(), headers={"Content-Type": "text/event-stream; charset=utf-8"})


def find_schema_faults(schema):
    yield from (f"'{keyword}' is not supported" for keyword in schema.keys() - _KEYWORDS)
    if isinstance(schema.get("type"), list):
        yield "a list of types is not supported"
    if schema.get("type") == "object" and schema.get("additionalProperties") is not False:
        yield "'additionalProperties' must be explicitly set to false"
    members = [*schema.get("properties", {}).values(), *schema.get("$defs", {}).values(), *schema.get("anyOf", ())]
    for member in [*members, *filter(None, [schema.get("items")])]:
        yield from find_schema_faults(member)


def _list_blocks(body):
    parts = [body.get("system", []), *(turn["content"] for turn in body["messages"])]
    return [block for part in parts for block in ([{"text": part}] if isinstance(part, str) else part)]


class MessagesApi:
    """`text` is a string, or a function of the call. `refusals` maps text in a request's JSON to the error for it."""

    def __init__(self, text="ok", refusals=None):
        self._text, self._refusals, self._prefixes = text, refusals or {}, set()

    def __call__(self, call):
        if call.headers.get("x-api-key") != KEY and call.headers.get("authorization") != f"Bearer {KEY}":
            return error(401, "authentication_error", "invalid x-api-key")
        if fault := next(self._find_faults(call), None):
            return error(400, "invalid_request_error", fault)
        text = self._text(call) if callable(self._text) else self._text
        whole = message(text, usage=self._count(call.body) | {"output_tokens": 50})
        return send(list_events(whole) if call.body.get("stream") else whole)

    def _find_faults(self, call):
        body, blocks = call.body, _list_blocks(call.body)
        output, thinking = body.get("output_config", {}), body.get("thinking", {})
        yield from (f"{name}: Extra inputs are not permitted" for name in body.keys() - _FIELDS)
        yield from (fault for sign, fault in self._refusals.items() if sign in json.dumps(body))
        checks = {
            "anthropic-version: header is required": call.headers.get("anthropic-version") in _VERSIONS,
            "max_tokens: Field required": body.get("max_tokens"),
            "Streaming is required": body.get("max_tokens", 0) <= 21_333 or body.get("stream"),
            "messages: Unexpected role": {turn["role"] for turn in body["messages"]} <= {"user", "assistant"},
            "text content blocks must contain non-whitespace text": all(block["text"].strip() for block in blocks),
            "A maximum of 4 blocks may be marked": sum("cache_control" in block for block in blocks) <= 4,
            f"output_config.effort: Input should be one of {_EFFORTS}": output.get("effort", "low") in _EFFORTS,
            "The budget is out of bounds": not thinking.get("budget_tokens")
            or 1024 <= thinking["budget_tokens"] < body["max_tokens"],
        }
        yield from (fault for fault, holds in checks.items() if not holds)
        yield from find_schema_faults(output.get("format", {}).get("schema", {}))

    def _count(self, body):
        """A character counts as a token. A prefix is matched by whole blocks, and only under the same schema."""
        blocks, prefix = _list_blocks(body), (json.dumps(body.get("output_config")),)
        last_marked = max((number for number, block in enumerate(blocks) if "cache_control" in block), default=-1)
        size = read = 0
        for block in blocks[: last_marked + 1]:
            prefix, size = (*prefix, block["text"]), size + len(block["text"])
            read = size if prefix in self._prefixes else read
            if "cache_control" in block:
                self._prefixes.add(prefix)
        plain = sum(len(block["text"]) for block in blocks) - size
        return {"input_tokens": plain, "cache_read_input_tokens": read, "cache_creation_input_tokens": size - read}
