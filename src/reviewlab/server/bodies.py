"""Reading JSON request bodies, and adding them to the OpenAPI description."""

import json
import re
from collections.abc import Mapping
from typing import Any, TypeVar

from fastapi import FastAPI, Request
from pydantic import BaseModel, ValidationError

from reviewlab.core.text import decode
from reviewlab.server.errors import SEE_DOCS, ApiError, make_invalid_error


def complete_openapi(app: FastAPI, *, needs_token: bool) -> None:
    """Adds what FastAPI cannot infer to its cached OpenAPI description, in place."""
    description = app.openapi()
    schemas: dict[str, Any] = description["components"]["schemas"]
    operations = [operation for methods in description["paths"].values() for operation in methods.values()]
    for operation in operations:
        operation["responses"].pop("default", None)
        for body in operation.get("requestBody", {}).get("content", {}).values():
            if "$ref" not in (inline := body["schema"]):
                for name, definition in {**inline.pop("$defs", {}), inline["title"]: inline}.items():
                    schemas.setdefault(name, definition)
                body["schema"] = {"$ref": f"#/components/schemas/{inline['title']}"}
    sent = _find_references([operation.get("requestBody") for operation in operations], schemas)
    for name, schema in schemas.items():
        if name not in sent and "properties" in schema:
            schema["required"] = list(schema["properties"])  # a response has every field, even one with a default
    if needs_token:
        description["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        description["security"] = [{"token": []}]


def _find_references(part: object, schemas: dict[str, Any]) -> set[str]:
    names = set(re.findall(r'"#/components/schemas/([^"]+)"', json.dumps(part)))
    return names.union(*(_find_references(schemas[name], schemas) for name in names))


JSON = "application/json"

_Model = TypeVar("_Model", bound=BaseModel)


async def read_json(request: Request) -> dict[str, Any]:
    """Reads a JSON object, `{}` for an empty body. It ignores the content type, so that a bare `curl -d` works."""
    try:
        value = json.loads(decode(await request.body()).strip() or "{}")
        # JSON can spell half of a surrogate pair, which could not be written back as UTF-8.
        value = json.loads(json.dumps(value, ensure_ascii=False).encode(errors="replace"))
    except (ValueError, RecursionError) as error:
        place = f" from line {error.lineno}, column {error.colno}" if isinstance(error, json.JSONDecodeError) else ""
        raise ApiError(422, f"the body cannot be read as JSON{place}", SEE_DOCS) from error
    if not isinstance(value, dict):
        raise ApiError(422, "the body is not a JSON object", SEE_DOCS)
    return value


async def read_choice(request: Request, model: type[_Model], *others: str) -> _Model:
    """Reads a `model` from the body, and from the query but for the route's `others` parameters.

    Ignoring a `?seed=1` would silently give a random task.
    """
    query = {name: value for name, value in request.query_params.items() if name not in others}
    return validate(model, query | await read_json(request))


def validate(model: type[_Model], value: Mapping[str, Any]) -> _Model:
    try:
        return model.model_validate(value)
    except ValidationError as error:
        raise make_invalid_error(error) from error


def describe_body(models: Mapping[str, type[BaseModel]], *, required: bool = True) -> dict[str, Any]:
    """Describes a request body for `openapi_extra`. `models` is keyed by content type."""
    template = "#/components/schemas/{model}"
    content = {kind: {"schema": model.model_json_schema(ref_template=template)} for kind, model in models.items()}
    return {"requestBody": {"required": required, "content": content}}
