"""Wraps a few lines in a new request handler, so that each example shows only what matters."""

from reviewlab.rules.rule import Example


def added(path: str, *lines: str) -> Example:
    return Example({path: "\n".join(f"+{line}" for line in lines)})


def flask(*body: str, imports: str = "") -> Example:
    head = [*filter(None, [imports]), "from flask import request", "", '@app.post("/orders")', "def orders():"]
    return added("views.py", *head, *(f"    {line}" for line in body))


def servlet(*body: str) -> Example:
    return java("void doPost(HttpServletRequest request, HttpServletResponse response) throws Exception", *body)


def java(signature: str, *body: str) -> Example:
    lines = [f"    {signature} {{", *(f"        {line}" for line in body), "    }"]
    return added("Orders.java", "class Orders {", *lines, "}")
