"""Reads the operations of a SQL script. It knows only the statements that matter here, so any dialect will do."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import pairwise

from reviewlab.analysis.migrations.operations import Operation, make_copy
from reviewlab.core.patterns import Pattern

_NOISE = Pattern(
    r"""(?s)"[^"\n]*"|`[^`\n]*`|(?P<comment>--[^\n]*|/\*.*?(?:\*/|\Z)|(?m:^[ \t]*#[^\n]*))"""
    r"""|(?P<string>(?<!\w)[eE]'(?:\\.|[^'\\])*+'|'(?:\\'(?=\w)|[^'])*+')"""
    r"""|(?P<body>(?i:\bAS)\s+(?P<tag>\$\w*\$).*?(?:(?P=tag)|\Z))"""
)
_DIRECTION = Pattern(
    r"(?i)[-#/* \t]*(\+goose |\+migrate |migrate:|!|@)?(?:(?P<down>downs?|undo|create above / drop below)|ups?)"
    r"( migration| notransaction| transaction:\w+)?[-*/: \t\r]*"
)
_PART = r"""(?:"[^"\n]+"|`[^`\n]+`|\[[^\]\n]+\]|[\w#$@{}%]+)"""
_NAME = rf"{_PART}(?:\.{_PART})*"
_IF = r"(?:IF\s+(?:NOT\s+)?EXISTS\s+)?"
# Scripts for SQL Server need no semicolons, and a `DO` block holds statements of its own.
_STATEMENT = Pattern(
    r"(?i)\b(?=(?:ALTER|DROP|RENAME)\s+TABLE\b|CREATE\s+(?:\w+\s+){0,3}?(?:TABLE|VIEW)\b|INSERT\s+(?:\w+\s+){0,2}?INTO\b"
    r"|TRUNCATE\s|DELETE\s+FROM\b)|;|(?m:^[ \t]*GO\b)|\b(?=UPDATE\s+\S+\s+(?:\w+\s+){0,2}?SET\b)"
)
_ALTER = Pattern(rf"(?i)ALTER\s+TABLE\s+{_IF}(?:ONLY\s+)?({_NAME})\s*")
_DROP = Pattern(rf"(?i)DROP\s+TABLE\s+{_IF}({_NAME}(?:\s*,\s*{_NAME})*)[ \t]*(?:\r?\n|\Z|CASCADE|RESTRICT|PURGE|ON\b)")
_CREATE = Pattern(rf"(?i)CREATE\s+(?:\w+\s+){{0,3}}?(?:TABLE|VIEW)\s+{_IF}({_NAME})")
_RENAME = Pattern(rf"(?i)({_NAME})\s+TO\s+({_NAME})")
_EMPTY = Pattern(rf"(?i)(?:TRUNCATE(?:\s+TABLE)?|DELETE\s+FROM)\s+({_NAME})\s*(?:CASCADE|RESTART|\Z)")
_NOT_A_COLUMN = (
    r"(?!(?:CONSTRAINT|INDEX|KEY|PRIMARY|FOREIGN|UNIQUE|CHECK|PARTITION|DEFAULT|FULLTEXT|SPATIAL|PROJECTION|SYSTEM"
    r"|PERIOD|EXCLUDE|STATISTICS?|COLUMN|IF)\b)"
)
_ACTION = Pattern(rf"(?i)\s*(ADD|DROP)[\s(]+(?:COLUMN[\s(]+{_IF}|{_IF}{_NOT_A_COLUMN})({_PART})")
_RENAME_ACTION = Pattern(rf"(?i)\s*RENAME\s+(?:(?:TO|AS)\s+({_NAME})|(?:COLUMN\s+)?{_PART}\s+TO\s+({_PART}))")
_IS_FILLED = Pattern(r"(?i)\b(DEFAULT|(SMALL|BIG)?SERIAL\d?|IDENTITY|AUTO_?INCREMENT|GENERATED|ROWVERSION)\b|\bAS\s*\(")


