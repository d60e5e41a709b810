"""Finds the operations that fail on null, and what is known there about their operands."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from reviewlab.analysis.cfg.flow import Flow, analyse_flow
from reviewlab.analysis.cfg.graph import Step
from reviewlab.analysis.cfg.nullness import find_dereferenced, find_result, is_null_origin, read_test
from reviewlab.analysis.cfg.paths import access_path
from reviewlab.analysis.languages.control_flow import control_flow_of
from reviewlab.analysis.languages.nulls import Nulls, nulls_of
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.language import Language
from reviewlab.analysis.syntax.queries import is_callee, is_target

_MAX_APPROACH = 400  # steps, which keeps the search from each use linear in all


class Use(NamedTuple):
    """An operation that fails if its `operand` is null. `flow` is that of the innermost function around it."""

    flow: Flow
    node: n.Node
    operand: n.Node

    @property
    def nulls(self) -> Nulls:
        return nulls_of(self.flow.language)

    @property
    def path(self) -> str:
        return access_path(self.operand)

    @property
    def steps(self) -> list[Step]:
        """Where it runs. A loop reads its iterable after it starts."""
        node = self.operand if isinstance(self.node, n.Loop) else self.node
        return list(filter(self.flow.nulls.is_feasible, self.flow.steps_of(node)))

    @property
    def origins(self) -> list[Step]:
        return [origin for step in self.steps for origin in self.flow.nulls.list_origins(self.path, step)]

    @property
    def is_method_call(self) -> bool:
        return isinstance(self.node, n.Attribute) and is_callee(self.node)

    def is_handled(self, *, specifically: bool) -> bool:
        """Whether a handler around the use catches its failure: any handler, or one that names that very failure."""
        nulls, inner = self.nulls, self.node
        caught = nulls.specific_handlers if specifically else nulls.handlers
        for outer in self.node.ancestors():
            if outer is self.flow.function:
                break
            if isinstance(outer, n.Try) and inner is outer.body:
                for handler in outer.handlers:
                    if any(map(caught.fullmatch, handler.types)) or not (handler.types or specifically):
                        return True
            if isinstance(outer, n.With) and inner is outer.body:
                managers = [item for item in outer.items if isinstance(item, n.Call)]
                if any(caught.fullmatch(n.dotted(type_)) for manager in managers for type_ in manager.args):
                    return True
            inner = outer
        return False

    def is_in_view_of(self, origin: n.Node, outermost: n.Function) -> bool:
        """Whether no statement can be missing between the two. Outside functions, only changed ones are in the tree."""
        holders = {
            one for node in (origin, self.node) for one in (node, *node.ancestors()) if one.parent is outermost.body
        }
        return bool(outermost.name) or len(holders) == 1


class NullUse(NamedTuple):
    """A use of a value that `origin` shows to be null: `always`, after some `branch`, or by a `late` test.

    `calls` are the statements that run only with the null, on its way to the use.
    """

    use: Use
    origin: n.Node
    kind: Literal["always", "branch", "late"]
    calls: Sequence[n.Call] = ()

    @property
    def is_certain(self) -> bool:
        return self.kind == "always"


def list_uses(function: n.Function, language: Language) -> list[Use]:
    """The uses in a function and in those nested in it, in the order of the source."""
    if Use not in function.analyses:
        function.analyses[Use] = list(_find_uses(function, language))
    uses: list[Use] = function.analyses[Use]
    return uses


def _find_uses(function: n.Function, language: Language) -> Iterator[Use]:
    control, nulls = control_flow_of(language), nulls_of(language)
    for inner in function.find(n.Function):
        flow = analyse_flow(inner, language)
        for node in (node for node in flow.graph.by_node if node.children):
            operands = list(nulls.list_operands(node))
            owner = find_dereferenced(node, control)
            if owner and (language.semantics.first_class_functions or not isinstance(node, n.Call)):
                operands.append(owner)
            # A cast is the author's word that the value is there.
            yield from (Use(flow, node, operand) for operand in operands if not isinstance(operand, n.Cast))


def find_null_uses(function: n.Function, language: Language) -> Iterator[NullUse]:
    """The uses of values that the function's own code shows to be null. Each null is reported at its first use."""
    done: set[n.Node] = set()
    tests: dict[Flow, dict[str, list[Step]]] = {}
    for use in list_uses(function, language):
        if use.flow not in tests:
            tests[use.flow] = _index_null_tests(use.flow)
        found = _judge(use) or _find_late_test(use, tests[use.flow]) or _find_null_default(use)
        if found and found.origin not in done:
            done.add(found.origin)
            yield found


