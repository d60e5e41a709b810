"""Builds a function's control-flow graph from its statements."""

from collections.abc import Callable

from reviewlab.analysis.cfg.expressions import Branches, ExpressionBuilder
from reviewlab.analysis.cfg.graph import Graph, Step, Test
from reviewlab.analysis.languages import control_flow as syntax
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.language import Language


def build_graph(
    function: n.Function, language: Language, never_returns: Callable[[n.Call], bool] | None = None
) -> Graph:
    """The graph of a function. `never_returns` tells of calls that always raise, beyond the language's own."""
    return _Builder(function, language, never_returns).build()


class _Builder(ExpressionBuilder):
    def build(self) -> Graph:
        graph, function = self.graph, self.graph.function
        self._after: dict[n.Node, Step] = {}  # where a `break` lands, by the statement that it leaves
        self._next_turn: dict[n.Node, Step] = {}  # where a `continue` lands, by loop
        self._labels: dict[str, Step] = {}
        self._scopes = [set(function.parameter_names)]
        self.place(graph.entry)
        for parameter in function.parameters:
            self.add("evaluate", parameter)
            self.bind_name(parameter.name, parameter)
        self.visit(function.body)
        self.connect(graph.exit)
        for label in self._labels.values():
            if label.index < 0:  # in broken code or a hunk
                self.place(label)
                self.ends = []
        self.place(graph.unwind)
        deferred = (call for step in graph.steps if step.kind == "defer" for call in step.node.find(n.Call))
        if not any(n.dotted(call.callee) == self.control.recovering_call for call in deferred):
            self.ends = []
        self.place(graph.exit)
        return graph

    def visit(self, node: n.Node) -> None:
        match node:
            case n.Block():
                self._add_block(node)
            case n.If():
                self.add("enter", node)
                self.ends, otherwise = self.branch(node.condition)
                self.visit(node.then)
                then, self.ends = self.ends, otherwise
                if node.otherwise:
                    self.visit(node.otherwise)
                self.ends = then + self.ends
            case n.Loop():
                self._add_loop(node)
            case n.Switch():
                self._add_switch(node)
            case n.Try(finalizer=n.Block() as finalizer):
                self.protect(node, lambda: self._add_try(node), lambda: self.visit(finalizer))
            case n.Try():
                self._add_try(node)
            case n.With():
                self._add_with(node)
            case n.Jump():
                self._add_jump(node)
            case n.Assert():
                self.add("enter", node)
                passed, self.ends = self.branch(node.condition)
                if node.message:
                    self.visit(node.message)
                self.throw(node)
                self.ends = passed
            case n.Other() if kind := syntax.classify_statement(node):
                self._add_other(node, kind)
            case _:
                super().visit(node)
        if after := self._after.pop(node, None):
            self.place(after)

    def _add_block(self, block: n.Block) -> None:
        self.add("enter", block)
        is_outermost = block is self.graph.function.body
        self._scopes.append(self._scopes[0] if is_outermost else set())
        shadowing: list[n.Name] = []
        for at, statement in enumerate(block.statements):
            self.visit(statement)
            # The tree puts the declaration of `if x := f(); x {}` before its statement, with which its scope ends.
            if at and not isinstance(statement, n.Assign):
                header = block.statements[at - 1]
                if statement.offset < header.offset:
                    self._forget([name for name in self._list_declared(header) if self._is_declared(name.id)])
            following = block.statements[at + 1] if at + 1 < len(block.statements) else statement
            if following.offset >= statement.offset:
                for name in self._list_declared(statement):
                    if name.id not in self._scopes[-1] and self._is_declared(name.id):
                        shadowing.append(name)
                    self._scopes[-1].add(name.id)
        self._scopes.pop()
        self._forget(shadowing)

    def _list_declared(self, statement: n.Node) -> list[n.Name]:
        declares = self.semantics.declares_variables and isinstance(statement, n.Assign) and statement.type
        return list(statement.children[0].find(n.Name)) if declares else []

    def _is_declared(self, name: str) -> bool:
        return any(name in scope for scope in self._scopes)

    def _forget(self, names: list[n.Name]) -> None:
        for name in names:
            self.place(Step("forget", name)).path = name.id

    def _add_loop(self, loop: n.Loop) -> None:
        self.add("enter", loop)
        if loop.iterable:
            self.visit(loop.iterable)
        head = self.place(Step("join", loop))
        self._next_turn[loop] = next_turn = Step("join", loop)
        tests_last = syntax.tests_after_body(loop)
        finished: list[Step] = []
        if loop.iterable:
            head.on_error = self.handler
            finished = self.assume([head], Test(loop.iterable, False, "iteration"))
            self.assume([head], Test(loop.iterable, True, "iteration"))
            if loop.target:
                self.bind(loop.target)
        elif loop.condition and not tests_last and not isinstance(loop.condition, n.Block):
            self.ends, finished = self.branch(loop.condition)
        self.visit(loop.body)
        self.place(next_turn)
        if loop.step:
            self.visit(loop.step)
        if loop.condition and tests_last:
            self.ends, finished = self.branch(loop.condition)
        self.connect(head)
        self.ends = finished
        if loop.otherwise:
            self.visit(loop.otherwise)

    def _add_switch(self, switch: n.Switch) -> None:
        self.add("enter", switch)
        if switch.subject:
            self.visit(switch.subject)
        matched: dict[n.Node, list[Step]] = {}
        for case in switch.cases:
            if case.values:
                matched[case], self.ends = self._match(switch, case)
        if default := next(filter(syntax.is_default, switch.cases), None):
            matched[default], self.ends = matched.get(default, []) + self.ends, []
        # A switch that gives a value covers every case.
        is_exhaustive = syntax.waits_for_a_case(switch) or not isinstance(switch.parent, n.Block | n.Other)
        finished = [] if is_exhaustive else list(self.ends)
        self.ends = []
        for case in switch.cases:
            self.ends = self.ends + matched.get(case, [])
            self.add("enter", case)
            self.visit(case.body)
            if not syntax.falls_through(case):
                finished += self.ends
                self.ends = []
        self.ends = self.ends + finished

    def _match(self, switch: n.Switch, case: n.SwitchCase) -> Branches:
        values = [value for value in case.values if not syntax.is_case_guard(value)]
        true: list[Step] = []
        false: list[Step] = []
        if not values:
            true = self.ends
        elif switch.subject or syntax.waits_for_a_case(switch):
            for value in [] if self.control.capturing_patterns else values:
                self.visit(value)
            ends = self.ends
            false = self.assume(ends, Test(case, False, "case"))
            self.assume(ends, Test(case, True, "case"))
            for value in values if self.control.capturing_patterns else []:
                for name in syntax.find_captures(value):
                    self.bind(name)
            true = self.ends
        else:
            for value in values:
                passed, self.ends = self.branch(value)
                true += passed
            false = self.ends
        for guard in filter(syntax.is_case_guard, case.values):
            self.ends = true
            true, refused = self.branch(guard.children[0])
            false = false + refused
        return true, false

    def _add_try(self, node: n.Try) -> None:
        outer = self.handler
        if node.handlers:
            self.handler = Step("join", node)
        dispatch = self.handler
        # Even a name can fail to load, so every handler is reachable.
        self.add("enter", node, may_fail=True)
        self.visit(node.body)
        self.handler = outer
        if node.otherwise:
            self.visit(node.otherwise)
        if not node.handlers:
            return
        finished, self.ends = list(self.ends), []
        self.place(dispatch)
        for handler in node.handlers:
            self.ends = [dispatch]
            self.add("enter", handler)
            self.bind_name(handler.name, handler, handler)
            self.visit(handler.body)
            finished += self.ends
        if all(handler.types and set(handler.types).isdisjoint(self.control.catch_all) for handler in node.handlers):
            self.ends = [dispatch]
            self.place(Step("uncaught", node))
            self.connect(outer)
        self.ends = finished

    def _add_with(self, node: n.With) -> None:
        self.add("enter", node)
        for item in node.items:
            self.visit(item)
        self.place(Step("join", node)).on_error = outer = self.handler
        managers = (item.value if isinstance(item, n.Assign) else item for item in node.items)
        names = (n.dotted(manager.callee) for manager in managers if isinstance(manager, n.Call))
        if suppresses := any(map(self.control.suppressors.fullmatch, names)):
            self.handler = Step("join", node)

        def leave() -> None:
            self.place(Step("leave", node)).on_error = self.handler

        self.protect(node, lambda: self.visit(node.body), leave)
        if suppresses:
            self.place(self.handler).on_error = outer
            self.handler = outer

    def _add_jump(self, jump: n.Jump) -> None:
        if jump.value:
            self.visit(jump.value)
        self.add("evaluate", jump)
        if jump.kind == "raise":
            self.throw(jump)
        elif jump.kind == "return" or not (left := self._find_left(jump)):
            self.jump(self.graph.exit, 0)
        elif jump.kind == "continue":
            self.jump(self._next_turn[left], left.offset)
        else:
            labelled = syntax.find_labelled(jump)
            self._leave(left, labelled.start_byte if labelled else left.offset)

    def _leave(self, statement: n.Node, offset: int) -> None:
        self.jump(self._after.setdefault(statement, Step("join", statement)), offset)

    def _find_left(self, jump: n.Jump) -> n.Node | None:
        """The loop that a jump continues, or the last statement that it breaks out of. None in a hunk without it."""
        labelled = syntax.find_labelled(jump)
        leaves_switch = jump.kind == "break" and self.semantics.break_leaves_switch
        found: n.Node | None = None
        inner: n.Node = jump
        for outer in jump.ancestors():
            if outer is self.graph.function:
                break
            is_loop = isinstance(outer, n.Loop) and inner is outer.body
            if not labelled:
                if is_loop or (leaves_switch and isinstance(outer, n.Switch)):
                    return outer
            elif outer.offset < labelled.start_byte or outer.end_offset > labelled.end_byte:
                if jump.kind == "continue":
                    break
                # The statements of a labelled block may have been merged into the block around it.
                return [last for last in outer.children if last.end_offset <= labelled.end_byte][-1]
            elif is_loop:
                found = outer
            inner = outer
        return found

    def _add_other(self, node: n.Other, kind: str) -> None:
        if kind == "yield":
            super().visit(node)
            if switch := node.enclosing(n.Switch):
                self._leave(switch, switch.offset)
            return
        label = self._labels.setdefault(node.parts[0].text, Step("join", node))
        if kind == "goto":
            self.add("evaluate", node)
            self.connect(label)
            return
        if label.index < 0:
            self.place(label)
        self.add("enter", node)
        for statement in node.parts[1:]:
            self.visit(statement)
