"""Finds code that surely still needs a table or a column: a query that names it, or a model that maps it."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from reviewlab.analysis.file_kinds import MIGRATIONS
from reviewlab.analysis.languages.registry import LANGUAGES, language_of
from reviewlab.analysis.migrations.literals import find_argument, read_string
from reviewlab.analysis.migrations.models import read_models
from reviewlab.analysis.migrations.operations import Operation
from reviewlab.analysis.migrations.sql import read_sql
from reviewlab.analysis.symbols.layout import Layout, join
from reviewlab.analysis.symbols.sources import Sources
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.document import Document
from reviewlab.analysis.syntax.lowering import Source, Unparsable, line, text
from reviewlab.core.paths import is_test
from reviewlab.core.patterns import Pattern

_MAX_FILES = 40
_TESTS = ("condition", "initializer")  # the parts of an `if` that always run
# Such code works on an older schema, or on another database.
_OTHER_SCHEMA = Pattern(r"(?i)migrat|upgrade|legacy|backfill|importer|(^|/)(scripts?|examples?|docs?|vendor)/")
_QUERY = Pattern(r"(?is)\W*(SELECT\s.*\sFROM|INSERT\s|UPDATE\s.*\sSET|DELETE\s+FROM|WITH\s.*\sAS\s*\()")
_TABLE = Pattern(r"""(?i)\b(?:FROM|INTO|UPDATE|JOIN)\s+(?:\w+\.)?[\\"`\[]*(\w+)[\\"`\]]*(?:\s+(?:AS\s+)?(?=(\w+)))?""")


class Use(NamedTuple):
    """A place in the new revision. One that is conditional may be switched off, as behind a feature flag."""

    path: str
    line: int
    is_conditional: bool = False


def find_use(dropped: Operation, migration: str, sources: Sources) -> Use | None:
    layout = sources.symbols("new").layout
    suffixes = tuple(ending for language in LANGUAGES for ending in language.suffixes)
    paths = [
        path
        for path in layout.search(dropped.column or dropped.table, suffixes) or ()
        if not (is_test(path) or MIGRATIONS.includes(path) or _OTHER_SCHEMA.search(path))
        and dropped.table.lower() in (layout.read(path) or "").lower()
    ]
    app_models = join(posixpath.dirname(posixpath.dirname(migration)), "models")
    uses: list[Use] = []
    for path in paths[:_MAX_FILES]:
        language = language_of(path)
        assert language
        try:
            document = sources.parse(path, language, layout.read(path) or "")
            uses += (Use(path, *found) for found in _find_queries(document, dropped))
            uses += (Use(path, at) for at in _find_mapped(document, dropped))
            if migration.endswith(".py") and path.startswith(app_models):
                uses += (Use(path, at) for at in _find_django_fields(document, dropped))
        except Unparsable:
            continue
    if not uses or layout.shared(_is_in_another_database, dropped.table):
        return None
    return min(uses, key=lambda use: use.is_conditional)


def _is_in_another_database(layout: Layout, table: str) -> bool:
    """Whether a set of migrations that the change leaves alone makes a table of that name too."""
    changed = {_find_set(path) for path in layout.changed if table.lower() in (layout.read(path) or "").lower()}
    paths = (path for path in layout.search(table, ("sql",)) or () if _find_set(path) not in changed)
    scripts = (layout.read(path) or "" for path in paths if MIGRATIONS.includes(path))
    return any(one.key == ("create_table", table.lower(), "") for script in scripts for one in read_sql(script))


def _find_set(path: str) -> str:
    """A migration's folder, less any that is named for its version."""
    return re.sub(r"/v?\d[^/]*", "", f"/{posixpath.dirname(path)}")


def _is_conditional(source: Source | None) -> bool:
    """Whether it is in a branch, or in one of the functions that an object offers."""
    while source and source.parent:
        is_offered = source.parent.type == "pair" and "function" in source.type
        is_branch = re.match(r"if_|else_|ternary|conditional|switch_", source.parent.type)
        if is_offered or (is_branch and source not in map(source.parent.child_by_field_name, _TESTS)):
            return True
        source = source.parent
    return False


def _find_queries(document: Document, dropped: Operation) -> Iterator[tuple[int, bool]]:
    data = document.text.encode(errors="replace")
    named = rb"(?i)\b(?:FROM|INTO|UPDATE|JOIN)\s+(?:\w+\.)?\W{0,2}%s\b" % re.escape(
        dropped.table.encode(errors="replace")
    )
    for found in re.finditer(named, data):
        source = document.find_source(*found.span())
        while source.parent and re.search("string|heredoc|text_block", source.parent.type):
            source = source.parent
        if not re.search("string|heredoc|text_block", source.type):
            continue
        query = re.sub(r"""^[a-zA-Z@]{0,2}["'`]+|--[^\n]*""", "", text(source))
        # In lower case, with no sign of SQL besides, it may be a sentence.
        is_sql = _QUERY.match(query) and re.search(r"\b(FROM|INTO|SET)\b|[=*(?]|\w, ?\w", query)
        if is_sql and (offset := _find_name(query, dropped)) is not None:
            yield line(source) + query.count("\n", 0, offset), _is_conditional(source)


def _find_name(query: str, dropped: Operation) -> int | None:
    tables = list(_TABLE.finditer(query))
    own = [one for one in tables if one[1].lower() == dropped.table.lower()]
    if not own or re.search(rf"(?i)\b{re.escape(dropped.table)}\W?\s+AS\s*\(", query):
        return None
    if not dropped.column:
        return own[0].start()
    owners = "|".join(re.escape(name) for one in own for name in one.groups() if name)
    # With several tables, only a qualified name is surely this one's.
    bare = r"""|(?<![\w.:@${'])(?<!AS )(?<!AS ")""" if len(own) == len(tables) else ""
    found = re.search(rf"""(?i)(?:\b(?:{owners})\W?\.\W?{bare}){re.escape(dropped.column)}\b(?![(}}])""", query)
    is_alias = re.search(rf"(?i)\bAS\s+\W?{re.escape(dropped.column)}\b", query)
    return found.start() if found and not is_alias else None


def _find_mapped(document: Document, dropped: Operation) -> Iterator[int]:
    """In SQLAlchemy's models."""
    for definition in (one for one in document.outline if one.name == "__tablename__"):
        if not isinstance(node := definition.node, n.Assign) or read_string(node.value) != dropped.table:
            continue
        if not dropped.column:
            yield definition.line
        for member in (one for one in document.outline if one.owner == definition.owner and one.kind == "statement"):
            made = member.node.value if isinstance(member.node, n.Assign) else None
            if not isinstance(made, n.Call) or made.name not in ("Column", "mapped_column"):
                continue
            if (read_string(find_argument(made, 0, "name")) or member.name) == dropped.column:
                yield member.line


def _find_django_fields(document: Document, dropped: Operation) -> Iterator[int]:
    for model in read_models(document).values():
        if model.name.lower() == dropped.table.lower() and model.has_table:
            if dropped.column in model.fields:
                yield model.fields[dropped.column].line
            elif model.fields and not dropped.column:
                yield model.line