def _judge(use: Use) -> NullUse | None:
    if n.is_null(use.operand):
        return NullUse(use, use.operand, "always") if use.steps else None
    if use.path not in use.flow.null_paths:
        return None
    if not (origins := [origin for origin in use.origins if _shows_null(origin, use)]):
        return None
    if all(_is_null(use, step) for step in use.steps) or _is_never_set(use, origins):
        return NullUse(use, _locate(origins[0]), "always")
    return _find_null_branch(use, origins)


def _is_never_set(use: Use, origins: list[Step]) -> bool:
    """Whether only nulls are assigned to it. In a loop, nullness takes the last turn's use as proof of a value."""
    definitions = use.flow.definitions_of(use.operand) if use.path in use.flow.private else []
    return bool(definitions) and all(
        step in origins and not isinstance(find_result(step.value), n.Conditional) for step in definitions
    )


def _index_null_tests(flow: Flow) -> dict[str, list[Step]]:
    """The steps at which a condition finds a local variable to be null."""
    found: dict[str, list[Step]] = {}
    for step in flow.graph.steps:
        if not step.test or step.test.kind != "truth" or step.node.enclosing(n.Assert):
            continue
        known = read_test(step.test, flow.control)
        is_negated = nulls_of(flow.language).falsy_members and isinstance(step.node.parent, n.Unary)
        if known and (known[1] == "null" or (is_negated and known[0] is step.node)):
            found.setdefault(access_path(known[0]), []).append(step)
    return {path: steps for path, steps in found.items() if path in flow.private}


def _find_late_test(use: Use, tests: dict[str, list[Step]]) -> NullUse | None:
    """A null test that can only be reached through the first use of the same value, which would have failed."""
    flow, path = use.flow, use.path
    if path not in tests or not find_dereferenced(use.node, flow.control) or not use.steps:
        return None
    if flow.nullness_of(use.node, path) != "unknown" or (use.nulls.falsy_members and not _fails_if_falsy(use)):
        return None
    test = next((step.node for step in tests.pop(path) if step.node.offset > use.node.offset), None)
    if not test or not flow.dominates(use.node, test) or flow.nullness_of(test, path) != "not-null":
        return None
    return (
        NullUse(use, test, "late") if flow.definitions_of(test, path) == flow.definitions_of(use.node, path) else None
    )


def _find_null_default(use: Use) -> NullUse | None:
    """A parameter whose default is null, and which every path uses with no test."""
    default = next((one.default for one in use.flow.function.parameters if one.default and one.name == use.path), None)
    if not default or not n.is_null(default) or use.flow.nullness_of(use.node, use.path) != "unknown":
        return None
    approach = list_approach(use)
    is_doomed = any(step.kind == "bind" and step.node is default.parent for step in approach)
    # A decorator may supply the argument.
    return NullUse(use, default, "branch") if is_doomed and not use.flow.function.decorators else None


def _locate(origin: Step) -> n.Node:
    return (origin.node.enclosing(n.Assign) if origin.kind == "bind" else None) or origin.node


def _shows_null(origin: Step, use: Use) -> bool:
    return is_null_origin(origin) or (origin.test is not None and _fails_if_falsy(use))


def _is_null(use: Use, step: Step) -> bool:
    nulls = use.flow.nulls
    return nulls.classify(use.path, step) == "null" or (nulls.is_falsy(use.path, step) and _fails_if_falsy(use))


