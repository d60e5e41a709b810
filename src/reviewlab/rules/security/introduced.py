"""Tells the flows and calls that a change introduced from those that were there before."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator

from reviewlab.analysis.syntax import nodes as n
from reviewlab.analysis.taint.analyser import trace_new, trace_old
from reviewlab.analysis.taint.frame import Flow, Invocation, TaintRun
from reviewlab.rules.file_context import FileContext, FileVersion
from reviewlab.rules.rule import Hit


def new_flows(edit: FileContext) -> list[Flow]:
    """One flow a sink. A doubtful flow that became certain is new, as whatever stood in its way has gone."""
    if not (flows := _strongest(edit.shared(trace_new).flows)):
        return []
    known = Counter((identity(flow), flow.is_certain) for flow in _strongest(edit.shared(trace_old).flows))
    by_sink: dict[object, Flow] = {}
    # Of several alike, those on untouched lines are the old ones.
    for flow in sorted(flows, key=lambda each: (not each.is_certain, edit.adds_any(_lines(each)))):
        covering = [(identity(flow), certain) for certain in (flow.is_certain, True)]
        if earlier := next((key for key in covering if known[key]), None):
            known[earlier] -= 1
        elif not edit.has_moved_here(_lines(flow)):
            by_sink.setdefault((flow.kind, flow.node), flow)
    return sorted(_without_echoes(by_sink.values()), key=lambda flow: flow.node.offset)


def new_calls(edit: FileContext, judge: Callable[[Invocation, FileVersion], Hit | None]) -> Iterator[Hit]:
    """The hits that `judge` gives on calls now, and did not give before."""

    def hits(run: TaintRun, version: FileVersion) -> Iterable[Hit]:
        return {call.node: hit for call in run.calls if (hit := judge(call, version))}.values()

    if not (now := hits(edit.shared(trace_new), edit.new)):
        return
    known = Counter(hit.identity for hit in hits(edit.shared(trace_old), edit.old))
    for hit in sorted(now, key=lambda each: edit.adds_any([each.line])):
        known[hit.identity] -= 1
        if known[hit.identity] < 0 and not edit.has_moved_here(range(hit.line, hit.end_line + 1)):
            yield hit


def identity(flow: Flow) -> str:
    """Holds no variable's name, so that a flow stays the same one when the code along it is rewritten."""
    source = read = flow.taint.source
    if flow.kind == "secret" or isinstance(source, n.Parameter):
        return f"{flow.kind} {flow.sink}"
    while (
        isinstance(read.parent, n.Attribute | n.Index | n.Call) and read.parent.children[0] is read and not _key(read)
    ):
        read = read.parent
    return f"{flow.kind} {flow.sink} {n.last_name(source)} {_key(read)}"


def _key(read: n.Node) -> str:
    """Which parameter, header or cookie is read."""
    key = read.index if isinstance(read, n.Index) else read.args[0] if isinstance(read, n.Call) and read.args else None
    return str(key.value) if isinstance(key, n.Literal) else ""


def _strongest(flows: list[Flow]) -> list[Flow]:
    """One flow for each source and sink."""
    best: dict[object, Flow] = {}
    for flow in sorted(flows, key=lambda each: (not each.is_certain, len(each.taint.steps))):
        best.setdefault((flow.kind, flow.node, flow.taint.source), flow)
    return list(best.values())


def _without_echoes(flows: Iterable[Flow]) -> Iterator[Flow]:
    """A flow that cannot block adds nothing to an earlier one from the same source."""
    seen = set()
    for flow in flows:
        if flow.is_certain or (flow.kind, flow.taint.source) not in seen:
            yield flow
        seen.add((flow.kind, flow.taint.source))


def _lines(flow: Flow) -> list[int]:
    return [*(step.node.line for step in flow.taint.steps), *range(flow.node.line, flow.node.end_line + 1)]
