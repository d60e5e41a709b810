"""Tasks made a minute: python benchmarks/tasks.py FOLDER COMMAND [TASKS [BASELINE_TASKS]]

It times `cases tasks` with one worker and with two, and then a baseline with one. The baseline takes no coverage, so it
mutates any line, and runs the whole suite on each candidate. In all else it is the same code: it shares bytecode, stops
hangs, and runs only a task's own tests to confirm it, with the bug and without.

Each time is of the whole job, with the first runs of the suite. A baseline of fewer tasks has its time for candidates
scaled up, and not its start. It exits 1 if a ratio is under its target. Use an idle machine with two cores or more.
"""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from reviewlab.evals.tasks.making import maker, measuring
from reviewlab.evals.tasks.making.baseline import Baseline
from reviewlab.evals.tasks.making.selection import TestChooser

MIN_SPEEDUP, MIN_SCALING = 5, 1.7


def measure(name: str, options: maker.TaskOptions, scaled_to: int) -> float:
    """Tasks a minute, over a job of `scaled_to` tasks."""
    times, summarize = [time.perf_counter()], Baseline.of

    def note_time(*runs: object) -> Baseline:
        times.append(time.perf_counter())
        return summarize(*runs)  # type: ignore[arg-type]

    with patch.object(Baseline, "of", note_time):
        summary = maker.make_tasks(options)
    start, rest, made = times[1] - times[0], time.perf_counter() - times[1], summary.kinds.total()
    if made < options.max_tasks:
        sys.exit(f"This repository gives only {made} tasks. Ask for no more.")
    rate = 60 * scaled_to / (start + rest * scaled_to / made)
    tried = made + summary.dropped.total()
    print(f"{name}: {made} tasks of {tried} candidates in {start:.1f} + {rest:.1f} s: {rate:.1f} a minute", flush=True)
    return rate


@contextmanager
def whole_suite() -> Iterator[None]:
    with (
        patch.object(measuring, "_run_suite", lambda _cover, tester: tester.run(tester.files)),
        patch.object(TestChooser, "choose_suspects", lambda chooser, _bug: chooser._tests),
    ):
        yield


def main(folder: Path, command: str, tasks: int = 40, baseline_tasks: int = 20) -> int:
    with TemporaryDirectory() as scratch:
        first, second, third = (Path(scratch, f"{number}.jsonl") for number in range(3))
        options = maker.TaskOptions(folder, first, command, max_tasks=tasks, workers=1)
        one = measure("one worker", options, tasks)
        two = measure("two workers", replace(options, output=second, workers=2), tasks)
        print("The two files are", "the same" if first.read_bytes() == second.read_bytes() else "DIFFERENT")
        print(f"Two workers: {two / one:.2f} times one (at least {MIN_SCALING})", flush=True)
        with whole_suite():
            plain = measure("whole suite", replace(options, output=third, max_tasks=baseline_tasks), tasks)
    print(f"One worker: {one / plain:.2f} times the whole suite for each candidate (at least {MIN_SPEEDUP})")
    return int(one / plain < MIN_SPEEDUP or two / one < MIN_SCALING)


if __name__ == "__main__":
    if len(sys.argv) not in (3, 4, 5):
        sys.exit(__doc__)
    sys.exit(main(Path(sys.argv[1]).resolve(), sys.argv[2], *map(int, sys.argv[3:])))
