"""Error responses. All have one shape: the cause and the next step."""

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
from reviewlab.core.validation import explain_invalid
from reviewlab.envs.environment import NoEpisodeError

_MAX_MESSAGE_LENGTH = 2000
_CAUSES = {"not found": "there is no such route", "method not allowed": "this route does not take that method"}
SEE_DOCS = "The routes are described at /docs."


class ErrorBody(BaseModel):
    """What went wrong, and what to do about it. `remedy` may be empty."""

    error: str
    remedy: str


class ApiError(ReviewlabError):
    """An error with its own HTTP status. Any other `ReviewlabError` is a 400."""

    def __init__(self, status: int, cause: str, remedy: str = "") -> None:
        super().__init__(cause, remedy)
        self.status = status


ERROR_RESPONSES: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": ErrorBody, "description": "The request was refused."},
    503: {"model": ErrorBody, "description": "The server is full, or cannot do this where it runs."},
}


def add_error_handlers(app: FastAPI) -> None:
    async def handle(_: Request, error: Exception) -> Response:
        return make_error_response(error)

    for kind in (ReviewlabError, HTTPException, RequestValidationError, ClientDisconnect, Exception):
        app.add_exception_handler(kind, handle)


def make_error_response(error: Exception) -> Response:
    status, problem = explain_error(error)
    headers: Mapping[str, str] = getattr(error, "headers", None) or {
        401: {"WWW-Authenticate": "Bearer"},
        503: {"Retry-After": "10"},
    }.get(status, {})
    return Response(json.dumps(problem.model_dump()), status, headers, "application/json")


def explain_error(error: BaseException) -> tuple[int, ErrorBody]:
    """Returns the status and the body for an exception."""
    match error:
        case ApiError():
            return error.status, _make_body(error.cause, error.remedy)
        case ReviewlabError():
            return 409 if isinstance(error, NoEpisodeError) else 400, _make_body(error.cause, error.remedy)
        case HTTPException(__cause__=ReviewlabError() as cause):  # FastAPI wraps what reading a body raises
            return explain_error(cause)
        case HTTPException():
            detail = str(error.detail).lower()
            return error.status_code, _make_body(_CAUSES.get(detail, detail), SEE_DOCS)
        case RequestValidationError():
            return explain_error(make_invalid_error(error))
        case ClientDisconnect():
            return 400, _make_body("the request was cut short")
    logging.getLogger("reviewlab").error("a request failed", exc_info=error)
    return 500, _make_body("a bug in reviewlab", "The server's log has the details. Please report them.")


def make_invalid_error(error: RequestValidationError | ValidationError) -> ApiError:
    fault = error.errors()[0]
    if fault["type"] == "json_invalid":
        return ApiError(422, "the body cannot be read as JSON", SEE_DOCS)
    # FastAPI puts "query" or "path" before the name.
    place = fault["loc"][1:] if isinstance(error, RequestValidationError) else fault["loc"]
    explained = explain_invalid({**fault, "loc": place})
    return ApiError(422, explained.cause, explained.remedy or SEE_DOCS)


def _make_body(cause: str, remedy: str = "") -> ErrorBody:
    cause, remedy = (printable(mask_secrets(text[:_MAX_MESSAGE_LENGTH])) for text in (cause, remedy))
    return ErrorBody(error=cause, remedy=remedy)
