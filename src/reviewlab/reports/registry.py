"""The `Report` seam and its registry. A format is a module with a `render` function."""

from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple, Protocol

if TYPE_CHECKING:
    from reviewlab.core.review import Review

FORMATS = {
    "text": "terminal",
    "json": "plain_json",
    "markdown": "markdown",
    "html": "html",
    "sarif": "sarif",
    "rdjson": "rdjson",
    "gitlab": "gitlab",
}


class Screen(NamedTuple):
    """Where a report will be shown. Formats for programs pay it no heed."""

    width: int = 100
    colour: bool = False


class Report(Protocol):
    def __call__(self, review: "Review", screen: Screen) -> str: ...


def report_named(name: str) -> Report:
    render: Report = import_module(f"{__package__}.{FORMATS[name]}").render
    return render
