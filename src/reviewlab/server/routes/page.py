"""The page's built bundle."""

from fastapi import APIRouter, Response
from fastapi.responses import FileResponse

from reviewlab.reports.html import BUNDLE
from reviewlab.server.problems import ApiError

router = APIRouter(include_in_schema=False)


@router.api_route("/", methods=["GET", "HEAD"])
def page() -> Response:
    return FileResponse(BUNDLE / "index.html")


@router.api_route("/assets/{name}", methods=["GET", "HEAD"])
def asset(name: str) -> Response:
    # The name is looked up among the files, and never joined to a path.
    for path in BUNDLE.glob("assets/*"):
        if path.name == name:
            return FileResponse(path, headers={"Cache-Control": "no-cache"})
    raise ApiError(404, f"the page has no file '{name}'", "Load the page again.")


def is_part_of_page(path: str) -> bool:
    return path == "/" or path.startswith("/assets/")
