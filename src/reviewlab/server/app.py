"""The whole server, put together."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from fastapi import FastAPI
from starlette.types import ASGIApp

from reviewlab import __version__
from reviewlab.envs.registry import ENVIRONMENTS
from reviewlab.server.description import describe
from reviewlab.server.guard import guarded
from reviewlab.server.limits import MAX_FORM_BYTES, BodyLimit, IdleLimit
from reviewlab.server.mounting import environment_app
from reviewlab.server.options import ServerOptions
from reviewlab.server.problems import DOCUMENTED, answer_errors
from reviewlab.server.routes import about, debug, page, play, reference, results, review, uploads
from reviewlab.server.services import Services

_ROUTES = (review, play, uploads, debug, results, about, reference, page)
_OPEN_PATHS = ("/health", "/docs", "/docs.css", "/openapi.json")
_LARGER_BODIES = dict.fromkeys(("/api/upload", "/api/review"), MAX_FORM_BYTES)
_SWEEP_SECONDS = 30


def create_app(options: ServerOptions) -> ASGIApp:
    """Reads the tasks at once, so that a bad file stops the server before it listens."""
    app = api(options)
    services: Services = app.state.services
    for name in [options.only] if options.only else ENVIRONMENTS:
        make = services.debug_environment if name == "debug" else services.review_environment
        environment = environment_app(name, make, options)
        app.state.mounted.append(environment)
        app.mount(f"/envs/{name}", environment)
        if options.only:
            app.mount("", environment)  # where OpenEnv's own tools look for it
    limited = IdleLimit(BodyLimit(app, _LARGER_BODIES), options.idle_seconds)
    return guarded(limited, options, lambda path: path in _OPEN_PATHS or page.is_part_of_page(path))


def api(options: ServerOptions) -> FastAPI:
    """The REST routes, with no guard before them."""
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
    answer_errors(app)
    if not options.only:
        for module in _ROUTES:
            app.include_router(module.router, responses=DOCUMENTED)
        describe(app, needs_token=options.token is not None)
    return app


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    services: Services = app.state.services
    async with AsyncExitStack() as stack:
        stack.push_async_callback(services.reviews.close)
        stack.callback(asyncio.create_task(_sweep(services)).cancel)
        for mounted in app.state.mounted:
            if isinstance(mounted, FastAPI):  # mounting an app does not start it
                await stack.enter_async_context(mounted.router.lifespan_context(mounted))
        yield


async def _sweep(services: Services) -> None:
    while True:
        services.expire()
        await asyncio.sleep(min(_SWEEP_SECONDS, services.options.upload_seconds))
