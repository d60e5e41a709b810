"""The calls that change a schema in Alembic, Knex, Kysely, Sequelize, TypeORM, Laravel and Entity Framework."""

from collections.abc import Iterator

from reviewlab.analysis.migrations.literals import find_argument, is_literally, read_options, read_string, read_strings
from reviewlab.analysis.migrations.operations import Kind, Operation
from reviewlab.analysis.syntax import nodes as n

_ON_TABLES: dict[str, Kind] = {
    "createtable": "create_table", "createtableifnotexists": "create_table", "createview": "create_table",
    "droptable": "drop_table", "droptableifexists": "drop_table", "dropifexists": "drop_table",
}  # fmt: skip
_DROPS_COLUMNS = ("dropcolumn", "dropcolumns", "removecolumn", "dropconstrainedforeignid")
_OPENS_A_TABLE = ("table", "altertable", "batchaltertable")
_FILLS = {
    "server_default", "defaultValue", "defaultValueSql", "computedColumnSql", "autoIncrement", "isGenerated", "default",
    "rowVersion", "asExpression", "autoincrement",
}  # fmt: skip
_FILLING_CALLS = {
    "defaultTo", "default", "alter", "increments", "bigIncrements", "autoIncrement", "generatedAlwaysAs", "Identity",
    "Computed", "Annotation", "generatedAlwaysAsIdentity", "generatedByDefaultAsIdentity",
}  # fmt: skip


def read_builder_call(call: n.Call) -> Iterator[Operation]:
    if not call.receiver:
        return
    name = _fold(call)
    if n.last_name(call.receiver) == "Schema" and name in ("create", "drop", "rename"):
        name += "table"
    if name in _ON_TABLES or name == "renametable":
        first = find_argument(call, 0, "name", "table_name")
        table = read_string(first) or read_string(read_options(first).get("name"))
        new_name = read_string(find_argument(call, 1, "newName", "new_table_name")) if name == "renametable" else ""
        if table:
            yield Operation(_ON_TABLES.get(name, "rename_table"), call.line, table, new_name)
    elif name in (*_DROPS_COLUMNS, "addcolumn", "renamecolumn"):
        yield from _read_column_call(call, name)
    elif name in ("truncate", "del", "bulkdelete") and (table := _find_emptied(call)):
        yield Operation("empty_table", call.line, table)
    elif name == "notnullable" and (table := _find_open_table(call)):
        first = _list_chain(call)[0]
        if column := read_string(find_argument(first, 0)):
            yield Operation("add_column", first.line, table, column, not _is_filled(call))


def _read_column_call(call: n.Call, name: str) -> Iterator[Operation]:
    arguments = call.args
    if call.keyword("table"):
        table, arguments = read_string(call.keyword("table")), [find_argument(call, 0, "newName", "name") or call]
    elif not (table := _find_open_table(call)):
        table, arguments = read_string(find_argument(call, 0, "table_name")), arguments[1:]
    arguments = [*arguments, *filter(None, map(call.keyword, ("column_name", "column")))]
    if not table or not arguments:
        return
    line = call.callee.end_line
    if name in _DROPS_COLUMNS:
        yield from (Operation("drop_column", line, table, column) for column in read_strings(arguments))
    elif name == "renamecolumn":
        yield from (Operation("add_column", line, table, column) for column in read_strings(arguments)[-1:])
    else:
        first, options = arguments[0], read_options(call)
        own_name = find_argument(first, 0, "name") if isinstance(first, n.Call) else first
        if column := read_string(own_name) or read_string(options.get("name")):
            yield Operation("add_column", line, table, column, _is_required(call, first, options))


def _is_required(call: n.Call, column: n.Node, options: dict[str, n.Node]) -> bool:
    refuses_null = (
        any(is_literally(options.get(name), False) for name in ("nullable", "allowNull", "isNullable"))
        or (n.last_name(column) == "TableColumn" and "isNullable" not in options)
        or any(inner.name == "notNull" for argument in call.args for inner in argument.find(n.Call))
    )
    inner = {one.name for argument in call.args for one in argument.find(n.Call)}
    # SQLAlchemy's `default` is applied by Python, to new rows only.
    given = {name for name, value in options.items() if not n.is_null(value)}
    given -= {"default"} if n.last_name(column) == "Column" else set()
    is_spread = any(isinstance(node, n.Unary) and node.op == "spread" for node in call.walk())
    return refuses_null and not (given & _FILLS or inner & _FILLING_CALLS or _is_filled(call) or is_spread)


def _is_filled(call: n.Call) -> bool:
    while isinstance(call.parent, n.Attribute) and isinstance(call.parent.parent, n.Call):
        call = call.parent.parent
    return any(link.name in _FILLING_CALLS for link in _list_chain(call))


def _list_chain(call: n.Call) -> list[n.Call]:
    """The calls of `a.b().c()`, from the first to this one."""
    chain = [call]
    while isinstance(receiver := chain[-1].receiver, n.Call):
        chain.append(receiver)
    return chain[::-1]


def _find_open_table(call: n.Call) -> str:
    """The existing table that an earlier link of the chain, a callback's caller or a `with` has named."""
    around = [*_list_chain(call)[-2::-1]]
    for ancestor in call.ancestors():
        if isinstance(ancestor, n.Function) and isinstance(ancestor.parent, n.Call):
            around.append(ancestor.parent)
        elif isinstance(ancestor, n.With):
            around += (one for item in ancestor.items for one in item.find(n.Call))
    opener = next((one for one in around if _fold(one) in (*_OPENS_A_TABLE, *_ON_TABLES, "create")), None)
    if not opener:
        return ""
    return (read_string(find_argument(opener, 0, "table_name")) if _fold(opener) in _OPENS_A_TABLE else "") or "{}"


def _find_emptied(call: n.Call) -> str:
    chain = _list_chain(call)
    return read_string(find_argument(chain[0], 0)) if len(chain) <= 2 else ""


def _fold(call: n.Call) -> str:
    return call.name.partition("<")[0].lower().replace("_", "")
