"""The entry point of taint analysis: interprets the functions that a change touches, in one version of a file."""

import re
from collections.abc import Callable, Iterable, Iterator

from reviewlab.analysis.compare.comparison import FileComparison
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.document import Definition
from reviewlab.analysis.taint import calls, expressions, frameworks, statements
from reviewlab.analysis.taint.frame import Frame, TaintRun, Variables
from reviewlab.analysis.taint.models import load_models
from reviewlab.core.change import Side
from reviewlab.settings.flow import FlowSettings

_FUEL_PER_FUNCTION = 10_000  # in nodes visited; a long handler takes about a thousand
_FUEL_PER_FILE = 100_000
_CALLER_LEVELS = 3
_MAX_CALLERS = 40
_EVALUATORS = {**expressions.EVALUATORS, **statements.EVALUATORS, n.Call: calls.evaluate}


def trace_changes(
    comparison: FileComparison, side: Side, settings: FlowSettings, is_wanted: Callable[[str], bool] = bool
) -> TaintRun:
    """Analyses one version of the changed functions, and of their callers in the same file, whose text `is_wanted`."""
    functions = (pair.after if side == "new" else pair.before for pair in comparison.pairs)
    # Loose statements have no one text.
    changed = [function for function in functions if function and (not function.name or is_wanted(function.text))]
    version = comparison.new if side == "new" else comparison.old
    run = TaintRun(version.symbols, load_models(version.document.language, settings), _EVALUATORS)
    offsets = {function.offset for function in changed}
    callers = comparison.shared(_find_callers)[side]
    users = (user.node for user in callers if user.offset not in offsets and is_wanted(user.text))
    pending: list[tuple[n.Function, Variables]] = [
        (function, {}) for function in (*changed, *users) if isinstance(function, n.Function)
    ]
    spent = 0
    for function, closure in pending:
        run.fuel = allowance = _FUEL_PER_FUNCTION if spent < _FUEL_PER_FILE else 0
        frame = _run_function(run, function, closure)
        spent += allowance - run.fuel
        for nested, seen in frame.nested.items():
            pending.append((nested, {name: value.widen() for name, value in (frame.variables | seen).items()}))
    return run


def _run_function(run: TaintRun, function: n.Function, closure: Variables) -> Frame:
    frame = Frame(run, function, run.file)
    frame.variables |= closure
    frameworks.bind_parameters(frame)
    frame.evaluate(function.body)
    frame.resume(frame.fork() + frame.exits["return"])
    frameworks.check_returns(frame)
    return frame


def _find_callers(comparison: FileComparison) -> dict[Side, list[Definition]]:
    """The untouched functions that use something which changed: the same ones in the old file and in the new."""
    old, new = (version.document.list_definitions("function") for version in (comparison.old, comparison.new))
    old_by_text = {_identify(definition): definition for definition in old}
    unchanged = {definition: same for definition in new if (same := old_by_text.get(_identify(definition)))}
    constructor = comparison.new.document.language.semantics.constructor
    changed = (
        (function, pair.owner) for pair in comparison.pairs for function in (pair.before, pair.after) if function
    )
    names = {name for function, owner in changed for name in _list_names(function, owner, constructor)}
    users = _find_users(list(unchanged), names)
    return {"old": [unchanged[user] for user in users], "new": users}


def _identify(definition: Definition) -> tuple[str, str]:
    return definition.owner, definition.text.replace("\r", "")


def _list_names(function: n.Function, owner: str, constructor: str) -> Iterator[str]:
    """The names by which other code reaches this function, or these loose statements."""
    if function.name:
        yield owner.rpartition(".")[2] if function.name == constructor else function.name
    else:
        yield from (n.last_name(node.target) for node in function.body.statements if isinstance(node, n.Assign))


def _find_users(functions: list[Definition], names: Iterable[str]) -> list[Definition]:
    unused = {function: set(re.findall(r"\w+", function.text)) for function in functions}
    found: list[Definition] = []
    for _ in range(_CALLER_LEVELS):
        level = [function for function, mentioned in unused.items() if not mentioned.isdisjoint(names)]
        for function in level:
            del unused[function]
        found += level
        names = {function.name for function in level}
    return found[:_MAX_CALLERS]
