"""Reads a Rails migration. There is no parser for Ruby here, so it goes by lines and their indentation."""

import re
from collections.abc import Iterator

from reviewlab.analysis.migrations.operations import Operation, make_copy
from reviewlab.analysis.migrations.sql import read_sql
from reviewlab.core.patterns import Pattern

_BACKWARDS = Pattern(r"def (self\.)?down\b|\w+\.down\b|revert\b")
_CALL = Pattern(r"(?:safety_assured *\{ *)?(\w+\.)?(\w+)[ (]+(.*)")
_NAME = Pattern(r"""\s*(?::(\w+)|["'](\w+)["'])\s*(?:,|\)|\}|$|do\b|if\b|unless\b|#)""")
_COLUMN_TYPES = (
    "string", "text", "integer", "bigint", "float", "decimal", "boolean", "date", "datetime", "time", "timestamp",
    "binary", "json", "jsonb", "uuid", "column",
)  # fmt: skip


def read_rails(text: str) -> Iterator[Operation]:
    lines = list(_list_forward_lines(text))
    yield from read_sql("\n".join(re.sub(r"""^execute[ (]+["']|["']\)?$|^SQL$""", ";", line) for _, line in lines))
    table, table_indent = "", 0
    for number, (indent, line) in enumerate(lines, 1):
        table = "" if line and indent <= table_indent else table
        if re.search(r"\b(update\w*|create!?|save!?|insert_all)\b[ (!]", line):
            yield make_copy(number, line)
        if not (call := _CALL.match(line)):
            continue
        arguments, at = call[3], number
        while arguments.endswith(",") and at < min(len(lines), number + 20):
            arguments, at = f"{arguments} {lines[at][1]}", at + 1
        names, end = [], 0
        while found := _NAME.match(arguments, end):
            names.append(found[1] or found[2])
            end = found.end()
        if call[2] == "change_table" and names:
            table, table_indent = names[0], indent
        elif call[1] and table:
            verb = "column" if call[2] in _COLUMN_TYPES else call[2]
            verb = {"remove": "remove_columns", "column": "add_column", "references": "add_reference"}.get(verb, "")
            yield from _read_call(verb, [table, *names], arguments, number)
        elif not call[1]:
            yield from _read_call(call[2], names, arguments, number)


def _read_call(verb: str, names: list[str], arguments: str, line: int) -> Iterator[Operation]:
    if verb in ("create_table", "drop_table") and names:
        yield Operation("create_table" if verb == "create_table" else "drop_table", line, names[0])
    if len(names) < 2:
        return
    table, column = names[0], names[1] + "_id" * verb.endswith("_reference")
    if verb == "rename_table":
        yield Operation("rename_table", line, table, column)
    elif verb == "remove_columns":
        yield from (Operation("drop_column", line, table, name) for name in names[1:])
    elif verb in ("remove_column", "remove_reference"):
        yield Operation("drop_column", line, table, column)
    elif verb in ("add_column", "add_reference"):
        is_required = re.search(r"\bnull(:| *=>) *false", arguments) and not re.search(r"default|serial", arguments)
        yield Operation("add_column", line, table, column, bool(is_required))


def _list_forward_lines(text: str) -> Iterator[tuple[int, str]]:
    """Each line's indentation and code, which is empty for a comment and for what migrates backwards."""
    skipped = None
    for line in text.split("\n"):
        indent, code = len(line) - len(line.lstrip()), line.strip()
        if code and skipped is not None and indent <= skipped:
            skipped = None
        if skipped is None and _BACKWARDS.match(code):
            skipped = indent
        yield indent, "" if skipped is not None or code.startswith("#") else code
