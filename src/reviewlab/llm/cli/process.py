"""Running a CLI in an empty folder, under a deadline, leaving nothing behind."""

import errno
import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from reviewlab.llm.cancellation import POLL_SECONDS, Cancellation
from reviewlab.llm.failures import NO_USAGE, CallFailed, Failure

MAX_OUTPUT_BYTES = 8 * 2**20


@dataclass(frozen=True)
class Command:
    """A variable set to None is removed. `gives_up` sees stderr as it grows, and ends the run by returning true."""

    arguments: Sequence[str]
    stdin: str = ""
    variables: Mapping[str, str | None] = field(default_factory=dict)
    gives_up: Callable[[str], bool] | None = None


@dataclass(frozen=True)
class Output:
    exit_code: int
    stdout: str
    stderr: str

    @property
    def last_words(self) -> str:
        lines = (self.stderr.strip() or self.stdout.strip()).splitlines()
        return "\n".join([f"exit code {self.exit_code}.", *lines[-3:]])


class CliFolder:
    """A private folder for one run. Our files lie beside `workdir`, where a prompt cannot attach them."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.workdir = root / f"reviewlab-{os.urandom(8).hex()}"
        self.temporary = root / "tmp"
        self.workdir.mkdir()
        self.temporary.mkdir()

    def write(self, name: str, text: str) -> str:
        (self.root / name).write_bytes(text.encode(errors="replace"))
        return str(self.root / name)


@contextmanager
def scratch_folder() -> Iterator[CliFolder]:
    try:
        with tempfile.TemporaryDirectory(prefix="reviewlab-", ignore_cleanup_errors=True) as root:
            yield CliFolder(Path(root).resolve())
    except OSError as error:
        raise CallFailed(Failure.OTHER, f"its temporary folder is unusable: {error}") from error


def run(program: Path, command: Command, scratch: CliFolder, deadline: float, cancellation: Cancellation) -> Output:
    # Files and not pipes: nothing can block on them, and a stray child cannot hold them open against us.
    stdout, stderr = scratch.root / "stdout", scratch.root / "stderr"
    process = _start(program, command, scratch, stdout, stderr)
    try:
        while not _has_ended(process):
            cancellation.check(deadline)
            _check_size(stdout, stderr)
            if command.gives_up and command.gives_up(_read(stderr)):
                break
    finally:
        _kill_group(process)
    _check_size(stdout, stderr)
    return Output(process.returncode, _read(stdout), _read(stderr))


def _start(program: Path, command: Command, scratch: CliFolder, stdout: Path, stderr: Path) -> subprocess.Popen[bytes]:
    folders = {"PWD": str(scratch.workdir), "OLDPWD": None, "TMPDIR": str(scratch.temporary)}
    variables = {**os.environ, **folders, **command.variables}
    with tempfile.TemporaryFile(dir=scratch.root) as stdin, stdout.open("wb") as out, stderr.open("wb") as err:
        stdin.write(command.stdin.encode(errors="replace"))
        stdin.seek(0)
        try:
            return subprocess.Popen(
                [program, *(each.replace("\0", "").encode(errors="replace").decode() for each in command.arguments)],
                stdin=stdin,
                stdout=out,
                stderr=err,
                cwd=scratch.workdir,
                env={name: value for name, value in variables.items() if value is not None},
                start_new_session=True,
            )
        except OSError as error:
            kind = Failure.TOO_LARGE if error.errno == errno.E2BIG else Failure.MISSING_CLI
            raise CallFailed(kind, f"{program} cannot start: {error.strerror}", NO_USAGE) from error


def _has_ended(process: subprocess.Popen[bytes]) -> bool:
    with suppress(subprocess.TimeoutExpired):
        process.wait(POLL_SECONDS)
    return process.returncode is not None


def _kill_group(process: subprocess.Popen[bytes]) -> None:
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True)
    else:
        # macOS answers "not permitted" for a group that holds only dead processes.
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def _check_size(*outputs: Path) -> None:
    if sum(path.stat().st_size for path in outputs) > MAX_OUTPUT_BYTES:
        raise CallFailed(Failure.UNREADABLE, f"it printed more than {MAX_OUTPUT_BYTES // 2**20} MiB")


def _read(path: Path) -> str:
    return path.read_bytes().decode(errors="replace")
