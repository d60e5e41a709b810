"""Request bodies that a route reads for itself, and their place in the OpenAPI description."""

import json
from collections.abc import Mapping
from typing import Any, TypeVar

from fastapi import Request
from pydantic import BaseModel, ValidationError

from reviewlab.core.text import decode
from reviewlab.server.problems import ApiError, first_fault

JSON = "application/json"

_Model = TypeVar("_Model", bound=BaseModel)
_HELP = "The routes are described at /docs."


async def read_json(request: Request) -> dict[str, Any]:
    """An empty body is an empty object. The content type is not asked for, so that a bare `curl -d` works."""
    try:
        given = json.loads(decode(await request.body()).strip() or "{}")
        # JSON can spell half of a surrogate pair, which could not be written back as UTF-8.
        given = json.loads(json.dumps(given, ensure_ascii=False).encode(errors="replace"))
    except (ValueError, RecursionError) as error:
        raise ApiError(422, f"the body is not JSON: {error}", _HELP) from error
    if not isinstance(given, dict):
        raise ApiError(422, "the body is not a JSON object", _HELP)
    return given


async def read_choice(request: Request, model: type[_Model]) -> _Model:
    """From the body or the query. A `?seed=1` that was passed over would give a random task and no error."""
    return checked(model, {**request.query_params, **await read_json(request)})


def checked(model: type[_Model], given: Mapping[str, Any]) -> _Model:
    try:
        return model.model_validate(given)
    except ValidationError as error:
        raise ApiError(422, first_fault(error), _HELP) from error


def body_of(models: Mapping[str, type[BaseModel]], *, required: bool = True) -> dict[str, Any]:
    """`models` are by content type. `describe` later moves each among the description's own schemas."""
    template = "#/components/schemas/{model}"
    content = {kind: {"schema": model.model_json_schema(ref_template=template)} for kind, model in models.items()}
    return {"requestBody": {"required": required, "content": content}}
