"""Every refusal has one shape: the cause, and the next step."""

import json
import logging
from collections.abc import Mapping
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, ValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from reviewlab.core.errors import ReviewlabError
from reviewlab.core.secrets import mask_secrets
from reviewlab.core.text import printable
from reviewlab.envs.environment import NoEpisodeError

_LONGEST = 2000
_RETRY_SECONDS = 10


class Problem(BaseModel):
    """What went wrong, and what to do about it. `remedy` may be empty."""

    error: str
    remedy: str


class ApiError(ReviewlabError):
    """An error with a status of its own. Any other `ReviewlabError` is a 400."""

    def __init__(self, status: int, cause: str, remedy: str = "") -> None:
        super().__init__(cause, remedy)
        self.status = status


DOCUMENTED: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": Problem, "description": "The request was refused."},
    503: {"model": Problem, "description": "The server is full, or cannot do this where it runs."},
}


def answer_errors(app: FastAPI) -> None:
    async def handle(_: Request, error: Exception) -> Response:
        return response_to(error)

    for kind in (ReviewlabError, HTTPException, RequestValidationError, ClientDisconnect, Exception):
        app.add_exception_handler(kind, handle)


def response_to(error: Exception) -> Response:
    status, problem = explained(error)
    headers: Mapping[str, str] = getattr(error, "headers", None) or {
        401: {"WWW-Authenticate": "Bearer"},
        503: {"Retry-After": str(_RETRY_SECONDS)},
    }.get(status, {})
    return Response(json.dumps(problem.model_dump()), status, headers, "application/json")


def explained(error: BaseException) -> tuple[int, Problem]:
    match error:
        case ApiError():
            return error.status, _problem(error.cause, error.remedy)
        case ReviewlabError():
            return 409 if isinstance(error, NoEpisodeError) else 400, _problem(error.cause, error.remedy)
        case HTTPException(__cause__=ReviewlabError() as cause):  # FastAPI wraps what reading a body raises
            return explained(cause)
        case HTTPException():
            return error.status_code, _problem(str(error.detail).lower(), "The routes are described at /docs.")
        case RequestValidationError():
            return 422, _problem(first_fault(error), "The routes are described at /docs.")
        case ClientDisconnect():
            return 400, _problem("the request was cut short")
    logging.getLogger("reviewlab").error("a request failed", exc_info=error)
    return 500, _problem("a bug in reviewlab", "The server's log has the details. Please report them.")


def first_fault(error: RequestValidationError | ValidationError) -> str:
    fault = error.errors()[0]
    return f"{'.'.join(map(str, fault['loc'])) or 'body'}: {fault['msg']}"


def _problem(cause: str, remedy: str = "") -> Problem:
    cause, remedy = (printable(mask_secrets(text[:_LONGEST])) for text in (cause, remedy))
    return Problem(error=cause, remedy=remedy)
