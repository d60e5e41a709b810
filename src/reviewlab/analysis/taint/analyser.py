"""The entry point of taint analysis: interprets functions that nothing is known to call, such as request handlers."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from reviewlab.analysis.symbols.file import FileSymbols
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.taint import calls, expressions, handlers, statements
from reviewlab.analysis.taint.frame import Frame, Seed, TaintRun, Variables
from reviewlab.analysis.taint.models import load_models
from reviewlab.analysis.taint.values import UNKNOWN
from reviewlab.settings.flow import FlowSettings

_FUEL_PER_FUNCTION = 5_000  # in nodes visited; a long handler takes about a thousand
_FUEL_PER_RUN = 40_000
_EVALUATORS = {**expressions.EVALUATORS, **statements.EVALUATORS, n.Call: calls.evaluate}


class EntryPoint(NamedTuple):
    """A function to start from, and its file."""

    function: n.Function
    file: FileSymbols


def start_run(file: FileSymbols, settings: FlowSettings, seed: Seed) -> TaintRun:
    return TaintRun(file, load_models(file.document.language, settings), _EVALUATORS, seed)


def trace(file: FileSymbols, entries: Iterable[EntryPoint], settings: FlowSettings, seed: Seed = "request") -> TaintRun:
    """Finds the flows from these entry points that `file` has a part in."""
    run = start_run(file, settings, seed)
    for _ in interpret(run, entries):
        pass
    return run


def interpret(run: TaintRun, entries: Iterable[EntryPoint], fuel: int = _FUEL_PER_FUNCTION) -> Iterator[Frame]:
    """Gives the last state of each entry point, and of each function inside one that it does not call."""
    pending: list[tuple[EntryPoint, Variables]] = [(entry, {}) for entry in entries]
    spent, seen = 0, set()
    for entry, closure in pending:
        run.fuel = allowance = fuel if spent < _FUEL_PER_RUN else fuel // 10
        run.visited, run.model, run.view, run.nested, run.called = None, {}, UNKNOWN, {}, set()
        run.checked = {}
        frame = Frame(run, *entry)
        frame.variables |= closure
        handlers.bind_parameters(frame)
        run.has_taints = any(value.all_taints for value in frame.variables.values())
        frame.execute()
        frame.is_reachable = True
        handlers.check_returns(frame)
        spent += allowance - run.fuel
        for function, (outer, visible) in run.nested.items():
            if function not in run.called and function not in seen:
                seen.add(function)
                variables = {name: value.widen() for name, value in (outer.variables | visible).items()}
                pending.append((EntryPoint(function, outer.file), variables))
        yield frame
