"""Questions about the control flow of one function, asked of nodes of the neutral tree."""

import operator
from collections.abc import Callable, Iterable
from functools import cached_property, reduce

from reviewlab.analysis.cfg.dominators import Dominators
from reviewlab.analysis.cfg.graph import Step, Test, find_reachable
from reviewlab.analysis.cfg.nullness import NullAnalysis, Nullness, list_null_paths, list_result_paths
from reviewlab.analysis.cfg.paths import access_path, list_paths
from reviewlab.analysis.cfg.solver import FactTable, solve
from reviewlab.analysis.cfg.statements import build_graph
from reviewlab.analysis.languages.control_flow import control_flow_of
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.language import Language


def analyse_flow(function: n.Function, language: Language) -> "Flow":
    """The function's flow, which the rules share."""
    if Flow not in function.analyses:
        function.analyses[Flow] = Flow(function, language)
    flow: Flow = function.analyses[Flow]
    return flow


class Flow:
    """A function's graph, with analyses that run when first asked. Answers hold just before a node takes effect.

    A node in a nested function is looked up in that function's own flow, and then where the function is defined.
    """

    def __init__(
        self, function: n.Function, language: Language, never_returns: Callable[[n.Call], bool] | None = None
    ) -> None:
        self.function = function
        self.language = language
        self.control = control_flow_of(language)
        self.graph = build_graph(function, language, never_returns)
        self._never_returns = never_returns
        self._nested: dict[n.Function, Flow] = {}

    def steps_of(self, node: n.Node) -> list[Step]:
        """The steps at which a node runs, less those that cannot be reached."""
        return [step for step in self.graph.steps_of(node) if step in self.reachable]

    def is_reachable(self, node: n.Node) -> bool:
        inner = self._find_nested(node)
        return bool(self.steps_of(node)) and (not inner or inner.is_reachable(node))

    def dominates(self, first: n.Node, second: n.Node) -> bool:
        """Whether every path to `second` runs `first`, or at least starts to."""
        if inner := self._find_nested(first):
            return inner is self._find_nested(second) and inner.dominates(first, second)
        above, below = self.steps_of(first), self.steps_of(second)
        if len(above) > 1:
            return bool(below) and (find_reachable([self.graph.entry], above.__contains__) - {*above}).isdisjoint(below)
        return bool(above and below) and all(self.dominators.dominates(above[0], step) for step in below)

    def reaches(self, first: n.Node, second: n.Node, avoiding: Iterable[n.Node] = ()) -> bool:
        """Whether `second` can run after `first`, with none of `avoiding` between them."""
        stops = {step for node in avoiding for step in self.steps_of(node)}
        starts = [target for step in self.steps_of(first) for target in step.targets]
        return not find_reachable(starts, stops.__contains__).isdisjoint(self.steps_of(second))

    def can_return(self) -> bool:
        """Whether the function can end without raising."""
        return self.graph.exit in self.reachable

    def tests_at(self, node: n.Node, *, compound: bool = False) -> list[Test]:
        """The tests that every path to a node has passed, with nothing that they read assigned since.

        `compound` adds whole `and`s and `or`s, which say something even where no single operand is known.
        """
        tests = self._list_tests(self.steps_of(node), compound)
        if inner := self._find_nested(node):
            tests = [test for test in tests if inner.assigned.isdisjoint(list_paths(test.subject))]
            return tests + inner.tests_at(node, compound=compound)
        return tests

    def definitions_of(self, node: n.Node, path: str = "") -> list[Step]:
        """The `bind` steps whose value a variable or other access path may have here. `path` defaults to the node's."""
        path = path or access_path(node)
        if (inner := self._find_nested(node)) and path in inner.assigned:
            return inner.definitions_of(node, path)
        table, states = self._definitions
        return table.decode(reduce(operator.or_, (states[step] for step in self.steps_of(node)), 0) & table.mask(path))

    def nullness_of(self, node: n.Node, path: str = "") -> Nullness:
        """Whether an access path is null here. `maybe` means that the code shows a path on which it is."""
        path = path or access_path(node)
        inner = self._find_nested(node)
        if inner and ((own := inner.nullness_of(node, path)) != "unknown" or path in inner.assigned):
            return own
        steps = filter(self.nulls.is_feasible, self.steps_of(node))
        found = {self.nulls.classify(path, step) for step in steps} or {"not-null"}
        if inner:  # it may run later, when a null has been replaced
            return "not-null" if found == {"not-null"} else "unknown"
        return found.pop() if len(found) == 1 else "maybe" if found & {"null", "maybe"} else "unknown"

    def flow_around(self, node: n.Node) -> "Flow":
        """The flow of the innermost function that holds a node."""
        inner = self._find_nested(node)
        return inner.flow_around(node) if inner else self

    @cached_property
    def reachable(self) -> set[Step]:
        return find_reachable([self.graph.entry])

    @cached_property
    def dominators(self) -> Dominators:
        return Dominators(self.graph.entry)

    @cached_property
    def nulls(self) -> NullAnalysis:
        return NullAnalysis(self.graph, self.control, self.private)

    @cached_property
    def null_paths(self) -> set[str]:
        """The only paths that `nulls` could find null or falsy. Most uses are of others, and need no analysis."""
        return list_null_paths(self.graph, self.control)

    @cached_property
    def result_paths(self) -> set[str]:
        """Likewise, the only paths that could hold a call's result."""
        return list_result_paths(self.graph)

    @cached_property
    def assigned(self) -> set[str]:
        """The access paths that the function binds, with its parameters."""
        return {step.path for step in self.graph.steps if step.kind == "bind"}

    @cached_property
    def private(self) -> set[str]:
        """The local variables that nothing else can assign to: no nested function, and no pointer."""
        declares = self.language.semantics.declares_variables
        names, shared = set(self.function.parameter_names), set()
        for node in (node for node in self.function.body.walk() if type(node) in _BINDERS):
            if isinstance(node, n.Other) and node.kind in self.control.outer_declarations:
                shared |= list_paths(node)
            elif isinstance(node, n.Unary) and node.op == self.control.address_operator:
                shared.add(access_path(node.operand))
            elif isinstance(node, n.Assign | n.Loop) and node.target:
                bound = {name.id for name in node.target.find(n.Name) if not isinstance(name.parent, _MEMBERS)}
                is_declaration = isinstance(node, n.Loop) or node.type or not declares
                if node.enclosing(n.Function) is self.function:
                    names |= bound if is_declaration else set()
                elif not is_declaration:
                    shared |= bound
        return names - shared

    def _find_nested(self, node: n.Node) -> "Flow | None":
        """The flow of the outermost function that is inside this one and holds the node."""
        if node in self.graph.by_node:
            return None
        found = None
        for outer in node.ancestors():
            if outer is self.function:
                break
            found = outer if isinstance(outer, n.Function) else found
        else:
            return None
        if found and found not in self._nested:
            self._nested[found] = Flow(found, self.language, self._never_returns)
        return self._nested[found] if found else None

    def _list_tests(self, steps: Iterable[Step], compound: bool) -> list[Test]:
        table, states = self._tests
        held = [states[step] for step in steps]
        tests = table.decode(reduce(operator.and_, held)) if held else []
        return [test for test in tests if compound or not test.is_compound]

    @cached_property
    def _tests(self) -> tuple[FactTable[Test], dict[Step, int]]:
        table: FactTable[Test] = FactTable()

        def transfer(step: Step, held: int) -> int:
            if test := step.test:
                return held | table.add(test, lambda: list_paths(test.subject))
            return held & ~table.mask(step.path) if step.path else held

        return table, solve(self.graph, 0, transfer, operator.and_)

    @cached_property
    def _definitions(self) -> tuple[FactTable[Step], dict[Step, int]]:
        table: FactTable[Step] = FactTable()

        def transfer(step: Step, held: int) -> int:
            if not step.path:
                return held
            kept = held & ~table.mask(step.path)
            return kept | table.add(step, lambda: [step.path])

        return table, solve(self.graph, 0, transfer, operator.or_)


_MEMBERS = (n.Attribute, n.Index)
_BINDERS = {n.Other, n.Unary, n.Assign, n.Loop}
