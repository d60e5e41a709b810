"""The rule `unescaped-argument`."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from reviewlab.analysis.compare.comparison import ParsedFile
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.indexes import group_by
from reviewlab.core.patterns import Pattern
from reviewlab.rules.example import new_file, new_method
from reviewlab.rules.exemption import Exemption, find_exemption
from reviewlab.rules.rule import FileContext, FileRule, Hit, quote
from reviewlab.rules.security._shared import LANGUAGES, list_request_signs, mentions, reads_requests

_SIGNS = ("execute", "Query", "query", "prepareStatement", "system(", "popen(", "shell", "eval(", "exec(")
_SQL_CALL = Pattern(r"^(execute(many|script|Query|Update)?|query(For\w+)?|prepareStatement|create(Native)?Query)$")
# A table or a column cannot be bound, so only a value's place counts.
_SQL_VALUE = Pattern(r"(?is)^\s*(select|insert|update|delete)\b.*(=|<|>|\blike|\bvalues\s*\(|[(,]\s*(?='))\s*('%?)?$")
_PLACEHOLDER = Pattern(r"%s|\{\d?\}")
_NOT_TEXT = Pattern(r"(?i)^(int|integer|long|float|double|bool|boolean|uuid|decimal|\w*date\w*)$")
_NOT_INPUT = {"self", "cls", "request"}

_KINDS = {
    89: ("is interpolated into the SQL for", "it is SQL injection: a quote in the value rewrites the statement"),
    78: ("is interpolated into the command for", "it is command injection: a `;` in the value starts another command"),
    94: ("is run as code by", "it is code injection: the value can do whatever this program can"),
}


def check(context: FileContext) -> Iterator[Hit]:
    if not mentions(context, _SIGNS) or not (hits := list(context.find_new(_find_interpolations))):
        return
    if reads_requests(context):
        from reviewlab.rules.security._introduced import trace

        # Taint analysis knows more about whatever a request reaches.
        traced = {flow.site.line for flow in trace(context, "new").flows if flow.strength}
        hits = [hit for hit in hits if hit.line not in traced]
    yield from hits


class _Interpolation(NamedTuple):
    """A parameter, or None for what the user types, that a function builds into a statement or a command."""

    function: n.Function
    parameter: str | None
    version: ParsedFile


def _find_interpolations(function: n.Function, version: ParsedFile) -> Iterator[Hit]:
    assignments = group_by(function.find(n.Assign), lambda assign: n.dotted(assign.target))
    given = {parameter.name for parameter in function.parameters if not _NOT_TEXT.match(parameter.type)} - _NOT_INPUT
    for call in function.find(n.Call):
        if not (call.args and (cwe := _classify_sink(call))):
            continue
        hits = []
        for before, value in _split_string(_resolve(call.args[0], assignments)):
            # A function that is handed a whole command or statement is meant to run it.
            is_interpolated = _SQL_VALUE.search(before) if cwe == 89 else before or cwe == 94 or _is_user_input(value)
            if is_interpolated and (_is_user_input(value) or n.dotted(value) in given):
                how, danger = _KINDS[cwe]
                title = f"{quote(value)} {how} {quote(n.dotted(call.callee) or call.name)}"
                details = {"identity": f"{cwe} {call.name}", "consequence": f"If outside input can reach it, {danger}."}
                exemption = find_exemption(_EXEMPTIONS, _Interpolation(function, n.dotted(value) or None, version))
                hits.append(Hit.at(version, call, title, cwe=cwe, exemption=exemption, **details))
        yield from sorted(hits, key=lambda hit: bool(hit.exemption))[:1]


def _classify_sink(call: n.Call) -> int | None:
    name, shell = n.dotted(call.callee), call.keyword("shell")
    if name in ("os.system", "os.popen") or (isinstance(shell, n.Literal) and shell.value is True):
        return 78
    if call.name == "exec" and n.last_name(call.receiver) == "getRuntime":
        return 78
    # One that is given a namespace was written to run code.
    if name in ("eval", "exec") and len(call.args) == 1 and call.grammar_type == "call":
        return 94
    return 89 if _SQL_CALL.match(call.name) else None


def _resolve(node: n.Node, assignments: dict[str, list[n.Assign]]) -> n.Node:
    own = assignments.get(node.id, []) if isinstance(node, n.Name) else []
    return own[0].value or node if len(own) == 1 else node


def _split_string(text: n.Node) -> Iterator[tuple[str, n.Node]]:
    """Each value in a string that is being built, with the fixed text before it."""
    match text:
        case n.Template(parts=parts) | n.Operation(op="+", operands=parts):
            before = ""
            for part in parts:
                if isinstance(part, n.Literal):
                    before += str(part.value)
                else:
                    yield before, part
        case n.Operation(op="%", operands=[n.Literal(value=str(form)), given]):
            yield from _fill_placeholders(form, given.items if isinstance(given, n.Collection) else [given])
        case n.Call(name="format", receiver=n.Literal(value=str(form)), args=values):
            yield from _fill_placeholders(form, values)
        case n.Call(name="format", args=[n.Literal(value=str(form)), *values]):
            yield from _fill_placeholders(form, values)
        case _:
            yield "", text


def _fill_placeholders(form: str, values: list[n.Node]) -> Iterator[tuple[str, n.Node]]:
    placeholders = list(_PLACEHOLDER.finditer(form))
    if len(placeholders) == len(values):
        yield from (
            (form[: placeholder.start()], value) for placeholder, value in zip(placeholders, values, strict=True)
        )


def _is_user_input(value: n.Node) -> bool:
    return isinstance(value, n.Call) and n.dotted(value.callee) == "input"


@lru_cache(maxsize=1)
def _list_checked(function: n.Function) -> set[str]:
    """The variables that a function tests with a call or a membership test, or gives another value."""
    tests = [node.condition for node in function.walk() if isinstance(node, n.If | n.Assert)]
    tested = (node for test in tests for node in test.walk())
    checked = [node for node in tested if isinstance(node, n.Call) or getattr(node, "op", "") in ("in", "not in")]
    checked += (assign.target for assign in function.find(n.Assign))
    return {name.id for node in checked for name in node.find(n.Name)}


def _is_in_a_handler(found: _Interpolation) -> bool:
    is_decorated = found.function.decorators or any(parameter.decorators for parameter in found.function.parameters)
    return bool(is_decorated) and any(sign in found.version.document.text for sign in list_request_signs(found.version))


_EXEMPTIONS: list[Exemption[_Interpolation]] = [
    Exemption(
        "argument-checked",
        "the function tests the argument, or gives it another value",
        lambda found: found.parameter in _list_checked(found.function),
        new_file(
            "files.py", "import os", "def start(unit):", "    assert unit in UNITS", '    os.system("start " + unit)'
        ),
    ),
    Exemption(
        "private-method",
        "only its own class can call it",
        lambda found: found.parameter and "private" in found.function.modifiers,
        new_method("private void start(String unit) throws Exception", 'Runtime.getRuntime().exec("start " + unit);'),
    ),
    Exemption(
        "left-to-taint-analysis",
        "it is in a request handler, where taint analysis found no input that reaches it",
        _is_in_a_handler,
        new_file(
            "views.py",
            "import os, flask",
            "from flask import request",
            '@app.get("/<int:pid>")',
            "def stop(pid):",
            '    os.system(f"kill {pid}")',
        ),
    ),
]

RULE = FileRule(
    name="unescaped-argument",
    summary="A function interpolates its argument into SQL or a shell command, or runs it as code.",
    reason="The function is safe only while every caller, now and later, passes it harmless text.",
    advice="Bind the value as a parameter, pass a list of arguments with no shell, or parse it as data.",
    category="vulnerability",
    confidence=0.6,
    cwe=74,
    languages=LANGUAGES,
    check=check,
    bad=[
        new_file(
            "users.py",
            "def find(db, name):",
            "    return db.execute(f\"SELECT * FROM users WHERE name = '{name}'\")  <- minor",
        ),
        new_file(
            "users.py",
            "def drop(db, key):",
            '    sql = "DELETE FROM users WHERE id = %s" % key',
            "    db.execute(sql)  <- minor",
        ),
        new_file("files.py", "import os", "def pack(folder):", '    os.system("tar czf out.tgz " + folder)  <- minor'),
        new_file("sums.py", "def total(formula):", "    return eval(formula)  <- minor"),
        new_method(
            "ResultSet find(String name)",
            'return statement.executeQuery("SELECT * FROM users WHERE name = \'" + name + "\'");  <- minor',
        ),
    ],
    exemptions=_EXEMPTIONS,
    defers_to=("sql-injection", "command-injection", "code-injection"),
    near_misses=[
        new_file("users.py", "def size(db, table):", '    return db.execute(f"SELECT count(*) FROM {table}")'),
        new_file(
            "users.py", "def find(db, key: int):", '    return db.execute(f"SELECT * FROM users WHERE id = {key}")'
        ),
        new_file("files.py", "import os", "def run(command):", "    os.system(command)"),
        new_file("files.py", "import os, shlex", "def pack(folder):", '    os.system("tar c " + shlex.quote(folder))'),
    ],
)
