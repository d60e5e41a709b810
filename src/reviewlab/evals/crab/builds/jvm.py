"""Building with Maven and Gradle."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping
from hashlib import sha256

from reviewlab.builds.jvm import jacoco, jacoco_jars
from reviewlab.builds.results import CoverageUnknown, TestRun
from reviewlab.evals.crab.builds.workspace import FetchError, LineHits, MissingToolError, Workspace
from reviewlab.sandbox.job import RunResult, Termination

_NOT_FOUND = (126, 127)
_NAMES_DEPENDENCIES = re.compile(r"(^|/)(\.mvn|gradle|buildSrc|build-logic)/|(^|/)gradle\.properties$|\.lockfile$")
_SOURCE_SET = re.compile(r"(.*/)?src/\w+/\w+/")
_MAX_JAR_BYTES = 4 << 20
_OPTIONS = ("-q", "-Djacoco.skip=true")
# Surefire downloads its runner only once it has test classes in hand. This gives it all of them, and no method.
_NO_TEST = ("-Dtest=*#reviewlabRunsNoTest", "-DfailIfNoTests=false", "-Dsurefire.failIfNoSpecifiedTests=false")
_JACOCO_PROJECT = ".reviewlab/fetch-jacoco"
_INIT_SCRIPT = b"""\
gradle.taskGraph.whenReady { graph ->
    graph.allTasks.findAll { it instanceof Test }.each { task ->
        task.extensions.findByName('jacoco')?.enabled = false
        if (System.getenv('REVIEWLAB_FETCH')) {
            task.actions = []
            task.doLast { task.classpath.files }
        }
    }
}
"""


class JvmToolkit(ABC):
    """The steps that Maven and Gradle share."""

    program: str
    downloads: tuple[str, ...]  # folders of the home
    failure_pattern: re.Pattern[str]
    unresolved_pattern: re.Pattern[str]

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._launcher = self.program
        self._no_jacoco = ""

    def fetch(self) -> None:
        """Downloads dependencies, unless those of the same build files are cached."""
        workspace, key = self._workspace, self._hash_build_files()
        notes = workspace.store.restore(workspace.scratch.home)
        wrapper = self._prepare_wrapper()
        if is_known := notes.get(key) in (wrapper, self.program) and key in notes:
            self._launcher = notes[key]
        elif wrapper and workspace.run([wrapper, "--version"], network=True).exit_code == 0:
            self._launcher = wrapper
        if not jacoco_jars.is_cached():
            self._cache_jacoco()
        if is_known:
            return
        run = self._require_tool(self._fetch_dependencies())
        if is_whole := run.exit_code == 0 and not self.has_build_error(run.output):
            notes[key] = self._launcher
        workspace.store.save(workspace.scratch.home, self.downloads, notes)
        if run.ending is not Termination.EXITED:
            raise FetchError(f"The download was stopped ({run.ending.replace('_', ' ')})")
        # A module that does not compile is also a missing dependency, to the others.
        is_unresolved = not is_whole and self.unresolved_pattern.search(run.output)
        if is_unresolved and not workspace.system.failed_to_compile(run.output):
            raise workspace.fetch_failure(run.output)
        # The tests start from the same files whether or not this step was needed.
        for name in set(workspace.scratch.project.files()).difference(workspace.files):
            workspace.scratch.project.remove(name)

    def test(self) -> TestRun:
        return self._test(None)

    def test_with_coverage(self, path: str) -> TestRun:
        if not jacoco_jars.is_cached():
            raise CoverageUnknown(self._no_jacoco)
        return self._test(jacoco.make_agent_option(self._workspace.scratch, [path]))

    def read_lines(self, path: str) -> LineHits | None:
        workspace = self._workspace
        measured = jacoco.read_coverage(
            workspace.scratch, [path], workspace.files, workspace.system.is_test, workspace.run
        )
        lines = measured.get(path)
        return {line: line in lines.ran for line in sorted(lines.ran | lines.missed)} if lines else None

    def has_build_error(self, output: str) -> bool:
        return self.failure_pattern.search(output) is not None

    @abstractmethod
    def _fetch_dependencies(self) -> RunResult: ...

    @abstractmethod
    def _fetch_jacoco(self) -> RunResult:
        """Downloads `jacoco_jars.JARS` to anywhere in the home."""

    @abstractmethod
    def _test(self, agent: str | None) -> TestRun:
        """Runs the tests. `agent` is an option for each JVM that runs tests. The project's own JaCoCo is always off."""

    def _cache_jacoco(self) -> None:
        errors = self._workspace.summarize_errors(self._require_tool(self._fetch_jacoco()).output)
        self._no_jacoco = f"JaCoCo {jacoco_jars.VERSION} could not be downloaded: {errors}"
        home, names = self._workspace.scratch.home, tuple(jar.name for jar in jacoco_jars.JARS)
        jacoco_jars.cache_jars(home.read(name, _MAX_JAR_BYTES) or b"" for name in home.files() if name.endswith(names))

    def _write_project(self, files: Mapping[str, str]) -> str:
        for name, text in files.items():
            self._workspace.scratch.home.write(f"{_JACOCO_PROJECT}/{name}", text.encode())
        return self._workspace.home_path(_JACOCO_PROJECT)

    def _require_tool(self, run: RunResult) -> RunResult:
        if run.exit_code in _NOT_FOUND or (run.exit_code and re.search(r"JAVA_HOME.* (not|invalid)", run.output[:500])):
            remedy = "Install it and a JDK, or build in the images with --docker."
            raise MissingToolError(f"{self.program} cannot be run here", remedy)
        return run

    def _prepare_wrapper(self) -> str | None:
        """Makes the project's wrapper runnable, and returns it. One from Windows lacks the mode, and may have CRLF."""
        name, project = f"{self.program}w", self._workspace.scratch.project
        if not self._workspace.uses_wrappers or (script := project.read(name)) is None:
            return None
        project.write(name, script.replace(b"\r\n", b"\n"), executable=True)
        return f"./{name}"

    def _hash_build_files(self) -> str:
        """A digest of all that decides what is downloaded. A module needs a test runner only once it has tests."""
        workspace = self._workspace
        configures = workspace.system.configures_tests
        named = [path for path in workspace.files if configures(path) or _NAMES_DEPENDENCIES.search(path)]
        source_sets = sorted({found[0] for path in workspace.files if (found := _SOURCE_SET.match(path))})
        facts = [workspace.uses_wrappers, workspace.sandbox.options.image, source_sets]
        contents = [(path, workspace.scratch.project.read(path)) for path in named]
        return sha256(repr([facts, contents]).encode()).hexdigest()


