"""How the time of a step grows when its input is ten times the size. Linear is about 10; quadratic is about 100.

python benchmarks/growth.py [NAME ...]
"""

import gc
import os
import sys
import time
from collections.abc import Callable, Mapping
from functools import partial

import reviewlab

GROWTH = 10
MOST_TIME = 20.0

Step = Callable[[], object]


def review(files: Mapping[str, tuple[str | None, str | None]]) -> Step:
    def run() -> None:
        if failed := [file.reason for file in reviewlab.review(change).files if file.coverage == "failed"]:
            sys.exit(failed[0])

    change = reviewlab.Change.from_texts(files)
    return run


def repeat(template: str, size: int) -> str:
    return "".join(template.replace("#", str(number)) for number in range(size))


def edit(path: str, frame: str, before: str, after: str, size: int) -> Step:
    """A review of one file, in whose `frame` the `@` stands for `size` numbered copies of `before`, then of `after`."""
    return review({path: (frame.replace("@", repeat(before, size)), frame.replace("@", repeat(after, size)))})


RENAMED = "    if X.a# is None:\n        return #\n    use(X.a#.b)\n"

# By name: what builds the step for a size, and the smaller size. Only the step is timed.
CASES: dict[str, tuple[Callable[[int], Step], int]] = {
    "renamed-variable": (
        partial(edit, "a.py", "def f():\n@", RENAMED.replace("X", "row"), RENAMED.replace("X", "record")),
        70,
    ),
}


def measure(step: Step) -> float:
    """Processor time, with that of child processes."""
    gc.collect()
    began = time.process_time() + sum(os.times()[2:4])
    step()
    return time.process_time() + sum(os.times()[2:4]) - began


def main() -> int:
    gc.set_threshold(200_000)  # as the command line does
    if hasattr(os, "sched_setaffinity"):  # so that neither size pays for starting workers
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    ratios = []
    for name in sys.argv[1:] or CASES:
        build, size = CASES[name]
        small, large = min(measure(build(size)) for _ in range(2)), measure(build(size * GROWTH))
        ratios.append(large / small)
        print(f"{name:24} {size:6,}: {small:5.2f} s {size * GROWTH:7,}: {large:5.2f} s  x{ratios[-1]:.1f}", flush=True)
    return int(max(ratios) > MOST_TIME)


if __name__ == "__main__":
    sys.exit(main())
