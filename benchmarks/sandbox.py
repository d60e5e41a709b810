"""How much longer a project's tests take in the sandbox: python benchmarks/sandbox.py FOLDER COMMAND [ROUNDS]

Both sides start from a new copy of HEAD, with nothing compiled. The sandboxed time includes the probe and the reports.
"""

import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

from reviewlab.builds import RunStatus, run_tests
from reviewlab.sandbox.options import SandboxOptions
from reviewlab.sandbox.runner import open_sandbox
from reviewlab.sandbox.scratch import Scratch, scratch_folder


def run_bare(scratch: Scratch, command: str) -> None:
    assert scratch.checkout
    path = os.pathsep.join([*map(str, scratch.checkout.glob("*venv/bin")), os.environ["PATH"]])
    env = os.environ | {"PATH": path, "PYTHONDONTWRITEBYTECODE": "1"}
    subprocess.run(command, shell=True, cwd=scratch.project.path, env=env, capture_output=True, check=True)


def run_sandboxed(scratch: Scratch, command: str) -> None:
    run = run_tests(open_sandbox(SandboxOptions()), scratch, command)
    if run.status is not RunStatus.COMPLETED:
        sys.exit(f"{run.problem}\n{run.output_tail}")


def main(folder: Path, command: str, rounds: int) -> None:
    archive = subprocess.run(["git", "archive", "HEAD"], cwd=folder, capture_output=True, check=True).stdout
    bare: list[float] = []
    sandboxed: list[float] = []
    for _ in range(rounds):
        for run, times in ((run_bare, bare), (run_sandboxed, sandboxed)):
            with scratch_folder(folder) as scratch:
                subprocess.run(["tar", "-x"], input=archive, cwd=scratch.project.path, check=True)
                started = time.perf_counter()
                run(scratch, command)
                times.append(time.perf_counter() - started)
    ratio = median(inside / outside for inside, outside in zip(sandboxed, bare, strict=True))
    print(f"bare {median(bare):.2f} s, sandboxed {median(sandboxed):.2f} s, ratio {ratio:.2f} (medians of {rounds})")


if __name__ == "__main__":
    if len(sys.argv) not in (3, 4):
        sys.exit(__doc__)
    main(Path(sys.argv[1]), sys.argv[2], int(sys.argv[3]) if len(sys.argv) == 4 else 7)
