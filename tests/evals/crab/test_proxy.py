"""What a build script can reach while dependencies download."""

import socket
import threading
import uuid
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from reviewlab.builds import BUILD_SYSTEMS
from reviewlab.evals.crab.builds.workspace import DependencyStore, Workspace
from reviewlab.sandbox.scratch import scratch_folder
from tests.support.sandboxes import sandbox_or_skip

GET = "import urllib.request as r; print(r.urlopen('http://127.0.0.1:{}/simple?q=1').read().decode())"
TUNNEL = """
import http.client, os
connection = http.client.HTTPConnection(os.environ["https_proxy"].removeprefix("http://"))
connection.set_tunnel("{}", {})
connection.request("GET", "/inside")
print(connection.getresponse().read().decode())
"""


class Echo(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.paths.append(self.path)
        self.send_response(200)
        self.end_headers()
        self.wfile.write(f"got {self.path}".encode())

    def do_CONNECT(self):
        self.server.paths.append(self.path)
        self.send_response(200)
        self.end_headers()
        self.close_connection = False


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Echo) as server:
        server.paths = []
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def download(code, env=None, **options):
    sandbox = sandbox_or_skip()
    sandbox = replace(sandbox, options=replace(sandbox.options, **options))
    with scratch_folder() as scratch:
        workspace = Workspace(sandbox, scratch, BUILD_SYSTEMS["pytest"], [], DependencyStore("a/b", "pytest"), True)
        return workspace.run(["python3", "-c", code], network=True, env=env).output


def test_the_hosts_sockets_are_out_of_reach(server):
    with socket.socket(socket.AF_UNIX) as abstract:
        abstract.bind(name := f"\0{uuid.uuid4()}")
        abstract.listen()
        connect = f"socket.socket().connect_ex({server.server_address}), socket.socket(1).connect_ex({name!r})"
        code = f"import socket; print([error == 0 for error in ({connect})])"
        assert "[False, False]" in download(code)
        assert "[True, True]" in download(code, network=True)
    assert "403" in download(GET.format(server.server_port))
    assert server.paths == []


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "2130706433", "[::ffff:127.0.0.1]"])
def test_https_to_this_machine_is_refused(server, monkeypatch, host):
    monkeypatch.setattr("reviewlab.evals.crab.builds.proxy._HTTPS_PORT", server.server_port)
    assert "403" in download(TUNNEL.format(host, server.server_port))
    assert server.paths == []


def test_a_configured_mirror_is_reached(server, monkeypatch):
    monkeypatch.setenv("PIP_INDEX_URL", f"http://127.0.0.1:{server.server_port}/simple")
    assert "got /simple?q=1" in download(GET.format(server.server_port))
    assert "got /inside" in download(TUNNEL.format("127.0.0.1", server.server_port))


def test_the_users_own_proxy_is_chained_to(server, monkeypatch):
    monkeypatch.setattr(socket, "getaddrinfo", resolve_only_loopback)
    env = {"https_proxy": f"http://127.0.0.1:{server.server_port}"}
    assert "got /inside" in download(TUNNEL.format("index.invalid", 443), env)
    assert server.paths == ["index.invalid:443", "/inside"]


def resolve_only_loopback(host, port, *args, **kwargs):
    if host != "127.0.0.1":
        raise socket.gaierror
    return [(socket.AF_INET, socket.SOCK_STREAM, 0, "", (host, port))]
