"""Keeps from OpenEnv the WebSocket frames that would make it end a session."""

import json

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from reviewlab.llm.loose_json import parse

_REFUSAL = json.dumps(
    {"type": "error", "data": {"code": "INVALID_JSON", "message": "A message must be a JSON object, in a text frame."}}
)


class ObjectFrames:
    """Answers any frame that is no JSON object with an error, as OpenEnv answers other mistakes."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def receive_object() -> Message:
            while _is_unusable(message := await receive()):
                await send({"type": "websocket.send", "text": _REFUSAL})
            return message

        # OpenEnv's other socket speaks JSON-RPC, whose errors have another form.
        is_session = scope["type"] == "websocket" and scope["path"].endswith("/ws")
        await self._app(scope, receive_object if is_session else receive, send)


def _is_unusable(message: Message) -> bool:
    return message["type"] == "websocket.receive" and not isinstance(parse(message.get("text") or ""), dict)
