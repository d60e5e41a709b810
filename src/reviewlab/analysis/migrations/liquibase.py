"""Reads a Liquibase changelog, in XML or YAML."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import field
from xml.parsers import expat

import yaml

from reviewlab.analysis.migrations.operations import Operation, make_copy
from reviewlab.analysis.migrations.sql import read_sql
from reviewlab.analysis.syntax.yaml_tree import Yaml
from reviewlab.core.records import record

_FILLS = ("defaultValue", "value", "autoIncrement", "computed")


@record
class _Element:
    name: str
    line: int
    attributes: dict[str, str]
    children: list["_Element"] = field(default_factory=list)
    text: list[str] = field(default_factory=list)


def read_liquibase(text: str, *, is_xml: bool) -> Iterator[Operation]:
    """A file that does not parse has no operations, since Liquibase would refuse it."""
    changes: list[_Element] = []
    with suppress(expat.ExpatError, yaml.YAMLError, UnicodeError):
        changes = _read_xml(text) if is_xml else _read_yaml(text)
    for change in changes:
        yield from _read_change(change)


def _read_change(change: _Element) -> Iterator[Operation]:
    given, line = change.attributes, change.line
    table = given.get("tableName", "")
    columns = [child for child in change.children if child.name == "column"]
    if change.name in ("createTable", "dropTable"):
        yield Operation("create_table" if change.name == "createTable" else "drop_table", line, table)
    elif change.name == "renameTable":
        yield Operation("rename_table", line, given.get("oldTableName", ""), given.get("newTableName", ""))
    elif change.name == "dropColumn":
        names = [given.get("columnName"), *(column.attributes.get("name") for column in columns)]
        yield from (Operation("drop_column", line, table, name) for name in names if name)
    elif change.name == "addColumn":
        for column in columns:
            refuses_null = any(child.attributes.get("nullable") == "false" for child in column.children)
            is_required = refuses_null and not any(name.startswith(_FILLS) for name in column.attributes)
            yield Operation("add_column", column.line, table, column.attributes.get("name", ""), is_required)
    elif change.name == "update":
        yield make_copy(line, " ".join([table, *(column.attributes.get("valueComputed", "") for column in columns)]))
    elif change.name == "sql":
        yield from read_sql(given.get("sql") or "".join(change.text), line)


def _read_xml(text: str) -> list[_Element]:
    parser, path = expat.ParserCreate(), [_Element("", 0, {})]
    changes: list[_Element] = []

    def start(name: str, attributes: dict[str, str]) -> None:
        element = _Element(name.rpartition(":")[2], parser.CurrentLineNumber, attributes)
        (changes if path[-1].name == "changeSet" else path[-1].children).append(element)
        path.append(element)

    parser.StartElementHandler = start
    parser.EndElementHandler = lambda _: path.pop()
    parser.CharacterDataHandler = lambda data: path[-1].text.append(data)
    parser.Parse(text, True)
    return changes


def _read_yaml(text: str) -> list[_Element]:
    def convert(name: str, value: Yaml, children: list[_Element]) -> _Element:
        return _Element(name, value.line, {key: one.text for key, one in value.entries.items()}, children)

    def list_columns(change: Yaml) -> list[_Element]:
        columns = (item["column"] for item in change["columns"].items if item["column"])
        return [convert("column", one, [convert("", one["constraints"] or one, [])]) for one in columns]

    sets = (item["changeSet"] for item in Yaml.parse(text)["databaseChangeLog"].items)
    changes = (entry for one in sets for item in one["changes"].items for entry in item.entries.items())
    return [convert(name, change, list_columns(change)) for name, change in changes]
