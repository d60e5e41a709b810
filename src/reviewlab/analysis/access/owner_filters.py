"""What limits a query to one user's or tenant's records."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from reviewlab.analysis.access.operations import READS, is_work
from reviewlab.analysis.access.permissions import to_phrase
from reviewlab.analysis.access.requirements import list_bodies, spell
from reviewlab.analysis.compare.checks import is_logging
from reviewlab.analysis.symbols.declarations import Variable
from reviewlab.analysis.symbols.file import FileSymbols
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.queries import is_callee
from reviewlab.core.patterns import Pattern

_DEPTH = 2  # of calls
OWNER = (
    r"(user|owner|author|creator|created by|tenant|org|organi[sz]ation|workspace|account|customer|company|team"
    r"|household|group|project|shop|member|seller|buyer|merchant|sender|recipient)s?"
)
_COLUMN = Pattern(rf"(^| ){OWNER}( (id|pk|uuid|name|username|email|in|exact))*$")
_DERIVED = Pattern(rf"\b(by|and|for|of|with|to|scope) (current )?{OWNER}( id)?($| and| order| or)|\b(own|owned)\b")
_IN_SQL = Pattern(r"(?i)(?:^|\b(?:where|and)\s)[\s(]*([\w.\"`]+)\s*(?:=|\bin\b)\s*(?:any)?[\s(]*(?:[?$:@%#{]|$)")
_MAY_COMPARE = Pattern(r"(?i)=| in\b")
_SQL_START = Pattern(r"(?is).*\b(where|and)\b")
_NARROWS = Pattern(r"\b(where|filter|eq|equals?|match|having|scopes?|is|criteria|exists)\b")
CHANGES = Pattern(r"\b(update|delete|remove|destroy|exec|aggregate)\b")
_NOT_A_FILTER = {
    "data",
    "select",
    "include",
    "defaults",
    "create",
    "update",
    "orderBy",
    "set",
    "$set",
    "attributes",
    "replacements",
}
_CHOSEN_BY_THE_CLIENT = Pattern(r"\b(req|request)\.(query|params|body|args|GET|POST|form|data|query_params)\b")
CALLER = Pattern(
    r"\b((request|req|g|session|state|locals|auth)\.user|current_?[uU]ser)\b"
    r"|\b(Auth::|auth\(\)->|request->|this->get|security->get)(?i:user|id)\(|_SESSION\[.user|get_current_user_id"
    r"|(?<![\w.])User\.(Get\w*Id|FindFirst|Identity)"
)


class OwnerFilter(NamedTuple):
    """Code that names an owner in a query. `value` is what is given for the owner, if that is known."""

    node: n.Node
    description: str
    value: n.Node | None = None


def find_filters(code: n.Node) -> Iterator[OwnerFilter]:
    strings = (one for one in code.find(n.Literal) if isinstance(one.value, str) and _MAY_COMPARE.search(one.value))
    in_sql = [OwnerFilter(string, column) for string in strings for column in _find_columns(string)]
    for found in (*in_sql, *filter(None, map(_read_filter, code.walk()))):
        value = found.value
        is_an_option = isinstance(value, n.Literal) or (value and _CHOSEN_BY_THE_CLIENT.search(value.text))
        if not is_an_option and not any(map(is_logging, found.node.ancestors())):
            yield found


def _read_filter(node: n.Node) -> OwnerFilter | None:
    match node:
        case n.Keyword(name=name) if name.startswith("."):  # a member of a new object
            return None
        case n.Keyword(name=name, value=value) | n.KeyValue(name=n.Name(id=name) | n.Literal(value=name), value=value):
            is_filter = bool(
                _names_an_owner(str(name)) or CALLER.fullmatch(n.dotted(value).removesuffix(".id"))
            ) and _is_in_a_query(node)
        case n.Name(parent=n.Collection(grammar_type="object")) as value:
            is_filter = _names_an_owner(value.id) and _is_in_a_query(node)
        case n.Operation(op="==", operands=[column, value]):
            is_filter = _is_a_column(column) and _is_in_a_query(node)
        case n.Call(args=[column, *_, value]) if _NARROWS.search(to_phrase(node.name)) and _is_a_column(column):
            return OwnerFilter(node, column.text, value)  # `where("userId", "=", id)`, `eq(posts.userId, id)`
        case n.Call(args=[value], receiver=n.Node() as column, name="eq" | "is" | "equals" | "in_"):
            is_filter = _is_a_column(column) and _is_in_a_query(node)
        case n.Call(args=[_, *_]) if _DERIVED.search(to_phrase(node.name)):
            return OwnerFilter(node, node.name, next(filter(is_an_owner, node.args), None))
        case n.Call(receiver=n.Attribute(owner=value)) if CALLER.search(n.dotted(value)):
            is_filter = READS.match(to_phrase(node.name)) is not None  # `request.user.orders.get(pk)`
        case n.Call(receiver=n.Call(receiver=n.Call() as value, args=[])) if CALLER.match(value.text.lstrip("$")):
            is_filter = value.name == "user" and READS.match(to_phrase(node.name)) is not None  # through a relation
        case n.Call(args=[value, *_], name="whereBelongsTo"):
            is_filter = CALLER.search(value.text) is not None or is_an_owner(value)
        case _:
            return None
    return OwnerFilter(node, node.text, value) if is_filter else None


def find_indirect_filters(nodes: Iterable[n.Node], file: FileSymbols, depth: int = _DEPTH) -> set[str]:
    """The filters of the functions that these nodes call, and of the constants that they pass."""
    found = set()
    for node in nodes if depth else ():
        bodies: list[tuple[n.Node, FileSymbols]] = []
        if isinstance(node, n.Call) and is_work(node):
            target = file.target(node)
            bodies = [(target.function, target.file)] if target and target.function else list_bodies(file.callee(node))
        elif isinstance(node, n.Name | n.Attribute) and isinstance(node.parent, n.Call) and not is_callee(node):
            symbol = file.resolve(node)
            bodies = list_bodies(symbol) if isinstance(symbol, Variable) and not symbol.is_local else []
        for body, home in bodies:
            found |= {one.node.key for one in find_filters(body)} | find_indirect_filters(body.walk(), home, depth - 1)
    return found


def _find_columns(string: n.Literal) -> Iterator[str]:
    """The owners' columns that SQL, or a part of it, compares with a parameter."""
    text = str(string.value).replace("\\n", " ").replace('\\"', "")
    if _SQL_START.match(text) or _is_in_a_query(string):
        yield from filter(_names_an_owner, (found[1] for found in _IN_SQL.finditer(text)))


