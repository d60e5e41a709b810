"""Spans in OTLP's terms, and in its JSON form. Neither needs the OpenTelemetry SDK."""

import os
from collections.abc import Iterable, Mapping
from typing import Any
from urllib.parse import unquote

from reviewlab.telemetry.spans import Attribute, Span

SCOPE = "reviewlab"

_INTERNAL, _CLIENT = 1, 3
_OK, _ERROR = 1, 2


def as_otlp_json(spans: Iterable[Span]) -> dict[str, Any]:
    """An ExportTraceServiceRequest. OTLP departs from protobuf's JSON in having hexadecimal ids and numbered enums."""
    scope = {"scope": {"name": SCOPE}, "spans": [_encode_span(span) for span in spans]}
    resource = {"attributes": _encode_attributes(describe_resource())}
    return {"resourceSpans": [{"resource": resource, "scopeSpans": [scope]}]}


def describe_resource() -> dict[str, str]:
    """The resource's attributes. The standard variable holds `key=value,key=value`, percent-encoded."""
    pairs = (pair.partition("=") for pair in os.environ.get("OTEL_RESOURCE_ATTRIBUTES", "").split(","))
    given = {unquote(key).strip(): unquote(value).strip() for key, sign, value in pairs if sign and key.strip()}
    described = {"service.name": SCOPE} | given
    return described | {"service.name": os.environ.get("OTEL_SERVICE_NAME") or described["service.name"]}


def is_client(span: Span) -> bool:
    return span.attributes.get("gen_ai.operation.name") == "chat"


def end_ns(span: Span) -> int:
    return span.start_ns + (span.duration_ns or 0)


def collect_attributes(span: Span) -> dict[str, Attribute]:
    """A span's attributes and error type, in the valid Unicode that protobuf needs and a file name may lack."""
    known = span.attributes | ({"error.type": span.error} if span.error else {})
    return {
        name: value.encode(errors="replace").decode() if isinstance(value, str) else value
        for name, value in known.items()
    }


def _encode_span(span: Span) -> dict[str, Any]:
    return {
        "traceId": span.trace_id,
        "spanId": span.span_id,
        **({"parentSpanId": span.parent_id} if span.parent_id else {}),
        "name": span.name,
        "kind": _CLIENT if is_client(span) else _INTERNAL,
        "startTimeUnixNano": str(span.start_ns),
        "endTimeUnixNano": str(end_ns(span)),
        "attributes": _encode_attributes(collect_attributes(span)),
        "status": {"code": _ERROR, "message": span.error} if span.error else {"code": _OK},
    }


def _encode_attributes(attributes: Mapping[str, Attribute]) -> list[dict[str, Any]]:
    return [{"key": name, "value": _encode_value(value)} for name, value in attributes.items()]


def _encode_value(value: Attribute) -> dict[str, Attribute]:
    if isinstance(value, bool):
        return {"boolValue": value}
    if isinstance(value, int):
        return {"intValue": str(value)}
    return {"doubleValue" if isinstance(value, float) else "stringValue": value}
