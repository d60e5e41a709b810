"""Which calls can give null, from tables of library calls and summaries of the project's own functions."""

from collections.abc import Iterator
from typing import NamedTuple

from reviewlab.analysis.cfg.flow import Flow, analyse_flow
from reviewlab.analysis.cfg.graph import Step, Test, find_reachable
from reviewlab.analysis.cfg.nullness import find_result, read_test
from reviewlab.analysis.cfg.paths import access_path
from reviewlab.analysis.languages.nulls import Nulls, list_result_types, nulls_of, spell_call, spell_callee
from reviewlab.analysis.nulls.uses import ends_a_case_analysis
from reviewlab.analysis.symbols.classes import ClassSymbol
from reviewlab.analysis.symbols.declarations import FunctionSymbol, Variable
from reviewlab.analysis.symbols.file import FileSymbols
from reviewlab.analysis.symbols.symbol import Type
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.queries import is_await, is_generator
from reviewlab.core.patterns import NOTHING, Pattern

_OPTIONAL_PATTERN = Pattern(r"""[\w .(]*[/"'`]\^?(\(?(\\.|\[[^]]*\]|[. ])[*?]\)?|\([^()]*\)[*?])+[/"'`]\w*\)?""")
_MAX_DEPTH = 2  # of functions that only pass a result on
_MAX_LINES = 40  # of a look-up. A longer function gives null for reasons that its callers mostly rule out


class NullResult(NamedTuple):
    """Why a call can give null: `when` a library says so, or at the `node` of a project `file`."""

    when: str = ""
    needs_error: bool = False
    file: FileSymbols | None = None
    node: n.Node | None = None
    is_flagged: bool = False  # a truth value stands in the error's place


def find_null_result(call: n.Call, file: FileSymbols, position: int | None = None, depth: int = 0) -> NullResult | None:
    """Whether a call's result, or the one at `position` among several, can be null."""
    nulls = nulls_of(file.document.language)
    if call.is_new or (position is not None and not nulls.returns_errors):
        return None
    callee = file.callee(call)
    if not isinstance(callee, FunctionSymbol):
        found = None if position else _look_up(call, callee.external_name, nulls)
        return found if found and not (_reads_a_known_key(call, file) or _always_matches(call, file)) else None
    target = file.target(call)
    if not target or not target.function or target.is_wrapped or any(one.is_overload for one in callee.signatures[:-1]):
        return None
    is_awaited = is_await(call.parent)
    if not is_awaited and (target.is_async or _is_future(target.returns, file)):
        return None
    question = (target.function, target.file, position or 0, depth)
    return file.project.answer((_summarise, *question), lambda: _summarise(*question), None)


def _is_future(type_: Type, file: FileSymbols) -> bool:
    return type_.symbol.external_name in file.scoping.future_types


def _look_up(call: n.Call, resolved: str, nulls: Nulls) -> NullResult | None:
    spellings = {spell_call(call), spell_call(call, resolved)}
    for known in nulls.calls:
        if any(map(known.callee.fullmatch, spellings)) and known.applies(call):
            return NullResult(known.when, known.needs_error)
    return None


def _reads_a_known_key(call: n.Call, file: FileSymbols) -> bool:
    """Whether a call looks up a key that is written in the dictionary's own literal."""
    if not call.receiver or len(call.args) != 1 or not isinstance(call.args[0], n.Literal):
        return False
    table = file.resolve(call.receiver)
    items = table.value.children if isinstance(table, Variable) and table.value else []
    return any(isinstance(item, n.KeyValue) and item.name.key == call.args[0].key for item in items)


def _always_matches(call: n.Call, file: FileSymbols) -> bool:
    """Whether a call searches for a pattern of which every part is optional."""
    parts = filter(None, [call.receiver, *call.args[:1]]) if call.name in ("match", "search", "exec") else ()
    values = (one.value if isinstance(one := file.resolve(part), Variable) else part for part in parts)
    return any(value and _OPTIONAL_PATTERN.fullmatch(value.text) for value in values)


def _summarise(function: n.Function, file: FileSymbols, position: int, depth: int) -> NullResult | None:
    language = file.document.language
    nulls, types = nulls_of(language), list_result_types(function)
    if position >= len(types) or not _fails_if_null(types[position], function, file) or is_generator(function):
        return None
    flow = analyse_flow(function, language)
    is_declared = any(nulls.nullable_annotations.fullmatch(n.last_name(one)) for one in function.decorators)
    result = file.parse_type(function.returns, function)
    is_declared = is_declared or (result.argument(-1) if _is_future(result, file) else result).is_nullable
    # With a parameter that may be null, the declaration may only say that a null is passed through.
    is_declared = is_declared and not any(_may_be_null(parameter, file) for parameter in function.parameters)
    with_error = None
    # Where errors are results, a null that comes with no error always means that nothing was found.
    is_lookup = function.end_line - function.line < _MAX_LINES or len(types) > 1
    for exit_, values in _list_returns(flow) if is_lookup else ():
        value = _find_null_choice(find_result(values[position if len(values) > position else 0]), flow)
        found = None
        if value is None or n.is_null(value):
            found = NullResult(needs_error=len(values) > 1 and not n.is_null(values[-1]), file=file, node=exit_)
        elif isinstance(value, n.Index) and function.body.statements == [exit_] and is_nullable_entry(value, file):
            found = NullResult(file=file, node=exit_)
        elif isinstance(value, n.Call) and depth < _MAX_DEPTH:
            found = find_null_result(value, file, position if len(values) < len(types) else None, depth + 1)
            # A library's miss counts only where the function is no more than that lookup.
            if found and (not found.node or isinstance(found.node, n.Function)):
                is_wrapper = function.body.statements == [exit_] and not found.needs_error
                found = found._replace(file=file, node=exit_) if is_wrapper else None
        if found and found.needs_error:
            with_error = found._replace(is_flagged=types[-1] == "bool") if types[-1] in ("error", "bool") else None
        elif found and not _echoes_an_argument(flow, exit_):
            return found
        elif found:
            is_declared = False
    return NullResult(file=file, node=function) if is_declared else with_error


