"""Gradle, steered by an init script so that no build file is edited."""

import os
import re
from collections.abc import Collection
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from reviewlab.builds.jvm import jacoco_jars
from reviewlab.builds.jvm.base import BuildTool, JvmBuildSystem, select_classes
from reviewlab.builds.jvm.jacoco import prepare_agent
from reviewlab.builds.jvm.maven import find_local_repository
from reviewlab.builds.results import CodeKind, LoadError
from reviewlab.builds.system import Launch, TestRequest

_BUILD_FILES = ("build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts")
_COMPILE_TASK = re.compile(r"Execution failed for task '[^']*:compile(\w*)'.*\n> Compilation ")
_COMPILE_ERROR = re.compile(r"^ *(\S.*?\.java):(\d+): error: (.*)(?:\n.*\n.*\n +symbol: *( .*))?", re.M)
_GRADLE_FILTER = re.compile(
    r"""\s*(?:test\.)?(?:filter\.)?(?:
        (?:ex|in)clude(?:TestsMatching|Tags|Categories)[ (][^{}]*['"]\)?
        | (?:ex|in)clude[ (]+['"][^{}]*(?:\*|Test)[^{}]*['"]\)?
        | (?:enabled|isEnabled)\ *=?\ *false
        | onlyIf\ *\{[^{}]*\}
    )\s*""",
    re.X,
)
_PROPERTIES = b"org.gradle.daemon=false\norg.gradle.configuration-cache=false\norg.gradle.vfs.watch=false\n"
_INIT_SCRIPT = b"""\
gradle.startParameter.offline = System.getenv('REVIEWLAB_OFFLINE') == 'true'
gradle.startParameter.continueOnFailure = true
def chosen = System.getenv('REVIEWLAB_CLASSES')
def agent = System.getenv('REVIEWLAB_AGENT')
gradle.taskGraph.whenReady { graph ->
    graph.allTasks.findAll { it instanceof Test }.each { task ->
        task.ignoreFailures = true
        task.failFast = false
        task.outputs.upToDateWhen { false }
        task.outputs.cacheIf { false }
        task.reports.junitXml.required.set(true)
        task.reports.junitXml.outputPerTestCase = true
        if (agent) {
            task.extensions.findByName('jacoco')?.enabled = false
            task.jvmArgs(agent)
        }
        if (chosen) {
            task.filter.failOnNoMatchingTests = false
            task.filter.setIncludePatterns(chosen.split(',').collectMany { [it, it + '$*'] } as String[])
        }
    }
}
"""


class Gradle(JvmBuildSystem):
    """Gradle as a `BuildSystem`."""

    name = "gradle"
    tool = BuildTool("gradle", "gradle/wrapper/gradle-wrapper.properties", ("bin", "lib"))
    reports = re.compile(r"(?!(?:.*/)?src/test/|.*/resources/test/)(?:.*/)?build/test-results/.*TEST-[^/]*\.xml")
    output_folder = "build/test-results/"

    def detects(self, files: Collection[str]) -> bool:
        return any(name in files for name in _BUILD_FILES)

    def suggest_command(self, files: Collection[str]) -> str:
        return "./gradlew test" if "gradlew" in files else "gradle test"

    def prepare(self, request: TestRequest) -> Launch:
        home, argv = request.scratch.home, list(request.argv)
        home.write(".gradle/gradle.properties", _PROPERTIES)
        home.write(".gradle/init.d/reviewlab.gradle", _INIT_SCRIPT)
        user_folder = Path(os.environ.get("GRADLE_USER_HOME") or Path.home() / ".gradle").absolute()
        cache = user_folder / "caches/modules-2"
        env = {
            "GRADLE_USER_HOME": str(home.path / ".gradle"),
            "REVIEWLAB_OFFLINE": "false" if request.sandbox.options.network else "true",
            "REVIEWLAB_CLASSES": select_classes(request.only),
            "REVIEWLAB_AGENT": prepare_agent(request, lambda: self._fetch_jacoco(request, user_folder)),
            **({"GRADLE_RO_DEP_CACHE": str(cache.parent)} if cache.is_dir() else {}),
        }
        if self.recognises(argv) and request.only is not None:
            # Gradle would run only what passes both the user's --tests filters and ours.
            pairs = pairwise(["", *argv])
            argv = [word for before, word in pairs if before != "--tests" and word.partition("=")[0] != "--tests"]
        launch = self.tool.launch(request, argv, env, user_folder)
        return replace(launch, read_only=[*launch.read_only, cache])

    def _fetch_jacoco(self, request: TestRequest, user_folder: Path) -> None:
        program = self.tool.find_downloader(request, user_folder)
        argv = [str(program), "-q", "--no-daemon", "-g", str(user_folder), "fetch"] if program else None
        jacoco_jars.fetch(argv, jacoco_jars.GRADLE_PROJECT, find_local_repository())

    def failed_to_compile(self, output: str) -> CodeKind | None:
        if not (tasks := _COMPILE_TASK.findall(output)):
            return None
        return CodeKind.TEST if all("Test" in task for task in tasks) else CodeKind.MAIN

    def load_errors(self, output: str) -> list[LoadError]:
        return [
            LoadError(path, int(line), f"{message}:{symbol}" if symbol else message)
            for path, line, message, symbol in _COMPILE_ERROR.findall(output)
        ]

    def configures_tests(self, path: str) -> bool:
        return path.endswith((".gradle", ".gradle.kts"))

    def restore_test_selection(self, path: str, old: str | None, new: str | None) -> str | None:
        """Removes only added lines that are one whole filter, since a Gradle script is a program."""
        known = {line.strip() for line in (old or "").split("\n")}
        return new and "\n".join(
            line for line in new.split("\n") if line.strip() in known or not _GRADLE_FILTER.fullmatch(line)
        )
