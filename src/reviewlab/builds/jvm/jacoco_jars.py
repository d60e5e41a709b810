"""JaCoCo's two jars: their checksums, reviewlab's cache of them, and the small projects that download them."""

import os
import re
import time
from collections.abc import Iterable, Mapping, Sequence
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from reviewlab.builds.results import CoverageUnknown
from reviewlab.runtime.atomic import write_atomically
from reviewlab.runtime.folders import cache_folder
from reviewlab.runtime.process import SupervisedProcess

VERSION = "0.8.16"

_SECONDS_TO_DOWNLOAD = 120
_MAX_OUTPUT_BYTES = 1 << 20
_MAX_QUOTED = 200
_ERRORS = (
    re.compile(r"Could not (?:find artifact|transfer|GET|HEAD).*"),
    re.compile(r"(?<=\[ERROR\] )\S.*|(?<=^> )\S.*", re.M),
    re.compile(r"\S.*"),
)


class Jar(NamedTuple):
    """One of JaCoCo's jars, with its checksum."""

    artifact: str
    classifier: str
    sha256: str

    @property
    def name(self) -> str:
        return f"{self.artifact}-{VERSION}-{self.classifier}.jar"

    @property
    def cache_path(self) -> Path:
        return cache_folder() / "jacoco" / self.name


AGENT = Jar("org.jacoco.agent", "runtime", "37ae2f374ad77e85c59c6e5b46565226c3ac3cb460ac19de0bcb844ac2f43e33")
REPORTER = Jar("org.jacoco.cli", "nodeps", "1f2a806225623fbd9f53d1ee0e42a6975323de0adebe01c12fc464ed147d756a")
JARS = (AGENT, REPORTER)

_DEPENDENCY = """<dependency><groupId>org.jacoco</groupId><artifactId>{}</artifactId><version>{}</version>
<classifier>{}</classifier><exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion>
</exclusions></dependency>"""
_POM = """<project><modelVersion>4.0.0</modelVersion><groupId>reviewlab</groupId><artifactId>jacoco</artifactId>
<version>1</version><dependencies>{}</dependencies></project>"""
_BUILD = """repositories { mavenCentral() }
configurations { jars { transitive = false } }
dependencies { jars %s }
task fetch(type: Copy) { from configurations.jars; into 'jars' }
"""
# `.mvn` and `settings.gradle` keep the tools from looking for settings in the folders above.
MAVEN_PROJECT = {
    "pom.xml": _POM.format("".join(_DEPENDENCY.format(jar.artifact, VERSION, jar.classifier) for jar in JARS)),
    ".mvn/maven.config": "",
}
GRADLE_PROJECT = {
    "build.gradle": _BUILD % ", ".join(f"'org.jacoco:{jar.artifact}:{VERSION}:{jar.classifier}'" for jar in JARS),
    "settings.gradle": "",
}


def is_cached() -> bool:
    return all(jar.cache_path.is_file() for jar in JARS)


def cache_jars(candidates: Iterable[bytes]) -> None:
    """Keeps those that have a jar's checksum."""
    wanted = {jar.sha256: jar for jar in JARS}
    for data in candidates:
        if jar := wanted.get(sha256(data).hexdigest()):
            write_atomically(jar.cache_path, data)


def fetch(argv: Sequence[str] | None, project: Mapping[str, str], local_repository: Path) -> None:
    """Fills the cache from Maven's local repository, or else by running `argv` on `project`. Raises `CoverageUnknown`.

    That runs outside the sandbox, with the user's own mirrors and credentials, so it sees nothing of the reviewed tree.
    """
    installed = [local_repository / "org/jacoco" / jar.artifact / VERSION / jar.name for jar in JARS]
    if not is_cached():
        _cache_files(installed)
    if is_cached():
        return
    cause = "the build is offline, or its tool is not installed"
    if argv:
        with TemporaryDirectory(prefix="reviewlab-") as name:
            cause = _build(argv, project, Path(name))
            _cache_files([*installed, *(Path(name, "jars", jar.name) for jar in JARS)])
    if not is_cached():
        names = " and ".join(jar.name for jar in JARS)
        raise CoverageUnknown(f"JaCoCo could not be downloaded ({cause}); put {names} in {AGENT.cache_path.parent}")


def _cache_files(paths: Iterable[Path]) -> None:
    cache_jars(path.read_bytes() for path in paths if path.is_file())


def _build(argv: Sequence[str], project: Mapping[str, str], folder: Path) -> str:
    """Returns why the jars would be missing after this."""
    for name, text in project.items():
        write_atomically(folder / name, text.encode())
    # Maven's launcher would take this for the folder with the project's extensions.
    env = {name: value for name, value in os.environ.items() if name != "MAVEN_BASEDIR"}
    try:
        with SupervisedProcess(argv, cwd=folder, env=env, kept_bytes=_MAX_OUTPUT_BYTES, stdin=b"") as process:
            ending = process.wait(time.monotonic() + _SECONDS_TO_DOWNLOAD, lambda: None)
    except OSError as error:
        return f"{argv[0]}: {error.strerror}"
    if ending == "timeout":
        return f"no answer in {_SECONDS_TO_DOWNLOAD} seconds"
    if not process.exit_code:
        return "the repository's jars have other checksums"
    printed = (process.stdout + process.stderr).decode(errors="replace")
    found = next(filter(None, (pattern.search(printed) for pattern in _ERRORS)), None)
    return found[0][:_MAX_QUOTED] if found else f"exit code {process.exit_code}"
