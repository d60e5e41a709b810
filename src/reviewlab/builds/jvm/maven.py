"""Maven, with Surefire and Failsafe."""

import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, SubElement, parse, tostring

from reviewlab.builds.jvm import jacoco_jars
from reviewlab.builds.jvm.base import BuildTool, JvmBuildSystem, select_classes
from reviewlab.builds.jvm.jacoco import prepare_agent
from reviewlab.builds.results import CodeKind, LoadError
from reviewlab.builds.system import Launch, TestRequest

_COMPILE_GOAL = re.compile(r"Failed to execute goal \S+?:(compile|testCompile|test-compile) .*Compilation failure")
_COMPILE_ERROR = re.compile(r"^\[ERROR\] (\S.*?\.\w+):\[(\d+)(?:,\d+)?\] (.*(?:\n(?:\[ERROR\])? +symbol:.*)?)", re.M)
_OPTION_FILES = (".mvn/maven.config", ".mvn/jvm.config")
# Maven's own JVM ends before its optimising compiler pays off. The quick one's larger frames need more stack.
_QUICK_START = "-XX:TieredStopAtLevel=1 -Xss16m"
_STOP_EARLY = ("-ff", "--fail-fast", "-fae", "--fail-at-end")
_PROPERTIES = (
    "-Dmaven.test.failure.ignore=true",
    "-Dsurefire.skipAfterFailureCount=0",
    # Maven distrusts a cached file from a mirror that is no longer configured, and the user's settings are hidden.
    "-Daether.enhancedLocalRepository.trackingFilename=_untracked",
)
_SELECTION_TAGS = (
    r"skipTests|skipITs|maven\.test\.skip(?:\.exec)?|test|groups|excludedGroups|testExcludes|testIncludes"
    r"|surefire\.(?:excludes|includes)\w*"
)
_PLUGIN_SELECTION_TAGS = r"skip|skipExec|excludes|includes|excludesFile|includesFile"
_TEST_PLUGIN = re.compile(r"<artifactId>\s*maven-(?:surefire|failsafe)-plugin\s*</artifactId>.*?</plugin>", re.S)


class Maven(JvmBuildSystem):
    """Maven as a `BuildSystem`."""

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
        cache, home, argv = find_local_repository(), request.scratch.home, list(request.argv)
        properties = [*_PROPERTIES, f"-Duser.home={home.path}"]
        if patterns := select_classes(request.only).replace(".", "/"):
            properties += [f"-Dtest={patterns}", "-Dsurefire.failIfNoSpecifiedTests=false", "-DfailIfNoTests=false"]
        if request.only is not None or request.own_dependencies:
            properties.append(_QUICK_START)
        if request.own_dependencies:
            home.write(".m2/settings.xml", _build_download_settings())
        elif request.sandbox.options.network:  # downloads go to the writable default in the scratch home
            home.write(".m2/settings.xml", tostring(Element("settings")))
            properties.append(f"-Dmaven.repo.local.tail={cache}")
        else:
            settings = Element("settings")
            SubElement(settings, "localRepository").text = str(cache)
            SubElement(settings, "offline").text = "true"
            home.write(".m2/settings.xml", tostring(settings))
        if self.recognises(argv):
            overridden = ("-Dtest=",) if patterns else ()
            argv = [word for word in argv if word not in _STOP_EARLY and not word.startswith(overridden)]
            argv += ["--batch-mode", "--fail-never", *([] if request.sandbox.options.network else ["--offline"])]
        env = {"MAVEN_OPTS": " ".join(properties), "MAVEN_ARGS": "--fail-never"}
        if agent := prepare_agent(request, lambda: self._fetch_jacoco(request, cache)):
            # A POM's own `<argLine>` would drop an agent given in any other way, and two agents kill the JVM.
            env["JAVA_TOOL_OPTIONS"] = f'"{agent}"'
            env["MAVEN_OPTS"] += " -Djacoco.skip=true"
        launch = self.tool.launch(request, argv, env, Path.home() / ".m2")
        return replace(launch, read_only=[*launch.read_only, cache])

    def _fetch_jacoco(self, request: TestRequest, cache: Path) -> None:
        # `compile` needs only plugins that the user's builds use too, unlike `dependency:get`. -U retries a miss.
        program = self.tool.find_downloader(request, Path.home() / ".m2")
        argv = [str(program), "-q", "-U", "-B", f"-Dmaven.repo.local={cache}", "compile"] if program else None
        jacoco_jars.fetch(argv, jacoco_jars.MAVEN_PROJECT, cache)

    def failed_to_compile(self, output: str) -> CodeKind | None:
        goals = _COMPILE_GOAL.findall(output)
        return CodeKind.MAIN if "compile" in goals else CodeKind.TEST if goals else None

    def load_errors(self, output: str) -> list[LoadError]:
        return [
            LoadError(path, int(line), " ".join(message.replace("[ERROR]", "").split()).replace(" symbol:", ":"))
            for path, line, message in _COMPILE_ERROR.findall(output)
        ]

    def configures_tests(self, path: str) -> bool:
        return path in _OPTION_FILES or path.rpartition("/")[2] == "pom.xml"

    def restore_test_selection(self, path: str, old: str | None, new: str | None) -> str | None:
        if path in _OPTION_FILES:
            return old
        if not new:
            return new
        old_plugins = "".join(_TEST_PLUGIN.findall(old or ""))
        new = _TEST_PLUGIN.sub(lambda plugin: _restore_elements(_PLUGIN_SELECTION_TAGS, old_plugins, plugin[0]), new)
        return _restore_elements(_SELECTION_TAGS, old or "", new)


def find_local_repository() -> Path:
    chosen = _read_user_settings().findtext("{*}localRepository", "").strip()
    return Path(chosen.replace("${user.home}", str(Path.home()))) if chosen else Path.home() / ".m2/repository"


def _build_download_settings() -> bytes:
    """A settings.xml that copies from the user's repository and downloads through their mirrors, with no password."""
    settings = Element("settings")
    mirrors = SubElement(settings, "mirrors")
    for mirror in _read_user_settings().iterfind("{*}mirrors/{*}mirror"):
        url, mirrored = (mirror.findtext(f"{{*}}{tag}", "").strip() for tag in ("url", "mirrorOf"))
        if url and mirrored and "@" not in url:
            _add(mirrors, "mirror", id=f"mirror-{len(mirrors)}", url=url, mirrorOf=f"!already-here,{mirrored}")
    if (local := find_local_repository()).is_dir():
        profile = _add(SubElement(settings, "profiles"), "profile", id="already-here")
        for group, tag in (("repositories", "repository"), ("pluginRepositories", "pluginRepository")):
            repository = _add(SubElement(profile, group), tag, id="already-here", url=local.absolute().as_uri())
            _add(repository, "releases", checksumPolicy="ignore")
            _add(repository, "snapshots", enabled="false")
        _add(settings, "activeProfiles", activeProfile="already-here")
    return bytes(tostring(settings))


def _read_user_settings() -> Element:
    with suppress(OSError, ParseError):
        return parse(Path.home() / ".m2/settings.xml").getroot()
    return Element("settings")


def _add(parent: Element, tag: str, **children: str) -> Element:
    element = SubElement(parent, tag)
    for name, text in children.items():
        SubElement(element, name).text = text
    return element


def _restore_elements(tags: str, old: str, new: str) -> str:
    element = re.compile(rf"<({tags})(?:\s[^<>/]*)?>.*?</\1>", re.S)
    before = {found[1]: found[0] for found in element.finditer(old)}
    return element.sub(lambda found: found[0] if found[0] in old else before.get(found[1], ""), new)
