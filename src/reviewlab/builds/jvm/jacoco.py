"""Line coverage by JaCoCo. Its agent and its reporter are reviewlab's own copies, so no build file is edited."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from posixpath import basename, join, splitext

from reviewlab.builds.junit import MAX_REPORT_BYTES, BadReport, parse_xml
from reviewlab.builds.jvm.jacoco_jars import AGENT, REPORTER, Jar, is_cached
from reviewlab.builds.results import CoverageUnknown, FileCoverage
from reviewlab.builds.system import TestRequest
from reviewlab.core.paths import count_shared_folders
from reviewlab.core.text import decode
from reviewlab.sandbox.job import RunResult
from reviewlab.sandbox.scratch import Scratch

_FOLDER = ".reviewlab/jacoco"
_DATA, _REPORT = f"{_FOLDER}/ran.exec", f"{_FOLDER}/report.xml"
_NO_JARS = f"{_FOLDER}/no-jars.txt"
_MAX_QUOTED = 200
_COMMENT = re.compile(r"//[^\n]*|/\*.*?(?:\*/|\Z)", re.S)
_PACKAGE = re.compile(r"(?m)^\s*package\s+([\w$.\s]+);")
_DOCTYPE = re.compile(rb'<!DOCTYPE report PUBLIC "[^"]*" "report.dtd">')


def prepare_agent(request: TestRequest, fetch_jars: Callable[[], None]) -> str:
    """The JVM option that measures a run, if it should be and the jars can be had."""
    if not (paths := list_sources(request)):
        return ""
    try:
        fetch_jars()
    except (CoverageUnknown, OSError) as error:
        request.scratch.home.write(_NO_JARS, str(error).encode(errors="replace"))
        return ""
    return make_agent_option(request.scratch, paths)


def list_sources(request: TestRequest) -> list[str]:
    return sorted(path for path in request.cover if path.endswith(".java"))


def make_agent_option(scratch: Scratch, paths: Collection[str]) -> str:
    """The JVM option that attaches the agent, to the files' packages alone, which disturbs the build least."""
    scratch.home.remove(_DATA)
    packages = sorted({_find_package(scratch, path) for path in paths})
    # No pattern stands for the default package alone, so its classes are named.
    loose = (f"{_stem(path)}*" for path in paths if not _find_package(scratch, path))
    classes = ":".join([*(f"{package}/*" for package in packages if package), *loose])
    return f"-javaagent:{_copy_jar(scratch, AGENT)}=destfile={scratch.home.path / _DATA},includes={classes}"


def read_coverage(
    scratch: Scratch,
    paths: Collection[str],
    sources: Collection[str],
    is_test: Callable[[str], bool],
    run: Callable[[Sequence[str]], RunResult],
) -> dict[str, FileCoverage]:
    """The coverage of those `paths` that were compiled. `sources` are the files from before the build."""
    if not is_cached():
        raise CoverageUnknown(scratch.home.read_text(_NO_JARS))
    classes = {name for name in scratch.project.files() if name.endswith(".class")}.difference(sources)
    # A report cannot hold two classes of one name, so each module has its own.
    by_output: dict[str, dict[str, str]] = defaultdict(dict)
    for path in paths:
        package = _find_package(scratch, path)
        if (output := _find_output_folder(classes, path, package, is_test(path))) is not None:
            by_output[output][path] = package
    if by_output and not scratch.home.read(_DATA, MAX_REPORT_BYTES):
        raise CoverageUnknown("JaCoCo's agent wrote no data")
    measured: dict[str, FileCoverage] = {}
    for output, packages in by_output.items():
        report, warnings = _make_report(scratch, output, set(packages.values()), run)
        for path, package in packages.items():
            name = join(package, _stem(path))
            # What ran under this name may be another module's class.
            is_unique = sum(other.endswith(f"/{name}.class") for other in classes) == 1
            if is_unique and re.search(rf"class {re.escape(name)}(\$\S*)? does not match", warnings):
                raise CoverageUnknown("the classes that ran are not the ones that were compiled")
        measured |= {path: report[key] for path in packages if (key := (packages[path], basename(path))) in report}
    return measured


def _make_report(
    scratch: Scratch, output: str, packages: Iterable[str], run: Callable[[Sequence[str]], RunResult]
) -> tuple[dict[tuple[str, str], FileCoverage], str]:
    """The report on these packages of an output folder, and what the reporter printed."""
    home = scratch.home
    home.remove(_REPORT)
    reporter = ["java", "-XX:TieredStopAtLevel=1", "-jar", _copy_jar(scratch, REPORTER), "report"]
    folders = [word for package in packages for word in ("--classfiles", join(".", output, package))]
    result = run([*reporter, str(home.path / _DATA), *folders, "--xml", str(home.path / _REPORT)])
    if result.exit_code != 0 or (report := home.read(_REPORT, MAX_REPORT_BYTES)) is None:
        errors = re.findall(r"(?:Exception|Error): (.*)", result.output) or result.output.strip().split("\n")
        raise CoverageUnknown(f"JaCoCo wrote no report: {errors[-1][:_MAX_QUOTED]}")
    return _read_report(report), result.output


def _read_report(report: bytes) -> dict[tuple[str, str], FileCoverage]:
    """Reads JaCoCo's XML, by package and file name. A line ran if any of its instructions did."""
    files = {}
    try:
        for package in parse_xml(_DOCTYPE.sub(b"", report, 1)).iter("package"):
            for source in package.iter("sourcefile"):
                counts = {int(line.attrib["nr"]): int(line.attrib["ci"]) for line in source.iter("line")}
                ran = frozenset(line for line in counts if counts[line])
                files[package.attrib["name"], source.attrib["name"]] = FileCoverage(ran, frozenset(counts) - ran)
    except (BadReport, KeyError, ValueError) as error:
        raise CoverageUnknown(f"JaCoCo's report cannot be read ({error})") from error
    return files


def _copy_jar(scratch: Scratch, jar: Jar) -> str:
    scratch.home.write(f"{_FOLDER}/{jar.name}", jar.cache_path.read_bytes())
    return str(scratch.home.path / _FOLDER / jar.name)


def _stem(path: str) -> str:
    return splitext(basename(path))[0]


def _find_package(scratch: Scratch, path: str) -> str:
    """The file's package with slashes, or "" for the default package."""
    found = _PACKAGE.search(_COMMENT.sub("", decode(scratch.project.read(path) or b"")))
    return "".join(found[1].split()).replace(".", "/") if found else ""


def _find_output_folder(classes: Collection[str], path: str, package: str, is_test: bool) -> str | None:
    """Where the file was compiled to. Several modules may have a class of one name; the nearest is its own."""
    ending = "/" + join(package, f"{_stem(path)}.class")
    module = path.partition("src/")[0] if "src/" in path else ""

    def rank(name: str) -> tuple[int, bool, int]:
        is_alike = ("test" in basename(name.removesuffix(ending)).lower()) == is_test
        return count_shared_folders(name, path), is_alike, -len(name)

    named = sorted(name for name in classes if name.endswith(ending))
    # A class of this name in another module is not this file's, unless the build sends all its output elsewhere.
    if any(name.startswith(module) for name in classes):
        named = [name for name in named if name.startswith(module)]
    return max(named, key=rank).removesuffix(ending) if named else None
