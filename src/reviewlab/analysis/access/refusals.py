"""Whether a failed test, or a callee's refusal, really keeps the code after it from running."""

from reviewlab.analysis.access.permissions import is_attached, is_refusal, names_a_refusal
from reviewlab.analysis.compare.checks import Check, find_exit, is_logging
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.queries import is_callee, is_raise, list_functions_around

_HANDLER_METHODS = ("ServeHTTP", "doFilter")


def find_refusal(check: Check) -> bool | None:
    """Whether failing the test raises, or only returns. None if the function goes on either way."""
    holder = check.holder
    if not isinstance(holder, n.If):
        return True if isinstance(holder, n.Assert) else False if isinstance(holder.parent, n.Jump) else None
    block = holder.parent
    following = block.statements[block.positions[holder] + 1 :] if isinstance(block, n.Block) else []
    exits = [find_exit(branch) for branch in (holder.then, holder.otherwise) if is_refusal(branch)]
    if find_exit(holder.then) and not exits and following and _turns_away(following[-1]):
        exits = [following[-1]]
    if exits:
        return any(not isinstance(exit_, n.Jump) or exit_.kind == "raise" for exit_ in exits) and not may_be_swallowed(
            holder
        )
    branches = (holder.then, holder.otherwise)
    is_either_or = holder.otherwise and any(branch and names_a_refusal(branch.text) for branch in branches)
    return False if is_either_or or _hands_on(holder) else None


def _turns_away(statement: n.Node) -> bool:
    if isinstance(statement, n.Jump) and isinstance(statement.value, n.Literal):
        return statement.value.value is False
    return is_raise(statement) or names_a_refusal(statement.text) or "redirect" in statement.text.lower()


def _hands_on(branch: n.If) -> bool:
    """Whether a branch calls a parameter, as a wrapper calls its view and a middleware calls `next`."""
    functions = list_functions_around(branch)
    parameters = {name for function in functions for name in function.parameter_names}
    calls = (call for call in branch.then.find(n.Call) if not call.receiver or call.name in _HANDLER_METHODS)
    return any(n.last_name(call.receiver or call) in parameters for call in calls)


def may_be_swallowed(node: n.Node) -> bool:
    """Whether a handler may swallow the refusal, so that the code after its `try` still runs."""
    block = node.parent if isinstance(node.parent, n.Block) else node.enclosing(n.Block)
    attempt = block.parent if block else None
    if not (isinstance(attempt, n.Try) and attempt.body is block) or attempt.otherwise:
        return False
    is_alone = attempt.body.statements[-1].offset <= node.offset
    is_followed = isinstance(attempt.parent, n.Block) and attempt.parent.statements[-1] is not attempt
    return is_alone and is_followed and any(not find_exit(handler.body) for handler in attempt.handlers)


def may_refuse(function: n.Function) -> bool:
    """Whether a function is abstract, or does anything but log."""
    if function.body.source == function.source:
        return True
    parameters = {parameter.name for parameter in function.find(n.Parameter)}
    calls = (call for call in function.body.find(n.Call) if not is_logging(call) and call.name != "wraps")
    return (
        any(call.name not in parameters for call in calls) or any(function.find(n.If)) or any(function.find(n.Assert))
    )


def acts_on_result(use: n.Node) -> bool:
    """Whether a refusal that comes back as a result is tested or passed on, and not dropped."""
    if not isinstance(use, n.Call) or is_attached(use):
        return True
    # A wrapper gives a handler, which refuses when it is run.
    if is_callee(use) or (isinstance(use.parent, n.Attribute) and use.parent.name in _HANDLER_METHODS):
        return True
    for outer in use.ancestors():
        if isinstance(outer, n.Block):
            return False
        if (
            isinstance(outer, n.Assign)
            and not isinstance(outer.parent, n.If)
            and (function := outer.enclosing(n.Function))
        ):
            names = {name.id for name in outer.target.find(n.Name)}
            tests = [branch.condition for branch in function.find(n.If) if find_exit(branch.then) or branch.otherwise]
            uses = (test for test in (*tests, *function.find(n.Jump)) if test.end_offset > outer.offset)
            return any(name.id in names for test in uses for name in test.find(n.Name))
        if isinstance(outer, n.If | n.Jump | n.Assert | n.Conditional):
            return True
    return True
