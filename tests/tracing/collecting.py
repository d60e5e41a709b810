"""A collector on loopback, and traces read with the official OTLP definitions."""

import base64
import gzip
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

from google.protobuf import json_format
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest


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
        self.send_response(self.server.status)
        self.send_header("Content-Length", "0")
        self.end_headers()


@contextmanager
def collecting():
    """Yields a server with a `url`, what it has `received`, and the `status` with which it answers."""
    with HTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.url, server.received, server.status = f"http://127.0.0.1:{server.server_port}", [], 200
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
