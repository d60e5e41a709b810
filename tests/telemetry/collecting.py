"""A collector on loopback, and traces read with the official OTLP definitions."""

import base64
import gzip
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

from google.protobuf import json_format
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import (
    ExportTraceServiceRequest,
    ExportTraceServiceResponse,
)


def parse_otlp_json(data):
    """Protobuf's own JSON has ids in base64, and would misread OTLP's hexadecimal ones without a word."""

    def recoded(record):
        ids = {key: bytes.fromhex(record[key]) for key in ("traceId", "spanId", "parentSpanId") if key in record}
        return record | {key: base64.b64encode(value).decode() for key, value in ids.items()}

    return json_format.ParseDict(json.loads(data, object_hook=recoded), ExportTraceServiceRequest())


def spans_of(request):
    return [span for resource in request.resource_spans for scope in resource.scope_spans for span in scope.spans]


def exported(repo, *flags):
    run = repo.run("trace", "export", *flags)
    assert run.returncode == 0, run.stderr
    return [json.loads(line) for line in run.stdout.splitlines()]


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        body = gzip.decompress(body) if self.headers["Content-Encoding"] == "gzip" else body
        is_json = self.headers["Content-Type"] == "application/json"
        request = parse_otlp_json(body) if is_json else ExportTraceServiceRequest.FromString(body)
        self.server.received.append((self.path, self.headers, request))
        answer = self.server.answer
        body = json_format.MessageToJson(answer).encode() if is_json else answer.SerializeToString()
        self.send_response(self.server.statuses.pop(0) if self.server.statuses else 200)
        self.send_header("Retry-After", self.server.retry_after)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


@contextmanager
def collecting():
    """Yields a server with a `url`, what it has `received`, its next `statuses` before 200, and its `answer`."""
    with HTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.url, server.received, server.statuses = f"http://127.0.0.1:{server.server_port}", [], []
        server.answer, server.retry_after = ExportTraceServiceResponse(), "0"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
