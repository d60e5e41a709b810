"""A rule's examples, which are both its documentation and its tests."""

import re
from collections.abc import Mapping
from textwrap import dedent

_MARKER = r"  <- ((?:minor|major|critical)(?:, \w+)*)$"


class Example:
    """A change, written as a diff of each file: every line starts with ' ', '-' or '+'.

    A text with no '-' or '+' line is an unchanged file. A line that the rule reports ends in two spaces and a marker
    with each finding's severity, such as `<- major`. `undoes` is the subject of a commit that the change reverts,
    and `title` is the change's own title.
    """

    def __init__(self, files: Mapping[str, str], undoes: str = "", title: str = "") -> None:
        self.files = files
        self.undoes = undoes
        self.title = title

    def parse(self) -> dict[str, list[tuple[str, str]]]:
        """Each file's diff, as pairs of a line and the severities in its marker."""
        diffs = {}
        for path, text in self.files.items():
            lines = dedent(text).rstrip().strip("\n").split("\n")
            is_diff = any(line.startswith(("+", "-")) for line in lines)
            parts = (re.split(_MARKER, line or " " if is_diff else f" {line}") for line in lines)
            diffs[path] = [(line, "".join(marker)) for line, *marker in parts]
        return diffs


def new_file(path: str, *lines: str) -> Example:
    return Example({path: "\n".join(f"+{line}" for line in lines)})


def new_view(*body: str, imports: str = "") -> Example:
    """A new Flask view."""
    head = [*filter(None, [imports]), "from flask import request", "", '@app.post("/orders")', "def orders():"]
    return new_file("views.py", *head, *(f"    {line}" for line in body))


def new_route(*body: str, imports: str = "") -> Example:
    """A new Express route."""
    head = [*filter(None, [imports]), 'app.post("/orders", async (req, res) => {']
    return new_file("routes.js", *head, *(f"  {line}" for line in body), "})")


def new_go_handler(*body: str, imports: str = "") -> Example:
    """A new handler for Go's `net/http`."""
    packages = [f'import "{package}"' for package in ("net/http", *imports.split())]
    head = ["package shop", *packages, "func orders(w http.ResponseWriter, r *http.Request) {"]
    return new_file("orders.go", *head, *(f"    {line}" for line in body), "}")


def new_method(signature: str, *body: str) -> Example:
    """A new Java method."""
    lines = [f"    {signature} {{", *(f"        {line}" for line in body), "    }"]
    return new_file("Orders.java", "class Orders {", *lines, "}")


def new_servlet(*body: str) -> Example:
    return new_method("void doPost(HttpServletRequest request, HttpServletResponse response) throws Exception", *body)
