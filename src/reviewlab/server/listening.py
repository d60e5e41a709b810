"""Opening the port, and running until Ctrl-C."""

import errno
import gc
import signal
import socket
from collections.abc import Callable
from contextlib import suppress

import uvicorn

from reviewlab.core.errors import ReviewlabError
from reviewlab.server.app import create_app
from reviewlab.server.limits import MAX_MESSAGE_BYTES
from reviewlab.server.options import ServerOptions

_GRACE_SECONDS = 3
# Longer than any common client keeps a connection, so that none sends a request into one that is being closed.
_KEEP_ALIVE_SECONDS = 75
_MODES = {
    "local": "for this machine alone",
    "token": "for whoever has the token",
    "public": "as a demonstration, with no models and no stored results",
}


def serve(options: ServerOptions, tell: Callable[[str], None]) -> None:
    server = make_server(options)
    with _listening(options.host, options.port) as listener:
        host = f"[{options.host}]" if ":" in options.host else options.host
        tell(f"Serving http://{host}:{listener.getsockname()[1]} {_MODES[options.mode]}. Ctrl-C stops it.")
        gc.freeze()  # or each full collection would walk through all that was imported
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with suppress(KeyboardInterrupt):  # which is how a server ends, and no failure
            server.run([listener])


def make_server(options: ServerOptions) -> uvicorn.Server:
    config = uvicorn.Config(
        create_app(options),
        log_level="warning",
        lifespan="on",
        proxy_headers=False,
        server_header=False,
        ws_max_size=MAX_MESSAGE_BYTES,
        ws_per_message_deflate=False,  # compressing a step costs more than taking it
        timeout_keep_alive=_KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=_GRACE_SECONDS,
    )
    return uvicorn.Server(config)


def _listening(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise ReviewlabError(f"port {port} is in use", "Give another with --port.") from error
        raise ReviewlabError(f"cannot listen on {host}:{port}: {error.strerror}", "Check --host and --port.") from error
    # Connections inherit this. asyncio sets it only on sockets that it made, and without it each answer waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
