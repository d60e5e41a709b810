"""What ten mutants cost, in runs of the whole suite: python benchmarks/mutants.py FOLDER COMMAND COMMIT [ROUNDS]

The cost is all that `--mutants 10` adds to a `--prove` of the commit, with its coverage by test. The suite is run once,
in the sandbox and without coverage. It exits 1 if the median is over the target.
"""

import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

from reviewlab.engine.pipeline import ReviewOptions, run_review
from reviewlab.engine.prove.request import RunRequest
from reviewlab.engine.prove.runner import open_runner
from reviewlab.engine.sources.target import ChangeSelection, ReviewTarget, open_target
from reviewlab.settings.schema import Settings

MUTANTS = 10
MAX_RATIO = 3


def measure(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def review(target: ReviewTarget, request: RunRequest) -> None:
    notes = run_review(target, ReviewOptions(prove=request)).notes
    if request.mutants:
        summary = " ".join(note for note in notes if "mutant" in note)
        if "time budget" in summary or not (f"Of {MUTANTS} " in summary or "not tried beyond" in summary):
            sys.exit(f"Choose a commit on which {MUTANTS} mutants are tried. {summary}")
        print(summary)


def main(folder: Path, command: str, commit: str, rounds: int) -> int:
    ratios = []
    with open_target(ChangeSelection(folder, commit=commit)) as target:
        head, request = target.unmasked_project.head, RunRequest(command)
        runner = open_runner(folder, head.blob_ids(), Settings(), request)
        review(target, request)  # fills the caches of the builtin review
        for _ in range(rounds):
            suite = measure(partial(runner.run, "", head))
            plain = measure(partial(review, target, request))
            mutated = measure(partial(review, target, RunRequest(command, mutants=MUTANTS)))
            ratios.append((mutated - plain) / suite)
            print(f"suite {suite:.1f} s, --prove {plain:.1f} s, with mutants {mutated:.1f} s: {ratios[-1]:.2f} runs")
    print(f"{MUTANTS} mutants cost {median(ratios):.2f} runs of the suite (median of {rounds}; at most {MAX_RATIO})")
    return int(median(ratios) > MAX_RATIO)


if __name__ == "__main__":
    if len(sys.argv) not in (4, 5):
        sys.exit(__doc__)
    sys.exit(main(Path(sys.argv[1]).resolve(), sys.argv[2], sys.argv[3], int(sys.argv[4]) if sys.argv[4:] else 3))
