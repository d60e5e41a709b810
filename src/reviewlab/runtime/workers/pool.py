"""One function over a stream of items: in this process, on this machine's cores, or on a Ray cluster."""

import os
import pickle
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from reviewlab.core.errors import ReviewlabError
from reviewlab.runtime.workers.cluster import Cluster
from reviewlab.runtime.workers.processes import Processes
from reviewlab.runtime.workers.tasks import is_worker, unpack_outcome

ITEMS_PER_WORKER = 2  # one in hand and one waiting, so that no worker waits for the caller

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


@dataclass(frozen=True)
class Died(Generic[_Item]):
    """Stands for the result of an item whose worker died, on the second try too."""

    item: _Item


def core_count() -> int:
    """The cores that this process may spread over. A worker has only its own."""
    if is_worker():
        return 1
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def map_unordered(
    function: Callable[[_Item], _Result], items: Iterable[_Item], *, workers: int | None = None, ray: str | None = None
) -> Generator[_Result | Died[_Item], None, None]:
    """Each item's result, as soon as it is ready. `function`, the items and the results must pickle.

    A task's exception is raised at once, and one from `items` after the results of the items before it.
    Closing the iterator ends the workers.
    """
    with open_pool(function, workers=workers, ray=ray) as map_items:
        yield from map_items(items)


@contextmanager
def open_pool(
    function: Callable[[_Item], _Result], *, workers: int | None = None, ray: str | None = None
) -> Iterator[Callable[[Iterable[_Item]], Iterator[_Result | Died[_Item]]]]:
    """`map_unordered` for a job in rounds: the same workers serve each call. Take all of a round before the next."""
    if workers is not None and workers < 1:
        raise ReviewlabError(f"{workers} workers can do no work", "Ask for at least one.")
    if is_worker() or (ray is None and (workers or core_count()) == 1):
        yield lambda items: (function(item) for item in items)
        return
    pickled = pickle.dumps(function)
    pool = Processes(pickled, workers or core_count()) if ray is None else Cluster(pickled, workers, ray)
    with closing(pool):
        yield lambda items: _run_tasks(pool, iter(items))


def _run_tasks(pool: Processes | Cluster, items: Iterator[_Item]) -> Iterator[Any]:
    pending: dict[int, _Item] = {}
    retried: set[int] = set()
    input_errors: list[Exception] = []
    numbered = enumerate(_take_until_error(items, input_errors))
    while True:
        while len(pending) < ITEMS_PER_WORKER * pool.size and (entry := next(numbered, None)):
            pending[entry[0]] = entry[1]
            pool.submit(entry[0], pickle.dumps(entry[1]))
        if not pending:
            break
        task_id, answer = pool.next_answer()
        if answer is None and task_id not in retried:
            retried.add(task_id)
            pool.submit(task_id, pickle.dumps(pending[task_id]))
            continue
        retried.discard(task_id)
        item = pending.pop(task_id)
        yield Died(item) if answer is None else unpack_outcome(answer)
    if input_errors:
        raise input_errors[0]


def _take_until_error(items: Iterator[_Item], errors: list[Exception]) -> Iterator[_Item]:
    """Yields items and puts off an error from them, since work that has begun may have been paid for."""
    try:
        yield from items
    except Exception as error:
        errors.append(error)
