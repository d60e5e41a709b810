"""The constants that a migration's calls are given, by position, by keyword or in an object of options."""

from reviewlab.analysis.syntax import nodes as n


def read_string(node: n.Node | None) -> str:
    return node.value if isinstance(node, n.Literal) and isinstance(node.value, str) else ""


def read_strings(nodes: list[n.Node]) -> list[str]:
    """The strings among some arguments, and in the lists among them."""
    items = (item for node in nodes for item in (node.items if isinstance(node, n.Collection) else [node]))
    return list(filter(None, map(read_string, items)))


def find_argument(call: n.Call, position: int, *names: str) -> n.Node | None:
    named = (found for name in names if (found := call.keyword(name)))
    return next(named, call.args[position] if position < len(call.args) else None)


def read_options(node: n.Node | None) -> dict[str, n.Node]:
    """A call's keywords and the entries of the objects that it is given, or an object's entries."""
    if isinstance(node, n.Call):
        entries = {name: value for argument in node.args for name, value in read_options(argument).items()}
        return entries | {keyword.name: keyword.value for keyword in node.keywords}
    pairs = (item for item in (node.items if isinstance(node, n.Collection) else ()) if isinstance(item, n.KeyValue))
    return {n.last_name(pair.name) or read_string(pair.name): pair.value for pair in pairs}


def is_literally(node: n.Node | None, value: bool) -> bool:
    return isinstance(node, n.Literal) and node.value is value
