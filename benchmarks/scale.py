"""How `bench run` grows with the number of cases, and what a second worker gains.

python benchmarks/scale.py CASES [--cases 60]

The last figure needs two idle cores.
"""

import argparse
import os
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from reviewlab.evals.bench.selection import CaseSelection
from reviewlab.evals.cases.files import read_cases, write_cases

GROWTH = 10
MOST_TIME = 11.0
MOST_MEMORY = 1.15
LEAST_SPEED_UP = 1.7


class Measure(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_memory: int  # of the largest process; its unit differs between systems, and cancels in a ratio


def write_copies(source: Path, count: int, copies: int, target: Path) -> Path:
    """The same cases several times over, so that only their number differs."""
    chosen = set(CaseSelection(source, max_cases=count).select_ids())
    cases = (
        replace(case, id=f"{copy}-{case.id}", twin=case.twin and f"{copy}-{case.twin}")
        for copy in range(copies)
        for case in read_cases(source)
        if case.id in chosen
    )
    write_cases(target, cases)
    return target


def measure(cases: Path, workers: int) -> Measure:
    command = [sys.executable, "-m", "reviewlab", "bench", "run", str(cases), "--workers", str(workers)]
    with TemporaryDirectory() as home:
        began = time.perf_counter()
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, env=os.environ | {"REVIEWLAB_HOME": home})
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"bench run ended with {process.returncode}")
    return Measure(time.perf_counter() - began, usage.ru_utime + usage.ru_stime, usage.ru_maxrss)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("source", type=Path, metavar="CASES")
    parser.add_argument("--cases", type=int, default=60, help="how many the smaller run has")
    args = parser.parse_args()
    with TemporaryDirectory() as folder:
        few, many = (write_copies(args.source, args.cases, x, Path(folder, f"{x}.jsonl")) for x in (1, GROWTH))
        small, large, shared = measure(few, 1), measure(many, 1), measure(many, 2)
    longer, larger = large.cpu_seconds / small.cpu_seconds, large.peak_memory / small.peak_memory
    faster = large.seconds / shared.seconds
    for name, each in {"Few cases": small, "Many cases": large, "Many, on two workers": shared}.items():
        print(f"{name}: {each.seconds:.1f} s, and {each.cpu_seconds:.1f} s of CPU")
    print(f"{GROWTH} times the cases: {longer:.2f} times the CPU time (at most {MOST_TIME})")
    print(f"{GROWTH} times the cases: {larger:.2f} times the memory (at most {MOST_MEMORY})")
    print(f"Two workers against one: {faster:.2f} times as fast (at least {LEAST_SPEED_UP})")
    return int(longer > MOST_TIME or larger > MOST_MEMORY or faster < LEAST_SPEED_UP)


if __name__ == "__main__":
    sys.exit(main())
