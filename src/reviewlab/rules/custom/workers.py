"""Matches a change's texts in worker processes, since nothing can interrupt ast-grep's library within a call."""

import signal
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from reviewlab.rules.custom.definition import CustomRule
from reviewlab.rules.custom.matching import Matched, match_text
from reviewlab.runtime.workers.pool import Died, core_count, map_unordered
from reviewlab.runtime.workers.tasks import is_worker

MAX_SECONDS = 10  # of processor time, for one side of a file

_CHARACTERS_PER_WORKER = 100_000


class Job(NamedTuple):
    """A text, and the names of the rules for it."""

    number: int
    text: str
    names: Sequence[str]


def match_all(rules: Sequence[CustomRule], jobs: Sequence[Job]) -> Iterator[tuple[int, Matched | None]]:
    """Each job's number and matches, which are None if its worker died, as at the time limit."""
    run = partial(_run, {rule.name: rule for rule in rules}, MAX_SECONDS)
    wanted = sum(len(job.text) for job in jobs) // _CHARACTERS_PER_WORKER
    workers = max(2, min(core_count(), wanted))  # a pool of one would run it here
    for answer in map_unordered(run, jobs, workers=workers):
        yield (answer.item.number, None) if isinstance(answer, Died) else answer


def _run(rules: Mapping[str, CustomRule], seconds: float, job: Job) -> tuple[int, Matched]:
    has_timer = is_worker() and hasattr(signal, "setitimer")
    if has_timer:
        signal.setitimer(signal.ITIMER_PROF, seconds)  # its signal has no handler, and so ends the process
    try:
        return job.number, match_text([rules[name] for name in job.names], job.text)
    finally:
        if has_timer:
            signal.setitimer(signal.ITIMER_PROF, 0)
