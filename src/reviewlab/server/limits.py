"""How much one request may send, and how long a socket may stay silent."""

import asyncio
import time
from contextlib import suppress

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from reviewlab.core.text import MAX_FILE_BYTES
from reviewlab.server.errors import ApiError, make_error_response

MEGABYTE = 1_000_000
MAX_FILES = 10
MAX_DIFF_BYTES, MAX_DIFF_FILES = 10 * MEGABYTE, 2000
MAX_MESSAGE_BYTES = 2 * MEGABYTE
MAX_FORM_BYTES = 2 * MAX_FILES * MAX_FILE_BYTES + MEGABYTE
MAX_TITLE, MAX_DESCRIPTION, MAX_NAME = 300, 20_000, 255

_GOING_AWAY = 1001


class BodyLimit:
    """Middleware that limits the size of a request body as it arrives."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        takes_forms = scope["path"] in ("/api/upload", "/api/review")
        limit, size = MAX_FORM_BYTES if takes_forms else MAX_MESSAGE_BYTES, 0
        too_large = ApiError(413, f"the request is larger than the limit of {limit // MEGABYTE} MB", "Send less.")

        async def receive_counting() -> Message:
            nonlocal size
            message = await receive()
            size += len(message.get("body", b""))
            if size > limit:
                raise too_large
            return message

        # The reader of a form stops sooner than this, and can name the file at fault.
        declared = Headers(scope=scope).get("content-length", "")
        if not takes_forms and declared.isdecimal() and int(declared) > limit:
            return await make_error_response(too_large)(scope, receive, send)
        return await self._app(scope, receive_counting, send)


class IdleLimit:
    """Middleware that closes an idle WebSocket. OpenEnv would free its slot but leave it open, outside the cap."""

    def __init__(self, app: ASGIApp, seconds: float) -> None:
        self._app, self._seconds = app, seconds

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "websocket":
            return await self._app(scope, receive, send)
        silent_since: float | None = None
        is_closed = False

        async def receive_timing() -> Message:
            nonlocal silent_since
            silent_since = time.monotonic()
            message, silent_since = await receive(), None
            return message

        async def send_while_open(message: Message) -> None:
            if not is_closed:
                await send(message)

        async def watch() -> None:
            """One timer for the socket. One for each message would cost a tenth of a step."""
            nonlocal is_closed
            while (left := self._seconds - (time.monotonic() - silent_since if silent_since else 0)) > 0:
                await asyncio.sleep(left)
            is_closed = True
            with suppress(OSError):  # the caller has just left
                await send({"type": "websocket.close", "code": _GOING_AWAY, "reason": f"idle for {self._seconds:g} s"})

        watching = asyncio.create_task(watch())
        try:
            return await self._app(scope, receive_timing, send_while_open)
        finally:
            watching.cancel()