def read_sql(text: str, first_line: int = 1) -> Iterator[Operation]:
    """The operations of the parts that migrate forwards."""
    code = _blank(text)
    breaks = [found.end() for found in re.finditer("\n", code)]
    edges = [(0, 0), *(found.span() for found in _STATEMENT.finditer(code)), (len(code), len(code))]
    for (_, start), (end, _) in pairwise(edges):
        # Until it is placed here, an operation's `line` is its offset in the statement.
        for operation in _read_statement(code[start:end].rstrip()):
            # A name that a program fills in is not known, and one with `#` is a temporary table's.
            if not re.search(r"[#$@{%]", operation.name):
                yield operation._replace(line=first_line + bisect_right(breaks, start + operation.line))


def _blank(text: str) -> str:
    """The text with spaces for its comments, strings, stored functions and `down` parts."""
    pieces, end, is_down = [], 0, False
    for found in _NOISE.finditer(text):
        code = text[end : found.start()]
        pieces.append(_to_spaces(code) if is_down else code)
        if found["comment"] and (direction := _DIRECTION.fullmatch(found[0][:100])):
            is_down = bool(direction["down"])
        pieces.append(_to_spaces(found[0]) if is_down or found.lastgroup else found[0])
        end = found.end()
    return "".join([*pieces, "" if is_down else text[end:]])


def _to_spaces(text: str) -> str:
    return re.sub(r"[^\n]", " ", text)


def _read_statement(code: str) -> Iterator[Operation]:
    if found := _ALTER.match(code):
        yield from _read_actions(code, found.end(), _unquote(found[1]))
    elif found := _DROP.match(code):
        yield from (Operation("drop_table", 0, _unquote(name)) for name in re.findall(_NAME, found[1]))
    elif found := _CREATE.match(code):
        yield Operation("create_table", 0, _unquote(found[1]))
        if re.search(r"(?i)\bSELECT\b|\bAS\s+TABLE\b", code):
            yield make_copy(0, f"{code} {'*' if re.search(r'(?i)AS +TABLE', code) else ''}")
    elif found := _EMPTY.match(code):
        yield Operation("empty_table", 0, _unquote(found[1]))
    elif re.match(r"(?i)RENAME\s+TABLE", code):
        for pair in _RENAME.finditer(code):
            yield Operation("rename_table", 0, _unquote(pair[1]), _unquote(pair[2]))
    elif re.match(r"(?is)UPDATE\s|(INSERT\s.*?|WITH\s.*?)?\bSELECT\b", code.lstrip()):
        # A column that is only set has not been copied anywhere.
        yield make_copy(0, re.sub(rf"(?i)(\bSET|,)\s*{_PART}\s*=", " ", code))


def _read_actions(code: str, start: int, table: str) -> Iterator[Operation]:
    verb = ""
    for offset, action in _split_actions(code, start):
        offset += len(action) - len(action.lstrip())
        # SQL Server says `DROP COLUMN a, b`.
        if verb == "DROP" and re.fullmatch(_PART, action.strip()):
            action = f"DROP COLUMN {action}"
        verb = found[1].upper() if (found := _ACTION.match(action)) else ""
        if found and verb == "DROP":
            yield Operation("drop_column", offset, table, _unquote(found[2]))
        elif found:
            definition = re.sub(r"(?i)\b(IS\s+NOT\s+NULL|SET\s+DEFAULT)\b", "", action[found.end() :])
            is_required = bool(re.search(r"(?i)\bNOT\s+NULL\b", definition)) and not _IS_FILLED.search(definition)
            yield Operation("add_column", offset, table, _unquote(found[2]), is_required)
        elif (renamed := _RENAME_ACTION.match(action)) and renamed[1]:
            yield Operation("rename_table", offset, table, _unquote(renamed[1]))
        elif renamed:
            yield Operation("add_column", offset, table, _unquote(renamed[2]))


def _split_actions(code: str, start: int) -> Iterator[tuple[int, str]]:
    depth = 0
    for found in re.finditer(r"[(),]", f"{code},"):
        depth += {"(": 1, ")": -1}.get(found[0], 0)
        if found[0] == "," and depth <= 0 and found.start() >= start:
            yield start, code[start : found.start()]
            start = found.end()


def _unquote(name: str) -> str:
    """A name without its schema or quotes."""
    return str(re.findall(_PART, name)[-1]).strip('"`[]')
