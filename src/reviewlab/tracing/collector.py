"""An OTLP collector, as the standard `OTEL_EXPORTER_OTLP_*` variables describe it."""

import gzip
import json
import os
import ssl
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import urlsplit

import httpx2

from reviewlab.core.errors import ReviewlabError
from reviewlab.storage.extras import require_extra
from reviewlab.tracing import otlp
from reviewlab.tracing.spans import Span

if TYPE_CHECKING:
    from opentelemetry.sdk.trace import ReadableSpan

_USUAL_ENDPOINT = "http://localhost:4318"
_PROTOBUF, _JSON = "http/protobuf", "http/json"
_BUSY = (429, 502, 503, 504)  # the answers that the standard says to try again
_FIRST_PAUSE_SECONDS = 0.5


class Rejected(NamedTuple):
    """The part of a request that a collector turned down, though it took the rest."""

    spans: int = 0
    why: str = ""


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

    def send(self, spans: Sequence[Span]) -> Rejected:
        """Not by the SDK's exporter, which takes a redirect for a delivery and says nothing of rejected spans."""
        try:
            response = self._post(spans)
        except httpx2.TimeoutException as error:
            raise self._failure(f"it did not answer in {self.timeout_seconds:g} s") from error
        except (httpx2.LocalProtocolError, UnicodeEncodeError) as error:
            raise self._failure("a header is not valid") from error  # its own message quotes the value
        except (httpx2.HTTPError, httpx2.InvalidURL, OSError, ValueError) as error:
            raise self._failure(str(error) or type(error).__name__) from error
        if not response.is_success:
            raise self._failure(f"it answered {response.status_code} {response.reason_phrase}")
        return (_rejected_in_protobuf if self.protocol == _PROTOBUF else _rejected_in_json)(response.content)

    def _post(self, spans: Sequence[Span]) -> httpx2.Response:
        body, kind = _as_protobuf(spans) if self.protocol == _PROTOBUF else _as_json(spans)
        headers = httpx2.Headers(otlp.pairs(_variable("HEADERS")))
        headers["Content-Type"] = kind
        if _variable("COMPRESSION").lower() == "gzip":
            body, headers["Content-Encoding"] = gzip.compress(body), "gzip"
        deadline, pause = time.monotonic() + self.timeout_seconds, _FIRST_PAUSE_SECONDS
        with httpx2.Client(headers=headers, timeout=self.timeout_seconds, verify=_tls()) as client:
            while (response := client.post(self.url, content=body)).status_code in _BUSY:
                if time.monotonic() + pause > deadline:
                    break
                time.sleep(pause)
                pause *= 2
        return response

    def _failure(self, cause: str) -> ReviewlabError:
        remedy = "They are kept. Check the collector and the OTEL_EXPORTER_OTLP_* variables, and push again."
        return ReviewlabError(f"{self.address} did not take the traces: {cause}", remedy)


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
    try:
        authority = _variable("CERTIFICATE")
        context = ssl.create_default_context(cafile=authority) if authority else httpx2.create_ssl_context()
        if certificate := _variable("CLIENT_CERTIFICATE"):
            context.load_cert_chain(certificate, _variable("CLIENT_KEY") or None)
    except OSError as error:
        remedy = "Give PEM files in OTEL_EXPORTER_OTLP_CERTIFICATE, _CLIENT_CERTIFICATE and _CLIENT_KEY."
        raise ReviewlabError(f"a certificate or its key cannot be loaded: {error.strerror}", remedy) from error
    return context


def _as_json(spans: Sequence[Span]) -> tuple[bytes, str]:
    return json.dumps(otlp.as_otlp_json(spans)).encode(), "application/json"


def _as_protobuf(spans: Sequence[Span]) -> tuple[bytes, str]:
    from opentelemetry.exporter.otlp.proto.common.trace_encoder import encode_spans

    return encode_spans(list(_for_sdk(spans))).SerializeToString(), "application/x-protobuf"


def _rejected_in_json(answer: bytes) -> Rejected:
    """Many collectors answer with nothing, or a word."""
    try:
        part = json.loads(answer)["partialSuccess"]
        return Rejected(int(part["rejectedSpans"]), str(part.get("errorMessage", "")))
    except (ValueError, KeyError, TypeError):
        return Rejected()


def _rejected_in_protobuf(answer: bytes) -> Rejected:
    from google.protobuf.message import DecodeError  # type: ignore[import-untyped]
    from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceResponse

    try:
        part = ExportTraceServiceResponse.FromString(answer).partial_success
    except DecodeError:
        return Rejected()
    return Rejected(part.rejected_spans, part.error_message)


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
