"""Assembling the server, and running it."""

import asyncio
import errno
import gc
import signal
import socket
import sys
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from functools import partial
from typing import Any

import uvicorn
from fastapi import FastAPI
from starlette.types import ASGIApp

from reviewlab import __version__
from reviewlab.core.errors import ReviewlabError
from reviewlab.envs.environment import Environment, NoEpisodeError
from reviewlab.envs.registry import ENVIRONMENTS, load_environment
from reviewlab.runtime.extras import has_extra, install_command
from reviewlab.server.bodies import complete_openapi
from reviewlab.server.errors import ERROR_RESPONSES, ApiError, add_error_handlers, make_error_response
from reviewlab.server.limits import MAX_MESSAGE_BYTES, BodyLimit, IdleLimit
from reviewlab.server.options import ServerOptions
from reviewlab.server.routes import about, browsing, episodes, results, review, uploads, web_ui
from reviewlab.server.security import add_security
from reviewlab.server.services import Services


def create_environment_app(name: str, make: Callable[[], Environment[Any, Any]], options: ServerOptions) -> ASGIApp:
    """Creates an environment's OpenEnv app, or one that answers 503 if the extra is missing."""
    if not has_extra("openenv"):
        remedy = "Ask whoever runs it." if options.public else f"Install it with: {install_command('openenv')}"
        return make_error_response(ApiError(503, "this server lacks the openenv extra", remedy))
    _import_openenv_without_gradio()
    from reviewlab.envs.adapters.openenv import create_openenv_app

    # `IdleLimit` ends a silent socket first. This is for the sessions that OpenEnv lets a caller open over HTTP.
    idle_seconds = 2 * options.idle_seconds
    app: FastAPI = create_openenv_app(
        load_environment(name),
        make,
        max_sessions=options.max_sessions,
        idle_seconds=idle_seconds,
        blocks=bool(options.judge or options.clones),
    )
    add_error_handlers(app)
    cause = "OpenEnv keeps no episode between HTTP requests"
    stateless = ApiError(409, cause, "Use its WebSocket, /ws, or the routes under /api.")
    app.add_exception_handler(NoEpisodeError, lambda request, error: make_error_response(stateless))
    return app


def _import_openenv_without_gradio() -> None:
    """Imports OpenEnv with Gradio hidden. It is not used here, and would be most of the start-up time."""
    if "gradio" not in sys.modules:
        sys.modules["gradio"] = None  # type: ignore[assignment]
        try:
            import openenv.core  # noqa: F401
        finally:
            del sys.modules["gradio"]


_ROUTERS = (
    review.router,
    episodes.review_router,
    uploads.router,
    episodes.debug_router,
    browsing.router,
    results.router,
    about.router,
    web_ui.router,
)
_OPEN_PATHS = ("/health", "/docs", "/docs.css", "/openapi.json")


def create_app(options: ServerOptions) -> ASGIApp:
    """Creates the whole ASGI app. It reads the tasks at once, so that a bad file stops the server before it listens."""
    app = create_api(options)
    services: Services = app.state.services
    for name in [options.only] if options.only else ENVIRONMENTS:
        environment = create_environment_app(name, partial(services.make_environment, name), options)
        app.state.mounted.append(environment)
        app.mount(f"/envs/{name}", environment)
        if options.only:
            app.mount("", environment)  # where OpenEnv's own tools look for it
    limited = IdleLimit(BodyLimit(app), options.idle_seconds)
    return add_security(limited, options, lambda path: path in _OPEN_PATHS or web_ui.is_web_ui_path(path))


def create_api(options: ServerOptions) -> FastAPI:
    """Creates the REST routes, without the security middleware."""
    app = FastAPI(
        title="reviewlab",
        version=__version__,
        description="Review a change, play the review and debugging environments, and read results.",
        openapi_url=None if options.only else "/openapi.json",
        docs_url=None,
        redoc_url=None,
        lifespan=_lifespan,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.services, app.state.mounted = Services(options), []
    add_error_handlers(app)
    if not options.only:
        for router in _ROUTERS:
            app.include_router(router, responses=ERROR_RESPONSES)
        complete_openapi(app, needs_token=options.token is not None)
    return app


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    services: Services = app.state.services
    async with AsyncExitStack() as stack:
        stack.push_async_callback(services.reviews.close)
        for pool in services.pools.values():
            stack.push_async_callback(pool.sessions.close)
        stack.callback(asyncio.create_task(services.keep_expiring()).cancel)
        for mounted in app.state.mounted:
            if isinstance(mounted, FastAPI):  # mounting an app does not start it
                await stack.enter_async_context(mounted.router.lifespan_context(mounted))
        yield


_GRACE_SECONDS = 3
# Longer than any common client keeps a connection, so that none sends a request into one that is being closed.
_KEEP_ALIVE_SECONDS = 75
_MODES = {
    "local": "for this machine only",
    "token": "for whoever has the token",
    "public": "as a demonstration, with no models and no stored results",
}


def serve(options: ServerOptions) -> None:
    """Serves until Ctrl-C or SIGTERM."""
    server = make_server(options)
    with _listen(options.host, options.port) as listener:
        host = f"[{options.host}]" if ":" in options.host else options.host
        address = f"http://{host}:{listener.getsockname()[1]}"
        print(f"Serving {address} {_MODES[options.mode]}. Ctrl-C stops it.", file=sys.stderr, flush=True)
        gc.freeze()  # or each full collection would walk through all that was imported
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with suppress(KeyboardInterrupt):  # which is how a server ends, and no failure
            server.run([listener])


def make_server(options: ServerOptions) -> uvicorn.Server:
    config = uvicorn.Config(
        create_app(options),
        log_level="warning",
        lifespan="on",
        proxy_headers=False,
        server_header=False,
        ws_max_size=MAX_MESSAGE_BYTES,
        ws_per_message_deflate=False,  # compressing a step costs more than taking it
        timeout_keep_alive=_KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=_GRACE_SECONDS,
    )
    return uvicorn.Server(config)


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise ReviewlabError(f"port {port} is in use", "Give another with --port.") from error
        raise ReviewlabError(f"cannot listen on {host}:{port}: {error.strerror}", "Check --host and --port.") from error
    # Connections inherit this. asyncio sets it only on sockets that it made, and without it each response waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
