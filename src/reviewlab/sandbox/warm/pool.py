"""A pool of fork-servers, each under the strongest isolation that works on this machine."""

import atexit
import os
import shutil
import site
import sys
import sysconfig
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from weakref import WeakSet

from reviewlab.core.errors import ReviewlabError
from reviewlab.sandbox.bubblewrap import Bubblewrap
from reviewlab.sandbox.warm.calls import CallOutcome, CallRequest, CallResult
from reviewlab.sandbox.warm.server import ForkServer, ServerLost

_REMEDY = (
    "Use Linux with bubblewrap (`apt install bubblewrap`), or with Landlock (5.13 or later), which also works inside "
    "a container. If you trust the code, pass --no-sandbox (in Python, no_sandbox=True)."
)
# More than there are cores, so that a few runs that sleep do not hold up the rest.
_PER_CORE, _MIN_SERVERS, _MAX_SERVERS = 2, 4, 32


@dataclass(frozen=True)
class Isolation:
    """The isolation layers in force, outermost first, and why any other is missing."""

    layers: tuple[str, ...]
    missing: tuple[str, ...] = ()

    def describe(self) -> str:
        if not self.layers:
            return "no sandbox (the code can reach your files, the network and the answers)"
        return "; ".join([" + ".join(self.layers), *self.missing])


class ForkServers:
    """A thread-safe pool of fork-servers. It starts them on demand, replaces dead ones, and ends them at exit."""

    def __init__(self, size: int | None = None, *, no_sandbox: bool = False) -> None:
        self._size = size or min(max(_PER_CORE * (os.cpu_count() or 1), _MIN_SERVERS), _MAX_SERVERS)
        self._no_sandbox = no_sandbox
        self._isolation: Isolation | None = None
        self._reset()
        _get_pools().add(self)

    def isolation(self) -> Isolation:
        """Starts a server to find out. Where nothing isolates, the error names the remedy."""
        if self._isolation is None:
            with self._borrow():
                pass
        assert self._isolation
        return self._isolation

    def run(self, request: CallRequest) -> list[CallResult]:
        """A result for each call, up to one that ends the run. Each run has a new process."""
        if not request.calls:
            return []
        # Every idle server may have died. Only then is the code itself to blame.
        for _ in range(len(self._servers) + 1):
            with suppress(ServerLost), self._borrow() as server:
                return server.run(request)
        return [CallResult(CallOutcome.CRASHED, error="the fork-server was lost")]

    def pids(self) -> list[int]:
        return [server.pid for server in list(self._servers)]

    def close(self) -> None:
        """Ends the idle servers. A later run starts new ones."""
        with suppress(IndexError):
            while True:
                self._discard(self._idle.pop())

    def _reset(self) -> None:
        self._slots = threading.Semaphore(self._size)
        self._servers: set[ForkServer] = set()
        self._idle: list[ForkServer] = []

    def _reset_after_fork(self) -> None:
        for server in self._servers:
            server.disown()
        self._reset()

    @contextmanager
    def _borrow(self) -> Iterator[ForkServer]:
        with self._slots:
            try:
                server = self._idle.pop()
            except IndexError:
                server, isolation = launch(no_sandbox=self._no_sandbox, like=self._isolation)
                self._isolation = self._isolation or isolation
                self._servers.add(server)
            try:
                yield server
            except BaseException:  # Ctrl-C too: it may be in the middle of a run.
                self._discard(server)
                raise
            self._idle.append(server)

    def _discard(self, server: ForkServer) -> None:
        self._servers.discard(server)
        server.close()


def launch(*, no_sandbox: bool, like: Isolation | None = None) -> tuple[ForkServer, Isolation]:
    """Starts a fork-server. It must have every layer of `like`, so that isolation never weakens unnoticed."""
    if no_sandbox:
        return _start_server([], confined=False), Isolation(())
    if sys.platform != "linux":
        raise ReviewlabError("this system has no sandbox to run an agent's code in", _REMEDY)
    try:
        server, layers, missing = _start_server(_make_bubblewrap_launcher(), confined=True), ["bubblewrap"], []
    except (ReviewlabError, OSError) as error:
        layers, missing = [], [f"no bubblewrap ({error.cause if isinstance(error, ReviewlabError) else error})"]
        server = _start_server([], confined=True)
    if server.landlock_error:
        missing.append(f"no Landlock ({server.landlock_error})")
    else:
        layers.append("Landlock")
    isolation = Isolation((*layers, "seccomp"), tuple(missing))
    if not layers or (like and not set(like.layers) <= set(isolation.layers)):
        server.close()
        raise ReviewlabError(f"there is no sandbox to run an agent's code in: {', '.join(missing)}", _REMEDY)
    return server, isolation


_shared: dict[bool, ForkServers] = {}


def shared_servers(*, no_sandbox: bool = False) -> ForkServers:
    """This process's own pool."""
    return _shared.get(no_sandbox) or _shared.setdefault(no_sandbox, ForkServers(no_sandbox=no_sandbox))


def _start_server(launcher: list[str], *, confined: bool) -> ForkServer:
    # A fixed hash seed gives sets the same order in every server. Symbols bound at the start are bound only once.
    env = {"LD_BIND_NOW": "1", "PYTHONHASHSEED": "0", "PYTHONUTF8": "1", "TZ": "UTC0"}
    env |= {name: os.environ[name] for name in ("LD_LIBRARY_PATH",) if name in os.environ}
    try:
        return ForkServer([*launcher, str(_find_interpreter()), "-S", "-P", "-B"], env, confined=confined)
    except ServerLost as error:
        raise ReviewlabError(f"the fork-server did not start: {error}", _REMEDY if confined else "") from error


def _find_interpreter() -> Path:
    """The base interpreter, outside any virtual environment."""
    return Path(getattr(sys, "_base_executable", sys.executable)).resolve()


def _make_bubblewrap_launcher() -> list[str]:
    if not (program := shutil.which("bwrap")):
        raise ReviewlabError("it is not installed")
    shown = [_find_interpreter(), Path(sys.base_prefix, "lib"), Path(sysconfig.get_path("stdlib"))]
    installed = site.getsitepackages([sys.prefix, sys.base_prefix])
    return Bubblewrap(Path(program)).read_only_launcher(shown, [*map(Path, installed), Path(__file__).parents[2]])


@cache
def _get_pools() -> WeakSet[ForkServers]:
    """Every pool, to be closed at exit and not to be shared with a fork of this process."""
    pools: WeakSet[ForkServers] = WeakSet()

    def close() -> None:
        for pool in pools:
            pool.close()

    def leave() -> None:
        for pool in pools:
            pool._reset_after_fork()

    atexit.register(close)
    os.register_at_fork(after_in_child=leave)
    return pools
