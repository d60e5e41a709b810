"""The environments over OpenEnv."""

import sys
from collections.abc import Callable
from typing import Any

from fastapi import FastAPI, Request, Response
from starlette.types import ASGIApp

from reviewlab.envs.environment import Environment, NoEpisodeError
from reviewlab.envs.registry import environment_kind
from reviewlab.runtime.extras import has_extra, install_command
from reviewlab.server.options import ServerOptions
from reviewlab.server.problems import ApiError, answer_errors, response_to


def environment_app(name: str, make: Callable[[], Environment[Any, Any]], options: ServerOptions) -> ASGIApp:
    if not has_extra("openenv"):
        remedy = "Ask whoever runs it." if options.public else f"Install it with: {install_command('openenv')}"
        return response_to(ApiError(503, "this server lacks the openenv extra", remedy))
    _import_openenv_without_its_page()
    from reviewlab.envs.adapters.openenv import openenv_app

    # `IdleLimit` ends a silent socket first. This is for the sessions that OpenEnv lets a caller open over HTTP.
    idle_seconds = 2 * options.idle_seconds
    app: FastAPI = openenv_app(
        environment_kind(name), make, max_sessions=options.max_sessions, idle_seconds=idle_seconds
    )
    answer_errors(app)
    app.add_exception_handler(NoEpisodeError, _no_episode_over_http)
    return app


def _import_openenv_without_its_page() -> None:
    """OpenEnv imports Gradio if it can, for a page that is not served here. That is most of the time to start."""
    if "gradio" not in sys.modules:
        sys.modules["gradio"] = None  # type: ignore[assignment]
        try:
            import openenv.core  # noqa: F401
        finally:
            del sys.modules["gradio"]


async def _no_episode_over_http(request: Request, error: Exception) -> Response:
    cause = "OpenEnv keeps no episode between HTTP requests"
    return response_to(ApiError(409, cause, "Use its WebSocket, /ws, or the routes under /api."))
