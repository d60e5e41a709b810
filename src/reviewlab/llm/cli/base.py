"""What the three CLIs share: finding the program, learning what its version offers, and the shape of a call."""

import os
import re
import shutil
import threading
import time
from abc import abstractmethod
from dataclasses import replace
from pathlib import Path
from typing import ClassVar

from reviewlab.llm.adapter import Adapter
from reviewlab.llm.cancellation import POLL_SECONDS, Cancellation
from reviewlab.llm.cli.process import CliFolder, Command, Output, run, scratch_folder
from reviewlab.llm.failures import NO_USAGE, CallFailed, Failure
from reviewlab.llm.model import Reply, Request, Status
from reviewlab.llm.options import ModelOptions
from reviewlab.runtime.cache import DiskCache, digest

# A prompt that began with `/name` would be run as one of the CLI's own commands.
OPENING = "The request follows.\n\n"
# With no system text, a CLI falls back to its coding-agent instructions or refuses to start.
_PLAIN_SYSTEM = "Answer the request."
_STATUS_SECONDS = 30
_DAY = 24 * 3600


def remedies_for(package: str, login: str) -> dict[Failure, str]:
    return {
        Failure.MISSING_CLI: f"Install it with `npm install -g {package}`, or give its path as `executable`.",
        Failure.UNSUPPORTED_CLI: f"Update it with `npm install -g {package}@latest`.",
        Failure.LOGIN: login,
    }


class CliModel(Adapter):
    required_flags: ClassVar[tuple[str, ...]]
    routing_variables: ClassVar[tuple[str, ...]]
    help_arguments: ClassVar[tuple[str, ...]] = ("--help",)
    overhead_tokens = 1000

    def __init__(self, model: str, options: ModelOptions, cancellation: Cancellation) -> None:
        super().__init__(model, options, cancellation)
        self._offers: frozenset[str] | None = None
        self._learning = threading.Lock()

    @abstractmethod
    def _command(self, request: Request, scratch: CliFolder, offers: frozenset[str]) -> Command: ...

    @abstractmethod
    def _read_reply(self, output: Output, request: Request) -> Reply: ...

    @abstractmethod
    def _logged_in(self, deadline: float) -> bool | None: ...

    def _tidy(self, scratch: CliFolder) -> None:
        """Removes what the CLI kept of a call outside the scratch folder."""

    def status(self) -> Status:
        status, deadline = Status(installed=False), time.monotonic() + _STATUS_SECONDS
        try:
            with self.cancellation.call():
                status = Status(installed=True, location=str(self._program()))
                version = re.search(r"\d+\.\d+[\w.+-]*", self._query(deadline, "--version").stdout)
                status = replace(status, version=version[0] if version else None)
                # An old version could take the words of the login check for a prompt, so it is refused first.
                self._checked_offers(deadline)
                status = replace(status, logged_in=self._logged_in(deadline))
        except CallFailed as failed:
            return replace(status, problem=self._problem(failed))
        return (
            replace(status, problem=self._problem(CallFailed(Failure.LOGIN))) if status.logged_in is False else status
        )

    def _route(self) -> list[object]:
        return [self.options.executable, self.options.arguments, *map(os.environ.get, self.routing_variables)]

    def _call(self, request: Request) -> Reply:
        offers = self._checked_offers(request.deadline)
        request = replace(request, system=request.system.strip() or _PLAIN_SYSTEM, prompt=OPENING + request.prompt)
        with scratch_folder() as scratch:
            command = self._command(request, scratch, offers)
            try:
                output = run(self._program(), command, scratch, request.deadline, self.cancellation)
            finally:
                self._tidy(scratch)
        return self._read_reply(output, request)

    def _chosen_arguments(self) -> list[str]:
        return [*(["--model", self.model] if self.model else []), *self.options.arguments]

    def _program(self) -> Path:
        wanted = os.path.expanduser(self.options.executable or self.provider)  # noqa: PTH111 (Path drops "./")
        # A relative entry in PATH would find a program in the tree under review.
        folders = os.pathsep.join(folder for folder in os.get_exec_path() if Path(folder).is_absolute())
        if found := shutil.which(wanted, path=folders):
            return Path(found).absolute()
        raise CallFailed(Failure.MISSING_CLI, f"no program '{wanted}' was found", NO_USAGE)

    def _query(self, deadline: float, *arguments: str) -> Output:
        """Runs one of the CLI's commands that call no model."""
        try:
            with scratch_folder() as scratch:
                return run(self._program(), Command(arguments), scratch, deadline, self.cancellation)
        except CallFailed as failed:
            raise CallFailed(failed.kind, failed.detail, NO_USAGE) from failed

    def _checked_offers(self, deadline: float) -> frozenset[str]:
        while not self._learning.acquire(timeout=POLL_SECONDS):
            self.cancellation.check(deadline, NO_USAGE)
        try:
            if self._offers is None:
                self._offers = self._remembered_offers(deadline)
        finally:
            self._learning.release()
        if missing := [flag for flag in self.required_flags if flag not in self._offers]:
            raise CallFailed(Failure.UNSUPPORTED_CLI, f"it has no {', '.join(missing)}", NO_USAGE)
        return self._offers

    def _remembered_offers(self, deadline: float) -> frozenset[str]:
        program = self._program().resolve()
        details = program.stat()
        # The day is in the key because a version manager's shim stays the same when the CLI behind it changes.
        key = digest(self.provider, str(program), details.st_size, details.st_ctime_ns, time.time() // _DAY)
        store = DiskCache("cli-offers", max_bytes=2**20)
        if isinstance(known := store.get(key), list) and all(flag in known for flag in self.required_flags):
            return frozenset(map(str, known))
        offers = self._ask_offers(deadline)
        store.put(key, sorted(offers))
        return offers

    def _ask_offers(self, deadline: float) -> frozenset[str]:
        """The names of the flags, and of anything else optional, that the installed version knows."""
        return frozenset(re.findall(r"--[a-z][\w-]*", self._listing(deadline, *self.help_arguments)))

    def _listing(self, deadline: float, *arguments: str) -> str:
        output = self._query(deadline, *arguments)
        if output.exit_code:
            raise CallFailed(Failure.UNSUPPORTED_CLI, f"`{' '.join(arguments)}` gave {output.last_words}", NO_USAGE)
        return output.stdout
