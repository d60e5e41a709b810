"""What the hook costs, and what storing a trace adds to a review, as ratios of CPU time within one run."""

import argparse
import json
import shlex
import sys
import tempfile
from pathlib import Path

from speed import REVIEWLAB, cpu_medians, git, typical_commits

from reviewlab.integrations.install.plan import this_program
from reviewlab.telemetry.store import TraceOptions


def fill_store(home: Path) -> None:
    """As full as it gets, since each run lists it."""
    (folder := home / ".local/share/reviewlab/traces").mkdir(parents=True)
    for number in range(TraceOptions().keep):
        (folder / f"{2 * 10**18 + number:020}-{number:032x}-2000.json").touch()


def measure(clone: Path, commit: str, paths: list[str], home: Path, rounds: int) -> None:
    """The commit becomes uncommitted work, and the hook is told of its largest file."""
    git(clone, "checkout", "-qf", commit)
    git(clone, "reset", "-q", "--soft", f"{commit}^")
    largest = max((path for path in paths if (clone / path).exists()), key=lambda path: (clone / path).stat().st_size)
    (home / "event.json").write_text(json.dumps({"cwd": str(clone), "tool_input": {"file_path": largest}}))
    review = [REVIEWLAB, "review", "--base", "HEAD"]
    hooking = {
        "bare": [sys.executable, "-c", "pass"],
        "cold": ["/bin/sh", "-c", f"{shlex.join(this_program())} hook --debug <~/event.json"],
    }
    # Apart from the hook, whose runs empty the cache of only one of these.
    storing = {
        "stored": [*review, "--config", str(home / "stored.toml")],
        "unstored": ["/usr/bin/env", f"REVIEWLAB_HOME={home / 'other'}", *review, "--config", str(home / "none.toml")],
    }
    cpu = cpu_medians(dict(hooking), clone, home, rounds) | cpu_medians(dict(storing), clone, home, rounds)
    ratios = cpu["cold"] / cpu["bare"], cpu["stored"] / cpu["unstored"]
    print(f"  {commit[:8]} {cpu['cold'] * 1000:6.0f} {ratios[0]:6.1f} {ratios[1]:6.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path, help="where to find typical commits")
    parser.add_argument("--commits", type=int, default=5)
    parser.add_argument("--rounds", type=int, default=7)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch)
        fill_store(home)
        (home / "stored.toml").write_text("traces.keep = 1000\n")
        (home / "none.toml").write_text("traces.keep = 0\n")
        git(home, "clone", "-q", str(args.repository.resolve()), "clone")
        print(
            "commit, the hook's cold CPU ms, times bare Python (at most 40), a review that stores a trace over one not"
        )
        for commit, paths in typical_commits(home / "clone", args.commits):
            measure(home / "clone", commit, paths, home, args.rounds)


if __name__ == "__main__":
    main()
