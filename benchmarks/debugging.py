"""The debugging environment's speed and memory: python benchmarks/debugging.py [--episodes N] [--tasks FILE]

With --tasks it plays every task of that file instead, and prints how each went.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

from reviewlab.core.case import DebugTask
from reviewlab.envs.debug import DebugAction, DebugEnvironment, DebugObservation
from reviewlab.sandbox.warm import shared_servers

_ROUNDS, _RUNS_PER_ROUND = 15, 25
_WARM_UP_EPISODES = 1000
_COLD_RUNNERS = {"answers in JSON": "import json\nprint(json.dumps({results}))", "imports nothing": "print({results})"}


def run_cold(code: str, observation: DebugObservation, runner: str) -> None:
    """The same calls, in a new interpreter with no sandbox."""
    calls = [test.args for test in observation.visible_tests]
    script = f"{code}\n{runner.format(results=f'[{observation.entry_point}(*args) for args in {calls!r}]')}"
    subprocess.run([sys.executable, "-I", "-c", script], capture_output=True, check=True)


def run_warm(code: str, env: DebugEnvironment) -> None:
    if errors := env.step(DebugAction(action_type="test", code=code)).observation.errors:
        sys.exit(f"a solution failed: {errors}")


def mean_ms(run: Callable[[], None]) -> float:
    started = time.perf_counter()
    for _ in range(_RUNS_PER_ROUND):
        run()
    return (time.perf_counter() - started) / _RUNS_PER_ROUND * 1000


def speed(env: DebugEnvironment) -> None:
    """Each round times every side on one task, with its runs back to back as in training."""
    warm: list[float] = []
    cold: dict[str, list[float]] = {name: [] for name in _COLD_RUNNERS}
    for index in range(_ROUNDS):
        observation = env.reset(index=index % len(env.tasks))
        code = env.tasks[observation.task_id].task.solution
        warm.append(mean_ms(partial(run_warm, code, env)))
        for name, runner in _COLD_RUNNERS.items():
            cold[name].append(mean_ms(partial(run_cold, code, observation, runner)))
    print(f"test step: {median(warm):.2f} ms")
    for name, times in cold.items():
        ratio = median(slow / fast for slow, fast in zip(times, warm, strict=True))
        print(f"cold subprocess that {name}: {median(times):.1f} ms, {ratio:.1f} times as long")


def solve(env: DebugEnvironment, observation: DebugObservation) -> float:
    env.step(DebugAction(action_type="fix", code=env.tasks[observation.task_id].task.solution))
    return float(env.step(DebugAction(action_type="submit")).info["score"])


def resident_mb(pid: int) -> float:
    """Of a process and all that descend from it."""
    pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
    children = [each for file in Path(f"/proc/{pid}/task").glob("*/children") for each in file.read_text().split()]
    return pages * os.sysconf("SC_PAGE_SIZE") / 2**20 + sum(resident_mb(int(each)) for each in children)


def memory(env: DebugEnvironment, episodes: int) -> None:
    for episode in range(_WARM_UP_EPISODES + episodes + 1):
        observation = env.reset(index=episode % len(env.tasks))
        env.step(DebugAction(action_type="analyze"))
        solve(env, observation)
        if (counted := episode - _WARM_UP_EPISODES) >= 0 and counted % max(episodes // 4, 1) == 0:
            time.sleep(0.2)  # for the last child to be replaced
            inside = sum(map(resident_mb, shared_servers().pids()))
            outside, files = resident_mb(os.getpid()) - inside, len(list(Path("/proc/self/fd").iterdir()))
            print(f"{counted:6} episodes: {outside:.1f} MB outside, {inside:.1f} MB in the sandbox, {files} open files")


def play_all(env: DebugEnvironment) -> None:
    for exercise in env.tasks:
        assert isinstance(exercise.task, DebugTask)
        env.reset(exercise.id)
        unfixed = env.step(DebugAction(action_type="submit")).reward
        observation = env.reset(exercise.id)
        shown = f"{len(observation.visible_tests)} of {len(exercise.task.tests)}"
        print(json.dumps({"id": exercise.id, "visible": shown, "unfixed": unfixed, "fixed": solve(env, observation)}))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--episodes", type=int, default=10_000)
    parser.add_argument("--tasks", type=Path)
    options = parser.parse_args()
    env = DebugEnvironment(options.tasks)
    print(env.isolation().describe())
    if options.tasks:
        play_all(env)
        return
    speed(env)
    if options.episodes:
        memory(env, options.episodes)


if __name__ == "__main__":
    main()
