"""The OpenAPI description, with what FastAPI cannot see for itself."""

import json
import re
from typing import Any

from fastapi import FastAPI


def describe(app: FastAPI, *, needs_token: bool) -> None:
    """FastAPI keeps the description that it made, so that is mended in place."""
    description = app.openapi()
    schemas: dict[str, Any] = description["components"]["schemas"]
    for methods in description["paths"].values():
        for operation in methods.values():
            operation["responses"].pop("default", None)
            for body in operation.get("requestBody", {}).get("content", {}).values():
                body["schema"] = _reference_to(body["schema"], schemas)
    sent = _referred_to(
        [x.get("requestBody") for each in description["paths"].values() for x in each.values()], schemas
    )
    for name, schema in schemas.items():
        if name not in sent and "properties" in schema:
            schema["required"] = list(schema["properties"])  # an answer has every field, even one with a default
    if needs_token:
        description["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        description["security"] = [{"token": []}]


def _reference_to(schema: dict[str, Any], schemas: dict[str, Any]) -> dict[str, Any]:
    if "$ref" in schema:
        return schema
    for name, each in {**schema.pop("$defs", {}), schema["title"]: schema}.items():
        schemas.setdefault(name, each)
    return {"$ref": f"#/components/schemas/{schema['title']}"}


def _referred_to(part: object, schemas: dict[str, Any]) -> set[str]:
    names = set(re.findall(r'"#/components/schemas/([^"]+)"', json.dumps(part)))
    return names.union(*(_referred_to(schemas[name], schemas) for name in names))
