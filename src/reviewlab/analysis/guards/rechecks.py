"""Whether something else now does a lost test's job: another test, a handler, a callee or the callers."""

from collections.abc import Iterator
from itertools import islice

from reviewlab.analysis.cfg.flow import analyse_flow
from reviewlab.analysis.compare.checks import find_checks
from reviewlab.analysis.compare.revision import Revision
from reviewlab.analysis.guards.edit import list_compared
from reviewlab.analysis.guards.formulas import Case, evaluate
from reviewlab.analysis.guards.losses import Loss
from reviewlab.analysis.guards.values import Values, name_term
from reviewlab.analysis.languages.exceptions import exceptions_of
from reviewlab.analysis.languages.nulls import nulls_of
from reviewlab.analysis.languages.registry import suffixes_like
from reviewlab.analysis.symbols.callers import find_callers
from reviewlab.analysis.symbols.calls import Signature
from reviewlab.analysis.symbols.declarations import FunctionSymbol
from reviewlab.analysis.symbols.file import FileSymbols
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.queries import list_functions_around, list_handlers_around, list_returned

_MAX_CALLS = 20  # that are read for one loss
_MAX_CALL_DEPTH = 2
_MAX_CALLER_FILES = 8


def is_tested_another_way(loss: Loss) -> bool:
    """Whether a new test of the value stands where the old one did, and cannot be shown to let the input through."""
    values, rest = loss.edit.new, loss.exposed if loss.kind in ("value", "default") else None
    tests = [test for test in loss.edit.list_new_tests(loss.subjects) if not rest or rest not in test.walk()]
    if not loss.failure:
        return bool(tests)
    undecided = (test for test in tests if all(evaluate(values.read(test), case) is None for case in loss.cases))
    # The new test may itself be the use that fails.
    return any(loss.use not in test.walk() and decides_whether(values, test, loss.use) for test in undecided)


def decides_whether(values: Values, test: n.Node, use: n.Node) -> bool:
    """Whether a use runs only after one outcome of a test, or of the condition that holds it."""
    around = {test, *test.ancestors()}
    return any(held.node in around or held.node.parent is test for held in values.flow.tests_at(use, compound=True))


def is_caught(loss: Loss) -> bool:
    """Whether a new handler around the use catches what that input raises."""
    handlers = filter(loss.revision.is_gained, list_handlers_around(loss.use))
    return any(not handler.types or any(_catches(name, loss) for name in handler.types) for handler in handlers)


def _catches(type_name: str, loss: Loss) -> bool:
    values, name = loss.edit.new, type_name.rpartition(".")[2]
    if loss.failure and loss.failure.is_on_null:
        return nulls_of(values.flow.language).handlers.fullmatch(name) is not None
    if loss.failure or loss.kind == "default":
        return name in (*exceptions_of(values.flow.language).broad_errors, *values.idioms.lookup_errors)
    # Asking forgiveness in place of permission: what the use raises is not known.
    return loss.check.kind in ("presence", "type", "other")


def is_checked_by_callee(loss: Loss) -> bool:
    """Whether a function that is called here tests the value, or is newly given it and cannot be read."""
    edit, symbols = loss.edit, loss.revision.comparison.new.symbols
    given = edit.list_calls(loss.subjects)
    others = (node for node in edit.written if isinstance(node, n.Call) and not node.args)
    for call in islice(dict.fromkeys([*given, *others]), _MAX_CALLS):
        if loss.use is call.callee and edit.new.flow.control.null_receivers and _accepts_null(loss, call, symbols):
            return True
        if loss.failure and (loss.use in call.walk() or not edit.new.flow.dominates(call, loss.use)):
            continue
        is_new = edit.is_written(call)
        if (target := symbols.target(call)) and target.function and target.function.body.statements:
            if _tests_the_value(loss, _enter(edit.new, call, target), target.file, _MAX_CALL_DEPTH, is_new=is_new):
                return True
        elif is_new and call in given and _may_test(loss, call):
            return True
    return _shares_a_constant(loss)


def _accepts_null(loss: Loss, call: n.Call, file: FileSymbols) -> bool:
    """Whether a method, in a language that lets it be called on null, has the lost test of its receiver."""
    if not (target := file.target(call)) or not target.function:
        return False
    callee, lost = _enter(loss.edit.new, call, target), list_compared(loss.edit.old, loss.check.node)
    return any(list_compared(callee, check.node) == lost for check in find_checks(target.function))


def _enter(caller: Values, call: n.Call, target: Signature) -> Values:
    """The callee's values, numbered as the caller's."""
    assert target.function
    aliases = {name_term(name): caller.term(argument) for name, argument in _bind(call, target).items()}
    return Values(analyse_flow(target.function, target.file.document.language), aliases)


def _bind(call: n.Call, target: Signature) -> dict[str, n.Node]:
    return target.bind(call).by_parameter | ({"self": call.receiver} if call.receiver else {})


