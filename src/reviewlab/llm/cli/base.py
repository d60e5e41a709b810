"""What the agent CLIs share: finding the program, checking its flags, and running it in an empty folder."""

import errno
import os
import re
import shutil
import tempfile
import threading
import time
from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import ClassVar

from reviewlab.core.errors import ReviewlabError
from reviewlab.llm.cancellation import POLL_SECONDS, Cancellation
from reviewlab.llm.failures import NO_USAGE, CallFailed, Failure
from reviewlab.llm.model import Model, Reply, Request, Status
from reviewlab.llm.options import ModelOptions
from reviewlab.runtime.cache import DiskCache, digest
from reviewlab.runtime.process import SupervisedProcess

MAX_OUTPUT_BYTES = 8 * 2**20
# A prompt that began with `/name` would be run as one of the CLI's own commands.
_PROMPT_PREFIX = "The request follows.\n\n"
# With no system text, a CLI falls back to its coding-agent instructions or refuses to start.
_PLAIN_SYSTEM = "Answer the request."
_STATUS_SECONDS = 30
_DAY = 24 * 3600


@dataclass(frozen=True)
class Command:
    """One run of a CLI. A variable set to None is removed. `should_abort` is given stderr as it grows."""

    arguments: Sequence[str]
    stdin: str = ""
    variables: Mapping[str, str | None] = field(default_factory=dict)
    should_abort: Callable[[str], bool] | None = None


@dataclass(frozen=True)
class Output:
    """What a CLI printed, and its exit code."""

    exit_code: int
    stdout: str
    stderr: str

    @property
    def tail(self) -> str:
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


def make_remedies(package: str, login: str) -> dict[Failure, str]:
    return {
        Failure.MISSING_CLI: f"Install it with `npm install -g {package}`, or give its path as `executable`.",
        Failure.UNSUPPORTED_CLI: f"Update it with `npm install -g {package}@latest`.",
        Failure.LOGIN: login,
    }


