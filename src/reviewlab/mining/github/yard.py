"""Building one snapshot, and naming what went wrong."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field, replace

from reviewlab.builds import BuildSystem, Outcome, detect
from reviewlab.builds.fresh import CannotFetch, FreshBuild, NoTool, Tested
from reviewlab.cases.crab.reasons import Reason
from reviewlab.cases.progress import Tell
from reviewlab.core.errors import ReviewlabError
from reviewlab.mining.github.outcomes import Failed, Setback
from reviewlab.mining.github.snapshots import Snapshot
from reviewlab.sandbox import Sandbox, SandboxOptions, open_sandbox, scratch_folder

IMAGES = {"maven": "reviewlab-maven", "gradle": "reviewlab-gradle"}

_MAX_NAMED = 10
_TEST_STEP = re.compile("surefire|forked VM|Test Executor|pytest")


@dataclass(frozen=True)
class Yard:
    """How builds are run. It is sent to the workers, and holds nothing of GitHub's."""

    options: SandboxOptions
    tell: Tell = field(repr=False)  # a cached mark is keyed by the repr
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
        """Raises `Failed` if it does not get as far as the tests. `label` names the snapshot in the progress."""
        try:
            sandbox = self.sandbox(system.name)
        except ReviewlabError as error:
            raise Failed(Setback.NO_TOOL, str(error)) from error
        with scratch_folder() as scratch:
            try:
                snapshot.lay(scratch.project)
                build = FreshBuild(sandbox, scratch, system, repo, wrappers=self.wrappers)
                self.tell(f"  {label}: fetching dependencies")
                build.fetch()
                self.tell(f"  {label}: running the tests")
                return build.test(measured)
            except NoTool as error:
                raise Failed(Setback.NO_TOOL, str(error)) from error
            except CannotFetch as error:
                raise Failed(Setback.NO_NETWORK if error.was_down else Setback.NO_DEPENDENCIES, error.cause) from error
            except ReviewlabError as error:
                raise Failed(Setback.CANNOT_BUILD, str(error)) from error


def system_of(files: Collection[str], path: str | None = None) -> BuildSystem:
    """The build system that has a say over this file, or else the project's likeliest."""
    is_python = bool(path and path.endswith(".py"))
    if systems := [each for each in detect(files) if path is None or (each.name == "pytest") == is_python]:
        return systems[0]
    raise Failed(Reason.NO_TESTS if is_python else Reason.NO_BUILD_FILE)


def check(tested: Tested) -> None:
    """Raises `Failed` unless tests ran and all passed. Details hold no timings, so that every run gives the same."""
    run = tested.run
    if tested.was_stopped:
        raise Failed(Setback.LIMIT, run.problem)
    if run.failed_to_compile:
        errors = [f"{each.path}:{each.line}: {each.message}" for each in run.load_errors[:_MAX_NAMED]]
        raise Failed(Reason.COMPILE_FAILED, "\n".join(errors) or tested.breakage or run.problem)
    if failures := tested.failures[:_MAX_NAMED]:
        said = (f"{id_}: {run.results[id_].message.partition(chr(10))[0][:300]}" for id_ in failures)
        raise Failed(Reason.TESTS_FAILED, "\n".join(said))
    if tested.breakage:
        is_testing = run.results or _TEST_STEP.search(tested.breakage)
        raise Failed(Reason.TESTS_FAILED if is_testing else Reason.COMPILE_FAILED, tested.breakage)
    if not any(result.outcome is Outcome.PASSED for result in run.results.values()):
        raise Failed(Reason.NO_TESTS)
    if not tested.is_green:
        raise Failed(Reason.NO_TEST_RESULTS, run.problem)
