"""Workers on this machine: each is a process, fed by a thread, and replaced when it dies."""

import sys
import threading
from collections.abc import Iterator
from queue import SimpleQueue

from reviewlab.runtime.workers.child import Child, Send, end_all, serve
from reviewlab.runtime.workers.tasks import become_worker, pack_error, perform


class Processes:
    """A pool of up to `size` processes that each run this module."""

    def __init__(self, function: bytes, size: int) -> None:
        self.size = size
        self._function = function
        self._waiting: SimpleQueue[tuple[int, bytes] | None] = SimpleQueue()
        self._answers: SimpleQueue[tuple[int, bytes | None]] = SimpleQueue()
        self._feeders = 0
        self._children: set[Child] = set()
        self._lock = threading.Lock()
        self._is_closed = False

    def submit(self, task_id: int, item: bytes) -> None:
        self._waiting.put((task_id, item))
        if self._feeders < self.size:
            self._feeders += 1
            # A daemon, so that a caller who drops the results halfway can still exit.
            threading.Thread(target=self._feed, daemon=True).start()

    def next_answer(self) -> tuple[int, bytes | None]:
        """Waits for any task, and gives its id and answer. The answer is None if the worker died."""
        return self._answers.get()

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            children = list(self._children)
        for _ in range(self._feeders):
            self._waiting.put(None)
        end_all(children)

    def _feed(self) -> None:
        child = None
        for task_id, item in iter(self._waiting.get, None):
            try:
                child = child or self._start()
            except OSError as error:
                self._answers.put((task_id, pack_error(error)))
            if child is None:
                return
            child.send(item)
            if (answer := child.receive()) is None:
                child.end()
                child.close_pipes()
                with self._lock:
                    self._children.discard(child)
                child = None
            self._answers.put((task_id, answer))
        if child:
            child.close_pipes()

    def _start(self) -> Child | None:
        with self._lock:
            if self._is_closed:
                return None
            child = Child(__name__)
            self._children.add(child)
        child.send(self._function)
        return child


def _work(messages: Iterator[bytes], send: Send) -> None:
    """A worker's main loop. Its first message is the function, and each later one an item."""
    become_worker()
    function = next(messages)
    for item in messages:
        answer = perform(function, item)
        sys.stdout.flush()
        send(answer)


if __name__ == "__main__":
    serve(_work)
