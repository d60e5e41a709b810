"""Which calls give a promise or coroutine, and which uses of one mistake it for its result."""

from collections.abc import Iterator
from typing import NamedTuple

from reviewlab.analysis.languages.promises import promises_of
from reviewlab.analysis.languages.registry import suffixes_like
from reviewlab.analysis.symbols.callers import find_calls
from reviewlab.analysis.symbols.calls import Signature
from reviewlab.analysis.symbols.classes import ClassSymbol
from reviewlab.analysis.symbols.declarations import FunctionSymbol
from reviewlab.analysis.symbols.file import FileSymbols
from reviewlab.analysis.symbols.symbol import UNKNOWN
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.indexes import group_by
from reviewlab.analysis.syntax.queries import has_await, is_target
from reviewlab.core.patterns import Pattern

_MAX_FILES = 30
_ASYNC_LOOP = Pattern(r"\basync for\b|\bfor await\b")
_BY_OPERATOR = {"await": "awaited", "not": "tested", "spread": "read", "-": "read"}


class Use(NamedTuple):
    """What is done with a value: `tested`, `compared`, `read`, `passed`, `dropped`, `returned`, `awaited` or `kept`."""

    kind: str
    node: n.Node


class PromiseUses:
    """The promises of one file."""

    def __init__(self, file: FileSymbols) -> None:
        self._file = file
        self.rules = promises_of(file.document.language)

    def is_promise(self, call: n.Call) -> bool:
        if name := self._file.callee(call).external_name:
            return self.rules.producers.fullmatch(name) is not None
        signatures = [] if call.is_new else self._file.signatures(call)
        return bool(signatures) and all(map(self._gives_promise, signatures))

    def is_async_callback(self, argument: n.Node) -> bool:
        """Whether an argument is a function that gives a promise."""
        if isinstance(argument, n.Function):
            returned = (jump.value for jump in argument.body.statements if isinstance(jump, n.Jump))
            return argument.is_async or any(isinstance(one, n.Call) and self.is_promise(one) for one in returned)
        symbol = self._file.resolve(argument).follow()
        return isinstance(symbol, FunctionSymbol) and all(map(self._gives_promise, symbol.signatures))

    def _gives_promise(self, signature: Signature) -> bool:
        function = signature.function
        if not function or signature.is_wrapped or "yield" in function.text:
            return False
        if signature.is_async:
            # A stub may stand for an asynchronous generator.
            return "Async" not in function.returns.partition("[")[0].partition("<")[0]
        result = signature.returns
        return bool(result) and result.symbol.external_name == self.rules.declared_type != "" and not result.is_nullable

    def find_mistake(self, call: n.Call) -> Use | None:
        """The first use that takes a call's promise for its result, or loses it."""
        use = self.classify(call)
        # Where the value goes is plain to see, while what the call gives may be in another file.
        if use.kind == "awaited" or (use.kind == "kept" and not isinstance(use.node.parent, n.Assign)):
            return None
        if use.kind in ("dropped", "returned"):
            return lost if (lost := self._judge_loss(use)) and self.is_promise(call) else None
        if not self.is_promise(call):
            return None
        if use.kind != "kept":
            return self._judge(use)
        uses = list(self._follow(use))
        # A test is harmless before an `await`, and needed where the variable may get another value.
        may_test = use.node is not call or any(later.kind == "awaited" for later in uses)
        mistakes = (self._judge(later) for later in uses if later.kind == "read" or not may_test)
        return next((mistake for mistake in mistakes if mistake and mistake.kind != "unguarded"), None)

    def _judge(self, use: Use) -> Use | None:
        match use.kind:
            case "compared" if use.node.parent and not isinstance(use.node, n.Call):
                # Two promises may be compared to see which is the latest.
                return use if any(isinstance(other, n.Literal) for other in use.node.parent.children) else None
            case "passed":
                return use if self._needs_result(use.node) else None
            case "dropped" | "returned":
                return self._judge_loss(use)
        return None if use.kind in ("awaited", "kept") else use

    def _judge_loss(self, use: Use) -> Use | None:
        """A promise runs without an `await`, and may be meant to. Not so if it is all that a `try` would catch the
        failure of, `unguarded`, or all that an async function could wait for before its result, `floating`."""
        function = use.node.enclosing(n.Function)
        is_async = function is not None and function.is_async
        if self.rules.is_lazy:
            hands_on = function and any(word in function.returns for word in ("Awaitable", "Coroutine"))
            return use if use.kind == "dropped" or (is_async and not hands_on) else None
        if is_async and _is_all_that_is_tried(use.node):
            return use._replace(kind="unguarded")
        return use._replace(kind="floating") if function and is_async and _precedes_a_result(use, function) else None

    def classify(self, node: n.Node) -> Use:
        """What the code around an expression does with its value."""
        match parent := node.parent:
            case n.Unary(op=op):
                kind = _BY_OPERATOR.get(op, "kept")
            case n.If() | n.Loop() | n.Conditional() | n.Assert() if parent.condition is node:
                kind = "tested"
            # After an optional call, `??` is for the call that is not made.
            case n.Operation(op="and" | "or" | "??" as op) if parent.operands[-1] is not node and (
                op != "??" or "?." not in node.text
            ):
                kind = "tested"
            case n.Operation(op="and" | "or" | "??") | n.Conditional() | n.Cast(type=""):
                return self.classify(parent)
            case n.Operation(op=op) if op not in ("instanceof", "in", "not in") or parent.operands[1] is node:
                kind = "compared" if op in ("==", "!=", "is", "is not") else "read"
            case n.Attribute():
                kind = (
                    "awaited" if self.rules.members.fullmatch(parent.name) else "kept" if is_target(parent) else "read"
                )
            case n.Index(owner=used) | n.Loop(iterable=used) | n.Switch(subject=used) if used is node:
                # What an asynchronous loop calls may be a stub that a generator overrides.
                kind = "kept" if _ASYNC_LOOP.search(parent.text.partition(node.text)[0]) else "read"
            case n.Template(parent=n.Call() as tag) if tag.end_offset == parent.end_offset:
                kind = "kept"  # a template's tag may await its values
            case n.Template() | n.With():
                kind = "read"
            case n.Assign() if parent.value is node:
                is_read = isinstance(parent.target, n.Collection) or isinstance(parent.parent, n.With)
                kind = "read" if is_read else "kept"
            case n.Call() | n.Keyword():
                kind = "passed"
            case n.Jump(kind="return"):
                kind = "returned"
            case n.Block() if _is_statement(node):
                kind = "dropped"
            case _:
                kind = "kept"
        return Use(kind, node)

    def _needs_result(self, argument: n.Node) -> bool:
        """Whether the function to which this is passed has no use for a promise."""
        if not (call := argument.enclosing(n.Call)):
            return False
        if call.name in self.rules.senders and call.args == [argument]:
            return True
        if name := self._file.callee(call).external_name:
            return call.args[:1] == [argument] and self.rules.consumers.fullmatch(name) is not None
        if not (target := self._file.target(call)) or target.is_wrapped:
            return False
        bound = target.bind(call).by_parameter
        parameter = next((one for one in target.parameters if bound.get(one.name) is argument), None)
        wanted = target.file.parse_type(parameter.type, parameter).symbol if parameter else UNKNOWN
        if isinstance(wanted, ClassSymbol):
            return wanted.is_complete and not any(map(wanted.member, ("then", "__await__")))
        return wanted.external_name in self._file.scoping.literal_types.values()

    def _follow(self, use: Use) -> Iterator[Use]:
        """The uses of the local variable in which a value is kept, where it can hold nothing else."""
        assign = use.node.parent
        if not isinstance(assign, n.Assign) or assign.op != "=" or not isinstance(target := assign.target, n.Name):
            return
        function = assign.enclosing(n.Function)
        if not function:
            return
        from reviewlab.analysis.cfg.flow import analyse_flow

        flow = analyse_flow(function, self._file.document.language)
        names: dict[str, list[n.Name]]
        names = self._file.project.answer((function, "names"), lambda: group_by(function.find(n.Name), n.dotted), {})
        reads = [name for name in names.get(target.id, ()) if not is_target(name)]
        if not reads and function.name and target.id in flow.private:
            yield use._replace(kind="dropped")
        for name in reads:
            is_only_value = name.enclosing(n.Function) is function and (
                [step.value for step in flow.definitions_of(name)] == [use.node]
            )
            found = self.classify(name)
            if is_only_value or found.kind == "awaited":
                yield found


