"""The rule `unbound-variable`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from reviewlab.analysis.compare.comparison import ParsedFile
from reviewlab.analysis.syntax import nodes as n
from reviewlab.rules.example import new_file
from reviewlab.rules.exemption import Exemption, find_exemption
from reviewlab.rules.rule import FileContext, FileRule, Hit, cite, quote

if TYPE_CHECKING:
    from reviewlab.analysis.nulls.unbound import UnboundRead


def check(context: FileContext) -> Iterator[Hit]:
    def find(function: n.Function, version: ParsedFile) -> Iterator[Hit]:
        from reviewlab.analysis.cfg.flow import analyse_flow
        from reviewlab.analysis.nulls.unbound import find_early_reads, find_unbound_reads

        for inner in function.find(n.Function):
            flow = analyse_flow(inner, version.document.language)
            early = find_early_reads(flow, version.symbols) if inner.name == "__init__" else ()
            yield from (_describe(found, version) for found in (*find_unbound_reads(flow), *early) if inner.name)

    return context.find_new(find)


def _describe(found: "UnboundRead", version: ParsedFile) -> Hit:
    name, cause = found.use.node, found.cause
    when = "here" if n.dotted(name) == found.binding.path else f"yet, and {quote(name)} reads it"
    if cause:
        outcome = f"is {'true' if cause.test.outcome else 'false'}" if cause.test else "raises"
        when = f"if {quote(cause.node)} {outcome}"
    return Hit.at(
        version,
        name,
        f"{quote(found.binding.path)} has no value {when}",
        severity="major" if isinstance(name, n.Name) and not cause else None,
        evidence=(cite(version, found.binding.node, "this assignment does not run first"),),
        exemption=find_exemption(EXEMPTIONS, found),
    )


def _is_expected(found: "UnboundRead") -> bool:
    attempts = (outer for outer in found.use.node.ancestors() if isinstance(outer, n.Try))
    caught = {name for attempt in attempts for handler in attempt.handlers for name in handler.types}
    return not caught.isdisjoint(("NameError", "UnboundLocalError", "AttributeError"))


def _may_stop_first(found: "UnboundRead") -> bool:
    from reviewlab.analysis.languages.nulls import spell_callee
    from reviewlab.analysis.nulls.uses import list_statement_calls

    calls = list_statement_calls(list(found.path))
    return not all(found.use.nulls.returning_calls.fullmatch(spell_callee(call.callee)) for call in calls)


def _follows_every_case(found: "UnboundRead") -> bool:
    if not (cause := found.cause) or not cause.test:
        return False
    branch = cause.node.enclosing(n.If)
    first = branch.enclosing(n.If) if branch and not branch.otherwise else None
    return cause.test.kind == "case" or bool(first and first.otherwise and first.otherwise.statements == [branch])


def _was_tested_before(found: "UnboundRead") -> bool:
    if not (cause := found.cause) or not cause.test:
        return False
    tested = {n.dotted(node) for node in cause.node.walk() if not isinstance(node.parent, n.Attribute)} - {""}
    earlier = found.use.flow.tests_at(cause.node.enclosing(n.If) or cause.node, compound=True)
    return any(n.dotted(node) in tested for test in earlier if test.kind != "iteration" for node in test.subject.walk())


def _may_be_carried_over(found: "UnboundRead") -> bool:
    cause, flow = found.cause, found.use.flow
    if not cause or not cause.test or not (loop := cause.node.enclosing(n.Loop)):
        return False
    is_stateful = any(
        binding.node.offset > cause.node.offset or binding.node.offset < loop.offset
        for name in cause.node.find(n.Name)
        for binding in flow.definitions_of(name)
        if not isinstance(binding.node, n.Parameter)
    )
    return is_stateful or any(type(literal.value) is int for literal in cause.node.find(n.Literal))


def _in_function(*lines: str) -> "tuple[str, ...]":
    return "app.py", "def show(order):", *(f"    {line}" for line in lines)


_CART = ("class Cart:", "    def load(self):", "        return read(self.path)", "    def __init__(self, path):")

EXEMPTIONS: list[Exemption["UnboundRead"]] = [
    Exemption(
        "failure-is-caught",
        "a handler around it expects this very error",
        _is_expected,
        new_file(*_in_function("if order: tag = 1", "print(1)", "try: print(tag)", "except NameError: print(0)")),
    ),
    Exemption(
        "may-raise-first",
        "the path with no assignment makes a call that may never return",
        _may_stop_first,
        new_file(*_in_function("if order: tag = 1", "else: give_up()", "return tag")),
    ),
    Exemption(
        "cases-may-be-complete",
        "only a value that matches none of several cases skips the assignment",
        _follows_every_case,
        new_file(*_in_function("if order.is_paid: tag = 1", "elif order.is_due: tag = 2", "return tag")),
    ),
    Exemption(
        "tested-before",
        "an earlier test of the same value may settle the one that skips the assignment",
        _was_tested_before,
        new_file(*_in_function("assert order.size > 1", "if order.size: tag = 1", "return tag")),
    ),
    Exemption(
        "set-in-first-turn",
        "the loop may assign it in its first turn, and keep that value",
        _may_be_carried_over,
        new_file(*_in_function("for at, row in enumerate(order):", "    if at == 0: head = row", "    print(head)")),
    ),
]

RULE = FileRule(
    name="unbound-variable",
    summary="A local variable, or an attribute in a constructor, is read on a path that has not assigned it.",
    reason="Python raises `UnboundLocalError` or `AttributeError` whenever that path runs.",
    advice="Assign it on every path, or leave the function where it has no value.",
    confidence=0.8,
    cwe=457,
    languages=("Python",),
    needs_whole_file=True,
    defers_to=("undefined-name",),
    check=check,
    exemptions=EXEMPTIONS,
    bad=[
        new_file("app.py", *_CART, "        self.load()  <- minor", "        self.path = path"),
        new_file("app.py", *_CART, "        print(self.path)  <- minor", "        self.path = path"),
        new_file(*_in_function("if order.is_paid:", "    tag = 'paid'", "return tag  <- minor")),
        new_file(*_in_function("if order.is_paid:", "    tag = 'paid'", "else:", "    print(tag)  <- major")),
        new_file(*_in_function("try: page = order.load()", "except OSError: print('no')", "return page  <- minor")),
        new_file(*_in_function("try: link = order.open()", "finally: link.close()  <- minor")),
        new_file(*_in_function("for row in order:", "    if row.note: note = row.note", "    print(note)  <- minor")),
        new_file(
            *_in_function("for row in order:", "    if row.is_alias:", "        tags = row.target"),
            "            for tag in tags: print(tag)",
            "        else:",
            "            for tag in tags: print(tag)  <- minor",
        ),
    ],
    near_misses=[
        new_file(*_in_function("for row in order:", "    if row.is_head: head = row", "    else: print(head)")),
        new_file(*_in_function("if tag := None if order.is_paid else find(order): print(1)", "return tag")),
        new_file(
            "app.py",
            "class Page:",
            "    def __init__(self, path):",
            "        self.path = path",
            "class Site:",
            "    page_class = Page",
            "    def __init__(self, path):",
            "        self.page = self.page_class(path)",
            "        self.path = path",
        ),
        new_file("app.py", *_CART, "        self.load()", "        self.path = path", "    path = None"),
        new_file("app.py", *_CART, "        super().__init__(path)", "        self.path = self.path or path"),
        new_file(*_in_function("if order.is_paid: tag = 1", "print(order)", "if order.is_paid: return tag")),
        new_file(*_in_function("for row in order:", "    if row.note: note = row.note", "return note")),
        new_file(*_in_function("try:", "    page = order.load()", "    page.check()", "except OSError: print(page)")),
        new_file(*_in_function("print(id(order))", "return [id for id in order]")),
    ],
)
