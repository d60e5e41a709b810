"""Isolation by Docker or Podman, in an image that the user names."""

import csv
import io
import os
import shlex
import subprocess
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from reviewlab.runtime.process import run_on_exit
from reviewlab.sandbox.job import RunResult, SandboxJob, Termination, chown_scratch, get_account_ids
from reviewlab.sandbox.mounts import plan_mounts
from reviewlab.sandbox.supervisor import supervise, wrap_in_shell

# Both engines pass the user's proxy settings in unasked, and those can hold a password.
_PROXIES = ("http_proxy", "https_proxy", "ftp_proxy", "all_proxy", "no_proxy")
_PID_LIMIT_MARKER = "reviewlab-process-limit"
_RECORD_PID_LIMIT = f"""for events in /sys/fs/cgroup/pids.events /sys/fs/cgroup/pids/pids.events; do
  [ -r $events ] && read -r _ refused <$events && [ "$refused" != 0 ] && : >/tmp/{_PID_LIMIT_MARKER}
done"""


class Container:
    """The backend for a Docker or Podman image."""

    def __init__(self, program: Path, image: str) -> None:
        self.name = program.name
        self._program = str(program)
        self._image = image

    def describe(self) -> str:
        return f"{self.name} with the image {self._image}"

    def run(self, job: SandboxJob) -> RunResult:
        chown_scratch(job)
        container = f"reviewlab-{os.urandom(6).hex()}"
        tools = "".join(f"{folder}:" for folder in job.tools)
        shell, *arguments = wrap_in_shell(job, before=f"PATH={shlex.quote(tools)}$PATH", after=_RECORD_PID_LIMIT)
        cleared = {name: "" for proxy in _PROXIES for name in (proxy, proxy.upper())}
        launcher = [
            *(self._program, "run", "--name", container, "--interactive", "--init", "--pull=never"),
            *self._make_isolation_flags(job),
            *_make_mount_flags(job),
            *(f"--env={name}={value}" for name, value in {**cleared, "TMPDIR": "/tmp", **job.env}.items()),
            *(f"--workdir={job.scratch.project.path}", f"--entrypoint={shell}", self._image, *arguments),
        ]
        with run_on_exit('"$1" kill "$2"; "$1" rm --force --volumes "$2"', self._program, container):
            result = supervise(job, launcher, os.environ)
            question = [self._program, "inspect", "--format={{.State.OOMKilled}}", container]
            if subprocess.run(question, capture_output=True).stdout.strip() == b"true":
                return replace(result, ending=Termination.MEMORY_LIMIT, exit_code=None)
            if os.path.lexists(job.folder / "tmp" / _PID_LIMIT_MARKER):
                return replace(result, ending=Termination.PROCESS_LIMIT, exit_code=None)
        return result

    def _make_isolation_flags(self, job: SandboxJob) -> Iterator[str]:
        options, (user, group) = job.options, get_account_ids()
        yield from ("--read-only", "--cap-drop=ALL", "--security-opt=no-new-privileges", "--log-driver=none")
        yield from (f"--memory={options.memory_mb}m", f"--memory-swap={options.memory_mb}m")
        yield from (f"--pids-limit={options.processes}", f"--user={user}:{group}")
        if not options.network:
            yield "--network=none"
        if self.name == "podman" and os.geteuid() != 0:
            yield "--userns=keep-id"


def _make_mount_flags(job: SandboxJob) -> Iterator[str]:
    yield _format_mount("type=bind", f"source={job.folder / 'tmp'}", "target=/tmp")
    for folder in job.scratch.writable:
        yield _format_mount("type=bind", f"source={folder}", f"target={folder}")
    plan = plan_mounts(job.read_only, job.scratch.hidden)
    for path, is_shown in plan.mounts.items():
        source = ("type=bind", f"source={path}") if is_shown else ("type=tmpfs",)
        yield _format_mount(*source, f"target={path}", "readonly")
    for path, replacement in plan.select_replacements(job.scratch.replaced).items():
        yield _format_mount("type=bind", f"source={replacement}", f"target={path}", "readonly")


def _format_mount(*fields: str) -> str:
    """Formats a --mount flag. The engines read it as CSV, so a comma in a path must be quoted."""
    line = io.StringIO()
    csv.writer(line).writerow(fields)
    return "--mount=" + line.getvalue().removesuffix("\r\n")
