"""The web UI's bundle, and the API reference at `/docs`, a plain page since Swagger UI would load from the network."""

from functools import cache
from pathlib import Path
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.responses import FileResponse, HTMLResponse
from jinja2 import Environment, Template

from reviewlab.reports.html import BUNDLE
from reviewlab.server.errors import ApiError

_FOLDER = Path(__file__).parent

router = APIRouter(include_in_schema=False)


@router.get("/docs")
def serve_api_reference(request: Request) -> Response:
    description = request.app.openapi()
    groups: dict[str, list[dict[str, Any]]] = {}
    for path, methods in description["paths"].items():
        for method, operation in methods.items():
            groups.setdefault(operation["tags"][0], []).append(operation | {"method": method.upper(), "path": path})
    return HTMLResponse(_load_template().render(description, groups=groups))


@router.get("/docs.css")
def serve_reference_style() -> Response:
    return FileResponse(_FOLDER / "reference.css")


@cache
def _load_template() -> Template:
    templates = Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    return templates.from_string((_FOLDER / "reference.jinja").read_text(encoding="utf-8"))


@router.api_route("/", methods=["GET", "HEAD"])
def serve_index() -> Response:
    return FileResponse(BUNDLE / "index.html")


@router.api_route("/assets/{name}", methods=["GET", "HEAD"])
def serve_asset(name: str) -> Response:
    # The name is looked up among the files, and never joined to a path.
    for path in BUNDLE.glob("assets/*"):
        if path.name == name:
            return FileResponse(path, headers={"Cache-Control": "no-cache"})
    raise ApiError(404, f"the web UI has no file '{name}'", "Reload the page.")


def is_web_ui_path(path: str) -> bool:
    return path == "/" or path.startswith("/assets/")
