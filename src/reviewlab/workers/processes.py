"""Runs calls in fresh interpreters.

`multiprocessing` would either fork a process that has threads, or import the caller's main script again.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from typing import TypeVar

_Result = TypeVar("_Result")


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def call_in_processes(calls: Sequence[Callable[[], _Result]]) -> list[_Result | None]:
    """Each call's result, from a process of its own; None where that process died. Calls must pickle."""
    # -P and the filter keep the current folder, which holds the code under review, off the import path.
    search_path = os.pathsep.join(entry for entry in sys.path if os.path.realpath(entry) != os.path.realpath("."))
    command, environment = [sys.executable, "-P", "-m", __name__], os.environ | {"PYTHONPATH": search_path}
    with ThreadPoolExecutor(len(calls)) as threads, ExitStack() as running:
        outputs = []
        for call in calls:
            process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment)
            running.callback(process.wait)
            running.callback(process.kill)
            outputs.append((process, threads.submit(process.communicate, pickle.dumps(call))))
        answers = [(output.result()[0], process.returncode) for process, output in outputs]
    return [pickle.loads(answer) if code == 0 else None for answer, code in answers]


if __name__ == "__main__":
    import signal

    signal.signal(signal.SIGINT, signal.SIG_DFL)  # the parent reports Ctrl-C
    pickle.dump(pickle.load(sys.stdin.buffer)(), sys.stdout.buffer)