def _tests_the_value(loss: Loss, callee: Values, file: FileSymbols, depth: int, *, is_new: bool) -> bool:
    """Whether a callee has the lost test; or, if it is newly called, any test of the value that may be it."""
    function = callee.flow.function
    returned = list_returned(function)
    if loss.failure and loss.failure.is_on_null and not returned:
        is_checked = not any(map(callee.can_return, loss.cases))
    else:
        tests = [check.node for check in find_checks(function)]
        tests += (value for value in returned if isinstance(value, n.Operation | n.Unary))
        lost = list_compared(loss.edit.old, loss.check.node)
        is_alike = not loss.failure and any(lost == list_compared(callee, test) for test in tests)
        is_about = is_new and any(loss.subjects & callee.list_subjects(test) for test in tests)
        is_checked = is_alike or is_about or not any(map(callee.can_return, loss.cases))
    if is_checked or depth == 1:
        return is_checked
    passing = (call for call in function.find(n.Call) if loss.subjects & callee.list_subjects(call))
    targets = ((call, file.target(call)) for call in islice(passing, _MAX_CALLS))
    return any(
        _tests_the_value(loss, _enter(callee, call, target), target.file, depth - 1, is_new=is_new)
        for call, target in targets
        if target and target.function
    )


def _may_test(loss: Loss, call: n.Call) -> bool:
    """Whether a call that cannot be read may be a test: it is a library's own, or is made only for what it does."""
    idioms = loss.edit.new.idioms
    if call is loss.exposed and loss.kind in ("value", "default"):
        return False
    if call.name in idioms.testing_calls:
        return True
    statement = call.parent if isinstance(call.parent, n.Unary) else call
    is_handed_over = any(loss.subjects & loss.edit.new.list_subjects(each) for each in (*call.args, *call.keywords))
    is_new = call.name not in loss.revision.shared(_list_old_callees)
    return (
        is_handed_over
        and is_new
        and not idioms.inert_calls.fullmatch(n.dotted(call.callee))
        and isinstance(statement.parent, n.Block)
    )


def _list_old_callees(revision: Revision) -> set[str]:
    return {call.name for call in revision.had(n.Call)}


def _shares_a_constant(loss: Loss) -> bool:
    """A test of a module or a setting has no variable to go by, only the string that names it."""
    if any(isinstance(value, n.Name | n.Attribute) for value in loss.tested):
        return False
    names = {literal.key for literal in loss.check.node.find(n.Literal) if isinstance(literal.value, str)}
    calls = (node for node in loss.edit.written if isinstance(node, n.Call) and isinstance(node.parent, n.Block))
    return any(argument.key in names for call in calls for argument in call.args)


def is_checked_by_callers(loss: Loss) -> bool:
    """Whether the function has callers, and each keeps those inputs from it or does what the lost branch did."""
    function = loss.revision.after
    if not function.name or function not in (loss.use, loss.use.enclosing(n.Function)):
        return False
    callers = _search_callers(loss)
    verdicts = (_is_kept_out(loss, *caller) or _repeats_the_branch(loss, caller[1]) for caller in callers)
    return next(verdicts, False) and all(verdicts) and len(_list_other_files(loss)) <= _MAX_CALLER_FILES


def _search_callers(loss: Loss) -> Iterator[tuple[FileSymbols, n.Call, Signature]]:
    """The calls of the function, those in its own file first: one of them mostly settles the matter with no search."""
    function, own = loss.revision.after, loss.revision.comparison.new.symbols

    yield from ((own, call, target) for call, target in find_callers(own, function, own))
    for file in filter(None, map(own.project.file, _list_other_files(loss)[:_MAX_CALLER_FILES])):
        yield from ((file, call, target) for call, target in find_callers(file, function, own))


def _list_other_files(loss: Loss) -> list[str]:
    """The other files that name the function, changed ones first."""
    own, tests = loss.revision.comparison.new.symbols, loss.revision.comparison.change_index.tests
    paths = own.project.layout.search(loss.revision.after.name, suffixes_like(own.path)) or []
    others = (path for path in paths if path != own.path and path not in tests)
    return sorted(others, key=lambda path: path not in own.project.layout.changed)


def _repeats_the_branch(loss: Loss, call: n.Call) -> bool:
    """Whether the caller itself calls each of the project's functions that the lost branch called."""
    holder, caller = loss.check.holder, call.enclosing(n.Function)
    if loss.kind not in ("adjustment", "ignored") or not isinstance(holder, n.If) or not caller:
        return False
    callees = list(map(loss.revision.comparison.old.symbols.callee, holder.then.find(n.Call)))
    names = {callee.name for callee in callees if isinstance(callee, FunctionSymbol)} - {call.name}
    return bool(names) and names <= {other.name for other in caller.find(n.Call)}


def _is_kept_out(loss: Loss, file: FileSymbols, call: n.Call, target: Signature) -> bool:
    outermost = list_functions_around(call)[-1:]
    if not outermost:
        return False
    flow = analyse_flow(outermost[0], file.document.language)
    old_names = {new: old for old, new in loss.edit.renames.items()}
    given = {name_term(old_names.get(name, name)): argument for name, argument in _bind(call, target).items()}
    plain = Values(flow, {})
    caller = Values(flow, {plain.term(argument): term for term, argument in given.items()})

    def can_pass(case: Case) -> bool:
        nulls = (plain.resolve(given[term]) for term in given.keys() & case.keys() if case[term] is None)
        return not any(map(_is_never_null, nulls)) and caller.can_reach(case, call)

    return not any(map(can_pass, loss.cases))


def _is_never_null(value: n.Node) -> bool:
    is_made = isinstance(value, n.Literal | n.Template | n.Collection) or (isinstance(value, n.Call) and value.is_new)
    return is_made and not n.is_null(value)
