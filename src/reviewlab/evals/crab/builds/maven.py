"""A fresh build with Maven."""

import re

from reviewlab.builds.results import TestRun
from reviewlab.evals.crab.builds import jacoco
from reviewlab.evals.crab.builds.jvm import JvmToolkit
from reviewlab.sandbox import RunResult

_JACOCO_POM = ".reviewlab/fetch-jacoco/pom.xml"
_DEPENDENCY = """<dependency><groupId>org.jacoco</groupId><artifactId>{}</artifactId><version>{}</version>
<classifier>{}</classifier><exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion>
</exclusions></dependency>"""
_POM = """<project><modelVersion>4.0.0</modelVersion><groupId>reviewlab</groupId><artifactId>jacoco</artifactId>
<version>1</version><dependencies>{}</dependencies></project>"""
_OPTIONS = ("-q", "-Djacoco.skip=true")
# Surefire downloads its runner only once it has test classes in hand. This gives it all of them, and no method.
_NO_TEST = ("-Dtest=*#reviewlabRunsNoTest", "-DfailIfNoTests=false", "-Dsurefire.failIfNoSpecifiedTests=false")


class MavenToolkit(JvmToolkit):
    program = "mvn"
    downloads = (".m2/repository", ".m2/wrapper")
    breakage = re.compile(r"(?m)^\[ERROR\] .*(Failed to execute goal|forked VM terminated|\[Help \d+\])")
    unresolved = re.compile(r"(?i)could not (be )?resolve|non-resolvable|unresolve?able|could not transfer")

    def _fetch_dependencies(self) -> RunResult:
        return self._site.run([self._launcher, *_OPTIONS, *_NO_TEST, "test"], network=True)

    def _fetch_jacoco(self) -> RunResult:
        wanted = "".join(_DEPENDENCY.format(jar.artifact, jacoco.VERSION, jar.classifier) for jar in jacoco.JARS)
        self._site.scratch.home.write(_JACOCO_POM, _POM.format(wanted).encode())
        return self._site.run([self._launcher, "-q", "-f", self._site.at_home(_JACOCO_POM), "compile"], network=True)

    def _test(self, agent: str | None) -> TestRun:
        """A POM's own `<argLine>` or `forkCount` would drop an agent that was given in any other way."""
        env = {"JAVA_TOOL_OPTIONS": f'"{agent}"'} if agent else {}
        return self._site.test(" ".join([self._launcher, *_OPTIONS, "test"]), env)
