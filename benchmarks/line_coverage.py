"""What coverage adds to `--prove`: python benchmarks/line_coverage.py FOLDER COMMAND COMMIT [ROUNDS]

Each round reviews the commit with `untested-change` off and on. Times are the processor's, of all processes.
Exits with 1 if the median ratio is over the limit.
"""

import json
import resource
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

LIMIT = 1.5


def time_review(folder: Path, command: str, commit: str, *, measures: bool) -> float:
    with tempfile.TemporaryDirectory() as scratch:
        config = Path(scratch, "config.toml")
        config.write_text(f'[rules]\nuntested-change = "{"on" if measures else "off"}"\n')
        flags = ["--commit", commit, "--prove", "--test-command", command, "--config", str(config), "--format", "json"]
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        run = subprocess.run([sys.executable, "-m", "reviewlab", "review", *flags], cwd=folder, capture_output=True)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
    review = json.loads(run.stdout or "{}")
    if bool(review.get("line_coverage", {}).get("total")) != measures or not review:
        sys.exit(f"Coverage was not measured as asked: {review.get('notes') or run.stderr.decode()}")
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main(folder: Path, command: str, commit: str, rounds: int) -> bool:
    pairs = [[time_review(folder, command, commit, measures=on) for on in (False, True)] for _ in range(rounds)]
    plain, measured = map(median, zip(*pairs, strict=True))
    ratio = median(on / off for off, on in pairs)
    print(f"plain {plain:.2f} s, with coverage {measured:.2f} s, ratio {ratio:.2f} (medians of {rounds})")
    return ratio <= LIMIT


if __name__ == "__main__":
    if len(sys.argv) not in (4, 5):
        sys.exit(__doc__)
    sys.exit(not main(Path(sys.argv[1]), sys.argv[2], sys.argv[3], int(sys.argv[4]) if len(sys.argv) == 5 else 3))
