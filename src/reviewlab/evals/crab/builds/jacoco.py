"""Line coverage by JaCoCo. Its agent and its reporter are reviewlab's own copies, so no build file is edited."""

import re
from hashlib import sha256
from pathlib import Path
from posixpath import basename, dirname, join, splitext
from typing import NamedTuple

from reviewlab.builds.junit import MAX_REPORT_BYTES, BadReport, parse_xml
from reviewlab.core.paths import closeness
from reviewlab.core.text import decode
from reviewlab.evals.crab.builds.site import CannotMeasure, Lines, Site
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
    artifact: str
    classifier: str
    sha256: str

    @property
    def name(self) -> str:
        return f"{self.artifact}-{VERSION}-{self.classifier}.jar"

    @property
    def kept(self) -> Path:
        return cache_folder() / "jacoco" / self.name


_AGENT = Jar("org.jacoco.agent", "runtime", "37ae2f374ad77e85c59c6e5b46565226c3ac3cb460ac19de0bcb844ac2f43e33")
_REPORTER = Jar("org.jacoco.cli", "nodeps", "1f2a806225623fbd9f53d1ee0e42a6975323de0adebe01c12fc464ed147d756a")
JARS = (_AGENT, _REPORTER)


def is_at_hand() -> bool:
    return all(jar.kept.is_file() for jar in JARS)


def take_from(site: Site, output: str) -> str:
    """Keeps the jars that a download left in the home, if they are the true ones. Returns any reason why not."""
    home = site.scratch.home
    for name in home.files():
        for jar in JARS:
            data = home.read(name, _MAX_JAR_BYTES) if basename(name) == jar.name else None
            if data and sha256(data).hexdigest() == jar.sha256:
                write_atomically(jar.kept, data)
    return "" if is_at_hand() else f"JaCoCo {VERSION} could not be downloaded: {site.gist(output)}"


def agent_option(site: Site, path: str, why_missing: str) -> str:
    """Only the file's package is instrumented, which keeps the build tool and most tests as they were."""
    if not is_at_hand():
        raise CannotMeasure(why_missing)
    site.scratch.home.remove(_DATA)
    package = _package(site, path)
    classes = f"includes={package}/*" if package else "excludes=*/*"
    return f"-javaagent:{_lent(site, _AGENT)}=destfile={site.at_home(_DATA)},{classes}"


def lines(site: Site, path: str) -> Lines | None:
    home, package = site.scratch.home, _package(site, path)
    if (folder := _class_folder(site, path, package)) is None:
        return None
    if not home.read(_DATA, MAX_REPORT_BYTES):
        raise CannotMeasure("JaCoCo's agent wrote no data")
    home.remove(_REPORT)
    reporter = ["java", "-XX:TieredStopAtLevel=1", "-jar", _lent(site, _REPORTER), "report", site.at_home(_DATA)]
    own = [name for name in site.scratch.project.files() if dirname(name) == folder and name.endswith(".class")]
    classes = [word for name in own for word in ("--classfiles", f"./{name}")]
    run = site.run([*reporter, *classes, "--xml", site.at_home(_REPORT)])
    if run.exit_code != 0 or (report := home.read(_REPORT, MAX_REPORT_BYTES)) is None:
        raise CannotMeasure(f"JaCoCo wrote no report: {site.gist(run.output)}")
    if re.search(rf"class (\S*/)?{re.escape(splitext(basename(path))[0])}(\$\S*)? does not match", run.output):
        raise CannotMeasure("the classes that ran are not the ones that were compiled")
    return read_report(report, package, basename(path))


def read_report(report: bytes, package: str, name: str) -> Lines | None:
    """A line ran if any of its instructions did."""
    try:
        packages = [
            element
            for element in parse_xml(_DOCTYPE.sub(b"", report, 1)).iter("package")
            if element.get("name") == package
        ]
        sources = [
            source for element in packages for source in element.iter("sourcefile") if source.get("name") == name
        ]
        return (
            {int(line.attrib["nr"]): int(line.attrib["ci"]) > 0 for line in sources[0].iter("line")}
            if sources
            else None
        )
    except (BadReport, KeyError, ValueError) as error:
        raise CannotMeasure(f"JaCoCo's report cannot be read ({error})") from error


def _lent(site: Site, jar: Jar) -> str:
    site.scratch.home.write(f"{_FOLDER}/{jar.name}", jar.kept.read_bytes())
    return site.at_home(f"{_FOLDER}/{jar.name}")


def _package(site: Site, path: str) -> str:
    """With slashes, and empty for the default package."""
    found = _PACKAGE.search(_COMMENT.sub("", decode(site.scratch.project.read(path) or b"")))
    return "".join(found[1].split()).replace(".", "/") if found else ""


def _class_folder(site: Site, path: str, package: str) -> str | None:
    """Where the file was compiled to. Several modules may have a class of one name; the nearest is its own."""
    ending = "/" + join(package, f"{splitext(basename(path))[0]}.class")
    built = set(site.scratch.project.files()).difference(site.files)
    module = path.partition("src/")[0] if "src/" in path else ""

    def fitness(name: str) -> tuple[int, bool, int]:
        output = name.removesuffix(ending)
        is_alike = ("test" in basename(output).lower()) == site.system.is_test(path)
        return closeness(name, path), is_alike, -len(name)

    named = sorted(name for name in built if name.endswith(ending))
    # A class of this name in another module is not this file's, unless the build sends all its output elsewhere.
    if any(name.startswith(module) and name.endswith(".class") for name in built):
        named = [name for name in named if name.startswith(module)]
    return dirname(max(named, key=fitness)) if named else None
