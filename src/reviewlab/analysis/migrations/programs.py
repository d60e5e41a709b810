"""Reads a migration that is a program: finds the code that migrates forwards, and the calls and SQL in it."""

import re
from collections.abc import Iterator

from reviewlab.analysis.migrations.builders import read_builder_call
from reviewlab.analysis.migrations.django import read_django_operation
from reviewlab.analysis.migrations.literals import read_string
from reviewlab.analysis.migrations.operations import Operation, make_copy
from reviewlab.analysis.migrations.sql import read_sql
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.document import Document
from reviewlab.core.patterns import Pattern

_FORWARDS = Pattern(r"(?i)(safe)?up|upgrade(_\w+)?|operations")
_BACKWARDS = ("reverse_sql", "reverse_code", "state_operations")
_MOVES_DATA = Pattern(r"(?i)(bulk_?|batch)?(update|insert|create|save)(Table|Into)?|(get|update)_or_create|get_model")
_SQL = Pattern(r"(?i)\b(TABLE|INTO|UPDATE|TRUNCATE|DELETE|SELECT)\s")


def read_program(document: Document) -> list[Operation]:
    definitions = [one for one in document.outline if one.kind != "class"]
    if any(one.qualified_name == "Migration.replaces" for one in definitions):
        return []  # it squashes migrations that have been reviewed
    helpers = {one.name: one.node for one in definitions if one.name and not _FORWARDS.fullmatch(one.name)}
    nodes = (node for one in definitions for node in _find_forwards(one.node))
    reached = [node for entry in nodes for node in _walk(entry, helpers)]
    operations, own_words = [], []
    for node in reached:
        if isinstance(node, n.Call):
            operations += (found := [*read_django_operation(node), *read_builder_call(node)])
            if not found and _MOVES_DATA.fullmatch(node.name):
                own_words.append(_find_scope(node))
        elif (text := _read_text(node)) and _SQL.search(text):
            operations += read_sql(text, node.line)
    # Which data a program moves is known only by the names that stand near its writes.
    return [*(make_copy(scope.line, scope.text) for scope in dict.fromkeys(own_words)), *operations]


def _find_forwards(node: n.Node) -> Iterator[n.Node]:
    """The functions, methods, properties and lists that the tools run to migrate forwards."""
    name = node.name if isinstance(node, n.Function) else ""
    if isinstance(node, n.Assign | n.KeyValue):
        name = n.last_name(node.target if isinstance(node, n.Assign) else node.name)
    if _FORWARDS.fullmatch(name):
        yield node
    elif not isinstance(node, n.Function) or not name:
        for child in node.children:
            yield from _find_forwards(child)


def _walk(entry: n.Node, helpers: dict[str, n.Node]) -> Iterator[n.Node]:
    """The nodes in the order in which they run. A helper of the file is entered once, where it is first named."""
    pending = [entry]
    while pending:
        yield (node := pending.pop())
        children = node.children
        if isinstance(node, n.Call) and node.name in ("RunSQL", "RunPython"):
            children = [*node.args[:1], *node.keywords]
        elif (isinstance(node, n.Keyword) and node.name in _BACKWARDS) or isinstance(node, n.Template):
            children = []
        elif isinstance(node, n.Name | n.Attribute) and (helper := helpers.pop(n.last_name(node), None)):
            children = [*children, helper]
        pending += reversed(children)


def _find_scope(call: n.Call) -> n.Node:
    """The code that feeds a write: its helper function, or else its statement in the function that migrates."""
    scope: n.Node = call
    for ancestor in call.ancestors():
        if isinstance(ancestor, n.Function) and ancestor.name and not _FORWARDS.fullmatch(ancestor.name):
            return ancestor
        if isinstance(ancestor, n.Loop) or (scope.parent is ancestor and isinstance(ancestor, n.Attribute | n.Call)):
            scope = ancestor
    return scope


def _read_text(node: n.Node) -> str:
    """A string's text, with `{}` for what is filled in, and with the line breaks that stand between its parts."""
    text, line = "", node.line
    for part in node.parts if isinstance(node, n.Template) else [node] if isinstance(node, n.Literal) else ():
        text += "\n" * (part.line - line) + (read_string(part) or "{}")
        line = node.line + text.count("\n")
    return re.sub(r"""\\([`"'])|\\[nrt]""", lambda found: found[1] or " ", text)
