"""Runs a backend's command line within the sandbox's limits."""

import re
import signal
import time
from collections.abc import Mapping, Sequence

from reviewlab.core.errors import ReviewlabError
from reviewlab.runtime.process import SupervisedProcess
from reviewlab.sandbox.job import RunResult, SandboxJob, Termination
from reviewlab.sandbox.limits import ResourceMonitor
from reviewlab.sandbox.options import MEGABYTE

_SECONDS_BETWEEN_CHECKS = 0.05
_STARTED = b"reviewlab: started\n"
_EXITED = re.compile(rb"reviewlab: exit (\d+)\n")


class Unconfined:
    """The backend for --no-sandbox: only the scratch copy, a clean environment and the limits."""

    name = "none"

    def describe(self) -> str:
        return "no sandbox (reviewed code can reach your files and the network)"

    def run(self, job: SandboxJob) -> RunResult:
        env = {"PATH": job.search_path, "TMPDIR": str(job.folder / "tmp"), **job.env}
        return supervise(job, wrap_in_shell(job), env)


def wrap_in_shell(job: SandboxJob, *, before: str = "", after: str = "") -> list[str]:
    """Wraps the command in a shell that reports its exit on stderr and then waits, for a last measurement."""
    largest_file_blocks = (job.options.disk_mb + 1) * MEGABYTE // 512
    steps = [
        f"ulimit -c 0; ulimit -f {largest_file_blocks}",
        "{ echo 1000 >/proc/self/oom_score_adj; } 2>/dev/null",
        before,
        "echo 'reviewlab: started' >&2",
        '(exec "$@") </dev/null 2>&1; code=$?',
        after,
        'echo "reviewlab: exit $code" >&2; read -r _',
    ]
    return ["/bin/sh", "-c", "\n".join(steps), "sh", *job.argv]


def supervise(job: SandboxJob, launcher: Sequence[str], env: Mapping[str, str]) -> RunResult:
    """Runs `launcher`, a command line that ends in `wrap_in_shell(job)`."""
    folders = [job.scratch.path, *filter(None, [job.scratch.shared_cache])]
    monitor, started = ResourceMonitor(folders, job.options), time.monotonic()
    next_check = started + _SECONDS_BETWEEN_CHECKS

    def check() -> Termination | None:
        nonlocal next_check
        if _EXITED.search(process.stderr):
            return Termination.EXITED
        if len(process.stderr) > MEGABYTE:
            return Termination.OUTPUT_LIMIT
        if job.cancelled and job.cancelled.is_set():
            return Termination.TIMEOUT
        if time.monotonic() < next_check:
            return None
        exceeded = monitor.find_exceeded(process.pid, final=False)
        next_check = time.monotonic() + _SECONDS_BETWEEN_CHECKS
        return exceeded

    output_limit = job.options.output_mb * MEGABYTE
    with SupervisedProcess(launcher, cwd=job.scratch.project.path, env=env, kept_bytes=output_limit) as process:
        ending = Termination(process.wait(started + job.options.timeout_seconds, check))
        if ending is Termination.EXITED:
            ending = monitor.find_exceeded(process.pid, final=True) or ending
    seconds = time.monotonic() - started
    # stdout has the command's output, and stderr the reports of the shell and the launcher.
    if ending is Termination.EXITED and _STARTED not in process.stderr:
        cause = process.stderr.decode(errors="replace").strip().rstrip(".") or "no reason given"
        raise ReviewlabError(f"the sandbox did not start: {cause[-500:]}", "`reviewlab doctor` checks the setup.")
    # With no report, the shell itself was killed.
    code = int(exited[1][:3]) if (exited := _EXITED.search(process.stderr)) else 128 + signal.SIGKILL
    if ending is Termination.EXITED and (process.overflowed or len(process.stderr) > MEGABYTE):
        ending = Termination.OUTPUT_LIMIT
    elif ending is Termination.EXITED and code == 128 + signal.SIGXFSZ:
        ending = Termination.DISK_LIMIT
    output = process.stdout.decode(errors="replace")
    return RunResult(ending, code if ending is Termination.EXITED else None, output, seconds)
