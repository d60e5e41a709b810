"""Line coverage by JaCoCo. Its agent and its reporter are reviewlab's own copies, so no build file is edited."""

import re
from hashlib import sha256
from pathlib import Path
from posixpath import basename, dirname, join, splitext
from typing import NamedTuple

from reviewlab.builds.junit import MAX_REPORT_BYTES, BadReport, parse_xml
from reviewlab.core.paths import count_shared_folders
from reviewlab.core.text import decode
from reviewlab.evals.crab.builds.workspace import CoverageError, LineHits, Workspace
from reviewlab.runtime.atomic import write_atomically
from reviewlab.runtime.folders import cache_folder

VERSION = "0.8.16"

_FOLDER = ".reviewlab/jacoco"
_DATA, _REPORT = f"{_FOLDER}/ran.exec", f"{_FOLDER}/report.xml"
_MAX_JAR_BYTES = 4 << 20
_COMMENT = re.compile(r"//[^\n]*|/\*.*?(?:\*/|\Z)", re.S)
_PACKAGE = re.compile(r"(?m)^\s*package\s+([\w$.\s]+);")
_DOCTYPE = re.compile(rb'<!DOCTYPE report PUBLIC "[^"]*" "report.dtd">')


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


_AGENT = Jar("org.jacoco.agent", "runtime", "37ae2f374ad77e85c59c6e5b46565226c3ac3cb460ac19de0bcb844ac2f43e33")
_REPORTER = Jar("org.jacoco.cli", "nodeps", "1f2a806225623fbd9f53d1ee0e42a6975323de0adebe01c12fc464ed147d756a")
JARS = (_AGENT, _REPORTER)


def is_cached() -> bool:
    return all(jar.cache_path.is_file() for jar in JARS)


def cache_jars(workspace: Workspace, output: str) -> str:
    """Caches the jars that a download left in the home, if their checksums match. Returns any reason why not."""
    home = workspace.scratch.home
    for name in home.files():
        for jar in JARS:
            data = home.read(name, _MAX_JAR_BYTES) if basename(name) == jar.name else None
            if data and sha256(data).hexdigest() == jar.sha256:
                write_atomically(jar.cache_path, data)
    return "" if is_cached() else f"JaCoCo {VERSION} could not be downloaded: {workspace.summarize_errors(output)}"


def make_agent_option(workspace: Workspace, path: str, why_missing: str) -> str:
    """The JVM option that attaches the agent, to the file's package alone, which disturbs the build least."""
    if not is_cached():
        raise CoverageError(why_missing)
    workspace.scratch.home.remove(_DATA)
    package = _find_package(workspace, path)
    classes = f"includes={package}/*" if package else "excludes=*/*"
    return f"-javaagent:{_copy_jar(workspace, _AGENT)}=destfile={workspace.home_path(_DATA)},{classes}"


def read_lines(workspace: Workspace, path: str) -> LineHits | None:
    home, package = workspace.scratch.home, _find_package(workspace, path)
    if (folder := _find_class_folder(workspace, path, package)) is None:
        return None
    if not home.read(_DATA, MAX_REPORT_BYTES):
        raise CoverageError("JaCoCo's agent wrote no data")
    home.remove(_REPORT)
    jar = _copy_jar(workspace, _REPORTER)
    reporter = ["java", "-XX:TieredStopAtLevel=1", "-jar", jar, "report", workspace.home_path(_DATA)]
    own = [name for name in workspace.scratch.project.files() if dirname(name) == folder and name.endswith(".class")]
    classes = [word for name in own for word in ("--classfiles", f"./{name}")]
    run = workspace.run([*reporter, *classes, "--xml", workspace.home_path(_REPORT)])
    if run.exit_code != 0 or (report := home.read(_REPORT, MAX_REPORT_BYTES)) is None:
        raise CoverageError(f"JaCoCo wrote no report: {workspace.summarize_errors(run.output)}")
    if re.search(rf"class (\S*/)?{re.escape(splitext(basename(path))[0])}(\$\S*)? does not match", run.output):
        raise CoverageError("the classes that ran are not the ones that were compiled")
    return read_report(report, package, basename(path))


def read_report(report: bytes, package: str, name: str) -> LineHits | None:
    """Reads one file's coverage from JaCoCo's XML. A line ran if any of its instructions did."""
    try:
        for element in parse_xml(_DOCTYPE.sub(b"", report, 1)).iter("package"):
            for source in element.iter("sourcefile"):
                if (element.get("name"), source.get("name")) == (package, name):
                    return {int(line.attrib["nr"]): int(line.attrib["ci"]) > 0 for line in source.iter("line")}
        return None
    except (BadReport, KeyError, ValueError) as error:
        raise CoverageError(f"JaCoCo's report cannot be read ({error})") from error


def _copy_jar(workspace: Workspace, jar: Jar) -> str:
    workspace.scratch.home.write(f"{_FOLDER}/{jar.name}", jar.cache_path.read_bytes())
    return workspace.home_path(f"{_FOLDER}/{jar.name}")


def _find_package(workspace: Workspace, path: str) -> str:
    """The file's package with slashes, or "" for the default package."""
    found = _PACKAGE.search(_COMMENT.sub("", decode(workspace.scratch.project.read(path) or b"")))
    return "".join(found[1].split()).replace(".", "/") if found else ""


def _find_class_folder(workspace: Workspace, path: str, package: str) -> str | None:
    """Where the file was compiled to. Several modules may have a class of one name; the nearest is its own."""
    ending = "/" + join(package, f"{splitext(basename(path))[0]}.class")
    built = set(workspace.scratch.project.files()).difference(workspace.files)
    module = path.partition("src/")[0] if "src/" in path else ""

    def rank(name: str) -> tuple[int, bool, int]:
        output = name.removesuffix(ending)
        is_alike = ("test" in basename(output).lower()) == workspace.system.is_test(path)
        return count_shared_folders(name, path), is_alike, -len(name)

    named = sorted(name for name in built if name.endswith(ending))
    # A class of this name in another module is not this file's, unless the build sends all its output elsewhere.
    if any(name.startswith(module) and name.endswith(".class") for name in built):
        named = [name for name in named if name.startswith(module)]
    return dirname(max(named, key=rank)) if named else None
