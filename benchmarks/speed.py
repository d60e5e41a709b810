"""The keyless review's cost, as ratios of CPU time within one run. Child processes are counted."""

import argparse
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from typing import NamedTuple

REVIEWLAB = str(Path(sys.executable).with_name("reviewlab"))
TYPICAL_FILES, TYPICAL_LINES = range(4, 7), range(150, 251)
SEMGREP_PATTERNS = ("eval(...)", "exec(...)", "pickle.loads(...)", "yaml.load(...)", "subprocess.$F(..., shell=True)")


class Cost(NamedTuple):
    cpu: float
    wall: float
    megabytes: float


def run(command: Sequence[str], folder: Path, home: Path) -> Cost:
    """Memory is the peak of the sum over the process and its descendants, sampled from /proc."""
    environment = {"PATH": f"{Path(command[0]).parent}:{os.environ['PATH']}", "HOME": str(home), "LANG": "C.UTF-8"}
    began, peak = time.perf_counter(), 0
    process = subprocess.Popen(
        command, cwd=folder, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
        peak = max(peak, resident_bytes(process.pid))
        time.sleep(0.005)
    process.returncode = os.waitstatus_to_exitcode(ended[1])
    if process.returncode not in (0, 1, 3):
        sys.exit(f"{' '.join(command)} exited with {process.returncode}")
    return Cost(ended[2].ru_utime + ended[2].ru_stime, time.perf_counter() - began, peak / 1e6)


def resident_bytes(pid: int) -> int:
    try:
        own = int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")
        children = [
            int(x) for task in Path(f"/proc/{pid}/task").iterdir() for x in (task / "children").read_text().split()
        ]
    except OSError:
        return 0
    return own + sum(map(resident_bytes, children))


def cpu_medians(commands: dict[str, Sequence[str]], folder: Path, home: Path, rounds: int) -> dict[str, float]:
    """Interleaved, after one round that warms the caches. The command named `cold` finds none of our results cached."""

    def measure(name: str) -> float:
        if name == "cold":
            shutil.rmtree(home / ".cache/reviewlab", ignore_errors=True)
        return run(commands[name], folder, home).cpu

    times = [{name: measure(name) for name in commands} for _ in range(rounds + 1)]
    return {name: median(each[name] for each in times[1:]) for name in commands}


def git(folder: Path, *arguments: str) -> str:
    identity = ["-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.invalid"]
    return subprocess.run(["git", *identity, *arguments], cwd=folder, capture_output=True, check=True, text=True).stdout


def typical_commits(repository: Path, count: int) -> list[tuple[str, list[str]]]:
    """The latest commits of about 5 files and 200 changed lines, most of them Python or Java, with those files."""
    found = []
    for entry in git(repository, "log", "--no-merges", "--no-renames", "-n1500", "--numstat", "--format=@%H").split(
        "@"
    )[1:]:
        commit, *rows = (line.split("\t") for line in entry.split("\n") if line)
        lines = sum(int(number) for row in rows for number in row[:2] if number.isdigit())
        sources = [row[-1] for row in rows if row[-1].endswith((".py", ".java"))]
        if len(rows) in TYPICAL_FILES and lines in TYPICAL_LINES and len(sources) >= len(rows) - 1:
            found.append((commit[0], sources))
    return found[:count]


def semgrep_command(semgrep: Path, repository: Path, commit: str, paths: Sequence[str], home: Path) -> list[str]:
    """Run with no network, on copies of the commit's files."""
    rule = "- {{id: r{}, pattern: '{}', message: m, languages: [python], severity: ERROR}}\n"
    (home / "rules.yml").write_text("rules:\n" + "".join(rule.format(*each) for each in enumerate(SEMGREP_PATTERNS)))
    present = [path for path in paths if git(repository, "ls-tree", commit, path)]
    copies = [home / f"{number}_{Path(path).name}" for number, path in enumerate(present)]
    for copy, path in zip(copies, present, strict=True):
        copy.write_text(git(repository, "show", f"{commit}:{path}"))
    options = ["scan", "--metrics=off", "--disable-version-check", "--quiet", "--config", str(home / "rules.yml")]
    return ["unshare", "-rn", "env", f"PATH={semgrep.parent}:/usr/bin:/bin", str(semgrep), *options, *map(str, copies)]


def typical(repository: Path, semgrep: Path | None, home: Path, count: int, rounds: int) -> None:
    print(f"\n{repository.name}: commit, then for a cold cache of results and a warm one:")
    print("CPU ms, times bare Python (at most 40), semgrep over ours (at least 6)")
    for commit, paths in typical_commits(repository, count):
        commands: dict[str, Sequence[str]] = {"bare": [sys.executable, "-c", "pass"]}
        commands["cold"] = commands["warm"] = [REVIEWLAB, "review", "--commit", commit]
        if semgrep and paths[0].endswith(".py"):
            commands["semgrep"] = semgrep_command(semgrep, repository, commit, paths, home)
        cpu = cpu_medians(commands, repository, home, rounds)
        print(f"  {commit[:8]}", *(format_ratios(cpu, cache) for cache in ("cold", "warm")), flush=True)


def format_ratios(cpu: dict[str, float], name: str) -> str:
    against = f"{cpu['semgrep'] / cpu[name]:6.1f}" if "semgrep" in cpu else "     -"
    return f"{cpu[name] * 1000:8.0f} {cpu[name] / cpu['bare']:6.1f} {against}"


def scaling(count: int, home: Path) -> Cost:
    """Real modules of the standard library, each with one `return` in four changed."""
    modules = sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))
    texts = [text for path in modules if 8_000 < len(text := path.read_text(encoding="utf-8")) < 40_000][:50]
    (folder := home / f"files-{count}").mkdir()
    git(folder, "init", "-q", "-b", "main")
    for is_changed in (False, True):
        for number in range(count):
            lines = texts[number % len(texts)].split("\n")
            returns = [at for at, line in enumerate(lines) if " return " in line and line.endswith(")")][::4]
            for at in returns if is_changed else ():
                lines[at] += f" or {number}"
            (folder / f"module_{number}.py").write_text("\n".join([*lines, f"VERSION = {number + is_changed}\n"]))
        git(folder, "add", "-A")
        git(folder, "commit", "-qm", "Change")
    return run([REVIEWLAB, "review", "--commit", "HEAD"], folder, home)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", type=Path, nargs="*", help="where to find typical commits")
    parser.add_argument("--semgrep", type=Path, help="a semgrep program to compare with")
    parser.add_argument("--commits", type=int, default=7)
    parser.add_argument("--rounds", type=int, default=5)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch)
        cpu = cpu_medians({"bare": [sys.executable, "-c", "pass"], "version": [REVIEWLAB, "--version"]}, home, home, 15)
        print(f"--version: {cpu['version'] / cpu['bare']:.1f} times bare Python (at most 8)")
        for repository in args.repositories:
            typical(repository, args.semgrep, home, args.commits, args.rounds)
        print("\nfiles, CPU s, CPU ms a file, cores busy, MB of all processes (under 500)")
        for count in (100, 1000):
            cost = scaling(count, home)
            each, cores = 1000 * cost.cpu / count, cost.cpu / cost.wall
            print(f"  {count:5} {cost.cpu:6.1f} {each:6.1f} {cores:5.1f} {cost.megabytes:6.0f}")


if __name__ == "__main__":
    main()
