"""`/docs`: the OpenAPI description as a plain page. Swagger UI would come from the network."""

from functools import cache
from pathlib import Path
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.responses import FileResponse, HTMLResponse
from jinja2 import Environment, Template

_FOLDER = Path(__file__).parent

router = APIRouter(include_in_schema=False)


@router.get("/docs")
def reference(request: Request) -> Response:
    description = request.app.openapi()
    groups: dict[str, list[dict[str, Any]]] = {}
    for path, methods in description["paths"].items():
        for method, operation in methods.items():
            groups.setdefault(operation["tags"][0], []).append(operation | {"method": method.upper(), "path": path})
    return HTMLResponse(_template().render(description, groups=groups))


@router.get("/docs.css")
def style() -> Response:
    return FileResponse(_FOLDER / "reference.css")


@cache
def _template() -> Template:
    templates = Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    return templates.from_string((_FOLDER / "reference.jinja").read_text(encoding="utf-8"))
