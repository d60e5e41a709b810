"""Sends stored traces to a collector, each of them once."""

import json
from collections.abc import Iterable, Iterator
from hashlib import sha256
from pathlib import Path

from reviewlab.core.errors import ReviewlabError
from reviewlab.core.text import count
from reviewlab.runtime.atomic import write_atomically
from reviewlab.telemetry.collector import Collector
from reviewlab.telemetry.spans import Span
from reviewlab.telemetry.store import FORMAT, list_traces, trace_folder

# Well under the 4 MB that collectors commonly accept.
_REQUEST_CHARACTERS = 1_000_000
_CHARACTERS_A_SPAN = 500


def load_pushed_ids(collector: Collector) -> set[str]:
    """The ids of the traces that a collector has had. If the record is damaged, all are sent again."""
    try:
        record = json.loads(_locate_pushed_ids(collector).read_bytes())
        return set(record["traces"]) if record["format"] == FORMAT else set()
    except (OSError, ValueError, KeyError, TypeError):
        return set()


def push(traces: Iterable[list[Span]], collector: Collector) -> int:
    """Sends traces and returns how many. Those that arrived before a failure or Ctrl-C are not sent again."""
    arrived: set[str] = set()
    rejected, why = 0, "no reason was given"
    try:
        for spans, completed in _split_requests(traces):
            part = collector.send(spans)
            rejected, why = rejected + part.rejected_spans, part.error_message or why
            arrived.update(completed)
    finally:
        if arrived:
            kept = (load_pushed_ids(collector) | arrived) & {trace.trace_id for trace in list_traces()}
            record = {"format": FORMAT, "traces": sorted(kept)}
            write_atomically(_locate_pushed_ids(collector), json.dumps(record).encode())
    if rejected:
        # The standard forbids trying these again: the rest of their requests would arrive twice.
        cause = f"{collector.address} rejected {count(rejected, 'span')} and took any others: {why}"
        raise ReviewlabError(cause, "They are kept. Once that is fixed, push with --again.")
    return len(arrived)


def _split_requests(traces: Iterable[list[Span]]) -> Iterator[tuple[list[Span], list[str]]]:
    """Batches of spans, each with the ids of the traces that end in it."""
    batch: list[Span] = []
    completed: list[str] = []
    size = 0
    for spans in traces:
        for span in spans:
            if size > _REQUEST_CHARACTERS:
                yield batch, completed
                batch, completed, size = [], [], 0
            batch.append(span)
            size += _CHARACTERS_A_SPAN + sum(len(str(value)) for value in span.attributes.values())
        completed += [last.trace_id for last in spans[-1:]]
    if batch:
        yield batch, completed


def _locate_pushed_ids(collector: Collector) -> Path:
    return trace_folder() / "pushed" / f"{sha256(collector.url.encode(errors='replace')).hexdigest()[:32]}.json"