class MavenToolkit(JvmToolkit):
    """Builds with Maven."""

    program = "mvn"
    downloads = (".m2/repository", ".m2/wrapper")
    failure_pattern = re.compile(r"(?m)^\[ERROR\] .*(Failed to execute goal|forked VM terminated|\[Help \d+\])")
    unresolved_pattern = re.compile(r"(?i)could not (be )?resolve|non-resolvable|unresolve?able|could not transfer")

    def _fetch_dependencies(self) -> RunResult:
        return self._workspace.run([self._launcher, *_OPTIONS, *_NO_TEST, "test"], network=True)

    def _fetch_jacoco(self) -> RunResult:
        pom = f"{self._write_project(jacoco_jars.MAVEN_PROJECT)}/pom.xml"
        return self._workspace.run([self._launcher, "-q", "-f", pom, "compile"], network=True)

    def _test(self, agent: str | None) -> TestRun:
        """A POM's own `<argLine>` or `forkCount` would drop an agent that was given in any other way."""
        env = {"JAVA_TOOL_OPTIONS": f'"{agent}"'} if agent else {}
        return self._workspace.test(" ".join([self._launcher, *_OPTIONS, "test"]), env)


class GradleToolkit(JvmToolkit):
    """Builds with Gradle, which an init script configures."""

    program = "gradle"
    # The generated jars are no download, but Gradle would make their 180 MB anew in every home.
    downloads = (
        ".gradle/caches/modules-2",
        ".gradle/caches/*/generated-gradle-jars",
        ".gradle/wrapper",
        ".gradle/jdks",
    )
    failure_pattern = re.compile(r"(?m)^BUILD FAILED")
    unresolved_pattern = re.compile(r"Could not (resolve|download)|Plugin \[id: .* was not found")

    def _fetch_dependencies(self) -> RunResult:
        self._write_init_script()
        return self._workspace.run(
            [self._launcher, "--console=plain", "test"], network=True, env={"REVIEWLAB_FETCH": "1"}
        )

    def _fetch_jacoco(self) -> RunResult:
        project = self._write_project(jacoco_jars.GRADLE_PROJECT)
        return self._workspace.run([self._launcher, "-p", project, "fetch"], network=True)

    def _test(self, agent: str | None) -> TestRun:
        self._write_init_script()
        return self._workspace.test(f"{self._launcher} --console=plain test", {"REVIEWLAB_AGENT": agent or ""})

    def _write_init_script(self) -> None:
        self._workspace.scratch.home.write(".gradle/init.d/reviewlab-fresh.gradle", _INIT_SCRIPT)
