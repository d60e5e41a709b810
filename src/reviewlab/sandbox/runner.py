"""Choosing a backend that works on this machine, and running commands through it."""

import shutil
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Event

from reviewlab.core.errors import ReviewlabError
from reviewlab.sandbox.bubblewrap import Bubblewrap
from reviewlab.sandbox.container import Container
from reviewlab.sandbox.job import Backend, RunResult, SandboxJob
from reviewlab.sandbox.options import ENGINES, SandboxOptions
from reviewlab.sandbox.scratch import Scratch, run_folder, scratch_folder
from reviewlab.sandbox.supervisor import Unconfined

_ALTERNATIVES = "name an image for Docker or Podman, or pass --no-sandbox if you trust the code."
_PROBE_SECONDS = 30
# Kernel settings that keep user namespaces from bubblewrap, each with the value that does so and one that does not.
_RESTRICTIONS = (
    ("kernel.apparmor_restrict_unprivileged_userns", "1", "0"),
    ("kernel.unprivileged_userns_clone", "0", "1"),
    ("user.max_user_namespaces", "0", "15000"),
)
_SYSCTL = Path("/proc/sys")


@dataclass(frozen=True)
class Sandbox:
    """A backend with its limits. Threads may share a sandbox, but a scratch folder takes one run at a time."""

    backend: Backend
    options: SandboxOptions
    cancelled: Event | None = None  # once set, it ends the runs of every thread as a timeout would

    @property
    def is_isolated(self) -> bool:
        return not isinstance(self.backend, Unconfined)

    @property
    def uses_host_programs(self) -> bool:
        """False in a container, where interpreters and build tools are the image's."""
        return not isinstance(self.backend, Container)

    def describe(self) -> str:
        options = self.options
        network = ("network allowed, " if options.network else "no network, ") if self.is_isolated else ""
        return (
            f"{self.backend.describe()}: {network}{options.timeout_seconds:g} s, {options.memory_mb} MB of memory, "
            f"{options.processes} processes, {options.disk_mb} MB of disk, {options.output_mb} MB of output"
        )

    def run(
        self,
        scratch: Scratch,
        argv: Sequence[str],
        *,
        env: Mapping[str, str] | None = None,
        read_only: Sequence[Path] = (),
        tools: Sequence[Path] = (),
    ) -> RunResult:
        """Runs `argv` in `scratch.project`. `tools` are visible folders of programs, to put first on PATH."""
        variables = {"HOME": str(scratch.home.path), "LANG": "C.UTF-8", **(env or {})}
        shown = [*_list_read_only(self.options), *read_only]
        with run_folder(scratch) as folder:
            job = SandboxJob(argv, variables, shown, tools, scratch, folder, self.options, self.cancelled)
            return self.backend.run(job)


def open_sandbox(options: SandboxOptions, *, no_sandbox: bool = False) -> Sandbox:
    """The sandbox that these options give here. Where there is none, the error names what to install.

    `no_sandbox` is not among the options, so that no settings file can turn isolation off.
    """
    for folder in _list_read_only(options):
        if not folder.exists():
            raise ReviewlabError(f"the sandbox's read-only folder {folder} does not exist", "Correct the setting.")
    if no_sandbox:
        return Sandbox(Unconfined(), options)
    backend = _open_container(options.image, options.engine) if options.image else _open_bubblewrap(options)
    return Sandbox(backend, options)


def _list_read_only(options: SandboxOptions) -> list[Path]:
    return [Path(folder).expanduser() for folder in options.read_only]


def _open_bubblewrap(options: SandboxOptions) -> Backend:
    if sys.platform != "linux":
        raise ReviewlabError("this system has no built-in sandbox", f"Either {_ALTERNATIVES}")
    if not (program := shutil.which("bwrap")):
        remedy = f"Install bubblewrap (`apt install bubblewrap` or `dnf install bubblewrap`), {_ALTERNATIVES}"
        raise ReviewlabError("there is no sandbox to run reviewed code in", remedy)
    try:
        backend = Bubblewrap(Path(program))
        with scratch_folder() as scratch:
            probe = SandboxOptions(timeout_seconds=_PROBE_SECONDS, network=options.network)
            result = Sandbox(backend, probe).run(scratch, ["true"])
        if result.exit_code == 0:
            return backend
        cause = result.output.strip() or result.ending
    except (ReviewlabError, OSError) as error:
        cause = error.cause if isinstance(error, ReviewlabError) else str(error)
    raise ReviewlabError(f"bubblewrap is installed but does not work here ({cause})", _diagnose(program))


def _diagnose(program: str) -> str:
    """What keeps bubblewrap from working, and how to lift it."""
    for name, forbidding, allowing in _RESTRICTIONS:
        with suppress(OSError):
            if _SYSCTL.joinpath(*name.split(".")).read_text().strip() == forbidding:
                remedy = f"Run `sudo sysctl -w {name}={allowing}`"
                if "apparmor" in name:
                    remedy += (
                        f" on a throw-away machine, give {program} an AppArmor profile with `userns,` on any other"
                    )
                return f"It needs user namespaces, which {name}={forbidding} forbids. {remedy}, {_ALTERNATIVES}"
    return f"It needs user namespaces, which containers often forbid. Run it outside the container, {_ALTERNATIVES}"


def _open_container(image: str, engine: str | None) -> Backend:
    names = (engine,) if engine else ENGINES
    programs = [Path(program) for name in names if (program := shutil.which(name))]
    if not programs:
        raise ReviewlabError(f"there is no container engine to run {image}", f"Install {' or '.join(names)}.")
    for candidate in programs:
        question = [str(candidate), "image", "inspect", image]
        with suppress(subprocess.TimeoutExpired):
            if subprocess.run(question, capture_output=True, timeout=_PROBE_SECONDS).returncode == 0:
                return Container(candidate, image)
    name = programs[0].name
    remedy = f"Start it and run `{name} pull {image}`."
    raise ReviewlabError(f"{name} is not running or lacks the image {image}", remedy)