def find_mistaken_callers(file: FileSymbols, function: n.Function) -> Iterator[tuple[FileSymbols, n.Call, Use]]:
    """The calls of one of this file's functions, anywhere in the project, that mistake its promise for its result."""
    symbol, project = file.resolve(function), file.project
    paths = project.layout.search(function.name, suffixes_like(file.path)) if symbol and function.name else None
    for caller in filter(None, map(project.file, (paths or [])[:_MAX_FILES])):
        calls = (call for call in find_calls(caller, function.name) if caller.callee(call) == symbol)
        yield from ((caller, call, use) for call in calls if (use := PromiseUses(caller).find_mistake(call)))


def _is_all_that_is_tried(node: n.Node) -> bool:
    """Whether a `try` holds this and awaits nothing. Beside an `await`, a bare call may be meant for the background."""
    attempt = next((outer for outer in node.ancestors() if isinstance(outer, n.Try | n.Function)), None)
    if not isinstance(attempt, n.Try) or not attempt.handlers or attempt.body not in node.ancestors():
        return False
    return not has_await(attempt.body)


def _precedes_a_result(use: Use, function: n.Function) -> bool:
    """Whether a function that awaits nothing drops a promise, and ends by returning a value."""
    last = function.body.statements[-1]
    is_unawaited = use.kind == "dropped" and "await" not in function.text
    return is_unawaited and isinstance(last, n.Jump) and last.kind == "return" and last.value is not None


def _is_statement(node: n.Node) -> bool:
    """The element of a comprehension stands in a block too."""
    outer = node.source.parent
    while outer and outer.type == "parenthesized_expression":
        outer = outer.parent
    return outer is not None and outer.type == "expression_statement"
