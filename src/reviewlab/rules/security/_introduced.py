"""The taint flows and calls that a change introduced. This module imports the taint analysis, so import it lazily."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator

from reviewlab.analysis.compare.comparison import ParsedFile
from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.taint.analyser import trace_changes
from reviewlab.analysis.taint.frame import Flow, Invocation, TaintRun
from reviewlab.core.change import Side
from reviewlab.rules.rule import FileContext, Hit


def trace(context: FileContext, side: Side, is_wanted: Callable[[str], bool] = bool) -> TaintRun:
    return context.shared(trace_changes, side, context.policy.flow, is_wanted)


def find_new_flows(context: FileContext) -> list[Flow]:
    """The new flows, one for each sink. A flow that became more certain is new: what stood in its way is gone."""
    run = trace(context, "new")
    if not (flows := _keep_strongest(run)):
        return []
    known = Counter((identify(flow), flow.strength) for flow in _keep_strongest(trace(context, "old")))
    by_sink: dict[object, Flow] = {}
    # Of several alike, those on untouched lines are the old ones.
    for flow in sorted(flows, key=lambda flow: (-flow.strength, context.adds_any(_list_lines(run, flow)))):
        covering = [(identify(flow), strength) for strength in range(flow.strength, 3)]
        if earlier := next((key for key in covering if known[key]), None):
            known[earlier] -= 1
        elif not context.has_moved_here(_list_lines(run, flow)):
            by_sink.setdefault((flow.kind, flow.site), flow)
    return sorted(_drop_repeats(by_sink.values()), key=lambda flow: flow.site.offset)


def find_new_calls(
    context: FileContext, check: Callable[[Invocation, ParsedFile], Hit | None], is_wanted: Callable[[str], bool] = bool
) -> Iterator[Hit]:
    """The hits that `check` gives on calls now, and did not give before, in functions whose text `is_wanted`."""

    def check_calls(version: ParsedFile) -> Iterable[Hit]:
        calls = trace(context, version.side, is_wanted).calls
        return {call.node: hit for call in calls if (hit := check(call, version))}.values()

    if not (now := check_calls(context.new)):
        return
    known = Counter((hit.identity, bool(hit.exemption)) for hit in check_calls(context.old))
    for hit in sorted(now, key=lambda hit: context.adds_any([hit.line])):
        known[key := (hit.identity, bool(hit.exemption))] -= 1
        if known[key] < 0 and not context.has_moved_here(range(hit.line, hit.end_line + 1)):
            yield hit


def identify(flow: Flow) -> str:
    """A flow's identity. It names no variable, so that it survives a rewrite of the code along the flow."""
    source = read = flow.taint.source
    if flow.kind == "secret" or isinstance(source, n.Parameter):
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
    """One flow for each source and sink, less those that lie wholly in other files."""
    best: dict[object, Flow] = {}
    for flow in sorted(run.flows, key=lambda flow: (-flow.strength, len(flow.taint.steps))):
        if flow.site is flow.node or any(run.find_file(step.node) is run.file for step in flow.taint.steps):
            best.setdefault((flow.kind, flow.site, flow.node, flow.taint.source), flow)
    return list(best.values())


def _drop_repeats(flows: Iterable[Flow]) -> Iterator[Flow]:
    """Drops each uncertain flow that has the same source as an earlier one."""
    seen = set()
    for flow in flows:
        if flow.is_certain or (flow.kind, flow.taint.source) not in seen:
            yield flow
        seen.add((flow.kind, flow.taint.source))


def _list_lines(run: TaintRun, flow: Flow) -> list[int]:
    """The flow's lines in the analysed file."""
    steps = (step.node.line for step in flow.taint.steps if run.find_file(step.node) is run.file)
    return [*steps, *range(flow.site.line, flow.site.end_line + 1)]
