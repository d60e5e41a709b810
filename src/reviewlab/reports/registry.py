"""The report formats. To add one, write a module with a `render` function and list it in `FORMATS`."""

from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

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
    """The terminal that a report is for. Machine-readable formats ignore it."""

    width: int = 100
    colour: bool = False


Report = Callable[["Review", Screen], str]  # a format's `render` function


def load_report(name: str) -> Report:
    render: Report = import_module(f"{__package__}.{FORMATS[name]}").render
    return render
