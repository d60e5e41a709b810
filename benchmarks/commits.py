"""Reviews the latest commits of real repositories with `--commit`, and counts alarms, crashes and unaccounted files."""

import argparse
import json
import os
import subprocess
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
TIMEOUT_SECONDS = 300


@dataclass
class Result:
    commit: str
    review: dict[str, Any] | None
    unaccounted: set[str]

    @property
    def findings(self) -> list[dict[str, Any]]:
        return list(self.review["findings"]) if self.review else []

    @property
    def alarms(self) -> list[dict[str, Any]]:
        return [finding for finding in self.findings if finding["category"] != "code_smell"]


def git(repository: Path, *arguments: str) -> str:
    output = subprocess.run(["git", *arguments], cwd=repository, capture_output=True, check=True).stdout
    return output.decode(errors="surrogateescape")


def add_clone_options(parser: argparse.ArgumentParser) -> None:
    about = "the folder of clones, each in OWNER+NAME or OWNER+NAME/repo; a missing one is cloned from GitHub"
    parser.add_argument("--repos", type=Path, default=ROOT / "build/repos", help=about)
    parser.add_argument("--jobs", type=int, default=2, help="reviews to run at once")


@contextmanager
def open_clone(repos: Path, name: str, commits: Sequence[str]) -> Iterator[Path]:
    """A scratch clone of OWNER/NAME, so that nothing in the user's checkout bears on a review or is changed by it."""
    source = repos.resolve() / name.replace("/", "+")
    if not source.exists():
        print(f"Cloning {name} ...", file=sys.stderr)
        if subprocess.run(["git", "clone", "-q", "--bare", f"https://github.com/{name}", source]).returncode:
            sys.exit(f"error: {name} could not be cloned into {source}")
    elif not (source / ".git").exists() and (source / "repo").is_dir():
        source /= "repo"
    with TemporaryDirectory() as folder:
        try:
            git(Path(folder), "clone", "-q", "--shared", "--no-checkout", str(source), ".")
            git(Path(folder), "rev-list", "--no-walk", *commits, "--")
        except subprocess.CalledProcessError as error:
            sys.exit(f"error: {source} is not a full clone of {name}: {error.stderr.decode().strip()}")
        yield Path(folder)


def list_commits(repository: Path, tip: str, count: int, paths: Sequence[str] = ()) -> list[str]:
    return git(repository, "rev-list", "--no-merges", f"-n{count}", tip, "--", *paths).split()


def review_all(
    repository: Path, commits: Sequence[str], jobs: int = 2, python: str = sys.executable
) -> Iterator[Result]:
    """Reviews in order, under an empty REVIEWLAB_HOME: the user's settings could change rules or call models."""
    with TemporaryDirectory() as home, ThreadPoolExecutor(jobs) as pool:
        yield from pool.map(lambda commit: review(repository, commit, python, home), commits)


def review(repository: Path, commit: str, python: str, home: str, flags: Sequence[str] = ()) -> Result:
    command = [python, "-I", "-m", "reviewlab", "review", "--commit", commit, "--format", "json", *flags]
    variables = os.environ | {"REVIEWLAB_HOME": home}
    try:
        run = subprocess.run(
            command, cwd=repository, env=variables, capture_output=True, encoding="utf-8", timeout=TIMEOUT_SECONDS
        )
    except subprocess.TimeoutExpired:
        print(f"{commit[:10]} took over {TIMEOUT_SECONDS} seconds", file=sys.stderr)
        return Result(commit, None, set())
    if run.returncode not in (0, 1, 3) or not run.stdout:  # a traceback exits with 1 too
        print(f"{commit[:10]} exited with {run.returncode}: {run.stderr.strip()}", file=sys.stderr)
        return Result(commit, None, set())
    answer = json.loads(run.stdout)
    changed = git(repository, "diff-tree", "-r", "-z", "--root", "--name-only", "--no-commit-id", commit).split("\0")
    accounted = {file[side] for file in answer["files"] for side in ("old_path", "new_path")}
    return Result(commit, answer, set(changed) - accounted - {""})


def review_whole(repository: Path) -> Result:
    """Reviews the latest tree as a first commit, which is made in a scratch clone."""
    with TemporaryDirectory() as folder:
        git(Path(folder), "clone", "-q", "--shared", "--no-checkout", str(repository.resolve()), ".")
        identity = ("-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.invalid")
        commit = git(Path(folder), *identity, "commit-tree", "-m", "Add the source", "HEAD^{tree}").strip()
        return next(review_all(Path(folder), [commit]))


def format_row(*cells: object) -> str:
    return f"| {' | '.join(map(str, cells))} |"


def summary(name: str, results: list[Result]) -> str:
    def share(count: int) -> str:
        return f"{count / len(results):.1%}"

    alarms = sum(bool(each.alarms) for each in results)
    blocked = sum(any(x["severity"] != "minor" for x in each.findings) for each in results)
    escalated = sum(each.review is not None and each.review["decision"] == "escalate" for each in results)
    cells = [name, len(results), share(alarms), share(sum(bool(each.findings) for each in results)), share(blocked)]
    cells += [escalated, sum(each.review is None for each in results), sum(len(each.unaccounted) for each in results)]
    return format_row(*cells)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", type=Path, nargs="+")
    parser.add_argument("--count", type=int, default=200, help="commits of each, leaving out merges")
    parser.add_argument("--findings", type=Path, help="write each finding here, as JSON Lines")
    parser.add_argument("--paths", nargs="+", default=(), help="only commits that touch these, such as '*.py'")
    parser.add_argument("--whole", action="store_true", help="review all the source as newly added, and no commits")
    args = parser.parse_args()
    print("| Repository | Commits | Alarm | Any finding | Blocked | Escalated | Crashes | Unaccounted files |")
    print("|---|---|---|---|---|---|---|---|")
    everything: list[Result] = []
    for repository in args.repositories:
        commits = list_commits(repository, "HEAD", args.count, args.paths)
        results = [review_whole(repository)] if args.whole else list(review_all(repository, commits))
        print(summary(repository.resolve().name, results), flush=True)
        everything += results
    print(summary("All", everything))
    if args.findings:
        rows = ({"commit": each.commit, **finding} for each in everything for finding in each.findings)
        args.findings.write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    return int(any(each.review is None or each.unaccounted for each in everything))


if __name__ == "__main__":
    sys.exit(main())