class CliModel(Model):
    """A model that is called by running an agent CLI. A version that lacks one of `required_flags` is refused."""

    required_flags: ClassVar[tuple[str, ...]]
    routing_variables: ClassVar[tuple[str, ...]]
    help_arguments: ClassVar[tuple[str, ...]] = ("--help",)
    overhead_tokens = 1000

    def __init__(self, model: str, options: ModelOptions, cancellation: Cancellation | None) -> None:
        super().__init__(model, options, cancellation)
        if options.base_url is not None or options.api_key_env is not None:
            # Ignoring them would send the code to a server that the user did not mean.
            remedy = "Set them in the CLI's own settings, or use anthropic:MODEL or openai:MODEL."
            raise ReviewlabError(f"{self.name} is a CLI, which takes no base-url or api-key-env", remedy)
        self._capabilities: frozenset[str] | None = None
        self._probe_lock = threading.Lock()

    @abstractmethod
    def _build_command(self, request: Request, scratch: CliFolder, capabilities: frozenset[str]) -> Command: ...

    @abstractmethod
    def _read_reply(self, output: Output, request: Request) -> Reply: ...

    def _check_login(self, deadline: float) -> bool | None:
        """Whether the user is logged in, or None if the CLI cannot tell."""
        return None

    def _clean_up(self, scratch: CliFolder) -> None:
        """Removes what the CLI kept of a call outside the scratch folder."""

    def status(self) -> Status:
        status, deadline = Status(installed=False), time.monotonic() + _STATUS_SECONDS
        try:
            with self.cancellation.call():
                status = Status(installed=True, location=str(self._find_program()))
                version = re.search(r"\d+\.\d+[\w.+-]*", self._query(deadline, "--version").stdout)
                status = replace(status, version=version[0] if version else None)
                # An old version could take the words of the login check for a prompt, so it is refused first.
                self._check_capabilities(deadline)
                status = replace(status, logged_in=self._check_login(deadline))
        except CallFailed as failed:
            return replace(status, problem=self._describe_failure(failed))
        if status.logged_in is False:
            return replace(status, problem=self._describe_failure(CallFailed(Failure.LOGIN)))
        return status

    def _list_routing(self) -> list[object]:
        return [self.options.executable, self.options.arguments, *map(os.environ.get, self.routing_variables)]

    def _call(self, request: Request) -> Reply:
        capabilities = self._check_capabilities(request.deadline)
        system = request.system.strip() or _PLAIN_SYSTEM
        request = replace(request, system=system, prompt=_PROMPT_PREFIX + request.prompt)
        with _make_cli_folder() as scratch:
            command = self._build_command(request, scratch, capabilities)
            try:
                output = self._run(command, scratch, request.deadline)
            finally:
                self._clean_up(scratch)
        return self._read_reply(output, request)

    def _list_user_arguments(self) -> list[str]:
        return [*(["--model", self.model] if self.model else []), *self.options.arguments]

    def _find_program(self) -> Path:
        wanted = os.path.expanduser(self.options.executable or self.provider)  # noqa: PTH111 (Path drops "./")
        # A relative entry in PATH would find a program in the tree under review.
        folders = os.pathsep.join(folder for folder in os.get_exec_path() if Path(folder).is_absolute())
        if found := shutil.which(wanted, path=folders):
            return Path(found).absolute()
        raise CallFailed(Failure.MISSING_CLI, f"no program '{wanted}' was found", NO_USAGE)

    def _query(self, deadline: float, *arguments: str) -> Output:
        """Runs one of the CLI's commands that call no model."""
        try:
            with _make_cli_folder() as scratch:
                return self._run(Command(arguments), scratch, deadline)
        except CallFailed as failed:
            raise CallFailed(failed.kind, failed.detail, NO_USAGE) from failed

    def _check_capabilities(self, deadline: float) -> frozenset[str]:
        while not self._probe_lock.acquire(timeout=POLL_SECONDS):
            self.cancellation.check(deadline, NO_USAGE)
        try:
            if self._capabilities is None:
                self._capabilities = self._load_capabilities(deadline)
        finally:
            self._probe_lock.release()
        if missing := [flag for flag in self.required_flags if flag not in self._capabilities]:
            raise CallFailed(Failure.UNSUPPORTED_CLI, f"it has no {', '.join(missing)}", NO_USAGE)
        return self._capabilities

    def _load_capabilities(self, deadline: float) -> frozenset[str]:
        program = self._find_program().resolve()
        details = program.stat()
        # The day is in the key because a version manager's shim stays the same when the CLI behind it changes.
        key = digest(self.provider, str(program), details.st_size, details.st_ctime_ns, time.time() // _DAY)
        store = DiskCache("cli-offers", max_bytes=2**20)
        if isinstance(known := store.get(key), list) and all(flag in known for flag in self.required_flags):
            return frozenset(map(str, known))
        capabilities = self._probe_capabilities(deadline)
        store.put(key, sorted(capabilities))
        return capabilities

    def _probe_capabilities(self, deadline: float) -> frozenset[str]:
        """The names of the flags, and of anything else optional, that the installed version knows."""
        return frozenset(re.findall(r"--[a-z][\w-]*", self._read_listing(deadline, *self.help_arguments)))

    def _read_listing(self, deadline: float, *arguments: str) -> str:
        output = self._query(deadline, *arguments)
        if output.exit_code:
            raise CallFailed(Failure.UNSUPPORTED_CLI, f"`{' '.join(arguments)}` gave {output.tail}", NO_USAGE)
        return output.stdout

    def _run(self, command: Command, scratch: CliFolder, deadline: float) -> Output:
        program = self._find_program()
        arguments = [word.replace("\0", "").encode(errors="replace").decode() for word in command.arguments]
        folders = {"PWD": str(scratch.workdir), "OLDPWD": None, "TMPDIR": str(scratch.temporary)}
        variables = {**os.environ, **folders, **command.variables}
        try:
            process = SupervisedProcess(
                [str(program), *arguments],
                cwd=scratch.workdir,
                env={name: value for name, value in variables.items() if value is not None},
                stdin=command.stdin.encode(errors="replace"),
                kept_bytes=MAX_OUTPUT_BYTES,
                output_folder=scratch.root,  # Node may exit before it has flushed a pipe
            )
        except OSError as error:
            kind = Failure.TOO_LARGE if error.errno == errno.E2BIG else Failure.MISSING_CLI
            raise CallFailed(kind, f"{program} cannot start: {error.strerror}", NO_USAGE) from error

        def should_stop() -> bool:
            self.cancellation.check(deadline)
            return command.should_abort is not None and command.should_abort(process.stderr.decode(errors="replace"))

        with process:
            if process.wait(deadline, should_stop) == "timeout":
                raise CallFailed(Failure.TIMEOUT)
        if process.overflowed or len(process.stdout) + len(process.stderr) > MAX_OUTPUT_BYTES:
            raise CallFailed(Failure.UNREADABLE, f"it printed more than {MAX_OUTPUT_BYTES // 2**20} MiB")
        stdout, stderr = process.stdout.decode(errors="replace"), process.stderr.decode(errors="replace")
        return Output(process.exit_code, stdout, stderr)


@contextmanager
def _make_cli_folder() -> Iterator[CliFolder]:
    try:
        with tempfile.TemporaryDirectory(prefix="reviewlab-", ignore_cleanup_errors=True) as root:
            yield CliFolder(Path(root).resolve())
    except OSError as error:
        raise CallFailed(Failure.OTHER, f"its temporary folder is unusable: {error}") from error
