"""The rule `repeated-condition`."""

import re
from collections.abc import Iterator
from itertools import takewhile
from typing import TYPE_CHECKING

from reviewlab.analysis.compare.checks import Check, find_checks, find_exit
from reviewlab.analysis.compare.comparison import ParsedFile
from reviewlab.analysis.languages.control_flow import is_case_guard
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.queries import make_exact_key
from reviewlab.core.patterns import Pattern
from reviewlab.rules.example import Example, new_file, new_method
from reviewlab.rules.rule import FileRule, Hit, cite, limit_suspects, quote

if TYPE_CHECKING:
    from reviewlab.analysis.cfg.flow import Flow
    from reviewlab.analysis.cfg.graph import Step, Test

_QUERY = Pattern(
    r"(?i)len|length|size|get|lower|upper|strip|trim|equal\w*|contains\w*|includes|(starts|ends)with|is\w+|has\w*"
)
_OPPOSITES = {"!=": "==", "is not": "is", "not in": "in"}


def _find_repeats(function: n.Function, version: ParsedFile) -> Iterator[Hit]:
    yield from _find_repeated_cases(function, version)
    if not (repeats := list(_list_repeats(function))):
        return
    from reviewlab.analysis.cfg.flow import analyse_flow

    flow = analyse_flow(function, version.document.language)
    for condition in limit_suspects(dict.fromkeys(check.condition for check in repeats)):
        if refuted := _refute(condition, True, flow.flow_around(condition), version):
            repeat, first = refuted
            title = f"{quote(repeat)} was settled on line {first.line}, so this branch can never run"
            evidence = (cite(version, first, "the same test"),)
            yield Hit.at(version, repeat, title, identity=condition.key, evidence=evidence)


def _list_repeats(function: n.Function) -> Iterator[Check]:
    """The tests that lie inside a like test's statement, or after one that may leave. Few do, so few need a graph."""
    scopes: dict[str, set[n.Node | None]] = {}
    for check in find_checks(function):
        holder, earlier = check.holder, scopes.setdefault(check.form, set())
        # A choice between two values deep in a branch is only idle, and hides no check.
        is_branch = isinstance(holder, n.If) or (isinstance(holder, n.Conditional) and holder.parent in earlier)
        if earlier and is_branch and not earlier.isdisjoint(check.node.ancestors()):
            yield check
        may_leave = isinstance(holder, n.If) and (find_exit(holder.then) or find_exit(holder.otherwise))
        earlier.add(holder.parent if may_leave else holder)


def _find_repeated_cases(function: n.Function, version: ParsedFile) -> Iterator[Hit]:
    for switch in function.find(n.Switch):
        seen: dict[str, n.Node] = {}
        for case in (case for case in switch.cases if not any(map(is_case_guard, case.values))):
            for value in case.values:
                if (first := seen.setdefault(make_exact_key(value), value)) is not value and _is_query(value):
                    title = f"The case {quote(value)} is already taken on line {first.line}"
                    yield Hit.at(version, value, title, evidence=(cite(version, first, "the same case"),))


def _refute(node: n.Node, wanted: bool, flow: "Flow", version: ParsedFile) -> tuple[n.Node, n.Node] | None:
    """If a condition cannot come out as `wanted`, a part of it and the earlier test that rules that out."""
    if isinstance(node, n.Unary) and node.op == "not":
        return _refute(node.operand, not wanted, flow, version)
    if first := _find_settling_test(node, wanted, flow, version):
        return node, first
    if not (isinstance(node, n.Operation) and node.op in ("and", "or")):
        return None
    refuted = (_refute(operand, wanted, flow, version) for operand in node.operands)
    if (node.op == "and") == wanted:
        return next(filter(None, refuted), None)
    every = list(takewhile(bool, refuted))
    return every[0] if len(every) == len(node.operands) else None


def _find_settling_test(node: n.Node, wanted: bool, flow: "Flow", version: ParsedFile) -> n.Node | None:
    form, is_positive = _normalise(node)
    for test in flow.tests_at(node, compound=True) if _is_query(node) else ():
        if test.kind != "truth" or test.node.offset >= node.offset:
            continue
        other, was_positive = _normalise(test.node)
        if other == form and (test.outcome == was_positive) != (wanted == is_positive):
            names = zip(test.node.find(n.Name), node.find(n.Name), strict=True)
            is_shadowed = (version.symbols.resolve(one) != version.symbols.resolve(two) for one, two in names)
            if not _may_change(test, node, flow, version) and not any(is_shadowed):
                return test.node
    return None


def _normalise(test: n.Node) -> tuple[str, bool]:
    """A form that a test shares with its negation, and whether the test is that form itself."""
    written = "".join(test.text.replace("'", '"').split())
    if isinstance(test, n.Operation) and test.op in (*_OPPOSITES, *_OPPOSITES.values()):
        is_strict = bool(re.search("[=!]==", written))
        operands = map(make_exact_key, test.operands)
        return f"{_OPPOSITES.get(test.op, test.op)} {is_strict} {' '.join(operands)}", test.op not in _OPPOSITES
    return written, True


