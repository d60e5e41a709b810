"""A fresh build with Gradle."""

import re

from reviewlab.builds.results import TestRun
from reviewlab.evals.crab.builds import jacoco
from reviewlab.evals.crab.builds.jvm import JvmToolkit
from reviewlab.sandbox import RunResult

_JACOCO_PROJECT = ".reviewlab/fetch-jacoco"
_JACOCO_BUILD = """repositories { mavenCentral() }
configurations { jars { transitive = false } }
dependencies { jars %s }
task fetch(type: Copy) { from configurations.jars; into 'jars' }
"""
_INIT_SCRIPT = b"""\
gradle.taskGraph.whenReady { graph ->
    graph.allTasks.findAll { it instanceof Test }.each { task ->
        task.extensions.findByName('jacoco')?.enabled = false
        if (System.getenv('REVIEWLAB_AGENT')) task.jvmArgs(System.getenv('REVIEWLAB_AGENT'))
        if (System.getenv('REVIEWLAB_FETCH')) {
            task.actions = []
            task.doLast { task.classpath.files }
        }
    }
}
"""


class GradleToolkit(JvmToolkit):
    program = "gradle"
    # The generated jars are no download, but Gradle would make their 180 MB anew in every home.
    downloads = (
        ".gradle/caches/modules-2",
        ".gradle/caches/*/generated-gradle-jars",
        ".gradle/wrapper",
        ".gradle/jdks",
    )
    breakage = re.compile(r"(?m)^BUILD FAILED")
    unresolved = re.compile(r"Could not (resolve|download)|Plugin \[id: .* was not found")

    def _fetch_dependencies(self) -> RunResult:
        self._steer()
        return self._site.run([self._launcher, "--console=plain", "test"], network=True, env={"REVIEWLAB_FETCH": "1"})

    def _fetch_jacoco(self) -> RunResult:
        wanted = ", ".join(f"'org.jacoco:{jar.artifact}:{jacoco.VERSION}:{jar.classifier}'" for jar in jacoco.JARS)
        self._site.scratch.home.write(f"{_JACOCO_PROJECT}/settings.gradle", b"")
        self._site.scratch.home.write(f"{_JACOCO_PROJECT}/build.gradle", (_JACOCO_BUILD % wanted).encode())
        return self._site.run([self._launcher, "-p", self._site.at_home(_JACOCO_PROJECT), "fetch"], network=True)

    def _test(self, agent: str | None) -> TestRun:
        self._steer()
        return self._site.test(f"{self._launcher} --console=plain test", {"REVIEWLAB_AGENT": agent or ""})

    def _steer(self) -> None:
        self._site.scratch.home.write(".gradle/init.d/reviewlab-fresh.gradle", _INIT_SCRIPT)
