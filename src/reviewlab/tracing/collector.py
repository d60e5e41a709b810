"""An OTLP collector, as the standard `OTEL_EXPORTER_OTLP_*` variables describe it."""

import gzip
import json
import logging
import os
import ssl
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from logging.handlers import BufferingHandler
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from reviewlab.core.errors import ReviewlabError
from reviewlab.storage.extras import require_extra
from reviewlab.tracing import otlp
from reviewlab.tracing.spans import Span

if TYPE_CHECKING:
    from opentelemetry.sdk.trace import ReadableSpan

_USUAL_ENDPOINT = "http://localhost:4318"
_PROTOBUF, _JSON = "http/protobuf", "http/json"


class _NotDelivered(Exception):
    pass


@dataclass(frozen=True)
class Collector:
    url: str
    protocol: str
    timeout_seconds: float

    @classmethod
    def chosen(cls, endpoint: str | None = None) -> "Collector":
        """`endpoint` takes the place of the variables. Like the general one, it is the address before `/v1/traces`."""
        protocol = _variable("PROTOCOL") or _PROTOBUF
        if protocol not in (_PROTOBUF, _JSON):
            remedy = f"Set OTEL_EXPORTER_OTLP_TRACES_PROTOCOL={_PROTOBUF}, and use the collector's HTTP port."
            raise ReviewlabError(f"traces cannot be sent by the protocol '{protocol}'", remedy)
        if protocol == _PROTOBUF:
            require_extra("otel", "trace push")
        return cls(_url(endpoint), protocol, _timeout_seconds())

    @property
    def address(self) -> str:
        """Without the password and query that a URL may hold."""
        parts = urlsplit(self.url)
        return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"

    def send(self, spans: Sequence[Span]) -> None:
        try:
            (self._send_protobuf if self.protocol == _PROTOBUF else self._send_json)(spans)
        except (_NotDelivered, OSError, ValueError) as error:
            raise ReviewlabError(
                f"{self.address} did not take the traces (time allowed: {self.timeout_seconds:g} s): {error}",
                "They are kept. Check the collector and the OTEL_EXPORTER_OTLP_* variables, and push again.",
            ) from error

    def _send_protobuf(self, spans: Sequence[Span]) -> None:
        from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
        from opentelemetry.sdk.trace.export import SpanExportResult

        with _sdk_log() as records:
            exporter = OTLPSpanExporter(self.url, timeout=self.timeout_seconds)
            try:
                result = exporter.export(list(_for_sdk(spans)))
            finally:
                exporter.shutdown()  # type: ignore[no-untyped-call]
            if result is not SpanExportResult.SUCCESS:
                raise _NotDelivered(self._cause(records))

    def _cause(self, records: Sequence[logging.LogRecord]) -> str:
        """The exporter gives its reason only to its log. Other loggers quote malformed headers, keys and all."""
        said = (each.getMessage() for each in records if each.name.startswith("opentelemetry.exporter"))
        cause, query = next(said, "no reason was given"), urlsplit(self.url).query
        return "the connection was refused" if "Connection refused" in cause else cause.replace(f"?{query}", "")

    def _send_json(self, spans: Sequence[Span]) -> None:
        """The stable SDK has no exporter for this protocol."""
        import httpx2

        body = json.dumps(otlp.as_otlp_json(spans)).encode()
        headers = otlp.pairs(_variable("HEADERS")) | {"Content-Type": "application/json"}
        if _variable("COMPRESSION").lower() == "gzip":
            body, headers["Content-Encoding"] = gzip.compress(body), "gzip"
        try:
            response = httpx2.post(self.url, content=body, headers=headers, timeout=self.timeout_seconds, verify=_tls())
        except httpx2.LocalProtocolError as error:
            raise _NotDelivered("a header is not valid") from error  # its own message quotes the value
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            raise _NotDelivered(str(error) or type(error).__name__) from error
        if not response.is_success:
            raise _NotDelivered(f"it answered {response.status_code} {response.reason_phrase}")


def _variable(name: str) -> str:
    own, general = (os.environ.get(f"OTEL_EXPORTER_OTLP_{scope}{name}", "").strip() for scope in ("TRACES_", ""))
    return own or general


def _url(endpoint: str | None) -> str:
    if endpoint is not None or not (url := os.environ.get("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", "").strip()):
        base = endpoint if endpoint is not None else _variable("ENDPOINT") or _USUAL_ENDPOINT
        url = base.rstrip("/").removesuffix("/v1/traces") + "/v1/traces"
    try:
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return url
    except ValueError:
        pass
    raise ReviewlabError("the collector's endpoint is not an HTTP address", "Write it as https://HOST:PORT.")


def _timeout_seconds() -> float:
    """The standard says milliseconds. Left to itself, Python's SDK would read seconds."""
    given = _variable("TIMEOUT") or "10000"
    if not given.isdecimal() or not 0 < int(given) < 2**31:
        raise ReviewlabError(f"OTEL_EXPORTER_OTLP_TIMEOUT cannot be '{given}'", "Give milliseconds, such as 10000.")
    return int(given) / 1000


def _tls() -> ssl.SSLContext:
    context = ssl.create_default_context(cafile=_variable("CERTIFICATE") or None)
    if certificate := _variable("CLIENT_CERTIFICATE"):
        context.load_cert_chain(certificate, _variable("CLIENT_KEY") or None)
    return context


@contextmanager
def _sdk_log() -> Iterator[list[logging.LogRecord]]:
    logger, handler = logging.getLogger("opentelemetry"), BufferingHandler(1000)
    logger.addHandler(handler)
    try:
        yield handler.buffer
    finally:
        logger.removeHandler(handler)


def _for_sdk(spans: Sequence[Span]) -> Iterator["ReadableSpan"]:
    from opentelemetry.sdk.resources import Resource
    from opentelemetry.sdk.trace import ReadableSpan
    from opentelemetry.sdk.util.instrumentation import InstrumentationScope
    from opentelemetry.trace import SpanContext, SpanKind, Status, StatusCode, TraceFlags

    def context(trace_id: str, span_id: str) -> SpanContext:
        return SpanContext(int(trace_id, 16), int(span_id, 16), False, TraceFlags(TraceFlags.SAMPLED))

    resource, scope = Resource(otlp.resource()), InstrumentationScope(otlp.SCOPE)
    for span in spans:
        yield ReadableSpan(
            span.name,
            context(span.trace_id, span.span_id),
            context(span.trace_id, span.parent_id) if span.parent_id else None,
            resource,
            otlp.attributes_of(span),
            kind=SpanKind.CLIENT if otlp.is_client(span) else SpanKind.INTERNAL,
            status=Status(StatusCode.ERROR, span.error) if span.error else Status(StatusCode.OK),
            start_time=span.start_ns,
            end_time=otlp.end_ns(span),
            instrumentation_scope=scope,
        )
