"""`reviewlab trace`."""

import json
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path

import click

from reviewlab.cli.options import FILE, POSITIVE, format_option
from reviewlab.cli.output import deliver, log, print_error, show, show_json
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.text import count
from reviewlab.runtime.extras import require_extra
from reviewlab.runtime.outputs import check_output
from reviewlab.telemetry import Span
from reviewlab.telemetry.otlp import as_otlp_json
from reviewlab.telemetry.store import FORMAT, StoredTrace, list_traces, load, span_as_dict, trace_folder
from reviewlab.telemetry.tree import render_tree

_last_option = click.option("--last", type=POSITIVE, metavar="N", help="Only the latest N traces.")


@click.group("trace", short_help="Export traces, or push them to a collector.")
def command() -> None:
    """Every review, benchmark, fix and tool call leaves a trace of where its time and money went."""


@command.command("export")
@click.option(
    "--format",
    "form",
    type=click.Choice(["jsonl", "otlp", "text"]),
    default="jsonl",
    help="A span a line, one OTLP JSON request, or trees.  [default: jsonl]",
)
@_last_option
@click.option("-o", "--output", type=FILE, help="Write to this file instead of stdout.")
def export(form: str, last: int | None, output: Path | None) -> None:
    """Write the stored traces, oldest first."""
    if output:
        check_output(output, "trace export")
    if not (chosen := _list_latest(last)):
        log(f"There are no traces in {trace_folder()}.")
    parts = _render(_load_readable(chosen), form)
    if output is None:
        for part in parts:
            show(part)
    else:
        deliver("".join(parts), output, mode=0o600)


@command.command("push")
@click.option("--endpoint", metavar="URL", help="Overrides OTEL_EXPORTER_OTLP_ENDPOINT.")
@_last_option
@click.option("--again", is_flag=True, help="Also send traces already sent to this collector.")
@format_option()
def push(endpoint: str | None, last: int | None, again: bool, form: str) -> None:
    """Send new traces to the collector that the OTEL_EXPORTER_OTLP_* variables configure."""
    require_extra("otel", "trace push")
    from reviewlab.telemetry import pushing
    from reviewlab.telemetry.collector import Collector

    collector = Collector.chosen(endpoint)
    had = set() if again else pushing.load_pushed_ids(collector)
    unsent = [stored for stored in _list_latest(last) if stored.trace_id not in had]
    sent = pushing.push(_load_readable(unsent), collector)
    if form == "json":
        show_json({"schema": 1, "collector": collector.address, "sent": sent})
    log(f"Sent {count(sent, 'trace')} to {collector.address}." if sent else "There are no new traces to send.")


def _list_latest(last: int | None) -> list[StoredTrace]:
    return list_traces()[-(last or 0) :]


def _load_readable(chosen: Sequence[StoredTrace]) -> Iterator[list[Span]]:
    for stored in chosen:
        try:
            yield load(stored)
        except ReviewlabError as error:
            print_error(f"a trace is left out, since {error.cause}", error.remedy, label="warning")


def _render(traces: Iterator[list[Span]], form: str) -> Iterator[str]:
    if form == "otlp":
        yield json.dumps(as_otlp_json(span for spans in traces for span in spans)) + "\n"
        return
    for spans in traces:
        if form == "text":
            began = datetime.fromtimestamp(spans[0].start_ns / 1e9, UTC)
            yield f"{began:%Y-%m-%d %H:%M:%S} UTC, trace {spans[0].trace_id}\n{render_tree(spans)}\n\n"
        else:
            lines = ({"format": FORMAT, "trace_id": span.trace_id} | span_as_dict(span) for span in spans)
            yield "".join(json.dumps(line) + "\n" for line in lines)
