"""Refuses small tasks whose own solutions fail. Each distinct solution is run once, and a pass is cached."""

import sys
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from reviewlab import __version__
from reviewlab.core.case import DebugTask
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.text import count
from reviewlab.envs.debug.tasks import TestSplit, run_solution
from reviewlab.runtime.cache import DiskCache, digest
from reviewlab.runtime.progress import ProgressBar
from reviewlab.runtime.workers.pool import core_count
from reviewlab.sandbox.warm import ForkServers, shared_servers

_CACHE_BYTES = 4_000_000
_Result = TypeVar("_Result")


def check_solutions(tasks: Iterable[DebugTask], servers: ForkServers) -> None:
    """Raises for the first task, in the order given, whose solution fails one of its tests."""
    distinct: dict[str, DebugTask] = {}
    for task in tasks:
        tests = [(test.args, test.expected, test.raises) for test in task.tests]
        distinct.setdefault(digest(task.solution, task.entry_point, repr(tests)), task)

    # A cache entry costs as much as a run, so one stands for a group. An edit runs its own group again, and no other.
    groups: dict[str, list[str]] = {}
    for key in sorted(distinct):
        groups.setdefault(key[0], []).append(key)
    cache = DiskCache("solutions", _CACHE_BYTES)
    entries = {name: digest(__version__, sys.version, keys) for name, keys in groups.items()}
    unchecked = {name for name, entry in entries.items() if not cache.get(entry)}

    pending = [task for key, task in distinct.items() if key[0] in unchecked]
    _run_all(lambda task: bool(run_solution(task, servers)), pending)
    for name in unchecked:
        cache.put(entries[name], True)


def find_faults(tasks: Sequence[DebugTask], *, no_sandbox: bool) -> dict[str, ReviewlabError]:
    """By id, why each task could not be played. This runs the buggy code too, and takes nothing from the cache."""
    servers = shared_servers(no_sandbox=no_sandbox)
    if tasks:
        servers.isolation()

    def find_fault(task: DebugTask) -> ReviewlabError | None:
        try:
            TestSplit.of(task, servers)
        except ReviewlabError as error:
            return error
        return None

    return {task.id: error for task, error in zip(tasks, _run_all(find_fault, tasks), strict=True) if error}


def _run_all(check: Callable[[DebugTask], _Result], tasks: Sequence[DebugTask]) -> list[_Result]:
    results = []
    with ProgressBar(len(tasks)) as progress, ThreadPoolExecutor(core_count()) as pool:
        for result in pool.map(check, tasks):
            results.append(result)
            progress.update(f"Checked {len(results):,} of {count(len(tasks), 'task')}", len(results))
    return results


def can_run(servers: ForkServers) -> bool:
    try:
        servers.isolation()
    except ReviewlabError:
        return False
    return True
