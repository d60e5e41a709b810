"""The four wire formats of `model_server`. `read` gives model, system, prompt and schema; `write` gives a body."""

import json


def error_body(status, message):
    error = {"type": "api_error", "code": status, "message": message or f"Scripted error {status}"}
    return json.dumps({"type": "error", "error": error}).encode()


def _text(content):
    """All the text in a string, a message, or a list of either."""
    if isinstance(content, list):
        return "\n".join(filter(None, map(_text, content)))
    if isinstance(content, dict):
        return _text(content.get("text") or content.get("content") or content.get("parts"))
    return content or ""


def _said_by(messages, *roles):
    return _text([message for message in messages if message.get("role") in roles])


def _json(value):
    return "application/json", json.dumps(value).encode()


def _events(*events):
    named = (f"event: {event['type']}\n" if "type" in event else "" for event in events)
    stream = "".join(f"{name}data: {json.dumps(event)}\n\n" for name, event in zip(named, events, strict=True))
    return "text/event-stream", stream.encode()


class Chat:
    name, endings = "chat", ("/chat/completions",)

    def read(self, route, body):
        schema = body.get("response_format", {}).get("json_schema", {}).get("schema")
        return body["model"], _said_by(body["messages"], "system"), _said_by(body["messages"], "user"), schema

    def write(self, call, answer, read, written):
        choice = {
            "index": 0,
            "message": {"role": "assistant", "content": answer.text},
            "finish_reason": "length" if answer.cut_short else "stop",
        }
        usage = {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}
        return _json({"object": "chat.completion", "model": call.model, "choices": [choice], "usage": usage})


class Responses:
    name, endings = "responses", ("/responses",)

    def read(self, route, body):
        system = _text([body.get("instructions"), _said_by(body["input"], "system", "developer")])
        schema = (body.get("text") or {}).get("format", {}).get("schema")
        return body["model"], system, _said_by(body["input"], "user"), schema

    def write(self, call, answer, read, written):
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": answer.text}]}
        if answer.tool:
            name, arguments = answer.tool
            item = {"type": "function_call", "call_id": "call_1", "name": name, "arguments": json.dumps(arguments)}
            if isinstance(arguments, str):
                item = {"type": "custom_tool_call", "call_id": "call_1", "name": name, "input": arguments}
        response = {
            "id": "r",
            "usage": {"input_tokens": read, "output_tokens": written, "total_tokens": read + written},
        }
        if answer.cut_short:
            response["incomplete_details"] = {"reason": "max_output_tokens"}
        ending = "response.incomplete" if answer.cut_short else "response.completed"
        return _events({"type": "response.output_item.done", "item": item}, {"type": ending, "response": response})


class Messages:
    name, endings = "messages", ("/messages",)

    def read(self, route, body):
        schemas = (tool["input_schema"] for tool in body.get("tools", ()) if tool["name"] == "StructuredOutput")
        schema = next(schemas, body.get("output_config", {}).get("format", {}).get("schema"))
        return body["model"], _text(body.get("system")), _said_by(body["messages"], "user"), schema

    def write(self, call, answer, read, written):
        block, delta, ending = {"type": "text", "text": ""}, {"type": "text_delta", "text": answer.text}, "end_turn"
        if tool := answer.tool or self._structured(call, answer):
            block = {"type": "tool_use", "id": f"toolu_{len(call.body['messages'])}", "name": tool[0], "input": {}}
            delta, ending = {"type": "input_json_delta", "partial_json": json.dumps(tool[1])}, "tool_use"
        usage = {"input_tokens": read, "output_tokens": written}
        message = {"id": f"msg_{id(call)}", "type": "message", "role": "assistant", "model": call.model, "content": []}
        stop = {"stop_reason": "max_tokens" if answer.cut_short else ending}
        if not (call.body.get("stream") or tool):
            return _json(message | stop | {"content": [{"type": "text", "text": answer.text}], "usage": usage})
        return _events(
            {"type": "message_start", "message": message | {"usage": usage}},
            {"type": "content_block_start", "index": 0, "content_block": block},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": stop, "usage": usage},
            {"type": "message_stop"},
        )

    def _structured(self, call, answer):
        """Claude Code takes an answer to a schema as a tool call."""
        try:
            value = json.loads(answer.text)
        except ValueError:
            return None
        return (
            ("StructuredOutput", value) if call.schema and call.body.get("tools") and isinstance(value, dict) else None
        )


class Gemini:
    name, endings = "gemini", (":streamGenerateContent", ":generateContent")

    def read(self, route, body):
        model = route.rpartition("/")[2].partition(":")[0]
        return model, _text(body.get("systemInstruction")), _said_by(body["contents"], "user"), None

    def write(self, call, answer, read, written):
        part = {"text": answer.text}
        if answer.tool:
            part = {"functionCall": {"name": answer.tool[0], "args": answer.tool[1]}}
        ending = "MAX_TOKENS" if answer.cut_short else "STOP"
        usage = {"promptTokenCount": read, "candidatesTokenCount": written, "totalTokenCount": read + written}
        candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": ending}
        response = {"candidates": [candidate], "usageMetadata": usage}
        return _events(response) if ":streamGenerateContent" in call.path else _json(response)


PROTOCOLS = (Chat(), Responses(), Messages(), Gemini())