def _is_query(test: n.Node) -> bool:
    """Whether evaluating it twice in a row gives one answer."""
    return all(
        _QUERY.fullmatch(node.name) and (node.args or node.name != "get")
        if isinstance(node, n.Call)
        else not _has_effect(node)
        for node in test.walk()
    )


def _has_effect(node: n.Node) -> bool:
    if isinstance(node, n.Unary):
        return node.op in ("await", "<-", "delete", "go")
    if isinstance(node, n.Other):
        return node.kind.startswith(("yield", "delete", "send"))
    return isinstance(node, n.Call | n.Assign | n.With)


def _may_change(test: "Test", second: n.Node, flow: "Flow", version: ParsedFile) -> bool:
    """Whether something on a path between the two tests may change what they read."""
    from reviewlab.analysis.cfg.graph import find_reachable
    from reviewlab.analysis.symbols.declarations import Variable

    names = {name.id for name in second.find(n.Name)} - flow.language.semantics.builtins - {"len"}
    # A field or a global may share its name with a local of another block.
    symbols = map(version.symbols.resolve, second.find(n.Name))
    is_shared = any(isinstance(one, Variable) and not one.is_local for one in symbols)
    is_private = names <= flow.private - {"self"} and not is_shared
    # Only the truth of a variable, or what is inside it, can change with no assignment to it.
    is_comparison = isinstance(second, n.Operation) and second.op not in ("in", "not in")
    if is_private and is_comparison and all(isinstance(operand, n.Name | n.Literal) for operand in second.children):
        return False
    is_shallow = is_private and isinstance(second, n.Name)

    def interferes(step: "Step") -> bool:
        node = step.node
        # A buffer's `get` moves it on.
        if not _has_effect(node) or (_is_query(node) and n.last_name(node) != "get"):
            return False
        if isinstance(node, n.Assign) and isinstance(node.target, n.Name):
            return False
        return not is_shallow or any(name.id in names for name in node.find(n.Name))

    first = set(flow.steps_of(test.node))
    after = find_reachable([step for step in flow.graph.steps if step.test == test], first.__contains__)
    tainted = find_reachable(filter(interferes, after - first), first.__contains__)
    return not tainted.isdisjoint(flow.steps_of(second))


RULE = FileRule(
    name="repeated-condition",
    summary="A branch can never run, since an earlier test or case has already settled its condition.",
    reason="The test was most likely copied and meant for another value, which now goes unchecked.",
    advice="Test the value that was meant, or delete the branch.",
    confidence=0.85,
    cwe=570,
    needs_whole_file=True,
    defers_to=("repeated-operand", "constant-condition"),
    check=lambda context: context.find_new(_find_repeats),
    bad=[
        new_file(
            "job.go",
            "package job",
            "func run(job *Job) error {",
            "\terr := job.Start()",
            "\tif err != nil { return err }",
            "\tjob.Wait()",
            "\tif err != nil { return err }  <- minor",
            "\treturn nil",
            "}",
        ),
        new_file(
            "job.py",
            "def run(job):",
            '    if job.state == "new":',
            "        start(job)",
            '    elif job.state == "new" and job.is_late:  <- minor',
            "        hurry(job)",
        ),
        new_method(
            "void fit(Box a, Box b)",
            "if (a == null || a.size < 1) return;",
            "if (a == null || a.size < 1) return;  <- minor",
        ),
        new_file("job.py", "def run(a, b):", "    if a and b: return", "    if a and b: return  <- minor"),
        new_file("job.py", "def run(tags):", '    if "a" in tags and "a" not in tags:  <- minor', "        start()"),
        new_method("void fit(Box box)", "if (box.isEmpty()) return;", "if (box.isEmpty()) return;  <- minor"),
        new_file("job.js", "switch (state) {", "  case 'new': start(); break", "  case 'new': stop()  <- minor", "}"),
    ],
    near_misses=[
        Example(
            {
                "moves.py": """
            +def cost(kind, size):
            +    match kind, size:
            +        case "box", 1:
            +            return 2
            +        case "box", 2:
            +            return 3
        """
            }
        ),
        new_file("job.py", "def run(job):", "    if job.done: return", "    wait()", "    if job.done: return"),
        new_file("job.py", "def run(jobs):", "    if jobs: return", "    fill(jobs)", "    if jobs: return"),
        new_file("job.py", "def run(a, b):", "    if a: return", "    if a or b: return"),
        new_file("job.js", "function run(a) {", "  if (a === null) return", "  if (a == null) return", "}"),
        new_file(
            "Pool.java",
            "class Pool { static Link link; static void start() {",
            "    if (link != null) return;",
            "    LOCK.lock();",
            "    if (link != null) return;",
            "    try (Link link = open()) { link.ping(); }",
            "} }",
        ),
        new_method("void fit()", "if (box != null) return;", "synchronized (this) { if (box != null) return; }"),
    ],
)
