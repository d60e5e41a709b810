"""The taint flows that a change introduced. This module imports the taint analysis, so import it lazily."""

from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple

from reviewlab.analysis.symbols.sources import Sources
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.syntax.indexes import group_by
from reviewlab.analysis.taint import entry_points
from reviewlab.analysis.taint.analyser import interpret, start_run, trace
from reviewlab.analysis.taint.flow import Flow
from reviewlab.analysis.taint.frame import Seed, TaintRun
from reviewlab.core.change import Side
from reviewlab.rules.rule import FileContext
from reviewlab.settings.flow import FlowSettings


class NewFlow(NamedTuple):
    """A flow, and the run that knows its files."""

    flow: Flow
    run: TaintRun


def _trace_own(context: FileContext, side: Side, seed: Seed, is_wanted: Callable[[str], bool]) -> TaintRun:
    file = (context.new if side == "new" else context.old).symbols
    return trace(file, entry_points.list_own(context, side, is_wanted), context.policy.flow, seed)


def find_own_flows(context: FileContext, seed: Seed, is_wanted: Callable[[str], bool]) -> list[NewFlow]:
    """The new flows that start in this file."""
    run = context.shared(_trace_own, "new", seed, is_wanted)
    flows = _subtract(run, lambda: context.shared(_trace_own, "old", seed, is_wanted), context.adds_any)
    own = (flow for flow in flows if flow.site is flow.node or _list_steps(run, flow))
    return [NewFlow(flow, run) for flow in own if not context.has_moved_here(_list_lines(run, flow))]


def find_outside_flows(context: FileContext) -> list[NewFlow]:
    """The new flows that start in the untouched code of other files, and pass through this one."""
    settings = context.policy.flow
    if not (entries := entry_points.find_outside(context, settings))["new"]:
        return []
    run = trace(context.new.symbols, entries["new"], settings)
    flows = _subtract(run, lambda: trace(context.old.symbols, entries["old"], settings), context.adds_any)
    return [NewFlow(flow, run) for flow in flows]


def find_template_flows(sources: Sources, template: str, settings: FlowSettings) -> Iterator[NewFlow]:
    """The new flows from untouched views into a changed template."""
    entries = entry_points.find_untouched_views(sources, template)
    earlier = group_by(entries["old"], lambda entry: entry.file.path)
    for path, views in group_by(entries["new"], lambda entry: entry.file.path).items():
        run = trace(views[0].file, views, settings)
        flows = _subtract(run, partial(trace, earlier[path][0].file, earlier[path], settings), lambda _: False)
        yield from (NewFlow(flow, run) for flow in flows if flow.output and flow.output.path == template)


def find_harmless_lines(context: FileContext) -> set[int]:
    """The lines of a template to which every view that is found gives fixed or sanitised text."""
    printed: dict[tuple[str, int], bool] = {}
    for views in entry_points.find_views(context.sources, context.path):
        run = start_run(views[0].file, context.policy.flow, "request")
        run.printed = printed
        deque(interpret(run, views), maxlen=0)
    return {line for (path, line), is_harmless in printed.items() if is_harmless and path == context.path}


def _subtract(run: TaintRun, trace_old: Callable[[], TaintRun], adds_any: Callable[[list[int]], bool]) -> list[Flow]:
    """The new flows, one for each place. A flow that became more certain is new: what stood in its way is gone."""
    if not (flows := _keep_strongest(run)):
        return []
    # Where all are withheld, the old version is not worth analysing.
    if not any(flow.strength for flow in flows):
        return list(_drop_repeats(flow for flow in flows if adds_any(_list_lines(run, flow))))
    known = Counter((identify(flow), flow.strength) for flow in _keep_strongest(trace_old()))
    by_place: dict[object, Flow] = {}
    # Of several alike, those on untouched lines are the old ones.
    for flow in sorted(flows, key=lambda flow: (-flow.strength, adds_any(_list_lines(run, flow)))):
        covering = [(identify(flow), strength) for strength in range(flow.strength, 3)]
        if earlier := next((key for key in covering if known[key]), None):
            known[earlier] -= 1
        else:
            by_place.setdefault((flow.kind, flow.site, flow.fault, flow.output), flow)
    return sorted(_drop_repeats(by_place.values()), key=lambda flow: flow.site.offset)


def identify(flow: Flow) -> str:
    """A flow's identity. It names no variable, so that it survives a rewrite of the code along the flow."""
    source = read = flow.taint.source
    if flow.kind in ("secret", "password") or isinstance(source, n.Parameter):
        return f"{flow.kind} {flow.sink}"
    while (
        isinstance(read.parent, n.Attribute | n.Index | n.Call)
        and read.parent.children[0] is read
        and not _get_key(read)
    ):
        read = read.parent
    return f"{flow.kind} {flow.sink} {n.last_name(source)} {_get_key(read)}"


def _get_key(read: n.Node) -> str:
    """Which parameter, header or cookie is read."""
    key = read.index if isinstance(read, n.Index) else read.args[0] if isinstance(read, n.Call) and read.args else None
    return str(key.value) if isinstance(key, n.Literal) else ""


def _keep_strongest(run: TaintRun) -> list[Flow]:
    """One flow for each source and sink."""
    best: dict[object, Flow] = {}
    for flow in sorted(run.flows, key=lambda flow: (-flow.strength, len(flow.taint.steps))):
        places = (node.source for node in (flow.site, flow.node, flow.taint.source))
        best.setdefault((flow.kind, flow.output, *places), flow)
    return list(best.values())


def _drop_repeats(flows: Iterable[Flow]) -> Iterator[Flow]:
    """Drops each flow that has the same source as an earlier one, if it is uncertain or one check mends both."""
    seen = set()
    for flow in flows:
        if (flow.is_certain and flow.kind != "archive") or (flow.kind, flow.taint.source) not in seen:
            yield flow
        seen.add((flow.kind, flow.taint.source))


def _list_steps(run: TaintRun, flow: Flow) -> list[int]:
    return [step.node.line for step in flow.taint.steps if run.find_file(step.node) is run.file]


def _list_lines(run: TaintRun, flow: Flow) -> list[int]:
    """The flow's lines in the analysed file."""
    return [*_list_steps(run, flow), *range(flow.site.line, flow.site.end_line + 1)]