def _names_an_owner(name: str) -> bool:
    return _COLUMN.search(to_phrase(name)) is not None


def _is_a_column(node: n.Node) -> bool:
    name = node.args[0] if isinstance(node, n.Call) and len(node.args) == 1 else node  # `root.get("owner")`
    return isinstance(name, n.Literal | n.Attribute) and "=" not in name.text and _names_an_owner(spell(name))


def is_an_owner(node: n.Node) -> bool:
    name = node.callee if isinstance(node, n.Call) else node
    return isinstance(name, n.Name | n.Attribute) and _names_an_owner(spell(name).replace(" get ", " "))


def _is_in_a_query(node: n.Node) -> bool:
    """Whether it helps to choose records, and is not among the values that are stored or shown."""
    for inner in (node, *node.ancestors()):
        outer = inner.parent
        if isinstance(outer, n.Other) and outer.kind == n.PREDICATE:
            return True
        if isinstance(outer, n.KeyValue | n.Keyword):
            key = outer.name if isinstance(outer, n.Keyword) else outer.name.text.strip("\"'")
            if key.startswith("."):
                return False
            if key in _NOT_A_FILTER or key in ("where", "$match"):
                return key not in _NOT_A_FILTER
        elif isinstance(outer, n.Call) and inner is not outer.callee and not outer.is_new:
            words = to_phrase(outer.name)
            if _NARROWS.search(words) or outer.name == "Q":
                return True
            if CHANGES.search(words):  # what is stored comes second, or by keyword
                return inner in outer.args[:1] or "update" not in words
            if outer.name not in ("and", "and_", "or", "or_", "append", "add", "push"):
                return bool(READS.match(words)) and "create" not in words and is_work(outer)
        elif isinstance(outer, n.Assign):
            return bool(re.search(r"(?i)where|filter|query|find|criteria|cond", outer.target.text))
        elif isinstance(outer, n.Block | n.If):
            return False
    return False
