"""What Maven's and Gradle's fresh builds have in common."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping
from hashlib import sha256

from reviewlab.builds.results import TestRun
from reviewlab.evals.crab.builds import jacoco
from reviewlab.evals.crab.builds.site import CannotFetch, Lines, NoTool, Site
from reviewlab.sandbox import RunResult, Termination

_NOT_FOUND = (126, 127)
_NAMES_DEPENDENCIES = re.compile(r"(^|/)(\.mvn|gradle|buildSrc|build-logic)/|(^|/)gradle\.properties$|\.lockfile$")
_SOURCE_SET = re.compile(r"(.*/)?src/\w+/\w+/")


class JvmToolkit(ABC):
    program: str
    downloads: tuple[str, ...]  # folders of the home
    breakage: re.Pattern[str]
    unresolved: re.Pattern[str]

    def __init__(self, site: Site) -> None:
        self._site = site
        self._launcher = self.program
        self._no_jacoco = ""

    def fetch(self) -> None:
        """Where the same build files have been fetched for before, the network is not used at all."""
        site, stamp = self._site, self._stamp()
        notes = site.store.restore(site.scratch.home)
        wrapper = self._wrapper()
        if is_known := notes.get(stamp) in (wrapper, self.program) and stamp in notes:
            self._launcher = notes[stamp]
        elif wrapper and site.run([wrapper, "--version"], network=True).exit_code == 0:
            self._launcher = wrapper
        if not jacoco.is_at_hand():
            self._no_jacoco = jacoco.take_from(site, self._checked(self._fetch_jacoco()).output)
        if not is_known:
            self._fetch_and_keep(notes, stamp)

    def test(self) -> TestRun:
        return self._test(None)

    def test_measuring(self, path: str) -> TestRun:
        return self._test(jacoco.agent_option(self._site, path, self._no_jacoco))

    def lines(self, path: str) -> Lines | None:
        return jacoco.lines(self._site, path)

    def broke(self, output: str) -> bool:
        return self.breakage.search(output) is not None

    @abstractmethod
    def _fetch_dependencies(self) -> RunResult: ...

    @abstractmethod
    def _fetch_jacoco(self) -> RunResult:
        """Downloads `jacoco.JARS` to anywhere in the home."""

    @abstractmethod
    def _test(self, agent: str | None) -> TestRun:
        """`agent` is an option for each JVM that runs tests. The project's own JaCoCo is always off."""

    def _fetch_and_keep(self, notes: Mapping[str, str], stamp: str) -> None:
        site = self._site
        run = self._checked(self._fetch_dependencies())
        is_whole = run.exit_code == 0 and not self.broke(run.output)
        site.store.keep(site.scratch.home, self.downloads, {**notes, **({stamp: self._launcher} if is_whole else {})})
        if run.ending is not Termination.EXITED:
            raise CannotFetch(f"The download was stopped ({run.ending.replace('_', ' ')})")
        # A module that does not compile is also a missing dependency, to the others.
        if not is_whole and self.unresolved.search(run.output) and not site.system.failed_to_compile(run.output):
            raise site.fetch_failure(run.output)
        # The tests start from the same files whether or not this step was needed.
        for name in set(site.scratch.project.files()).difference(site.files):
            site.scratch.project.remove(name)

    def _checked(self, run: RunResult) -> RunResult:
        if run.exit_code in _NOT_FOUND or (run.exit_code and re.search(r"JAVA_HOME.* (not|invalid)", run.output[:500])):
            remedy = "Install it and a JDK, or build in the images with --docker."
            raise NoTool(f"{self.program} cannot be run here", remedy)
        return run

    def _wrapper(self) -> str | None:
        """One that was committed on Windows is not executable, and may have its line ends."""
        name, project = f"{self.program}w", self._site.scratch.project
        if not self._site.uses_wrappers or (script := project.read(name)) is None:
            return None
        project.write(name, script.replace(b"\r\n", b"\n"), executable=True)
        return f"./{name}"

    def _stamp(self) -> str:
        """Of all that decides what is downloaded. A module needs a test runner only once it has tests."""
        site = self._site
        named = [path for path in site.files if site.system.configures_tests(path) or _NAMES_DEPENDENCIES.search(path)]
        source_sets = sorted({found[0] for path in site.files if (found := _SOURCE_SET.match(path))})
        facts = [site.uses_wrappers, site.sandbox.options.image, source_sets]
        return sha256(repr([facts, [(path, site.scratch.project.read(path)) for path in named]]).encode()).hexdigest()
