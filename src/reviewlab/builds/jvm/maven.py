"""Maven, with Surefire and Failsafe."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

from reviewlab.builds.jvm.layout import StandardLayout, chosen_classes
from reviewlab.builds.jvm.maven_settings import download_settings, local_repository
from reviewlab.builds.jvm.selection import pom_with_old_selection
from reviewlab.builds.jvm.toolchain import BuildTool
from reviewlab.builds.results import Code, LoadError
from reviewlab.builds.system import Launch, TestRequest

_COMPILE_GOAL = re.compile(r"Failed to execute goal \S+?:(compile|testCompile|test-compile) .*Compilation failure")
_COMPILE_ERROR = re.compile(r"^\[ERROR\] (\S.*?\.\w+):\[(\d+)(?:,\d+)?\] (.*(?:\n(?:\[ERROR\])? +symbol:.*)?)", re.M)
_OPTION_FILES = (".mvn/maven.config", ".mvn/jvm.config")
_QUICK_START = "-XX:TieredStopAtLevel=1"  # Maven's own JVM ends before its optimising compiler pays off
_STOP_EARLY = ("-ff", "--fail-fast", "-fae", "--fail-at-end")
_PROPERTIES = (
    "-Dmaven.test.failure.ignore=true",
    "-Dsurefire.skipAfterFailureCount=0",
    # Maven distrusts a cached file from a mirror that is no longer configured, and the user's settings are hidden.
    "-Daether.enhancedLocalRepository.trackingFilename=_untracked",
)


class Maven(StandardLayout):
    name = "maven"
    tool = BuildTool(
        "mvn", ".mvn/wrapper/maven-wrapper.properties", ("bin", "boot", "lib", "conf/logging", "conf/m2.conf")
    )
    reports = re.compile(r"(?!(?:.*/)?src/(?:test|it)/|.*/test-classes/)(?:(.*)/)?target/\w+-reports/TEST-[^/]*\.xml")
    output_folder = "target/"

    def detects(self, files: Collection[str]) -> bool:
        return "pom.xml" in files

    def suggest_command(self, files: Collection[str]) -> str:
        return "./mvnw -q test" if "mvnw" in files else "mvn -q test"

    def prepare(self, request: TestRequest) -> Launch:
        cache, home, argv = local_repository(), request.scratch.home, list(request.argv)
        properties = [*_PROPERTIES, f"-Duser.home={home.path}", *_selection(request.only)]
        if request.own_dependencies:
            home.write(".m2/settings.xml", download_settings())
            properties.append(_QUICK_START)
        else:
            home.write(".m2/settings.xml", _settings(cache, request.sandbox.options.network))
        if request.sandbox.options.network and not request.own_dependencies:
            properties.append(f"-Dmaven.repo.local.tail={cache}")
        if self.recognises(argv):
            overridden = ("-Dtest=",) if request.only is not None else ()
            argv = [word for word in argv if word not in _STOP_EARLY and not word.startswith(overridden)]
            argv += ["--batch-mode", "--fail-never", *([] if request.sandbox.options.network else ["--offline"])]
        env = {"MAVEN_OPTS": " ".join(properties), "MAVEN_ARGS": "--fail-never"}
        launch = self.tool.launch(request, argv, env, Path.home() / ".m2")
        return replace(launch, read_only=[*launch.read_only, cache])

    def failed_to_compile(self, output: str) -> Code | None:
        goals = _COMPILE_GOAL.findall(output)
        return Code.MAIN if "compile" in goals else Code.TEST if goals else None

    def load_errors(self, output: str) -> list[LoadError]:
        return [
            LoadError(path, int(line), " ".join(message.replace("[ERROR]", "").split()).replace(" symbol:", ":"))
            for path, line, message in _COMPILE_ERROR.findall(output)
        ]

    def configures_tests(self, path: str) -> bool:
        return path in _OPTION_FILES or path.rpartition("/")[2] == "pom.xml"

    def with_old_selection(self, path: str, old: str | None, new: str | None) -> str | None:
        return old if path in _OPTION_FILES else new and pom_with_old_selection(old or "", new)


def _selection(only: Sequence[str] | None) -> list[str]:
    if only is None:
        return []
    patterns = ",".join(name.replace(".", "/") for name in chosen_classes(only))
    return [f"-Dtest={patterns}", "-Dsurefire.failIfNoSpecifiedTests=false", "-DfailIfNoTests=false"]


def _settings(cache: Path, network: bool) -> bytes:
    """Downloads need a repository that can be written, which is the default one in the scratch home."""
    settings = ElementTree.Element("settings")
    if not network:
        ElementTree.SubElement(settings, "localRepository").text = str(cache)
        ElementTree.SubElement(settings, "offline").text = "true"
    return bytes(ElementTree.tostring(settings))
