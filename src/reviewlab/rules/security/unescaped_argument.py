"""The rule `unescaped-argument`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from reviewlab.analysis.syntax import nodes as n
from reviewlab.core.patterns import Pattern
from reviewlab.rules.example import new_file, new_method
from reviewlab.rules.exemption import Exemption, find_exemption
from reviewlab.rules.rule import FileContext, FileRule, Hit, quote
from reviewlab.rules.security._shared import join_changed_code, mentions

if TYPE_CHECKING:
    from reviewlab.analysis.taint.flow import Flow

_SIGNS = ("xec", "uery", "prepare", "system(", "popen(", "shell", "eval(", "raw(", "text(", '"sh"', '"bash"')
_STATEMENTS = (("select", "from"), ("insert", "into"), ("update", "set"), ("delete", "from"))
_RUNS = ("os.system(", "os.popen(", "shell=true", "eval(", "exec(", "execsync(", '"sh"', '"bash"')
# A table or a column cannot be bound, so only a value's place counts.
_SQL_VALUE = Pattern(r"(?is)\b(select|insert|update|delete)\b.*(=|<|>|\blike|\bvalues\s*\(|[(,]\s*(?='))\s*(['\"]%?)?$")

_KINDS = {
    "sql": (89, "is interpolated into the SQL for", "it is SQL injection: a quote in the value rewrites the statement"),
    "shell": (
        78,
        "is interpolated into the command for",
        "it is command injection: a `;` in the value starts another command",
    ),
    "code": (94, "is run as code by", "it is code injection: the value can do whatever this program can"),
}


def check(context: FileContext) -> Iterator[Hit]:
    # Such a module's functions go by any name that they are imported under.
    runs_commands = mentions(context, ("child_process", "shelljs"))
    if not (runs_commands or (mentions(context, _SIGNS) and _may_build(context.shared(join_changed_code)))):
        return
    from reviewlab.rules.security._introduced import find_own_flows

    for flow, _ in find_own_flows(context, "argument", bool if runs_commands else _may_build):
        if flow.kind in _KINDS and isinstance(call := flow.node, n.Call) and _is_interpolated(flow, call):
            (cwe, how, danger), source = _KINDS[flow.kind], flow.taint.source
            value = quote(source.name if isinstance(source, n.Parameter) else source)
            yield Hit(
                context.path,
                "new",
                call.line,
                call.args[0].end_line if call.args else call.end_line,
                f"{value} {how} {quote(n.dotted(call.callee) or call.name)}",
                identity=f"{cwe} {call.name}",
                quote=call.text,
                consequence=f"If outside input can reach it, {danger}.",
                cwe=cwe,
                exemption=find_exemption(_EXEMPTIONS, flow),
            )


def _may_build(code: str) -> bool:
    lower = code.lower()
    return any(sign in lower for sign in _RUNS) or any(
        f"{verb} " in lower and f"{word} " in lower for verb, word in _STATEMENTS
    )


def _is_interpolated(flow: "Flow", call: n.Call) -> bool:
    """Whether the function builds its own argument into the text. One that is handed the whole is meant to run it."""
    source, prefix = flow.taint.source, flow.taint.prefix or ""
    owner = source.enclosing(n.Function)
    if flow.taint.origin != "argument" or flow.site is not call or (owner and owner not in call.ancestors()):
        return False
    if flow.kind == "sql":
        return _SQL_VALUE.search(prefix) is not None
    # An `eval` that is given a namespace was written to run code.
    is_evaluated = flow.kind == "code" and call.name in ("eval", "exec") and len(call.args) == 1
    is_evaluated = is_evaluated and not isinstance(call.args[0], n.Attribute)
    return is_evaluated or (flow.kind == "shell" and bool(prefix.strip("\0 ") or not isinstance(source, n.Parameter)))


_EXEMPTIONS: list[Exemption["Flow"]] = [
    Exemption(
        "argument-checked",
        "the argument passes a test or a function whose meaning is unknown",
        lambda flow: not flow.is_certain,
        new_file("files.py", "import os", "def start(unit):", "    verify(unit)", '    os.system("start " + unit)'),
    ),
    Exemption(
        "private-method",
        "only its own class can call it",
        lambda flow: (function := flow.taint.source.enclosing(n.Function)) and "private" in function.modifiers,
        new_method("private void start(String unit) throws Exception", 'Runtime.getRuntime().exec("start " + unit);'),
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
        new_file(
            "pack.js",
            'const { exec } = require("child_process")',
            "exports.pack = (folder) => exec(`tar czf out.tgz ${folder}`)  <- minor",
        ),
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
