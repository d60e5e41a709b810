"""Snapshots of a revision's tracked files, and building them."""

import gzip
import io
import re
import tarfile
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from pathlib import Path

from reviewlab.builds import BuildSystem, detect
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.text import decode_path, encode_path
from reviewlab.evals.crab.builds.build import BuildResult, FreshBuild
from reviewlab.evals.crab.builds.workspace import FetchError, MissingToolError
from reviewlab.evals.crab.reasons import FailureReason, MiningError
from reviewlab.git.export import Folder, export
from reviewlab.git.repository import Repository
from reviewlab.git.trees import CommitTree
from reviewlab.runtime.atomic import remove_leftovers
from reviewlab.runtime.outputs import open_output
from reviewlab.runtime.progress import log
from reviewlab.sandbox.options import SandboxOptions
from reviewlab.sandbox.runner import Sandbox, open_sandbox
from reviewlab.sandbox.scratch import scratch_folder

MAX_BYTES = 500_000_000
_LINK = 0o777
_TIME = 1_000_000_000  # of every member, so that the same files always make the same archive
IMAGES = {"maven": "reviewlab-maven", "gradle": "reviewlab-gradle"}
_MAX_NAMED = 10
_TEST_STEP = re.compile("surefire|forked VM|Test Executor|pytest")


@dataclass
class Snapshot:
    """A revision's files in memory, to archive or to send to a worker: each one's mode, and data or link target."""

    files: dict[str, tuple[int, bytes]] = field(default_factory=dict)
    size: int = 0

    @classmethod
    def of(cls, repository: Repository, revision: str) -> "Snapshot":
        export(CommitTree(repository, revision), snapshot := cls())
        return snapshot

    def write(self, name: str, data: bytes, *, executable: bool = False) -> None:
        self.size += len(data)
        if self.size > MAX_BYTES:
            raise MiningError(FailureReason.TOO_LARGE, f"Its files come to more than {MAX_BYTES // 1_000_000} MB")
        self.files[name] = (0o755 if executable else 0o644, data)

    def link(self, name: str, target: str) -> None:
        self.files[name] = (_LINK, encode_path(target))

    def share_with(self, other: "Snapshot") -> None:
        """Shares the files that both snapshots have, so that they are stored and pickled once."""
        self.files = {
            name: other.files[name] if other.files.get(name) == file else file for name, file in self.files.items()
        }

    def write_to(self, folder: Folder) -> None:
        for name, (mode, data) in self.files.items():
            if mode == _LINK:
                folder.link(name, decode_path(data))
            else:
                folder.write(name, data, executable=bool(mode & 0o100))

    def archive(self, path: Path) -> None:
        remove_leftovers(path)
        with (
            open_output(path) as file,
            gzip.GzipFile("", "wb", 6, file, 0) as packed,
            tarfile.open(fileobj=packed, mode="w") as tar,
        ):
            for name, (mode, data) in sorted(self.files.items()):
                member = tarfile.TarInfo(name)
                member.mode, member.mtime = mode, _TIME
                if mode == _LINK:
                    member.type, member.linkname = tarfile.SYMTYPE, decode_path(data)
                else:
                    member.size = len(data)
                tar.addfile(member, io.BytesIO(data))


@dataclass(frozen=True)
class SnapshotBuilder:
    """Builds snapshots in the sandbox. It is sent to the workers, and holds no token."""

    options: SandboxOptions
    no_sandbox: bool = False
    docker: bool = False
    wrappers: bool = True

    def sandbox(self, system: str) -> Sandbox:
        image = IMAGES.get(system, self.options.image) if self.docker else self.options.image
        return open_sandbox(replace(self.options, image=image), no_sandbox=self.no_sandbox)

    def check_sandbox(self) -> None:
        """Raises unless there is a sandbox. Under `docker` either image will do, since a list may need only one."""
        problems = []
        for system in IMAGES:
            try:
                self.sandbox(system)
                return
            except ReviewlabError as error:
                problems.append(error)
        if self.docker:
            remedy = f"Start Docker or Podman, and run `docker build -t {IMAGES['maven']} - <docker/maven.Dockerfile`."
            raise ReviewlabError(problems[0].cause, remedy)
        raise problems[0]

    def build(
        self, repo: str, label: str, snapshot: Snapshot, system: BuildSystem, measured: str | None = None
    ) -> BuildResult:
        """Builds and tests a snapshot, logged as `label`. Raises `MiningError` if it does not reach the tests."""
        try:
            sandbox = self.sandbox(system.name)
        except ReviewlabError as error:
            raise MiningError(FailureReason.NO_TOOL, str(error)) from error
        with scratch_folder() as scratch:
            try:
                snapshot.write_to(scratch.project)
                build = FreshBuild(sandbox, scratch, system, repo, wrappers=self.wrappers)
                log(f"  {label}: fetching dependencies")
                build.fetch()
                log(f"  {label}: running the tests")
                return build.test(measured)
            except MissingToolError as error:
                raise MiningError(FailureReason.NO_TOOL, str(error)) from error
            except FetchError as error:
                reason = FailureReason.NO_NETWORK if error.was_down else FailureReason.NO_DEPENDENCIES
                raise MiningError(reason, error.cause) from error
            except ReviewlabError as error:
                raise MiningError(FailureReason.CANNOT_BUILD, str(error)) from error


def detect_system(files: Collection[str], path: str | None = None) -> BuildSystem:
    """The build system that builds this file, or else the project's likeliest."""
    is_python = bool(path and path.endswith(".py"))
    names = [*["maven", "gradle"] * (not is_python), *["pytest"] * (is_python or path is None)]
    if systems := [system for system in detect(files) if system.name in names]:
        return systems[0]
    raise MiningError(FailureReason.NO_TESTS if is_python else FailureReason.NO_BUILD_FILE)


def require_passing(tested: BuildResult) -> None:
    """Raises `MiningError` unless tests ran and all passed. Details hold no timings, so every run gives the same."""
    run = tested.run
    if tested.was_stopped:
        raise MiningError(FailureReason.LIMIT, run.problem)
    if run.failed_to_compile:
        errors = [f"{error.path}:{error.line}: {error.message}" for error in run.load_errors[:_MAX_NAMED]]
        raise MiningError(FailureReason.COMPILE_FAILED, "\n".join(errors) or tested.build_error or run.problem)
    if failures := tested.failures[:_MAX_NAMED]:
        messages = (f"{id_}: {run.results[id_].message.partition(chr(10))[0][:300]}" for id_ in failures)
        raise MiningError(FailureReason.TESTS_FAILED, "\n".join(messages))
    if tested.build_error:
        is_testing = run.results or _TEST_STEP.search(tested.build_error)
        reason = FailureReason.TESTS_FAILED if is_testing else FailureReason.COMPILE_FAILED
        raise MiningError(reason, tested.build_error)
    if not tested.passing_tests:
        raise MiningError(FailureReason.NO_TESTS)
    if not tested.has_passed:
        raise MiningError(FailureReason.NO_TEST_RESULTS, run.problem)
