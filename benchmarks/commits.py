"""Reviews the latest commits of real repositories with `--commit`, and counts alarms, crashes and unaccounted files."""

import argparse
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass
class Result:
    commit: str
    review: dict[str, Any] | None
    unaccounted: set[str]

    @property
    def findings(self) -> list[dict[str, Any]]:
        return list(self.review["findings"]) if self.review else []


def git(repository: Path, *arguments: str) -> str:
    output = subprocess.run(["git", *arguments], cwd=repository, capture_output=True, check=True).stdout
    return output.decode(errors="surrogateescape")


def review(repository: Path, commit: str) -> Result:
    command = [sys.executable, "-P", "-m", "reviewlab", "review", "--commit", commit, "--format", "json"]
    run = subprocess.run(command, cwd=repository, capture_output=True, text=True, check=False)
    if run.returncode not in (0, 1, 3):
        print(f"{commit[:10]} exited with {run.returncode}: {run.stderr.strip()}", file=sys.stderr)
        return Result(commit, None, set())
    answer = json.loads(run.stdout)
    changed = git(repository, "diff-tree", "-r", "-z", "--root", "--name-only", "--no-commit-id", commit).split("\0")
    accounted = {file[side] for file in answer["files"] for side in ("old_path", "new_path")}
    return Result(commit, answer, set(changed) - accounted - {""})


def summary(name: str, results: list[Result]) -> str:
    def share(count: int) -> str:
        return f"{count / len(results):.1%}"

    alarms = sum(any(x["category"] != "code_smell" for x in each.findings) for each in results)
    blocked = sum(any(x["severity"] != "minor" for x in each.findings) for each in results)
    escalated = sum(each.review is not None and each.review["decision"] == "escalate" for each in results)
    cells = [name, len(results), share(alarms), share(sum(bool(each.findings) for each in results)), share(blocked)]
    cells += [escalated, sum(each.review is None for each in results), sum(len(each.unaccounted) for each in results)]
    return f"| {' | '.join(map(str, cells))} |"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", type=Path, nargs="+")
    parser.add_argument("--count", type=int, default=200, help="commits of each, leaving out merges")
    parser.add_argument("--findings", type=Path, help="write each finding here, as JSON Lines")
    args = parser.parse_args()
    print("| Repository | Commits | Alarm | Any finding | Blocked | Escalated | Crashes | Unaccounted files |")
    print("|---|---|---|---|---|---|---|---|")
    everything: list[Result] = []
    for repository in args.repositories:
        commits = git(repository, "rev-list", "--no-merges", f"-n{args.count}", "HEAD").split()
        with ThreadPoolExecutor(2) as pool:
            results = list(pool.map(review, [repository] * len(commits), commits))
        print(summary(repository.resolve().name, results), flush=True)
        everything += results
    print(summary("All", everything))
    if args.findings:
        rows = ({"commit": each.commit, **finding} for each in everything for finding in each.findings)
        args.findings.write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    return int(any(each.review is None or each.unaccounted for each in everything))


if __name__ == "__main__":
    sys.exit(main())
