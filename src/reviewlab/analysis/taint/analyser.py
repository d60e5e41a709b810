"""The entry point of taint analysis: interprets the functions that a change touches, in one version of a file."""

import re
from collections.abc import Iterable, Iterator

from reviewlab.analysis.compare.comparison import FileComparison
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.document import Definition, Document
from reviewlab.analysis.taint import calls, expressions, frameworks, statements
from reviewlab.analysis.taint.frame import FileScope, Frame, LocalFunction, TaintRun, Variables
from reviewlab.analysis.taint.models import load_models
from reviewlab.core.change import Side
from reviewlab.rules.file_context import FileContext
from reviewlab.settings.flow import FlowSettings

_FUEL_PER_FUNCTION = 10_000  # in nodes visited; a long handler takes about a thousand
_FUEL_PER_FILE = 100_000
_CALLER_LEVELS = 3
_MAX_CALLERS = 40
_EVALUATORS = {**expressions.EVALUATORS, **statements.EVALUATORS, n.Call: calls.evaluate}


def trace_changes(comparison: FileComparison, side: Side, settings: FlowSettings) -> TaintRun:
    """Analyses one version of the changed functions, and of their callers in the same file."""
    functions = ((pair.after if side == "new" else pair.before, pair.owner) for pair in comparison.pairs)
    changed = [LocalFunction(function, owner) for function, owner in functions if function]
    return _trace(comparison, (comparison.new if side == "new" else comparison.old).document, changed, settings)


def trace_new(edit: FileContext) -> TaintRun:
    changed = [LocalFunction(pair.after, pair.owner) for pair in edit.pairs if pair.after]
    return _trace(edit, edit.new.document, changed, edit.policy.flow)


def trace_old(edit: FileContext) -> TaintRun:
    changed = [LocalFunction(pair.before, pair.owner) for pair in edit.pairs if pair.before]
    return _trace(edit, edit.old.document, changed, edit.policy.flow)


def _trace(edit: FileComparison, document: Document, changed: list[LocalFunction], settings: FlowSettings) -> TaintRun:
    run = TaintRun(FileScope(document), load_models(document.language, settings), _EVALUATORS)
    offsets = {helper.function.offset for helper in changed}
    callers = [
        LocalFunction(definition.node, definition.owner)
        for definition in edit.shared(_find_callers)[document is edit.new.document]
        if definition.offset not in offsets and isinstance(definition.node, n.Function)
    ]
    pending: list[tuple[LocalFunction, Variables]] = [(helper, {}) for helper in (*changed, *callers)]
    spent = 0
    for entry, closure in pending:
        run.fuel = allowance = _FUEL_PER_FUNCTION if spent < _FUEL_PER_FILE else 0
        frame = _run_function(run, entry, closure)
        spent += allowance - run.fuel
        for function, seen in frame.nested.items():
            around = {name: value.widen() for name, value in (frame.variables | seen).items()}
            pending.append((LocalFunction(function, entry.owner), around))
    return run


def _run_function(run: TaintRun, entry: LocalFunction, closure: Variables) -> Frame:
    frame = Frame(run, entry.function, entry.owner)
    frame.variables |= closure
    frameworks.bind_parameters(frame)
    frame.evaluate(entry.function.body)
    frame.resume(frame.fork() + frame.exits["return"])
    frameworks.check_returns(frame)
    return frame


def _find_callers(edit: FileComparison) -> tuple[list[Definition], list[Definition]]:
    """The untouched functions that use something which changed: the same ones in the old file and in the new."""
    old, new = (
        [definition for definition in version.document.outline if definition.kind == "function"]
        for version in (edit.old, edit.new)
    )
    old_by_text = {(definition.owner, definition.text.replace("\r", "")): definition for definition in old}
    unchanged = {
        definition: old_version
        for definition in new
        if (old_version := old_by_text.get((definition.owner, definition.text.replace("\r", ""))))
    }
    names = {
        name
        for pair in edit.pairs
        for function in (pair.before, pair.after)
        if function
        for name in _names(function, pair.owner)
    }
    users = _find_users(list(unchanged), names)
    return [unchanged[user] for user in users], users


def _names(function: n.Function, owner: str) -> Iterator[str]:
    """The names by which other code reaches this function, or these loose statements."""
    if function.name:
        yield owner.rpartition(".")[2] if function.name == "__init__" else function.name
    else:
        yield from (
            n.last_name(statement.target) for statement in function.body.statements if isinstance(statement, n.Assign)
        )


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
