"""The real server, on a thread or as a process."""

import os
import re
import socket
import subprocess
import threading
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace

import httpx2
import pytest

from reviewlab.server.app import make_server
from reviewlab.server.options import ServerOptions

TOKEN = "correct-horse-battery"


@dataclass(frozen=True)
class Running:
    url: str
    stack: ExitStack

    def client(self, **headers):
        """It keeps cookies, as a browser does."""
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        client = httpx2.Client(base_url=self.url, headers=headers, timeout=120, trust_env=False, verify=False)
        return self.stack.enter_context(client)

    def plain(self, method, path, **given):
        """One request that remembers nothing, as curl's does."""
        return self.client().request(method, path, **given)

    def socket_url(self, path):
        return self.url.replace("http", "ws") + path


@contextmanager
def running(port=0, /, **options):
    """It listens on loopback, whatever host the options name. Give a `port` only to restart a server."""
    server = make_server(replace(ServerOptions(), **options))
    with socket.create_server(("127.0.0.1", port), backlog=512) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            with ExitStack() as stack:
                yield Running(url, stack)
        finally:
            server.should_exit = True
            thread.join()


@contextmanager
def started(command, cwd, **variables):
    """A process that says where it listens. It must end cleanly when told to, having logged no traceback."""
    with subprocess.Popen(command, cwd=cwd, env=os.environ | variables, stderr=subprocess.PIPE, text=True) as process:
        try:
            said = process.stderr.readline()
            url = re.search(r"http://[\d.:]+", said)
            assert url, said + process.stderr.read()
            with ExitStack() as stack:
                yield Running(url[0], stack)
        finally:
            process.terminate()
        logged = process.stderr.read()
    assert (process.returncode, "Traceback" in logged) == (0, False), logged


@pytest.fixture
def serve():
    """Starts a server with the given options, until the test ends."""
    with ExitStack() as stack:
        yield lambda **options: stack.enter_context(running(**options))


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """One with the default options, for all the tests of a module."""
    with ExitStack() as stack:
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("REVIEWLAB_HOME", str(tmp_path_factory.mktemp("served")))
            started = stack.enter_context(running())
        yield started
