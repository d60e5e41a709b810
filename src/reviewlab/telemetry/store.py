"""The user's traces on disk: one file each, so that no run ever waits for a lock."""

import json
import os
import re
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from reviewlab.core.errors import ReviewlabError, check_format_version
from reviewlab.core.records import frozen
from reviewlab.runtime.atomic import write_atomically
from reviewlab.runtime.folders import data_folder
from reviewlab.telemetry.spans import Span, Trace

FORMAT = 1

_NANOSECONDS_A_DAY = 86_400 * 10**9
# The name says all that pruning needs, so it opens no file.
_NAME = re.compile(r"(\d{20})-([0-9a-f]{32})-(\d+)\.json")


@frozen
class TraceOptions:
    """The `[traces]` table. Past any limit the oldest traces are deleted; with `keep` at 0, none is stored."""

    keep: int = 1000
    keep_days: float = 30
    keep_mb: float = 100
    content: bool = False


class StoredTrace(NamedTuple):
    """A trace's file, as its name describes it."""

    saved_ns: int
    trace_id: str
    size: int
    name: str


def trace_folder() -> Path:
    return data_folder() / "traces"


def save(trace: Trace, options: TraceOptions) -> None:
    """Stores a trace and deletes expired ones. A failure to write is ignored."""
    with suppress(OSError):
        if options.keep and trace.spans:
            # A thread that Ctrl-C left behind may still be adding spans.
            data = json.dumps({"format": FORMAT, "spans": [span_as_dict(span) for span in trace.spans[:]]}).encode()
            name = f"{time.time_ns():020}-{trace.trace_id}-{len(data)}.json"
            write_atomically(trace_folder() / name, data, mode=0o600, flush=False)  # no run waits for the disk
        earliest, size = time.time_ns() - options.keep_days * _NANOSECONDS_A_DAY, 0
        for number, stored in enumerate(reversed(list_traces()), 1):
            size += stored.size
            if number > options.keep or size > options.keep_mb * 10**6 or stored.saved_ns < earliest:
                with suppress(OSError):
                    (trace_folder() / stored.name).unlink()


def list_traces() -> list[StoredTrace]:
    """The stored traces, oldest first."""
    try:
        names = os.listdir(trace_folder())  # noqa: PTH208 (a thousand Paths would cost more than the rest of saving)
    except FileNotFoundError:
        return []
    return sorted(
        StoredTrace(int(match[1]), match[2], int(match[3]), match[0]) for match in map(_NAME.fullmatch, names) if match
    )


def load(stored: StoredTrace) -> list[Span]:
    """A stored trace's spans. Raises `ReviewlabError` if it is damaged, gone, or of a later format."""
    file = trace_folder() / stored.name
    with suppress(OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError):
        record = json.loads(file.read_bytes())
        check_format_version(record["format"], FORMAT, file)
        if spans := [_parse_span(fields, stored.trace_id) for fields in record["spans"]]:
            return spans
    raise ReviewlabError(f"{file} is damaged or cannot be read", "You can delete it.")


def span_as_dict(span: Span) -> dict[str, Any]:
    """A span as JSON-ready data. One that outlasted its trace is a failure of unknown length."""
    error = span.error or ("unfinished" if span.duration_ns is None else None)
    return {
        "span_id": span.span_id,
        "parent_id": span.parent_id,
        "name": span.name,
        "start_ns": span.start_ns,
        "duration_ns": span.duration_ns,
        "status": "error" if error else "ok",
        "error": error,
        "attributes": dict(span.attributes),
    }


def _parse_span(record: dict[str, Any], trace_id: str) -> Span:
    span = Span(record["name"], trace_id, record["span_id"], record["parent_id"])
    span.start_ns, span.duration_ns, span.error = record["start_ns"], record["duration_ns"], record["error"]
    span.set(record["attributes"])
    if not (
        all(isinstance(text, str) for text in (span.name, span.error or ""))
        and all(re.fullmatch("[0-9a-f]{16}", span_id) for span_id in (span.span_id, span.parent_id or span.span_id))
        and all(type(time) is int and 0 <= time < 2**63 for time in (span.start_ns, span.duration_ns or 0))
        and all(isinstance(value, str | int | float) for value in span.attributes.values())
    ):
        raise ValueError("not a span")
    return span
