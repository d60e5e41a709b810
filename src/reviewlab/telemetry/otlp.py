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
    scope = {"scope": {"name": SCOPE}, "spans": [_span(each) for each in spans]}
    return {"resourceSpans": [{"resource": {"attributes": _attributes(resource())}, "scopeSpans": [scope]}]}


def resource() -> dict[str, str]:
    described = {"service.name": SCOPE} | pairs(os.environ.get("OTEL_RESOURCE_ATTRIBUTES", ""))
    return described | {"service.name": os.environ.get("OTEL_SERVICE_NAME") or described["service.name"]}


def pairs(text: str) -> dict[str, str]:
    """The standard variables' `key=value,key=value`, percent-encoded."""
    parts = (each.partition("=") for each in text.split(","))
    return {unquote(key).strip(): unquote(value).strip() for key, sign, value in parts if sign and key.strip()}


def is_client(span: Span) -> bool:
    return span.attributes.get("gen_ai.operation.name") == "chat"


def end_ns(span: Span) -> int:
    return span.start_ns + (span.duration_ns or 0)


def attributes_of(span: Span) -> dict[str, Attribute]:
    """Protobuf takes only valid Unicode, which a name from a file system need not be."""
    known = span.attributes | ({"error.type": span.error} if span.error else {})
    return {name: x.encode(errors="replace").decode() if isinstance(x, str) else x for name, x in known.items()}


def _span(span: Span) -> dict[str, Any]:
    return {
        "traceId": span.trace_id,
        "spanId": span.span_id,
        **({"parentSpanId": span.parent_id} if span.parent_id else {}),
        "name": span.name,
        "kind": _CLIENT if is_client(span) else _INTERNAL,
        "startTimeUnixNano": str(span.start_ns),
        "endTimeUnixNano": str(end_ns(span)),
        "attributes": _attributes(attributes_of(span)),
        "status": {"code": _ERROR, "message": span.error} if span.error else {"code": _OK},
    }


def _attributes(attributes: Mapping[str, Attribute]) -> list[dict[str, Any]]:
    return [{"key": name, "value": _value(value)} for name, value in attributes.items()]


def _value(value: Attribute) -> dict[str, Attribute]:
    if isinstance(value, bool):
        return {"boolValue": value}
    if isinstance(value, int):
        return {"intValue": str(value)}
    return {"doubleValue" if isinstance(value, float) else "stringValue": value}
