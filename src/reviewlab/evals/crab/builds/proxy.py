"""The only way out of the sandbox while dependencies download: an HTTP proxy that keeps builds off this machine.

A project's build scripts run in that step. With the host's own network they could reach its loopback services, its
abstract Unix sockets and a cloud's metadata service. The proxy allows HTTPS to other machines, and the user's mirrors.
"""

import errno
import socket
import sys
import sysconfig
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import BoundedSemaphore, Thread
from urllib.parse import urlsplit

from reviewlab.builds.system import Launch

_PORT = 3128  # in the sandbox's own network namespace
_HTTPS_PORT = 443
_MAX_CONNECTIONS = 128
_MAX_HEADER_LINES = 100
_BUFFER_BYTES = 1 << 16
_IDLE_SECONDS = 300
# This runs in the sandbox before the build, and hands its listening socket out to the proxy.
_LAUNCHER = f"""
import os, socket, sys
with socket.create_server(("127.0.0.1", {_PORT})) as listener, socket.socket(socket.AF_UNIX) as channel:
    channel.connect(sys.argv[1])
    socket.send_fds(channel, [b"."], [listener.fileno()])
os.execv("/bin/sh", ["sh", "-c", 'exec "$@"', "sh", *sys.argv[2:]])
"""
_VARIABLES = {
    **dict.fromkeys(("http_proxy", "https_proxy"), f"http://127.0.0.1:{_PORT}"),
    "JAVA_TOOL_OPTIONS": (
        f"-Dhttp.proxyHost=127.0.0.1 -Dhttp.proxyPort={_PORT} -Dhttps.proxyHost=127.0.0.1 -Dhttps.proxyPort={_PORT} "
        "-Dhttp.nonProxyHosts= -Dmaven.resolver.transport=wagon"  # Maven 3.9's default transport ignores the others
    ),
}


@contextmanager
def open_proxy(launch: Launch, mirrors: Collection[str]) -> Iterator[Launch]:
    """Serves one command that has no network, and yields how to launch it. Its own `https_proxy` is chained to."""
    proxy = _DownloadProxy(mirrors, launch.env.get("https_proxy"))
    with TemporaryDirectory(prefix="reviewlab-") as folder, socket.socket(socket.AF_UNIX) as channel:
        channel.bind(path := f"{folder}/proxy")
        channel.listen()
        Path(path).chmod(0o666)  # under root, the sandbox has another user
        Thread(target=proxy.serve, args=(channel,), daemon=True).start()
        python = Path(sys.executable).resolve()
        shown = [Path(path), python, Path(sys.base_prefix, "lib"), Path(sysconfig.get_path("stdlib"))]
        argv = [str(python), "-I", "-S", "-c", _LAUNCHER, path, *launch.argv]
        try:
            yield Launch(argv, {**launch.env, **_VARIABLES}, [*launch.read_only, *shown], launch.tools)
        finally:
            for opened in (channel, *proxy.listeners):
                with suppress(OSError):
                    opened.shutdown(socket.SHUT_RDWR)


class _DownloadProxy:
    def __init__(self, mirrors: Collection[str], upstream: str | None) -> None:
        self._mirrors = set[tuple[str, int]]()
        for url in mirrors:
            with suppress(ValueError):  # the build tool reports a bad address
                self._mirrors.add(_parse_endpoint(url))
        self._upstream = upstream
        self._slots = BoundedSemaphore(_MAX_CONNECTIONS)
        self.listeners: list[socket.socket] = []

    def serve(self, channel: socket.socket) -> None:
        """Takes the launcher's listening socket, and accepts on it until it is shut down."""
        with suppress(OSError, IndexError):
            with channel.accept()[0] as launcher:
                self.listeners.append(listener := socket.socket(fileno=socket.recv_fds(launcher, 1, 1)[1][0]))
            with listener:
                while self._slots.acquire(timeout=_IDLE_SECONDS):
                    Thread(target=self._handle, args=(listener.accept()[0],), daemon=True).start()

    def _handle(self, client: socket.socket) -> None:
        with ExitStack() as stack, suppress(OSError, ValueError):
            stack.callback(self._slots.release)
            stack.enter_context(client).settimeout(_IDLE_SECONDS)
            reader = stack.enter_context(client.makefile("rb"))
            lines = iter(lambda: reader.readline(_BUFFER_BYTES).strip().decode("latin-1"), "")
            request, *headers = (line for _, line in zip(range(_MAX_HEADER_LINES), lines, strict=False))
            method, target, version = request.split()
            is_tunnel = method == "CONNECT"
            upstream = self._upstream if is_tunnel else None
            try:
                server = stack.enter_context(self._connect(*_parse_endpoint(target), upstream))
            except OSError as error:
                status = "403 Refused by the sandbox" if isinstance(error, PermissionError) else "502 Bad Gateway"
                client.sendall(f"HTTP/1.1 {status}\r\nContent-Length: 0\r\nConnection: close\r\n\r\n".encode())
                return
            if upstream:
                server.sendall(f"CONNECT {target} {version}\r\nHost: {target}\r\n\r\n".encode("latin-1"))
            elif is_tunnel:
                client.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
            else:
                path = urlsplit(target)._replace(scheme="", netloc="").geturl() or "/"
                kept = [line for line in headers if not line.lower().startswith(("connection:", "proxy-"))]
                head = [f"{method} {path} {version}", *kept, "Connection: close", "", ""]
                server.sendall("\r\n".join(head).encode("latin-1"))
            Thread(target=_relay, args=(reader.read1, server), daemon=True).start()
            _relay(server.recv, client)
            client.shutdown(socket.SHUT_RDWR)

    def _connect(self, host: str, port: int, upstream: str | None) -> socket.socket:
        """Connects to an address that was checked, so that a second DNS answer cannot lead elsewhere."""
        is_mirror, addresses = (host, port) in self._mirrors, []
        if not is_mirror and port != _HTTPS_PORT:
            raise PermissionError
        with suppress(socket.gaierror):  # behind a proxy, only that may know the name
            addresses = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
        if not is_mirror and any(_is_this_machine(family, str(address[0])) for family, *_, address in addresses):
            raise PermissionError
        for endpoint in [_parse_endpoint(upstream)] if upstream else [(str(found[4][0]), port) for found in addresses]:
            with suppress(OSError):
                return socket.create_connection(endpoint, _IDLE_SECONDS)
        raise ConnectionError


def _parse_endpoint(url: str) -> tuple[str, int]:
    parts = urlsplit(url if "//" in url else f"//{url}")
    return parts.hostname or "", parts.port or (_HTTPS_PORT if parts.scheme == "https" else 80)


def _is_this_machine(family: socket.AddressFamily, address: str) -> bool:
    """Only this machine's own addresses can be bound."""
    try:
        with socket.socket(family) as probe:
            probe.bind((address, 0))
    except OSError as error:
        return error.errno not in (errno.EADDRNOTAVAIL, errno.EAFNOSUPPORT)
    return True


def _relay(read: Callable[[int], bytes], target: socket.socket) -> None:
    with suppress(OSError, ValueError):
        target.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        while data := read(_BUFFER_BYTES):
            target.sendall(data)
        target.shutdown(socket.SHUT_WR)
