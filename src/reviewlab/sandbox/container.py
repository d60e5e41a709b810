"""Isolation by Docker or Podman, in an image that the user names."""

import csv
import io
import os
import subprocess
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from reviewlab.sandbox.accounts import account_ids, hand_over
from reviewlab.sandbox.cleanup import afterwards
from reviewlab.sandbox.job import SandboxJob
from reviewlab.sandbox.result import RunResult, Termination
from reviewlab.sandbox.supervisor import supervise, wrapped
from reviewlab.sandbox.view import plan_view

# Both engines pass the user's proxy settings in unasked, and those can hold a password.
_PROXIES = ("http_proxy", "https_proxy", "ftp_proxy", "all_proxy", "no_proxy")
_REFUSED_A_PROCESS = "reviewlab-process-limit"
_NOTE_REFUSALS = f"""for events in /sys/fs/cgroup/pids.events /sys/fs/cgroup/pids/pids.events; do
  [ -r $events ] && read -r _ refused <$events && [ "$refused" != 0 ] && : >/tmp/{_REFUSED_A_PROCESS}
done"""


class Container:
    def __init__(self, program: Path, image: str) -> None:
        self.name = program.name
        self._program = str(program)
        self._image = image

    def describe(self) -> str:
        return f"{self.name} with the image {self._image}"

    def run(self, job: SandboxJob) -> RunResult:
        hand_over(job)
        container = f"reviewlab-{os.urandom(6).hex()}"
        shell, *arguments = wrapped(job, after=_NOTE_REFUSALS)
        launcher = [
            *(self._program, "run", "--name", container, "--interactive", "--init", "--pull=never"),
            *self._confinement(job),
            *_mounts(job),
            *_environment(job),
            *(f"--workdir={job.scratch.project.path}", f"--entrypoint={shell}", self._image, *arguments),
        ]
        with afterwards('"$1" kill "$2"; "$1" rm --force --volumes "$2"', self._program, container):
            result = supervise(job, launcher, os.environ)
            ending = self._limit_reached(job, container)
        return replace(result, ending=ending, exit_code=None) if ending else result

    def _confinement(self, job: SandboxJob) -> Iterator[str]:
        options, (user, group) = job.options, account_ids()
        yield from ("--read-only", "--cap-drop=ALL", "--security-opt=no-new-privileges", "--log-driver=none")
        yield from (f"--memory={options.memory_mb}m", f"--memory-swap={options.memory_mb}m")
        yield from (f"--pids-limit={options.processes}", f"--user={user}:{group}")
        if not options.network:
            yield "--network=none"
        if self.name == "podman" and os.geteuid() != 0:
            yield "--userns=keep-id"

    def _limit_reached(self, job: SandboxJob, container: str) -> Termination | None:
        question = [self._program, "inspect", "--format={{.State.OOMKilled}}", container]
        if subprocess.run(question, capture_output=True).stdout.strip() == b"true":
            return Termination.MEMORY_LIMIT
        return Termination.PROCESS_LIMIT if os.path.lexists(job.folder / "tmp" / _REFUSED_A_PROCESS) else None


def _mounts(job: SandboxJob) -> Iterator[str]:
    yield _mount("type=bind", f"source={job.folder / 'tmp'}", "target=/tmp")
    for folder in (job.scratch.project.path, job.scratch.home.path):
        yield _mount("type=bind", f"source={folder}", f"target={folder}")
    for path, is_shown in plan_view(job.read_only, job.scratch.hidden).mounts.items():
        source = ("type=bind", f"source={path}") if is_shown else ("type=tmpfs",)
        yield _mount(*source, f"target={path}", "readonly")


def _mount(*fields: str) -> str:
    """The engines read this as CSV, so a comma in a path must be quoted."""
    line = io.StringIO()
    csv.writer(line).writerow(fields)
    return "--mount=" + line.getvalue().removesuffix("\r\n")


def _environment(job: SandboxJob) -> Iterator[str]:
    cleared = {name: "" for proxy in _PROXIES for name in (proxy, proxy.upper())}
    return (f"--env={name}={value}" for name, value in {**cleared, "TMPDIR": "/tmp", **job.env}.items())
