"""A few fork-servers, shared by any number of threads."""

import atexit
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from weakref import WeakSet

from reviewlab.sandbox.warm.calls import CallOutcome, CallRequest, CallResult
from reviewlab.sandbox.warm.launching import Isolation, launch
from reviewlab.sandbox.warm.server import Server, ServerLost

# More than there are cores, so that a few runs that sleep do not hold up the rest.
_PER_CORE, _FEWEST, _MOST = 2, 4, 32


class ForkServers:
    """A server starts when a run finds none idle, and one that has died is replaced. None outlives this process."""

    def __init__(self, size: int | None = None, *, no_sandbox: bool = False) -> None:
        self._size = size or min(max(_PER_CORE * (os.cpu_count() or 1), _FEWEST), _MOST)
        self._no_sandbox = no_sandbox
        self._isolation: Isolation | None = None
        self._start_afresh()
        _pools().add(self)

    def isolation(self) -> Isolation:
        """Starts a server to find out. Where nothing isolates, the error names the remedy."""
        if self._isolation is None:
            with self._borrowed():
                pass
        assert self._isolation
        return self._isolation

    def run(self, request: CallRequest) -> list[CallResult]:
        """A result for each call, up to one that ends the run. Each run has a new process."""
        if not request.calls:
            return []
        # Every idle server may have died. Only then is the code itself to blame.
        for _ in range(len(self._servers) + 1):
            with suppress(ServerLost), self._borrowed() as server:
                return server.run(request)
        return [CallResult(CallOutcome.CRASHED, error="the fork-server was lost")]

    def pids(self) -> list[int]:
        return [server.pid for server in list(self._servers)]

    def close(self) -> None:
        """Ends the idle servers. A later run starts new ones."""
        with suppress(IndexError):
            while True:
                self._discard(self._idle.pop())

    def _start_afresh(self) -> None:
        self._turns = threading.Semaphore(self._size)
        self._servers: set[Server] = set()
        self._idle: list[Server] = []

    def _leave_to_parent(self) -> None:
        for server in self._servers:
            server.disown()
        self._start_afresh()

    @contextmanager
    def _borrowed(self) -> Iterator[Server]:
        with self._turns:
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

    def _discard(self, server: Server) -> None:
        self._servers.discard(server)
        server.close()


_shared: dict[bool, ForkServers] = {}


def shared_servers(*, no_sandbox: bool = False) -> ForkServers:
    """This process's own pool."""
    return _shared.get(no_sandbox) or _shared.setdefault(no_sandbox, ForkServers(no_sandbox=no_sandbox))


@cache
def _pools() -> WeakSet[ForkServers]:
    """Every pool, to be closed at exit and not to be shared with a fork of this process."""
    pools: WeakSet[ForkServers] = WeakSet()

    def close() -> None:
        for pool in pools:
            pool.close()

    def leave() -> None:
        for pool in pools:
            pool._leave_to_parent()

    atexit.register(close)
    os.register_at_fork(after_in_child=leave)
    return pools
