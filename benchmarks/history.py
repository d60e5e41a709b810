"""How long `mine history` takes with no tests, beside `git log -p` over the same commits.

python benchmarks/history.py [REPO] [--commits 10000]

With no REPO, a history of small commits is generated, in which git has little to do and one commit in ten is a fix.
"""

import argparse
import random
import resource
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

MOST_TIME = 3.0
ROUNDS = 3
FILES, FUNCTIONS = 200, 30


def generated_commits(count: int) -> Iterator[str]:
    """The input of `git fast-import`."""
    dice = random.Random(0)
    limits = [[0] * FUNCTIONS for _ in range(FILES)]
    for number in range(count):
        file, function = dice.randrange(FILES), dice.randrange(FUNCTIONS)
        limits[file][function] = number
        message = f"{'Fix' if number % 10 == 9 else 'Tune'} the limit of step {function}"
        text = "".join(
            f"def step_{at}(rows):\n    # The first few are enough.\n    return rows[:{limit}], {at}\n\n\n"
            for at, limit in enumerate(limits[file])
        )
        yield f"commit refs/heads/main\ncommitter A <a@example.invalid> {1_600_000_000 + number} +0000\n"
        yield f"data {len(message)}\n{message}\nM 100644 inline app/part_{file}.py\ndata {len(text)}\n{text}\n"


def generate(folder: Path, count: int) -> Path:
    subprocess.run(["git", "init", "-q", "-b", "main", folder], check=True)
    subprocess.run(["git", "fast-import", "--quiet"], input="".join(generated_commits(count)).encode(), cwd=folder)
    return folder


def timed(command: Sequence[str | Path]) -> tuple[float, float]:
    """Seconds on the clock, and of CPU in all its processes."""
    cpu, began = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]), time.perf_counter()
    subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
    return time.perf_counter() - began, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - cpu


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("repo", type=Path, nargs="?", metavar="REPO")
    parser.add_argument("--commits", type=int, default=10_000)
    args = parser.parse_args()
    with TemporaryDirectory() as folder:
        repo, output = args.repo or generate(Path(folder, "repo"), args.commits), Path(folder, "cases.jsonl")
        log = ["git", "-C", repo, "log", "-p", f"-n{args.commits}"]
        mine = [sys.executable, "-m", "reviewlab", "mine", "history", repo, f"--max-commits={args.commits}", "-o"]
        rounds = [(*timed(log), *timed([*mine, output])) for _ in range(ROUNDS)]
        cases = output.read_bytes().count(b"\n")
    log_time, log_cpu, mine_time, mine_cpu = map(min, zip(*rounds, strict=True))
    print(f"git log -p: {log_time:.2f} s, and {log_cpu:.2f} s of CPU")
    print(f"mine history: {mine_time:.2f} s, and {mine_cpu:.2f} s of CPU, for {cases:,} cases")
    print(f"Ratio: {mine_time / log_time:.2f} (at most {MOST_TIME}); of CPU, {mine_cpu / log_cpu:.2f}")
    return int(mine_time / log_time > MOST_TIME)


if __name__ == "__main__":
    sys.exit(main())