def is_nullable_entry(entry: n.Index, file: FileSymbols) -> bool:
    """Whether it reads a map in which a missing key gives null."""
    types = nulls_of(file.document.language).nullable_map
    return types is not NOTHING and types.fullmatch(file.type_of(entry.owner).text) is not None


def _find_null_choice(value: n.Node | None, flow: Flow) -> n.Node | None:
    """The null in `found ? item : null` or `item or None`, unless an argument chooses it. Otherwise the value."""
    if isinstance(value, n.Conditional):
        test, choices = value.condition, [value.then, value.otherwise]
    elif isinstance(value, n.Operation) and value.op in ("or", "??"):
        test, choices = value.operands[0], value.operands[-1:]
    else:
        return value
    return value if _has_parameter_test(test, flow) else next(filter(n.is_null, choices), value)


def _fails_if_null(written: str, function: n.Function, file: FileSymbols) -> bool:
    if nulls_of(file.document.language).result_type.fullmatch(written):
        return True
    return isinstance(cls := file.parse_type(written, function).symbol, ClassSymbol) and cls.shape.kind == "interface"


def _may_be_null(parameter: n.Parameter, file: FileSymbols) -> bool:
    annotations = nulls_of(file.document.language).nullable_annotations
    is_annotated = any(annotations.fullmatch(n.last_name(one)) for one in parameter.decorators)
    return is_annotated or n.is_null(parameter.default) or file.parse_type(parameter.type, parameter).is_nullable


def _list_returns(flow: Flow) -> Iterator[tuple[n.Node, list[n.Node | None]]]:
    """Each way to return, with its values. None is the null that a function gives in place of no value."""
    nulls = nulls_of(flow.language)
    returns = {
        step: step.node
        for step in flow.graph.steps
        if isinstance(step.node, n.Jump) and step.node.kind == "return" and step in flow.reachable
    }
    # A function that only gives null is there to be overridden.
    if all(jump.value is None or n.is_null(jump.value) for jump in returns.values()):
        if nulls.returns_null_at_end and any(flow.function.body.find(n.Assign)) and flow.can_return():
            yield flow.function, [None]
        return
    for jump in dict.fromkeys(returns.values()):
        if nulls.returns_errors and isinstance(jump.value, n.Collection):
            yield jump, [*jump.value.items]
        elif jump.value or nulls.returns_null_at_end:
            yield jump, [jump.value]
    if nulls.returns_null_at_end and not flow.function.returns:
        reached = find_reachable([flow.graph.entry], lambda step: step in returns or _may_be_impossible(step, flow))
        if flow.graph.exit in reached:
            yield flow.function, [None]


def _may_be_impossible(step: Step, flow: Flow) -> bool:
    """Whether the author may know that control never gets past this step: the last case, retry or call."""
    node, holder = step.node, step.node.parent
    if step.test:
        # A loop that searches tests its item before it returns. One that retries returns from a `try`.
        is_retry = isinstance(holder, n.Loop) and (not holder.iterable or any(holder.body.find(n.Try)))
        is_last = is_retry or ends_a_case_analysis(step)
        return (is_last and not step.test.outcome) or _tests_a_parameter(step.test, flow)
    if isinstance(node, n.Call) and isinstance(holder, n.Block) and holder.statements[-1] is node:
        return not nulls_of(flow.language).returning_calls.fullmatch(spell_callee(node.callee))
    return False


def _echoes_an_argument(flow: Flow, exit_: n.Node) -> bool:
    """Whether a return is for an argument that is null, false or a set flag, which its caller can rule out."""
    branch = exit_.enclosing(n.If)
    return branch is not None and _has_parameter_test(branch.condition, flow)


def _has_parameter_test(condition: n.Node, flow: Flow) -> bool:
    operands = set(condition.walk())
    return any(_tests_a_parameter(step.test, flow) for step in flow.graph.steps if step.test and step.node in operands)


def _tests_a_parameter(test: Test, flow: Flow) -> bool:
    known = read_test(test, flow.control)
    if not known or (isinstance(test.node, n.Operation) and not any(map(n.is_null, test.node.operands))):
        return False
    return access_path(known[0]) in flow.function.parameter_names
