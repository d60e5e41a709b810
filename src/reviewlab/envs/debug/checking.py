"""Refuses small tasks whose own solutions fail. Each distinct solution is run once, and a pass is cached."""

import sys
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor

from reviewlab import __version__
from reviewlab.core.case import DebugTask
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.text import count
from reviewlab.envs.debug.tasks import run_solution
from reviewlab.runtime.cache import DiskCache, digest
from reviewlab.runtime.progress import ProgressBar
from reviewlab.runtime.workers.pool import core_count
from reviewlab.sandbox.warm import ForkServers

_CACHE_BYTES = 4_000_000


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
    with ProgressBar(len(pending)) as progress, ThreadPoolExecutor(core_count()) as pool:
        for done, _ in enumerate(pool.map(lambda task: run_solution(task, servers), pending), 1):
            progress.update(f"Checked {done:,} of {count(len(pending), 'solution')}", done)
    for name in unchecked:
        cache.put(entries[name], True)


def can_run(servers: ForkServers) -> bool:
    try:
        servers.isolation()
    except ReviewlabError:
        return False
    return True
