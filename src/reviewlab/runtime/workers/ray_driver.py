"""The one process that imports Ray. It passes tasks from its parent to the cluster, and answers back."""

import os
import pickle
import threading
from collections.abc import Iterator
from concurrent.futures import Future
from functools import partial
from importlib import import_module
from pathlib import Path
from queue import SimpleQueue
from typing import Any

import reviewlab
from reviewlab.core.errors import ReviewlabError
from reviewlab.runtime.workers.child import Send, serve
from reviewlab.runtime.workers.tasks import become_worker, pack_error, pack_result, perform

_DEATHS = ("WorkerCrashedError", "NodeDiedError", "LocalRayletDiedError", "OutOfMemoryError", "ObjectLostError")

_Finished = SimpleQueue[tuple[int, Future[bytes]]]


def _drive(messages: Iterator[bytes], send: Send) -> None:
    address, function, size = pickle.loads(next(messages))
    try:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        os.dup2(1, 2)
        # Ray puts its driver's folder on every worker's import path. The standard library's is there already.
        os.chdir(Path(os.__file__).parent)
        ray = import_module("ray")
        ray.init(address=address, log_to_driver=False)
        size = size or int(ray.cluster_resources().get("CPU", 0))
        if not size:
            raise ReviewlabError("it has no CPUs; if it grows on demand, say how many workers to use")
        task = partial(ray.remote(max_retries=0)(_run_on_node).remote, reviewlab.__version__, ray.put(function))
    except Exception as error:
        send(pack_error(error))
        return
    send(pack_result(size))
    finished, slots = _Finished(), threading.Semaphore(size)
    threading.Thread(target=_report, args=(ray, finished, send), daemon=True).start()

    def finish(task_id: int, future: Future[bytes]) -> None:
        finished.put((task_id, future))
        slots.release()

    for task_id, item in map(pickle.loads, messages):
        slots.acquire()
        task(item).future().add_done_callback(partial(finish, task_id))


def _run_on_node(version: str, function: bytes, item: bytes) -> bytes:
    if reviewlab.__version__ != version:
        raise RuntimeError(f"it has reviewlab {reviewlab.__version__}")
    become_worker()
    return perform(function, item)


def _report(ray: Any, finished: _Finished, send: Send) -> None:
    deaths = tuple(getattr(ray.exceptions, name) for name in _DEATHS)
    while True:
        task_id, future = finished.get()
        try:
            answer = future.result()
        except deaths:
            answer = None
        except Exception as error:
            last_line = str(error).strip().rpartition("\n")[2]
            remedy = f"Install reviewlab {reviewlab.__version__} on every node."
            answer = pack_error(ReviewlabError(f"a node of the Ray cluster cannot run the job: {last_line}", remedy))
        send(pickle.dumps((task_id, answer)))


if __name__ == "__main__":
    serve(_drive)
