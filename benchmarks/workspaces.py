"""What a reset of a repository task costs, against a plain copy of its tree: python benchmarks/workspaces.py TASKS

A reset leaves the tree in memory, so the time until it is on disk, where a command needs it, is given too. Each round
is on a task that the process has not opened before. Deleting is not timed on either side.
"""

import shutil
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import closing
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path
from statistics import median

from reviewlab.core.case import RepositoryTask
from reviewlab.envs.debug import DebugEnvironment
from reviewlab.evals.cases.files import read_tasks

ROUNDS = 21


def measure(tasks: list[RepositoryTask]) -> None:
    rounds = [replace(task, id=f"round-{n}") for n, task in enumerate(islice(cycle(tasks), ROUNDS))]
    resets, layouts, copies = [], [], []
    with closing(DebugEnvironment(rounds)) as environment:
        for task in rounds:
            environment.close()
            started = time.perf_counter()
            environment.reset(task_id=task.id)
            resets.append(time.perf_counter() - started)
            workspace = environment.workspace
            assert workspace
            root, files = workspace.root, len(workspace.files())
            layouts.append(time.perf_counter() - started)
            with tempfile.TemporaryDirectory() as folder:
                started = time.perf_counter()
                shutil.copytree(root, Path(folder, "copy"), symlinks=True)
                copies.append(time.perf_counter() - started)
    reset, layout = (median(a / b for a, b in zip(times, copies, strict=True)) for times in (resets, layouts))
    print(
        f"{tasks[0].repo}, {files} files: a copy takes {median(copies) * 1000:.1f} ms, a reset {reset:.2f} times that, "
        f"and on disk {layout:.2f} times (medians of {ROUNDS}). The first reset took {resets[0] * 1000:.0f} ms."
    )


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    by_repo = defaultdict(list)
    for each in read_tasks(Path(sys.argv[1])):
        if isinstance(each, RepositoryTask):
            by_repo[each.repo].append(each)
    for group in by_repo.values():
        measure(group)
