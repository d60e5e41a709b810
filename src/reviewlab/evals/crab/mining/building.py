"""Building one snapshot, and naming what went wrong."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field, replace

from reviewlab.builds import BuildSystem, TestOutcome, detect
from reviewlab.core.errors import ReviewlabError
from reviewlab.evals.crab.builds import CannotFetch, FreshBuild, NoTool, Tested
from reviewlab.evals.crab.mining.outcomes import MiningError, Setback
from reviewlab.evals.crab.mining.snapshots import Snapshot
from reviewlab.evals.crab.reasons import FailureReason
from reviewlab.runtime.progress import Logger
from reviewlab.sandbox import Sandbox, SandboxOptions, open_sandbox, scratch_folder

IMAGES = {"maven": "reviewlab-maven", "gradle": "reviewlab-gradle"}

_MAX_NAMED = 10
_TEST_STEP = re.compile("surefire|forked VM|Test Executor|pytest")


@dataclass(frozen=True)
class SnapshotBuilder:
    """How builds are run. It is sent to the workers, and holds nothing of GitHub's."""

    options: SandboxOptions
    tell: Logger = field(repr=False)  # a cached mark is keyed by the repr
    no_sandbox: bool = False
    docker: bool = False
    wrappers: bool = True

    def sandbox(self, system: str) -> Sandbox:
        image = IMAGES.get(system, self.options.image) if self.docker else self.options.image
        return open_sandbox(replace(self.options, image=image), no_sandbox=self.no_sandbox)

    def check_sandbox(self) -> None:
        """Under `docker`, either image will do: a list may hold projects of one kind only."""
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
    ) -> Tested:
        """Raises `MiningError` if it does not get as far as the tests. `label` names the snapshot in the progress."""
        try:
            sandbox = self.sandbox(system.name)
        except ReviewlabError as error:
            raise MiningError(Setback.NO_TOOL, str(error)) from error
        with scratch_folder() as scratch:
            try:
                snapshot.lay(scratch.project)
                build = FreshBuild(sandbox, scratch, system, repo, wrappers=self.wrappers)
                self.tell(f"  {label}: fetching dependencies")
                build.fetch()
                self.tell(f"  {label}: running the tests")
                return build.test(measured)
            except NoTool as error:
                raise MiningError(Setback.NO_TOOL, str(error)) from error
            except CannotFetch as error:
                raise MiningError(
                    Setback.NO_NETWORK if error.was_down else Setback.NO_DEPENDENCIES, error.cause
                ) from error
            except ReviewlabError as error:
                raise MiningError(Setback.CANNOT_BUILD, str(error)) from error


def system_of(files: Collection[str], path: str | None = None) -> BuildSystem:
    """The build system that has a say over this file, or else the project's likeliest."""
    is_python = bool(path and path.endswith(".py"))
    if systems := [system for system in detect(files) if path is None or (system.name == "pytest") == is_python]:
        return systems[0]
    raise MiningError(FailureReason.NO_TESTS if is_python else FailureReason.NO_BUILD_FILE)


def check(tested: Tested) -> None:
    """Raises `MiningError` unless tests ran and all passed. Details hold no timings, so every run gives the same."""
    run = tested.run
    if tested.was_stopped:
        raise MiningError(Setback.LIMIT, run.problem)
    if run.failed_to_compile:
        errors = [f"{error.path}:{error.line}: {error.message}" for error in run.load_errors[:_MAX_NAMED]]
        raise MiningError(FailureReason.COMPILE_FAILED, "\n".join(errors) or tested.breakage or run.problem)
    if failures := tested.failures[:_MAX_NAMED]:
        said = (f"{id_}: {run.results[id_].message.partition(chr(10))[0][:300]}" for id_ in failures)
        raise MiningError(FailureReason.TESTS_FAILED, "\n".join(said))
    if tested.breakage:
        is_testing = run.results or _TEST_STEP.search(tested.breakage)
        raise MiningError(FailureReason.TESTS_FAILED if is_testing else FailureReason.COMPILE_FAILED, tested.breakage)
    if not any(result.outcome is TestOutcome.PASSED for result in run.results.values()):
        raise MiningError(FailureReason.NO_TESTS)
    if not tested.is_green:
        raise MiningError(FailureReason.NO_TEST_RESULTS, run.problem)
