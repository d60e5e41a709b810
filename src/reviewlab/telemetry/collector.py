"""An OTLP collector, as the standard `OTEL_EXPORTER_OTLP_*` variables describe it. It needs the `otel` extra."""

import gzip
import json
import logging
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

import requests
from google.protobuf import json_format, message  # type: ignore[import-untyped]
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.proto.collector.trace.v1 import trace_service_pb2 as service
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import ReadableSpan
from opentelemetry.sdk.util.instrumentation import InstrumentationScope
from opentelemetry.trace import SpanContext, SpanKind, Status, StatusCode, TraceFlags

from reviewlab.core.errors import ReviewlabError
from reviewlab.telemetry import otlp
from reviewlab.telemetry.spans import Span

_DEFAULT_ENDPOINT = "http://localhost:4318"
_PROTOBUF, _JSON = "http/protobuf", "http/json"
# In our own words, since the library's quote the address and the headers, which may hold a key.
_CAUSES = (
    (requests.Timeout, "it did not answer in time"),
    (requests.exceptions.SSLError, "a certificate is not trusted or not valid"),
    (requests.ConnectionError, "no connection could be made"),
    (requests.exceptions.InvalidHeader | UnicodeError, "a header is not valid"),
    (requests.RequestException, "the request failed"),
    (OSError, "a certificate or its key cannot be loaded"),
)


@dataclass(frozen=True)
class Collector:
    """An OTLP/HTTP endpoint that takes spans."""

    url: str
    protocol: str
    timeout_seconds: float

    @classmethod
    def chosen(cls, endpoint: str | None = None) -> "Collector":
        """The collector that the variables describe. `endpoint`, the address before `/v1/traces`, overrides them."""
        protocol = _read_variable("PROTOCOL") or _PROTOBUF
        if protocol not in (_PROTOBUF, _JSON):
            remedy = f"Set OTEL_EXPORTER_OTLP_TRACES_PROTOCOL={_PROTOBUF}, and use the collector's HTTP port."
            raise ReviewlabError(f"traces cannot be sent by the protocol '{protocol}'", remedy)
        url = _resolve_url(endpoint)
        given = _read_variable("TIMEOUT") or "10000"  # in milliseconds, which Python's SDK would take for seconds
        if not given.isdecimal() or not 0 < int(given) < 2**31:
            raise ReviewlabError(f"OTEL_EXPORTER_OTLP_TIMEOUT cannot be '{given}'", "Give milliseconds, such as 10000.")
        return cls(url, protocol, int(given) / 1000)

    @property
    def address(self) -> str:
        """The URL for messages, without any password or query."""
        parts = urlsplit(self.url)
        return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"

    def send(self, spans: Sequence[Span]) -> service.ExportTracePartialSuccess:
        """Sends spans, and returns how many the collector rejected and why."""
        logging.getLogger("opentelemetry").setLevel(logging.CRITICAL)  # its log may quote a key too
        with _Session(json.dumps(otlp.as_otlp_json(spans)).encode() if self.protocol == _JSON else None) as session:
            exporter = OTLPSpanExporter(self.url, timeout=self.timeout_seconds, session=session)
            exporter.export(list(_convert_spans(spans)))
        remedy = "They are kept. Check the collector and the OTEL_EXPORTER_OTLP_* variables, and push again."
        failure = f"{self.address} did not take the traces"
        if not isinstance(outcome := session.outcome, requests.Response):
            cause = next((text for kind, text in _CAUSES if isinstance(outcome, kind)), "nothing was sent")
            raise ReviewlabError(f"{failure}: {cause}", remedy)
        if outcome.status_code >= 300:
            raise ReviewlabError(f"{failure}: it answered {outcome.status_code} {outcome.reason}", remedy)
        answer = service.ExportTraceServiceResponse()
        with suppress(message.DecodeError, json_format.ParseError, ValueError):  # many answer with nothing, or a word
            if self.protocol == _JSON:
                json_format.Parse(outcome.content, answer, ignore_unknown_fields=True)
            else:
                answer.ParseFromString(outcome.content)
        return answer.partial_success


class _Session(requests.Session):
    """Adds what the SDK's exporter lacks: JSON, and the answer, without which a redirect passes for a delivery."""

    def __init__(self, json_body: bytes | None) -> None:
        super().__init__()
        self._json_body = json_body
        self.outcome: requests.Response | Exception | None = None

    def request(self, *arguments: Any, **options: Any) -> requests.Response:
        if isinstance(self.verify, str):
            options["verify"] = self.verify  # or REQUESTS_CA_BUNDLE would win over the collector's own certificate
        if self._json_body:
            headers = requests.structures.CaseInsensitiveDict(options["headers"])
            headers["Content-Type"], options["data"], options["headers"] = "application/json", self._json_body, headers
            if "Content-Encoding" in headers:
                headers["Content-Encoding"], options["data"] = "gzip", gzip.compress(self._json_body)
        try:
            self.outcome = super().request(*arguments, **options)
        except Exception as error:
            self.outcome = error
            raise
        return self.outcome


def _read_variable(name: str) -> str:
    own, general = (os.environ.get(f"OTEL_EXPORTER_OTLP_{scope}{name}", "").strip() for scope in ("TRACES_", ""))
    return own or general


def _resolve_url(endpoint: str | None) -> str:
    if endpoint is not None or not (url := os.environ.get("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", "").strip()):
        base = endpoint if endpoint is not None else _read_variable("ENDPOINT") or _DEFAULT_ENDPOINT
        url = base.rstrip("/").removesuffix("/v1/traces") + "/v1/traces"
    with suppress(ValueError):
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return url
    raise ReviewlabError("the collector's endpoint is not an HTTP address", "Write it as https://HOST:PORT.")


def _convert_spans(spans: Sequence[Span]) -> Iterator[ReadableSpan]:
    def make_context(trace_id: str, span_id: str) -> SpanContext:
        return SpanContext(int(trace_id, 16), int(span_id, 16), False, TraceFlags(TraceFlags.SAMPLED))

    resource, scope = Resource(otlp.describe_resource()), InstrumentationScope(otlp.SCOPE)
    for span in spans:
        yield ReadableSpan(
            span.name,
            make_context(span.trace_id, span.span_id),
            make_context(span.trace_id, span.parent_id) if span.parent_id else None,
            resource,
            otlp.collect_attributes(span),
            kind=SpanKind.CLIENT if otlp.is_client(span) else SpanKind.INTERNAL,
            status=Status(StatusCode.ERROR, span.error) if span.error else Status(StatusCode.OK),
            start_time=span.start_ns,
            end_time=otlp.end_ns(span),
            instrumentation_scope=scope,
        )