def _fails_if_falsy(use: Use) -> bool:
    """Whether the use is as wrong for an empty value as for null."""
    members = use.nulls.falsy_members
    match use.node:
        case n.Attribute(name=name):
            return members is not None and not members.fullmatch(name)
        case n.Call():
            return members is not None and use.node.callee is use.operand
        case n.Assign(target=n.Collection(items=items)):
            return not members and any(isinstance(item, n.Name) for item in items)
        case n.Index(index=n.Literal(value=0)):
            return not members and not is_target(use.node)
    return False


def _find_null_branch(use: Use, origins: list[Step]) -> NullUse | None:
    """A place where the value is certainly null and from which every path leads to the use.

    A null that merely can reach the use is mostly ruled out by some other condition.
    """
    approach = list_approach(use)
    for origin in origins:
        if origin in approach and isinstance(find_result(origin.value), n.Conditional):
            return NullUse(use, _locate(origin), "branch")
    for origin in origins:
        if origin.test and not _is_whole_condition(origin.test.node):
            continue
        nulls = use.flow.nulls
        doomed = [step for step in approach if origin in nulls.list_origins(use.path, step) and _is_null(use, step)]
        # A test takes effect after its step, which may lead straight to a join.
        if (doomed or (origin.test and origin in approach)) and not any(map(ends_a_case_analysis, doomed)):
            calls = list_statement_calls([*doomed, *list_branch_steps(origin, approach)])
            return NullUse(use, _locate(origin), "branch", calls)
    return NullUse(use, _locate(origins[0]), "branch") if _follows_a_failed_start(use, approach) else None


def _follows_a_failed_start(use: Use, approach: list[Step]) -> bool:
    """Whether the use is in a handler or `finally` that runs when the call that should replace the null fails."""
    attempt = use.node.enclosing(n.Try)
    assignments = attempt.body.find(n.Assign) if attempt else ()
    calls = (find_result(assign.value) for assign in assignments if access_path(assign.target) == use.path)
    steps = (step for call in calls if isinstance(call, n.Call) for step in use.flow.steps_of(call))
    return any(step.on_error in approach and _is_null(use, step) for step in steps)


def _is_whole_condition(test: n.Node) -> bool:
    """Whether an `if` turns on this test. Defensive tests, as in `a && a.b` or `a?.b`, prove little."""
    while isinstance(test.parent, n.Unary) or (isinstance(test.parent, n.Operation) and test.parent.op == "or"):
        test = test.parent
    return isinstance(test.parent, n.If)


def ends_a_case_analysis(step: Step) -> bool:
    """Whether no case of a switch or an `else if` chain matched, which its author holds to be impossible."""
    if not step.test or step.test.outcome:
        return False
    branch = step.node.parent
    first = branch.enclosing(n.If) if isinstance(branch, n.If) and not branch.otherwise else None
    return step.test.kind == "case" or bool(first and first.otherwise and first.otherwise.statements == [branch])


def list_approach(use: Use) -> list[Step]:
    """The steps from which every normal path leads to a use, with no assignment to its operand on the way."""
    approach, path = use.steps, use.path
    seen, arrivals = set(approach), Counter[Step]()
    for step in approach:
        if len(approach) > _MAX_APPROACH:
            break
        for source in use.flow.graph.predecessors[step] if step.path != path else ():
            arrivals[source] += 1
            if arrivals[source] == len(source.successors) and source not in seen:
                seen.add(source)
                approach.append(source)
    return approach


def list_branch_steps(origin: Step, steps: list[Step]) -> list[Step]:
    """The steps of a branch that this test is one way into. After `!a || b`, none is known to follow `!a`."""
    branch = origin.node.enclosing(n.If) if origin.test else None
    if not branch or not isinstance(branch.condition, n.Operation) or branch.condition.op != "or":
        return []
    return [step for step in steps if branch.then in step.node.ancestors()]


def list_statement_calls(steps: list[Step]) -> list[n.Call]:
    """The calls that are made for their effect."""
    calls = (step.node for step in steps if step.kind == "evaluate" and isinstance(step.node.parent, n.Block))
    return [call for node in calls if isinstance(call := find_result(node), n.Call) and not isinstance(node, n.Assign)]
