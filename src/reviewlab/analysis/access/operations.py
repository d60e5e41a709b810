"""What a handler does once it is let through: whether it reads data, changes it, or only answers."""

from reviewlab.analysis.access.permissions import to_phrase
from reviewlab.analysis.compare.checks import is_logging
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.queries import is_callee
from reviewlab.core.patterns import Pattern

WRITES = Pattern(
    r"\b(delete|del|remove|destroy|drop|purge|clear|wipe|truncate|unlink|rmtree|pop|splice|save|update|upsert|insert"
    r"|create|add|put|patch|edit|persist|commit|exec|cancel|reset|rename|move|transfer|refund|charge|approve|ban"
    r"|revoke|grant|promote|publish|archive|disable|enable|upload)\b"
)
READS = Pattern(
    r"\b(get|find|list|load|fetch|read|query|select|search|filter|where|all|first|one|count|show|view|detail|index"
    r"|export|download|lookup|retrieve|execute)\b"
)
_WRITING_SQL = Pattern(r"(?i)[\"'`]\s*(insert into|update \S+ set|delete from|drop table|truncate)\b")
_EXCHANGE = Pattern(
    r"(?i)(self\.)?(res|resp|response|reply|w|rw|req|request|r|c|ctx|context|http|json|fmt|errors|headers?|messages"
    r"|Response\w+|NextResponse|Map|List|time|Date|\w*(metric|counter|audit|stats)\w*)"
    r"(\.(headers?|url|writer|request|body|params|query|args|form|GET|POST|cookies|locals|state))*"
)
_ANSWERS = Pattern(r"^(new )?(render|jsonify|json|redirect|reverse|url for|flash|dict|str|len|map)\b|response|error")


def is_work(node: n.Node) -> bool:
    """Whether it is a call that does more than log, read the request or build the response."""
    if not isinstance(node, n.Call) or node.is_new or is_logging(node):
        return False
    return not (_is_the_exchange(node.receiver) or _ANSWERS.search(to_phrase(node.name)))


def gives_a_fixed_answer(function: n.Function) -> bool:
    """Whether it uses no argument, and returns a response made of constants after at most loading them."""
    *steps, last = function.body.statements or [function]
    names = {name.id for name in function.body.find(n.Name) if not is_callee(name)}
    loads = (
        isinstance(step, n.Call) and not step.receiver and "load" in to_phrase(step.name).split() for step in steps
    )
    calls = list(last.find(n.Call))
    is_response = bool(calls) and all(call.name.endswith("Response") for call in calls)
    return is_response and all(loads) and all(map(str.isupper, names)) and not any(last.find(n.Attribute))


def _is_the_exchange(node: n.Node | None) -> bool:
    while isinstance(node, n.Call):
        node = node.receiver
    return _EXCHANGE.fullmatch(n.dotted(node)) is not None


def find_write(code: n.Node) -> n.Node | None:
    """The first thing in it that changes data, other than a collection that it made itself."""
    made = (one for one in code.find(n.Assign) if isinstance(one.value, n.Collection) or _is_new(one.value))
    own = {assign.target.text for assign in made}
    for node in code.walk():
        if isinstance(node, n.Call) and is_work(node) and n.dotted(node.receiver) not in own:
            if WRITES.search(to_phrase(node.name)) or any(_WRITING_SQL.match(one.text) for one in node.args):
                return node
        elif isinstance(node, n.Assign) and isinstance(node.target, n.Attribute | n.Index):
            if node.target.owner.text not in own and not _is_the_exchange(node.target.owner):
                return node
        elif node.grammar_type == "delete_statement" or (isinstance(node, n.Unary) and node.op == "delete"):
            return node
    return None


def _is_new(value: n.Node | None) -> bool:
    return isinstance(value, n.Call) and value.is_new
