"""Workers on a Ray cluster.

Ray's driver runs in a child process, because it takes over signals, prints as it likes, tries a dead address for
minutes, and ends its process when the cluster is lost.
"""

import pickle
import threading

from reviewlab.core.errors import ReviewlabError
from reviewlab.runtime.extras import require_extra
from reviewlab.runtime.workers.child import Child, end_all
from reviewlab.runtime.workers.tasks import unpack_outcome

CONNECT_SECONDS = 30.0

_RAY_SWITCHES = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",  # under `uv run`, Ray would upload the current folder
}
_CHECK_THE_CLUSTER = "Check the address with `ray status`, and run this on one of the cluster's machines."


class Cluster:
    """A pool on a Ray cluster. With no `size`, as many tasks run at once as the cluster has CPUs."""

    def __init__(self, function: bytes, size: int | None, address: str) -> None:
        # Given one of these, Ray would start a cluster itself, and a starting cluster asks cloud metadata addresses.
        if address.strip() in ("", "local"):
            remedy = "Give HOST:PORT, or leave it out to use local cores."
            raise ReviewlabError(f"'{address}' is not the address of a Ray cluster", remedy)
        require_extra("ray", "--ray")
        self._address = address
        self._driver = Child("reviewlab.runtime.workers.ray_driver", _RAY_SWITCHES)
        try:
            self.size = self._connect(function, size)
        except BaseException:
            self.close()
            raise

    def submit(self, task_id: int, item: bytes) -> None:
        self._driver.send(pickle.dumps((task_id, item)))

    def next_answer(self) -> tuple[int, bytes | None]:
        if (message := self._driver.receive()) is None:
            raise ReviewlabError(f"the Ray cluster at {self._address} was lost", "Run again once it is back.")
        task_id, answer = pickle.loads(message)
        return task_id, answer

    def close(self) -> None:
        end_all([self._driver])
        self._driver.close_pipes()

    def _connect(self, function: bytes, size: int | None) -> int:
        deadline = threading.Timer(CONNECT_SECONDS, self._driver.end)
        deadline.start()
        try:
            self._driver.send(pickle.dumps((self._address, function, size)))
            answer = self._driver.receive()
        finally:
            deadline.cancel()
        if answer is None:
            cause = f"no Ray cluster answered at {self._address} within {CONNECT_SECONDS:g} s"
            raise ReviewlabError(cause, _CHECK_THE_CLUSTER)
        try:
            return int(unpack_outcome(answer))
        except Exception as error:
            cause = f"the Ray cluster at {self._address} cannot be used: {error}"
            raise ReviewlabError(cause, _CHECK_THE_CLUSTER) from error
