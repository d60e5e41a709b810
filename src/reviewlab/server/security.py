"""Host, origin and token checks, and security headers. They cover HTTP, WebSocket and every mounted app."""

import hmac
import re
from base64 import b64decode
from collections.abc import Callable

from starlette.datastructures import Headers, MutableHeaders
from starlette.middleware.cors import CORSMiddleware
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from reviewlab.server.errors import ApiError, make_error_response
from reviewlab.server.options import ServerOptions, is_loopback
from reviewlab.server.sessions import SESSION_HEADER

VITE_ORIGINS = ("http://localhost:5173", "http://127.0.0.1:5173", "http://[::1]:5173")

_HOST = re.compile(r"(?:\[(?P<v6>[0-9a-f:.]+)\]|(?P<name>[\w.-]+))(?::\d{1,5})?")
# The web UI's editor and plots write their own styles.
_CONTENT_SECURITY_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; font-src 'self'; "
    "connect-src 'self'; worker-src 'self'; base-uri 'none'; form-action 'none'"
)


def add_security(app: ASGIApp, options: ServerOptions, is_open: Callable[[str], bool]) -> ASGIApp:
    """Wraps `app` in the checks. `is_open` says which paths may be read with no token."""
    origins = [*map(str.lower, options.allowed_origins), *(VITE_ORIGINS if options.is_local_only else ())]
    # A preflight carries no token, and a browser must be able to read the 401 that asks for one.
    app = CORSMiddleware(
        _CheckMiddleware(app, lambda scope: _check_token(scope, options.token, is_open)),
        allow_origins=origins,
        allow_methods=("GET", "POST", "DELETE"),
        allow_headers=("Authorization", SESSION_HEADER),
        expose_headers=(SESSION_HEADER,),
    )
    app = _CheckMiddleware(app, lambda scope: _check_host_and_origin(scope, options, origins))
    # A Space is shown in a frame. A local server has no authentication, so it must not be framed.
    framing = "; frame-ancestors 'none'" if options.mode == "local" else ""
    return _SecurityHeaders(app, _CONTENT_SECURITY_POLICY + framing)


class _CheckMiddleware:
    def __init__(self, app: ASGIApp, check: Callable[[Scope], None]) -> None:
        self._app, self._check = app, check

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            if scope["type"] != "lifespan":
                self._check(scope)
        except ApiError as error:
            await make_error_response(error)(scope, receive, send)
        else:
            await self._app(scope, receive, send)


def _check_host_and_origin(scope: Scope, options: ServerOptions, origins: list[str]) -> None:
    headers = Headers(scope=scope)
    host = headers.get("host", "").lower()
    name = (parts["v6"] or parts["name"]) if (parts := _HOST.fullmatch(host)) else ""
    # DNS rebinding: a site can point its own name at this machine, which makes its pages same-origin.
    allows_any_host = not is_loopback(options.host) and not options.allowed_hosts
    if not (name and (allows_any_host or is_loopback(name) or name in map(str.lower, options.allowed_hosts))):
        raise ApiError(403, f"this server does not answer to the host '{host}'", "Start it with --allow-host NAME.")
    for origin in headers.getlist("origin"):
        if origin.lower() not in (f"http://{host}", f"https://{host}", *origins):
            raise ApiError(403, f"pages from {origin} may not use this server", "Start it with --allow-origin ORIGIN.")


def _check_token(scope: Scope, token: str | None, is_open: Callable[[str], bool]) -> None:
    if token is None or (scope.get("method") in ("GET", "HEAD") and is_open(scope["path"])):
        return
    value = _read_credential(Headers(scope=scope).get("authorization", ""))
    if not hmac.compare_digest(value, token.encode()):
        cause = "the token is wrong" if value else "this server needs a token"
        raise ApiError(401, cause, "Send the header Authorization: Bearer TOKEN.")


def _read_credential(authorization: str) -> bytes:
    """Reads a bearer token, or the password of Basic authentication for a tool that takes only a URL."""
    scheme, _, value = authorization.partition(" ")
    try:
        if scheme.lower() == "basic":
            return b64decode(value).partition(b":")[2]
    except ValueError:
        return b""
    return value.strip().encode() if scheme.lower() == "bearer" else b""


class _SecurityHeaders:
    def __init__(self, app: ASGIApp, policy: str) -> None:
        self._app = app
        self._headers = {
            "Content-Security-Policy": policy,
            "X-Content-Type-Options": "nosniff",
            "Referrer-Policy": "same-origin",
            "Cache-Control": "no-store",
        }

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_safely(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in self._headers.items():
                    headers.setdefault(name, value)
            await send(message)

        await self._app(scope, receive, send_safely if scope["type"] == "http" else send)
